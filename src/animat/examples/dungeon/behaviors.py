"""The rules of the dungeon. Players and monsters use the same actions, and meet the same refusals."""

import animat
from animat import Agent, Other, Vec

WOUNDED = 7


@animat.action(on="Creature", reach=6)
def attack(me: Agent, foe: Agent) -> None:
    """Strike a foe beside you, or shoot if you are an archer."""
    if foe.is_a("Hero") == me.is_a("Hero"):
        me.refuse("that is a friend")
    elif me.distance(foe) > me.traits.range:
        me.refuse("too far away")
    elif me.randint(1, 20) > me.traits.strength + 3:
        me.signal("misses")
    else:
        sword, shield = me.held("Sword") is not None, foe.held("Shield") is not None
        harm = max(me.randint(1, 4) + me.traits.might + 2 * sword - 2 * shield, 1)
        foe.traits.hp -= harm
        me.signal("hits for {}", harm)
        if foe.traits.hp <= 0:
            me.signal("strikes its foe down")
            foe.die()
        else:
            foe.signal("is wounded, and has {} hp left", foe.traits.hp)


@animat.action(on="Potion", by="Hero")
def drink(me: Agent, potion: Agent) -> None:
    """Drink a potion."""
    if me.holds(potion):
        me.traits.hp += 8
        me.signal("drinks a potion, for {} hp", 8)
        potion.die()
    else:
        me.refuse("it is not in hand")


@animat.action(by="Hero")
def heal(me: Agent) -> None:
    """Spend a spell on whoever in sight is worst off."""
    patient, _ = worst_off(me)
    if me.traits.spells < 1:
        me.refuse("no spells")
    else:
        me.traits.spells -= 1
        me.do(mend, patient, me.randint(1, 6) + 3)


@animat.interaction
def mend(me: Agent, patient: Agent, amount: float) -> None:
    patient.traits.hp += int(amount)
    patient.signal("is healed for {}", amount)


@animat.action(on="Chest", by="Hero")
def open_chest(me: Agent, chest: Agent) -> None:
    """Open a chest, and spill what is in it. A lock takes a thief, or strength and luck."""
    if chest.traits.locked and not me.traits.picks_locks and me.randint(1, 40) > me.traits.strength:
        me.refuse("the lock holds")
        me.emit("footsteps", 25)
    else:
        me.signal("opens the chest")
        chest.die()


@animat.action(on="Stairs", by="Hero")
def climb(me: Agent, stairs: Agent) -> None:
    """Leave the dungeon."""
    if me.held("Amulet") is None:
        me.refuse("not without the amulet")
    else:
        me.signal("climbs into the daylight")
        stairs.traits.climbed = 1


@animat.action(by="Hero")
def advance(me: Agent, direction: Vec) -> None:
    """Walk one tile, or deal with whatever is on it."""
    tile = me.tile_at(me.tile.center + direction.unit())
    for other in me.seen():
        if me.tile_at(other.position) != tile:
            continue
        if other.is_a("Monster"):
            me.do(attack, other)
            return
        if other.is_a("Chest"):
            me.do(open_chest, other)
            return
        if other.is_a("Stairs"):
            me.do(climb, other)
        elif other.is_a("Item"):
            me.pick_up(other)
    me.step_to(tile)


def worst_off(me: Agent) -> tuple[Other, int]:
    worst: Other = me
    least = me.traits.hp
    for hero in me.seen("Hero"):
        if hero.traits.hp < least:
            worst, least = hero, hero.traits.hp
    return worst, least


def fight(me: Agent, foe: Other) -> None:
    if me.distance(foe) <= me.traits.range and (me.traits.range > 2 or me.can_touch(foe)):
        me.stop()
        me.do(attack, foe)
    else:
        me.follow(foe)


@animat.behavior
def lurk(me: Agent) -> None:
    """Go for a hero in sight, or else toward footsteps, or else up the scent, with the senses that it has."""
    hero, steps = me.nearest("Hero"), me.hear("footsteps")
    if hero is not None:
        fight(me, hero)
    elif steps is not None:
        me.go_to(steps.origin)
    elif me.smell("sweat") > 0:
        best = me.tile
        for tile in me.tiles_around():
            if me.smell("sweat", me.offset_to(tile.center)) > me.smell("sweat", me.offset_to(best.center)):
                best = tile
        me.step_to(best)


@animat.behavior
def adventurer(me: Agent) -> None:
    """A hero whom nobody plays: stay alive, fight, keep up with a player, or else see the quest through."""
    for hero in me.seen("Hero"):
        if hero.taken_over:
            me.traits.leader = hero
    foe, potion = me.nearest("Monster"), me.held("Potion")
    leader, amulet, stairs = me.traits.leader, me.traits.quest, me.traits.way_out
    if me.traits.spells > 0 and worst_off(me)[1] <= WOUNDED:
        me.do(heal)
    elif potion is not None and me.traits.hp <= WOUNDED:
        me.do(drink, potion)
    elif foe is not None:
        fight(me, foe)
    elif leader is not None and leader.taken_over:
        if me.distance(leader) > 2:
            me.follow(leader)
        else:
            me.stop()
    elif amulet is not None and stairs is not None:
        goal = stairs if me.holds(amulet) else amulet
        if not me.can_touch(goal):
            me.go_to(goal.position)
        elif goal == stairs:
            me.do(climb, stairs)
        else:
            me.pick_up(amulet)
