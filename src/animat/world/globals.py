"""`world.globals`."""

from collections.abc import Iterator, Mapping
from typing import Any, Never

import numpy as np

from animat.core.errors import AnimatError, unknown
from animat.core.readonly import ReadOnlyError, frozen, frozen_array, read_only, read_only_copy
from animat.core.vec import Vec
from animat.engine.engine import Engine
from animat.features.globals.plugin import Globals, SetGlobals
from animat.model.data import encode
from animat.model.problems import validate
from animat.world.arguments import plain
from animat.world.guard import Guard


class UnknownGlobal(AnimatError, KeyError):
    """Also the error that Python expects of a mapping."""

    __str__ = AnimatError.__str__


@read_only('assign to world.globals["{name}"]')
class WorldGlobals(Mapping[str, Any]):
    """The globals as they are now. Assigning to one is a command."""

    def __init__(self, engine: Engine, guard: Guard) -> None:
        self._engine, self._guard, self._declared = engine, guard, engine.model.globals

    def __getitem__(self, name: str) -> Any:
        if name not in self._declared:
            raise UnknownGlobal(unknown("global", name, self._declared))
        with self._guard:
            value = Globals.of(self._engine).get(name)
        fix = f'assign to world.globals["{name}"]'
        if isinstance(value, Vec):
            return read_only_copy(value, fix)
        return (frozen_array if isinstance(value, np.ndarray) else frozen)(value, f"the global {name}", fix)

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> Never:
        raise ReadOnlyError("a global can't be removed; assign another value to it")

    def update(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Set several: all of them or, on an error, none."""
        if not isinstance(values, Mapping | None):
            raise AnimatError(f"update takes a dict from globals' names to values, got {values!r:.60}")
        given = plain({**(values or {}), **more}, self._engine)
        with self._guard:
            self._engine.apply(validate(SetGlobals, {"globals": {k: encode(v) for k, v in given.items()}}))

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)

    def __repr__(self) -> str:
        return repr(dict(self))
