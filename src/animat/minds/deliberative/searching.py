"""Searching for a quarry that got out of sight: where it was last seen, then where it may have gone."""

import math

from animat.body.actions import Pursuit
from animat.core.entities import NO_ROW, NOBODY, living_row, random_key
from animat.core.jit import compiled, inlined
from animat.core.random import Stream, uniform
from animat.core.vec import Vec, read
from animat.knowledge.memories import NO_MEMORY, Episode, find_memory, mark_missing, pack, unpack
from animat.minds.deliberative.chases import has_given_up
from animat.minds.deliberative.lattice import MIDDLE, NO_CELL, expand, lattice_at, settle_next
from animat.minds.deliberative.state import Deliberation, Deliberator, Goal, Note, OptionSource
from animat.model.traits import Trait, trait
from animat.senses.sight import can_see, is_visible, within_cone
from animat.space.bounds import confine, offset
from animat.space.lines import in_sight
from animat.space.places import heading, holder_of

# In sight radii: how far it could walk while a search lasts, and the least and most that it spreads.
LONG_SEARCH, NEAREST, FARTHEST = 8.0, 1.0, 3.0
WHIM = 0.1


@inlined
def quarry_of(s: Deliberation, m: int) -> int:
    """The id of what it is searching for, or NOBODY."""
    return s.search[m, 0].who if s.search.shape[1] else NOBODY


@compiled
def _is_accounted_for(s: Deliberation, row: int, quarry: int) -> bool:
    """Whether it sees the quarry, or sees it being carried."""
    carrier = NO_ROW if quarry == NO_ROW else holder_of(s, quarry)
    if carrier != NO_ROW and s.guards[s.kind[carrier]]:
        return carrier == row or is_visible(s, row, carrier)
    return is_visible(s, row, quarry)


@compiled
def is_search_over(s: Deliberation, row: int, m: int) -> bool:
    search = s.search[m, 0]
    spent = s.tick >= search.until or search.legs >= s.vantages.shape[1]
    return spent or _is_accounted_for(s, row, living_row(s, search.who))


@inlined
def held_priority(s: Deliberation, row: int, m: int, goal: int) -> float:
    """A search keeps up the goal that it was begun for, though what raised that is out of sight."""
    is_held = quarry_of(s, m) != NOBODY and s.search[m, 0].goal == goal and not is_search_over(s, row, m)
    return float(s.search[m, 0].priority) if is_held else 0.0


@compiled
def begin_search(me: Deliberator) -> None:
    """Begin one if the plan is to catch something on the move, and that is out of sight."""
    s, plan, option = me.s, me.s.plan[me.m], me.s.plan_options[me.m, 0]
    if not (s.search.shape[1] and plan.underway and option.who > 0) or option.who == quarry_of(s, me.m):
        return
    offered = OptionSource.OFFER_TO_FOLLOW <= option.source <= OptionSource.OFFER_TO_EAT
    chasing = option.source <= OptionSource.MEMORY and not option.notes & Note.SEARCH
    other, at = living_row(s, option.who), find_memory(s, me.k, option.who, False)
    if plan.goal == Goal.SAFETY or not (offered or chasing) or _is_accounted_for(s, me.row, other):
        return
    if at != NO_MEMORY and s.memories[me.k, at].episode != Episode.MISSING:
        memory = s.memories[me.k, at]
        place, velocity, since = unpack(memory.place), unpack(memory.velocity), int(memory.tick)
    elif offered and other != NO_ROW and s.pursuit[me.row] >= Pursuit.IN_SIGHT:
        place, since = read(s.destination, me.row), s.tick
        velocity = offset(s, me.position, place).unit() * trait(s, other, Trait.SPEED)
    else:
        return
    until = since + int(min(LONG_SEARCH * me.sight / max(me.trait(Trait.SPEED), 1e-9), 1e9))
    if velocity and until > s.tick and not has_given_up(me, option.who, option.kind):
        search = s.search[me.m, 0]
        search.who, search.kind, search.since, search.until, search.legs = (
            option.who,
            option.kind,
            since,
            until,
            0,
        )
        search.goal, search.priority = plan.goal, s.plan_priorities[me.m, plan.goal]
        pack(search.place, place)
        pack(search.velocity, velocity)


@compiled
def review_search(me: Deliberator) -> None:
    """Begin a search, keep it up or end it. A quarry that was not found is no longer expected anywhere."""
    s = me.s
    begin_search(me)
    if quarry_of(s, me.m) == NOBODY:
        return
    search = s.search[me.m, 0]
    if is_search_over(s, me.row, me.m):
        at = find_memory(s, me.k, search.who, False)
        if at != NO_MEMORY and not is_visible(s, me.row, living_row(s, search.who)):
            mark_missing(s, s.memories[me.k, at])
        search.who = NOBODY
    elif not me.is_need(search.goal):
        s.priorities[me.m, search.goal] = max(s.priorities[me.m, search.goal], search.priority)


@compiled
def finish_leg(me: Deliberator) -> None:
    """Note where it has now looked."""
    s, search = me.s, me.s.search[me.m, 0]
    if search.legs < s.vantages.shape[1]:
        vantage, facing = s.vantages[me.m, search.legs], heading(s, me.row)
        vantage[0], vantage[1], vantage[2], vantage[3] = me.position.x, me.position.y, facing.x, facing.y
        search.legs += 1


@compiled
def _has_looked_at(me: Deliberator, place: Vec) -> bool:
    s = me.s
    for leg in range(s.search[me.m, 0].legs):
        vantage = s.vantages[me.m, leg]
        eye = confine(s, Vec(float(vantage[0]), float(vantage[1]), place.z))
        away, facing = offset(s, eye, place), Vec(float(vantage[2]), float(vantage[3]))
        ahead = away.length <= me.trait(Trait.REACH) or within_cone(me.trait(Trait.CONE), facing, away)
        if ahead and away.length <= me.trait(Trait.SIGHT) and in_sight(s, eye, place):
            return True
    return can_see(s, me.row, place)


@compiled
def likely_place(me: Deliberator) -> tuple[bool, Vec]:
    """Whether any place is left that the quarry could have got to and it has not seen, and the best.

    That is the way that the quarry was going, about as far as it could be by now, and not too long a walk.
    """
    s, search = me.s, me.s.search[me.m, 0]
    last_seen, velocity = confine(s, unpack(search.place)), unpack(search.velocity)
    if search.legs == 0:
        return True, last_seen
    spread = min(max(velocity.length * (s.tick - search.since), NEAREST * me.sight), FARTHEST * me.sight)
    lattice, key = lattice_at(me, last_seen), random_key(s, me.row, Stream.EXPLORE)
    best, highest = MIDDLE, -math.inf
    number = settle_next(lattice)
    while number != NO_CELL:
        place, gone = lattice.place(number), float(lattice.cell(number).effort)
        if gone > spread and (best != MIDDLE or gone > FARTHEST * me.sight):
            break
        onward = offset(s, last_seen, place).unit().dot(velocity.unit())
        walk = offset(s, me.position, place).length
        odds = onward + (gone - walk / 2) / spread + WHIM * uniform(key, number)
        if odds > highest and number != MIDDLE and not _has_looked_at(me, place):
            best, highest = number, odds
        expand(lattice, number, 1.0, place, 0.0)
        number = settle_next(lattice)
    return best != MIDDLE, lattice.place(best)
