"""Slices, samples, shuffles and weighted choices of entities."""

from collections import Counter
from itertools import permutations

import pytest
from scipy.stats import chisquare
from worlds import make

import animat
from animat import AnimatError

ODDS = [1, 0, 3, 4]
DRAWS = ("one", "two", "few", "order")
POSTS = 5


def code(posts):
    """Their ids, as the digits of a number."""
    number = 0
    for post in posts:
        number = 10 * number + post.id
    return number


def everyone(me, template=None):
    return me.all() if template is None else me.all(template)


def draw(me):
    posts = everyone(me, "Post")
    first, second = me.sample(posts[:4], 2, weights=[ODDS[post.id - 1] for post in posts[:4]])
    me.traits.one = me.choice(posts[:-1], ODDS).id
    me.traits.two = code([first, second])
    me.traits.few = code(me.sample(posts, me.params.size))
    me.traits.order = code(me.shuffled(posts[:3]))
    me.traits.parts = code(posts[::-2] + posts[7:]) * 10**7 + code(posts + posts[1:3])
    me.traits.tiles = len(me.sample(me.tiles_around(), 3) + me.tile.around()[:2])
    me.choice((1, 2), (me.params.weight, 0))


def drawn(count, compiled=True, **params):
    traits = dict.fromkeys((*DRAWS, "parts", "tiles"), 0)
    world = make(
        {"Post": {}, "Drawer": {"traits": traits, "mind": "draw"}},
        {"posts": {"template": "Post", "count": POSTS}, "drawers": {"template": "Drawer", "count": count}},
        behaviors=[animat.behavior(compiled=compiled)(draw)],
        params={"size": 2.0, "weight": 1.0} | params,
    )
    world.step()
    return world


def follows(values, odds):
    counts, total = Counter(values.tolist()), sum(odds.values())
    expected = [len(values) * each / total for each in odds.values()]
    return counts.keys() == odds.keys() and chisquare([counts[key] for key in odds], expected).pvalue > 0.001


def evenly(count, size):
    return {int("".join(map(str, each))): 1 for each in permutations(range(1, count + 1), size)}


def test_draws_have_the_right_odds(caplog):
    world, odds = drawn(4000), {at: each for at, each in enumerate(ODDS, 1) if each}
    assert "uncompiled" not in caplog.text
    one, two, few, order = (world.values("Drawer", name) for name in DRAWS)
    assert follows(one, odds)
    assert follows(two, {10 * a + b: odds[a] * odds[b] / (8 - odds[a]) for a, b in permutations(odds, 2)})
    assert follows(few, evenly(POSTS, 2))
    assert follows(drawn(4000, size=3.0).values("Drawer", "few"), evenly(POSTS, 3))
    assert follows(order, evenly(3, 3))


def test_slices_and_sums_are_lists_compiled_or_not():
    fast, slow = drawn(20), drawn(20, compiled=False)
    assert fast.digest() == slow.digest()
    assert set(fast.values("Drawer", "parts")) == {531_1234523}
    assert set(fast.values("Drawer", "tiles")) == {5}


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"size": 6.0}, r"too few to sample.*min\(k"),
        ({"size": 1.5}, "whole number"),
        ({"size": -1.0}, "0 or more"),
        ({"weight": -1.0}, "negative"),
        ({"weight": 0.0}, "weight above 0"),
    ],
)
def test_an_impossible_draw_names_its_line(params, cause, compiled):
    with pytest.raises(AnimatError, match=rf"test_sampling.py:\d+: draw failed.*{cause}"):
        drawn(1, compiled, **params)
