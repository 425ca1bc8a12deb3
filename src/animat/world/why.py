"""The answer to `world.why`."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from textwrap import indent
from typing import Any

import numpy as np

from animat.behaviors.agent import VERBS
from animat.behaviors.delegation import Delegating
from animat.behaviors.mind import Reasons
from animat.body.actions import Pursuit, Verb
from animat.body.needs import need_value
from animat.core.readonly import frozen, read_only
from animat.core.vec import Vec, read
from animat.engine.engine import Engine
from animat.engine.journal import describe_death
from animat.features.players.plugin import Players
from animat.features.tracing.plugin import Tracing
from animat.features.tracing.reports import ActingCall, Trace
from animat.senses.views import Sensation, sensations_of
from animat.space.walking import waypoints

# Takes an id and a tick, and plays that tick again to trace that creature.
Retrace = Callable[[int, int], Trace | None]


@read_only("it is a report; change the entity, with set, place or an order")
@dataclass(frozen=True)
class Explanation:
    """Why a creature does what it does. Print it, read its fields, or take `as_dict()`.

    `minds` has an account from each mind that thinks for it, and `features` those of other plugins. Their
    fields, such as a mind's `goals`, `focus` and `decision`, can be read from the explanation itself.
    `resting` has the last accounts of nested minds that don't have the creature now.
    `calls` are those in its functions that made it act. `trace` is their path, if it is watched or replayed.
    """

    name: str
    template: str
    tick: int
    position: Vec
    needs: dict[str, float]
    action: str | None
    death: str | None
    minds: list[Reasons]
    resting: list[Reasons]
    sensations: list[Sensation]
    questions: list[str]  # the ids of those that it waits for
    features: list[Any]
    calls: list[ActingCall]
    trace: Trace | None

    def __getattr__(self, name: str) -> Any:
        for mind in () if name.startswith("_") else (*self.minds, *self.features, *self.resting):
            if hasattr(mind, name):
                return getattr(mind, name)
        raise AttributeError(name)

    def as_dict(self) -> dict[str, Any]:
        """The same as plain data, ready for JSON."""
        return plain_data(self)

    def __str__(self) -> str:
        needs = "".join(f", {name} {value:.2f}" for name, value in self.needs.items())
        lines = [f"{self.name} ({self.template}) on tick {self.tick}: at {self.position}{needs}."]
        lines += [f"It died {self.death}. At the end:"] if self.death else []
        lines += [f"It {sensation}." for sensation in self.sensations]
        lines += [f"It waits for an answer to {question}." for question in self.questions]
        lines += map(str, self.features)
        lines += [f"It is {self.action}."] if self.action else []
        lines += map(str, self.minds) if self.minds else ["It has no mind."]
        lines += [f"A mind within it rests. As it last was:\n{indent(str(it), '  ')}" for it in self.resting]
        return "\n".join([*lines, *map(str, filter(None, [*self.calls, self.trace]))])

    __repr__ = __str__


def plain_data(value: Any) -> Any:
    """Dataclasses as dicts and vectors as lists, all the way down."""
    if isinstance(value, list | tuple | Vec):
        return [plain_data(each) for each in value]
    if isinstance(value, np.generic | np.ndarray):  # as a plugin reads from its columns
        return value.tolist()
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    return {key: plain_data(each) for key, each in value.items()} if isinstance(value, dict) else value


def _action(engine: Engine, row: int) -> str | None:
    s = engine.state
    if s.verb[row] == Verb.NOTHING:
        return None
    doing = {
        "go_to": f"going to {read(s.destination, row)}",
        "follow": f"following {engine.lookup.label(s.target[row])}",
        "eat": f"going for {engine.lookup.label(s.target[row])}",
    }.get(VERBS[s.verb[row]], "waiting")
    if s.pursuit[row] == Pursuit.OUT_OF_SIGHT:
        doing += f" to where it was last seen, at {read(s.destination, row)}"
    if doing != "waiting" and (turns := waypoints(s, row)):
        doing += f" by way of {', '.join(map(str, turns))}"
    return f"{doing}, as ordered" if s.ordered[row] else doing


def _trace(engine: Engine, row: int, retrace: Retrace | None) -> Trace | None:
    s, tracer = engine.state, Tracing.of(engine).tracer
    who, tick = int(s.id[row]), engine.moment.tick if s.alive[row] else int(s.died[row])
    thinks = engine.phase_table.minds_of[s.kind[row]]
    is_missed = thinks and tracer.functions and not tracer.covers(who, tick)
    trace = retrace(who, tick) if retrace and is_missed else tracer.trace(who)
    # While its mind has a goal, an older path is that of an idle behavior, which explains nothing now.
    return None if trace and trace.tick < tick and s.has_long_actions and s.occupied[row] else trace


def explain(engine: Engine, row: int, retrace: Retrace | None = None) -> Explanation:
    s, kind = engine.state, engine.state.kind[row]
    players = Players.of(engine)
    minds = [] if players.is_taken(row) else engine.phase_table.minds_of[kind]
    resting = [inner for mind in minds if isinstance(mind, Delegating) for inner in mind.resting(row)]
    accounts = [mind.explain(row) for mind in minds if mind not in resting]
    death = None
    if not s.alive[row]:
        death = f"on tick {s.died[row]}, {describe_death(engine.lookup, s.cause[row], s.killer[row])[1]}"
    label = engine.lookup.label(s.id[row])
    needs = {
        name: need_value(s, row, need) for name, need in engine.model.needs.items() if s.has_need[kind, need]
    }
    return Explanation(
        label,
        engine.model.templates.order[kind],
        s.tick,
        read(s.position, row),
        frozen(needs, "needs", "call entity.set(name, value)"),
        _action(engine, row),
        death,
        [players.account(row)] if players.is_taken(row) else accounts,
        [mind.explain(row) for mind in minds if mind in resting],
        sensations_of(s, engine.lookup, row),
        [f"{label}.{slot}" for slot in sorted(s.object_traits.asked.get(s.id[row], ())) if s.alive[row]],
        [part for plugin in engine.plugins.values() if (part := plugin.explain(row)) is not None],
        Tracing.of(engine).calls(row),
        _trace(engine, row, retrace),
    )
