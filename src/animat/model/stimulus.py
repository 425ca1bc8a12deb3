"""Stimuli as users give and get them, and the limits on their numbers."""

from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, UnknownName
from animat.core.readonly import read_only
from animat.core.vec import Vec

TYPES = ("sound", "scent", "pheromone")
# What fades is dropped below this, unless its channel has a floor of its own.
FLOOR = 1e-4
NO_MAKER = -1
LONGEST_SIDE = 100_000
TOO_VAST = f"stimuli need a world of at most {LONGEST_SIDE:,} tiles a side"

LIMITS = {
    "intensity": (0, 1e15),
    "decay": (0, 1e15),
    "half_life": (1e-3, 1e6),
    "diffusivity": (0, 100),
    "floor": (0, 1e15),
    "speed": (1e-3, 1e6),
}
ONLY_FIELDS = ("half_life", "diffusivity", "floor")


@read_only("make another Stimulus, and pass it to apply_stimulus")
@dataclass(frozen=True)
class Stimulus:
    """A sound, scent or pheromone. Its `type` and `id` name a channel.

    The first stimulus on a channel fixes how the channel fades and spreads. Later ones may leave
    that out, but may not contradict it. `origin`, `direction` and `maker` describe a sound as heard.
    """

    type: str
    id: str
    intensity: float
    decay: float | None = None
    _: KW_ONLY
    half_life: float | None = None
    diffusivity: float | None = field(default=None, compare=False)
    floor: float | None = field(default=None, compare=False)
    speed: float | None = field(default=None, compare=False)
    origin: Vec | None = field(default=None, compare=False)
    direction: Vec | None = field(default=None, compare=False)
    maker: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_channel(self.type, self.id)
        if problem := settings_problem(self.type, vars(self)):
            raise AnimatError(f"{self.type} {self.id!r}: {problem}")

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"Stimulus({', '.join(given)})"


def settings_problem(type: str, settings: dict[str, Any]) -> str | None:
    for name, (least, most) in LIMITS.items():
        if (value := settings[name]) is None and name != "intensity":
            continue
        if not (isinstance(value, Real) and least <= value <= most):  # type: ignore[operator]
            return f"{name} must be a number from {least:g} to {most:g}, not {value!r}"
        if name in (ONLY_FIELDS if type == "sound" else ("speed",)):
            return f"a {type} has no {name}"
    return "give a decay or a half_life, not both" if settings["decay"] and settings["half_life"] else None


def check_channel(type: object, id: object) -> None:
    if not isinstance(type, str) or type not in TYPES:
        raise UnknownName("stimulus type", type, TYPES)
    if not isinstance(id, str):
        raise AnimatError(f"a stimulus's id must be text, not {id!r}")


def numbers(name: str, given: Any, shape: tuple[int | None, ...], kinds: str = "iuf") -> Array:
    """An array of this shape, where None stands for any length. One number fills a flat array."""
    try:
        values = np.asarray(given)
    except ValueError:
        raise AnimatError(f"{name} has rows of different lengths") from None
    if values.size and values.dtype.kind not in kinds:
        raise AnimatError(f"{name} must be {'numbers' if 'f' in kinds else 'whole numbers'}")
    if values.ndim == 0 and len(shape) == 1:
        return np.full(shape[0] or 0, values)
    if values.shape == (0,) and shape[0] is None:
        return np.empty((0,) * len(shape))
    if values.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, values.shape, strict=True)):
        raise AnimatError(f"{name} must have shape {str(shape).replace('None', 'n')}, not {values.shape}")
    return values


def intensities(given: Any, shape: tuple[int, ...]) -> Array:
    values = numbers("intensity", given, shape)
    least, most = LIMITS["intensity"]
    if (wrong := values[~((values >= least) & (values <= np.float64(most)))]).size:
        raise AnimatError(f"intensity must be a number from {least:g} to {most:g}, not {wrong[0]}")
    return values
