"""A world's parts, put together, and the one way in for changes."""

import logging
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Protocol

from animat.behaviors.functions import Behavior
from animat.behaviors.live import LiveCode
from animat.core import cache
from animat.core.batch import compiling
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.memory import return_freed_memory
from animat.core.workers import Workers
from animat.engine.actions.table import ActionTable
from animat.engine.dispatch import Dispatcher
from animat.engine.journal import Journal
from animat.engine.phases import PhaseTable
from animat.engine.population import Population
from animat.engine.properties import read_property
from animat.engine.state import build_state
from animat.engine.tick import Moment, Tick
from animat.engine.timeline import TimelinePlugin
from animat.model.commands import Command, parse_command
from animat.model.lookup import EntityLookup
from animat.model.model import Model
from animat.runtime.plugin import Plugin
from animat.space.order import FEWEST_ROWS, sort_rows

log = logging.getLogger("animat")


class CommandInterceptor(Protocol):
    """A recorder or a replayer. It stands between a world and the outside, and passes on to `perform`."""

    is_replay: bool  # it has inputs of its own to apply between turns

    def apply(self, command: Command) -> None: ...

    def before_tick(self) -> None: ...

    def may_continue(self) -> bool:
        """Whether a tick that can stop midway may go on."""

    def after_tick(self) -> None: ...


class Engine:
    """A world with nobody in it yet. `start` or a snapshot fills it, and then `prepare` makes it ready."""

    def __init__(
        self, model: Model, behaviors: dict[str, Behavior], threads: int, examples: list[str]
    ) -> None:
        cache.look_beside(each.function.__globals__.get("__file__") for each in behaviors.values())
        self.examples = examples  # the bundled scenarios whose behaviors it may use
        self.model, self.workers = model, Workers(threads)
        self.state = s = build_state(model, threads, model.plugins)
        self.lookup = EntityLookup(s, model)
        self.phase_table = PhaseTable(s, model, self.lookup, behaviors)
        s.read_property = partial(read_property, self.phase_table.library)
        self.actions = ActionTable(self.phase_table.library)
        self.journal = Journal(s, self.lookup, self.actions.outcome)
        self.actions.collect = self.journal.collect
        self.population = Population(s, self.phase_table.library, self.journal)
        self.live = LiveCode(self.phase_table.library, self.lookup, self._make_room)
        self.handlers = Dispatcher()
        self.interceptor: CommandInterceptor | None = None
        self.refusal: str | None = None  # why it takes no commands for now
        self.tick = Tick(self)
        self.drawn: tuple[dict[str, Array], ...] = ()  # what `start` was given, until `prepare`
        self.first_map: Array | None = None  # the map's layers as they began, packed, if that is known
        self.patches: list[dict[str, Any]] = []  # each change of rules so far
        self.plugins: dict[str, Plugin] = {}
        for plugin in model.plugins:
            self.add(plugin)

    def add(self, plugin: type[Plugin]) -> None:
        self.plugins[plugin.name] = instance = plugin(self)
        handlers = instance.commands()
        if not isinstance(handlers, Mapping):
            raise AnimatError(f"the plugin {plugin.name}: `commands` must return a dict of handlers")
        if strays := [each for each in handlers if not isinstance(each, type)]:
            cause = f"`commands` must give each handler by its command's class, not by {strays[0]!r}"
            raise AnimatError(f"the plugin {plugin.name}: {cause}")
        self.handlers.update(handlers)

    def _make_room(self) -> None:
        self.population.make_room()
        for plugin in self.plugins.values():
            plugin.make_room()

    @cached_property
    def timeline(self) -> TimelinePlugin:
        return TimelinePlugin.of(self)

    @property
    def moment(self) -> Moment:
        return Moment(self.state.tick - self.midway, self.tick.stage)

    @property
    def stamp(self) -> dict[str, int]:
        """When an input is given: on which tick and, if that has stopped midway, at which stage of it."""
        return {"tick": self.state.tick} | ({"stage": self.moment.stage} if self.midway else {})

    @property
    def midway(self) -> bool:
        return self.tick.stage > 0

    def apply(self, command: Command) -> None:
        """The one way in for every change from outside."""
        if self.refusal:
            raise AnimatError(self.refusal)
        if self.interceptor:
            self.interceptor.apply(command)
        else:
            self.perform(command)

    def perform(self, command: Command) -> None:
        """Carry out a command without recording it, as befits those that the world gives itself."""
        if self.state.absent and command.needs_components:
            self.state.add_components(self.state.entities)
        self.handlers[type(command)](command)
        self.journal.collect()

    def run_due_commands(self, *, between_ticks: bool = False) -> None:
        """Carry out due commands. A postponed one waits, with those after it, until the tick is over."""
        for appointment in self.timeline.due(self.state.tick):
            try:
                command = parse_command(appointment.command)
                if not between_ticks and any(each.postpones(command) for each in self.plugins.values()):
                    self.timeline.put(appointment)
                    return
                self.perform(command)
            except AnimatError as error:
                # The world may have moved on since it was scheduled: its subject has been eaten, say.
                log.warning("tick %d: skipped %s: %s", self.state.tick, appointment.command, error)
                self.journal.add(
                    "skipped", None, f"skips a command: {error}", {"command": appointment.command}
                )

    def start(self, layers: dict[str, Array], exact: dict[str, Array]) -> None:
        """Start a new world: its plugins in order, and then its timeline."""
        self.drawn = layers, exact
        for plugin in self.plugins.values():
            plugin.start()
        for entry in self.model.scenario.timeline:
            self.timeline.add(entry.tick, entry.model_extra or {})
        self.run_due_commands(between_ticks=True)

    @compiling()
    def prepare(self) -> None:
        """Load all the machine code that ticks may need, so that none is compiled in mid-game."""
        self.drawn = ()
        sort_rows(self.state)
        self.phase_table.prepare()
        self.live.prepare(self.phase_table.live_jobs)
        for plugin in self.plugins.values():
            plugin.prepare()
        self.tick.prepare()
        if self.state.entities >= FEWEST_ROWS:
            return_freed_memory()
