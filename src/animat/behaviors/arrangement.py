"""Where a mind keeps each thing, when that depends on users' code, which may change between save and load."""

from typing import Protocol

from animat.core.columns import Array


class Spans(dict[str, list[int]]):
    """Runs of cells in a creature's row, each as its start and stop, under a name that says what it means."""

    size = 0

    def take(self, name: str, cells: int) -> int:
        """Add a run, and return its start."""
        while name in self:
            name += "'"
        start, self.size = self.size, self.size + cells
        self[name] = [start, self.size]
        return start


# By the column's stored name.
Arrangement = dict[str, dict[str, list[int]]]


class Arranged(Protocol):
    """A mind whose saved cells are moved, by name, to where it keeps them now."""

    def arrangements(self) -> dict[int, Arrangement]:
        """By template."""

    def after_restore(self, kind: int, rows: Array, before: Arrangement) -> None:
        """Do what else it takes for these creatures, which were saved as `before` says, to carry on."""
