"""Creatures that emit, hear and smell, through scenarios and the handle."""

import io

import numpy as np
import pytest

import animat
from animat.senses import probes

STIMULI = {"musk": "scent", "call": "sound", "trail": {"type": "pheromone", "decay": 0}, "step": "sound"}


def world_of(templates, population, behaviors=(), threads=1, **more):
    scenario = {"world": {"size": [60, 40]}, "stimuli": STIMULI, "templates": templates}
    return animat.load(scenario | {"population": population} | more, behaviors=behaviors, threads=threads)


def at(template, x, y):
    return {"template": template, "at": [x + 0.5, y + 0.5]}


def marks(world):
    grid = world.senses.grid("pheromone", "trail")
    return {(int(x), int(y)): float(grid[y, x]) for y, x in np.argwhere(grid)}


def test_the_world_carries_what_a_lone_scape_does():
    world, scape = animat.load({"world": {"size": [50, 30]}}), animat.SenseScape(50, 30)
    for each in (world.senses, scape):
        each.set_tile(21, 10, solid=True, draft=0.2)
        each.make_sound(20, 10, "bang", 100)
        each.apply_stimulus(20, 10, animat.Stimulus("scent", "smoke", 5, half_life=9))
    for _ in range(6):
        world.step()
        scape.update()
    for channel in (("sound", "bang"), ("scent", "smoke")):
        assert scape.grid(*channel).any()
        assert np.array_equal(world.senses.grid(*channel), scape.grid(*channel))
    with pytest.raises(animat.AnimatError, match="once in each step"):
        world.senses.update()


@pytest.mark.parametrize(
    ("emission", "expected"),
    [
        (2, {(5, 5): 4, (6, 5): 2, (7, 5): 10}),
        ({"intensity": 2, "every": 4}, {(6, 5): 2, (7, 5): 2}),
        ({"when": "moving"}, {(6, 5): 1, (7, 5): 1}),
        ({"when": "eating"}, {(7, 5): 1}),
        ({"when": ["dying", "eating"], "intensity": 3}, {(7, 5): 6}),
    ],
)
def test_a_template_emits_on_its_occasions(emission, expected):
    world = world_of(
        {"Snail": {"speed": 1, "lifespan": 9, "emits": {"trail": emission}}, "Leaf": {"food": {}}},
        {"snail": at("Snail", 5, 5), "leaf": at("Leaf", 7, 5)},
        timeline=[
            {"tick": 3, "who": "snail", "go_to": [7.5, 5.5]},
            {"tick": 6, "who": "snail", "eat": "leaf"},
        ],
    )
    world.step(12)
    assert marks(world) == expected


def test_a_step_on_the_first_tick_counts_as_moving():
    snail = {"speed": 1, "emits": {"trail": {"when": "moving"}}}
    world = world_of({"Snail": snail}, {"walker": at("Snail", 5, 5), "sitter": at("Snail", 5, 8)})
    world["walker"].go_to((7.5, 5.5))
    world.step(4)
    assert marks(world) == {(6, 5): 1, (7, 5): 1}


def test_a_body_that_a_game_moves_makes_footsteps_that_name_it():
    world = world_of(
        {
            "Player": {"emits": {"step": {"intensity": 9, "when": "moving"}}},
            "Ear": {"senses": {"hears": {"step": 1}}},
        },
        {"player": at("Player", 5, 5), "ear": at("Ear", 9, 5)},
    )
    world.step(3)
    world["player"].place((6.5, 5.5))
    heard = []
    for _ in range(8):
        world.step()
        heard += [(world.tick, str(each), each.direction) for each in world["ear"].sensations]
    assert heard == [(6, "hears step (6), made by player at (6.5, 5.5, 0)", (-1, 0, 0))]


def test_thresholds_are_traits():
    world = world_of(
        {"Ear": {"senses": {"hears": {"call": {"uniform": [0, 10]}}, "smells": {"trail": 3}}}},
        {"ears": {"count": 50} | at("Ear", 9, 5)},
        timeline=[
            {"tick": 1, "emit": "call", "at": [5, 5], "intensity": 9},
            {"tick": 1, "emit": "trail", "at": [9, 5]},
        ],
    )
    world[1].set("senses.hears.call", 99)
    world[1].set("senses.smells.trail", 1)
    world.step(4)
    senses = [[each.sense for each in world[who].sensations] for who in world.ids()]
    keen = world.values("Ear", "hears.call") <= 5
    assert 10 < keen.sum() < 40
    assert senses == [["smell"]] + [["hearing"] * each for each in keen[1:].tolist()]


def track(me):
    me.traits.musk += me.smell("musk") + me.smell("musk", animat.Vec(-2, 0))
    for sound in me.heard():
        me.traits.steps += sound.is_of("step")
    call = me.hear("call")
    if call is not None:
        me.traits.caller = call.maker + call.loudness / 100 + call.direction.x + call.origin.y
        me.emit("step", 4)
        me.emit("step", 3)
    me.emit("trail", 0.25)
    me.emit("trail", 0.25)
    me.move(me.gradient("musk").unit())


TRACKERS = {
    "Stag": {"emits": {"musk": 50, "call": {"intensity": 30, "every": 7}}},
    "Dull": {"speed": 0.5, "mind": "track", "traits": {"musk": 0, "steps": 0, "caller": 0}},
    "Hound": {"extends": "Dull", "senses": {"hears": {"call": 1, "step": 1}, "smells": {"musk": 0.001}}},
}
PACK = {"stag": at("Stag", 20, 20), "dull": at("Dull", 22, 20), "hound": at("Hound", 25, 22)}
TRACK = animat.behavior(track)


def test_the_handle_hears_smells_and_emits_alike_compiled_or_not():
    population = PACK | {"pack": {"template": "Hound", "count": 20}}
    world, slow = (
        world_of(TRACKERS, population, [each]) for each in (TRACK, animat.behavior(track, compiled=False))
    )
    world.step(90)
    slow.step(90)
    assert world.digest() == slow.digest()
    assert (world["hound"].position - world["stag"].position).length < 1.5
    assert marks(world)[22, 20] >= 45
    assert sum(marks(world).values()) == 22 * 45
    table = world.table("Dull").set_index("name")[["musk", "steps", "caller"]]
    assert not table.loc["dull"].any()
    assert table.loc["hound", "caller"] > 0 < table.loc["hound", "musk"]
    assert table["steps"].any()
    assert "It smells musk" in str(world.why("hound"))


def test_threads_and_snapshots_change_nothing():
    population = {"stags": {"template": "Stag", "count": 100}, "pack": {"template": "Hound", "count": 3000}}
    one, two = (world_of(TRACKERS, population, [TRACK], threads) for threads in (1, 3))
    for tick in range(24):
        for world in (one, two):
            world.terrain.set_tile(tick, 7, blocks_sound=True, draft=0.4, resonance=0.5)
            world.senses.make_sound(3, 3, f"noise {tick}", 40)
            world.step()
        if tick % 6 == 0:
            two.save(file := io.BytesIO())
            two = animat.load(io.BytesIO(file.getvalue()), behaviors=[TRACK], threads=2)
        assert one.digest() == two.digest()


@animat.behavior(compiled=False)
def stumble(me):
    me.emit("trail", 1)
    me.emit("trail", float("nan"))


def test_a_behavior_that_fails_emits_nothing():
    world = world_of({"Oaf": {"mind": "stumble"}}, {"oaf": at("Oaf", 1, 1)}, [stumble])
    with pytest.raises(animat.AnimatError, match="an intensity must be"):
        world.step()
    assert marks(world) == {}


def bellow(me):
    me.emit("call", 2e5)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_behavior_cannot_call_past_the_limit(compiled):
    behaviors = [animat.behavior(bellow, compiled=compiled)]
    world = world_of({"Oaf": {"mind": "bellow"}}, {"oaf": at("Oaf", 1, 1)}, behaviors)
    with pytest.raises(animat.AnimatError, match="at most 150,000 tiles"):
        world.step()


def test_a_voice_that_grows_past_the_limit_is_refused_and_others_are_heard():
    templates = {"Stag": {"emits": {"call": 9}}, "Ear": {"senses": {"hears": {"call": 1}}}}
    world = world_of(templates, {"loud": at("Stag", 4, 5), "soft": at("Stag", 6, 5), "ear": at("Ear", 5, 5)})
    world["loud"].set("emits.call.intensity", 2e5)
    with pytest.raises(animat.AnimatError, match=r"entity 1 on tick 1: sound 'call'.* 150,000 tiles"):
        world.step()
    assert [(each.maker, each.intensity) for each in world["ear"].sensations] == [("soft", 8)]


def test_a_scent_with_a_decay_is_smelled_far_downwind():
    world = world_of(
        {"Nose": {"senses": {"smells": {"musk": 0.1}}}},
        {"down": at("Nose", 35, 20), "up": at("Nose", 15, 20)},
        stimuli={"musk": {"type": "scent", "decay": 1}},
        layers={"draft": 0.5, "draft_direction": "east"},
        timeline=[{"tick": 1, "emit": "musk", "at": [20, 20], "intensity": 50}],
    )
    smelled = set()
    for _ in range(55):
        world.step()
        smelled |= {name for name in ("down", "up") if world[name].sensations}
    assert smelled == {"down"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"templates.Stag.emits.msk": 1}, "did you mean 'musk'"),
        ({"templates.Stag.emits.musk": -1}, "at least 0"),
        ({"templates.Stag.emits.call.when": "sleeping"}, "moving"),
        ({"templates.Hound.senses.hears.musk": 1}, "musk is a scent, so it belongs under `smells`"),
        ({"stimuli.Stag": "sound"}, "'Stag' is taken"),
        ({"stimuli.musk": {"type": "scent", "of": "Stagg"}}, "did you mean 'Stag'"),
        ({"stimuli.trail.half_life": 0}, "half_life must be a number from"),
        ({"stimuli.call": {"type": "sound", "half_life": 3}}, "a sound has no half_life"),
        ({"stimuli.trail": None}, r"test_organs.py:\d+: in track: unknown stimulus 'trail'"),
        ({"timeline": [{"tick": 1, "emit": "cal", "at": [1, 1]}]}, "did you mean 'call'"),
        ({"timeline": [{"tick": 1, "emit": "call", "at": [1, 99]}]}, "outside the world"),
        ({"templates.Stag.emits.call": 2e5}, "templates.Stag.emits.call: .* more than 150,000 tiles"),
        ({"templates.Stag.emits.call": {"uniform": [1, 2e5]}}, "more than 150,000 tiles"),
        ({"timeline": [{"tick": 9, "emit": "call", "at": [1, 1], "intensity": 2e5}]}, "150,000 tiles"),
        ({"world.size": [1e6, 50]}, "at most 100,000 tiles a side"),
    ],
)
def test_mistakes_are_found_at_load(changes, message):
    scenario = {"world": {"size": [60, 40]}, "stimuli": STIMULI, "templates": TRACKERS}
    with pytest.raises(animat.AnimatError, match=message):
        animat.load(scenario, overrides=changes, behaviors=[TRACK])


@pytest.mark.parametrize(("wrap", "resonance", "share"), [(False, 0, 0.1), (True, 0, 0.3), (False, 0.5, 0.2)])
def test_many_callers_hear_without_grids_what_they_would_with_them(wrap, resonance, share, monkeypatch):
    """Grids are tested against SciPy's shortest paths."""
    caller = {
        "speed": {"uniform": [0, 3]},
        "mind": "wander",
        "senses": {"hears": {"call": 0.1, "step": 0.1}},
        "emits": {
            "call": {"intensity": {"uniform": [3, 30]}, "every": 9},
            "step": {"intensity": 5, "every": 2},
        },
    }
    layers = {"solid": {"value": True, "share": share}, "resonance": resonance}
    population, digests = {"all": {"template": "Caller", "count": 150}}, []
    for fewest in (1, 10**9):
        monkeypatch.setattr(probes, "FEWEST_SOUNDS", fewest)
        world = world_of(
            {"Caller": caller}, population, world={"size": [60, 40], "wrap": wrap}, layers=layers
        )
        digests.append([])
        for tick in range(30):
            if tick % 7 == 0:
                world.terrain.set_tile(tick, 7, blocks_sound=True)
                world.terrain.set_tile(tick, 20, solid=False)
            world.step()
            digests[-1].append(world.digest())
        assert world._engine.state.arrays["sound_grid"]["is_probed"].any() == (fewest == 1)
    assert digests[0] == digests[1]
