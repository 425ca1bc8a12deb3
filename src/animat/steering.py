"""Reynolds's steering behaviors, as plain functions. Each gives a step for `me.move` or `me.steer`."""

from collections.abc import Iterable

from animat.behaviors.agent import Agent
from animat.behaviors.other import Other
from animat.core.vec import Vec, VecLike

__all__ = ["arrive", "flee", "pursue", "separate"]

LONGEST_LEAD = 50  # ticks


def arrive(me: Agent, place: VecLike, slowing: float = 3.0) -> Vec:
    """Toward a place at full speed, and ever slower over the last `slowing` tiles."""
    way = me.offset_to(place)
    return way * (me.speed / max(way.length, slowing, me.speed)) if way else way


def flee(me: Agent, threat: Other) -> Vec:
    """Straight away from another at full speed."""
    return _away(me, threat) * me.speed


def pursue(me: Agent, quarry: Other) -> Vec:
    """Toward where it can first meet another, if that keeps its velocity."""
    way, drift = me.offset(quarry), quarry.velocity
    # The meeting is after t ticks, where |way + drift * t| = speed * t.
    receding = way.dot(drift)
    discriminant = receding * receding + way.dot(way) * (me.speed * me.speed - drift.dot(drift))
    closing = discriminant**0.5 - receding if discriminant >= 0 else 0.0
    ticks = way.dot(way) / closing if closing > 0 else way.length / max(me.speed, 1e-9)
    ahead = way + drift * max(min(ticks, LONGEST_LEAD), 1.0)
    return ahead.unit() * min(me.speed, ahead.length)


def separate(me: Agent, others: Iterable[Other], distance: float) -> Vec:
    """Away from those of `others` that are nearer than `distance`, and harder the nearer they are."""
    push = Vec()
    for other in others:
        if other != me and me.distance(other) < distance:
            push += _away(me, other) * (1 - me.distance(other) / distance)
    return push * (me.speed / max(push.length, 1.0))


def _away(me: Agent, other: Other) -> Vec:
    """From one on its very spot, any way is away."""
    way = me.offset(other)
    return -way.unit() if way else Vec(1.0).rotated(me.uniform(0, 360))
