"""Tiered compilation, for small functions that Python calls for one entity at a time.

The interpreter takes tens of microseconds over NumPy's scalars where machine code takes half of one, but
compiling takes a second. So such a function is interpreted until it has been called often enough.
"""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from animat.core import cache
from animat.core.jit import Callee, Kernel, expose

F = TypeVar("F", bound=Callable[..., Any])

# By then, interpreting has taken about as long as loading from the cache does, or as compiling.
CALLS_TO_LOAD, CALLS_TO_COMPILE = 100, 20_000


class _Tiers(Kernel[..., Any]):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.loaded, self._calls = self._entries, Counter[type]()

    def interpret(self, state: Any, *args: Any) -> Any:
        """A call that fails doesn't count, so a state that refuses to be read never gets machine code."""
        result, owner = self._function(state, *args), type(state)
        self._calls[owner] = calls = self._calls[owner] + 1
        if calls == CALLS_TO_COMPILE or (
            calls == CALLS_TO_LOAD and cache.fetch(self.key(state.core or owner))
        ):
            self._entry(owner)
        return result


def tiered(function: F) -> F:
    """Like `kernel`, but it starts as Python, unless `World.prepare` has loaded it.

    It may also return a tuple of numbers. It must not use `sin` or `log`, whose last bit may differ.
    """
    tiers, callee = _Tiers(function), Callee(function, inline=True)
    loaded = tiers.loaded
    interpret: Callable[..., Any] = tiers.interpret

    @wraps(function)
    def call(*args: Any) -> Any:
        return loaded.get(type(args[0]), interpret)(*args)

    expose(call, callee.signature, callee.lower)
    return cast(F, call)
