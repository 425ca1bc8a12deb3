"""What a scenario may say of a subsumption net."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from animat.model.minds import AnyMind
from animat.model.values import Initializer, Name, Spec, varying

if TYPE_CHECKING:
    from animat.model.templates import Mind

MOST_MODULES = 128
MOST_WIRES = 512
MOST_PORTS = 64
EFFECTS = ("to", "merge", "suppress", "inhibit", "reset")


class ModuleSpec(Spec):
    """Any further key gives a value to one of the module's settings, or to its state at the start."""

    model_config = ConfigDict(extra="allow")

    run: Name | None = None
    mind: "Mind | None" = None
    inputs: dict[Name, Name] = Field(default={}, max_length=MOST_PORTS)
    outputs: dict[Name, Name] = Field(default={}, max_length=MOST_PORTS)
    state: dict[Name, Any] = Field(default={}, max_length=MOST_PORTS)
    settings: dict[Name, Any] = Field(default={}, max_length=MOST_PORTS)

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
    source: Name = Field(alias="from")
    to: Name | None = None
    merge: Name | None = None
    suppress: Name | None = None
    inhibit: Name | None = None
    reset: Name | None = None
    hold: Initializer = varying(0)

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


class LayerSpec(Spec):
    modules: dict[Name, ModuleSpec] = Field(default={}, max_length=MOST_MODULES)
    wires: list[WireSpec] = Field(default=[], max_length=MOST_WIRES)


class SubsumptionMind(AnyMind):
    type: Literal["subsumption"]
    layers: dict[Name, LayerSpec] = Field(max_length=MOST_MODULES)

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
        """A creature has one set of beliefs and memories, wherever in its net they are declared."""
        shared: dict[str, Any] = {}
        minds: list[AnyMind] = [*self.inner, self]
        for mind in minds:
            shared |= {key: getattr(mind, key) for key in mind.model_fields_set & {"memory", "attention"}}
        if beliefs := [belief for mind in self.inner for belief in mind.beliefs]:
            shared["beliefs"] = self.beliefs + beliefs
        return self.model_copy(update=shared)
