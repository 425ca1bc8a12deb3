"""Python's functions over iterables, written to be inlined with their generators and keys.

A parameter that the caller left out is `ABSENT`, and branches on that are settled while inlining.
"""

import bisect
import builtins
import collections
import functools
import heapq
import itertools
import math
import operator
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import types

from animat.compiler import spread
from animat.compiler.constants import is_table, to_loop_over
from animat.compiler.deques import Deque
from animat.compiler.overloads import itself, overloaded
from animat.core.jit import guarded

ABSENT: Any = object()


def _sum(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _product(items: Any, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def _mean(items: Any) -> float:
    total, count = 0.0, 0
    for item in items:
        total, count = total + item, count + 1
    if count == 0:
        raise statistics.StatisticsError("a mean needs at least one number")
    return total / count


def _median(items: Any) -> Any:
    ordered = _sorted(items)
    if len(ordered) == 0:
        raise statistics.StatisticsError("a median needs at least one number")
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def _mode(items: Any) -> Any:
    counts = _counter()
    count(counts, items)
    if len(counts) == 0:
        raise statistics.StatisticsError("a mode needs at least one item")
    return max(counts, key=lambda each: counts[each])


def _variance(data: Any) -> float:
    return spread.variance(_list(data), 1)


def _pvariance(data: Any) -> float:
    return spread.variance(_list(data), 0)


def _stdev(data: Any) -> float:
    return spread.deviation(_list(data), 1)


def _pstdev(data: Any) -> float:
    return spread.deviation(_list(data), 0)


def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def _first_by(items: Any, beats: Callable[[Any, Any], bool], key: Any, default: Any) -> Any:
    found = False
    best_score: Any
    for item in items:
        score = item if key is ABSENT else key(item)
        if not found or beats(score, best_score):  # noqa: F821
            found, best, best_score = True, item, score
    if found:
        return best
    if default is ABSENT:
        raise ValueError("min or max was given nothing to choose from; give it a `default`")
    return default


def _min(items: Any, key: Any = ABSENT, default: Any = ABSENT) -> Any:
    return _first_by(items, lambda score, best: score < best, key, default)


def _max(items: Any, key: Any = ABSENT, default: Any = ABSENT) -> Any:
    return _first_by(items, lambda score, best: score > best, key, default)


def _smaller(first: Any, second: Any) -> Any:
    return second if second < first else first


def _larger(first: Any, second: Any) -> Any:
    return second if second > first else first


def _next(items: Any, default: Any = ABSENT) -> Any:
    for item in items:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


def _list(items: Any = ABSENT) -> list[Any]:
    return [] if items is ABSENT else [item for item in items]  # noqa: C416


@guarded
def _stable_order(keys: list[Any], reverse: bool) -> list[int]:
    """Merge sort. Numba's own sort is not stable."""
    size, width = len(keys), 1
    order, merged = [at for at in range(size)], [0] * size  # noqa: C416
    while width < size:
        for start in range(0, size, 2 * width):
            left, right, stop = start, min(start + width, size), min(start + 2 * width, size)
            middle = right
            for at in range(start, stop):
                from_right = left == middle
                if not from_right and right < stop:
                    first, second = keys[order[left]], keys[order[right]]
                    if first != first or second != second:
                        raise ValueError("NaN can't be sorted")
                    from_right = first < second if reverse else second < first
                merged[at] = order[right if from_right else left]
                left, right = left + (not from_right), right + from_right
        order, merged, width = merged, order, 2 * width
    return order


def _sorted(items: Any, key: Any = ABSENT, reverse: Any = False) -> list[Any]:
    listed = _list(items)
    keys = listed if key is ABSENT else [key(item) for item in listed]
    return [listed[at] for at in _stable_order(keys, bool(reverse))]


def _members(items: Any) -> list[Any]:
    """Unoptimized, Numba's loop over a set crashes."""
    left = items.copy()
    return [left.pop() for _ in range(len(items))]


in_any_order = overloaded(
    "sorted", lambda kind: _members if isinstance(kind, types.Set) else to_loop_over(kind)
)


def _sorted_container(items: Any, key: Any = ABSENT, reverse: Any = False) -> list[Any]:
    """Without a key nothing in a set ties, so its own order doesn't matter."""
    if key is ABSENT:
        return _sorted(in_any_order(items), key, reverse)
    return _sorted(items, key, reverse)


def sort(items: Any, key: Any = ABSENT, reverse: Any = False) -> None:
    for at, item in enumerate(_sorted(items, key, reverse)):
        items[at] = item


def _nsmallest(n: int, iterable: Any, key: Any = ABSENT) -> list[Any]:
    return _sorted(iterable, key)[: max(n, 0)]


def _nlargest(n: int, iterable: Any, key: Any = ABSENT) -> list[Any]:
    return _sorted(iterable, key, True)[: max(n, 0)]


def _bisect(items: Any, is_before: Callable[[Any], bool]) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if is_before(items[middle]) else (low, middle)
    return low


def _bisect_left(a: Any, x: Any) -> int:
    return _bisect(a, lambda item: item < x)


def _bisect_right(a: Any, x: Any) -> int:
    return _bisect(a, lambda item: not x < item)


def _insort(a: Any, x: Any) -> None:
    if len(a) == 0:
        a.append(x)  # which tells Numba what an empty list will hold
    else:
        a.insert(_bisect_right(a, x), x)


@guarded
def _sift_last(heap: Any) -> None:
    heapq.heappush(heap, heap.pop())


def _heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)  # likewise
    _sift_last(heap)


def _itemgetter(at: Any, /) -> Any:
    return lambda items: items[at]


def _reversed(items: Any) -> Any:
    return iter(_list(items)[::-1])


def _map(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        yield function(item)


def _filter(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if function(item):
            yield item


def _enumerate(items: Any, start: Any = 0) -> Iterator[Any]:
    for item in items:
        yield start, item
        start = start + 1


def _set(items: Any) -> set[Any]:
    return {item for item in items}  # noqa: C416


def _items(table: Any) -> Any:
    return table.items()


def _is_dict(kind: Any) -> bool:
    return is_table(kind) or isinstance(kind, types.DictType)


pairs_in = overloaded("dict", lambda kind: _items if _is_dict(kind) else itself)


def _dict_of_pairs(pairs: Any) -> dict[Any, Any]:
    return {key: value for key, value in pairs}  # noqa: C416


def _dict(items: Any = ABSENT, /) -> dict[Any, Any]:
    return {} if items is ABSENT else _dict_of_pairs(pairs_in(items))


def fromkeys(_: Any, keys: Any, value: Any) -> dict[Any, Any]:
    return {key: value for key in keys}  # noqa: C420


def _reduce(function: Any, items: Any, initial: Any) -> Any:
    for item in items:
        initial = function(initial, item)
    return initial


def _divmod(dividend: Any, divisor: Any) -> Any:
    return dividend // divisor, dividend % divisor


def _pow(base: Any, exp: Any) -> Any:
    return base**exp


def _from_iterable(items: Any, dtype: Any) -> Any:
    return np.array(_list(items), dtype)


def extend(items: Any, more: Any) -> None:
    for item in more:
        items.append(item)


def get(table: Any, key: Any, default: Any) -> Any:
    """Numba's own can't be typed before something has been put in the dict."""
    return table[key] if key in table else default  # noqa: SIM401


def setdefault(table: Any, key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return plain(table)[key]


def pop(table: Any, key: Any, default: Any = ABSENT) -> Any:
    if default is not ABSENT:
        if key not in table:
            return default
    value = plain(table)[key]
    del plain(table)[key]
    return value


# A Counter or a defaultdict is a plain dict whose lookups are inlined. `containers` removes these two marks.


def defaulting(table: Any, lookup: Callable[[Any, Any], Any]) -> Any:
    """Marks a dict for which `table[key]` means `lookup(table, key)`."""


def plain(table: Any) -> Any:
    """The same dict without that mark."""


def count_of(counts: Any, key: Any) -> Any:
    return get(plain(counts), key, 0)


# Given a dict, a Counter would take its values for counts.
_elements = overloaded("Counter", lambda kind: None if _is_dict(kind) else itself)


def count(counts: Any, items: Any) -> None:
    for item in items:
        counts[item] += 1


def update(counts: Any, items: Any) -> None:
    count(counts, _elements(items))


def _counter(items: Any = ABSENT, /) -> Any:
    counts = defaulting({}, count_of)
    if items is not ABSENT:
        counts.update(items)
    return counts


def most_common(counts: Any, n: Any = ABSENT) -> list[Any]:
    return _nlargest(len(counts) if n is ABSENT else n, counts.items(), lambda pair: pair[1])


def total(counts: Any) -> Any:
    return sum(counts.values())


def default_dict(factory: Any, /) -> Any:
    def lookup(table: Any, key: Any) -> Any:
        if key not in table:
            table[key] = factory()
        return plain(table)[key]

    return defaulting({}, lookup)


@guarded
def _put_zero(table: Any, key: Any) -> None:
    """As a call, it leaves the type of the values to what is added to them, which may be floats."""
    table[key] = 0


def _sum_at(table: Any, key: Any) -> Any:
    if key in table:
        return plain(table)[key]
    _put_zero(plain(table), key)
    return 0


def _dict_of_ints(factory: Any, /) -> Any:
    return defaulting({}, _sum_at)


def _dict_of_floats(factory: Any, /) -> Any:
    return default_dict(lambda: 0.0)


def _deque(items: Any = ABSENT) -> Deque:
    return Deque(_list(items), [0])


def append(queue: Deque, first_items: Any, item: Any) -> None:
    if len(first_items) < 0:  # never, but it tells Numba what an empty deque will hold
        first_items.append(item)
    queue.push(item)


# Like those of itertools, the next four copy their items when they are called.


def _pairs(items: Any, r: Any) -> Iterator[Any]:
    pool = _list(items)
    return ((pool[i], pool[j]) for i in range(len(pool)) for j in range(i + 1, len(pool)))


def _triples(items: Any, r: Any) -> Iterator[Any]:
    pool = _list(items)
    size = len(pool)
    return (
        (pool[i], pool[j], pool[k])
        for i in range(size)
        for j in range(i + 1, size)
        for k in range(j + 1, size)
    )


def _ordered_pairs(items: Any, r: Any) -> Iterator[Any]:
    pool = _list(items)
    return ((pool[i], pool[j]) for i in range(len(pool)) for j in range(len(pool)) if i != j)


def _cross(rows: Any, columns: Any, /) -> Iterator[Any]:
    firsts, seconds = _list(rows), _list(columns)
    return ((first, second) for first in firsts for second in seconds)


def _pairwise(items: Any) -> Iterator[Any]:
    started = False
    last: Any
    for item in items:
        if started:
            yield last, item  # noqa: F821
        started, last = True, item


def _chain(first: Any, second: Any, /) -> Iterator[Any]:
    for item in first:
        yield item
    for item in second:
        yield item


FOLDS: dict[Any, Any] = {
    sum: _sum,
    any: _any,
    all: _all,
    min: _min,
    max: _max,
    list: _list,
    dict: _dict,
    sorted: _sorted_container,
    reversed: _reversed,
    map: _map,
    filter: _filter,
    divmod: _divmod,
    builtins.pow: _pow,
    math.prod: _product,
    statistics.mean: _mean,
    statistics.fmean: _mean,
    statistics.median: _median,
    statistics.mode: _mode,
    statistics.variance: _variance,
    statistics.pvariance: _pvariance,
    statistics.stdev: _stdev,
    statistics.pstdev: _pstdev,
    heapq.heappush: _heappush,
    heapq.nsmallest: _nsmallest,
    heapq.nlargest: _nlargest,
    bisect.bisect_left: _bisect_left,
    bisect.bisect_right: _bisect_right,
    bisect.insort: _insort,
    operator.itemgetter: _itemgetter,
    collections.Counter: _counter,
    functools.reduce: _reduce,
    collections.deque: _deque,
    itertools.product: _cross,
    itertools.pairwise: _pairwise,
    itertools.chain: _chain,
    np.fromiter: _from_iterable,
    **{own: own for own in (_first_by, _list, _sorted, _nlargest, _bisect, _bisect_right)},
    **{own: own for own in (get, count, count_of, _counter, default_dict, _sum_at, _dict_of_pairs)},
}
# For a defaultdict.
BY_FACTORY: dict[Any, Any] = {int: _dict_of_ints, float: _dict_of_floats}
# Those that the inliner may replace.
METHODS = (
    "sort",
    "extend",
    "get",
    "append",
    "setdefault",
    "pop",
    "update",
    "most_common",
    "total",
    "fromkeys",
)
# By the length of the tuples that they give, which must be a constant.
BY_LENGTH: dict[Any, Any] = {
    itertools.combinations: {2: _pairs, 3: _triples},
    itertools.permutations: {2: _ordered_pairs},
}
# With several arguments.
PAIRWISE: dict[Any, Any] = {min: _smaller, max: _larger}
# Only of a generator. For what else they take, Numba has these or `FOLDS` does.
OF_GENERATORS: dict[Any, Any] = {
    sorted: _sorted,
    next: _next,
    enumerate: _enumerate,
    set: _set,
    dict: _dict_of_pairs,
}
