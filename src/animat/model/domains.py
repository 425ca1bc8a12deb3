"""The values that a trait may have."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import unknown
from animat.model.data import decode
from animat.model.values import LARGEST, flag, number, point, whole


class TraitType(Enum):
    NUMBER = "a number"
    WHOLE = "a whole number"
    FLAG = "true or false"
    CATEGORY = "a category"
    VECTOR = "a vector"
    ARRAY = "an array"
    ENTITY = "an entity"
    TEXT = "text"
    LIST = "a list"
    SET = "a set"
    DICT = "a dict"
    AGENT_ORDER = "the agent order"


# By the word that declares each.
TYPES = {
    "float": TraitType.NUMBER,
    "int": TraitType.WHOLE,
    "bool": TraitType.FLAG,
    "str": TraitType.TEXT,
    "list": TraitType.LIST,
    "set": TraitType.SET,
    "dict": TraitType.DICT,
    "vector": TraitType.VECTOR,
    "array": TraitType.ARRAY,
    "entity": TraitType.ENTITY,
    "agent_order": TraitType.AGENT_ORDER,
}
WORDS = {kind: word for word, kind in TYPES.items()} | {TraitType.CATEGORY: "str"}
NUMERIC = (TraitType.NUMBER, TraitType.WHOLE)
# These live in Python, where compiled code can't reach them.
DATA: dict[TraitType, type] = {
    TraitType.TEXT: str,
    TraitType.LIST: list,
    TraitType.SET: set,
    TraitType.DICT: dict,
}
PYTHON_ONLY = (*DATA, TraitType.AGENT_ORDER)
ROUND_OR_FLOAT = "; round it, or declare the trait with {type: float}"


def type_of(value: Any) -> TraitType:
    """The type of a decoded value."""
    return TYPES[type(value).__name__]


def numbers_in(given: Any) -> Array:
    """An array of floats, from one of any numbers or from nested lists."""
    try:
        numbers = np.asarray(given)
    except ValueError:
        raise ValueError("its rows are not all the same length") from None
    if numbers.dtype.kind not in "biuf":
        raise ValueError(f"expected an array of numbers, got {given!r:.60}")
    return numbers.astype(np.float64)


def cell_count(kind: TraitType, shape: tuple[int, ...]) -> int:
    """How many numbers a value is stored as."""
    return 3 if kind is TraitType.VECTOR else math.prod(shape)


@dataclass(frozen=True)
class Domain:
    type: TraitType
    least: float = -LARGEST
    most: float = LARGEST
    choices: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()

    def check(self, given: Any) -> Any:
        """The value that encoded data stands for here. Raises ValueError."""
        match self.type:
            case TraitType.NUMBER:
                return number(given, self.least, self.most)
            case TraitType.WHOLE:
                return int(number(whole(given, ROUND_OR_FLOAT), self.least, self.most))
            case TraitType.FLAG:
                return flag(given)
            case TraitType.CATEGORY:
                if (word := decode(given)) not in self.choices:
                    raise ValueError(unknown("choice", word, self.choices))
                return word
            case TraitType.VECTOR:
                return point(given)
            case TraitType.ARRAY:
                if (numbers := numbers_in(given)).shape != self.shape:
                    found = f"one of shape {numbers.shape}" if numbers.ndim else "a single number"
                    raise ValueError(f"expected an array of shape {self.shape}, got {found}")
                return numbers.tolist()
            case TraitType.ENTITY:
                return 0 if given in (None, "nobody") else given if isinstance(given, str) else whole(given)
            case TraitType.AGENT_ORDER:
                raise ValueError("it only shows the order of turns; change that through `turns`")
        as_set = self.type is TraitType.SET and isinstance(given, list)
        value = decode({"$set": given} if as_set else given)
        if type(value) is not DATA[self.type]:
            raise ValueError(f"expected {self.type.value}, got {value!r:.60}")
        return value

    def stored(self, value: Any) -> list[float]:
        """What a checked value puts in its columns, unless it names an entity or belongs in Python."""
        if self.type is TraitType.CATEGORY:
            return [self.choices.index(value)]
        if self.type is TraitType.ARRAY:
            return np.ravel(value).tolist()
        return list(value) if self.type is TraitType.VECTOR else [float(value)]
