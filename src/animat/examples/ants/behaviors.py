"""No ant knows where the food is. A short trail is renewed more often, so it draws more ants."""

import animat

FEELER_ANGLE, FEELER_LENGTH = 45.0, 2.0


@animat.interaction
def take(me: animat.Agent, pile: animat.Agent) -> None:
    pile.traits.crumbs -= 1
    me.traits.laden = True
    if pile.traits.crumbs <= 0:
        pile.die()


@animat.interaction
def store(me: animat.Agent, nest: animat.Agent) -> None:
    nest.traits.crumbs += 1
    me.traits.laden = False


def along_trail(me: animat.Agent, outward: animat.Vec) -> animat.Vec:
    """Feel left, ahead and right of the way out from the nest. With no trail there, wander."""
    best, strongest = me.heading.rotated(me.uniform(-me.params.wobble, me.params.wobble)), 0.0
    for turn in (0.0, -FEELER_ANGLE, FEELER_ANGLE):
        way = outward.rotated(turn)
        level = me.smell("trail", way * FEELER_LENGTH)
        if level > strongest:
            best, strongest = way, level
    return best


@animat.behavior
def forage(me: animat.Agent) -> None:
    home = me.offset_to(animat.Vec(me.params.nest_x, me.params.nest_y))
    if me.traits.laden:
        me.emit("trail", 1.0)
        me.move(home)
        nest = me.nearest("Nest")
        if nest is not None and me.distance(nest) <= 1:
            me.do(store, nest)
        return
    pile = me.nearest("Pile")
    if pile is not None and me.distance(pile) <= 1:
        me.do(take, pile)
    elif pile is not None:
        me.move(me.offset(pile))
    else:
        step = along_trail(me, -home.unit() if home.length > 1 else me.heading.rotated(me.uniform(0, 360)))
        blocked = me.offset_to(me.position + step).length < 0.99
        me.move(-step if blocked else step)
