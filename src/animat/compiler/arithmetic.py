"""Python's arithmetic, where the processor's differs. A whole number past 64 bits is an error."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from animat.compiler.arrays import as_array
from animat.compiler.overloads import is_number, is_whole, itself, overloaded
from animat.compiler.rounding import round_exactly
from animat.core.jit import expose, guarded

TOO_LARGE = "a whole number is too large for a compiled behavior; use a float, or compiled=False"
LEAST = -(2**63)
# Floats hold every whole number below this.
EXACT = 2**53


def _intrinsic(result: Any, operands: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    def handle(*_: Any) -> None:
        """Stands for the instruction in compiled code."""

    expose(handle, lambda *_: result(*operands), lambda _, builder, sig, values: emit(builder, *values))
    return handle


def _overflows(instruction: str) -> Any:
    return _intrinsic(
        types.boolean,
        (types.int64, types.int64),
        lambda builder, *both: builder.extract_value(getattr(builder, instruction)(*both), 1),
    )


_sum_overflows = _overflows("sadd_with_overflow")
_difference_overflows = _overflows("ssub_with_overflow")
_product_overflows = _overflows("smul_with_overflow")
fused = _intrinsic(types.float64, (types.float64,) * 3, lambda builder, *three: builder.fma(*three))


# Whole numbers


def _add(one: int, other: int) -> int:
    if _sum_overflows(one, other):
        raise OverflowError(TOO_LARGE)
    return one + other


@guarded
def _subtract(one: int, other: int) -> int:
    if _difference_overflows(one, other):
        raise OverflowError(TOO_LARGE)
    return one - other


@guarded
def _multiply(one: int, other: int) -> int:
    if _product_overflows(one, other):
        raise OverflowError(TOO_LARGE)
    return one * other


def _floor_divide(one: int, other: int) -> int:
    return _subtract(0, one) if other == -1 else one // other


def _remainder(one: int, other: int) -> int:
    return 0 if other == -1 else one % other


def _shift_left(value: int, bits: int) -> int:
    if bits < 0:
        raise ValueError("negative shift count")
    shifted = value << min(bits, 63)
    if value and (bits > 63 or shifted >> bits != value):
        raise OverflowError(TOO_LARGE)
    return shifted


def _shift_right(value: int, bits: int) -> int:
    if bits < 0:
        raise ValueError("negative shift count")
    return value >> min(bits, 63)


def _negate(value: int) -> int:
    return _subtract(0, value)


def _magnitude(value: int) -> int:
    return _subtract(0, value) if value < 0 else value


def _same(value: int) -> int:
    return value


WHOLE_OPERATORS: dict[Any, Callable[..., int]] = {
    operator.add: _add,
    operator.sub: _subtract,
    operator.mul: _multiply,
    operator.floordiv: _floor_divide,
    operator.mod: _remainder,
    operator.lshift: _shift_left,
    operator.rshift: _shift_right,
    operator.neg: _negate,
    operator.pos: _same,
}


def check_exact(value: int) -> None:
    """Before a whole number is held as a float, or compared with one."""
    if not -EXACT <= value <= EXACT:
        raise OverflowError(TOO_LARGE)


def check_still_exact(result: float, one: float, other: float) -> None:
    """After arithmetic on floats that Python may hold as whole numbers."""
    if EXACT <= abs(result) < math.inf and one == np.floor(one) and other == np.floor(other):
        raise OverflowError(TOO_LARGE)


# From floats to whole numbers


@guarded
def truncated(value: float) -> int:
    if not LEAST <= value < -1.0 * LEAST:
        if value != value:
            raise ValueError("cannot convert float NaN to integer")
        raise OverflowError(TOO_LARGE)
    return int(value)


@guarded
def fraction(value: float) -> float:
    """Numba's `float` leaves a float32 as it is."""
    return value


def _to_whole(rounding: Any) -> Callable[[Any], Any]:
    """Chooses the conversion for an argument's type."""

    def convert(value: float) -> int:
        return truncated(rounding(value))

    return lambda kind: _same if is_whole(kind) else convert if is_number(kind) else None


def _round_float(number: float, ndigits: int) -> float:
    """Scaling rounds too, so what it lost decides an apparent tie."""
    scale = 10.0 ** float(min(abs(ndigits), 308))
    scaled = number * scale if ndigits >= 0 else number / scale
    if not abs(scaled) < EXACT:
        return number
    lost = fused(number, scale, -scaled) if ndigits >= 0 else fused(-scaled, scale, number)
    whole = np.rint(scaled)
    if abs(scaled - whole) == 0.5 and lost != 0:
        whole = math.copysign(scaled + math.copysign(0.5, lost), scaled)
    return whole / scale if ndigits >= 0 else whole * scale


def _round_whole(number: int, ndigits: int) -> int:
    unit = 1
    for _ in range(-max(ndigits, -19)):
        unit = _multiply(unit, 10)
    units, left = number // unit, number % unit
    return _multiply(units + (left > unit - left or (left == unit - left and units % 2 == 1)), unit)


def _choose_round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _to_nearest(number)
    return (_round_whole if is_whole(number) else _round_float) if is_whole(ndigits) else None


# Powers


def _whole_power(base: int, exponent: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result = _multiply(result, base)
        exponent >>= 1
        if exponent:
            base = _multiply(base, base)
    return result


@guarded
def _float_power(base: float, exponent: float) -> float:
    result = math.pow(base, exponent)
    if not math.isfinite(result) and math.isfinite(base) and math.isfinite(exponent):
        if base == 0:
            raise ZeroDivisionError("0.0 cannot be raised to a negative power")
        if result != result:
            raise ValueError("a negative number has no real fractional power")
        raise OverflowError("math range error")
    return result


def _power_of_either_sign(base: int, exponent: int) -> float:
    """A float, since a negative exponent gives one."""
    result = _float_power(base, exponent)
    if abs(result) >= EXACT:
        raise OverflowError(TOO_LARGE)
    return result


def _array_power(base: Any, exponent: Any) -> Any:
    return base**exponent


def _powers(of_whole_numbers: Any) -> Any:
    def choose(base: Any, exponent: Any) -> Any:
        if is_number(base) and is_number(exponent):
            return of_whole_numbers if is_whole(base) and is_whole(exponent) else _float_power
        elements = [getattr(each, "dtype", each) for each in (base, exponent)]
        is_safe = types.float64 in elements or of_whole_numbers is _whole_power
        return _array_power if is_safe and {*elements} <= {types.float64, types.int64} else None

    return overloaded("**", choose)


# `**=` would have to change an array in place.
scalar = overloaded("**=", lambda kind: itself if is_number(kind) else None)
power = _powers(_power_of_either_sign)
natural_power = _powers(_whole_power)  # for an exponent that is known to be 0 or more


# The module `math`, where the processor gives NaN or infinity and Python raises


def _raising(function: Any) -> Any:
    has_poles = function in (math.log, math.log2, math.log10, math.log1p, math.atanh)

    @guarded
    def checked(value: float) -> float:
        result = function(value)
        if not math.isfinite(result):
            if (result != result and value == value) or (has_poles and math.isfinite(value)):
                raise ValueError("math domain error")
            if math.isfinite(value):
                raise OverflowError("math range error")
        return result

    checked.__name__ = function.__name__
    return checked


_natural_log = _raising(math.log)


def _log(value: float, base: float) -> float:
    return _natural_log(value) / _natural_log(base)


def _pow(base: float, exponent: float) -> float:
    if base == 0 and -math.inf < exponent < 0:
        raise ValueError("math domain error")
    return _float_power(base, exponent)


def _fmod(value: float, divisor: float) -> float:
    if (divisor == 0 and value == value) or (math.isinf(value) and divisor == divisor):
        raise ValueError("math domain error")
    return np.fmod(value, divisor)


def _hypot(x: float, y: float, z: float = 0.0) -> float:
    return math.hypot(math.hypot(x, y), z) if z else math.hypot(x, y)


def _dist(p: Any, q: Any) -> float:
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    length, one, other = 0.0, as_array(p), as_array(q)
    for axis in range(len(one)):
        length = math.hypot(length, 1.0 * one[axis] - other[axis])
    return length


def _isclose(a: float, b: float, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    gap = abs(a - b)
    return a == b or (gap < math.inf and (gap <= rel_tol * max(abs(a), abs(b)) or gap <= abs_tol))


def _gcd(one: int, other: int) -> int:
    return math.gcd(_subtract(0, one), _subtract(0, other))


def _float_magnitude(value: Any) -> Any:
    return abs(value)


_RAISING = (
    "sqrt exp expm1 log2 log10 log1p sin cos tan asin acos sinh cosh asinh acosh atanh gamma lgamma".split()  # noqa: SIM905
)
_to_nearest = _to_whole(np.rint)
whole = overloaded("int", _to_whole(np.trunc))
rounded = overloaded("round", _choose_round)
magnitude = overloaded("abs", lambda kind: _magnitude if is_whole(kind) else _float_magnitude)
# These give Python a whole number for whole numbers.
KEEP_WHOLE = (magnitude, rounded, scalar, power, natural_power)
SUBSTITUTES: dict[Any, Any] = {
    **{getattr(math, name): _raising(getattr(math, name)) for name in _RAISING},
    abs: magnitude,
    round: rounded,
    round_exactly: rounded,
    math.floor: overloaded("floor", _to_whole(np.floor)),
    math.ceil: overloaded("ceil", _to_whole(np.ceil)),
    math.trunc: whole,
    math.log: overloaded("log", lambda value, base=None: _log if base else _natural_log),
    **{
        getattr(math, each.__name__[1:]): guarded(each)
        for each in (_pow, _fmod, _hypot, _dist, _isclose, _gcd)
    },
}
# Those that Numba compiles as Python runs them.
FAITHFUL = (
    *(math.atan, math.atan2, math.tanh, math.erf, math.erfc, math.fabs, math.copysign),
    *(math.degrees, math.radians, math.isnan, math.isinf, math.isfinite),
)
