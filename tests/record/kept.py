"""Makes `tests/data/format-N.zip`: files as this version writes them, which all later ones must open.

Run it once before releasing a new format: `PYTHONPATH=tests python tests/record/kept.py`.
"""

import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import networkx as nx
import numpy as np
from fair import fair

import animat
from animat.record.contents import FORMAT, capture

DATA = Path(__file__).parent.parent / "data"


def foragers():
    """All three minds, with food in their hands, one of the dead, and a timeline."""
    counts = {"food": 30, "deliberative": 4, "subsumption": 4, "keylock": 4}
    overrides = {f"population.{name}.count": count for name, count in counts.items()}
    world = animat.load("three_minds", overrides=overrides | {"world.size": [30, 30]})
    world.step(205)
    bearer = world.spawn("Forager", at=(3, 3), name="Grå", reach=2)
    world.spawn("Food", name="lunch").put_in(bearer)
    bearer.go_to((20, 20))
    world.remove(1)
    world.schedule(215, spawn="Food", name="late", at=(5, 5))
    return world


def meadow():
    """Walls, routes, wind, scent, and sound on its way."""
    world = animat.load("meadow")
    world.step(150)
    world.terrain.set_tile(3, 3, solid=True)
    world.senses.make_sound(50, 20, "explosion", 100)
    world.senses.apply_stimulus(30, 10, animat.Stimulus("pheromone", "trail", intensity=50, decay=1))
    world.step(3)
    return world


def torchlight():
    """Tile layers, inputs, and keys with fields and with an object."""
    world = animat.load("torchlight", overrides={"minds.player.keys.wary.from_game": True})
    neuron = animat.keylock.neuron(world["You"])
    neuron.input("D")
    world.step(20)
    neuron.add("double_cross", {"faction": "Fishers", "weakness": 2})
    neuron.add("wary", ("of", {"wolves": 3}))
    return world


def forager():
    """In the middle of a flight."""
    world = animat.load("forager")
    world.step(3005)
    return world


def tavern():
    """The middle of a round, with intentions waiting, and traits of every type."""
    traits = {"title": "bard", "gold": {"dice": "3D6"}, "songs": {"type": "list", "value": ["lay", 2]}}
    templates = {
        "Hero": {"speed": 1, "mind": "external", "capacity": 2, "traits": traits},
        "Cat": {"speed": 1, "mind": "wander", "physics": "external"},
        "Dog": {"speed": 1, "mind": "wander"},
        "Mug": {"bulk": 1},
    }
    population = {name: {"template": "Hero", "at": [at, 1]} for at, name in enumerate(["Ann", "Bob"])}
    population |= {name.lower(): {"template": name, "at": [1, 2]} for name in ("Cat", "Dog", "Mug")}
    scenario = {"world": {"size": [9, 9]}, "turns": {}, "templates": templates, "population": population}
    world = animat.load(scenario)
    world["dog"].take_over()
    world["Ann"].intend(animat.Action("go_to", place=(8, 8)), animat.Action("wait", ticks=40))
    world.step()
    world["Bob"].intend(animat.Action("pick_up", thing="mug"), animat.Action("wait", ticks=40))
    world["dog"].intend("wait", ticks=40)
    return world


# For each format, the worlds that its file has.
FIRST = (foragers, meadow, torchlight, forager)
WORLDS = {1: FIRST, 2: (*FIRST, tavern), 3: (*FIRST, tavern, fair)}


def _entity(world, entity):
    found = {name: getattr(entity, name) for name in ("name", "template", "busy", "scheduled")}
    found |= {name: list(getattr(entity, name)) for name in ("position", "velocity", "heading")}
    found |= {name: [each.id for each in getattr(entity, name)] for name in ("contents", "percepts")}
    found |= {name: [asdict(each) for each in getattr(entity, name)] for name in ("memories", "beliefs")}
    why = world.why(entity).as_dict()
    why = {key: why[key] for key in why.keys() - {"calls", "trace"}}  # they name files of this checkout
    return found | {"why": why}


def content(world):
    """All that can be read from a world, through its public names alone."""
    layers = ("solid", "cost", "resonance", "draft", *world.terrain._layers)
    channels = world.senses._channels.export()
    links = world._engine.model.source.get("links", ())
    found = {
        "tick": world.tick,
        "seed": world.seed,
        "table": world.table().astype(str).to_dict(),
        "entities": {entity.id: _entity(world, entity) for entity in world},
        "timeline": world.timeline,
        "params": dict(world.params),
        "globals": {name: np.asarray(value).tolist() for name, value in world.globals.items()},
        "links": {kind: list(world.graph(kind).edges(data=True)) for kind in links},
        "doors": [(door.name, door.state) for door in world.doors],
        "terrain": {name: world.terrain.get(name).tolist() for name in layers},
        "air": {f"{type} {id}": np.round(world.senses.grid(type, id), 3).tolist() for type, id in channels},
    }
    return json.loads(
        json.dumps(found, default=lambda odd: list(odd) if isinstance(odd, animat.Vec) else str(odd))
    )


def as_format_2(world):
    """The contents of a world without minds, players or questions, under the older header."""
    contents = capture(world._engine)
    saved = contents.header.pop("plugins")
    contents.header.update(format=2, minds={}, agenda=saved["agenda"], **saved["senses"], **saved["spawning"])
    return contents


def record(folder):
    world = foragers()
    with world.record(folder, every=10):
        for tick in range(25):
            world.place([2], [(tick, 1)])
            world.senses.make_sound(9, 9, "bell", 5)
            world.spawn("Food", at=(tick, 2))
            world.step()
    return world


def record_flock(folder):
    """A run whose rules are unlikely to change. Gives where everyone was on each tick."""
    world, places = animat.load("flocking", overrides={"population.birds.count": 30}), []
    with world.record(folder, every=10):
        for tick in range(25):
            world.place([2], [(tick, 1)])
            world.spawn("Bird", at=(tick, 2))
            places.append(world.positions().tolist())
            world.step()
    return places


def record_fair(folder):
    """Gives the world on the tick of its second snapshot, after the commands that are new in format 3."""
    world = fair()
    with world.record(folder, every=10):
        world.step(10)
        trader, walker = (world[int(world.ids(each)[0])] for each in ("Trader", "Walker"))
        trader.link("owes", walker, amount=0.5)
        trader.set("wares", [1, 2, 3])
        walker.go_to((3, 3), within=2)
        walker.steer((0.1, 0))
        world.add_graph("knows", nx.path_graph(3), template="Walker")
        world.scatter("Trader", 2, coins=np.array([7, 8]))
        world.globals["prices"] = np.ones((2, 3))
        world.params["greed"] = 1
        world.doors.open("door")
        found = content(world)
        world.step(3)
    return found


def keep(folder):
    (folder / "fair_run.json").write_text(json.dumps(record_fair(folder / "fair_run")))
    (folder / "flock.json").write_text(json.dumps(record_flock(folder / "flock")))
    for make in WORLDS[FORMAT]:
        world = make()
        world.save(folder / f"{make.__name__}.animat")
        (folder / f"{make.__name__}.json").write_text(json.dumps(content(world)))
    (folder / "run.json").write_text(json.dumps(content(record(folder / "run"))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        keep(Path(scratch))
        print(shutil.make_archive(str(DATA / f"format-{FORMAT}"), "zip", scratch))
