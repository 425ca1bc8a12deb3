"""`world.turns`, `world.intend` and `world.courses`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from animat.behaviors.functions import Behavior
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.engine.tick import Moment
from animat.features.players.commands import IntendAll
from animat.features.turns.plugin import TurnOrder, TurnsPlugin
from animat.world.actions import action_name
from animat.world.arguments import name_or_id, plain
from animat.world.entity import Entity, Who
from animat.world.guard import Guard


class Courses(NamedTuple):
    """For each id, its last tick's step and the place where it is bound, both (n, 3)."""

    ids: Array
    steps: Array
    goals: Array


@read_only("assign a list to world.turns.order", {"order": "assign a list to world.turns.order"})
class AgentOrder:
    """Who takes turns: a circular list. Looping over it goes round once, from the head."""

    def __init__(self, engine: Engine, rounds: TurnsPlugin, guard: Guard, step: Callable[[], None]) -> None:
        self._engine, self._rounds, self._guard, self._step = engine, rounds, guard, step

    def _entities(self, read: Callable[[], Iterable[int | None]]) -> list[Entity]:
        with self._guard:
            return [Entity(self._engine, self._guard, who) for who in read() if who]

    @property
    def order(self) -> list[Entity]:
        """From the first of a round to the last. Set it to those who should go first."""
        return self._entities(self._rounds.order)

    @order.setter
    def order(self, first: Iterable[Who]) -> None:
        if isinstance(first, str) or not isinstance(first, Iterable):
            raise AnimatError(f"an order is a list of entities, got {first!r:.60}")
        with self._guard:
            self._engine.apply(TurnOrder(turn_order=[name_or_id(each, self._engine) for each in first]))

    @property
    def head(self) -> Entity | None:
        """Whose turn is next."""
        return next(iter(self._entities(lambda: [self._rounds.head()])), None)

    @property
    def waiting(self) -> Entity | None:
        """The head, if it is a player whose turn can't be played until it has an intention."""
        return next(iter(self._entities(lambda: [self._rounds.waiting()])), None)

    @property
    def midway(self) -> bool:
        """Whether a round has begun and not ended."""
        return self._engine.midway

    def play(self) -> None:
        """Like `step`, but for one turn at most."""
        with self._guard:
            tick, stage = self._engine.moment
            with self._rounds.until(Moment(tick, max(stage, 1) + 1)):
                self._step()

    def __iter__(self) -> Iterator[Entity]:
        return iter(self._entities(self._rounds.circle))

    def __repr__(self) -> str:
        return f"<AgentOrder: {', '.join(each.name for each in self)}>"


def intend_all(engine: Engine, ids: Any, action: str | Behavior, params: dict[str, Any]) -> None:
    try:
        who = np.asarray(ids)
    except ValueError as error:
        raise AnimatError(f"intend takes an array of ids: {error}") from None
    if who.ndim != 1 or (who.size and who.dtype.kind not in "iu"):
        raise AnimatError(f"intend takes a flat array of whole ids, got {who.shape} of {who.dtype}")
    kind = engine.actions[action_name(action)].type
    if who.size:
        values = kind.encode_all(plain(params, engine), len(who), engine.lookup)
        engine.apply(IntendAll(ids=who.astype(np.int64), action=kind.name, values=values))
