import io
import json
import sys

import pytest
from party import held, heroes, one_trait, party

import animat
from animat import AnimatError, OpenQuestions
from animat.cli.asking import TerminalAnswering
from animat.features.questions.outline import outline

SHOPPER = {"initializer": ["roll", "shop"]}


def ids(world):
    return [each.id for each in world.questions]


def refused(world, question, value, message):
    before = world.digest(), world.questions
    with pytest.raises(AnimatError, match=message):
        world.answer(question, value)
    assert (world.digest(), world.questions) == before


def test_a_world_with_questions_lists_them_and_refuses_to_step():
    world = heroes("Ann", initializer="interview")
    assert (world.state, world["Ann"].state, world["Ann"].get("strength")) == ("init", "init", None)
    with pytest.raises(
        OpenQuestions, match=r"(?s)Ann\.job: Which job, Ann\?.*Ann\.strength.*3D6, from 3 to 18"
    ):
        world.step()
    assert "It waits for an answer to Ann.job." in str(world.why("Ann"))
    for wrong, message in [
        (19, "at most 18"),
        (2, "at least 3"),
        (9.5, "whole"),
        ("9", "number"),
        (True, "number"),
        (None, "number"),
    ]:
        refused(world, "Ann.strength", wrong, message)
    refused(world, "Ann.job", "cook", "unknown option")
    refused(world, "Ann.strenght", 9, "did you mean 'Ann.strength'")
    world.answer("Ann.strength", 12)
    refused(world, "Ann.strength", 9, "is not open")
    world.answer("Ann.job", "mage")
    world.step()
    assert (world.tick, world.state, world["Ann"].get("strength"), world["Ann"].get("job")) == (
        1,
        "run",
        12,
        "mage",
    )


@pytest.mark.parametrize(
    ("kind", "text", "value", "wrong"),
    [
        ("int", " 7 ", 7, "7.5"),
        ("float", "1e-4", 0.0001, "nan"),
        ("bool", "No", False, "maybe"),
        ("str", "007", "007", None),
        ("str", "$gold", "$gold", None),
        ("list", "1, 2.5, rope", [1, 2.5, "rope"], "[1,"),
        ("set", '["a", "b"]', {"a", "b"}, "[[1]]"),
        ("dict", '{"a": [1]}', {"a": [1]}, "a"),
    ],
)
def test_a_typed_value_is_asked_for_and_read_from_text(kind, text, value, wrong):
    world = one_trait({"type": kind, "ask": True})
    (question,) = world.questions
    assert json.loads(json.dumps(question.as_dict()))["type"] == kind
    if wrong:
        with pytest.raises(AnimatError, match=r"T\.it"):
            world.answer(question, question.parse(wrong))
    world.answer(question, question.parse(text))
    assert (world["T"].get("it"), type(world["T"].get("it"))) == (value, type(value))


def test_asking_the_engine_to_roll_gives_the_automatic_draw():
    world = heroes("Ann", initializer="interview")
    world.answer("Ann.strength", "roll")
    assert world["Ann"].get("strength") == heroes("Ann", initializer="roll")["Ann"].get("strength")


def test_a_shared_choice_hides_what_others_have():
    world = heroes("Ann", "Bob", initializer="interview", traits={"strength": 9})
    world.answer("Bob.job", "mage")
    assert world.questions[0].options == ["thief", "knight"]
    refused(world, "Ann.job", "mage", "mage is taken")
    world.spawn("Hero", name="Cy", strength=9, job="thief")
    assert world.questions[0].options == ["knight"]
    with pytest.raises(AnimatError, match="1 options left, and 2 must choose"):
        world.spawn("Hero", initializer="interview")
    world.remove("Bob")
    assert world.questions[0].options == ["mage", "knight"]
    with pytest.raises(AnimatError, match="3 options left, and 4 must choose"):
        heroes(*"ABCD", initializer="interview")


def test_an_object_states_question_asks_for_all_but_the_fixed():
    world = heroes(
        "Ann", initializer={"ask": True, "use": "roll", "traits": {"gold": 7, "speed": {"uniform": [1, 2]}}}
    )
    kinds = [(each.trait, each.kind, each.min, each.max) for each in world.questions]
    assert kinds == [("job", "choice", None, None), ("speed", "value", 1, 2), ("strength", "dice", 3, 18)]
    assert world["Ann"].get("gold") == 7


def test_picking_an_option_may_open_more_questions():
    options = {
        "mage": {"traits": {"strength": 4}},
        "knight": {"traits": {"strength": {"ask": True}}, "contents": "kit"},
    }
    world = heroes(
        "Ann", "Bob", initializer={"ask": "Class?", "pick": options, "into": "job", "shared": True}
    )
    world.answer("Ann.job", "knight")
    assert ids(world) == ["Ann.strength", "Bob.job"]
    assert (world["Ann"].get("job"), held(world["Ann"])[0], world.questions[1].options) == (
        "knight",
        "Sword",
        ["mage"],
    )
    world.answer_defaults()
    assert (world.state, world["Bob"].get("strength")) == ("run", 4)
    with pytest.raises(AnimatError, match="'strength' has neither"):
        heroes("Ann", initializer={"ask": True, "pick": {**options, "monk": {}}, "into": "job"})


def test_buying_keeps_to_the_budget_and_the_room_and_pays():
    world = heroes("Ann", **SHOPPER)
    (shop,) = world.questions
    assert (shop.kind, shop.prices, shop.budget, shop.room) == ("buy", {"Potion": 5, "Sword": 30}, 50, 10)
    refused(world, shop, ["Sword", "Sword"], "costs 60, and the budget is 50")
    refused(world, shop, ["Pack"], "unknown option")
    refused(world, shop, 3, "expected a list")
    world["Ann"].set("gold", 500)
    refused(world, shop, ["Sword"] * 4, "no room")
    world.answer(shop, shop.parse("sword, 2 Potion"))
    assert (held(world["Ann"]), world["Ann"].get("gold"), world.state) == (
        ["Potion", "Potion", "Sword"],
        460,
        "run",
    )


def test_a_pack_is_paid_for_by_its_holder_once_the_gold_is_known():
    asks_gold = {"traits": {"gold": {"ask": True}}}
    world = heroes(
        "Ann",
        initializer=["roll", asks_gold],
        contents=[{"template": "Pack", "name": "pack", "initializer": "shop"}],
    )
    assert ids(world) == ["Ann.gold"]
    refused(world, "pack.contents", [], "'gold' must be given first")
    world.answer("Ann.gold", 12)
    assert (ids(world), world["Ann"].state) == (["pack.contents"], "init")
    world.answer("pack.contents", ["Potion"])
    assert (world["Ann"].get("gold"), world["Ann"].state) == (7, "run")


def test_prices_add_up_as_decimals():
    world = heroes("Ann", initializer=["roll", {"ask": True, "offer": {"Potion": 0.1}, "budget": 0.3}])
    world.answer("Ann.contents", ["Potion"] * 3)
    assert len(world["Ann"].contents) == 3


def test_an_offer_without_prices_gives_any_or_all():
    world = heroes("Ann", "Bob", initializer=["roll", {"ask": True, "offer": ["Sword", "Potion"]}])
    refused(world, "Ann.contents", ["Sword", "Sword"], "only 1 of Sword")
    world.answer("Ann.contents", "all")
    world.answer("Bob.contents", [])
    assert (held(world["Ann"]), held(world["Bob"])) == (["Sword", "Potion"], [])


def test_a_newcomer_with_questions_pauses_the_world_before_it_acts():
    timeline = [
        {"tick": 3, "spawn": "Hero", "name": "Cy", "initializer": "interview"},
        {"tick": 3, "who": "Cy", "set": {"gold": 1}},
    ]
    world = animat.load(party(timeline=timeline))
    with pytest.raises(OpenQuestions) as stop:
        world.step(10)
    assert (world.tick, len(stop.value.questions), world["Cy"].get("gold")) == (3, 2, 1)
    world.remove("Cy")
    world.step()
    assert world.state == "run"


def test_questions_survive_snapshots_and_answers_are_replayed(tmp_path):
    world = heroes("Ann", "Bob", initializer=["interview", "shop"])
    recording = world.record(tmp_path / "run")
    world.answer("Ann.job", "thief")
    world.save(tmp_path / "init.animat")
    twin = animat.load(tmp_path / "init.animat")
    assert (twin.digest(), twin.questions) == (world.digest(), world.questions)
    for each in (world, twin):
        each.answer("Bob.contents", ["Sword"])
        each.answer_defaults()
        each.step(2)
        each.initializer({"traits": {"notes": {"fixed": [{1: {"a"}}]}}, "contents": "kit"}).apply("Ann")
        each.step(2)
    recording.close()
    assert twin.digest() == world.digest() == animat.replay(tmp_path / "run").seek(4).digest()


def test_an_outline_has_what_is_given_and_what_is_asked():
    world = heroes("Ann", initializer=["interview", "shop"], traits={"strength": 9})
    (ann,) = outline(world._engine)
    assert (ann["state"], ann["initializers"]) == ("init", ["shop"])
    assert ann["traits"]["job"] == {"type": "str", "value": None, "state": "init", "initializer": "job"}
    assert ann["traits"]["strength"] == {"type": "int", "value": 9, "state": "run", "initializer": None}


def test_too_many_questions_are_refused():
    with pytest.raises(AnimatError, match="more than 10,000 questions"):
        one_trait({"type": "int", "ask": True}, 10**6)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_terminal_asks_again_after_a_wrong_answer(monkeypatch, capsys):
    world = heroes("Ann", initializer=["interview", "shop"])
    monkeypatch.setattr(sys, "stdin", Terminal("99\n11\n\n"))
    TerminalAnswering(["Ann.job = Knight"]).settle(world)
    assert (world["Ann"].get("job"), world["Ann"].get("strength"), world.state) == ("knight", 11, "run")
    assert "at most 18" in capsys.readouterr().err


@pytest.mark.parametrize("stdin", [io.StringIO("mage\n"), Terminal("")])
def test_with_nobody_to_ask_the_command_fails_with_the_list(monkeypatch, stdin):
    monkeypatch.setattr(sys, "stdin", stdin)
    with pytest.raises(OpenQuestions, match=r"(?s)--answer.*Ann\.job.*Ann\.strength"):
        TerminalAnswering().settle(heroes("Ann", initializer="interview"))


def test_a_misspelled_answer_is_not_lost_among_the_defaults():
    with pytest.raises(AnimatError, match=r"did you mean 'Ann\.strength'"):
        TerminalAnswering(["Ann.strenght=9"], defaults=True).settle(heroes("Ann", initializer="interview"))
