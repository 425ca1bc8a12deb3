"""What an action takes, and its values as the numbers that compiled code is given."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any, Literal, TypeVar

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown
from animat.core.vec import Vec
from animat.model.lookup import EntityLookup
from animat.model.values import LARGEST, number, point, whole

T = TypeVar("T")
Type = Literal["entity", "vector", "place", "number", "whole", "flag", "choice"]


@dataclass(frozen=True)
class Parameter:
    """One without a `default` is required. An entity must be of `template`, if that is given."""

    name: str
    type: Type
    default: Any = None
    choices: tuple[str, ...] = ()
    template: str | None = None
    least: float = -LARGEST

    @property
    def required(self) -> bool:
        return self.default is None

    @property
    def width(self) -> int:
        return 3 if self.type in ("vector", "place") else 1

    def encode(self, value: Any, lookup: EntityLookup) -> list[float]:
        """What this returns needs no `check`."""
        match self.type:
            case "entity":
                return [float(lookup.id_of(value if isinstance(value, str) else whole(value)))]
            case "vector" | "place":
                place = point(value)
                if self.type == "place" and (problem := lookup.model.scenario.world.outside(place)):
                    raise ValueError(problem)
                return [place.x, place.y, place.z]
            case "choice":
                if not isinstance(value, str) or value not in self.choices:
                    raise ValueError(unknown("choice", value, self.choices))
                return [float(self.choices.index(value))]
            case "flag":
                if not isinstance(value, bool | np.bool_):
                    raise ValueError(f"expected true or false, got {value!r:.60}")
                return [float(value)]
        return [number(whole(value) if self.type == "whole" else value, self.least)]

    def encode_all(self, given: Any, count: int, lookup: EntityLookup) -> Array:
        """From a value for each, (count, width), in which a vector may lack its z. Or from one for all."""
        values = np.asarray(given[:] if isinstance(given, Vec) else given)
        if values.ndim <= (self.width > 1):
            return np.array([self.encode(values.tolist(), lookup)])
        if self.type == "choice" and values.dtype.kind in "UO":
            words, which = np.unique(values.astype(str), return_inverse=True)
            values = np.array([self.encode(word, lookup)[0] for word in words.tolist()])[which]
        shapes = [(count, 2), (count, 3)] if self.width > 1 else [(count,)]
        if values.shape not in shapes or values.dtype.kind not in "biuf":
            expected = " or ".join(map(str, shapes))
            raise ValueError(
                f"expected numbers in the shape {expected}, got {values.shape} of {values.dtype}"
            )
        return values if self.width > 1 else values[:, None]

    def check(self, values: Array, lookup: EntityLookup) -> None:
        """Compiled code trusts these, and they may come from a file."""
        tops = {"entity": lookup.state.last_id, "flag": 1, "choice": len(self.choices) - 1}
        least, most = (0, tops[self.type]) if self.type in tops else (self.least, LARGEST)
        is_whole = self.type in (*tops, "whole")
        in_range = least <= values.min(initial=least) and values.max(initial=most) <= most
        if not in_range or (is_whole and (values != np.floor(values)).any()):
            fit = (values >= least) & (values <= most) & ((values == np.floor(values)) | (not is_whole))
            kind = "a whole number" if is_whole else "a number"
            raise ValueError(f"expected {kind} from {least:g} to {most:g}, got {values[~fit][0]:g}")
        world = lookup.model.scenario.world
        if self.type == "place" and not world.wrap:
            for place in values[((values[:, :2] < 0) | (values[:, :2] >= world.size)).any(axis=1)][:1]:
                raise ValueError(world.outside(Vec(*place.tolist())))

    def decode(self, values: list[float]) -> Any:
        if self.type == "choice":
            return self.choices[int(values[0])]
        return values if self.width > 1 else {"number": float, "flag": bool}.get(self.type, int)(values[0])


@dataclass(frozen=True)
class ActionType:
    """Something that a player can do. `reach` is None where that is the creature's own."""

    name: str
    doc: str
    parameters: tuple[Parameter, ...] = ()
    reach: float | None = None
    built_in: bool = True

    @property
    def width(self) -> int:
        return sum(each.width for each in self.parameters)

    def as_dict(self) -> dict[str, Any]:
        """The same as plain data, ready for JSON."""
        listed = [asdict(each) | {"required": each.required} for each in self.parameters]
        reach = None if self.reach is None else min(self.reach, LARGEST)
        return asdict(self) | {"parameters": listed, "reach": reach}

    def _spans(self) -> Iterator[tuple[Parameter, slice]]:
        start = 0
        for each in self.parameters:
            yield each, slice(start, start + each.width)
            start += each.width

    def encode(self, given: Mapping[str, Any], lookup: EntityLookup) -> list[float]:
        return [*chain.from_iterable(self._encode_each(given, Parameter.encode, lookup))]

    def encode_all(self, given: Mapping[str, Any], count: int, lookup: EntityLookup) -> Array:
        """So many rows of numbers, from arrays."""
        values = np.zeros((count, self.width))
        parts = self._encode_each(given, Parameter.encode_all, count, lookup)
        for (_, span), part in zip(self._spans(), parts, strict=True):
            values[:, span][:, : part.shape[1]] = part
        return values

    def _encode_each(self, given: Mapping[str, Any], encode: Callable[..., T], *args: Any) -> list[T]:
        names, parts = [each.name for each in self.parameters], []
        if strays := given.keys() - names:
            raise AnimatError(f"{self.name}: {unknown('parameter', min(strays, key=str), names)}")
        for each in self.parameters:
            value = each.default if given.get(each.name) is None else given[each.name]
            if value is None:
                raise AnimatError(f"{self.name} needs its parameter {each.name!r}")
            try:
                parts.append(encode(each, value, *args))
            except (ValueError, AnimatError) as error:
                raise AnimatError(f"{self.name}: {each.name}: {error}") from None
        return parts

    def check(self, values: Array, count: int, lookup: EntityLookup) -> None:
        if values.shape != (count, self.width) or values.dtype != np.float64:
            raise AnimatError(f"{self.name} takes {self.width} numbers for each creature")
        for each, span in self._spans():
            try:
                each.check(values[:, span], lookup)
            except ValueError as error:
                raise AnimatError(f"{self.name}: {each.name}: {error}") from None

    def decode(self, values: list[float]) -> dict[str, Any]:
        return {each.name: each.decode(values[span]) for each, span in self._spans()}
