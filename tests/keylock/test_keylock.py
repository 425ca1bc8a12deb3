"""Keys, locks, choosing, tandem order and goals."""

# ruff: noqa: SIM118

import random
from itertools import permutations

import pytest

import animat
from animat import keylock

IDLE = {"action": "move"}


def scenario(executables, keys=None, body=None, **rest):
    mind = {"type": "keylock", "keys": keys or {}, "executables": executables}
    templates = {"Bot": {"speed": 1, "mind": mind, **(body or {})}, **rest.pop("templates", {})}
    population = {"Ann": {"template": "Bot", "at": [10, 10]}, **rest.pop("population", {})}
    return {"world": {"size": [40, 40]}, "templates": templates, "population": population, **rest}


def start(*args, behaviors=(), **rest):
    world = animat.load(scenario(*args, **rest), behaviors=behaviors)
    return world, keylock.neuron(world["Ann"])


def names(neuron):
    return sorted(key.name for key in neuron.keys())


def random_condition(rng, keys, depth=0):
    way = rng.choice(["key", "where"] if depth > 2 else ["key", "key", "where", "all", "any", "any", "not"])
    if way in ("all", "any"):
        return {way: [random_condition(rng, keys, depth + 1) for _ in range(rng.randint(1, 3))]}
    if way == "not":
        return {"not": random_condition(rng, keys, depth + 1)}
    key = rng.choice(keys)
    return key if way == "key" else {"key": key, "where": {"size": {"above": rng.randint(0, 2)}}}


def worth(condition, held):
    """The attraction that a condition yields, or None if it is not met."""
    if isinstance(condition, str):
        return max((appeal for name, _, appeal in held if name == condition), default=None)
    if "key" in condition:
        return worth(condition["key"], [k for k in held if k[1] > condition["where"]["size"]["above"]])
    if "not" in condition:
        return 0 if worth(condition["not"], held) is None else None
    parts = [worth(part, held) for part in condition.get("all") or condition["any"]]
    if "all" in condition:
        return None if None in parts else sum(parts)
    return max((part for part in parts if part is not None), default=None)


@pytest.mark.parametrize("seed", range(12))
def test_scores_and_choices_match_an_oracle(seed):
    rng, keys = random.Random(seed), list("abcde")
    designs = {
        f"e{n}": {
            f"l{k}": {"when": random_condition(rng, keys), "attraction": rng.randint(-2, 2)}
            for k in range(rng.randint(1, 2))
        }
        for n in range(6)
    }
    declared = {key: {"holds": 3 if key in "abc" else 1, "fields": ["size"]} for key in keys}
    world, neuron = start({name: {**IDLE, "locks": locks} for name, locks in designs.items()}, declared)
    running = None
    for _ in range(25):
        held = [(k, size, rng.randint(-2, 3)) for k in keys for size in (1, 2, 3) if rng.random() < 0.3]
        held = list({(k[0], k[1] if k[0] in "abc" else 0): k for k in held}.values())
        for name, size, appeal in held:
            neuron.add(name, {"size": size}, attraction=appeal)
        world.step()
        scores = {}
        for name, locks in designs.items():
            parts = [worth(lock["when"], held) for lock in locks.values()]
            scores[name] = (
                None if None in parts else sum(parts) + sum(k["attraction"] for k in locks.values())
            )
        top = max((score for score in scores.values() if score is not None), default="none")
        winners = [name for name, score in scores.items() if score == top]
        running = running if running in winners else next(iter(winners), None)
        why = world.why("Ann")
        assert {each.name: each.score for each in why.choices} == scores
        assert why.chosen == running
        assert all(k.open or k.lacks or k.barred_by for each in why.choices for k in each.locks)


def test_keys_last_grow_and_fade():
    keys = {
        "blink": {},
        "brief": {"lasts": 3},
        "grudge": {"lasts": "forever", "attraction": 1, "grows": 0.5, "most": 4},
        "scent": {"lasts": "forever", "attraction": 8, "half_life": 2},
    }
    world, neuron = start({}, keys)
    for key in keys:
        neuron.add(key)
    seen = []
    for _ in range(4):
        world.step()
        seen.append(len(neuron.keys()))
    assert seen == [4, 3, 3, 2]
    assert [(key.name, key.attraction) for key in neuron.keys()] == [
        ("grudge", 3),
        ("scent", pytest.approx(2)),
    ]
    world.step(10)
    assert neuron.keys("grudge")[0].attraction == 4
    neuron.drop("grudge")
    assert "grudge" not in neuron


CHAIN = {
    "pad": {"sensor": "input", "makes": "W"},
    "first": {"router": "relay", "when": "W", "makes": "up"},
    "doubt": {"router": "relay", "when": {"not": "up"}, "makes": "still"},
    "ping": {"router": "relay", "when": {"any": ["up", "echo"]}, "makes": "go"},
    "pong": {"router": "relay", "when": "go", "makes": "echo"},
    "walk": {"action": "move", "by": [0, -1], "when": ["echo", {"not": "still"}], "tandem": True},
}


def test_a_key_reaches_its_action_in_one_tick_in_any_order_and_cycles_end():
    for order in list(permutations(CHAIN))[::23]:
        world, neuron = start({name: CHAIN[name] for name in order})
        neuron.input("W")
        world.step()
        assert (world["Ann"].position.y, names(neuron)) == (9, ["W", "echo", "go", "up"])
        neuron.input()
        world.step()
        assert (world["Ann"].position.y, names(neuron)) == (9, ["still"])


def test_there_is_no_limit_of_64_keys():
    relays = {f"r{n}": {"router": "relay", "when": f"k{n}", "makes": f"k{n + 1}"} for n in range(300)[::-1]}
    world, neuron = start(relays | {"end": {**IDLE, "when": "k300"}}, {"k0": {}})
    neuron.add("k0")
    world.step()
    assert (len(neuron.keys()), world.why("Ann").chosen) == (301, "end")


ERRAND = {
    "errand": {"goal": ["there", "home"], "when": "job", "takes": "job", "makes": "paid", "fails": "sorry"},
    "there": {"goal": [{"all": ["east", "bell"]}, {"any": ["pause", "nap"]}]},
    "east": {"action": "go_to", "at": [15, 10]},
    "bell": {"action": "signal"},
    "pause": {"action": "wait", "ticks": 2},
    "nap": {"action": "wait", "ticks": 99, "when": "tired"},
    "home": {"action": "go_to", "at": [10, 10], "when": {"not": "barred"}},
    "freeze": {"action": "signal", "when": "fright", "attraction": 5},
}
ERRAND_KEYS = {key: {"lasts": "forever"} for key in ("job", "paid", "sorry", "tired", "barred")} | {
    "fright": {}
}


def test_a_goal_runs_its_steps_and_finishes():
    world, neuron = start(ERRAND, ERRAND_KEYS)
    signals, track = world.on("signal"), []
    neuron.add("job")
    while "job" in neuron and world.tick < 50:
        world.step()
        track.append(world["Ann"].position.x)
    assert track == [11, 12, 13, 14, 15, 15, 15, 15, 15, 14, 13, 12, 11, 10, 10]
    assert (names(neuron), [each.signal for each in signals]) == (["paid"], ["bell"])
    assert "errand (goal): score 0, chosen, finished" in str(world.why("Ann"))


@pytest.mark.parametrize(
    ("resumes", "locked", "goes_on"),
    [
        ({}, False, True),
        ({}, True, False),
        ({"resumes": "never"}, False, False),
        ({"resumes": "always"}, True, True),
    ],
)
def test_an_interrupted_goal_stops_its_walk_and_goes_on_or_starts_over(resumes, locked, goes_on):
    world, neuron = start(ERRAND | {"errand": ERRAND["errand"] | resumes}, ERRAND_KEYS)
    neuron.add("job")
    world.step(11)
    signals = world.on("signal")
    neuron.add("fright")
    if locked:
        neuron.drop("job")
    world.step()
    neuron.add("job")
    assert (world["Ann"].position.x, world["Ann"].busy) == (13, False)
    assert "interrupted at step 2 of 2" in str(world.why("Ann"))
    world.step()
    expected = (12, ["freeze"]) if goes_on else (14, ["freeze", "bell"])
    assert (world["Ann"].position.x, [each.signal for each in signals]) == expected


@pytest.mark.parametrize("patience", [0, 3])
def test_a_goal_fails_when_a_member_stays_locked(patience):
    world, neuron = start(ERRAND | {"errand": ERRAND["errand"] | {"patience": patience}}, ERRAND_KEYS)
    neuron.add("job")
    neuron.add("barred")
    world.step(9 + patience)
    assert "sorry" not in neuron
    world.step()
    assert "sorry" in neuron
    assert "home (action): locked; |not barred| shut: barred by barred" in str(world.why("Ann"))


def test_the_built_in_sensors():
    sensors = {
        "clock": {"sensor": "time", "day": 48, "between": [22, 6], "makes": "night"},
        "noon": {"sensor": "time", "day": 48, "between": [11, 13], "makes": "noon"},
        "feet": {"sensor": "tile", "makes": "ground"},
        "belly": {"sensor": "need", "of": "sustenance", "makes": "hungry"},
        "eyes": {"sensor": "sight", "of": "Bell", "makes": "bell"},
        "ears": {"sensor": "hearing", "of": "ring", "makes": "ringing"},
        "nose": {"sensor": "smell", "of": "tang", "makes": "tangy"},
        "map": {"sensor": "trait", "of": "den", "above": 2, "makes": "astray"},
        "luck": {"sensor": "chance", "odds": 1, "makes": "lucky"},
        "jinx": {"sensor": "chance", "odds": 0, "makes": "jinxed"},
    }
    keys = {
        "ground": {"fields": {"cost": "number", "soil": ["clay", "sand"]}},
        "night": {"fields": ["value"]},
    }
    senses = {"sight": 5, "hears": {"ring": 0.1}, "smells": {"tang": 1e-6}}
    world, neuron = start(
        sensors,
        keys,
        {"senses": senses, "needs": {"sustenance": {"value": 0.3}}, "traits": {"den": [10, 14]}},
        stimuli={"ring": "sound", "tang": "scent"},
        layers={"cost": 2, "soil": {"one_of": ["sand", "clay"], "value": "sand"}},
        templates={"Bell": {"emits": {"ring": 20, "tang": 5}}},
        population={"Big": {"template": "Bell", "at": [12, 10]}},
    )
    world.step(10)
    held = {key.name: key.payload for key in neuron.keys()}
    assert sorted(held) == ["astray", "bell", "ground", "hungry", "lucky", "night", "ringing", "tangy"]
    assert held["night"] == {"value": 5}
    assert held["ground"] == {"cost": 2, "soil": "sand"}
    assert held["bell"] == {"who": 2, "x": 12, "y": 10, "distance": 2}
    assert held["astray"] == {"x": 10, "y": 14, "distance": 4}
    assert held["ringing"]["who"] == 2
    assert held["tangy"]["x"] > 10


def test_a_sensor_of_a_number_renews_its_key_and_then_lets_it_run_out():
    sensor = {"sensor": "trait", "of": "heat", "above": 1, "below": 5, "makes": "warm"}
    world, neuron = start({"skin": sensor}, {"warm": {"lasts": 2}}, {"traits": {"heat": 0}})
    seen = []
    for heat in (1, 2, 4, 5, 9, 3):
        world["Ann"].set("heat", heat)
        world.step()
        seen.append("warm" in neuron)
    assert seen == [False, True, True, True, False, True]


def test_an_unknown_key_on_the_timeline_is_refused_at_load():
    with pytest.raises(animat.AnimatError, match="did you mean 'coin'"):
        start({}, {"coin": {}}, timeline=[{"tick": 5, "who": "Ann", "add_key": "coins"}])


def test_an_unknown_key_in_a_function_is_refused_at_load():
    @animat.behavior
    def spend(me, neuron):
        if neuron.has("coins"):
            me.stop()

    with pytest.raises(animat.AnimatError, match=r"py:\d+: unknown key 'coins'; did you mean 'coin'"):
        start({"a": {"action": "spend"}}, {"coin": {}}, behaviors=[spend])


def test_it_can_be_a_module_of_a_net():
    inner = {"type": "keylock", "executables": {"east": {"action": "go_to", "at": [14, 10]}}}
    layer = {"modules": {"inner": {"mind": inner}, "act": "Act"}, "wires": [{"from": "inner", "to": "act"}]}
    world, _ = start({}, body={"mind": {"type": "subsumption", "layers": {"only": layer}}})
    world.step(6)
    assert world["Ann"].position.x == 14


def test_it_follows_eats_and_flees():
    executables = {
        "eyes": {"sensor": "sight", "of": "Bush", "makes": "food"},
        "meal": {"goal": ["near", "bite"], "when": {"not": "full"}, "makes": "full"},
        "near": {"action": "follow", "of": "food"},
        "bite": {"action": "eat", "of": "food"},
        "dread": {"sensor": "sight", "of": "Bush", "makes": "bush"},
        "run": {"action": "flee", "of": "bush", "when": "full"},
    }
    world, _ = start(
        executables,
        {"full": {"lasts": "forever"}},
        {"senses": {"sight": 6}, "needs": {"sustenance": {"value": 0.2}}},
        templates={"Bush": {"food": {"value": 0.5, "portions": 3}}},
        population={"Berry": {"template": "Bush", "at": [15, 10]}},
    )
    world.step(20)
    assert world["Ann"].need("sustenance") == 0.7
    assert world["Ann"].position.x < 9


@pytest.mark.parametrize(
    ("executables", "message"),
    [
        (
            {"a": {**IDLE, "when": "hungy"}, "b": {"router": "relay", "makes": "hungry"}},
            "did you mean 'hungry'",
        ),
        (
            {"a": {"goal": ["b"]}, "b": {"goal": [{"any": ["a"]}]}},
            "can't contain itself: a contains b contains a",
        ),
        ({"a": {"goal": ["nobody"]}}, "unknown executable 'nobody'"),
        ({"a": {"router": "relay", "when": {"not": "k"}, "makes": "k"}}, 'a cycle through "not"'),
        (
            {
                "a": {"router": "relay", "when": {"not": "j"}, "makes": "k"},
                "b": {"router": "relay", "when": "k", "makes": "j"},
            },
            "a needs j to be absent",
        ),
        ({"a": {"action": "goto"}}, "did you mean 'go_to'"),
        ({"a": {"action": "eat"}}, "eat needs 'of'"),
        ({"a": {"action": "wait", "odds": 1}}, "wait takes no 'odds'"),
        ({"a": {"when": "k"}}, "exactly one of sensor"),
        ({"a": {**IDLE, "when": {"either": ["k"]}}}, "executables.a.when: expected a key's name"),
        ({"a": {**IDLE, "makes": "k", "when": {"key": "k", "where": {"size": 1}}}}, "unknown field 'size'"),
        ({"a": {"action": "flee", "of": "k", "makes": "k"}}, "unknown field 'x'"),
        ({"a": {"action": "give", "of": "k", "makes": "k"}}, "no narrator"),
    ],
)
def test_a_bad_design_is_refused_clearly(executables, message):
    with pytest.raises(animat.AnimatError, match=message):
        start(executables)


def test_subscribers_hear_of_keys_and_decisions():
    world, neuron = start({"greet": {**IDLE, "when": "wave"}}, {"wave": {}})
    keys, decisions = world.on("key"), world.on("decision")
    neuron.add("wave")
    world.step(2)
    assert [(each.tick, each.key, each.held) for each in keys] == [(1, "wave", True), (2, "wave", False)]
    assert [each.chosen for each in decisions] == ["greet"]
