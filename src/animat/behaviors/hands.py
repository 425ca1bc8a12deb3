"""The part of the handle that holds things."""

from animat.behaviors.other import Other, Others
from animat.body.actions import Verb
from animat.body.containers import is_inside, reach_for
from animat.body.food import FoodKind, is_withheld
from animat.body.motion import within_reach
from animat.core.entities import NO_ROW, NOBODY
from animat.core.structs import struct
from animat.model.traits import Trait, trait
from animat.space.places import holder_of


@struct
class Handling(Other):
    """What is held reads as it was when the phase began. The hands do one thing in a phase."""

    @property
    def room(self) -> int:
        """How much more bulk it can hold."""
        capacity = self._s.capacity[self._s.kind[self._row]]
        return int(capacity - self._s.stock[self._row, 0].load) if capacity else 0

    @property
    def holder(self) -> Other | None:
        """What it is held by."""
        row = holder_of(self._s, self._row)
        return None if row == NO_ROW else self._at(row)

    def contents(self, container: Other | None = None) -> Others:
        """What it holds, in order of id; or what a container in reach does, unless that is a creature."""
        s, row = self._s, self._row if container is None else container._valid_row
        is_open = row == self._row or not (s.guards[s.kind[row]] or is_withheld(s, self._row, row))
        if not (s.capacity[s.kind[row]] and is_open and within_reach(s, self._row, row)):
            return Others(s.following[:0], self)
        stock = s.stock[row, 0]
        return Others(s.stocked[0, stock.first : stock.first + stock.count], self)

    def held(self, template: str | None = None) -> Other | None:
        """The first thing that it holds, or the first of one template."""
        for thing in self.contents():
            if template is None:
                return thing
            if thing.is_a(template):
                return thing
        return None

    def holds(self, thing: Other) -> bool:
        """Whether it has a thing, even inside another."""
        return is_inside(self._s, thing._valid_row, self._row)

    def can_touch(self, other: Other) -> bool:
        """Whether it is near enough to eat, pick up or give to another entity, with no wall between."""
        return bool(within_reach(self._s, self._row, other._valid_row))

    def taste(self, thing: Other) -> float:
        """What one bite of a thing that it holds would do for a need: 0 for no food, and less for poison."""
        if not self.holds(thing):
            raise ValueError("it can taste only what it holds")
        is_food = self._s.food_kind[thing.kind] != FoodKind.NONE and not thing.empty
        return trait(self._s, thing._valid_row, Trait.VALUE) if is_food else 0.0

    def pick_up(self, thing: Other) -> None:
        """Take a thing within reach, from the ground or out of a container that is no other creature's."""
        reach_for(self._s, self._row, Verb.PICK_UP, thing.id, self.id)

    def put_down(self, thing: Other | None = None) -> None:
        """Leave a thing that it holds, or else the first, where it stands."""
        first, who = self.held(), NOBODY
        if thing is not None:
            who = thing.id
        elif first is not None:
            who = first.id
        reach_for(self._s, self._row, Verb.PUT_DOWN, who, NOBODY)

    def give(self, thing: Other, to: Other) -> None:
        """Pass a thing that it holds to a creature or a container within reach, even one that it holds."""
        reach_for(self._s, self._row, Verb.GIVE, thing.id, to.id)
