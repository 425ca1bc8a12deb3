"""`world.rng`. Its draws can't be intercepted, so a recording notes the state that they leave."""

import zlib
from typing import Any, cast

import numpy as np

from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.model.commands import Command
from animat.runtime.plugin import Plugin

# Keeps its numbers apart from those of a user's own `default_rng(world.seed)`.
STREAM = zlib.crc32(b"world.rng")

# PCG64's state, the half of a draw that it may have left over, and how many generators it has spawned.
Position = tuple[int, int, int, int]


class SetRng(Command):
    needs_components = False

    position: Position


class Rng(Plugin):
    name = "rng"
    always = True
    command_specs = {"set_rng": SetRng}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._generator: np.random.Generator | None = None  # made on first use
        self._first: Position | None = None
        self.recorded: Position | None = None  # where a replay of the inputs so far would have it

    def _seeds(self, spawned: int = 0) -> np.random.SeedSequence:
        return np.random.SeedSequence([self.engine.state.seed, STREAM], n_children_spawned=spawned)

    @property
    def generator(self) -> np.random.Generator:
        if self._generator is None:
            self._generator = np.random.Generator(np.random.PCG64(self._seeds()))
            self._first = self.position
        return self._generator

    @property
    def position(self) -> Position | None:
        """None until something has been drawn."""
        if self._generator is None:
            return None
        bits: Any = self._generator.bit_generator
        state = bits.state
        now = (
            state["state"]["state"],
            state["has_uint32"],
            state["uinteger"],
            bits.seed_seq.n_children_spawned,
        )
        return None if now == self._first else now

    def move_to(self, position: Position | None) -> None:
        """In place, since users may hold the generator."""
        if position != self.position:
            bits: Any = self.generator.bit_generator
            state = bits.state
            goal = position or cast(Position, self._first)
            state["state"]["state"], state["has_uint32"], state["uinteger"], spawned = goal
            bits.__setstate__((state, self._seeds(spawned)))

    def unrecorded(self) -> SetRng | None:
        """The command that stands for the draws since the last such command."""
        position = self.position
        if position == self.recorded:
            return None
        return SetRng.model_construct(position=position or self._first)

    def commands(self) -> Handlers:
        return {SetRng: lambda command: self.restore(command.position)}

    def save(self, strict: bool = True) -> Position | None:
        return self.position

    def restore(self, stored: Any) -> None:
        self.move_to(stored and tuple(stored))
        self.recorded = self.position
