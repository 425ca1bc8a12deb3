"""Spoils the values of a snapshot, and runs what loads with array bounds checked.

The tests take a slice of the cases. For all of them:
`PYTHONPATH=tests python tests/record/fuzzing.py [WORLD ...]`.
"""

import os

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import faulthandler
import io
import json
import logging
import random
import sys
import traceback
from functools import partial

import critters_package
import fair
import kept
import numpy as np

import animat
from animat.record.contents import Arrays, Contents, capture
from animat.record.snapshot import write

FLOATS = (-1, 0, 0.5, 3, 40, 1e5, -1e5, 1e15, 1e19, -1e19, 1e38, 1e308, -1e308, 1e-300)
WHOLES = (-1, 0, 1, 2, 9, 100, -100, 2**31, 2**62)
ODDITIES = (None, True, -1, 0, 2**31, 2**63, 1e300, float("nan"), "", "x", [], [0], {})


def glen():
    """Those who hear, smell and find their way among walls, with every kind of sound under way."""
    counts = {f"population.{name}.count": 6 for name in ("bushes", "herd", "pack")}
    world = animat.load("meadow", overrides=counts)
    world.step(40)
    world[world.ids("Wolf")[0]].go_to(world.positions("Herbivore")[0])
    world.terrain.set_tile(50, 22, resonance=0.5)
    world.senses.make_sound(50, 20, "explosion", 20)
    world.step(3)
    world.terrain.set_tile(49, 20, solid=True)
    world.step()
    return world


def example(name, ticks, **overrides):
    world = animat.load(name, overrides=overrides)
    world.step(ticks)
    return world


WORLDS = {
    "foragers": kept.foragers,
    "torchlight": kept.torchlight,
    "forager": kept.forager,
    "glen": glen,
    "tavern": kept.tavern,
    "fair": partial(fair.fair, plugins=True),
    "village": partial(example, "village", 700, **{"population.folk.count": 40}),
    "scavenger": partial(example, "scavenger", 900),
}


def _fields(array, path=()):
    for name in array.dtype.names or ():
        yield from _fields(array[name], (*path, name))
    if not array.dtype.names:
        yield path, array


def nodes(tree, path=()):
    for key, each in (
        tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
    ):
        yield (*path, key)
        yield from nodes(each, (*path, key))


def at(tree, path):
    for key in path:
        tree = tree[key]
    return tree


def _spoil(header, columns, name, path, cells, value):
    if name is None:
        at(header, path[:-1])[path[-1]] = value
    elif cells == "size" and value is None:
        del columns[name]
    elif cells == "size":
        columns[name] = np.resize(columns[name], (len(columns[name]) + value, *columns[name].shape[1:]))
    else:
        columns[name] = columns[name].copy()
        array = at(columns[name], path)
        some = np.random.default_rng(0).random(array.shape) < 0.3
        with np.errstate(over="ignore"):
            array[{"all": ..., "some": some}.get(cells, (slice(None), cells))] = value


class Victim:
    def __init__(self, world):
        header, columns = capture(world._engine)
        self.header, self.columns = json.dumps(header), {name: each.copy() for name, each in columns.items()}

    def cases(self):
        """Each is (column or None, path, which cells, value)."""
        for name, column in self.columns.items():
            for path, array in _fields(column):
                whole = array.dtype.kind in "iu"
                limits = np.iinfo(array.dtype) if whole else None
                values = {"b": (0, 1), "f": FLOATS}.get(array.dtype.kind) or (*WHOLES, limits.min, limits.max)
                for value in (each for each in values if not whole or limits.min <= each <= limits.max):
                    yield from ((name, path, cells, value) for cells in ("all", "some"))
            for cell in range(column.shape[1]) if name.endswith("cells") and column.ndim > 1 else ():
                yield from ((name, (), cell, value) for value in (-1, 7, 1e5, -1e19, 1e308))
            yield from ((name, (), "size", change) for change in (-1, 1, None))
        for path in nodes(json.loads(self.header)):
            # The scenario's own reader is fuzzed elsewhere; here it only has to disagree with the columns.
            oddities = (None, 3) if path[0] == "scenario" else (0, 1000) if path[0] == "layouts" else ODDITIES
            yield from ((None, path, None, value) for value in oddities)

    def spoiled(self, *cases):
        header, columns = json.loads(self.header), Arrays(self.columns)
        for case in cases:
            _spoil(header, columns, *case)
        write(Contents(header, columns), file := io.BytesIO())
        file.seek(0)
        return file


def survives(file):
    """Whether it loads. If it does, it must then raise nothing but an AnimatError about something else."""
    try:
        world = animat.load(file, threads=1, behaviors=fair.behaviors())
    except animat.AnimatError as error:
        assert "index is out of bounds" not in str(error), error
        return False
    story = world.on("outcome"), world.on("death"), world.on("decision")
    look, patch = partial(_look, world), partial(world.patched, overrides={"templates.Aardvark": {}})
    for act in (look, partial(world.step, 4), look, world.copy, patch):
        try:
            act()
        except animat.AnimatError as error:
            assert "out of bounds" not in str(error), error
    return bool(story)


def _look(world):
    world.digest()
    ids = world.ids()
    for entity in map(world.__getitem__, {*ids[:2], *ids[-14::3], *ids[-2:]}):
        str(world.why(entity)), entity.scheduled, entity.memories, entity.beliefs, str(entity.outcome)


def _attempt(victim, cases, faults):
    faulthandler.dump_traceback_later(120, exit=True)
    try:
        return survives(victim.spoiled(*cases))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        if (fault := (cases[0][:2], frame.filename, frame.lineno)) not in faults:
            faults.add(fault)
            print(cases, f"{frame.name}:{frame.lineno}: {error!r:.150}", flush=True)
        return False


def main(names):
    logging.disable()
    critters_package.register()
    for name in names or WORLDS:
        victim, faults, rng = Victim(WORLDS[name]()), set(), random.Random(0)
        harmless = [case for case in victim.cases() if _attempt(victim, [case], faults)]
        # Values that are harmless alone may not be so together.
        harmless = [case for case in harmless if case[0] and case[2] != "size"]
        for _ in range(len(harmless) // 4):
            _attempt(victim, rng.sample(harmless, 8), faults)
        faulthandler.cancel_dump_traceback_later()
        print(f"{name}: {len(faults)} faults", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
