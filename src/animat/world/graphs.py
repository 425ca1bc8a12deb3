"""Links from Python: to and from NetworkX, and for one entity."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.features.links import bulk, networks
from animat.features.links.commands import AddLinks, BadLink, trait_values
from animat.features.links.plugin import LinksPlugin
from animat.features.links.spec import kind_number, kinds_of
from animat.features.links.storage import INCOMING, NO_CELL, OUTGOING, find_link
from animat.model.commands import NUMBERED, PlaceAll
from animat.model.domains import TraitType
from animat.model.starts.batches import LONGEST_NAME
from animat.model.values import LARGEST
from animat.space.walls import refuse_walls
from animat.world.arguments import name_or_id

if TYPE_CHECKING:
    import networkx as nx


def linked(engine: Engine, kind: str, row: int, incoming: bool) -> Array:
    number = kind_number(engine.model, kind)
    return LinksPlugin.of(engine).linked(row, number, INCOMING if incoming else OUTGOING)


def degree(engine: Engine, row: int) -> int:
    return LinksPlugin.of(engine).degree(row) if kinds_of(engine.model) else 0


def link_traits(engine: Engine, kind: str, source: int, target: int) -> dict[str, Any] | None:
    """Those of the link between two ids, if there is one."""
    number, lookup = kind_number(engine.model, kind), engine.lookup
    if not (lookup.lives(source) and lookup.lives(target)):
        return None
    plugin = LinksPlugin.of(engine)
    cell = find_link(plugin.state, number, lookup.row(source), lookup.row(target))
    return None if cell == NO_CELL else plugin.traits(kind, plugin.state.link_values[[cell]])[0]


def degrees(engine: Engine, kind: str, rows: Array, incoming: bool) -> Array:
    number = kind_number(engine.model, kind)
    counts = bulk.degrees(LinksPlugin.of(engine).state, number, INCOMING if incoming else OUTGOING)
    return counts[rows].astype(np.int64)


def to_networkx(engine: Engine, kind: str, template: int | None) -> "nx.Graph[int]":
    import networkx as nx

    number, model = kind_number(engine.model, kind), engine.model
    plugin = LinksPlugin.of(engine)
    s, rows = plugin.state, rows_by_id(plugin.state, template)
    ids, kinds = s.id[rows], s.kind[rows]
    nodes: list[dict[str, Any]] = [{"template": model.templates.order[each]} for each in kinds.tolist()]
    for node, who, place in zip(nodes, ids.tolist(), s.position[rows, :2].tolist(), strict=True):
        node |= {"pos": tuple(place)} | ({"name": name} if (name := engine.lookup.names.get(who)) else {})
    for each in np.unique(kinds).tolist():
        members = np.flatnonzero(kinds == each)
        for name in (*model.specs[each].needs, *model.specs[each].traits):
            for at, value in zip(
                members, values(s, engine.lookup, rows[members], name).tolist(), strict=True
            ):
                nodes[at][name] = value
    graph: nx.Graph[int] = nx.DiGraph() if bulk.is_directed(s, number) else nx.Graph()
    graph.add_nodes_from(zip(ids.tolist(), nodes, strict=True))
    edges = bulk.edges(s, number, rows)
    sources, targets, stored = (each[np.isin(edges.targets, ids)] for each in edges)
    graph.add_edges_from(zip(sources.tolist(), targets.tolist(), plugin.traits(kind, stored), strict=True))
    return graph


class GraphImport:
    """A graph that has been checked in full, so that adding it can't fail halfway."""

    def __init__(self, engine: Engine, kind: str, graph: Any) -> None:
        import networkx as nx

        kind_number(engine.model, kind)
        if not isinstance(graph, nx.Graph):
            raise AnimatError(f"add_graph takes a NetworkX graph, got {graph!r:.60}")
        if graph.is_multigraph():
            if (simple := (nx.DiGraph if graph.is_directed() else nx.Graph)(graph)).size() < graph.size():
                raise AnimatError(
                    "two entities have at most one link of a kind; merge them with nx.Graph(graph)"
                )
            graph = simple
        self._engine, self._kind, self.nodes = engine, kind, list(graph)
        self._data = [data for _, data in graph.nodes(data=True)]
        self._keys = set[Any]().union(*filter(None, self._data))
        spec = kinds_of(engine.model)[kind]
        self._pairs, given = networks.adjacent(graph, once=not spec.directed, traits=spec.traits)
        bulk.check_count(len(self._pairs))
        for at in self._pairs[self._pairs[:, 0] == self._pairs[:, 1], 0][:1]:
            raise AnimatError(
                f"the node {self.nodes[at]!r:.60} can't be linked to itself; "
                "call graph.remove_edges_from(list(nx.selfloop_edges(graph)))"
            )
        try:
            self._values = trait_values(engine.model, kind, len(self._pairs), given)
        except BadLink as error:
            edge = tuple(self.nodes[at] for at in self._pairs[error.args[1]])
            raise AnimatError(f"the edge {edge!r:.100}: {error}") from None

    def link(self, ids: Array, names: dict[str, int] | None = None) -> None:
        """`ids` has the entity of each node."""
        sources, targets = ids[self._pairs.T]
        self._engine.apply(
            AddLinks(
                kind=self._kind, sources=sources, targets=targets, values=self._values, names=names or {}
            )
        )

    def link_existing(self, given: Iterable[Any]) -> Array:
        """Link the entities that stand for the nodes, and return their ids."""
        if not isinstance(given, Iterable):
            raise AnimatError(f"ids must list an entity for each node, got {given!r:.60}")
        try:
            ids = np.array(
                [self._engine.lookup.id_of(name_or_id(who, self._engine)) for who in given], np.int64
            )
        except AnimatError as error:
            fix = "give template= to make an entity for each node, or ids= to say which each stands for"
            raise AnimatError(f"{error}; {fix}") from None
        if len(ids) != len(self.nodes) or len(np.unique(ids)) < len(ids):
            raise AnimatError(f"each of the graph's {len(self.nodes):,} nodes needs an entity of its own")
        self.link(ids)
        return ids

    def attributes(self, template: str) -> dict[str, dict[int, Any]]:
        """For each trait or need of a template, the values that nodes have for it, by their places."""
        model, found = self._engine.model, dict[str, dict[int, Any]]()
        kind, data = model.templates[template], self._data
        known = {"speed", "reach", "lifespan", *model.specs[kind].needs, *model.specs[kind].traits}
        for name in sorted(known & self._keys):
            domain = model.domain(kind, name)[1]
            found[name] = {at: each[name] for at, each in enumerate(data) if each.get(name) is not None}
            # Where every node has a value, scattering checks them.
            for at, value in found[name].items() if len(found[name]) < len(data) else ():
                try:
                    if (checked := domain.check(value)) and domain.type is TraitType.ENTITY:
                        self._engine.lookup.id_of(checked)
                except (ValueError, AnimatError) as error:
                    raise AnimatError(f"the node {self.nodes[at]!r:.60}: {name}: {error}") from None
        return found

    def names(self) -> dict[str, int]:
        """The places of the nodes that are text, or have a `name`, that no living entity has yet."""
        if "name" not in self._keys and {*map(type, self.nodes)} == {int}:
            return {}
        lookup = self._engine.lookup
        given = (
            (data.get("name", node), at)
            for at, (node, data) in enumerate(zip(self.nodes, self._data, strict=True))
        )
        return {
            str(name): at
            for name, at in given
            if isinstance(name, str)
            and 0 < len(name) <= LONGEST_NAME
            and not NUMBERED.fullmatch(name)
            and not (name in lookup.ids and lookup.lives(name))
        }

    def places(self, template: str) -> tuple[Array, Array]:
        """Which nodes have a `pos`, and where they go. A layout not in tiles is scaled to fit."""
        s = self._engine.state
        given = {at: data["pos"] for at, data in enumerate(self._data) if "pos" in data}
        places = np.zeros((len(given), 3))
        if given:
            try:
                parts = np.array(list(given.values()), np.float64)
                if parts.shape[1:] not in ((2,), (3,)) or not (abs(parts) <= LARGEST).all():
                    raise ValueError
            except (TypeError, ValueError):
                raise AnimatError(
                    "each node's pos must be two finite numbers, or each must be three"
                ) from None
            places[:, : parts.shape[1]], flat = parts, parts[:, :2]
            if (flat < 0).any() or (flat >= (s.width, s.height)).any() or flat.max() <= 1 < s.width:
                places[:, :2] = networks.fitted(flat, (s.width, s.height))
            refuse_walls(s, places, self._engine.model.templates[template])
        return np.fromiter(given, np.int64, len(given)), places


def add_with_nodes(world: Any, graph: GraphImport, template: str) -> Array:
    """Make an entity for each node, and link them."""
    attributes, names = graph.attributes(template), graph.names()
    placed, places = graph.places(template)
    whole = {name: list(each.values()) for name, each in attributes.items() if len(each) == len(graph.nodes)}
    all_placed = 0 < len(placed) == len(graph.nodes)
    ids: Array = world.scatter(template, len(graph.nodes), at=places if all_placed else None, traits=whole)
    for name in (name for name in attributes if name not in whole):
        for at, value in attributes[name].items():
            world[ids[at]].set(name, value)
    if len(placed) and not all_placed:
        world._engine.apply(PlaceAll(ids=ids[placed], positions=places))
    graph.link(ids, {name: int(ids[at]) for name, at in names.items()})
    return ids
