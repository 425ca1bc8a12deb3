"""From a file or a dict to a world, with every error placed in the file that it came from."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from animat.behaviors.functions import Behaviors, collect, designs
from animat.behaviors.signatures import Known
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.memory import collector_paused
from animat.engine.actions.table import action_names
from animat.engine.engine import Engine
from animat.model.model import Model
from animat.model.problems import Invalid, validate
from animat.model.scenario import scenario_spec
from animat.model.starts.batches import with_batches
from animat.model.stimulus import LONGEST_SIDE
from animat.scenario import bundled, references
from animat.scenario.canonical import canonical
from animat.scenario.document import Map
from animat.scenario.edge_lists import unfold_edge_lists
from animat.scenario.files import Files
from animat.scenario.layer_values import unfold_layers
from animat.scenario.mapping import unfold_map
from animat.scenario.mind_files import unfold_mind_files
from animat.scenario.report import MOST_REPORTED, Report
from animat.scenario.resolve import resolve, with_minds
from animat.scenario.spaceless import space_problems
from animat.scenario.stock_minds import with_stock_minds
from animat.scenario.validated import Validated

# Stands in for a `world` that is faulty, so that the rest can still be checked. No place is outside it.
ANY_WORLD = {"size": [LONGEST_SIDE, LONGEST_SIDE], "wrap": True}


def build_model(resolved: dict[str, Any], behaviors: Known) -> Model:
    """Raises `Invalid`, with every problem that can be found."""
    return _checked(Model(validate(scenario_spec(), with_batches(resolved)), resolved), behaviors)


def model_with_seed(resolved: str, seed: int, behaviors: Known) -> Model:
    """The same from JSON, for one of many runs."""
    validated = Validated.of_json(resolved, seed)
    if validated and (model := validated.model()):
        return _checked(model, behaviors)
    source = json.loads(resolved)
    source["world"]["seed"] = seed
    model = build_model(source, behaviors)
    if validated:
        validated.keep(model)
    return model


def _checked(model: Model, behaviors: Known) -> Model:
    faults = [*space_problems(model.scenario)] or references.problems(model, behaviors)
    if problems := list(islice(faults, 3 * MOST_REPORTED)):
        raise Invalid(problems)
    return model


class Successor(NamedTuple):
    """Asks for a world that a saved one will fill, in place of its own population."""

    examples: list[str]  # the saved one's
    adjust: Callable[[dict[str, Any]], None]  # changes the resolved scenario


def found(
    read: Callable[[Files], Map],
    changes: Mapping[str, Any],
    given: Behaviors,
    workers: int,
    successor: Successor | None = None,
) -> Engine:
    """A new world from the scenario that `read` takes from files. Raises `ScenarioError`."""
    report = Report()
    files = Files(report)
    with collector_paused():
        with report.gathering():
            tree = with_stock_minds(with_minds(read(files), designs(given)), changes.values(), collect(given))
            examples = bundled.among(files.read) + [name for state in files.states for name in state.examples]
            examples = [*dict.fromkeys(successor.examples + examples)] if successor else examples
            known = bundled.behaviors_of(examples) | collect(given)
            optional = bundled.plugins_functions().values()
            actions = [name for name in action_names(known) if known[name] not in optional]
            validated = None if successor or report.findings else Validated.of(files, tree, changes, actions)
            with suppress(AnimatError):  # the passes below meet it again, and place it in its file
                if validated and (model := validated.model()):
                    engine = Engine(_checked(model, known), known, workers, examples)
                    engine.start({}, {})
                    return engine
            tree = resolve(tree, changes, report)
        resolved = validated and repr(tree)
        layers: dict[str, Array] = {}
        exact = {name: values for state in files.states for name, values in state.layers.items()}

        def passes() -> Engine:
            layers.update(unfold_map(tree))
            unfold_edge_lists(tree)
            unfold_mind_files(tree)
            unfold_layers(tree, layers)
            data = canonical(tree)
            if actions:
                data.setdefault("actions", actions)
            world = data.setdefault("world", {})
            if report.findings and isinstance(world, dict) and "size" not in world:
                data["world"], report.whole = ANY_WORLD, False
            if successor:
                successor.adjust(data)
            model = build_model(data, known)
            if problems := list(islice(references.value_problems(model), MOST_REPORTED)):
                raise Invalid(problems)
            if report.whole and report.incomplete:
                _check_other_groups(model, report.incomplete)
            if report.incomplete or not report.whole:
                raise report.error()
            engine = Engine(model, known, workers, examples)
            if successor:
                engine.drawn = layers, exact
                return engine
            engine.start(layers, exact)
            for state in () if report.findings else files.states:
                state.check_states(engine)
            # Unless something was unfolded, such as a map, which may have come from a further file.
            if validated and not report.findings and repr(tree) == resolved:
                validated.keep(model)
            return engine

        return report.attempt(tree, passes)


def _check_other_groups(model: Model, incomplete: set[str]) -> None:
    """Raises `Invalid` with what is wrong in those population entries that use none of these templates."""
    try:
        _ = model.founding
    except Invalid as invalid:
        population = model.source["population"]
        if problems := [
            (path, cause)
            for path, cause in invalid.problems
            if incomplete.isdisjoint((population[path[1]]["template"], cause.owner))
        ]:
            raise Invalid(problems) from None
