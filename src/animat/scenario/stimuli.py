"""Checks that a scenario's stimuli, emissions and senses agree."""

from collections.abc import Iterator

from animat.core.errors import unknown
from animat.features.senses.commands import HINT
from animat.model.problems import Problem
from animat.model.scenario import Scenario
from animat.model.stimulus import LONGEST_SIDE, TOO_VAST


def stimulus_problems(scenario: Scenario) -> Iterator[Problem]:
    stimuli = scenario.stimuli
    if stimuli and max(scenario.world.size) > LONGEST_SIDE:
        yield ("stimuli",), TOO_VAST
    singles = {name for name, _, _ in scenario.members()} if stimuli else ()
    for name, channel in stimuli.items():
        if name in scenario.templates or name in singles or name == "self":
            yield ("stimuli", name), f"the name {name!r} is taken"
        if channel.of is not None and channel.of not in scenario.templates:
            yield ("stimuli", name, "of"), unknown("template", channel.of, scenario.templates)
    for template, spec in scenario.templates.items():
        for keys, names in (
            (("emits",), spec.emits),
            (("senses", "hears"), spec.senses.hears),
            (("senses", "smells"), spec.senses.smells),
        ):
            for name in names:
                here = ("templates", template, *keys, name)
                if name not in stimuli:
                    yield here, unknown("stimulus", name, stimuli) + HINT
                elif keys[-1] == ("smells" if stimuli[name].type == "sound" else "hears"):
                    other = "hears" if keys[-1] == "smells" else "smells"
                    yield here, f"{name} is a {stimuli[name].type}, so it belongs under `{other}`"
