"""Turn-based time. A tick is a round, and a turn is the phases for a group of one."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from animat.behaviors.signatures import Known
from animat.core.columns import Array
from animat.core.entities import NO_ROW, find_rows, living_row, rows_by_id
from animat.core.errors import AnimatError
from animat.core.random import Stream, key_for
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.engine.state import State
from animat.engine.tick import Moment
from animat.features.ordering.plugin import highest_first, ranking_problems
from animat.features.players.plugin import Players
from animat.features.terrain.plugin import TerrainPlugin
from animat.features.turns.driving import drive_turns, restart_changes
from animat.features.turns.spec import TurnKeys, TurnTaking, rules_of
from animat.model.commands import Command, Who
from animat.model.minds import ExternalMind
from animat.model.model import Model
from animat.model.problems import Problem, blaming, if_unknown
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

MOST_TURNS_AT_ONCE = 4096
MOST_CHANGES = 4096  # that a turn lists


class TurnOrder(Command):
    unhandled = "this world has no turns; its scenario would need `turns: {}`"

    turn_order: list[Who]


def _takers(s: State, model: Model, rules: TurnTaking) -> Array:
    """Which templates take turns. By default, agents and all that a mind thinks for."""
    named = [name for phase in model.scenario.phases if phase.mind for name in phase.who]
    listed = s.is_a[:, [model.templates[name] for name in (named if rules.who is None else rules.who)]]
    agents = [rules.who is None and (spec.kind == "agent" or spec.mind is not None) for spec in model.specs]
    return np.asarray(listed.any(axis=1) | np.array(agents, np.bool_))


class TurnsPlugin(Plugin):
    """The agent order: a circular list, whose head is the one to act next.

    The dead drop out of it, and newcomers join at its end for the next round. Both are worked out when it
    is read, so nothing has to be told of a birth or a death.
    """

    name = "turns"
    scenario_keys = TurnKeys
    command_specs = {"turn_order": TurnOrder}

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        turns = rules_of(model)
        for name in turns.who or ():
            yield from if_unknown(("turns", "who"), "template", name, model.templates)
        yield from ranking_problems(("turns", "by"), turns.by, model)

    @classmethod
    def configure(cls, s: State, model: Model) -> None:
        s.takes_turns[:] = _takers(s, model, rules_of(model))
        s.is_players[:] = [isinstance(spec.mind, ExternalMind) for spec in model.specs]

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state, self._rules = engine.state, rules_of(engine.model)
        self._state.resize(gated=1)
        self._players, self._ground, self._tick = Players.of(engine), TerrainPlugin.of(engine), engine.tick
        self._tick.play = self.play
        self._sort_phases()
        self._order: list[int] = []
        self._to_play: deque[int] = deque()
        self._until: Moment | None = None
        self._at_once = 1
        self._is_arranged = False  # an order that was given takes the place of the next shuffle
        self._state.object_traits.agent_order = lambda: [*map(engine.lookup.label, self.circle())]

    def prepare(self) -> None:
        drive_turns.prepare(self._state)

    def systems(self) -> Iterator[System]:
        if self._state.sizes["holding"] or self._state.sizes["wish_axes"]:
            self._state.resize(change_slots=MOST_CHANGES)
            yield System("turns", Stage.INDEX, kernel=restart_changes)

    def commands(self) -> Handlers:
        return {TurnOrder: lambda command: self.arrange(command.turn_order)}

    def admit_templates(self) -> None:
        """The model has gained a template, or its turns."""
        self.configure(self._state, self.engine.model)
        self.engine.phase_table.lay_out()
        self._sort_phases()

    def _sort_phases(self) -> None:
        """Those who take no turns have the same phases together, once all turns are over."""
        self._takers, phases = self._state.takes_turns, self.engine.phase_table.phases
        self._phases = [
            [phase for phase in phases if self._state.part[phase.number, kind]]
            for kind in range(len(self._takers))
        ]
        # A rule keeps its place among the scenario's phases, and runs once a round.
        rules = {at for at, each in enumerate(self.engine.model.scenario.phases) if each.rule}
        shared = [n for n, part in enumerate(self._state.part) if n in rules or part[~self._takers].any()]
        listed = len(phases) // 2 if any(phase.is_turn for phase in phases) else len(phases)
        self._shared_phases = sorted(shared, key=lambda n: n % listed)

    def start(self) -> None:
        with blaming(("turns", "order")):
            self.arrange(self._rules.order)
        if self._rules.head:
            with blaming(("turns", "head")):
                (head,), order = self._taking_turns([self._rules.head]), self.order()
            self._to_play = deque(order[order.index(head) :])

    # The order

    def order(self, *, begun: bool = False) -> list[int]:
        """The ids of the living who take turns, from the first of a round to the last."""
        s = self._state
        rows = rows_by_id(s)
        members = s.id[rows[self._takers[s.kind[rows]]]]
        if self._rules.shuffle and not (self._tick.stage or self._is_arranged):
            key = key_for(s.seed, Stream.ORDER, s.tick + (not begun), 0) % 2**64
            order = np.random.Generator(np.random.Philox(key)).permutation(members)
        else:
            kept = np.array(self._order, np.int64)
            order = np.append(kept[np.isin(kept, members)], members[~np.isin(members, kept)])
        if self._rules.by and not self._tick.stage:
            find_rows(s, rows := order.copy())
            order = order[highest_first(self.engine, rows, self._rules.by)]
        return order.tolist()

    def head(self) -> int | None:
        due = (who for who in self._to_play if living_row(self._state, who) != NO_ROW)
        return next(due, None) or next(iter(self.order()), None)

    @property
    def is_cut_short(self) -> bool:
        """Whether what is left of the round starts after its first turn."""
        return self.head() != next(iter(self.order()), None)

    def circle(self) -> list[int]:
        """Everyone once, starting at the head."""
        order, head = self.order(), self.head()
        at = order.index(head) if head else 0
        return order[at:] + order[:at]

    def waiting(self) -> int | None:
        """The head, if its turn can't be played until it has an intention."""
        head = self.head()
        return (
            head if head and (not self._tick.stage or head in self._to_play) and self._waits(head) else None
        )

    def _waits(self, who: int) -> bool:
        return self._rules.wait and self._players.awaits_intention(living_row(self._state, who))

    def arrange(self, first: Iterable[str | int]) -> None:
        """Put these first. In the middle of a round, nobody gains or loses a turn."""
        chosen = self._taking_turns(first)
        self._order, due = list(chosen | dict.fromkeys(self.order())), set(self._to_play)
        self._is_arranged |= bool(chosen) and self._rules.shuffle and not self._tick.stage
        self._to_play = deque(who for who in self._order if who in due)

    def _taking_turns(self, named: Iterable[str | int]) -> dict[int, None]:
        s, lookup = self._state, self.engine.lookup
        chosen: dict[int, None] = {}
        for row in map(lookup.living_row, named):
            if (who := int(s.id[row])) in chosen or not self._takers[s.kind[row]]:
                cause = "is in the order twice" if who in chosen else "takes no turns"
                raise AnimatError(f"{lookup.label(who)} {cause}")
            chosen[who] = None
        return chosen

    # Playing

    @contextmanager
    def until(self, moment: Moment) -> Iterator[None]:
        """Within this, a round also stops at that moment."""
        self._until = moment
        try:
            yield
        finally:
            self._until = None

    def play(self) -> None:
        """Play to the end of the round, or to a turn that has to wait."""
        engine, interceptor = self.engine, self.engine.interceptor
        if not self._tick.stage:
            engine.tick.begin()
            self._order, self._tick.stage, self._is_arranged = self.order(begun=True), 1, False
            # Only a scenario's `head` leaves anyone due before a round begins.
            self._to_play = self._to_play if self._is_anyone_due() else deque(self._order)
        elif who := self.waiting():
            name = engine.lookup.label(who)
            raise AnimatError(f"it is {name}'s turn, which waits for an intention; `wait` lets it pass")
        while self._is_anyone_due():
            if interceptor and not interceptor.may_continue():
                return
            # A game may have changed the ground, or the order, while the round stood still.
            self._ground.survey()
            if self._is_anyone_due():
                if (self._until and engine.moment >= self._until) or self._waits(self._to_play[0]):
                    return
                self._take_turns(alone=bool(self._until or (interceptor and interceptor.is_replay)))
        self._ground.survey()
        for phase in self._shared_phases:
            engine.tick.run(phase)
        self._tick.stage = 0
        engine.tick.end()

    def _is_anyone_due(self) -> bool:
        while self._to_play and living_row(self._state, self._to_play[0]) == NO_ROW:
            self._to_play.popleft()
        return bool(self._to_play)

    def _take_turns(self, *, alone: bool) -> None:
        """Play the head's turn and, unless `alone`, as many more as need no Python."""
        s, schedule, asked = self._state, self._tick.schedule, 1 if alone else self._at_once
        ids = np.fromiter(islice(self._to_play, asked), np.int64)
        try:
            outcome = schedule.drive_with(partial(drive_turns, s, ids))
            for _ in range(s.turns_passed):
                self._to_play.popleft()
            self._tick.stage += s.turns_played - bool(s.solo)
            if s.solo:
                stopped_in = s.phase
                schedule.resume(outcome)
                for phase in self._phases[s.kind[s.solo - 1]]:
                    if phase.number > stopped_in:
                        self._tick.run(phase.number)
                self._tick.stage += 1
        finally:
            s.solo = 0
        # Asking for about as many as were played keeps a round's cost in proportion to its turns.
        self._at_once = min(2 * s.turns_passed, MOST_TURNS_AT_ONCE)

    # Saving

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        order = {who: self.engine.lookup.names.get(who, f"#{who}") for who in self.order()}
        head = self.head() if self.is_cut_short else None
        scenario["turns"] = scenario["turns"] | {"order": [*order.values()], "head": head and order[head]}

    def save(self, strict: bool = True) -> dict[str, Any]:
        due = [who for who in self._to_play if living_row(self._state, who) != NO_ROW]
        saved = {"order": list(self._order), "to_play": due, "stage": self._tick.stage}
        return saved | ({"arranged": True} if self._is_arranged else {})

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any] | None) -> dict[str, Any]:
        """Those who begin to take turns join the order as newcomers do."""
        saved, has_turns = saved or {"order": [], "to_play": [], "stage": 0}, cls.name in patch.engine.plugins
        if saved["stage"] and not has_turns:
            patch.refuse("turns: it was saved in the middle of a round, so it can't do without turns")
        ids = patch.ids[patch.after.takes_turns[patch.kinds()] | ~patch.alive]
        leaving = patch.gone | {*np.setdiff1d(patch.ids, ids).tolist()}
        return saved | {
            key: [who for who in saved[key] if who not in leaving] for key in ("order", "to_play")
        }

    def restore(self, stored: dict[str, Any]) -> None:
        self._order, self._tick.stage = [*map(int, stored["order"])], int(stored["stage"])
        self._to_play, self._is_arranged = deque(map(int, stored["to_play"])), bool(stored.get("arranged"))
        is_between_rounds = self._state.tick and not self._tick.stage
        if (
            self._tick.stage < 0
            or (is_between_rounds and self._to_play)
            or not set(self._to_play) <= set(self.order())
        ):
            raise ValueError("its order of turns does not fit its agents")
