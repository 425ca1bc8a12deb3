"""Routes ignore bodies, so a walker that fixed ones hold up follows their outline until it is past them."""

import math

from animat.core.entities import NO_ROW
from animat.core.jit import compiled
from animat.core.random import Stream, key_for, uniform
from animat.core.vec import Vec
from animat.features.bodies.contacts import is_fixed
from animat.features.bodies.state import Bodies

LONGEST = 200.0  # after a random part of this it gives up, since the other way round may be shorter
CLEARANCE = 0.2


@compiled
def detour(s: Bodies, worker: int, row: int, count: int, length: float, left: float) -> Vec:
    """The way along the nearest obstacle among its contacts, or zero once the detour is over."""
    body, radius = s.body[s.body_slot[row]], s.radius[s.kind[row]]
    toward, gap, least, is_held_up = Vec(), math.inf, math.inf, False
    for at in range(count):
        contact = s.contacts[worker, at]
        if contact.row == NO_ROW or is_fixed(s, contact.row):
            is_held_up = is_held_up or (contact.row != NO_ROW and contact.gap < radius / 2)
            # What lies ahead counts as nearer, so that it turns out of a wedge.
            nearness = contact.gap - radius * (contact.x * body.press_x + contact.y * body.press_y)
            if nearness < least:
                toward, gap, least = Vec(contact.x, contact.y), contact.gap, nearness
    if is_held_up and not body.detour:
        draw = uniform(key_for(s.seed, Stream.PLACE, s.tick, -s.id[row]), 0)
        body.detour, body.detour_from, body.stalled = LONGEST * (2 * draw - 1), left, 0.0
    if gap == math.inf or left < body.detour_from - radius or abs(body.detour) * radius <= length:
        body.detour = 0.0
        return Vec()
    side = math.copysign(1.0, body.detour)
    body.detour -= side * length / radius
    return (Vec(-toward.y, toward.x) * side + toward * min(gap / radius - CLEARANCE, 1.0)).unit()
