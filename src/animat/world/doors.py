"""`world.doors`."""

from collections.abc import Iterator

from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.features.doors.plugin import Door, DoorsPlugin
from animat.features.doors.spec import OpenDoor, ShutDoor
from animat.model.problems import validate
from animat.world.entity import Place
from animat.world.guard import Guard


class Doors:
    """A world's doors, to loop over and to work. `which` is a name, or the place of one door."""

    def __init__(self, engine: Engine, guard: Guard) -> None:
        self._engine, self._guard = engine, guard

    def open(self, which: str | Place) -> None:
        """Start opening the doors of a name, or the one at a place."""
        with self._guard:
            self._engine.apply(validate(OpenDoor, {"open_door": which}))

    def shut(self, which: str | Place) -> None:
        """Start shutting them. A door waits for whoever is in it."""
        with self._guard:
            self._engine.apply(validate(ShutDoor, {"shut_door": which}))

    def __getitem__(self, which: str | Place) -> Door:
        if DoorsPlugin.name not in self._engine.plugins:
            raise AnimatError(OpenDoor.unhandled)
        plugin = DoorsPlugin.of(self._engine)
        door, *others = plugin.numbers(validate(OpenDoor, {"open_door": which}).open_door)
        if others:
            raise AnimatError(f"{len(others) + 1} doors are named {which!r}; give the place of one")
        with self._guard:
            return plugin.describe(door)

    def __iter__(self) -> Iterator[Door]:
        if DoorsPlugin.name not in self._engine.plugins:
            return iter(())
        plugin = DoorsPlugin.of(self._engine)
        with self._guard:
            return iter([plugin.describe(door) for door in plugin.numbers()])

    def __len__(self) -> int:
        return max(self._engine.state.sizes["door_slots"] - 1, 0)
