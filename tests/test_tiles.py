"""Tiles as behaviors see them, and the layers that a scenario declares."""

import io
from collections import Counter

import numpy as np
import pytest
from worlds import make

import animat
from animat import AnimatError, Vec

LAYERS = {
    "grown_at": {"uniform": [0, 10], "share": 0.5},
    "soil": {"one_of": ["sand", "clay", "dung"], "weights": [3, 1, 0]},
    "trodden": False,
}


def grazers(compiled):
    @animat.interaction(compiled=compiled)
    def graze(me):
        ground = me.tile.layers
        if ground.grown_at <= me.tick:
            ground.grown_at = me.tick + 10
            me.traits.meals += 1
        if ground.soil == "clay":
            ground.soil = "dung"
        ground.trodden = True

    @animat.behavior(compiled=compiled)
    def roam(me):
        for tile in me.tiles_around():
            me.traits.sensed += tile.cost + tile.draft.x + tile.resonance + tile.solid + (tile == me.tile)
        me.do(graze)
        me.step_to(me.choice(me.tiles_around()))

    return [roam, graze]


COMPILED, PLAIN = grazers(True), grazers(False)


def pasture(behaviors, count=40, wrap=False, mind="roam", **layers):
    scenario = {
        "world": {"size": [9, 7], "wrap": wrap},
        "layers": LAYERS | layers,
        "templates": {"Sheep": {"mind": mind, "traits": {"meals": 0, "sensed": 0}}},
        "population": {"flock": {"template": "Sheep", "count": count}},
    }
    return animat.load(scenario, behaviors=behaviors)


WALLS = {"solid": {"value": True, "share": 0.12}, "cost": {"uniform": [1, 3]}, "draft": 0.5}


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("layers", [{}, WALLS])
def test_steps_go_center_to_center_and_cut_no_corner(wrap, layers, caplog):
    world, plain = pasture(COMPILED, wrap=wrap, **layers), pasture(PLAIN, wrap=wrap, **layers)
    walls, seen = world.terrain.get("solid"), set()
    assert walls.any() == bool(layers)
    for _ in range(25):
        x, y = world.positions()[:, :2].astype(int).T
        world.step()
        assert (world.positions()[:, :2] % 1 == 0.5).all()
        u, v = world.positions()[:, :2].astype(int).T
        assert not (walls[v, u] | walls[y, u] | walls[v, x]).any()
        seen |= {*zip(*(((u - x + 1) % 9 - 1, (v - y + 1) % 7 - 1) if wrap else (u - x, v - y)), strict=True)}
    assert seen == {(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)} - {(0, 0)}
    plain.step(25)
    assert plain.digest() == world.digest()
    assert "uncompiled" not in caplog.text


def test_one_of_many_on_a_tile_gets_its_grass_and_the_layers_are_saved():
    world = pasture(COMPILED, count=500, grown_at=0)
    clay = world.terrain.get("soil") == "clay"
    world.step()
    assert world.values("Sheep", "meals").sum() == 63
    assert (world.terrain.get("grown_at") == 11).all() and world.terrain.get("trodden").all()
    assert ((world.terrain.get("soil") == "dung") == clay).all()
    world.save(file := io.BytesIO())
    copy = animat.load(io.BytesIO(file.getvalue()), behaviors=COMPILED)
    world.step(12), copy.step(12)
    assert copy.digest() == world.digest()


def test_interactions_claim_free_tiles():
    @animat.interaction(compiled=False)
    def settle(me):
        home = me.tile_at(Vec(4, me.id % 2))
        if not home.layers.trodden:
            home.layers.trodden = True
            me.jump_to(home)

    @animat.behavior(compiled=False)
    def seek(me):
        me.do(settle)

    world = pasture([seek], mind="seek")
    world.step(2)
    assert sorted(p for p in world.positions()[:, :2].tolist() if p[0] == 4.5) == [[4.5, 0.5], [4.5, 1.5]]


def test_layers_are_drawn_by_seed_as_declared():
    def terrain(seed):
        return animat.load({"world": {"size": [200, 100]}, "layers": LAYERS}, seed=seed).terrain

    grown, soil = terrain(1).get("grown_at"), terrain(1).get("soil")
    assert [(grown == 0).mean(), grown.mean() / 10, (soil == "clay").mean()] == pytest.approx(
        [0.5, 0.25, 0.25], abs=0.015
    )
    assert (terrain(1).get("grown_at") == grown).all() and (terrain(2).get("grown_at") != grown).any()


def test_what_a_map_marks_lies_over_the_layers():
    legend = {"~": {"cost": 5, "soil": "mud"}}
    layers = {"cost": 2, "soil": "sand", "blocks_sight": True}
    terrain = animat.load({"world": {"map": {"text": "~.#", "legend": legend}}, "layers": layers}).terrain
    assert [terrain.get(name)[0].tolist() for name in ("cost", "soil", "blocks_sight", "solid")] == [
        [5, 2, 2],
        ["mud", "sand", "sand"],
        [True, True, True],
        [False, False, True],
    ]


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ({"cost": {"uniform": [-1, 1]}}, r"layers\.cost: cost must be"),
        ({"soild": True}, "did you mean 'solid'"),
        ({"a": {"value": 1, "shar": 0.5}}, "did you mean 'share'"),
        ({"a": {"one_of": ["x"], "weights": [1, 2]}}, "a weight for each choice"),
        ({"a": [1, 2]}, r"its shape is \(2,\)"),
    ],
)
def test_a_bad_layer_is_refused(layer, message):
    with pytest.raises(AnimatError, match=message):
        animat.load({"world": {"size": [9, 9]}, "layers": layer})


def test_a_misspelled_layer_is_caught_at_load():
    @animat.behavior
    def roam(me):
        for tile in me.tiles_around():
            me.traits.meals = tile.layers.grown_ta

    with pytest.raises(AnimatError, match=r"test_tiles\.py:\d+: in roam: .*did you mean 'grown_at'"):
        pasture([roam])


@pytest.mark.parametrize(("mind", "message"), [("scribble", "trodden is read-only"), ("leap", "next to")])
def test_what_a_behavior_may_not_do_is_an_error(mind, message):
    @animat.behavior(compiled=False)
    def scribble(me):
        me.tile.layers.trodden = True

    @animat.behavior(compiled=False)
    def leap(me):
        me.step_to(me.tile_at(Vec()))

    with pytest.raises(AnimatError, match=message):
        pasture([scribble, leap], mind=mind).step()


def test_a_layer_that_behaviors_read_takes_no_new_words():
    with pytest.raises(AnimatError, match=r"layers\.soil\.one_of"):
        pasture(PLAIN).terrain.set_tile(0, 0, soil="moss")


def test_a_behavior_can_tell_what_it_can_reach_and_feel_its_way():
    @animat.behavior(compiled=False)
    def probe(me):
        assert [me.can_reach(Vec(x, 0)) for x in (2, 3, 4)] == [True, False, False]
        me.go_to(me.toward(Vec(4.5, 0.5)))

    world = {"map": {"text": ["s..#.", *["...#."] * 4], "legend": {"s": {"spawn": "Scout"}}}}
    world = animat.load(
        {"world": world, "templates": {"Scout": {"speed": 9, "mind": "probe"}}}, behaviors=[probe]
    )
    world.step()
    assert world.positions()[0, :2].tolist() == [2.5, 2.5]


def test_a_random_tile_is_any_tile_of_the_world():
    def hop(me):
        me.jump_to(me.random_tile())

    worlds = [pasture([animat.behavior(compiled=each)(hop)], 6300, mind="hop") for each in (True, False)]
    for world in worlds:
        world.step()
    visits = Counter((x, y) for x, y, _ in worlds[0].positions().tolist())
    assert visits.keys() == {(x + 0.5, y + 0.5) for x in range(9) for y in range(7)}
    assert min(visits.values()) > 60 and max(visits.values()) < 140
    assert worlds[0].digest() == worlds[1].digest()


def test_a_layer_can_be_drawn_from_a_choice_of_numbers_flags_or_words():
    layers = {"vote": {"choice": [0, 4], "weights": [3, 1]}, "on": {"choice": [True, False]}}
    terrain = make({}, layers=layers | {"soil": {"choice": ["sand", "clay"]}}).terrain
    assert {*terrain.get("vote").flat} == {0, 4} and abs(terrain.get("vote").mean() - 1) < 0.1
    assert terrain.get("on").dtype == bool and abs(terrain.get("on").mean() - 0.5) < 0.03
    assert {*terrain.get("soil").flat} == {"sand", "clay"}


def test_changing_the_ground_brings_back_no_components():
    world = make({"A": {}}, {"a": {"template": "A"}}, layers={"heat": 0})
    absent = {*world._state.absent}
    world.terrain.set("heat", 2), world.terrain.set_tile(1, 1, heat=3)
    assert absent and world._state.absent == absent


def test_an_uncompiled_behavior_indexes_tiles_with_any_whole_number():
    @animat.behavior(compiled=False)
    def hop(me):
        assert me.tiles_around()[np.int8(7)] == me.tiles_around()[7]
        with pytest.raises(TypeError):
            me.tiles_around()[1.0]
        me.signal("checked")

    world = make({"Frog": {"mind": "hop"}}, {"a": {"template": "Frog", "at": [5, 5]}}, behaviors=[hop])
    checks = world.on("signal")
    world.step()
    assert len(list(checks)) == 1
