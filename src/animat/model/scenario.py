"""What a scenario may say, once inheritance and parameters are resolved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, create_model, model_validator

from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.model.commands import Placement
from animat.model.emissions import MOST_STIMULI, AnyChannel
from animat.model.layers import TileLayer
from animat.model.maps import MapSpec
from animat.model.measures import Conditions, Measures
from animat.model.players import Playing
from animat.model.starts.initializers import AnyInitializer
from animat.model.templates import Template
from animat.model.values import Name, Positive, Spec, Ticks, Whole, listed
from animat.registry import registered

MOST_TEMPLATES = 4096
LONGEST_SIDE = 1e9
LAST_ID = 10**15

Side = Annotated[Positive, Field(le=LONGEST_SIDE)]
# A name if it has one, a template and a count.
Member = tuple[str | None, str, int]


class WorldSpec(Spec):
    size: tuple[Side, Side] = (100.0, 100.0)  # in a world with no space, where entities are drawn
    map: MapSpec | None = None  # gives `size`; reading a scenario replaces it by what it holds
    wrap: bool = False
    seed: Whole = Field(0, ge=0, lt=2**63)
    tick_seconds: Positive = 1 / 60

    @property
    def has_space(self) -> bool:
        return "size" in self.model_fields_set

    def outside(self, place: Vec) -> str | None:
        """The complaint about a place that is off the world. On a torus none is."""
        width, height = self.size
        if self.wrap or (0 <= place.x < width and 0 <= place.y < height):
            return None
        return f"{place[:]} is outside the world, which needs 0 <= x < {width:g} and 0 <= y < {height:g}"


class Group(Placement):
    template: Name
    id: Whole | None = Field(
        None, ge=1, le=LAST_ID, description="Its id, or that of the first. It must be above all before it."
    )

    def members(self, key: str) -> Iterator[Member]:
        yield (key, self.template, 1) if self.count is None else (None, self.template, self.count)


class SortedOrder(Spec):
    by: Name = Field(description="A trait or a need. The highest goes first, and ties go by lot.")


def _order(given: Any) -> Any:
    """One error, in place of one for each member of the union."""
    if isinstance(given, dict) and given.keys() == {"by"} and isinstance(given["by"], str):
        return SortedOrder(by=given["by"])
    if not (given in (None, "random", "id") or isinstance(given, SortedOrder)):
        raise ValueError(f"expected random, id or {{by: TRAIT}}, got {given!r:.60}")
    return given


class PhaseSpec(Spec):
    who: Annotated[list[Name], BeforeValidator(listed)] = []
    mind: Name | None = None
    tiles: Name | None = Field(None, description="In place of `who`: a function to run on each tile.")
    world: Name | None = Field(None, description="In place of `who`: a function to run once, on the world.")
    order: Annotated[Literal["random", "id"] | SortedOrder | None, BeforeValidator(_order)] = Field(
        None, description="With this they act one at a time, and each sees what those before it did."
    )
    name: Name | None = None

    @property
    def rule(self) -> str | None:
        return self.tiles or self.world

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if ("who" in self.model_fields_set) + bool(self.tiles) + bool(self.world) != 1:
            raise ValueError("a phase needs exactly one of who, tiles and world")
        if self.rule and self.mind:
            raise ValueError(f"mind goes with who; this phase runs {self.rule}")
        if self.rule and self.order:
            raise ValueError(
                "order goes with who; to take tiles in turn, loop over world.tiles in a world rule"
            )
        return self


class AppointmentSpec(Spec):
    """A tick, and beside it the keys of a command."""

    model_config = ConfigDict(extra="allow")

    tick: Ticks


class Scenario(Spec):
    description: str = ""
    world: WorldSpec
    params: dict[Name, Any] = {}
    qualities: list[Name] = Field([], max_length=MOST_TEMPLATES)
    stimuli: dict[Name, AnyChannel] = Field({}, max_length=MOST_STIMULI)
    layers: dict[Name, TileLayer] = Field({}, max_length=256)
    templates: dict[Name, Template] = Field({}, max_length=MOST_TEMPLATES)
    initializers: dict[Name, AnyInitializer] = Field(
        {}, max_length=MOST_TEMPLATES, description="Initializers by name."
    )
    intentions: dict[Name, list[dict[str, Any]]] = Field(
        {}, description="Written by an export: the actions of each template of the kind intention."
    )
    population: dict[Name, Group] = {}
    departed: dict[Name, Name] = Field(
        {}, description="Written by an export: the dead whom minds still name, each with its template."
    )
    phases: list[PhaseSpec] = Field([], max_length=256)
    play: Playing = Field(default_factory=Playing, description="how `animat play` shows it")
    actions: list[Name] = Field([], description="users' actions that players have; by default, all given")
    timeline: list[AppointmentSpec] = []
    ticks: Ticks = 1000
    measure: Measures = Field(Measures.model_construct(), description="what a run measures, and how often")
    stop: Conditions = Field([], max_length=256, description="conditions, any of which ends a run early")

    def members(self) -> Iterator[Member]:
        """Who the population lists, apart from contents."""
        for key, group in self.population.items():
            yield from group.members(key)


@cache
def _with_keys(plugins: Sequence[Any]) -> tuple[type[Scenario], type[Template]]:
    def extended(base: Any, added: list[Any], **fields: Any) -> Any:
        keys = Counter(key for spec in (base, *added) for key in spec.model_fields)
        if twice := [key for key, count in keys.items() if count > 1]:
            raise AnimatError(f"a plugin declares the key {twice[0]!r}, which a {base.__name__.lower()} has")
        return create_model(base.__name__, __base__=(*added, base), **fields) if added or fields else base

    template = extended(Template, [plugin.template_keys for plugin in plugins if plugin.template_keys])
    templates = dict[Name, template], Scenario.model_fields["templates"]  # type: ignore[valid-type]
    added = [plugin.scenario_keys for plugin in plugins if plugin.scenario_keys]
    return extended(Scenario, added, templates=templates), template


def scenario_spec() -> type[Scenario]:
    """`Scenario`, with the keys of all registered plugins."""
    return _with_keys(registered())[0]


def template_spec() -> type[Template]:
    return _with_keys(registered())[1]
