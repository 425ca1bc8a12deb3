"""Planning beside pyperplan, and the colony beside crowd: python benchmarks/planning.py [search|tick]

The tests take their random problems from here too.
"""

import math
import random
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import yaml
from pyperplan.heuristics.lm_cut import LmCutHeuristic
from pyperplan.heuristics.relaxation import hMaxHeuristic
from pyperplan.search import astar_search, breadth_first_search
from pyperplan.task import Operator, Task

import animat

ROAD, MOST = 6, 4
OPTIMAL_SEARCHES = {
    "breadth first": breadth_first_search,
    "A* with h-max": lambda task: astar_search(task, hMaxHeuristic(task)),
    "A* with LM-cut": lambda task: astar_search(task, LmCutHeuristic(task)),
}


def world_of(actions, goal, traits, templates=None, population=None):
    """One creature with one job, two ticks on, when it has planned."""
    mind = {"type": "deliberative", "actions": actions, "jobs": {"goal": {"keep": goal}}}
    worker = {"speed": 1, "capacity": 50, "senses": {"sight": 20}, "traits": traits, "mind": mind}
    world = animat.load(
        {
            "world": {"size": [ROAD, 1]},
            "templates": {"Worker": worker, **(templates or {})},
            "population": {"Ann": {"template": "Worker", "at": [0, 0]}, **(population or {})},
        },
        threads=1,
    )
    world.step(2)
    return world


def task_of(operators, start, goal):
    facts = {
        fact for each in operators for fact in (*each.preconditions, *each.add_effects, *each.del_effects)
    }
    return Task("random", {*facts, *start, *goal}, frozenset(start), frozenset(goal), operators)


def switches(seed, count=14, actions=28):
    """Plain STRIPS, which both planners take as it is: each action needs, sets and clears a few flags."""
    chance, flags = random.Random(seed), [f"flag{n}" for n in range(count)]
    start, goal, declared, operators = flags[:2], chance.sample(flags[2:], 3), {}, []
    for name in (f"action{n}" for n in range(actions)):
        first, second, added, also, cleared = chance.sample(flags, 5)
        needs, adds = [first, second][: chance.randint(1, 2)], [added, also][: chance.randint(1, 2)]
        clears = [chance.choice([first, cleared])]
        declared[name] = {"needs": needs, "gives": dict.fromkeys(adds, True) | dict.fromkeys(clears, False)}
        operators.append(Operator(name, needs, adds, clears))
    return world_of(declared, goal, {flag: flag in start for flag in flags}), task_of(operators, start, goal)


def crafting(seed):
    """Amounts, durations and workshops along a road, with a tool that lies somewhere on it."""
    chance, goods = random.Random(seed), ["ore", "coal", "bars", "Blade", "Sword"]
    places = {f"Shop{n}": chance.randrange(ROAD) for n in range(4)} | {"Tool": chance.randrange(ROAD)}
    actions = {}
    for number, tier in enumerate([*range(len(goods)), *chance.sample(range(len(goods)), 2)]):
        inputs = chance.sample(goods[:tier], chance.randint(1, 2)) if tier > 1 else []
        action = {
            "needs": {"Tool": 1} if chance.random() < 0.3 else {},
            "uses": {each: chance.randint(1, 2) for each in inputs},
            "gives": {goods[tier]: chance.randint(1, 2)},
        }
        action["takes"] = sum(map(len, action.values())) + chance.randint(0, 2)
        actions[f"make{number}"] = action | (
            {"at": f"Shop{chance.randrange(4)}"} if chance.random() < 0.8 else {}
        )
    world = world_of(
        actions,
        {"Sword": 1},
        {name: {"type": "int", "value": 0, "max": MOST} for name in goods[:3]},
        {name: {} for name in places} | {name: {"bulk": 1} for name in ("Tool", *goods[3:])},
        {name.lower(): {"template": name, "at": [x, 0]} for name, x in places.items()},
    )
    start = ["idle", "at 0", "Tool on the ground", *(f"{name} 0" for name in ("Tool", *goods))]
    return world, task_of([*_as_strips(actions, places)], start, ["idle", "won"])


def _as_strips(actions, places):
    """STRIPS has no numbers or durations, so each amount is a fact and each tick an operator."""
    for x in range(ROAD):
        for to in {x - 1, x + 1} & {*range(ROAD)}:
            yield Operator(f"walk {x} {to}", ["idle", f"at {x}"], [f"at {to}"], [f"at {x}"])
    lying = ["Tool on the ground", "Tool 0"]
    yield Operator("take", ["idle", f"at {places['Tool']}", *lying], ["Tool 1"], lying)
    for name, action in actions.items():
        terms = [(what, n, 0) for what, n in action["needs"].items()]
        terms += [(what, n, -n) for what, n in action["uses"].items()]
        terms += [(what, 0, n) for what, n in action["gives"].items()]
        stages = ["idle", *(f"{name} tick {n}" for n in range(1, action["takes"])), "idle"]
        site = [f"at {places[action['at']]}"] if "at" in action else []
        for tick in range(action["takes"]):
            before, after = [stages[tick]], [stages[tick + 1]]
            if tick >= len(terms):
                yield Operator(f"{name} {tick}", before, after, before)
                continue
            what, least, change = terms[tick]
            for amount in range(least, MOST + 1):
                had = [*before, f"{what} {amount}"]
                has = [*after, f"{what} {min(amount + change, MOST)}", *["won"] * (what == "Sword")]
                yield Operator(f"{name} {tick} {amount}", had + site, has, had)


def seconds(work, repeats=1):
    began = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - began) / repeats


def search():
    from animat.minds.deliberative.plans.search import solve

    for family in (switches, crafting):
        ours, theirs, solved = 0.0, dict.fromkeys(OPTIMAL_SEARCHES, 0.0), 0
        for seed in range(12):
            world, task = family(seed)
            if world.why("Ann").plan:  # whose problem is still in the search's columns
                solved += 1
                solve.prepare(world._state)
                ours += seconds(partial(solve, world._state), 200)
                for name, peer in OPTIMAL_SEARCHES.items():
                    theirs[name] += seconds(partial(peer, task))
        best = min(theirs, key=theirs.get)
        print(
            f"{family.__name__:9} {ours / solved * 1e6:7.1f} us a plan  {theirs[best] / ours:5.0f}x as fast "
            f"as pyperplan's quickest optimal search, {best} (target 100x)"
        )


def colonies(colonists):
    """The bundled colony many times over, side by side, with no raid. Each keeps the stores that it finds."""
    folder = Path(animat.__file__).with_name("examples") / "colony"
    scenario, lines = (
        yaml.safe_load((folder / "scenario.yaml").read_text()),
        (folder / "map.txt").read_text().split(),
    )
    across = round(math.sqrt(colonists / 50 / 2))
    down, chart = colonists // 50 // across, scenario["world"]["map"]
    del chart["file"]
    chart["text"] = "\n".join(line * across for line in lines * down)
    stores = {entry.pop("name"): entry["spawn"] for entry in chart["legend"].values() if "name" in entry}
    for job in scenario["templates"]["Colonist"]["mind"]["jobs"].values():
        job["in"] = stores[job["in"]]
    scenario["templates"]["Colonist"]["mind"]["beliefs"][0]["about"] = stores["pantry"]
    del scenario["templates"]["Raider"], scenario["phases"], scenario["timeline"]
    (west, north), (east, south) = scenario["population"]["colonists"]["within"]
    corners = [(x * len(lines[0]), y * len(lines)) for x in range(across) for y in range(down)]
    scenario["population"] = {
        f"colony{n}": {
            "template": "Colonist",
            "count": 50,
            "within": [[x + west, y + north], [x + east, y + south]],
        }
        for n, (x, y) in enumerate(corners)
    }
    return animat.load(scenario, threads=1)


def tick():
    tenth = {"bushes": 2500, "herd": 9800, "pack": 200}
    smaller = {f"population.{name}.count": count for name, count in tenth.items()}
    herd = animat.load("crowd", overrides=smaller | {"world.size": [1044, 1044]}, threads=1)
    colony = colonies(10_000)
    herd.step(50)
    colony.step(600)
    rounds = [(seconds(herd.step, 40) / herd.count("Animal"), seconds(colony.step, 40)) for _ in range(5)]
    creature, colonist = (statistics.fmean(each) for each in zip(*rounds, strict=True))
    colonist /= colony.count("Colonist")
    print(
        f"a colonist among {colony.count('Colonist'):,}  {colonist * 1e9:5.0f} ns a tick  "
        f"{colonist / creature:.1f}x a creature of crowd's {creature * 1e9:.0f} (target 4x)"
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["search", "tick"]:
        globals()[name]()
