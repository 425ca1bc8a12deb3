"""What the deliberative mind makes of sounds and smells."""

import io

import numpy as np
import pytest

import animat

WOLVES = {"about": "Wolf", "that": "dangerous", "strength": 0.8, "confidence": 0.7}
MUSK = WOLVES | {"about": "musk"}
ALARM = {"about": "alarm", "that": "dangerous", "strength": 0.6}


def pasture(beliefs, population, senses=None, **herbivore):
    world = animat.load(
        {
            "world": {"size": [160, 80]},
            "stimuli": {"musk": {"type": "scent", "half_life": 40}, "alarm": "sound"},
            "templates": {
                "Stone": {},
                "Wolf": {"emits": {"musk": 1}},
                "Herbivore": {
                    "speed": 1,
                    "senses": senses or {"sight": 6, "smells": {"musk": 0.01}, "hears": {"alarm": 1}},
                    "emits": {"alarm": {"intensity": 15, "when": "fleeing"}},
                    "mind": {"type": "deliberative", "beliefs": beliefs},
                }
                | herbivore,
            },
            "population": {
                name: {"template": "Wolf" if name == "wolf" else "Herbivore", "at": [x + 0.5, y + 0.5]}
                for name, (x, y) in population.items()
            },
        }
    )
    world.terrain.update({"draft": 0.4, "draft_direction": "east"})
    return world


def step_until(world, happened, most=200):
    for _ in range(most):
        world.step()
        if happened():
            return
    pytest.fail("it never happened")


@pytest.mark.parametrize("belief", [MUSK, WOLVES], ids=["of the scent", "of the kind"])
def test_it_flees_an_unseen_wolf_upwind_and_misses_one_downwind(belief):
    world = pasture([belief], {"wolf": (40, 40), "leeward": (55, 40), "windward": (25, 40)})
    step_until(world, lambda: world["leeward"].busy)
    why = world.why("leeward")
    assert (why.focus, world["leeward"].seen()) == ("safety", [])
    assert "flee from the smell of musk" in str(why)
    assert "was smelled" in why.decision.threat
    (memory,) = world["leeward"].memories
    assert (memory.kind, memory.who, memory.role, memory.significance) == ("smelled", "musk", "threat", 0.8)
    assert memory.place.x < 55
    world.step(300)
    assert (world["leeward"].position - world["wolf"].position).length > 20
    assert (world["leeward"].sensations, world.why("leeward").focus) == ([], None)
    assert (world["windward"].position, world["windward"].memories) == ((25.5, 40.5, 0), [])


def test_a_belief_about_a_scent_outranks_one_about_its_kind():
    world = pasture([WOLVES, MUSK | {"strength": 0}], {"wolf": (40, 40), "bold": (55, 40)})
    world.step(100)
    assert world["bold"].sensations
    assert world["bold"].position == (55.5, 40.5, 0)
    world["bold"].tell("musk", "dangerous", strength=0.9)
    step_until(world, lambda: world["bold"].busy, 4)
    assert "musk is dangerous (strength 0.90, confidence 1.00, told)" in map(str, world["bold"].beliefs)


def test_an_alarm_call_warns_those_in_earshot_and_starts_no_stampede():
    herd = {"lookout": (40, 40), "near": (30, 40), "next": (18, 46), "far": (40, 70)}
    world = pasture([WOLVES, ALARM], {"wolf": (45, 40)} | herd)
    step_until(world, lambda: world["near"].busy, 15)
    assert world.tick > 10
    why = world.why("near")
    assert "flee from the sound of alarm" in str(why)
    assert "was heard" in why.decision.threat
    assert [(memory.kind, memory.who) for memory in world["near"].memories] == [("heard", "alarm")]
    world.step(100)
    assert world["near"].position.x < 26
    assert world.why("near").focus is None
    assert [world[name].position for name in ("next", "far")] == [(18.5, 46.5, 0), (40.5, 70.5, 0)]


def test_a_blind_deaf_creature_learns_nothing():
    population = {"wolf": (40, 40), "numb": (42, 40)}
    world = pasture([WOLVES, MUSK, ALARM], population, {"sight": 0})
    beliefs = world["numb"].beliefs
    for _ in range(60):
        world.senses.make_sound(44, 40, "alarm", 50)
        world.step()
    numb = world["numb"]
    assert (numb.memories, numb.sensations, numb.beliefs, numb.position) == ([], [], beliefs, (42.5, 40.5, 0))


def test_the_blind_still_run_a_good_way_from_what_they_hear():
    world = pasture([ALARM], {"mole": (40, 40)}, {"hears": {"alarm": 1}})
    world.senses.make_sound(43, 40.5, "alarm", 10)
    world.step(30)
    assert world["mole"].position.x < 36


def keep():
    wall = np.zeros((40, 60), bool)
    wall[:30, 30] = True
    belief = {"about": "footsteps", "that": "interesting", "strength": 0.8}
    world = animat.load(
        {
            "world": {"size": [60, 40]},
            "stimuli": {"footsteps": "sound"},
            "templates": {
                "Guard": {
                    "speed": 1,
                    "senses": {"sight": 5, "hears": {"footsteps": 1}},
                    "mind": {"type": "deliberative", "beliefs": [belief]},
                }
            },
            "population": {"guard": {"template": "Guard", "at": [20.5, 20.5]}},
        }
    )
    world.terrain.set("solid", wall)
    return world, world["guard"]


def test_a_guard_goes_to_look_then_loses_interest_until_it_hears_more():
    world, guard = keep()
    for place in ((40.5, 20.5, 0), (50.5, 5.5, 0)):
        world.senses.make_sound(*place[:2], "footsteps", 60)
        step_until(world, lambda: guard.busy)
        why = world.why("guard")
        assert why.focus == "curiosity"
        assert why.decision.options[0].source == "hearing"
        assert "it heard footsteps" in str(why)
        world.step(60)
        assert (guard.position, guard.busy, world.why("guard").goals) == (place, False, {})


def test_a_guard_follows_up_a_sound_that_comes_while_it_walks():
    world, guard = keep()
    world.senses.make_sound(5.5, 20.5, "footsteps", 60)
    step_until(world, lambda: guard.busy)
    world.senses.make_sound(15.5, 24.5, "footsteps", 60)
    world.step(80)
    assert (guard.position, world.why("guard").goals) == ((15.5, 24.5, 0), {})


@pytest.mark.parametrize("place", [(20.5, 20.5), (21, 20.5), (10.5, 10.5)])
def test_a_sound_underfoot_or_out_of_reach_does_not_hold_a_guard(place):
    world, _ = keep()
    moat = np.zeros((40, 60), bool)
    moat[:, 15] = True
    world.terrain.set("blocks_feet", moat)
    world.senses.make_sound(*place, "footsteps", 60)
    world.step(40)
    assert world["guard"].memories
    assert world.why("guard").goals == {}


def test_a_hungry_creature_traces_a_smell_upwind_to_its_food():
    needs = {"sustenance": {"value": 0.3}}
    edible = {"about": "Wolf", "that": "edible"}
    world = pasture([edible], {"wolf": (40, 40), "crow": (70, 41)}, {"sight": 3, "smells": {"musk": 0.001}})
    world.step(150)
    assert world["crow"].position == (70.5, 41.5, 0)
    world = pasture([edible], {"wolf": (40, 40)}, {"sight": 3, "smells": {"musk": 0.001}}, needs=needs)
    world.step(150)
    crow = world.spawn("Herbivore", at=(70.5, 41.5))
    step_until(world, lambda: (crow.position - world["wolf"].position).length <= 1, 70)


def test_minds_in_mid_flight_survive_a_snapshot():
    world = pasture(
        [WOLVES, ALARM], {"wolf": (45, 40), "lookout": (40, 40), "near": (30, 40), "lee": (58, 41)}
    )
    copy = world
    for _ in range(12):
        copy.save(file := io.BytesIO())
        copy = animat.load(io.BytesIO(file.getvalue()))
        world.step(4)
        copy.step(4)
        assert (copy.digest(), str(copy.why("near"))) == (world.digest(), str(world.why("near")))
