"""The part of the handle that hears, smells and emits. A creature without the sense notices nothing."""

from collections.abc import Iterator
from typing import Any

from animat.behaviors.names import meaning
from animat.behaviors.other import Other, finite
from animat.core.structs import struct
from animat.core.vec import Vec, VecLike
from animat.model.values import LARGEST
from animat.senses.organs import (
    flat_vector,
    intend_emission,
    last_heard,
    loudness,
    sensed,
    slope,
    smell,
    source_of,
)
from animat.space.bounds import confine


@struct
class Sound:
    """A sound as one creature hears it on this tick."""

    _me: Any
    _n: int

    @property
    def loudness(self) -> float:
        """Its intensity where it was heard."""
        return float(last_heard(self._me._s, self._me._row, self._n).loudness)

    @property
    def origin(self) -> Vec:
        """Where it was made."""
        return source_of(self._me._s, self._me._row, self._n)

    @property
    def direction(self) -> Vec:
        """The unit vector toward where it seems to come from, which may be a doorway."""
        return flat_vector(last_heard(self._me._s, self._me._row, self._n).direction)

    @property
    def maker(self) -> int:
        """The id of who made it, or 0."""
        return int(last_heard(self._me._s, self._me._row, self._n).maker)

    def is_of(self, stimulus: str) -> bool:
        """Whether it is this one of the scenario's `stimuli`."""
        return bool(self._n == meaning(self._me._symbols, "stimulus", stimulus))


@struct
class Sounds:
    """What a creature hears, in the order of the scenario's `stimuli`."""

    _me: Any
    _bits: int

    def __len__(self) -> int:
        count, bits = 0, self._bits
        while bits:
            count, bits = count + 1, bits & bits - 1
        return count

    def __bool__(self) -> bool:
        return self._bits != 0

    def __getitem__(self, at: int) -> Sound:
        skipped = at + len(self) if at < 0 else at
        for n in range(self._me._s.carrier.shape[0]):
            if self._bits >> n & 1:
                if skipped == 0:
                    return Sound(self._me, n)
                skipped -= 1
        raise IndexError("it does not hear that many sounds")

    def __iter__(self) -> Iterator[Sound]:
        return map(self.__getitem__, range(len(self)))


@struct
class Sensing(Other):
    def _field(self, name: str) -> int:
        n = meaning(self._symbols, "stimulus", name)
        if self._s.carrier[n].is_sound:
            raise ValueError("a sound can't be smelled")
        return n

    def smell(self, stimulus: str, offset: VecLike | None = None) -> float:
        """The level of a scent or pheromone here, or at an offset from here. Below its threshold, 0."""
        at = self.position
        if offset is not None:
            at = confine(self._s, at + finite(offset))
        return smell(self._s, self._row, self._field(stimulus), at)

    def gradient(self, stimulus: str) -> Vec:
        """The way that a scent or pheromone rises here, as long as its rise in one tile."""
        return slope(self._s, self._row, self._field(stimulus))

    def hear(self, stimulus: str) -> Sound | None:
        """The loudest sound of one kind that reaches it on this tick."""
        n = meaning(self._symbols, "stimulus", stimulus)
        if not self._s.carrier[n].is_sound:
            raise ValueError("only a sound can be heard")
        return Sound(self, n) if loudness(self._s, self._row, n) > 0 else None

    def heard(self) -> Sounds:
        """The loudest of each kind of sound that reaches it on this tick."""
        return Sounds(self, sensed(self._s, self._row) & int(self._s.hears[self._s.kind[self._row]]))

    def emit(self, stimulus: str, intensity: float) -> None:
        """Lay scent or pheromone, or call out, where it stands at the end of the tick."""
        if not 0 <= intensity <= LARGEST:
            raise ValueError("an intensity must be from 0 to 1e15")
        if not self._s.has_organs[self._s.kind[self._row]]:
            raise ValueError("only a creature, or a template with `emits`, can emit")
        intend_emission(self._s, self._row, meaning(self._symbols, "stimulus", stimulus), intensity)
