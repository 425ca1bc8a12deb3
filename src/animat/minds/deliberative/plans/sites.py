"""The sites that a plan may use: the best few of each sort, from what a creature sees and remembers.

It looks for them only when it plans and now and then on its way, so they take none of its attention.
"""

import numpy as np

from animat.body.food import ENDLESS, FoodKind, is_empty, portions_left
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.knowledge.corrections import is_at_rest, note_sighting
from animat.knowledge.memories import (
    NO_MEMORY,
    Episode,
    Meaning,
    MemoryRecord,
    find_memory,
    pack,
    remember,
    unpack,
)
from animat.minds.deliberative.plans.holdings import count_held, is_anothers
from animat.minds.deliberative.plans.loans import is_on_loan
from animat.minds.deliberative.plans.search import NO_INDEX
from animat.minds.deliberative.plans.spec import SITES_REMEMBERED
from animat.minds.deliberative.plans.state import MOST_SHUNNED, SHORTLIST, Doing, Planner, Plans, SiteRecord
from animat.minds.deliberative.state import can_walk
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bearings import can_reach
from animat.space.bounds import confine, distance_squared
from animat.space.occupants import nearby
from animat.space.places import holder_of

SITE_SIGNIFICANCE = 0.5
# How long before a site that was seen empty is worth another look.
RESTOCKING_TICKS = 200
# In sight radii. Beyond it nothing is allotted, and a site may be forgotten for a nearer one.
NEIGHBORHOOD = 4.0
# In choosing among sites, each use that would come first counts as this many tiles.
TILES_PER_USE_AHEAD = 8.0


@compiled
def is_shunned(me: Planner, who: int) -> bool:
    for at in range(MOST_SHUNNED):
        if me.s.shunned[me.p, at].who == who and me.s.shunned[me.p, at].until > me.s.tick:
            return True
    return False


@compiled
def shun(me: Planner, who: int, ticks: int) -> None:
    s, first = me.s, 0
    for at in range(MOST_SHUNNED):
        first = at if s.shunned[me.p, at].until < s.shunned[me.p, first].until else first
    s.shunned[me.p, first].who, s.shunned[me.p, first].until = who, s.tick + ticks


@compiled
def _quota(me: Planner, who: int, kind: int, thing: int) -> float:
    """How many of a thing its jobs keep in a container."""
    quota = 0.0
    for at in range(me.counts.endings):
        rule = me.rule(me.ending(at).rule)
        if rule.doing == Doing.STORE and rule.thing == thing:
            store = me.s.interest[me.r, rule.interest]
            if me.s.is_a[kind, store.kind] and (store.who == NOBODY or store.who == who):
                quota = max(quota, me.ending(at).amount)
    return quota


@compiled
def _unbooked(me: Planner, n: int, site: int, seen: bool, stocking: int) -> float:
    """How many uses or things a site has to spare. To fill one store, it takes nothing that another needs."""
    s, interest, booked = me.s, me.s.interest[me.r, n], me.s.usage[site].booked
    if is_anothers(me, site):
        return 0.0
    if interest.to_take and not s.is_a[s.kind[site], interest.kind]:
        spare = count_held(s, site, interest.kind) - s.outgoing[s.depot[site], s.good_of[interest.kind]]
        return spare - (_quota(me, s.id[site], s.kind[site], stocking) if stocking == interest.kind else 0.0)
    if interest.to_take or interest.used_up:
        return 1.0 - booked
    if s.food_kind[s.kind[site]] != FoodKind.STOCK or portions_left(s, site) == ENDLESS:
        return np.inf
    return portions_left(s, site) + (0 if seen else s.eaten[site]) - booked


@inlined
def _is_listed(s: Plans, n: int, who: int) -> bool:
    for at in range(s.shortlisted[n]):
        if s.shortlist[n, at].who == who:
            return True
    return False


@inlined
def _would_miss(s: Plans, n: int, rank: float) -> bool:
    return s.shortlisted[n] == SHORTLIST and rank >= s.shortlist[n, SHORTLIST - 1].rank


@compiled
def _consider(me: Planner, n: int, who: int, kind: int, place: Vec, seen: bool, stocking: int) -> None:
    """Shortlist a site if it is good enough. Out of sight, one that is gone still seems to be there."""
    s, site, stock, queue = me.s, living_row(me.s, who), 1.0, 0.0
    s.knows_any[n] = True
    if site != NO_ROW:
        stock = _unbooked(me, n, site, seen, stocking)
        queue = s.usage[site].booked // s.users[kind] if s.users[kind] else 0
    distance = distance_squared(s, me.position, place) ** 0.5
    rank = distance + TILES_PER_USE_AHEAD * queue
    if (
        stock < 1
        or _would_miss(s, n, rank)
        or is_shunned(me, who)
        or not can_reach(s, 0, me.row, me.position, place)
    ):
        return
    if not can_walk(me.s, me.row) and distance > me.trait(Trait.REACH):
        return
    at = min(s.shortlisted[n], SHORTLIST - 1)
    s.shortlisted[n] = at + 1
    while at and s.shortlist[n, at - 1].rank > rank:
        s.shortlist[n, at] = s.shortlist[n, at - 1]
        at -= 1
    entry = s.shortlist[n, at]
    entry.who, entry.kind, entry.stock, entry.queue, entry.rank, entry.seen = (
        who,
        kind,
        stock,
        queue,
        rank,
        seen,
    )
    pack(entry.place, place)


@inlined
def _site_of(s: Plans, other: int, to_take: bool) -> int:
    """A thing in a container that stands in the open is taken there. Anything else that is held is hidden."""
    holder = holder_of(s, other)
    if holder == NO_ROW:
        return other
    return holder if to_take and s.is_depot[s.kind[holder]] and holder_of(s, holder) == NO_ROW else NO_ROW


@compiled
def _look_for(me: Planner, n: int, stocking: int) -> None:
    s, interest, here, last = me.s, me.s.interest[me.r, n], me.position, NOBODY
    for at in range(nearby(s, here, me.trait(Trait.SIGHT), s.layers_of[interest.kind], s.found[0])):
        other = s.found[0, at]
        if not s.is_a[s.kind[other], interest.kind] or other == me.row:
            continue
        if interest.to_take and s.holder[other, 0] != NOBODY:
            if s.holder[other, 0] == last:
                continue
            last = s.holder[other, 0]
        place = read(s.position, other)
        if not _would_miss(s, n, distance_squared(s, here, place) ** 0.5):
            site = _site_of(s, other, interest.to_take)
            if site != NO_ROW and not _is_listed(s, n, s.id[site]) and can_see(s, me.row, place):
                _consider(me, n, s.id[site], s.kind[site], place, True, stocking)
            elif site == NO_ROW and is_on_loan(s, other):
                s.knows_any[n] |= can_see(s, me.row, place)


@compiled
def _list_vacancies(me: Planner, n: int) -> None:
    """What it is to own is allotted to it, so that the last free bed need not be hunted for."""
    s, kind = me.s, me.s.interest[me.r, n].kind
    for at in range(
        nearby(s, me.position, NEIGHBORHOOD * me.trait(Trait.SIGHT), s.layers_of[kind], s.found[0])
    ):
        other = s.found[0, at]
        if s.is_a[s.kind[other], kind] and other != me.row:
            _consider(me, n, s.id[other], s.kind[other], read(s.position, other), True, NO_INDEX)


@compiled
def _recall(me: Planner, n: int, stocking: int) -> None:
    s, k, interest = me.s, me.s.knower[me.row], me.s.interest[me.r, n]
    for at in range(s.memory_count[k]):
        memory = s.memories[k, at]
        fits = s.is_a[memory.kind, interest.kind]
        if not (fits or (interest.to_take and s.is_depot[memory.kind])) or memory.who <= 0:
            continue
        if memory.episode == Episode.FLED or _is_listed(s, n, memory.who):
            continue
        place, site = confine(s, unpack(memory.place)), living_row(s, memory.who)
        if memory.episode == Episode.MISSING:
            # As with what others have booked, it knows whether a tool that it missed has been put back.
            if site == NO_ROW or not (fits and s.is_tool[memory.kind]):
                continue
            if holder_of(s, site) != NO_ROW or distance_squared(s, place, read(s.position, site)) > 1:
                s.knows_any[n] |= is_on_loan(s, site)
                continue
        if not can_see(s, me.row, place):
            if memory.episode == Episode.SAW_EMPTY and s.tick - memory.tick < RESTOCKING_TICKS:
                s.knows_any[n] |= fits
            elif fits or (site != NO_ROW and count_held(s, site, interest.kind)):
                _consider(me, n, memory.who, memory.kind, place, False, stocking)
        elif site != NO_ROW and is_empty(s, site):
            memory.episode, memory.tick = Episode.SAW_EMPTY, s.tick


@compiled
def _is_outdated(me: Planner, memory: MemoryRecord) -> bool:
    if memory.episode == Episode.SAW_EMPTY or not is_at_rest(memory):
        return True
    return (
        distance_squared(me.s, me.position, unpack(memory.place))
        > (NEIGHBORHOOD * me.trait(Trait.SIGHT)) ** 2
    )


@compiled
def _memorize(me: Planner, site: SiteRecord) -> None:
    """Once it knows enough of one template, a further one is kept only in place of one that is outdated."""
    s, k = me.s, me.s.knower[me.row]
    is_new = find_memory(s, k, site.who, False) == NO_MEMORY
    if is_new:
        alike, outdated = 0, NO_MEMORY
        for at in range(s.memory_count[k]):
            memory = s.memories[k, at]
            if memory.kind == site.kind and memory.who > 0 and memory.episode != Episode.FLED:
                alike += 1
                outdated = at if outdated == NO_MEMORY and _is_outdated(me, memory) else outdated
        if alike >= SITES_REMEMBERED:
            if outdated == NO_MEMORY:
                return
            s.memories[k, outdated].who = site.who
    memory = remember(s, me.row, Episode.SAW, site.who, site.kind, unpack(site.place), Vec(0.0, 0.0, 0.0))
    note_sighting(s, me.row, memory, living_row(s, site.who))
    if is_new or memory.significance < SITE_SIGNIFICANCE:
        memory.role, memory.significance, memory.valence = Meaning.RESOURCE, SITE_SIGNIFICANCE, 0.0


@compiled
def _familiar(me: Planner, n: int) -> int:
    """The id of the one site of a sort, if its mind names it or it owns one; it knows where that is."""
    interest = me.s.interest[me.r, n]
    if interest.owned == NO_INDEX:
        return interest.who
    own = living_row(me.s, me.s.belongings[me.p, interest.owned])
    return me.s.id[own] if own != NO_ROW and me.s.is_a[me.s.kind[own], interest.kind] else NOBODY


@compiled
def _recall_familiar_stores(me: Planner, n: int, stocking: int) -> None:
    s = me.s
    for each in range(me.counts.interests):
        if s.is_depot[s.interest[me.r, each].kind]:
            store = living_row(s, _familiar(me, each))
            if store != NO_ROW and not _is_listed(s, n, s.id[store]):
                _consider(me, n, s.id[store], s.kind[store], read(s.position, store), False, stocking)


@compiled
def shortlist_sites(me: Planner, n: int, stocking: int, recalling: bool) -> None:
    """`stocking` is the template that it means to store, or NO_INDEX."""
    s, who = me.s, _familiar(me, n)
    s.shortlisted[n], s.knows_any[n] = 0, who != NOBODY
    if who != NOBODY or s.interest[me.r, n].owned != NO_INDEX:
        site = living_row(s, who) if recalling else NO_ROW
        if site != NO_ROW:
            _consider(me, n, who, s.kind[site], read(s.position, site), True, stocking)
        elif recalling and who == NOBODY:
            _list_vacancies(me, n)
        return
    if me.trait(Trait.SIGHT) > 0:
        _look_for(me, n, stocking)
    if s.shortlisted[n]:
        _memorize(me, s.shortlist[n, 0])
    if recalling:
        _recall(me, n, stocking)
        if s.interest[me.r, n].to_take:
            _recall_familiar_stores(me, n, stocking)


@compiled
def _knows_enough(me: Planner, n: int) -> bool:
    """Whether it remembers as many such sites as it would keep, or one nearby, or a store for such things."""
    s, k, interest, known = me.s, me.s.knower[me.row], me.s.interest[me.r, n], 0
    for at in range(s.memory_count[k]):
        memory = s.memories[k, at]
        fits = s.is_a[memory.kind, interest.kind]
        if (fits or (interest.to_take and s.is_depot[memory.kind])) and not _is_outdated(me, memory):
            if fits:
                known += 1
                is_near = distance_squared(s, me.position, unpack(memory.place)) < me.trait(Trait.SIGHT) ** 2
                if is_near or known == SITES_REMEMBERED:
                    return True
            elif _quota(me, memory.who, memory.kind, interest.kind):
                return True
    return False


@compiled
def look_around(me: Planner) -> None:
    for n in range(me.counts.interests):
        if not _knows_enough(me, n):
            shortlist_sites(me, n, NO_INDEX, False)
