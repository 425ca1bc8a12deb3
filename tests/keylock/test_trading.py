"""Trades, narrators, payloads, users' functions and snapshots."""

# ruff: noqa: SIM118

import io
import json

import numpy as np
import pytest
from test_keylock import IDLE, names, scenario, start
from worlds import python, shuffle_rows

import animat
from animat import keylock

BOB = {"Bob": {"template": "Bot", "at": [11, 10]}}
GOODS = {key: {"lasts": "forever", "holds": 2, "fields": ["serial"]} for key in ("coin", "gem")}


def reloaded(world, behaviors=()):
    file = io.BytesIO()
    world.save(file)
    return animat.load(io.BytesIO(file.getvalue()), behaviors=behaviors)


def market(count, threads=1):
    executables = {
        "eyes": {"sensor": "sight", "makes": "near"},
        "whim": {"sensor": "chance", "odds": 0.5, "makes": "whim"},
        "pay": {"action": "give", "of": "coin", "to": "near", "when": "coin", "tandem": True},
        "barter": {
            "action": "swap",
            "of": "coin",
            "gets": "gem",
            "to": "near",
            "when": "whim",
            "tandem": True,
        },
        "trade": {"action": "swap", "of": "gem", "gets": "gem", "to": "near", "when": "whim", "tandem": True},
        "stroll": {"action": "wander"},
    }
    crowd = {"crowd": {"template": "Bot", "count": count}}
    world = animat.load(
        scenario(executables, GOODS, {"senses": {"sight": 4}}, population=crowd), threads=threads
    )
    for who in range(1, 61):
        keylock.neuron(world[who]).add("coin" if who % 2 else "gem", {"serial": who})
    return world


def test_no_key_is_lost_or_doubled_in_a_busy_market():
    world = market(60)
    for _ in range(15):
        world.step(3)
        held = [
            (key.payload["serial"], who)
            for who in world.ids()
            for key in keylock.neuron(world[who]).keys()
            if key.name in GOODS
        ]
        assert sorted(serial for serial, _ in held) == list(range(1, 61))
    assert sum(serial != who for serial, who in held) > 40


def test_threads_row_order_and_snapshots_change_nothing():
    plain, other, rng = market(2500), market(2500, threads=3), np.random.default_rng(0)
    for tick in range(12):
        plain.step()
        shuffle_rows(other, rng)
        other.step()
        other = reloaded(other) if tick == 8 else other
    assert plain.digest() == other.digest()


def test_even_a_key_of_one_tick_arrives_on_the_next():
    executables = {"pass": {"action": "give", "of": "wink", "to": "Bob", "when": "wink"}}
    world, ann = start(executables, {"wink": {}}, population=BOB)
    bob, seen = keylock.neuron(world["Bob"]), []
    ann.add("wink")
    for _ in range(3):
        world.step()
        seen.append(("wink" in ann, "wink" in bob))
    assert seen == [(True, False), (False, True), (False, False)]


def test_a_gift_to_one_who_dies_meanwhile_stays_with_the_giver():
    world, ann = start({"pay": {"action": "give", "of": "coin", "to": "Bob"}}, GOODS, population=BOB)
    ann.add("coin")
    world.step()
    world.remove("Bob")
    world.step()
    assert "coin" in ann
    assert "refused: the other is dead" in str(world.why("Ann"))
    with pytest.raises(animat.AnimatError, match="Bob is dead"):
        ann.give("coin", "Bob")


def test_the_game_trades_in_full_or_not_at_all():
    world, ann = start({}, GOODS, population=BOB)
    bob = keylock.neuron(world["Bob"])
    ann.add("coin", {"serial": 1})
    before = world.digest()
    for mistake, message in [
        (lambda: ann.swap("coin", "gem", "Bob"), "lacks the key that is asked in return"),
        (lambda: ann.give("gem", "Bob"), "not held"),
        (lambda: ann.add("coins"), "did you mean 'coin'"),
        (lambda: ann.add("coin", {"serial": "x"}), "must be a number"),
        (lambda: ann.input("W"), "unknown input 'W'"),
    ]:
        with pytest.raises(animat.AnimatError, match=message):
            mistake()
    assert world.digest() == before
    bob.add("gem")
    ann.swap("coin", "gem", world["Bob"])
    bob.copy("coin", "Ann")
    assert (names(ann), names(bob)) == (["coin", "gem"], ["coin"])


def test_plain_payloads_are_saved_and_others_name_their_key():
    async def quest():
        pass

    world, ann = start({}, GOODS, population=BOB)
    plain = {"serial": 7, "friends": {"Cy", "Di"}, "map": {(1, 2): [None, 1.5]}}
    ann.add("coin", plain)
    ann.give("coin", "Bob")
    copy = reloaded(world)
    assert keylock.neuron(copy["Bob"]).keys()[0].payload == plain
    assert copy.digest() == world.digest()
    ann.add("gem", coroutine := quest())
    world.step()
    assert ann.keys()[0].payload is coroutine
    assert world.digest() != copy.digest()
    json.dumps(world.why("Ann").as_dict())
    with pytest.raises(animat.AnimatError, match="the key gem of Ann carries a coroutine"):
        reloaded(world)
    ann.drop("gem")
    assert reloaded(world).digest() == world.digest()
    coroutine.close()


def test_objects_of_keys_that_are_gone_are_let_go():
    world, ann = start({}, {"note": {}, "heirloom": {"lasts": "forever"}})
    ann.add("heirloom", "ring")
    for tick in range(1000):
        ann.add("note", [tick])
        world.step()
    assert len(ann._mind.payloads.objects) <= 256
    assert {key.name: key.payload for key in ann.keys()} == {"heirloom": "ring", "note": [999]}


def tally(me, neuron):
    total = 0.0
    for coin in neuron.keys("coin"):
        total += coin.get("serial")
    purse = neuron.make("purse", attraction=me.random(), lasts=2)
    purse.set("total", total)
    purse.say("mood", "glad")
    purse.place = me.position
    coin, near = neuron.key("coin"), neuron.key("near")
    if coin is not None and near is not None and neuron.has("purse") and purse.says("mood", "glad"):
        me.move(near.place - me.position)
        coin.give(near.who)
    neuron.finish()


def is_odd(me, key):
    return key.get("serial") % 2 == 1


def test_functions_give_one_result_compiled_or_not(caplog):
    digests = []
    for compiled in (True, False):
        mark = animat.behavior(compiled=compiled)
        mind = keylock.Mind("teller", keys=GOODS)
        mind.key("purse", fields={"total": "number", "x": "number", "y": "number", "mood": ["sad", "glad"]})
        mind.action("count", mark(tally), when={"key": "coin", "test": mark(is_odd)}, makes="purse")
        mind.sensor("eyes", "sight", makes="near")
        setup = scenario({}, body={"mind": "teller", "senses": {"sight": 3}}, population=BOB)
        world = animat.load(setup, behaviors=[mind])
        ann = keylock.neuron(world["Ann"])
        ann.add("coin", {"serial": 2}, attraction=9)
        ann.add("coin", {"serial": 3})
        world.step(2)
        assert [key.payload for key in ann.keys("coin")] == [{"serial": 2}]
        assert ann.keys("purse")[0].payload == {"total": 5, "x": 10, "y": 10, "mood": "glad"}
        assert (world.why("Ann").chosen, world.why("Bob").chosen) == (None, "count")
        digests.append(world.digest())
    assert digests[0] == digests[1]
    assert "uncompiled" not in caplog.text


@animat.behavior(compiled=False)
def compose(me, neuron):
    neuron.make("tune").payload = (note for note in (1, 2))


@animat.behavior(compiled=False)
def play(me, neuron):
    me.move(animat.Vec(0.25 * next(neuron.key("tune").payload)))


def test_a_function_runs_a_payload_and_its_error_spares_the_world():
    executables = {
        "compose": {"action": "compose", "when": {"not": "tune"}, "makes": "tune"},
        "play": {"action": "play", "when": "tune"},
    }
    world, ann = start(executables, {"tune": {"lasts": "forever"}}, behaviors=[compose, play])
    world.step(3)
    assert world["Ann"].position.x == 10.75
    with pytest.raises(animat.AnimatError, match="play failed for Ann on tick 4: StopIteration"):
        world.step()
    ann.drop("tune")
    world.step(2)
    assert world["Ann"].position.x == 11


def test_a_narrator_picks_a_beat_from_attraction_and_payload():
    grudge = {"lasts": "forever", "grows": 1, "fields": {"gang": ["Reds", "Blues"], "size": "number"}}
    beats = {
        "calm": {"action": "signal", "attraction": 5.5},
        "revenge": {"goal": [{"all": ["ambush", "warn"]}], "when": "grudge", "takes": "grudge"},
        "ambush": {
            "action": "spawn",
            "of": "grudge",
            "name": "gang",
            "count": "size",
            "at": [5, 5],
            "within": 2,
        },
        "warn": {"action": "signal", "of": "grudge"},
    }
    world, ann = start(
        {"confess": {"action": "give", "of": "grudge", "when": "grudge"}},
        {"grudge": grudge},
        {"senses": {"sight": 3}},
        templates={
            "Reds": {},
            "Blues": {},
            "Story": {"mind": {"type": "keylock", "narrator": True, "executables": beats}},
        },
        population={"Fate": {"template": "Story", "at": [10, 11]}},
    )
    assert world["Ann"].seen() == []
    signals = world.on("signal")
    ann.add("grudge", {"gang": "Blues", "size": 3})
    world.step(6)
    assert [(each.signal, each.value) for each in signals] == [("calm", None)] * 5 + [
        ("warn", {"gang": "Blues", "size": 3})
    ]
    world = reloaded(world)
    world.step(5)
    assert (world.count("Blues"), world.count("Reds")) == (3, 0)
    assert (abs(world.positions("Blues")[:, :2] - 5) <= 2).all()


def test_a_design_prints_in_shorthand_and_mermaid():
    mind = keylock.Mind("circle").sensor("Keyboard", "input", makes=["W", "S"])
    mind.action("Move", "move", steer={"W": (0, -1)}, locks={"Input": {"when": {"any": ["W", "S"]}}})
    assert str(mind) == "{Keyboard} --> W/S --> |Input| --> {Move}"
    drawn = [line.strip() for line in mind.mermaid().splitlines()]
    assert {"flowchart LR", 'k1>"S"]', "e0 --> k1", "k1 --> e1l0", 'e1l0[/"Input"/] --> e1'} <= set(drawn)
    world = animat.load(scenario({}, body={"mind": "circle"}), behaviors=[mind])
    assert str(keylock.design(world, "Bot")) == str(mind)


def test_check_points_out_locks_that_nothing_can_open(tmp_path):
    executables = {
        "fine": {**IDLE, "when": {"any": ["sent", "ghost"]}, "makes": "real"},
        "haunt": {**IDLE, "when": "ghost", "makes": "echo"},
        "listen": {**IDLE, "locks": {"door": {"when": "echo"}}},
        "dither": {**IDLE, "when": ["real", {"not": "real"}]},
    }
    (tmp_path / "a.json").write_text(
        json.dumps(scenario(executables, {"ghost": {}, "sent": {"from_game": True}}))
    )
    hints = python("-m", "animat", "check", str(tmp_path / "a.json")).stdout.splitlines()[:-1]
    assert [hint.split(": ")[2] for hint in hints] == [
        f"nothing can open the lock {which}" for which in ("of haunt", "door of listen", "of dither")
    ]


def test_other_scenarios_import_only_its_declarations():
    script = "import animat, sys; animat.load('forager').step(); print(*sorted(sys.modules))"
    imported = [name for name in python("-c", script).stdout.split() if "minds.keylock." in name]
    assert imported == [f"animat.minds.keylock.{name}" for name in ("commands", "plugin", "spec", "state")]


@animat.interaction(compiled=False)
def sign(me, other, amount):
    me.traits.last = 10 * me.traits.last + amount


@animat.behavior(compiled=False)
def ask(me, neuron):
    me.traits.asked += 1
    me.do(sign, None, me.traits.asked)


def test_interactions_of_two_executables_run_in_the_order_asked():
    executables = {name: {"action": "ask", "tandem": True} for name in "abc"}
    world, _ = start(executables, body={"traits": {"last": 0, "asked": 0}}, behaviors=[ask])
    world.step()
    assert (world["Ann"].get("asked"), world["Ann"].get("last")) == (3, 123)
