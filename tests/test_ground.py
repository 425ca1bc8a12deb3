"""Terrain as users meet it: through `animat.load` and the world."""

import io
import zipfile

import numpy as np
import pytest
from worlds import make

import animat
from animat import AnimatError

TEMPLATES = {
    "Walker": {"speed": 1, "senses": {"sight": 30}, "needs": {"sustenance": {"value": 0.5, "decay": 0}}},
    "Bush": {"food": {"value": 0.25}},
}
LEGEND = {
    "a": {"spawn": "Walker", "name": "a"},
    "b": {"spawn": "Bush", "name": "b"},
    "=": {"solid": True, "blocks_sight": False},
    "~": {"cost": 4},
}


def drawn(*rows, threads=None, **rest):
    world = {"map": {"text": list(rows), "legend": LEGEND}}
    return animat.load({"world": world, "templates": TEMPLATES} | rest, threads=threads)


def until_done(world, walker):
    start = world.tick
    world.step()
    while walker.busy:
        assert not world.terrain.tile(*walker.position[:2])["blocks_feet"]
        assert world.tick < start + 2000
        world.step()
    return world.tick - start


def reloaded(world):
    world.save(file := io.BytesIO())
    return animat.load(io.BytesIO(file.getvalue()))


def test_a_map_is_found_beside_the_file_that_names_it_and_a_snapshot_does_without_it(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "m.txt").write_text("#w.\n.wW\n")
    (tmp_path / "base" / "a.yaml").write_text(
        "world:\n  map:\n    file: m.txt\n"
        "    legend: {w: {spawn: Wolf, soil: clay}, W: {spawn: Wolf, name: Gray}}\n"
        "templates: {Wolf: {speed: 1}}\ntimeline: [{tick: 1, who: Gray, go_to: [0.5, 1.5]}]\n"
    )
    (tmp_path / "b.yaml").write_text("extends: base/a.yaml\n")
    world = animat.load(tmp_path / "b.yaml")
    assert world.size == (3, 2)
    assert world.positions()[:, :2].tolist() == [[1.5, 0.5], [1.5, 1.5], [2.5, 1.5]]
    (tmp_path / "base" / "m.txt").unlink()
    copy = reloaded(world)
    copy.step(2)
    assert (copy.terrain.tile(1, 0)["soil"], copy["Gray"].position) == ("clay", (0.5, 1.5, 0))
    with pytest.raises(AnimatError, match=r"a\.yaml:3: world\.map\.file: .*m\.txt: there is no such file"):
        animat.load(tmp_path / "b.yaml")


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("{map: {text: '..', legnd: {}}}", r"a\.yaml:2: world\.map\.legnd: .*did you mean 'legend'"),
        ("{size: [9, 9], map: {text: '..'}}", r"a\.yaml:2: world\.size: the map is 2 by 1"),
        ("{map: {text: w, legend: {w: {spawn: Wlof}}}}", r"a\.yaml:2: .*did you mean 'Wolf'"),
        ("{map: {text: w, legend: {w: {spawn: Wolf, solid: true}}}}", r"a\.yaml:2: .*is in a wall"),
    ],
)
def test_a_mistake_in_a_map_has_its_file_and_line(tmp_path, world, message):
    (tmp_path / "a.yaml").write_text(f"templates: {{Wolf: {{}}}}\nworld: {world}\n")
    with pytest.raises(AnimatError, match=message):
        animat.load(tmp_path / "a.yaml")


def test_walls_hide_and_windows_do_not():
    world = drawn("a#b")
    assert world["a"].seen() == []
    world.terrain.set_tile(1, 0, blocks_sight=False)
    assert world["a"].seen() == [world["b"]]


@pytest.mark.parametrize("order", ["go_to", "follow", "eat"])
@pytest.mark.parametrize("speed", [0.4, 1, 50])
def test_orders_go_around_walls(order, speed):
    world = drawn("a.#.b", "..#..", "..#..", ".....")
    walker, bush = world["a"], world["b"]
    walker.set("speed", speed)
    getattr(walker, order)(bush.position if order == "go_to" else bush)
    assert 6 / speed <= until_done(world, walker) <= 8.9 / speed + 2
    assert walker.outcome.done
    assert walker.position.x > 3


@pytest.mark.parametrize("order", ["go_to", "follow", "eat"])
def test_what_is_behind_glass_is_unreachable_however_near(order):
    world = drawn("a=b")
    walker, bush = world["a"], world["b"]
    walker.set("reach", 5)
    getattr(walker, order)(bush.position if order == "go_to" else bush)
    assert until_done(world, walker) == 1
    assert (walker.outcome.reason, walker.need("sustenance")) == ("unreachable", 0.5)


def test_mud_slows_a_walker_that_has_no_way_around_it():
    world = drawn("a~~.")
    world["a"].go_to((3.5, 0.5))
    assert until_done(world, world["a"]) == 9


def test_a_door_on_the_timeline_sends_a_walker_the_long_way():
    shut = {"tick": 2, "set_tile": [4, 0], "to": {"solid": True}}
    world = drawn("a......", ".#####.", ".......", timeline=[shut])
    world["a"].go_to((6.5, 0.5))
    assert until_done(world, world["a"]) >= 10
    assert world["a"].outcome.done


def test_nobody_is_put_in_a_wall():
    world = drawn("a###", "##.#", "#.##")
    before = world.digest()
    for attempt in (
        lambda: world.spawn("Bush", at=(1, 0)),
        lambda: world["a"].place((1.5, 0.5)),
        lambda: world.place([world["a"].id], [(3, 2)]),
        lambda: world.scatter("Bush", 1, within=((1, 0), (4, 1))),
        lambda: world.scatter("Bush", 3, one_per_tile=True),
    ):
        with pytest.raises(AnimatError, match=r"wall|free"):
            attempt()
    assert world.digest() == before
    world.scatter("Bush", 2, one_per_tile=True)
    assert sorted(world.positions("Bush")[:, :2].tolist()) == [[1.5, 2.5], [2.5, 1.5]]
    world.scatter("Bush", 300)
    assert {*map(tuple, world.positions("Bush")[2:, :2].astype(int).tolist())} == {(0, 0), (2, 1), (1, 2)}


def test_a_wall_built_on_someone_moves_them_to_the_nearest_free_tile():
    world = drawn("#..", ".a.", "...", *["..."] * 20)
    world["a"].place((1.1, 1.2))
    world.terrain.set_tile(1, 1, solid=True)
    assert world["a"].position == (0.5, 1.5, 0)
    world.terrain.set("solid", np.arange(69).reshape(23, 3) < 68)
    assert world["a"].position == (2.5, 22.5, 0)


def test_what_is_held_leaves_a_new_wall_with_its_holder():
    templates = {"Porter": {"capacity": 9}, "Box": {"bulk": 1}}
    world = make(templates, {"a": {"template": "Porter", "at": [1.5, 1.5]}}, size=(3, 3))
    for box in world.scatter("Box", 9).tolist():
        world[box].put_in("a")
    world.terrain.set_tile(1, 1, solid=True)  # four tiles are as near
    assert (world.positions() == world["a"].position).all() and world["a"].position != (1.5, 1.5, 0)


@pytest.mark.parametrize("wrap", [False, True])
def test_a_crowd_among_changing_walls_is_the_same_on_any_threads_and_across_a_save(wrap):
    def run(threads, save):
        changes = {"world.size": [260, 200], "world.wrap": wrap, "population.bushes.count": 300}
        changes |= {"population.herd.count": 2500, "population.pack.count": 30}
        world, rng = animat.load("crowd", overrides=changes, threads=threads), np.random.default_rng(0)
        world.terrain.set("solid", rng.random((200, 260)) < 0.2)
        for who in world.ids("Herbivore")[:300]:
            world[int(who)].go_to((*world.positions("Bush")[who % 2, :2],))
        for turn in range(6):
            world.step(7)
            x, y = world.positions()[:, :2].astype(int).T
            assert not world.terrain.get("solid")[y, x].any()
            world.terrain.set_tile(x[-1], y[-1], solid=True)
            world.terrain.set_tile(turn, 0, cost=1 + turn // 4)
            world = reloaded(world) if save else world
        return world.digest()

    assert run(1, save=False) == run(2, save=True)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("blocks", np.ones((1, 2), np.uint8)),
        ("tile_cost", np.zeros((1, 4))),
        ("patch_version", np.zeros((3, 3), np.int64)),
        ("tile_legend", np.frombuffer(b'[{"name": "x", "kind": "flag"}]', np.uint8)),
    ],
)
def test_a_snapshot_with_unsound_terrain_is_refused(name, column):
    drawn("a~#.", layers={"x": True, "y": 1}).save(file := io.BytesIO())
    with zipfile.ZipFile(file) as sound, zipfile.ZipFile(altered := io.BytesIO(), "w") as archive:
        for entry in {*sound.namelist()} - {f"{name}.npy"}:
            archive.writestr(entry, sound.read(entry))
        with archive.open(f"{name}.npy", "w") as entry:
            np.save(entry, column)
    with pytest.raises(AnimatError, match=r"terrain|cost"):
        animat.load(io.BytesIO(altered.getvalue()))


def test_a_route_through_a_partial_tile_stays_in_the_world():
    world = animat.load({"world": {"size": [2.25, 3]}, "templates": TEMPLATES})
    world.terrain.set("solid", [[0, 0, 0], [1, 1, 0], [0, 0, 0]])
    walker = world.spawn("Walker", at=(0.5, 0.5), speed=0.1)
    walker.go_to((0.5, 2.5))
    for _ in range(70):
        world.step()
        assert walker.position.x < 2.25
    assert walker.position == (0.5, 2.5, 0)


def test_why_gives_the_route():
    world = drawn("a....", "####.", ".....")
    world["a"].go_to((0.5, 2.5))
    world.step()
    assert "by way of (4.01, 0.99, 0), (4.01, 2.01, 0)" in str(world.why("a"))


@pytest.mark.parametrize(
    ("to", "cause"),
    [
        ({"cost": -1}, "cost must be"),
        ({"soild": True}, "did you mean 'solid'"),
        ({"depth": [1, 2]}, "one value"),
    ],
)
def test_a_bad_change_of_tile_is_refused_before_its_tick(to, cause):
    with pytest.raises(AnimatError, match=cause):
        make({}, timeline=[{"tick": 9, "set_tile": [1, 1], "to": to}])
    with pytest.raises(AnimatError, match=cause):
        make({}).schedule(9, set_tile=(1, 1), to=to)
