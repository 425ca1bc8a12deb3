"""A recorded run carries on after a kill, after damage, and with other code."""

import json
import os
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner
from worlds import reloaded

import animat
from animat import AnimatError, Diverged
from animat.cli.commands import app
from animat.record import drafts, provenance
from animat.world.measures.measurement import Measurement

SCENARIO = {
    "world": {"size": [50, 50], "seed": 1},
    "templates": {"Hen": {"speed": 1, "mind": "walk"}},
    "population": {"Ada": {"template": "Hen", "at": [1, 1]}},
    "measure": {"columns": {"east": {"mean": "x"}}},
}
WALK = "import animat\n\n@animat.behavior(compiled=False)\ndef walk(me):\n    me.move((0.5, 0))\n"


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr(Measurement, "_draw", lambda *_: None)


def walking(pace):
    def stride():
        return pace

    @animat.behavior(compiled=False)
    def walk(me):
        me.move((stride(), 0))

    return [walk]


def table(folder, format="csv"):
    return getattr(pd, f"read_{format}")(folder / f"measures.{format}").to_numpy().tolist()


def steady(ticks):
    return [[tick, 1 + tick / 2] for tick in range(ticks + 1)]


def files(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def states_on_disk(folder, action, monkeypatch):
    """All that a kill could leave in a folder: what it holds before and after each change that is made."""
    states = []

    def note():
        if (state := files(folder)) not in states:
            states.append(state)

    def watched(change):
        def call(*args, **options):
            note()
            result = change(*args, **options)
            note()
            return result

        return call

    with monkeypatch.context() as patch:
        for name in ("open", "mkdir", "rmdir", "link", "unlink", "rename", "replace", "fsync"):
            patch.setattr(os, name, watched(getattr(os, name)))
        action()
    return states


def restore(folder, state):
    shutil.rmtree(folder)
    folder.mkdir()
    for path, content in sorted(state.items()):
        (folder / path).mkdir() if content is False else (folder / path).write_bytes(content)


@pytest.mark.skipif(os.name == "nt", reason="a locked file can't be read there")
@pytest.mark.parametrize(("format", "start"), [("parquet", "new"), ("csv", "empty"), ("parquet", "resumed")])
def test_a_run_is_finished_after_a_kill_at_any_moment(format, start, tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(app, ["run", *map(str, arguments), "--with", str(tmp_path / "walk.py")])

    monkeypatch.setattr(drafts, "GRACE_SECONDS", -1)
    (tmp_path / "walk.py").write_text(WALK)
    (tmp_path / "hens.json").write_text(json.dumps(SCENARIO))
    (disk := tmp_path / "disk").mkdir()
    out = disk / "run"
    command = tmp_path / "hens.json", "--ticks", 3, "--every", 2, "--format", format, "--out", out
    if start == "empty":
        out.mkdir()
    if start == "resumed":
        run(*command)
        max(out.glob("snapshots/*")).write_bytes(b"")
        command = (out,)
    states = states_on_disk(disk, lambda: run(*command), monkeypatch)
    assert len(states) > 15
    for state in states:
        restore(disk, state)
        if (out / "run.json").exists():
            result = run(out)
        else:
            assert start == "empty" or not out.exists()
            if list(out.glob("*")):
                assert "start it there again" in str(run(out).exception)
            result = run(*command)
        assert result.exit_code == 0, (result.exception, list(state))
        assert table(out, format) == steady(3) and not list(disk.rglob(".*")), list(state)


@pytest.fixture
def run(tmp_path):
    world = animat.load(SCENARIO, behaviors=walking(0.5))
    with world.record(tmp_path / "run", every=10, tables="csv"):
        world.step(25)
        world.spawn("Hen", (13.5, 9), name="Bea")
        world.step(5)
    return tmp_path / "run", world


DAMAGE = {
    "cut short": lambda file: os.truncate(file, 500),
    "empty": lambda file: file.write_bytes(b""),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "a byte changed": lambda file: file.write_bytes(file.read_bytes().replace(b'"Ada"', b'"Adb"')),
    "another tick": lambda file: shutil.copy(min(file.parent.iterdir()), file),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("count", [1, 3])
def test_damaged_snapshots_are_passed_over(damage, count, run, caplog):
    folder, world = run
    for file in sorted(folder.glob("snapshots/*"))[-count:]:
        DAMAGE[damage](file)
    assert animat.load(folder, behaviors=walking(0.5)).digest() == world.digest()
    assert "000000000030.animat" in caplog.text and f"from tick {30 - 10 * count} instead" in caplog.text
    with (again := animat.resume(folder, behaviors=walking(0.5))).recording:
        assert again.digest() == world.digest()
        again.step(15)
    assert table(folder) == steady(45)
    past = animat.replay(folder, behaviors=walking(0.5))
    assert [[tick, past.seek(tick)["Ada"].position.x] for tick in range(45, -1, -1)] == steady(45)[::-1]


def test_a_resume_that_fails_changes_nothing(run, caplog):
    folder, _ = run
    with pytest.raises(AnimatError, match="walk"):
        animat.resume(folder)
    assert not caplog.records
    DAMAGE["empty"](max(folder.glob("snapshots/*")))
    before = files(folder)
    with pytest.raises(Diverged):
        animat.resume(folder, behaviors=walking(0.25))
    assert "other code for walk" in caplog.text and files(folder) == before
    for file in folder.glob("snapshots/*"):
        DAMAGE["empty"](file)
    with pytest.raises(AnimatError, match=r"000000000000\.animat: the snapshot is damaged"):
        animat.resume(folder, behaviors=walking(0.5))


def test_other_code_is_announced_once_and_noted(run, caplog):
    folder, _ = run
    for pace, warnings in (
        (0.5, []),
        (0.25, [f"{folder}: it was saved with other code for walk"]),
        (0.25, []),
    ):
        caplog.clear()
        with (world := animat.resume(folder, behaviors=walking(pace))).recording:
            world.step(4)
        assert caplog.messages == warnings
    stored = json.loads((folder / "provenance.json").read_text())
    (change,) = stored["resumed"]
    assert change["tick"] == 34 and change["behaviors"]["walk"] != stored["behaviors"]["walk"]
    assert "me.move((stride(), 0))" in stored["sources"]["walk"] and table(folder)[-1] == [42, 20]


def test_a_snapshot_tells_other_code_from_a_moved_function_and_from_another_python(caplog, monkeypatch):
    def loaded(source):
        exec(source, scope := {"__name__": "hens"})
        return [scope["walk"]]

    world, edited = animat.load(SCENARIO, behaviors=loaded(WALK)), loaded(WALK.replace("0.5", "0.6"))
    reloaded(world, behaviors=loaded("# A comment.\n\n" + WALK))
    assert not caplog.records
    reloaded(world, behaviors=edited)
    assert caplog.messages == ["file: it was saved with other code for walk"]
    releases = iter(["animat 0.1 on Python 3.9", provenance.release()])
    monkeypatch.setattr(provenance, "release", releases.__next__)
    reloaded(world, behaviors=edited)
    assert "by animat 0.1 on Python 3.9, so the code of walk can't be compared" in caplog.text


def test_tables_that_go_on_with_another_measure_say_so(tmp_path, caplog):
    world = animat.load(SCENARIO, behaviors=walking(0.5))
    world.run(2, measure={"size": lambda world: 1}, out=tmp_path)
    world.measure({"size": lambda world: 2}, out=tmp_path, resume=True).close()
    assert caplog.messages == [f"{tmp_path}: its tables were measured with other code for size"]
