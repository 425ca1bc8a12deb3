"""The kinds of value that a scenario is written in."""

import numbers
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from animat.core.errors import unknown
from animat.core.jit import Code
from animat.core.vec import Vec

# Far above real use, and low enough that no product of two such numbers overflows.
LARGEST = 1e15
MOST_ENTITIES = 2**31 - 1


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Distribution(Code):
    FIXED = 0
    UNIFORM = 1
    NORMAL = 2


@dataclass(frozen=True)
class Initializer:
    """How each individual gets a number. Draws and mutations stay within `least` and `most`."""

    first: float
    second: float = 0.0
    distribution: Distribution = Distribution.FIXED
    least: float = -LARGEST
    most: float = LARGEST


def number(given: Any, least: float = -LARGEST, most: float = LARGEST) -> float:
    if isinstance(given, bool) or not isinstance(given, numbers.Real):
        raise ValueError(f"expected a number, got {given!r:.60}")
    if given != given:
        raise ValueError("expected a number, got NaN")
    if not least <= given <= most:  # type: ignore[operator]
        bound = f"at most {most:g}" if given > most else f"at least {least:g}"  # type: ignore[operator]
        raise ValueError(f"must be {bound}, got {given!s:.60}")
    return float(given)


def whole(given: Any) -> int:
    if isinstance(given, numbers.Integral) and not isinstance(given, bool):
        return int(given)
    if not number(given).is_integer():
        raise ValueError(f"expected a whole number, got {given}")
    return int(given)


def sequence(given: Any, lengths: tuple[int, ...], expected: str) -> list[Any]:
    items = given.tolist() if isinstance(given, np.ndarray) else given
    if not isinstance(items, list | tuple | Vec) or len(items) not in lengths:
        raise ValueError(f"expected {expected}, got {given!r:.60}")
    return list(items)


def listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def point(given: Any) -> Vec:
    return Vec(*map(number, sequence(given, (2, 3), "[x, y] or [x, y, z]")))


def initializer(given: Any, least: float = -LARGEST, most: float = LARGEST) -> Initializer:
    if not isinstance(given, dict):
        return Initializer(number(given, least, most), least=least, most=most)
    if len(given) != 1:
        raise ValueError("expected a number, {uniform: [low, high]} or {normal: [mean, deviation]}")
    ((name, pair),) = given.items()
    if name == "uniform":
        low, high = (number(each, least, most) for each in sequence(pair, (2,), "[low, high]"))
        if low > high:
            raise ValueError(f"the low end {low:g} is above the high end {high:g}")
        return Initializer(low, high, Distribution.UNIFORM, least, most)
    if name == "normal":
        mean, deviation = sequence(pair, (2,), "[mean, deviation]")
        return Initializer(number(mean, least, most), number(deviation, 0), Distribution.NORMAL, least, most)
    raise ValueError(unknown("initializer", name, ["uniform", "normal"]))


def varying(default: float, least: float = 0, most: float = LARGEST) -> Any:
    """A field that takes a number or an initializer."""
    declared: Any = Field(default=Initializer(default, least=least, most=most))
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
