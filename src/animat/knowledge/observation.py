"""What a creature senses and feels, as a row of numbers for a learner. All of them are from -1 to 1."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from animat.body.food import Edibles, is_empty
from animat.body.motion import radii, within_reach
from animat.body.needs import need_value
from animat.core.directory import prefetch
from animat.core.entities import NO_ROW
from animat.core.jit import Code, Ints, array, compiled, inlined, kernel
from animat.core.random import fork, tie_key
from animat.core.vec import Vec, read
from animat.model.traits import OfStimulus, Trait, trait
from animat.senses.organs import Organs, bearing, loudness, smell, stimulus_trait
from animat.senses.sight import Sight, can_see, look
from animat.space.bounds import distance_squared, offset
from animat.space.places import heading
from animat.space.survey import STEP_X, STEP_Y
from animat.space.tiles import around, bars

UNWATCHED = -1
# A stimulus has strength 1 at this many powers of ten above the creature's threshold.
DECADES = 4
FAINTEST = 1e-4
# Squared distances within sight are ranked on this many steps.
RANKS = 1 << 29
LOW_HALF = (1 << 32) - 1
VACANT = (1 << 63) - 1
LOOKAHEAD = 4

Table = Annotated[NDArray[np.int64], array(np.int64, 2)]
Rows = Annotated[NDArray[np.float32], array(np.float32, 2)]
Scratch = Annotated[NDArray[np.int64], array(np.int64, 3)]


class ObservedColumns(Edibles, Sight, Organs):
    """The columns that an observation reads."""


class GroupColumn(Code):
    """The columns of a table of the templates that a learner tells apart."""

    START = 0  # where its nearest member's numbers begin
    MOVES = 1  # 1 if a member's velocity is among them
    RUNS_OUT = 2  # 1 if whether it is empty is


@inlined
def _put(out: Any, at: int, way: Vec, scale: float) -> int:
    out[at], out[at + 1] = min(max(way.x * scale, -1.0), 1.0), min(max(way.y * scale, -1.0), 1.0)
    return at + 2


@inlined
def _steps_to_edge(place: float, step: int, extent: float) -> float:
    return np.inf if step == 0 else math.ceil(extent - place) if step > 0 else int(place) + 1


@compiled
def _wall(s: ObservedColumns, row: int, dx: int, dy: int, most: int) -> float:
    """How near a wall or the world's edge is one way. It feels the next tile, and must see any further."""
    here, steps = read(s.position, row), most + 1
    if not s.wraps:
        steps = int(min(steps, _steps_to_edge(here.x, dx, s.width), _steps_to_edge(here.y, dy, s.height)))
    x, y = int(here.x), int(here.y)
    for step in range(1, steps if s.blocks.shape[0] else 0):
        x, y = around(x + dx, s.tiles_across), around(y + dy, s.tiles_down)
        if bars(s, s.mobility[s.kind[row]], x, y):
            steps = step
            break
    if steps > most or (steps > 1 and not can_see(s, row, here + Vec(float(dx), float(dy)) * steps)):
        return 0.0
    return 1 - (steps - 1) / most


@inlined
def _walls(s: ObservedColumns, row: int, out: Any, at: int) -> int:
    sight, x, y = trait(s, row, Trait.SIGHT), s.position[row, 0], s.position[row, 1]
    if s.blocks.shape[0] or (not s.wraps and min(x, y, s.width - x, s.height - y) <= max(sight, 1.0)):
        most = int(max(min(sight, max(s.width, s.height)), 1.0))
        for way in range(len(STEP_X)):
            out[at + way] = _wall(s, row, STEP_X[way], STEP_Y[way], most)
    return at + len(STEP_X)


@compiled
def _stimulus(s: ObservedColumns, row: int, n: int, out: Any, at: int) -> None:
    level = loudness(s, row, n) if s.carrier[n].is_sound else smell(s, row, n, read(s.position, row))
    if level > 0:
        threshold = max(stimulus_trait(s, row, n, OfStimulus.THRESHOLD), FAINTEST)
        out[at] = min(math.log10(1 + level / threshold) / DECADES, 1.0)
        _put(out, at + 1, bearing(s, row, n), 1.0)


@inlined
def _shortlist(s: ObservedColumns, row: int, worker: int, layers: int, group_of: Ints, best: Any) -> int:
    """Keep each group's nearest in `best`, as a rank, a lot and a place in `found`. The eaten bare come last.

    Returns the mask of the bits that hold the place.
    """
    here, sight, length = read(s.position, row), trait(s, row, Trait.SIGHT), best.shape[1]
    for group in range(best.shape[0]):
        for at in range(length):
            best[group, at] = VACANT
    scale = RANKS / max(sight * sight, 1e-100)
    count, key, places = look(s, row, worker, layers), tie_key(s.seed, s.tick, s.id[row]), 0xFF
    while places < count:
        places = places << 1 | 1
    for k in range(count):
        other = s.found[worker, k]
        group = group_of[s.kind[other]]
        rank = int(distance_squared(s, here, read(s.position, other)) * scale) + 2 * RANKS * is_empty(
            s, other
        )
        # Passing each down the whole list takes no branch, and no branch here could be predicted.
        entry = rank << 32 | fork(key, s.id[other]) & LOW_HALF & ~places | k
        for at in range(0 if group == UNWATCHED else length):
            best[group, at], entry = min(entry, best[group, at]), max(entry, best[group, at])
    return places


@inlined
def _sights(
    s: ObservedColumns, row: int, worker: int, groups: Table, best: Any, places: int, out: Any, targets: Any
) -> None:
    here, sight, speed = read(s.position, row), trait(s, row, Trait.SIGHT), trait(s, row, Trait.SPEED)
    by_sight, by_speed = 1 / sight if sight > 0 else 0.0, 1 / (2 * (speed if speed > 0 else 1.0))
    reach = trait(s, row, Trait.REACH)
    for group in range(len(groups)):
        at, targets[group] = groups[group, GroupColumn.START], 0
        for k in range(best.shape[1]):
            if best[group, k] == VACANT:
                break
            other = s.found[worker, best[group, k] & places]
            away = offset(s, here, read(s.position, other))
            furthest = reach + radii(s, row, other)
            near = away.dot(away) <= furthest * furthest and within_reach(s, row, other)
            if k == 0:
                targets[group] = s.id[other] if near else -s.id[other]
            out[at], out[at + 1] = 1.0, near
            at = _put(out, at + 2, away, by_sight)
            if groups[group, GroupColumn.MOVES]:
                at = _put(out, at, read(s.velocity, other), by_speed)
            if groups[group, GroupColumn.RUNS_OUT]:
                out[at] = is_empty(s, other)
                at += 1


@kernel
def observe(
    s: ObservedColumns,
    needs: Ints,
    stimuli: Ints,
    layers: int,
    group_of: Ints,
    groups: Table,
    scratch: Scratch,
    line_of: Ints,
    lines: Rows,
    targets: Table,
    worker: int,
    start: int,
    stop: int,
) -> None:
    """Fill in each row's line of `lines`, if it has one; the line starts as zeros.

    `targets` gets the id of each group's nearest, negated if that is out of reach, or else 0.
    """
    # In the index's order, one search is much like the last.
    for place in range(start, stop):
        row, coming = s.placed_row[place], s.placed_row[min(place + LOOKAHEAD, stop - 1)]
        prefetch(lines, max(line_of[coming], 0))
        prefetch(targets, max(line_of[coming], 0))
        if line_of[row] != NO_ROW:
            out, at = lines[line_of[row]], 0
            for need in needs:
                out[at] = need_value(s, row, need) if s.has_need[s.kind[row], need] else 0.0
                at += 1
            at = _put(out, at, heading(s, row), 1.0)
            at = _walls(s, row, out, at)
            for n in stimuli:
                _stimulus(s, row, n, out, at)
                at += 3
            places = _shortlist(s, row, worker, layers, group_of, scratch[worker, : len(groups)])
            _sights(s, row, worker, groups, scratch[worker], places, out, targets[line_of[row]])
