"""A scenario as an environment whose observations, actions and rewards are arrays."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Never

import numpy as np
from numpy.typing import ArrayLike

from animat.behaviors.functions import Behaviors, unpack
from animat.core.columns import Array
from animat.core.entities import NO_ROW, find_rows, rows_by_id
from animat.core.errors import AnimatError, UnknownName, file_errors
from animat.core.readonly import read_only
from animat.engine.state import State
from animat.experiments.learning.menu import Menu
from animat.experiments.learning.observer import ObservationBuilder, concrete, members
from animat.experiments.learning.overview import Overview
from animat.experiments.learning.rewards import Reward, Transition, well_being
from animat.scenario.document import ScenarioError
from animat.world.arguments import text, whole_number
from animat.world.loading import build_engine, ready, reseeded
from animat.world.patching import Scenario
from animat.world.world import World

MOST_NEAREST = 256
SEEDS = 2**48


class Step(NamedTuple):
    """A row for each learner that acted, in the same order, and then for each that has just appeared."""

    ids: Array
    observations: Array
    rewards: Array
    terminated: Array
    truncated: Array

    @property
    def live(self) -> Array:
        """Which of them act in the next step."""
        return ~(self.terminated | self.truncated)


@read_only(
    "options are fixed when the environment is made",
    {
        "world": "call reset for a new one",
        "action_names": "make an environment with actions=[...]",
        "observation_names": "make an environment with sees=, nearest= or observe=",
        "state_names": "pick channels from the array that state() gives",
    },
    writable=["max_cycles"],
)
class ArrayEnv:
    """Drives the members of the `learners` templates, among creatures that keep their own minds.

    `step` takes an action for each of `ids`, whose `observations` are in the same order.
    """

    max_cycles: int
    continuous: bool

    def __init__(
        self,
        scenario: Scenario,
        learners: str | Sequence[str],
        *,
        reward: Reward = well_being,
        actions: Sequence[str] | None = None,
        continuous: bool = False,
        sees: Sequence[str] | None = None,
        nearest: int = 2,
        observe: Callable[[World, Array], ArrayLike] | None = None,
        max_cycles: int | None = None,
        overrides: Mapping[str, Any] | None = None,
        behaviors: Behaviors = (),
        threads: int | None = None,
        **unknown: Never,
    ) -> None:
        for name in unknown:
            raise UnknownName("option", name, ArrayEnv.__init__.__kwdefaults__ or ())
        for name, function in ("reward", reward), ("observe", observe or well_being):
            if not callable(function):
                raise AnimatError(f"{name} must be a function, got {function!r:.60}")
        self.continuous, self._reward, self._observe_more = continuous, reward, observe
        source, behaviors = _rereadable(scenario), list(unpack(behaviors))
        model = build_engine(source(), 0, overrides, 1, behaviors).model
        chosen = members(model, _names("learners", learners))
        changes = dict(overrides or {})
        external = {f"templates.{name}.mind": "external" for name in chosen}
        self._takes_over = False
        try:
            engine = build_engine(source(), None, changes | external, threads, behaviors)
        except ScenarioError:
            # The rest of the scenario refers to these minds, so they must stay, though at rest.
            engine, self._takes_over = build_engine(source(), None, changes, threads, behaviors), True
        self._drawn = engine.drawn or ()
        self._world = ready(engine)
        self.max_cycles = (
            self.world.ticks if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        )

        self._is_learner = np.isin(model.templates.order, chosen)
        learners = [name for name in concrete(model) if name in chosen]
        if sees is None:
            sights = [model.scenario.templates[name].senses.sight for name in learners]
            sees = concrete(model) if any(sight.first or sight.second for sight in sights) else []
        elif len(sees):
            sees = [model.templates.order[model.templates[name]] for name in _names("sees", sees)]
        self._observer = ObservationBuilder(
            model, learners, sees, whole_number("nearest", nearest, 1, MOST_NEAREST)
        )
        self._menu = Menu(
            self.world._engine,
            learners,
            sees,
            None if actions is None else _names("actions", actions),
            continuous,
        )
        self._overview = Overview(self.world, self._observer.needs)
        # None until it is seeded, so that the copies in a vector environment play different episodes.
        self._seeds: np.random.Generator | None = None
        self._extras = 0  # how many numbers `observe` adds
        self._begin()

    def __getstate__(self) -> dict[str, Any]:
        """A copy of a world has no measurements, so what the stop conditions have counted goes apart."""
        watch = self._watch
        return vars(self) | {"_watch": watch and (watch.stopped, watch._watch.export())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._watch_stops()
        if self._watch:
            self._watch.stopped, counted = state["_watch"]
            self._watch._watch.restore(counted)

    @property
    def world(self) -> World:
        """That of the episode under way."""
        return self._world

    @property
    def observation_names(self) -> list[str]:
        """What each number of an observation means."""
        return [*self._observer.names, *(f"extra {n + 1}" for n in range(self._extras))]

    @property
    def action_names(self) -> list[str]:
        """What each action's number means or, if actions are continuous, each number of an action."""
        names = self._menu.names
        return ["x", "y", *(names[at] for at in self._menu.non_moves)] if self.continuous else list(names)

    @property
    def ids(self) -> Array:
        """Those who act next, in rising order. There are none once the episode is over."""
        return self._ids.copy()

    @property
    def observations(self) -> Array:
        """A row for each of `ids`."""
        return self._observations.take(self._live, axis=0)

    @property
    def state_names(self) -> list[str]:
        """What each channel of `state()` means."""
        return list(self._overview.names)

    def state(self) -> Array:
        """The whole world as a float32 map, [y, x, channel], whatever the learners sense of it."""
        with self.world._guard:
            return self._overview.read(self.world, self._is_learner)

    def reset(self, seed: int | None = None) -> Step:
        """Start a new world. Without a seed it takes the next of a series that the last seed fixes."""
        draws = self._seeds or np.random.default_rng()
        chosen = int(draws.integers(SEEDS)) if seed is None else seed
        self._world = reseeded(self.world._engine, self._drawn, chosen)
        if seed is not None:
            self._seeds = np.random.default_rng(self.world.seed)
        return self._begin()

    def _watch_stops(self) -> None:
        self._watch = self.world.measure(keep=False) if self.world._engine.model.scenario.stop else None

    def _begin(self) -> Step:
        self._cycles = 0
        self.world.answer_defaults()
        self._watch_stops()
        with self.world._guard:
            step = self._look(np.empty(0, np.int64), False)
        if not len(step.ids):
            raise AnimatError("the scenario starts with no member of the learners' templates")
        return step

    def step(self, actions: ArrayLike) -> Step:
        """Advance one tick. Bad actions raise an error and change nothing."""
        world, acted, before = self.world, self._ids, self._needs
        if not len(acted):
            raise AnimatError("the episode is over; call reset")
        picks, steps = self._menu.decode(actions, len(acted))
        with world._guard:
            self._submit(picks, steps, self._targets.take(self._live, axis=0))
        self._play()
        self._cycles += 1
        stopped = bool(self._watch and self._watch.stopped)
        with world._guard:
            step = self._look(acted, stopped or self._cycles >= self.max_cycles)
        count, names = len(acted), self._observer.needs
        needs = dict(zip(names, self._all_needs[:, :count], strict=True))
        died, needs_before = step.terminated[:count].copy(), dict(zip(names, before, strict=True))
        given = self._reward(Transition(world, acted, np.asarray(actions), died, needs, needs_before))
        step.rewards[:count] = _checked("reward", given, count, 1)
        if stopped:
            step.terminated[:], step.truncated[:] = True, False
        return step

    def _play(self) -> None:
        """In a turn-based world, a player who has no intention, such as a newborn learner, passes."""
        world, tick = self.world, self.world.tick
        while world.tick == tick:
            if (turns := world.turns) is not None and (waiting := turns.waiting):
                waiting.intend("stop")
            world.step()
        world.answer_defaults()

    def _submit(self, picks: Array, steps: Array, targets: Array) -> None:
        """The program may have removed some since the last step."""
        rows, here = _living_rows(self.world._engine.state, self._ids)
        parts = rows, picks, steps, targets
        self._menu.submit(self.world, *(parts if here.all() else (part[here] for part in parts)))

    def _look(self, acted: Array, over: bool) -> Step:
        """Ids rise, so newcomers follow all who acted. One born as the episode ends is never reported."""
        engine = self.world._engine
        s = engine.state
        rows = rows_by_id(s)
        rows = rows[self._is_learner.take(s.kind.take(rows))]
        living = s.id.take(rows)
        survivors = int(living.searchsorted(acted[-1], "right")) if len(acted) else 0
        if over:
            rows, living = rows[:survivors], living[:survivors]
        for who in living[survivors:].tolist() if self._takes_over else ():
            self.world[who].take_over()
        ids = np.concatenate([acted, living[survivors:]])
        terminated = np.zeros(len(ids), np.bool_)
        if survivors < len(acted):
            terminated[: len(acted)] = ~_living_rows(s, acted)[1]
        lines = np.flatnonzero(~terminated)
        observations, self._targets = self._observer.observe(engine, rows, lines, len(ids))
        self._all_needs = self._observer.needs_in(observations, s, rows, lines)
        if self._observe_more:
            observations = self._with_extras(observations, self._observe_more, living, lines)
        self._live = lines[:0] if over else lines
        self._ids, self._needs = ids.take(self._live), self._all_needs.take(self._live, axis=1)
        self._observations = observations
        return Step(ids, observations, np.zeros(len(ids)), terminated, ~terminated & over)

    def _with_extras(self, known: Array, more: Callable[..., Any], ids: Array, lines: Array) -> Array:
        given = _checked("observe", more(self.world, ids), len(ids), 2) if len(ids) else None
        if given is not None and not self._extras:
            self._extras = given.shape[1]
        extras = np.zeros((len(known), self._extras), np.float32)
        if given is not None:
            if given.shape[1] != self._extras:
                raise AnimatError(
                    f"observe gave {given.shape[1]} numbers each, and before that {self._extras}"
                )
            extras[lines] = given
        return np.hstack([known, extras])


def _living_rows(s: State, ids: Array) -> tuple[Array, Array]:
    """Each one's row, and whether it lives."""
    rows = ids.copy()
    find_rows(s, rows)
    return rows, (rows != NO_ROW) & s.alive.take(rows)


def _checked(function: str, given: Any, count: int, dimensions: int) -> Array:
    try:
        numbers = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise AnimatError(f"{function} must return an array of numbers: {error}") from None
    if dimensions == 2 and numbers.ndim == 1:
        numbers = numbers[:, None]
    if numbers.ndim != dimensions or len(numbers) != count:
        raise AnimatError(f"{function} must return a row for each of {count:,} ids, got {numbers.shape}")
    if not np.isfinite(numbers).all():
        raise AnimatError(f"{function} returned NaN, infinity or None")
    return numbers


def _names(what: str, given: Any) -> list[str]:
    listed = [given] if isinstance(given, str) else given
    if not isinstance(listed, list | tuple) or not listed:
        raise AnimatError(f"{what} must be a name or a list of names, got {given!r:.60}")
    return list(dict.fromkeys(text(what, each) for each in listed))


def _rereadable(scenario: Scenario) -> Callable[[], Scenario]:
    """The scenario is read with and without the learners' own minds, which an open file allows only once."""
    if isinstance(scenario, io.BufferedIOBase | io.RawIOBase):
        with file_errors("could not read the scenario"):
            content = scenario.read()
        return lambda: io.BytesIO(content)
    return lambda: scenario
