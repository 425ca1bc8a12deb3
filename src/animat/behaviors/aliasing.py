"""Finds where a function changes an entity that it found, which code that runs together may not do.

It reports only what is certain. The compiler, or else the handle as it runs, refuses the rest.
"""

import dis
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from types import CodeType

from animat.behaviors.inspection import local_read

FINDERS = frozenset({"seen", "nearest", "within", "here", "all", "linked"})
# These give one or some of what they are given.
PICKERS = frozenset({"min", "max", "next", "list", "sorted"})
BOUNDARIES = ("STORE_", "POP_", "JUMP", "RETURN", "END_", "RESUME")

Steps = list[dis.Instruction]


def _span(step: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]] | None:
    line, last, column, end = step.positions or [None] * 4
    return (
        None
        if line is None or last is None or column is None or end is None
        else ((line, column), (last, end))
    )


def _is_part(step: dis.Instruction, whole: dis.Instruction) -> bool:
    inner, outer = _span(step), _span(whole)
    return bool(inner and outer and outer[0] <= inner[0] and inner[1] <= outer[1])


def _expression(steps: Steps, stop: int) -> Steps:
    """The steps that make the value which the one at `stop` takes. None if that depends on a branch."""
    if steps[stop].is_jump_target:
        return []
    while steps[stop - 1].opname in ("FOR_ITER", "GET_ITER"):
        stop -= 1
    earlier = takewhile(lambda step: not step.opname.startswith(BOUNDARIES), reversed(steps[:stop]))
    found = [*takewhile(lambda step: _is_part(step, steps[stop - 1]), earlier)][::-1]
    return [] if any(step.is_jump_target for step in found[1:]) else found


def _is_found(expression: Steps, me: str, others: set[str]) -> bool:
    """Whether it comes of nothing but the handle's searches and variables that hold their results."""
    has_source = False
    for step, after in zip(expression, [*expression[1:], None], strict=False):
        if step.opname.startswith(("LOAD_FAST", "LOAD_DEREF")):
            is_member = step.argval == me and after and after.opname in ("LOAD_ATTR", "LOAD_METHOD")
            if not (is_member or step.argval in others):
                return False
            has_source |= not is_member
        elif step.opname == "LOAD_GLOBAL" and step.argval not in PICKERS:
            return False
        has_source |= step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in FINDERS
    return has_source


def _variables_of_others(code: CodeType, steps: Steps, me: str) -> set[str]:
    values = defaultdict(list)
    for at, step in enumerate(steps):
        if step.opname.startswith(("STORE_FAST", "STORE_DEREF")):
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                values[name].append(_expression(steps, at))
    names, others = values.keys() - code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], set[str]()
    while more := {name for name in names - others if all(_is_found(it, me, others) for it in values[name])}:
        others |= more
    return others


@lru_cache(maxsize=512)
def uses_of_others(code: CodeType, me: str) -> tuple[tuple[str, bool, int], ...]:
    """Each attribute read on what the handle `me` found, whether something is set on it, and the line."""
    return tuple(_uses(code, me)) if FINDERS.intersection(code.co_names) else ()


def attributes_of_entities(code: CodeType) -> Iterator[tuple[str, str, int]]:
    """Each variable that probably holds an entity, an attribute of it that the code uses, and the line."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("EXTENDED_ARG", "COPY")]
    uses = [
        (variable, step.argval, (step.positions and step.positions.lineno) or code.co_firstlineno)
        for owner, step in pairwise(steps)
        if (variable := local_read(owner)) and step.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
    ]
    handles = {"me", *(variable for variable, name, _ in uses if name in FINDERS or name == "traits")}
    found = {name for me in handles for name in _variables_of_others(code, steps, me)}
    parts = {
        step.argval
        for owner, step in pairwise(steps)
        if owner.opname == "LOAD_ATTR" and step.opname == "STORE_FAST"
    }
    return (use for use in uses if use[0] in handles | (found - parts))


def _uses(code: CodeType, me: str) -> Iterator[tuple[str, bool, int]]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    others = _variables_of_others(code, steps, me)
    for at, step in enumerate(steps):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and _is_found(_expression(steps, at), me, others):
            then = [each.opname for each in steps[at + 1 : at + 3]]
            is_set = then[0] == "STORE_ATTR" or then == ["COPY", "LOAD_ATTR"]
            yield step.argval, is_set, (step.positions and step.positions.lineno) or code.co_firstlineno
