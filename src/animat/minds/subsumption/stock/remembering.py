"""Modules that remember food and find the way back to it."""

import math
from typing import Any

from animat.behaviors.agent import Agent
from animat.behaviors.functions import behavior
from animat.behaviors.other import Other
from animat.core.random import STEADY, wins_tie
from animat.core.vec import Vec
from animat.minds.subsumption.datatypes import data_type
from animat.minds.subsumption.modules import Queue, module

UNKNOWN, EATABLE, USELESS = range(3)
ARRIVED = 1.0


@data_type
class Find:
    """A kind of thing, and where one was found. It is not worth a trip before the tick `rest`."""

    kind: int
    place: Vec
    eatable: bool
    rest: int = 0


@module(
    inputs={"food": Other, "junk": Other, "hungry": bool},
    outputs={"wanted": Other, "goal": Vec, "useless": bool},
    state={"finds": Queue(Find, 8), "last": Other},
    settings={"patch": 6, "patience": 300},
)
def Memory(me: Agent, ports: Any) -> None:
    """Remembers which kinds of thing are eatable and where they were, first in, first out.

    Food that turns up within `patch` tiles of a find moves that find to the front. A place that had
    none is left alone for `patience` ticks.
    """
    finds, food, junk = ports.finds, ports.food, ports.junk
    if food is not None and food != ports.last:
        at = _find_near(me, finds, food, ports.patch)
        if at < 0:
            finds.push(Find(food.kind, me.position, True))
        else:
            finds.promote(at)
    ports.last = food
    if junk is not None and not junk.empty and _verdict(finds, junk) == UNKNOWN:
        finds.push(Find(junk.kind, me.position, False))
    wanted, least, rival, curious = None, math.inf, 0, False
    for thing in me.seen():
        verdict = _verdict(finds, thing) if thing.bulk and not thing.empty else USELESS
        curious |= verdict == UNKNOWN
        if verdict == EATABLE and (distance := me.distance(thing)) <= least:
            if distance < least or wins_tie(me._s.seed, STEADY, me.id, thing.id, rival):
                wanted, least, rival = thing, distance, thing.id
    ports.wanted, ports.useless = wanted, not curious
    if wanted is not None:
        if _find_near(me, finds, wanted, ports.patch) < 0:
            finds.push(Find(wanted.kind, wanted.position, True))
    elif food is None and ports.hungry:
        ports.goal = _next_place(me, finds, ports.patience)


@behavior
def _verdict(finds: Any, thing: Other) -> int:
    for find in finds:
        if find.kind == thing.kind:
            return EATABLE if find.eatable else USELESS
    return UNKNOWN


@behavior
def _find_near(me: Agent, finds: Any, thing: Other, patch: float) -> int:
    for at in range(len(finds)):
        apart = me.offset_to(finds[at].place) - me.offset(thing)
        if finds[at].eatable and finds[at].kind == thing.kind and apart.length <= patch:
            return at
    return -1


@behavior
def _next_place(me: Agent, finds: Any, patience: float) -> Vec | None:
    """The first place worth a trip. One that it has come to and seen nothing at is not."""
    for at in range(len(finds)):
        find = finds[at]
        if find.eatable and find.rest <= me.tick:
            if me.offset_to(find.place).length > ARRIVED:
                return find.place
            finds.replace(at, Find(find.kind, find.place, True, me.tick + int(patience)))
    return None


@module(
    inputs={"goal": Vec}, outputs={"heading": Vec, "detour": bool}, state={"to": Vec, "gap": 0, "lost": False}
)
def PathPlan(me: Agent, ports: Any) -> None:
    """Heads straight for a place. Once a wall stops that, it walks a route there, and says `detour`."""
    goal = ports.goal
    if goal is None:
        ports.gap, ports.lost = 0.0, False
        return
    away = me.offset_to(goal)
    if goal != ports.to:
        ports.to, ports.lost = goal, False
    elif 0 < ports.gap <= away.length:
        ports.lost = True
    ports.gap = away.length
    if ports.lost:
        me.go_to(goal)
        ports.detour = True
    else:
        ports.heading = away
