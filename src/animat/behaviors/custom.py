"""Users' own actions: interactions that have parameters, a reach and an outcome, and that players may use."""

import inspect
import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, get_args, get_origin, overload

from animat.behaviors.agent import Agent
from animat.behaviors.attempts import OWN_REACH, close_attempt, may_attempt, tag_of, was_submitted
from animat.behaviors.functions import Behavior, Decorator, Interaction, compose
from animat.behaviors.other import Other
from animat.behaviors.parameters import ActionType, Parameter, Type
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.model.values import number, point

Declared = str | list[str] | dict[str, Any] | None

TYPES: dict[Any, Type] = {float: "number", int: "whole", bool: "flag", Vec: "vector"}
# How each type is made from its numbers.
READINGS = {
    "number": "{0}",
    "whole": "int({0})",
    "flag": "{0} != 0",
    "vector": "Vec({0}, {1}, {2})",
    "choice": "choices[{at}][int({0})]",
}
SOURCE = """
def composed(me, other, amount):
    s, row = me._s, me._row
    submitted = was_submitted(s, row, tag)
    if may_attempt(s, row, other._row, tag, reach, {able}, {fitting}):
        if not (submitted or fits_one_amount):
            raise ValueError("me.do gives an action one amount, so its other parameters need defaults")
        act({arguments})
        close_attempt(s, row)
"""


class CustomAction(Interaction):
    """To the engine, an interaction that checks the attempt and then calls the user's function."""

    def __init__(
        self,
        function: Callable[..., Any],
        compiled: bool,
        reach: float | None,
        on: str | None,
        by: str | None,
        declared: dict[str, Any],
    ) -> None:
        super().__init__(function, compiled)
        self.tag, self.on, self.by = tag_of(self.name), on, by
        self.declared = declared  # what a mind that plans may expect of it
        try:
            reach = reach if reach is None or reach == math.inf else number(reach, 0)
            parameters = tuple(_parameters(function, on))
        except (ValueError, NameError) as error:
            raise AnimatError(f"the action {self.name}: {error}") from None
        doc = (inspect.getdoc(function) or "").partition("\n")[0]
        self.type = ActionType(self.name, doc, parameters, reach, built_in=False)
        self.aimed = any(each.type == "entity" for each in parameters)
        self.values = parameters[self.aimed :]
        self.function, self.parameters = self._checked(Behavior(function, compiled)), 3

    @property
    def usual_amount(self) -> float:
        """What `me.do` gives it when given no amount."""
        return _usual(self.values[0])[0] if self.values else 0.0

    def _checked(self, act: Behavior) -> Any:
        arguments, usual = ["me", "other"][: 1 + self.aimed], list[float]()
        for at, each in enumerate(self.values):
            cells = [
                f"(float(s.arguments[row, {cell}]) if submitted else "
                f"{'amount' if at == 0 and each.width == 1 else f'usual[{cell}]'})"
                for cell in range(len(usual), len(usual) + each.width)
            ]
            arguments.append(READINGS[each.type].format(*cells, at=at))
            usual += _usual(each)
        scope = {
            "act": act,
            "tag": self.tag,
            "on": self.on,
            "by": self.by,
            "reach": OWN_REACH if self.type.reach is None else self.type.reach,
            "usual": tuple(usual),
            "choices": tuple(each.choices for each in self.values),
            "fits_one_amount": not any(
                each.required and (at or each.width > 1) for at, each in enumerate(self.values)
            ),
        }
        scope |= {each.__name__: each for each in (Vec, was_submitted, may_attempt, close_attempt)}
        fitting = "other.is_a(on)" if self.on else "True"
        source = SOURCE.format(
            able="me.is_a(by)" if self.by else "True",
            fitting=f"other != me and {fitting}" if self.aimed else "True",
            arguments=", ".join(arguments),
        )
        checked = compose(self.name, source, scope).function
        checked.__module__ = act.function.__module__
        return checked

    def __call__(self, *args: Any) -> Any:
        return inspect.unwrap(self)(*args)


def _usual(parameter: Parameter) -> list[float]:
    if parameter.required:
        return [0.0] * parameter.width
    # Only an entity needs an `EntityLookup`, and none has a default.
    return [float(each) for each in parameter.encode(parameter.default, None)]  # type: ignore[arg-type]


def _parameters(function: Callable[..., Any], on: str | None) -> Iterator[Parameter]:
    declared = list(inspect.signature(function, eval_str=True).parameters.values())
    if not declared or any(each.kind > each.POSITIONAL_OR_KEYWORD for each in declared):
        raise ValueError("it must take `me` and then plain parameters, with no * among them")
    aimed = False
    for at, each in enumerate(declared[1:]):
        default = None if each.default is each.empty else each.default
        kind = each.annotation if each.annotation is not each.empty or default is None else type(default)
        if each.name == "action":
            raise ValueError("no parameter can be named 'action'")
        if at == 0 and kind in (Agent, Other, each.empty):
            aimed = True
            yield Parameter(each.name, "entity", template=on)
            continue
        if get_origin(kind) is Literal and all(isinstance(word, str) for word in get_args(kind)):
            parameter = Parameter(each.name, "choice", default, get_args(kind))
        elif kind is Vec:
            parameter = Parameter(each.name, "vector", None if default is None else point(default)[:])
        elif kind in (*TYPES, each.empty):
            parameter = Parameter(each.name, TYPES.get(kind, "number"), default)
        else:
            raise ValueError(
                f"{each.name} must be a float, int, bool, Vec or Literal of words; "
                "only the parameter after `me` can be an entity"
            )
        _usual(parameter)
        yield parameter
    if on and not aimed:
        raise ValueError("`on` needs an entity as the parameter after `me`")


@overload
def action(function: Callable[..., Any]) -> Behavior: ...
@overload
def action(
    *,
    reach: float | None = None,
    on: str | None = None,
    by: str | None = None,
    needs: Declared = None,
    uses: Declared = None,
    gives: Declared = None,
    takes: int | None = None,
    compiled: bool = True,
) -> Decorator: ...
def action(
    function: Callable[..., Any] | None = None,
    *,
    reach: float | None = None,
    on: str | None = None,
    by: str | None = None,
    needs: Declared = None,
    uses: Declared = None,
    gives: Declared = None,
    takes: int | None = None,
    compiled: bool = True,
) -> Behavior | Decorator:
    """Mark an interaction that players can intend and behaviors can `do`.

    It takes `me`, then perhaps a target, and then any parameters. The target must be of the template `on`
    and within `reach`, by default the creature's own; the doer must be of the template `by`. The rest tell
    a mind that plans what the function needs, uses up and gives, and how many ticks to work before the call.
    """
    said = {"needs": needs, "uses": uses, "gives": gives, "takes": takes}
    declared = {key: value for key, value in said.items() if value is not None}

    def mark(marked: Callable[..., Any]) -> Behavior:
        return CustomAction(marked, compiled, reach, on, by, declared)

    return mark if function is None else mark(function)
