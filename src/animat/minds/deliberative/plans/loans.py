"""Borrowed tools: a creature notes where it took one from, and puts it back when it is done with it."""

from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import read
from animat.knowledge.memories import pack
from animat.minds.deliberative.plans.search import NO_INDEX
from animat.minds.deliberative.plans.state import Planner, Plans
from animat.space.places import holder_of


@inlined
def _borrowed(me: Planner, at: int) -> int:
    """The row of a loan's tool, or NO_ROW if it no longer holds that."""
    tool = living_row(me.s, me.s.loans[me.p, at].tool)
    return tool if tool != NO_ROW and holder_of(me.s, tool) == me.row else NO_ROW


@compiled
def find_loan(me: Planner, kind: int) -> int:
    """That of a tool of a template, or NO_INDEX."""
    for at in range(me.s.loans.shape[1]):
        tool = _borrowed(me, at)
        if tool != NO_ROW and me.s.is_a[me.s.kind[tool], kind]:
            return at
    return NO_INDEX


@compiled
def note_loan(me: Planner, thing: int) -> None:
    """It is about to take a thing."""
    s = me.s
    for at in range(s.loans.shape[1] if s.is_tool[s.kind[thing]] else 0):
        if _borrowed(me, at) == NO_ROW:
            loan = s.loans[me.p, at]
            loan.tool, loan.store = s.id[thing], s.holder[thing, 0]
            pack(loan.place, read(s.position, thing))
            return


@inlined
def is_on_loan(s: Plans, thing: int) -> bool:
    """Whether it is a tool in the hands of one that plans."""
    holder = holder_of(s, thing) if s.is_tool[s.kind[thing]] else NO_ROW
    return holder != NO_ROW and s.makes_plans[s.kind[holder]]


@compiled
def source_of_thing(me: Planner, kind: int) -> int:
    """The sort of site at which things of a template are taken."""
    for n in range(me.counts.interests):
        if me.s.interest[me.r, n].to_take and me.s.interest[me.r, n].kind == kind:
            return n
    return 0
