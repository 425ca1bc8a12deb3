"""The actions that a learner picks from, and how its picks become intentions."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from animat.behaviors.parameters import ActionType
from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError, UnknownName
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.engine.state import State
from animat.experiments.learning.observer import COMPASS
from animat.features.players.commands import IntendAll
from animat.world.world import World

WAYS = {"stay": (0, 0), **COMPASS}
# The body cuts a step this long to its speed.
FULL_SPEED = 2.0**30


class MenuEntry(NamedTuple):
    """An action other than a step. It is aimed at the nearest of a `group` in sight, or at nothing."""

    action: str
    aim: str | None = None  # the name of the parameter that takes the target
    group: int = 0
    choice: dict[str, str] = {}


def _entries(action: ActionType, sees: Sequence[str]) -> Iterator[tuple[str, MenuEntry]]:
    """Each way to do an action that takes no more than one word to say."""
    required = [each for each in action.parameters if each.required]
    if not required:
        yield action.name, MenuEntry(action.name)
    elif len(required) == 1 and required[0].type == "entity":
        for group, template in enumerate(sees):
            yield f"{action.name} {template}", MenuEntry(action.name, required[0].name, group)
    elif len(required) == 1 and required[0].type == "choice":
        for word in required[0].choices:
            yield f"{action.name} {word}", MenuEntry(action.name, choice={required[0].name: word})


def _usual(engine: Engine, learners: Sequence[str], sees: Sequence[str]) -> Iterator[str]:
    """Steps, what could meet a need, the calls of its kind, and the scenario's own actions."""
    templates, table = engine.model.scenario.templates, engine.actions
    yield from WAYS
    for name in sees:
        food = templates[name].provision
        if food and any(food.need in templates[each].needs for each in learners if each != name):
            yield f"eat {name}"
    for name in learners:
        yield from (f"emit {each}" for each, how in templates[name].emits.items() if "fleeing" in how.when)
    # What it can sense and no body gives off by itself, only a mind can emit.
    emitted = {each for spec in templates.values() for each in spec.emits}
    for senses in (templates[name].senses for name in learners):
        yield from (f"emit {each}" for each in (*senses.hears, *senses.smells) if each not in emitted)
    kinds = [engine.model.templates[name] for name in learners]
    for name, action in table.custom.items():
        fits = engine.state.is_a[:, engine.model.templates[action.on]] if action.on else None
        for said, entry in _entries(action.type, sees) if table.able(name)[kinds].any() else ():
            if fits is None or not entry.aim or fits[engine.model.templates[sees[entry.group]]]:
                yield said


class Menu:
    def __init__(
        self,
        engine: Engine,
        learners: Sequence[str],
        sees: Sequence[str],
        names: Sequence[str] | None,
        continuous: bool,
    ) -> None:
        types = [each.type for each in engine.actions.values()]
        known = {said: entry for action in types for said, entry in _entries(action, sees)}
        self.names = list(dict.fromkeys(_usual(engine, learners, sees)) if names is None else names)
        for name in self.names:
            if name not in known and name not in WAYS:
                raise UnknownName("action", name, [*WAYS, *known])
        self.non_moves = {at: known[name] for at, name in enumerate(self.names) if name not in WAYS}
        self._ways = np.array([(*WAYS.get(name, (0, 0)), 0) for name in self.names], np.float64)
        self._ways /= np.maximum(np.linalg.norm(self._ways, axis=1, keepdims=True), 1)
        self._ways *= FULL_SPEED
        self._continuous = continuous
        self._kinds = [engine.model.templates[name] for name in sees]
        speeds = (engine.model.scenario.templates[name].speed for name in learners)
        self._by_tiles = not any(speed.first or speed.second for speed in speeds)

    def decode(self, actions: Any, count: int) -> tuple[Array, Array]:
        """Each learner's place in the menu, and its step in three dimensions."""
        return (self._from_urges if self._continuous else self._from_picks)(actions, count)

    def _from_picks(self, actions: Any, count: int) -> tuple[Array, Array]:
        picks = _numbers(actions, (count,), "iu", "a whole number")
        for stray in picks[(picks < 0) | (picks >= len(self.names))][:1]:
            raise AnimatError(f"an action is from 0 to {len(self.names) - 1}, got {stray}")
        picks = picks.astype(np.int64, copy=False)
        return picks, self._ways.take(picks, axis=0)

    def _from_urges(self, actions: Any, count: int) -> tuple[Array, Array]:
        """A step's x and y come first, then a score for each action, of which the highest over 0 is done."""
        width = 2 + len(self.non_moves)
        given = _numbers(actions, (count, width), "iuf", f"{width} numbers").astype(np.float64)
        if np.isnan(given).any():
            raise AnimatError("an action has NaN in it")
        urges = np.column_stack([np.zeros(count), given[:, 2:]])
        steps = np.column_stack([given[:, :2].clip(-1, 1), np.zeros(count)])
        return np.array([-1, *self.non_moves])[urges.argmax(axis=1)], steps

    def submit(self, world: World, rows: Array, picks: Array, steps: Array, targets: Array) -> None:
        """Whoever doesn't eat or follow takes its step. An action with no target is left undone."""
        engine = world._engine
        s, on_foot = engine.state, np.ones(len(rows), np.bool_)
        for at, entry in self.non_moves.items():
            doers = np.flatnonzero(picks == at)
            if not len(doers):
                continue
            kinds = s.kind[rows[doers]]
            fit, aims = engine.actions.able(entry.action)[kinds], {}
            if entry.aim:
                aimed = targets[doers, entry.group]
                if entry.action == "put_down":
                    aimed = _held(s, s.id[rows[doers]], self._kinds[entry.group])
                eats = entry.action == "eat"
                fit &= (aimed > 0) & (kinds != self._kinds[entry.group]) if eats else aimed != 0
                aims = {entry.aim: np.abs(aimed[fit])}
            elif (own := f"emits.{entry.choice.get('stimulus')}.intensity") in engine.model.traits:
                aims = {"intensity": np.nan_to_num(values(s, engine.lookup, rows[doers[fit]], own), nan=1)}
            world.intend(s.id[rows[doers[fit]]], entry.action, **entry.choice, **aims)
            on_foot[doers[fit]] = entry.action not in ("eat", "follow", "wait")
        if not on_foot.all():
            rows, steps = rows[on_foot], steps.compress(on_foot, axis=0)
        if self._continuous:
            steps = (
                steps.round() if self._by_tiles else steps * values(s, engine.lookup, rows, "speed")[:, None]
            )
        engine.apply(
            IntendAll(ids=s.id.take(rows), action="step" if self._by_tiles else "move", values=steps)
        )


def _held(s: State, holders: Array, kind: int) -> Array:
    """For each holder, the id of the first thing of a kind that it holds, or 0."""
    things: list[int] = rows_by_id(s, kind)[::-1].tolist() if s.sizes["holding"] else []
    first = {int(s.holder[row, 0]): s.id[row] for row in things}
    return np.array([first.get(who, 0) for who in holders.tolist()], np.int64)


def _numbers(actions: Any, shape: tuple[int, ...], kinds: str, each: str) -> Array:
    expected = f"step takes {each} for each of the {shape[0]:,} learners"
    try:
        given = np.asarray(actions)
    except ValueError:
        raise AnimatError(f"{expected}, got rows of unequal length") from None
    if given.shape != shape or given.dtype.kind not in kinds:
        raise AnimatError(f"{expected}, got {given.shape} of {given.dtype}")
    return given
