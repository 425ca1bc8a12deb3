"""What has lately happened to one creature."""

from collections import deque
from contextlib import suppress
from typing import Any

from animat import AnimatError, Event, Subscription, World
from animat.plugins import registered
from animat.viewer.session import Session

LINES = 30
# These and minds' own kinds are frequent, so they are shown only for a creature that has few other events.
MINOR = frozenset({"enter", "leave", "memory", "forget"})
ROUTINE = frozenset({"go_to", "move", "step", "stop", "wait"})
LEAST_LINES = 5
# The ticks before a creature was selected are replayed for its story, as far as that is quick.
LEAST_TICKS_RECALLED, MOST_TICKS_RECALLED = 20, 300
RECALL_SECONDS, SECONDS_AN_ENTITY = 0.2, 3e-7


def _runs_functions(why: Any) -> bool:
    return bool(why.calls) or hasattr(why, "behavior")


class Story:
    def __init__(self, who: int) -> None:
        self.who = who
        self._minor_kinds = MINOR.union(*(plugin.events for plugin in registered() if plugin.mind))
        self._news: deque[Event] = deque(maxlen=LINES)
        self._minor: deque[Event] = deque(maxlen=LINES)
        self._world: World | None = None
        self._subscription: Subscription | None = None
        self.recalled_trace: dict[str, Any] | None = None  # of the tick on which it was selected
        self._position: tuple[int, int] | None = None

    def follow(self, session: Session) -> None:
        """Keep listening to whichever world is shown. After a jump in time, recall what led up to it."""
        if self._position != (position := (session.generation, session.timeline.jumps)):
            self._position = position
            self.close()
            self._news.clear()
            self._minor.clear()
            self.recalled_trace = None
            self._recall(session)
        self._listen(session.world)

    def _listen(self, world: World) -> None:
        if world is not self._world and self.who in world:
            self.close()
            self._world, self._subscription = world, world.watch(self.who, self._hear)

    def _recall(self, session: Session) -> None:
        now, timeline = session.world.tick, session.timeline
        tick_seconds = max(session.quickest_tick, SECONDS_AN_ENTITY * (session.world.count() + 1))
        affordable = int(min(RECALL_SECONDS / tick_seconds, MOST_TICKS_RECALLED))
        if now == timeline.first:
            return
        # A past that can't be replayed is reported to whoever goes there.
        with suppress(AnimatError):
            if affordable < LEAST_TICKS_RECALLED:
                # The path of its functions is worth a wait, if no tick is coming to show it.
                if session.running or not timeline.live or not _runs_functions(session.world.why(self.who)):
                    return
                affordable = 0
            for world in timeline.leading_up(affordable):
                self._listen(world)
                if world.tick == now and timeline.live:
                    self.recalled_trace = world.why(self.who).as_dict()["trace"]

    def _hear(self, event: Event) -> None:
        routine = event.kind == "outcome" and event.action in ROUTINE and event.status != "failed"
        (self._minor if routine or event.kind in self._minor_kinds else self._news).append(event)

    def lines(self) -> list[dict[str, Any]]:
        """Latest first."""
        events = [*(self._minor if len(self._news) < LEAST_LINES else ()), *self._news]
        events.sort(key=lambda event: event.tick)
        return [
            {"tick": each.tick, "kind": each.kind, "text": each.news} for each in events[: -LINES - 1 : -1]
        ]

    def close(self) -> None:
        if self._subscription:
            self._subscription.cancel()
        self._world = self._subscription = None
