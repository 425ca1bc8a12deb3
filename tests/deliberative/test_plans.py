"""Creatures that chain actions into plans, and take jobs."""

from collections import Counter

import numpy as np
import pytest
from worlds import HUNGRY, make, reloaded, shuffle_rows, thinker

import animat
from animat.cli.hints import hints

THINGS = {
    "Tree": {},
    "Field": {},
    "Stove": {},
    "Bed": {},
    "Wolf": {},
    "Pile": {"capacity": 50},
    "Wood": {"bulk": 1},
    "Axe": {"bulk": 1},
    "Grain": {"bulk": 1},
    "Bread": {"bulk": 1, "food": {"value": 0.6}},
}
CHOP = {"chop": {"at": "Tree", "gives": "Wood", "takes": 5}}
BAKE = CHOP | {
    "reap": {"at": "Field", "gives": "Grain", "takes": 5},
    "bake": {"at": "Stove", "uses": ["Wood", "Grain"], "gives": "Bread", "takes": 20},
}
FARM = {"tree": ("Tree", 15, 10), "field": ("Field", 20, 10), "stove": ("Stove", 20, 15)}
WOODS = {"tree": ("Tree", 15, 10), "pile": ("Pile", 10, 15)}


def stock(count):
    return {"firewood": {"keep": {"Wood": count}, "in": "Pile"}}


def village(places, *beliefs, things=None, others=0, body=None, behaviors=(), rest=None, **mind):
    """Ann at (10, 10), perhaps with others. A place is a template, x and y."""
    population = {name: {"template": kind, "at": at} for name, (kind, *at) in places.items()}
    population["Ann"] = {"template": "Villager", "at": [10, 10]}
    if others:
        population["others"] = {"template": "Villager", "count": others, "within": [[9, 9], [12, 12]]}
    villager = thinker(*beliefs, **{"needs": {} if "jobs" in mind else HUNGRY} | mind) | {"capacity": 3}
    templates = THINGS | (things or {}) | {"Villager": villager | (body or {})}
    return make(templates, population, size=(60, 60), behaviors=behaviors, **rest or {})


def steps(world):
    return [step.text for step in world.why("Ann").plan.steps]


def until(world, condition, most=400):
    for _ in range(most):
        if condition():
            return
        world.step()
    pytest.fail(f"it never came about:\n{world.why('Ann')}")


def test_it_gathers_cooks_and_eats_and_why_follows_the_plan():
    world = village(FARM, actions=BAKE)
    work = world.on("work")
    world.step(14)
    assert steps(world) == ["chop at tree", "reap at field", "bake at stove", "eat Bread"]
    why = world.why("Ann")
    assert (why.plan.step, why.plan.ticks, why.decision.options[0].source) == (1, 15 + 31, "plan")
    assert why.decision.options[0].scores["time"] == pytest.approx(46 / 66, abs=0.005)
    assert "1. chop at tree (done)\n  * 2. reap at field (on its way)" in str(why)
    until(world, lambda: world["Ann"].need("sustenance") > 0.9, 40)
    assert [(each.action, each.other) for each in work] == [
        ("chop", "tree"),
        ("reap", "field"),
        ("bake", "stove"),
    ]
    assert [world.count(each) for each in ("Wood", "Grain", "Bread")] == [0, 0, 0]


def test_it_uses_what_it_holds_and_what_lies_about():
    world = village(FARM | {"log": ("Wood", 18, 13)}, actions=BAKE, body={"contents": ["Grain"]})
    world.step(2)
    assert steps(world) == ["pick up log", "bake at stove", "eat Bread"]


def test_it_plans_only_with_what_it_knows_and_says_what_it_lacks():
    world = village(FARM | {"tree": ("Tree", 55, 55)}, actions=BAKE)
    world.step(2)
    why = world.why("Ann")
    assert why.plan is None and why.decision.options[0].source == "exploring"
    assert "no plan to eat Bread, for sustenance: it lacks a known Tree, to chop" in str(why)
    until(world, lambda: world["Ann"].need("sustenance") > 0.5, 2500)


@pytest.mark.parametrize(("weights", "choice"), [({}, "plan"), ({"time": 5}, "percept")])
def test_a_plan_is_weighed_against_other_options_by_the_usual_criteria(weights, choice):
    berries = {"Berry": {"food": {"value": 0.1}}}
    beliefs = ("Berry", "edible"), ("Berry", "filling", 0.1)
    world = village(
        FARM | {"berry": ("Berry", 8, 10)}, *beliefs, things=berries, actions=BAKE, weights=weights
    )
    world.step(2)
    assert world.why("Ann").decision.options[0].source == choice


def test_it_prefers_a_poor_meal_to_one_that_would_come_too_late():
    raw = {"Grain": {"bulk": 1, "food": {"value": 0.05}}}
    for decay, last in ((0.001, "eat Bread"), (0.01, "eat Grain")):
        world = village(FARM, things=raw, actions=BAKE, needs={"sustenance": {"value": 0.35, "decay": decay}})
        world.step(2)
        assert steps(world)[-1] == last


def test_it_goes_further_for_a_safe_site():
    places = WOODS | {"safe": ("Tree", 2, 10), "wolf": ("Wolf", 26, 10)}
    world = village(places, ("Wolf", "dangerous"), actions=CHOP, jobs=stock(1), sight=12)
    world["Ann"].place((20, 10))
    world.step()
    until(world, lambda: world.why("Ann").focus != "safety")
    world["Ann"].place((10, 10))
    until(world, lambda: world.why("Ann").plan)
    assert steps(world)[0] == "chop at safe"


def test_it_gives_up_cooking_for_what_it_holds_once_time_runs_short():
    things = {"Grain": {"bulk": 1, "food": {"value": 0.1}}}
    bake = {"bake": {"at": "Stove", "uses": "Grain", "gives": "Bread", "takes": 40}}
    needs = {"sustenance": {"value": 0.3, "decay": 0.001}}
    world = village(FARM, things=things, actions=bake, needs=needs, body={"contents": ["Grain"]})
    world.step(3)
    assert steps(world) == ["bake at stove", "eat Bread"]
    meals = world.on("meal")
    world["Ann"].set("sustenance", 0.03)
    world.step(5)
    assert [meal.amount for meal in meals] == [0.1]


def test_it_resumes_its_work_after_a_flight():
    long_chop = {"chop": CHOP["chop"] | {"takes": 100}}
    world = village(
        WOODS | {"wolf": ("Wolf", 55, 55)}, ("Wolf", "dangerous"), actions=long_chop, jobs=stock(1)
    )
    until(world, lambda: (plan := world.why("Ann").plan) and plan.progress == "60 of 100 ticks")
    world["wolf"].place((13, 10))
    world.step(3)
    assert world.why("Ann").focus == "safety" and world.why("Ann").plan is None
    world.remove("wolf")
    until(world, lambda: (plan := world.why("Ann").plan) and "ticks" in plan.progress)
    assert world.why("Ann").plan.progress == "61 of 100 ticks"
    until(world, lambda: world["pile"].contents, 50)


def test_it_plans_again_when_a_step_fails():
    world = village(FARM | {"spare": ("Stove", 22, 20)}, actions=BAKE)
    news = world.on("plan")
    until(world, lambda: (plan := world.why("Ann").plan) and plan.step == 2)
    world.remove("stove")
    until(
        world, lambda: steps(world) == ["bake at spare", "eat Bread"] if world.why("Ann").plan else False, 20
    )
    until(world, lambda: world["Ann"].need("sustenance") > 0.9, 40)
    assert [each.text for each in news] == ["gives up its plan: can't bake at stove, as it is gone"]


def test_it_finishes_its_meal_before_it_goes_to_bed_and_then_lies_in_it():
    needs = HUNGRY | {"fatigue": {"value": 0.3, "decay": 0.01, "trigger": 0.2}}
    sleep = {"sleep": {"at": "Bed", "gives": "fatigue"}}
    world = village(FARM | {"bed": ("Bed", 5, 5)}, actions=BAKE | sleep, needs=needs, owns="Bed")
    work = world.on("work")
    until(world, lambda: world["Ann"].need("fatigue") > 0.9)
    assert [each.action for each in work] == ["chop", "reap", "bake", "sleep"]
    assert world["Ann"].position == world["bed"].position


def test_it_walks_around_a_threat_that_stands_in_the_way():
    places = {"pile": ("Pile", 10, 12), "tree": ("Tree", 45, 12), "wolf": ("Wolf", 27, 12)}
    chop = {"chop": CHOP["chop"] | {"at": "tree"}}
    world = village(places, ("Wolf", "dangerous"), actions=chop, jobs=stock(1), sight=6)
    until(world, lambda: world["pile"].contents, 200)


def test_it_keeps_up_with_a_site_that_walks_off():
    world = village(WOODS, things={"Tree": {"speed": 0.4, "mind": "wander"}}, actions=CHOP, jobs=stock(3))
    news = world.on("plan")
    until(world, lambda: len(world["pile"].contents) == 3, 100)
    assert not list(news)


def test_it_plans_in_a_world_of_turns():
    world = village(WOODS, others=2, actions=CHOP, jobs=stock(5), rest={"turns": {}})
    world.step(60)
    assert len(world["pile"].contents) == world.count("Wood") == 5


def test_no_two_take_the_same_job():
    world = village(WOODS, others=19, actions=CHOP, jobs=stock(7))
    world.step(3)
    assert sum(world.why(who).focus == "firewood" for who in world.ids("Villager").tolist()) == 3
    world.step(60)
    assert len(world["pile"].contents) == world.count("Wood") == 7
    world.remove(world["pile"].contents[0])
    world.step(60)
    assert len(world["pile"].contents) == world.count("Wood") == 7


@pytest.mark.parametrize("ending", ["death", "takeover"])
def test_a_job_passes_to_another(ending):
    world = village(WOODS, others=1, actions=CHOP, jobs=stock(2))
    world.step(4)
    assert world.why("Ann").plan
    world.remove("Ann") if ending == "death" else world["Ann"].take_over()
    until(world, lambda: len(world["pile"].contents) == 2, 60)


def test_haulers_fetch_different_things_and_rob_no_other_store():
    logs = {f"log{n}": ("Wood", 14 + n, 8) for n in range(5)}
    world = village({"pile": ("Pile", 10, 15), "other": ("Pile", 12, 15)} | logs, others=4, jobs=stock(3))
    outcomes = world.on("outcome")
    world.step(300)
    assert sorted(len(world[name].contents) for name in ("pile", "other")) == [2, 3]
    assert [each.status for each in outcomes if each.action == "pick_up"] == ["done"] * 5


def test_sites_run_out_or_are_used_up():
    world = village(WOODS, things={"Tree": {"provides": {"portions": 2}}}, actions=CHOP, jobs=stock(5))
    world.step(100)
    assert len(world["pile"].contents) == 2 and world["tree"].empty
    assert world.why("Ann").rejected[0].lacked == "an available Tree, to chop"
    world = village(
        WOODS, actions={"fell": {"at": "Tree", "uses": "Tree", "gives": {"Wood": 5}}}, jobs=stock(5)
    )
    until(world, lambda: len(world["pile"].contents) == 5)
    assert (world.count("Tree"), world.count("Wood")) == (0, 5)


def test_it_fetches_a_tool_and_puts_down_what_is_in_the_way():
    chop = {"chop": CHOP["chop"] | {"needs": "Axe"}}
    world = village(
        WOODS | {"axe": ("Axe", 6, 10)}, actions=chop, jobs=stock(4), body={"contents": ["Grain"] * 3}
    )
    until(world, lambda: len(world["pile"].contents) == 4)
    assert world["axe"] in world["Ann"].contents and world.count("Grain") == 3


def test_traits_are_needed_spent_and_set():
    actions = {
        "enlist": {"gives": {"trade": "smith"}},
        "forge": {"at": "Stove", "needs": {"trade": "smith"}, "gives": {"gold": 2}},
        "buy": {"at": "field", "uses": {"gold": 5}, "gives": "Bread"},
    }
    traits = {"gold": 0, "trade": {"one_of": ["none", "smith"]}}
    world = village(FARM, actions=actions, body={"traits": traits})
    world.step(2)
    assert steps(world) == ["enlist", "forge 3 times at stove", "buy at field", "eat Bread"]
    until(world, lambda: world["Ann"].need("sustenance") > 0.9)
    assert (world["Ann"].get("gold"), world["Ann"].get("trade")) == (1, "smith")


def test_a_thing_counts_as_its_parent_template():
    things = {"Oak": {"extends": "Wood"}}
    world = village(WOODS, things=things, actions={"chop": {"at": "Tree", "gives": "Oak"}}, jobs=stock(2))
    until(world, lambda: [each.template for each in world["pile"].contents] == ["Oak", "Oak"])


@pytest.mark.parametrize("by_action", [True, False])
def test_each_sleeps_in_a_bed_of_its_own(by_action):
    beds = {f"bed{n}": ("Bed", 14 + 2 * n, 12) for n in range(4)}
    sleep = {"actions": {"sleep": {"at": "Bed", "gives": "fatigue", "takes": 5}}} if by_action else {}
    things = {} if by_action else {"Bed": {"provides": {"need": "fatigue", "value": 1, "takes": 5}}}
    needs = {"fatigue": {"value": 0.3, "decay": 0.01}}
    world = village(beds, things=things, others=3, needs=needs, owns="Bed", idle="wander", sight=60, **sleep)
    nights = world.on("work" if by_action else "meal")
    world.step(500)
    uses = Counter((each.name, each.other) for each in nights)
    assert len(uses) == len({bed for _, bed in uses}) == 4 and min(uses.values()) >= 4
    assert ("Ann", *world.why("Ann").owns) in uses


def test_users_limits_how_many_work_at_a_site():
    things = {"Tree": {"provides": {"users": 1}}}
    world = village(WOODS, things=things, others=2, actions=CHOP, jobs=stock(9))
    work = world.on("work")
    until(world, lambda: len(world["pile"].contents) == 9)
    assert np.diff([each.tick for each in work]).min() >= 5


@animat.action(on="Field", uses={"gold": 1}, gives={"sustenance": 0.5}, takes=4)
def dine(me, inn):
    if me.tick < 30:
        me.refuse("closed")
    else:
        me.traits.gold -= 1
        me.change_need("sustenance", 0.5)


def test_an_action_of_ones_own_is_planned_with_and_may_refuse():
    actions = {"dine": "dine", "beg": {"gives": "gold"}}
    world = village(FARM, actions=actions, body={"traits": {"gold": 0}}, behaviors=[dine])
    outcomes = world.on("outcome")
    world.step(2)
    assert steps(world) == ["beg", "dine at field"]
    until(world, lambda: world["Ann"].need("sustenance") > 0.8)
    world.step()
    assert [each.reason for each in outcomes if each.action == "dine"] == ["closed", None]
    assert world["Ann"].get("gold") == 0


@animat.behavior(compiled=False)
def lazy(me, option):
    return option.source != "plan"


@pytest.mark.parametrize(("weight", "choice"), [(0.01, "plan"), (10, "exploring")])
def test_criteria_of_ones_own_score_plans(weight, choice):
    world = village(FARM, actions=BAKE, criteria={"lazy": weight}, behaviors=[lazy])
    world.step(2)
    assert world.why("Ann").decision.options[0].source == choice
    world.step(60)
    assert (world["Ann"].need("sustenance") > 0.9) == (choice == "plan")


@pytest.mark.parametrize(
    ("places", "mind", "hint"),
    [
        (FARM, {"actions": BAKE}, None),
        (WOODS, {"actions": BAKE}, "goal sustenance; to eat Bread, it would lack a Field, to reap"),
        (FARM, {"actions": CHOP}, "goal sustenance; no action `gives` it"),
        (
            WOODS,
            {"actions": {"chop": CHOP["chop"] | {"needs": "Axe"}}, "jobs": stock(1)},
            "lack Axe, to chop",
        ),
        (
            FARM,
            {"actions": CHOP, "jobs": stock(1)},
            "goal firewood; to put Wood in Pile, it would lack a Pile",
        ),
        (FARM, {"actions": BAKE | {"bake": BAKE["bake"] | {"uses": {"Wood": 4}}}}, "lack the room to carry"),
    ],
)
def test_check_points_out_a_goal_that_nothing_can_reach(places, mind, hint):
    said = list(hints(village(places, **mind)._engine))
    assert len(said) == bool(hint) and all(hint in each for each in said)


@pytest.mark.parametrize(
    ("mind", "complaint"),
    [
        ({"actions": {"a": {"gives": "Wod"}}}, r"actions\.a\.gives.*did you mean 'Wood'"),
        ({"actions": {"a": {"at": "Beed", "gives": "Wood"}}}, r"actions\.a\.at.*did you mean 'Bed'"),
        ({"actions": {"a": {"gives": "Tree"}}}, "Tree can't be held; give it a `bulk`"),
        ({"actions": {"a": {"gives": {"Wood": 1.5}}}}, "expected a whole number"),
        ({"actions": {"a": {"gives": {"Wood": -1}}}}, "must be at least 1"),
        ({"actions": {"a": {"gives": 3}}}, "expected a name, a list of names, or amounts"),
        ({"actions": {"a": {"uses": "Wood"}}}, "say what it `gives`"),
        ({"actions": {"a": {"gives": "Wood", "outputs": "Wood"}}}, "unknown key 'outputs'"),
        ({"actions": {"a": "dine"}}, "unknown action 'dine'"),
        ({"jobs": {"j": {"keep": "Wood", "in": "Tree"}}}, "Tree is no container"),
        ({"jobs": {"safety": {"keep": "Wood"}}}, "the name 'safety' is taken"),
        ({"owns": "Axe"}, "Axe has a `bulk`"),
    ],
)
def test_mistakes_are_refused_with_the_place_and_the_cause(mind, complaint):
    with pytest.raises(animat.AnimatError, match=f"(?s){complaint}"):
        village(FARM, **mind)


def test_a_mind_without_actions_has_none_of_this():
    world = village(FARM)
    assert "plans" not in world._engine.plugins and not world._state.prospects.size


def test_the_colony_is_the_same_after_a_save_on_two_threads_and_in_any_order_of_rows():
    world = animat.load("colony", threads=1)
    world.step(333)
    twin = reloaded(world, threads=2)
    shuffle_rows(twin, np.random.default_rng(1))
    assert str(twin.why("Ada")) == str(world.why("Ada"))
    world.step(300)
    twin.step(300)
    assert twin.digest() == world.digest()


@pytest.mark.parametrize("seed", range(4))
def test_the_colony_is_fed_and_rested_in_its_own_beds(seed):
    world = animat.load("colony", seed=seed)
    work, meals = world.on("work"), world.on("meal")
    world.step(3000)
    nights = {(each.id, each.other) for each in work if each.action == "sleep"}
    assert world.count("Colonist") == len(nights) == len({bed for _, bed in nights}) == 50
    eaten = Counter(each.other.partition("#")[0] for each in meals)
    assert eaten["Meal"] > 10 * eaten["Potato"]
