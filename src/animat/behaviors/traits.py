"""Builds the classes behind `me.traits`, `me.params`, `tile.layers` and the like, a property a name."""

from functools import cache
from types import SimpleNamespace
from typing import Any, NoReturn

from animat.behaviors.arrays import fill, shaper
from animat.behaviors.lint import GO_LIVE_OR_RULE, OWN_TILE_ONLY
from animat.behaviors.modes import classes_of_mode
from animat.behaviors.names import SymbolTable, TraitShape, Vocabulary, meaning, position, symbol_table_class
from animat.behaviors.other import Other, offer_members
from animat.behaviors.params import PARAMS_FIX
from animat.behaviors.turns import Turns
from animat.body.births import inherit_objects
from animat.compiler.constants import frozen
from animat.core import readonly
from animat.core.columns import Array
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.errors import UnknownName
from animat.core.jit import inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.model.data import encode
from animat.model.domains import PYTHON_ONLY, Domain, TraitType
from animat.model.globals import GlobalValues
from animat.model.object_traits import OrderedSet, fresh
from animat.space.layers import LayerCopies

BY_INTERACTION = "give its phase an `order`, or do it in an @animat.interaction"


@inlined
def _vector_in(column: Any, row: int, slot: int) -> Vec:
    return Vec(float(column[row, slot]), float(column[row, slot + 1]), float(column[row, slot + 2]))


@struct
class _TraitView:
    _s: Turns
    _row: int
    _worker: int
    _symbols: SymbolTable


@struct
class _Own(_TraitView):
    def _get(self, name: str, part: int) -> float:
        return float(self._s.own[self._row, meaning(self._symbols, "trait", name) + part])

    def _set(self, name: str, part: int, value: float) -> None:
        self._s.own[self._row, meaning(self._symbols, "trait", name) + part] = value

    def _vector(self, name: str) -> Vec:
        return _vector_in(self._s.own, self._row, meaning(self._symbols, "trait", name))

    def _cells(self, name: str) -> Array:
        return self._s.own[self._row, meaning(self._symbols, "trait", name) :]


@struct
class _Shown(_TraitView):
    """In a turn nobody else thinks, so their traits need no copy."""

    def _get(self, name: str, part: int) -> float:
        s, slot = self._s, meaning(self._symbols, "trait", name) + part
        return float(s.own[self._row, slot] if s.solo else s.shown[self._row, slot])

    def _vector(self, name: str) -> Vec:
        s, slot = self._s, meaning(self._symbols, "trait", name)
        return _vector_in(s.own if s.solo else s.shown, self._row, slot)

    def _cells(self, name: str) -> Array:
        s, slot = self._s, meaning(self._symbols, "trait", name)
        return s.own[self._row, slot:] if s.solo else s.shown[self._row, slot:]


@struct
class _OfWorld(_TraitView):
    _s: GlobalValues  # type: ignore[assignment]

    def _get(self, name: str, part: int) -> float:
        return float(self._s.global_cells[meaning(self._symbols, "global", name) + part])

    def _set(self, name: str, part: int, value: float) -> None:
        self._s.global_cells[meaning(self._symbols, "global", name) + part] = value

    def _vector(self, name: str) -> Vec:
        return Vec(self._get(name, 0), self._get(name, 1), self._get(name, 2))

    def _cells(self, name: str) -> Array:
        return self._s.global_cells[meaning(self._symbols, "global", name) :]


@struct
class _OnTile:
    _s: Turns
    _x: int
    _y: int
    _exists: bool
    _is_own: bool
    _symbols: SymbolTable

    def _get(self, name: str, part: int) -> float:
        layer = meaning(self._symbols, "layer", name)
        return float(self._s.tile_data[layer, self._y, self._x]) if self._exists else 0.0

    def _set(self, name: str, part: int, value: float) -> None:
        if not self._exists:
            raise ValueError("a tile past the edge of the world can't be set; test tile.exists first")
        self._s.tile_data[meaning(self._symbols, "layer", name), self._y, self._x] = value


@struct
class _InTileRule(_OnTile):
    _s: LayerCopies  # type: ignore[assignment]

    def _get(self, name: str, part: int) -> float:
        s: Any = self._s
        layer = meaning(self._symbols, "layer", name)
        if self._is_own:
            return float(s.tile_data[layer, self._y, self._x])
        return float(s.tiles_before[layer, self._y, self._x]) if self._exists else 0.0

    def _set(self, name: str, part: int, value: float) -> None:
        s: Any = self._s
        if not self._is_own:
            raise ValueError(OWN_TILE_ONLY)
        s.tile_data[meaning(self._symbols, "layer", name), self._y, self._x] = value


@inlined
def _checked(value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise ValueError("a trait, a global or a tile was set to NaN or to a number outside its range")
    return value


def _accessors(trait: TraitShape) -> tuple[Any, Any]:
    name, _, choices, least, most, _ = trait
    fraction = f"{name} holds whole numbers, and was given a fraction; round it, or declare `type: float`"

    def number(view: Any) -> float:
        return view._get(name, 0)

    def set_number(view: Any, value: float) -> None:
        view._set(name, 0, _checked(value, least, most))

    def whole(view: Any) -> int:
        return int(view._get(name, 0))

    def set_whole(view: Any, value: float) -> None:
        if _checked(value, least, most) != int(value):
            raise ValueError(fraction)
        view._set(name, 0, value)

    def flag(view: Any) -> bool:
        return view._get(name, 0) != 0

    def set_flag(view: Any, value: Any) -> None:
        view._set(name, 0, 1.0 if value else 0.0)

    def category(view: Any) -> str:
        return choices[min(max(int(view._get(name, 0)), 0), len(choices) - 1)]

    def set_category(view: Any, value: str) -> None:
        view._set(name, 0, position(choices, value))

    def vector(view: Any) -> Vec:
        return view._vector(name)

    def set_vector(view: Any, value: Vec) -> None:
        _checked(abs(value.x) + abs(value.y) + abs(value.z), 0.0, most)
        view._set(name, 0, value.x)
        view._set(name, 1, value.y)
        view._set(name, 2, value.z)

    def entity(view: Any) -> Other | None:
        row = living_row(view._s, int(view._get(name, 0)))
        return None if row == NO_ROW else view._symbols.Handle(view._s, row, view._worker, view._symbols)

    def set_entity(view: Any, value: Other | None) -> None:
        view._set(name, 0, NOBODY if value is None else value.id)

    return {
        TraitType.NUMBER: (number, set_number),
        TraitType.WHOLE: (whole, set_whole),
        TraitType.FLAG: (flag, set_flag),
        TraitType.CATEGORY: (category, set_category),
        TraitType.VECTOR: (vector, set_vector),
        TraitType.ENTITY: (entity, set_entity),
    }[trait.type]


def _array_accessors(trait: TraitShape, fix: str) -> tuple[Any, Any]:
    name, shape = trait.name, trait.shape
    shaped = shaper(shape, f"here, the array {name}", fix)
    misfit = f"{name} takes an array of shape {shape}, and was given another; to fill it, set {name}[:]"

    def array(view: Any) -> Array:
        return shaped(view._cells(name))

    def set_array(view: Any, value: Any) -> None:
        if not fill(view._cells(name), shape, value):
            raise ValueError(misfit)

    return array, set_array


def _global_object_accessors(trait: TraitShape, fix: str) -> tuple[Any, Any]:
    def value(view: Any) -> Any:
        held = view._s.global_objects[trait.name]
        return readonly.frozen(held, f"here, the global {trait.name}", fix) if fix else held

    def set_value(view: Any, given: Any) -> None:
        view._s.global_objects[trait.name] = fresh(Domain(trait.type).check(encode(given)), OrderedSet)

    return value, set_value


def _object_accessors(trait: TraitShape) -> tuple[Any, Any]:
    """For what only uncompiled behaviors can reach."""
    name, domain = trait.name, Domain(trait.type)

    def value(view: Any) -> Any:
        inherit_objects(view._s)
        object_traits, who = view._s.object_traits, int(view._s.id[view._row])
        if trait.type is TraitType.AGENT_ORDER:
            return object_traits.agent_order()
        if isinstance(view, _Own):
            return object_traits.draft(who, name, domain)
        return readonly.frozen(object_traits.shown(who, name, domain), f"another's {name}", BY_INTERACTION)

    def set_value(view: Any, given: Any) -> None:
        inherit_objects(view._s)
        view._s.object_traits.redraft(int(view._s.id[view._row]), name, domain, given)

    return value, set_value


def _param(name: str, kind: Any) -> property:
    return property(lambda view: kind(meaning(view._symbols, "param", name)))


def _constant(value: Any) -> property:
    return property(lambda view: value)


def _view(title: str, base: type, what: str, members: dict[str, property], fix: str = "") -> type:
    """With a `fix`, its members are read-only."""

    def missing(view: Any, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise UnknownName(what, name, members)

    refusal = f"this {what} is read-only here; {fix}"

    def refuse(view: Any, value: Any) -> None:
        raise AttributeError(refusal)

    refuse.refusal = refusal  # type: ignore[attr-defined]
    if fix:
        members = {name: each.setter(refuse) for name, each in members.items()}
    return struct(type(title, (base,), {**members, "__getattr__": missing}))


def _values(title: str, base: type, what: str, shapes: tuple[TraitShape, ...], fix: str = "") -> type:
    """The view of some traits, globals or layers."""

    def accessors(trait: TraitShape) -> tuple[Any, Any]:
        if trait.type in PYTHON_ONLY:
            return _global_object_accessors(trait, fix) if base is _OfWorld else _object_accessors(trait)
        return _array_accessors(trait, fix) if trait.shape else _accessors(trait)

    return _view(title, base, what, {each.name: property(*accessors(each)) for each in shapes}, fix)


@cache
def symbol_table_for(vocabulary: Vocabulary) -> type[SymbolTable]:
    offer_members(vocabulary.mixins)
    shared = "" if vocabulary.live else GO_LIVE_OR_RULE
    on_tile, tiles_fix = (_InTileRule, "") if vocabulary.on_tiles else (_OnTile, shared)
    params = {name: _param(name, kind) for name, kind in vocabulary.params}
    is_compiled = bool(vocabulary.words)
    params |= {
        name: _constant(frozen(value) if is_compiled else value) for name, value in vocabulary.constants
    }
    views = SimpleNamespace(
        **classes_of_mode(live=vocabulary.live),
        OwnTraits=_values("OwnTraits", _Own, "trait", vocabulary.traits),
        ShownTraits=_values("ShownTraits", _Shown, "trait", vocabulary.traits, BY_INTERACTION),
        Globals=_values("Globals", _OfWorld, "global", vocabulary.globals, shared),
        TileLayers=_values("TileLayers", on_tile, "tile layer", vocabulary.layers, tiles_fix),
        Params=_view("Params", _TraitView, "param", params, PARAMS_FIX),
    )
    return symbol_table_class(vocabulary, views)
