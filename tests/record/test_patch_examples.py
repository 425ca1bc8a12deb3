"""Random patches on every example, judged by what can be read from the worlds by name."""

import copy
import io
import json
import random
import re
import shutil

import numpy as np
import pytest
from kept import DATA, WORLDS, content

import animat
from animat import examples
from animat.world.loading import build_engine
from animat.world.world import World

FEW_WOLVES_AND_SHEEP = {"world.size": [32, 32], "population.flock.count": 100, "population.pack.count": 50}
SMALL = {
    "crowd": {"world.size": [60, 60]}
    | {f"population.{group}.count": 100 for group in ("bushes", "herd", "pack")},
    "evacuation": {"population.people.count": 100},
    "schelling": {"population.residents.count": 100},
    "warren": {"world.size": [70, 70], "population.clover.count": 170, "population.rabbits.count": 75},
    "wolf_sheep": FEW_WOLVES_AND_SHEEP,
    "wolf_sheep_ordered": FEW_WOLVES_AND_SHEEP,
}
# Each sorts before the examples' own names, so that all of those are renumbered.
ADDITIONS = {
    "templates.AAA": {"speed": 1, "needs": {"aaa_need": {"decay": 0.01}}, "traits": {"aaa_own": [1, 2]}},
    "templates.AAB": {"mind": {"type": "deliberative", "beliefs": [{"about": "AAB", "that": "safe"}]}},
    "stimuli.aaa_sound": "sound",
    "stimuli.aaa_scent": {"type": "scent", "decay": 0.1},
    "layers.aaa_layer": {"uniform": [0, 1]},
    "globals.aaa_global": {"type": "array", "shape": [3], "value": 2},
    "links.aaa_link": {"traits": {"aaa_weight": 1}},
    "qualities": ["aaa_quality"],
    "templates.*.traits.aaa_trait": {"uniform": [5, 6]},
    "templates.*.needs.aaa_thirst": {"value": 0.75, "decay": 0.001},
}
SPATIAL = ("stimuli", "layers")


def saved(world):
    world.save(file := io.BytesIO())
    return file.getvalue()


def opened(save, **options):
    """Without compiling its tick, which each new trait would cost."""
    engine = build_engine(io.BytesIO(save), None, options.pop("overrides", None), 1, (), **options)
    if "tree" in engine.plugins:  # which can't explain itself until then
        engine.prepare()
    return World(engine)


def readable(world):
    # A stimulus has a negative id, which follows from its place in the scenario.
    return json.loads(re.sub(r'id": -\d+', 'id": -1', json.dumps(content(world))))


def assert_kept(found, expected, path="world"):
    if isinstance(expected, dict):
        for key, each in expected.items():
            assert_kept(found[key], each, f"{path}.{key}")
    else:
        assert found == expected or str(found) == str(expected), path  # NaN is itself


def with_additions(source, paths, template):
    changed = copy.deepcopy(source)
    for path in paths:
        *steps, last = path.replace("*", template).split(".")
        node = changed
        for step in steps:
            node = node.setdefault(step, {})
        node[last] = [*ADDITIONS[path], *node.get(last, ())] if path == "qualities" else ADDITIONS[path]
    return changed


@pytest.fixture(scope="module", params=examples.names())
def example(request):
    world = animat.load(request.param, overrides=SMALL.get(request.param), threads=1)
    world.answer_defaults()
    world.step(12)
    return request.param, world, saved(world)


@pytest.fixture(scope="module")
def expected(example):
    return readable(example[1])


def test_a_patch_that_changes_nothing_gives_the_same_digest_and_future(example):
    name, world, save = example
    twins = [
        animat.load(io.BytesIO(save), patch=name, overrides=SMALL.get(name), threads=1),
        animat.load(io.BytesIO(save), overrides={"description": "the same"}, threads=1),
        world.patched(),
    ]
    assert {each.digest() for each in twins} == {world.digest()}
    for each in (twins := [*twins, world.copy()]):
        each.step(3)
    assert len({each.digest() for each in twins}) == 1


@pytest.mark.parametrize("seed", range(2))
def test_random_additions_keep_all_and_can_be_taken_back(example, expected, seed):
    name, world, save = example
    source, chance = world._engine.model.source, random.Random(f"{name} {seed}")
    allowed = [
        path
        for path in ADDITIONS
        if (world._engine.model.scenario.world.has_space or not path.startswith((*SPATIAL, "templates.AA")))
        and (world.count() or "*" not in path)
    ]
    paths = chance.sample(allowed, len(allowed) * 2 // 3)
    living, specs = sorted({each.template for each in world}), world._engine.model.scenario.templates
    template = chance.choice([each for each in living if specs[each].is_creature] or living or [""])
    patched = opened(save, patch=with_additions(source, paths, template))
    found = readable(patched)
    for each in found["entities"].values():
        each["scheduled"] = {key: tick for key, tick in each["scheduled"].items() if "aaa" not in key}
    assert_kept(found, expected)
    if "templates.*.traits.aaa_trait" in paths:
        drawn = patched.values(template, "aaa_trait")
        assert len(drawn) and ((drawn >= 5) & (drawn <= 6)).all()
    if "templates.*.needs.aaa_thirst" in paths:
        assert (patched.values(template, "aaa_thirst") == 0.75).all()

    again = opened(saved(patched))
    assert again.digest() == patched.digest()
    drop = ["traits.aaa_trait", "needs.aaa_thirst", "layers.aaa_layer", "globals.aaa_global"]
    assert_kept(readable(opened(saved(patched), patch=source, drop=drop)), expected)


def test_random_numbers_change_and_the_world_runs_on(example):
    name, world, save = example
    chance = random.Random(name)
    numbers = {
        path: value
        for path, value in world.settings.items()
        if path.startswith("templates.") and type(value) is float and not path.endswith(("min", "max"))
        if ".go_to." not in path  # a part of a param's value is changed in the param
    }
    changes = {path: numbers[path] * 0.98 for path in chance.sample(sorted(numbers), min(len(numbers), 4))}
    patched = animat.load(io.BytesIO(save), overrides=changes | {"templates.AAA": {}}, threads=1)
    assert (patched.tick, patched.ids().tolist()) == (world.tick, world.ids().tolist())
    assert np.array_equal(patched.positions(), world.positions())
    twin = animat.load(io.BytesIO(saved(patched)), threads=1)
    for each in (patched, twin):
        each.step(5)
    assert twin.digest() == patched.digest()


@pytest.mark.parametrize(("format", "name"), [(n, each.__name__) for n in (1, 2) for each in WORLDS[n]])
def test_older_formats_take_patches(format, name, tmp_path):
    shutil.unpack_archive(DATA / f"format-{format}.zip", tmp_path)
    world = opened(save := (tmp_path / f"{name}.animat").read_bytes())
    assert opened(save, overrides={"description": "the same"}).digest() == world.digest()
    patched = opened(save, overrides={"templates.AAA": {"needs": {"aaa": {"decay": 0.1}}}})
    assert_kept(readable(patched), readable(world))
    assert opened(saved(patched)).digest() == patched.digest()
