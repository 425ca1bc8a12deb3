"""The plugin: declares kinds of link, makes the first links, takes commands and saves."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from animat.behaviors.names import TraitShape
from animat.behaviors.signatures import Known
from animat.behaviors.turns import Turn
from animat.core.columns import Array
from animat.core.entities import NO_ROW, rows_by_id
from animat.core.errors import AnimatError
from animat.core.random import Stream, key_for
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.features.links import bulk, networks, patching
from animat.features.links.bulk import Edges
from animat.features.links.commands import AddLinks, BadLink, CutLink, MakeLink, trait_values
from animat.features.links.handles import CHANGING_LINKS, Linking, link_with_traits
from animat.features.links.spec import LinkKeys, LinkKind, kind_number, kinds_of, trait_domains
from animat.features.links.storage import INCOMING, OUTGOING, LinkColumns, count_living, cut_link, sweep
from animat.model.definitions import Names
from animat.model.domains import NUMERIC, Domain, TraitType
from animat.model.model import Model
from animat.model.problems import Invalid, Problem, blaming, if_unknown
from animat.model.sampler import recipe
from animat.model.values import LARGEST
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

MOST_EXPLAINED = 8
# A scenario file may have two million values.
MOST_EXPORTED_VALUES = 1_500_000


@dataclass(frozen=True)
class LinkReport:
    """For each kind of link that it has, how many and the names at the first few ends."""

    degrees: dict[str, int]
    linked: dict[str, list[str]]

    def __str__(self) -> str:
        rest = {kind: count - len(self.linked[kind]) for kind, count in self.degrees.items()}
        return "\n".join(
            f"Its links ({kind}): {', '.join(names)}{f' and {rest[kind]:,} more' if rest[kind] else ''}."
            for kind, names in self.linked.items()
        )


class LinksPlugin(Plugin):
    name = "links"
    scenario_keys = LinkKeys
    command_specs = {"link": MakeLink, "unlink": CutLink, "add_links": AddLinks}
    columns = LinkColumns
    members = Linking

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        domains = trait_domains(model)
        for kind, spec in kinds_of(model).items():
            for name, trait in spec.traits.items():
                here = ("links", kind, "traits", name)
                if not name.isidentifier() or name[0] == "_":
                    yield here, "a link's trait starts with a letter, and has only letters, digits and _"
                elif trait.type not in (*NUMERIC, TraitType.FLAG, TraitType.CATEGORY):
                    yield (
                        here,
                        f"a link's trait is a number, a flag or has `one_of`; this is {trait.type.value}",
                    )
                elif not trait.settled:
                    yield here, "a link's trait needs a value, or an initializer that draws one"
                elif trait.domain != domains[name]:
                    yield here, "another kind of link gives this trait another type or other limits"
            yield from if_unknown(("links", kind, "template"), "template", spec.template, model.templates)
            if spec.template and not (spec.pairs or spec.edge_list):
                yield ("links", kind, "template"), "it goes with `pairs` or `file`; a network has `among`"
            if network := spec.network:
                here = ("links", kind, "network", "among")
                yield from if_unknown(here, "template", network.among, model.templates)
                if network.type == "nearby" and not model.scenario.world.has_space:
                    yield here[:-1], "nearby needs space; add `world: {size: [100, 100]}`"

    @classmethod
    def extend_schema(cls, deriver: Any) -> None:
        deriver.validators["_pair"] = lambda _: {"type": "array", "items": {}, "minItems": 2, "maxItems": 3}

    @classmethod
    def configure(cls, s: LinkColumns, model: Model) -> None:
        kinds, traits = kinds_of(model).values(), list(trait_domains(model))
        lists = sum(1 + spec.directed for spec in kinds)
        s.resize(link_kinds=len(kinds), link_lists=lists, link_traits=len(traits))
        s.list_of[:, INCOMING] = np.cumsum([1 + spec.directed for spec in kinds]) - 1
        s.list_of[:, OUTGOING] = s.list_of[:, INCOMING] - [spec.directed for spec in kinds]
        for kind, spec in enumerate(kinds):
            for name, trait in spec.traits.items():
                s.has_link_trait[kind, traits.index(name)] = True
                s.link_recipes[kind, traits.index(name)] = recipe(s, trait.parts[0])

    @classmethod
    def members_for(cls, model: Model) -> Iterable[type]:
        domains = trait_domains(model).items()
        shapes = tuple(TraitShape(name, d.type, d.choices, d.least, d.most) for name, d in domains)
        return [Linking, link_with_traits(shapes)] if shapes else [Linking]

    @classmethod
    def names(cls, model: Model) -> Mapping[str, Iterable[str]]:
        domains = trait_domains(model)
        choices = {f"choice of {name}": each.choices for name, each in domains.items() if each.choices}
        return {"kind of link": kinds_of(model), "trait": domains, **choices}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.state: LinkColumns = engine.state  # type: ignore[assignment]
        self._model, self._lookup, library = engine.model, engine.lookup, engine.phase_table.library
        self._kinds, self._domains = kinds_of(self._model), trait_domains(self._model)
        library.nouns["kind of link"] = Names("kind of link", self._kinds)
        library.nouns["trait of links"] = Names("trait of links", self._domains)
        in_python = not all(each.compiled for each in library.programs)
        if is_changed := in_python or library.mentions("link", "unlink"):
            library.register(CHANGING_LINKS)
        # Live code that only reads links changes their lists too, as it finds the dead in them.
        self._for_behaviors = is_changed or library.mentions("die", "eat", "change_need")

    def start(self) -> None:
        for number, (kind, spec) in enumerate(self._kinds.items()):
            with blaming(("links", kind, "network")):
                self._generate(number, spec)
            if table := spec.edge_list:
                try:
                    self._add_by_name(kind, table.sources, table.targets, table.traits)
                except BadLink as error:
                    place = f"{table.file}: line {table.lines[error.args[1]]}"
                    raise Invalid([(("links", kind, "edge_list"), f"{place}: {error}")]) from None
            self._add_pairs(kind, spec.pairs)

    def _add_pairs(self, kind: str, pairs: Sequence[Any]) -> None:
        if pairs:
            sources, targets, given = zip(*pairs, strict=True)
            traits = {name: [each.get(name) for each in given] for name in sorted(set().union(*given))}
            try:
                self._add_by_name(kind, sources, targets, traits)
            except BadLink as error:
                raise Invalid([(("links", kind, "pairs", error.args[1]), str(error))]) from None

    def _generate(self, kind: int, spec: LinkKind) -> None:
        if (network := spec.network) is None:
            return
        s = self.state
        rows = rows_by_id(s, self._model.templates[network.among] if network.among else None)
        seed = key_for(s.seed, Stream.PLACE, -1, kind) % 2**64
        sources, targets = s.id[rows][networks.generate(s, network, rows, seed, directed=spec.directed).T]
        self._add(kind, Edges(sources, targets, np.empty((len(sources), 0))))
        if len(rows) and not self._model.scenario.world.has_space:
            s.position[rows, :2] = networks.fitted(networks.layout(network, len(rows)), (s.width, s.height))

    def _add_by_name(
        self, kind: str, sources: Sequence[Any], targets: Sequence[Any], traits: Mapping[str, list[Any]]
    ) -> None:
        ends = np.empty((2, len(sources)), np.int64)
        for at, pair in enumerate(zip(sources, targets, strict=True)):
            try:
                ends[:, at] = [self._lookup.id_of(who if isinstance(who, int) else str(who)) for who in pair]
            except AnimatError as error:
                raise BadLink(f"{error} (with `template:`, new names join the population)", at) from None
        self._add(
            kind_number(self._model, kind),
            Edges(ends[0], ends[1], trait_values(self._model, kind, len(sources), traits)),
        )

    def _add(self, kind: int, new: Edges) -> None:
        s, (sources, targets, values) = self.state, new
        are_ids = sources.dtype == targets.dtype == np.int64 and sources.shape == targets.shape == (
            len(values),
        )
        if (
            not are_ids
            or values.shape[1:] not in ((0,), (len(self._domains),))
            or (abs(values) > LARGEST).any()
        ):
            raise AnimatError("those are not the arrays of an edge list")
        for ids in (sources, targets):
            rows = bulk.rows_of(s, ids)
            for at in np.flatnonzero((rows == NO_ROW) | ~s.alive.take(rows, mode="clip"))[:1].tolist():
                raise BadLink(f"{self._lookup.label(int(ids[at]))} is dead, so it can't be linked", at)
        for at in np.flatnonzero(sources == targets)[:1].tolist():
            raise BadLink(f"{self._lookup.label(int(sources[at]))} can't be linked to itself", at)
        bulk.add_edges(s, kind, new, for_behaviors=self._for_behaviors)

    def prepare(self) -> None:
        if self._for_behaviors and not len(self.state.neighbors):
            bulk.repack(self.state, for_behaviors=True)

    def systems(self) -> Iterator[System]:
        # Before the dead give up their rows, and before anyone thinks.
        for stage in (Stage.TIDY, Stage.INDEX):
            yield System("tidying links", stage, self.make_room, sweep, order=-1)

    def make_room(self) -> None:
        s = self.state
        s.turn[0, Turn.NEEDS_ROOM] = 0
        if s.cells_used > s.cells_allowed:
            bulk.repack(s, for_behaviors=self._for_behaviors)

    def commands(self) -> Handlers:
        return {MakeLink: self._make, CutLink: self._cut, AddLinks: self._add_all}

    def _make(self, command: MakeLink) -> None:
        ends = np.array([[self._lookup.id_of(who)] for who in (command.who, command.to)], np.int64)
        self._add(
            kind_number(self._model, command.link), Edges(ends[0], ends[1], command.values(self._model))
        )

    def _cut(self, command: CutLink) -> None:
        kind, ends = kind_number(self._model, command.unlink), (command.who, command.to)
        if all(map(self._lookup.lives, [*map(self._lookup.id_of, ends)])):
            cut_link(self.state, kind, *map(self._lookup.living_row, ends))

    def _add_all(self, command: AddLinks) -> None:
        names = {name: self._lookup.id_of(who) for name, who in command.names.items()}
        self._add(
            kind_number(self._model, command.kind), Edges(command.sources, command.targets, command.values)
        )
        for name, who in names.items():
            self._lookup.set_name(name, who)

    def degree(self, row: int) -> int:
        """Of all kinds and both directions."""
        return sum(count_living(self.state, row, which) for which in range(self.state.adjacency.shape[1]))

    def linked(self, row: int, kind: int, way: int) -> Array:
        """The ids in one list."""
        s = self.state
        count, start = bulk.degrees(s, kind, way)[row], s.adjacency[row, s.list_of[kind, way]].start
        return s.neighbors[start : start + count].copy()

    def traits(self, kind: str, values: Array) -> list[dict[str, Any]]:
        """Rows of stored values as Python's own, by name."""
        columns = list(self._domains)
        shown = {
            name: map(partial(_shown, trait.domain), values[:, columns.index(name)].tolist())
            for name, trait in self._kinds[kind].traits.items()
        }
        return [{name: next(each) for name, each in shown.items()} for _ in values]

    def explain(self, row: int) -> LinkReport | None:
        found = {}
        for number, (kind, spec) in enumerate(self._kinds.items()):
            found[kind] = self.linked(row, number, OUTGOING)
            found |= {f"{kind}, incoming": self.linked(row, number, INCOMING)} if spec.directed else {}
        label, found = self._lookup.label, {kind: ids for kind, ids in found.items() if len(ids)}
        names = {kind: [*map(label, ids[:MOST_EXPLAINED].tolist())] for kind, ids in found.items()}
        return LinkReport({kind: len(ids) for kind, ids in found.items()}, names) if found else None

    def save(self, strict: bool = True) -> dict[str, Array]:
        return {
            f"{kind}.{part}": array
            for kind in range(len(self._kinds))
            for part, array in bulk.edges(self.state, kind)._asdict().items()
        }

    def digested(self) -> dict[str, str]:
        return {
            name: hashlib.sha256(each.data).hexdigest() for name, each in self.save().items() if each.size
        }

    def restore(self, stored: dict[str, Array]) -> None:
        if len(stored) != len(self._kinds) * len(Edges._fields):
            raise ValueError("its kinds of link are not those of its scenario")
        for kind in range(len(self._kinds)):
            self._add(kind, Edges(*(stored[f"{kind}.{part}"] for part in Edges._fields)))

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Array] | None) -> dict[str, Array]:
        arrays, new = patching.carry(patch, saved or {})
        if new:
            patch.afterward(lambda: cls.of(patch.engine)._begin(new))
        return arrays

    def _begin(self, kinds: list[str]) -> None:
        """Give new kinds their networks, and those of their listed links whose ends live. Nobody moves."""
        s, lookup, places = self.state, self._lookup, self.state.position.copy()

        def lives(who: Any) -> bool:
            return (who <= s.last_id if isinstance(who, int) else str(who) in lookup.ids) and lookup.lives(
                who
            )

        for kind in kinds:
            spec = self._kinds[kind]
            with blaming(("links", kind, "network")):
                self._generate(kind_number(self._model, kind), spec)
            listed: list[Any] = [*spec.pairs]
            if table := spec.edge_list:
                ends = enumerate(zip(table.sources, table.targets, strict=True))
                listed[:0] = [(*pair, {k: v[at] for k, v in table.traits.items()}) for at, pair in ends]
            self._add_pairs(kind, [each for each in listed if all(map(lives, each[:2]))])
        s.position[:] = places

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        exported, name_of, size = {}, self._lookup.names.get, 0
        for number, (kind, written) in enumerate(scenario["links"].items()):
            sources, targets, values = bulk.edges(self.state, number)
            if (size := size + len(sources) * (4 + values.shape[1])) > MOST_EXPORTED_VALUES:
                raise AnimatError("this world has too many links for an XML file; save a snapshot")
            links = zip(sources.tolist(), targets.tolist(), self.traits(kind, values), strict=True)
            pairs = [[name_of(a, a), name_of(b, b), *([traits] if traits else [])] for a, b, traits in links]
            exported[kind] = {key: written[key] for key in ("directed", "traits") if key in written}
            exported[kind]["pairs"] = pairs
        scenario["links"] = exported


def _shown(domain: Domain, stored: float) -> Any:
    if domain.type is TraitType.CATEGORY:
        return domain.choices[min(max(int(stored), 0), len(domain.choices) - 1)]
    return {TraitType.NUMBER: float, TraitType.WHOLE: int, TraitType.FLAG: bool}[domain.type](stored)
