"""`world.params`."""

from collections.abc import Iterator, Mapping
from typing import Any, Never

from animat.core.errors import AnimatError, unknown
from animat.core.readonly import ReadOnlyError, frozen, read_only
from animat.engine.engine import Engine
from animat.features.params.plugin import Params, SetParams
from animat.features.params.ranges import Slider
from animat.model.data import encode
from animat.model.problems import validate
from animat.world.guard import Guard


class UnknownParam(AnimatError, KeyError):
    """Also the error that Python expects of a mapping."""

    __str__ = AnimatError.__str__


@read_only('assign to world.params["{name}"]')
class WorldParams(Mapping[str, Any]):
    """The scenario's params as they are now. Assigning to one is a command."""

    def __init__(self, engine: Engine, guard: Guard) -> None:
        self._engine, self._guard, self._params = engine, guard, Params.of(engine)

    def __getitem__(self, name: str) -> Any:
        with self._guard:
            if name not in self._params.values:
                raise UnknownParam(unknown("param", name, self._params.values))
            return frozen(self._params.values[name], f"the param {name}", f'assign to world.params["{name}"]')

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> Never:
        raise ReadOnlyError("a param can't be removed; assign another value to it")

    def update(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Set several: all of them or, on an error, none."""
        if not isinstance(values, Mapping | None):
            raise AnimatError(f"update takes a dict from params' names to values, got {values!r:.60}")
        given = {name: encode(value) for name, value in {**(values or {}), **more}.items()}
        with self._guard:
            self._engine.apply(validate(SetParams, {"params": given}))

    @property
    def sliders(self) -> dict[str, Slider]:
        """Those that declare a range, and flags, each with how a change to it can take effect."""
        with self._guard:
            return self._params.sliders

    def __iter__(self) -> Iterator[str]:
        return iter(self._params.values)

    def __len__(self) -> int:
        return len(self._params.values)

    def __repr__(self) -> str:
        return repr(self._params.values)
