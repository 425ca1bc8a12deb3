"""Scripts, `world.rng`, and measuring functions that try to change the world."""

import copy
import pickle
import random
import shutil

import networkx as nx
import numpy as np
import pytest
from typer.testing import CliRunner

import animat
from animat.cli.commands import app
from animat.viewer import messages
from animat.viewer.session import Session

CALLS = []


@animat.script
def sow(world):
    CALLS.append("sow")
    for _ in range(world.params["plants"]):
        world.spawn("Plant", at=world.rng.uniform(0, 10, 2))


@animat.script
def water(world):
    CALLS.append("water")
    plant = world[world.rng.choice(world.ids("Plant"))]
    plant.set("height", plant.get("height") + world.rng.random())


@animat.script
def whim(world):
    world[1].set("height", random.SystemRandom().random())


@animat.script
def divide(world):
    world.spawn("Plant")
    world.spawn("Plant", height=1 / (world.tick % 2))


@animat.script
def hurry(world):
    world.step()


SCRIPTS = [sow, water, whim, divide, hurry]
GARDEN = {
    "world": {"size": [10, 10]},
    "params": {"plants": 3},
    "templates": {"Plant": {"traits": {"height": 0.0}}},
    "setup": "sow",
    "after_tick": "water",
    "measure": {"columns": {"height": {"sum": "height", "of": "Plant"}}},
    "ticks": 6,
}


def garden(seed=1, **keys):
    CALLS.clear()
    return animat.load(GARDEN | keys, seed=seed, behaviors=SCRIPTS)


def test_setup_runs_once_and_the_other_script_before_each_measure():
    world = garden()
    assert world.count() == 3
    frame = world.run(2)
    assert CALLS == ["sow", "water", "water"]
    assert frame.height[2] == pytest.approx(world.values("Plant", "height").sum()) and frame.height[1] > 0
    assert world.restarted({"params.plants": 5}).count() == 5


def test_copies_carry_on_with_the_same_draws_and_no_second_setup(tmp_path):
    world = garden()
    world.step(2)
    world.rng.spawn(2)
    world.rng.integers(9, dtype=np.int32)  # which leaves half a draw over
    world.save(tmp_path / "w.animat")
    twins = [world.copy(), copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    twins.append(animat.load(tmp_path / "w.animat", behaviors=[water]))
    ends = set()
    for each in (world, *twins):
        each.step(3)
        ends.add((each.digest(), each.rng.integers(2**30, dtype=np.int32), each.rng.spawn(1)[0].random()))
    assert len(ends) == 1 and {each.count() for each in twins} == {3}


def test_the_generator_follows_from_the_seed_and_counts_once_it_is_drawn_from():
    one, same, other = (garden(seed, setup=None) for seed in (1, 1, 2))
    rng = one.rng
    assert one.digest() == same.digest()
    edges = [set(nx.fast_gnp_random_graph(30, 0.2, seed=each).edges) for each in (rng, other.rng)]
    assert one.digest() != same.digest()
    assert set(nx.fast_gnp_random_graph(30, 0.2, seed=same.rng).edges) == edges[0] != edges[1]


@pytest.mark.parametrize("script", ["water", "whim"])
def test_a_replay_has_what_a_script_did_without_running_it(script, tmp_path):
    world = garden(after_tick=script)
    rng, digests = world.rng, []
    with world.record(tmp_path / "run", every=4):
        for _ in range(7):
            rng.random()
            digests.append(world.digest())
            world.step()
    CALLS.clear()
    replay = animat.replay(tmp_path / "run", behaviors=SCRIPTS)
    for tick in (6, 0, 1, 2, 5, 3):
        past = replay.seek(tick)
        assert past.digest() == digests[tick]
        past.rng.random()
    assert replay.seek(7).digest() == world.digest() and not CALLS


def test_a_run_killed_in_a_script_resumes_to_the_same_world_and_tables(tmp_path):
    import pandas as pd

    world = garden()
    with world.record(tmp_path / "run", every=100, tables="csv"):
        world.step(6)
    killed = shutil.copytree(tmp_path / "run", tmp_path / "killed")
    log = min(killed.glob("inputs/*.jsonl"))
    log.write_bytes(log.read_bytes().partition(b'{"tick": 4, "do": "SetRng"')[0])
    for later in killed.glob("*/*6.*"):
        later.unlink()
    resumed = animat.resume(killed, behaviors=SCRIPTS)
    assert resumed.tick == 3
    resumed.step(3)
    resumed.recording.close()
    assert resumed.digest() == world.digest()
    assert pd.read_csv(killed / "measures.csv").equals(pd.read_csv(tmp_path / "run" / "measures.csv"))


def test_errors_name_the_line_and_the_world_goes_on():
    line = divide.code.co_firstlineno + 3
    with pytest.raises(
        animat.AnimatError, match=rf"test_scripts.py:{line}: divide failed during setup: Zero"
    ):
        garden(setup="divide")
    world = garden(after_tick="divide")
    replay = world.record().replay()
    with pytest.raises(animat.AnimatError, match=rf":{line}: divide failed after tick 2"):
        world.step(5)
    world.step()
    assert (world.tick, world.count(), replay.seek(3).digest()) == (3, 8, world.digest())


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"setup": "sew"}, "setup: unknown script 'sew'; did you mean 'sow'"),
        ({"after_tick": "wander"}, "wander must be marked with @animat.script"),
        ({"templates": {"Plant": {"mind": "sow"}}}, "unknown behavior 'sow'"),
        ({"setup": "hurry"}, "can't step"),
        ({"after_tick": "hurry"}, "can't step"),
    ],
)
def test_mistakes(keys, said):
    with pytest.raises(animat.AnimatError, match=said):
        garden(**keys).step()


def test_a_script_takes_the_world():
    with pytest.raises(animat.AnimatError, match=r"must take \(world\)"):
        animat.script(lambda: None)


def test_an_export_holds_what_setup_made(tmp_path):
    garden().to_xml(tmp_path / "w.xml")
    assert animat.load(tmp_path / "w.xml", behaviors=SCRIPTS).count() == 3


def test_a_round_of_turns_is_followed_by_one_call():
    templates = GARDEN["templates"] | {"Player": {"mind": "external"}}
    world = garden(turns={}, templates=templates, population={"ann": {"template": "Player"}})
    replay = world.record().replay()
    for _ in range(3):
        world.step()
        world.rng.random()
        world["ann"].intend("stop")
        world.step()
    assert CALLS.count("water") == world.tick > 1
    assert replay.seek(world.tick - 1).values("Plant", "height").any()


def test_the_command_line_runs_them(tmp_path):
    (tmp_path / "w.yaml").write_text("world: {size: [9, 9]}\ntemplates: {A: {}}\nsetup: go\nafter_tick: go")
    (tmp_path / "going.py").write_text("import animat\n@animat.script\ndef go(w): w.scatter('A', 7)")
    given = [str(tmp_path / "w.yaml"), "--with", str(tmp_path / "going.py")]
    assert "7 entities" in CliRunner().invoke(app, ["check", *given]).output
    assert (
        CliRunner().invoke(app, ["run", *given, "--ticks", "2", "--out", str(tmp_path / "o")]).exit_code == 0
    )
    scripts = [animat.script(go)]
    assert animat.replay(tmp_path / "o", behaviors=scripts).seek(2).count() == 21


def go(world):
    raise AssertionError


def test_a_sweep_runs_them():
    swept = animat.sweep(GARDEN, {"params.plants": [2, 4]}, behaviors=SCRIPTS, workers=1)
    for _, run in swept.table.iterrows():
        alone = garden(run["seed"], params={"plants": run["params.plants"]})
        assert alone.run().height[6] == run["height"]


def test_each_episode_is_set_up():
    env = animat.rl.ArrayEnv(GARDEN, "Plant", behaviors=SCRIPTS)
    assert len(env.reset(4).ids) == 3
    assert (env.world.positions() == garden(4).positions()).all()
    env.step([0, 0, 0])
    assert env.world.values("Plant", "height").any()


def test_the_viewer_steps_back_and_restarts():
    session = Session(garden(), "garden", playing=False)
    digests = []
    for _ in range(3):
        session.handle(messages.StepRequest.model_construct(back=False))
        digests.append(session.world.digest())
    session.handle(messages.StepRequest.model_construct(back=True))
    assert session.world.digest() == digests[1] and CALLS.count("water") == 3
    session.handle(messages.Restart.model_construct(settings={"params.plants": 6}))
    assert (session.world.tick, session.world.count()) == (0, 6)
    session.timeline.close()


MEDDLING = {
    "spawn": lambda world, rng: world.spawn("Plant"),
    "set": lambda world, rng: world[1].set("height", 9),
    "param": lambda world, rng: world.params.update(plants=9),
    "terrain": lambda world, rng: world.terrain.set("cost", 2),
    "schedule": lambda world, rng: world.schedule(9, spawn="Plant"),
    "step": lambda world, rng: world.step(),
    "draw": lambda world, rng: world.rng.random(),
    "kept generator": lambda world, rng: rng.random(),
}


@pytest.mark.parametrize("use", ["measure", "stop"])
@pytest.mark.parametrize("how", MEDDLING)
def test_a_measuring_function_cannot_change_the_world(how, use):
    world = garden()
    rng, before = world.rng, world.digest()
    with pytest.raises(animat.AnimatError, match=r"test_scripts.py:\d+: .*a measuring function can"):
        world.run(1, **{use: [lambda world: MEDDLING[how](world, rng)]})
    assert world.digest() == before
    world.step()


def test_a_measuring_function_gets_copies_and_may_change_a_copy_of_the_world():
    def scribble(world):
        layers = world.terrain.get("cost"), world.terrain.get("damp"), world.terrain.get("depth")
        for array in (world.ids(), world.positions(), world.values("Plant", "height"), *layers):
            array[...] = 7
        future = world.copy()
        future.step()
        return future.tick

    world, plain = garden(), garden()
    for each in (world, plain):
        each.terrain.update({"cost": 2, "damp": 0.5, "depth": 3})
    assert world.run(2, measure=[scribble]).scribble.tolist() == [1, 2, 3]
    plain.step(2)
    assert world.digest() == plain.digest()
