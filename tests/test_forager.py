"""The bundled forager's story, and the ways in which it can go otherwise."""

import json

import pytest
from worlds import belief

import animat

WOLF_STAYS = {"timeline": [{"tick": 3000, "who": "TS_01", "place": [22, 10, 0]}]}


@pytest.fixture(scope="module")
def story():
    world = animat.load("forager")
    events = world.watch("H-01")
    world.step(3100)
    return list(events)


def told(story, tick, kind):
    return [event for event in story if (event.tick, event.kind) == (tick, kind)]


def test_thresholds_are_scheduled_exactly():
    assert animat.load("forager")["H-01"].scheduled == {
        "sustenance trigger": 3000,
        "sustenance critical": 6000,
        "sustenance empty": 7000,
    }


def test_it_sees_the_bush_and_then_nothing_happens(story):
    assert [(event.tick, event.kind) for event in story if event.tick < 3000] == [(1, "enter"), (1, "memory")]
    memory = story[1].memory
    assert (memory.who, memory.role, memory.place, memory.significance) == (
        "FS_01",
        "resource",
        (20, 5, 0),
        0.3,
    )


def test_the_wolf_takes_the_focus_from_hunger(story):
    assert {event.goal: event.priority for event in told(story, 3000, "goal")} == {
        "sustenance": 0.6,
        "safety": 0.9,
    }
    memory = told(story, 3000, "memory")[0].memory
    assert (memory.who, memory.place, memory.significance, memory.valence) == (
        "TS_01",
        (22, 10, 0),
        0.8,
        -0.7,
    )
    assert [event.goal for event in told(story, 3000, "focus")] == ["safety"]
    assert not told(story, 3000, "decision")


def test_it_flees_to_the_corner_and_learns_from_it(story):
    assert told(story, 3001, "decision")[0].options[0].place == (0, 0, 0)
    assert next(event.tick for event in story if event.kind == "outcome") == 3010
    assert told(story, 3010, "outcome")[0].status == "done"
    escape = told(story, 3010, "memory")[0].memory
    assert (escape.kind, escape.outcome, escape.who) == ("fled", "done", "TS_01")
    learned = told(story, 3010, "belief")[0].belief
    assert (learned.about, learned.that, learned.of, learned.source) == (
        "self",
        "can_evade",
        "Wolf",
        "learned",
    )
    assert learned.strength > 0.5
    assert [(event.goal, event.status) for event in told(story, 3010, "goal")] == [("safety", "done")]
    assert [event.goal for event in told(story, 3010, "focus")] == ["sustenance"]


def test_it_returns_to_the_bush_that_it_remembers():
    world = animat.load("forager")
    world.step(3011)
    assert world["H-01"].seen() == []
    decision = world.why("H-01").decision
    chosen = decision.options[0]
    assert (decision.tick, chosen.source, chosen.target) == (3011, "memory", "FS_01")
    assert chosen.scores["risk"] < 0.25
    assert "TS_01" in decision.threat and "leaving" in decision.threat


def test_the_meal_moves_thresholds_and_beliefs():
    world = animat.load("forager")
    world.step(3030)
    herbivore = world["H-01"]
    assert herbivore.need("sustenance") == 0.897  # 0.7 - 0.303 + 0.5
    assert herbivore.scheduled["sustenance trigger"] == 8000
    edible = belief(herbivore, "RedBerryBush", "edible")
    assert edible.strength > 0.6 and edible.confidence > 0.5


def test_why_shows_the_decision_as_it_was_made():
    world = animat.load("forager")
    world.step(3001)
    at_the_time = world.why("H-01").decision
    world.step(8)
    later = world.why("H-01")
    assert later.decision == at_the_time
    assert list(later.decision.goals) == ["safety", "sustenance"]
    assert "flee from TS_01 to (0, 0, 0)" in str(later)
    assert json.loads(json.dumps(later.as_dict()))["minds"][0]["decision"]["options"][0]["place"] == [0, 0, 0]


def test_watching_changes_nothing():
    plain, watched = animat.load("forager"), animat.load("forager")
    watched.watch("H-01")
    watched.on("enter")
    plain.step(3050)
    watched.step(3050)
    assert plain.digest() == watched.digest()


@pytest.mark.parametrize("seed", range(6))
def test_with_the_wolf_at_the_bush_it_looks_elsewhere_until_desperate(seed):
    world = animat.load("forager", seed=seed, overrides=WOLF_STAYS)
    decisions, meals = world.on("decision"), world.on("meal")
    world.step(5999)
    wanted = [event.options[0] for event in decisions if event.goal == "sustenance"]
    assert wanted and {option.source for option in wanted} == {"exploring"}
    assert not list(meals)
    world.step(200)
    assert [meal.other for meal in meals] == ["FS_01"]
    assert any(event.desperate and event.options[0].scores["risk"] > 0.25 for event in decisions)


def test_it_corrects_its_memory_when_the_bush_is_gone():
    world = animat.load("forager")
    world.step(3010)
    world.remove("FS_01")
    world.step(1)
    assert world.why("H-01").decision.options[0].target == "FS_01"  # it can't know yet
    world.step(10)
    assert [memory.kind for memory in world["H-01"].memories if memory.who == "FS_01"] == ["missing"]
    assert [option.source for option in world.why("H-01").decision.options] == ["exploring"]


def test_it_stops_eating_berries_that_harm_it():
    world = animat.load(
        "forager", overrides={"templates.RedBerryBush.food": {"value": -0.05, "portions": 50}}
    )
    meals = world.on("meal")
    world.step(4000)
    assert len(list(meals)) == 1
    assert belief(world["H-01"], "RedBerryBush", "edible").strength < 0.6
    assert belief(world["H-01"], "RedBerryBush", "harmful").source == "learned"


@pytest.mark.parametrize("wolf", [(5, 5), (1, 8), (10, 0.5)])
def test_cornered_it_gets_past(wolf):
    overrides = {"population.H-01.at": [0, 0], "population.TS_01.at": wolf, "timeline": []}
    world = animat.load("forager", overrides=overrides)
    world.step(2)
    assert world.why("H-01").decision.options[0].source == "getting past"
    world.step(60)
    assert (world["H-01"].position - world["TS_01"].position).length > 15
