import io
import json

import numpy as np
import pytest

import animat
from animat import AnimatError

TEMPLATES = {
    "Guard": {"speed": 0.5, "senses": {"sight": 4}, "opens": True},
    "Thief": {"speed": 0.5, "senses": {"sight": 4}},
    "Mole": {"speed": 0.5},
    "Bush": {"food": {"value": 0.25}},
}
LEGEND = {name[0]: {"spawn": name, "name": name[0]} for name in TEMPLATES}
LOOP = ["X.........+.....", ".##############.", "................"]


def drawn(rows, who="", legend=None, behaviors=(), **rest):
    text = [row.replace("X", who) for row in rows]
    scenario = {"world": {"map": {"text": text, "legend": LEGEND | (legend or {})}}, "templates": TEMPLATES}
    return animat.load(scenario | rest, behaviors=behaviors)


def walk(world, who, place):
    """The places that it passes."""
    world[who].go_to(place)
    world.step()
    trail = [world[who].position[:2]]
    while world[who].busy:
        assert len(trail) < 500
        world.step()
        trail.append(world[who].position[:2])
        assert not world.terrain.tile(*trail[-1])["blocks_feet"]
    return np.array(trail)


def reloaded(world):
    world.save(file := io.BytesIO())
    return animat.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("speed", [0.3, 7])
def test_a_walker_waits_while_it_opens_a_door_in_its_way(speed):
    world = drawn(["G..+.."], doors={"door": {"takes": 6}})
    world["G"].set("speed", speed)
    events = world.on("door")
    ticks = len(walk(world, "G", (5.5, 0.5)))
    assert world["G"].outcome.done and 5 / speed + 4 <= ticks <= 5 / speed + 8
    assert [(each.name, each.door, each.state, each.x) for each in events] == [("G", "door", "open", 3)]


@pytest.mark.parametrize(("who", "takes", "goes_round"), [("G", 1, False), ("G", 40, True), ("T", 1, True)])
def test_routes_allow_for_who_may_open_a_door_and_how_long_it_takes(who, takes, goes_round):
    world = drawn(LOOP, who, doors={"door": {"takes": takes}})
    assert (walk(world, who, (12.5, 0.5))[:, 1].max() > 2) == goes_round
    assert world[who].outcome.done and world.doors["door"].is_open != goes_round


def test_a_template_opens_only_the_doors_that_it_names():
    legend = {"a": {"door": "gate"}, "b": {"door": "vault"}}
    world = drawn(["G.a.b."], legend=legend, templates=TEMPLATES | {"Guard": {"speed": 1, "opens": "gate"}})
    assert len(walk(world, "G", (5.5, 0.5))) == 1 and world["G"].outcome.reason == "unreachable"
    assert walk(world, "G", (3.5, 0.5))[-1, 0] == 3.5


def locked(key="Key", **doors):
    """The thief and the guard stand on a key of a derived template, which is in a bag."""
    things = {"Key": {"bulk": 1}, "Brass": {"extends": "Key"}, "Bag": {"bulk": 1, "capacity": 1}}
    things |= {"Thief": TEMPLATES["Thief"] | {"capacity": 1}}
    population = {name[0]: {"template": name, "at": [0.5, 0.5]} for name in ("Guard", "Bag")}
    world = drawn(
        LOOP, "T", doors={"door": {"key": key, **doors}}, templates=TEMPLATES | things, population=population
    )
    world.spawn("Brass", at=(0.5, 0.5)).put_in("B")
    return world


def test_a_locked_door_opens_only_for_one_who_holds_its_key():
    world = locked(shuts_after=2)
    assert all(walk(world, who, (12.5, 0.5))[:, 1].max() > 2 for who in "GT")
    world["T"].place((0.5, 0.5))
    world["B"].put_in("T")
    assert walk(world, "T", (12.5, 0.5))[:, 1].max() < 1


@pytest.mark.parametrize("gains", [True, False])
def test_a_key_that_changes_hands_changes_a_route_under_way(gains):
    world = locked()
    if not gains:
        world["B"].put_in("T")
    world["T"].go_to((12.5, 0.5))
    world.step()
    world["B"].put_in("T") if gains else world["B"].place((0.5, 0.5))
    world.step()
    twin = reloaded(world)
    for each in (world, twin):
        each.step(60)
    assert world["T"].position == (12.5, 0.5, 0) and world.doors["door"].is_open == gains
    assert twin.digest() == world.digest()


def test_a_behavior_opens_a_locked_door_only_with_the_key():
    @animat.behavior(compiled=False)
    def rattle(me):
        me.open_door((1.5, 0.5))

    templates = TEMPLATES | {"Key": {"bulk": 1}, "Guard": {"opens": True, "capacity": 1, "mind": "rattle"}}
    world = drawn(["G+."], behaviors=[rattle], doors={"door": {"key": "Key"}}, templates=templates)
    world.step(3)
    assert not world.doors["door"].is_open
    world.spawn("Key").put_in("G")
    world.step(3)
    assert world.doors["door"].is_open


@pytest.mark.parametrize(("key", "said"), [("Kye", "did you mean 'Key'"), ("Bush", "give it a `bulk`")])
def test_a_key_that_nobody_could_hold_is_refused(key, said):
    with pytest.raises(AnimatError, match=f"doors.door.key: .*{said}"):
        locked(key)


@pytest.mark.parametrize(("who", "turns_at"), [("T", 6), ("M", 9.5)])
def test_a_door_shut_out_of_sight_is_found_out_by_sight_or_by_touch(who, turns_at):
    world = drawn(LOOP, who, doors={"door": {"open": True, "takes": 0}})
    world.doors.shut("door")
    x, y = walk(world, who, (12.5, 0.5)).T
    assert turns_at <= x[: np.argmax(y > 1)].max() <= turns_at + 0.55
    assert world[who].outcome.done


def test_a_door_opened_out_of_sight_is_shunned_until_it_is_seen():
    world = drawn(["T.........+.."])
    world.doors.open((10, 0))
    walk(world, "T", (12.5, 0.5))
    assert world["T"].outcome.reason == "unreachable" and world.terrain.path((0, 0), (12, 0))
    assert "wrongly believes that the door at (10, 0) is shut" in str(world.why("T"))
    walk(world, "T", (7.5, 0.5))
    world = reloaded(world)
    walk(world, "T", (0.5, 0.5))
    assert walk(world, "T", (12.5, 0.5))[-1, 0] == 12.5


def test_a_door_takes_time_waits_for_whoever_is_in_it_and_shuts_by_itself():
    world = drawn([".M+."], doors={"door": {"takes": 2, "shuts_after": 3}})
    world.doors.open("door")
    states = []
    for _ in range(6):
        world.step()
        states.append(world.doors[2, 0].state)
    assert states == ["opening", *["open"] * 4, "shutting"]
    world["M"].place((2.5, 0.5))
    world.step(5)
    assert not world.terrain.tile(2, 0)["solid"]
    world["M"].place((1.5, 0.5))
    world.step()
    assert world.terrain.tile(2, 0)["solid"] and not world.terrain.path((0, 0), (3, 0))


def test_a_shut_door_stops_sight_sound_and_scent_but_for_what_it_lets_through():
    def passes(**door):
        world = drawn(["T+B"], doors={"door": door}, timeline=[{"tick": 2, "open_door": [1, 0]}])
        before = [not world.terrain.tile(1, 0)[f"blocks_{each}"] for each in ("feet", "sound", "scent")]
        seen = bool(world["T"].seen())
        world.step(3)
        assert world["T"].seen() and not world.terrain.get("blocks_sound").any()
        return [seen, *before]

    assert passes() == [False] * 4
    assert passes(lets_through=["sight", "scent"]) == [True, False, False, True]


def test_a_behavior_and_a_player_work_doors():
    @animat.behavior
    def doorman(me):
        door = me.nearest_door()
        if door is not None and me.is_door(door):
            me.traits.able = me.shut_door(door) if me.door_is_open(door) else me.open_door(door)

    keeper = {"mind": "doorman", "traits": {"able": False}, "senses": {"sight": 5}}
    templates = TEMPLATES | {"Guard": keeper | {"opens": True}, "Thief": keeper}
    templates["Mole"] = {"mind": "external", "opens": True}
    rows = ["G+T", "###", "G..", "##+", "###", "M+."]
    world = drawn(rows, behaviors=[doorman], templates=templates, actions=["open_door"])
    events = world.on("door")
    world["M"].intend("open_door")
    world.step(3)
    assert [(each.y, each.state) for each in events] == [(0, "open"), (5, "open"), (0, "shut"), (0, "open")]
    assert [*world.values("Guard", "able"), world["T"].get("able")] == [True, False, False]


def test_doors_among_a_crowd_are_the_same_on_any_threads_and_across_a_save():
    walls = np.zeros((40, 240), int)
    walls[:, 20::20] = 1
    doors = [[x, y] for x in range(20, 240, 20) for y in range(3, 40, 6)]
    scenario = {
        "world": {"map": {"grid": walls.tolist()}},
        "templates": TEMPLATES,
        "doors": {"door": {"at": doors, "open_at": doors[::2], "takes": 2, "shuts_after": 9}},
        "population": {name: {"template": name, "count": 1100} for name in ("Guard", "Thief")},
    }

    def run(threads, save):
        world = animat.load(scenario, threads=threads)
        for who in world.ids()[::8]:
            world[int(who)].go_to((10.5 + 110 * (who % 3), 20.5))
        for turn in range(4):
            world.step(12)
            world.doors.open(doors[turn])
            world = reloaded(world) if save else world
        return world.digest()

    assert run(1, save=False) == run(2, save=True)


def test_doors_are_recorded_exported_and_drawn(tmp_path):
    world = drawn(["G+.+."], doors={"door": {"takes": 0}})
    with world.record(tmp_path / "run"):
        world.doors.open((1, 0))
        world.step(2)
    assert animat.replay(tmp_path / "run").seek(2).digest() == world.digest()
    world.to_xml(tmp_path / "now.xml")
    assert [door.state for door in animat.load(tmp_path / "now.xml").doors] == ["open", "shut"]
    assert len({tuple(pixel) for pixel in world.scenery.ground()[0]}) == 3


def test_a_legend_describes_doors_and_the_scenario_overrides_it():
    legend = {"a": {"door": "bars", "lets_through": "sight, sound"}, "b": {"door": True, "open": True}}
    world = drawn(["a.b.+."], legend=legend, doors={"bars": {"at": [5, 0]}})
    assert [(door.name, door.state) for door in world.doors] == [
        *[("bars", "shut")] * 2,
        ("door", "open"),
        ("door", "shut"),
    ]
    assert np.flatnonzero(world.terrain.get("blocks_sound")).tolist() == [4]
    assert "open" not in world.terrain.tile(0, 0)
    assert not any(
        door.is_open for door in drawn(["b.+"], legend=legend, doors={"door": {"open": False}}).doors
    )


def test_a_tiled_map_has_doors(tmp_path):
    def door(x, name="", **properties):
        listed = [{"name": key, "value": value} for key, value in properties.items()]
        return {"type": "Door", "name": name, "x": x, "y": 0, "width": 8, "height": 16, "properties": listed}

    things = [door(8), door(24, open=True), door(40, "vault", takes=9)]
    tiled = {"width": 7, "height": 2, "tilewidth": 8, "tileheight": 8, "orientation": "orthogonal"}
    (tmp_path / "m.tmj").write_text(
        json.dumps(tiled | {"layers": [{"type": "objectgroup", "objects": things}]})
    )
    world = animat.load({"world": {"map": str(tmp_path / "m.tmj")}})
    found = [(each.name, each.tiles, each.state) for each in world.doors]
    assert found == [
        ("door", ((1, 0), (1, 1)), "shut"),
        ("door", ((3, 0), (3, 1)), "open"),
        ("vault", ((5, 0), (5, 1)), "shut"),
    ]
    world.doors.open("vault")
    world.step(8)
    assert world.doors["vault"].state == "opening"


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ({"doors": {"dor": {"takes": 2}}}, "doors.dor: no tile is this door"),
        ({"doors": {"gate": {"at": [9, 0]}}}, "doors.gate.at: .*outside the world"),
        ({"doors": {"gate": {"at": [1, 0]}}}, "is already the door 'door'"),
        ({"doors": {"door": {"open_at": [0, 0]}}}, "is not this door"),
        ({"templates": {"A": {"opens": ["dor"]}}}, "templates.A.opens: .*did you mean 'door'"),
        ({"timeline": [{"tick": 5, "shut_door": [0, 0]}]}, "there is no door at the tile"),
    ],
)
def test_a_mistake_about_doors_is_refused(rest, message):
    with pytest.raises(AnimatError, match=message):
        drawn([".+.+"], **rest)


def test_a_host_cannot_mistake_a_door():
    world = drawn([".+.+"])
    world.terrain.set("solid", False)
    assert world.terrain.get("solid").sum() == len(world.doors) == 2
    for attempt, message in (
        (lambda: world.doors.open("gate"), "unknown door 'gate'"),
        (lambda: world.doors.open((0, 0)), "no door at"),
        (lambda: world.doors["door"], "2 doors are named"),
        (lambda: world.terrain.set_tile(1, 0, solid=False), "is a door"),
        (lambda: drawn([".#"]).doors.shut("door"), "has no doors"),
    ):
        with pytest.raises(AnimatError, match=message):
            attempt()
