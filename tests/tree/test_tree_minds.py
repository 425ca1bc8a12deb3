"""Trees with other minds, and in saves."""

import pytest
from tree_worlds import LEAVES, alone, bot, history, members, refusal
from worlds import make, reloaded

import animat
from animat import Vec

FORAGER = {"type": "deliberative", "beliefs": [{"about": "Bush", "that": "edible"}]}
BUSH = {"Bush": {"food": {"value": 0.5}}}, {"B": {"template": "Bush", "at": [20, 10]}}
HUNGRY = {"needs": {"sustenance": {"value": 0.3}}}


def guard(mind):
    return {"selector": [{"if": "alarmed", "do": {"go_to": "home"}}, {"mind": mind}]}


def in_net(mind):
    modules = {"think": {"mind": mind}, "act": "Act"}
    layer = {"modules": modules, "wires": [{"from": "think", "to": "act"}]}
    return {"type": "subsumption", "layers": {"plan": layer}}


KEYLOCK = {
    "type": "keylock",
    "executables": {
        "nose": {"sensor": "sight", "of": "Bush", "makes": "food"},
        "graze": {"action": "eat", "of": "food", "when": "food"},
    },
}


@pytest.mark.parametrize(
    "mind",
    [
        {"type": "tree", "root": guard("forager")},
        {"type": "tree", "root": guard(KEYLOCK)},
        {"type": "tree", "root": guard(in_net(FORAGER))},
        in_net({"type": "tree", "root": guard(FORAGER)}),
        in_net(
            {
                "type": "tree",
                "root": {"selector": [{"if": "alarmed", "do": {"go_to": "home"}}, {"eat": "Bush"}]},
            }
        ),
    ],
    ids=["deliberative", "keylock", "net in tree", "all three", "tree in net"],
)
def test_a_tree_hands_a_creature_over_and_takes_it_back(mind):
    world = alone(bot() | HUNGRY | {"mind": mind}, *BUSH, minds={"forager": FORAGER})
    meals = world.on("meal")
    world.step(4)
    assert (x := world["A"].position.x) >= 13
    world["A"].set("alarmed", True)
    world.step(3)
    assert world["A"].position == Vec(x - 3, 10) and not world["A"].taken_over
    twin = reloaded(world, behaviors=LEAVES)
    for each in (world, twin):
        each["A"].set("alarmed", False)
        each.step(10)
    assert len(list(meals)) >= 1 and twin.digest() == world.digest()


def test_a_mind_does_nothing_until_it_is_handed_the_creature():
    world = alone({"selector": [{"if": "alarmed", "do": {"mind": "count_halt"}}, "idle"]})
    for alarmed in (False, True, True, False, False):
        world["A"].set("alarmed", alarmed)
        world.step()
    assert world["A"].get("halts") == 2


def test_an_order_is_not_taken_for_the_end_of_a_walk():
    world = alone({"sequence": [{"go_to": [20, 10]}, "idle"]})
    world.step(2)
    world["A"].go_to((10, 10))
    world.step(14)
    assert world["A"].position == Vec(20, 10)


def test_a_creature_has_one_mind_of_a_type():
    assert "one tree" in refusal(alone, guard({"type": "tree", "root": "idle"}))
    two = {"selector": [{"mind": "deliberative"}, {"mind": FORAGER}]}
    assert "one deliberative mind" in refusal(alone, two, *BUSH)


ROUND = [{"add": "n"}, {"go_to": [12, 10]}, {"wait": {"ticks": 4}}, {"go_to": [12, 30]}, "idle"]


def edited(world, root, **mind):
    return reloaded(world, behaviors=LEAVES, overrides={"templates.Bot.mind": bot(root, **mind)["mind"]})


@pytest.mark.parametrize("ticks", [1, 4, 9])
def test_a_save_in_mid_branch_carries_on(ticks):
    world = alone({"sequence": ROUND})
    world.step(ticks)
    around = {"selector": [{"if": "alarmed", "do": "idle"}, {"timeout": 9, "do": [{"add": "m"}, *ROUND]}]}
    same, changed = reloaded(world, behaviors=LEAVES), edited(world, around, blackboard={"m": 7})
    places = [history(each, 12, lambda why: why.position) for each in (world, same, changed)]
    assert places[0] == places[1] == places[2] and same.digest() == world.digest()
    assert changed.why("A").blackboard == {"m": 7, "n": 1}


def test_an_edited_number_applies_to_a_running_node():
    world = alone({"sequence": ROUND})
    world.step(4)
    world = edited(world, {"sequence": [*ROUND[:2], {"wait": {"ticks": 8}}, *ROUND[3:]]})
    assert history(world, 8, lambda why: why.position.y)[5:] == [10, 11, 12]


def test_a_patch_renumbers_a_category_on_the_blackboard():
    def moody(*moods):
        root = [
            {"set": {"was": "mood"}},
            {"set": {"copy": "was"}},
            {"wait": {"ticks": 3}},
            "copy == mood",
            "idle",
        ]
        return bot(root) | {"traits": {"mood": {"one_of": moods, "value": moods[-1]}}}

    world = alone(moody("calm", "angry"))
    world.step()
    choices = {"templates.Bot.traits.mood.one_of": ["asleep", "calm", "bored", "angry"]}
    changed = world.patched(overrides=choices)
    assert changed.why("A").blackboard == {"was": 3, "copy": 3}
    assert history(changed, 5) == history(world, 5) == ["running"] * 5
    world["A"].set("mood", "calm")
    with pytest.raises(animat.PatchRefused) as refused:
        world.patched(overrides={"templates.Bot.traits.mood": {"one_of": ["calm"], "value": "calm"}})
    assert refused.value.losses == {
        "traits.mood.angry": "it is gone, and is named in 2 memories, beliefs or such"
    }


def test_a_walk_whose_leaf_was_deleted_is_interrupted():
    world = alone({"sequence": ROUND})
    world.step(9)
    place, world = world["A"].position, edited(world, {"sequence": [*ROUND[:3], "idle"]})
    world.step(3)
    assert (world["A"].position, world.why("A").blackboard) == (place, {"n": 1})


def test_an_heir_replaces_a_root_or_a_subtree_whole():
    parent = bot({"sequence": ["rest"]}, subtrees={"rest": {"repeat": "succeed"}})
    for mind in ({"root": {"fallback": ["fail"]}}, {"subtrees": {"rest": {"not": "succeed"}}}):
        heir = {"speed": 1, "extends": "Parent", "mind": mind}
        assert history(alone(heir, {"Parent": parent}), 1) == ["failure"]


def test_newborns_start_their_own_trees():
    world = alone(bot([{"add": "n"}, {"wait": {"ticks": 2}}, "reproduce", "idle"], blackboard={"n": 5}))
    world.step(8)
    assert [world.why(each).blackboard["n"] for each in members(world, "Bot")] == [6, 6, 6]


def test_the_guards_of_the_heist_lock_thieves_up():
    world = animat.load("heist_tree")
    world.step(2000)
    assert any(cell.contents for cell in members(world, "Cell"))


@animat.behavior(compiled=False)
def count_the_taken(me):
    me.traits.count = 1 + sum(other.taken_over for other in me.all())


def test_those_that_a_tree_keeps_from_a_mind_are_not_taken_over():
    root = guard({"type": "behavior", "run": "count_the_taken"})
    template = {"speed": 1, "traits": {"alarmed": False, "home": [1, 1], "count": 0}}
    kept = {"template": "Bot", "traits": {"alarmed": True}}
    templates = {"Bot": template | {"mind": {"type": "tree", "root": root}}}
    world = make(templates, {"A": {"template": "Bot"}, "B": kept}, behaviors=[count_the_taken])
    world.step()
    assert [world[name].get("count") for name in "AB"] == [1, 0]
