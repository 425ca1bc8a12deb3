import itertools
import json
import subprocess
import sys

import animat
from animat.core import stopwatch


def test_time_within_a_stage_counts_once(monkeypatch):
    monkeypatch.setattr(stopwatch, "perf_counter", itertools.count().__next__)
    watch = stopwatch.Stopwatch()
    inner = watch.timed("inner", lambda: "result")
    assert watch.timed("outer", lambda: (inner(), inner()))() == ("result", "result")
    assert watch.seconds == {"inner": 2, "outer": 3}


def test_a_profile_names_each_behavior_and_changes_nothing():
    world, twin = (animat.load("wolf_sheep", seed=3) for _ in range(2))
    with world.profile() as seconds:
        world.step(5)
    names = {
        "thinking: roam",
        "thinking: hunt",
        "interactions: devour, graze",
        "moving",
        "births",
        "indexing",
    }
    assert all(seconds[name] > 0 for name in names)
    kept = dict(seconds)
    world.step(5)
    twin.step(10)
    assert (seconds, world.digest()) == (kept, twin.digest())


def test_run_shows_the_profile_as_text_and_as_json():
    def run(*options):
        command = [sys.executable, "-m", "animat", "run", "forager", "--ticks", "50", "--profile", *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "thinking: deliberative minds" in run()
    profile = json.loads(run("--json").splitlines()[-1])
    assert (profile["kind"], profile["ticks"]) == ("profile", 50)
    assert profile["seconds"]["seeing"] > 0
