import io
import json
import zipfile

import numpy as np
import pytest
from worlds import reloaded, small_crowd

import animat
from animat import AnimatError, examples
from animat.space import order


@pytest.fixture(scope="module")
def saved():
    world, file = animat.load("forager"), io.BytesIO()
    world.step(3005)
    world.save(file)
    return file.getvalue()


def rewritten(saved, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as source, zipfile.ZipFile(file, "w") as target:
        for entry in source.namelist():
            target.writestr(entry, change(source.read(entry)) if entry == name else source.read(entry))
    file.seek(0)
    return file


@pytest.mark.parametrize("tick", [0, 2999, 3000, 3001, 3009, 3010, 3027])
def test_the_forager_carries_on_from_any_tick(tick):
    world = animat.load("forager")
    world.step(tick)
    copy = reloaded(world)
    assert copy.digest() == world.digest() and str(copy.why("H-01")) == str(world.why("H-01"))
    world.step(3040 - tick)
    copy.step(3040 - tick)
    assert copy.digest() == world.digest()


@pytest.mark.parametrize("name", sorted(set(examples.names()) - {"crowd"}))
def test_every_example_carries_on(name):
    world = animat.load(name)
    world.answer_defaults()
    world.step(30)
    copy = reloaded(world)
    world.step(30)
    copy.step(30)
    assert copy.digest() == world.digest()


def test_a_crowd_with_births_deaths_and_changes_carries_on(tmp_path):
    world = small_crowd(scale=0.04)
    world.step(70)
    world.spawn("Wolf", name="Grå", reach=3).go_to((1, 1))
    world.schedule(90, who="Grå", set={"speed": 4})
    world.save(tmp_path / "day.animat")
    copy = animat.load(tmp_path / "day.animat", threads=2)
    world.step(70)
    copy.step(70)
    assert copy.digest() == world.digest()
    assert [path.name for path in tmp_path.iterdir()] == ["day.animat"]


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    world, file = animat.load("forager"), tmp_path / "day.animat"
    world.save(file)
    world.step()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(AnimatError, match="No space left"):
        world.save(file)
    assert animat.load(file).tick == 0 and list(tmp_path.iterdir()) == [file]


def test_damage_is_refused_or_harmless(saved):
    rng, expected = np.random.default_rng(0), animat.load(io.BytesIO(saved)).digest()
    refused = 0
    for at in rng.integers(0, len(saved), 150):
        for damaged in (saved[:at], saved[:at] + bytes([saved[at] ^ 0x10]) + saved[at + 1 :]):
            try:
                assert animat.load(io.BytesIO(damaged)).digest() == expected
            except AnimatError:
                refused += 1
    assert refused > 200


def test_a_newer_format_is_refused(saved):
    newer = rewritten(saved, "world.json", lambda text: json.dumps({**json.loads(text), "format": 99}))
    with pytest.raises(AnimatError, match="format 99"):
        animat.load(newer)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("kind", 9),
        ("kind", -1),
        ("position", 1e6),
        ("velocity", np.nan),
        ("memory_count", 99),
        ("id", 1),
        ("trait_slot", 7),
    ],
)
def test_values_that_compiled_code_would_trust_are_checked(saved, column, value):
    def poison(data):
        file = io.BytesIO()
        np.save(file, np.full_like(np.load(io.BytesIO(data)), value))
        return file.getvalue()

    with pytest.raises(AnimatError, match="damaged"):
        animat.load(rewritten(saved, f"{column}.npy", poison))


def test_a_snapshot_takes_no_seed(saved):
    with pytest.raises(AnimatError, match="no seed"):
        animat.load(io.BytesIO(saved), seed=3)


@pytest.mark.parametrize("name", ["three_minds", "meadow", "dungeon"])
def test_a_world_that_is_loaded_into_sorted_rows_is_the_same(name, monkeypatch):
    world = animat.load(name)
    world.answer_defaults()
    world.step(30)
    with monkeypatch.context() as large:
        large.setattr(order, "FEWEST_ROWS", 1)
        large.setattr(order, "STRIP", 0.2)
        copy = reloaded(world)
        assert order.sorting_moves(world._state) and not order.sorting_moves(copy._state)
    assert copy.digest() == world.digest()
    world.step(30)
    copy.step(30)
    assert copy.digest() == world.digest()
