"""Actions as a game makes them, and the part of `Entity` that takes them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from animat.behaviors.functions import Behavior
from animat.behaviors.parameters import ActionType
from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.model import commands as c
from animat.model.values import Spec
from animat.world.arguments import text
from animat.world.guard import Guard


def action_name(action: str | Behavior) -> str:
    return action.name if isinstance(action, Behavior) else text("an action", action)


@read_only('assign to action.params["{name}"]', writable=["name", "params"])
class Action:
    """One thing to do. Set its `params` now or later; they are checked when it is submitted."""

    name: str
    params: dict[str, Any]

    def __init__(self, name: str | Behavior, /, **params: Any) -> None:
        self.name, self.params = action_name(name), params

    def as_dict(self) -> dict[str, Any]:
        """The same as a timeline would spell it."""
        return {**self.params, "action": self.name}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Action) and self.as_dict() == other.as_dict()

    def __repr__(self) -> str:
        return f"Action({', '.join([repr(self.name), *(f'{k}={v!r}' for k, v in self.params.items())])})"


Intended = Action | str | Behavior | Mapping[str, Any]


class Controllable:
    id: int
    _engine: Engine
    _guard: Guard

    if TYPE_CHECKING:

        @property
        def _row(self) -> int: ...
        def _order(self, spec: type[Spec], **given: Any) -> None: ...

    @property
    def controlled(self) -> bool:
        """Whether it takes intentions: its mind is `external`, or it has been taken over."""
        with self._guard:
            return bool(self._engine.timetable.external.controls(self._row))

    @property
    def taken_over(self) -> bool:
        """Whether its mind rests after `take_over`."""
        with self._guard:
            return self._engine.timetable.external.is_taken(self._row)

    def take_over(self) -> None:
        """Stop what it is doing, and let its mind rest. It still sees and remembers."""
        self._order(c.TakeOver, take_over=True)

    def hand_back(self) -> None:
        """Drop its intention, and let its own mind carry on."""
        self._order(c.HandBack, hand_back=True)

    @property
    def actions(self) -> list[ActionType]:
        """All that it can be asked to do, each with its parameters."""
        with self._guard:
            catalog, kind = self._engine.timetable.external.catalog, self._engine.state.kind[self._row]
            return [each for name, each in catalog.types.items() if catalog.able(name)[kind]]

    def action(self, name: str | Behavior, /, **params: Any) -> Action:
        """A new action for `intend`, with each parameter at its default, or None if it has none."""
        kind = self._engine.timetable.external.catalog[action_name(name)]
        return Action(name, **{each.name: each.default for each in kind.parameters} | params)

    def intend(self, *actions: Intended | Iterable[Intended], **params: Any) -> None:
        """Do these one after another, until one fails, in place of what it intended before.

        One action can be given by name, as in `intend("go_to", place=(3, 4))`. The name of an intention
        template stands for its actions.
        """
        listed = [
            each for given in actions for each in (given if isinstance(given, list | tuple) else [given])
        ]
        if params and not (len(listed) == 1 and isinstance(listed[0], str | Behavior)):
            raise AnimatError("parameters can follow only the name of a single action")
        if not all(isinstance(each, str | Behavior | Action | Mapping) for each in listed):
            raise AnimatError(
                'intend takes actions, and parameters by name, as in intend("go_to", place=(3, 4))'
            )
        made = (Action(each, **params) if isinstance(each, str | Behavior) else each for each in listed)
        self._order(c.Intend, intend=[each.as_dict() if isinstance(each, Action) else each for each in made])

    @property
    def intention(self) -> list[Action]:
        """The actions that it has yet to finish, starting with the one under way."""
        with self._guard:
            external = self._engine.timetable.external
            return [
                Action(name, **external.catalog[name].decode(list(values)))
                for name, values in external.steps_of(self._row)
            ]
