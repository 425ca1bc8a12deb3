"""The bundled flocking and wolf_sheep."""

import numpy as np

import animat


def test_a_flocking_step_equals_numpy():
    world = animat.load("flocking")
    world.step(20)
    places, courses = world.positions("Bird"), world.values("Bird", "course")
    toward = (places[None] - places[:, None] + 75) % 150 - 75
    distance = np.linalg.norm(toward, axis=2, keepdims=True)
    near = (distance <= 15) & ~np.eye(400, dtype=bool)[..., None]
    pull = ((0.03 * toward - 0.015 * toward * (distance < 1) + 0.05 * courses[None]) * near).sum(axis=1)
    expected = courses + pull / np.maximum(near.sum(axis=1), 1)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    world.step()
    np.testing.assert_allclose(world.values("Bird", "course"), expected, atol=1e-12)
    np.testing.assert_allclose(world.positions("Bird"), (places + expected) % 150, atol=1e-12)


def test_wolf_sheep_keeps_its_books():
    """Energy changes only by steps, meals and deaths, and everyone steps to a neighboring tile."""
    world = animat.load("wolf_sheep")
    world.step(5)
    deaths = world.on("death")
    for _ in range(10):
        before, grass = world.table("Wolf"), world.terrain.get("grown_at")
        sheep = world.values("Sheep", "energy")
        world.step()
        dead, after = list(deaths), world.table("Wolf")
        left = {
            kind: sum(world[each.id].get("energy") for each in dead if each.template == kind)
            for kind in ("Sheep", "Wolf")
        }
        kills = sum(each.other is not None for each in dead)
        grazed = (world.terrain.get("grown_at") != grass).sum()
        assert kills and grazed
        assert np.isclose(after.energy.sum() + left["Wolf"], before.energy.sum() - len(before) + 13 * kills)
        assert np.isclose(
            world.values("Sheep", "energy").sum() + left["Sheep"], sheep.sum() - len(sheep) + 5 * grazed
        )
        assert set((after[["x", "y"]] - before[["x", "y"]]).dropna().abs().max(axis=1)) == {1}
