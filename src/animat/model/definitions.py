"""A scenario's templates, needs, stimuli and traits, each with its number."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle

from animat.core.errors import AnimatError, UnknownName, lacks
from animat.model.commands import Placement
from animat.model.domains import Domain, TraitType, cell_count
from animat.model.scenario import Scenario
from animat.model.templates import Template
from animat.model.traits import (
    PER_NEED,
    PER_STIMULUS,
    OfNeed,
    OfStimulus,
    Trait,
)
from animat.model.values import NumberSource


class Names(dict[str, int]):
    """Names numbered in order. Looking up an unknown one raises an error with a suggestion."""

    def __init__(self, what: str, names: Iterable[str]) -> None:
        self.what, self.order = what, list(dict.fromkeys(names))
        super().__init__((name, number) for number, name in enumerate(self.order))

    def __missing__(self, name: str) -> int:
        raise UnknownName(self.what, name, self)


@dataclass
class TraitInfo:
    name: str
    index: int
    type: TraitType
    least: float
    most: float
    choices: Names
    holders: set[int] = field(default_factory=set)
    shape: tuple[int, ...] = ()

    @property
    def indices(self) -> range:
        return range(self.index, self.index + cell_count(self.type, self.shape))


class Definitions:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.specs = list(scenario.templates.values())
        self.templates = Names("template", scenario.templates)
        self.needs = Names("need", (name for spec in self.specs for name in spec.needs))
        self.traits: dict[str, TraitInfo] = {}
        self.stimuli = Names("stimulus", scenario.stimuli)
        self.first_stimulus_trait = Trait.NEED + PER_NEED * len(self.needs)
        self.first_user_trait = self.first_stimulus_trait + PER_STIMULUS * len(self.stimuli)
        self.trait_count = self.first_user_trait
        self.starts = [dict(self._declare_traits(kind, spec)) for kind, spec in enumerate(self.specs)]
        self._domains: dict[tuple[int, str], tuple[str, Domain]] = {}

    def lineage(self, template: str | None) -> Iterator[int]:
        """A template and its ancestors."""
        while template is not None:
            yield self.templates[template]
            template = self.scenario.templates[template].extends

    def trait(self, name: str) -> TraitInfo:
        """A trait by its path in a template, or by any ending of that path that is unambiguous."""
        if name in self.traits:
            return self.traits[name]
        matches = {info.index: info for path, info in self.traits.items() if path.endswith(f".{name}")}
        if len(matches) > 1:
            raise AnimatError(f"{name!r} could mean {' or '.join(info.name for info in matches.values())}")
        if not matches:
            endings = (path.rpartition(".")[2] for path in self.traits)
            raise UnknownName("trait or need", name, [*self.traits, *self.needs, *endings])
        return matches.popitem()[1]

    def has(self, kind: int, name: str) -> bool:
        """Whether a template has a need or a trait."""
        return name in self.specs[kind].needs if name in self.needs else kind in self.trait(name).holders

    def domain(self, kind: int, name: str) -> tuple[str, Domain]:
        """The full name of a template's trait or need, and the values that it may have."""
        if (kind, name) not in self._domains:
            if not self.has(kind, name):
                raise AnimatError(lacks(self.templates.order[kind], name))
            if name in self.needs:
                self._domains[kind, name] = name, Domain(TraitType.NUMBER, 0, 1)
            else:
                info = self.trait(name)
                own = self.starts[kind][info.index]
                self._domains[kind, name] = (
                    info.name,
                    Domain(info.type, own.least, own.most, tuple(info.choices), info.shape),
                )
        return self._domains[kind, name]

    def label(self, name: str) -> int:
        """What tells the draws for a trait or a need from those for all others."""
        return self.trait_count + self.needs[name] if name in self.needs else self.traits[name].index

    def placement_problems(self, placement: Placement, name: str | None) -> Iterator[tuple[str, str]]:
        """Each key that can't be as it is, with the reason."""
        world = self.scenario.world
        if name is not None and placement.count not in (None, 1):
            yield "name", "only a single entity can have a name"
        if placement.inside is not None and (
            placement.at is not None or placement.places or placement.within or placement.one_per_tile
        ):
            yield "inside", "what is inside something has no place of its own"
        if placement.at is not None and (placement.within or placement.one_per_tile):
            yield "at", "at can't be combined with within or one_per_tile"
        if placement.at is not None and (problem := world.outside(placement.at)):
            yield "at", problem
        if placement.places is not None:
            if (
                len(placement.places) != placement.count
                or placement.at is not None
                or placement.within
                or placement.one_per_tile
            ):
                yield "places", "places needs a count of as many, and no at, within or one_per_tile"
            yield from (("places", problem) for problem in filter(None, map(world.outside, placement.places)))
        if placement.within:
            near, far = placement.within
            if near.x < 0 or near.y < 0 or far.x > world.size[0] or far.y > world.size[1]:
                yield (
                    "within",
                    "the region reaches outside the world, which is {:g} by {:g}".format(*world.size),
                )

    def _declare_traits(self, kind: int, spec: Template) -> Iterator[tuple[int, NumberSource]]:
        for path, index, start in self._built_in_numbers(spec):
            fresh = TraitInfo(path, index, TraitType.NUMBER, start.least, start.most, Names("choice", ()))
            self.traits.setdefault(path, fresh).holders.add(kind)
            yield index, start
        for name, declared in spec.traits.items():
            limits = declared.domain.least, declared.domain.most
            if name not in self.traits:
                self.traits[name] = info = TraitInfo(
                    name, self.trait_count, declared.type, *limits, Names("", ()), shape=declared.domain.shape
                )
                self.trait_count = info.indices.stop
            info = self.traits[name]
            info.holders.add(kind)
            info.least, info.most = min(info.least, limits[0]), max(info.most, limits[1])
            parts = declared.parts
            if choices := declared.domain.choices:
                info.choices = Names(f"choice of {name}", [*info.choices, *choices])
                parts = (parts[0].renumbered([info.choices[word] for word in choices]),)
            for index, part in zip(info.indices, cycle(parts)):
                yield index, replace(part, whole=info.type is TraitType.WHOLE)

    def _built_in_numbers(self, spec: Template) -> Iterator[tuple[str, int, NumberSource]]:
        yield "speed", Trait.SPEED, spec.speed
        yield "reach", Trait.REACH, spec.reach
        yield "lifespan", Trait.LIFESPAN, spec.lifespan
        yield "senses.sight", Trait.SIGHT, spec.senses.sight
        yield "senses.cone", Trait.CONE, spec.senses.cone
        for part in ("every", "above", "cost"):
            yield f"reproduction.{part}", Trait[f"BREED_{part.upper()}"], getattr(spec.reproduction, part)
        for part in ("value", "portions", "regrow", "takes") if spec.provision else ():
            path = f"food.{part}" if spec.food else f"provides.{part}"
            yield path, Trait[part.upper()], getattr(spec.provision, part)
        for name, need in spec.needs.items():
            for number in OfNeed:
                index = Trait.NEED + PER_NEED * self.needs[name] + number
                yield f"needs.{name}.{number.word}", index, getattr(need, number.word)
        for name, n in self.stimuli.items():
            first = self.first_stimulus_trait + PER_STIMULUS * n
            for sense in ("hears", "smells"):
                if threshold := getattr(spec.senses, sense).get(name):
                    yield f"senses.{sense}.{name}", first + OfStimulus.THRESHOLD, threshold
            if name in spec.emits:
                yield f"emits.{name}.intensity", first + OfStimulus.INTENSITY, spec.emits[name].intensity
        numbers = next((mind.numbers for mind in spec.minds if mind.numbers), {})
        for index, (path, start) in zip(range(Trait.MIND, Trait.NEED), numbers.items(), strict=False):
            yield f"mind.{path}", index, start
