"""How executables that fire on one tick share a body, and what `why` says of them."""

import pytest
from test_keylock import start
from worlds import reloaded

import animat

FAST = {"speed": 5}


def tandem(action, **settings):
    return {"action": action, "tandem": True, **settings}


EAST, NORTH = tandem("move", by=[1, 0]), tandem("move", by=[0, -2])


@animat.behavior
def drift(me):
    me.move((0.5, 0.25))


def effects(world):
    why = world.why("Ann")
    return {each.name: each.effect for each in why.tandem + why.choices}


@pytest.mark.parametrize(
    ("others", "step"),
    [
        ({"north": NORTH}, (1, -2)),
        ({"north": NORTH, "west": {"action": "move", "by": [-3, 0]}}, (-2, -2)),
        ({"idle": {"action": "wait", "ticks": 2}}, (1, 0)),
        ({"drift": tandem("drift"), "north": NORTH}, (1.5, -1.75)),
        ({"drift": {"action": "drift"}}, (1.5, 0.25)),
        ({"south": {"action": "move", "by": [2, 4]}}, (3, 4)),
        ({"south": {"action": "move", "by": [3, 4]}}, (5 / 2**0.5,) * 2),
    ],
)
def test_steps_add_up_and_are_cut_to_speed(others, step):
    world, _ = start({"east": EAST, **others}, body=FAST, behaviors=[drift])
    world.step(5)
    assert world["Ann"].position[:2] == pytest.approx([10 + 5 * each for each in step])
    assert world["Ann"].velocity[:2] == pytest.approx(step)
    assert set(effects(world).values()) == {"fired"}


def test_a_wait_runs_its_course_beside_a_move():
    world, _ = start({"east": EAST, "idle": {"action": "wait", "ticks": 3}})
    outcomes = world.on("outcome")
    world.step(4)
    assert [(each.tick, each.action, each.status) for each in outcomes] == [(4, "wait", "done")]


@pytest.mark.parametrize("in_tandem", ["walk", "east"])
def test_a_move_adds_to_a_walk(in_tandem):
    executables = {"east": {"action": "move", "by": [0.75, 0]}, "walk": {"action": "go_to", "at": [10, 30]}}
    executables[in_tandem]["tandem"] = True
    world, _ = start(executables)
    world.step()
    assert world["Ann"].position[:2] == pytest.approx((10.6, 10.8)) and world["Ann"].busy
    twin = reloaded(world)
    assert str(twin.why("Ann")) == str(world.why("Ann"))
    world.step(5)
    twin.step(5)
    assert twin.digest() == world.digest()


def test_a_creature_eats_as_it_moves_and_goes_to_food_that_is_far():
    executables = {
        "nose": {"sensor": "sight", "of": "Plum", "makes": "food"},
        "sway": tandem("move", by=[0, 0.1]),
        "graze": {"action": "eat", "of": "food", "when": "food"},
    }
    world, _ = start(
        executables,
        body={"senses": {"sight": 9}},
        templates={"Plum": {"food": {"value": 0.1}}},
        population={"plum": {"template": "Plum", "at": [14, 10]}},
    )
    meals = world.on("meal")
    world.step(8)
    assert [each.other for each in meals] == ["plum"] and world["Ann"].position.y > 10.3


def test_a_chosen_wait_does_not_stop_a_walk_in_tandem():
    world, _ = start({"walk": tandem("go_to", at=[30, 10]), "idle": {"action": "wait"}})
    world.step(3)
    assert world["Ann"].position == (13, 10, 0)
    assert effects(world) == {"walk": "fired", "idle": "overruled"}


def test_a_wall_stops_a_step_beside_a_wait():
    world, _ = start({"east": EAST, "idle": {"action": "wait", "ticks": 9}})
    world.terrain.set_tile(12, 10, solid=True)
    world.step(5)
    assert 11 < world["Ann"].position.x < 12 and effects(world)["east"] == "had no effect"


def test_why_says_fired_only_of_what_had_an_effect():
    executables = {
        "eyes": {"sensor": "sight", "makes": "thing", "when": {"not": "blind"}},
        "bolt": tandem("flee", of="thing"),
        "still": tandem("move", steer={"thing": [1, 0]}),
        "shut": tandem("move", by=[1, 0], when="blind"),
        "home": tandem("go_to", at=[0, 10]),
        "away": {"action": "go_to", "at": [30, 10]},
    }
    world, _ = start(executables, {"blind": {}})
    world.step()
    assert effects(world) == {
        "eyes": "had no effect",
        "bolt": "failed",
        "still": "had no effect",
        "shut": None,
        "home": "overruled",
        "away": "fired",
    }
    assert "fired" not in str(world.why("Ann"))


def test_an_order_overrules_steps():
    world, _ = start({"east": EAST, "drift": tandem("drift")}, behaviors=[drift])
    world["Ann"].go_to((10, 12))
    world.step(2)
    assert world["Ann"].position == (10, 12, 0) and set(effects(world).values()) == {"overruled"}
    world.step()
    assert world["Ann"].position.x > 10


YELL = tandem("signal", when={"not": "hoarse"}, makes="hoarse")


@pytest.mark.parametrize(
    "executables",
    [
        {"yell": YELL},
        {"yell": YELL, "whistle": YELL},
        {"tire": {"router": "relay", "when": "loud", "makes": "hoarse"}, "yell": YELL | {"makes": "loud"}},
    ],
)
def test_a_key_that_lasts_is_a_cooldown(executables):
    world, _ = start(executables, {"hoarse": {"lasts": 20}})
    signals = world.on("signal")
    world.step(50)
    assert [(each.tick, each.signal) for each in signals] == [(1, "yell"), (21, "yell"), (41, "yell")]
