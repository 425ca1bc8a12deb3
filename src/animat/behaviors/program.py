"""A user's function with all that it reaches: helpers, constants and names.

Compiled code freezes all of these, so they are what its cache key is made from.
"""

import builtins
import dis
import hashlib
import sys
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from animat.behaviors.functions import Behavior, Interaction
from animat.core.jit import Callee, expose
from animat.core.vec import Vec

# Numba implements these itself, and the cache is keyed on their versions.
LIBRARIES = frozenset({"animat", "numba", "numpy", *sys.stdlib_module_names})
# What the first argument of each of these methods names.
TAKES_NAME = {
    "seen": "template",
    "nearest": "template",
    "is_a": "template",
    "need": "need",
    "change_need": "need",
    **dict.fromkeys(("smell", "gradient", "hear", "emit", "is_of"), "stimulus"),
}
HAS_ATTRIBUTES = {"layers": "tile layer", "traits": "trait", "params": "param"}


class Mention(NamedTuple):
    what: str
    name: str
    file: str
    line: int


class Reading(NamedTuple):
    digest: bytes
    globals: tuple[str, ...]
    words: frozenset[str]
    mentions: tuple[Mention, ...]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _strings(constant: Any) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, tuple | frozenset | list | set | dict):
        for each in constant:
            yield from _strings(each)


def _spelled(constant: Any) -> Any:
    """A constant in a form whose `repr` is the same in every process."""
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return constant.co_name if isinstance(constant, CodeType) else constant


@lru_cache(maxsize=512)
def _read(function_code: CodeType, file: str) -> Reading:
    digest, names, words, mentions = hashlib.sha256(), dict[str, None](), set[str](), []
    for code in _nested(function_code):
        shape = code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, code.co_kwonlyargcount
        digest.update(
            code.co_code + code.co_exceptiontable + repr((shape, [*map(_spelled, code.co_consts)])).encode()
        )
        words.update(code.co_names, _strings(code.co_consts))
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        names |= {step.argval: None for step in steps if step.opname == "LOAD_GLOBAL"}
        for before, step in pairwise(steps):
            if before.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.positions and step.positions.lineno:
                table = {"LOAD_CONST": TAKES_NAME, "LOAD_ATTR": HAS_ATTRIBUTES, "STORE_ATTR": HAS_ATTRIBUTES}
                what = table.get(step.opname, {}).get(before.argval)
                if what and isinstance(step.argval, str):
                    mentions.append(Mention(what, step.argval, file, step.positions.lineno))
    return Reading(digest.digest(), tuple(names), frozenset(words), tuple(mentions))


def _is_users(value: Any) -> bool:
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
    source = getattr(value, "__file__", None) or getattr(getattr(value, "__code__", None), "co_filename", "")
    root = module.partition(".")[0]
    if root not in LIBRARIES or module.startswith("animat.examples"):
        return True
    # A user's own file may share its name with a standard module.
    return (
        root in sys.stdlib_module_names and source.endswith(".py") and not source.startswith(sys.base_prefix)
    )


class Program:
    """Holds a copy of a function in which every global and helper is fixed as it is now."""

    def __init__(self, behavior: Behavior) -> None:
        self.behavior = behavior
        self.words: set[str] = set()
        self.mentions: list[Mention] = []
        self.interactions: dict[str, Interaction] = {}
        self.recursive: FunctionType | None = None
        self._digest = hashlib.sha256()
        self._copies: dict[FunctionType, FunctionType | None] = {}
        self._entry = self._copy(behavior.function)
        self.fingerprint = self._digest.hexdigest()

    @property
    def codes(self) -> set[CodeType]:
        return {function.__code__ for function in self._copies}

    def compilable(self) -> FunctionType:
        """The copy, made known to the compiler."""
        for copy in filter(None, self._copies.values()):
            callee = Callee(copy, guarded=True, inline=copy is self._entry)
            expose(copy, callee.signature, callee.lower)
        return self._entry

    def _copy(self, function: FunctionType) -> FunctionType:
        if function in self._copies:
            self._digest.update(b"again %d" % list(self._copies).index(function))
            if self._copies[function] is None:
                self.recursive = function
            return self._copies[function] or function
        self._copies[function] = None
        reading = _read(function.__code__, function.__code__.co_filename)
        self._digest.update(reading.digest)
        self.words |= reading.words
        self.mentions += reading.mentions
        scope = dict[str, Any](__name__=__name__, __builtins__=vars(builtins))
        for name in reading.globals:
            self._digest.update(name.encode() if name in function.__globals__ else b"built in")
            if name in function.__globals__:
                scope[name] = self._fix(function.__globals__[name], reading.words)
        defaults = self._fix(function.__defaults__, reading.words)
        cells = tuple(
            CellType(self._fix(_contents(cell), reading.words)) for cell in function.__closure__ or ()
        )
        copy = FunctionType(function.__code__, scope, function.__name__, defaults, cells)
        copy.__kwdefaults__ = {
            k: self._fix(v, reading.words) for k, v in (function.__kwdefaults__ or {}).items()
        }
        self._copies[function] = copy
        return copy

    def _fix(self, value: Any, words: frozenset[str], within: tuple[ModuleType, ...] = ()) -> Any:
        if isinstance(value, Interaction):
            self.interactions[value.name] = value
            value = value.name
        elif isinstance(value, Behavior):
            return self._copy(value.function)
        elif hasattr(type(value), "get_call_template"):  # compiled by the user with Numba
            value = value.py_func
        if isinstance(value, FunctionType) and _is_users(value):
            return self._copy(value)
        if isinstance(value, ModuleType) and _is_users(value) and value not in within:
            module = ModuleType(value.__name__)
            for name in sorted(words & vars(value).keys()):
                self._digest.update(name.encode())
                setattr(module, name, self._fix(getattr(value, name), words, (*within, value)))
            return module
        if type(value) is tuple:
            self._digest.update(b"tuple %d" % len(value))
            return tuple(self._fix(each, words) for each in value)
        self.words.update(_strings(value))
        self._digest.update(hashlib.sha256(_identity(value)).digest())
        return value


def _contents(cell: CellType) -> Any:
    return None if cell == CellType() else cell.cell_contents


def _identity(value: Any) -> bytes:
    """All of a constant that compiled code could see."""
    if isinstance(value, np.ndarray | np.generic):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, tuple):
        return repr(getattr(value, "_fields", ())).encode() + b",".join(map(_identity, value))
    if isinstance(value, Enum):
        return repr(value).encode() + _identity(type(value))
    if isinstance(value, type) and issubclass(value, Enum):
        return repr(list(value)).encode()
    if value is None or isinstance(value, int | float | complex | str | bytes | range | slice | Vec):
        return repr(value).encode()
    named = value if hasattr(value, "__name__") else type(value)
    shape = getattr(named, "_fields", ()), getattr(named, "_field_defaults", ())
    return repr((getattr(named, "__module__", ""), named.__name__, shape)).encode()
