"""Hashes all that compiled code can reach from a function: bytecode, constants, structs and columns.

It reads the objects in memory and not their files, so a key always describes the code that is compiled.
"""

import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from animat.core.columns import Columns

# The cache's folder is named after the versions of these libraries and the source of these modules.
LIBRARIES = frozenset({"numpy", "numba", "llvmlite"})
STANDARD = sysconfig.get_path("stdlib")
BACK_END = tuple(
    f"animat.core.{name}" for name in ("compiler", "directory", "extensions", "jit", "structs", "translation")
)
NUMBAS_OPTIONS = ("targetoptions", "locals")
ADDRESS = re.compile(r" at 0x\w+")

# By the id of an object that compiled code may call: what types and emits that call.
exposed: dict[int, tuple[Any, ...]] = {}
# By the id of an object: the object, its own text and the objects that it refers to.
Descriptions = dict[int, tuple[Any, bytes, list[Any]]]


def fingerprint(roots: list[Any], known: Descriptions) -> str:
    """`known` remembers what has been read, so that shared helpers are read once."""
    return hashlib.sha256(b"".join(_reached(roots, known))).hexdigest()


def size(root: Any, known: Descriptions) -> int:
    """Of all that it reaches, which foretells roughly how long it takes to compile."""
    return sum(map(len, _reached([root], known)))


def _reached(roots: list[Any], known: Descriptions) -> Iterator[bytes]:
    """The text of each object, with the positions in this sequence of those that it refers to."""
    queue, numbers = list[Any](), dict[int, int]()

    def linked(text: bytes, links: list[Any]) -> bytes:
        for link in links:
            if numbers.setdefault(id(link), len(queue)) == len(queue):
                queue.append(link)
        return b"%b%a" % (text, [numbers[id(link)] for link in links])

    yield linked(*_describe(roots))
    for node in queue:
        if id(node) not in known:
            known[id(node)] = node, *_describe([*_parts(node), *exposed.get(id(node), ())])
        yield linked(*known[id(node)][1:])


def _describe(parts: list[Any]) -> tuple[bytes, list[Any]]:
    links: list[Any] = []
    return _text(parts, links).encode(), links


def _text(value: Any, links: list[Any]) -> str:
    """Plain values are spelled out. Any other is added to `links`."""
    if value is None or type(value) in (str, int, float, bool, bytes):
        return repr(value)
    if type(value) in (tuple, list):
        return f"({','.join([_text(each, links) for each in value])})"
    links.append(value)
    return "@"


def _is_fixed(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package not in sys.stdlib_module_names:
        return module in BACK_END or package in LIBRARIES
    # A user's turtle.py or wave.py hides the standard module of that name.
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return not file.endswith(".py") or file.startswith(STANDARD) or hasattr(sys, "frozen")


def _parts(value: Any) -> Iterator[Any]:
    match value:
        # A state with plugins' columns is a class that the back end made.
        case FunctionType() | type() if _is_fixed(value.__module__) and not getattr(value, "core", None):
            yield value.__module__, value.__qualname__
        case FunctionType():
            yield from _function(value)
        case type():
            yield value.__name__
            yield from _class(value)
        case ModuleType():
            yield value.__name__
        case MethodType():
            yield value.__self__
        case property():
            yield value.fget, value.fset
        case np.ndarray():
            yield str(value.dtype), value.shape, value.tobytes()
        case frozenset():
            yield sorted(map(repr, value))
        case tuple():
            yield type(value), *value
        case Enum():
            yield type(value), value.name
        case int() | float() | str() if not _is_fixed(type(value).__module__):
            yield type(value), repr(value.__getnewargs__())
        case dict() | set():
            return  # only users' behaviors can read these, and `Program` hashes what they read
        case _ if hasattr(value, "__wrapped__"):
            yield type(value), value.__wrapped__, repr(getattr(value, "options", ""))
            # Given signatures, one of Numba's own functions casts to them.
            if not getattr(value, "_can_compile", True):
                yield repr(value.nopython_signatures)
            yield from (repr(getattr(value, name)) for name in NUMBAS_OPTIONS if hasattr(value, name))
        case _ if is_dataclass(value):
            yield type(value), *(getattr(value, each.name, None) for each in fields(value))
        case _:
            yield ADDRESS.sub("", repr(value)) if _is_fixed(type(value).__module__) else type(value)


def _function(function: FunctionType) -> Iterator[Any]:
    names: dict[str, None] = {}
    yield from _code(function.__code__, names)
    yield (
        function.__defaults__,
        [*(function.__kwdefaults__ or {}).items()],
        [*function.__annotations__.items()],
    )
    cells = [each.cell_contents for each in function.__closure__ or () if each != CellType()]
    yield cells
    scopes = [function.__globals__]
    for scope in scopes:
        yield [(name, scope[name]) for name in names if name in scope]
        for module in (*cells, *map(scope.get, names)):
            if isinstance(module, ModuleType) and not _is_fixed(module.__name__):
                scopes += [] if any(vars(module) is each for each in scopes) else [vars(module)]


def _code(code: CodeType, names: dict[str, None]) -> Iterator[Any]:
    names.update(dict.fromkeys(code.co_names))
    yield code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_argcount
    for constant in code.co_consts:
        yield [*_code(constant, names)] if isinstance(constant, CodeType) else constant


def _class(cls: Any) -> Iterator[Any]:
    if Enum in cls.__mro__:
        yield [(name, member.value) for name, member in cls.__members__.items()]
    elif Columns in cls.__mro__[1:]:
        yield cls.core, [*cls.slots], [(each.kind.__name__, each.role.name) for each in cls.scalars.values()]
        yield repr([(each.dtype.descr, each.shape, each.component) for each in cls.columns.values()])
    elif id(cls) in exposed:
        yield [(each.name, each.type) for each in fields(cls)]
        for base in cls.__mro__:
            yield [item for item in vars(base).items() if isinstance(item[1], FunctionType | property)]
    else:
        yield getattr(cls, "_fields", ())
