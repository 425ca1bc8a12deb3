"""Sight: a radius, and optionally a cone around the heading."""

import math
import statistics
from collections.abc import Iterable

import numpy as np

from animat.core.columns import Array, Role, column
from animat.core.entities import NO_ROW
from animat.core.jit import Ints, compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.model.model import Model
from animat.model.traits import Trait, Traits, trait
from animat.model.values import Distribution
from animat.space.bounds import confine, distance_squared, offset
from animat.space.index import refresh_index
from animat.space.lines import in_sight
from animat.space.occupants import Occupants, nearby
from animat.space.places import ALL_LAYERS, LAYERS, heading, holder_of

FULL_CIRCLE = 360


class Sight(Traits, Occupants):
    layers_of = column(np.uint8, "templates", doc="the layers of it and its heirs, as bits", role=Role.MODEL)
    bodiless = column(np.bool_, "bodiless_templates", doc="nobody can see it", role=Role.MODEL)
    found = column(np.int32, "workers", "found_rows", doc="what a thread last looked at", role=Role.SCRATCH)


def configure(s: Sight, model: Model) -> None:
    bits = 1 << (np.arange(len(model.specs)) % LAYERS)
    s.layers_of[:] = np.bitwise_or.reduce(s.is_a * bits[:, None], axis=0)
    members = dict.fromkeys(model.templates, 0)
    for _, template, count in model.scenario.members():
        members[template] += count or 1
    size_cells(s, model, members.values())


def size_cells(s: Sight, model: Model, counts: Iterable[int]) -> None:
    """Fit the index to how far most see, given how many each template has."""
    weights, logs = [], []
    for count, spec in zip(counts, model.specs, strict=True):
        sight = spec.senses.sight
        radius = (
            (sight.first + sight.second) / 2 if sight.distribution is Distribution.UNIFORM else sight.first
        )
        if radius > 0:
            weights.append(count + 1)
            logs.append(math.log2(radius))
    # A geometric mean, rounded so that no platform's logarithm changes the order of neighbors.
    s.typical_radius = max(round(2 ** statistics.fmean(logs, weights), 3), 0.01) if logs else 1.0
    s.stale[:] = True


@inlined
def within_cone(cone: float, facing: Vec, away: Vec) -> bool:
    # The margin keeps the cone's edge inside it despite rounding.
    return (
        cone >= FULL_CIRCLE
        or away.dot(facing) >= (math.cos(cone * (math.pi / FULL_CIRCLE)) - 1e-12) * Vec(away.x, away.y).length
    )


@compiled
def _unobstructed(s: Sight, row: int, point: Vec) -> bool:
    """Whether a point that is within range can be seen."""
    eye = read(s.position, row)
    return within_cone(trait(s, row, Trait.CONE), heading(s, row), offset(s, eye, point)) and in_sight(
        s, eye, point
    )


@compiled
def can_see(s: Sight, row: int, point: Vec) -> bool:
    radius, distance = trait(s, row, Trait.SIGHT), distance_squared(s, read(s.position, row), point)
    return radius > 0 and distance <= radius * radius and _unobstructed(s, row, confine(s, point))


@compiled
def is_visible(s: Sight, row: int, other: int) -> bool:
    """Whether one entity sees another, which may be NO_ROW."""
    return other != NO_ROW and can_see(s, row, read(s.position, other)) and holder_of(s, other) == NO_ROW


@inlined
def look(s: Sight, row: int, worker: int, layers: int) -> int:
    """Write the rows that an entity sees in these layers to `found[worker]`, and count them."""
    radius, eye = trait(s, row, Trait.SIGHT), read(s.position, row)
    if radius <= 0:
        return 0
    return keep_visible(s, row, worker, layers, nearby(s, eye, radius, layers, s.found[worker]))


@inlined
def keep_visible(s: Sight, row: int, worker: int, layers: int, count: int) -> int:
    """Of those in range in `found[worker]`, keep the ones that an entity sees, and count them."""
    found, eye, all_around = s.found[worker], read(s.position, row), trait(s, row, Trait.CONE) >= FULL_CIRCLE
    if not all_around or s.blocks.shape[0] or layers >> (s.kind[row] & (LAYERS - 1)) & 1:
        in_range, count = count, 0
        for k in range(in_range):
            other = found[k]
            found[count] = other
            if all_around:
                count += other != row and in_sight(s, eye, read(s.position, other))
            else:
                count += other != row and _unobstructed(s, row, read(s.position, other))
    return in_the_open(s, worker, count)


@inlined
def in_the_open(s: Sight, worker: int, count: int) -> int:
    """Keep those of `found[worker]` that are not held and have a body, and count them."""
    return _in_the_open(s, worker, count) if s.holder.shape[1] or len(s.bodiless) else count


@compiled
def _in_the_open(s: Sight, worker: int, count: int) -> int:
    kept = 0
    for k in range(count):
        s.found[worker, kept] = s.found[worker, k]
        has_body = len(s.bodiless) == 0 or not s.bodiless[s.kind[s.found[worker, k]]]
        kept += has_body and holder_of(s, s.found[worker, k]) == NO_ROW
    return kept


@kernel
def list_sightings(s: Sight, rows: Ints, counts: Ints, ids: Ints) -> int:
    """Fill `ids` with what each row sees, as far as there is room, and return the room needed."""
    total = 0
    for k in range(len(rows)):
        counts[k] = look(s, rows[k], 0, ALL_LAYERS)
        for each in range(min(counts[k], len(ids) - total)):
            ids[total + each] = s.id[s.found[0, each]]
        total += counts[k]
    return total


def sightings(s: Sight, rows: Array) -> tuple[Array, Array]:
    """Who sees whom right now: the ids of observers, and beside each the id of one thing seen."""
    refresh_index(s)
    rows = rows.astype(np.int64)
    counts, ids = np.empty_like(rows), np.empty(16 * len(rows), np.int64)
    while (total := list_sightings(s, rows, counts, ids)) > len(ids):
        ids = np.empty(total, np.int64)
    return s.id[rows].repeat(counts), ids[:total]
