"""The decorators that mark users' functions, and how those functions are found."""

import inspect
from collections.abc import Callable, Iterable
from functools import update_wrapper
from types import FunctionType, ModuleType
from typing import Any, overload

from animat.core.errors import AnimatError


class Behavior:
    """A user's function, with its name and whether to compile it. Calling it calls the function."""

    def __init__(self, function: Callable[..., Any], compiled: bool = True) -> None:
        if not isinstance(function, FunctionType):
            raise AnimatError(f"a behavior must be a plain function, not {function!r}")
        update_wrapper(self, function)
        self.function, self.name, self.compiled = function, function.__name__, compiled
        self.parameters = len(inspect.signature(function).parameters)

    def __call__(self, *args: Any) -> Any:
        return self.function(*args)

    def __repr__(self) -> str:
        return f"<{type(self).__name__.lower()} {self.name}>"


class Interaction(Behavior):
    pass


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


Behaviors = ModuleType | Callable[..., Any] | Iterable[ModuleType | Callable[..., Any]]


def collect(given: Behaviors) -> dict[str, Behavior]:
    """The behaviors and interactions in a module, or in a list of them and of modules, by name."""
    found: dict[str, Behavior] = {}
    items: Any = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for item in items:
        if isinstance(item, ModuleType):
            members = [each for each in vars(item).values() if isinstance(each, Behavior)]
        elif isinstance(item, Behavior):
            members = [item]
        else:
            raise AnimatError(
                f"behaviors takes modules and functions marked with @animat.behavior, not {item!r}"
            )
        for member in members:
            if found.setdefault(member.name, member) is not member:
                raise AnimatError(f"two behaviors are named {member.name!r}")
    return found
