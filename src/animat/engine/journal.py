"""Events: what the stages log, turned into objects for those who asked. It never changes the world."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from animat.behaviors.agent import VERBS, Outcome
from animat.body.actions import Limb, Reason, Status, Verb
from animat.body.death import Cause
from animat.body.food import FoodKind
from animat.body.needs import NO_NEED, Threshold
from animat.core.columns import Array
from animat.core.entities import NO_ROW, NOBODY, find_rows, row_of, rows_by_id
from animat.core.log import EventKind, LogEntry
from animat.core.readonly import frozen, read_only
from animat.engine.state import State
from animat.model.lookup import EntityLookup
from animat.registry import registered
from animat.senses.sight import sightings

# The built-in kinds of event, in the order in which those of one tick are delivered.
KINDS = (
    *("signal", "skipped", "need", "outcome", "enter", "leave", "memory", "forget"),
    *("belief", "goal", "focus", "decision", "meal", "birth", "death"),
)
PARTY = {"other": str, "other_id": int}
# What of an event's data is a plain value, which tables keep and measures can select by.
ATTRIBUTES: dict[str, dict[str, type]] = {
    "signal": {"signal": str, "value": float},
    "need": {"need": str, "threshold": str, "value": float},
    "outcome": {"action": str, "status": str, "reason": str, **PARTY},
    "goal": {"goal": str, "status": str, "priority": float},
    "focus": {"goal": str, "priority": float},
    "meal": {"need": str, "amount": float, **PARTY},
    "death": {"cause": str, **PARTY},
    **dict.fromkeys(("enter", "leave", "birth"), PARTY),
}
# The most that one entity can add to the log in one stage: outcomes, a meal, a birth and a death.
ENTRIES_EACH = 8
HANDLING = {
    Verb.PICK_UP: ("picks up", "pick up"),
    Verb.PUT_DOWN: ("puts down", "put down"),
    Verb.GIVE: ("hands over", "hand over"),
}
# By the quality that a need seeks, how a thing is used to meet it: what it does, would do, and is doing.
USING = {
    "drinkable": ("drinks from", "drink from", "drinking from"),
    "restful": ("rests at", "rest at", "resting at"),
}
EATING, CATCHING = ("eats", "eat", "its meal of"), ("eats", "catch", "its meal of")
# A pursuit that is taken up again within this many ticks of catching up is the same one to a story.
SAME_PURSUIT_TICKS = 20
TOO_LATE = "the event is over; change the world instead, as with world[event.id].set(name, value)"


@read_only(TOO_LATE)
@dataclass(frozen=True)
class Event:
    """Something that happened on a tick. What is in `data` can also be read as attributes."""

    tick: int
    kind: str
    id: int | None
    name: str | None
    template: str | None
    text: str
    data: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self)["data"] = frozen(self.data, "an event's data", TOO_LATE, deep=False)

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["data"][name]
        except KeyError:
            raise AttributeError(name) from None

    @property
    def news(self) -> str:
        """The text as a game would tell it, in which a creature's signal speaks for itself."""
        if self.kind != "signal" or self.id is None:
            return self.text
        name, value = self.data["signal"], self.data["value"]
        told = _filled(name, value)
        return f"{name} ({value:g})" if told == name and isinstance(value, int | float) and value else told

    def __str__(self) -> str:
        return f"tick {self.tick}: {self.name or 'the world'} {self.text}"


def _filled(words: str, value: Any) -> str:
    """A signal's name may have a place for its value."""
    return (
        words.replace("{}", f"{value:g}" if isinstance(value, float) else str(value))
        if "{}" in words
        else words
    )


def event_kinds() -> dict[str, Mapping[str, type]]:
    """The attributes of every kind of event, plugins' included."""
    added = {kind: types for plugin in registered() for kind, types in plugin.events.items()}
    return {kind: ATTRIBUTES.get(kind, {}) for kind in KINDS} | added


def mind_event_kinds() -> frozenset[str]:
    """The kinds that minds' plugins declare."""
    return frozenset(kind for plugin in registered() if plugin.mind for kind in plugin.events)


def _rank(event: Event, of_minds: frozenset[str]) -> float:
    """An interruption follows the decision that caused it, and minds' own events follow beliefs."""
    if event.kind == "outcome" and event.data["status"] == "interrupted":
        return KINDS.index("decision") + 0.5
    if event.kind in KINDS:
        return KINDS.index(event.kind)
    return KINDS.index("belief") + 0.5 if event.kind in of_minds else len(KINDS)


def describe_death(lookup: EntityLookup, cause: int, killer: int) -> tuple[str, str]:
    """The cause as a word, and as a phrase."""
    by = f" by {lookup.label(killer)}" if killer != NOBODY else ""
    if cause >= Cause.NEED:
        need = lookup.model.needs.order[cause - Cause.NEED]
        return need, f"with {need} at 0"
    phrases = {Cause.REMOVED: "by removal", Cause.EATEN: f"eaten{by}", Cause.OLD_AGE: "of old age"}
    return Cause(cause).word, phrases.get(Cause(cause), f"killed{by}" if by else "of its own behavior")


class Journal:
    def __init__(self, state: State, lookup: EntityLookup, outcome_of: Callable[[int, int], Outcome]) -> None:
        self._state, self._lookup, self._outcome_of = state, lookup, outcome_of
        self._events: list[Event] = []
        self._kinds: frozenset[str] = frozenset()
        self._watched: frozenset[int] = frozenset()
        self._in_sight: set[tuple[int, int]] = set()
        self._taps: dict[Callable[[Array, Array], None], int] = {}
        # Each takes the row of one who has ended a walk, and may have better words than "has arrived".
        self.arrivals: list[Callable[[int], str | None]] = []
        self.follows_sight, self._of_minds = False, mind_event_kinds()

    def listen(self, kinds: frozenset[str], watched: frozenset[int]) -> None:
        """Keep the events of these kinds, and all the events of these ids."""
        s, sighted = self._state, self._observers()
        self._kinds, self._watched = kinds, watched
        tapped = set(self._taps.values())
        s.listening = sum(1 << each for each in EventKind if watched or each.word in kinds or each in tapped)
        self.follows_sight = bool(watched or kinds & {"enter", "leave"})
        self.fit_log()
        # What a newly followed creature already sees is no news, unless it has yet to look.
        observers = self._observers()
        following = set(s.id[observers].tolist())
        self._in_sight = {pair for pair in self._in_sight if pair[0] in following}
        fresh = np.setdiff1d(observers, sighted)
        self._in_sight |= self._pairs(fresh[s.born[fresh] < s.tick])

    @staticmethod
    def logs(kind: str) -> bool:
        return kind.upper() in EventKind.__members__

    def tap(self, kind: str, take: Callable[[Array, Array], None]) -> Callable[[], None]:
        """Hand over the raw log, with a mask for one kind, until the returned function is called."""

        def close() -> None:
            self._taps.pop(take, None)
            self.listen(self._kinds, self._watched)

        self._taps[take] = EventKind[kind.upper()].value
        self.listen(self._kinds, self._watched)
        return close

    def fit_log(self) -> None:
        s = self._state
        if s.listening:
            s.grow(log_entries=s.sizes["entities"] * (ENTRIES_EACH + len(Threshold) * s.sizes["needs"]))

    def add(self, kind: str, row: int | None, text: str, data: dict[str, Any]) -> None:
        s = self._state
        if kind == "signal":
            text = _filled(text, data["value"])
        if row is None:
            if kind in self._kinds:
                self._events.append(Event(s.tick, kind, None, None, None, text, data))
        elif kind in self._kinds or s.id[row] in self._watched:
            who, template = int(s.id[row]), self._lookup.model.templates.order[s.kind[row]]
            self._events.append(
                Event(s.tick, kind, who, self._lookup.label(who, s.kind[row]), template, text, data)
            )

    def concerned(self, kind: str, rows: Array) -> Array:
        """Those of these rows whose events of a kind anyone wants."""
        if kind in self._kinds:
            return rows
        return rows[np.isin(self._state.id[rows], list(self._watched))] if self._watched else rows[:0]

    def signal(self, row: int, name: str, value: float) -> None:
        self.add("signal", row, f"signals {name}", {"signal": name, "value": value})

    def collect(self) -> None:
        """Empty the compiled log, which must be done after every stage that writes to it."""
        s = self._state
        if s.logged:
            entries = s.arrays["log"][: s.logged]
            for take, what in self._taps.items():
                take(entries, entries["what"] == what)
            if not (self._kinds or self._watched):
                s.logged = 0
                return
            wanted = np.array([each.word in self._kinds for each in EventKind])[entries["what"]]
            if self._watched:
                wanted |= np.isin(s.id[entries["row"]], list(self._watched))
            for at in np.flatnonzero(wanted):
                entry = s.log[at]
                self.add(EventKind(entry.what).word, entry.row, *self.describe(entry))
            s.logged = 0

    def note_sight(self) -> None:
        s, now = self._state, self._pairs(self._observers())
        for kind, pairs in (("enter", now - self._in_sight), ("leave", self._in_sight - now)):
            ids = np.array(sorted(pairs), np.int64).reshape(-1, 2)
            rows = ids[:, 0].copy()
            find_rows(s, rows)
            for row, other in zip(rows.tolist(), ids[:, 1].tolist(), strict=True):
                if row >= 0 and s.alive[row]:
                    label = self._lookup.label(other)
                    text = f"sees {label}" if kind == "enter" else f"loses sight of {label}"
                    self.add(kind, row, text, {"other": label, "other_id": other})
        self._in_sight = now

    def drain(self) -> Iterator[Event]:
        events, self._events = self._events, []
        return iter(sorted(events, key=lambda each: (each.tick, _rank(each, self._of_minds), each.id or 0)))

    def _observers(self) -> Array:
        s = self._state
        if self._kinds & {"enter", "leave"}:
            return rows_by_id(s)
        rows = np.array(sorted(self._watched), np.int64)
        if not len(rows):
            return rows
        find_rows(s, rows)
        return rows[(rows >= 0) & s.alive[rows]]

    def _pairs(self, rows: Array) -> set[tuple[int, int]]:
        if not len(rows):
            return set()
        observers, seen = sightings(self._state, rows)
        return set(zip(observers.tolist(), seen.tolist(), strict=True))

    def describe(self, entry: LogEntry) -> tuple[str, dict[str, Any]]:
        model, amount, (first, second, third) = self._lookup.model, float(entry.amount), entry.codes.tolist()
        other = None if entry.other == NOBODY else self._lookup.label(int(entry.other))
        party = {"other": other, "other_id": int(entry.other) or None}
        match EventKind(entry.what):
            case EventKind.NEED:
                need, threshold = model.needs.order[first], Threshold(second).word
                reached = {"trigger": "reaches its trigger", "critical": "is critical", "empty": "runs out"}
                return f"feels that {need} {reached[threshold]} ({amount:.2f})", {
                    "need": need,
                    "threshold": threshold,
                    "value": amount,
                }
            case EventKind.OUTCOME:
                action, status, reason = (
                    VERBS[first],
                    Status(second).word,
                    Reason(third).word if third else None,
                )
                if first == Verb.DO:
                    named = self._outcome_of(entry.row, Limb.CUSTOM)
                    action, reason = named.action, reason and named.reason
                text = self._outcome_text(entry, action, other, reason)
                return text, {"action": action, "status": status, "reason": reason, **party}
            case EventKind.MEAL:
                met = None if first == NO_NEED else model.needs.order[first]
                verb = self._words_for(entry.row, first)[0]
                return f"{verb} {other}{f': {met} {amount:+.2f}' if met else ''}", {
                    "need": met,
                    "amount": amount,
                    **party,
                }
            case EventKind.BIRTH:
                return f"is born to {other}" if entry.other else "is spawned", party
            case EventKind.DEATH:
                cause, phrase = describe_death(self._lookup, first, int(entry.other))
                return f"dies, {phrase}", {"cause": cause, **party}

    def _outcome_text(self, entry: LogEntry, action: str, other: str | None, reason: str | None) -> str:
        verb, status, _ = entry.codes.tolist()
        if verb == Verb.GO_TO and status == Status.DONE:
            return next(filter(None, (words(entry.row) for words in self.arrivals)), "has arrived")
        if verb >= Verb.DO or verb in (Verb.MOVE, Verb.STOP):
            attempt = " ".join(filter(None, [action.replace("_", " "), other]))
            return (
                f"manages to {attempt}"
                if status == Status.DONE
                else f"fails to {attempt}: {reason or 'interrupted'}"
            )
        cause = f": {reason}" if reason else ""
        if verb in HANDLING:
            does, do = HANDLING[verb]
            whither = self._recipient(entry) if verb == Verb.GIVE else ""
            failure = f"fails to {do} {other or 'anything'}{whither}{cause or ': interrupted'}"
            return f"{does} {other}{whither}" if status == Status.DONE else failure
        if verb == Verb.EAT:
            return self._use_text(entry, other) + cause
        if verb == Verb.FOLLOW and status == Status.DONE:
            return f"catches up with {other}"
        doing = {Verb.GO_TO: "walk", Verb.FOLLOW: f"pursuit of {other}"}
        ending = {Status.DONE: "finishes", Status.FAILED: "fails in", Status.INTERRUPTED: "breaks off"}
        return f"{ending[status]} its {doing.get(verb, 'wait')}{cause}"

    def _recipient(self, entry: LogEntry) -> str:
        s, intent = self._state, self._state.intent_hands[entry.row, 0]
        is_current = intent.verb == Verb.GIVE and intent.thing == entry.other
        thing = row_of(s, int(entry.other))
        done = entry.codes[1] == Status.DONE and thing != NO_ROW
        into = intent.into if is_current else s.holder[thing, 0] if done else NOBODY
        return f" to {self._lookup.label(int(into))}" if into != NOBODY else ""

    def _words_for(self, row: int, need: int) -> tuple[str, str, str]:
        if need in (NO_NEED, self._state.sustenance):
            return EATING
        model = self._lookup.model
        name = model.needs.order[need]
        said = model.specs[self._state.kind[row]].needs.get(name)
        return USING.get(model.sought(name, said) if said else name, ("uses", "use", "using"))

    def _use_text(self, entry: LogEntry, other: str | None) -> str:
        """How the action `eat` ended, which is also that of drinking, resting and hunting."""
        s, status = self._state, entry.codes[1]
        thing = row_of(s, int(entry.other))
        is_prey = thing != NO_ROW and s.food_kind[s.kind[thing]] == FoodKind.PREY
        need = NO_NEED if thing == NO_ROW else s.relieves[s.kind[thing]]
        _, do, doing = CATCHING if is_prey else self._words_for(entry.row, need)
        if status == Status.INTERRUPTED:
            return f"breaks off its chase of {other}" if is_prey else f"no longer means to {do} {other}"
        return f"finishes {doing} {other}" if status == Status.DONE else f"fails to {do} {other}"
