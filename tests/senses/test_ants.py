"""The bundled colony."""

import animat


def emptied(seed, overrides=None):
    """The tick on which each pile ran out, in that order."""
    world, piles = animat.load("ants", seed=seed, overrides=overrides), {}
    world.on("death", lambda event: piles.update({event.name: event.tick}))
    world.step(world.ticks)
    carried = world.values("Ant", "laden").sum()
    assert world.values("Nest", "crumbs").sum() + world.values("Pile", "crumbs").sum() + carried == 900
    return piles


def test_the_nearest_pile_goes_first():
    orders = [list(emptied(seed)) for seed in range(100, 110)]
    assert all(len(order) == 3 for order in orders)
    assert sum(order[0] == "Near" for order in orders) >= 9
    assert sum(order[2] == "Far" for order in orders) >= 6


def test_it_is_the_trails_that_make_them_quick():
    without = emptied(1, {"templates.Ant.senses.smells.trail": None})
    assert "Far" not in without
    assert 2 * emptied(1)["Near"] < without.get("Near", 2000)
