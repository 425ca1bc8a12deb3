"""Lists of the living of a template, which births and deaths change in constant time.

Each phase starts with them in order of id, so that their order never depends on earlier phases.
"""

import numpy as np

from animat.core.columns import Role, column, scalar
from animat.core.entities import Entities
from animat.core.jit import compiled, inlined, kernel

NO_ROSTER = -1


class Rosters(Entities):
    """Only the templates that code asks about have a roster, and `r` is its number."""

    roster_of = column(np.int32, "templates", doc="its roster, or NO_ROSTER; 0 is of all", role=Role.DERIVED)
    on_roster = column(np.bool_, "rosters", "templates", doc="its members belong there", role=Role.DERIVED)
    roster = column(np.int32, "rosters", "roster_rows", doc="the rows on each", role=Role.DERIVED)
    roster_place = column(np.int32, "rosters", "roster_rows", doc="where each row is", role=Role.DERIVED)
    roster_size = column(np.int64, "rosters", doc="how many each has", role=Role.DERIVED)
    enrolled = scalar(int, "how many rows they cover; 0 once rows have moved", Role.DERIVED)
    fallen = column(np.int32, "roster_rows", doc="the rows that died since", role=Role.DERIVED)
    deaths = scalar(int, "how many of those are in use", Role.DERIVED)
    buried = scalar(int, "how many of those are off the rosters", Role.DERIVED)


def fit_rosters(s: Rosters, kinds: list[int]) -> None:
    if (s.sizes["rosters"], int((s.roster_of > 0).sum())) != (len(kinds) + 1, len(kinds)):
        s.resize(rosters=len(kinds) + 1)
        s.roster_of[:], s.enrolled = NO_ROSTER, 0
        s.roster_of[kinds], s.on_roster[0], s.on_roster[1:] = range(1, len(kinds) + 1), True, s.is_a.T[kinds]
    s.resize(roster_rows=s.sizes["entities"])


@inlined
def note_death(s: Rosters, row: int) -> None:
    if s.deaths < len(s.fallen):
        s.fallen[s.deaths] = row
        s.deaths += 1


@inlined
def _enroll(s: Rosters, row: int) -> None:
    for r in range(len(s.roster)):
        if s.on_roster[r, s.kind[row]]:
            s.roster[r, s.roster_size[r]], s.roster_place[r, row] = row, s.roster_size[r]
            s.roster_size[r] += 1


@compiled
def enroll_newcomers(s: Rosters) -> None:
    """They go at the end, which disturbs no list that has been handed out."""
    if s.enrolled != s.entities:
        for row in range(s.enrolled, s.entities):
            _enroll(s, row)
        s.enrolled = s.entities


@compiled
def strike_off_the_dead(s: Rosters) -> None:
    """The last on a roster takes each one's place."""
    for row in s.fallen[s.buried : s.deaths]:
        for r in range(len(s.roster)):
            if s.on_roster[r, s.kind[row]]:
                s.roster_size[r] -= 1
                last, place = s.roster[r, s.roster_size[r]], s.roster_place[r, row]
                s.roster[r, place], s.roster_place[r, last] = last, place
    s.buried = s.deaths


@kernel
def refresh_rosters(s: Rosters) -> None:
    """Put them in order of id."""
    if len(s.roster) and (s.deaths or not s.enrolled):
        s.roster_size[:] = 0
        for row in s.by_id[: s.entities]:
            if s.alive[row]:
                _enroll(s, row)
        s.enrolled, s.deaths, s.buried = s.entities, 0, 0
    elif len(s.roster):
        enroll_newcomers(s)
