"""A function that compiled code calls, whose body is chosen by the types of its arguments."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed

from animat.core.jit import Callee, expose


@cache
def callee_of(function: Callable[..., Any]) -> Callee:
    return Callee(function, guarded=True, inline=True)


def unwrapped(kind: Any) -> Any:
    """The type of a value that is not None."""
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


def is_number(kind: Any) -> bool:
    return is_whole(kind) or isinstance(kind, types.Float)


def itself(value: Any) -> Any:
    """To choose where there is nothing to do. It is never called, since an iterator can't be returned."""
    return value


def overloaded(name: str, choose: Callable[..., Callable[..., Any] | None]) -> Any:
    """`choose` takes the arguments' types, and returns a plain function or None."""
    chosen: dict[tuple[Any, ...], Callee] = {}

    def signature(args: Any, keywords: Any) -> Any:
        try:
            function = choose(
                *map(unwrapped, args), **{key: unwrapped(each) for key, each in keywords.items()}
            )
        except TypeError as error:
            raise TypingError(str(error)) from None
        if function is None:
            return None
        if function is itself:
            return (kind := unwrapped(args[0]))(kind)
        found = callee_of(function).signature(args, keywords)
        chosen[tuple(found.args)] = callee_of(function)
        return found

    def handle() -> None:
        """Stands for the function in compiled code."""

    def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
        if callee := chosen.get(tuple(called.args)):
            return callee.lower(context, builder, called, values)
        return impl_ret_borrowed(context, builder, called.return_type, *values)

    handle.__name__ = handle.__qualname__ = name
    expose(handle, signature, lower)
    return handle
