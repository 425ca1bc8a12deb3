"""Files of every format, made by `kept.py` with the version that wrote them, open whole."""

import json
import shutil
import zlib

import numpy as np
import pytest
from fair import behaviors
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
    world = animat.load(kept / f"{name}.animat", behaviors=behaviors())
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


@pytest.mark.parametrize("format", FORMATS[2:])
def test_a_kept_run_has_its_links_arrays_globals_and_doors(kept):
    past = animat.replay(kept / "fair_run", behaviors=behaviors())
    assert_same_world(past.seek(30), json.loads((kept / "fair_run.json").read_text()))
    assert animat.load(kept / "fair_run", behaviors=behaviors()).tick == 33


@pytest.mark.parametrize("format", FORMATS[1:])
def test_every_tick_of_a_kept_run_replays_where_its_rules_are_unchanged(kept, caplog):
    past, places = animat.replay(kept / "flock"), json.loads((kept / "flock.json").read_text())
    for tick in [*range(25), 22, 8]:
        np.testing.assert_allclose(past.seek(tick).positions(), places[tick], rtol=1e-9)
    assert "unchecked" not in caplog.text


@pytest.mark.parametrize("format", [2])
def test_a_run_whose_minds_had_other_rules_shows_its_snapshots_and_invents_no_tick(kept):
    past = animat.replay(kept / "run")
    with pytest.raises(animat.Diverged, match=r"agree on tick 210, but on tick 220.*An older animat"):
        past.seek(212)
    assert [past.seek(tick)[2].position.x for tick in (205, 210, 220)] == [0, 5, 15]


@pytest.mark.parametrize("format", [FORMAT])
def test_digests_are_those_of_the_kept_run(kept):
    """If not, the change needs a new format, or `stored=` on what it renamed."""
    for log in (kept / "run" / "inputs").glob("*.jsonl"):
        last = json.loads(log.read_text().splitlines()[-1])
        assert animat.load(kept / f"run/snapshots/{last['tick']:012}.animat").digest() == last["digest"]


def rewrite(log, change):
    """Change a log's entries, and give it the checksums that it would have had."""
    lines, crc = [], 0
    for entry in change([json.loads(line) for line in log.read_text().splitlines()]):
        lines.append(json.dumps(entry | {"crc": crc} if "digest" in entry else entry))
        crc = zlib.crc32(lines[-1].encode(), crc)
    log.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("format", [2])
def test_an_older_run_is_checked_against_its_next_snapshot(kept):
    def elsewhere(entries):
        spawn = next(each for each in entries if each["tick"] == 17 and each["do"] == "Spawn")
        spawn["with"]["at"] = {"$Vec": [29.0, 29.0, 0.0]}
        return [*entries[:6], {"tick": 13, "digest": "old"}, *entries[6:]]

    rewrite(kept / "flock/inputs/000000000010.jsonl", elsewhere)
    past = animat.replay(kept / "flock")
    with pytest.raises(animat.Diverged, match=r"agree on tick 10, but on tick 20.*An older animat"):
        past.seek(12)
    assert [past.seek(tick).tick for tick in (9, 10, 20, 23)] == [9, 10, 20, 23]


@pytest.mark.parametrize("format", [2])
def test_an_older_run_that_was_killed_resumes_with_a_warning(kept, caplog):
    (kept / "run/snapshots/000000000230.animat").unlink()
    world = animat.resume(kept / "run")
    assert world.tick == 230 and "after 220 are replayed unchecked" in caplog.text
    with world.recording:
        world.step(3)
        expected = world.digest()
        world.step()
    assert animat.replay(kept / "run").seek(233).digest() == expected


@pytest.mark.parametrize("format", [2])
def test_what_an_older_run_scattered_faces_east(kept):
    def scatter_last(entries):
        last = {"tick": 230, "do": "Spawn", "with": {"spawn": "Food", "count": 5}}
        later = {"tick": 230, "do": "Schedule", "with": {"tick": 231, "command": last["with"]}}
        return [*entries, last, later]

    (log := kept / "run/inputs/000000000230.jsonl").touch()
    rewrite(log, scatter_last)
    world = animat.load(kept / "run")
    world.step()
    assert (world.headings("Food")[-10:] == (1, 0, 0)).all()


def test_fields_go_by_name():
    stored = np.array([(1.5, 7, (1, 2))], [("x", "f8"), ("who", "i8"), ("at", "f4", 2)])
    column = np.zeros((1,), [("new", "i4"), ("at", "f8", 3), ("who", "i2"), ("x", "f4")])
    fill("sample", column, stored)
    assert [column[name].tolist() for name in column.dtype.names] == [[0], [[1, 2, 0]], [7], [1.5]]


@pytest.mark.parametrize("stored", [[70000], [0.5], [np.nan], ["7"], [1, 2], [[1]]])
def test_nothing_is_lost_to_a_narrower_column(stored):
    with pytest.raises(ValueError, match="sample has"):
        fill("sample", np.zeros(1, np.int16), np.array(stored))
