"""Finding set bits, in one instruction of compiled code."""

from numba import types
from numba.core import cgutils

from animat.core.jit import expose


def lowest_bit(word: int) -> int:
    """The place of the lowest set bit of a positive number."""
    return int(word & -word).bit_length() - 1


def bit_length(word: int) -> int:
    """Of a number that is not negative."""
    return int(word).bit_length()


expose(
    lowest_bit,
    lambda args, keywords: types.int64(types.int64),
    lambda context, builder, signature, values: builder.cttz(values[0], cgutils.false_bit),
)
expose(
    bit_length,
    lambda args, keywords: types.int64(types.int64),
    lambda context, builder, signature, values: builder.sub(
        values[0].type(64), builder.ctlz(values[0], cgutils.false_bit)
    ),
)
