"""A loop of turns, to call with the state, a symbol table and some integers: compiled, or as Python."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from types import CodeType, FunctionType
from typing import Any, NoReturn, cast

from animat.core import sites
from animat.core.columns import Columns

# In a traced turn, what takes each call of a `Compiled`: it is given that, and the arguments.
interceptor: ContextVar[Callable[..., Any] | None] = ContextVar("interceptor", default=None)


# On one line, so that its first line is the one that raises.
def _raise(error: BaseException) -> NoReturn: raise error  # fmt: skip


class Compiled:
    """Its errors have the user's line in their tracebacks, as Python's would.

    `in_python` does the same in the interpreter. If it `runs_together`, no turn sees what another did.
    """

    def __init__(
        self,
        kernel: Callable[..., Any],
        line_at: Callable[[int], tuple[CodeType, int]],
        in_python: Callable[..., Any] | None = None,
        runs_together: bool = False,
    ) -> None:
        self._kernel, self._line_at = kernel, line_at
        self.in_python, self.runs_together = in_python, runs_together

    def prepare(self, state: Columns) -> Callable[..., Any]:
        return self._kernel

    def replay(self, outcome: int | BaseException) -> Any:
        """Return or raise what the driver got when it called this kernel."""
        return outcome if isinstance(outcome, int) else Compiled(_raise, self._line_at)(outcome)

    def __call__(self, *args: Any) -> Any:
        if self.in_python and (intercept := interceptor.get()):
            return intercept(self, *args)
        return self.in_machine_code(*args)

    def in_machine_code(self, *args: Any) -> Any:
        try:
            return self._kernel(*args)
        except BaseException as error:
            if (site := sites.take()) is None:
                raise
            code, line = self._line_at(site)
            there = _raise.__code__.replace(
                co_filename=code.co_filename, co_name=code.co_name, co_firstlineno=line
            )
            FunctionType(there, {})(error)


def _refuse(_: object) -> NoReturn:
    raise ValueError(
        "an entity that an earlier call found is no longer valid; "
        "keep it in a trait that is declared as `nobody`, or keep its id"
    )


@cache
def _expired(state: type[Columns]) -> type:
    """Rows move between calls, so a handle that outlives its call must not read any."""
    rows = [name for name, each in state.columns.items() if each.shape[0] in ("entities", "shown_rows")]
    return type(state.__name__, (state,), dict.fromkeys(rows, property(_refuse)))


class Interpreted:
    def __init__(self, loop: Callable[..., Any]) -> None:
        self._loop = loop

    def __call__(self, state: Columns, *args: Any) -> Any:
        # The same columns under an identity that this call's handles alone have.
        lent = object.__new__(type(state))
        lent.__dict__ = vars(state)
        try:
            return self._loop(lent, *args)
        finally:
            lent.__class__ = _expired(cast(Any, type(state)))
