"""Any command as JSON, and back. Arrays are stored apart, and the JSON says where."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.model.commands import Command, command_specs
from animat.model.problems import validate
from animat.model.stimulus import Stimulus
from animat.model.values import Spec
from animat.record.contents import FORMAT
from animat.record.migrations import upgraded_input
from animat.record.snapshot import pack, unpack

ATOMS = (int, float, str, type(None))
# What JSON lacks is written as {"$tuple": [...]}, and so on.
COLLECTIONS: dict[str, Callable[[list[Any]], Any]] = {
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$Vec": lambda parts: Vec(*parts),
    "$objects": lambda items: np.array(items, object),
}

# `_encode` has met any circle first.
_to_json = json.JSONEncoder(check_circular=False).encode


@cache
def _aliases(spec: type[Spec]) -> dict[str, str]:
    return {name: field.alias for name, field in spec.model_fields.items() if field.alias}


class Codec:
    """`put` stores bytes and says where they start; `get` takes that and their length."""

    def __init__(self, put: Callable[[bytes], int], get: Callable[[int, int], bytes]) -> None:
        self._put, self._get = put, get
        # A command is stored under its verb, spelled as in "SetTile".
        self._specs = {verb.title().replace("_", ""): spec for verb, spec in command_specs().items()}
        self._names = {spec: name for name, spec in self._specs.items()}

    def encode(self, stamp: dict[str, int], command: Command) -> str:
        name = self._names[type(command)]
        try:
            return _to_json({**stamp, "do": name, "with": self._spec(command), "format": FORMAT})
        except (TypeError, ValueError, RecursionError) as error:
            cause = "something that contains itself" if isinstance(error, RecursionError) else error
            words = ", ".join(f"{key} {each}" for key, each in vars(command).items() if isinstance(each, str))
            raise AnimatError(
                f"could not record {name}{words and f' ({words})'}: it carries {cause}, "
                "and only plain data can be recorded"
            ) from None

    def decode(self, entry: dict[str, Any]) -> Command:
        return validate(self._specs[entry["do"]], upgraded_input(entry, self._decode(entry["with"])))

    def _spec(self, spec: Spec) -> dict[str, Any]:
        aliases, given = _aliases(type(spec)), spec.model_fields_set
        values = vars(spec) | extra if (extra := spec.model_extra) else vars(spec)
        return {
            aliases.get(name, name): each if isinstance(each, ATOMS) else self._encode(each)
            for name, each in values.items()
            if name in given
        }

    def _encode(self, value: Any) -> Any:
        if isinstance(value, ATOMS):
            return value
        if isinstance(value, np.generic):
            return self._encode(float(value) if isinstance(value, np.floating) else value.item())
        for kind in (Vec, tuple, set, frozenset):
            if isinstance(value, kind):
                return {f"${kind.__name__}": [*map(self._encode, value)]}
        if isinstance(value, list):
            return [*map(self._encode, value)]
        if isinstance(value, Stimulus):
            return {"$Stimulus": {name: self._encode(each) for name, each in vars(value).items()}}
        if isinstance(value, Spec):
            return self._spec(value)
        if isinstance(value, Mapping):
            if all(isinstance(key, str) and not key.startswith("$") for key in value):
                return {key: self._encode(each) for key, each in value.items()}
            return {"$dict": [self._encode(list(pair)) for pair in value.items()]}
        if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
            return [*map(self._encode, value)]
        if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
            return self._array(np.asarray(value))
        raise TypeError(f"a {type(value).__name__}")

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        if array.dtype.kind not in "biufU":
            return {"$objects": self._encode(array.tolist())}
        packed = b"".join(pack([memoryview(array.tobytes())]))
        return {"$array": [array.dtype.str, array.shape, self._put(packed), len(packed)]}

    def _decode(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return [*map(self._decode, stored)]
        if not isinstance(stored, dict):
            return stored
        decoded = {key: self._decode(each) for key, each in stored.items()}
        match [*decoded.items()]:
            case [("$array", (dtype, shape, start, length))]:
                return np.frombuffer(unpack(self._get(start, length)), dtype).reshape(shape).copy()
            case [("$Stimulus", fields)]:
                return Stimulus(**fields)
            case [(tag, items)] if tag in COLLECTIONS:
                return COLLECTIONS[tag](items)
        return decoded
