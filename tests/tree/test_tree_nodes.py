"""What the nodes that py_trees lacks do, and the leaves."""

from collections import Counter

import pytest
from tree_worlds import LEAVES, alone, bot, history, members, note, refusal
from worlds import make

import animat
from animat import Vec, tree
from animat.core import jit

R, S, F = "running", "success", "failure"
FOX = {"F": {"template": "Fox", "at": [14, 10]}}


def acting(why):
    return " and ".join(why.acting)


def count(why):
    return why.blackboard["n"]


@pytest.mark.parametrize(
    ("root", "statuses"),
    [
        ({"wait": 0.05}, [R, R, R, S, R]),
        ({"timeout": {"ticks": 2}, "do": "idle"}, [R, R, F, R, R]),
        ({"timeout": 1, "do": {"wait": {"ticks": 1}}}, [R, S, R, S, R]),
        ({"delay": {"ticks": 2, "do": "fail"}}, [R, R, F, R, R]),
        ({"cooldown": {"ticks": 3}, "do": "succeed"}, [S, F, F, S, F]),
        ({"cooldown": {"ticks": 2}, "do": [{"wait": {"ticks": 1}}, "fail"]}, [R, F, F, R, F]),
        ({"repeat": "succeed"}, [R] * 5),
        ({"retry": 0, "do": "succeed"}, [F] * 5),
        (
            {"parallel": ["fail", {"wait": {"ticks": 1}}, "succeed"], "success": 2, "failure": 2},
            [R, S, R, S, R],
        ),
        ({"parallel": ["fail", "fail", "idle"], "success": 2, "failure": 3}, [F] * 5),
        ({"if": "alarmed", "do": "fail", "else": "idle"}, [R] * 5),
        ({"not": "hp >= 1"}, [F] * 5),
        ({"time": {"after": 12, "before": 1, "day": 4}}, [F, S, S, S, F]),
    ],
)
def test_statuses(root, statuses):
    assert history(alone(root), 5) == statuses


@pytest.mark.parametrize(
    ("kind", "stopper", "counts"),
    [
        ("sequence", "fail", [1, 2, 3]),
        ("sequence", "idle", [1, 1, 1]),
        ("reactive_sequence", "idle", [1, 2, 3]),
        ("sequence_with_memory", "fail", [1, 1, 1]),
        ("sequence_with_memory", "succeed", [1, 2, 3]),
        ("fallback_with_memory", "succeed", [1, 1, 1]),
        ("fallback_with_memory", "fail", [1, 2, 3]),
    ],
)
def test_what_is_done_again(kind, stopper, counts):
    first = {"force_failure": {"add": "n"}} if "fallback" in kind else {"add": "n"}
    assert history(alone({kind: [first, stopper]}), 3, count) == counts


def test_a_sequence_with_memory_resumes_after_a_halt():
    world = alone({"selector": ["alarmed == true", {"sequence_with_memory": [{"add": "n"}, "idle"]}]})
    for alarmed in (False, True, True, False):
        world["A"].set("alarmed", alarmed)
        world.step()
    assert (world.why("A").status, count(world.why("A"))) == (R, 1)


def test_a_loser_is_halted_once_and_its_walk_interrupted():
    patrol = {"on_halt": "count_halt", "do": [{"go_to": [30, 10]}]}
    for reaction, x in (("idle", 13), ({"go_to": "home"}, 9)):
        world = alone({"selector": [{"if": "alarmed", "do": reaction}, patrol]})
        outcomes = world.on("outcome")
        world.step(3)
        world["A"].set("alarmed", True)
        assert history(world, 4, lambda why: why.nodes[-1].status) == ["halted", "idle", "idle", "idle"]
        assert [each.status for each in outcomes] == ["interrupted"]
        assert (world["A"].get("halts"), world["A"].position) == (1, Vec(x, 10))


def test_random_choices_follow_the_weights_and_pass_over_failures():
    options = [{"weight": 3, "do": {"idle": {}, "name": "a"}}, {"idle": {}, "name": "b"}, "fail"]
    options.append({"weight": 0, "do": "idle"})
    world = make({"Bot": bot({"random": options})}, {"bots": {"template": "Bot", "count": 800}})
    world.step()
    first = [acting(world.why(each)) for each in members(world, "Bot")]
    assert Counter(first).keys() == {"a", "b"} and abs(first.count("a") - 600) < 45
    world.step(3)
    assert [acting(world.why(each)) for each in members(world, "Bot")[:50]] == first[:50]


def test_utility_changes_its_mind_only_past_its_commitment():
    options = [
        {"score": 9, "do": "fail"},
        {"score": "hp", "times": 2, "do": {"go_to": [39, 10]}},
        {"score": 3, "do": "idle"},
    ]
    world, choices = alone({"utility": options, "commitment": 1}), []
    for hp in (1, 1.9, 2.1, 1.1, 0.9):
        world["A"].set("hp", hp)
        world.step()
        choices.append(acting(world.why("A"))[:4])
    assert choices == ["idle", "idle", "go_t", "go_t", "idle"] and world["A"].position == Vec(12, 10)
    assert world.why("A").decided_by == "score 3: scored 3"


def test_walks_follow_each_other_with_no_tick_lost():
    world = alone(
        {"sequence": [{"go_to": [13, 10]}, {"walk": [13, 12]}, {"follow": "Fox"}, "idle"]}, population=FOX
    )
    places = history(world, 9, lambda why: why.position)
    assert places[2:5] == [Vec(13, 10), Vec(13, 11), Vec(13, 12)] and acting(world.why("A")) == "idle"
    assert (places[-1] - Vec(14, 10)).length <= world["A"].get("reach") + 1e-9


def test_flight_lasts_until_it_is_far_enough():
    world = alone({"sequence": ["fox_in_sight", {"flee": "Fox", "until": 7}, "idle"]}, population=FOX)
    world.step(6)
    assert world["A"].position == Vec(7, 10) and world.why("A").decided_by == "fox_in_sight: yes"
    assert history(alone({"sequence": ["fox_in_sight"]}), 1) == [F]


def test_it_fetches_eats_and_fails_where_the_body_does():
    root = [
        {"follow": "Berry"},
        {"pick_up": "Berry"},
        {"holding": "Berry", "into": "berry"},
        {"eat": "berry"},
    ]
    root += [{"not": {"eat": "Fox"}}, {"signal": "done", "value": "sustenance"}, "idle"]
    eater = bot(root) | {"capacity": 1, "needs": {"sustenance": {"value": 0.25, "decay": 0}}}
    berry = {"Berry": {"food": {"value": 0.5}, "bulk": 1}}
    world = alone(eater, berry, FOX | {"B": {"template": "Berry", "at": [10, 13]}})
    signals = world.on("signal")
    world.step(20)
    assert [(each.signal, each.value) for each in signals] == [("done", 0.75)]


def test_it_hears_a_call_and_goes_there():
    caller = bot([{"emit": "cry", "intensity": 30}, "idle"])
    root = {"sequence": [{"hear": "cry", "at": "spot"}, {"go_to": "spot"}, {"spawn": "Fox"}, "idle"]}
    listener = bot(root) | {"senses": {"hears": {"cry": 1}}}
    people = {"C": {"template": "Caller", "at": [15.5, 10.5]}}
    world = alone(listener, {"Caller": caller}, people, stimuli={"cry": {"type": "sound"}})
    world.step(12)
    assert [each.position for each in members(world, "Fox")] == [Vec(15.5, 10.5)]


@animat.action(reach=2)
def zap(me, other, power=1.0):
    me.traits.hp += power


def test_an_action_fails_out_of_reach_and_succeeds_within_it():
    root = {"sequence": [{"not": {"zap": "Fox"}}, {"follow": "Fox"}, {"zap": "Fox", "power": 5}, "idle"]}
    world = alone(root, population=FOX, behaviors=[zap])
    world.step(10)
    assert (world["A"].get("hp"), acting(world.why("A"))) == (6, "idle")


def test_checks_read_categories_globals_layers_and_functions():
    root = ["mood == angry", "mood != calm", "alert > 2", "grass < 1", {"check": "fox_in_sight"}]
    root += [{"need": {"of": "hp", "above": 0, "at_most": "alert"}}]
    template = bot(root) | {"traits": {"hp": 1, "mood": {"one_of": ["calm", "angry"], "value": "angry"}}}
    world = alone(template, population=FOX, globals={"alert": 3}, layers={"grass": 0.5})
    assert history(world, 1) == [S] and world.why("A").nodes[1].note == "now angry"
    world.globals["alert"] = 2
    assert history(world, 1) == [F] and world.why("A").decided_by == "alert > 2: no, now 2"


def test_subtrees_have_blackboards_of_their_own_but_for_what_is_remapped():
    look = tree.Tree("look", tree.sequence(tree.see("prey", into="it"), tree.leaf(note, "it", scale="zoom")))
    root = tree.sequence(
        tree.subtree(look, prey="Fox", zoom=3, place="far", times="total"),
        tree.subtree(look, prey="Fox", zoom="hp", times="{total}", name="again"),
    )
    watcher = tree.Tree("watcher", root, blackboard={"total": 10})
    world = alone(bot() | {"mind": "watcher"}, population=FOX, behaviors=[watcher])
    world.step()
    assert world.why("A").blackboard == {
        **{"total": 12, "far": Vec(42, 30), "look/it": "F", "look/seen": "F", "look/close": True},
        **{"again/it": "F", "again/place": Vec(14, 10), "again/seen": "F", "again/close": True},
    }


def test_an_entry_that_is_not_set_fails_the_leaf():
    root = {"fallback": [{"go_to": "spot"}, "walk", {"follow": "foe"}, {"set": {"spot": "home"}}]}
    world = alone(bot(root, blackboard={"spot": "vector", "foe": "entity"}))
    assert history(world, 2, acting) == ["set spot, value home", "go_to spot"]


def test_a_failure_names_the_line_of_the_leaf():
    world = alone({"sequence": ["fox_in_sight", {"note": "Fox"}]}, population=FOX)
    world["A"].set("hp", 0)
    line = note.code.co_firstlineno + 3
    assert f"tree_worlds.py:{line}: note failed for A on tick 1" in refusal(world.step)
    world["A"].set("hp", 1)
    assert history(world, 1) == [S]


def test_no_edit_of_shape_or_numbers_compiles():
    alone({"sequence": [{"walk": "home"}, {"flee": "Fox"}, "fox_in_sight", {"go_to": [1, 1]}]}).step()
    loaded = set(jit._loaded)
    alone({"selector": [{"cooldown": 3, "do": {"follow": "Fox"}}, {"chance": 0.2}, {"walk": [3, 4]}]}).step()
    assert set(jit._loaded) == loaded


def test_watching_changes_nothing_and_tells_the_story():
    root = {"sequence": [{"add": "n"}, {"walk": [12, 10]}, {"scripted": 1}, {"go_to": "home"}]}
    watched, plain = (
        make({"Bot": bot(root)}, {"A": {"template": "Bot", "at": [10, 10]}}, behaviors=LEAVES) for _ in "ab"
    )
    watched.watch("A")
    decisions = watched.on("decision")
    for world in (watched, plain):
        world.step()
    assert "me.go_to(spot)" in str(plain.why("A")) and watched.why("A").trace
    for world in (watched, plain):
        world.step(20)
    assert watched.digest() == plain.digest()
    assert next(iter(decisions)).text.endswith("chooses walk (12, 10)")


@pytest.mark.parametrize("patrol", [["stop", "idle"], "stop"])
def test_why_names_the_branch_that_took_over_and_not_the_one_before(patrol):
    world = alone({"selector": [{"if": "hp > 5", "do": {"face": [0, 1]}}, patrol]})
    world.step(2)
    world["A"].set("hp", 9)
    for _ in range(2):
        world.step()
        assert world.why("A").acting == ["face (0, 1)"]
