"""Plugins from outside animat, tried with the two that the manual builds; and the built-in minds' folders."""

import json
import logging
import pickle
import random
import re
import shutil
from ast import literal_eval
from pathlib import Path

import critters_package
import numpy as np
import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML
from worlds import make, python

import animat
from animat import AnimatError, registry
from animat.core.jit import Kernel
from animat.core.structs import struct
from animat.plugins import (
    Command,
    Plugin,
    Spec,
    Stage,
    State,
    System,
    column,
    compiled,
    kernel,
    register,
    scalar,
)
from animat.scenario.schema.derive import json_schema

SOURCE = Path(animat.__file__).parent
HERD = {"population.herd": {"template": "Hare", "count": 3000}}


def test_a_feature_cools_as_its_keys_and_commands_say(critters):
    world, degrees = critters(overrides={"templates.Hare.mind": "wander"}), 37
    for tick in range(1, 20):
        world.step()
        degrees -= 0.01 * (degrees - (20 if tick < 5 else -5))
        assert world.why("hazel").degrees == pytest.approx(degrees)
    assert f"It is at {degrees:.1f} degrees, in frost." in str(world.why("hazel"))


def test_a_property_is_read_and_measured_like_a_trait(critters):
    columns = {
        "mean": {"mean": "temperature"},
        "cold": {"count": "Hare", "where": {"temperature": {"below": 34}}},
    }
    tables = {"hares": {"rows": "Hare", "columns": ["temperature"], "where": {"temperature": {"below": 34}}}}
    world = critters(overrides={"measure": {"columns": columns, "tables": tables}})
    measurement = world.measure()
    for _ in range(12):
        world.spawn("Hare")
        world.step()
    degrees = np.array([world.why(who).degrees for who in world.ids("Hare")])
    assert world.values("Hare", "temperature").tolist() == degrees.tolist()
    assert measurement.latest["mean"] == pytest.approx(degrees.mean())
    assert 0 < measurement.latest["cold"] == (degrees < 34).sum() < len(degrees)
    assert measurement.tables["hares"].query("tick == 12").temperature.tolist() == [*degrees[degrees < 34]]


def test_a_mind_tells_its_story(critters):
    world = critters()
    story = world.on("decision")
    world.step(25)
    told = [(each.tick, each.text) for each in story]
    assert told[:2] == [(11, "goes from roam to huddle"), (21, "goes from huddle to roam")]


def test_members_do_the_same_compiled_or_not_and_on_any_threads(critters, caplog):
    import hares

    with caplog.at_level(logging.WARNING):
        worlds = [critters(overrides=HERD, threads=threads) for threads in (1, 2)]
    assert "uncompiled" not in caplog.text
    slow = [animat.behavior(each.function, compiled=False) for each in (hares.roam, hares.huddle)]
    worlds.append(critters(overrides=HERD, behaviors=slow))
    for world in worlds:
        world.step(14)
    assert len({world.digest() for world in worlds}) == 1


@pytest.mark.parametrize("compiled", [True, False])
def test_a_world_without_the_plugin_lacks_its_columns_and_members(critters, compiled):
    def feel(creature):
        return creature.temperature

    @animat.behavior(compiled=compiled)
    def bask(me):
        feel(me)

    assert "chill" not in make({"Hare": {}})._engine.state.columns
    with pytest.raises(AnimatError, match="temperature"):
        make({"Hare": {"mind": "bask"}}, {"a": {"template": "Hare"}}, behaviors=[bask]).step()


def test_saves_pickles_and_recordings_carry_on(critters, tmp_path):
    import hares

    world = critters()
    with world.record(tmp_path / "run"):
        world.step(12)
        world.schedule(14, weather="a thaw", air=3)
        world.save("hare.animat")
        copies = [critters("hare.animat"), pickle.loads(pickle.dumps(world))]
        assert [each.why("hazel").weather for each in copies] == ["frost"] * 2
        for each in (world, *copies):
            each.step(20)
    copies.append(animat.load(tmp_path / "run", behaviors=hares))
    assert {(each.digest(), each.why("hazel").weather) for each in copies} == {(world.digest(), "a thaw")}


def test_a_snapshot_whose_plugin_is_missing_is_refused_by_name(critters):
    critters().save("hare.animat")
    del registry._given["temperature"]
    registry.registered.cache_clear()
    with pytest.raises(AnimatError, match=r"hare\.animat: it needs the plugin 'temperature'"):
        critters("hare.animat")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("temperature:", "temprature:", r"5.*did you mean 'temperature'"),
        ("loss: 0.01", "los: 0.01", r"5.*temperature.los.*did you mean 'loss'"),
        ("loss: 0.01", "loss: 2", r"5.*temperature.loss.*at most 1"),
        ("type: machine", "type: machin", r"7.*did you mean 'machine'"),
        ("ticks: 10", "tikcs: 10", r"10.*states.huddle.tikcs.*did you mean 'ticks'"),
        ("then: roam", "then: rome", r"10.*states.huddle.then.*unknown state 'rome'"),
        ("run: roam", "run: raom", r"9.*states.roam.run.*did you mean 'roam'"),
        ("air: -5", "air: cold", r"14.*air.*expected a number"),
    ],
)
def test_their_keys_get_errors_with_file_and_line(critters, old, new, said):
    Path("winter.yaml").write_text(Path("winter.yaml").read_text().replace(old, new))
    with pytest.raises(AnimatError, match=f"winter.yaml:{said}"):
        critters()


def test_their_keys_are_in_the_schema(critters):
    validator, text = Draft202012Validator(json_schema()), Path("winter.yaml").read_text()
    validator.validate(YAML(typ="safe").load(text))
    for old, new in (("loss: 0.01", "loss: 2"), ("then:", "than:"), ("air: -5", "air: cold")):
        assert not validator.is_valid(YAML(typ="safe").load(text.replace(old, new)))


class Speed(Spec):
    speed: int = 1


class Misspelled(State):
    fever = column(np.float64, "entity", doc="its degrees")


class Shapeless(State):
    fever = column(np.float64, doc="its degrees")


class Worded(State):
    nickname = column(str, "entities", doc="what it is called")


@struct
class Feverish(animat.Agent):
    _s: Misspelled


class Needed(Spec):
    needed: int


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({}, "has a `name`"),
        ({"name": "behavior"}, "two plugins are named 'behavior'"),
        ({"name": "a", "template_keys": Speed}, "declares the key 'speed'"),
        ({"name": "a", "scenario_keys": Needed}, "'needed' needs a default"),
        ({"name": "a", "always": True, "columns": Misspelled}, "did you mean 'entities'"),
        ({"name": "a", "columns": Shapeless}, "fever needs a dimension"),
        ({"name": "a", "columns": Worded}, "nickname must hold numbers"),
        ({"name": "a", "always": True, "commands": lambda _: {"zap": print}}, "class, not by 'zap'"),
        ({"name": "a", "always": True, "systems": lambda _: [System("a", "close")]}, "must be a Stage"),
        ({"name": "a", "always": True, "systems": lambda _: System("a", Stage.CLOSE)}, "yield each System"),
        ({"name": "a", "always": True, "systems": lambda _: [print]}, "yield each System"),
        ({"name": "a", "always": True, "commands": lambda _: None}, "must return a dict"),
        ({"name": "a", "always": True, "problems": classmethod(lambda *_: None)}, "`problems` must yield"),
        ({"name": "a", "always": True, "members": Feverish}, "need `columns = Misspelled`"),
        ({"name": "a", "members": type("Bare", (animat.Agent,), {})}, "Bare must be marked @struct"),
        ({"name": "a", "panels": {"A": Path("lost.js")}}, "no file lost"),
        ({"name": "a", "command_specs": {"zap": Command}}, "needs a field 'zap'"),
        ({"name": "a", "save": lambda self, strict: 1}, "needs `restore`"),
        ({"name": "a", "explain": lambda self: 1}, r"`explain` must take \(self, row\)"),
        ({"name": "a", "configure": lambda self, s, model: 1}, "`configure` must be a @classmethod"),
    ],
)
def test_a_faulty_plugin_is_refused(own_plugins, members, said):
    with pytest.raises(AnimatError, match=said):
        register(type("Faulty", (Plugin,), members))
        make({})


class Counts(State):
    tally = column(np.int64, "entities", doc="")


@kernel
def count(s: Counts, worker: int, start: int, stop: int) -> int:
    return stop


@pytest.mark.parametrize(
    ("fields", "columns", "said"),
    [
        ({"kernel": count}, Counts, "if the system has `rows`"),
        ({"kernel": count, "rows": "entites"}, Counts, "did you mean 'entities'"),
        ({"run": count}, Counts, "as `kernel=`"),
        ({"kernel": print}, Counts, "as `kernel=`"),
        ({"kernel": count, "rows": "entities"}, None, "`columns = Counts`"),
    ],
)
def test_a_faulty_system_is_refused(own_plugins, fields, columns, said):
    members = {"columns": columns, "systems": lambda _: [System("counting", Stage.CLOSE, **fields)]}
    register(type("Faulty", (Plugin,), {"name": "a", "always": True, **members}))
    with pytest.raises(AnimatError, match=said):
        make({}).step()


def test_a_kernel_without_types_and_a_column_named_like_a_method_are_refused():
    def quoted(s: "Counts"):
        pass

    def bare(s: Counts, row):
        pass

    for function in (quoted, bare):
        with pytest.raises(AnimatError, match=f"{function.__name__}: annotate"):
            kernel(function)
    with pytest.raises(AnimatError, match="declares 'grow'"):
        type("Crops", (State,), {"grow": column(float, "entities", doc="")})


@compiled
def whole(n: int) -> int:
    return n


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ("s.tcik += 1", "unknown column 'tcik'; did you mean 'tick'"),
        ("s.tick = s.kind[0.5]", "indexing doesn't compile"),
        ("s.tick = len([1, s.tick])", "it allocates"),
        ("s.tick = np.zeros(3).size", "it allocates"),
        ("s.tally[0] = 1", "unknown column 'tally'.*annotate the state with the class"),
        ("s.tick = s.width / 2", "it sets a float as tick, which is int"),
        ("s.tick = whole(s.width)", "it passes a float as n, which is annotated int"),
        ("s.tick = plain()", "it uses plain, which is no constant, and not @compiled"),
    ],
)
@pytest.mark.parametrize("in_helper", [False, True])
def test_a_mistake_in_a_kernel_is_told_with_its_line(mistake, said, in_helper):
    inner, outer = (mistake, "helper(s)") if in_helper else ("pass", mistake)
    source = f"@compiled\ndef helper(s: State):\n    {inner}\n@kernel\ndef age(s: State):\n    {outer}"
    scope = {"State": State, "kernel": kernel, "compiled": compiled, "np": np, "plain": lambda: 1}
    scope |= {"__name__": "ageing", "whole": whole}
    exec(compile(source, "ageing.py", "exec"), scope)
    with pytest.raises(AnimatError, match=f"^ageing.py:{3 if in_helper else 6}: in the kernel age: {said}"):
        Kernel.defined.pop()(State())


def test_a_faulty_kernel_does_no_harm_once_it_is_defined_again():
    @kernel
    def age(s: State) -> None:
        s.tcik += 0

    @kernel
    def age(s: State) -> None:  # noqa: F811
        s.tick += 0

    make({}).prepare()
    assert age._entries


def test_a_plugin_may_save_numpys_numbers_but_not_any_object(own_plugins, tmp_path):
    @register
    class Keeper(Plugin):
        name, always, kept = "keeper", True, (np.int64(3), np.arange(2))

        def save(self, strict=True):
            return self.kept

        def restore(self, stored):
            self.kept = stored

    (world := make({})).save(tmp_path / "a.animat")
    for other in (world.copy(), animat.load(tmp_path / "a.animat")):
        assert Keeper.of(other).kept == [3, [0, 1]] and other.digest() == world.digest()
    Keeper.of(world).kept = {1}
    with pytest.raises(AnimatError, match=r"save\(\) gave \{1\}"):
        world.save(tmp_path / "a.animat")


def test_a_sweep_takes_registered_plugins_to_its_workers_and_notices_an_edit(critters, monkeypatch):
    import hares
    from critters import temperature

    monkeypatch.setitem(hares.roam.function.__annotations__, "me", temperature.Warmth)

    def sweep():
        return animat.sweep("winter.yaml", behaviors=hares, ticks=15, workers=1, out="runs", progress=False)

    run = sweep().table.iloc[0]
    (world := critters(seed=int(run.seed))).step(15)
    assert run.digest == world.digest() and sweep().reused == 1
    monkeypatch.setattr(temperature.Body.model_fields["normal"], "default", 38)
    with pytest.raises(AnimatError, match="a change to the plugin temperature"):
        sweep()


def test_a_sweep_refuses_a_plugin_that_its_workers_cannot_import(own_plugins):
    register(type("Local", (Plugin,), {"name": "local", "always": True}))
    with pytest.raises(AnimatError, match="can't import the plugin local: define it"):
        animat.sweep({"world": {"size": [9, 9]}}, ticks=1)


def test_a_plugin_sends_events_of_its_own(own_plugins):
    class Keys(Spec):
        bell: int = 0

    @register
    class Bell(Plugin):
        name, scenario_keys, events = "bell", Keys, {"ring": {"times": int}}

        def systems(self):
            yield System("bell", Stage.CLOSE, self.ring)

        def ring(self):
            self.engine.journal.add("ring", None, "rings", {"times": self.engine.model.scenario.bell})

    world = make({}, bell=3)
    rings = world.on("ring")
    world.step(2)
    assert [(each.tick, each.times) for each in rings] == [(1, 3), (2, 3)]


def test_players_have_a_plugins_action_where_the_scenario_lists_it(own_plugins):
    @animat.action
    def whistle(me):
        me.signal("whistle")

    register(type("Whistles", (Plugin,), {"name": "whistles", "actions": (whistle,)}))
    cast = {"Hero": {"mind": "external"}}, {"ann": {"template": "Hero"}}
    assert "whistle" not in [each.name for each in make(*cast)["ann"].actions]
    world = make(*cast, actions=["whistle"])
    signals = world.on("signal")
    world["ann"].intend("whistle")
    world.step(2)
    assert [each.signal for each in signals] == ["whistle"]


COMPILED = """
import sys, animat, hares
from animat.core import compiler

made, assemble = [], compiler.assemble
compiler.assemble = lambda function, *rest: made.append(function.__name__) or assemble(function, *rest)
world = animat.load("winter.yaml", behaviors=hares, overrides=eval(sys.argv[1]))
world.step(8)
print(repr((sorted(made), getattr(world.why("hazel"), "degrees", None))))
"""


def test_installed_plugins_are_found_and_an_edit_recompiles_only_what_it_touches(tmp_path):
    critters_package.write(tmp_path)
    critters_package.install(tmp_path)
    source = tmp_path / "critters/temperature.py"

    def run(old="", new="", overrides=None):
        source.write_text(source.read_text().replace(old, new))
        result = python("-B", "-c", COMPILED, repr(overrides), cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return literal_eval(result.stdout)

    # Constants that no earlier run has put in the cache.
    gain = random.uniform(1.5, 2)
    _, usual = run()
    assert run("It is at", "It feels") == ([], usual)
    made, colder = run("+= s.loss", f"+= {gain} * s.loss")
    assert made == ["cool"] and colder < usual
    made, huddled = run("return self._s.normal", f"return -{gain} + self._s.normal")
    assert made == ["behave"] and huddled > colder
    # Another choice of plugins needs none of the engine's kernels anew.
    stand_in = {
        "templates.Hare.mind.states.roam.run": "wander",
        "templates.Hare.mind.states.huddle.run": "wander",
    }
    made, degrees = run(overrides=stand_in | {"templates.Hare.temperature": None, "timeline": []})
    assert set(made) <= {"behave"} and degrees is None


def test_a_broken_entry_point_is_reported_and_left_out(tmp_path):
    critters_package.write(tmp_path)
    critters_package.install(tmp_path)
    (tmp_path / "critters/machine.py").write_text("import no_such_module")
    result = python("-m", "animat", "schema", cwd=tmp_path)
    assert "critters.machine:StateMachine is left out: No module named 'no_such_module'" in result.stderr
    assert "temperature" in json.loads(result.stdout)["$defs"]["Template"]["properties"]
    result = python("-m", "animat", "check", "winter.yaml", cwd=tmp_path)
    cause = r"winter.yaml:7.*StateMachine is left out: No module named 'no_such_module' .*machine.py:1"
    assert re.search(cause, result.stdout + result.stderr)


MINDS = {
    "deliberative": "deliberat",
    "keylock": "key.?lock|neuron",
    "subsumption": "subsum",
}
PRESENT = [name for name in MINDS if (SOURCE / "minds" / name).is_dir()]


@pytest.mark.parametrize("mind", PRESENT)
def test_outside_its_folder_a_mind_is_only_exported_and_registered(mind):
    files = (file for file in SOURCE.rglob("*.*") if file.suffix in (".py", ".js", ".css", ".html", ".yaml"))
    outside = (file for file in files if not {SOURCE / "minds" / mind, SOURCE / "examples"} & {*file.parents})
    naming = {
        file.relative_to(SOURCE).as_posix()
        for file in outside
        if re.search(MINDS[mind], file.read_text("utf-8"), re.IGNORECASE)
    }
    assert "registry.py" in naming and naming <= {"registry.py", "__init__.py", f"{mind}.py"}


WITHOUT = """
import importlib, io, pkgutil, sys, animat
from animat.scenario.schema.derive import json_schema

gone, *kept = sys.argv[1:]
for module in pkgutil.walk_packages(animat.__path__, "animat."):
    if not module.name.startswith(("animat.examples.", "animat.__main__", f"animat.{gone}")):
        importlib.import_module(module.name)
assert gone not in str(json_schema()).lower()
names = ("Deliberative", "KeyLock", "Subsumption")
unused = {f"templates.{name}.mind": "wander" for name in names if name.lower() not in kept}
world = animat.load("three_minds", overrides=unused)
world.step(50)
world.save(file := io.BytesIO())
file.seek(0)
assert animat.load(file).digest() == world.digest()
print(animat.__file__, *{type(mind).__name__ for each in world for mind in world.why(each).minds})
"""


@pytest.mark.parametrize("mind", PRESENT)
def test_the_rest_works_without_a_minds_folder(mind, tmp_path):
    copy = shutil.copytree(SOURCE, tmp_path / "animat")
    shutil.rmtree(copy / "minds" / mind)
    (copy / "registry.py").write_text(re.sub(f".*{mind}.*\\n", "", (copy / "registry.py").read_text()))
    kept = [each for each in PRESENT if each != mind]
    result = python("-c", WITHOUT, mind, *kept, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    file, *explanations = result.stdout.split()
    assert Path(file).resolve().parent == copy.resolve() and len({*explanations} - {"Habit"}) == len(kept)


def test_a_measured_property_sees_others_as_they_are_now(own_plugins):
    @struct
    class Ranked(animat.Agent):
        @property
        def richer(self) -> int:
            count = 0
            for other in self.all():
                count += other.traits.gold > self.traits.gold
            return count

    register(type("Ranks", (Plugin,), {"name": "ranks", "always": True, "members": Ranked}))
    world = make({"A": {"traits": {"gold": 0}}}, {"all": {"template": "A", "count": 3}})
    world[2].set("gold", 5)
    assert world.values("A", "richer").tolist() == [1, 0, 1]
    world[3].set("gold", 9), world.remove(1)
    assert world.values("A", "richer").tolist() == [1, 0]


def test_a_kernel_that_forgets_its_result_is_told_so():
    @kernel
    def forgetful(s: State) -> int:
        s.tick += 0

    with pytest.raises(AnimatError, match="forgetful: it can end without returning"):
        Kernel.defined.pop()(State())


def test_a_misspelled_hook_is_warned_of(own_plugins, caplog):
    register(type("Sound", (Plugin,), {"name": "a", "systems": lambda _: (), "system": 1, "started": 0}))
    assert not caplog.text
    register(type("Faulty", (Plugin,), {"name": "b", "system": lambda _: ()}))
    assert "doesn't use `system`; did you mean `systems`?" in caplog.text


def test_no_built_in_plugin_seems_to_misspell_a_hook():
    assert not [pair for plugin in registry._built_in().values() for pair in registry._misspellings(plugin)]


class Moods(State):
    gloom = scalar(float, "of all")
    cheer = column(np.float32, "entities", doc="of each")


def moody(**members):
    register(type("Moody", (Plugin,), {"name": "moody", "always": True, "columns": Moods, **members}))
    return make({"A": {}}, {"all": {"template": "A", "count": 2}})


def test_an_assignment_that_compiled_code_would_miss_is_refused(own_plugins):
    world = moody(explain=lambda self, row: self.engine.state.cheer[row])
    s = world._state
    s.cheer += 1
    s.gloom = 2
    with pytest.raises(AnimatError, match="cheer can't be replaced"):
        s.cheer = s.cheer + 1
    with pytest.raises(AnimatError, match="no 'glooom' to set; did you mean 'gloom'"):
        s.glooom = 3
    assert json.loads(json.dumps(world.copy().why(1).as_dict()))["features"] == [1]


def test_a_mistake_in_a_member_is_told_once_with_its_line(own_plugins, caplog):
    @struct
    class Moody(animat.Agent):
        _s: Moods

        @property
        def misspelled(self) -> float:
            return self._s.cheeer[self._row]

        @property
        def slow(self) -> float:
            return float(json.dumps(1))

        @property
        def half(self) -> int:
            return self.id / 2

        @property
        def slow_half(self) -> int:
            return float(json.dumps(0.5))

    world = moody(members=Moody)
    line = Moody.misspelled.fget.__code__.co_firstlineno + 2
    with pytest.raises(AnimatError, match=rf"test_plugins.py:{line}: .*'cheeer'; did you mean 'cheer'"):
        world.values("A", "misspelled")
    assert [world.values("A", "slow").tolist() for _ in range(3)] == [[1, 1]] * 3
    assert caplog.text.count("runs uncompiled") == 1
    with pytest.raises(
        AnimatError, match=rf"test_plugins.py:{line + 8}: .*returns a float where .* says int"
    ):
        world.values("A", "half")
    with pytest.raises(AnimatError, match=r"slow_half gave 0\.5, but is annotated int"):
        world.values("A", "slow_half")


class Unsized(State):
    scores = column(np.int64, "bins", doc="")


@pytest.mark.parametrize("from_python", [False, True])
def test_a_kernel_that_indexes_an_unsized_column_is_told_so(own_plugins, from_python):
    def mark(s: Unsized) -> None:
        s.scores[0] += 1

    marking = kernel(mark)
    world = moody(columns=Unsized, systems=lambda _: [System("marking", Stage.CLOSE, kernel=marking)])
    with pytest.raises(AnimatError, match=r"in the kernel mark: .*'bins' has size 0; call s.resize\(bins="):
        marking(world._state) if from_python else world.step()
