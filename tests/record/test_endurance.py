"""Worlds that are very old, and worlds that are used from everywhere at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from worlds import make, reloaded

import animat
from animat import AnimatError
from animat.record.runs.log import Mark

AGES = [2**31 - 20, 2**32 - 20, 2**45]


def aged(name, age, groups):
    """An example without its population, as if it had been running for that many ticks and births."""
    overrides = {f"population.{group}": None for group in groups} | {"timeline": []}
    world = animat.load(name, overrides=overrides)
    world._state.tick, world._state.last_id = age, age + 18 if age else 0
    return reloaded(world)


def story(age):
    world = aged("forager", age, ["H-01", "FS_01", "TS_01"])
    world.spawn("RedBerryBush", (20, 5), name="bush")
    world.spawn("Wolf", (22, 10), name="wolf").go_to((55, 55))
    world.spawn("Herbivore", (10, 5), name="doe", sustenance=0.401)
    events, past = world.watch("doe"), world.record(every=7).replay()
    world.schedule(age + 60, who="wolf", remove=True)
    world.step(70)
    assert past.seek(age + 70).digest() == reloaded(world).digest() == world.digest()
    assert past.why(str(world["doe"].id), age + 30).tick == age + 30 and "wolf" not in world
    return [(event.tick - age, event.kind) for event in events], world["doe"].need("sustenance")


@pytest.mark.parametrize("age", AGES)
def test_a_story_is_the_same_at_any_age(age):
    events, need = story(age)
    assert (events, need) == story(0) and "meal" in dict(map(reversed, events))


@pytest.mark.parametrize("age", AGES)
def test_every_mind_feeds_itself_in_an_old_world(age):
    world = aged("three_minds", age, ["food", "deliberative", "subsumption", "keylock"])
    food, minds = world.scatter("Food", 900), {"Deliberative", "Subsumption", "KeyLock"}
    for template in sorted(minds):
        world.scatter(template, 5)
    meals = world.on("meal")
    world.step(250)
    meals, again = list(meals), reloaded(world)
    assert {meal.template for meal in meals} == minds and {meal.other_id for meal in meals} <= set(food)
    world.step(20), again.step(20)
    assert again.digest() == world.digest()


@pytest.mark.parametrize("age", AGES)
def test_an_old_meadow_breeds_and_calls(age):
    world = animat.load("meadow", overrides={f"population.{name}.count": 0 for name in ("herd", "pack")})
    for name in ("Clover", "Ash"):
        world.remove(name)
    world._state.tick = world._state.last_id = age
    world.scatter("Herbivore", 60), world.scatter("Wolf", 6)
    births = world.on("birth")
    world.senses.make_sound(50, 20, "bang", 200, maker=age + 1)
    heard = []
    for _ in range(3):
        world.step()
        heard += [each.maker for each in world.senses.stimuli_at(51, 20) if each.id == "bang"]
    assert set(heard) == {age + 1}
    world.step(900)
    assert min(birth.other_id for birth in births) > age and reloaded(world).digest() == world.digest()


@pytest.mark.parametrize(
    "call", [lambda world: world.step(), lambda world: world.copy(), animat.World.record]
)
def test_a_behavior_is_refused_the_world(call):
    @animat.behavior(compiled=False)
    def meddler(me):
        call(world)

    world = make({"Imp": {"mind": "meddler"}}, {"imp": {"template": "Imp"}}, behaviors=[meddler])
    with pytest.raises(AnimatError, match="can't use the world while it ticks"):
        world.step(3)
    assert world.tick == 1 and world.copy().digest() == world.digest()


def test_what_a_subscriber_does_is_recorded():
    world = animat.load("forager")
    world.step(3000)
    past, forks = world.record().replay(), []
    world.on("outcome", lambda event: forks.append((world.spawn("Wolf", (50, 5)), world.copy())))
    world.step(40)
    assert forks and past.seek(3040).digest() == world.digest()


def test_threads_step_spawn_and_rewind_one_world():
    world, gate = animat.load("forager"), threading.Barrier(4)
    recording = world.record(every=20)

    def play(name):
        past = recording.replay()
        gate.wait()
        for round in range(25):
            world.step(2)
            assert world.spawn("RedBerryBush", name=f"{name}{round}").name == f"{name}{round}"
            if round % 8 == 0:
                assert past.seek(past.last - 1).count() >= 3

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, "abcd"))
    assert (world.tick, world.count()) == (200, 103)
    assert recording.replay().seek(200).digest() == world.digest()


def test_a_log_is_read_while_its_world_passes_a_snapshot():
    world = animat.load("forager")
    recording = world.record(every=5)
    world.step(2)
    world.spawn("RedBerryBush")
    log = recording.replay()._log
    entries = log.after(Mark(0, 0))
    next(entries)
    world.step(8)
    assert all(entry["tick"] <= 2 for entry, _ in entries)
    assert [*log.after(Mark(0, 0))][-1][0]["tick"] == 5
