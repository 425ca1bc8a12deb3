"""A world without a size has no space, so nothing in its scenario may depend on places."""

from collections.abc import Iterator

from animat.core.errors import Fault, Message
from animat.model.problems import Path, Problem, dotted
from animat.model.scenario import Scenario

OF_TEMPLATES = {"speed", "senses", "radius", "exclusive"}
OF_GROUPS = {"at", "places", "within", "one_per_tile"}


def space_problems(scenario: Scenario) -> Iterator[Problem]:
    if scenario.world.has_space:
        return
    if path := next(_uses_of_space(scenario), None):
        cause = f"the key 'size' is missing, and {dotted(path)} needs space; add `size: [100, 100]` or a map"
        yield ("world",), Message(cause, Fault.UNDEFINED, "size")
    elif not scenario.templates:
        yield (), Message("it has neither `templates` nor a `world` with a size", Fault.UNDEFINED, "size")


def _uses_of_space(scenario: Scenario) -> Iterator[Path]:
    yield from ((key,) for key in ("layers", "stimuli") if getattr(scenario, key))
    if scenario.world.wrap:
        yield "world", "wrap"
    for name, template in scenario.templates.items():
        yield from (("templates", name, key) for key in sorted(template.model_fields_set & OF_TEMPLATES))
    for name, group in scenario.population.items():
        yield from (("population", name, key) for key in sorted(OF_GROUPS) if getattr(group, key))
