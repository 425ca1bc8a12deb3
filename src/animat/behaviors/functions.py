"""The decorators that mark users' functions, and how those functions are found."""

import inspect
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import update_wrapper
from types import FunctionType, ModuleType
from typing import Any, Self, overload

import numpy as np

from animat.behaviors.origins import COMPOSED
from animat.behaviors.pickling import PickledByValue
from animat.core.errors import AnimatError


class Behavior(PickledByValue):
    """A user's function, with its name and whether to compile it. Calling it calls the function."""

    # A world's copy has its globals bound, apart from `variables`, each of which comes with the reason.
    bound = False
    variables: Sequence[tuple[Any, str]] = ()
    proposes = False  # what it intends may be set aside, so no call in it is known to replace another
    dispatches = False  # it calls users' functions by number
    is_constant = False  # it is a copy in which nothing can change, so worlds share it and its `Program`
    is_seeded = False  # binding found no draw from outside the world, in it or in any other behavior

    def __init__(self, function: Callable[..., Any], compiled: bool = True) -> None:
        if not isinstance(function, FunctionType):
            raise AnimatError(f"a behavior must be a plain function, not {function!r}")
        update_wrapper(self, function)
        self.function, self.name, self.compiled = function, function.__name__, compiled
        self.code = function.__code__  # where to place an error, even if `function` comes to be wrapped
        self.signature = inspect.signature(function)
        self.parameters = len(self.signature.parameters)
        self._identity = uuid.uuid4().int

    def __call__(self, *args: Any) -> Any:
        return self.function(*args)

    def __eq__(self, other: object) -> bool:
        """It equals its copies: those that worlds hold, and those in other processes."""
        return isinstance(other, Behavior) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __deepcopy__(self, _: object = None) -> Self:
        return self

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        return f"<{type(self).__name__.lower()} {self.name}>"


class Interaction(Behavior):
    """A function that behaviors ask for with `me.do`."""


class MeasureFunction(Behavior):
    """A function of the world. It is never compiled, so anything that can be called will do."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        update_wrapper(self, function, updated=())
        self.function, self.name, self.compiled, self.parameters = function, name, False, 1  # type: ignore[assignment]
        self._identity = uuid.uuid4().int


class Script(Behavior):
    """A function that may change the world, as the program that owns it can. It is never compiled."""


Decorator = Callable[[Callable[..., Any]], Behavior]


@overload
def behavior(function: Callable[..., Any]) -> Behavior: ...
@overload
def behavior(*, compiled: bool = True) -> Decorator: ...
def behavior(function: Callable[..., Any] | None = None, *, compiled: bool = True) -> Behavior | Decorator:
    """Mark a function of one creature, `me`, so that a scenario can name it as a mind."""
    return (lambda later: Behavior(later, compiled)) if function is None else Behavior(function, compiled)


@overload
def interaction(function: Callable[..., Any]) -> Behavior: ...
@overload
def interaction(*, compiled: bool = True) -> Decorator: ...
def interaction(function: Callable[..., Any] | None = None, *, compiled: bool = True) -> Behavior | Decorator:
    """Mark a function of `(me)`, `(me, other)` or `(me, other, amount)` for behaviors to `do`.

    Interactions run one at a time, in an order drawn by lot, and may change both parties.
    """
    return (
        (lambda later: Interaction(later, compiled)) if function is None else Interaction(function, compiled)
    )


def measure(function: Callable[..., Any]) -> Behavior:
    """Mark a function of the world, so that a scenario can name it under `measure` or `stop`."""
    if not callable(function) or not hasattr(function, "__name__"):
        raise AnimatError(f"a measure must be a function with a name, not {function!r:.60}")
    return MeasureFunction(function, function.__name__)


def script(function: Callable[..., Any]) -> Behavior:
    """Mark a function of the world, so that a scenario can name it under `setup` or `after_tick`."""
    marked = Script(function, compiled=False)
    try:
        inspect.signature(function).bind("world")
    except TypeError:
        raise AnimatError(f"the script {marked.name} must take (world)") from None
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise AnimatError(f"the script {marked.name} must run to its end, so it can't yield or be async")
    return marked


def compose(name: str, source: str, scope: Mapping[str, Any]) -> Behavior:
    """The function `composed` that a mind wrote to call users' functions, so that all compile as one.

    Nothing that a scenario says may be pasted into `source`: it arrives as a value in `scope`.
    """
    defined = dict(scope)
    exec(compile(source, f"{COMPOSED}{name}>", "exec"), defined)
    defined["composed"].__name__ = name
    parts = (each for each in scope.values() if isinstance(each, Behavior))
    return Behavior(defined["composed"], all(each.compiled for each in parts))


class Design(ABC):
    """A mind built in Python. Given among the behaviors, it joins the scenario's `minds` under its name."""

    name: str

    @abstractmethod
    def as_dict(self) -> dict[str, Any]:
        """The same mind as a scenario would spell it."""

    @abstractmethod
    def functions(self) -> Iterable[Behavior]:
        """The users' functions that it names."""


Behaviors = ModuleType | Callable[..., Any] | Design | Iterable[ModuleType | Callable[..., Any] | Design]


def unpack(given: Behaviors) -> Iterator[Behavior | Design]:
    """The behaviors, interactions and designs in a module, or in a list of them and of modules."""
    items: Any = given if isinstance(given, Iterable) and not isinstance(given, str | np.ndarray) else [given]
    for item in items:
        if not isinstance(item, ModuleType | Behavior | Design):
            shown = repr(item) if callable(item) or isinstance(item, str) else f"a {type(item).__name__}"
            raise AnimatError(
                f"behaviors takes modules, minds and functions marked with @animat.behavior, not {shown}"
            )
        members = vars(item).values() if isinstance(item, ModuleType) else [item]
        yield from (each for each in members if isinstance(each, Behavior | Design))


def collect(given: Behaviors) -> dict[str, Behavior]:
    """The functions among what was given, with those of its designs, by name."""
    found: dict[str, Behavior] = {}
    for item in unpack(given):
        for member in item.functions() if isinstance(item, Design) else [item]:
            if found.setdefault(member.name, member) != member:
                raise AnimatError(f"two behaviors are named {member.name!r}")
    return found


def designs(given: Behaviors) -> dict[str, dict[str, Any]]:
    """The minds among what was given, by name, as a scenario would spell them."""
    found: dict[str, Design] = {}
    for item in unpack(given):
        if isinstance(item, Design) and found.setdefault(item.name, item) is not item:
            raise AnimatError(f"two minds are named {item.name!r}")
    return {name: design.as_dict() for name, design in found.items()}
