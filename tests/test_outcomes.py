"""Every action has exactly one outcome, however it is stopped or replaced."""

import random

import pytest
from worlds import make, reloaded

import animat


@animat.action
def ring(me: animat.Agent) -> None:
    """Ring a bell."""


@animat.action
def knock(me: animat.Agent) -> None:
    """Knock on a door."""


@animat.behavior
def nibble(me):
    me.eat(me.nearest("Plum"))


def start(hero=None, **rest):
    templates = {
        "Hero": {"speed": 1, "capacity": 2, "mind": "external", **(hero or {})},
        "Plum": {"bulk": 1, "food": {"value": 0.1, "portions": 9}},
    }
    population = {"Ann": {"template": "Hero", "at": [1, 1]}, "plum": {"template": "Plum", "at": [1, 1]}}
    world = make(templates, population, behaviors=[ring, knock, nibble], **rest)
    return world, world["Ann"], world.on("outcome")


def told(outcomes):
    return [f"{each.action} {each.status}" for each in outcomes]


ACTIONS = {
    "go_to": {"place": (9, 1)},
    "wait": {"ticks": 3},
    "follow": {"other": "plum"},
    "eat": {"food": "plum"},
    "pick_up": {"thing": "plum"},
    "ring": {},
}
ENDINGS = {
    "stop": (lambda world, ann: ann.stop(), []),
    "another order": (lambda world, ann: ann.wait(1), ["wait done"]),
    "removal": (lambda world, ann: world.remove(ann), []),
    "starving": (lambda world, ann: ann.set("sustenance", 0), []),
}
NEEDS = {"needs": {"sustenance": {"value": 0.5}}}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("order", ["go_to", "wait", "follow", "eat"])
def test_an_order_that_ends_before_its_first_tick_is_interrupted(order, ending):
    world, ann, outcomes = start(NEEDS)
    getattr(ann, order)(*ACTIONS[order].values())
    end, then = ENDINGS[ending]
    end(world, ann)
    world.step(12)
    assert told(outcomes) == [f"{order} interrupted", *then]
    assert ann.position == (1, 1, 0)


@pytest.mark.parametrize("ending", ["clearing", "removal", "starving", "another intention"])
@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("action", ACTIONS)
def test_an_intention_that_ends_before_its_first_tick_is_interrupted(action, in_bulk, ending):
    world, ann, outcomes = start(NEEDS)
    world.intend([ann.id], action, **ACTIONS[action]) if in_bulk else ann.intend(action, **ACTIONS[action])
    end, then = {
        **ENDINGS,
        "clearing": (lambda world, ann: ann.intend(), []),
        "another intention": (lambda world, ann: ann.intend("knock"), ["knock done"]),
    }[ending]
    end(world, ann)
    world.step(12)
    assert told(outcomes) == [f"{action} interrupted", *then]


def test_a_call_in_bulk_interrupts_only_what_waits_for_the_same_limb():
    world, ann, outcomes = start()
    for action in ("go_to", "ring", "eat", "wait", "wait"):
        world.intend([ann.id], action, **ACTIONS[action])
    world.intend([ann.id], "knock")
    world.step(6)
    assert sorted(told(outcomes)) == [
        "eat done",
        "go_to interrupted",
        "knock done",
        "ring interrupted",
        "wait done",
    ]


def test_a_walk_in_bulk_gives_way_to_an_order():
    world, ann, outcomes = start()
    ann.wait(2)
    world.intend([ann.id], "go_to", place=(9, 1))
    world.step(4)
    assert told(outcomes) == ["go_to interrupted", "wait done"]


def test_repeating_an_action_continues_it():
    world, ann, outcomes = start()
    for _ in range(3):
        ann.go_to((4, 1))
        ann.go_to((4, 1))
        world.step()
    ann.intend("wait")
    ann.intend("wait")
    world.step(3)
    assert told(outcomes) == ["go_to done", "wait done"]


def test_an_outcome_that_is_due_is_not_overwritten():
    world, ann, outcomes = start()
    ann.intend("ring")
    world.step()
    ann.intend("knock")
    ann.intend()
    world.step()
    events = list(outcomes)
    assert told(events) == ["ring done", "knock interrupted"]
    assert events[1].text == "fails to knock: interrupted"


def test_bites_in_two_phases_have_an_outcome_each():
    phases = [{"who": "Hero", "mind": "nibble"}] * 2
    world, _, outcomes = start({"mind": None, "senses": {"sight": 3}}, phases=phases)
    meals = world.on("meal")
    world.step()
    world.remove("Ann")
    world.step()
    assert told(outcomes) == ["eat done"] * 2 and len(list(meals)) == 2


@pytest.mark.parametrize("seed", range(4))
def test_as_many_outcomes_as_orders(seed):
    rng = random.Random(seed)
    world, ann, outcomes = start({"mind": None})
    given = []
    for number in range(60):
        match rng.choice(["go_to", "wait", "stop", "step", "step"]):
            case "go_to":
                ann.go_to((1 + number / 30, 1))
                given.append("go_to")
            case "wait":
                ann.wait(number + 1)
                given.append("wait")
            case "stop":
                ann.stop()
            case "step":
                world.step()
    assert reloaded(world, behaviors=[ring, knock, nibble]).digest() == world.digest()
    world.remove(ann)
    world.step()
    assert sorted(each.action for each in outcomes) == sorted(given)
