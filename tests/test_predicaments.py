"""Tight spots that a deliberative creature must think its way out of."""

import pytest
from worlds import make, thinker

from animat import AnimatError

BUSH = {"food": {"portions": 0}}
STARVING = {"sustenance": {"value": 0.39, "decay": 0.001}}


def at(template, x, y, **rest):
    return {"template": template, "at": [x, y], **rest}


def hunt(rabbit_speed, **others):
    templates = {
        "Bush": BUSH,
        "Rabbit": {**thinker(("Fox", "dangerous"), needs={}, speed=rabbit_speed), "food": {}},
        "Fox": thinker(("Rabbit", "edible", 0.9), ("Bush", "edible", 0.4), needs=STARVING),
    }
    world = make(templates, {"fox": at("Fox", 50, 50), "rabbit": at("Rabbit", 59, 50), **others}, wrap=True)
    meals = world.on("meal")
    world.step(400)
    return [meal.other for meal in meals]


def test_a_hunter_that_is_not_gaining_settles_for_other_food():
    assert hunt(1, bush=at("Bush", 45, 60))[:1] == ["bush"]


def test_a_hunter_that_is_gaining_keeps_on():
    assert hunt(0.93) == ["rabbit"]


def test_between_two_threats_it_escapes_sideways():
    population = {"deer": at("Deer", 50, 50), "east": at("Wolf", 62, 50), "west": at("Wolf", 39, 50)}
    world = make({"Wolf": {}, "Deer": thinker(("Wolf", "dangerous"), needs={})}, population)
    for _ in range(40):
        world.step()
        assert (world["deer"].position - world["east"].position).length > 10
    assert world["deer"].seen() == []


@pytest.mark.parametrize(("faith", "stays"), [(1, True), (0.1, False)])
def test_it_stays_at_what_it_believes_safe_until_the_threat_has_gone(faith, stays):
    deer = thinker(("Wolf", "dangerous"), ("Burrow", "safe", faith), needs={})
    population = {"deer": at("Deer", 50, 50), "home": at("Burrow", 50.5, 50), "wolf": at("Wolf", 62, 50)}
    world = make({"Wolf": {"speed": 0.5}, "Burrow": {}, "Deer": deer}, population)
    world["wolf"].go_to((53, 50))
    world.step(130)
    assert (world["deer"].position == (50, 50, 0)) == stays
    assert (world.why("deer").decision.options[0].action == "stay at home") == stays
    world["wolf"].go_to((90, 50))
    world.step(30)
    assert world.why("deer").focus is None and not world["deer"].busy


def test_turning_its_back_on_a_threat_is_no_escape():
    deer = thinker(("Bush", "edible"), ("Wolf", "dangerous", 0.8), speed=1.25)
    deer["senses"] = {"sight": 8, "cone": 90}
    population = {"deer": at("Deer", 1, 1.5), "bush": at("Bush", 4.2, 1), "wolf": at("Wolf", 4.6, 2.8)}
    world = make({"Bush": BUSH, "Wolf": {}, "Deer": deer}, population)
    world.step(40)
    assert (world["deer"].position - world["wolf"].position).length > 8


def test_it_turns_to_food_that_is_just_behind_it():
    deer = thinker(("Bush", "edible"), needs={"sustenance": {"value": 0.41, "decay": 0.001}})
    deer["senses"]["cone"] = 90
    world = make(
        {"Bush": BUSH, "Deer": deer}, {"deer": at("Deer", 50, 50, facing=0), "b": at("Bush", 50.5, 50)}
    )
    meals = world.on("meal")
    world.step(2)
    world["deer"].face(180)
    world.step(12)
    assert [meal.other for meal in meals] == ["b"]


def test_a_world_too_wide_to_remember_places_in_is_refused():
    with pytest.raises(AnimatError, match="2,000,000 tiles a side"):
        make({"Deer": thinker()}, size=(1e9, 100))


def test_on_a_narrow_torus_it_does_not_flee_toward_the_threat():
    templates = {"Wolf": {}, "Deer": thinker(("Wolf", "dangerous"), needs={})}
    world = make(templates, {"deer": at("Deer", 50, 10), "wolf": at("Wolf", 50, 7)}, (100, 20), wrap=True)
    for _ in range(60):
        world.step()
        assert (world["deer"].position - world["wolf"].position).length >= 3
    assert world["deer"].seen() == []


def stroller(population):
    needs = {"sustenance": {"decay": 0}, "thirst": {"value": 0.5, "decay": 0.001, "seeks": "drinkable"}}
    deer = thinker(("Bush", "edible"), ("Pond", "drinkable"), needs=needs)
    bushes = {f"bush{x}": at("Bush", x, 51) for x in range(30, 99, 2)}
    templates = {"Bush": BUSH, "Pond": {"provides": {"need": "thirst", "portions": 0}}, "Deer": deer}
    return make(templates, {"deer": at("Deer", 5, 50), **population, **bushes})


def test_many_bushes_do_not_crowd_out_the_only_pond_that_it_knows():
    world = stroller({"pond": at("Pond", 3, 50)})
    world["deer"].go_to((95, 50))
    meals = world.on("meal")
    world.step(250)
    assert [meal.other for meal in meals][:1] == ["pond"]


def test_it_does_not_forget_the_thing_that_it_is_walking_to():
    world = stroller({"goal": at("Bush", 4, 50)})
    world.step(2)
    world["deer"].place((95, 70))
    world["deer"].go_to((4, 50))
    world.step(60)
    assert "goal" in [memory.who for memory in world["deer"].memories]
