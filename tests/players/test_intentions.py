import json
from typing import Literal

import numpy as np
import pytest
from worlds import make, reloaded, shuffle_rows, thinker

import animat
from animat import Action, AnimatError, Vec

TEMPLATES = {
    "Hero": {"speed": 1, "capacity": 1, "needs": {"sustenance": {"value": 0.2}}, "mind": "external"},
    "Berry": {"food": {"value": 0.3}, "bulk": 1},
    "Chest": {"traits": {"lock": 0, "open": False, "mark": [0, 0]}},
    "Walker": {"speed": 1, "mind": "wander"},
}
POPULATION = {
    "Ann": {"template": "Hero", "at": [10.5, 10.5]},
    "berry": {"template": "Berry", "at": [14.5, 10.5]},
    "box": {"template": "Chest", "at": [11.5, 10.5], "traits": {"lock": 2}},
    "far": {"template": "Chest", "at": [50, 50]},
    "Walt": {"template": "Walker", "at": [70, 70]},
}


def open_chest(me: animat.Agent, chest: animat.Agent, force: float = 1) -> None:
    """Lift the lid."""
    if chest.traits.open:
        me.refuse("it is open already")
    elif force < chest.traits.lock:
        me.refuse("it is locked")
    else:
        chest.traits.open = True


@animat.action(reach=np.inf, by="Hero")
def mark(me, chest, ink: Literal["red", "blue"], at: Vec, times: int = 1, twice: bool = False):
    chest.traits.mark = at * (times * (2 if twice else 1) * (-1 if ink == "blue" else 1))


OPEN = {mode: animat.action(reach=1.5, on="Chest", compiled=mode)(open_chest) for mode in (True, False)}
opening = OPEN[True]


@animat.behavior
def burglar(me):
    chest = me.nearest("Chest")
    if chest is not None:
        me.do(opening, chest)


def small(compiled=True, **changes):
    return make(TEMPLATES, POPULATION, behaviors=[OPEN[compiled], mark], **changes)


def test_a_sequence_is_played_in_order_and_each_action_has_one_outcome():
    world = small()
    ann, outcomes = world["Ann"], world.on("outcome")
    walk = ann.action("go_to")
    walk.params["place"] = (10.5, 13.5)
    ann.intend(walk, Action("move", step=(5, 0)), Action("wait", ticks=2), Action("eat", food="berry"))
    world.step(3)
    assert ann.position == Vec(10.5, 13.5) and [each.name for each in ann.intention] == [
        "move",
        "wait",
        "eat",
    ]
    assert "intends to move (5, 0, 0), then wait 2, then eat berry" in str(world.why(ann))
    world.step(3)
    assert ann.position == Vec(11.5, 13.5)
    world.step(8)
    assert ann.need("sustenance") == pytest.approx(0.5) and ann.intention == []
    mine = [(each.action, each.status) for each in outcomes if each.name == "Ann"]
    assert mine == [(name, "done") for name in ("go_to", "move", "wait", "eat")]


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("action", "told"),
    [
        (Action("open_chest", chest="box"), "open_chest failed: it is locked"),
        (Action("open_chest", chest="far"), "open_chest failed: out of reach"),
        (Action("open_chest", chest="berry"), "open_chest failed: wrong target"),
        (Action("open_chest", chest="Walt"), "open_chest failed: gone"),
        (Action("pick_up", thing="berry"), "pick_up failed: out of reach"),
        (Action("put_down", thing="berry"), "put_down failed: not held"),
        (Action("eat", food="box"), "eat failed: not food"),
        (Action("step", direction=(0, -1)), "step failed: blocked"),
    ],
)
def test_a_refusal_gives_its_reason_and_ends_the_sequence(action, told, compiled, caplog):
    world = small(compiled)
    ann, outcomes = world["Ann"], world.on("outcome")
    world.terrain.set_tile(10, 9, solid=True)
    world.remove("Walt")
    ann.intend(action, Action("move", step=(-1, 0)))
    world.step(3)
    assert repr(ann.outcome) == told and ann.position == Vec(10.5, 10.5)
    assert [f"{each.action} {each.status}: {each.reason}" for each in outcomes if each.id == ann.id] == [told]
    assert told in str(world.why(ann)) and "gave up the rest: move" in str(world.why(ann))
    assert repr(reloaded(world, behaviors=[OPEN[compiled], mark])["Ann"].outcome) == told
    assert "uncompiled" not in caplog.text


def test_parameters_of_every_type_arrive():
    world = small()
    ann = world["Ann"]
    ann.intend(Action(opening, chest=world["box"], force=2), Action(mark, chest="far", ink="blue", at=(1, 2)))
    world.step(2)
    assert world["box"].get("open") and world["far"].get("mark") == Vec(-1, -2) and ann.outcome.done
    ann.intend("mark", chest="far", ink="red", at=Vec(1, 2), times=3, twice=True)
    world.step()
    assert world["far"].get("mark") == Vec(6, 12)


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        (Action("goto"), "did you mean 'go_to'"),
        (Action("go_to"), "needs its parameter 'place'"),
        (Action("go_to", plaec=(1, 1)), "did you mean 'place'"),
        (Action("go_to", place=(-1, 1)), "outside the world"),
        (Action("move", step=(np.nan, 1)), "NaN"),
        (Action("wait", ticks=0), "at least 1"),
        (Action("wait", ticks=1.5), "whole number"),
        (Action("eat", food="bery"), "did you mean 'berry'"),
        (Action("eat", food=99), "no entity has the id"),
        (Action("emit", stimulus="x"), "unknown choice"),
        (Action("mark", chest="box", ink="green", at=(0, 0)), "unknown choice 'green'"),
        (Action("mark", chest="box", ink="red", at=(0, 0), twice=1), "true or false"),
        (7, "intend takes actions"),
    ],
)
def test_a_malformed_intention_is_refused_whole(action, complaint):
    world = small()
    world["Ann"].intend("wait", ticks=5)
    before = world.digest()
    with pytest.raises(AnimatError, match=complaint):
        world["Ann"].intend(Action("stop"), action)
    assert world.digest() == before


def test_actions_are_listed_for_those_who_have_them():
    world = small()
    offered = {each.name: each for each in world["Ann"].actions}
    assert {"move", "pick_up", "open_chest", "mark"} <= offered.keys()
    assert not {"pick_up", "mark", "emit"} & {each.name for each in world["Walt"].actions}
    chest, force = offered["open_chest"].parameters
    assert (chest.type, chest.template, chest.required, force.default) == ("entity", "Chest", True, 1)
    assert offered["open_chest"].doc == "Lift the lid."
    assert json.dumps([each.as_dict() for each in offered.values()], allow_nan=False)
    with pytest.raises(AnimatError, match="take it over first"):
        world["Walt"].intend("stop")


def test_a_behavior_meets_the_same_checks_and_draws_lots_with_players():
    templates = TEMPLATES | {"Thief": {"senses": {"sight": 99}, "mind": "burglar"}}
    winners = set()
    for seed in range(12):
        world = make(templates, POPULATION, behaviors=[opening, burglar], seed=seed)
        world["box"].set("lock", 1)
        near, far = world.spawn("Thief", at=(12, 11)), world.spawn("Thief", at=(20, 20))
        world["Ann"].intend("open_chest", chest="box")
        world.step()
        assert repr(far.outcome) == "open_chest failed: out of reach"
        assert {near.outcome.reason, world["Ann"].outcome.reason} == {"none", "it is open already"}
        winners.add(near.outcome.done)
    assert winners == {True, False}


def test_an_action_that_raises_is_placed_in_its_own_file():
    @animat.action(compiled=False)
    def fumble(me):
        raise KeyError("oops")

    world = make(TEMPLATES, POPULATION, behaviors=[fumble])
    world["Ann"].intend("fumble")
    with pytest.raises(AnimatError, match=r"test_intentions.py:\d+: fumble failed for Ann"):
        world.step()
    assert world["Ann"].outcome.failed


def test_repeating_goes_on_and_anything_else_interrupts():
    world = small()
    ann = world["Ann"]
    for _ in range(3):
        ann.intend("wait", ticks=3)
        world.step()
    assert repr(ann.outcome) == "wait done"
    ann.intend("go_to", place=(40, 10.5))
    world.step(2)
    ann.intend()
    world.step(2)
    assert repr(ann.outcome) == "go_to interrupted" and ann.position.x == 12.5
    ann.intend(Action("go_to", place=(40, 10.5)), Action("move", step=(0, 1)))
    world.step()
    ann.go_to((10.5, 10.5))
    world.step(9)
    assert ann.position == Vec(10.5, 10.5) and ann.intention == []


def test_intentions_come_from_the_timeline_and_survive_saving_on_any_tick():
    steps = [{"action": "open_chest", "chest": "box", "force": 3}, {"action": "follow", "other": "berry"}]
    world = small(timeline=[{"tick": 1, "who": "Ann", "intend": [*steps, {"action": "pick_up", "thing": 2}]}])
    twin, rng = reloaded(world, behaviors=[opening, mark]), np.random.default_rng(0)
    for _ in range(8):
        world.step()
        twin.step()
        twin = reloaded(twin, behaviors=[opening, mark])
        shuffle_rows(twin, rng)
        assert twin.digest() == world.digest()
    assert twin["Ann"].contents == [twin["berry"]] and twin["box"].get("open")
    with pytest.raises(AnimatError, match=r"unknown action 'mark'.*behaviors="):
        reloaded(world)


def test_a_stand_in_plays_while_there_is_no_intention():
    world = make({"Ally": {"speed": 1, "mind": {"type": "external", "idle": "wander"}}})
    ally = world.spawn("Ally", at=(50, 50))
    world.step(3)
    start = ally.position
    assert start != Vec(50, 50) and "follows the behavior wander" in str(world.why(ally))
    ally.intend([Action("move", step=(0.5, 0))] * 4)
    world.step(4)
    assert (ally.position - start - Vec(2, 0)).length < 1e-9
    world.step()
    assert ally.busy


def test_bulk_intentions_do_what_single_ones_do():
    population = {"all": {"template": "Hero", "count": 50}, "food": {"template": "Berry", "count": 50}}
    one, many = (make(TEMPLATES, population, size=(4, 4), stimuli={"musk": "scent"}) for _ in range(2))
    ids, rng = one.ids("Hero"), np.random.default_rng(1)
    for action, name, values in [
        ("eat", "food", rng.choice(one.ids("Berry"), 50)),
        ("go_to", "place", rng.uniform(0, 4, (50, 2))),
        ("move", "step", rng.normal(size=(50, 3))),
        ("step", "direction", rng.normal(size=(50, 2))),
        ("emit", "stimulus", ["musk"] * 50),
    ]:
        for who, value in zip(ids, values, strict=True):
            one[who].intend(action, **{name: value})
        many.intend(ids, action, **{name: values})
        many = reloaded(many)
        one.step(9)
        many.step(9)
        assert (one.positions() == many.positions()).all()
        assert (one.values("Hero", "sustenance") == many.values("Hero", "sustenance")).all()
    assert one.count("Berry") < 50 and one.senses.grid("scent", "musk").sum() > 0
    assert (one.senses.grid("scent", "musk") == many.senses.grid("scent", "musk")).all()


def test_bulk_limbs_add_up_and_bad_arrays_change_nothing():
    world = small()
    ann = world["Ann"]
    world["berry"].place((10, 10))
    world.intend([ann.id], "move", step=(0, 1))
    world.intend([ann.id], "eat", food=[world["berry"].id])
    world.intend([ann.id], "eat", food=[0])
    world.intend([ann.id], opening, chest=world["box"], force=[5])
    before = world.digest()
    for ids, params in [
        ([1], {"step": [[np.inf, 0]]}),
        ([1], {"step": np.zeros((2, 2))}),
        ([1], {"step": [["a", "b"]]}),
        ([1, 5], {"step": (1, 0)}),
        ([1, 99], {"step": (1, 0)}),
        ([1.0], {"step": (1, 0)}),
    ]:
        with pytest.raises(AnimatError):
            world.intend(ids, "move", **params)
    assert world.digest() == before
    world.step()
    assert ann.position.y == 11.5 and ann.need("sustenance") == 0.5 and world["box"].get("open")


def test_each_kind_of_mind_rests_while_taken_over_and_then_carries_on():
    world = animat.load("three_minds")
    world.step(30)
    minds = world._engine.model.scenario.templates
    npcs = {minds[each.template].mind.type: each for each in world if minds[each.template].mind}
    assert {"deliberative", "subsumption", "keylock"} <= npcs.keys()
    for npc in npcs.values():
        npc.take_over()
        npc.set("sustenance", 0.35)
    places = [npc.position for npc in npcs.values()]
    world.step(20)
    assert [npc.position for npc in npcs.values()] == places and set(world.players) == set(npcs.values())
    for npc in npcs.values():
        npc.intend("move", step=(0, 0, 0.01))
        assert "taken over" in str(world.why(npc))
    world.step(3)
    twin = reloaded(world)
    for npc, place in zip(npcs.values(), places, strict=True):
        assert npc.position == place + Vec(0, 0, 0.01)
        npc.hand_back()
        twin[npc.id].hand_back()
    world.step(20)
    twin.step(20)
    assert all((npc.position - place).length > 0.1 for npc, place in zip(npcs.values(), places, strict=True))
    assert world.players == [] and twin.digest() == world.digest()


@pytest.mark.parametrize("wrap", [False, True])
def test_a_game_that_takes_the_wanted_steps_gets_the_same_paths(wrap):
    def world_with(physics):
        templates = {"Deer": thinker(("Berry", "edible")) | {"physics": physics}, "Berry": {"food": {}}}
        templates["Walker"] = TEMPLATES["Walker"] | {"physics": physics}
        population = {name: {"template": name, "count": 5} for name in templates}
        return make(templates, population, size=(30, 30), wrap=wrap)

    plain, game = world_with("built_in"), world_with("external")
    for _ in range(12):
        before = game.positions()
        plain.step()
        game.step()
        assert (game.positions() == before).all()
        courses = game.courses()
        assert np.allclose(courses.steps, plain.courses().steps)
        game.place(courses.ids, before + courses.steps)
        assert np.allclose(game.positions(), plain.positions())
    assert (game.values("Deer", "sustenance") > 0.5).any()


def test_a_body_that_the_game_holds_back_does_not_arrive():
    world = make({"Npc": {"speed": 1, "physics": "external"}}, size=(20, 20))
    world.terrain.set_tile(6, 5, solid=True)
    npc = world.spawn("Npc", at=(5.5, 5.5))
    npc.go_to((9.5, 5.5))
    world.step(20)
    assert npc.busy and npc.position == Vec(5.5, 5.5) and world.courses().goals.tolist() == [[9.5, 5.5, 0]]
    for _ in range(14):
        world.place([npc.id], world.positions() + world.courses().steps / 2)
        world.step()
    assert npc.outcome.done and (npc.position - Vec(9.5, 5.5)).length <= 1


@pytest.mark.parametrize("share", [0.3, 0.5, 1])
def test_a_game_can_take_any_share_of_a_step_among_rocks(share):
    rng = np.random.default_rng(1)
    world = make({"Npc": {"speed": 2, "physics": "external", "mind": "external"}}, size=(30, 30))
    world.terrain.set("solid", rng.random((30, 30)) < 0.2)
    ids = world.scatter("Npc", 100)
    goals = world.positions()[::-1]
    lengths = np.array(
        [world.terrain.path(a[:2], b[:2]).length for a, b in zip(goals[::-1], goals, strict=True)]
    )
    ids, goals, longest = ids[lengths < np.inf], goals[lengths < np.inf], lengths[lengths < np.inf].max()
    world.intend(ids, "go_to", place=goals)
    for tick in range(int(longest / share) + 50):
        if tick >= longest / share:
            assert tick > longest / share + 1 or all(world[who].outcome.done for who in ids)
            world.intend(ids, "move", step=rng.uniform(-2, 2, (len(ids), 2)))
        world.step()
        world.place(world.ids(), world.positions() + share * world.courses().steps)


def test_a_walk_can_end_near_its_place():
    world = small()
    ann = world["Ann"]
    ann.intend(Action("go_to", place=(20.5, 10.5), within=4), Action("move", step=(0, 1)))
    assert "intends to go to (20.5, 10.5, 0), within 4, then" in str(world.why(ann))
    world.step(10)
    assert ann.position[:2] == pytest.approx((16.5, 11.5))
    world.intend([ann.id], "go_to", place=(10.5, 11.5), within=[3])
    world.step(10)
    assert ann.outcome.done and ann.position[:2] == pytest.approx((13.5, 11.5))
    with pytest.raises(AnimatError, match="go_to: within"):
        ann.intend("go_to", place=(1, 1), within=-1)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"timeline": [{"tick": 9, "who": "Ann", "intend": {"action": "goto"}}]}, "did you mean 'go_to'"),
        ({"timeline": [{"tick": 9, "who": "Ann", "intend": {"action": "go_to"}}]}, "'place' is missing"),
        ({"actions": ["open_chset"]}, "did you mean 'open_chest'"),
        ({"play": {"keys": {"w": "eat"}}}, "one character, other than"),
        ({"play": {"walk": "eat"}}, "must take one Vec"),
        ({"play": {"show": ["lokc"]}}, "did you mean 'lock'"),
    ],
)
def test_mistakes_in_a_scenario_show_at_load(changes, complaint):
    with pytest.raises(AnimatError, match=complaint):
        small(**changes)


def test_an_action_with_parameters_that_cannot_be_passed_is_refused():
    def two_targets(me, one: animat.Agent, two: animat.Agent): ...
    def any_text(me, words: str): ...
    def unaimed(me, force: float): ...

    for function, options in [(two_targets, {}), (any_text, {}), (unaimed, {"on": "Chest"})]:
        with pytest.raises(AnimatError, match=f"the action {function.__name__}"):
            animat.action(**options)(function)


def test_a_game_passes_its_own_vectors_also_while_recording(tmp_path):
    pygame = pytest.importorskip("pygame")

    def play(vector):
        world = small()
        with world.record(tmp_path / vector.__name__):
            hero = world.spawn("Hero", at=vector((3, 3)))
            hero.intend("move", step=vector((0, 1)))
            world.step()
            world.intend([hero.id], "move", step=vector((1, 0)))
            world.step()
            assert hero.position == (4, 4, 0)
            hero.intend(hero.action("go_to", place=vector((9, 9))))
            hero.place(vector((5, 5)))
            world.step()
        return world.digest()

    assert play(pygame.Vector2) == play(tuple)


def test_an_action_is_not_named_by_keyword():
    world = animat.load({"world": {"size": [5, 5]}, "templates": {"Hero": {"mind": "external"}}})
    with pytest.raises(animat.AnimatError, match="the name of the action comes first"):
        world.spawn("Hero").intend("wait", action="stop")
