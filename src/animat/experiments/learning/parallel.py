"""PettingZoo's parallel interface, as dicts laid over the arrays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from animat.core.columns import Array
from animat.core.errors import AnimatError, UnknownName
from animat.experiments.learning.arrays import ArrayEnv, Step
from animat.world.patching import Scenario
from animat.world.world import World

Infos = dict[str, dict[str, Any]]
UNBOUNDED = float(np.finfo(np.float32).max)


class ZooEnv(ParallelEnv[str, Array, Any]):  # type: ignore[misc]
    """Each template's agents are numbered as they appear, from `Rabbit_1`. All share the same two spaces.

    `possible_agents` lists all who have appeared in this episode, so each birth adds to it.
    """

    def __init__(
        self, scenario: Scenario, learners: str | Sequence[str], render_mode: str | None, **options: Any
    ) -> None:
        self.metadata: dict[str, Any] = {
            "name": "animat_v0",
            "render_modes": ["rgb_array", "ansi"],
            "is_parallelizable": True,
        }
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UnknownName("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode, self.arrays = render_mode, ArrayEnv(scenario, learners, **options)
        self.metadata["render_fps"] = max(round(1 / self.world.tick_seconds), 1)
        names, actions = self.observation_names, len(self.action_names)
        most = np.where(np.arange(len(names)) < len(names) - self.arrays._extras, 1, UNBOUNDED)
        self._observations = spaces.Box(-most.astype(np.float32), most.astype(np.float32))
        self._actions = spaces.Box(-1, 1, (actions,)) if self.arrays.continuous else spaces.Discrete(actions)
        self._start(self.arrays.ids)

    @property
    def world(self) -> World:
        return self.arrays.world

    @property
    def observation_names(self) -> list[str]:
        """What each number of an observation means."""
        return self.arrays.observation_names

    @property
    def action_names(self) -> list[str]:
        """What each action's number means or, if actions are continuous, each number of an action."""
        return self.arrays.action_names

    @property
    def state_names(self) -> list[str]:
        """What each channel of `state()` means."""
        return self.arrays.state_names

    @cached_property
    def state_space(self) -> spaces.Space[Array]:
        return spaces.Box(0, UNBOUNDED, self.arrays._overview.shape)

    def state(self) -> Array:
        """The whole world as a map, [y, x, channel]."""
        return self.arrays.state()

    @property
    def max_cycles(self) -> int:
        return self.arrays.max_cycles

    @max_cycles.setter
    def max_cycles(self, cycles: int) -> None:
        self.arrays.max_cycles = cycles

    def observation_space(self, agent: str) -> spaces.Space[Array]:
        return self._observations

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._actions

    def _start(self, ids: Array) -> None:
        self.possible_agents: list[str] = []
        self.observation_spaces: dict[str, spaces.Space[Array]] = {}
        self.action_spaces: dict[str, spaces.Space[Any]] = {}
        self._appeared: Counter[str] = Counter()
        self._acting = self._admit(ids)
        self.agents = list(self._acting)

    def _admit(self, ids: Array) -> list[str]:
        names = []
        for who in ids.tolist():
            self._appeared[template := self.world[who].template] += 1
            names.append(f"{template}_{self._appeared[template]}")
        self.possible_agents += names
        self.observation_spaces |= dict.fromkeys(names, self._observations)
        self.action_spaces |= dict.fromkeys(names, self._actions)
        return names

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], Infos]:
        step = self.arrays.reset(seed)
        self._start(step.ids)
        return dict(zip(self.agents, step.observations, strict=True)), _infos(self.agents, step)

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Every live agent needs an action. One for an agent that has finished is ignored."""
        if not isinstance(actions, Mapping):
            raise AnimatError(f"step takes a dict from agents to actions, got {actions!r:.60}")
        for stray in sorted(actions.keys() - self.action_spaces.keys(), key=str)[:1]:
            raise UnknownName("agent", stray, self._acting)
        if not (self._acting or actions):
            # SuperSuit's black_death learns that an episode is over only from such an empty step.
            return {}, {}, {}, {}, {}
        try:
            chosen = [actions[name] for name in self._acting]
        except KeyError as missing:
            raise AnimatError(f"there is no action for {missing}") from None
        step = self.arrays.step(chosen)
        names = self._acting + self._admit(step.ids[len(self._acting) :])
        self._acting = [name for name, live in zip(names, step.live.tolist(), strict=True) if live]
        self.agents = list(self._acting)
        return (
            dict(zip(names, step.observations, strict=True)),
            dict(zip(names, step.rewards.tolist(), strict=True)),
            dict(zip(names, step.terminated.tolist(), strict=True)),
            dict(zip(names, step.truncated.tolist(), strict=True)),
            _infos(names, step),
        )

    def render(self) -> Array | str | None:
        """The world's picture as (height, width, 3) bytes, or a line of counts."""
        world = self.world
        if self.render_mode == "ansi":
            counts = ", ".join(f"{world.count(name):,} {name}" for name in world.templates)
            return f"tick {world.tick}: {counts}"
        return np.array(world.picture().convert("RGB")) if self.render_mode else None


def _infos(names: list[str], step: Step) -> Infos:
    return {name: {"id": who} for name, who in zip(names, step.ids.tolist(), strict=True)}
