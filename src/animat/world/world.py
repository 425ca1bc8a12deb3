"""`World`: the public face of an engine. Its methods take the guard and delegate."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any, Self

import numpy as np

from animat.behaviors.functions import Behavior, Behaviors
from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError, UnknownName
from animat.core.readonly import frozen, read_only
from animat.core.stopwatch import Stopwatch
from animat.engine.engine import Engine
from animat.engine.journal import event_kinds
from animat.engine.numbers import values
from animat.engine.timeline import Appointment
from animat.features.physics.plugin import courses
from animat.features.players.plugin import Players
from animat.features.questions.plugin import Answer, Questions
from animat.features.questions.question import Question
from animat.features.spawning.plugin import Spawning
from animat.features.turns.plugin import TurnsPlugin
from animat.features.turns.system import SYSTEM
from animat.model import commands as c
from animat.model.data import encode
from animat.model.problems import validate
from animat.model.starts.initializers import InitializerSpec, Stage, named
from animat.model.stimulus import Stimulus
from animat.record.digest import digest
from animat.record.restoring import fork
from animat.record.snapshot import reading
from animat.space.terrain import Terrain
from animat.world import bulk, exporting, graphs, labels, patching, pickling, restarting, timeline
from animat.world.arguments import name_or_id, plain, text, whole_number
from animat.world.doors import Doors
from animat.world.entity import Entity, Place, Who
from animat.world.event_bus import Callback, Subscription, Wanted
from animat.world.globals import WorldGlobals
from animat.world.initializing import Initializer, spelled
from animat.world.measures.measurement import Measurement
from animat.world.measures.request import Columns, Stop, Tables, measure_request
from animat.world.params import WorldParams
from animat.world.pictures.film import PictureWriter
from animat.world.pictures.scenery import Scenery
from animat.world.players import AgentOrder, Courses, intend_all
from animat.world.readiness import is_driven_by_a_game, prepare_every_call
from animat.world.recording import Recording, record
from animat.world.runner import NO_DRAWS, Runner
from animat.world.senses import WorldSenses
from animat.world.terrain import WorldTerrain
from animat.world.why import Explanation, explain

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from PIL.Image import Image


RELOAD = "call world.restarted(overrides), or load with overrides"
FIXES = {
    "tick": "call world.step(ticks), or seek in a replay",
    "ticks": "call world.run(ticks)",
    "seed": 'call world.restarted({"world.seed": seed})',
    "globals": 'assign to world.globals["name"]',
    "params": 'assign to world.params["name"]',
    "rng": 'call world.restarted({"world.seed": seed})',
    "terrain": "call world.terrain.set(layer, values)",
    "doors": "call world.doors.open(which) or world.doors.shut(which)",
    "senses": "call world.senses.apply_stimulus(x, y, stimulus)",
    "positions": "call world.place(ids, positions)",
    "timeline": timeline.RESCHEDULE,
    "turns": "assign to world.turns.order",
    "names": "call world.spawn(template, name=...)",
    "players": "call entity.take_over() or entity.hand_back()",
    **dict.fromkeys(("questions", "state"), "call world.answer(question, value)"),
    **dict.fromkeys(("templates", "spawnable", "settings", "setting_labels", "stimuli", "inputs"), RELOAD),
}


@read_only(f"to change the scenario, {RELOAD}", FIXES, writable=["measured"])
class World:
    """Made by `animat.load`. All that it returns is a copy, which later ticks leave alone."""

    terrain: Terrain
    doors: Doors
    senses: WorldSenses
    measured: Measurement | None = None  # of the last `run`

    def __init__(self, engine: Engine) -> None:
        self._runner = Runner(engine, self)
        self._engine, self._state, self._guard = engine, engine.state, self._runner.guard
        self._recording: Recording[World] | None = None
        self._loader: restarting.Loader | None = None
        self.terrain = WorldTerrain(engine, self._guard)
        self.doors = Doors(engine, self._guard)
        self.senses = WorldSenses(engine, self._guard, self.terrain)

    # Time

    @property
    def tick(self) -> int:
        """The last finished tick."""
        return self._runner.tick

    @property
    def ticks(self) -> int:
        """The tick at which the scenario says a run ends."""
        return self._engine.model.scenario.ticks

    def step(self, ticks: int = 1) -> None:
        """Advance. If a behavior or a subscriber fails, its tick is finished and then the error is raised."""
        self._runner.advance(ticks)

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
            return timeline.schedule(self._engine, tick, command)

    def cancel(self, appointment: Appointment) -> bool:
        """Take a command off the timeline, and say whether it was still on it."""
        with self._guard:
            return timeline.cancel(self._engine, appointment)

    @property
    def timeline(self) -> list[Appointment]:
        """The commands that are still to come, in order."""
        with self._guard:
            return [timeline.shown(each) for each in self._engine.timeline]

    # Events

    def on(self, kind: str, callback: Callback | None = None) -> Subscription:
        """Hear of every event of one kind, such as "death" or "meal", after its tick."""
        if text("kind", kind) not in event_kinds():
            raise UnknownName("event", kind, event_kinds())
        return self._runner.events.subscribe(kind, None, callback)

    def watch(self, who: Who, callback: Callback | None = None, *, trace: Wanted = True) -> Subscription:
        """Hear of all that happens to one entity and in its mind.

        `trace` says whether to keep its functions' path for `why`. A function is asked before each tick.
        """
        return self._runner.events.subscribe(None, self[who].id, callback, trace)

    # Reading

    @property
    def size(self) -> tuple[float, float]:
        """Its width and height, in tiles, as ints if whole. A world with no space is drawn in 100 by 100."""
        s = self._state
        width, height = (int(side) if side.is_integer() else side for side in (s.width, s.height))
        return width, height

    @property
    def seed(self) -> int:
        """What all its random draws derive from."""
        return self._state.seed

    @property
    def rng(self) -> np.random.Generator:
        """A generator for your own draws. It follows from the seed, and is saved and replayed."""
        with self._guard:
            if self._engine.refusal:
                raise AnimatError(NO_DRAWS)
            return self._runner.rng.generator

    @property
    def globals(self) -> WorldGlobals:
        """The scenario's globals by name, which can be assigned to: `world.globals["price"] = 2`."""
        return WorldGlobals(self._engine, self._guard)

    @property
    def params(self) -> WorldParams:
        """The scenario's params by name, which can be assigned to: `world.params["rate"] = 2`."""
        return WorldParams(self._engine, self._guard)

    @property
    def templates(self) -> list[str]:
        """The names of the templates that entities can have, sorted."""
        return list(self._engine.model.templates)

    @property
    def spawnable(self) -> list[str]:
        """The templates that `spawn` takes with no further values."""
        with self._guard:
            return [name for name in self.templates if Spawning.of(self._engine).accepts(name)]

    @property
    def wraps(self) -> bool:
        """Whether the world is a torus."""
        return self._engine.model.scenario.world.wrap

    @property
    def has_space(self) -> bool:
        """Whether its scenario gives it a size or a map."""
        return self._engine.model.scenario.world.has_space

    @property
    def tick_seconds(self) -> float:
        """The simulated time of one tick."""
        return self._engine.model.scenario.world.tick_seconds

    @property
    def names(self) -> dict[str, int]:
        """The id of each who has been given a name, living or dead."""
        with self._guard:
            return dict(self._engine.lookup.ids)

    @property
    def stimuli(self) -> dict[str, Stimulus]:
        """The sounds, scents and pheromones that the scenario declares, each at an intensity of 1."""
        return {name: each.stimulus(name, 1) for name, each in self._engine.model.scenario.stimuli.items()}

    @property
    def inputs(self) -> dict[str, list[str]]:
        """For each template whose mind has input sensors, the names that they read."""
        templates = self._engine.model.scenario.templates
        read = {
            name: next((m.buttons for m in spec.minds if m.buttons), []) for name, spec in templates.items()
        }
        return {name: keys for name, keys in read.items() if keys}

    @property
    def walk(self) -> str:
        """The action of one direction that the arrow keys stand for in a world of turns."""
        return self._engine.model.scenario.play.walk or "step"

    @property
    def goal(self) -> str:
        """What the scenario tells players to do, if anything."""
        return self._engine.model.scenario.play.goal

    def __getitem__(self, who: Who) -> Entity:
        """An entity by name or id."""
        engine = self._engine
        return Entity(engine, self._guard, engine.lookup.id_of(name_or_id(who, engine)))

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

    def _rows(self, template: str | None) -> Array:
        return rows_by_id(self._state, self._kind(template))

    def count(self, template: str | None = None) -> int:
        """How many live. Here and below, a template's name also covers those that extend it."""
        s, kind = self._state, self._kind(template)
        with self._guard:
            return int(s.living.sum() if kind is None else s.living @ s.is_a[:, kind])

    def ids(self, template: str | None = None) -> Array:
        """The ids of the living, in rising order, which is the order of all the arrays below."""
        with self._guard:
            return self._state.id.take(self._rows(template))

    def positions(self, template: str | None = None) -> Array:
        """An (n, 3) array."""
        with self._guard:
            return self._state.position.take(self._rows(template), axis=0)

    def headings(self, template: str | None = None) -> Array:
        """An (n, 3) array of the unit vectors that they face along."""
        with self._guard:
            flat = self._state.heading.take(self._rows(template), axis=0)
        return np.column_stack((flat, np.zeros(len(flat))))

    def values(self, template: str | None, name: str) -> Array:
        """Any trait or need. Those that lack a number have NaN."""
        with self._guard:
            return values(self._state, self._engine.lookup, self._rows(template), text("name", name))

    def table(self, template: str | None = None) -> "pd.DataFrame":
        """A row for each entity, with its name, template, position, speed, needs and own traits."""
        with self._guard:
            return bulk.table(self._engine, self._kind(template))

    def why(self, who: Who) -> Explanation:
        """Explain a creature that lives or died recently."""
        with self._guard:
            row = self._engine.lookup.row(name_or_id(who, self._engine))
            return explain(self._engine, row, self._runner.retrace)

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
        return self._spawn_one(template, traits, initializer, {"at": at, "name": name, "facing": facing})

    def create(
        self,
        template: str,
        at: Place | None = None,
        *,
        name: str | None = None,
        facing: float | None = None,
        **traits: Any,
    ) -> Entity:
        """Like `spawn`, but traits may be left without a value, for `set` or an initializer to give."""
        fields = {"at": at, "name": name, "facing": facing, "state": "creation"}
        return self._spawn_one(template, traits, None, fields)

    def _spawn_one(
        self, template: str, traits: dict[str, Any], initializer: Any, fields: dict[str, Any]
    ) -> Entity:
        engine = self._engine
        if traits:
            fields["traits"] = {name: encode(value) for name, value in plain(traits, engine).items()}
        return Entity(engine, self._guard, self._spawn(template, initializer, fields))

    def _spawn(self, template: str, initializer: Any, fields: dict[str, Any]) -> int:
        """Give the command that has these further fields, and return the first newcomer's id."""
        engine, fields["spawn"] = self._engine, template
        with self._guard:
            first = engine.state.last_id + 1
            if self._runner.measurements and template == SYSTEM and SYSTEM not in engine.model.templates:
                raise AnimatError(f"create the first {SYSTEM} before measuring, since it adds a template")
            if initializer is not None:
                fields["initializer"] = spelled(initializer)
            engine.apply(validate(c.Scatter if "arrays" in fields else c.Spawn, fields))
        return first

    def scatter(
        self,
        template: str,
        count: int,
        *,
        at: Any = None,
        within: tuple[Place, Place] | None = None,
        one_per_tile: bool = False,
        facing: Any = None,
        z: Any = None,
        initializer: Any = None,
        traits: Mapping[str, Any] | None = None,
        **more: Any,
    ) -> Array:
        """Add many entities, by default at random places and facing any way, and return their ids.

        `traits` and further keywords set traits and needs. Those, `at`, `facing` and `z` each take one value
        for all or an array with a row for each. `facing` and `z` also take an initializer.
        """
        count, template = whole_number("count", count, 0), text("template", template)
        if not isinstance(traits, Mapping | None):
            raise AnimatError(f"traits must be a dict from names to values, got {traits!r:.60}")
        placing = {"at": at, "facing": facing, "z": z}
        fields = bulk.scattering(self._engine, template, count, placing, {**(traits or {}), **more})
        first = self._spawn(template, initializer, {"within": within, "one_per_tile": one_per_tile, **fields})
        return np.arange(first, first + count)

    def remove(self, who: Who) -> None:
        """Take an entity out of the world. It dies with the cause "removed"."""
        engine = self._engine
        with self._guard:
            engine.apply(validate(c.Remove, {"who": name_or_id(who, engine), "remove": True}))

    def place(self, ids: Any, positions: Any) -> None:
        """Put many entities somewhere at once. `positions` is (n, 2) or (n, 3)."""
        with self._guard:
            bulk.place(self._engine, ids, positions)

    # Links

    def add_graph(
        self, kind: str, graph: "nx.Graph[Any]", *, template: str | None = None, ids: Any = None
    ) -> Array:
        """Add a link for each edge of a NetworkX graph, and return the ids in the order of its nodes.

        With `template`, each node becomes a new entity, with its `pos`, its name and its attributes that
        are traits. Otherwise the nodes are entities, names or ids, or stand for those in `ids`.
        """
        if template is not None and ids is not None:
            raise AnimatError("add_graph takes a template for new entities or the ids of others, not both")
        with self._guard:
            checked = graphs.GraphImport(self._engine, kind, graph)
            if template is not None:
                return graphs.add_with_nodes(self, checked, text("template", template))
            return checked.link_existing(checked.nodes if ids is None else ids)

    def graph(self, kind: str, template: str | None = None) -> "nx.Graph[int]":
        """The living, by id, and their links of one kind. Attributes hold traits, and each node's `pos`."""
        with self._guard:
            return graphs.to_networkx(self._engine, kind, self._kind(template))

    def degrees(self, kind: str, template: str | None = None, *, incoming: bool = False) -> Array:
        """How many links of one kind each has, in the order of `ids`."""
        with self._guard:
            return graphs.degrees(self._engine, kind, self._rows(template), incoming)

    # Questions

    @property
    def state(self) -> Stage:
        """`init` while a question is open, `creation` while a value is otherwise missing, and else `run`."""
        with self._guard:
            return Questions.of(self._engine).stage

    @property
    def questions(self) -> list[Question]:
        """Those that can be answered now. An answer may change the others, and open more."""
        with self._guard:
            return Questions.of(self._engine).forms.questions()

    def answer(self, question: Question | str, value: Any) -> None:
        """Answer a question, given by its id. A wrong answer raises an error, and the question stays open."""
        name = question.id if isinstance(question, Question) else text("question", question)
        with self._guard:
            self._engine.apply(
                validate(Answer, {"answer": name, "value": encode(plain(value, self._engine))})
            )

    def answer_defaults(self) -> None:
        """Give each question its default answer, until none is open."""
        while questions := self.questions:
            for listed in questions:
                with self._guard:
                    current = Questions.of(self._engine).forms.current(listed)
                if current:
                    self.answer(current, current.default)

    def initializer(self, given: str | Mapping[str, Any]) -> Initializer:
        """One of the scenario's initializers by name, or a new one spelled as a scenario would."""
        if isinstance(given, str):
            return Initializer(
                self._engine, self._guard, named(given, self._engine.model.scenario.initializers)
            )
        return Initializer(self._engine, self._guard, validate(InitializerSpec, spelled(given)))

    # Players

    @property
    def turns(self) -> AgentOrder | None:
        """None unless the world is turn-based."""
        rounds = TurnsPlugin.of(self._engine) if TurnsPlugin.name in self._engine.plugins else None
        return AgentOrder(self._engine, rounds, self._guard, self.step) if rounds else None

    @property
    def players(self) -> list[Entity]:
        """The living who take intentions, in order of id."""
        with self._guard:
            s, used = self._state, slice(self._state.entities)
            ids = np.sort(s.id[used][s.alive[used] & Players.of(self._engine).controls(used)])
        return [Entity(self._engine, self._guard, who) for who in ids.tolist()]

    def intend(self, ids: Any, action: str | Behavior, /, **params: Any) -> None:
        """Give many players one action. Each parameter is an array with a row for each, or one value.

        Calls for different limbs add up, and one whose target is 0 is left out.
        """
        with self._guard:
            intend_all(self._engine, ids, action, params)

    def courses(self, template: str | None = None) -> Courses:
        """Where each wants to go. With `physics: external`, the step is the game's to take."""
        with self._guard:
            rows = self._rows(template)
            return Courses(self._state.id.take(rows), *courses(self._state, rows))

    # Measures and pictures

    def run(
        self,
        ticks: int | None = None,
        *,
        measure: Columns | None = None,
        every: int | None = None,
        tables: Tables | None = None,
        stop: Stop | None = None,
        out: str | os.PathLike[str] | None = None,
        format: str = "parquet",
        picture: str | os.PathLike[str] | None = None,
    ) -> "pd.DataFrame":
        """Advance, by default to the scenario's end or until it stops, and return its measures by tick.

        `picture` names a PNG of the last tick or a GIF of the run, and the other keywords are those of
        `measure`. All else that the run found is in `measured`.
        """
        ticks = max(self.ticks - self.tick, 0) if ticks is None else whole_number("ticks", ticks, 0)
        writer = None if picture is None else PictureWriter(self, picture, ticks)
        with self.measure(measure, every=every, tables=tables, stop=stop, out=out, format=format) as taken:
            self.measured = taken
            taken.advance(ticks, writer.add_frame if writer else lambda: None)
        if writer:
            writer.save()
        return taken.frame

    def measure(
        self,
        columns: Columns | None = None,
        *,
        every: int | None = None,
        tables: Tables | None = None,
        stop: Stop | None = None,
        out: str | os.PathLike[str] | None = None,
        format: str = "parquet",
        keep: bool = True,
        resume: bool = False,
    ) -> Measurement:
        """Measure from now on, however the world is stepped. What is left out is as the scenario says.

        Rows stream to the folder `out`, or else are kept in memory. With `resume`, a world that was saved at
        a `checkpoint` takes up the tables in `out` from there.
        """
        wished = measure_request(columns, every, tables, stop)
        with self._guard:
            return Measurement(self._runner, self, wished, out, format, keep=keep, resume=resume)

    @cached_property
    def scenery(self) -> Scenery:
        """All that it takes to draw the world, in bulk."""
        return Scenery(self._engine, self._guard, self.senses)

    def picture(self, width: int = 720, *, selected: Who | None = None) -> "Image":
        """The world as a Pillow image, as a notebook shows it, with the view and route of one `selected`."""
        from animat.world.pictures.still import draw

        with self._guard:
            chosen = None if selected is None else self[selected]
            return draw(self.scenery, self.size, self.wraps, self._state.tick, width, chosen)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.picture().save(file, "png")
        return file.getvalue()

    # Saving, recording and restarting

    def digest(self) -> str:
        """A hash of the whole state."""
        with self._guard:
            return digest(self._engine)

    def save(self, file: str | os.PathLike[str] | IO[bytes]) -> None:
        """Write a snapshot, from which `animat.load` carries on bit for bit."""
        with self._guard:
            self._guard.check_whole()
            exporting.save(self._engine, file)

    def to_xml(self, path: str | os.PathLike[str] | None = None) -> str:
        """The living objects, with their scenario and terrain, as XML that `animat.load` reads back.

        Given a path, it is written there too. To carry on a run with all that minds hold, use `save`.
        """
        with self._guard:
            return exporting.to_xml(self._engine, path)

    def copy(self) -> Self:
        """A world that carries on as this one would, without its subscribers or its recording."""
        with self._guard, reading("could not copy", "world"):
            self._guard.check_whole()
            return type(self)(fork(self._engine))

    def __deepcopy__(self, _: object = None) -> Self:
        return self.copy()

    __copy__ = __deepcopy__

    @property
    def recording(self) -> "Recording[World] | None":
        """The one under way."""
        return self._recording if self._recording and self._recording._recorder.active else None

    def record(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        every: int | None = None,
        most_bytes: int | None = None,
        tables: str | None = None,
        overwrite: bool = False,
    ) -> "Recording[World]":
        """From now on, keep snapshots and every outside input, in a new folder or else in memory.

        Snapshots are taken `every` so many ticks, or by default as often as they are cheap. Beyond
        `most_bytes` a folder's are thinned out, and memory forgets its oldest ticks. With `tables`, which is
        "parquet" or "csv", the folder also gets what the scenario measures.
        """
        return record(self, folder, every, most_bytes, tables, overwrite)

    def __reduce__(self) -> tuple[Any, ...]:
        with self._guard:
            self._guard.check_whole()
            return pickling.reduce(type(self), self._engine)

    def __setstate__(self, objects: dict[str, Any]) -> None:
        pickling.fill_objects(self._engine, objects)

    @property
    def loader(self) -> restarting.Loader | None:
        """The call of `load` that made it, if that can be repeated."""
        return self._loader

    @property
    def settings(self) -> dict[str, float]:
        """The seed, params, counts and templates' numbers that `restarted` can change, by their paths."""
        return restarting.settings(self._engine.model, self._loader)

    @property
    def setting_labels(self) -> dict[str, str]:
        """What to call each of `settings`. A template's numbers are named without the template."""
        return {path: labels.label(self._engine.model.source, path) for path in self.settings}

    def restarted(self, overrides: Mapping[str, Any] | None = None) -> Self:
        """A new world, loaded as this one was but for these further overrides. Files are read again."""
        return restarting.restart(self._loader, overrides)

    def patched(
        self,
        scenario: patching.Scenario | restarting.Loader | None = None,
        *,
        overrides: Mapping[str, Any] | None = None,
        behaviors: Behaviors | None = None,
        rename: Mapping[str, str] | None = None,
        drop: Iterable[str] = (),
    ) -> Self:
        """A copy that carries on under changed rules, as `load` with `patch` would from a save.

        With no `scenario`, its own files are read again. `behaviors` replace those of the same names.
        """
        changes = patching.changes_of(scenario, overrides, rename, drop)
        with self._guard:
            self._guard.check_whole()
            engine, loader = patching.of_running(self._engine, self._loader, changes, behaviors)
        world = type(self)(engine)
        world._loader = loader
        engine.prepare()
        if any(map(is_driven_by_a_game, engine.model.specs)):
            world.prepare()
        return world

    @property
    def patches(self) -> list[dict[str, Any]]:
        """Each change of rules that it has been through: the `tick`, and the arguments that made it."""
        return frozen(self._engine.patches, "patches", "call world.patched(...)")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in FIXES:
                raise AttributeError(f"a world has no attribute {name}; {FIXES[name]}")
            return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return f"<World on tick {self.tick}, with {self.count():,} entities>"
