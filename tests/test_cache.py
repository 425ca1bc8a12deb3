"""The compiled cache, tried on a copy of the package with a kernel that is quick to compile."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest
from worlds import python

import animat
from animat.core.columns import Columns, column, optional
from animat.core.extensions import extended
from animat.core.fingerprint import fingerprint

SCRIPT = """
from animat.core.columns import Columns
from animat.core.jit import kernel
from animat.core.random import uniform

class Nothing(Columns):
    pass

@kernel
def draw(s: Nothing) -> float:
    return uniform(1, 2)

print(draw(Nothing()) == uniform(1, 2), uniform(1, 2))
"""


@pytest.fixture
def run(tmp_path):
    shutil.copytree(
        Path(animat.__file__).parent, tmp_path / "animat", ignore=shutil.ignore_patterns("__pycache__")
    )
    (tmp_path / "script.py").write_text(SCRIPT)

    def run(**environment):
        environment = {**os.environ, "ANIMAT_CACHE": str(tmp_path / "cache"), **environment}
        result = python("-B", tmp_path / "script.py", env=environment)
        assert result.stdout.startswith("True"), result.stderr
        return "compiling" in result.stderr, result.stdout

    return run


def test_an_edit_to_a_callee_in_another_file_is_noticed(run, tmp_path):
    (first, value), second = run(), run()
    assert first and second == (False, value)
    callee = tmp_path / "animat/core/random.py"
    callee.write_text(callee.read_text().replace("draw + 1", "draw + 2"))
    compiled, changed = run()
    assert compiled and changed != value
    assert run(NUMBA_BOUNDSCHECK="0")[0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.write_bytes(stored.read_bytes()[:-100]),
        lambda stored: (stored.unlink(), stored.mkdir()),
        lambda stored: (shutil.rmtree(stored.parent), stored.parent.touch()),
    ],
)
def test_a_damaged_cache_heals(run, tmp_path, damage):
    run()
    (stored,) = (tmp_path / "cache").glob("*/*")
    damage(stored)
    assert [run()[0], run()[0]] == [True, False]


def test_it_runs_where_no_cache_can_be_written(run, tmp_path):
    assert run(ANIMAT_CACHE=str(tmp_path / "script.py" / "cache"))[0]


def test_processes_that_start_at_once_on_a_cold_cache_all_succeed(run, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert len({printed for _, printed in pool.map(lambda _: run(), range(3))}) == 1
    assert not run()[0] and len(list((tmp_path / "cache").glob("*/*"))) == 1


CALLER = """
from animat.core import compiler

translate = compiler.fragment
compiler.fragment = lambda f, *args, **options: print(f.__name__) or translate(f, *args, **options)

@kernel
def {name}(s: Nothing) -> float:
    return draw(s) * {factor}

print({name}(Nothing()) / uniform(1, 2))
"""


def test_new_code_takes_the_kernels_that_it_calls_from_the_cache(run, tmp_path):
    def lines(name, factor):
        (tmp_path / "script.py").write_text(SCRIPT + CALLER.format(name=name, factor=factor))
        return run()[1].splitlines()[1:]

    assert lines("twice", 2) == ["draw", "2.0"]
    assert lines("fourfold", 4) == ["4.0"]


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("turtle", "def f(): return {}"),
        ("mine", "class Rate(float): pass\nRATE = Rate({})\ndef f(): return RATE"),
        ("mine", "import numba\nf = numba.njit(fastmath=bool({}))(lambda: 1)"),
        ("mine", "import numba\nf = numba.njit(['f4()', 'f8()'][{}])(lambda: 0.1)"),
    ],
)
def test_a_key_covers_what_a_users_module_defines(module, source, monkeypatch, tmp_path):
    def key(number):
        monkeypatch.setitem(sys.modules, module, made := ModuleType(module))
        made.__file__ = str(tmp_path / f"{module}.py")
        exec(source.format(number), vars(made))
        return fingerprint([made.f], {})

    assert key(0) == key(0) != key(1)


def test_the_key_of_a_plugins_code_covers_the_columns_of_the_core():
    def key(**declared):
        core = type("Core", (Columns,), declared)
        core.core = core
        added = type("Added", (Columns,), {"heat": column(float, "entities", doc="")})
        return fingerprint([extended(core, added)], {})

    def cells():
        return column(float, "entities", doc="")

    assert key(a=cells()) == key(a=cells())
    assert len({key(a=cells()), key(a=cells(), b=cells()), key(a=optional("has_a", cells()))}) == 3
