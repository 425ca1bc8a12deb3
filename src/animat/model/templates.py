"""What a template may say, once inheritance and parameters are resolved."""

from typing import Annotated, Literal, TypeVar

from pydantic import Field, PlainValidator

from animat.model.declarations import UserTrait, entity_trait
from animat.model.emissions import AnyEmission, Threshold
from animat.model.looks import LookSpec
from animat.model.minds import AnyMind, MindSpec
from animat.model.starts.initializers import Contents, Initializers
from animat.model.values import Name, Number, NumberSource, Spec, Whole, varying

MOST_BULK = 10**9
LARGEST_RADIUS = 16
M = TypeVar("M", bound=AnyMind)

SUSTENANCE = "sustenance"
SOUGHT_FOR = {SUSTENANCE: "edible", "thirst": "drinkable", "fatigue": "restful", "curiosity": "interesting"}


class Senses(Spec):
    sight: NumberSource = varying(0)
    cone: NumberSource = varying(360, 0, 360)
    hears: dict[Name, Threshold] = {}
    smells: dict[Name, Threshold] = {}


class Need(Spec):
    value: NumberSource = varying(1, 0, 1)
    decay: NumberSource = varying(0, -1, 1)
    trigger: NumberSource = varying(0.4, 0, 1)
    critical: NumberSource = varying(0.1, 0, 1)
    fatal: bool | None = None
    seeks: Name | None = None


class Provision(Spec):
    """What using a thing does for a need. With no `portions` it never runs out."""

    need: Name | None = None
    value: NumberSource = varying(0.5, -1, 1)
    portions: NumberSource = varying(0, 0, 1e9)
    regrow: NumberSource = varying(0)
    takes: NumberSource = varying(1, 1, 1e9)
    users: Whole = Field(
        default=0, ge=0, le=MOST_BULK, description="How many can use it at once; 0 is any number."
    )
    diminishing: bool = Field(
        default=False, description="A portion gives `value` times the share that is left."
    )


class Food(Provision):
    need: Name = SUSTENANCE
    portions: NumberSource = varying(1, 0, 1e9)


class Reproduction(Spec):
    every: NumberSource = varying(0)
    above: NumberSource = varying(0.5, 0, 1)
    cost: NumberSource = varying(0, 0, 1)


class Template(Spec):
    kind: Literal["object", "agent", "container"] = Field(
        default="object",
        description="What it describes. A container's capacity is unlimited unless it is given.",
    )
    extends: Name | None = None
    speed: NumberSource = varying(0)
    reach: NumberSource = varying(1, 1e-6)
    radius: Annotated[Number, Field(ge=0), Field(le=LARGEST_RADIUS)] = Field(
        default=0, description="That of its body, in tiles. With 0 it is a point."
    )
    lifespan: NumberSource = varying(0)
    capacity: Whole = Field(default=0, ge=0, le=MOST_BULK)
    bulk: Whole | None = Field(default=None, ge=1, le=MOST_BULK)
    senses: Senses = Field(default_factory=Senses)
    emits: dict[Name, AnyEmission] = {}
    needs: dict[Name, Need] = {}
    food: Food | None = None
    provides: Provision | None = None
    reproduction: Reproduction = Field(default_factory=Reproduction)
    mutation: dict[Name, Annotated[Number, Field(ge=0)]] = {}
    traits: dict[Name, Annotated[UserTrait, PlainValidator(entity_trait)]] = {}
    contents: Contents = Field(default=(), description="What each member holds from the start.")
    initializer: Initializers = Field(default=(), description="Applied to each member, after its contents.")
    mind: MindSpec | None = None
    physics: Literal["built_in", "external"] = Field(
        default="built_in", description="with `external`, the game moves its body"
    )
    look: LookSpec | None = Field(default=None, description="how the viewer and pictures draw it")

    @property
    def minds(self) -> list[AnyMind]:
        """Its mind, and those nested in it."""
        return [self.mind, *self.mind.nested] if self.mind else []

    def mind_of(self, kind: type[M]) -> M | None:
        """Its mind of this kind, even if that is nested in another."""
        return next((each for each in self.minds if isinstance(each, kind)), None)

    @property
    def provision(self) -> Provision | None:
        return self.food or self.provides

    @property
    def is_creature(self) -> bool:
        """Eating a creature kills it; anything else is only depleted."""
        return bool(self.needs or self.mind or self.speed.first or self.speed.second)
