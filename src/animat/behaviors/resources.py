"""The tables and the kernels that functions need, going by the members of the handles that they mention."""

from collections.abc import Set
from typing import Any

from animat.behaviors import effects, lists, nearest, queue, turns
from animat.behaviors.turns import Turns
from animat.body import exclusion, stepping
from animat.body.births import MOST_NEWCOMERS
from animat.core.jit import Kernel
from animat.core.rosters import fit_rosters
from animat.space.occupants import fit_occupants

SEARCHES = frozenset({"seen", "nearest", "within"})
TILE_SEARCHES = frozenset({"here", "random_tile"})
LISTS = frozenset({"seen", "within", "here", "all"})
BIRTHS = frozenset({"reproduce", "spawn"})
REQUESTS = frozenset({"do", "signal", "spawn"})
EVERY_WORD = SEARCHES | TILE_SEARCHES | LISTS | BIRTHS | REQUESTS | {"traits"}

Uses = dict[Kernel[..., Any], tuple[str, ...]]
KERNELS: Uses = {
    lists.list_seen: ("seen",),
    lists.list_within: ("within",),
    lists.list_on_tile: ("here",),
    lists.list_all: ("all",),
    exclusion.random_vacancy: ("random_tile",),
    nearest.find_nearest: ("nearest",),
    queue.enqueue: ("do", "signal", "spawn"),
}
LIVE_KERNELS: Uses = {
    stepping.step_now: ("move", "forward"),
    stepping.hop_now: ("step_to", "jump_to"),
    stepping.face_now: ("face", "turn", "forward"),
    stepping.die_now: ("die",),
    effects.reproduce_now: ("reproduce",),
    effects.spawn_now: ("spawn",),
}


def fit_tables(s: Turns, together: Set[str], live: Set[str], listed: list[int]) -> None:
    """`listed` are the templates that `all` may be asked for."""
    rows, words = s.sizes["entities"], together | live
    s.resize(
        shown_rows=rows if "traits" in together else 0,
        list_entries=3 * (rows + lists.SPARE_ENTRIES) if words & LISTS else 0,
        agenda_slots=rows + 1 if s.live_job.any() else 0,
    )
    s.headroom = max(s.headroom, MOST_NEWCOMERS if live & BIRTHS else 0)
    if together & REQUESTS or "signal" in live or s.sizes["attempting"]:
        s.grow(queue_slots=2 * (rows + queue.SPARE_SLOTS))
        s.resize(askers=rows)
    if "all" in words:
        fit_rosters(s, listed)
    if words & TILE_SEARCHES or live & SEARCHES or s.takes_turns.any() or s.exclusive.any():
        fit_occupants(s)


def prepare_kernels(s: Turns, words: Set[str], *, live: bool) -> None:
    """Load those that an uncompiled function calls, so that no tick has to."""
    uses = KERNELS | (LIVE_KERNELS if live else {})
    always: list[Kernel[..., Any]] = [turns.next_key, turns.next_uniform, turns.begin_turn]
    always += [] if live else [turns.list_thinkers, queue.queue_has_space]
    for each in [*always, *(kernel for kernel in uses if not words.isdisjoint(uses[kernel]))]:
        each.prepare(s)
