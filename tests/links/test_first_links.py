"""The links that a scenario gives, and worlds with no space."""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import cKDTree
from worlds import reloaded

import animat
from animat import AnimatError


def generated(count=100, seed=0, directed=False, world=None, **network):
    scenario = {
        "world": world or {},
        "links": {"tie": {"directed": directed, "network": {"among": "Node", **network}}},
        "templates": {"Node": {}, "Rock": {}},
        "population": {"nodes": {"template": "Node", "count": count}, "rock": {"template": "Rock"}},
    }
    return animat.load(scenario, seed=seed)


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        ({"type": "ring", "degree": 4}, nx.circulant_graph(100, [1, 2])),
        ({"type": "grid"}, nx.convert_node_labels_to_integers(nx.grid_2d_graph(10, 10))),
        ({"type": "complete"}, nx.complete_graph(100)),
    ],
)
def test_a_fixed_network(network, expected):
    found = generated(**network).graph("tie")
    assert {(a - 1, b - 1) for a, b in found.edges} == {tuple(sorted(edge)) for edge in expected.edges}


def test_random_networks_have_their_degree_and_follow_from_the_seed():
    def degrees(**network):
        return generated(1000, degree=6, **network).degrees("tie", "Node")

    assert (degrees(type="regular") == 6).all()
    for directed in (False, True):
        found = degrees(type="random", directed=directed)
        assert (found.mean(), found.var()) == pytest.approx((6, 6), rel=0.15)
    assert degrees(type="scale_free").mean() == pytest.approx(6, rel=0.01)
    assert degrees(type="scale_free").max() > 50
    assert degrees(type="small_world", rewire=0.1).mean() == 6
    assert 0.2 < degrees(type="small_world", rewire=0.1).var() < 1
    assert (degrees(type="random") == degrees(type="random")).all()
    assert (degrees(type="random") != degrees(type="random", seed=1)).any()


@pytest.mark.parametrize(("wrap", "radius"), [(False, 3), (True, 3), (True, 12)])
def test_nearby_agrees_with_a_tree(wrap, radius):
    world = generated(type="nearby", radius=radius, world={"size": [30, 20], "wrap": wrap})
    tree = cKDTree(world.positions("Node")[:, :2], boxsize=(30, 20) if wrap else None)
    assert {(a - 1, b - 1) for a, b in world.graph("tie").edges} == tree.query_pairs(radius)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"type": "ring", "degree": 3}, "needs an even degree"),
        ({"type": "small_world", "degree": 4}, "needs `rewire`"),
        ({"type": "random", "degree": 100}, "links.tie.network: a degree of 100 needs more than 100"),
        ({"type": "complete", "count": 30000}, "a world may have 200,000,000"),
        ({"type": "nearby", "radius": 2}, "nearby needs space"),
    ],
)
def test_an_impossible_network_is_refused(network, message):
    with pytest.raises(AnimatError, match=message):
        generated(**network)


def from_file(folder, text, template="template: Node"):
    (folder / "ties.csv").write_bytes(text.encode())
    kind = f"{{traits: {{weight: 1}}, file: ties.csv, {template}}}"
    (folder / "a.yaml").write_text(f"links: {{tie: {kind}}}\ntemplates: {{Node: {{}}}}\n")
    return animat.load(folder / "a.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\n10,2,0.5\n2,3,\n",
        "\ufeffTies, 2024;;\r\n\r\nWeight;From;To\r\n0,5;10;2\r\n;2;3\r\n;;\r\n",
        ",Source,Target,weight\n0,10,2,0.5\n1,2,3,1\n",
        "# nodes: 3\n10\t2\t.5\n2\t3\n",
        "10 2 {'weight': 0.5}\n2  3 {}\n",
        "a,b,weight\n10,2,0.5\n2,3\n",
    ],
)
def test_an_edge_list_as_people_save_it(tmp_path, text):
    world = from_file(tmp_path, text)
    (tmp_path / "ties.csv").unlink()
    assert world.names == {"2": 1, "3": 2, "10": 3}
    assert list(reloaded(world).graph("tie").edges(data="weight")) == [(1, 2, 1), (1, 3, 0.5)]


@pytest.mark.parametrize(
    ("text", "template", "message"),
    [
        ("a,b\nb,b\n", "template: Node", "ties.csv: line 2: b can't be linked to itself"),
        ("a,b\nc\nb,d\n", "template: Node", "ties.csv: line 2: expected the names of a link's two ends"),
        ("1 2\n2 3 4 5\n", "template: Node", "line 2: it has 4 cells"),
        ("lender,borrower\na,b\n", "template: Node", "line 1: .* could be a header or a link"),
        ("\n", "template: Node", "ties.csv: it is empty"),
        ("a,b,much\n", "template: Node", "line 1: weight: expected a number"),
        ("a,b\n", "", "line 1: unknown entity 'a'.*with `template:`"),
    ],
)
def test_a_faulty_edge_list_is_refused_by_line(tmp_path, text, template, message):
    with pytest.raises(AnimatError, match=message):
        from_file(tmp_path, text, template)


def test_an_edge_list_may_be_a_header_alone(tmp_path):
    assert from_file(tmp_path, "source,target,weight\n").count() == 0


def test_a_faulty_link_on_the_timeline_is_refused_at_load():
    scenario = {"links": {"tie": {"pairs": [["a", "b"]], "template": "Node"}}, "templates": {"Node": {}}}
    with pytest.raises(AnimatError, match=r"timeline\.0\.unlink: unknown kind of link 'tei'"):
        animat.load(scenario | {"timeline": [{"tick": 1, "who": "a", "unlink": "tei", "to": "b"}]})


def test_a_world_with_no_space_is_drawn_with_its_links():
    ring, bare = (generated(12, type="ring", degree=degree) for degree in (2, 0))
    assert np.linalg.norm(ring.positions("Node")[:, :2] - 50, axis=1) == pytest.approx(46)
    assert ring.scenery.links().shape == (12, 2, 2)
    x, y = (ring.scenery.links()[0].mean(axis=0) * 2).astype(int)
    linked, unlinked = (
        np.asarray(each.picture(200), int)[y - 1 : y + 2, x - 1 : x + 2] for each in (ring, bare)
    )
    assert linked.sum() > unlinked.sum()


def test_with_no_space_children_are_drawn_apart():
    fertile = {"Cell": {"reproduction": {"every": 1}}}
    world = animat.load({"templates": fertile, "population": {"first": {"template": "Cell"}}})
    world.step(8)
    places = world.positions()[:, :2]
    assert len(np.unique(places, axis=0)) == len(places) > 10 and 0 <= places.min() < places.max() < 100


def test_what_needs_space_is_refused_without_it():
    @animat.behavior
    def hop(me):
        me.jump_to((1, 1))

    with pytest.raises(AnimatError, match=r"'size' is missing, and templates\.Hare\.speed needs space"):
        animat.load({"templates": {"Hare": {"speed": 1}}})
    with pytest.raises(AnimatError, match=r"me\.jump_to needs space"):
        animat.load({"templates": {"Hare": {"mind": "hop"}}}, behaviors=[hop])
