"""The interactions and signals that behaviors ask for, from each worker's list to the order of their lots."""

from animat.behaviors.turns import Turn, Turns
from animat.body.actions import first_actor, last_actor
from animat.body.claims import GROUP_BITS, ClaimGroup, draw_lots, fill_claim
from animat.body.death import die_if_intended
from animat.core.jit import compiled, kernel

# One turn may ask for an interaction with everyone there is, and this many more.
SPARE_SLOTS = 1024
# Labels of lots from here down are the phases'.
FIRST_PHASE = -16


@kernel
def queue_has_space(s: Turns, worker: int) -> bool:
    return s.queue.shape[1] == 0 or s.queue.shape[1] - s.turn[worker, Turn.QUEUED] >= s.entities + SPARE_SLOTS


@kernel
def enqueue(s: Turns, worker: int, row: int, other: int, way: int, amount: float, after_step: bool) -> None:
    """All that a creature asks for has one lot. What follows a request that waits for its step waits too."""
    at = s.turn[worker, Turn.QUEUED]
    if at == s.queue.shape[1] or at - s.turn[worker, Turn.QUEUED_BEFORE] == s.entities + SPARE_SLOTS:
        raise ValueError("too many interactions and signals in one turn")
    request = s.queue[worker, at]
    fill_claim(s, request, row, other, way, FIRST_PHASE - s.phase)
    s.last_rank[row] = (s.last_rank[row] + 1) | (ClaimGroup.AFTER_MOVING << GROUP_BITS) * after_step
    request.amount, request.rank = amount, s.last_rank[row] | (ClaimGroup.SIGNALS << GROUP_BITS) * (way < 0)
    s.turn[worker, Turn.QUEUED] = at + 1


@compiled
def _queued(s: Turns) -> int:
    total = 0
    for worker in range(len(s.turn)):
        total += s.turn[worker, Turn.QUEUED]
    return total


@kernel
def gather_queues(s: Turns) -> bool:
    """Move every worker's queue to `requests`. Say whether that is too short, or there are signals."""
    s.asked = s.groups_asked = asked = groups_asked = 0
    if _queued(s) >= max(len(s.by_lot), 1):
        return True
    for worker in range(len(s.turn)):
        for at in range(s.turn[worker, Turn.QUEUED]):
            s.requests[asked] = request = s.queue[worker, at]
            asked += 1
            groups_asked |= 1 << (request.rank >> GROUP_BITS)
        s.turn[worker, Turn.QUEUED] = 0
    s.asked, s.groups_asked = asked, groups_asked
    return groups_asked >> ClaimGroup.SIGNALS != 0


@kernel
def order_requests(s: Turns, group: int) -> None:
    s.drawn = draw_lots(s, s.requests, s.asked, group) if s.groups_asked >> group & 1 else 0
    s.has_moved = group == ClaimGroup.AFTER_MOVING


@kernel
def close_requests(s: Turns) -> None:
    """Those who meant to die, but had an interaction still to come, do so now."""
    if s.groups_asked or s.reprieved:
        for row in range(first_actor(s), last_actor(s)):
            s.last_rank[row] = 0
    for row in s.active[: s.acting if s.reprieved else 0]:
        die_if_intended(s, row)
    s.has_moved = s.reprieved = 0
