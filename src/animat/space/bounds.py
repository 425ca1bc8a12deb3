"""The extent of the world, and geometry that respects its edges."""

from animat.core.columns import Columns, Role, scalar
from animat.core.hints import rarely
from animat.core.jit import inlined
from animat.core.vec import Vec

# Multiplying by this gives the nearest number below, since the far edges are outside the world.
JUST_UNDER = 1 - 2**-53


class Extent(Columns):
    width = scalar(float, "x runs from 0 up to but not including this", Role.MODEL)
    height = scalar(float, "y runs from 0 up to but not including this", Role.MODEL)
    wraps = scalar(int, "1 on a torus", Role.MODEL)


@inlined
def _shortest(difference: float, extent: float) -> float:
    half = extent / 2
    return difference - (extent if difference > half else 0.0) + (extent if difference < -half else 0.0)


@inlined
def offset(s: Extent, origin: Vec, target: Vec) -> Vec:
    """The shortest displacement between two points of the world."""
    x, y = target.x - origin.x, target.y - origin.y
    if s.wraps:
        x, y = _shortest(x, s.width), _shortest(y, s.height)
    return Vec(x, y, target.z - origin.z)


@inlined
def distance_squared(s: Extent, origin: Vec, target: Vec, across_edges: bool = True) -> float:
    """That of `offset`, to the bit, without the work of finding its direction."""
    x, y, z = abs(target.x - origin.x), abs(target.y - origin.y), target.z - origin.z
    if s.wraps and across_edges:
        x, y = s.width - x if s.width - x < x else x, s.height - y if s.height - y < y else y
    return x * x + y * y + z * z


@inlined
def _confined(coordinate: float, extent: float, wraps: int) -> float:
    if 0 <= coordinate < extent:
        return coordinate
    rarely()
    if wraps:
        # A hair below 0 rounds to `extent`, which is 0 again.
        return coordinate % extent % extent
    return 0.0 if coordinate < 0 else extent * JUST_UNDER


@inlined
def confine(s: Extent, point: Vec) -> Vec:
    """Bring a point into the world: around on a torus, otherwise to the nearest edge."""
    return Vec(_confined(point.x, s.width, s.wraps), _confined(point.y, s.height, s.wraps), point.z)


@inlined
def _rebounded(coordinate: float, extent: float) -> float:
    return extent - abs(coordinate % (2 * extent) - extent) if not 0 <= coordinate < extent else coordinate


@inlined
def rebound(s: Extent, point: Vec) -> Vec:
    """Mirror a point in the edges that it lies beyond. Unlike `confine`, this gathers nothing along them."""
    return point if s.wraps else Vec(_rebounded(point.x, s.width), _rebounded(point.y, s.height), point.z)
