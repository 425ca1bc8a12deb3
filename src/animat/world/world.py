"""A running world."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError, UnknownName, file_errors
from animat.core.readonly import frozen, read_only
from animat.core.stopwatch import Stopwatch
from animat.engine.agenda import Appointment, Cancel, Schedule
from animat.engine.commands import PlaceAll
from animat.engine.engine import Engine
from animat.engine.journal import KINDS, Event
from animat.engine.numbers import values
from animat.model import commands as c
from animat.model.problems import Invalid
from animat.record import contents, embedding, snapshot
from animat.record.runs.replayer import Replayer
from animat.scenario.document import Origin, Source, grow_tree
from animat.scenario.references import command_problems
from animat.space.terrain import Terrain
from animat.world.arguments import text, whole_number
from animat.world.entity import Entity, Place, Who, name_or_id, plain
from animat.world.event_bus import EventBus, Subscription
from animat.world.exporting import Exporting
from animat.world.guard import Guard
from animat.world.initializing import Initializing
from animat.world.measures.measurable import Measurable
from animat.world.pickling import Pickling
from animat.world.pictures.showing import Showing
from animat.world.players import Playable
from animat.world.readiness import prepare_every_call
from animat.world.recording import Recordable
from animat.world.restarting import Restarting
from animat.world.senses import WorldSenses
from animat.world.terrain import WorldTerrain
from animat.world.why import Explanation, explain

if TYPE_CHECKING:
    import pandas as pd

Callback = Callable[[Event], object]

RELOAD = "call world.restarted(overrides), or load with overrides"
RESCHEDULE = "call world.cancel(appointment) and world.schedule(tick, ...)"
FIXES = {
    "tick": "call world.step(ticks), or seek in a replay",
    "ticks": "call world.run(ticks)",
    "seed": 'call world.restarted({"world.seed": seed})',
    "params": 'call world.restarted({"params.NAME": value}), and read them in world.settings',
    "terrain": "call world.terrain.set(layer, values)",
    "senses": "call world.senses.apply_stimulus(x, y, stimulus)",
    "positions": "call world.place(ids, positions)",
    "timeline": RESCHEDULE,
    "turns": "assign to world.turns.order",
    "names": "call world.spawn(template, name=...)",
    "players": "call entity.take_over() or entity.hand_back()",
    **dict.fromkeys(("questions", "state"), "call world.answer(question, value)"),
    **dict.fromkeys(("templates", "settings", "stimuli", "inputs"), RELOAD),
}


@read_only(f"to change the scenario, {RELOAD}", FIXES, writable=["measured"])
class World(Exporting, Initializing, Playable, Recordable, Measurable, Restarting, Showing, Pickling):
    """Made by `animat.load`. All that it returns is a copy, which later ticks leave alone."""

    terrain: Terrain

    def __init__(self, engine: Engine) -> None:
        self._engine, self._state = engine, engine.state
        self._guard, self._event_bus = Guard(), EventBus(engine)
        self._measurements = []
        self.terrain = WorldTerrain(engine, self._guard)
        self.senses = WorldSenses(engine, self._guard, self.terrain)

    # Time

    @property
    def tick(self) -> int:
        """The last finished tick."""
        return self._state.tick - self._engine.midway

    @property
    def ticks(self) -> int:
        """The tick at which the scenario says a run ends."""
        return self._engine.model.scenario.ticks

    def step(self, ticks: int = 1) -> None:
        """Advance. If a behavior or a subscriber fails, its tick is finished and then the error is raised."""
        self._advance(ticks, None)

    def _advance(self, ticks: int, until: Callable[[], bool] | None) -> None:
        guard, event_bus = self._guard, self._event_bus
        with guard.steps():
            for _ in range(whole_number("ticks", ticks, 0)):
                if until and until():
                    break
                if interceptor := self._engine.interceptor:
                    interceptor.before_tick()
                self._engine.life.refuse_unless_running()
                event_bus.before_tick()
                guard.ticking = True
                errors: list[Exception] = [*self._engine.tick()]
                guard.ticking = False
                if isinstance(interceptor, Replayer):
                    errors.clear()  # they were raised as they happened, and the run went on
                errors += event_bus.after_tick() if event_bus.subscriptions else ()
                for measurement in () if self._engine.midway else tuple(self._measurements):
                    errors += measurement._after_tick()
                if interceptor:
                    interceptor.after_tick()
                if errors:
                    raise errors[0]
                if guard.interrupted or self._engine.midway:
                    break

    def prepare(self) -> None:
        """Compile all that any later call could need. `load` does so for a world that a game drives."""
        with self._guard:
            prepare_every_call(self._engine)

    @contextmanager
    def profile(self) -> Iterator[dict[str, float]]:
        """Within this, a dict adds up the seconds that ticks spend in each stage and behavior."""
        stopwatch = Stopwatch()
        with self._guard:
            self._engine.tick.lay_out(stopwatch.timed)
        try:
            yield stopwatch.seconds
        finally:
            with self._guard:
                self._engine.tick.lay_out()

    def schedule(self, tick: int, **command: Any) -> Appointment:
        """Add a timeline entry, as in `schedule(900, who="Gray", go_to=(5, 5))`. `cancel` takes it back."""
        with self._guard:
            engine, data = (
                self._engine,
                grow_tree(plain(command, self._engine), Origin(Source("schedule"), ())),
            )
            spawned = (each.command["name"] for each in engine.agenda if "name" in each.command)
            parsed = c.parse_command(data)
            if list(command_problems(engine.model, parsed, engine.roster.ids)):
                if problems := list(command_problems(engine.model, parsed, {*engine.roster.ids, *spawned})):
                    raise Invalid(problems)
            due = whole_number("tick", tick, self._state.tick + 1)
            engine.apply(Schedule(tick=due, command=data))
            return _shown(Appointment(due, engine.agenda.issued, data))

    def cancel(self, appointment: Appointment) -> bool:
        """Take a command off the timeline, and say whether it was still on it."""
        if not isinstance(appointment, Appointment):
            raise AnimatError(f"cancel takes what schedule returned, got {appointment!r:.60}")
        with self._guard:
            if found := self._engine.agenda.has(appointment.tick, appointment.number):
                self._engine.apply(Cancel(tick=appointment.tick, number=appointment.number))
            return found

    @property
    def timeline(self) -> list[Appointment]:
        """The commands that are still to come, in order."""
        with self._guard:
            return [_shown(each) for each in self._engine.agenda]

    # Events

    def on(self, kind: str, callback: Callback | None = None) -> Subscription:
        """Hear of every event of one kind, such as "death" or "meal", after its tick."""
        if text("kind", kind) not in KINDS:
            raise UnknownName("event", kind, KINDS)
        return self._subscribe(kind, None, callback)

    def watch(self, who: Who, callback: Callback | None = None) -> Subscription:
        """Hear of all that happens to one entity and in its mind."""
        return self._subscribe(None, self[who].id, callback)

    def _subscribe(self, kind: str | None, who: int | None, callback: Callback | None) -> Subscription:
        if callback is not None and not callable(callback):
            raise AnimatError(f"a callback must be a function of one event, got {callback!r:.60}")

        def end(subscription: Subscription) -> None:
            with self._guard:
                self._event_bus.remove(subscription)

        with self._guard:
            return self._event_bus.add(Subscription(end, kind, who, callback))

    # Reading

    @property
    def size(self) -> tuple[float, float]:
        """Its width and height, in tiles."""
        return self._state.width, self._state.height

    @property
    def seed(self) -> int:
        """What all its random draws derive from."""
        return self._state.seed

    @property
    def templates(self) -> list[str]:
        """The names of the templates that entities can have, sorted."""
        return list(self._engine.model.templates)

    def __getitem__(self, who: Who) -> Entity:
        """An entity by name or id."""
        return Entity(self._engine, self._guard, self._engine.roster.id_of(name_or_id(who, self._engine)))

    def __iter__(self) -> Iterator[Entity]:
        """Those who live now, in order of id."""
        return (Entity(self._engine, self._guard, who) for who in self.ids().tolist())

    def __contains__(self, who: Who) -> bool:
        """Whether a living entity has this name or id."""
        try:
            return self[who].alive
        except AnimatError:
            return False

    def _kind(self, template: str | None) -> int | None:
        return None if template is None else self._engine.model.templates[text("template", template)]

    def count(self, template: str | None = None) -> int:
        """How many live. Here and below, a template's name also covers those that extend it."""
        s, kind = self._state, self._kind(template)
        with self._guard:
            return int(s.living.sum() if kind is None else s.living @ s.is_a[:, kind])

    def ids(self, template: str | None = None) -> Array:
        """The ids of the living, in rising order, which is the order of all the arrays below."""
        with self._guard:
            return self._state.id.take(rows_by_id(self._state, self._kind(template)))

    def positions(self, template: str | None = None) -> Array:
        """An (n, 3) array."""
        with self._guard:
            return self._state.position.take(rows_by_id(self._state, self._kind(template)), axis=0)

    def headings(self, template: str | None = None) -> Array:
        """An (n, 3) array of the unit vectors that they face along."""
        with self._guard:
            flat = self._state.heading.take(rows_by_id(self._state, self._kind(template)), axis=0)
        return np.column_stack((flat, np.zeros(len(flat))))

    def values(self, template: str | None, name: str) -> Array:
        """Any trait or need. Those that lack a number have NaN."""
        with self._guard:
            rows = rows_by_id(self._state, self._kind(template))
            return values(self._state, self._engine.roster, rows, text("name", name))

    def table(self, template: str | None = None) -> "pd.DataFrame":
        """A row for each entity, with its name, template, position, speed, needs and own traits."""
        import pandas as pd

        with self._guard:
            s, model, kind = self._state, self._engine.model, self._kind(template)
            rows = rows_by_id(s, kind)
            specs = [spec for each, spec in enumerate(model.specs) if kind is None or s.is_a[each, kind]]
            names = dict.fromkeys(name for spec in specs for name in ("speed", *spec.needs, *spec.traits))
            ids = pd.Index(s.id[rows], name="id")
            data: dict[str, Any] = {
                "name": ids.map(self._engine.roster.names),
                "template": pd.Categorical.from_codes(s.kind[rows], pd.Index(self.templates)),
                **dict(zip("xyz", s.position[rows].T, strict=True)),
            }
            for name in names:
                found = values(s, self._engine.roster, rows, name)
                data |= (
                    {name: found}
                    if found.ndim == 1
                    else {f"{name}.{a}": found[:, i] for i, a in enumerate("xyz")}
                )
        return pd.DataFrame(data, ids)

    def why(self, who: Who) -> Explanation:
        """Explain a creature that lives or died recently."""
        with self._guard:
            return explain(self._engine, self._engine.roster.row(name_or_id(who, self._engine)))

    # Changing

    def spawn(
        self,
        template: str,
        at: Place | None = None,
        *,
        name: str | None = None,
        facing: float | None = None,
        initializer: Any = None,
        **traits: Any,
    ) -> Entity:
        """Add one entity, by default at a random place. Further keywords set its traits and needs."""
        return self._spawn_one(template, traits, at=at, name=name, facing=facing, initializer=initializer)

    def scatter(
        self,
        template: str,
        count: int,
        *,
        within: tuple[Place, Place] | None = None,
        one_per_tile: bool = False,
        initializer: Any = None,
    ) -> Array:
        """Add many entities at random places, and return their ids."""
        count = whole_number("count", count, 0)
        first = self._spawn(template, initializer, count=count, within=within, one_per_tile=one_per_tile)
        return np.arange(first, first + count)

    def remove(self, who: Who) -> None:
        """Take an entity out of the world. It dies with the cause "removed"."""
        with self._guard:
            self._engine.apply(c.Remove(who=name_or_id(who, self._engine), remove=True))

    def place(self, ids: Any, positions: Any) -> None:
        """Put many entities somewhere at once. `positions` is (n, 2) or (n, 3)."""
        try:
            who, where = np.asarray(ids), np.asarray(positions, np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise AnimatError(f"place takes an array of ids and an array of positions: {error}") from None
        if who.size == where.size == 0:
            return
        if who.ndim != 1 or who.dtype.kind not in "iu" or where.shape not in ((len(who), 2), (len(who), 3)):
            raise AnimatError(
                "place takes n whole ids and (n, 2) or (n, 3) positions, "
                f"got {who.shape} of {who.dtype} and {where.shape}"
            )
        points = np.zeros((len(who), 3))
        points[:, : where.shape[1]] = where
        with self._guard:
            self._engine.apply(PlaceAll(who.astype(np.int64), points))

    # Keeping

    def digest(self) -> str:
        """A hash of the whole state."""
        with self._guard:
            return contents.digest(self._engine)

    def save(self, file: str | os.PathLike[str] | IO[bytes]) -> None:
        """Write a snapshot, from which `animat.load` carries on bit for bit."""
        with self._guard:
            self._guard.check_whole()
            if isinstance(file, str | os.PathLike):
                snapshot.save(self._engine, Path(file).expanduser())
            elif hasattr(file, "write") and not isinstance(file, io.TextIOBase):
                with file_errors("could not save"):
                    embedding.embed(self._engine, file)
            else:
                raise AnimatError(f"save takes a path or a binary file, got {file!r:.60}")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in FIXES:
                raise AttributeError(f"a world has no attribute {name}; {FIXES[name]}")
            return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return f"<World on tick {self.tick}, with {self.count():,} entities>"


def _shown(appointment: Appointment) -> Appointment:
    return appointment._replace(command=frozen(appointment.command, "an appointment's command", RESCHEDULE))
