"""What a creature can tell about another entity by looking."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from animat.behaviors.names import SymbolTable, meaning
from animat.behaviors.turns import Turn, Turns
from animat.body.food import is_empty
from animat.core.entities import NO_ROW
from animat.core.jit import inlined
from animat.core.structs import mixin_with, struct
from animat.core.vec import Vec, VecLike, as_vec, read
from animat.model.values import LARGEST
from animat.space.places import heading


@inlined
def finite(given: VecLike) -> Vec:
    """A vector that a behavior passed, once it is known to be fit for the engine."""
    vector = as_vec(given)
    if not abs(vector.x) + abs(vector.y) + abs(vector.z) <= LARGEST:
        raise ValueError("a vector has NaN or an enormous number in it")
    return vector


@struct
class Other:
    """A read-only view of an entity, as it was when the phase began. It is good for one call."""

    _s: Turns
    _row: int
    _worker: int
    _symbols: SymbolTable

    @property
    def id(self) -> int:
        """Its number, which is never reused."""
        return int(self._s.id[self._row])

    @property
    def kind(self) -> int:
        """A number that is the same for all of one template, by which to tell that things are alike."""
        return int(self._s.kind[self._row])

    @property
    def bulk(self) -> int:
        """The room that it takes in a container, or 0 if it can't be picked up."""
        return int(self._s.bulk[self._s.kind[self._row]])

    @property
    def position(self) -> Vec:
        """Where it is, in tiles."""
        return read(self._s.position, self._row)

    @property
    def velocity(self) -> Vec:
        """Its last step, or zero if it stood still."""
        return read(self._s.velocity, self._row)

    @property
    def heading(self) -> Vec:
        """The unit vector that it faces along."""
        return heading(self._s, self._row)

    @property
    def alive(self) -> bool:
        """Whether it still lives."""
        return bool(self._s.alive[self._row])

    @property
    def taken_over(self) -> bool:
        """Whether a game has taken it over."""
        return self._s.taken.shape[1] > 0 and bool(self._s.taken[self._row, 0])

    @property
    def empty(self) -> bool:
        """Whether it is food with no portion left."""
        return bool(is_empty(self._s, self._row))

    @property
    def traits(self) -> Any:
        """Its traits, as attributes."""
        return self._symbols.ShownTraits(self._s, self._row, self._worker, self._symbols)

    @property
    def _valid_row(self) -> int:
        """For another handle's method. Reading a column fails if this one was kept past its call."""
        return self._row if len(self._s.id) else NO_ROW

    def _at(self, row: int) -> "Other":
        """The handle of another row, which in live code is an `Agent`."""
        return self._symbols.Handle(self._s, row, self._worker, self._symbols)

    def is_a(self, template: str) -> bool:
        """Whether it is of this template, or of one that extends it."""
        return bool(self._s.is_a[self._s.kind[self._row], meaning(self._symbols, "template", template)])

    def __eq__(self, other: Any | None) -> bool:
        return other is not None and hasattr(other, "_row") and self.id == other.id

    def __ne__(self, other: Any | None) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self.id

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<entity {self.id} at {self.position}>"


@dataclass(frozen=True)
class _PluginMember:
    """Finds a member among a world's mixins. A `__getattr__` would slow the reading of all others."""

    name: str

    def __get__(self, me: Other | None, owner: type) -> Any:
        if me is None or not (mixin := mixin_with(self.name, owner, me._symbols.mixins)):
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self.name!r}", name=self.name)
        return getattr(mixin(me._s, me._row, me._worker, me._symbols), self.name)


def offer_members(mixins: Iterable[type]) -> None:
    """Let the interpreter find what these add to the handles of entities."""
    for name in (name for each in mixins if issubclass(each, Other) for name in vars(each)):
        if not name.startswith("_") and name not in vars(Other):
            setattr(Other, name, _PluginMember(name))


@struct
class Others:
    """Entities to loop over, count with `len` or pick from by index."""

    _rows: Any
    _viewer: Any
    _lap: int = 0  # see `behaviors.lists`

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, at: int) -> Other:
        if not -len(self._rows) <= at < len(self._rows):
            raise IndexError("no entity at that index")
        if self._lap and self._viewer._s.turn[self._viewer._worker, Turn.LAP] > self._lap + 1:
            raise ValueError("this turn has listed too many entities since; keep it with list(...)")
        row = int(self._rows[at + len(self._rows) if at < 0 else at])
        return self._viewer._at(row)

    def __iter__(self) -> Iterator[Other]:
        me, rows = self._viewer, self._rows.tolist()
        return map(me._symbols.Handle, repeat(me._s), rows, repeat(me._worker), repeat(me._symbols))

    def __contains__(self, other: Other | None) -> bool:
        if other is not None:
            for row in self._rows:
                if row == other._valid_row:
                    return True
        return False

    def __bool__(self) -> bool:
        return len(self._rows) > 0
