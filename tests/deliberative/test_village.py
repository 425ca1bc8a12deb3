"""A village with thirst, sleep, owned beds, a tool and a slow bear, and the stories told of it."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from worlds import make, reloaded, thinker

import animat

THINGS = {
    "Well": {"provides": {"need": "thirst", "value": 0.9, "takes": 5}},
    "Bed": {"provides": {"need": "fatigue", "value": 1, "takes": 60, "users": 1}},
    "Bush": {"food": {"value": 0.6, "portions": 0}},
    "Tree": {},
    "Pile": {"capacity": 40},
    "Axe": {"bulk": 1},
    "Wood": {"bulk": 1},
    "Bear": {"speed": 0.25},
}
BELIEFS = ("Well", "drinkable"), ("Bed", "restful"), ("Bush", "edible"), ("Bear", "dangerous")
THIRSTY = {"thirst": {"value": 0.6, "decay": 0.0015, "fatal": True}}
TIRED = {"fatigue": {"value": 0.3, "decay": 0.0001}}
WOODCUTTING = {
    "actions": {"chop": {"at": "Tree", "needs": "Axe", "gives": {"Wood": 2}, "takes": 10}},
    "jobs": {"stock": {"keep": {"Wood": 6}, "in": "pile"}},
}


def village(needs, things, seed=1, **mind):
    """Each of `things` is a template, x and y."""
    needs = {"thirst": {"decay": 0}, "fatigue": {"decay": 0}} | needs
    villager = thinker(*BELIEFS, needs=needs, speed=0.6, sight=10, **mind) | {"capacity": 4}
    population = {name: {"template": kind, "at": at} for name, (kind, *at) in things.items()}
    return make(THINGS | {"Villager": villager}, population, size=(60, 40), seed=seed)


def gap(world, one, other):
    return (world[one].position - world[other].position).length


def texts(events):
    return [event.text for event in events]


# Threats


@pytest.mark.parametrize("seed", range(6))
def test_a_slow_bear_keeps_nobody_from_the_well(seed):
    things = {"Ann": ("Villager", 30, 20), "well": ("Well", 32, 18), "bear": ("Bear", 45, 10)}
    world = village(THIRSTY, things, seed)
    world["bear"].follow("Ann")
    for _ in range(200):
        world.step(10)
        assert world["Ann"].alive
        world["bear"].follow("Ann")


def test_the_end_of_a_flight_is_no_refuge_from_a_threat_that_has_come_there():
    world = village({}, {"Ann": ("Villager", 30, 20), "bear": ("Bear", 24, 20)})
    world.step(25)
    assert [each.outcome for each in world["Ann"].memories if each.kind == "fled"] == ["done"]
    world["Ann"].place(world["Ann"].position + animat.Vec(2, 0))
    world["bear"].place(world["Ann"].position - animat.Vec(8, 0))
    world.step(2)
    assert [each.source for each in world.why("Ann").decision.options] == ["directly away"]


def test_a_flight_along_an_edge_bends_inland():
    world = village({}, {"Ann": ("Villager", 25, 2), "bear": ("Bear", 18, 2)})
    world.step(2)
    assert world.why("Ann").decision.options[0].place.y > 5


def test_it_keeps_running_from_a_pursuer_that_is_just_out_of_sight():
    world = village({}, {"Ann": ("Villager", 15, 20), "bear": ("Bear", 6, 20)})
    world["bear"].set("speed", 0.45)
    world["bear"].go_to((59, 20))
    goals = world.on("goal")
    world.step(34)
    assert [each.status for each in goals] == ["new"] and gap(world, "Ann", "bear") > 12


def test_having_just_fled_a_hungry_one_is_not_put_to_flight_by_every_noise():
    deer = thinker(("alarm", "dangerous"), sight=7)
    deer["senses"]["hears"] = {"alarm": 0.01}
    templates = {"Deer": deer, "Bell": {"emits": {"alarm": {"intensity": 200, "every": 3}}}}
    things = {"Ann": {"template": "Deer", "at": [55, 50]}, "bell": {"template": "Bell", "at": [50, 50]}}
    world = make(templates, things, stimuli={"alarm": "sound"})
    focus = world.on("focus")
    world.step(100)
    turns = [each for each in focus if each.tick > 2]
    calm = [after.tick - one.tick for one, after in pairwise(turns) if one.goal != "safety"]
    assert calm and min(calm) >= 20


@pytest.mark.parametrize(("decay", "nearest"), [(0.0003, 2.5), (0.0015, 0)])
def test_starving_it_goes_no_nearer_to_a_guard_than_it_has_time_to_avoid(decay, nearest):
    needs = {"sustenance": {"value": 1, "decay": decay}}
    world = village(needs, {"Ann": ("Villager", 50, 20), "bush": ("Bush", 45, 20)})
    world.step()
    world["Ann"].place((33, 20))
    world["Ann"].set("sustenance", 0.04)
    world.spawn("Bear", at=(41, 20), name="bear")
    meals, gaps = world.on("meal"), []
    while not list(meals):
        world.step()
        assert world["Ann"].alive
        gaps.append(gap(world, "Ann", "bear"))
    assert min(gaps) >= nearest


def test_a_bite_that_just_ends_a_crisis_does_not_send_it_to_bed_hungry():
    needs = {"sustenance": {"value": 0.09}, "fatigue": {"value": 0}}
    world = village(needs, {"Ann": ("Villager", 30, 20), "bush": ("Bush", 32, 20), "bed": ("Bed", 24, 20)})
    world["bush"].set("food.value", 0.08)
    meals = world.on("meal")
    world.step(110)
    assert [meal.other for meal in meals] == ["bush"] * 4 + ["bed"]


# Beds and tools

PAIR = {"Ann": ("Villager", 28, 20), "Bob": ("Villager", 24, 20), "bed": ("Bed", 30, 20)}


def test_it_waits_its_turn_at_the_only_bed():
    world = village(TIRED, PAIR)
    meals, story = world.on("meal"), world.watch("Bob")
    world.step(20)
    assert all(world.step(5) or gap(world, "Bob", "bed") < 3 for _ in range(24))
    assert [meal.name for meal in meals] == ["Ann", "Bob"]
    assert any("wait its turn at bed" in text for text in texts(story))


@pytest.mark.parametrize("thirst", [1, 0.35])
def test_the_bedless_neither_roam_nor_neglect_other_needs(thirst):
    needs = {"fatigue": {"value": 0.05}, "thirst": {"value": thirst}}
    world = village(needs, PAIR | {"well": ("Well", 22, 20)}, owns="Bed")
    world.step(100)
    assert world.why("Ann").owns == ["bed"] and world["Bob"].need("thirst") > 0.9
    assert gap(world, "Bob", "well") <= 2 and "an available Bed" in str(world.why("Bob"))


WOODS = {"pile": ("Pile", 30, 24), "tree": ("Tree", 34, 20), "rack": ("Pile", 26, 17), "axe": ("Axe", 26, 18)}


@pytest.mark.parametrize("in_rack", [False, True])
def test_a_tool_goes_back_where_it_was_when_the_work_is_done(in_rack):
    world = village({}, WOODS | {"Ann": ("Villager", 28, 20)}, **WOODCUTTING)
    if in_rack:
        world["axe"].put_in(world["rack"])
    story = world.watch("Ann")
    world.step(40)
    twin = reloaded(world)
    world.step(260), twin.step(260)
    assert len(world["pile"].contents) == 6 and world.digest() == twin.digest()
    assert world["axe"].holder == world["rack"] if in_rack else world["axe"].position == (26, 18, 0)
    told = Counter(texts(story))
    assert told["picks up axe"] == told["hands over axe to rack" if in_rack else "puts down axe"] == 1


def test_two_share_one_axe_and_neither_goes_off_to_look_for_another():
    work = WOODCUTTING | {"jobs": {"own": {"keep": {"Wood": 2}}}}
    world = village({}, WOODS | PAIR, **work)
    places = np.array([world.step(5) or world["Bob"].position[:2] for _ in range(50)])
    assert all([each.template for each in world[who].contents] == ["Wood"] * 2 for who in ("Ann", "Bob"))
    assert np.abs(places - (28, 20)).max() < 8


# Stories


def test_stories_tell_drinking_and_sleeping_from_meals():
    world = village(TIRED | {"thirst": {"value": 0.2}}, PAIR | {"well": ("Well", 27, 20)})
    story = world.watch("Ann")
    world.step(150)
    told = texts(story)
    assert {"finishes drinking from well", "finishes resting at bed"} <= set(told)
    assert not [text for text in told if "meal" in text]


def test_a_job_that_has_no_plan_is_put_off_and_not_done():
    world = village({}, {"pile": ("Pile", 30, 24), "Ann": ("Villager", 28, 20)}, **WOODCUTTING)
    story = world.watch("Ann")
    world.step(40)
    told = texts(story)
    assert "puts off its goal stock" in told and "stock goal done" not in told


def test_a_death_is_no_goal_done():
    needs = {"thirst": {"value": 0.02, "decay": 0.001, "trigger": 0, "critical": 0, "fatal": True}}
    world = village(needs, WOODS | {"Ann": ("Villager", 28, 20)}, **WOODCUTTING)
    story = world.watch("Ann")
    world.step(25)
    told = texts(story)
    assert "new goal: stock, priority 0.30" in told and told[-1].startswith("dies")
    assert "stock goal done" not in told


@animat.behavior(compiled=False)
def eager(me):
    return 0.5 if me.tick > 3 else 0.0


@animat.behavior(compiled=False)
def tail(me, options):
    options.follow(me.nearest("Bear"))


def test_keeping_up_with_a_quarry_is_one_pursuit_to_a_story():
    dog = thinker(needs={}, goals={"herding": "eager"}, options={"herding": "tail"})
    things = {"Rex": {"template": "Dog", "at": [10, 10]}, "bear": {"template": "Bear", "at": [15, 10]}}
    world = make({"Bear": THINGS["Bear"], "Dog": dog}, things, behaviors=[eager, tail])
    world["bear"].go_to((90, 10))
    story, outcomes = world.watch("Rex"), world.on("outcome")
    world.step(60)
    assert [each.kind for each in story if each.kind in ("decision", "outcome")] == ["decision", "outcome"]
    assert texts(outcomes).count("catches up with bear") > 10


def test_why_drops_the_path_of_an_idle_behavior_once_there_is_a_goal():
    world = village(THIRSTY, {"Ann": ("Villager", 30, 20)}, idle="wander")
    world.watch("Ann", trace=True)
    world.step(3)
    assert world.why("Ann").trace
    world["Ann"].set("thirst", 0.3)
    world.step(3)
    assert world.why("Ann").trace is None
