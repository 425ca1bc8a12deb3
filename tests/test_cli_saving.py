"""What `--save` and `--out` keep when a run does not end well."""

import json

import pandas as pd
import pytest
from worlds import python

import animat
from animat.cli.inputs import import_files

SCENARIO = {
    "world": {"size": [50, 50]},
    "params": {"fate": "live"},
    "templates": {"Hen": {"mind": "count", "traits": {"n": 0}}, "You": {"mind": "external", "speed": 1}},
    "population": {"hens": {"template": "Hen", "count": 3}, "Me": {"template": "You"}},
    "measure": {"columns": {"total": {"sum": "n"}, "omen": {"function": "omen"}}},
    "ticks": 9,
}
CODE = """
import os
import signal

import animat


@animat.behavior(compiled=False)
def count(me):
    if me.tick == 5 and me.id == 2:
        if me.params.fate == "fail":
            raise ValueError("bad egg")
        if me.params.fate == "interrupt":
            signal.raise_signal(signal.SIGINT)
        if me.params.fate == "tear" and "MENDED" not in os.environ:
            raise KeyboardInterrupt
    me.traits.n += 1


@animat.measure
def omen(world):
    return 1 / (world.tick != 7)
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "hens.json").write_text(json.dumps(SCENARIO))
    (tmp_path / "hens.py").write_text(CODE)
    (tmp_path / "x.animat").write_bytes(b"earlier")

    def run(line, **options):
        arguments = [*line.split(), "--with", "hens.py", "--save", "x.animat"]
        result = python("-m", "animat", *arguments, cwd=tmp_path, **options)
        assert "Traceback" not in result.stderr
        return result

    return run


def saved(folder):
    world = animat.load(folder / "x.animat", behaviors=import_files([folder / "hens.py"]))
    return world.tick, world.values("Hen", "n").tolist()


@pytest.mark.parametrize(
    ("fate", "status", "said", "expected"),
    [
        ("fail", 2, "bad egg", (5, [5, 4, 5])),
        ("live", 2, "ZeroDivisionError", (7, [7, 7, 7])),
        ("interrupt", 130, "Stopped after tick 5", (5, [5, 5, 5])),
    ],
)
def test_a_run_that_ends_early_is_saved(fate, status, said, expected, command, tmp_path):
    result = command(f"run hens.json --set params.fate={fate} --picture x.png")
    assert result.returncode == status and said in result.stderr
    assert saved(tmp_path) == expected and (tmp_path / "x.png").exists()


def test_ctrl_c_waits_for_the_last_save(command, tmp_path):
    (tmp_path / "hens.py").write_text(CODE + "os.fsync = lambda _: signal.raise_signal(signal.SIGINT)\n")
    assert command("run hens.json --ticks 2").returncode == 130
    (tmp_path / "hens.py").write_text(CODE)
    assert saved(tmp_path) == (2, [2, 2, 2])


def test_a_run_that_never_began_saves_nothing(command, tmp_path):
    assert command("run hens.json --follow Nobody").returncode == 2
    assert (tmp_path / "x.animat").read_bytes() == b"earlier"


@pytest.mark.parametrize("verb", ["run", "play"])
def test_a_tick_that_was_cut_short_is_neither_saved_nor_measured(verb, command, tmp_path, monkeypatch):
    result = command(f"{verb} hens.json --set params.fate=tear --out out", input="." * 9)
    assert result.returncode == 130 and "hens.py:16: count was interrupted" in result.stderr
    assert "Nothing was saved" in result.stderr and (tmp_path / "x.animat").read_bytes() == b"earlier"
    assert list(pd.read_parquet(tmp_path / "out/measures.parquet").total) == [0, 3, 6, 9, 12]
    monkeypatch.setenv("MENDED", "1")
    command("run out")
    assert saved(tmp_path) == (7, [7, 7, 7])
    assert list(pd.read_parquet(tmp_path / "out/measures.parquet").total) == list(range(0, 22, 3))
