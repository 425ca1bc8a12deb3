import json
import random
import shutil
import subprocess
import sys
import time
from collections import deque
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from fuzzing import ODDITIES, at, nodes
from kept import foragers, torchlight
from worlds import make, python

import animat
from animat import AnimatError, Diverged, Stimulus, Vec
from animat.record.runs.log import Mark
from animat.record.snapshot import reading


def meddle(world, tick):
    """Every kind of outside input that this world can take."""
    food = world.spawn("Food", at=Vec(tick % 29, 4))
    one = world.spawn("Deliberative", name=f"D{world.tick}", facing=np.float32(3), sustenance=0.4)
    one.go_to(np.array([3, 3])), one.face(90), one.follow(food), one.eat(food), one.wait(2), one.stop()
    one.set("speed", 0.7), one.tell("Food", "edible", 0.5), one.place((9, 9)), food.put_in(one)
    world.place(world.scatter("Food", 2, within=((1, 1), (9, 9))), [(1, 2), (40, 3)])
    world.remove(food)
    world.terrain.set_tile(20, tick % 29, solid=True)
    world.terrain.set("cost", pd.DataFrame(np.full((30, 30), 1 + tick % 3)))
    world.terrain.update({"soil": np.full((30, 30), "clay"), "height": [list(range(30))] * 30})
    world.senses.make_sound(5, 5, "bell", 9, maker=one.id)
    world.senses.apply_stimuli(deque([Vec(1, 1), Vec(2, 2)]), Stimulus("scent", "x", 1), intensity=range(2))
    world.cancel(world.schedule(world.tick + 2, spawn="Food"))
    world.schedule(world.tick + 3, who=one, set={"speed": 2})
    animat.keylock.neuron(world[world.ids("KeyLock")[0]]).add("hungry", lasts=3)
    with pytest.raises(AnimatError):
        one.place((20.5, tick % 29))


def lived(world, ticks):
    digests = {}
    for tick in range(ticks):
        if tick % 3 == 0:
            meddle(world, tick)
        digests[world.tick] = world.digest()
        world.step()
    return digests | {world.tick: world.digest()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    world, folder = foragers(), tmp_path_factory.mktemp("run")
    with world.record(folder, every=10):
        return folder, lived(world, 24)


def test_every_tick_is_reached_in_any_order(run):
    folder, digests = run
    past = animat.replay(folder)
    assert (past.first, past.last) == (205, 229)
    for tick in [*random.Random(0).sample(sorted(digests), 10), *digests]:
        assert past.seek(tick).digest() == digests[tick]
    for tick in (204, 230):
        with pytest.raises(AnimatError, match="from 205 to 229"):
            past.seek(tick)
    assert animat.load(folder).digest() == digests[229]


def test_why_tells_the_unborn_from_the_unknown(run):
    past = animat.replay(run[0])
    newcomer = past.seek(past.first + 6)[f"D{past.first + 6}"]
    for who in (newcomer.name, newcomer.id):
        with pytest.raises(AnimatError, match=f"{who} has yet to appear"):
            past.why(who, past.first + 5)
    with pytest.raises(AnimatError, match="unknown entity 'D5'"):
        past.why("D5", past.first + 5)


def test_the_past_plays_on_but_does_not_change(run):
    folder, digests = run
    then = animat.replay(folder).seek(207)
    with pytest.raises(AnimatError, match="can't be changed"):
        then.spawn("Food")
    branch = then.copy()
    branch.spawn("Food")
    then.step(22)
    assert then.digest() == digests[229] and branch.tick == 207
    with pytest.raises(AnimatError, match="ends on tick 229"):
        then.step()


def test_keys_are_replayed_with_their_payloads():
    world = torchlight()
    past, you = world.record().replay(), animat.keylock.neuron(world["You"])
    payload = {"$tuple": (1, 2.0), 3: {"a", None}}
    you.input("W"), you.add("wary", payload), you.drop("double_cross")
    you.add("double_cross", {"faction": "Millers"}), you.give("double_cross", world["Fate"])
    world.step(3)
    assert past.seek(world.tick).digest() == world.digest()
    assert animat.keylock.neuron(past.seek(21)["You"]).keys("wary")[0].payload == payload
    before = world.digest()
    with pytest.raises(AnimatError, match=r"wary.*carries a Random"):
        you.add("wary", random.Random())
    assert world.digest() == before and world.recording


def test_a_copy_is_independent_but_shares_what_cannot_be_saved():
    world, sword = torchlight(), object()
    twin = world.copy()
    animat.keylock.neuron(twin["You"]).keys("wary")[0].payload[1]["wolves"] = 4
    assert animat.keylock.neuron(world["You"]).keys("wary")[0].payload[1] == {"wolves": 3}
    animat.keylock.neuron(world["You"]).add("wary", sword)
    twin, before = world.copy(), world.digest()
    assert animat.keylock.neuron(twin["You"]).keys("wary")[0].payload is sword
    twin.step(20)
    assert world.digest() == before
    world.step(20)
    assert world.digest() == twin.digest()


def test_memory_keeps_the_latest_ticks_within_its_bound():
    world = foragers()
    recording = world.record(every=4, most_bytes=150_000)
    past, digests = recording.replay(), lived(world, 41)
    assert 205 < past.first < 244 and past.last == 246
    assert sum(recording._recorder.log.storage.sizes().values()) < 170_000
    for tick in range(past.last, past.first - 1, -3):
        assert past.seek(tick).digest() == digests[tick]
    then = past.seek(246)
    digests = lived(world, 2)
    then.step(2)
    assert then.digest() == digests[248]


def test_thinning_a_folder_loses_no_tick(tmp_path):
    world = foragers()
    with world.record(tmp_path, every=2, most_bytes=120_000):
        digests = lived(world, 20)
    sizes = [file.stat().st_size for file in (tmp_path / "snapshots").iterdir()]
    assert 2 < len(sizes) < 8 and sum(sizes) <= 120_000
    past = animat.replay(tmp_path)
    assert {tick: past.seek(tick).digest() for tick in digests} == digests


def walkers(pace):
    @animat.behavior(compiled=False)
    def walk(me):
        me.move(Vec(pace if me.tick > 12 else 0.1))

    return [walk]


def test_a_replay_that_differs_says_so(tmp_path):
    ann = {"Ann": {"template": "Walker", "at": [1, 1]}}
    world = make({"Walker": {"speed": 1, "mind": "walk"}}, ann, behaviors=walkers(0.5))
    with world.record(tmp_path, every=10):
        world.step(25)
    with pytest.raises(AnimatError, match="walk"):
        animat.replay(tmp_path).seek(3)
    past = animat.replay(tmp_path, behaviors=walkers(0.25))
    for tick in (14, 19, 21):
        with pytest.raises(Diverged, match="no longer matches"):
            past.why("Ann", tick)
    assert past.why("Ann", 5).position.x == pytest.approx(1.5)
    assert past.why("Ann", 20).position.x == pytest.approx(6.2)
    assert animat.load(tmp_path, behaviors=walkers(0.25)).tick == 25


def test_nothing_is_overwritten_silently(tmp_path):
    world = animat.load("forager")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(AnimatError, match=r"notes\.txt is a file"):
        world.record(tmp_path / "notes.txt")
    with pytest.raises(AnimatError, match="not empty"):
        world.record(tmp_path)
    with world.record(tmp_path, every=1, overwrite=True):
        world.step(3)
        for second in (
            lambda: animat.resume(tmp_path),
            lambda: world.copy().record(tmp_path, overwrite=True),
        ):
            with pytest.raises(AnimatError, match="still going"):
                second()
    with pytest.raises(AnimatError, match="already holds a run"):
        world.record(tmp_path)
    world.record(tmp_path, overwrite=True).close()
    assert animat.replay(tmp_path).first == 3 and (tmp_path / "notes.txt").read_text() == "mine"


def test_a_full_disk_ends_the_recording_and_keeps_what_it_had(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    world = animat.load("forager")
    world.record(tmp_path, every=5)
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(AnimatError, match="stopped on tick 5: No space left"):
        world.step(9)
    assert world.recording is None and animat.load(tmp_path).digest() == world.digest()


def test_inputs_outlive_a_kill_in_the_middle_of_a_line(tmp_path):
    world = foragers()
    recording = world.record(tmp_path)
    digests = lived(world, 7)
    world.spawn("Food", name="last")
    recording._recorder.stop()
    with max((tmp_path / "inputs").glob("*.jsonl")).open("a") as log:
        log.write('{"tick": 212, "do": "Spa')
    again = animat.resume(tmp_path)
    assert again.digest() == world.digest()
    with again.recording:
        digests |= lived(again, 1)
    past = animat.replay(tmp_path)
    assert {tick: past.seek(tick).digest() for tick in digests} == digests


def test_a_killed_run_resumes_and_answers_why(tmp_path):
    out, ticks = tmp_path / "run", 30_000
    command = [sys.executable, "-m", "animat", "run", "forager", "--ticks", str(ticks), "--out", str(out)]
    with subprocess.Popen([*command, "--every", "2000"]) as process:
        while len(list(out.glob("snapshots/*.animat"))) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert animat.replay(out).last < ticks
    refused = python(*command[1:])
    assert refused.returncode == 2 and "--overwrite" in refused.stderr
    summary = json.loads(python("-m", "animat", "run", out, "--json").stdout)
    world = animat.load("forager")
    world.step(3005)
    assert python("-m", "animat", "why", out, "H-01", "--tick", 3005).stdout == f"{world.why('H-01')}\n"
    world.step(ticks - 3005)
    assert (summary["tick"], summary["digest"]) == (ticks, world.digest())


def test_answers_and_intentions_are_replayed(tmp_path):
    traits = {
        "age": {"type": "int", "initializer": {"ask": "Age?", "min": 1, "max": 99}},
        "tags": {"type": "set", "value": []},
    }
    world = make({"Hero": {"speed": 1, "mind": "external", "traits": traits}}, {"Ann": {"template": "Hero"}})
    with world.record(tmp_path):
        world.answer("Ann.age", 30)
        world["Ann"].intend(animat.Action("go_to", place=Vec(3, 3)), animat.Action("wait", ticks=2))
        world.step(2)
        world.spawn("Hero", name="Bob", tags={1, "$gold"}, initializer={"traits": {"age": {"dice": "3D6"}}})
        world.spawn("Hero", name="Cy")
        world.answer("Cy.age", 7)
        world.intend(world.ids(), "move", step=np.ones((3, 2)))
        world.step(2)
        fourth = world.digest()
        world.step()
    past = animat.replay(tmp_path)
    assert past.seek(4).digest() == fourth
    assert past.seek(2)["Bob"].get("tags") == {1, "$gold"} and past.seek(0)["Ann"].get("age") == 30


def test_a_forged_input_is_refused_or_harmless(run):
    """One with the right checksums, which nothing but the engine's own checks can stop."""
    log, world, refused = animat.replay(run[0])._log, foragers(), 0
    inputs = [(entry, mark) for entry, mark in log.after(Mark(205)) if "do" in entry][:30]
    cases = [(entry, mark, path) for entry, mark in inputs for path in nodes(entry["with"])]
    for seed in range(600):
        entry, mark, (*way, last) = deepcopy((rng := random.Random(seed)).choice(cases))
        at(entry["with"], way)[last] = rng.choice([*ODDITIES, "<f4", "|O", [1, 1], [6], {"$array": []}])
        try:
            with reading("input", "input"):
                world._engine.perform(*log.commands(entry, mark))
        except AnimatError as error:
            assert "index is out of bounds" not in str(error)
            refused += 1
        world.step(seed % 2)
    assert refused > 200


def spoil_file(folder, rng):
    file = rng.choice(sorted(each for each in folder.rglob("*.*") if each.stat().st_size))
    content, place = file.read_bytes(), rng.randrange(file.stat().st_size)
    file.unlink()
    if rng.random() < 0.8:
        file.write_bytes(
            content[:place] + rng.choice([b"", bytes([content[place] ^ 1]) + content[place + 1 :]])
        )


def test_a_damaged_recording_never_invents_a_past(run, tmp_path):
    original, digests = run
    refused = 0
    for seed in range(12):
        spoil_file(folder := shutil.copytree(original, tmp_path / str(seed)), random.Random(seed))
        for tick in (208, 215, 226):
            try:
                assert animat.replay(folder).seek(tick).digest() == digests[tick]
            except AnimatError as error:
                assert "index is out of bounds" not in str(error)
                refused += 1
    assert refused > 2


def test_a_run_that_went_on_after_a_behaviors_error_replays_and_resumes(tmp_path):
    @animat.behavior(compiled=False)
    def count(me):
        me.traits.n += 1
        if me.traits.n == 3:
            raise ValueError("three")

    world = make(
        {"Hen": {"mind": "count", "traits": {"n": 0}}}, {"Ada": {"template": "Hen"}}, behaviors=[count]
    )
    with world.record(tmp_path / "run", every=100) as recording:
        with pytest.raises(AnimatError, match="three"):
            world.step(9)
        world.step(6)
        assert [recording.replay().seek(tick)["Ada"].get("n") for tick in (3, 4, 9)] == [3, 4, 9]
        shutil.copytree(tmp_path / "run", tmp_path / "killed")
        with pytest.raises(AnimatError, match="three"):
            recording.replay().seek(2).copy().step()
    with (resumed := animat.resume(tmp_path / "killed", behaviors=[count])).recording:
        assert resumed.digest() == world.digest()
