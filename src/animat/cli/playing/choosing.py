"""Turns keys into an action, asking for whatever parameters it needs."""

import string
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from animat.behaviors.parameters import ActionType, Parameter
from animat.cli.playing.keyboard import DIRECTIONS, ENTER, ERASE, ESCAPE
from animat.core.errors import AnimatError
from animat.model.players import RESERVED_KEYS, Playing
from animat.scenario.document import Source, parse
from animat.world.actions import Action
from animat.world.entity import Entity
from animat.world.world import World

T = TypeVar("T")
# The keys for walking and waiting stand for these.
WITHOUT_KEYS = ("move", "step", "wait", "stop")
LABELS = (string.digits[1:] + string.ascii_lowercase)[:12]


class Cancelled(Exception):
    """The player cancelled the action."""


def bindings(actions: list[ActionType], settings: Playing) -> dict[str, ActionType]:
    """The scenario's keys, or else for each action the first free letter of its name."""
    by_name = {each.name: each for each in actions}
    if settings.keys:
        return {key: by_name[name] for key, name in settings.keys.items() if name in by_name}
    keys: dict[str, ActionType] = {}
    for each in sorted(actions, key=lambda each: each.built_in):
        free = [key for key in each.name + string.ascii_letters if key.isalpha()]
        free = [key for key in free if key not in keys and key not in RESERVED_KEYS]
        if free and each.name not in (*WITHOUT_KEYS, settings.walk):
            keys[free[0]] = each
    return keys


class Chooser:
    """`prompt` shows a question and gives the next key; `in_view` gives what the players can see."""

    def __init__(
        self, world: World, hero: Entity, prompt: Callable[[str], str], in_view: Callable[[], list[Entity]]
    ) -> None:
        self._world, self._hero, self._prompt, self._in_view = world, hero, prompt, in_view

    def walk(self, step: tuple[int, int], by: str | None) -> Action:
        """Walking into a wall is taken as a mistyped key, and costs no turn."""
        here, world = self._hero.position, self._world
        x, y = int(here.x) + step[0] + 0.5, int(here.y) + step[1] + 0.5
        x, y = (x % world.size[0], y % world.size[1]) if world.wraps else (x, y)
        inside = 0 <= x < world.size[0] and 0 <= y < world.size[1]
        if not inside or world.terrain.tile(x, y)["blocks_feet"]:
            raise AnimatError("There is no way through")
        if by is None:
            return Action("go_to", place=(x, y, here.z))
        walking = next((each for each in self._hero.actions if each.name == by), None)
        return Action(by, **{walking.parameters[0].name: step}) if walking else Action("step", direction=step)

    def complete(self, action: ActionType) -> Action:
        asked = [each for each in action.parameters if not (action.built_in and each.name == "within")]
        return Action(action.name, **{each.name: self._value(action, each) for each in asked})

    def _value(self, action: ActionType, parameter: Parameter) -> Any:
        question = f"{action.name}: {parameter.name}?".replace("_", " ")
        if parameter.type == "entity":
            if not (found := self._candidates(action, parameter)):
                raise AnimatError(
                    f"No {parameter.name.replace('_', ' ')} for {action.name.replace('_', ' ')}"
                )
            return self._pick(question, found, self._described)
        if parameter.type in ("choice", "flag"):
            return self._pick(question, parameter.choices or (True, False), str)
        if parameter.type == "vector":
            if (key := self._prompt(f"{question} Press a direction.")) not in DIRECTIONS:
                raise Cancelled
            return DIRECTIONS[key]
        hint = (
            "x, y" if parameter.type == "place" else "a number" if parameter.required else parameter.default
        )
        typed = self._line(f"{question} [{hint}]").strip()
        return parse(Source(parameter.name, f"[{typed}]" if parameter.type == "place" else typed))

    def _candidates(self, action: ActionType, parameter: Parameter) -> list[Entity]:
        """What it could sensibly be aimed at, nearest first. The engine still checks the choice."""
        hero, model = self._hero, self._world._engine.model
        if action.name in ("put_down", "give") and parameter.name == "thing":
            return hero.contents
        reach = hero.get("reach") if action.reach is None else action.reach
        reach = float("inf") if action.name in ("follow", "eat") else reach
        in_hand = hero.contents if action.name == "eat" or not action.built_in else []

        def suits(other: Entity) -> bool:
            spec = model.scenario.templates[other.template]
            if parameter.template:
                return model.templates[parameter.template] in model.lineage(other.template)
            fitting = {"eat": spec.provision, "pick_up": spec.bulk, "give": spec.capacity}
            return bool(fitting.get(action.name, True))

        near = sorted((each for each in self._in_view() if self._distance(each) <= reach), key=self._distance)
        found = [each for each in (*in_hand, *near) if each != hero and suits(each)]
        # Things in hand that are alike make one choice.
        return list({each.template if each in in_hand else each.id: each for each in found}.values())

    def _distance(self, other: Entity) -> float:
        gaps = (abs(a - b) for a, b in zip(other.position[:2], self._hero.position[:2], strict=True))
        sides = self._world.size if self._world.wraps else (float("inf"),) * 2
        return float(sum(min(gap, side - gap) ** 2 for gap, side in zip(gaps, sides, strict=True)) ** 0.5)

    def _described(self, other: Entity) -> str:
        return other.name if other.holder else f"{other.name} ({self._distance(other):.0f} away)"

    def _pick(self, question: str, options: Sequence[T], shown: Callable[[T], str]) -> T:
        if len(options) == 1:
            return options[0]
        menu = dict(zip(LABELS, options, strict=False))
        key = self._prompt("  ".join([question, *(f"{label} {shown(each)}" for label, each in menu.items())]))
        if key not in (*menu, ENTER):
            raise Cancelled
        return menu.get(key, options[0])

    def _line(self, question: str) -> str:
        typed = ""
        while (key := self._prompt(f"{question} {typed}_")) != ENTER:
            if key == ESCAPE:
                raise Cancelled
            typed = typed[:-1] if key == ERASE else typed + key if len(key) == 1 else typed
        return typed
