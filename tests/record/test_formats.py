"""Files of every format, made by `kept.py` with the version that wrote them, open whole."""

import json
import shutil
from contextlib import suppress

import numpy as np
import pytest
from kept import DATA, WORLDS, content

import animat
from animat.record.contents import FORMAT
from animat.record.restoring import fill

FORMATS = range(1, FORMAT + 1)


@pytest.fixture
def kept(format, tmp_path):
    shutil.unpack_archive(DATA / f"format-{format}.zip", tmp_path)
    return tmp_path


def assert_holds(found, expected, path="world"):
    """Later versions may say more about a thing, and keep its numbers less precisely."""
    if isinstance(expected, dict):
        for key, each in expected.items():
            assert_holds(found[key], each, f"{path}.{key}")
    elif isinstance(expected, list) and found != expected:
        assert len(found) == len(expected), path
        for at, each in enumerate(expected):
            assert_holds(found[at], each, f"{path}.{at}")
    elif found != expected:
        assert isinstance(expected, float) and found == pytest.approx(expected, rel=1e-6, nan_ok=True), path


def assert_same_world(world, expected):
    """The versions that wrote formats 1 and 2 showed a sound's front, but not what lingers behind it."""
    found = content(world)
    for name, grid in expected["air"].items():
        if name.startswith("sound "):
            now, found["air"][name] = np.array(found["air"][name]), grid
            assert np.all(now >= grid) and now.max() < np.max(grid) + 1
    assert_holds(found, expected)


@pytest.mark.parametrize(("format", "name"), [(n, each.__name__) for n in FORMATS for each in WORLDS[n]])
def test_a_kept_snapshot_opens_whole_and_runs_on(kept, name):
    world = animat.load(kept / f"{name}.animat")
    assert_same_world(world, json.loads((kept / f"{name}.json").read_text()))
    before = world.positions()
    world.step(30)
    assert not np.array_equal(world.positions(), before)


@pytest.mark.parametrize("format", FORMATS)
def test_what_was_under_way_is_finished(kept):
    world = animat.load(kept / "forager.animat")
    meals = world.on("meal")
    world.step(30)
    assert [(meal.tick, meal.other) for meal in meals] == [(3027, "FS_01")]
    world = animat.load(kept / "foragers.animat")
    world.step(10)
    assert "late" in world


@pytest.mark.parametrize("format", FORMATS[1:])
def test_a_kept_run_opens_whole_and_resumes(kept):
    world, expected = animat.resume(kept / "run"), json.loads((kept / "run.json").read_text())
    with world.recording:
        assert_same_world(world, expected)
        world.step(5)
    past = animat.replay(kept / "run")
    assert past.seek(past.last).digest() == world.digest()
    assert past.seek(210).count("Food") > past.seek(205).count("Food")
    # Only the version that recorded it is sure to make the same digests.
    with suppress(animat.Diverged):
        assert past.seek(213)[2].position.x == 8


def test_fields_go_by_name():
    stored = np.array([(1.5, 7, 9, (1, 2))], [("x", "f8"), ("who", "i8"), ("gone", "u1"), ("at", "f4", 2)])
    column = np.zeros((1,), [("new", "i4"), ("at", "f8", 3), ("who", "i2"), ("x", "f4")])
    fill("sample", column, stored)
    assert [column[name].tolist() for name in column.dtype.names] == [[0], [[1, 2, 0]], [7], [1.5]]


@pytest.mark.parametrize("stored", [[70000], [0.5], [np.nan], ["7"], [1, 2], [[1]]])
def test_nothing_is_lost_to_a_narrower_column(stored):
    with pytest.raises(ValueError, match="sample has"):
        fill("sample", np.zeros(1, np.int16), np.array(stored))
