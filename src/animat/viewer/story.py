"""What has lately happened to one creature."""

import re
from collections import Counter, deque
from contextlib import suppress
from functools import partial
from typing import Any

from animat import AnimatError, Event, Subscription, World
from animat.plugins import registered
from animat.viewer.session import Session

LINES = 30
# These and minds' own kinds tend to recur. Once one has, it is shown only if there are few other events.
FREQUENT = frozenset({"enter", "leave", "memory", "forget"})
ROUTINE = frozenset({"go_to", "move", "step", "stop", "wait"})
LEAST_LINES = 5
# One of these kinds replaces its twin among the last few lines.
LOOPING, ECHO_LINES = frozenset({"goal", "focus", "decision"}), 4
# The ticks before a creature was selected are replayed for its story, as far as that is quick.
LEAST_TICKS_RECALLED, MOST_TICKS_RECALLED = 20, 300
MOST_HEARD = 2000
RECALL_SECONDS, SECONDS_AN_ENTITY = 0.2, 3e-7
# A trace takes a copy of the whole world, so while ticks are overdue only one in this many has it.
TICKS_BETWEEN_TRACES = 32


def _runs_functions(why: Any) -> bool:
    return bool(why.calls) or hasattr(why, "behavior")


def _is_worth_tracing(session: Session, world: World) -> bool:
    """In the past it always is, since `why` would otherwise play the tick a second time."""
    is_hurried = session.busy and session.running and session.timeline.live and world.tick + 1 != session.goal
    return not is_hurried or world.tick % TICKS_BETWEEN_TRACES == 0


def _topic(event: Event) -> str:
    """What events that are alike have in common: their first clause, without its numbers."""
    return re.sub(r"[-\d.]+|[,:(].*", "", event.text)


class Lines:
    """The events that are worth telling. What happens often makes way for what happens seldom."""

    def __init__(self) -> None:
        self._frequent = FREQUENT.union(*(plugin.events for plugin in registered() if plugin.mind))
        self._news: list[tuple[str, Event]] = []
        self._minor: deque[Event] = deque(maxlen=LINES)
        self._heard: set[str] = set()

    def add(self, event: Event, walk: str) -> None:
        topic = _topic(event)
        if event.kind == "outcome" and event.action in {*ROUTINE, walk} and event.status != "failed":
            self._minor.append(event)
        elif event.kind in self._frequent and topic in self._heard:
            self._minor += [*(each for other, each in self._news if other == topic), event]
            self._news = [line for line in self._news if line[0] != topic]
        else:
            self._heard.add(topic)
            self._drop_echo(event)
            self._news.append((topic, event))
        if len(self._news) > LINES:
            # The latest half stays whole, so that it reads as a story.
            older, counts = self._news[: LINES // 2], Counter(each for each, _ in self._news)
            del self._news[max(range(len(older)), key=lambda at: counts[older[at][0]])]

    def _drop_echo(self, event: Event) -> None:
        """A mind that goes round and round says each thing once."""
        if event.kind in LOOPING:
            self._news[-ECHO_LINES:] = [it for it in self._news[-ECHO_LINES:] if it[1].text != event.text]

    def latest_first(self) -> list[dict[str, Any]]:
        news = [event for _, event in self._news]
        minor = [*self._minor][len(news) - LINES :] if len(news) < LEAST_LINES else []
        events = sorted([*minor, *news], key=lambda event: event.tick)
        return [{"tick": each.tick, "kind": each.kind, "text": each.news} for each in reversed(events)]


class Story:
    def __init__(self, who: int) -> None:
        self.who = who
        self._lines = Lines()
        self._heard: deque[Event] = deque(maxlen=MOST_HEARD)
        self._rewindable = range(0)  # the ticks whose story can be told from what it has heard
        self._world: World | None = None
        self._is_past = False  # that world is a replay's
        self._subscription: Subscription | None = None
        self.recalled_trace: dict[str, Any] | None = None  # of the tick on which it was selected
        self._position: tuple[int, int] | None = None

    def follow(self, session: Session) -> None:
        """Keep listening to whichever world is shown. After a jump in time, recall what led up to it."""
        now, start = session.world.tick, self._rewindable.start
        if self._position != (position := (session.runs, session.timeline.jumps)):
            is_same_run = self._position is not None and self._position[0] == session.runs
            rewinds = is_same_run and now in self._rewindable and not session.timeline.live
            kept = [event for event in self._heard if rewinds and event.tick <= now]
            self.close()
            self._position, self._lines, self.recalled_trace = position, Lines(), None
            self._heard.clear()
            for event in kept:
                self._hear(event, session.world.walk)
            if not rewinds:
                start = self._recall(session)
        if len(self._heard) == MOST_HEARD:
            start = max(start, self._heard[0].tick + LEAST_TICKS_RECALLED)
        self._rewindable = range(min(start, now - 1), now + 1)  # a step back must be quick
        self._listen(session, session.world, is_past=not session.timeline.live)

    def _hear(self, event: Event, walk: str) -> None:
        self._heard.append(event)
        self._lines.add(event, walk)

    def _listen(self, session: Session, world: World, *, is_past: bool) -> None:
        if world is self._world:
            return
        # A replay opens a snapshot in place of playing the tick before it, whose events would be lost.
        if self._world and self._is_past and self._world.tick + 1 == world.tick:
            with suppress(AnimatError):
                self._world.step()
        if self.who in world:
            self._is_past = is_past
            self.close()
            hear, trace = (
                partial(self._hear, walk=world.walk),
                partial(_is_worth_tracing, session, world),
            )
            self._world, self._subscription = world, world.watch(self.who, hear, trace=trace)

    def _recall(self, session: Session) -> int:
        """Returns the earliest tick that has enough of a story before it."""
        now, timeline = session.world.tick, session.timeline
        tick_seconds = max(session.quickest_tick, SECONDS_AN_ENTITY * (session.world.count() + 1))
        affordable = int(min(RECALL_SECONDS / tick_seconds, MOST_TICKS_RECALLED))
        if now == timeline.first:
            return now
        # A past that can't be replayed is reported to whoever goes there.
        with suppress(AnimatError):
            if affordable < LEAST_TICKS_RECALLED:
                # The path of its functions is worth a wait, if no tick is coming to show it.
                if session.running or not timeline.live or not _runs_functions(session.world.why(self.who)):
                    return now
                affordable = 0
            for world in timeline.leading_up(affordable):
                self._listen(session, world, is_past=True)
                if world.tick == now and timeline.live:
                    self.recalled_trace = world.why(self.who).as_dict()["trace"]
        return now - affordable // 2

    def lines(self) -> list[dict[str, Any]]:
        return self._lines.latest_first()

    def close(self) -> None:
        if self._subscription:
            self._subscription.cancel()
        self._world = self._subscription = None
