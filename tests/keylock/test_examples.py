import json

import numpy as np
import pytest
from worlds import python

import animat
from animat import keylock


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame = pytest.importorskip("pygame", reason="torchlight needs the extra `game`")
    from animat.examples.torchlight.game import Game

    game = Game()

    def hold(letters, frames):
        for kind, count in ((pygame.KEYDOWN, frames), (pygame.KEYUP, 1)):
            for letter in letters:
                pygame.event.post(pygame.event.Event(kind, key=ord(letter)))
            for _ in range(count):
                assert game.frame()

    game.hold = hold
    yield game
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert not game.frame()
    pygame.quit()


def test_wasd_moves_at_the_speed_of_the_hex_and_time_sets_the_torch(game):
    for place, letters, step in [
        ((30, 16), "d", (1, 0)),
        ((4, 3), "s", (0, 1 / 3)),
        ((6, 20), "wa", (-0.4714,) * 2),
    ]:
        game.player.place(place)
        game.hold(letters, 4)
        assert game.player.position[:2] == pytest.approx(np.add(place, step), abs=1e-3)
    assert game.player.get("sight") == pytest.approx(8, abs=0.1)
    game.world.step(1200)
    assert game.player.get("sight") == pytest.approx(30, abs=0.1)


@pytest.mark.parametrize(
    ("victim", "vigor", "gang", "size"), [("Mabel", 1, "Millers", 2), ("Finn", 0.2, "Fishers", 7)]
)
def test_a_double_cross_later_brings_an_ambush(game, victim, vigor, gang, size):
    game.player.place(game.world[victim].position)
    game.player.set("vigor", vigor)
    game.hold("e", 2)
    assert f"double-cross {victim}" in game.story
    while not game.world.count("Gang") and game.world.tick < 3000:
        game.world.step()
    assert game.world.tick > 500
    assert game.world.count("Gang") == game.world.count(gang) == size
    assert f"{size} {gang}" in game.story
    assert "double_cross" not in keylock.neuron(game.world["Fate"])


def test_villagers_keep_hours_and_a_rumor_spreads():
    world, knowers = animat.load("village"), []
    for _ in range(4):
        world.step(100)
        np.testing.assert_allclose(world.positions("Villager"), world.values("Villager", "home"))
        knowers.append(sum("rumor" in keylock.neuron(world[who]) for who in world.ids()))
        world.step(210)
        np.testing.assert_allclose(world.positions("Villager"), world.values("Villager", "field"))
        world.step(170)
    assert knowers[0] == 0 < knowers[1] < knowers[2] < knowers[3] > 200


def test_all_three_minds_outlive_the_mindless():
    world = animat.load("three_minds", overrides={"population.idle": {"template": "Forager", "count": 50}})
    world.step(1000)
    survivors = [world.count(name) for name in ("Deliberative", "Subsumption", "KeyLock")]
    assert min(survivors) > 10
    assert world.count("Forager") == sum(survivors)


def test_another_scenario_uses_a_forager_by_name():
    templates = {
        "Food": {"food": {"value": 0.5}},
        "Hen": {
            "speed": 1,
            "senses": {"sight": 9},
            "needs": {"sustenance": {"value": 0.2}},
            "mind": "keylock_forager",
        },
    }
    population = {"Hetty": {"template": "Hen", "at": [1, 1]}, "Corn": {"template": "Food", "at": [5, 5]}}
    world = animat.load({"world": {"size": [9, 9]}, "templates": templates, "population": population})
    world.step(10)
    assert world["Hetty"].need("sustenance") == 0.7


def test_the_summary_compares_the_three_minds():
    summary = json.loads(python("-m", "animat", "run", "three_minds", "--ticks", "300", "--json").stdout)
    world = animat.load("three_minds")
    world.step(300)
    for name in ("Deliberative", "Subsumption", "KeyLock"):
        assert summary["counts"][name] == world.count(name)
        assert summary["needs"][name] == {
            "sustenance": pytest.approx(world.values(name, "sustenance").mean())
        }
