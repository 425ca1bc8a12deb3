"""Checks initializers, whether or not anything uses them yet."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from animat.core.errors import AnimatError, unknown
from animat.model.commands import Initialize, Spawn
from animat.model.model import Model
from animat.model.problems import Invalid, Path, Problem, if_unknown
from animat.model.starts.initializers import EVERYTHING, InitializerSpec, Item, all_items
from animat.model.starts.plan import SpawnPlan
from animat.model.starts.rules import WORD_HINT
from animat.model.values import Spec


def initializer_problems(model: Model) -> Iterator[Problem]:
    named = model.scenario.initializers
    unknowns = [
        problem for name, spec in named.items() for problem in _names(model, ("initializers", name), spec)
    ]
    yield from unknowns
    for name, group in model.scenario.population.items():
        for own in group.initializer:
            yield from _names(model, ("population", name, "initializer"), own)
    try:
        TopologicalSorter({name: set(_uses(spec)) for name, spec in named.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        yield ("initializers", cycle[0]), f"a cycle: {' uses '.join(cycle)}"
        return
    for (name, kind), spec in zip(model.templates.items(), model.specs, strict=True):
        yield from _contents(model, ("templates", name, "contents"), spec.contents)
        try:
            if spec.initializer and not unknowns:
                model.rules.rule(kind, (), True)
        except AnimatError as error:
            yield ("templates", name, "initializer"), str(error)


def initializing_problems(model: Model, command: Spec) -> Iterator[Problem]:
    """What is wrong with a command that is still to come, as far as a rehearsal shows."""
    if isinstance(command, Initialize):
        for spec in command.initialize:
            yield from _names(model, ("initialize",), spec)
    if isinstance(command, Spawn) and command.spawn in model.templates and command.inside is None:
        rehearsal = SpawnPlan(model.rules, 0, 0, 0, unfinished=command.state == "creation")
        try:
            rehearsal.add(command.spawn, command.model_copy(update={"count": None}), command.name)
        except Invalid as invalid:
            yield from invalid.problems


def _uses(spec: InitializerSpec) -> Iterator[str]:
    yield from spec.use
    for inner in spec.nested():
        yield from _uses(inner)


def _names(model: Model, path: Path, spec: InitializerSpec) -> Iterator[Problem]:
    for name in spec.use:
        if name not in model.scenario.initializers:
            hint = f" {WORD_HINT}" * (path[-2:-1] == ("traits",))
            yield path, unknown("initializer", name, model.scenario.initializers) + hint
    for name in () if spec.offer in (None, EVERYTHING) else spec.offer:
        yield from if_unknown((*path, "offer"), "template", name, model.templates)
    for key, parts in (("traits", spec.traits), ("pick", spec.pick)):
        for name, inner in parts.items():
            yield from _names(model, (*path, key, name), inner)
    yield from _contents(model, (*path, "contents"), spec.contents)


def _contents(model: Model, path: Path, contents: tuple[Item, ...]) -> Iterator[Problem]:
    for at, outer in enumerate(contents):
        for item in all_items((outer,)):
            try:
                kind = model.templates[item.template]
                model.rules.check_values(kind, item.traits)
                model.rules.rule(kind, item.initializer, True)
            except AnimatError as error:
                yield (*path, at), str(error)
