import json
import re
from collections import Counter

import pytest
from typer.testing import CliRunner
from worlds import python

import animat
from animat import examples
from animat.cli.commands import app


def command(*arguments, **options):
    return python("-m", "animat", *arguments, **options)


def test_help_and_examples_do_not_wait_for_numba():
    result = python("-X", "importtime", "-m", "animat", "examples")
    assert [line.split()[0] for line in result.stdout.splitlines()] == list(examples.names())
    assert "numba" not in result.stderr


def test_following_tells_the_story():
    lines = command("run", "forager", "--follow", "H-01").stdout.splitlines()
    beats = [
        "tick 0: H-01 is at (10, 5, 0); scheduled: sustenance trigger on tick 3000",
        "tick 1: H-01 sees FS_01",
        "tick 3000: H-01 focuses on safety (0.90)",
        "tick 3001: H-01 chooses to flee from TS_01 to (0, 0, 0)",
        "tick 3010: H-01 has arrived",
        "tick 3011: H-01 chooses to go to FS_01",
        "tick 3027: H-01 eats FS_01: sustenance +0.50",
        "Ran 3,100 ticks",
    ]
    assert [beat for line in lines for beat in beats if line.startswith(beat)] == beats


def test_json_lines_match_python():
    result = command(
        "run", "forager", "--json", "--follow", "H-01", "--seed", "4", "--set", "templates.Wolf.speed=2"
    )
    *events, summary = map(json.loads, result.stdout.splitlines())
    world = animat.load("forager", seed=4, overrides={"templates.Wolf.speed": 2})
    story = world.watch("H-01")
    world.step(3100)
    assert [(event["tick"], event["text"]) for event in events[1:]] == [
        (each.tick, each.text) for each in story
    ]
    assert summary["digest"] == world.digest()


def test_check_finds_misspellings_in_uncompiled_code(tmp_path):
    (tmp_path / "w.yaml").write_text(
        "world: {size: [9, 9]}\ntemplates: {A: {traits: {gold: 1}, mind: spend}}\n"
        "population: {all: {template: A, count: 2}}"
    )
    source = """import animat
def envy(me):
    for other in me.all():
        print(other.gold, other.postion, other.position.x, me.nerest())
@animat.behavior
def spend(me):
    print("thinking")
    if me.tick == FIRST:
        envy(me)
"""
    for tick in (1, 2):
        (tmp_path / f"at{tick}.py").write_text(source.replace("FIRST", str(tick)))
    now, later = (
        CliRunner().invoke(
            app, ["check", f"{tmp_path}/w.yaml", "--json", "--with", f"{tmp_path}/at{tick}.py"]
        )
        for tick in (1, 2)
    )
    assert now.exit_code and re.search(r"at1.py:4: spend failed.*'gold'", now.stdout)
    *hints, summary = map(json.loads, later.stdout.splitlines())
    assert summary["valid"]
    assert [each["hint"].split()[-1] for each in hints] == [
        "other.traits.gold",
        "other.position",
        "me.nearest",
    ]


def test_new_check_run_and_resume(tmp_path):
    assert command("new", "farm", "--from", "forager", cwd=tmp_path).returncode == 0
    assert "is valid" in command("check", "farm/scenario.yaml", cwd=tmp_path).stdout
    assert "not empty" in command("new", "farm", cwd=tmp_path).stderr
    command("run", "farm", "--ticks", "3004", "--save", "half.animat", cwd=tmp_path)
    world = animat.load("forager")
    world.step(3100)
    assert world.digest() in command("run", "half.animat", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run foragr", "did you mean 'forager'"),
        ("run missing.yaml", "no such file"),
        ("run forager --follow H-1", "did you mean 'H-01'"),
        ("run forager --set ticks", "PATH=VALUE"),
        ("run forager --with missing.py", "missing.py"),
        ("check forager --set world.size=[0,9]", "world.size"),
        ("new anywhere --from crowds", "did you mean 'crowd'"),
    ],
)
def test_bad_input_exits_with_2_and_no_traceback(arguments, message, tmp_path):
    result = command(*arguments.split(), cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr and "Traceback" not in result.stderr


def test_the_summary_tells_the_causes_of_death_and_where_the_plot_is(tmp_path):
    world = animat.load("wolf_sheep", seed=1)
    deaths = world.on("death")
    world.step(30)
    causes = Counter((each.template, each.cause) for each in deaths)
    said = command("run", "wolf_sheep", "--seed", "1", "--ticks", "30", "--out", "day", cwd=tmp_path).stdout
    assert len(causes) > 1 and "population.png" in said and (tmp_path / "day" / "population.png").exists()
    for (template, cause), count in causes.items():
        assert re.search(rf"{template} deaths: .*{cause} {count:,}\b", said)
