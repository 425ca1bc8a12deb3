"""Actions as a game makes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from animat.behaviors.functions import Behavior
from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.world.arguments import text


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


def spelled_intention(actions: Iterable[Any], params: dict[str, Any]) -> list[Any]:
    """The arguments of `entity.intend`, as a timeline would spell them."""
    listed = [each for given in actions for each in (given if isinstance(given, (list, tuple)) else [given])]
    if params and not (len(listed) == 1 and isinstance(listed[0], (str, Behavior))):
        raise AnimatError("parameters can follow only the name of a single action")
    if "action" in params:
        raise AnimatError('the name of the action comes first, as in intend("go_to", place=(3, 4))')
    return [_spelled(each, params) for each in listed]


def _spelled(action: Any, params: dict[str, Any]) -> Any:
    if isinstance(action, (str, Behavior)):
        return {**params, "action": action_name(action)}
    if not isinstance(action, (Action, Mapping)):
        raise AnimatError('intend takes actions, and parameters by name, as in intend("go_to", place=(3, 4))')
    return action.as_dict() if isinstance(action, Action) else action
