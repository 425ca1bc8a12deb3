"""Checks what a scenario says of actions and playing against the rest of it."""

from collections.abc import Iterator

from animat.behaviors.signatures import Known
from animat.core.errors import AnimatError, unknown
from animat.engine.actions.builtin import BUILT_IN
from animat.engine.actions.table import action_problems, custom_actions
from animat.model.model import Model
from animat.model.problems import Problem, if_unknown


def player_problems(model: Model, behaviors: Known) -> Iterator[Problem]:
    yield from action_problems(model, behaviors)
    play, actions = model.scenario.play, {name: each.type for name, each in BUILT_IN.items()}
    actions |= {name: each.type for name, each in custom_actions(model, behaviors).items()}
    for key, name in play.keys.items():
        yield from if_unknown(("play", "keys", key), "action", name, actions)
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
