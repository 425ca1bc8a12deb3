"""Counter-based random numbers: a draw depends on its key alone, never on who drew before.

The arithmetic keeps to operations whose low 64 bits are the same for Python's unbounded integers
and for compiled code's wrapping ones.
"""

import math

from numba import types

from animat.core.jit import Code, compiled, expose, inlined

# SplitMix64's constants, as signed integers.
GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)
FIRST = 0xBF58476D1CE4E5B9 - (1 << 64)
SECOND = 0x94D049BB133111EB - (1 << 64)
BITS_53 = (1 << 53) - 1
STEADY = -1  # in place of a tick, for a draw that is the same on all
TIES = -1  # the label that keeps lots among equals apart from those of claims


class Stream(Code):
    """Each use of randomness has its own stream, so that adding one disturbs no other."""

    PLACE = 1
    TRAITS = 2
    BELIEFS = 3
    LOTS = 4
    LIFE = 5
    EXPLORE = 6
    BEHAVIOR = 7
    ORDER = 20


def _times(one: int, other: int) -> int:
    """A product that may overflow. With `*`, the compiler assumes that none does, and changes results."""
    return one * other


expose(
    _times,
    lambda args, keywords: types.int64(types.int64, types.int64),
    lambda context, builder, signature, values: builder.mul(*values),
)


@inlined
def fork(key: int, label: int) -> int:
    """A new key, unrelated to any other label's. Distinct labels never give the same key."""
    mixed = _times(int(key) ^ _times(int(label), GOLDEN), FIRST)
    mixed = _times(mixed ^ ((mixed >> 32) & 0xFFFFFFFF), FIRST)
    mixed = _times(mixed ^ ((mixed >> 27) & 0x1FFFFFFFFF), SECOND)
    return mixed ^ ((mixed >> 31) & 0x1FFFFFFFF)


@inlined
def tick_key(seed: int, stream: int, tick: int) -> int:
    return fork(fork(fork(GOLDEN, seed), stream), tick)


@compiled
def key_for(seed: int, stream: int, tick: int, who: int) -> int:
    return fork(tick_key(seed, stream, tick), who)


@inlined
def uniform(key: int, draw: int) -> float:
    """The key's draw number `draw`, from 0 up to but not including 1."""
    return ((fork(key, draw + 1) >> 11) & BITS_53) / (BITS_53 + 1)


@compiled
def normal(key: int, draw: int) -> float:
    """The key's draw number `draw`, with mean 0 and standard deviation 1."""
    pair = fork(key, -1 - draw)
    return math.sqrt(-2 * math.log(1 - uniform(pair, 0))) * math.cos(2 * math.pi * uniform(pair, 1))


@compiled
def tie_key(seed: int, tick: int, chooser: int) -> int:
    """The key of one entity's lots among equals. With STEADY as the tick, it never changes its mind."""
    return fork(key_for(seed, Stream.LOTS, tick, chooser), TIES)


@compiled
def wins_tie(seed: int, tick: int, chooser: int, one: int, other: int) -> bool:
    """Whether it prefers one of two equals. Each has a lot, so the order of comparing doesn't matter."""
    key = tie_key(seed, tick, chooser)
    return uniform(key, one) > uniform(key, other)
