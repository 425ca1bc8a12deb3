from typing import Any

import animat


def intruder(me: animat.Agent) -> animat.Other | None:
    """The nearest thief in sight, unless it has got out to the street."""
    thief = me.nearest("Thief")
    return None if thief is None or me.tile_at(thief.position).layers.terrain == "street" else thief


@animat.behavior
def patrol(me: animat.Agent) -> None:
    if me.offset_to(me.params.round[me.traits.stop]).length < 0.1:
        me.traits.stop = (me.traits.stop + me.traits.stride) % len(me.params.round)
    me.go_to(me.params.round[me.traits.stop])


@animat.behavior
def use_hands_and_voice(me: animat.Agent) -> None:
    prisoner, thief, cell = me.held(), intruder(me), me.nearest("Cell")
    if prisoner is not None:
        if cell is not None and me.can_touch(cell):
            me.give(prisoner, cell)
    elif thief is not None and me.can_touch(thief):
        me.pick_up(thief)
    elif thief is not None and me.tick % 10 == 0:
        me.emit("shout", 30)


@animat.behavior
def sees_intruder(me: animat.Agent) -> float:
    return 0.0 if intruder(me) is None else 0.8


@animat.behavior
def run_after(me: animat.Agent, options: Any) -> None:
    thief = intruder(me)
    if thief is not None:
        options.follow(thief)


@animat.behavior
def has_prisoner(me: animat.Agent) -> float:
    return 0.0 if me.held() is None else 1.0


@animat.behavior
def go_to_cell(me: animat.Agent, options: Any) -> None:
    options.go_to(me.params.cell)
