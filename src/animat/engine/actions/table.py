"""A world's actions by name, and attempts at those that aren't built in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ConfigDict

from animat.behaviors.agent import Outcome
from animat.behaviors.binding import Library
from animat.behaviors.custom import CustomAction
from animat.behaviors.signatures import BEHAVIOR_HINT, Known
from animat.body.actions import Limb, Reason, Verb, flush, interrupt_unstarted
from animat.core.columns import Array
from animat.core.entities import NOBODY
from animat.core.errors import AnimatError, UnknownName, unknown
from animat.core.tiered import tiered
from animat.engine.actions.builtin import (
    BUILT_IN,
    ActionDefinition,
    ask_for_actions,
    built_in_actions,
    propose,
)
from animat.model import parts
from animat.model.model import Model
from animat.model.problems import Problem, validate
from animat.model.values import Name, Spec

_interrupt_unstarted = tiered(interrupt_unstarted)


def action_names(known: Known) -> list[str]:
    return sorted(name for name, each in known.items() if isinstance(each, CustomAction))


def intention_templates(model: Model) -> dict[str, list[dict[str, Any]]]:
    """The actions of each, built in or the scenario's."""
    built_in = {name: each["actions"] for name, each in parts.BUILT_IN.items() if each["kind"] == "intention"}
    return built_in | model.scenario.intentions


def custom_actions(model: Model, known: Known) -> dict[str, CustomAction]:
    """Those that a scenario lists, whether a user's or a plugin's."""
    named = (known.get(name) for name in model.scenario.actions)
    return {each.name: each for each in named if isinstance(each, CustomAction)}


def action_problems(model: Model, known: Known) -> Iterator[Problem]:
    actions = custom_actions(model, known)
    for at, name in enumerate(model.scenario.actions):
        path = ("actions", at)
        if name not in actions:
            yield path, unknown("action", name, action_names(known)) + BEHAVIOR_HINT
        elif name in BUILT_IN:
            yield path, f"the name {name!r} is taken by a built-in action"
        else:
            strays = (
                each for each in (actions[name].on, actions[name].by) if each not in (None, *model.templates)
            )
            yield from ((path, f"{name}: {unknown('template', each, model.templates)}") for each in strays)


class IntendedAction(Spec):
    """An action's name, and beside it its parameters."""

    model_config = ConfigDict(extra="allow")

    action: Name

    @property
    def params(self) -> dict[str, Any]:
        return self.model_extra or {}


class NamedOutcome(Outcome):
    """That of a user's action, which has a name and reasons of its own."""

    __slots__ = ("_action", "_refusal")

    def __init__(self, result: Any, action: str, refusal: str | None) -> None:
        super().__init__(int(result.verb), int(result.status), int(result.reason), 0.0)
        self._action, self._refusal = action, refusal

    @property
    def action(self) -> str:
        return self._action

    @property
    def reason(self) -> str:
        return self._refusal or super().reason


def _defined(action: CustomAction, model: Model) -> ActionDefinition:
    definition = ActionDefinition(action.type, Limb.CUSTOM, custom=action)
    if not (by := action.by):
        return definition
    return replace(definition, able=lambda s: s.is_a[:, model.templates[by]], lack=f"it is for {by}")


class ActionTable(dict[str, ActionDefinition]):
    """Made once every mind has registered the interactions that it may ask for."""

    collect: Callable[[], None]  # turns the log into events; the engine sets it

    def __init__(self, library: Library) -> None:
        self._library, self._state, self._model = library, library.state, library.model
        self.custom = custom_actions(library.model, library.known)
        self._templates = intention_templates(self._model)
        self.update(built_in_actions(*self._model.stimuli))
        for name, each in self.custom.items():
            library.register(each)
            self[name] = _defined(each, self._model)
        s, ways = self._state, self._library.interactions
        self._names = {each.tag: each.name for each in ways if isinstance(each, CustomAction)}
        if self._names:
            width = max((each.type.width - each.aimed for each in self.custom.values()), default=0)
            s.resize(attempting=1, argument_cells=width, limbs=len(Limb), ways=len(ways))
            s.usual_amount[:] = [getattr(each, "usual_amount", 0) for each in ways]
            self._tags = np.array([each.tag for each in self.custom.values()], np.int64)
            self._ways = np.array([ways.index(each) for each in self.custom.values()], np.int64)

    def __missing__(self, name: str) -> ActionDefinition:
        if name in self._templates:
            raise AnimatError(f"{name} is a whole intention, not one action; give it to an entity's `intend`")
        raise UnknownName("action", name, [*self, *self._templates])

    def expand(self, intended: Iterable[IntendedAction]) -> Iterator[IntendedAction]:
        """With each intention template that is named replaced by its actions."""
        for each in intended:
            if each.action in self or each.action not in self._templates:
                yield each
            elif each.params:
                raise AnimatError(f"{each.action} is an intention template, which takes no parameters")
            else:
                yield from (validate(IntendedAction, action) for action in self._templates[each.action])

    def able(self, name: str) -> Array:
        """Which templates have an action."""
        able = self[name].able
        return able(self._state) if able else np.ones(len(self._state.living), np.bool_)

    def check_able(self, name: str, kinds: Array) -> None:
        for kind in kinds[~self.able(name)[kinds]][:1] if self[name].able else ():
            raise AnimatError(f"{self._model.templates.order[kind]} can't {name}: {self[name].lack}")

    def propose(self, name: str, rows: Array, values: Array) -> None:
        s = self._state
        s.occupied[rows] = True
        if name not in self.custom:
            propose(s, self[name].verb, rows, values)
            return
        action, attempts = self.custom[name], s.arrays["attempt"]
        targets, waiting = values[:, 0] if action.aimed else s.id[rows], attempts["intended"][rows, 0]
        differs = (waiting != action.tag) | (attempts["target"][rows, 0] != targets)
        for row in rows[(waiting != 0) & differs].tolist():
            self.cancel_attempt(row)
        attempts["intended"][rows, 0], attempts["target"][rows, 0] = action.tag, targets
        s.arguments[rows, : values.shape[1] - action.aimed] = values[:, int(action.aimed) :]

    def ask(self, phase: int) -> None:
        ask_for_actions(self._state, phase, self._tags, self._ways)

    def interrupt_unstarted(self, row: int, name: str, values: list[float]) -> None:
        """Give its outcome to an action that the body never received."""
        action = self[name]
        target = int(values[0]) if action.is_aimed else NOBODY
        if action.custom:
            self._interrupt_attempt(row, action.custom.tag, target)
        else:
            _interrupt_unstarted(self._state, row, action.limb, action.verb, target)

    def cancel_attempt(self, row: int) -> None:
        """Interrupt the user's action that a creature intends, if any."""
        s = self._state
        if self.custom and (attempt := s.attempt[row, 0]).intended:
            tag, attempt.intended = attempt.intended, 0
            self._interrupt_attempt(row, tag, NOBODY if attempt.target == s.id[row] else attempt.target)

    def _interrupt_attempt(self, row: int, tag: int, target: int) -> None:
        """An event takes its action's name from the attempt, so each is collected before that changes."""
        s = self._state
        flush(s, row, Limb.CUSTOM)
        self.collect()
        s.attempt[row, 0].tried, s.attempt[row, 0].refusal = tag, 0
        interrupt_unstarted(s, row, Limb.CUSTOM, Verb.DO, target)
        self.collect()

    def outcome(self, row: int, limb: int | None = None) -> Outcome:
        s = self._state
        result: Any = s.results[row, s.last_limb[row] if limb is None else limb]
        verb, status, reason, _, amount = result.item()
        if verb != Verb.DO or not s.attempt.shape[1]:
            return Outcome(verb, status, reason, amount)
        attempt = s.attempt[row, 0]
        refusal = self._library.refusals.text(attempt.refusal) if reason == Reason.REFUSED else None
        return NamedOutcome(result, self._names.get(attempt.tried, "do"), refusal)
