from collections import Counter
from itertools import product

import numpy as np
import pytest
from party import held, heroes, one_trait, party
from scipy import stats

import animat
from animat import AnimatError

N = 20_000


def assert_follows(values, odds):
    counts, total = Counter(values.tolist()), sum(odds.values())
    assert counts.keys() <= odds.keys()
    assert (
        stats.chisquare(
            [counts[key] for key in odds], [len(values) * each / total for each in odds.values()]
        ).pvalue
        > 1e-4
    )


@pytest.mark.parametrize(
    ("dice", "sides", "total"),
    [
        ("2D6+3", [6, 6], lambda d: sum(d) + 3),
        (" 2 d 6 \N{MINUS SIGN} 1 ", [6, 6], lambda d: sum(d) - 1),
        ("d20", [20], sum),
        ("d%", [100], sum),
        ("1d8-1d4", [8, 4], lambda d: d[0] - d[1]),
        ("2d4 x 10", [4, 4], lambda d: sum(d) * 10),
        ("4d6kh3", [6] * 4, lambda d: sum(d) - min(d)),
        ("4d6dl1", [6] * 4, lambda d: sum(d) - min(d)),
        ("2d20kl", [20, 20], min),
    ],
)
def test_dice_have_the_odds_of_every_way_they_can_fall(dice, sides, total):
    values = one_trait({"dice": dice}, N).values("Thing", "it")
    assert values.dtype == np.int64
    assert_follows(values, Counter(map(total, product(*(range(1, each + 1) for each in sides)))))


@pytest.mark.parametrize(
    "dice", ["", "2d", "d0", "0d6", "2d6 3", "2d6+", "3", "101d6", "1d9999999", "2d6kh3", "d6*" + "9" * 20, 7]
)
def test_bad_dice_are_refused(dice):
    with pytest.raises(AnimatError, match=r"templates\.Thing\.traits\.it"):
        one_trait({"dice": dice})


@pytest.mark.parametrize(
    ("declared", "odds"),
    [
        ({"type": "int", "uniform": [1, 4]}, {1: 1, 2: 1, 3: 1, 4: 1}),
        ({"choice": [1.5, 2.5, 9], "weights": [1, 3, 0]}, {1.5: 1, 2.5: 3}),
        ({"type": "int", "choice": {1: 2, 7: 1}}, {1: 2, 7: 1}),
        ({"choice": {"oak": 5, "ash": 1}}, {"oak": 5, "ash": 1}),
        ({"one_of": ["x", "y", "z"], "choice": {"z": 1, "y": 2}}, {"z": 1, "y": 2}),
        ({"choice": [True, False]}, {True: 1, False: 1}),
        ({"dice": "1d6", "min": 3, "max": 5}, {3: 3, 4: 1, 5: 2}),
    ],
)
def test_draws_follow_their_odds(declared, odds):
    assert_follows(one_trait(declared, N).values("Thing", "it"), odds)


@pytest.mark.parametrize(
    "start", [{"dice": "4d6k3"}, {"normal": [5, 2]}, {"uniform": [1, 9]}, {"choice": [2, 5, 8]}]
)
@pytest.mark.parametrize("kind", ["int", "float"])
def test_one_sampler_serves_templates_groups_and_code(start, kind):
    in_template = one_trait({"type": kind, "initializer": start}, 100).values("Thing", "it")
    in_group = one_trait({"type": kind}, 100, initializer={"traits": {"it": start}}).values("Thing", "it")
    world = one_trait({"type": kind}, 0)
    for _ in range(100):
        world.initializer(start).apply(world.create("Thing"), "it")
    assert in_template.tolist() == in_group.tolist() == world.values("Thing", "it").tolist()
    assert len(set(in_template)) > 2


def test_built_in_numbers_take_dice_and_named_initializers():
    scenario = party({"all": {"template": "Bird", "count": 200}})
    scenario["templates"]["Bird"] = {
        "speed": {"initializer": "score"},
        "needs": {"rest": {"value": {"choice": [0.25, 1]}}},
    }
    world = animat.load(scenario)
    assert set(world.values("Bird", "rest")) == {0.25, 1}
    assert {9, 10, 11} < set(world.values("Bird", "speed")) <= set(range(3, 19))


def test_an_initializer_never_overwrites_an_explicit_value(tmp_path):
    rich = {"traits": {"gold": 99, "strength": 3}}
    world = heroes("Ann", traits={"gold": 50, "job": "cook"}, initializer=["roll", rich])
    assert [world["Ann"].get(name) for name in ("gold", "job", "strength")] == [50, "cook", 3]
    bob = world.spawn("Hero", strength=18, job="cook")
    world.save(tmp_path / "w.animat")
    world = animat.load(tmp_path / "w.animat")
    world.initializer(rich).apply(bob.id)
    assert (world[bob.id].get("strength"), world[bob.id].get("gold")) == (18, 99)


def test_a_trait_with_neither_value_nor_question_is_named():
    with pytest.raises(AnimatError, match=r"population\.Ann: Ann's trait 'strength' has neither"):
        heroes("Ann", traits={"job": "cook"})
    with pytest.raises(AnimatError, match="'gold' has neither"):
        heroes("Ann", traits={"gold": None}, initializer="roll")
    world = heroes()
    before = world.digest()
    with pytest.raises(AnimatError, match="'job' has neither"):
        world.spawn("Hero", strength=9)
    assert world.digest() == before


@pytest.mark.parametrize("initializer", ["veteran", "interview", {"use": ["roll", "shop"]}])
def test_code_builds_the_world_that_a_file_does(initializer):
    entry = {"template": "Hero", "initializer": initializer}
    written = animat.load(
        party(
            {
                "Ann": {
                    **entry,
                    "at": [2, 3],
                    "traits": {"strength": 17, "notes": ["a", {1, 2}], "speed": 2},
                },
                "Bob": {**entry, "facing": 90},
                "bag": {"template": "Pack", "contents": [{"template": "Potion", "name": "cure"}]},
            }
        )
    )
    world = heroes()
    ann = world.create("Hero", (2, 3), name="Ann", speed=2, notes=["a", {2, 1}])
    ann.set("strength", 17)
    assert (ann.state, world.state, ann.get("job")) == ("creation", "creation", None)
    with pytest.raises(AnimatError, match="Ann has neither a value nor a question for 'job'"):
        world.step()
    world.initializer(initializer).apply(ann)
    world.spawn("Hero", name="Bob", facing=90, initializer=initializer)
    bag = world.create("Pack", name="bag")
    world.create("Potion", name="cure", facing=0).put_in(bag)
    assert world.digest() == written.digest()


def test_containers_start_with_their_templates_contents_then_their_own_then_their_initializers():
    scenario = party({"Ann": {"template": "Hero", "contents": ["Potion"], "initializer": "veteran"}})
    scenario["templates"]["Hero"]["contents"] = [{"template": "Pack", "name": "pack", "contents": ["Sword"]}]
    world = animat.load(scenario)
    assert held(world["Ann"])[:4] == ["Pack", "Potion", "Sword", "Potion"]
    assert held(world["Ann.pack"]) == ["Sword"]
    assert (world.positions() == world["Ann"].position[:]).all()


def test_each_member_of_a_group_gets_its_own_contents():
    world = heroes()
    ids = world.scatter("Hero", 400, initializer="veteran")
    assert world.ids("Hero").tolist() == ids.tolist()
    assert_follows(
        np.array([held(world[who]).count("Potion") for who in ids.tolist()]), dict.fromkeys([1, 2, 3, 4], 1)
    )


def test_a_belief_finds_a_founder_who_comes_after_anothers_contents():
    scenario = party(
        {
            "Ann": {"template": "Hero", "initializer": "veteran"},
            "Rex": {"template": "Dog"},
            "Tom": {"template": "Dog"},
        }
    )
    scenario["templates"]["Dog"] = {
        "mind": {"type": "deliberative", "beliefs": [{"about": "Tom", "that": "dangerous"}]}
    }
    assert animat.load(scenario)["Rex"].beliefs[0].about == "Tom"


def test_a_pick_applies_one_whole_initializer():
    pick = {
        "pick": {
            "mage": {"traits": {"strength": 5}},
            "knight": {"traits": {"strength": 15}, "contents": ["Sword"]},
        },
        "weights": {"knight": 3},
        "into": "job",
    }
    world = heroes()
    ids = world.scatter("Hero", 300, initializer=pick).tolist()
    kinds = {(world[who].get("job"), world[who].get("strength"), *held(world[who])) for who in ids}
    assert kinds == {("mage", 5), ("knight", 15, "Sword")}
    assert_follows(world.values("Hero", "job"), {"mage": 1, "knight": 3})
    assert {world.spawn("Hero", job="mage", initializer=pick).get("strength") for _ in range(9)} == {5}


@pytest.mark.parametrize(
    ("initializer", "message"),
    [
        ("rol", "unknown initializer 'rol'; did you mean 'roll'"),
        ({"traits": {"job": "mage"}}, "fixed: word"),
        (
            {"ask": True, "use": "roll", "contents": {"ask": True, "offer": ["Sword"]}},
            "both it and its contents",
        ),
        ("score", "must be applied to a trait"),
        ({"traits": {"strength": "kit"}}, "for a whole object"),
        ({"traits": {"job": {"dice": "d6"}}}, "job: dice gives a number, and this is text"),
        ({"traits": {"strength": 2}}, "strength: must be at least 3"),
        ({"traits": {"strength": {"uniform": [3.5, 9]}}}, "whole number"),
        ({"traits": {"price": 2}}, "Hero has no 'price'"),
        ({"use": "roll", "contents": [{"template": "Sword", "count": 4}]}, "no room"),
        ({"use": "roll", "contents": ["Hero"]}, "no bulk"),
        ({"dice": "d6", "choice": [1]}, "both dice and choice"),
        ({"offer": ["Sword"]}, "needs `ask`"),
        ({"ask": True, "offer": {"Sword": 3}}, "takes a budget"),
        ({"traits": {"job": {"choice": ["a"], "weights": [0]}}}, "all zero"),
    ],
)
def test_an_initializer_that_does_not_suit_changes_nothing(initializer, message):
    world = heroes("Ann", initializer="roll")
    before = world.digest()
    for attempt in (
        lambda: world.initializer(initializer).apply("Ann"),
        lambda: world.spawn("Hero", initializer=initializer),
    ):
        with pytest.raises(AnimatError, match=message):
            attempt()
    assert world.digest() == before


def test_cycles_are_refused():
    scenario = party()
    scenario["initializers"] |= {
        "a": {"traits": "b"},
        "b": {"contents": [{"template": "Pack", "initializer": "a"}]},
    }
    with pytest.raises(AnimatError, match="a cycle"):
        animat.load(scenario)
    scenario = party({"bag": {"template": "Pack"}})
    scenario["templates"]["Pack"]["contents"] = ["Pack", "Pack"]
    with pytest.raises(AnimatError, match="nested 32 deep"):
        animat.load(scenario)


def test_drawn_contents_are_the_same_whether_an_initializer_is_written_or_applied():
    scenario = party(
        {
            name: {"template": "Pack", "initializer": {"contents": [{"template": "Potion", "count": "d4"}]}}
            for name in "abcdef"
        }
    )
    scenario["templates"] |= {"Coin": {}, "Pack": {"contents": [{"template": "Coin", "count": "d4"}]}}
    world = animat.load(scenario | {"population": {}})
    for name, entry in scenario["population"].items():
        world.initializer(entry["initializer"]).apply(world.create("Pack", name=name))
    assert world.digest() == animat.load(scenario).digest()
    assert any(held(world[name]).count("Coin") != held(world[name]).count("Potion") for name in "abcdef")
