"""What an interface initializer asks, as data from which to draw a form."""

import json
import math
from collections import Counter
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any, Literal

from animat.core.errors import AnimatError, unknown
from animat.core.readonly import read_only
from animat.model.data import decode, encode

ROLL, ALL = "roll", "all"
MOST_THINGS = 1000
MOST_LISTED = 20
FLAGS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(encode(value), ensure_ascii=False)


@read_only("call world.answer(question, value)")
@dataclass(frozen=True)
class Question:
    """An open question. Fields that its kind doesn't use are None."""

    id: str
    owner: str
    who: int
    prompt: str
    kind: Literal["value", "dice", "choice", "take", "buy"]
    type: str
    trait: str | None = None
    min: float | None = None
    max: float | None = None
    dice: str | None = None
    options: list[Any] | None = None
    prices: dict[str, float] | None = None
    budget: float | None = None
    room: int | None = None
    default: Any = None

    def as_dict(self) -> dict[str, Any]:
        """As JSON data."""
        return {
            key: encode(value) if key in ("options", "default") else value
            for key, value in asdict(self).items()
        }

    @property
    def hint(self) -> str:
        """What an answer looks like."""
        options = ", ".join(map(shown, self.options or ()))
        match self.kind:
            case "dice":
                return f"the result of {self.dice}, from {self.min} to {self.max}, or {ROLL}"
            case "choice":
                return f"one of {options}" if options else "every option is taken"
            case "take":
                return f"any of {options}; or {ALL}, or none"
            case "buy":
                prices = ", ".join(f"{name} {price}" for name, price in (self.prices or {}).items())
                return f"buy for up to {self.budget} from {prices}; or none"
        limits = [
            f"at {word} {limit}"
            for word, limit in (("least", self.min), ("most", self.max))
            if limit is not None
        ]
        return ", ".join([{"bool": "yes or no"}.get(self.type, self.type), *limits])

    def __str__(self) -> str:
        return f"{self.id}: {self.prompt} ({self.hint})"

    def parse(self, text: str) -> Any:
        """The answer that some typed text stands for. `World.answer` says whether it is right."""
        word = text.strip()
        if self.kind in ("take", "buy"):
            return self._basket(word)
        if self.kind == "choice" and (matches := self._options_like(word)):
            return matches[0]
        if self.type in ("str", "entity"):
            return word
        if self.kind == "dice" and word.casefold() == ROLL:
            return ROLL
        if self.type == "bool":
            return FLAGS.get(word.casefold(), word)
        if self.type in ("int", "float"):
            return _number(word)
        return self._collection(word)

    def _options_like(self, word: str) -> list[Any]:
        options = self.options or ()
        return [each for each in options if shown(each) == word] or [
            each for each in options if shown(each).casefold() == word.casefold()
        ]

    def _collection(self, text: str) -> Any:
        if not text.startswith(("[", "{")):
            return {} if self.type == "dict" and not text else [_number(each) for each in _parts(text)]
        try:
            return decode(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise AnimatError(f"{self.id}: expected a {self.type} in JSON: {error}") from None

    def _basket(self, text: str) -> Any:
        """Names between commas, each perhaps after a count: `Sword, 2 Potion`."""
        if text.casefold() in (ALL, "everything", "none", "nothing") and not self._options_like(text):
            return [] if text.casefold().startswith("n") else ALL
        things = []
        for part in _parts(text.removeprefix("[").removesuffix("]")):
            count, _, rest = part.partition(" ")
            counted = count.isdecimal() and len(count) < 5 and rest and not self._options_like(part)
            name = (rest if counted else part).strip().strip("\"'")
            things += (self._options_like(name) or [name])[:1] * (int(count) if counted else 1)
        return things


def purchase(question: Question, answer: Any) -> tuple[list[str], Decimal]:
    """What an answer takes or buys, in the offer's order, and the cost. Raises ValueError."""
    options = question.options or []
    things = list(options) if answer == ALL else [answer] if isinstance(answer, str) else answer
    if not isinstance(things, list) or not all(isinstance(each, str) for each in things):
        raise ValueError(f"expected a list of templates, or {ALL!r}, got {answer!r:.60}")
    if len(things) > max(MOST_THINGS, len(options)):
        raise ValueError(f"an answer may name at most {MOST_THINGS:,} things")
    for name, count in Counter(things).items():
        if name not in options:
            raise ValueError(unknown("option", name, options))
        if question.kind == "take" and count > options.count(name):
            raise ValueError(f"the offer has only {options.count(name)} of {name}")
    # In decimals, three things at 0.1 fit a budget of 0.3.
    cost = sum((Decimal(str(question.prices[name])) for name in things if question.prices), Decimal())
    if things and cost > Decimal(str(question.budget or 0)):
        raise ValueError(f"that costs {cost}, and the budget is {question.budget}")
    return sorted(things, key=options.index), cost


def _parts(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def _number(text: str) -> Any:
    """A number, or else the text itself."""
    try:
        return int(text)
    except ValueError:
        try:
            return number if math.isfinite(number := float(text)) else text
        except ValueError:
            return text


class OpenQuestions(AnimatError):
    """The world can't step until these are answered."""

    questions: list[Question]

    def __init__(self, questions: list[Question], advice: str = "") -> None:
        self.questions, self._advice = questions, advice
        super().__init__(questions, advice)

    def __str__(self) -> str:
        count = len(self.questions)
        lines = [
            f"the world is waiting for {'an answer' if count == 1 else f'{count:,} answers'}{self._advice}:"
        ]
        lines += map(str, self.questions[:MOST_LISTED])
        return "\n  ".join([*lines, *([f"and {count - MOST_LISTED:,} more"] if count > MOST_LISTED else [])])
