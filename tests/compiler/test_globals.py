"""Globals are bound at load, and machine code is keyed by all that went into it."""

import os
import pickle
import sys
import types

import numba
import numpy as np
import pytest
from worlds import make, python

import animat


def toad(behavior):
    template = {"traits": {"size": 0.0}, "mind": behavior.name}
    return make({"Toad": template}, {"toad": {"template": "Toad"}}, behaviors=[behavior])


def size_after(world, ticks=1):
    world.step(ticks)
    return world["toad"].get("size")


def module(source, **scope):
    made = types.ModuleType("pond")
    vars(made).update(scope)
    exec(source, vars(made))
    return made


@pytest.mark.parametrize("compiled", [True, False])
def test_a_world_and_its_copies_keep_the_globals_of_the_load(compiled, caplog):
    settings = module("GAIN = 1000")
    source = "def more(): return K + RATES[0] + TABLE['a'] + GRID[0] + settings.GAIN\n"
    source += "def grow(me): me.traits.size += more()"
    pond = module(source, K=0.5, RATES=[1], TABLE={"a": 10}, GRID=np.array([100.0, 0]), settings=settings)
    grow = animat.behavior(compiled=compiled)(pond.grow)
    world = toad(grow)
    pond.K = pond.RATES[0] = pond.TABLE["a"] = pond.GRID[0] = settings.GAIN = 2
    copies = world.copy(), pickle.loads(pickle.dumps(world))
    assert [size_after(each) for each in (world, *copies)] == [1111.5] * 3
    assert size_after(toad(grow)) == 10
    assert "uncompiled" not in caplog.text


def test_what_behaviors_change_stays_the_users_own(caplog):
    source = """
def count(me):
    global calls
    calls += 1
    SCORES[0] += 1
    settings.TOTAL += 1
def read(me): me.traits.size = calls + 10 * SCORES[0] + 100 * settings.TOTAL
def glance(me): me.traits.size += 1000 * SCORES[0]
"""
    pond = module(source, calls=0, SCORES=[0], settings=module("TOTAL = 0"))
    behaviors = [animat.behavior(each) for each in (pond.count, pond.read, pond.glance)]
    phases = [{"who": "Toad", "mind": each.name} for each in behaviors]
    world = make(
        {"Toad": {"traits": {"size": 0}}}, {"toad": {"template": "Toad"}}, behaviors=behaviors, phases=phases
    )
    assert size_after(world, 2) == 2222
    assert (pond.calls, pond.SCORES, pond.settings.TOTAL) == (2, [2], 2)
    assert caplog.text.count("uncompiled") == 3


@pytest.mark.parametrize(
    "call",
    ["STATES['chase']()", "[chase][0]()", "BRAIN.think()", "Brain()", "BRAIN.count(SEEN)", "BRAIN.note()"],
)
def test_a_global_that_is_changed_in_a_roundabout_way_stays_one(call):
    source = f"""
SEEN = {{"wolves": 0}}
def chase(): SEEN["wolves"] += 1
STATES = {{"chase": chase}}
class Brain:
    def __init__(self): chase(); self.seen = SEEN
    def think(self): chase()
    def count(self, seen): seen["wolves"] += 1
    def note(self): self.seen["wolves"] += 1
BRAIN = Brain()
def act(me): {call}; me.traits.size = SEEN["wolves"]
"""
    pond = module(source)
    assert size_after(toad(animat.behavior(pond.act)), 2) == pond.SEEN["wolves"] == 3


def test_methods_and_tables_of_functions_compare_entities():
    source = """
class Brain:
    @staticmethod
    def same(one, other): return one is other
TESTS = {"same": lambda one, other: one is other}
def act(me): me.traits.size = Brain.same(me.tile, me.tile) + TESTS["same"](me.tile, me.tile)
"""
    assert size_after(toad(animat.behavior(compiled=False)(module(source).act))) == 2


@pytest.mark.parametrize("compiled", [True, False])
def test_a_helper_that_the_user_compiled_keeps_its_options(compiled, caplog):
    narrow = numba.njit("float32(float32)")(lambda x: x)
    divide = numba.njit(error_model="numpy")(lambda x: 1 / x)

    def widen(me):
        me.traits.size = float(narrow(0.1)) + (divide(0.0) > 9)

    assert size_after(toad(animat.behavior(compiled=compiled)(widen))) == 1 + float(np.float32(0.1))
    assert "uncompiled" not in caplog.text


HELPERS = """
import functools, numba
from numba.extending import register_jitable
GAIN = {gain}
def plain(x): return x * {gain}
jitable = register_jitable(lambda x: x * {gain})
jitted = numba.njit(lambda x: x * GAIN)
vectorized = numba.vectorize(["float64(float64)"])(lambda x: x * {gain})
def doubling(function):
    @functools.wraps(function)
    def wrapper(x): return function(x)
    return wrapper
wrapped = doubling(lambda x: x * {gain})
"""
MODEL = """
import animat, gains
@animat.behavior
def keyed(me):
    me.traits.size += gains.GAIN + gains.plain(10) + gains.jitable(100)
    me.traits.size += gains.jitted(1000) + gains.wrapped(1e4)
@animat.behavior
def unkeyed(me):
    me.traits.size += gains.vectorized(1e5)
phases = [dict(who="Toad", mind="keyed"), dict(who="Toad", mind="unkeyed")]
templates, population = dict(Toad=dict(traits=dict(size=0))), dict(toad=dict(template="Toad"))
scenario = dict(world=dict(size=[4, 4]), templates=templates, population=population, phases=phases)
world = animat.load(scenario, behaviors=[keyed, unkeyed], threads=1)
world.step()
print(world["toad"].get("size"))
"""


def test_an_edit_to_a_wrapped_or_installed_helper_never_runs_old_code(tmp_path):
    environment = os.environ | {"PYTHONUSERBASE": str(tmp_path)}
    installed = python("-c", "import site; print(site.getusersitepackages())", env=environment).stdout.strip()
    os.makedirs(installed)  # noqa: PTH103
    environment["PYTHONPATH"] = os.pathsep.join([installed, *sys.path])
    (tmp_path / "model.py").write_text(MODEL)
    for gain in 2, 3:
        (tmp_path / installed / "gains.py").write_text(HELPERS.format(gain=gain))
        result = python("-B", tmp_path / "model.py", env=environment)
        assert "uncompiled" not in result.stderr
        assert float(result.stdout) == 111111 * gain


@pytest.mark.parametrize("compiled", [True, False])
def test_numpys_floats_round_as_pythons_do(compiled, caplog):
    def grow(me):
        me.traits.size = round(np.mean([0.285]), 2) + round(min(0.285, np.mean([1.0])), 2) * 100

    assert size_after(toad(animat.behavior(compiled=compiled)(grow))) == 0.28 + 0.28 * 100
    assert "uncompiled" not in caplog.text
