"""A scenario's `params`, in the form that behaviors read them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, Self

from animat.core.errors import UnknownName

PARAMS_FIX = "keep what changes in a trait or a global"


class ParamValues:
    """`me.params` in the interpreter, which reads a plain attribute several times as fast as a property."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        self._update(params)

    def _update(self, params: Mapping[str, Any]) -> None:
        vars(self).update({name: _frozen(value) for name, value in params.items()})

    def _for_handle(self, state: object, row: int, worker: int, symbols: object) -> Self:
        return self

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else UnknownName("param", name, sorted(vars(self)))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"this param is read-only here; {PARAMS_FIX}")


@dataclass(frozen=True)
class _Table(Mapping[Any, Any]):
    """A map that no behavior can change."""

    pairs: tuple[tuple[Any, Any], ...]

    def __getitem__(self, key: Any) -> Any:
        return dict(self.pairs)[key]

    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)


def _frozen(value: Any) -> Any:
    """Whole numbers in a list with a fraction are floats too, so that compiled code can index it."""
    if isinstance(value, Mapping):
        return _Table(tuple((key, _frozen(each)) for key, each in value.items()))
    if isinstance(value, list | tuple):
        has_fractions = any(isinstance(each, float) for each in value)
        return tuple(float(each) if has_fractions and type(each) is int else _frozen(each) for each in value)
    return value


def divide_params(
    params: Mapping[str, Any],
) -> tuple[tuple[tuple[str, type], ...], tuple[tuple[str, Any], ...]]:
    """The types of the numbers and flags, which change without recompiling, and the values of the rest."""
    frozen = [(name, _frozen(params[name])) for name in sorted(params)]
    return (
        tuple((name, type(value)) for name, value in frozen if isinstance(value, int | float)),
        tuple((name, value) for name, value in frozen if not isinstance(value, int | float)),
    )
