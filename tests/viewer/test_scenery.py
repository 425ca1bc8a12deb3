"""Scenery against the entity-by-entity API, and pictures against the pixels that they should have."""

import io

import networkx as nx
import numpy as np
import pytest
from PIL import Image
from worlds import make, python

import animat


@pytest.fixture(scope="module")
def meadow():
    world = animat.load("meadow", threads=1)
    world.step(300)
    return world


def test_figures_are_the_living(meadow):
    figures = meadow.scenery.figures()
    assert sorted(figures.ids) == meadow.ids().tolist() and figures.postures.any()
    for who, place, heading, kind, posture in zip(*figures, strict=True):
        entity = meadow[who]
        assert place == pytest.approx(entity.position[:2], abs=1e-4)
        assert heading / 127 == pytest.approx(entity.heading[:2], abs=0.01)
        assert (meadow.scenery.looks[kind].template, posture) == (entity.template, entity.empty)


def test_the_census_and_shades_agree_with_values(meadow):
    scenery = meadow.scenery
    census = scenery.census()
    assert census.counts == {name: meadow.count(name) for name in meadow.templates}
    assert census.needs["thirst"]["Wolf"] == pytest.approx(meadow.values("Wolf", "thirst").mean())
    codes = scenery.shades("thirst").codes[scenery.figures().ids.argsort()]
    expected = [0 if np.isnan(each) else min(int(each * 8), 7) + 1 for each in meadow.values(None, "thirst")]
    assert codes.tolist() == expected


def test_shades_tell_categories_and_keys_apart():
    mind = {
        "type": "keylock",
        "keys": {"rumor": {"lasts": "forever", "from_game": True}},
        "executables": {"rest": {"action": "wait", "when": "rumor"}},
    }
    templates = {"Hen": {"mind": mind, "traits": {"mood": {"one_of": ["calm", "cross"]}}}, "Egg": {}}
    world = make(templates, {"A": {"template": "Hen"}, "B": {"template": "Hen"}, "C": {"template": "Egg"}})
    world["A"].set("mood", "cross")
    animat.keylock.neuron(world["B"]).add("rumor")
    order = world.scenery.figures().ids.argsort()
    assert {name: world.scenery.shades(name).codes[order].tolist() for name in world.scenery.shadings} == {
        "mood": [2, 1, 0],
        "key rumor": [1, 2, 0],
    }


def test_ground_and_overlays_follow_the_layers(meadow):
    scenery, area = meadow.scenery, np.s_[10:60, 5:]
    assert ((scenery.ground(area)[..., 3] == 255) == meadow.terrain.get("solid")[area]).all()
    shown, musk = scenery.overlay("scent", "musk").ravel(), meadow.senses.grid("scent", "musk").ravel()
    assert shown.max() == 255 and (np.diff(shown[musk.argsort()].astype(int)) >= 0).all()
    assert scenery.wind()[0, 0] == pytest.approx((0.3, 0))
    with pytest.raises(animat.AnimatError, match="musk"):
        scenery.overlay("scent", "must")
    with pytest.raises(animat.AnimatError, match="two slices"):
        scenery.ground((3, 4))


def test_thin_walls_and_roads_show_from_afar_and_common_ground_covers_nothing():
    words = {"terrain": {"one_of": ["grass", "road", "forest"], "value": "grass"}}
    world = animat.load({"world": {"size": [43, 43]}, "layers": words})
    for along in range(43):
        world.terrain.set_tile(9, along, solid=True)
        world.terrain.set_tile(along, 22, terrain="road")
        for y in (1, 5, 9, 13):
            world.terrain.set_tile(along, y, terrain="forest")
    near, far = world.scenery.ground(), world.scenery.ground(np.s_[::4, ::4])
    expected = near[::4, ::4].copy()
    expected[5], expected[:, 2] = near[22, 0], near[0, 9]
    assert far.tolist() == expected.tolist()


def test_what_has_a_color_is_not_colored_by_a_trait_that_it_shares():
    team = {"traits": {"team": {"one_of": ["red", "blue"]}}}
    both = {"Ada": {"template": "Hen"}, "Nest": {"template": "Nest"}}
    for nest, shading in ((team, "team"), (team | {"look": {"color": "tan"}}, None)):
        assert make({"Hen": team | {"speed": 1}, "Nest": nest}, both).scenery.usual_shading == shading


def test_a_route_leads_around_walls_to_the_destination():
    world = make({"Hen": {"speed": 1}}, {"A": {"template": "Hen", "at": [1.5, 1.5]}}, size=(9, 9))
    for y in range(7):
        world.terrain.set_tile(4, y, solid=True)
    assert world["A"].route == []
    world["A"].go_to((7.5, 1.5))
    world.step()
    assert world["A"].route[-1] == animat.Vec(7.5, 1.5) and max(each.y for each in world["A"].route) > 7


@pytest.mark.parametrize("count", [1, 6000])
def test_a_picture_has_each_in_its_place_and_color(count):
    templates = {"Hen": {"speed": 1, "look": {"color": "tomato", "shape": "disk", "size": 3}}}
    world = make(templates, {"hens": {"template": "Hen", "count": count, "at": [75, 10]}}, size=(100, 50))
    picture = Image.open(io.BytesIO(world._repr_png_()))
    assert picture.getpixel((540, 72)) == (255, 99, 71) != picture.getpixel((180, 72))


@pytest.mark.parametrize("size", [(1, 1), (0.5, 3000), (1e9, 1e9)])
def test_any_world_has_a_picture(size):
    assert make({}, size=size).picture(200).width == 200


def test_a_bad_look_is_named():
    with pytest.raises(animat.AnimatError, match=r"look\.color.*tomato"):
        make({"Hen": {"look": {"color": "tomatoe"}}})


def test_run_draws_a_gif_or_a_png(tmp_path):
    world = animat.load("meadow", threads=1)
    with pytest.raises(animat.AnimatError, match=r"\.png or \.gif"):
        world.run(5, picture=tmp_path / "run.mp4")
    world.run(5, picture=tmp_path / "run.GIF")
    command = ["-m", "animat", "run", "meadow", "--ticks", 5, "--picture"]
    assert python(*command, tmp_path / "same.gif").returncode == 0
    assert python(*command, tmp_path / "absent" / "run.png").returncode == 2
    assert (tmp_path / "same.gif").read_bytes() == (tmp_path / "run.GIF").read_bytes()
    with Image.open(tmp_path / "run.GIF") as film:
        assert film.n_frames == 6
    world.run(1, picture=tmp_path / "end.png")
    with Image.open(tmp_path / "end.png") as still:
        assert still.tobytes() == world.picture(still.width).tobytes()


def test_every_setting_can_be_changed_but_for_a_snapshot(meadow, tmp_path):
    assert meadow.restarted(meadow.settings).digest() == animat.load("meadow").digest()
    meadow.save(tmp_path / "day.animat")
    assert animat.load(tmp_path / "day.animat").settings == meadow.copy().settings == {}


def test_the_keeper_of_turns_is_left_out_of_pictures():
    hen = {"Ada": {"template": "Hen", "at": [5, 5]}}
    kept = make({"Hen": {}}, hen | {"keeper": {"template": "SystemObjectTemplate"}})
    assert kept.picture().tobytes() == make({"Hen": {}}, hen).picture().tobytes()


def test_a_gif_is_small_and_true_to_its_colors(meadow, tmp_path):
    (world := meadow.copy()).run(9, picture=tmp_path / "run.gif")
    assert (tmp_path / "run.gif").stat().st_size < 10 * 50_000
    with Image.open(tmp_path / "run.gif") as film:
        film.seek(9)
        errors = np.array(film.convert("RGB"), int) - np.array(world.picture(film.width))
    assert np.abs(errors).mean() < 2


def drawn_places(world):
    figures = world.scenery.figures()
    return dict(zip(figures.ids.tolist(), map(tuple, figures.positions.tolist()), strict=True))


def graph_world(graph, **rest):
    kind = {"directed": graph.is_directed()}
    world = animat.load({"links": {"tie": kind}, "templates": {"Node": {}}, **rest})
    world.add_graph("tie", graph, template="Node")
    return world


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("space", [{}, {"world": {"size": [30, 20]}}])
def test_each_link_is_a_line_between_its_figures(directed, space):
    world = graph_world(nx.gnm_random_graph(40, 90, seed=1, directed=directed), **space)
    world.scenery.links()
    world.remove(7)
    ends, places = tuple if directed else frozenset, drawn_places(world)
    lines = [ends(map(tuple, line)) for line in world.scenery.links("tie").tolist()]
    expected = {ends(map(places.get, edge)) for edge in world.graph("tie").edges}
    assert len(lines) == len(expected) and set(lines) == expected
    assert len(world.scenery.links(arrows=True)) == len(lines) * (3 if directed else 1)


def test_a_link_across_the_edge_of_a_torus_has_a_line_on_each_side():
    world = graph_world(nx.path_graph(2), world={"size": [30, 20], "wrap": True})
    world.place([1, 2], [(1, 5), (28, 6)])
    assert world.scenery.links().tolist() == [[[1, 5], [-2, 6]], [[31, 5], [28, 6]]]


def test_a_layout_untangles_a_grid_and_follows_changes_but_changes_nothing():
    world = graph_world(grid := nx.grid_2d_graph(12, 12))
    digest, places = world.digest(), np.array([*drawn_places(world).values()])
    drawn = np.linalg.norm(places[:, None] - places, axis=2)
    assert np.corrcoef(drawn.ravel(), nx.floyd_warshall_numpy(grid).ravel())[0, 1] > 0.9
    assert world.digest() == digest and drawn_places(world.copy()) == drawn_places(world)
    world.spawn("Node").link("tie", 66)
    *moved, newcomer = np.array([*drawn_places(world).values()])
    assert np.abs(moved - places).max() < 3 and np.linalg.norm(newcomer - places[65]) < 12


def test_places_that_were_given_are_not_laid_out():
    graph = nx.complete_bipartite_graph(3, 3)
    nx.set_node_attributes(graph, nx.bipartite_layout(graph, range(3)), "pos")
    world = graph_world(graph)
    assert [*drawn_places(world).values()] == pytest.approx(world.positions()[:, :2])


def test_a_picture_has_the_colors_of_choices_and_the_view_of_one_selected():
    hen = {"speed": 1, "senses": {"sight": 30}, "traits": {"team": {"one_of": ["red", "blue"]}}}
    hens = {"Ada": {"template": "Hen", "at": [10, 10]}, "Bo": {"template": "Hen", "at": [10, 30]}}
    world = make({"Hen": hen}, hens, size=(40, 40))
    world["Bo"].set("team", "blue")
    for y in range(40):
        world.terrain.set_tile(20, y, solid=True)
    plain, lit = (np.asarray(world.picture(400, selected=who), int) for who in (None, "Ada"))
    assert (plain[100, 100].argmax(), plain[300, 100].argmax()) == (0, 2)
    assert make({"Hen": hen | {"look": {"color": "tan"}}}, hens).scenery.usual_shading is None
    assert (lit != plain)[150, :190].any(axis=1).all() and (lit == plain)[:, 215:].all()
