"""What is near a body, and the stride nearest to a wanted one that runs into none of it.

A body may close half of its gap to another, so no two strides taken at once can make them overlap.
"""

import math

from animat.body.motion import Mover
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.features.bodies.state import Bodies, Contact
from animat.model.traits import Trait, trait
from animat.space.bounds import offset
from animat.space.occupants import nearby
from animat.space.places import LAYERS, holder_of
from animat.space.tiles import bars, has_ground

# Shares of the distance at which two touch. They may sink in by the first, so that they can touch at all,
# and from the second on they overlap, as only newcomers do.
GIVE, OVERLAP = 0.005, 0.01
# The share of its radius that a body keeps from walls if it is exactly as wide as some tiles.
TIGHT_FIT = 0.999
# The most tiles of wall that one body can be near.
WALL_CONTACTS = 4096
PARALLEL = 1e-9


@inlined
def is_fixed(s: Bodies, row: int) -> bool:
    """Whether it never gives way."""
    return bool(s.mover[s.kind[row]] == Mover.GAME or trait(s, row, Trait.SPEED) == 0)


@inlined
def overlaps(contact: Contact) -> bool:
    return bool(contact.gap < -OVERLAP * contact.touching)


@inlined
def _note(contact: Contact, row: int, x: float, y: float, gap: float, touching: float) -> None:
    contact.row, contact.x, contact.y, contact.gap, contact.touching = row, x, y, gap, touching


@compiled
def find_bodies(s: Bodies, worker: int, row: int, within: float) -> int:
    """List in `contacts` the bodies whose edges are within a distance of its own, and count them."""
    here, radius, found, count = read(s.position, row), s.radius[s.kind[row]], s.found[worker], 0
    for layer in range(LAYERS):
        if s.widest[layer] == 0:
            continue
        for at in range(nearby(s, here, radius + s.widest[layer] + within, 1 << layer, found)):
            other = found[at]
            away, touching = offset(s, here, read(s.position, other)), radius + s.radius[s.kind[other]]
            if other == row or touching == radius or abs(away.z) >= touching:
                continue
            if s.holder.shape[1] == 0 or holder_of(s, other) == NO_ROW:
                distance = math.sqrt(away.x * away.x + away.y * away.y)
                way = away * (1 / max(distance, 1e-300))
                _note(s.contacts[worker, count], other, way.x, way.y, distance - touching, touching)
                count += distance - touching <= within
    return count


@inlined
def _is_wall(s: Bodies, row: int, x: int, y: int) -> bool:
    """For any tile, also beyond the world's edges."""
    if s.wraps:
        x, y = x % s.tiles_across, y % s.tiles_down
    return 0 <= x < s.tiles_across and 0 <= y < s.tiles_down and bars(s, s.mobility[s.kind[row]], x, y)


@inlined
def _side(difference: int) -> int:
    return int(difference > 0) - int(difference < 0)


@compiled
def find_walls(s: Bodies, worker: int, row: int, here: Vec, within: float, count: int) -> int:
    """Add to `contacts` the walls and edges of the world near its body, were that `here`. Count all."""
    radius = s.radius[s.kind[row]]
    radius *= TIGHT_FIT if 2 * radius % 1 == 0 else 1.0
    reach = radius + within
    if not s.wraps and min(here.x, here.y, s.width - here.x, s.height - here.y) < reach:
        for x, y, distance in (
            (-1.0, 0.0, here.x),
            (1.0, 0.0, s.width - here.x),
            (0.0, -1.0, here.y),
            (0.0, 1.0, s.height - here.y),
        ):
            _note(s.contacts[worker, count], NO_ROW, x, y, distance - radius, radius)
            count += distance < reach
    if not has_ground(s):
        return count
    for down in range(math.floor(here.y - reach), math.floor(here.y + reach) + 1):
        for across in range(math.floor(here.x - reach), math.floor(here.x + reach) + 1):
            east, south = _side(across - int(here.x)), _side(down - int(here.y))
            if not (east or south) or not _is_wall(s, row, across, down):
                continue
            # A nearer wall beside it hides a tile, whose corner would snag a body that slides past.
            if (east and _is_wall(s, row, across - east, down)) or (
                south and _is_wall(s, row, across, down - south)
            ):
                continue
            away = Vec(
                min(max(here.x, across), across + 1) - here.x, min(max(here.y, down), down + 1) - here.y
            )
            way = (away if away else Vec(float(east), float(south))).unit()
            _note(s.contacts[worker, count], NO_ROW, way.x, way.y, away.length - radius, radius)
            count += away.length < reach and count + 1 < s.contacts.shape[1]
    return count


@inlined
def _list_limits(s: Bodies, worker: int, count: int, length: float) -> int:
    """The limits that a stride of this length could break."""
    limits = 0
    for at in range(count):
        contact, limit = s.contacts[worker, at], s.limits[worker, limits]
        is_wall = contact.row == NO_ROW
        most = max(contact.gap if is_wall else (contact.gap + GIVE * contact.touching) / 2, 0.0)
        limit.x, limit.y, limit.most = contact.x, contact.y, most
        limits += (most < length) & (is_wall | (not overlaps(contact)))
    return limits


@compiled
def nearest_allowed(s: Bodies, worker: int, count: int, wanted: Vec) -> Vec:
    """Each limit that the stride so far breaks moves it onto that limit's line, within the earlier ones."""
    stride, length = wanted, wanted.length
    for at in range(_list_limits(s, worker, count, length)):
        limit = s.limits[worker, at]
        if stride.x * limit.x + stride.y * limit.y <= limit.most:
            continue
        base, along, low, high = Vec(limit.x, limit.y) * limit.most, Vec(-limit.y, limit.x), -length, length
        for earlier in range(at):
            other = s.limits[worker, earlier]
            slope, room = along.x * other.x + along.y * other.y, other.most - base.dot(Vec(other.x, other.y))
            if slope > PARALLEL:
                high = min(high, room / slope)
            elif slope < -PARALLEL:
                low = max(low, room / slope)
        stride = base + along * min(max(wanted.dot(along), low), high)
    return stride
