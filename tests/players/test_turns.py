import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import make, reloaded, shuffle_rows, thinker

import animat
from animat import Action, AnimatError


@animat.behavior(compiled=False)
def speak(me):
    me.signal("turn")


@animat.behavior(compiled=False)
def copy_leader(me):
    leader = me.nearest("Hero")
    me.traits.saw = leader.position.x
    me.traits.heard += me.hear("call") is not None
    me.emit("call", 30)


TEMPLATES = {
    "Hero": {"speed": 1, "mind": "external", "traits": {"initiative": 0}},
    "Npc": {"speed": 1, "mind": "speak", "traits": {"initiative": 0}},
    "Rock": {},
}


def game(*names, **turns):
    population = {name: {"template": "Hero" if name.istitle() else "Npc", "at": [5, 5]} for name in names}
    return make(TEMPLATES, population | {"rock": {"template": "Rock"}}, behaviors=[speak], turns=turns)


def names(entities):
    return "".join(each.name for each in entities)


@given(st.lists(st.tuples(st.sampled_from(["play", "play", "join", "die", "save"]), st.integers(0, 9))))
def test_the_order_is_a_circular_list_whose_head_survives_joining_and_dying(script):
    world = game(*"abc")
    order, due = [1, 2, 3], []
    for what, number in script:
        if what == "play":
            due, played = due or list(order), []
            with_signals = world.on("signal", lambda event, played=played: played.append(event.id))
            world.turns.play()
            with_signals.cancel()
            assert played == due[:1]
            due = due[1:]
        elif what == "join":
            order.append(world.spawn("Npc").id)
        elif what == "die" and order:
            world.remove(victim := order.pop(number % len(order)))
            if due == [victim]:
                world.step()
            due = [each for each in due if each != victim]
        elif what == "save":
            twin = reloaded(world, behaviors=[speak])
            shuffle_rows(twin, np.random.default_rng(number))
            assert twin.digest() == world.digest()
            world = twin
        at = order.index(due[0]) if due else 0
        assert [each.id for each in world.turns] == order[at:] + order[:at]
        assert world.turns.midway == bool(due)


def test_a_turn_waits_for_its_player():
    world = game(*"aBcD")
    spoken, turns = world.on("signal"), world.turns
    assert turns.waiting is None
    world.step(10)
    assert (world.tick, turns.waiting.name, names(spoken), names(turns)) == (0, "B", "a", "BcDa")
    before = world.digest()
    with pytest.raises(AnimatError, match="it is B's turn"):
        world.step()
    assert world.digest() == before
    world["D"].intend("go_to", place=(8, 5))
    world["B"].intend([Action("move", step=(0, 1))] * 2)
    assert world.run(10).index.tolist() == [0, 1, 2]
    assert (world.tick, turns.waiting.name, names(spoken)) == (2, "B", "caca")
    assert world["B"].position[:2] == (5, 7) and world["D"].position[:2] == (7, 5)
    world.remove("B")
    world.step()
    assert world.tick == 3 and world["D"].outcome.done


def test_only_the_head_acts():
    world = game(*"AB", wait=False)
    world.intend(world.ids("Hero"), "move", step=(1, 0))
    world.turns.play()
    assert world.positions("Hero")[:, 0].tolist() == [6, 5]
    world.step(3)
    assert world.positions("Hero")[:, 0].tolist() == [6, 6] and world.tick == 3


def test_an_npc_that_is_taken_over_is_waited_for():
    world = game(*"ab")
    world["b"].take_over()
    world.step()
    assert world.turns.waiting.name == "b"
    world["b"].hand_back()
    world.step(2)
    assert world.tick == 2


def test_the_order_can_be_given_set_or_sorted():
    world = game(*"abc", order=["c"])
    assert names(world.turns) == "cab"
    spoken, before = world.on("signal"), world.digest()
    world.turns.order = ["b"]
    assert world.digest() != before
    world.turns.play()
    world.turns.order = ["a", "b", "c"]
    world.step()
    assert names(spoken) == "bac"
    for wrong, complaint in [(["rock"], "takes no turns"), (["a", "a"], "twice"), ("ab", "a list")]:
        with pytest.raises(AnimatError, match=complaint):
            world.turns.order = wrong
    world = game(*"abc", by="initiative")
    world["b"].set("initiative", 3)
    world["a"].set("initiative", -1)
    assert names(world.turns) == "bca"
    for turns, complaint in [({"by": "inititive"}, "turns.by"), ({"who": "Npk"}, "turns.who")]:
        with pytest.raises(AnimatError, match=complaint):
            game("a", **turns)
    with pytest.raises(AnimatError, match=r"turns.order.*unknown entity"):
        game("a", order=["z"])


def test_each_sees_the_turns_before_its_own_and_hears_the_last_round_across_a_save():
    watcher = {"senses": {"sight": 50, "hears": {"call": 1}}, "traits": {"saw": 0, "heard": 0}}
    templates = {"Hero": TEMPLATES["Hero"], "Npc": watcher | {"mind": "copy_leader"}}
    kinds = {"early": "Npc", "Ann": "Hero", "late": "Npc"}
    population = {name: {"template": kind, "at": [5, 5]} for name, kind in kinds.items()}
    world = make(templates, population, behaviors=[copy_leader], turns={}, stimuli={"call": "sound"})
    for _ in range(2):
        world.step()
        world = reloaded(world, behaviors=[copy_leader])
        world["Ann"].intend("move", step=(1, 0))
        world.step()
    assert world.values("Npc", "saw").tolist() == [6, 7]
    assert world.values("Npc", "heard").tolist() == [1, 1]


def test_those_who_take_no_turns_act_once_a_round():
    templates = TEMPLATES | {"Deer": thinker(("Berry", "edible")), "Berry": {"food": {}}}
    population = {name: {"template": "Npc"} for name in "abc"}
    population |= {"Doe": {"template": "Deer", "at": [5, 5]}, "berry": {"template": "Berry", "at": [15, 5]}}
    places = []
    for turns in (None, {}, {"who": "Npc"}):
        world = make(templates, population, behaviors=[speak], turns=turns)
        world.step(6)
        places.append(world["Doe"].position)
    assert places[0] == places[1] == places[2] and places[0].x > 8 and names(world.turns) == "abc"


def test_every_kind_of_mind_takes_turns_alike_on_any_number_of_threads():
    worlds = [animat.load("three_minds", overrides={"turns": {}}, threads=threads) for threads in (1, 2)]
    while worlds[0].tick < 3:
        world, head, before = worlds[0], worlds[0].turns.head, worlds[0].positions()
        world.turns.play()
        assert set(world.ids()[(world.positions() != before).any(axis=1)]) <= {
            each.id for each in (head, *head.contents)
        }
    worlds[1].step(3)
    assert worlds[0].digest() == worlds[1].digest()


def test_a_recording_replays_inputs_given_between_turns(tmp_path):
    world, digests = game(*"aBcD"), {}
    world.step()
    with world.record(tmp_path, every=2):
        while world.tick < 5:
            if waiting := world.turns.waiting:
                waiting.intend(Action("move", step=(1, world.tick)))
            world["D"].place(world["B"].position)
            world.turns.play()
            if not world.turns.midway:
                world["D"].place(world["B"].position)
                digests[world.tick] = world.digest()
        world.step()
    past = animat.replay(tmp_path, behaviors=[speak])
    assert all(past.seek(tick).digest() == digests[tick] for tick in (3, 4, 1, 5, 2))
    assert past.seek(6).digest() == past.seek(6).digest() == world.digest()
    assert animat.load(tmp_path, behaviors=[speak]).digest() == world.digest()


@pytest.mark.parametrize("closed", [False, True])
def test_a_replay_stops_at_the_turn_where_its_run_was_left(closed, tmp_path):
    world = game(*"abcd")
    recording = world.record(tmp_path)
    world.step(2)
    whole_round = world.digest()
    world.turns.play()
    if closed:
        recording.close()
    past = recording.replay()
    for tick, digest in [(2, whole_round), (3, world.digest()), (3, world.digest()), (2, whole_round)]:
        assert past.seek(tick).digest() == digest
    with pytest.raises(AnimatError, match="ends on tick 2"):
        past.seek(3).step()
    recording.close()


def test_a_given_order_takes_the_place_of_one_shuffle():
    def play(world):
        played, tick = "", world.tick
        while world.tick == tick:
            played += world.turns.waiting.name
            world.turns.waiting.intend("move", step=(0, 1))
            world.step()
        return played

    world, plain = game(*"ABCDEFG", shuffle=True, order=[*"GFE"]), game(*"ABCDEFG", shuffle=True)
    assert play(world).startswith("GFE") and not play(plain).startswith("GFE")
    assert play(world) == play(plain)
    world.turns.order = [*"BADCFEG"]
    assert play(reloaded(world, behaviors=[speak])) == play(world) == "BADCFEG" != play(plain)
    assert play(world) == play(plain)
