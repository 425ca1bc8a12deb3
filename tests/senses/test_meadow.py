"""The bundled meadow. benchmarks/meadow.py checks that it lasts."""

from collections import Counter

import animat


def test_life_in_the_meadow():
    world, seen = animat.load("meadow", seed=42), Counter()
    world.on("meal", lambda event: seen.update([(event.template, event.need)]))
    world.on("birth", lambda event: seen.update([(event.template, "birth")]))
    for _ in range(30):
        world.step(100)
        for who in world.ids("Herbivore")[:40]:
            decision = world.why(who).decision
            if decision and decision.goal == "safety" and decision.options:
                seen[decision.options[0].target.partition("#")[0]] += 1
    lives = {(kind, what) for kind in ("Herbivore", "Wolf") for what in ("sustenance", "thirst", "birth")}
    assert lives | {"Wolf", "musk", "alarm"} <= seen.keys()
    assert world.count("Herbivore") > 100
    assert 3 <= world.count("Wolf") <= 40
