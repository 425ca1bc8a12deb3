"""The two decorators that put a function on the compiled path.

`@compiled` marks a plain function that compiled code may call; called from Python it runs as
Python. `@kernel` marks an entry point from Python into machine code. Both take their number types
from the annotations, so each function is compiled once, whatever the width of its arguments.
"""

import inspect
import logging
import re
import uuid
from collections.abc import Callable
from enum import EnumType, IntEnum
from functools import cache as once
from functools import partial, update_wrapper
from types import FunctionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    NamedTuple,
    ParamSpec,
    TypeVar,
    cast,
    get_args,
    get_origin,
)

import numpy as np
from numba import from_dtype, types
from numba.core.errors import NumbaError, TypingError, UnsupportedBytecodeError
from numba.core.imputils import lower_builtin, lower_getattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import models, register_model, typeof_impl

from animat.core import batch, cache, compiler
from animat.core.annotations import is_outside
from animat.core.columns import Columns
from animat.core.diagnostics import bounds_error, kernel_error
from animat.core.directory import NUMBERS, ColumnsType
from animat.core.errors import AnimatError
from animat.core.fingerprint import Descriptions, exposed, fingerprint, size

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("animat")
# Machine code stays in the process once it is loaded, and a key always means the same code.
_loaded: dict[str, Callable[..., Any]] = {}
_described: Descriptions = {}


def passed_as(annotation: Any, given: Any) -> Any:
    """The Numba type that a parameter takes, when called with an argument of type `given`."""
    takes_none = annotation is inspect.Parameter.empty or re.search("None|Optional", str(annotation))
    if isinstance(given, types.Optional) and not takes_none:
        given = given.type
    if annotation in NUMBERS:
        return NUMBERS[annotation]
    if isinstance(given, ColumnsType):
        return given.seen_as(annotation)
    return given if isinstance(given, types.StringLiteral) else types.unliteral(given)


def bind(signature: inspect.Signature, args: Any, keywords: Any) -> tuple[Any, ...]:
    """The Numba types of all parameters, in order, for a call with these argument types."""
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError as error:
        raise TypingError(str(error)) from None
    return tuple(
        passed_as(
            parameter.annotation, given[name] if name in given else typeof_impl(parameter.default, None)
        )
        for name, parameter in signature.parameters.items()
    )


def _returns(function: Callable[..., Any]) -> Any:
    return NUMBERS.get(function.__annotations__.get("return", object))


def _is_list(given: Any) -> bool:
    return isinstance(given, types.List)


class Callee:
    """A function as compiled code calls it: one fragment for each set of argument types."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        guarded: bool = False,
        inline: bool = False,
        pipeline: type | None = None,
    ) -> None:
        self.function = self.__wrapped__ = function
        self.options: dict[str, Any] = {"guarded": guarded, "inline": inline, "pipeline": pipeline}
        self._fragments: dict[tuple[Any, ...], Any] = {}
        self._signatures: dict[tuple[Any, ...], Any] = {}

    def signature(self, args: Any, keywords: Any) -> Any:
        """Numba asks several times for each call."""
        if (call := (*args, *dict(keywords).items())) not in self._signatures:
            declared = inspect.signature(self.function)
            found = self.fragment(bind(declared, args, keywords)).signature
            self._signatures[call] = found.replace(pysig=declared)
        return self._signatures[call]

    def fragment(self, args: tuple[Any, ...]) -> Any:
        if args not in self._fragments:
            try:
                self._fragments[args] = self._translate(args)
            except NumbaError as error:
                # Numba retries a failed call at every level above it.
                self._fragments[args] = error
        if isinstance(self._fragments[args], NumbaError):
            raise self._fragments[args]
        return self._fragments[args]

    def _translate(self, args: tuple[Any, ...]) -> compiler.Fragment:
        # A user's list is reference counted, even while the engine's code reads it.
        options: dict[str, Any] = self.options | ({"guarded": True} if any(map(_is_list, args)) else {})
        return compiler.fragment(self.function, args, _returns(self.function), **options)

    @property
    def errors(self) -> list[NumbaError]:
        return [each for each in self._fragments.values() if isinstance(each, NumbaError)]

    def lower(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return compiler.call(context, builder, self.fragment(tuple(signature.args)), values)


class _KeptCallee(Callee):
    """One that returns a number or nothing. It is cached, so that a new behavior translates only itself."""

    def _translate(self, args: tuple[Any, ...]) -> compiler.Fragment:
        key = _key(self.function, args, "fragment", _described)
        if code := cache.fetch(key):
            return compiler.thaw(code, (_returns(self.function) or types.none)(*args))
        fragment = super()._translate(args)
        if key == _key(self.function, args, "fragment", {}):
            cache.store(key, compiler.freeze(fragment))
        return fragment


def _key(function: Callable[..., Any], args: Any, variant: object, known: Descriptions) -> str:
    given = [arg.owner if isinstance(arg, ColumnsType) else str(arg) for arg in args]
    return f"{function.__name__}_{fingerprint([function, given, variant], known)[:24]}"


def expose(name: Any, signature: Callable[[Any, Any], Any], lower: Callable[..., Any]) -> None:
    """Tell Numba how to type and emit a call to the global object `name`."""

    class Call(AbstractTemplate):
        key = name

        def generic(self, args: Any, keywords: Any) -> Any:
            return signature(args, keywords)

    exposed[id(name)] = signature, lower  # Numba keeps `name` alive
    infer_global(name, types.Function(Call))
    lower_builtin(name, types.VarArg(types.Any))(lower)


def is_exposed(value: Any) -> bool:
    return id(value) in exposed


def _offer(function: F, **options: Any) -> F:
    callee = Callee(function, **options)
    expose(function, callee.signature, callee.lower)
    return function


def compiled(function: F) -> F:
    """Let compiled code call a plain function. It must not allocate."""
    return _offer(function)


def inlined(function: F) -> F:
    """Like `compiled`, for a function that must dissolve into its caller's loop."""
    return _offer(function, inline=True)


def guarded(function: F) -> F:
    """Like `compiled`, for a function that serves users' code and may allocate."""
    return _offer(function, guarded=True)


class Specialized(NamedTuple):
    """What to compile in place of a kernel, and by which of Numba's pipelines."""

    function: Callable[..., Any]
    pipeline: type | None = None
    bundled: bool = True  # with animat, as the engine and the examples are


def load(
    function: Callable[..., Any],
    args: Any,
    variant: object = "",
    specialize: Callable[[Any], Specialized] = Specialized,
    key: str = "",
) -> Callable[..., Any]:
    """The machine code of a function, from the cache or else compiled now.

    What is compiled is `specialize(function)`, and `variant` must cover all that this depends on beyond
    `function` and `args`. If nothing can, it is None, and the code is not cached. Give `key` if it is known.
    """
    args = bind(inspect.signature(function), args, {})
    key = key or _key(function, args, uuid.uuid4().hex if variant is None else variant, _described)

    def assemble() -> compiler.MachineCode:
        _announce_compiling()
        with batch.counted(key):
            special, pipeline, bundled = specialize(function)
            return compiler.assemble(
                cast(FunctionType, special), args, _returns(special), key, pipeline, bundled
            )

    if variant is None:
        return compiler.link(assemble())
    if key in _loaded:
        return _loaded[key]
    code = cache.fetch(key)
    if code is None:
        with cache.turn_to_compile(key):
            code = cache.fetch(key)
            if code is None:
                code = assemble()
                if key == _key(function, args, variant, {}):  # or a global has been changed since it was read
                    cache.store(key, code)
    return _loaded.setdefault(key, compiler.link(code))


@once
def _announce_compiling() -> None:
    log.warning("animat is compiling; later runs will load the result from %s", cache.folder().parent)


def array(dtype: Any, dimensions: int = 1) -> Any:
    """Describe a kernel's array parameter: `Annotated[NDArray[Any], array(np.float32, 2)]`."""
    return types.Array(from_dtype(np.dtype(dtype)), dimensions, "C")


Ints = Annotated[np.typing.NDArray[np.int64], array(np.int64)]
Floats = Annotated[np.typing.NDArray[np.float64], array(np.float64)]


class Kernel(Generic[P, R]):
    """An entry point whose first parameter is a `Columns`. It runs without the GIL.

    The others are annotated as `int`, `float`, `bool` or with `array`. It returns a number or None.
    """

    __name__: str
    defined: ClassVar[list["Kernel[..., Any]"]] = []

    def __init__(self, function: Callable[P, R]) -> None:
        update_wrapper(self, function)
        self._function = function
        callee = _KeptCallee(function, inline=True)
        expose(self, callee.signature, callee.lower)
        self._entries: dict[type, Callable[..., Any]] = {}
        self._keys: dict[type, str] = {}
        self._is_built_in = not is_outside(function)
        self.owner, *rest = [p.annotation for p in inspect.signature(function).parameters.values()] or [None]
        self.takes = [get_args(a)[1] if get_origin(a) is Annotated else NUMBERS.get(a) for a in rest]
        if None in self.takes or not isinstance(self.owner, type):
            raise AnimatError(
                f"the kernel {function.__name__}: annotate its first parameter with a class of columns and "
                "the others with int, float or bool, without quotes or `from __future__ import annotations`"
            )
        self.defined.append(self)
        self._arrays = [
            (position, np.dtype(str(arg.dtype)), arg.ndim)
            for position, arg in enumerate(self.takes, 1)
            if isinstance(arg, types.Array)
        ]

    def prepare(self, state: Any) -> Callable[..., Any]:
        """Compile or load it now, so that no tick has to. Within `batch.compiling` it may be queued."""
        if entry := self._entries.get(type(state)):
            return entry
        if self.queue(state.core or type(state)):
            return compiler.Pending(partial(self._entry, type(state)))
        return self._entry(type(state))

    def queue(self, core: type[Columns]) -> bool:
        """Add it to the batch under way, if it has to be compiled and another process can import it."""
        under_way = batch.current()
        if not (under_way and self._is_built_in and core.__module__.startswith("animat.")):
            return False
        if (key := self.key(core)) in _loaded or cache.fetch(key):
            return False
        _announce_compiling()
        request = self.__module__, f"{core.__module__}:{core.__qualname__}"
        under_way.add(batch.Job(key, request, partial(self.load, core), size(self._function, _described)))
        return True

    def key(self, core: type[Columns]) -> str:
        """Of its machine code for states with these core columns."""
        if core not in self._keys:
            args = bind(inspect.signature(self._function), self._arguments(core), {})
            self._keys[core] = _key(self._function, args, "", _described)
        return self._keys[core]

    def load(self, core: type[Columns]) -> Callable[..., Any]:
        args = self._arguments(core)
        try:
            return load(self._function, args, key=self.key(core))
        except (NumbaError, UnsupportedBytecodeError) as error:
            if self._is_built_in:
                raise
            log.debug("the compiler says", exc_info=error)
            raise kernel_error(self._function.__code__, args[0].owner, error) from None

    def _arguments(self, core: type[Columns]) -> list[Any]:
        return [ColumnsType(core).seen_as(self.owner), *self.takes]

    def _entry(self, owner: Any) -> Callable[..., Any]:
        if owner not in self._entries:
            core = owner.core or owner
            if not self._arguments(core)[0].owner.block_starts.keys() <= owner.block_starts.keys():
                raise AnimatError(f"no plugin of this world declares `columns = {self.owner.__name__}`")
            if (under_way := batch.current()) and self.queue(core):
                under_way.wait(self.key(core))
            self._entries[owner] = self.load(core)
        return self._entries[owner]

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R:
        for position, dtype, dimensions in self._arrays:
            given: Any = args[position]
            if given.dtype != dtype or given.ndim != dimensions or not given.flags.c_contiguous:
                raise TypeError(f"argument {position} must be a contiguous {dimensions}-D array of {dtype}")
        try:
            return (self._entries.get(type(args[0])) or self._entry(type(args[0])))(*args)
        except IndexError as error:
            raise self.explained(error, args[0]) from None

    def explained(self, error: BaseException, state: Any) -> BaseException:
        """What to raise for an error that it raised."""
        if self._is_built_in or not isinstance(error, IndexError):
            return error
        return bounds_error(self._function.__code__, self.owner, state)


kernel = Kernel


class _CodeClass(EnumType):
    # NumPy probes the class of each operand, which EnumType answers slowly.
    __getattr__ = type.__getattribute__


class Code(IntEnum, metaclass=_CodeClass):
    """An enumeration whose members are plain integers to compiled code."""

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", " ")


class _CodesType(types.Dummy):
    def __init__(self, codes: type[Code]) -> None:
        self.codes = codes
        super().__init__(f"{codes.__module__}.{codes.__name__}")


register_model(_CodesType)(models.OpaqueModel)
typeof_impl.register(_CodeClass)(lambda codes, _: _CodesType(codes))


@infer_getattr
class _CodeMembers(AttributeTemplate):
    key = _CodesType

    def generic_resolve(self, owner: _CodesType, name: str) -> Any:
        return types.int64 if name in owner.codes.__members__ else None


@lower_getattr_generic(_CodesType)
def _code_member(context: Any, builder: Any, owner: _CodesType, value: Any, name: str) -> Any:
    return context.get_constant(types.int64, int(owner.codes[name]))
