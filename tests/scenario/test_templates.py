import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from party import heroes, one_trait, party

import animat
from animat import AnimatError

SINGLES = st.one_of(
    st.integers(-(2**70), 2**70),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
    st.text(max_size=5),
    st.sampled_from(["$x", "$set", "nobody"]),
)
VALUES = st.recursive(
    SINGLES | st.sets(SINGLES, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(SINGLES, inner, max_size=3),
    max_leaves=5,
)


def typed(value):
    if isinstance(value, dict):
        return "dict", frozenset((typed(key), typed(item)) for key, item in value.items())
    if isinstance(value, list | set):
        return type(value).__name__, (tuple if isinstance(value, list) else frozenset)(map(typed, value))
    return type(value).__name__, value


def reloaded(world, **options):
    world.save(file := io.BytesIO())
    return animat.load(io.BytesIO(file.getvalue()), **options)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(VALUES)
def test_values_keep_their_types_through_snapshots_and_tables(value):
    world = one_trait({"type": "list", "value": []})
    empty = world.digest()
    world["T"].set("it", [value])
    twin = reloaded(world)
    assert typed(twin["T"].get("it")) == typed(twin.table()["it"].iloc[0]) == typed([value])
    assert twin.digest() == world.digest() != empty


def test_a_digest_tells_types_apart_but_not_the_order_of_keys():
    assert (
        len({one_trait({"type": "list", "value": [each]}).digest() for each in (1, 1.0, True, "1", [1], {1})})
        == 6
    )
    world = one_trait({"type": "dict", "value": {}})
    world["T"].set("it", {"b": {2: 1}, "a": 2})
    assert world.digest() == one_trait({"type": "dict", "value": {"a": 2, "b": {2: 1}}}).digest()


def test_what_is_returned_and_what_was_passed_stay_the_callers():
    world, mine = one_trait({"type": "list", "value": [[1]]}, 2), [[5]]
    world[1].get("it")[0].append(2)
    world[2].set("it", mine)
    mine[0].append(6)
    assert world.values("Thing", "it").tolist() == [[[1]], [[5]]]


@pytest.mark.parametrize(
    ("kind", "wrong"),
    [
        ("int", 1.5),
        ("int", True),
        ("bool", 1),
        ("str", 3),
        ("list", "a"),
        ("list", [object()]),
        ("list", [float("nan")]),
        ("set", [[1]]),
        ("dict", []),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(kind, wrong):
    with pytest.raises(AnimatError, match="it: "):
        one_trait({"type": kind}, 0).spawn("Thing", it=wrong)


def test_heirs_and_overrides_change_a_value_and_keep_its_type_and_limits():
    scenario = party({"Ann": {"template": "Giant"}, "Bob": {"template": "Titan"}})
    scenario["templates"] |= {
        "High": {"extends": "Score", "max": 30, "value": 20},
        "Giant": {
            "extends": "Hero",
            "traits": {"strength": 18, "job": "brute", "wits": {"template": "High"}},
        },
        "Titan": {"extends": "Giant", "traits": {"wits": {"dice": "1d2+28"}, "notes": None}},
    }
    world = animat.load(scenario, overrides={"templates.Giant.traits.gold": 7})
    assert [repr(world["Ann"].get(name)) for name in ("strength", "wits", "gold", "job")] == [
        "18",
        "20",
        "7",
        "'brute'",
    ]
    assert world["Bob"].get("wits") in (29, 30)
    assert "Score" not in world.templates
    with pytest.raises(AnimatError, match="has no 'notes'"):
        world["Bob"].get("notes")
    with pytest.raises(AnimatError, match="at most 18"):
        animat.load(scenario, overrides={"templates.Giant.traits.strength": 19})


@pytest.mark.parametrize("whole", [{"type": "int", "value": 3}, "2D6"])
def test_an_int_in_one_template_never_retypes_the_number_of_another(whole):
    templates = {"Cat": {"traits": {"fat": 1}}, "Dog": {"traits": {"fat": whole}}}
    with pytest.raises(AnimatError, match="whole number here, but a number in another template, Cat; give"):
        animat.load({"world": {"size": [9, 9]}, "templates": templates})


@pytest.mark.parametrize(("parent", "heir", "value"), [("2D6", 4, "4"), (1, {"dice": "4D1"}, "4.0")])
def test_an_heir_keeps_the_type_of_dice_or_of_a_plain_number(parent, heir, value):
    templates = {"Cat": {"traits": {"fat": parent}}, "Kit": {"extends": "Cat", "traits": {"fat": heir}}}
    assert (
        repr(animat.load({"world": {"size": [9, 9]}, "templates": templates}).spawn("Kit").get("fat"))
        == value
    )


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ({"object_state": "Score"}, "Score is not a template of the kind object_state"),
        ({"traits": {"a": {"template": "Scor"}}}, "did you mean 'Score'"),
        ({"kind": "object_state", "object_state": "Odd"}, "a cycle"),
        ({"kind": "agnet"}, "did you mean 'agent'"),
        ({"kind": "characteristic", "tpye": "int"}, "did you mean 'type'"),
        ({"traits": {"a": {"initializer": "scor"}}}, "did you mean 'score'"),
        ({"traits": {"a": [1, 2, 3, 4]}}, "type: list"),
        ({"contents": ["Swrod"]}, "did you mean 'Sword'"),
        ({"initializer": "roll"}, "Odd has no 'job'"),
    ],
)
def test_a_faulty_template_is_refused_even_if_unused(template, message):
    scenario = party()
    scenario["templates"]["Odd"] = template
    with pytest.raises(AnimatError, match=rf"templates\.Odd.*{message}"):
        animat.load(scenario)


def test_a_state_templates_objects_come_first_and_can_be_overridden():
    scenario = party({"Bob": {"template": "Potion"}, "blade": {"at": [1, 2]}}, template="Armory")
    scenario["templates"] |= {
        "Room": {
            "kind": "state",
            "extends": "DefaultStateTemplate",
            "ticks": 7,
            "population": {"blade": {"template": "Sword"}},
        },
        "Armory": {"extends": "Room", "population": {"cures": {"template": "Potion", "count": 1}}},
    }
    world = animat.load(scenario, overrides={"population.cures.count": 2})
    assert [each.name for each in world] == ["blade", "Potion#2", "Potion#3", "Bob"]
    assert (world["blade"].position[:2], world.ticks) == ((1, 2), 7)


def test_the_system_state_has_the_system_object():
    world = animat.load({"world": {"size": [5, 5]}, "template": "SystemStateTemplate"})
    assert (world["system"].template, world["system"].get("AgentOrder")) == ("SystemObjectTemplate", [])


def test_templates_written_in_place_are_shared_when_equal():
    lucky = {"extends": "Sword", "traits": {"luck": {"type": "int"}}}
    world = animat.load(
        party({name: {"template": lucky, "traits": {"luck": n}} for n, name in enumerate("ab")})
    )
    assert (world["b"].template, world.values("Sword", "luck").tolist()) == ("Sword+luck", [0, 1])


def test_contents_need_no_bulk_or_capacity_of_their_own():
    scenario = {"world": {"size": [5, 5]}, "templates": {"Box": {}, "Key": {}}}
    world = animat.load(
        scenario
        | {
            "population": {
                "box": {"template": "Box", "contents": ["Key"]},
                "spare": {"template": "Key", "inside": "box"},
            }
        }
    )
    assert len(world["box"].contents) == 2


def test_a_written_state_is_checked():
    with pytest.raises(AnimatError, match=r"Ann\.state: it says run, but it is in init"):
        heroes("Ann", initializer="interview", state="run")


@animat.behavior(compiled=False)
def gossip(me):
    for other in me.seen("Gossip"):
        me.traits.known |= other.traits.known
    me.traits.log.append(list(me.traits.known))
    if me.traits.title == "careless":
        me.traits.log.append(object())
    elif me.traits.title == "parent":
        me.traits.title = "done"
        me.reproduce()


def gossips(**titles):
    traits = {"known": {"type": "set"}, "log": [], "title": "nobody in particular"}
    population = {
        name: {
            "template": "Gossip",
            "at": [at, 0],
            "traits": {"known": [name], "title": titles.get(name, "")},
        }
        for at, name in enumerate("abc")
    }
    templates = {"Gossip": {"senses": {"sight": 1.5}, "mind": "gossip", "traits": traits}}
    return animat.load(
        {"world": {"size": [9, 9]}, "templates": templates, "population": population}, behaviors=[gossip]
    )


def test_uncompiled_behaviors_change_collections_and_see_others_as_the_phase_began():
    world = gossips()
    world.step(2)
    assert world["c"].get("log") == [["b", "c"], ["a", "b", "c"]]
    assert type(world["c"].get("known")) is set


def test_a_child_inherits_text_and_collections():
    world = gossips(a="parent")
    world.step()
    assert (world[4].get("title"), world[4].get("known")) == ("done", {"a", "b"})


def test_a_spoiled_collection_keeps_its_value():
    world = gossips(b="careless")
    with pytest.raises(AnimatError, match="spoiled a trait of b: log"):
        world.step()
    assert (world["b"].get("log"), len(world["a"].get("log"))) == ([], 1)


@animat.behavior
def counting(me):
    for _ in range(me.traits.step):
        me.traits.total += 1
    me.reproduce()


def test_compiled_behaviors_read_ints_which_mutate_as_ints(caplog):
    cell = {
        "mind": "counting",
        "mutation": {"step": 2},
        "traits": {"step": {"type": "int", "value": 3, "min": 1}, "total": {"type": "int", "value": 0}},
    }
    world = animat.load(
        {"world": {"size": [9, 9]}, "templates": {"Cell": cell}, "population": {"a": {"template": "Cell"}}},
        behaviors=[counting],
    )
    world.step(6)
    steps = world._state.own[
        : world.count(), world._state.trait_slot[world._engine.model.trait("step").index]
    ]
    assert (world["a"].get("total"), steps.min(), set(steps % 1), len(set(steps)) > 3) == (18, 1, {0}, True)
    assert "uncompiled" not in caplog.text


def test_names_that_are_also_words_of_initializers_still_merge(tmp_path):
    base = {
        "params": {"dice": 1},
        "templates": {"A": {"traits": {"choice": 1, "value": {"initializer": "dice"}}}},
        "initializers": {"dice": {"dice": "1d1+4"}},
    }
    (tmp_path / "template.json").write_text(json.dumps(base))
    over = {
        "world": {"size": [5, 5]},
        "params": {"b": 2},
        "initializers": {"other": {"traits": {"unused": 2}}},
        "templates": {"A": {"traits": {"b": "$dice"}}},
        "population": {"a": {"template": "A"}},
    }
    (tmp_path / "s.json").write_text(json.dumps(over))
    a = animat.load(tmp_path / "s.json")["a"]
    assert [a.get(name) for name in ("choice", "value", "b")] == [1, 5, 1]


def test_only_a_template_of_an_entity_can_be_in_the_population():
    with pytest.raises(AnimatError, match=r"^[^\n]*Abilities is a template of the kind object_state[^\n]*$"):
        animat.load(party({"a": {"template": "Abilities"}}))


def test_a_spawn_on_the_timeline_is_checked_at_once():
    with pytest.raises(AnimatError, match=r"timeline\.0: .*'job' has neither"):
        animat.load(party(timeline=[{"tick": 5, "spawn": "Hero", "traits": {"strength": 9}}]))


def test_agent_order_makes_a_world_take_turns_and_shows_their_order():
    population = {name: {"template": "Ant"} for name in "abc"}
    templates = {"Ant": {"mind": "external"}}
    scenario = {"world": {"size": [5, 5]}, "template": "SystemStateTemplate", "templates": templates}
    world = animat.load(scenario | {"population": population})
    world.remove("b")
    assert world["system"].get("AgentOrder") == [each.name for each in world.turns.order] == ["a", "c"]
    templates["SystemObjectTemplate"] = {
        "traits": {"AgentOrder": {"template": "AgentOrder", "value": ["c", "b", "a"]}}
    }
    assert animat.load(scenario | {"population": population})["system"].get("AgentOrder") == ["c", "b", "a"]


def test_measured_tables_keep_ints_and_show_collections_as_json():
    world = heroes("Ann", initializer="veteran", traits={"notes": [1, "a"], "strength": 9, "job": "cook"})
    world.run(1, tables={"all": {"rows": "Hero"}})
    row = world.measured.tables["all"].iloc[-1]
    assert (str(row.strength), row.job, row.notes) == ("9", "cook", '[1, "a"]')
    with pytest.raises(AnimatError, match="job is not a number"):
        world.run(1, measure={"jobs": {"mean": "job", "of": "Hero"}})
