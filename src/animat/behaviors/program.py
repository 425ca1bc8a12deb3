"""A user's function with all that it reaches: helpers, constants and names.

Compiled code freezes all of these, so they are what its cache key is made from.
"""

import builtins
import hashlib
from collections.abc import Mapping
from copy import copy as duplicate
from enum import Enum
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from animat.behaviors.callsites import ProgramCalls
from animat.behaviors.functions import Behavior, Interaction
from animat.behaviors.inspection import MEMBER, Mention, read_code, strings_in
from animat.behaviors.origins import COMPOSED, is_followed, is_users, package_of
from animat.behaviors.pausing import lower_pausing
from animat.behaviors.reach import explained_functions, is_empty, reading_of
from animat.core.jit import Callee, expose, is_exposed
from animat.core.recent import Recent
from animat.core.vec import Vec

# Past this, a behavior has led into a library that won't compile anyway.
MOST_LIBRARY_FUNCTIONS = 64
# The options of `numba.njit` that change what a function gives.
NUMBA_OPTIONS = ("error_model", "fastmath")

# By the id of a behavior, which its program keeps alive, and the class of its handle.
_read: "Recent[Program]" = Recent(256)


class Program:
    """Holds a copy of a function in which helpers and interactions are ready for the compiler.

    `fingerprint` is a hash of all that, which is whole unless `keyed` is false.
    """

    def __init__(self, behavior: Behavior, handle: type = object) -> None:
        self.behavior, self.handle = behavior, handle  # the class of its first argument
        self.words: set[str] = set()
        self.mentions: list[Mention] = []
        self.interactions: dict[str, Interaction] = {}
        self.obstacles: list[tuple[str, str]] = []  # to compiling: where and what
        self.sites: list[tuple[CodeType, int]] = []  # each line of the user's code
        self.keyed = True
        self.exposed: list[Any] = []  # the compiled functions and structs that it uses, a plugin's too
        self._home = package_of(behavior.function)
        self._variables = {id(each): why for each, why in behavior.variables}
        self._library_functions = 0
        self._follows_libraries = False  # which no world has copies of
        self._is_shared = False  # see `of`
        self._callees: list[Callee] = []
        self._digest = hashlib.sha256()
        self._copies: dict[FunctionType, FunctionType | None] = {}
        self._jitted: dict[FunctionType, Any] = {}  # by its copy, the user's own `numba.njit`
        self._entry = self._copy(behavior.function, own=True)
        self.fingerprint = self._digest.hexdigest()
        self.functions = explained_functions(behavior)
        # Those that compile come first, so that their numbers follow from the fingerprint.
        order = {function: at for at, function in enumerate(self._copies)}
        self.functions.sort(key=lambda each: order.get(each, len(order)))
        self.codes = [*{id(each.__code__): each.__code__ for each in self.functions}.values()]
        self.calls = ProgramCalls(behavior.name, self.codes, proposes=behavior.proposes)

    @classmethod
    def of(cls, behavior: Behavior, handle: type) -> "Program":
        """The same as making one, but a constant behavior is read only once."""
        if not (first := _read.get((id(behavior), handle))):
            first = cls(behavior, handle)
            if not behavior.is_constant or first._follows_libraries:
                return first
            _read.put((id(behavior), handle), first)
        own = duplicate(first)
        own.words, own.exposed, own.obstacles = {*first.words}, [*first.exposed], [*first.obstacles]
        own._is_shared = True
        return own

    def first_failure(self) -> tuple[CodeType, Exception] | None:
        """After a failure to compile: the innermost function that failed, and why."""
        failed = (each for each in reversed(self._callees) if each.errors)
        return next(((each.function.__code__, each.errors[-1]) for each in failed), None)

    def compilable(self, *, pauses: bool = False) -> FunctionType:
        """The copy, made known to the compiler. If it `pauses`, it does so for a traced creature."""
        from animat.compiler.pipeline import for_users

        if self._is_shared:  # the compiler remembers each function that it has met, and its failures
            fresh = Program(self.behavior, self.handle)
            self._callees = fresh._callees
            return fresh.compilable(pauses=pauses)
        sites = {(code.co_filename, line): at for at, (code, line) in enumerate(self.sites)}
        pipeline = for_users(sites, self.calls.hook)
        for copy in filter(None, self._copies.values()):
            is_checked = not copy.__code__.co_filename.startswith(COMPOSED) and copy not in self._jitted
            callee = Callee(
                copy, guarded=True, inline=copy is self._entry, pipeline=pipeline if is_checked else None
            )
            self._callees.append(callee)
            expose(
                copy,
                callee.signature,
                lower_pausing(callee) if pauses and copy is self._entry else callee.lower,
            )
        for copy in reversed(self._jitted):
            original, twin = self._jitted[copy]
            if not original._can_compile:
                for signature in original.nopython_signatures:
                    twin.compile(signature)
                twin.disable_compile()
        return self._entry

    def _copy(self, function: FunctionType, own: bool) -> FunctionType:
        if function in self._copies:
            self._digest.update(b"again %d" % list(self._copies).index(function))
            if self._copies[function] is None:
                self._object(function.__code__, "", f"{function.__name__} calls itself")
            return self._copies[function] or function
        self._copies[function] = None
        code, reading = function.__code__, reading_of(function)
        self._digest.update(reading.digest + reading.layout)
        self.words |= reading.words
        if own:
            is_entry = function is self.behavior.function
            self.mentions += (each for each in reading.mentions if is_entry or each.what != MEMBER)
            self.sites += (
                (code, line) for line in reading.lines if not code.co_filename.startswith(COMPOSED)
            )
        if id(function) in self._variables:
            self._object(code, "", f"it runs {function.__name__}, {self._variables[id(function)]}")

        def fix(name: str, value: Any) -> Any:
            return self._fix(name, value, code, reading.words)

        scope = dict[str, Any](__name__=__name__, __builtins__=vars(builtins))
        for name in reading.globals:
            self._digest.update(name.encode() if name in function.__globals__ else b"built in")
            if name in function.__globals__:
                scope[name] = fix(name, function.__globals__[name])
        cells = tuple(
            CellType(None if is_empty(cell) else fix(name, cell.cell_contents))
            for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
        )
        copy = FunctionType(code, scope, function.__name__, fix("a default", function.__defaults__), cells)
        copy.__kwdefaults__ = {
            name: fix(name, each) for name, each in (function.__kwdefaults__ or {}).items()
        }
        self._copies[function] = copy
        return copy

    def _fix(
        self, name: str, value: Any, user: CodeType, words: frozenset[str], within: tuple[Any, ...] = ()
    ) -> Any:
        if isinstance(value, Interaction):
            self.interactions[value.name] = value
            value = value.name
        elif isinstance(value, Behavior):
            self._variables |= {id(each): why for each, why in value.variables}
            return self._copy(value.function, own=True)
        elif isinstance(value, numba.core.registry.CPUDispatcher):
            return self._jit_again(value)
        elif is_exposed(value) or is_exposed(type(value)):
            self.exposed.append(value)
        elif isinstance(value, FunctionType) and is_followed(value, self._home):
            own = is_users(value, self._home)
            self._library_functions += not own
            self._follows_libraries |= not own
            if self._library_functions <= MOST_LIBRARY_FUNCTIONS or own:
                return self._copy(value, own)
        if id(value) in self._variables:
            self._object(user, name, f"it uses {name}, {self._variables[id(value)]}")
            if not isinstance(value, ModuleType):
                return value
        if isinstance(value, ModuleType) and is_followed(value, self._home) and value not in within:
            self._follows_libraries |= not is_users(value, self._home)
            module = ModuleType(value.__name__)
            for word in sorted(words & vars(value).keys()):
                self._digest.update(word.encode())
                setattr(module, word, self._fix(word, getattr(value, word), user, words, (*within, value)))
            return module
        if type(value) is tuple:
            self._digest.update(b"tuple %d" % len(value))
            return tuple(self._fix(name, each, user, words) for each in value)
        if type(value) is dict and any(map(callable, value.values())):
            self._digest.update(_identity(list(value)))
            return {key: self._fix(name, each, user, words) for key, each in value.items()}
        self.words.update(strings_in(value))
        self.keyed &= not type(value).__module__.startswith("numba.")
        self._digest.update(hashlib.sha256(_identity(value)).digest())
        return value

    def _object(self, code: CodeType, name: str, reason: str) -> None:
        lines = (each.line for each in read_code(code, code.co_filename).uses if name in each.path)
        self.obstacles.append((f"{code.co_filename}:{next(lines, code.co_firstlineno)}", reason))

    def _jit_again(self, original: Any) -> Any:
        """The original may hold machine code for globals that have changed since."""
        options = {
            name: original.targetoptions[name] for name in NUMBA_OPTIONS if name in original.targetoptions
        }
        signatures = [] if original._can_compile else original.nopython_signatures
        self._digest.update(repr((options, original.locals, signatures)).encode())
        copy = self._copy(original.py_func, is_users(original.py_func, self._home))
        if copy not in self._jitted:
            self._jitted[copy] = (
                original,
                numba.njit(boundscheck=True, locals=original.locals, **options)(copy),
            )
        return self._jitted[copy][1]


def _identity(value: Any) -> bytes:
    """All of a constant that compiled code could see."""
    if isinstance(value, np.ndarray | np.generic):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, Mapping):
        return b"{%b}" % _identity(list(value.items()))
    if isinstance(value, set | frozenset):
        return b"set %b" % b",".join(sorted(map(_identity, value)))
    if isinstance(value, tuple | list):
        kind = type(value).__name__, getattr(value, "_fields", ())
        return b"%b(%b)" % (repr(kind).encode(), b",".join(map(_identity, value)))
    if isinstance(value, Enum):
        return repr(value).encode() + _identity(type(value))
    if isinstance(value, type) and issubclass(value, Enum):
        return repr(list(value)).encode()
    if value is None or isinstance(value, int | float | complex | str | bytes | range | slice | Vec):
        return repr(value).encode()
    if hasattr(value, "_data_type") and not isinstance(value, type):
        return _identity([type(value), *(getattr(value, name) for name, _ in value._fields)])
    named = value if hasattr(value, "__name__") else type(value)
    shape = getattr(named, "_fields", ()), getattr(named, "_field_defaults", ())
    # A named tuple is the same whether its file is imported, run or given with `--with`.
    module = "" if isinstance(named, type) and issubclass(named, tuple) else getattr(named, "__module__", "")
    return repr((module, named.__name__, shape)).encode()
