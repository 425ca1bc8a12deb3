"""What behaviors can do with links."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from typing import TYPE_CHECKING, Any

from animat.behaviors.agent import Agent
from animat.behaviors.effects import Deferred
from animat.behaviors.functions import Interaction
from animat.behaviors.marks import mark_calls
from animat.behaviors.names import SymbolTable, TraitShape, meaning
from animat.behaviors.other import Other
from animat.behaviors.traits import _accessors, _view
from animat.behaviors.turns import Turn
from animat.core.entities import row_of
from animat.core.jit import inlined
from animat.core.structs import mixin_with, struct
from animat.features.links.storage import (
    INCOMING,
    NO_CELL,
    OUTGOING,
    LinkColumns,
    count_living,
    cut_link,
    find_link,
    make_link,
    search,
)


@inlined
def _change(s: LinkColumns, change: int, source: int, target: int) -> None:
    """`change` is a kind of link to make, or the complement of one to cut."""
    if change < 0:
        cut_link(s, ~change, source, target)
    else:
        make_link(s, change, source, target)


def _settle(me: Agent, other: Agent, change: float) -> None:
    _change(me._s, int(change), me._row, other._row)  # type: ignore[arg-type]


# Changes that are asked for together wait in the queue of interactions, and are settled as those are.
CHANGING_LINKS = Interaction(_settle)
CHANGING_LINKS.name = "changing links"


@struct
class Link:
    """A link, as one of its ends sees it."""

    _s: LinkColumns
    _worker: int
    _symbols: SymbolTable
    _kind: int
    _source: int
    _target: int
    _far: int

    @property
    def other(self) -> Other:
        """The entity at its far end."""
        return self._symbols.Handle(self._s, self._far, self._worker, self._symbols)

    if TYPE_CHECKING:

        @property
        def traits(self) -> Any: ...

    else:

        def __getattr__(self, name: str) -> Any:
            """`traits`, which depend on the scenario."""
            if name.startswith("_") or not (mixin := mixin_with(name, Link, self._symbols.mixins)):
                return object.__getattribute__(self, name)
            return getattr(mixin(*(getattr(self, each.name) for each in fields(self))), name)


@struct
class _LinkValues:
    _link: Link

    def _cell(self, trait: int) -> int:
        link = self._link
        if not link._s.has_link_trait[link._kind, trait]:
            raise ValueError("that kind of link does not have that trait")
        cell = find_link(link._s, link._kind, link._source, link._target)
        if cell == NO_CELL:
            raise ValueError("that link has been cut, or is not made until everyone has thought")
        return cell

    def _get(self, name: str, part: int) -> float:
        trait = meaning(self._link._symbols, "trait of links", name)
        return float(self._link._s.link_values[self._cell(trait), trait])

    def _set(self, name: str, part: int, value: float) -> None:
        if not self._link._s.live:
            raise ValueError("a link is read-only here; give the phase an `order`, or use an interaction")
        trait = meaning(self._link._symbols, "trait of links", name)
        self._link._s.link_values[self._cell(trait), trait] = value


@cache
def link_with_traits(shapes: tuple[TraitShape, ...]) -> type:
    """The mixin that gives a `Link` its `traits`."""
    members = {each.name: property(*_accessors(each)) for each in shapes}
    view = _view("LinkTraits", _LinkValues, "trait of links", members)
    return struct(type("LinkWithTraits", (Link,), {"traits": property(lambda link: view(link))}))


@struct
class _Cells:
    """One list, as it was when it was asked for."""

    _s: LinkColumns
    _viewer: Other
    _start: int
    _count: int

    def __len__(self) -> int:
        return self._count

    def __bool__(self) -> bool:
        return self._count > 0

    def _row_at(self, at: int) -> int:
        if not -self._count <= at < self._count:
            raise IndexError("no link at that index")
        return row_of(self._s, self._s.neighbors[self._start + (at + self._count if at < 0 else at)])


@struct
class Linked(_Cells):
    """Entities in order of id, to loop over, count with `len`, pick from by index or test with `in`."""

    def __getitem__(self, at: int) -> Other:
        return self._viewer._at(int(self._row_at(at)))

    def __iter__(self) -> Iterator[Other]:
        return map(self.__getitem__, range(self._count))

    def __contains__(self, other: Other | None) -> bool:
        if other is None:
            return False
        cell = search(self._s, self._start, self._count, other.id)
        return cell < self._start + self._count and bool(self._s.neighbors[cell] == other.id)


@struct
class Links(_Cells):
    """Links in order of their far ends' ids, to loop over, count with `len` or pick from by index."""

    _kind: int
    _incoming: bool

    def __getitem__(self, at: int) -> Link:
        viewer, far = self._viewer, int(self._row_at(at))
        source, target = (far, viewer._row) if self._incoming else (viewer._row, far)
        return Link(self._s, viewer._worker, viewer._symbols, self._kind, source, target, far)

    def __iter__(self) -> Iterator[Link]:
        return map(self.__getitem__, range(self._count))


@struct
class Linking(Other):
    """The members that every entity's handle has in a world with links."""

    _s: LinkColumns

    @property
    def degree(self) -> int:
        """How many links it has, of all kinds and both directions."""
        count = 0
        for which in range(self._s.adjacency.shape[1]):
            count += count_living(self._s, self._valid_row, which)
        return count

    def _cells(self, kind: int, incoming: bool) -> tuple[int, int]:
        which = self._s.list_of[kind, INCOMING if incoming else OUTGOING]
        count, listed = count_living(self._s, self._valid_row, which), self._s.adjacency[self._row, which]
        if self._s.live:
            listed.shared = True
        return int(listed.start), count

    def linked(self, kind: str, incoming: bool = False) -> Linked:
        """Those that it links to or, with `incoming`, those that link to it, as they are now."""
        start, count = self._cells(meaning(self._symbols, "kind of link", kind), incoming)
        return Linked(self._s, self, start, count)

    def links(self, kind: str, incoming: bool = False) -> Links:
        """The same as links, each with its `other` end and its `traits`."""
        number = meaning(self._symbols, "kind of link", kind)
        start, count = self._cells(number, incoming)
        return Links(self._s, self, start, count, number, incoming)

    def _toward(self, kind: int, other: Other) -> Link:
        far = other._valid_row
        return Link(self._s, self._worker, self._symbols, kind, self._row, far, far)

    def link_with(self, kind: str, other: Other) -> Link | None:
        """Its link to another, or None if there is none."""
        number = meaning(self._symbols, "kind of link", kind)
        if find_link(self._s, number, self._row, other._valid_row) == NO_CELL:
            return None
        return self._toward(number, other)

    def _request(self, change: int, other: Other) -> None:
        s = self._s
        if s.live:
            _change(s, change, self._row, other._valid_row)
        elif self._row == s.turn[self._worker, Turn.ROW]:
            way = meaning(self._symbols, "request", "changing links")
            Deferred(s, self._row, self._worker).do(other._valid_row, way, change)
        else:
            raise ValueError("another's links are read-only here; give the phase an `order`")

    def link(self, kind: str, other: Other) -> Link:
        """Link it to another, unless it is: at once in live code, and otherwise once everyone has thought."""
        if other._valid_row == self._row:
            raise ValueError("an entity can't be linked to itself")
        if not (self.alive and other.alive):
            raise ValueError("the dead can't be linked")
        number = meaning(self._symbols, "kind of link", kind)
        self._request(number, other)
        return self._toward(number, other)

    def unlink(self, kind: str, other: Other) -> None:
        """Cut its link to another, if there is one. This takes effect when `link` would."""
        self._request(~meaning(self._symbols, "kind of link", kind), other)


mark_calls(Linking)
