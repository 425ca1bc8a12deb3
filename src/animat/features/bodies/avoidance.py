"""How a body turns its wish into a stride among others.

It slows with the gap ahead, as in the collision-free speed model (Tordeux and others, 2016), and sidesteps
those that it is closing on, as in the anticipation velocity model (Xu and others, 2021). Where bodies touch,
the one of higher rank gives way and passes the request on, which is what breaks arches and rings.
"""

import math

from animat.body.motion import Mover, capped
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.features.bodies.contacts import find_bodies, find_walls, is_fixed, nearest_allowed, overlaps
from animat.features.bodies.detours import detour
from animat.features.bodies.state import Bodies, Contact, mover
from animat.model.traits import Trait, trait
from animat.space.bounds import offset

STRIDE = 0.75  # the longest that steers well

# These are fitted to the crowds of docs/validation.md.
HEADWAY = 5.0  # the gap ahead at which it walks at full speed, and how far it looks
CREEP = 0.18  # the share of its speed that is left with no gap
ANTICIPATION = 3.3  # it acts on the gap as that will be after this far, if it is opening
LANE = 1.5  # it sidesteps those less than this many touching distances from its line
SIDESTEP = 3.0
SPREAD = 1.0  # away from those close beside it
KEEP_RIGHT = 0.15  # one that it closes on seems this many touching distances further left
CIRCLE = 0.3  # to the right of all who go another way, so that a crossing turns into a roundabout
MOST_SWERVE = 1.5
AGILITY = 0.5  # the share of a change of swerve that one stride makes

ELBOW_ROOM = 0.5  # the gap within which it gives way
YIELDING = 0.35  # the share of its speed at which it does
ASIDE, BACK = 0.5, 0.7  # out of the other's line, and back along its own, compared with straight away
FADING, FAINTEST = 0.85, 0.2  # a request weakens each time that it is passed on, so it can't go in circles
BLOCKED = 0.4  # the share of a stride below which it counts as blocked
FIRST = -1.0  # the rank of a body that has to get clear, or that a game moves
IN_PILE = -2.0
FOLLOWING = 2e9  # followers rank after all others, and after their leader, so that they never hem it in
HOP = 0.01  # what each who passes on such a request adds to its rank
FIRST_FADING = 0.97  # such a request has to reach the rim of a crowd

PILE = 12  # with more overlaps than this, their pushes cancel out
PILE_SPACING = 1.35  # a pile of n spreads to a radius of this many times the root of n
GOLDEN_ANGLE = 180 * (3 - math.sqrt(5))
PATIENCE = 6.0  # how far it tries to walk in vain before it settles, or makes a detour


@inlined
def _right_of(way: Vec) -> Vec:
    return Vec(-way.y, way.x)


@inlined
def _toward(contact: Contact) -> Vec:
    return Vec(contact.x, contact.y)


@inlined
def _swerved(way: Vec, swerve: float) -> Vec:
    return (way + _right_of(way) * swerve) * (1 / math.sqrt(1 + swerve * swerve))


@inlined
def _yields_to(s: Bodies, row: int, other: int) -> bool:
    body, theirs = s.body[s.body_slot[row]], s.body[s.body_slot[other]]
    rank = s.course[s.body_slot[row]].own_rank
    rank = min(rank, body.rank) if body.press_x or body.press_y else rank
    is_first = theirs.rank < rank or (theirs.rank == rank and s.id[other] < s.id[row])
    # Its own followers would push it ahead of them forever.
    is_follower = theirs.rank >= FOLLOWING and s.target[other] == s.id[row]
    return bool(is_first and not is_follower and (theirs.press_x != 0 or theirs.press_y != 0))


@inlined
def _look_ahead(s: Bodies, worker: int, row: int, count: int, way: Vec, left: float) -> tuple[float, float]:
    """The share of its speed that the gaps ahead allow, and the swerve that it wants."""
    body, quarry = s.body[s.body_slot[row]], s.course[s.body_slot[row]].quarry
    scale, facing = 1 / (HEADWAY * s.radius[s.kind[row]]), _swerved(way, body.swerve)
    speed, free, swerve = read(s.wish, row).length, 1.0, 0.0
    foresight = ANTICIPATION / HEADWAY * s.strides / speed
    for at in range(count):
        contact = s.contacts[worker, at]
        if contact.gap > left or contact.row == quarry:
            continue
        toward, gap = _toward(contact), min(max(contact.gap * scale, 0.0), 1.0)
        if gap < free * toward.dot(facing):
            theirs = s.body[s.body_slot[contact.row]]
            opening = toward.dot(Vec(theirs.step_x - body.step_x, theirs.step_y - body.step_y))
            free = min(free, (gap + max(opening, 0.0) * foresight) / toward.dot(facing))
        # Once blocked, it walks straight at those who are to give way.
        if body.blocked and not (is_fixed(s, contact.row) or _yields_to(s, row, contact.row)):
            continue
        near, ahead, beside = 1 - gap, max(toward.dot(way), 0.0), toward.dot(_right_of(way))
        along = read(s.wish, contact.row).dot(way)
        closing = 1 - along / max(speed, abs(along))
        off_line = (beside * (contact.gap / contact.touching + 1) - KEEP_RIGHT * closing) * (1 / LANE)
        sidestep = math.copysign(max(1 - abs(off_line), 0.0), off_line) * SIDESTEP * closing
        swerve += near * ahead * (CIRCLE * min(3 * closing, 1.0) - sidestep)
        swerve -= SPREAD * (near * near) * (near * near) * beside
    return CREEP + (1 - CREEP) * free, min(max(swerve, -MOST_SWERVE), MOST_SWERVE)


@inlined
def _give_way(s: Bodies, worker: int, row: int, count: int, way: Vec) -> tuple[Vec, float]:
    """Its step for those who press it, as a share of its speed, and how urgent that is, from 0 to 1.

    If it is urgent, its course passes the request on.
    """
    course, room = s.course[s.body_slot[row]], ELBOW_ROOM * s.radius[s.kind[row]]
    away, urgency, rank, force = Vec(), 0.0, math.inf, 0.0
    for at in range(count):
        contact = s.contacts[worker, at]
        if contact.gap >= room or not _yields_to(s, row, contact.row):
            continue
        theirs, toward = s.body[s.body_slot[contact.row]], _toward(contact)
        press = Vec(theirs.press_x, theirs.press_y)
        is_leaving = way.dot(toward) < -0.5 and not s.body[s.body_slot[row]].blocked
        if is_leaving or press.length < FAINTEST or not (theirs.blocked or press.unit().dot(toward) < -0.1):
            continue
        weight, aside = min(2 * (1 - contact.gap / room), 1.0), _right_of(press.unit())
        aside *= -math.copysign(ASIDE, aside.dot(toward))
        away += (aside - toward - way * (BACK * theirs.blocked)) * weight
        urgency = max(urgency, weight)
        if theirs.rank < rank:
            rank, force = theirs.rank, press.length * (FIRST_FADING if theirs.rank < 0 else FADING)
    if urgency > 0.5 and away:
        press = away.unit() * force
        course.press_x, course.press_y, course.rank = (
            press.x,
            press.y,
            rank + (HOP if rank < 0 else room / 50),
        )
    return capped(away, 1.0) * (1.0 if rank < 0 else YIELDING), urgency


@inlined
def _ignore_pile(s: Bodies, worker: int, count: int) -> None:
    """Those in a pile count as overlapping, since a gap between two would keep both from moving outward."""
    for at in range(count):
        contact = s.contacts[worker, at]
        if s.body[s.body_slot[contact.row]].rank == IN_PILE:
            contact.gap = -contact.touching


@inlined
def _get_clear(s: Bodies, worker: int, row: int, count: int, longest: float) -> Vec:
    """The stride by which a newcomer leaves the bodies that it overlaps."""
    body, radius = s.body[s.body_slot[row]], s.radius[s.kind[row]]
    away, pile, coincides = Vec(), 1, False
    for at in range(count):
        contact = s.contacts[worker, at]
        if overlaps(contact):
            away -= _toward(contact) * min(0.2 * radius - 0.7 * contact.gap, longest)
            pile, coincides = pile + 1, coincides or (contact.x == 0 and contact.y == 0)
    if not body.spreading and (coincides or pile > PILE):
        body.pile, body.spreading = pile, PILE_SPACING * radius * math.sqrt(pile)
    if body.spreading:
        # Consecutive ids head for the seeds of a sunflower, which fill a disk evenly.
        share, growth = (
            (s.id[row] % max(body.pile, 1) + 0.5) / max(body.pile, 1),
            min(body.spreading, longest),
        )
        away = Vec(growth * math.sqrt(share)).rotated(s.id[row] * GOLDEN_ANGLE % 360)
        body.spreading -= growth
        _ignore_pile(s, worker, count)
    if away:
        course, press = s.course[s.body_slot[row]], away.unit()
        course.press_x, course.press_y, course.rank = press.x, press.y, IN_PILE if body.spreading else FIRST
    return away


@inlined
def _leave_walls(s: Bodies, worker: int, row: int, first: int, stop: int, wanted: Vec) -> Vec:
    """Change a stride so that it leads out of each wall that a newcomer's body reaches into."""
    course = s.course[s.body_slot[row]]
    for at in range(first, stop):
        contact = s.contacts[worker, at]
        if contact.gap < -1e-9:
            toward, depth = _toward(contact), 0.01 * contact.touching - contact.gap
            wanted -= toward * max(wanted.dot(toward) + depth, 0.0)
            course.press_x, course.press_y, course.rank = -toward.x, -toward.y, FIRST
    return wanted


@compiled
def _plan_stride(s: Bodies, worker: int, row: int) -> None:
    body, course, radius = s.body[s.body_slot[row]], s.course[s.body_slot[row]], s.radius[s.kind[row]]
    here, wish = read(s.position, row), read(s.wish, row)
    taken = offset(s, Vec(course.start[0], course.start[1], here.z), here)
    wanted = capped(Vec(wish.x, wish.y) - taken, Vec(wish.x, wish.y).length / s.strides) if wish else Vec()
    length, way, left = wanted.length, wanted.unit(), course.left - taken.length
    yielding = min(trait(s, row, Trait.SPEED) / s.strides, STRIDE * radius)
    longest, is_steering = max(length, yielding), length > 0 and left > radius
    others = find_bodies(s, worker, row, max((HEADWAY if is_steering else ELBOW_ROOM) * radius, 2 * longest))
    count = find_walls(s, worker, row, here, max(longest, radius) if body.detour else longest, others)

    swerve, press = 0.0, way if body.blocked else Vec()
    is_held_up = is_steering and left < math.inf and (body.detour != 0 or body.stalled > PATIENCE)
    around = detour(s, worker, row, count, length, left) if is_held_up else Vec()
    if around:
        way, press, wanted = around, around, around * length
    elif is_steering:
        pace, swerve = _look_ahead(s, worker, row, others, way, left)
        swerve = (
            body.swerve + AGILITY * (swerve - body.swerve) if abs(swerve - body.swerve) > 1e-3 else swerve
        )
        press = _swerved(way, swerve)
        wanted = press * (pace * length)
    body.detour = body.detour if is_held_up else 0.0
    body.swerve, course.press_x, course.press_y, course.rank = swerve, press.x, press.y, course.own_rank
    away, urgency = _give_way(s, worker, row, 0 if body.spreading else others, way)
    wanted += Vec(course.drift_x, course.drift_y) * (YIELDING * yielding)
    wanted = wanted * max(1 - 2 * urgency, 0.0) + away * yielding
    wanted += _get_clear(s, worker, row, others, yielding)
    wanted = capped(_leave_walls(s, worker, row, others, count, wanted), longest)

    stride = nearest_allowed(s, worker, count, wanted)
    course.step_x, course.step_y = stride.x, stride.y
    course.blocked = stride.dot(wanted) < BLOCKED * wanted.dot(wanted)
    # Anything over an eighth of its pace is progress. The last steps are short, but count as whole.
    in_vain = (1 - 8 * stride.dot(way) / length) * max(length, yielding) / radius if length else -math.inf
    body.stalled = min(max(body.stalled + in_vain, 0.0), 3 * PATIENCE)


@kernel
def plan_strides(s: Bodies, worker: int, start: int, stop: int) -> int:
    """Each writes only its course, and those fields of its body that no other reads."""
    for at in range(start, stop):
        row = mover(s, at)
        if s.has_body[s.kind[row]] and s.course[s.body_slot[row]].moves:
            if s.mover[s.kind[row]] == Mover.PLUGIN:
                _plan_stride(s, worker, row)
            else:
                course, press = s.course[s.body_slot[row]], read(s.wish, row).unit()
                course.press_x, course.press_y, course.rank, course.blocked = press.x, press.y, FIRST, False
    return stop
