"""Builds the classes behind `me.traits`, `me.params`, `tile.layers` and the like, a property a name."""

from functools import cache
from types import SimpleNamespace
from typing import Any, NoReturn

from animat.behaviors.modes import classes_of_mode
from animat.behaviors.names import SymbolTable, TraitShape, Vocabulary, meaning, position, symbol_table_class
from animat.behaviors.other import Other
from animat.behaviors.turns import Turns
from animat.compiler.constants import frozen
from animat.core import readonly
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.errors import UnknownName
from animat.core.jit import inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.model.domains import PYTHON_ONLY, Domain, TraitType

BY_INTERACTION = "change it in an @animat.interaction, and ask for that with me.do"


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


@struct
class _Shown(_TraitView):
    def _get(self, name: str, part: int) -> float:
        return float(self._s.shown[self._row, meaning(self._symbols, "trait", name) + part])


@struct
class _OnTile:
    _s: Turns
    _x: int
    _y: int
    _symbols: SymbolTable

    def _get(self, name: str, part: int) -> float:
        return float(self._s.tile_data[meaning(self._symbols, "layer", name), self._y, self._x])

    def _set(self, name: str, part: int, value: float) -> None:
        if not self._s.live:
            raise ValueError("only an interaction may change a tile; ask for one with me.do")
        self._s.tile_data[meaning(self._symbols, "layer", name), self._y, self._x] = value


@inlined
def _checked(value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise ValueError("a trait or a tile was set to NaN or to a number outside its range")
    return value


def _accessors(trait: TraitShape) -> tuple[Any, Any]:
    name, _, choices, least, most = trait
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
        return Vec(view._get(name, 0), view._get(name, 1), view._get(name, 2))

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


def _object_accessors(trait: TraitShape) -> tuple[Any, Any]:
    """For what only uncompiled behaviors can reach."""
    name, domain = trait.name, Domain(trait.type)

    def value(view: Any) -> Any:
        object_traits, who = view._s.object_traits, int(view._s.id[view._row])
        if trait.type is TraitType.AGENT_ORDER:
            return object_traits.agent_order()
        if isinstance(view, _Own):
            return object_traits.draft(who, name, domain)
        return readonly.frozen(object_traits.shown(who, name, domain), f"another's {name}", BY_INTERACTION)

    def set_value(view: Any, given: Any) -> None:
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

    if fix:
        members = {name: each.setter(refuse) for name, each in members.items()}
    return struct(type(title, (base,), {**members, "__getattr__": missing}))


@cache
def symbol_table_for(vocabulary: Vocabulary) -> type[SymbolTable]:
    accessors = {
        trait.name: (_object_accessors if trait.type in PYTHON_ONLY else _accessors)(trait)
        for trait in vocabulary.traits
    }
    params = {name: _param(name, kind) for name, kind in vocabulary.params}
    is_compiled = bool(vocabulary.words)
    params |= {
        name: _constant(frozen(value) if is_compiled else value) for name, value in vocabulary.constants
    }
    views = SimpleNamespace(
        **classes_of_mode(live=vocabulary.live),
        OwnTraits=_view("OwnTraits", _Own, "trait", {n: property(*pair) for n, pair in accessors.items()}),
        ShownTraits=_view(
            "ShownTraits",
            _Shown,
            "trait",
            {n: property(pair[0]) for n, pair in accessors.items()},
            BY_INTERACTION,
        ),
        TileLayers=_view(
            "TileLayers", _OnTile, "tile layer", {t.name: property(*_accessors(t)) for t in vocabulary.layers}
        ),
        Params=_view("Params", _TraitView, "param", params, "keep what changes in a trait"),
    )
    return symbol_table_class(vocabulary, views)
