"""The kinds of value that a scenario is written in."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from animat.core.errors import unknown
from animat.core.jit import Code
from animat.core.vec import Vec
from animat.model.data import DICT, decode
from animat.model.dice import dice, is_dice

# Far above real use, and low enough that no product of two such numbers overflows.
LARGEST = 1e15
MOST_ENTITIES = 2**31 - 1
DRAWS = ("fixed", "uniform", "normal", "dice", "choice")
# A map with one of these keys is an initializer.
INITIALIZERS = frozenset({*DRAWS, "ask", "pick", "offer"})
FLAG_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Distribution(Code):
    FIXED = 0
    UNIFORM = 1
    NORMAL = 2
    DICE = 3
    CHOICE = 4


@dataclass(frozen=True)
class NumberSource:
    """How each individual gets a number. Draws and mutations stay within `least` and `most`."""

    first: float
    second: float = 0.0
    distribution: Distribution = Distribution.FIXED
    least: float = -LARGEST
    most: float = LARGEST
    # For dice, the bonus and then each Throw. For a choice, the running sums of the odds and then the values.
    table: tuple[float, ...] = ()
    whole: bool = False

    def renumbered(self, numbers: list[int]) -> "NumberSource":
        """The same fixed value or choice, with each position replaced by the number there."""
        half = len(self.table) // 2
        table = (*self.table[:half], *(numbers[int(at)] for at in self.table[half:]))
        return replace(self, first=numbers[int(self.first)], table=table)


def number(given: Any, least: float = -LARGEST, most: float = LARGEST) -> float:
    """Check one number of a spec. Raises a ValueError."""
    # Asking an abstract class is slow, so the usual types come first.
    if type(given) not in (float, int) and (isinstance(given, bool) or not isinstance(given, numbers.Real)):
        raise ValueError(f"expected a number, got {given!r:.60}")
    if given != given:
        raise ValueError("expected a number, got NaN")
    if not least <= given <= most:
        bound = f"at most {most:g}" if given > most else f"at least {least:g}"
        raise ValueError(f"must be {bound}, got {given!s:.60}")
    return float(given)


def whole(given: Any, fix: str = "") -> int:
    if type(given) is int or (isinstance(given, numbers.Integral) and not isinstance(given, bool)):
        return int(given)
    if not number(given).is_integer():
        raise ValueError(f"expected a whole number, got {given}{fix}")
    return int(given)


def is_flag_word(given: Any) -> bool:
    return isinstance(given, str) and given.casefold() in FLAG_WORDS


def flag(given: Any) -> bool:
    if is_flag_word(given):
        return FLAG_WORDS[given.casefold()]
    if not isinstance(given, bool | np.bool_):
        raise ValueError(f"expected true or false, got {given!r:.60}")
    return bool(given)


def is_foreign_vector(given: Any) -> bool:
    """Whether it is another library's vector, such as pygame's Vector2."""
    kind = type(given)
    return kind is not Vec and hasattr(kind, "x") and hasattr(kind, "__len__") and len(given) in (2, 3)


def sequence(given: Any, lengths: tuple[int, ...], expected: str) -> list[Any]:
    items = given.tolist() if isinstance(given, np.ndarray) else given
    if not (isinstance(items, (tuple, list, Vec)) or is_foreign_vector(items)) or len(items) not in lengths:
        raise ValueError(f"expected {expected}, got {given!r:.60}")
    return list(items)


def listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def one_or_more(given: Any) -> Any:
    return [given] if isinstance(given, dict) else given


def point(given: Any) -> Vec:
    return Vec(*map(number, sequence(given, (2, 3), "[x, y] or [x, y, z]")))


def weighted(choice: Any, weights: Any) -> tuple[list[Any], list[float]]:
    """The options of a choice, and their weights."""
    if isinstance(choice, dict) and weights is None:
        pairs = decode(choice).items() if DICT in choice else choice.items()
        ordered = sorted(pairs, key=lambda pair: (isinstance(pair[0], str), pair[0]))
        choice, weights = [option for option, _ in ordered], [weight for _, weight in ordered]
    if not isinstance(choice, list | tuple) or not choice:
        raise ValueError(f"a choice is a list of options, or a weight for each option, got {choice!r:.60}")
    given = (
        [1] * len(choice)
        if weights is None
        else sequence(weights, (len(choice),), "a weight for each option")
    )
    odds = [number(each, 0) for each in given]
    if not sum(odds):
        raise ValueError("the weights are all zero")
    return list(choice), odds


def among(
    values: Sequence[float], odds: Sequence[float], least: float = -LARGEST, most: float = LARGEST
) -> NumberSource:
    if len(values) == 1:
        return NumberSource(values[0], least=least, most=most)
    return NumberSource(max(values), 0, Distribution.CHOICE, least, most, (*accumulate(odds), *values))


def initializer(given: Any, least: float = -LARGEST, most: float = LARGEST) -> NumberSource:
    if is_dice(given):
        return _roll(given, least, most)
    if not isinstance(given, dict):
        return NumberSource(number(given, least, most), least=least, most=most)
    if "ask" in given:
        raise ValueError(
            "to ask for this number, name it in an `initializer`, as in {traits: {speed: {ask: true}}}"
        )
    if len(names := given.keys() - ({"weights"} if "choice" in given else set())) != 1:
        raise ValueError(
            "expected a number or one initializer, such as {uniform: [low, high]} or {dice: 2D6+3}"
        )
    match name := names.pop():
        case "fixed":
            return initializer(number(given[name]), least, most)
        case "uniform":
            low, high = (number(each, least, most) for each in sequence(given[name], (2,), "[low, high]"))
            if low > high:
                raise ValueError(f"the low end {low:g} is above the high end {high:g}")
            return NumberSource(low, high, Distribution.UNIFORM, least, most)
        case "normal":
            mean, deviation = sequence(given[name], (2,), "[mean, deviation]")
            return NumberSource(
                number(mean, least, most), number(deviation, 0), Distribution.NORMAL, least, most
            )
        case "dice":
            return _roll(given[name], least, most)
        case "choice":
            options, odds = weighted(given[name], given.get("weights"))
            return among([number(each, least, most) for each in options], odds, least, most)
    raise ValueError(unknown("initializer", name, DRAWS))


def _roll(given: Any, least: float, most: float) -> NumberSource:
    roll = dice(given)
    low, high = roll.range
    if max(-low, high, abs(roll.bonus)) > LARGEST:
        raise ValueError(f"{given} can give more than {LARGEST:g}")
    if high < least or low > most:
        raise ValueError(f"{given} gives {low} to {high}, and this must be from {least:g} to {most:g}")
    table = (roll.bonus, *(part for throw in roll.throws for part in throw))
    return NumberSource(min(max((low + high) / 2, least), most), 0, Distribution.DICE, least, most, table)


def varying(default: float, least: float = 0, most: float = LARGEST, description: str | None = None) -> Any:
    """A field that takes a number or an initializer."""
    declared: Any = Field(default=NumberSource(default, least=least, most=most), description=description)
    declared.metadata.append(PlainValidator(lambda given: initializer(given, least, most)))
    return declared


def region(given: Any) -> tuple[Vec, Vec]:
    near, far = map(point, sequence(given, (2,), "two corners, [[x0, y0], [x1, y1]]"))
    if not (near.x < far.x and near.y < far.y):
        raise ValueError("the second corner must lie east and south of the first")
    return near, far


Number = Annotated[float, PlainValidator(number)]
Fraction = Annotated[float, PlainValidator(lambda given: number(given, 0, 1))]
Positive = Annotated[float, PlainValidator(lambda given: number(given, 1e-6))]
Whole = Annotated[int, BeforeValidator(whole)]
Ticks = Annotated[int, Field(ge=0, le=int(LARGEST)), BeforeValidator(whole)]
Count = Annotated[int, Field(ge=0), BeforeValidator(whole)]
Name = Annotated[str, Field(min_length=1, max_length=200, strict=True)]
Point = Annotated[Vec, PlainValidator(point)]
Region = Annotated[tuple[Vec, Vec], PlainValidator(region)]
