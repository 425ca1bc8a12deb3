"""What a scenario may say of a subsumption net."""

from collections.abc import Hashable
from typing import Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from animat.model.minds import AnyMind, MindSpec
from animat.model.values import Name, NumberSource, Spec, varying

MOST_MODULES = 128
MOST_WIRES = 512
MOST_PORTS = 64
EFFECTS = ("to", "merge", "suppress", "inhibit", "reset")


class ModuleSpec(Spec):
    """Any further key gives a value to one of the module's settings, or to its state at the start."""

    model_config = ConfigDict(extra="allow")
    may_be_text: ClassVar[bool] = True

    run: Name | None = Field(default=None, description="A stock module, or one of your own.")
    mind: MindSpec | None = Field(default=None, description="A whole mind, to run as a module.")
    inputs: dict[Name, Name] = Field(
        default={}, max_length=MOST_PORTS, description="Input ports, each with its type."
    )
    outputs: dict[Name, Name] = Field(
        default={}, max_length=MOST_PORTS, description="Output ports, each with its type."
    )
    state: dict[Name, Any] = Field(
        default={}, max_length=MOST_PORTS, description="What it keeps between ticks, with starting values."
    )
    settings: dict[Name, Any] = Field(
        default={}, max_length=MOST_PORTS, description="Its settings, with their defaults."
    )

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, given: Any) -> Any:
        return {"run": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.run is None) == (self.mind is None):
            raise ValueError("a module needs either the key 'run' or the key 'mind'")
        return self


class WireSpec(Spec):
    source: Name = Field(alias="from", description="The module or port that sends.")
    to: Name | None = Field(default=None, description="The input that receives.")
    merge: Name | None = Field(default=None, description="The port whose message this one is merged with.")
    suppress: Name | None = Field(default=None, description="The port whose message this one replaces.")
    inhibit: Name | None = Field(default=None, description="The port that this one silences.")
    reset: Name | None = Field(default=None, description="The module that this one returns to its start.")
    hold: NumberSource = varying(
        0, description="Ticks that a suppression or an inhibition lasts after the last message."
    )

    @model_validator(mode="after")
    def _has_one_effect(self) -> Self:
        if sum(getattr(self, effect) is not None for effect in EFFECTS) != 1:
            raise ValueError(f"a wire needs exactly one of the keys {', '.join(EFFECTS)}")
        if "hold" in self.model_fields_set and self.effect not in ("suppress", "inhibit"):
            raise ValueError("only a wire that suppresses or inhibits can hold")
        return self

    @property
    def effect(self) -> str:
        return next(effect for effect in EFFECTS if getattr(self, effect) is not None)


class NetLayer(Spec):
    modules: dict[Name, ModuleSpec] = Field(default={}, max_length=MOST_MODULES, description="By name.")
    wires: list[WireSpec] = Field(default=[], max_length=MOST_WIRES, description="What joins their ports.")


class SubsumptionMind(AnyMind):
    sections = {"layers": "layer", "modules": "module"}
    ordered = "layers"
    nesting = ("layers", "modules")

    type: Literal["subsumption"]
    layers: dict[Name, NetLayer] = Field(max_length=MOST_MODULES, description="By name, from the lowest up.")

    @property
    def variety(self) -> Hashable:
        return repr(self)

    @property
    def inner(self) -> list[AnyMind]:
        """Every mind that is one of its modules."""
        modules = (module for layer in self.layers.values() for module in layer.modules.values())
        return [module.mind for module in modules if module.mind]

    @property
    def nested(self) -> list[AnyMind]:
        """Behaviors and nets are left out, since they become part of this net's own code."""
        own = [mind for mind in self.inner if mind.type not in ("behavior", "subsumption")]
        return own + [deeper for mind in self.inner for deeper in mind.nested]

    @property
    def knows(self) -> bool:
        return super().knows or any(mind.knows for mind in self.inner)

    @model_validator(mode="after")
    def _shares_knowledge(self) -> Self:
        return self.sharing_knowledge(self.inner)
