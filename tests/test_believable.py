"""What a watching player expects of a deliberative creature: it notices, shares, detours and searches."""

from collections import Counter

import numpy as np
import pytest
from worlds import make, reloaded, shuffle_rows, thinker

import animat

MEAL = {"food": {"value": 0.6}}
FED = {"sustenance": {"value": 1}}
TIRED = {"fatigue": {"value": 0.3}}
EATS, FEARS, RESTS = ("Meal", "edible"), ("Raider", "dangerous"), ("Bed", "restful")


def at(template, x, y, **rest):
    return {"template": template, "at": [x, y], **rest}


def several(template, places):
    return {"template": template, "count": len(places), "places": places}


def bed(**limits):
    return {"provides": {"need": "fatigue", "value": 1, **limits}}


def on_map(drawing, templates, population, **options):
    return animat.load(
        {"world": {"map": drawing}, "templates": templates, "population": population}, threads=1, **options
    )


def track(world, who, ticks):
    return np.array([world.step() or world[who].position[:2] for _ in range(ticks)])


# Attention and memory


def dormitory(needs):
    beds = several("Bed", [[41 + 2 * (n % 10), 46 + 2 * (n // 10)] for n in range(50)])
    templates = {"Bed": bed(), "Meal": MEAL, "Colonist": thinker(EATS, RESTS, needs=needs, sight=20)}
    return make(templates, {"Ann": at("Colonist", 50, 50), "meal": at("Meal", 50, 62), "beds": beds})


def test_beds_do_not_hide_a_meal_and_why_says_what_was_set_aside():
    world = dormitory({"sustenance": {"value": 0.3}, "fatigue": {"value": 0.35}})
    meals = world.on("meal")
    world.step(3)
    why, ann = world.why("Ann"), world["Ann"]
    assert ann.percepts[0] == world["meal"]
    assert set(why.set_aside) == {each.name for each in ann.seen() if each not in ann.percepts}
    assert "and 40 more, set aside as less pressing" in str(why)
    world.step(12)
    assert next(iter(meals)).other == "meal"


def test_attention_follows_a_need_in_a_world_where_nothing_moves():
    deer = thinker(EATS, RESTS, needs=FED | {"fatigue": {}}, attention=1, speed=0)
    things = {"Ann": at("Deer", 50, 50), "bed": at("Bed", 52, 50), "meal": at("Meal", 58, 50)}
    world = make({"Bed": bed(), "Meal": MEAL, "Deer": deer}, things)
    world.step(5)
    assert world["Ann"].percepts == [world["bed"]]
    world["Ann"].set("sustenance", 0.3)
    world.step(2)
    assert world["Ann"].percepts == [world["meal"]]


def test_food_behind_a_fence_does_not_hide_food_that_can_be_had():
    drawing = {
        "text": "\n".join(["..=" + "." * 12] * 9),
        "legend": {"=": {"solid": True, "blocks_sight": False}},
    }
    things = {
        "Ann": at("Deer", 3.5, 4.5),
        "far": at("Meal", 14, 4),
        "near": several("Meal", [[1.5, y + 0.5] for y in range(9)]),
    }
    world = on_map(drawing, {"Meal": MEAL, "Deer": thinker(EATS)}, things)
    meals = world.on("meal")
    world.step(13)
    assert [meal.other for meal in meals] == ["far"]


@pytest.mark.parametrize("watching", [True, False])
def test_seeing_corrects_memory_at_once_even_with_no_need(watching):
    world = make(
        {"Meal": MEAL, "Toad": thinker(EATS, needs=FED, sight=6)},
        {"toad": at("Toad", 5, 4), "meal": at("Meal", 7, 4)},
    )
    world.step(2)
    if not watching:
        world["toad"].place((30, 4))
        world.step(3)
    world["meal"].place((90, 90))
    if not watching:
        world.step(5)
        world = reloaded(world)
        world["toad"].go_to((0, 4))
        world.step(17)
        assert [memory.kind for memory in world["toad"].memories] == ["saw"]
    world.step()
    assert [memory.kind for memory in world["toad"].memories] == ["missing"]


def test_mild_likings_do_not_evict_a_grudge():
    folk = {f"c{n}": {"template": "Colonist"} for n in range(12)}
    world = make({"Colonist": thinker(needs={})}, folk, qualities=["friendly"])
    world["c0"].tell("c1", "dangerous", confidence=0.4)
    for n, strength in zip(range(2, 8), [0.3, 0.6, 0.2, 0.5, 0.4, 0.1], strict=True):
        world["c0"].tell(f"c{n}", "friendly", strength)
    assert {each.about for each in world["c0"].beliefs} == {"c1", "c3", "c5", "c6"}


# Borders


@pytest.mark.parametrize("needs", [FED, {"sustenance": {"value": 0.3}}])
def test_wanderers_and_explorers_do_not_gather_at_the_border(needs):
    world = make(
        {"Deer": thinker(needs=needs, sight=7, idle="wander")},
        {"herd": {"template": "Deer", "count": 200}},
        (40, 40),
    )
    places = np.concatenate([world.step(7) or world.positions()[:, :2] for _ in range(40)])
    assert (np.minimum(places, 40 - places).min(axis=1) < 0.5).mean() < 1 - (39 / 40) ** 2


@pytest.mark.parametrize("start", [(6, 30), (9, 8), (30, 3)])
def test_a_chased_creature_keeps_to_open_ground(start):
    x, y = start
    templates = {"Raider": {"speed": 0.6}, "Deer": thinker(FEARS, needs={}, sight=8)}
    world = make(templates, {"deer": at("Deer", x, y), "wolf": at("Raider", x + 4, y + 3)}, (60, 60))
    world["wolf"].follow("deer")
    places = track(world, "deer", 300)
    assert np.minimum(places, 60 - places).min() > 1 and world["wolf"].busy


# Sharing


def bedroom(takes=60, **limits):
    beds, folk = (
        several("Bed", [[15 + 2 * n, 10] for n in range(10)]),
        {"template": "Colonist", "count": 10, "within": [[2, 8], [6, 12]]},
    )
    templates = {"Bed": bed(takes=takes, **limits), "Colonist": thinker(RESTS, needs=TIRED, sight=35)}
    return make(templates, {"beds": beds, "folk": folk}, (40, 20))


@pytest.mark.parametrize("limits", [{"users": 1}, {"portions": 1}, {"portions": 1, "regrow": 1}])
def test_ten_sleepers_take_ten_beds(limits):
    world = bedroom(**limits)
    meals = world.on("meal")
    world.step(115)
    assert len({meal.other for meal in meals}) == 10


def test_with_no_limit_sleepers_still_prefer_a_bed_of_their_own():
    world = bedroom()
    meals = world.on("meal")
    world.step(115)
    assert len(Counter(meal.other for meal in meals)) >= 7


def test_claims_are_saved_and_do_not_depend_on_rows():
    world = bedroom(users=1)
    world.step(4)
    twin = reloaded(world)
    for _ in range(30):
        shuffle_rows(twin, np.random.default_rng(0))
        world.step(3), twin.step(3)
    assert twin.digest() == world.digest()


@pytest.mark.parametrize("ending", ["done", "stop", "death", "other walk"])
def test_a_claim_holds_on_the_way_and_any_ending_frees_it(ending):
    things = {
        "bed": at("Bed", 50, 50),
        "Ann": at("Guest", 40, 50),
        "Bob": at("Colonist", 50, 53, traits={"fatigue": 1}),
    }
    world = make(
        {
            "Bed": bed(users=1, takes=5),
            "Guest": {"speed": 1},
            "Colonist": thinker(
                RESTS,
                needs=TIRED,
                speed=0,
            )
            | {"reach": 4},
        },
        things,
    )
    meals = world.on("meal")
    world["Ann"].eat("bed")
    world.step()
    world["Bob"].set("fatigue", 0.3)
    world.step(6)
    assert world.why("Bob").set_aside == {"bed": "taken"} and not world["Bob"].busy
    {
        "done": lambda: world.step(7),
        "stop": world["Ann"].stop,
        "death": lambda: world.remove("Ann"),
        "other walk": lambda: world["Ann"].go_to((0, 0)),
    }[ending]()
    world.step(7)
    assert [meal.name for meal in meals] == ["Ann"] * (ending == "done") + ["Bob"]


@pytest.mark.parametrize("takes", [1, 4])
def test_no_more_than_its_users_are_served_at_once(takes):
    things = {"bed": at("Bed", 50, 50), "folk": several("Colonist", [[50.5, 50]] * 7)}
    world = make({"Bed": bed(users=2, takes=takes), "Colonist": thinker(RESTS, needs=TIRED, speed=0)}, things)
    meals = world.on("meal")
    world.step(30)
    assert sorted(Counter(meal.tick for meal in meals).values()) == [1, 2, 2, 2]


# Routes


def sent_away(world, start, raider):
    """Ann has seen the meal, and is now far from it, with a raider in between."""
    world.step()
    world["Ann"].place(start)
    world["Ann"].set("sustenance", 0.3)
    world.spawn("Raider", at=raider)
    return world.on("meal"), world.on("decision")


COLONY = {"Meal": MEAL, "Raider": {}, "Colonist": thinker(EATS, FEARS, needs=FED, sight=10)}


@pytest.mark.parametrize("raider", [(30, 25), (36, 27), (24, 22)])
def test_it_walks_around_a_standing_raider(raider):
    world = make(COLONY, {"Ann": at("Colonist", 55, 25), "meal": at("Meal", 50, 25)}, (80, 50))
    meals, decisions = sent_away(world, (10, 25), raider)
    outcomes = world.on("outcome")
    places, decisions = track(world, "Ann", 100), list(decisions)
    walks = [each.text for each in outcomes if (each.action, each.status) == ("go_to", "done")]
    assert walks[:2] == ["has arrived", "finishes a leg of its detour to meal"]  # the first is a flight
    assert [meal.other for meal in meals] == ["meal"]
    assert np.hypot(*(places - raider).T).min() > 8 and sum(each.goal == "safety" for each in decisions) == 1
    assert any("keeps clear" in each.text and each.options[0].scores["risk"] < 0.25 for each in decisions)


def test_it_takes_the_other_corridor_though_that_is_just_a_wall_away():
    drawing = "\n".join(["." * 50, "." + "#" * 48 + ".", "." * 50])
    world = on_map(drawing, COLONY, {"Ann": at("Colonist", 46.5, 0.5), "meal": at("Meal", 48.5, 0.5)})
    meals, decisions = sent_away(world, (5.5, 0.5), (25.5, 0.5))
    world.step(100)
    assert [meal.other for meal in meals] == ["meal"] and sum(
        each.goal == "safety" for each in decisions
    ) == 1


def test_time_goes_by_the_route():
    drawing = {
        "text": "\n".join(["..=" + "." * 9] * 14 + ["." * 12]),
        "legend": {"=": {"solid": True, "blocks_sight": False}},
    }
    things = {"Ann": at("Deer", 3.5, 0.5), "near": at("Meal", 1.5, 0.5), "far": at("Meal", 11.5, 0.5)}
    world = on_map(drawing, {"Meal": MEAL, "Deer": thinker(EATS)}, things)
    world.step(2)
    far, near = world.why("Ann").decision.options[:2]
    ticks = world.terrain.path((3, 0), (1, 0)).length
    assert (far.target, near.target) == ("far", "near")
    assert near.scores["time"] == pytest.approx(ticks / (ticks + 20), abs=0.03)


# Pursuit and search

HOUSE = """
    ##############################
    #..............###############
    ##############.###############
    ##############.###############
    ##############.###############
    ##############.###############
    #............................#
    ######.################.######
    #####...##############...#####
    ##############################
"""


def test_a_pursuit_goes_to_where_its_target_was_last_seen_and_is_lost():
    templates = {"Thief": {"speed": 0.9}, "Guard": {"speed": 0.5, "senses": {"sight": 9}}}
    world = on_map(HOUSE, templates, {"thief": at("Thief", 8.5, 1.5), "guard": at("Guard", 4.5, 1.5)})
    outcomes, guard = world.on("outcome"), world["guard"]
    guard.follow("thief")
    world["thief"].go_to((28.5, 6.5))
    while world["thief"] in guard.seen():
        last_seen = world["thief"].position
        world.step()
    world.step()
    assert guard.route[-1] == last_seen and "last seen" in world.why(guard).action
    world.step(40)
    assert [(each.status, each.reason) for each in outcomes if each.name == "guard"] == [("failed", "lost")]
    assert (guard.position - last_seen).length < 1
    guard.follow("thief")  # it is told where to go
    world.step(60)
    assert (guard.position - world["thief"].position).length <= 1


def heist(hideout, seed=0):
    guard = thinker(("Thief", "interesting"), needs={}, speed=0.4, sight=8)
    things = {"thief": at("Thief", 8.5, 1.5), "guard": at("Guard", 2.5, 1.5, facing=0)}
    world = on_map(HOUSE, {"Thief": {"speed": 1.5}, "Guard": guard}, things, seed=seed)
    world["thief"].go_to(hideout)
    return world, world.on("decision")


@pytest.mark.parametrize("hideout", [(28.5, 6.5), (1.5, 6.5), (23.5, 8.5), (6.5, 8.5)])
def test_a_guard_searches_and_finds(hideout):
    world, decisions = heist(hideout)
    world.step(200)
    assert (world["guard"].position - world["thief"].position).length <= 1
    guesses = [each.options[0] for each in decisions if each.options and each.options[0].source == "guess"]
    assert guesses and all("a guess" in each.action and "remembered" not in each.action for each in guesses)
    assert not any(world.terrain.get("solid")[int(each.place.y), int(each.place.x)] for each in guesses)


def test_a_search_is_saved_and_is_given_up_after_a_while():
    world, _ = heist((28.5, 6.5))
    world.step(30)
    world.remove("thief")
    twin = reloaded(world)
    assert len(np.unique(track(world, "guard", 200).astype(int), axis=0)) > 15
    assert world.why("guard").goals == {} and not world["guard"].busy
    twin.step(200)
    assert twin.digest() == world.digest()


# Places


def test_food_can_give_less_as_it_is_eaten_down():
    plant = {"food": {"value": 0.08, "portions": 4, "diminishing": True}}
    world = make(
        {"Meal": plant, "Deer": thinker(EATS, needs={"sustenance": {"value": 0.1}}, speed=0)},
        {"deer": at("Deer", 5, 5), "plant": at("Meal", 5, 5)},
    )
    meals = world.on("meal")
    world.step(20)
    assert [meal.amount for meal in meals] == pytest.approx([0.08, 0.06, 0.04, 0.02])


def test_it_leaves_a_place_that_has_stopped_paying_but_not_to_starve():
    plant = {"food": {"value": 0.002, "portions": 40, "diminishing": True}}
    deer = thinker(EATS, needs={"sustenance": {"value": 0.2, "critical": 0.1}}, sight=30)
    world = make(
        {"Meal": plant, "Deer": deer}, {"deer": at("Deer", 5, 5), "plant": at("Meal", 5, 5)}, (12, 12)
    )
    world.step(80)
    [place] = world.why("deer").places
    assert place.left and place.lately < place.pay and not world["plant"].empty
    world["deer"].set("sustenance", 0.05)
    world.step(25)
    assert world["plant"].empty


# All together


@pytest.mark.parametrize("seed", range(8))
def test_nobody_starves_in_sight_of_free_food_that_it_can_safely_reach(seed):
    rocks = np.random.default_rng(seed).random((16, 24)) < 0.12
    drawing = "\n".join(
        "".join("#" if rock else "." for rock in row) for row in np.kron(rocks, np.ones((3, 3)))
    )
    needs = {
        "sustenance": {"value": {"uniform": [0.3, 0.8]}, "decay": 0.001},
        "fatigue": {"value": {"uniform": [0.2, 1]}, "decay": 0.001},
    }
    templates = {
        "Meal": {"food": {"value": 0.5, "regrow": 400, "users": 1, "takes": 5}},
        "Bed": bed(users=1, takes=40),
        "Raider": {},
        "Colonist": thinker(EATS, RESTS, FEARS, needs=needs, speed=0.4, sight=9, idle="wander"),
    }
    counts = {"Meal": 24, "Bed": 120, "Raider": 2, "Colonist": 40}
    world = on_map(
        drawing,
        templates,
        {name.lower(): {"template": name, "count": n} for name, n in counts.items()},
        seed=seed,
    )
    raiders, meals, deaths = world.positions("Raider"), world.on("meal"), world.on("death")
    within_sight = Counter()
    for _ in range(300):
        world.step(5)
        for who in world.ids("Colonist")[world.values("Colonist", "sustenance") < 0.1]:
            one = world[who]
            free = [
                each
                for each in one.seen("Meal")
                if each.name not in world.why(one).set_aside and not each.empty
            ]
            safe = any(np.linalg.norm(raiders - each.position[:], axis=1).min() > 18 for each in free)
            within_sight[who] = within_sight[who] + 5 if safe else 0
    # In 30 ticks it would cross its whole sight radius.
    assert not [death.name for death in deaths if within_sight[death.id] > 30]
    assert sum(meal.need == "sustenance" for meal in meals) > 50


@pytest.mark.parametrize("beds", [1, 0])
def test_exhaustion_never_keeps_it_from_drinking_until_it_dies(beds):
    needs = {"fatigue": {"value": 0, "decay": 0.001}, "thirst": {"value": 0.2, "decay": 0.001, "fatal": True}}
    templates = {
        "Sleeper": thinker(("Well", "drinkable"), RESTS, needs=needs),
        "Well": {"provides": {"need": "thirst", "value": 0.8}},
        "Bed": {"provides": {"need": "fatigue", "value": 1, "takes": 300}},
    }
    population = {"Ann": at("Sleeper", 10, 10), "well": at("Well", 12, 10)}
    world = make(templates, population | {f"bed{n}": at("Bed", 8, 10) for n in range(beds)}, size=(20, 20))
    world.step(600)
    assert world["Ann"].alive and (world["Ann"].need("fatigue") > 0.5) == bool(beds)
