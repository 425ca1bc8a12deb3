"""Random behaviors, run compiled and not: each creature gets the same value, or the same error and line."""

import math
import random
import re

import numba
import pytest
from worlds import make

import animat

CASES, CREATURES = 12, 40


class Author:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def pick(self, depth, leaves, forms):
        form = self.rng.choice(leaves if depth <= 0 or self.rng.random() < 0.2 else forms)
        parts = {"I": self.whole, "F": self.fraction, "B": self.flag}
        return re.sub(r"\b[IFB]\b", lambda match: parts[match[0]](depth - 1), form)

    def whole(self, depth):
        leaves = ["i", "j", "i", "j", "k", "me.id", "3", "-2", "1", "len(items)", "me.randint(-3, 9)"]
        forms = [f"(I {sign} I)" for sign in ("+", "-", "*", "//", "%", "&", "^", ">>")]
        forms += [
            "(I << I % 70)",
            "abs(I)",
            "int(F)",
            "round(F)",
            "math.floor(F)",
            "min(I, I)",
            "(I if B else I)",
        ]
        forms += [
            "items[I]",
            "TABLE[I % 5]",
            "sum(n * I for n in range(I % 4))",
            "(I ** 2)",
            "len(me.seen())",
        ]
        forms += ["max(items, key=lambda n: n % 3)", "sum(other.id > I for other in me.seen())"]
        return self.pick(depth, leaves, forms)

    def fraction(self, depth):
        leaves = ["x", "x", "y", "0.5", "2.675", "-1.5", "me.position.x", "me.random()"]
        forms = [f"(F {sign} F)" for sign in ("+", "-", "*", "/", "//", "%")]
        forms += ["(I / I)", "(F * I)", "math.sqrt(F)", "math.acos(F)", "round(F, 2)", "max(F, F)"]
        forms += ["(2.0 ** -(I % 9))", "min((me.distance(other) for other in me.seen()), default=F)"]
        return self.pick(depth, leaves, forms)

    def flag(self, depth):
        forms = ["(I < I)", "(F >= F)", "(I == F)", "(B and B)", "(B or B)", "(not I)", "(I in items)"]
        return self.pick(depth, ["(i > j)", "(x < 0.5)"], [*forms, "any(n > I for n in items)"])

    def block(self, depth):
        for _ in range(self.rng.randint(1, 3)):
            forms = [
                "i = I",
                "j += I",
                "k = I",
                "x = F",
                "y = F",
                "x -= F",
                "items.append(I)",
                "items[I % 3] = I",
            ]
            forms += ["if B:", "if (k := me.id % 3) and B:", "for k in range(I % 4):"] * (depth > 0)
            yield (line := self.pick(3, forms, forms))
            if line.endswith(":"):
                yield from (f"    {each}" for each in self.block(depth - 1))

    def function(self, name):
        start = [
            "i, j, x, items = me.id % 7 - 3, me.id % 5, me.random(), [1, 2]",
            "if me.id % 9: k, y = 2, 0.25",
        ]
        lines = [*start, *self.block(2), *self.block(2), "return (i + j + sum(items)) % 9973 + x % 1000"]
        return "\n    ".join([f"def {name}(me):", *lines])


def line_and_type(message):
    line, error = re.match(r"generated.py:(\d+): .*?: (\w+)", message).groups()
    # In a generator Python calls this a NameError, and version 3.11 may give the line before.
    return (None, "unassigned") if error in ("NameError", "UnboundLocalError") else (line, error)


def outcomes(source, compiled):
    exec(compile(source, "generated.py", "exec"), scope := {"math": math, "TABLE": [5, -1, 0, 2]})
    template = {"senses": {"sight": 3}, "traits": {"value": 0.0}, "mind": "generated"}
    population = {"all": {"template": "A", "count": CASES * CREATURES}}
    world = make(
        {"A": template}, population, (70, 70), [animat.behavior(compiled=compiled)(scope["generated"])]
    )
    failures = {each.who: line_and_type(str(each)) for each in world._engine.tick()}
    return [failures.get(who, value) for who, value in enumerate(world.values("A", "value").tolist(), 1)]


@pytest.mark.parametrize("seed", range(3))
def test_generated_behaviors_agree(seed, caplog):
    author = Author(seed)
    calls = [
        f"    if (me.id - 1) // {CREATURES} == {at}: me.traits.value = case{at}(me)" for at in range(CASES)
    ]
    source = "\n".join([*(author.function(f"case{at}") for at in range(CASES)), "def generated(me):", *calls])
    fast, slow = outcomes(source, True), outcomes(source, False)
    assert "uncompiled" not in caplog.text
    pairs = [
        pair
        for pair in zip(fast, slow, strict=True)
        if type(pair[0]) is float or pair[0][1] != "OverflowError"
    ]
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
    assert len(pairs) > 0.9 * len(fast)
    assert 0.1 < sum(type(each) is float for each in slow) / len(slow) < 0.9


def test_later_numba_code_does_not_call_what_was_specialized_for_a_behavior():
    """Those behaviors count references to lists alone, so their counting has no test for null."""
    assert numba.njit(lambda number: f"({number},)")(0) == "(0,)"
