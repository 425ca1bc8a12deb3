"""Every operator and function of numbers, at the edges of its domain, against the interpreter."""

import math
import random
from itertools import product

from both_ways import disagreements

SMALL = [0, 1, -1, 2, -2, 3, 7, -7, 15, 25, 62, 63, 64, 70, -70, 250]
LARGE = [2**31, 2**53 + 1, -(2**53) - 1, 6364136223846793005, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.001, 1.5, 2.5, 2.675, -3.0, 710.0, 1e19, 1e308, 1e-310]
FLOATS += [math.inf, -math.inf, math.nan]
OPERATORS = [f"a {sign} b" for sign in ("+", "-", "*", "/", "//", "%", "<", "==", ">=")]
OPERATORS += ["min(a, b)", "max(a, b)", "max(b, 1, a)", "divmod(a, b)[0]", "-a", "+a", "abs(a)", "not a"]
OPERATORS += [
    "int(a)",
    "float(a)",
    "round(a)",
    "a**2",
    "a**3",
    "math.floor(a)",
    "math.ceil(a)",
    "math.trunc(a)",
]


def past_64_bits(body, a, b, python):
    """Or past 53, where a float has to hold it."""
    if isinstance(python, int) and not -(2**63) <= python < 2**63:
        return True
    is_mixed = float in (type(a), type(b)) or "**" in body or "pow" in body or "0.5" in body
    return is_mixed and any(type(each) is int and abs(each) > 2**53 for each in (a, b, python))


def test_whole_numbers():
    bodies = [*OPERATORS, "a & b", "a | b", "a ^ b", "~a", "(a > 0) + (b > 0)", "-(a > b)"]
    bodies += ["(a > 0) * b", "b // (a > 0)", "(a > 0) & (b > 0)"]
    assert not disagreements(bodies, list(product(SMALL + LARGE, repeat=2)), past_64_bits)


def test_whole_numbers_with_small_second_operands():
    bodies = ["a << b", "a >> b", "a**b", "a**-b", "pow(a, b)", "a **= b; return a"]
    assert not disagreements(bodies, list(product(SMALL + LARGE, SMALL)), past_64_bits)
    bodies = ["round(a, b % 9 - 6)", "math.gcd(a, b)", "len(str(a))", "len(f'{a}:{b}')"]
    assert not disagreements(bodies, list(product(SMALL + LARGE[:-1], SMALL)), past_64_bits)


def test_floats():
    names = "sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
    names += " erf erfc fabs degrees radians isnan isinf isfinite"
    bodies = [*OPERATORS, "a**b", "bool(a)", "math.hypot(a, b, 2)", "math.dist((a, 1), (b, 2.5))"]
    bodies += [f"math.{name}(a)" for name in names.split()]
    bodies += [
        f"math.{name}(a, b)" for name in ("atan2", "hypot", "log", "fmod", "copysign", "isclose", "pow")
    ]
    assert not disagreements(bodies, list(product(FLOATS, repeat=2)), past_64_bits)


def test_floats_with_whole_numbers():
    bodies = [*OPERATORS[:12], "a**b", "math.sqrt(b)", "math.log(b)"]
    assert not disagreements(bodies, list(product(FLOATS, SMALL + LARGE)), past_64_bits)


def test_rounding_to_digits_is_exact():
    rng = random.Random(1)
    ties = [
        (rng.randrange(-(10**5), 10**5, 5) / 10 ** rng.randint(0, 5), rng.randint(-3, 6)) for _ in range(5000)
    ]
    bodies = ["round(a, b)"]
    assert not disagreements(bodies, [(2.675, 2), *ties])
    assert not disagreements(bodies, list(product(FLOATS, (0, 2, -2, 20))))


def test_a_whole_number_that_shares_a_variable_with_a_float_stays_exact():
    body = "x = a if b else 0.5; return x * 1000000007 % 1000003"
    inputs = list(product(SMALL + LARGE, (0, 1)))
    assert not disagreements([body], inputs, lambda body, a, b, python: b and abs(a) > 2**23)


def test_a_length_compares_as_its_root_does():
    """Compiled code compares squares, which round otherwise."""
    bodies = [f"Vec(a, 0.3 * a).length {sign} b" for sign in ("<", ">=")]
    bodies += ["b < Vec(a, 0.3 * a).length", "d = Vec(a, 0.3 * a).length; return d if d <= b else -1.0"]
    bodies += ["d = Vec(a).length if a > 1 else 2 * b; return d < b"]
    pairs = list(product([*FLOATS, 1e-160, 1e154], repeat=2))
    for a in [random.Random(n).uniform(0, 9) for n in range(200)] + [1e-160, 1e-150, 1e154]:
        root = math.sqrt(a * a + 0.3 * a * (0.3 * a))
        pairs += [(a, b) for b in (math.nextafter(root, 0), root, math.nextafter(root, math.inf))]
    assert not disagreements(bodies, pairs, past_64_bits)
