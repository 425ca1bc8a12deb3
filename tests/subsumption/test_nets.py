"""Whole nets at work, compiled."""

import io
import json
from itertools import pairwise

import numpy as np
import pytest

import animat
from animat import Other, Vec, subsumption
from animat.minds.subsumption.stock import STOCK
from animat.subsumption import Net


@pytest.fixture(autouse=True)
def everything_compiles(caplog):
    yield
    assert not [each.message for each in caplog.get_records("call") if "uncompiled" in each.message]


def uncompile(monkeypatch):
    for module in STOCK.values():
        monkeypatch.setattr(module, "compiled", False)


def saved(world, **options):
    world.save(file := io.BytesIO())
    return animat.load(io.BytesIO(file.getvalue()), **options)


def rover(every=500, tick_seconds=1 / 60, **layers):
    net = Net("rover")
    low = net.layer("avoid")
    low.connect(low.add(subsumption.Nearest, of="Rock").offset, low.add(subsumption.Avoid))
    low.connect("Avoid", low.add(subsumption.MoveAction))
    high = net.layer("wander")
    high.merge(high.add(subsumption.Wander, every=every), "MoveAction")
    scenario = {
        "world": {"size": [100, 100], "wrap": True, "tick_seconds": tick_seconds},
        "templates": {"Rock": {}, "Bot": {"speed": 5, "senses": {"sight": 6}, "mind": "rover"}},
        "population": {"bot": {"template": "Bot", "at": [50, 50]}},
    }
    return animat.load(
        scenario, behaviors=[net], overrides={f"minds.rover.layers.{k}": v for k, v in layers.items()}
    )


def test_avoid_pushes_harder_the_nearer_a_thing_is_and_no_input_stops_the_move():
    world = rover(wander=None)
    rock, bot, steps = world.spawn("Rock", at=(0, 0)), world["bot"], []
    for gap in (7, 4, 2, 0.001, 0, 7):
        bot.place((50, 50))
        rock.place((50 + gap, 50))
        world.step()
        steps.append(bot.velocity)
    assert steps[0] == steps[-1] == Vec()
    assert all(step.x < 0 and step.y == 0 for step in steps[1:4])
    assert all(a.length < b.length <= 2 + 1e-9 for a, b in pairwise(steps[:-1]))


@pytest.mark.parametrize(
    ("every", "tick_seconds", "turns"),
    [(500, 1 / 60, [31, 61]), (2500, 0.1, [26, 51]), (250, 0.1, [4, 6, 9, 11])],
)
def test_wander_turns_by_simulated_time(every, tick_seconds, turns):
    world, steps = rover(every, tick_seconds), []
    for _ in range(turns[-1]):
        world.step()
        steps.append(world["bot"].velocity)
    assert [tick for tick, (a, b) in enumerate(pairwise(steps), 2) if a != b] == turns


def test_numbers_vary_by_creature_and_recompile_nothing(monkeypatch):
    rover()
    monkeypatch.setattr("animat.core.compiler.assemble", lambda *_: pytest.fail("it compiled again"))
    world = rover({"uniform": [100, 900]})
    other = world.spawn("Bot", at=(1, 1))
    world.step()
    assert world.why(other).state["Wander"]["due"] != world.why("bot").state["Wander"]["due"]


@subsumption.data_type
class Sighting:
    who: Other
    urge: float = 1

    def merge(self, higher):
        return Sighting(higher.who, self.urge + higher.urge * WEIGHT)


WEIGHT = 10


@subsumption.module(outputs={"sighting": Sighting}, state={"count": int}, settings={"urge": 2})
def spot(me, ports):
    ports.count += 1
    for other in me.seen():
        ports.sighting = Sighting(other, urge=ports.urge)


@animat.behavior
def note(me, ports):
    me.traits.noted = -1 if ports.level is None else ports.level * ports.scale


@subsumption.module(inputs={"sighting": Sighting}, outputs={"urge": float})
def weigh(me, ports):
    sighting = ports.sighting
    ports.urge = None if sighting is None else sighting.urge + sighting.who.position.x


def spotter():
    modules = {
        "a": "spot",
        "b": {"run": "spot", "urge": "$urge"},
        "weigh": "weigh",
        "note": {"run": "note", "inputs": {"level": "number"}, "settings": {"scale": 2}},
    }
    wires = [{"from": a, "to": b} for a, b in (("a", "weigh"), ("b", "weigh"), ("weigh", "note"))]
    mind = {"type": "subsumption", "layers": {"only": {"modules": modules, "wires": wires}}}
    scenario = {
        "world": {"size": [9, 9]},
        "params": {"urge": 3},
        "templates": {"Bot": {"senses": {"sight": 9}, "traits": {"noted": 0}, "mind": mind}},
        "population": {"ann": {"template": "Bot", "at": [1, 1]}, "bob": {"template": "Bot", "at": [4, 1]}},
    }
    world = animat.load(scenario, behaviors=[spot, note, weigh])
    world.step(2)
    return world


def test_users_types_and_modules_compile_and_an_edited_merge_is_noticed(monkeypatch):
    world = spotter()
    assert world["ann"].get("noted") == (2 + 3 * 10 + 4) * 2
    why = json.loads(json.dumps(world.why("ann").as_dict()))["minds"][0]
    assert why["connections"]["weigh.sighting"]["value"] == {"who": "bob", "urge": 32}
    assert why["state"]["a"] == {"count": 2}
    monkeypatch.setitem(globals(), "WEIGHT", 100)
    assert spotter()["ann"].get("noted") == (2 + 3 * 100 + 4) * 2
    monkeypatch.setitem(globals(), "WEIGHT", 10)
    monkeypatch.setattr(spot, "compiled", False)
    assert spotter().digest() == world.digest()


@animat.behavior
def flinch(me):
    wasp = me.nearest("Wasp")
    if wasp is not None:
        me.move(-me.offset(wasp))


@animat.behavior
def doze(me):
    me.traits.naps += 1
    me.sleep(10)


def grazer(effect):
    inner = Net("inner")
    core = inner.layer("core")
    beliefs = [{"about": "Bush", "that": "edible", "strength": 0.6, "confidence": 0.5}]
    core.connect(core.add({"type": "deliberative", "beliefs": beliefs}, "think"), core.add(subsumption.Act))
    net = Net("grazer")
    low, high = net.layer("plan"), net.layer("reflex")
    low.connect(low.add(inner), low.add(subsumption.Act))
    high.add(doze)
    getattr(high, effect)(high.add(flinch), "Act", hold=2)
    deer = {
        "speed": 1,
        "senses": {"sight": 30},
        "needs": {"sustenance": {"value": 0.3}},
        "traits": {"naps": 0},
    }
    scenario = {
        "world": {"size": [60, 60]},
        "templates": {"Bush": {"food": {"value": 0.5}}, "Wasp": {}, "Deer": {**deer, "mind": "grazer"}},
        "population": {
            "deer": {"template": "Deer", "at": [10, 30]},
            "bush": {"template": "Bush", "at": [30, 30]},
        },
    }
    return animat.load(scenario, behaviors=[net]), net


@pytest.mark.parametrize("effect", ["suppress", "inhibit"])
def test_a_reflex_interrupts_a_deliberative_mind_which_then_carries_on(effect):
    (world, net), outcomes = grazer(effect), []
    world.on("outcome", lambda event: outcomes.append((event.action, event.status)))
    deer = world["deer"]
    world.step(5)
    beliefs, x = deer.beliefs, deer.position.x
    assert x > 10
    wasp = world.spawn("Wasp", at=(x + 2, 30))
    world.step()
    world.remove(wasp)
    why = world.why(deer)
    assert why.connections["Act.intention"].tap == f"{effect}ed by flinch"
    assert why.connections["Act.intention"].offered == "go for bush"
    assert why.goals
    twin = saved(world, behaviors=[net])
    world.step(2)
    assert deer.position.x == (x - 3 if effect == "suppress" else x)
    assert (outcomes, deer.beliefs) == ([("eat", "interrupted")], beliefs)
    world.step()
    assert deer.velocity == Vec(1)
    world.step(30)
    assert outcomes == [("eat", "interrupted"), ("eat", "done")]
    assert deer.get("naps") == 4
    twin.step(33)
    assert twin.digest() == world.digest()


def test_scavengers_have_one_digest_however_they_are_run(monkeypatch):
    worlds = [animat.load("scavenger"), animat.load("scavenger")]
    worlds[1].step(70)
    worlds[1] = saved(worlds[1])
    crowds = [animat.load("scavenger", overrides=CROWDED, threads=threads) for threads in (1, 2)]
    uncompile(monkeypatch)
    worlds.append(animat.load("scavenger"))
    for world in worlds:
        world.step(250 - world.tick)
    for world in crowds:
        world.step(20)
    assert len({world.digest() for world in worlds}) == len({world.digest() for world in crowds}) == 1


CROWDED = {"population.pack.count": 3000, "population.pack.within": None}
LAYERS = ["avoid", "wander", "handle", "eat", "remember"]


def feeding(layers, seed):
    """How many berries the scavengers saw, held and ate with only the lowest layers."""
    overrides = {f"minds.scavenger.layers.{name}": None for name in LAYERS[layers:]}
    world, meals, seen, held = animat.load("scavenger", seed=seed, overrides=overrides), [], set(), set()
    world.on("meal", meals.append)
    for _ in range(60):
        world.step(50)
        for who in world.ids("Scavenger").tolist():
            seen.update(world[who].seen("Berry"))
            held.update(thing for thing in world[who].contents if thing.template == "Berry")
    return len(seen), len(held), len(meals)


def test_each_layer_improves_how_scavengers_feed():
    ladder = np.array([[feeding(layers, seed) for seed in (1, 2, 3)] for layers in range(6)]).mean(axis=1)
    seen, held, eaten = ladder.T
    assert 0 == seen[0] < seen[1] < seen[2]
    assert 0 == held[2] < held[3]
    assert 0 == eaten[3] < eaten[4] < eaten[5] / 1.3


def lone_scavenger(**overrides):
    empty = {f"population.{name}": None for name in ("pack", "stones", "north", "west", "south")}
    world = animat.load("scavenger", overrides=empty | overrides)
    return world, world["Scout"]


def remembered(world):
    return [round(find["place"].x) for find in world.why("Scout").state["memory"]["finds"]]


def test_memory_is_first_in_first_out_and_what_led_to_food_moves_to_the_front():
    world, scout = lone_scavenger(**{"minds.scavenger.layers.remember.modules.memory.finds": 3})

    def feed_at(x):
        scout.place((x, 60))
        scout.set("sustenance", 0.1)
        world.spawn("Berry", at=(x, 60)).put_in(scout)
        world.step()

    for x in (10, 30, 50, 70):
        feed_at(x)
    assert remembered(world) == [70, 50, 30]
    feed_at(32)
    assert remembered(world) == [30, 70, 50]
    feed_at(90)
    assert remembered(world) == [90, 30, 70]


def test_a_hungry_scavenger_finds_its_way_back_around_a_wall():
    world, scout = lone_scavenger()
    scout.set("sustenance", 0.1)
    world.spawn("Berry", at=(60, 60)).put_in(scout)
    world.step()
    berry, walls = world.spawn("Berry", at=(60, 60)), np.zeros((120, 120), bool)
    walls[50:70, 70] = True
    world.terrain.set("solid", walls)
    scout.place((80, 60))
    world.step(100)
    assert not berry.alive


@subsumption.module(inputs={"way": Vec, "flag": bool}, state={"who": Other, "nobody": Other, "facts": int})
def doubt(me, ports):
    ports.who = me.nearest()
    facts = 0
    for fact in (
        bool(ports.way),
        bool(ports.flag),
        bool(ports.who),
        bool(ports.nobody),
        ports.way == Vec(),
        ports.who == me.nearest(),
        ports.who != ports.nobody,
        ports.nobody == me,
        me != ports.nobody,
    ):
        facts = facts * 10 + fact
    ports.facts = facts if not ports.way else -1


def test_a_missing_message_is_false_and_equals_nothing():
    net = Net("net")
    net.layer("only").add(doubt)
    scenario = {
        "world": {"size": [9, 9]},
        "templates": {"Bot": {"senses": {"sight": 20}, "mind": "net"}},
        "population": {"bots": {"template": "Bot", "count": 2}},
    }
    world = animat.load(scenario, behaviors=[net])
    world.step()
    assert f"{world.why(1).state['doubt']['facts']:09}" == "001001101"
