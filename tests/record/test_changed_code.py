"""A patched game opens old saves."""

import pytest
from worlds import make, reloaded

import animat

CAT = {"cat": {"template": "Cat"}}


def counter(state, seen):
    @animat.subsumption.module(state=state, compiled=False)
    def count(me, ports):
        ports.steps += 1
        ports.trail.push(me.tick)
        seen.update({name: getattr(ports, name) for name in state}, trail=list(ports.trail))

    net = animat.subsumption.Net("counter")
    net.layer("only").add(count)
    return [net]


def test_a_modules_state_carries_on_by_name():
    before = {"steps": 0, "gone": 5, "mood": 3, "trail": animat.subsumption.Queue(int, 3)}
    after = {
        "fresh": 7,
        "luck": {"uniform": [1, 2]},
        "trail": animat.subsumption.Queue(int, 2),
        "mood": True,
        "steps": 0,
    }
    world = make({"Cat": {"mind": "counter"}}, CAT, behaviors=counter(before, {}))
    world.step(4)
    patched = reloaded(world, behaviors=counter(after, seen := {}))
    patched.step()
    assert seen == {
        "fresh": 7,
        "luck": pytest.approx(1.5, abs=0.5),
        "trail": [5, 4],
        "mood": True,
        "steps": 5,
    }
    assert reloaded(patched, behaviors=counter(after, {})).digest() == patched.digest()


def test_keys_and_walks_outlast_a_function_that_uses_other_keys():
    @animat.behavior(compiled=False)
    def ponder(me, neuron):
        pass

    first = ponder

    @animat.behavior(compiled=False)
    def ponder(me, neuron):
        if neuron.key("bark") is not None or neuron.key("wet") is not None:
            me.stop()

    dog = {"type": "keylock", "executables": {"voice": {"sensor": "chance", "odds": 1, "makes": "bark"}}}
    cat = {
        "type": "keylock",
        "keys": {"prize": {"lasts": "forever", "holds": 2, "fields": ["size"]}},
        "executables": {
            "muse": {"action": "ponder", "tandem": True},
            "stroll": {
                "action": "go_to",
                "at": [9, 1],
                "tandem": True,
                "makes": "prize",
                "payload": {"size": 1},
            },
            "fur": {"sensor": "chance", "odds": 0, "makes": "wet"},
        },
    }
    templates = {"Barker": {"mind": dog}, "Cat": {"speed": 1, "mind": cat}}
    world = make(templates, {"cat": {"template": "Cat", "at": [1, 1]}}, behaviors=[first])
    animat.keylock.neuron(world["cat"]).add("prize", {"size": 4})
    world.step(3)
    patched = reloaded(world, behaviors=[ponder])
    assert patched._state.sizes["key_slots"] > world._state.sizes["key_slots"]
    for _ in range(8):
        keys = [animat.keylock.neuron(each["cat"]).keys() for each in (world, patched)]
        assert keys[0] == keys[1] and patched["cat"].position == world["cat"].position
        world.step(), patched.step()
    assert sorted(key.payload["size"] for key in keys[1]) == [1, 4]
