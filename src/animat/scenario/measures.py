"""Checks that what is to be measured is there to be measured."""

import re
from collections.abc import Iterator, Sequence

from animat.behaviors.functions import MeasureFunction
from animat.behaviors.signatures import Known
from animat.core.errors import AnimatError, lacks, unknown
from animat.engine.journal import event_kinds
from animat.engine.statistics import Quantity, Storage, covered, interval, quantity
from animat.features.links.spec import kind_number
from animat.model.definitions import Names
from animat.model.domains import TraitType
from animat.model.measures import (
    OF_LINKS,
    STATISTICS,
    TILES,
    Bounds,
    Condition,
    Measures,
    Selection,
    TableSpec,
)
from animat.model.model import Model
from animat.model.problems import Problem

# A table's name becomes a file's, on any system.
FILE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,59}", re.IGNORECASE)
TAKEN = ("measures", "population", "results", "series", "summary")
HINT = " (mark it with @animat.measure, and give it with `behaviors=` or `--with`)"


def measure_problems(
    model: Model, measures: Measures, stop: Sequence[Condition], known: Known
) -> Iterator[Problem]:
    if "tick" in measures.columns:
        yield ("measure", "columns", "tick"), "the name 'tick' is taken"
    taken = set(TAKEN)
    for name in measures.tables:
        if not FILE_NAME.fullmatch(name):
            yield ("measure", "tables", name), "a table is named like a file, in letters, digits, - and _"
        elif name.casefold() in taken:
            yield ("measure", "tables", name), f"the name {name!r} is taken"
        taken.add(name.casefold())
    for path, selection in (
        *((("measure", "columns", name), each) for name, each in measures.columns.items()),
        *((("measure", "tables", name), each) for name, each in measures.tables.items()),
        *((("stop", at), each) for at, each in enumerate(stop)),
    ):
        try:
            _check(model, selection, known)
        except AnimatError as error:
            yield path, str(error)


def _check(model: Model, selection: Selection, known: Known) -> None:
    if is_of_tiles(model, selection):
        return  # its layers are checked once the world has them
    kinds, subject = covered(model, selection.template), selection.subject
    if selection.verb == "function":
        functions = [name for name in known if isinstance(known[name], MeasureFunction)]
        if subject not in functions:
            raise AnimatError(unknown("function", subject, functions) + HINT)
    elif selection.verb == "global":
        _check_global(model, selection)
    elif selection.verb == "events":
        _check_events(selection)
    else:
        if selection.verb in OF_LINKS:
            kind_number(model, subject)
        names = [subject] if selection.verb in STATISTICS else []
        if names and ((found := quantity(model, subject)).choices or found.storage == Storage.TEXT):
            example = f"{{count: {selection.of or 'all'}, where: {{{subject}: WORD}}}}"
            raise AnimatError(f"{subject} is not a number; count each choice, as in {example}")
        holders = {name: quantity(model, name).holders for name in (*names, *selection.where)}
        for name in selection.columns or () if isinstance(selection, TableSpec) else ():
            if name not in ("name", "template"):
                holders[name] = (model.traits.get(name) or quantity(model, name)).holders
        for name in holders:
            if not kinds & holders[name]:
                raise AnimatError(lacks(str(selection.template), name))
        for name, bounds in selection.where.items():
            interval(name, quantity(model, name), bounds)


def is_of_tiles(model: Model, selection: Selection) -> bool:
    is_statistic = selection.verb in ("count", *STATISTICS)
    return is_statistic and selection.template == TILES and TILES not in model.templates


def _check_global(model: Model, selection: Selection) -> None:
    if (name := selection.subject) not in model.globals:
        raise AnimatError(unknown("global", name, model.globals))
    domain = model.globals[name].domain
    if domain.type in (TraitType.LIST, TraitType.SET, TraitType.DICT):
        raise AnimatError(f"{name} is {domain.type.value}; to measure it, write a function")
    if isinstance(selection, Condition):
        if domain.type in (TraitType.VECTOR, TraitType.ARRAY):
            raise AnimatError(f"{name} is {domain.type.value}; to stop by it, write a function")
        if not selection.bounded and domain.type is not TraitType.FLAG:
            raise AnimatError(f"say when to stop, with one of {', '.join(Bounds.model_fields)}")
        storage = Storage.TEXT if domain.type is TraitType.TEXT else Storage.TRAIT
        interval(name, Quantity(storage, 0, set(), Names(f"choice of {name}", domain.choices)), selection)


def _check_events(selection: Selection) -> None:
    if selection.subject not in (kinds := event_kinds()):
        raise AnimatError(unknown("event", selection.subject, kinds))
    attributes = {"name": str, **kinds[selection.subject]}
    for name, bounds in selection.where.items():
        if name not in attributes:
            raise AnimatError(unknown(f"attribute of {selection.subject}", name, attributes))
        if (attributes[name] is str) != isinstance(bounds.equals, str):
            expected = "a word" if attributes[name] is str else "a number"
            raise AnimatError(f"{name} is {expected}, so it can't be compared with that")
