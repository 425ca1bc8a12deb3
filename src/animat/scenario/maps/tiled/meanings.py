"""What the names, classes and custom properties in a Tiled map mean to a scenario.

A map is usually made for some game, so what has no meaning here is noted and skipped, never refused.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher

from animat.core.errors import AnimatError
from animat.model.maps import DOOR, Entry, MapSpec, Value
from animat.scenario.maps.canvas import Canvas, blamed_on, of_ground
from animat.space.layers import BLOCKING, DEFAULTS, WALL_PARTS, TileLayer, as_array, built_in

WALL_WORDS = ("wall", "walls", "solid", "collision", "collisions", "collides", "obstacle", "obstacles")
FLAGS = {"true": True, "yes": True, "false": False, "no": False}
HEX_LAYERS = ("hex_column", "hex_row")
LONGEST_WORD = 100  # as an array of text, a layer takes its longest word's room on every tile

# None is a wall property that is false: it makes no wall, and leaves alone any that is there.
Values = Mapping[str, Value | None]


class Meanings:
    def __init__(self, spec: MapSpec, templates: Collection[str], reserved: Collection[str]) -> None:
        trial = Canvas(1, 1)
        for key, entry in spec.legend.items():
            with blamed_on(f"the legend for {key!r}"):
                trial.paint(..., of_ground(entry))
        self._ids = {key: entry for key, entry in spec.legend.items() if key.isdecimal()}
        self._names: dict[str, Entry] = {word: {"solid": True} for word in WALL_WORDS}
        if DOOR not in map(_folded, templates):
            self._names |= {word: {DOOR: DOOR} for word in (DOOR, "doors")}
        self._names |= {_folded(key): entry for key, entry in spec.legend.items() if key not in self._ids}
        self._renames = {_folded(name): new for name, new in spec.properties.items()}
        self._templates, self._reserved = templates, reserved
        self._own_layers = {"terrain"}
        self._strangers = Counter[str]()
        self._unfit: dict[str, str] = {}

    def knows(self, name: str) -> bool:
        return _folded(name) in self._names

    def ignores(self, name: str) -> bool:
        return self._names.get(_folded(name)) == {}

    def of_name(self, name: str) -> Entry:
        return self._names.get(_folded(name), {})

    def of_id(self, gid: int) -> Entry:
        return self._ids.get(str(gid), {})

    def renamed(self, properties: Entry) -> Entry:
        """Properties by the names that the scenario reads them by."""
        kept = {name: value for name, value in properties.items() if _folded(name) not in self._renames}
        for name, value in properties.items():
            if new := self._renames.get(_folded(name)):
                kept[new] = value
        return kept

    def of_properties(self, properties: Entry, only: Collection[str] | None = None) -> Values:
        """The values that properties give to tile layers, or to some built-in ones, and what they spawn."""
        found: dict[str, Value | None] = {}
        for given, value in properties.items():
            folded = "solid" if _folded(given) in WALL_WORDS else _folded(given)
            name = folded if folded in DEFAULTS else given
            if only is not None and name not in only:
                continue
            if name == "spawn":
                found |= {name: template} if (template := self.spawned(value)) else {}
                continue
            try:
                fit = _built_in(name, value) if name in DEFAULTS else self._own(name, value)
            except AnimatError as error:
                self._unfit.setdefault(given, str(error))
            else:
                found[name] = (found.get(name) or fit or None) if name in BLOCKING else fit
        return found

    def spawned(self, value: Value) -> str | None:
        """The template that a `spawn` property names."""
        if not isinstance(value, str):
            self._unfit.setdefault("spawn", f"spawn must be a template's name, not {value!r}")
        elif template := self.template(value):
            return template
        elif value and not self.knows(value):
            self.skip(value)
        return None

    def template(self, name: str) -> str | None:
        """The template of this name, if there is one. What looks like a slip for one is refused."""
        if name in self._templates:
            return name
        if name and name not in self._strangers and not self.knows(name):
            for template in self._templates:
                if _is_slip(name, template):
                    raise AnimatError(
                        f"unknown template {name!r}; did you mean {template!r}? "
                        f"If so, put `{name}: {{spawn: {template}}}` in the legend; if not, `{name}: {{}}`"
                    )
        return None

    def skip(self, kind: str) -> None:
        self._strangers[kind] += 1

    def skipped(self) -> list[str]:
        classes = ", ".join(f"{kind!r} ({count:,})" for kind, count in sorted(self._strangers.items()))
        properties = [f"the property {name!r}: {cause}" for name, cause in self._unfit.items()]
        return [f"objects of classes that are no templates: {classes}"] * bool(classes) + properties

    def unify(self, entries: Iterable[Entry]) -> list[TileLayer]:
        """The layers that properties make. Where one has values of several kinds, all take the widest."""
        holders: dict[str, list[Entry]] = {}
        for entry in entries:
            for name in filter(self._own_layers.__contains__, of_ground(entry)):
                holders.setdefault(name, []).append(entry)
        layers = []
        for name, listed in holders.items():
            kinds = {type(entry[name]) for entry in listed}
            layers.append(
                TileLayer(name, "category" if str in kinds else "flag" if kinds == {bool} else "number")
            )
            for entry in listed if str in kinds else ():
                if not isinstance(value := entry[name], str):
                    entry[name] = str(value).lower().removesuffix(".0")
        return layers

    def _own(self, name: str, value: Value) -> Value:
        if not name or name in self._reserved:
            raise AnimatError("a layer can't have this name")
        if isinstance(value, str) and len(value) > LONGEST_WORD:
            raise AnimatError(f"a layer takes text of at most {LONGEST_WORD} characters")
        if isinstance(value, float) and not math.isfinite(value):
            raise AnimatError(f"a layer takes finite numbers, not {value}")
        self._own_layers.add(name)
        return value


def merged(*sources: Values) -> Values:
    """Later values override earlier ones, but no property undoes the legend's opening of a wall."""
    found: dict[str, Value | None] = {}
    for source in sources:
        found |= {name: v for name, v in source.items() if v is not None or found.get(name, True)}
    return found


def settled(values: Values) -> Entry:
    """What to paint."""
    if "solid" in values:
        values = merged(dict.fromkeys(WALL_PARTS, values["solid"]), values)
    return {name: value for name, value in values.items() if value is not None and name != "solid"}


def parsed(value: Value) -> Value:
    """Text as the number or flag that it spells, since text is a property's default type."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        return float(value)
    return FLAGS.get(_folded(value), value)


def _built_in(name: str, given: Value) -> Value:
    value = parsed(given)
    if isinstance(value, bool) and name not in BLOCKING:
        raise AnimatError(f"{name} must be a number, not {str(value).lower()}")
    return built_in(name, as_array(name, value)).item()


def _folded(name: str) -> str:
    return "_".join(name.casefold().split())


def _is_slip(name: str, template: str) -> bool:
    """Whether they differ by case, punctuation or about one letter in four, though not the first."""
    a, b = ("".join(filter(str.isalnum, each.casefold())) for each in (name, template))
    return a[:1] == b[:1] and abs(len(a) - len(b)) <= 1 and SequenceMatcher(None, a, b).ratio() >= 0.75
