"""Subscriptions to a world's events."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.engine.journal import SAME_PURSUIT_TICKS, Event, mind_event_kinds
from animat.features.tracing.plugin import Tracing
from animat.world.guard import Guard
from animat.world.stories import StoryTeller

Callback = Callable[[Event], object]
Wanted = bool | Callable[[], bool]

OF_MEMORY = frozenset({"memory", "forget"})
OF_THE_MIND = OF_MEMORY | frozenset({"belief", "goal", "focus", "decision"})


@read_only("cancel it, and call world.on or world.watch again")
class Subscription:
    """Delivers events to its callback. Without one it keeps them: loop over it to take those so far."""

    kind: str | None
    who: int | None

    def __init__(
        self,
        end: Callable[["Subscription"], None],
        kind: str | None,
        who: int | None,
        callback: Callback | None,
    ) -> None:
        self.kind, self.who, self._end = kind, who, end
        self._kept: deque[Event] = deque()
        self._deliver = callback or self._kept.append
        self._caught_up: Event | None = None

    def __iter__(self) -> Iterator[Event]:
        while self._kept:
            yield self._kept.popleft()

    def cancel(self) -> None:
        """Hear of no more events."""
        self._end(self)

    def _admits(self, event: Event) -> bool:
        """A story tells once that a pursuer has caught up, though one that keeps up does so on each tick."""
        if self.kind or self.who != event.id:
            return self.kind == event.kind
        if event.kind != "outcome" or (event.action, event.status) != ("follow", "done"):
            return True
        last, self._caught_up = self._caught_up, event
        return not (last and last.other_id == event.other_id and event.tick - last.tick <= SAME_PURSUIT_TICKS)


class EventBus:
    def __init__(self, engine: Engine, guard: Guard) -> None:
        self._engine, self._guard, self._stories = engine, guard, StoryTeller(engine)
        self._of_minds = OF_THE_MIND | mind_event_kinds()
        self.subscriptions: dict[Subscription, Wanted] = {}  # and whether each wants a trace
        self._kinds: frozenset[str] = frozenset()
        self._watched: frozenset[int] = frozenset()
        self._tracer, self._asks = Tracing.of(engine).tracer, False

    def subscribe(
        self, kind: str | None, who: int | None, callback: Callback | None, trace: Wanted = False
    ) -> Subscription:
        if callback is not None and not callable(callback):
            raise AnimatError(f"a callback must be a function of one event, got {callback!r:.60}")
        if not (isinstance(trace, bool) or callable(trace)):
            raise AnimatError(f"trace must be True, False or a function that says which, got {trace!r:.60}")
        subscription = Subscription(self._unsubscribe, kind, who, callback)
        with self._guard:
            self.subscriptions[subscription] = trace
            self._update_filters()
        return subscription

    def _unsubscribe(self, subscription: Subscription) -> None:
        with self._guard:
            self.subscriptions.pop(subscription, None)
            self._update_filters()

    def _update_filters(self) -> None:
        self._kinds = frozenset(each.kind for each in self.subscriptions if each.kind)
        self._watched = frozenset(each.who for each in self.subscriptions if each.who)
        self._engine.journal.listen(self._kinds, self._watched)
        traced = {each.who for each, trace in self.subscriptions.items() if each.who and trace}
        self._tracer.follow(traced)
        self._asks = any(map(callable, self.subscriptions.values()))
        self._choose_minds()

    def _choose_minds(self) -> None:
        ids = self._knowers() if self._kinds & self._of_minds else self._watched
        self._stories.follow(ids, set(ids) if self._kinds & OF_MEMORY else self._watched)

    def _knowers(self) -> list[int]:
        s = self._engine.state
        rows = rows_by_id(s)
        told = np.array(
            [bool(spec.mind and spec.mind.has_story) for spec in self._engine.model.specs], np.bool_
        )
        return s.id[rows[(told | s.knows)[s.kind[rows]]]].tolist()

    def before_tick(self) -> None:
        if self._asks:
            wishes = [(each.who, trace) for each, trace in self.subscriptions.items() if each.who]
            self._tracer.restrict({who for who, trace in wishes if (trace() if callable(trace) else trace)})
        if self._kinds & self._of_minds:
            self._choose_minds()

    def after_tick(self) -> list[Exception]:
        """Deliver the tick's events. One subscriber's error keeps nothing from the others."""
        self._stories.narrate()
        errors = []
        for event in self._engine.journal.drain():
            for each in list(self.subscriptions):
                if each._admits(event) and each in self.subscriptions:
                    try:
                        each._deliver(event)
                    except Exception as error:
                        errors.append(error)
        return errors
