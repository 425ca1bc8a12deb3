"""The goals that no plan could reach, even if a creature knew of everything and nothing ran out."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.core.entities import rows_by_id
from animat.core.vec import Vec
from animat.minds.deliberative.plans.explanation import describe_aim, describe_lack
from animat.minds.deliberative.plans.grounding import (
    add_operators,
    ground,
    note_shortfall,
    set_holding,
    set_start,
)
from animat.minds.deliberative.plans.repertoire import Repertoire, Resource
from animat.minds.deliberative.plans.search import NO_INDEX, solve
from animat.minds.deliberative.plans.state import Holding, Plans, RejectionRecord
from animat.minds.deliberative.state import Goal, goal_names
from animat.model.traits import trait
from animat.model.values import LARGEST, Distribution


def unreachable_goals(engine: Any, repertoire: Repertoire) -> Iterator[str]:
    model, s, kind = engine.model, engine.state, repertoire.kind
    spec, name, names = model.specs[kind], model.templates.order[kind], goal_names(model)
    if not s.living[kind] and any(each.extends == name for each in model.specs):
        return
    _pose_best_case(engine, repertoire)
    lacks = [_lack(s, repertoire, at) for at in range(len(repertoire.endings))]
    for ending, lack in zip(repertoire.endings, lacks, strict=True):
        if ending.priority and lack:
            yield f"templates.{name}: nothing can reach its goal {names[ending.goal]}; {lack}"
    for need, said in spec.needs.items():
        ways = [
            lack
            for each, lack in zip(repertoire.endings, lacks, strict=True)
            if each.goal == Goal.NEED + model.needs[need]
        ]
        decays = said.decay.first > 0 or said.decay.distribution is not Distribution.FIXED
        if decays and all(ways) and not _is_met_directly(engine, repertoire, need):
            because = "; ".join(filter(None, ways)) or (
                "no action `gives` it, and it has no belief with "
                f"`that: {model.sought(need, said)}` about something that meets it"
            )
            yield f"templates.{name}: nothing can reach its goal {need}; {because}"


def _exists(engine: Any, kind: int) -> bool:
    """Whether there are such entities, or the timeline or users' code may make some."""
    s, model = engine.state, engine.model
    spawned = [(entry.model_extra or {}).get("spawn") for entry in model.scenario.timeline]
    heirs = [model.templates.order[each] for each in np.flatnonzero(s.is_a[:, kind])]
    is_named = any(each in spawned for each in heirs) or engine.phase_table.library.mentions(*heirs)
    return bool(s.living[s.is_a[:, kind]].any() or is_named)


def _is_met_directly(engine: Any, repertoire: Repertoire, need: str) -> bool:
    model, mind = engine.model, repertoire.mind
    quality = model.sought(need, model.specs[repertoire.kind].needs[need])
    subjects = (each.about for each in mind.beliefs if each.that == quality)
    return need in mind.options or any(
        each not in model.templates or _exists(engine, model.templates[each]) for each in subjects
    )


def _best_amount(engine: Any, kind: int, resource: Resource) -> float:
    s = engine.state
    if resource.holding in (Holding.THING, Holding.NEED):
        return resource.holding is Holding.NEED
    values = [trait(s, row, resource.which) for row in rows_by_id(s, kind)]
    if not values or engine.phase_table.library.mentions(resource.label.partition(" = ")[0]):
        return min(resource.most, LARGEST)
    return max(values) if resource.holding is Holding.NUMBER else resource.value in values


def _pose_best_case(engine: Any, repertoire: Repertoire) -> None:
    s, r = engine.state, engine.state.repertoire_of[repertoire.kind]
    for n, interest in enumerate(repertoire.interests):
        s.shortlisted[n], s.knows_any[n] = _exists(engine, interest.kind), False
        site = s.shortlist[n, 0]
        site.who, site.stock, site.queue, site.place = n + 1, np.inf, 0, 0
    for number, resource in enumerate(repertoire.resources):
        set_holding(s, r, number, float(_best_amount(engine, repertoire.kind, resource)))
    s.pace, s.most_load = 0.0, s.capacity[repertoire.kind]
    ground(s, r)


def _lack(s: Plans, repertoire: Repertoire, ending: int) -> str | None:
    """The search runs as Python, since checking a scenario compiles nothing."""
    r, rule = s.repertoire_of[repertoire.kind], repertoire.endings[ending].rule
    s.all_operators = s.operators
    add_operators(s, r, rule)
    set_start(s, Vec())
    if inspect.unwrap(solve)(s) != NO_INDEX:
        return None
    rejection = np.zeros(1, RejectionRecord.dtype)[0]
    note_shortfall(s, r, rejection)
    return f"to {describe_aim(repertoire, ending)}, it would lack {describe_lack(repertoire, rejection, 'a')}"
