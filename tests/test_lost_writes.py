"""A write from outside takes effect, or is refused with the call to use."""

import copy
import dataclasses
import inspect
import io
import json
import pickle
from unittest import mock

import pytest

import animat
from animat import AnimatError, rl

SCENARIO = {
    "world": {"size": [10, 10]},
    "params": {"p": 1},
    "turns": {},
    "templates": {
        "A": {
            "speed": 1,
            "mind": "external",
            "needs": {"sustenance": {"decay": 0.01}},
            "traits": {
                "v": 0,
                "inbox": {"type": "list", "value": [[1]]},
                "tags": {"type": "set", "value": [1]},
                "prices": {"type": "dict", "value": {"a": [1]}},
            },
        }
    },
    "population": {"all": {"template": "A", "count": 2}},
}


@pytest.fixture
def world():
    return animat.load(SCENARIO)


@pytest.mark.parametrize(
    ("write", "fix"),
    [
        ("e.speed = 5", 'entity.set("speed", value)'),
        ("e.v = 5", 'entity.set("v", value)'),
        ("e.position = (1, 1)", "entity.place("),
        ("e.face = 90", "entity.set("),
        ("e.id = 2", "world.spawn("),
        ("e.alive = False", "world.remove("),
        ("e.traits['v'] = 5", "entity.set("),
        ("e.traits.v = 5", "entity.set("),
        ("e.traits['inbox'] += [2]", "entity.set("),
        ("e.traits['prices']['a'].append(2)", "entity.set("),
        ("e.position.x = 1", "entity.place"),
        ("e.outcome.amount = 1", "give an order"),
        ("e.contents.append(world[2])", "put_in("),
        ("e.intention.clear()", "entity.intend("),
        ("world.params = {'p': 2}", "world.params["),
        ("world.tick = 5", "world.step("),
        ("world.terrain = None", "world.terrain.set("),
        ("world.settings['params.p'] = 2", "world.restarted("),
        ("world.turns.order.reverse()", "world.turns.order"),
        ("world.turns.head = e", "world.turns.order"),
        ("world.terrain.cost = 2", 'terrain.set("cost", values)'),
        ("world.terrain.tile(1, 1)['solid'] = True", "terrain.set_tile("),
        ("world.senses.wind = 1", "set_tile"),
        ("world.on('death').kind = 'birth'", "world.on"),
        ("e.action('go_to').place = (1, 1)", 'action.params["place"]'),
        ("world.measure().every = 5", "world.measure"),
        ("world.record().every = 5", "world.record"),
        ("world.record().replay().tick = 0", "seek("),
        ("animat.SenseScape(3, 3).wrap = True", "set_tile"),
        ("animat.SenseScape(3, 3).terrain.tile(1, 1)['solid'] = True", "terrain.set_tile("),
        ("world.why(e).needs['sustenance'] = 1", "entity.set("),
    ],
)
def test_a_write_is_refused_with_the_call_to_use(world, write, fix):
    before = world.digest()
    with pytest.raises(AnimatError) as refusal:
        exec(write, {"animat": animat, "world": world, "e": world[1]})
    assert fix in str(refusal.value) and world.digest() == before


@pytest.mark.parametrize(
    ("write", "fix"),
    [
        ("e.needs['sustenance'] = 1", "entity.set(name, value)"),
        ("e.speed += 1", 'entity.set("speed", value)'),
    ],
)
def test_a_write_through_a_missing_attribute_names_the_call(world, write, fix):
    with pytest.raises(AttributeError) as refusal:
        exec(write, {"world": world, "e": world[1]})
    assert fix in str(refusal.value)


def test_no_handle_takes_a_new_attribute_or_shows_state_that_can_be_changed(world):
    forager = animat.load("forager")
    meals = forager.on("meal")
    forager.step(3100)
    herbivore = forager["H-01"]
    handles = [world, world[1], world.terrain, world.turns, meals, *meals, rl.ArrayEnv(SCENARIO, "A")]
    for handle in [*handles, *herbivore.beliefs, *herbivore.memories, forager.why("H-01"), world.scenery]:
        with pytest.raises(AnimatError, match="can't assign to novelty"):
            handle.novelty = 1
    for handle in handles:
        for name, value in inspect.getmembers(handle, lambda each: isinstance(each, list | dict | set)):
            if not name.startswith("_"):
                with pytest.raises(AnimatError, match="read-only"):
                    value.clear()


@pytest.mark.parametrize(("name", "plain"), [("inbox", [[1]]), ("tags", {1}), ("prices", {"a": [1]})])
def test_no_method_changes_a_shown_value(world, name, plain):
    shown = world[1].traits[name]
    for method in set(dir(plain)) - {"__init__", "__class__"}:
        for arguments in (), (0,), (1,), ("a",), ([1],), ([1, 2],), ({1, 2},), ({"b": 2},), (0, 2), ("b", 2):
            try:
                getattr(shown, method)(*arguments)
            except (TypeError, ValueError, LookupError, AttributeError):
                continue
            assert shown == plain, method


def test_shown_values_read_and_copy_as_plain_ones(world):
    traits = world[1].traits
    assert repr(traits) == "{'inbox': [[1]], 'prices': {'a': [1]}, 'tags': {1}, 'v': 0.0}"
    assert json.dumps(traits["prices"]) == '{"a": [1]}'
    record = dataclasses.make_dataclass("Record", ["traits"])(traits)
    for own in (
        copy.deepcopy(traits),
        pickle.loads(pickle.dumps(traits)),
        dataclasses.asdict(record)["traits"],
    ):
        own["inbox"][0].append(2), own["tags"].add(2)
        assert own == {**traits, "inbox": [[1, 2]], "tags": {1, 2}}


def test_writes_that_take_effect(world):
    inbox, tags, prices = (world[1].traits[name] for name in ("inbox", "tags", "prices"))
    inbox += [2]
    tags |= {2}
    prices |= {"b": 2}
    for name, value in ("inbox", inbox), ("tags", tags), ("prices", prices):
        world[2].set(name, value)
    assert world[2].traits == {"v": 0, "inbox": [[1], 2], "tags": {1, 2}, "prices": {"a": [1], "b": 2}}
    world.turns.order = world.turns.order[::-1]
    assert [each.id for each in world.turns.order] == [2, 1]
    with mock.patch.object(world, "count", return_value=7):
        assert world.count() == 7


def test_arrays_are_the_callers_own(world):
    places, cost = world.positions(), world.terrain.get("cost")
    places[:], cost[0] = (1, 2, 0), 3
    world.place(world.ids(), places), world.terrain.set("cost", cost)
    assert world[1].position == (1, 2, 0) and world.terrain.tile(5, 0)["cost"] == 3


def test_a_payloads_fields_are_read_only_and_its_object_is_the_games(world):
    keys = {"note": {"from_game": True}, "coin": {"from_game": True, "fields": ["worth"]}}
    mind = {"type": "keylock", "keys": {name: key | {"lasts": "forever"} for name, key in keys.items()}}
    keyed = animat.load(SCENARIO | {"templates": {"A": {"mind": mind}}})
    neuron = animat.keylock.neuron(keyed[1])
    neuron.add("coin", {"worth": 2})
    with pytest.raises(AnimatError, match=r"neuron\.add"):
        neuron.keys("coin")[0].payload["worth"] = 3
    neuron.add("note", world[1].traits["prices"])
    neuron.keys("note")[0].payload["a"].append(2)
    assert neuron.keys("note")[0].payload == {"a": [1, 2]}
    neuron.add("note", {"inbox": world[1].traits["inbox"]})
    keyed.save(saved := io.BytesIO())
    assert animat.keylock.neuron(animat.load(io.BytesIO(saved.getvalue()))[1]).keys("note")[-1].payload == {
        "inbox": [[1]]
    }
