"""Users' functions, as they travel to workers that have none of the user's files.

What travels is pickled, and is never stored.
"""

import dis
import hashlib
import io
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pkgutil import resolve_name as look_up
from types import CodeType, FunctionType, ModuleType, UnionType
from typing import Any

import cloudpickle
import numpy as np
from pydantic import BaseModel

from animat.behaviors.functions import Behavior
from animat.behaviors.inspection import read_code
from animat.behaviors.origins import INSTALLED
from animat.behaviors.pickling import Pickler
from animat.core.columns import Columns
from animat.core.errors import AnimatError
from animat.core.jit import is_exposed
from animat.runtime.plugin import Plugin


def _is_own(name: str | None) -> bool:
    """Whether a module is the user's own, and so can't be counted on to be installed elsewhere."""
    module = sys.modules.get(name or "")
    if module is None or name == "__main__":
        return (name or "").partition(".")[0] not in sys.stdlib_module_names
    place = getattr(module, "__dict__", {}).get("__file__") or next(
        iter(vars(module).get("__path__", ())), ""
    )
    return _is_own_place(str(name), str(place))


def _is_own_place(name: str, place: str) -> bool:
    root = name.partition(".")[0]
    foreign = root == "animat" or root in sys.stdlib_module_names or place.endswith((".so", ".pyd"))
    # On a cluster, libraries often come from further such folders.
    installed = place.startswith(INSTALLED) or "site-packages" in place or "dist-packages" in place
    return bool(place) and not foreign and not installed


def _contents(owner: Any) -> dict[str, Any]:
    """What a module or a class defines, without Python's own bookkeeping."""
    return {k: v for k, v in vars(owner).items() if not k.startswith("__") or isinstance(v, FunctionType)}


def _imports(code: CodeType, package: str | None) -> Iterator[str]:
    """The user's modules that a function imports only once it runs."""
    steps = list(dis.get_instructions(code))
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(Exception):  # it will fail in the run too, and be reported there
                name = resolve_name("." * level.argval + step.argval, package)
                spec = find_spec(root := name.partition(".")[0])
                if spec and _is_own_place(
                    root, spec.origin or next(iter(spec.submodule_search_locations or ()))
                ):
                    __import__(name, fromlist=names.argval)
                    yield from {root, name}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)


class CodeHasher:
    """Hashes all the user's code and data that a function reaches, apart from comments and line numbers."""

    def __init__(self) -> None:
        self.imported: dict[str, ModuleType] = {}
        self._known: dict[int, tuple[Any, str]] = {}
        self._homes: set[str] = set()

    def digest(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            parts = [
                each if type(each) is bytes else self.digest(each).encode() for each in self._parts(value)
            ]
            self._known[id(value)] = value, hashlib.sha256(b"\0".join(parts)).hexdigest()
        return self._known[id(value)][1]

    def digest_plugin(self, plugin: type[Plugin]) -> str:
        self._homes.add(plugin.__module__.partition(".")[0])
        return self.digest(plugin)

    def _reads(self, module: str | None) -> bool:
        return _is_own(module) or (module or "").partition(".")[0] in self._homes

    def _parts(self, value: Any) -> list[Any]:
        match value:
            case Behavior():
                if isinstance(value.function, FunctionType):
                    self._homes |= {(value.function.__module__ or "").partition(".")[0]} - {"animat"}
                return [value.name, value.function]
            case FunctionType() if self._reads(value.__module__):
                reading, scope = read_code(value.__code__, value.__code__.co_filename), value.__globals__
                late = {
                    n: import_module(n) for n in sorted(_imports(value.__code__, scope.get("__package__")))
                }
                self.imported |= late
                used = [scope[name] for name in reading.globals if name in scope and name != "__file__"]
                return [
                    reading.digest,
                    used,
                    late,
                    value.__defaults__,
                    value.__kwdefaults__,
                    value.__closure__,
                ]
            case ModuleType():
                return [_contents(value) if self._reads(value.__name__) else value.__name__]
            case type() if issubclass(value, Columns):  # the rest of it is derived, some only when needed
                return [value.__name__, repr((value.columns, value.scalars))]
            case type() if self._reads(value.__module__):
                fields = value.model_fields if issubclass(value, BaseModel) else {}
                keys = [(name, f.annotation, f.default, f.default_factory) for name, f in fields.items()]
                return [value.__name__, value.__bases__, _contents(value), *keys]
            case type() | FunctionType():
                return [value.__module__, value.__qualname__]
            case bytes():
                return [value]
            case np.ndarray():
                return [
                    str(value.dtype),
                    value.shape,
                    value.tolist() if value.dtype.hasobject else value.tobytes(),
                ]
            case set() | frozenset():
                return sorted(map(self.digest, value))
            case list() | tuple():
                return [type(value), *value]
            case dict():
                return [type(value), *value.items()]
            case UnionType():
                return [value.__args__]
        for inner in ("py_func", "__wrapped__", "fget", "cell_contents"):
            with suppress(Exception):
                return [getattr(value, inner)]
        try:
            recipe = value.__reduce_ex__(4)
            return [list(each) if isinstance(each, Iterator) else each for each in recipe]
        except Exception:
            return [type(value)]


def import_path(value: Any) -> str | None:
    """Where another process can import a class or a function, if it can."""
    with suppress(ImportError, AttributeError, ValueError):
        path = f"{value.__module__}:{value.__qualname__}"
        if value.__module__ != "__main__" and look_up(path) is value:
            return path
    return None


class _Pickler(Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Workers import plugins, and a copy of one's classes or compiled functions would be unknown to Numba.
        of_plugin = is_exposed(value) or (isinstance(value, type) and issubclass(value, Plugin | Columns))
        if of_plugin and _is_own(value.__module__) and (path := import_path(value)):
            return look_up, (path,)
        # Made first and filled later, since modules may import each other.
        if isinstance(value, ModuleType) and _is_own(value.__name__):
            known = {name: vars(value)[name] for name in ("__file__", "__package__") if name in vars(value)}
            return ModuleType, (value.__name__,), _contents(value) | known
        return super().reducer_override(value)


def pack(functions: Mapping[str, Behavior]) -> tuple[bytes, dict[str, str]]:
    """The functions, with all that they use of the user's own modules, and a hash of each."""
    own = {name for name in list(sys.modules) if sys.modules[name] is not None and _is_own(name)}
    modules = [sys.modules[name] for name in own - cloudpickle.list_registry_pickle_by_value()]
    modules = [each for each in modules if isinstance(each, ModuleType) and each.__name__ in own]
    hasher, packed = CodeHasher(), io.BytesIO()
    try:
        digests = {name: hasher.digest(each) for name, each in functions.items()}
        modules = list({*modules, *hasher.imported.values()})
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        _Pickler(packed).dump((dict(functions), hasher.imported))
    except Exception as error:
        raise AnimatError(
            f"something that {', '.join(functions)} use can't be sent to workers: {error}; "
            "make it inside the function, or leave it out"
        ) from None
    finally:
        for module in modules:
            with suppress(ValueError):
                cloudpickle.unregister_pickle_by_value(module)
    return packed.getvalue(), digests


def unpack(packed: bytes) -> dict[str, Behavior]:
    """Each call gives fresh globals, so that no run sees what another left in them."""
    functions, imported = cloudpickle.loads(packed)
    for name, module in imported.items():
        _install(name, module)
    return functions


def _install(name: str, module: ModuleType) -> None:
    sys.modules[name] = module
    for inner in vars(module).values():
        if isinstance(inner, ModuleType) and inner.__name__.rpartition(".")[0] == name:
            _install(inner.__name__, inner)
