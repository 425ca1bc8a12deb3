import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import make

import animat

shares = st.decimals(0, 1, places=4)
rates = st.decimals(Decimal("1e-9"), 1, places=9)


def creature(**need):
    world = make({"Cat": {"needs": {"sustenance": need}}})
    return world, world.spawn("Cat")


@given(shares, shares, rates)
def test_a_threshold_is_scheduled_as_exact_arithmetic_has_it(value, trigger, decay):
    _, cat = creature(value=float(value), decay=float(decay), trigger=float(trigger), critical=0)
    assert cat.scheduled["sustenance trigger"] == max(
        math.ceil(Fraction(value - trigger) / Fraction(decay)), 1
    )


@given(
    st.lists(
        st.tuples(st.integers(1, 12), st.sampled_from(["sustenance", "decay"]), st.integers(1, 99)),
        max_size=5,
    )
)
def test_events_match_a_tick_by_tick_count(changes):
    world, cat = creature(value=0.9, decay=0.03, trigger=0.5, critical=0.2, fatal=False)
    events, expected = world.on("need"), []
    value, decay, tick, announced = Fraction(9, 10), Fraction(3, 100), 0, set()
    thresholds = {"trigger": Fraction(1, 2), "critical": Fraction(1, 5), "empty": 0}
    for ticks, what, hundredths in [*changes, (40, "decay", 0)]:
        world.step(ticks)
        for _ in range(ticks):
            tick, value = tick + 1, min(max(value - decay, 0), 1)
            reached = [name for name, level in thresholds.items() if value <= level]
            expected += [(tick, name) for name in reached if name not in announced]
            announced = set(reached)
        assert cat.need("sustenance") == float(value)
        if what == "decay":
            decay = Fraction(hundredths - 30, 1000)
            cat.set("sustenance.decay", float(decay))
        else:
            value = Fraction(hundredths, 100)
            cat.set("sustenance", float(value))
            announced = {name for name in announced if value <= thresholds[name]}
    assert [(event.tick, event.threshold) for event in events] == expected


def test_sustenance_at_zero_kills_and_other_needs_only_if_fatal():
    needs = {"value": 0.3, "decay": 0.1}
    templates = {
        "A": {"sustenance": needs},
        "B": {"thirst": needs},
        "C": {"thirst": {**needs, "fatal": True}},
    }
    world = make(
        {name: {"needs": each} for name, each in templates.items()}, {n: {"template": n} for n in "ABC"}
    )
    deaths = world.on("death")
    world.step(9)
    assert [(each.tick, each.name, each.cause) for each in deaths] == [
        (3, "A", "sustenance"),
        (3, "C", "thirst"),
    ]


def test_a_long_wait_does_not_overflow():
    world, cat = creature(decay=1, fatal=False)
    world.step(20000)
    assert cat.need("sustenance") == 0


def test_the_dead_keep_the_needs_that_they_died_with():
    world, cat = creature(decay=0.01)
    world.step(10)
    world.remove(cat)
    world.step(10)
    assert cat.need("sustenance") == 0.9
    with pytest.raises(animat.AnimatError, match="is dead"):
        cat.set("sustenance", 1)
