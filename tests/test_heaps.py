"""Searches among more than a cell can hold, against brute force."""

import numpy as np
import pytest
from scipy.stats import chisquare

import animat
from animat.space.radix import CROWD

SIDE, SIGHT = 40, 6


def world_of(templates, behaviors=(), wrap=False, threads=1, **more):
    scenario = {"world": {"size": [SIDE, SIDE], "wrap": wrap}, "templates": templates, **more}
    return animat.load(scenario, behaviors=behaviors, threads=threads)


def crowded_places(chance, count):
    """A heap, a tight cluster, one across the corner of a torus, a pillar and a few strays."""
    places, part = chance.uniform(0, SIDE, (count, 3)) * [1, 1, 0], np.arange(count) % 10
    places[part < 4] = 20.25, 20.5, 0
    places[part == 4] = (20.25, 20.5, 0) + (places[part == 4] - [20, 20, 0]) * 1e-7
    places[(part == 5) | (part == 6)] = (places[(part == 5) | (part == 6)] / SIDE - [0.5, 0.5, 0]) % SIDE
    places[part == 7] = (18, 19, 0) + chance.normal(0, 2, (count, 1))[part == 7] * [0, 0, 1]
    return places


def distances(here, places, wrap):
    apart = abs(places - here)
    if wrap:
        apart[:, :2] = np.minimum(apart[:, :2], SIDE - apart[:, :2])
    return np.linalg.norm(apart, axis=1)


@pytest.mark.parametrize("order", [None, "random"])
@pytest.mark.parametrize(("wrap", "walls"), [(False, False), (True, False), (False, True)])
def test_nearest_is_as_near_as_any_in_sight(order, wrap, walls):
    chance, gaps = np.random.default_rng(1), []

    @animat.behavior(compiled=False)
    def seek(me):
        s, here = me._s, np.array(me.position[:])
        places = s.position[: s.entities][s.alive[: s.entities] & (s.id[: s.entities] != me.id)]
        if walls:
            places = places[(places[:, 0] < 19) == (here[0] < 19)]
        least, other = distances(here, places, wrap).min(), me.nearest()
        gaps.append((me.distance(other) if other else np.inf, least if least <= SIGHT else np.inf))
        if (draw := me.random()) < 0.3:
            me.move((me.uniform(-0.1, 0.1), me.uniform(-0.1, 0.1)))
        elif draw < 0.35:
            me.die()
        elif draw < 0.4:
            me.spawn("Seeker")

    phase = {"who": "Seeker", "mind": "seek"} | ({"order": order} if order else {})
    world = world_of(
        {"Seeker": {"speed": 1, "senses": {"sight": SIGHT}}, "Rock": {}}, [seek], wrap, phases=[phase]
    )
    world.scatter("Seeker", 400, at=crowded_places(chance, 400))
    world.scatter("Rock", 700, at=crowded_places(chance, 700))
    if walls:
        world.terrain.set("solid", np.indices((SIDE, SIDE))[1] == 19)
    world.step(2)
    np.testing.assert_allclose(*np.transpose(gaps), rtol=1e-12, atol=1e-14)
    assert len(gaps) > 750 and world._engine.state.tree_use[0].rows


@pytest.mark.parametrize("order", [None, "id"])
def test_each_of_the_equally_near_is_as_likely_whatever_heap_it_is_in(order):
    picks = []

    @animat.behavior(compiled=False)
    def pick(me):
        picks.append(me.nearest("Thing").id)

    templates = {"Chooser": {"senses": {"sight": SIGHT}}, "Thing": {}, "Heir": {"extends": "Thing"}}
    world = world_of(
        templates, [pick], phases=[{"who": "Chooser", "mind": "pick"} | ({"order": order} if order else {})]
    )
    sizes = {("Thing", 8): CROWD + 10, ("Thing", 12): 2 * CROWD, ("Heir", 12): 100}
    groups = [world.scatter(template, size, at=(x, 10)) for (template, x), size in sizes.items()]
    world.scatter("Chooser", 2500, at=(10, 10))
    world.step(2)
    counts = [np.bincount(picks, minlength=1000)[ids] for ids in groups]
    assert chisquare(np.concatenate(counts)).pvalue > 0.001
    shares = np.array([*sizes.values()]) / sum(sizes.values())
    assert chisquare([each.sum() for each in counts], shares * len(picks)).pvalue > 0.001
    assert np.mean(np.equal(picks[:2500], picks[2500:])) < 0.01


def grazers(threads=1, **keys):
    beliefs = [{"about": "Bush", "that": "edible"}, {"about": "Wolf", "that": "dangerous"}]
    grazer = {
        "senses": {"sight": SIGHT},
        "mind": {"type": "deliberative", "attention": 5, "beliefs": beliefs},
    }
    return world_of({"Grazer": grazer | keys, "Bush": {"food": {}}, "Wolf": {}}, wrap=True, threads=threads)


def attended(world, who):
    s = world._engine.state
    k = s.knower[world._engine.lookup.row(who)]
    return s.percepts[k, : s.percept_count[k]].tolist()


def test_attention_in_a_crowd_goes_to_threats_and_then_to_the_nearest_of_use():
    world, chance = grazers(), np.random.default_rng(2)
    eyes, bushes = crowded_places(chance, 300), crowded_places(chance, 1600)
    watchers, ids = world.scatter("Grazer", 300, at=eyes), world.scatter("Bush", 1600, at=bushes)
    wolf, s = world.spawn("Wolf", at=(23, 23)), world._engine.state
    is_bare = chance.random(1600) < 0.5
    s.eaten[[world._engine.lookup.row(who) for who in ids[is_bare].tolist()]] = 1
    world.step()
    for who, eye in zip(watchers.tolist(), eyes, strict=True):
        away, percepts = distances(eye, bushes, True), attended(world, who)
        sees_wolf = bool(distances(eye, np.array([[23, 23, 0]]), True)[0] <= SIGHT)
        assert (wolf.id in percepts) == sees_wolf
        ranks = away + 100 * is_bare
        kept = ranks[np.isin(ids, percepts)]
        np.testing.assert_allclose(np.sort(kept), np.sort(ranks[away <= SIGHT])[: 5 - sees_wolf], atol=1e-13)


def test_attention_in_a_heap_is_even_and_steady():
    world = grazers()
    watchers, bushes = world.scatter("Grazer", 1000, at=(10, 10)), world.scatter("Bush", 500, at=(12, 10))
    world.step()
    before = [attended(world, who) for who in watchers.tolist()]
    assert chisquare(np.bincount(np.ravel(before))[bushes]).pvalue > 0.001
    world.remove(int(bushes[250]))
    world.step()
    assert sum(attended(world, who) == old for who, old in zip(watchers.tolist(), before, strict=True)) > 850


def test_threads_and_copies_change_nothing():
    worlds = [grazers(threads, speed=0.5, needs={"sustenance": {"value": 0.2}}) for threads in (1, 2)]
    for world in worlds:
        chance = np.random.default_rng(3)
        world.scatter("Grazer", 1200, at=crowded_places(chance, 1200))
        world.scatter("Bush", 1200, at=crowded_places(chance, 1200))
        world.step(2)
    worlds.append(worlds[0].copy())
    for world in worlds:
        world.step(3)
    assert len({world.digest() for world in worlds}) == 1
