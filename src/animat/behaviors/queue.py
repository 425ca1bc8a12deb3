"""The interactions and signals that behaviors ask for, from each worker's list to the order of their lots."""

from animat.behaviors.turns import Turn, Turns
from animat.body.claims import draw_lots, fill_claim
from animat.core.jit import kernel

# One turn may ask for an interaction with everyone there is, and this many more.
SPARE_SLOTS = 1024
LAST_WAY_BIT = 62


@kernel
def queue_has_room(s: Turns, worker: int) -> bool:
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


@kernel
def gather_queues(s: Turns) -> int:
    """Move every worker's deeds to `requests`, and return a bit for each of the first interactions asked for.

    Bit 0 stands for signals, and bit 62 for all the interactions from there on.
    """
    s.asked = ways = 0
    for worker in range(len(s.turn)):
        for at in range(s.turn[worker, Turn.QUEUED]):
            deed = s.queue[worker, at]
            s.requests[s.asked] = deed
            s.asked += 1
            ways |= 1 << max(0, min(deed.way + 1, LAST_WAY_BIT))
        s.turn[worker, Turn.QUEUED] = 0
    return ways


@kernel
def order_requests(s: Turns, way: int) -> int:
    return draw_lots(s, s.requests, s.asked, way)
