"""Three models from NetLogo's library, as a newcomer writes them."""

import itertools
import math
import statistics
from collections import deque

import networkx as nx
import pytest

import animat


def rule(function, count, network=None, compiled=True, **rest):
    scenario = {
        "links": {"edge": {"network": network} if network else {}},
        "templates": {"Node": {}},
        "population": {"first": {"template": "Node", "count": count}},
        "phases": [{"world": function.__name__}],
    }
    return animat.load(scenario | rest, behaviors=[animat.behavior(compiled=compiled)(function)], seed=1)


@pytest.fixture(autouse=True)
def all_compiles(caplog):
    yield
    assert not [each for each in caplog.get_records("call") if "uncompiled" in each.getMessage()]


def attach(world):
    nodes = world.all("Node")
    partner = world.choice(nodes, weights=[node.degree for node in nodes])
    world.spawn("Node").link("edge", partner)


def test_preferential_attachment_leaves_two_thirds_with_one_link():
    """Barabási and Albert's share. With partners drawn evenly it would be a half."""
    world = rule(attach, 2, {"type": "complete"})
    world.step(2000)
    graph = world.graph("edge")
    assert nx.is_tree(graph)
    assert (world.degrees("edge") == 1).mean() == pytest.approx(2 / 3, abs=0.025)
    assert [world[node].degree for node in range(1, 20)] == [graph.degree(node) for node in range(1, 20)]

    figures = world.scenery.figures()
    drawn = dict(zip(figures.ids.tolist(), figures.positions, strict=True))
    assert statistics.mean(math.dist(drawn[a], drawn[b]) for a, b in graph.edges) < 10  # at random, 52


def distances(start):
    found, queue = {start: 0}, deque()
    queue.append(start)
    while queue:
        node = queue.popleft()
        for other in node.linked("edge"):
            if other not in found:
                found[other] = found[node] + 1
                queue.append(other)
    return found


def rewire(world):
    node = world.choice([each for each in world.all() if each.degree > 3])
    strangers = [other for other in world.all() if other is not node and other not in node.linked("edge")]
    node.unlink("edge", world.choice(node.linked("edge")))
    node.link("edge", world.choice(strangers))
    world.globals.path = statistics.mean(d for each in world.all() for d in distances(each).values() if d)
    world.globals.clustering = statistics.mean(
        statistics.mean(b in a.linked("edge") for a, b in itertools.combinations(each.linked("edge"), 2))
        for each in world.all()
    )


def test_small_worlds_measures_as_networkx_does():
    world = rule(rewire, 30, {"type": "ring", "degree": 6}, globals={"path": 0, "clustering": 0})
    world.step(12)
    graph = world.graph("edge")
    assert world.globals["path"] == pytest.approx(nx.average_shortest_path_length(graph))
    assert world.globals["clustering"] == pytest.approx(nx.average_clustering(graph))
    assert world.globals["clustering"] < 0.6  # the ring's


def assemble(world):
    team = []
    for _ in range(4):
        known = [other for mate in team for other in mate.linked("edge") if other not in team]
        if world.random() >= world.params.incumbents:
            team.append(world.spawn("Node"))
        elif known and world.random() < 0.65:
            team.append(world.choice(known))
        else:
            team.append(world.choice([each for each in world.all() if each not in team]))
    for one, other in itertools.combinations(team, 2):
        one.link("edge", other)
    while (loner := next((each for each in world.all() if not each.degree), None)) is not None:
        loner.die()


def test_team_assembly_joins_up_as_more_incumbents_are_chosen():
    def giant(world):
        world.step(60)
        return len(max(nx.connected_components(world.graph("edge")), key=len)) / world.count()

    few, many, slow = (
        rule(assemble, 8, compiled=compiled, params={"incumbents": share})
        for share, compiled in ((0.1, True), (0.7, True), (0.7, False))
    )
    assert giant(few) < 0.2 and giant(many) == giant(slow) > 0.8
    assert many.digest() == slow.digest()
