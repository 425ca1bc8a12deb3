"""Building a key-lock mind in Python. It becomes the same data that a scenario would hold."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self

from animat.behaviors.functions import Behavior, Design
from animat.core.errors import AnimatError
from animat.minds.keylock import diagram
from animat.minds.keylock.spec import KeyLockMind
from animat.model.problems import validate

DEEPEST = 100


class Mind(Design):
    """Pass it among `behaviors`, and templates can say `mind: NAME`. Settings are a scenario's."""

    def __init__(self, name: str, **settings: Any) -> None:
        if not isinstance(name, str):
            raise AnimatError(f"a mind's name must be a string, got {name!r:.60}")
        self.name = name
        self._functions: list[Behavior] = []
        self._data = {"type": "keylock", "keys": {}, "executables": {}} | self._plain(settings)
        validate(KeyLockMind, self._data)

    def _plain(self, given: Any, depth: int = 0) -> Any:
        if depth > DEEPEST:
            raise AnimatError(f"{self.name}: settings may nest {DEEPEST} deep")
        if isinstance(given, Behavior):
            self._functions.append(given)
            return given.name
        if callable(given):
            raise AnimatError(f"mark {getattr(given, '__name__', given)} with @animat.behavior")
        if isinstance(given, dict):
            return {name: self._plain(value, depth + 1) for name, value in given.items()}
        return [self._plain(each, depth + 1) for each in given] if isinstance(given, list | tuple) else given

    def _add(self, section: str, name: str, settings: dict[str, Any]) -> Self:
        if not isinstance(name, str):
            raise AnimatError(f"{self.name}: {section} are named by strings, got {name!r:.60}")
        if name in self._data[section]:
            raise AnimatError(f"{self.name} already has {name!r} among its {section}")
        entry = {name: self._plain(settings)}
        validate(KeyLockMind, {"type": "keylock", section: entry})
        self._data[section] |= entry
        return self

    def key(self, name: str, /, **settings: Any) -> Self:
        """Declare a key. Like the four below, this returns the mind."""
        return self._add("keys", name, settings)

    def sensor(self, name: str, does: str | Behavior, /, **settings: Any) -> Self:
        """Add a sensor: a built-in one by name, or a behavior."""
        return self._add("executables", name, {"sensor": does, **settings})

    def router(self, name: str, does: str | Behavior = "relay", /, **settings: Any) -> Self:
        """Add a router, which turns keys into other keys."""
        return self._add("executables", name, {"router": does, **settings})

    def action(self, name: str, does: str | Behavior, /, **settings: Any) -> Self:
        """Add an action: a built-in one by name, or a behavior."""
        return self._add("executables", name, {"action": does, **settings})

    def goal(self, name: str, steps: list[Any], /, **settings: Any) -> Self:
        """Add a goal, whose steps name other executables."""
        return self._add("executables", name, {"goal": steps, **settings})

    def as_dict(self) -> dict[str, Any]:
        return deepcopy(self._data)

    def functions(self) -> Iterable[Behavior]:
        return list(self._functions)

    def mermaid(self) -> str:
        """The mind as a Mermaid flowchart."""
        return diagram.mermaid(validate(KeyLockMind, self._data))

    def __str__(self) -> str:
        return diagram.shorthand(validate(KeyLockMind, self._data))
