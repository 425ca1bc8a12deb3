"""Checks what a scenario says of turns and actions against the rest of it."""

from collections.abc import Iterator

from animat.behaviors.custom import CustomAction
from animat.behaviors.kinds import Known
from animat.core.errors import AnimatError, unknown
from animat.engine.actions.table import action_problems, intention_templates
from animat.engine.actions.builtin import BUILT_IN
from animat.model.commands import Intend
from animat.model.domains import NUMERIC
from animat.model.model import Model
from animat.model.problems import Problem, missing_key


def player_problems(model: Model, behaviors: Known) -> Iterator[Problem]:
    yield from action_problems(model, behaviors)
    yield from _playing_problems(model, behaviors)
    if not (turns := model.scenario.turns):
        return
    for name in turns.who or ():
        if name not in model.templates:
            yield ("turns", "who"), unknown("template", name, model.templates)
    try:
        if turns.by and turns.by not in model.needs and model.trait(turns.by).type not in NUMERIC:
            yield ("turns", "by"), f"{turns.by} is not a number"
    except AnimatError as error:
        yield ("turns", "by"), str(error)


def intention_problems(model: Model, command: Intend) -> Iterator[Problem]:
    """Entities and the parameters of users' actions are checked when its tick comes."""
    for at, each in enumerate(command.intend):
        if each.action in BUILT_IN:
            declared = BUILT_IN[each.action].parameters
            names = [parameter.name for parameter in declared]
            strays = [name for name in each.params if name not in names]
            yield from ((("intend", at, name), unknown("parameter", name, names)) for name in strays)
            for name in (p.name for p in declared if p.required and p.name not in each.params and not strays):
                yield ("intend", at), missing_key(name)
        elif each.action not in (*model.scenario.actions, *intention_templates(model)):
            yield (
                ("intend", at, "action"),
                unknown(
                    "action", each.action, [*BUILT_IN, *model.scenario.actions, *intention_templates(model)]
                ),
            )


def _playing_problems(model: Model, behaviors: Known) -> Iterator[Problem]:
    play, own = model.scenario.play, (behaviors.get(name) for name in model.scenario.actions)
    actions = BUILT_IN | {each.name: each.type for each in own if isinstance(each, CustomAction)}
    for key, name in play.keys.items():
        if name not in actions:
            yield ("play", "keys", key), unknown("action", name, actions)
    if play.walk and play.walk not in actions:
        yield ("play", "walk"), unknown("action", play.walk, actions)
    elif play.walk and [each.type for each in actions[play.walk].parameters] != ["vector"]:
        yield ("play", "walk"), f"{play.walk} must take one Vec, the direction"
    for at, name in enumerate(play.show):
        try:
            if name not in model.needs:
                model.trait(name)
        except AnimatError as error:
            yield ("play", "show", at), str(error)
