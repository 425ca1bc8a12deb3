"""Links from Python and from behaviors, against NetworkX."""

import io
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from worlds import reloaded, shuffle_rows

import animat
from animat import AnimatError

KINDS = {
    "tie": {"traits": {"weight": {"value": 1, "min": 0}, "mood": {"one_of": ["calm", "tense"]}}},
    "owes": {"directed": True},
}


def network(count=30, phases=(), behaviors=(), threads=1, **rest):
    scenario = {
        "links": KINDS,
        "templates": {"Node": {"traits": {"score": 0, "club": {"one_of": ["Mr. Hi", "Officer"]}}}},
        "population": {"nodes": {"template": "Node", "count": count}},
        "phases": list(phases),
    }
    return animat.load(scenario | rest, behaviors=behaviors, threads=threads, seed=3)


def edges(graph, trait=None):
    ends = tuple if graph.is_directed() else frozenset
    return {ends((a, b)): data.get(trait) for a, b, data in graph.edges(data=True)}


def test_commands_agree_with_networkx_through_deaths_moves_and_saves():
    rng, world = np.random.default_rng(1), network()
    oracles = {"tie": nx.empty_graph(range(1, 31)), "owes": nx.empty_graph(range(1, 31), nx.DiGraph)}
    for step in range(1500):
        kind, roll = ("tie", "owes")[step % 2], rng.random()
        a, b = rng.choice(world.ids(), 2, replace=False).tolist()
        if roll < 0.6:
            traits = {"weight": step} if kind == "tie" else {}
            world[a].link(kind, b, **traits)
            oracles[kind].add_edge(a, b, **traits)
        elif roll < 0.95:
            world[a].unlink(kind, b)
            oracles[kind].remove_edges_from([(a, b)])
        else:
            world.remove(a)
            newcomer = world.spawn("Node").id
            for oracle in oracles.values():
                oracle.remove_node(a)
                oracle.add_node(newcomer)
        assert [each.id for each in world[b].linked(kind)] == sorted(oracles[kind][b])
        if step % 300 == 299:
            digest = world.digest()
            shuffle_rows(world, rng)
            world = reloaded(world) if step % 600 == 299 else world.copy()
            assert world.digest() == digest
    for kind, oracle in oracles.items():
        assert edges(world.graph(kind), "weight") == edges(oracle, "weight")
    incoming = [count for _, count in sorted(oracles["owes"].in_degree)]
    assert world.degrees("owes", incoming=True).tolist() == incoming


def test_a_digest_depends_on_the_links_and_not_on_their_history():
    one, other = network(), network()
    one[1].link("tie", 2)
    assert one.digest() != other.digest()
    for who in (5, 2, 9):
        other[who].link("tie", 1)
    for who in (5, 9):
        other[1].unlink("tie", who)
    assert one.digest() == other.digest()
    other[2].link("tie", 1, mood="tense")
    assert one.digest() != other.digest()
    assert other[1].link_with("tie", 2).traits == {"weight": 1, "mood": "tense"}
    assert "Its links (tie): Node#2." in str(other.why(1))


def test_links_to_the_long_dead_are_gone():
    world = network(4000)
    world.add_graph("owes", nx.star_graph(range(1, 4001)))
    for who in range(2, 3900):
        world.remove(who)
    world.step(3)
    world.remove(3900)
    assert [each.id for each in world[1].linked("owes", incoming=True)] == list(range(3901, 4001))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w[1].link("tie", 1), "Node#1 can't be linked to itself"),
        (lambda w: w[1].link("tie", 3), "Node#3 is dead"),
        (lambda w: w[3].link("tie", 1), "Node#3 is dead"),
        (lambda w: w[1].link("tei", 2), "unknown kind of link 'tei'; did you mean 'tie'"),
        (lambda w: w[1].link("tie", 2, weight=-1), "weight: must be at least 0"),
        (lambda w: w[1].link("owes", 2, weight=1), "unknown trait of owes links 'weight'"),
        (lambda w: w.add_graph("tie", nx.path_graph([1, 2, 3])), "Node#3 is dead"),
        (lambda w: w.add_graph("tie", nx.path_graph(3)), "no entity has the id 0; give template="),
        (lambda w: w.add_graph("tie", nx.path_graph(3), ids=[1, 2]), "needs an entity of its own"),
        (lambda w: w.add_graph("tie", [(1, 2)]), "takes a NetworkX graph"),
        (lambda w: w.add_graph("tie", nx.Graph([(0, 1), (1, 1)]), template="Node"), "node 1 can't be linked"),
        (lambda w: w.add_graph("tie", nx.MultiGraph([(0, 1)] * 2), template="Node"), "at most one link"),
        (
            lambda w: w.add_graph("tie", nx.Graph([(0, 1, {"mood": 3})]), template="Node"),
            r"edge \(0, 1\): mood",
        ),
        (lambda w: w.add_graph("tie", with_nodes(club="Chess"), template="Node"), "node 0: club"),
        (lambda w: w.add_graph("tie", with_nodes(pos="here"), template="Node"), "pos must be two"),
    ],
)
def test_a_bad_link_is_refused_and_changes_nothing(call, message):
    world = network()
    world.remove(3)
    digest = world.digest()
    with pytest.raises(AnimatError, match=message):
        call(world)
    assert world.digest() == digest


def with_nodes(**attributes):
    graph = nx.path_graph(2)
    graph.nodes[0].update(attributes)
    return graph


def test_a_graph_brings_its_traits_names_and_layout_and_is_replayed(tmp_path):
    graph = nx.relabel_nodes(nx.karate_club_graph(), {0: "Hi"})
    nx.set_node_attributes(graph, nx.circular_layout(graph), "pos")
    graph.nodes[5]["score"] = 7
    world = network(0, world={"size": [60, 40]})
    with world.record(tmp_path / "run"):
        ids = world.add_graph("tie", graph, template="Node")
        world.step()
    found = nx.relabel_nodes(world.graph("tie"), dict(zip(ids.tolist(), graph, strict=True)))
    assert edges(found, "weight") == edges(graph, "weight")
    assert dict(found.nodes(data="club")) == dict(graph.nodes(data="club"))
    assert (world["Hi"].id, world[ids[5]].get("score"), world[ids[6]].get("score")) == (ids[0], 7, 0)
    assert np.linalg.norm(world.positions()[:, :2] - (30, 20), axis=1) == pytest.approx(18.4, abs=0.1)
    assert animat.replay(tmp_path / "run").seek(1).digest() == world.digest()

    twin = network(0, world={"size": [60, 40]})
    twin.add_graph("tie", world.graph("tie"), template="Node")
    assert nx.utils.graphs_equal(twin.graph("tie"), world.graph("tie"))


def test_an_export_has_the_links_as_they_are_now():
    world = network(links=KINDS | {"owes": {"directed": True, "network": {"type": "ring", "degree": 2}}})
    world[4].link("tie", world.spawn("Node", name="ann"), weight=2.5, mood="tense")
    world.remove(2)
    twin = animat.load(io.BytesIO(world.to_xml().encode()))
    for kind in KINDS:
        assert nx.utils.edges_equal(twin.graph(kind).edges(data=True), world.graph(kind).edges(data=True))


def test_measures_agree_with_networkx():
    world, graph = network(0), nx.gnp_random_graph(80, 0.02, seed=1, directed=True)
    nx.set_node_attributes(graph, {node: node % 3 for node in graph}, "score")
    world.add_graph("owes", graph, template="Node")
    verbs = ("links", "degree", "components", "largest_component")
    columns = {verb: {verb: "owes"} for verb in verbs} | {"most": {"degree": "owes", "q": 1}}
    columns |= {f"some {verb}": {verb: "owes", "where": {"score": {"above": 0}}} for verb in verbs}
    row = world.run(0, measure=columns).iloc[0]
    for prefix, part in (("", graph), ("some ", graph.subgraph(node for node in graph if node % 3))):
        sizes = [*map(len, nx.weakly_connected_components(part))]
        expected = part.size(), np.mean([graph.out_degree[node] for node in part]), len(sizes), max(sizes)
        assert [row[prefix + verb] for verb in verbs] == pytest.approx(expected)
    assert world.values("Node", "degree").tolist() == [count for _, count in graph.degree]
    assert row["most"] == max(count for _, count in graph.out_degree)
    with pytest.raises(AnimatError, match="did you mean 'owes'"):
        world.measure({"n": {"links": "owe"}})


def churn(me):
    """Cuts and makes links, and kills, in the middle of loops over them."""
    for friend in me.linked("tie"):
        for far in friend.linked("tie"):
            if far != me and friend.alive and (far.id + friend.id + me.tick) % 7 == 0:
                me.link("tie", far).traits.weight += 1
        if (friend.id * me.id + me.tick) % 3 == 0:
            me.unlink("tie", friend)
        elif (friend.id + 5 * me.id + me.tick) % 97 == 0:
            friend.die()
    for link in me.links("tie"):
        link.other.traits.score += link.traits.weight
        if me not in link.other.linked("tie") or me.link_with("tie", link.other) is None:
            raise ValueError("the ends disagree")


def churn_in_networkx(graph, me, tick):
    for friend in sorted(graph[me]):
        for far in sorted(graph[friend]) if friend in graph else ():
            if far != me and (far + friend + tick) % 7 == 0:
                graph.add_edge(me, far, weight=graph[me].get(far, {"weight": 1})["weight"] + 1)
        if (friend * me + tick) % 3 == 0:
            graph.remove_edges_from([(me, friend)])
        elif (friend + 5 * me + tick) % 97 == 0:
            graph.remove_node(friend)
    for other, data in graph[me].items():
        graph.nodes[other]["score"] += data["weight"]


@pytest.mark.parametrize("compiled", [True, False])
def test_live_code_changes_links_at_once_while_it_loops_over_them(compiled, caplog):
    behavior = animat.behavior(compiled=compiled)(churn)
    world = network(120, [{"who": "Node", "mind": "churn", "order": "id"}], [behavior])
    world.add_graph("tie", nx.gnm_random_graph(120, 400, seed=2), ids=world.ids())
    oracle = world.graph("tie")
    world.step(5)
    for tick in range(1, 6):
        for who in sorted(oracle):
            if who in oracle:
                churn_in_networkx(oracle, who, tick)
    assert 20 < len(oracle) < 110 and oracle.size() > 100
    assert edges(world.graph("tie"), "weight") == edges(oracle, "weight")
    assert dict(world.graph("tie").nodes(data="score")) == dict(oracle.nodes(data="score"))
    assert "uncompiled" not in caplog.text


@animat.behavior
def join_the_hub(me):
    hub = me.all("Node")[0]
    if me != hub and me not in hub.linked("tie"):
        me.link("tie", hub)


def test_the_pool_is_repacked_in_the_middle_of_a_phase():
    world = network(5000, [{"who": "Node", "mind": "join_the_hub", "order": "random"}], [join_the_hub])
    world.step()
    assert sorted(world.degrees("tie").tolist()) == [1] * 4999 + [4999]


@animat.behavior
def rewire(me):
    debts = me.linked("owes")
    me.traits.score = 1 + sum(other.traits.score for other in me.linked("owes", incoming=True)) % 100
    if debts:
        creditor = me.choice(debts)
        me.unlink("owes", creditor)
        if creditor.linked("owes") and creditor.linked("owes")[-1] != me:
            me.link("owes", creditor.linked("owes")[-1])
        if me.random() < 0.5:
            me.link("tie", creditor)
        else:
            me.unlink("tie", creditor)
        if creditor not in me.linked("owes"):
            raise ValueError("the link was cut too soon")


def rewiring(graph, threads=1):
    world = network(0, [{"who": "Node", "mind": "rewire"}], [rewire], threads)
    world.add_graph("owes", graph, template="Node")
    return world


def test_together_all_see_the_links_and_traits_as_the_phase_began(caplog):
    world = rewiring(nx.cycle_graph(7, nx.DiGraph))
    world.step(2)
    assert set(world.graph("owes").edges) == {(who + 1, (who + 4) % 7 + 1) for who in range(7)}
    assert world.values("Node", "score").tolist() == [2] * 7
    assert "uncompiled" not in caplog.text


def test_links_are_the_same_on_any_threads_and_rows():
    one, several = (rewiring(nx.cycle_graph(6000), threads) for threads in (1, 3))
    shuffle_rows(several, np.random.default_rng(0))
    for world in (one, several):
        world.step(6)
    assert one.digest() == several.digest() and one.graph("tie").size() > 6000


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        (lambda me: me.link("tie", me), "can't be linked to itself"),
        (lambda me: me.linked("tie")[0].unlink("tie", me), "another's links are read-only here"),
        (lambda me: me.link("owes", me.linked("tie")[0]).traits.weight, "does not have that trait"),
        (lambda me: (me.unlink("tie", me.linked("tie")[0]), me.linked("tie")[1]), "no link at that index"),
    ],
)
def test_a_behavior_that_fails_changes_no_link(deed, message):
    @animat.behavior(compiled=False)
    def fail(me):
        deed(me)

    world = network(2, [{"who": "Node", "mind": "fail"}], [fail])
    world[1].link("tie", 2)
    with pytest.raises(AnimatError, match=message):
        world.step()
    assert (world.graph("tie").size(), world.graph("owes").size()) == (1, 0)


def test_an_unknown_kind_is_refused_at_load():
    @animat.behavior
    def slip(me):
        me.traits.score = len(me.linked("ties"))

    with pytest.raises(
        AnimatError, match=r"test_links.py:\d+: in slip: unknown kind of link 'ties'; did you"
    ):
        network(2, [{"who": "Node", "mind": "slip"}], [slip])
    with pytest.raises(AnimatError, match=r"me\.linked needs the scenario to have `links`"):
        animat.load({"templates": {"Node": {"traits": {"score": 0}, "mind": "slip"}}}, behaviors=[slip])


def test_the_virus_spreads_as_in_mesa():
    pytest.importorskip("mesa")
    virus = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "links.py"))["Virus"]

    def in_mesa(seed):
        model, sick = virus(seed, lists=True), []
        for _ in range(100):
            model.step()
            sick.append(sum(agent.health == "sick" for agent in model.agents))
        return sick

    seeds = range(80)
    ours = np.array([animat.load("virus", seed=seed, threads=1).run().sick[1:] for seed in seeds])
    theirs = np.array([in_mesa(seed) for seed in seeds])
    error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / len(seeds))
    assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 3.5 * error).all()
    assert ours.mean(axis=0).max() > 50 and error.max() < 4
    world = animat.load("virus")
    assert not world._engine.phase_table.library.in_python
    assert reloaded(world).run().equals(world.run())


@animat.behavior(compiled=False)
def survey(me):
    for _ in me.linked("tie"):
        pass
    for _ in me.links("tie"):
        pass


def test_a_path_counts_what_a_loop_over_links_meets():
    links = {"tie": {"template": "Node", "pairs": [["ann", "bob"], ["ann", "cy"]]}}
    world = animat.load({"links": links, "templates": {"Node": {"mind": "survey"}}}, behaviors=[survey])
    world.watch("ann", trace=True)
    world.step()
    assert [step.values for step in world.why("ann").trace.steps] == [["2 entities"], ["2 links"]]
