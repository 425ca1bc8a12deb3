"""What a scenario may say of any mind, and of the two simplest. Plugins declare the others."""

import operator
from collections.abc import Hashable, Iterable, Mapping
from functools import cache, reduce
from typing import Annotated, Any, ClassVar, Literal, Self, cast

from pydantic import Field, PlainValidator, TypeAdapter

from animat.model.values import LARGEST, Name, NumberSource, Spec, Whole, varying
from animat.registry import registered

MOST_SLOTS = 1024


class BeliefSpec(Spec):
    about: Name
    that: Name
    of: Name | None = None
    strength: NumberSource = varying(1, 0, 1)
    confidence: NumberSource = varying(1, 0, 1)


class MemorySpec(Spec):
    size: Whole = Field(default=7, ge=1, le=MOST_SLOTS)
    fade: Whole = Field(default=1000, ge=1, le=int(LARGEST))
    lessons: Whole = Field(default=4, ge=0, le=MOST_SLOTS)


class AnyMind(Spec):
    # Its keys that hold entries by name, each with what an entry is called. Overrides can't add to these
    # by a slip. Into `open_sections` they may, since there a name can be in use without being listed.
    sections: ClassVar[dict[str, str]] = {}
    open_sections: ClassVar[dict[str, str]] = {}
    ordered: ClassVar[str] = ""  # the section whose order is a fact
    nesting: ClassVar[tuple[str, ...]] = ()  # the sections that lead to entries with a `mind` of their own
    # Its keys that name a file, each with the key that takes its place, holding the `name` and the `text`.
    files: ClassVar[dict[str, str]] = {}
    delegates: ClassVar[bool] = False  # it thinks before its nested minds, and says for whom they do

    type: str
    beliefs: list[BeliefSpec] = Field(default=[], max_length=MOST_SLOTS)
    memory: MemorySpec | None = None
    attention: Whole = Field(default=7, ge=1, le=MOST_SLOTS)

    @classmethod
    def variants(cls) -> list[Any]:
        return [*mind_types().values()] if cls is AnyMind else [cls]

    @classmethod
    def holders(cls, written: Mapping[str, Any]) -> Iterable[Any]:
        """The mappings within a mind as it was written, and not yet checked, that may have a `mind`."""
        found: list[Any] = [written] if cls.nesting else []
        for section in cls.nesting:
            parts = (each[section].values() for each in found if isinstance(each.get(section), dict))
            found = [entry for part in parts for entry in part if isinstance(entry, dict)]
        return found

    @classmethod
    def superseded(cls, written: Mapping[str, Any]) -> Iterable[tuple[str, ...]]:
        """The paths within an inherited mind that this one replaces whole, where it would otherwise merge."""
        return ()

    def sharing_knowledge(self, inner: "list[AnyMind]") -> Self:
        """A copy with the beliefs and memory of the minds within it, since a creature has one set of them."""
        shared: dict[str, Any] = {}
        minds: list[AnyMind] = [*inner, self]
        for mind in minds:
            shared |= {key: getattr(mind, key) for key in mind.model_fields_set & {"memory", "attention"}}
        if beliefs := [belief for mind in inner for belief in mind.beliefs]:
            shared["beliefs"] = self.beliefs + beliefs
        return self.model_copy(update=shared)

    @property
    def variety(self) -> Hashable:
        """Specs of one type and variety share a `MindRunner`."""
        return None

    @property
    def numbers(self) -> dict[str, NumberSource]:
        """Up to five settings that are traits, from `Trait.MIND` on, by their paths within the mind."""
        return {}

    @property
    def buttons(self) -> list[str]:
        """The names that the command `input` can press."""
        return []

    @property
    def knows(self) -> bool:
        return bool(self.beliefs or self.memory)

    @property
    def has_story(self) -> bool:
        """Whether its creatures have events of the mind, such as a new belief, to be compared for."""
        return self.knows or any(inner.has_story for inner in self.nested)

    @property
    def nested(self) -> "list[AnyMind]":
        """The minds whose proposals this one may adopt, or to which it `delegates`, with those in them."""
        return []

    @property
    def limits(self) -> MemorySpec:
        return self.memory or MemorySpec()


class BehaviorMind(AnyMind):
    type: Literal["behavior"]
    run: Name

    @property
    def variety(self) -> Hashable:
        return self.run


class ExternalMind(AnyMind):
    type: Literal["external"]
    idle: Name | None = Field(None, description="a behavior that stands in while it has no intention")


def mind_types() -> dict[str, type[AnyMind]]:
    return {plugin.name: cast(type[AnyMind], plugin.mind) for plugin in registered() if plugin.mind}


def names_a_type(name: object) -> bool:
    """Whether `mind: NAME` means a type of mind, and not a behavior."""
    return isinstance(name, str) and name != "behavior" and name in mind_types()


@cache
def _union(types: tuple[Any, ...]) -> TypeAdapter[AnyMind]:
    tagged: Any = Annotated[reduce(operator.or_, types), Field(discriminator="type")]
    return TypeAdapter(tagged)


def any_mind(given: Any) -> AnyMind:
    return _union(tuple(mind_types().values())).validate_python(given)


# A mind of any registered type.
MindSpec = Annotated[AnyMind, PlainValidator(any_mind)]
