"""How each template is drawn: as its `look` says, and otherwise as suits the part that it plays."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import cycle

from animat.model.model import Model
from animat.model.templates import Template

Outline = list[tuple[float, float]]

INK = "#12171c"
DANGER = "#ff5c4d"
CREATURE_COLORS = (
    *("#fff1d0", "#ff8f6b", "#6cc9ff", "#c9a2ff", "#ffd84d"),
    *("#5ee6c0", "#ff9ad5", "#c5e86c", "#9fb0ff", "#e0b48a"),
)
FOOD_COLORS = ("#a5dd5f", "#f2799c", "#f5c451", "#63d6a5")
THING_COLORS = ("#e3b062", "#a9b4c2", "#9d8cf0", "#64c7d0", "#d98aa8")
WATER = "#a8e0ff"
# It only keeps a world's turns, so its place means nothing.
TURN_KEEPER = "SystemObjectTemplate"


def _ring(radius: Callable[[float], float], corners: int) -> Outline:
    turns = (math.tau * corner / corners for corner in range(corners))
    return [(radius(turn) * math.cos(turn), radius(turn) * math.sin(turn)) for turn in turns]


# Each lies within a circle of radius 1, and faces along x.
OUTLINES: dict[str, Outline] = {
    "drop": [(1, 0), *((x - 0.25, y) for x, y in _ring(lambda _: 0.6, 24)[4:21])],
    "dart": [(1, 0), (-0.75, 0.65), (-0.38, 0), (-0.75, -0.65)],
    "bush": _ring(lambda turn: 0.72 + 0.26 * abs(math.sin(2.5 * turn)), 40),
    "disk": _ring(lambda _: 1, 24),
    "diamond": _ring(lambda _: 1, 4),
    "square": [(0.68, 0.68), (-0.68, 0.68), (-0.68, -0.68), (0.68, -0.68)],
}


@dataclass(frozen=True)
class Look:
    """`size` is its width in tiles. A creature turns with its heading, and is drawn above things.

    One that is `to_scale` has a body or a tile to itself, and is not enlarged to be legible.
    """

    template: str
    color: str
    shape: str
    size: float
    creature: bool
    drawn: bool = True
    to_scale: bool = False
    symbol: str | None = None

    @property
    def outline(self) -> Outline:
        return list(OUTLINES[self.shape])


def looks_of(model: Model) -> list[Look]:
    """One for each template, in order."""
    scenario = model.scenario
    beliefs = [belief for spec in model.specs if spec.mind for belief in spec.mind.beliefs]
    feared = {belief.about for belief in beliefs if belief.that == "dangerous"}
    acting = {name for phase in scenario.phases for name in phase.who}
    founded = {template for _, template, _ in scenario.members()}
    abstract = {spec.extends for spec in model.specs} - founded
    creatures, foods, things = map(cycle, (CREATURE_COLORS, FOOD_COLORS, THING_COLORS))

    def usual(name: str, spec: Template) -> Look:
        lineage = {model.templates.order[kind] for kind in model.lineage(name)}
        if name == TURN_KEEPER:
            return Look(name, THING_COLORS[1], "square", 1, False, drawn=False)
        if name in abstract:
            return Look(name, THING_COLORS[1], "disk", 1, spec.is_creature)
        if lineage & feared:
            return Look(name, DANGER, "dart", 2.4, True)
        if spec.is_creature or lineage & acting:
            return Look(name, next(creatures), "drop", 1.7, True)
        if spec.food:
            return Look(name, next(foods), "bush", 1.1, False)
        if spec.provides:
            return Look(
                name, WATER if spec.provides.need == "thirst" else next(things), "diamond", 1.2, False
            )
        return Look(name, next(things), "square", 1.1, False)

    def sized(look: Look, spec: Template) -> Look:
        if spec.radius:
            return replace(look, shape="disk", size=2 * spec.radius, to_scale=True)
        if look.shape == "drop" and getattr(spec, "exclusive", False):
            return replace(look, shape="disk", size=0.85, to_scale=True)
        is_node = not scenario.world.has_space and look.shape in ("drop", "square")
        return replace(look, shape="disk", size=1.3) if is_node else look

    return [
        replace(
            sized(usual(name, spec), spec),
            **(spec.look.model_dump(exclude_none=True) if spec.look else {}),
        )
        for name, spec in scenario.templates.items()
    ]
