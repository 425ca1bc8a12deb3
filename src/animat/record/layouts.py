"""Moves minds' saved cells, by name, to where the present version of users' code keeps them."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from animat.behaviors.arrangement import Arranged, Arrangement
from animat.core.columns import Array
from animat.engine.engine import Engine

# By template.
Layouts = dict[str, Arrangement]


def arrangements(engine: Engine) -> Iterator[tuple[Arranged, int, Arrangement]]:
    for mind in engine.phase_table.minds.values():
        if hasattr(mind, "arrangements"):
            arranged = cast(Arranged, mind)
            yield from ((arranged, kind, each) for kind, each in arranged.arrangements().items())


def layouts(engine: Engine) -> Layouts:
    found: Layouts = {}
    for _, kind, arrangement in arrangements(engine):
        found.setdefault(engine.model.templates.order[kind], {}).update(arrangement)
    return found


def rearranged(engine: Engine, name: str, stored: Array, before: Layouts, now: Layouts) -> Array:
    """A column as it would have been saved by today's code, with zeros for what is new."""
    s, moving = engine.state, {template: each[name] for template, each in now.items() if name in each}
    if not before or all(before[template][name] == spans for template, spans in moving.items()):
        return stored
    column = s.columns[s.stored_columns[name]]
    component = next(each for each in s.component_tables if each.table == column.shape[0])
    kinds = s.kind[: s.entities]
    kinds = kinds[s.arrays[component.members][kinds]]
    moved = np.zeros((len(kinds), s.arrays[s.stored_columns[name]].shape[1]), stored.dtype)
    for template, spans in moving.items():
        members = kinds == engine.model.templates[template]
        move_spans(stored, moved, members, before[template][name], spans)
    return moved


def move_spans(
    stored: Array, moved: Array, rows: Array, before: dict[str, list[int]], now: dict[str, list[int]]
) -> None:
    for each in now.keys() & before.keys():
        (start, stop), (first, end) = now[each], before[each]
        count = min(stop - start, end - first)
        moved[rows, start : start + count] = stored[rows, first : first + count]


def after_restore(engine: Engine, before: Layouts) -> None:
    s = engine.state
    for mind, kind, _ in arrangements(engine) if before else ():
        rows = np.flatnonzero(s.kind[: s.entities] == kind)
        mind.after_restore(kind, rows, before[engine.model.templates.order[kind]])
