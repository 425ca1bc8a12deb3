"""A second load reuses the work of the first, and misses no edit."""

import gc
import math
import types
import weakref

import pytest

import animat
from animat.scenario import reader

POND = """
world: {size: [9, 9]}
params: {table: [1, 2]}
templates:
  Toad: {traits: {size: {uniform: [0, 1]}, mood: {one_of: [%s, glad], value: glad}}}
population:
  toads: {template: Toad, count: %d}
"""


@pytest.fixture
def resolved(monkeypatch):
    """Has an item for each scenario that was resolved."""
    calls, resolve = [], reader.resolve
    monkeypatch.setattr(reader, "resolve", lambda *args: calls.append(args) or resolve(*args))
    return calls


def test_another_seed_gives_the_world_that_a_first_load_would(tmp_path, resolved):
    first, second = tmp_path / "first.yaml", tmp_path / "second.yaml"
    first.write_text(POND % ("calm", 3))
    second.write_text(POND % ("calm", 3) + "# the same but for this")
    one = animat.load(first, seed=1)
    again, afresh = animat.load(first, seed=2), animat.load(second, seed=2)
    assert len(resolved) == 2
    assert (one.seed, again.seed) == (1, 2)
    assert one.digest() != again.digest() == afresh.digest() == again.copy().digest()
    assert again._engine.model.source == afresh._engine.model.source


def test_edited_files_and_overrides_count(tmp_path):
    base, heir = tmp_path / "base.yaml", tmp_path / "heir.yaml"
    heir.write_text("extends: base.yaml")
    for count in (3, 4, 3):
        base.write_text(POND % ("calm", count))
        assert animat.load(heir, seed=count).count("Toad") == count
    for count in (5, 6):
        assert animat.load(heir, overrides={"population.toads.count": count}).count("Toad") == count
    (tmp_path / "template.json").write_text('{"ticks": 7}')
    assert animat.load(heir, seed=3).ticks == 7
    for seed in (-1, 1.5, "one"):
        with pytest.raises(animat.AnimatError, match="seed"):
            animat.load(heir, seed=seed)


def test_a_file_that_a_layer_comes_from_is_read_again(tmp_path):
    (scenario := tmp_path / "pond.yaml").write_text(
        "world: {size: [2, 1]}\nlayers: {depth: {file: depth.csv}}"
    )
    for depth in (1, 2):
        (tmp_path / "depth.csv").write_text(f"{depth},0")
        assert animat.load(scenario).terrain.get("depth")[0, 0] == depth


def test_worlds_share_no_value_with_each_other_or_with_a_dict():
    scenario = {"world": {"size": [9, 9]}, "params": {"table": [1, 2]}}
    for _ in range(3):
        model = animat.load(scenario)._engine.model
        assert model.scenario.params == model.source["params"] == {"table": [1, 2]}
        model.scenario.params["table"].append(3)
    scenario["params"]["table"][0] = 1.0
    assert type(animat.load(scenario).params["table"][0]) is float


def test_an_error_on_a_later_load_names_its_line(tmp_path):
    (file := tmp_path / "pond.yaml").write_text("templates:\n  Toad:\n    mind: rest")

    @animat.behavior(compiled=False)
    def rest(me):
        pass

    animat.load(file, behaviors=[rest])
    with pytest.raises(animat.AnimatError, match=r"pond\.yaml:3: .*unknown behavior 'rest'"):
        animat.load(file)


def test_edited_functions_and_globals_count():
    pond, settings = types.ModuleType("pond"), types.ModuleType("settings")
    settings.GAIN, pond.settings, pond.K, pond.root = 1, settings, 10, math.sqrt
    source = """
def more(extra=100, *, last=0): return K + extra + last + settings.GAIN + root(0) + abs(0)
def other(extra, *, last): return -extra
def make(near):
    def grow(me): me.traits.size = more() + near
    return grow
"""
    exec(source, vars(pond))
    grow = animat.behavior(compiled=False)(pond.make(1000))
    scenario = {
        "templates": {"Toad": {"traits": {"size": 0.0}, "mind": "grow"}},
        "population": {"toad": {"template": "Toad"}},
    }

    def load():
        return animat.load(scenario, behaviors=[grow])

    first = load()
    assert len({id(each._engine.phase_table.library.known["grow"]) for each in (first, load())}) == 1
    edits = [
        (lambda: None, 1111),
        (lambda: setattr(pond, "K", 20), 1121),
        (lambda: setattr(settings, "GAIN", 2), 1122),
        (lambda: setattr(pond.more, "__defaults__", (200,)), 1222),
        (lambda: pond.more.__kwdefaults__.update(last=0.5), 1222.5),
        (lambda: setattr(grow.function.__closure__[0], "cell_contents", 2000), 2222.5),
        (lambda: setattr(pond, "root", math.cos), 2223.5),
        (lambda: setattr(pond, "abs", math.exp), 2224.5),
        (lambda: setattr(pond.more, "__code__", pond.other.__code__), 1800),
        (lambda: setattr(pond, "more", lambda: 1), 2001),
    ]
    for edit, size in [*edits, (lambda: None, 2001)]:
        edit()
        (world := load()).step()
        assert world["toad"].get("size") == size
    first.step()
    assert first["toad"].get("size") == 1111


def test_a_world_that_its_script_holds_is_freed():
    def run():
        @animat.script
        def check(given):
            assert given is world

        world = animat.load({"world": {"size": [9, 9]}, "after_tick": "check"}, behaviors=[check])
        return weakref.ref(world)

    left = run()
    gc.collect()
    assert left() is None
