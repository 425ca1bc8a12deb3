"""The templates that describe a part of an entity or a whole state, and the six that are built in."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from animat.core.errors import unknown_key
from animat.model.declarations import Declaration, UserTrait, user_trait
from animat.model.scenario import scenario_spec
from animat.model.values import Name, Spec, listed

PARENT = Field(default=None, description="The template to inherit from.")


class CharacteristicTemplate(Declaration):
    """One trait, for a trait's `template` to name."""

    kind: Literal["characteristic"] = Field(description="What it describes.")
    extends: Name | None = PARENT


class ObjectStateTemplate(Spec):
    """A set of traits, for a template's `object_state` to name."""

    kind: Literal["object_state"] = Field(description="What it describes.")
    extends: Name | None = PARENT
    object_state: Annotated[list[Name], BeforeValidator(listed)] = Field(
        default=[], description="Other object states to include."
    )
    traits: dict[Name, Annotated[UserTrait, PlainValidator(user_trait)]] = Field(
        default={}, description="Its characteristics."
    )


class StateTemplate(Spec):
    """Any keys of a scenario, such as a population, for the top-level `template` to name."""

    model_config = ConfigDict(extra="allow")

    kind: Literal["state"] = Field(description="What it describes.")
    extends: Name | None = PARENT

    @model_validator(mode="after")
    def _has_a_scenarios_keys(self) -> Self:
        for key in sorted((self.model_extra or {}).keys() - {*scenario_spec().model_fields, "minds"}):
            raise ValueError(unknown_key(key, scenario_spec().model_fields))
        return self


class IntentionTemplate(Spec):
    """What an agent means to do."""

    kind: Literal["intention"] = Field(description="What it describes.")
    extends: Name | None = PARENT
    actions: list[dict[str, Any]] = Field(default=[], description="Its actions, in order.")


PARTS: dict[str, type[Spec]] = {
    "characteristic": CharacteristicTemplate,
    "object_state": ObjectStateTemplate,
    "state": StateTemplate,
    "intention": IntentionTemplate,
}
ENTITY_KINDS = ("object", "agent", "container")
KINDS = (*ENTITY_KINDS, *PARTS)
BUILT_IN: dict[str, dict[str, Any]] = {
    "EmptyIntentionTemplate": {"kind": "intention", "actions": []},
    "DefaultStateTemplate": {"kind": "state"},
    "AgentOrder": {"kind": "characteristic", "type": "agent_order"},
    "SystemObjectStateTemplate": {
        "kind": "object_state",
        "traits": {"AgentOrder": {"template": "AgentOrder"}},
    },
    "SystemObjectTemplate": {"kind": "object", "object_state": "SystemObjectStateTemplate"},
    "SystemStateTemplate": {"kind": "state", "population": {"system": {"template": "SystemObjectTemplate"}}},
}
