"""What a scenario may say under `links`."""

from typing import Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from animat.core.errors import AnimatError
from animat.model.commands import Who
from animat.model.declarations import UserTrait, user_trait
from animat.model.definitions import Names
from animat.model.domains import Domain
from animat.model.model import Model
from animat.model.values import Fraction, Name, Number, Positive, Spec

MOST_KINDS = 64
MOST_TRAITS = 64
MOST_LINKS = 200_000_000
NO_LINKS = "this world has no links; its scenario would need `links: {contact: {}}`"

# The keys that each type of network needs.
SETTINGS = {
    "random": {"degree"},
    "regular": {"degree"},
    "ring": {"degree"},
    "small_world": {"degree", "rewire"},
    "scale_free": {"degree"},
    "complete": set(),
    "grid": set(),
    "nearby": {"radius"},
}


class Network(Spec):
    """Links that are generated among the first population."""

    type: Literal["random", "regular", "ring", "small_world", "scale_free", "complete", "grid", "nearby"] = (
        Field(description="Which generator.")
    )
    among: Name | None = Field(None, description="The template whose members it links; by default, everyone.")
    degree: Annotated[Number, Field(ge=0)] | None = Field(None, description="The mean number of neighbors.")
    rewire: Fraction | None = Field(None, description="The chance that a link of a small world is moved.")
    radius: Positive | None = Field(None, description="How near two must be for `nearby` to link them.")

    @model_validator(mode="after")
    def _has_its_settings(self) -> Self:
        given = {key for key in ("degree", "rewire", "radius") if getattr(self, key) is not None}
        for key in sorted(given ^ SETTINGS[self.type]):
            raise ValueError(f"the type {self.type} {'takes no' if key in given else 'needs'} `{key}`")
        degree = self.degree or 0
        if self.type == "regular" and degree % 1:
            raise ValueError(f"the type regular needs a whole degree, got {degree:g}")
        if self.type in ("ring", "small_world", "scale_free") and degree % 2:
            raise ValueError(f"the type {self.type} needs an even degree, got {degree:g}")
        return self


def _pair(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) not in (2, 3):
        raise ValueError(
            f"expected [source, target] or [source, target, {{trait: value}}], got {given!r:.60}"
        )
    return [*given, {}][:3]


class EdgeList(Spec):
    """What reading a scenario puts in place of `file`, so that nothing later needs that file."""

    file: str = Field(description="Its name.")
    lines: list[Any] = Field(description="The line that each link is on.")
    sources: list[Any] = Field(description="The name of each link's first end.")
    targets: list[Any] = Field(description="The name of its second.")
    traits: dict[Name, list[Any]] = Field({}, description="Each link's value, or null.")

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if any(len(each) != len(self.lines) for each in (self.sources, self.targets, *self.traits.values())):
            raise ValueError("its lists must be equally long")
        return self


class LinkKind(Spec):
    """A kind of link, and those that a world starts with."""

    directed: bool = Field(False, description="Whether a link goes one way, from its source to its target.")
    traits: dict[Name, Annotated[UserTrait, PlainValidator(user_trait)]] = Field(
        {}, max_length=MOST_TRAITS, description="Numbers, flags and categories that each link has."
    )
    network: Network | None = Field(None, description="Links to generate.")
    pairs: list[Annotated[tuple[Who, Who, dict[Name, Any]], BeforeValidator(_pair)]] = Field(
        [], description="Links by the names or ids of their ends, each perhaps with values for its traits."
    )
    file: str | None = Field(None, description="An edge list to read.")
    template: Name | None = Field(
        None, description="Names in `pairs` or `file` that the population lacks join it, with this template."
    )
    edge_list: EdgeList | None = Field(None, description="Written by reading `file`.")


class LinkKeys(Spec):
    links: dict[Name, LinkKind] = Field({}, max_length=MOST_KINDS, description="Kinds of link, by name.")


def kinds_of(model: Model) -> dict[str, LinkKind]:
    return cast(LinkKeys, model.scenario).links


def kind_number(model: Model, name: Any) -> int:
    if not kinds_of(model):
        raise AnimatError(NO_LINKS)
    if not isinstance(name, str):
        raise AnimatError(f"a kind of link must be a name, got {name!r:.60}")
    return Names("kind of link", kinds_of(model))[name]


def trait_domains(model: Model) -> dict[str, Domain]:
    """The traits of all kinds, in the order of their columns. A name has one domain."""
    return {name: each.domain for kind in kinds_of(model).values() for name, each in kind.traits.items()}
