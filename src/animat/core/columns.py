"""State is columns, each declared once with its type, shape and meaning.

A package declares its columns in a subclass of `Columns`; a world's state inherits from them all.
Allocation, growth, snapshots and digests follow from the declarations. New cells are zero.

Files and digests know a saved column, field or scalar by its stored name, which never changes. To rename
one in the code, give it `stored="its old name"`.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, ClassVar, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from animat.core.errors import AnimatError
from animat.core.memory import free_memory

T = TypeVar("T")
C = TypeVar("C", bound="Columns")
Array = NDArray[Any]

# Smaller requests are not worth asking the system about.
LARGE_BYTES = 1 << 25
SMALL_BYTES = 1 << 14
CACHE_LINE = 64
# Up to this many rows, memory matters less than the time that growing takes.
SMALL_TABLE = 8192


class Role(Enum):
    """Whether a column is SAVED, filled from the MODEL, DERIVED, or a SCRATCH or BUFFER space."""

    SAVED = auto()  # the world's true state: in snapshots and digests
    MODEL = auto()  # filled from the scenario at load, then read-only
    DERIVED = auto()  # rebuilt from the rest, or used within a tick
    SCRATCH = auto()  # the same, but lost in a resize, so that pages never used cost no memory
    BUFFER = auto()  # the same, and not even cleared


LOST_IN_A_RESIZE = Role.SCRATCH, Role.BUFFER


@dataclass(frozen=True)
class Column:
    dtype: np.dtype[Any]
    shape: tuple[str | int, ...]
    doc: str
    role: Role
    # For integers that index something: the number, dimension or "dimension+1" that they stay below.
    below: str | int | None = None
    least: int = 0
    fields: "dict[str, Column] | None" = None
    stored: str = ""
    component: str = ""  # see `optional`
    default: int = 0

    @cached_property
    def stored_dtype(self) -> np.dtype[Any]:
        """The same bytes, with each field under its stored name."""
        fields = [(each.stored or name, each.dtype, each.shape) for name, each in (self.fields or {}).items()]
        return np.dtype(fields) if fields else self.dtype


@dataclass(frozen=True)
class Scalar:
    """One number, kept in the directory itself."""

    kind: type
    doc: str
    role: Role
    stored: str = ""

    def at(self, slot: int, name: str) -> object:
        if self.role is Role.MODEL:
            return _Constant(slot, name, "_floats" if self.kind is float else "_words")
        if self.kind is float:
            return property(lambda s: s._floats[slot], lambda s, value: s._floats.__setitem__(slot, value))
        return property(lambda s: s._words[slot], lambda s, value: s._words.__setitem__(slot, value))


@dataclass(frozen=True)
class _Constant:
    """A scalar that compiled code never writes. With no `__get__`, Python reads a copy, which is quicker."""

    slot: int
    name: str
    view: str

    def __set__(self, s: "Columns", value: float) -> None:
        cells = getattr(s, self.view)
        cells[self.slot] = value
        vars(s)[self.name] = cells[self.slot]


class Record:
    """The element of a column of records. Each field is declared with `field`."""

    dtype: ClassVar[np.dtype[Any]]
    fields: ClassVar[dict[str, Column]]

    def __init_subclass__(cls) -> None:
        cls.fields = {name: each for name, each in vars(cls).items() if isinstance(each, Column)}
        # NumPy's own `record` takes twenty times as long to find a field.
        element = type(cls.__name__, (np.void,), {name: _field_named(name) for name in cls.fields})
        cls.dtype = np.dtype((element, [(name, each.dtype, each.shape) for name, each in cls.fields.items()]))


def _field_named(name: str) -> property:
    return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))


class Records(Protocol[T]):
    """A column of records, as the type checker should see it."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, index: Any) -> T: ...

    def __setitem__(self, index: Any, record: T) -> None: ...


def column(
    dtype: Any,
    *shape: str | int,
    doc: str,
    role: Role = Role.SAVED,
    below: str | int | None = None,
    least: int = 0,
    stored: str = "",
) -> Array:
    """Declare an array. A name in its shape is a dimension that `resize` sets."""
    return cast(Array, Column(np.dtype(dtype), shape, doc, role, below, least, stored=stored))


def records(
    record: type[T], *shape: str | int, doc: str, role: Role = Role.SAVED, stored: str = ""
) -> Records[T]:
    """Declare an array of records."""
    layout = cast(Record, record)
    return cast(Records[T], Column(layout.dtype, shape, doc, role, fields=layout.fields, stored=stored))


def field(dtype: Any, *shape: int, doc: str, below: str | int | None = None, stored: str = "") -> Any:
    """Declare one field of a record."""
    return Column(np.dtype(dtype), shape, doc, Role.SAVED, below, stored=stored)


def scalar(kind: type[T], doc: str, role: Role = Role.SAVED, *, stored: str = "") -> T:
    """Declare an int or a float."""
    return cast(T, Scalar(kind, doc, role, stored))


def _by_stored_name(declared: Mapping[str, Column | Scalar]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, each in declared.items():
        if each.role is Role.SAVED and (other := found.setdefault(each.stored or name, name)) != name:
            raise AnimatError(f"{other} and {name} have the same stored name")
    return found


def optional(component: str, declared: T, default: int = 0) -> T:
    """Make a column part of a component, which is named by the scalar that says whether a world has it.

    Without it, all rows are one row that holds the default: any code may read it, and none may change it.
    """
    return cast(T, replace(cast(Column, declared), component=component, default=default))


class Columns:
    """Arrays and numbers that Python and compiled code share.

    Compiled code gets one address: that of a directory holding each scalar, and each column's data
    pointer and shape. `resize` is the only way that a column moves, and it updates the directory.
    """

    columns: ClassVar[dict[str, Column]]
    scalars: ClassVar[dict[str, Scalar]]
    stored_columns: ClassVar[dict[str, str]]  # by stored name, the name of each that is saved
    stored_scalars: ClassVar[dict[str, str]]
    slots: ClassVar[dict[str, int]]
    directory_size: ClassVar[int]
    declared: ClassVar[dict[str, Column | Scalar]]  # by this class itself
    # For a world's state: the engine's own columns, and the symbol and first slot of each further class.
    core: "ClassVar[type[Columns] | None]" = None
    block_starts: "ClassVar[dict[type[Columns], tuple[str, int]]]" = {}
    _users: ClassVar[dict[str, list[str]]]  # for each dimension, the columns that have it
    components: ClassVar[dict[str, list[str]]]  # the columns of each
    _empty: ClassVar[dict[str, Array]]
    _unsized: ClassVar[list[str]]  # the columns whose shapes are all numbers
    _constants: ClassVar[dict[str, float]]
    _pointers: ClassVar[Array]

    def __init_subclass__(cls) -> None:
        cls.columns, cls.scalars, cls.slots, cls.directory_size = {}, {}, {}, 0
        cls.declared = {name: each for name, each in vars(cls).items() if isinstance(each, Column | Scalar)}
        for base in dict.fromkeys([*reversed(cls.core.__mro__ if cls.core else ()), *reversed(cls.__mro__)]):
            slot = cls.block_starts[base][1] if base in cls.block_starts else cls.directory_size
            for name, declared in vars(base).get("declared", {}).items():
                if name in cls.slots or name in (*vars(Columns), "address", "sizes", "arrays", "absent"):
                    raise AnimatError(
                        f"{base.__name__} declares {name!r}, which the state has already; the engine and "
                        "all plugins share one set of names, so give it another"
                    )
                cls.slots[name] = slot
                if isinstance(declared, Column):
                    cls.columns[name] = declared
                    slot += len(declared.shape)
                else:
                    cls.scalars[name] = declared
                    setattr(cls, name, declared.at(slot, name))
                slot += 1
            cls.directory_size = max(cls.directory_size, slot)
        cls.stored_columns, cls.stored_scalars = _by_stored_name(cls.columns), _by_stored_name(cls.scalars)
        cls._users, cls.components = {}, {}
        for name, declared in cls.columns.items():
            if declared.component:
                cls.components.setdefault(declared.component, []).append(name)
            for dimension in {size: None for size in declared.shape if isinstance(size, str)}:
                cls._users.setdefault(dimension, []).append(name)
        # Most columns stay empty in most worlds, which can share these.
        cls._empty = {
            name: np.zeros([0 if isinstance(size, str) else size for size in each.shape], each.dtype)
            for name, each in cls.columns.items()
        }
        cls._constants = {name: each.kind() for name, each in cls.scalars.items() if each.role is Role.MODEL}
        # Each call of a kernel looks this up, and would otherwise search every base first.
        cls.address = 0
        cls._unsized = [name for name, array in cls._empty.items() if array.size]
        cls._pointers = np.array([cls.slots[name] for name in cls.columns], np.intp)

    def __init__(self, **sizes: int) -> None:
        directory = np.zeros(self.directory_size, np.int64)
        self.address: int = directory.ctypes.data
        self._words: Any = directory.data
        self._floats: Any = directory.view(np.float64).data
        self.sizes = dict.fromkeys(self._users, 0) | sizes
        self.arrays = dict(self._empty)
        vars(self).update(self._empty, **self._constants)
        self.absent: set[str] = set()  # components
        for component in self.components:
            setattr(self, component, 1)
        self._layouts: dict[str, Array] = {}
        if self.columns:  # a table of symbols has only scalars
            directory[self._pointers] = self.address
            self._allocate((*self._unsized, *_having(type(self), *sizes)), self.sizes, self.absent)

    def resize(self, **sizes: int) -> None:
        """Change dimensions, keeping the cells that remain. If memory is short, nothing changes."""
        if changed := [dimension for dimension, size in sizes.items() if size != self.sizes[dimension]]:
            self._allocate(_having(type(self), *changed), self.sizes | sizes, self.absent)

    def grow(self, **needed: int) -> None:
        """Make dimensions at least this large, with room to spare so that growing stays rare."""
        short = {name: size for name, size in needed.items() if size > self.sizes[name]}
        if short:
            self.resize(**{name: _grown_size(self.sizes[name], size) for name, size in short.items()})

    def drop_components(self, components: Iterable[str]) -> None:
        """Free their columns, which must hold only defaults."""
        self._switch({*components} - self.absent, present=False, rows=0)

    def add_components(self, rows: int) -> None:
        """Allocate all that were dropped. This many rows are in use, and get their defaults."""
        self._switch({*self.absent}, present=True, rows=rows)

    def _switch(self, components: set[str], *, present: bool, rows: int) -> None:
        names = tuple(name for each in sorted(components) for name in self.components[each])
        self._allocate(names, self.sizes, self.absent ^ components)
        for component in components:
            setattr(self, component, present)
        for name in names:
            if default := self.columns[name].default:
                self.arrays[name][:rows] = default

    def along(self, dimension: str) -> Iterable[Array]:
        """Every array that has a row, which is not empty, for each step of `dimension`."""
        return self._along(dimension).values()

    def _along(self, dimension: str) -> dict[str, Array]:
        named = ((name, self.arrays[name]) for name in self._users[dimension])
        return {
            name: array for name, array in named if self.columns[name].shape[0] == dimension and _held(array)
        }

    def layout(self, dimension: str) -> Array:
        """The slot and the row's bytes of each of those arrays, good until the next resize."""
        if dimension not in self._layouts:
            pairs = [(self.slots[name], array.strides[0]) for name, array in self._along(dimension).items()]
            self._layouts[dimension] = np.array(pairs, np.int64).ravel()
        return self._layouts[dimension]

    def as_stored(self, name: str) -> Array:
        """A view of a column in which fields have their stored names."""
        return self.arrays[name].view(self.columns[name].stored_dtype)

    @property
    def nbytes(self) -> int:
        """Of a buffer, only a few pages are ever used."""
        arrays = (array for name, array in self.arrays.items() if self.columns[name].role is not Role.BUFFER)
        return sum(array.nbytes for array in arrays if _held(array))

    def duplicate(self: C, spare: "Columns | None" = None) -> C:
        """A copy that shares only the model's columns. It takes over the memory of an earlier one."""
        twin, directory = object.__new__(type(self)), np.array(self._words)
        vars(twin).update(vars(self), arrays=dict(self.arrays), _layouts={}, address=directory.ctypes.data)
        twin._words, twin._floats = directory.data, directory.view(np.float64).data
        if not spare:
            ensure_memory(self.nbytes)
        for name, array in self.arrays.items():
            if _held(array) and (role := self.columns[name].role) is not Role.MODEL:
                own = spare.arrays[name] if spare else None
                if own is None or own.shape != array.shape or not _held(own):
                    own = np.empty_like(array)
                if role is not Role.BUFFER:
                    opaque(own)[...] = opaque(array)
                vars(twin)[name] = twin.arrays[name] = own
                directory[self.slots[name]] = own.ctypes.data
        return twin

    def _allocate(self, names: tuple[str, ...], sizes: dict[str, int], absent: set[str]) -> None:
        plan = _plan(type(self), names, tuple(sizes.values()), frozenset(absent))
        ensure_memory(plan.large_bytes)
        try:
            large = {name: make(shape, dtype) for name, make, shape, dtype in plan.large}
            block = np.zeros(plan.small_bytes, np.uint8)
        except MemoryError as error:
            raise AnimatError(f"that does not fit in memory: {error}") from None
        fresh, directory = plan.empty | large, np.asarray(self._words)
        for name, shape, dtype, offset, strides in plan.small:
            fresh[name] = np.ndarray(shape, dtype, block, offset, strides)
        self.sizes, self.absent, self._layouts = sizes, absent, {}
        directory[plan.slots] = plan.words
        for name in plan.empty:
            self._words[self.slots[name]] = self.address
        for name, array in large.items():
            self._words[self.slots[name]] = array.ctypes.data
        if plan.small:
            directory[plan.small_slots] += block.ctypes.data
        for name, default in plan.defaults:
            fresh[name][:1] = default
        for name in plan.kept:
            if (old := self.arrays[name]).size and old.strides[0]:
                kept = tuple(map(slice, map(min, old.shape, fresh[name].shape)))
                opaque(fresh[name])[kept] = opaque(old)[kept]
        self.arrays.update(fresh)
        vars(self).update(fresh)


def _list_having(owner: type[Columns], *dimensions: str) -> tuple[str, ...]:
    """The columns that have any of them."""
    return tuple({name: None for each in dimensions for name in owner._users[each]})


_having: Callable[..., tuple[str, ...]] = lru_cache(maxsize=512)(_list_having)


class _Plan:
    """How to allocate some columns at given sizes. Small ones share a block, which is much quicker."""

    def __init__(
        self, owner: type[Columns], names: tuple[str, ...], lengths: tuple[int, ...], absent: frozenset[str]
    ) -> None:
        sizes = dict(zip(owner._users, lengths, strict=False))
        self.empty: dict[str, Array] = {}
        self.large: list[tuple[Any, ...]] = []
        self.small: list[tuple[Any, ...]] = []
        self.defaults: list[tuple[str, int]] = []  # of those whose component is absent
        self.kept: list[str] = []  # those that keep their cells
        self.large_bytes = self.small_bytes = 0
        words: dict[int, int] = {}  # of the directory: shapes, and offsets in the block
        for name in names:
            declared, slot = owner.columns[name], owner.slots[name]
            shape = tuple(sizes[each] if isinstance(each, str) else each for each in declared.shape)
            dtype = declared.dtype
            size = math.prod(shape) * dtype.itemsize
            words.update(enumerate(shape, slot + 1))
            if not size:
                self.empty[name] = np.zeros(shape, dtype)
            elif declared.component in absent:
                row = np.empty(shape[1:], dtype)
                words[slot] = self._add_small(name, shape, dtype, row.nbytes, (0, *row.strides))
                self.defaults += [(name, declared.default)] if declared.default else []
            else:
                self.kept += [] if declared.role in LOST_IN_A_RESIZE else [name]
                if size <= SMALL_BYTES:
                    words[slot] = self._add_small(name, shape, dtype, size, None)
                else:
                    self.large.append(
                        (name, np.empty if declared.role is Role.BUFFER else np.zeros, shape, dtype)
                    )
                    self.large_bytes += size
        self.slots, self.words = np.array([*words], np.intp), [*words.values()]
        self.small_slots = np.array([owner.slots[name] for name, *_ in self.small], np.intp)

    def _add_small(self, name: str, shape: Any, dtype: Any, size: int, strides: Any) -> int:
        offset = self.small_bytes
        self.small.append((name, shape, dtype, offset, strides))
        self.small_bytes += -(-size // CACHE_LINE) * CACHE_LINE
        return offset


_plan: Callable[..., _Plan] = lru_cache(maxsize=512)(_Plan)


def _held(array: Array) -> bool:
    """Whether it takes memory for each row."""
    return bool(array.size and array.strides[0])


def _grown_size(present: int, needed: int) -> int:
    return max(needed + needed // 64 + 256, 2 * present, min(4 * present, SMALL_TABLE))


def opaque(array: Array) -> Array:
    """Records as plain runs of bytes, which NumPy copies many times faster than field by field."""
    return array.view(f"V{array.itemsize}") if array.dtype.names else array


def ensure_memory(needed: int) -> None:
    """Refuse what can't fit now. The system would promise the pages, then kill the process later."""
    if needed >= LARGE_BYTES and needed > (free := free_memory()):
        raise AnimatError(
            f"that does not fit in memory: it needs {needed / 1e9:,.2f} GB, with {free / 1e9:,.2f} free"
        )
