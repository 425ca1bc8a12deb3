"""What a scenario may say under `measure` and `stop`."""

import math
from functools import cached_property
from keyword import iskeyword
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from animat.model.values import LARGEST, Fraction, Name, Number, Spec, one_or_more, whole

EVERYONE, TILES = "all", "tiles"
STATISTICS = ("mean", "sum", "std", "min", "max", "median", "quantile")
OF_LINKS = ("links", "degree", "components", "largest_component")
MOST_COLUMNS = 4096
MOST_TABLES = 256

Interval = Annotated[int, Field(ge=1, le=int(LARGEST)), BeforeValidator(whole)]


class Bounds(Spec):
    """What a value must be. All the bounds that are given must hold."""

    equals: bool | float | str | None = Field(None, description="exactly this number, flag or word")
    above: Number | None = Field(None, description="more than this")
    below: Number | None = Field(None, description="less than this")
    at_least: Number | None = Field(None, description="this or more")
    at_most: Number | None = Field(None, description="this or less")

    @property
    def limits(self) -> dict[str, Any]:
        return {key: limit for key in Bounds.model_fields if (limit := getattr(self, key)) is not None}

    @cached_property
    def bounded(self) -> bool:
        return bool(self.limits)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The least and the greatest number that pass."""
        exact = None if self.equals is None or isinstance(self.equals, str) else float(self.equals)
        lows = self.at_least, exact, None if self.above is None else math.nextafter(self.above, math.inf)
        highs = self.at_most, exact, None if self.below is None else math.nextafter(self.below, -math.inf)
        return (
            max((low for low in lows if low is not None), default=-math.inf),
            min((high for high in highs if high is not None), default=math.inf),
        )

    def admits(self, value: Any) -> bool:
        if value is None or isinstance(value, str) or isinstance(self.equals, str):
            return self.equals is not None and value == self.equals
        low, high = self.interval
        return low <= value <= high


def _as_bounds(given: Any) -> Any:
    return given if isinstance(given, dict) else {"equals": given}


class Selection(Spec):
    VERBS: ClassVar[tuple[str, ...]]

    events: Name | None = Field(None, description="a kind of event, such as death")
    of: Name | None = Field(None, description=f"only this template and those that extend it; or `{TILES}`")
    where: dict[Name, Annotated[Bounds, BeforeValidator(_as_bounds)]] = Field(
        {}, description="only those whose traits and needs, or events whose attributes, are so"
    )

    @property
    def verb(self) -> str:
        return next(verb for verb in self.VERBS if self._given(verb) is not None)

    def _given(self, verb: str) -> Any:
        return getattr(self, f"{verb}_" if iskeyword(verb) else verb)

    @property
    def subject(self) -> str:
        return self._given(self.verb)

    @property
    def template(self) -> str | None:
        return self.subject if self.verb in ("count", "rows", "extinct") else self.of

    @model_validator(mode="after")
    def _has_one_verb(self) -> Self:
        if sum(self._given(verb) is not None for verb in self.VERBS) != 1:
            raise ValueError(f"it needs exactly one of {', '.join(self.VERBS)}")
        if self.of is not None and self.verb not in (*STATISTICS, *OF_LINKS, "events"):
            raise ValueError(f"{self.verb} takes no `of`")
        if self.where and self.verb in ("function", "global"):
            raise ValueError(f"{self.verb} takes no `where`")
        return self


class Measure(Selection):
    """One number about the world."""

    VERBS: ClassVar[tuple[str, ...]] = ("count", *STATISTICS, *OF_LINKS, "events", "global", "function")

    count: Name | None = Field(
        None, description=f"how many of this template live, or of `{EVERYONE}` or `{TILES}`"
    )
    mean: Name | None = Field(None, description="the mean of this trait or need, or of x, y or z")
    sum: Name | None = Field(None, description="its total")
    std: Name | None = Field(None, description="its sample standard deviation")
    min: Name | None = Field(None, description="its least value")
    max: Name | None = Field(None, description="its greatest value")
    median: Name | None = Field(None, description="its middle value")
    quantile: Name | None = Field(None, description="the value that the share `q` lie below")
    q: Fraction | None = Field(None, description="which quantile, from 0 to 1")
    global_: Name | None = Field(None, alias="global", description="the value of this global")
    links: Name | None = Field(None, description="how many links of this kind there are")
    degree: Name | None = Field(None, description="their mean number for each entity, or with `q` a quantile")
    components: Name | None = Field(None, description="how many connected groups they form")
    largest_component: Name | None = Field(None, description="how many entities the largest of those has")
    function: Name | None = Field(None, description="a function of the world, marked with @animat.measure")

    @model_validator(mode="after")
    def _quantile_has_q(self) -> Self:
        if (self.quantile is None) != (self.q is None) and not self.degree:
            raise ValueError("quantile and q go together, as in {quantile: energy, q: 0.9}")
        return self


class TableSpec(Selection):
    """A row for each creature, or for each event."""

    VERBS = ("rows", "events")

    rows: Name | None = Field(None, description=f"a row for each of this template, or of `{EVERYONE}`")
    columns: list[Name] | None = Field(None, description="their traits, needs, x, y or z; by default all")
    every: Interval | None = Field(None, description="ticks between such rows; by default, as for measure")

    @model_validator(mode="after")
    def _keeps_every_event(self) -> Self:
        if self.events and (self.columns is not None or self.every):
            raise ValueError("a table of events has each of them whole, so it takes no columns or every")
        return self


class Measures(Spec):
    """What to measure, and how often."""

    every: Interval = Field(1, description="ticks between rows; the first and last tick always have one")
    columns: dict[Name, Measure] = Field(
        {}, max_length=MOST_COLUMNS, description="by name; without any, each template's count"
    )
    tables: dict[Name, TableSpec] = Field({}, max_length=MOST_TABLES, description="further tables, by name")


class Condition(Measure, Bounds):
    """A reason to end a run: an extinction, a measure within bounds, or a function that gives True."""

    VERBS = ("extinct", *Measure.VERBS)

    extinct: Name | None = Field(None, description="none of this template live, or are on the timeline")
    name: Name | None = Field(None, description="what to report as the reason")

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if self.extinct and self.limits:
            raise ValueError("extinct takes no bounds; use count")
        if not (self.extinct or self.function or self.global_ or self.limits):
            raise ValueError(f"say when to stop, with one of {', '.join(Bounds.model_fields)}")
        if isinstance(self.equals, str) and not (self.function or self.global_):
            raise ValueError(f"{self.verb} is a number, so it never equals {self.equals!r}")
        return self

    @property
    def reason(self) -> str:
        if self.name or self.extinct:
            return self.name or f"{self.extinct} extinct"
        what = {"function": self.subject, "global": self.subject, "events": f"{self.subject} events"}.get(
            self.verb, f"{self.verb} of {self.subject}"
        )
        limits = (f"{key.replace('_', ' ')} {limit}".removesuffix(".0") for key, limit in self.limits.items())
        return " ".join([what, *([f"of {self.of}"] if self.of else []), " and ".join(limits)]).strip()


Conditions = Annotated[list[Condition], BeforeValidator(one_or_more)]
