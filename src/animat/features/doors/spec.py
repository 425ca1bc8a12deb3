"""What a scenario may say of doors, and the commands that work them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from animat.core.errors import unknown
from animat.core.vec import Vec
from animat.model.commands import Command
from animat.model.problems import Problem
from animat.model.values import Name, Point, Spec, Whole, listed, point
from animat.space.survey import root_of, unite

MOST_DOORS = 4096
MOST_TICKS = 10**9
Cell = tuple[int, int]
Sense = Literal["sight", "sound", "scent"]


def _place_or_places(given: Any) -> Any:
    is_one = isinstance(given, list | tuple | Vec) and len(given) and not hasattr(given[0], "__len__")
    return [given] if is_one else given


Places = Annotated[list[Point], BeforeValidator(_place_or_places), Field(max_length=16 * MOST_DOORS)]


class DoorSpec(Spec):
    """The doors of one name."""

    at: Places = Field(
        [], description="A tile or several, besides the map's. Tiles side by side are one door."
    )
    open: bool = Field(False, description="Whether they are open at first.")
    open_at: Places = Field([], description="A tile of each that is open at first, if only some are.")
    takes: Whole = Field(1, ge=0, le=MOST_TICKS, description="Ticks to open or to shut.")
    shuts_after: Whole = Field(0, ge=0, le=MOST_TICKS, description="Ticks unused until it shuts; 0 is never.")
    lets_through: Annotated[list[Sense], BeforeValidator(listed)] = Field(
        [], description="What passes even when it is shut, as through bars or glass."
    )
    key: Name | None = Field(
        None, description="The template of its key. Whoever holds one may work it, and nobody else."
    )


class DoorKeys(Spec):
    doors: dict[Name, DoorSpec] = Field({}, max_length=MOST_DOORS, description="Doors, by name.")


class OpenerKeys(Spec):
    opens: bool | Annotated[list[Name], BeforeValidator(listed)] = Field(
        False, description="The names of the doors without a key that it may open and shut, or true for all."
    )


def cell_of(place: Vec, size: tuple[float, float]) -> Cell:
    return int(place.x % size[0] % size[0]), int(place.y % size[1] % size[1])


def laid_out(model: Any) -> list[tuple[str, list[Cell]]]:
    """Each door's name and tiles. A door's number is its place in this list, plus 1."""
    world, found = model.scenario.world, []
    for name, spec in model.scenario.doors.items():
        parents: Any = {cell: cell for cell in sorted(cell_of(place, world.size) for place in spec.at)}
        for x, y in parents:
            for beside in (Vec(x + 1, y), Vec(x, y + 1)):
                if not world.outside(beside) and cell_of(beside, world.size) in parents:
                    unite(parents, (x, y), cell_of(beside, world.size))  # type: ignore[arg-type]
        doors: dict[int, list[Cell]] = {}
        for cell in parents:
            doors.setdefault(root_of(parents, cell), []).append(cell)
        found += [(name, cells) for cells in doors.values()]
    return found


def _fault_in_key(key: str, model: Any) -> str | None:
    if key not in model.templates:
        return unknown("template", key, model.templates)
    kinds = zip(model.templates, model.specs, strict=True)
    if not any(spec.bulk and model.templates[key] in model.lineage(name) for name, spec in kinds):
        return f"nobody can hold a {key}; give it a `bulk`"
    return None


def problems(model: Any) -> Iterator[Problem]:
    world, doors, names = model.scenario.world, model.scenario.doors, dict[Cell, str]()
    if doors and not world.has_space:
        yield ("doors",), "doors need a world with a size or a map"
    for name, spec in doors.items():
        if not spec.at:
            yield ("doors", name), "no tile is this door; give `at`, or mark it on the map"
        if spec.key and (cause := _fault_in_key(spec.key, model)):
            yield ("doors", name, "key"), cause
        for place in spec.at:
            if cause := world.outside(place):
                yield ("doors", name, "at"), cause
            elif (other := names.setdefault(cell := cell_of(place, world.size), name)) != name:
                yield ("doors", name, "at"), f"the tile {cell} is already the door {other!r}"
        for place in spec.open_at:
            if names.get(cell := cell_of(place, world.size)) != name:
                yield ("doors", name, "open_at"), f"the tile {cell} is not this door"
    for template, spec in zip(model.templates, model.specs, strict=True):
        for name in spec.opens if isinstance(spec.opens, list) else ():
            if name not in doors:
                yield ("templates", template, "opens"), unknown("door", name, doors)
    if len(names) > MOST_DOORS and len(laid_out(model)) > MOST_DOORS:
        yield ("doors",), f"a world may have at most {MOST_DOORS:,} doors"


def _name_or_place(given: Any) -> str | Vec:
    return given if isinstance(given, str) else point(given)


Which = Annotated[Name | Point, BeforeValidator(_name_or_place)]


def fault_in(which: str | Vec, model: Any) -> str | None:
    """Why a name or a place stands for no door."""
    world, doors = model.scenario.world, model.scenario.doors
    if isinstance(which, str):
        return None if which in doors else unknown("door", which, doors)
    cell = cell_of(which, world.size)
    is_door = any(cell_of(place, world.size) == cell for spec in doors.values() for place in spec.at)
    return world.outside(which) or (None if is_door else f"there is no door at the tile {cell}")


class DoorCommand(Command):
    unhandled = "the world has no doors"
    verb: ClassVar[str]

    def problems(self, model: Any, names: Collection[str]) -> Iterator[Problem]:
        if cause := fault_in(getattr(self, self.verb), model):
            yield (self.verb,), cause


class OpenDoor(DoorCommand):
    verb = "open_door"
    open_door: Which = Field(description="The doors of this name, or the one at this place.")


class ShutDoor(DoorCommand):
    verb = "shut_door"
    shut_door: Which = Field(description="The doors of this name, or the one at this place.")


COMMANDS: Mapping[str, type[Command]] = {each.verb: each for each in (OpenDoor, ShutDoor)}
