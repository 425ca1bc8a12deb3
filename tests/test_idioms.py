"""Behaviors as people write them."""

import numpy as np
import pytest
from worlds import make

import animat
from animat import AnimatError

PARAMS = {"mode": "roam", "home": [3, 4], "prey": ["Sheep", "Wolf"], "odds": {"win": 2}, "unset": None}
SHEEP = {"speed": 1, "senses": {"sight": 5}, "traits": {"score": 0, "course": [1, 0], "friend": "nobody"}}


def flock(function, compiled=True, **params):
    templates = {"Sheep": {**SHEEP, "mind": function.__name__}, "Wolf": {}}
    population = {"flock": {"template": "Sheep", "count": 20}, "Gray": {"template": "Wolf"}}
    behaviors = [animat.behavior(compiled=compiled)(function)]
    return make(templates, population, (15, 15), behaviors, params=PARAMS | params)


def idioms(me):
    near = [other for other in me.seen(me.params.prey[0]) if me.distance(other) < 3]
    if near:
        me.traits.friend = me.choice(near)
    if me.traits.friend in me.seen():
        me.traits.score += 1
    if me.params.mode == "home":
        me.go_to(me.params.home)
    elif (wolf := me.nearest("Wolf")) is not None:
        me.move(-me.offset(wolf))
    else:
        me.move((0.5, 0))
    lowest = None
    for tile in me.tiles_around():
        if not lowest or tile.y > lowest.y:
            lowest = tile
    if lowest and not me.memories:
        me.traits.course = lowest.center
    me.face([0.0, 1.0])


@pytest.mark.parametrize("mode", ["roam", "home"])
def test_everyday_python_compiles_and_agrees(mode, caplog):
    fast, slow = (flock(idioms, compiled, mode=mode) for compiled in (True, False))
    fast.step(25)
    slow.step(25)
    assert "uncompiled" not in caplog.text
    assert fast.digest() == slow.digest()
    assert fast.values("Sheep", "score").any()
    assert fast.values("Sheep", "course")[:, 1].all()
    assert np.allclose(fast.positions("Sheep"), (3, 4, 0)) == (mode == "home")


def test_any_param_can_be_read():
    def gamble(me):
        me.traits.score = me.params.odds["win"] + (me.params.unset is None)

    world = flock(gamble)
    world.step()
    assert set(world.values("Sheep", "score")) == {3}


def set_part(me):
    me.traits.course.x = -1


def add_to_part(me):
    me.position.y += 1


@pytest.mark.parametrize("function", [set_part, add_to_part])
def test_setting_a_part_of_a_copy_is_refused(function):
    with pytest.raises(AnimatError, match="is a copy"):
        flock(function)


def in_words(me):
    me.traits.score = len(f"{me.id:03}")


def test_what_does_not_compile_still_loads(caplog):
    flock(in_words)
    assert "uncompiled" in caplog.text


def first_draft(me):
    others = me.seen()
    mate = min((each for each in others if each.is_a("Sheep")), key=me.distance, default=None)
    me.traits.friend = mate
    me.traits.score = sum(each is not mate for each in others) + 100 * (me.traits.friend is mate)
    me.traits.score += 1000 * any(each is me or each.traits.friend is me for each in others)
    me.traits.score += 10000 * sum(tile is me.tiles_around()[0] for tile in me.tiles_around())
    if gaps := [me.distance(each) for each in others]:
        me.traits.course = animat.Vec(
            round(np.mean(gaps), 6), sum(range(me.params.tries)), me.params.odds["win"]
        )
    for each in sorted(others, key=lambda other: -other.id)[:1]:
        me.move(sum((me.offset(other) for other in others), me.offset(each)))


def test_a_first_draft_compiles_and_is_means_the_same_entity(caplog):
    fast, slow = (flock(first_draft, compiled, tries=4) for compiled in (True, False))
    seen = [len(each.seen()) for each in fast if each.template == "Sheep"]
    fast.step()
    assert fast.values("Sheep", "score").tolist() == [10100 + max(each - 1, 0) for each in seen]
    assert set(fast.values("Sheep", "course")[:, 1]) == {6}
    fast.step(5)
    slow.step(6)
    assert "uncompiled" not in caplog.text
    assert fast.digest() == slow.digest()
    assert fast.values("Sheep", "score").max() > 11000


def test_a_signal_may_be_named_as_the_behavior_runs():
    def announce(me):
        me.signal(f"sheep {me.id}")

    world = flock(announce)
    signals = world.on("signal")
    world.step()
    assert [each.signal for each in signals] == [f"sheep {who}" for who in world.ids("Sheep")]


def test_an_unmarked_interaction_is_named():
    def forget(me):
        me.do(in_words)

    with pytest.raises(AnimatError, match=r"@animat\.interaction, not 'in_words'"):
        flock(forget).step()


def test_the_population_may_refer_to_later_entries():
    population = {
        "flock": {"template": "Sheep", "count": 2, "traits": {"friend": "Bo"}},
        "Al": {"template": "Sheep", "traits": {"friend": "Bo", "score": 5}},
        "Bo": {"template": "Sheep", "traits": {"friend": "Al"}},
    }
    world = make({"Sheep": SHEEP}, population)
    assert world.values("Sheep", "friend").tolist() == [4, 4, 4, 3]
    assert world["Al"].get("score") == 5
    del population["Bo"]
    with pytest.raises(AnimatError, match=r"population\.flock: unknown entity 'Bo'"):
        make({"Sheep": SHEEP}, population)


@pytest.mark.parametrize("compiled", [True, False])
def test_an_endless_pause_is_an_error(compiled):
    def hibernate(me):
        if me.tick == 1:
            me.wait(np.inf)
        me.sleep(np.nan)

    world = flock(hibernate, compiled)
    for _ in range(2):
        with pytest.raises(AnimatError, match="NaN or out of range"):
            world.step()
    assert not world[1].busy
