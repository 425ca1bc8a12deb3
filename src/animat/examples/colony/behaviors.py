from typing import Any

import animat


@animat.interaction
def strike(me: animat.Agent, other: animat.Agent) -> None:
    other.change_need("health", -0.3)


@animat.behavior
def lash_out(me: animat.Agent) -> None:
    colonist = me.nearest("Colonist")
    if colonist is not None and me.can_touch(colonist):
        me.do(strike, colonist)
        me.sleep(10)


@animat.behavior
def raid_is_over(me: animat.Agent) -> float:
    return 1.0 if me.age > 250 else 0.0


@animat.behavior
def go_to_wagon(me: animat.Agent, options: Any) -> None:
    if me.offset_to((22, 39)).length > 1:
        options.go_to(animat.Vec(22, 39))
