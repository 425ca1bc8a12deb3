"""The interactions and signals that behaviors ask for, from each worker's list to the order of their lots."""

from animat.behaviors.turns import Turn, Turns
from animat.body.claims import draw_lots, fill_claim
from animat.core.jit import compiled, kernel

# One turn may ask for an interaction with everyone there is, and this many more.
SPARE_SLOTS = 1024
LAST_WAY_BIT = 62


@kernel
def queue_has_space(s: Turns, worker: int) -> bool:
    return s.queue.shape[1] == 0 or s.queue.shape[1] - s.turn[worker, Turn.QUEUED] >= s.entities + SPARE_SLOTS


@kernel
def enqueue(s: Turns, worker: int, row: int, other: int, way: int, amount: float) -> None:
    at = s.turn[worker, Turn.QUEUED]
    number = at - s.turn[worker, Turn.QUEUED_BEFORE]
    if at == s.queue.shape[1] or number == s.entities + SPARE_SLOTS:
        raise ValueError("too many interactions and signals in one turn")
    # With the label, no two of a creature's turns in one tick draw the same lots.
    fill_claim(s, s.queue[worker, at], row, other, way, number ^ s.turn[worker, Turn.LABEL] << 32)
    s.queue[worker, at].amount = amount
    s.turn[worker, Turn.QUEUED] = at + 1


@compiled
def _queued(s: Turns) -> int:
    total = 0
    for worker in range(len(s.turn)):
        total += s.turn[worker, Turn.QUEUED]
    return total


@kernel
def gather_queues(s: Turns) -> bool:
    """Move every worker's queue to `requests`. Say whether that is too short, or there are signals.

    In `ways_asked`, bit 0 stands for signals, and bit 62 for all the interactions from there on.
    """
    s.asked = s.ways_asked = s.drawn = asked = ways = 0
    if _queued(s) >= max(len(s.by_lot), 1):
        return True
    for worker in range(len(s.turn)):
        for at in range(s.turn[worker, Turn.QUEUED]):
            request = s.queue[worker, at]
            s.requests[asked] = request
            asked += 1
            ways |= 1 << max(0, min(request.way + 1, LAST_WAY_BIT))
        s.turn[worker, Turn.QUEUED] = 0
    s.asked, s.ways_asked = asked, ways
    return ways & 1 != 0


@kernel
def order_requests(s: Turns, way: int) -> None:
    """Draw lots among those who asked for one interaction."""
    wanted = s.ways_asked >> min(way + 1, LAST_WAY_BIT) & 1
    s.drawn, s.live = draw_lots(s, s.requests, s.asked, way) if wanted else 0, 1


@kernel
def end_round(s: Turns) -> bool:
    """Say whether the interactions have asked for more."""
    s.live = 0
    return _queued(s) > 0
