"""What every handle has, of a creature, a tile or the world: time, params, globals, chance and `all`."""

import math
from typing import Any, Protocol, TypeVar

from animat.behaviors.lists import list_all, roster_for
from animat.behaviors.names import SymbolTable, meaning
from animat.behaviors.other import Other, Others
from animat.behaviors.sampling import alike, even_sample, weighted_index, weighted_sample
from animat.behaviors.turns import ANY_KIND, Turn, Turns, next_key, next_uniform
from animat.core.entities import NO_ROW
from animat.core.random import normal
from animat.model.values import LARGEST

T = TypeVar("T", covariant=True)


class Choices(Protocol[T]):
    def __len__(self) -> int: ...
    def __getitem__(self, at: int, /) -> T: ...


class Context:
    """A base for structs that have these fields."""

    __slots__ = ()

    _s: Turns
    _worker: int
    _symbols: SymbolTable

    @property
    def params(self) -> Any:
        """The scenario's `params`, as attributes."""
        return self._symbols.Params(self._s, NO_ROW, self._worker, self._symbols)

    @property
    def globals(self) -> Any:
        """The scenario's `globals`, as attributes. Only live code may set them."""
        return self._symbols.Globals(self._s, NO_ROW, self._worker, self._symbols)

    @property
    def tick(self) -> int:
        """The tick under way."""
        return self._s.tick

    @property
    def seconds(self) -> float:
        """The simulated time so far."""
        return self._s.tick * self._s.tick_seconds

    def _kind(self, template: str | None) -> int:
        if template is None:
            return ANY_KIND
        return meaning(self._symbols, "template", template)

    @property
    def _nobody(self) -> Other:
        return Other(self._s, NO_ROW, self._worker, self._symbols)

    def _last_list(self, count: int) -> Others:
        s, worker = self._s, self._worker
        stop = s.turn[worker, Turn.LISTED]
        return Others(s.lists[worker, stop - count : stop], self._nobody, int(s.turn[worker, Turn.LAP]))

    def all(self, template: str | None = None) -> Others:
        """All the living, or all of one template, wherever they are. `me` is among them."""
        r = roster_for(self._s, self._kind(template))
        copied = list_all(self._s, r)
        if copied >= 0:
            return self._last_list(copied)
        return Others(self._s.roster[r, : self._s.roster_size[r]], self._nobody, 0)

    def random(self) -> float:
        """A seeded draw from 0 up to but not including 1."""
        return next_uniform(self._s, self._worker)

    def uniform(self, low: float, high: float) -> float:
        """A seeded draw from `low` up to `high`."""
        return low + (high - low) * self.random()

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> float:
        """A seeded draw from a normal distribution."""
        return mean + deviation * normal(next_key(self._s, self._worker), 0)

    def _below(self, count: int) -> int:
        if count < 1:
            raise ValueError("there is nothing to choose from")
        return int(self.random() * count)

    def randint(self, low: float, high: float) -> int:
        """A whole number from `low` to `high`, both included."""
        if not (abs(low) <= LARGEST and abs(high) <= LARGEST):
            raise ValueError("a number is NaN or out of range")
        return math.ceil(low) + self._below(math.floor(high) - math.ceil(low) + 1)

    def choice(self, options: Choices[T], weights: Choices[float] | None = None) -> T:
        """One of a tuple, a list, or some entities or tiles. `weights` gives a number for each, as odds."""
        if weights is None:
            return options[self._below(len(options))]
        return options[weighted_index(self, alike(weights), len(options))]

    def sample(self, options: Choices[T], k: float, weights: Choices[float] | None = None) -> list[T]:
        """A list of `k` different ones, each drawn as by `choice` from those that are left."""
        if not (k >= 0 and k % 1 == 0):
            raise ValueError("the size of a sample must be a whole number, 0 or more")
        if k > len(options):
            raise ValueError("there are too few to sample; for up to k, ask for min(k, len(options))")
        if weights is None:
            return even_sample(self, options, int(k))
        return weighted_sample(self, options, int(k), alike(weights))

    def shuffled(self, options: Choices[T]) -> list[T]:
        """A new list of them all, in a random order."""
        return even_sample(self, options, len(options))
