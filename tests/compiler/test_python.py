"""Variables, containers, generators and NumPy, against the interpreter."""

import re
from collections import namedtuple
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from statistics import StatisticsError

import numpy as np
import pytest
from both_ways import compile_together, define, disagreements, program_of

from animat.behaviors.diagnostics import obstacle


@dataclass(frozen=True)
class Settings:
    tries: int


INPUTS = list(product((-9, -3, -1, 0, 1, 2, 3, 4, 9), repeat=2))
GLOBALS = {
    "WEIGHTS": [1, 2.5, 4],
    "NAMES": ["ant", "bee", "cat"],
    "STEPS": [(0, 1), (1, 0), (-1, 0)],
    "LONG": list(range(100, 0, -1)),
    "MAZE": [[(x * y) % 7 for x in range(12)] for y in range(9)],
    "PRICES": {"ant": 1, "bee": 2.5},
    "BY_NUMBER": {1: 10, 3: 30},
    "STATS": {"ant": {"speed": 1, "size": 2}, "bee": {"speed": 2.5, "size": 1}},
    "MIXED": {"name": "ant", "speed": 2, "path": [3, 4]},
    "UNITS": {"ant": {"hp": 1, "name": "Ant", "loot": [1]}, "bee": {"hp": 2.5, "name": "B", "loot": [2, 3]}},
    "ROADS": {0: [1, 2], 1: [0], 2: []},
    "ODD": {1, 3, 9},
    "GRID": np.arange(12.0).reshape(3, 4),
    "MASK": np.array([True, False, True]),
    "POSTS": [(2, 2), (8.5, 8)],
    "ODDS": (1, 3),
    "Kind": StrEnum("Kind", "ANT BEE"),
    "Limits": type("Limits", (), {"MOST": 3}),
    "SETTINGS": Settings(4),
    "Pair": namedtuple("Pair", "low high"),
}


def test_a_variable_that_is_not_assigned_raises():
    bodies = [
        "for k in range(a): last = k\nreturn last",
        "for k in range(a): pass\nreturn k",
        "if a > 0: found = [a, b]\nreturn found[1]",
        "if a > 0: found = Vec(a, b)\nif b > 0: return found.x\nreturn 0.0",
        "total = 0\nfor k in range(a):\n    if k > b: total += before\n    before = k\nreturn total",
        "if a > 0: late = 1\nreturn sum(late for _ in range(b))",
        "def inner(k):\n    if k < b: seen = k\n    return seen\nreturn sum(inner(k) for k in range(a))",
        "if any((hit := k) > b for k in range(a)): pass\nreturn hit",
        "for k in range(a): pass\nsquares = [k * k for k in range(b)]\nreturn k + len(squares)",
    ]
    assert not disagreements(bodies, INPUTS)


def test_every_index_is_checked():
    listed, array = "items = [4, 5, 6]\n", "grid = GRID.copy()\n"
    bodies = [
        *("[4, 5, 6][a]", "(4, 5, 6)[a]", "ord('abc'[a])", "Vec(1, 2, 3)[a]", "len([4, 5, 6][a:b])"),
        *("[k for k in range(b)][a]", "[k for k in range(b)][0]", "[[1], [2, 3]][a][b]"),
        *(listed + f"{line}\nreturn sum(items)" for line in ("items[a] = b", "items[a] += b")),
        *(listed + f"return items.{call}" for call in ("pop(a)", "index(a)", "count(a)")),
        listed + "items.insert(a, b)\nreturn items[1]",
        "x, y = [k for k in range(a)]\nreturn x + y",
        *(
            "GRID[a, b]",
            "GRID[a][b]",
            "GRID[1:, a].sum()",
            "GRID[a:b, 1].sum()",
            "GRID[0][np.array([a, b])].sum()",
        ),
        "GRID[np.array([a, 1]), 1:].sum()",
        "np.arange(abs(a) + 1)[MASK].sum()",
        array + "grid[a, b] = 99\nreturn grid.sum()",
        array + "grid[0][np.array([a, b])] = 99\nreturn grid.sum()",
        array + "grid[0, :] = np.ones(abs(a))\nreturn grid.sum()",
        array + "grid += np.ones(abs(a))\nreturn grid.sum()",
        "small = np.zeros(2, np.int8)\nsmall[0] = a * 20\nreturn int(small[0])",
    ]
    assert not disagreements(bodies, INPUTS, **GLOBALS)


def test_generators_and_keys():
    bodies = [
        *("sum(k * b for k in range(a))", "sum((k / 2 for k in range(a) if k != b), b)", "sum([a, b])"),
        *("any(9 // (k - b) > 2 for k in range(a))", "all(9 // (k - b) < 0 for k in range(a))"),
        *("min(k * b for k in range(a))", "max((k * b for k in range(a)), default=-5)", "max([a, b, 2])"),
        *(
            "min(range(a), key=lambda k: abs(k - b) // 2)",
            "max(range(a), key=lambda k: (k % 2, -k), default=b)",
        ),
        *("min([a, b], key=abs) + max(a, b, key=abs)", "min((abs(k - b), k) for k in range(a))[1]"),
        "found = min(range(a), key=lambda k: -k, default=None)\nreturn -1 if found is None else found",
        "sum(x * y for x in range(a) for y in range(x) if y != b)",
        "sum(max(x * y for y in range(b)) for x in range(a))",
        "sum([sum(y for y in range(x)) for x in range(a)])",
        *("next((k for k in range(a) if k > b), -1)", "len(list(k for k in range(a)))"),
        "sorted(range(a), key=lambda k: k % 3)[b]",
        "sorted([k % 4 - b for k in range(a)], key=abs, reverse=True)[1]",
        "items = [k * 5 % 7 for k in range(a)]\nitems.sort(key=lambda k: k // 2)\nreturn items[b]",
        *(
            "sum(map(abs, range(a, b))) + sum(filter(lambda k: k % 2, range(a)))",
            "math.prod(k for k in range(1, a))",
        ),
        *("statistics.mean(k for k in range(a, 10))", "[k for k in reversed(range(a))][b]"),
        "scale = lambda k: k * a\na += 1\nreturn scale(b)",
        "total = 0\nfor k in range(a):\n    total += sum(k for _ in range(b))\nreturn total",
    ]
    assert not disagreements(bodies, INPUTS)


def test_loops_over_generators():
    several = "def g():\n    yield b\n    for k in range(a):\n        yield k\n        if k == b: yield -k\n"
    bodies = [
        "for k in (k * b for k in range(a) if k != 2): b += k\nreturn b",
        "for k in (9 // (3 - k) for k in range(a)):\n    if k > b: break\nelse: return -1\nreturn k",
        "for x, y in ((x, y) for x in range(a) for y in range(x)):\n    if y == 1: continue\n"
        "    b += x * y\nreturn b",
        "for x in range(a):\n    for y in (x * y for y in range(3)): b += y\nreturn b",
        several + "for k in g(): a = a * 2 + k\nreturn a",
        several + "return sum(g()) + max(k * k for k in g()) + next(g()) + len([k for k in g() if k])",
        "for k in (k for k in range(a)): return k\nreturn k",
        "odd = (k for k in range(a) if k % 2)\nreturn sum([k * b for k in odd])",
        "sum(k * b for k in (k + 1 for k in range(a))) + max(map(abs, (k - b for k in range(3))))",
        "for at, k in enumerate((k for k in range(a) if k != b), start=1): b += at * k\nreturn b",
    ]
    assert not disagreements(bodies, INPUTS)


def test_set_and_dict_comprehensions_and_orders():
    bodies = [
        *(
            "len({k % 3 for k in range(a)})",
            "b in {k * 2 for k in range(a)}",
            "len(set(k // 2 for k in range(a)))",
        ),
        *("{k % 3: k / 2 for k in range(a)}[b]", "dict((k, k * k) for k in range(a)).get(b, -1)"),
        "d = {k: k * b % 5 for k in range(a)}\nreturn sorted(d.items(), key=lambda pair: -pair[1])[0][0]",
        "d = {k: k * b % 5 for k in range(a)}\nreturn sorted(d, key=d.get)[0] + max(d, key=d.get)",
        "np.argsort([k * b % 3 for k in range(40)], kind='stable')[a]",
        "np.argsort(np.array([a, math.nan, b, 1.0, math.nan, -0.0, 0.0]), kind='stable')[b]",
    ]
    assert not disagreements(bodies, INPUTS)


def test_the_walrus_anywhere():
    bodies = [
        "(x := a + 1) * x",
        "(x := a * 2) + (y := x + b) + y",
        "if (x := a - b) > 0 and (y := x * 2) > 4: return x + y\nreturn x",
        "while (a := a - 1) > b: pass\nreturn a",
        "sum([y for k in range(a) if (y := k * b) > 2])",
        "total = 0\nsums = [total := total + k for k in range(a)]\nreturn total + len(sums)",
        "x = 1\nreturn x + sum((x := k) for k in range(a)) + x",
        "if x := a + b: return sum(x for _ in range(3))\nreturn x",
        "(x := a + 0) < (y := b + 0) < x + 3",
        "x = y = a + b\nx += 1\nreturn x * y",
        "a, b = b, a + b\nreturn a * 100 + b",
    ]
    assert not disagreements(bodies, INPUTS)


def test_none():
    maybe = "x = a if a > 0 else None\n"
    bodies = [
        maybe + f"return {each}" for each in ("x == b", "x != b", "x + 1", "x is None", "b if x else 7")
    ]
    # From 3.12, Python copies a very short ending into each branch, and `None.x` alone does not compile.
    bodies += [maybe + "return (x or b) + (not x)", "v = Vec(a) if a > 0 else None\nreturn v.x + v.y + b"]
    assert not disagreements(bodies, INPUTS)

    def helper(x=None):
        if x is None:
            x = 3
        return -1 if x is None else x

    assert not disagreements(["helper() + helper(a)"], INPUTS, helper=helper)


def test_what_was_tested_for_none_is_a_plain_value():
    def less(a):
        return a - 1 if a > 0 else None

    def count(x=None):
        return 0 if x is None else len({x, 2})

    bodies = [
        "seen = {0}\nwhile (x := less(a)) is not None: seen.add(x); a = x\nreturn len(seen)",
        "at = {}\nwhile x := less(a): at[x] = b; a = x\nreturn len(at) + (x is None)",
        "x = y = less(a)\nif x is None: return -1\nx = less(x)\nreturn len({y, b}) + x",
        "x = less(a)\ny, x = x, less(b)\nif y is not None: return x + 1\nreturn 0",
        "kept = []\nfor k in range(a):\n    if not kept or kept[-1] < b: kept.append(k)\nreturn len(kept)",
        "count() + count(less(a)) + count(b)",
    ]
    assert not disagreements(bodies, INPUTS, less=less, count=count)


def test_itertools_deques_and_counting():
    bodies = [
        "sum(k * (3 * x - y) for k, (x, y) in enumerate(itertools.combinations(range(a), 2)))",
        "len([0 for x, y, z in itertools.combinations(range(a), r=3) if x + 2 * y > z + b])",
        "x, y = list(itertools.permutations([a, b, 5], 2))[a]\nreturn 10 * x + y",
        "x, y = list(itertools.product(range(a), WEIGHTS))[b]\nreturn 10 * x + y",
        "sum(x * x - y for x, y in itertools.pairwise(itertools.chain(range(a), [b, 7])))",
        "team = [a, b]\npairs = itertools.combinations(team, 2)\nteam.append(0)\nreturn len(list(pairs))",
        """
        queue, total = deque([a, b]), 0
        for k in range(40):
            if (k * a + b) % 5 == 0: queue.appendleft(k)
            elif (k + a) % 7 == 0: queue.extend((k, b, a))
            elif k % 3 == 0: queue.append(k)
            else: total = 2 * total + (queue.popleft() if (k + b) % 4 else queue.pop())
            total += len(queue) + (a in queue) + bool(queue)
        return total
        """,
        "queue = deque()\nfor k in range(a): queue.append(k / 2)\nreturn queue.popleft() + queue.pop()",
        "statistics.mode(k * b % 4 for k in range(a)) + 10 * statistics.median([k * k for k in range(b)])",
        "kept = [a]\nkept.extend(k % 3 for k in range(b) if k % 3 not in kept)\nreturn len([b, *kept])",
        "votes = {}\nfor k in range(a): votes[k * b % 3] = votes.get(k * b % 3, 0) + 0.5\nreturn votes[0]",
        "sums = {}\nfor k in range(a): sums[k % 4] = sums.get(k % 4, 0) + k\nreturn max(sums, key=sums.get)",
        "sum(LONG[a:b]) + len(LONG[::a] + [b]) + MAZE[a:][0][b]",
    ]
    assert not disagreements(bodies, INPUTS, **GLOBALS)


def test_counters_and_defaults():
    each = "\nfor k in range(a): "
    bodies = [
        "c = Counter(k * b % 3 for k in range(a))\nreturn c.most_common(1)[0][0] * 10 + c[2] + len(c)",
        "c = Counter([a, b])\nc.update([1, 2, 2])\nreturn c.most_common(a)[b][0] + c.total() + len(dict(c))",
        f"d = defaultdict(int){each}d[k % 3] += k / 2\nreturn d[b] + len(d)",
        f"d = defaultdict(float){each}d[k % 3] += k\nfor k in d: d[k] /= 2 + d[b]\nreturn d[1]",
        f"d = defaultdict(list){each}d[k % 3].append(k)\nreturn sum(d[b]) + sum(map(len, d.values()))",
        f"d = defaultdict(lambda: [0, b]){each}d[k % 2][1] += k\nreturn d[1][1]",
        f"d = {{}}{each}d.setdefault(k % 3, []).append(k)\nreturn sum(d.get(b, [])) + len(d.pop(1))",
        f"d = dict.fromkeys(BY_NUMBER, 0){each}d[k] = d.pop(k, b) + 1\nreturn max(d, key=d.get)",
        f"rows = [[] for _ in range(3)]{each}rows[k % 3].append(k)\nreturn sum(rows[b])",
        "d = {1: 0, 2: 0.5}\nd[a] += b\nreturn max(d, key=d.get)",
    ]
    assert not disagreements(bodies, INPUTS, **GLOBALS)


def test_ordering():
    bodies = [
        "heap = []\nfor k in range(a): heapq.heappush(heap, (k * b % 4, Vec(k)))\nreturn heap[0][1].x",
        "heapq.nlargest(b, range(a), key=lambda k: k % 3)[-1] + heapq.nsmallest(2, [a, b, 1])[1]",
        "kept = []\nfor k in range(a): bisect.insort(kept, k * b % 5)\nreturn bisect.bisect_left(kept, 2)",
        "max([(1, a), (2, b)], key=itemgetter(1))[0] + sorted({a, b, 2})[1] + range(1, a, 2)[b]",
    ]
    assert not disagreements(bodies, INPUTS)


def test_spread_is_exact():
    data = "(math.sin(k * b) + 10.0 ** (a % 12)) * 10.0 ** (40 * b) for k in range(a)"
    cases = [define(f"statistics.{it}({data})") for it in ("stdev", "pstdev", "variance", "pvariance")]
    run = compile_together(cases, (0, 0))
    for (which, case), a, b in product(enumerate(cases), range(2, 30), range(4)):
        assert run(which, a, b) == case(a, b)
    with pytest.raises(StatisticsError):
        run(0, 1, 1)


def test_global_containers_of_constants():
    bodies = [
        *("WEIGHTS[a]", "sum(WEIGHTS) + len(NAMES)", "len(NAMES[a])", "STEPS[a][b]", "a in WEIGHTS"),
        *("sum(x * a + y for x, y in STEPS)", "LONG[a * 20]", "a in LONG", "max(LONG)", "MAZE[a][b]"),
        *("PRICES[NAMES[a]]", "PRICES.get(NAMES[a], 0.5)", "NAMES[a] in PRICES", "sum(PRICES.values())"),
        *("sum(len(name) for name in PRICES)", "sum(key * each for key, each in BY_NUMBER.items())"),
        *(
            "BY_NUMBER[a]",
            "BY_NUMBER.get(a) == 10",
            "STATS[NAMES[a]]['speed']",
            "len(max(PRICES, key=PRICES.get))",
        ),
        *(
            "len(MIXED['name']) * MIXED['speed'] + MIXED['path'][a]",
            "a in ODD",
            "a in {1, 2}",
            "Pair(a, b).high",
        ),
        *("len(range(SETTINGS.tries)) + Limits.MOST", "len(range(MIXED.get('speed', 1)))", "POSTS[a][0]"),
        *("sum(len(range(n)) * w for w, n in POSTS)", "NAMES[a] == Kind.BEE"),
        *(
            "NAMES[a] in (Kind.ANT, Kind.BEE)",
            "PRICES[Kind.BEE]",
            "sum(k for k, _ in enumerate(ODDS, start=a))",
        ),
        "speed = MIXED['speed']\nspeed += a\nreturn speed",
        "row = MAZE[a]\ncell = row[b]\ncell += 1\nreturn cell",
        "mine = list(WEIGHTS)\nmine.append(a)\nreturn sum(mine)",
        "unit = UNITS[list(UNITS)[a]]\nreturn unit['hp'] * len(unit['name']) + unit['loot'][b]",
        "sum(ROADS[a]) + (b in ROADS[a]) + ROADS[a][b]",
        "[{'size': k, 'name': NAMES[k]} for k in range(a)][b]['size']",
        "total(ROADS) + sum(at * key for at, key in enumerate(BY_NUMBER))",
    ]
    assert not disagreements(bodies, INPUTS, **GLOBALS, total=lambda keys: sum(keys))


def test_numpy():
    listed = "[k * 1.5 - b for k in range(a)]"
    bodies = [f"np.{name}({listed})" for name in ("sum", "min", "argmax", "any")]
    bodies += [f"np.{name}([0.5] + {listed})" for name in ("mean", "std", "median")]
    bodies += [
        f"np.array({listed}).sum()",
        f"np.array([k for k in range(a) if k != b]).size + np.fromiter(({listed[1:-1]}), float).size",
        *("np.dot(GRID[0], np.ones(abs(a)))", "(GRID @ GRID[1])[a]", "np.linalg.norm(np.array([a, b]))"),
        *("np.bincount(np.array([a, 1]))[1]", "grid = GRID.copy()\ngrid -= grid[a]\nreturn grid.sum()"),
        *("np.clip(a, -2, b)", "np.sqrt(a)", "(GRID**2).sum()", "np.sign(a) * np.hypot(a, b)"),
        "math.dist(Vec(a, b), (1, 2.5, 0)) + np.linalg.norm(Vec(a, 1))",
    ]
    assert not disagreements(bodies, INPUTS, **GLOBALS)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("items = [0] * 3\nitems[a] += 0.5\nreturn items[0]", "float among whole numbers"),
        ("len(range(a / 2))", "float where a whole number|range doesn't compile for float"),
        ("[1, 2][a / 1]", "float where a whole number|indexing doesn't compile for list and float"),
        ("len(str(a / 2))", "makes text"),
        ("a & 0xFFFFFFFFFFFFFFFF", "more than 64 bits"),
        ("sum(k for k in {a, b})", "loops over a set"),
        ("MASK[0] + MASK[2]", "NumPy's flags"),
        ("np.ones(2, np.uint8)[0] * 300", "NumPy's uint8"),
        ("GRID.flat[a]", "flat|may change"),
        ("np.take(np.ones(2), a)", "it uses take"),
        ("~(a > b)", "`not` compiles"),
        ("items = [0]\nitems += [a / 2]\nreturn max(items)", "float among whole numbers"),
        ("top = [(0, 0)]\ntop[0] = (a / 2, b / 2)\nreturn top[0][0]", "float among whole numbers"),
        ("items = [False]\nitems += [a]\nreturn items[1]", "number among flags"),
        ("[Counter([a])][0][b]", "within the function that makes it"),
        ("Counter({a: 5})[a]", "^Counter doesn't compile for dict"),
        ("order = {'size': a, 'name': 'ant'}\norder['size'] += 1\nreturn a", "if it is only read"),
        ("np.argsort([a, b])[0]", 'with kind="stable" it compiles'),
        ("len({k: (1 if k else 'one') for k in range(a)})", "int in one place and str in another"),
        ("GRID.mean(axis=0)[0]", "^mean doesn't compile"),
        ("queue = deque([a])\nqueue.appendleft(a / 2)\nreturn queue.pop()", "only in the interpreter"),
        ("items = [a]\nitems.extend({a, b})\nreturn items[1]", "loops over a set"),
        ("len(list(itertools.product([a], repeat=2)))", "^product doesn't compile with these arguments"),
        ("hash(a)", "it uses hash"),
        ("try: return a // b\nexcept ZeroDivisionError: return 0", "`try`"),
        ("x = 1 if a else 'one'\nreturn len(x)", "is int in one place and str in another"),
        ("a + 'one'", r"\+ doesn't compile for int and str"),
        ("Vec(a) * Vec(b)", "Vec where float is needed|for Vec and Vec"),
        ("Vec(a).w", "w doesn't compile as an attribute of Vec"),
        (
            "g = (k for k in range(a))\nfor _ in range(b):\n    for k in g: a += k\nreturn a",
            "generator twice",
        ),
        ("len(f'{a:03}')", "syntax"),
        ("len(deque([a], maxlen=2))", "^deque doesn't compile with these arguments"),
    ],
)
def test_what_would_differ_is_refused_in_plain_words(body, reason):
    program = program_of(define(body, **GLOBALS))
    if not program.obstacles:
        with pytest.raises(Exception) as refusal:
            compile_one(program)
        program.obstacles.append(obstacle(program, refusal.value)[:2])
    where, said = program.obstacles[0]
    assert re.search(reason, said)
    assert re.fullmatch(r"cases.py:\d", where)
    assert not re.search(r"numba|int64|float64|unicode|Literal|\$", said)


def compile_one(program):
    import numba

    entry = program.compilable()
    numba.njit(lambda: entry(1, 2))()


@pytest.mark.parametrize(
    "body",
    [
        "WEIGHTS.append(a)\nreturn 0",
        "WEIGHTS[0] += a\nreturn 0",
        "row = MAZE[a]\nrow[b] = 0\nreturn 0",
        "for row in MAZE: row.clear()\nreturn 0",
        "for name, stats in STATS.items(): stats['size'] = a\nreturn 0",
        "MIXED['path'].pop()\nreturn 0",
        "view = GRID[1:]\nview += 1\nreturn 0",
        "np.add(GRID, 1, out=GRID)\nreturn 0",
        "heapq.heappush(LONG, a)\nreturn 0",
        "empty(WEIGHTS)\nreturn 0",
        "ODD.add(a)\nreturn 0",
        "PRICES.get('cat', WEIGHTS).append(1)\nreturn 0",
        "mine = dict(MIXED)\nmine['path'][0] += 1\nreturn 0",
    ],
)
def test_a_global_that_may_change_is_no_constant(body):
    program = program_of(define(body, **GLOBALS, empty=lambda items: items.clear()))
    assert "which a behavior may change" in program.obstacles[0][1]


def test_a_constant_may_go_to_a_helper_that_reads_it():
    function = define("total(WEIGHTS) + a", **GLOBALS, total=lambda items: sum(items) + items[0])
    assert compile_together([function], (1, 0))(0, 1, 0) == 9.5
