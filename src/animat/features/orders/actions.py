"""A command for each action that can be given as an order, as in `{who: Gray, go_to: [5, 5]}`."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, create_model

from animat.engine.actions.builtin import BUILT_IN, ActionDefinition
from animat.model.commands import Order, Who
from animat.model.values import LARGEST, Number, Point, Whole


class ActionOrder(Order):
    """Its verb is the action's name, and holds the action's one parameter, or else `true`."""

    action: ClassVar[ActionDefinition]


class Walk(ActionOrder):
    within: Annotated[Number, Field(ge=0)] = Field(default=0, description="How near to the place is enough.")


class Steer(Order):
    steer: Point = Field(description="What to add to its next step.")


def _spec(action: ActionDefinition) -> type[ActionOrder]:
    verb, parameters = action.type.name, action.type.parameters
    kind = parameters[0].type if parameters else None
    field: Any = {"place": Point, "entity": Who, None: Literal[True]}.get(kind), ...
    if kind == "whole":
        field = Whole, Field(ge=parameters[0].least, le=int(LARGEST))
    base = Walk if verb == "go_to" else ActionOrder
    spec: type[ActionOrder] = create_model(verb.title().replace("_", ""), __base__=base, **{verb: field})
    spec.action = action
    spec.place_keys = (verb,) * (kind == "place")
    spec.entity_keys += (verb,) * (kind == "entity")
    return spec


ACTION_ORDERS = {name: _spec(action) for name, action in BUILT_IN.items() if action.is_order}
