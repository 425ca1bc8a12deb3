"""Runs tile rules and world rules."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from animat.behaviors.calling import Compiled
from animat.behaviors.effects import MOST_FROM_A_RULE
from animat.behaviors.failures import failure_of
from animat.behaviors.ground import Tile
from animat.behaviors.names import SymbolTable
from animat.behaviors.observer import Observer
from animat.behaviors.resources import BIRTHS
from animat.behaviors.signatures import call_problems
from animat.behaviors.turns import Turn, Turns, begin_turn
from animat.core.entities import NO_ROW
from animat.core.errors import AnimatError
from animat.core.jit import inlined
from animat.core.random import Stream, key_for
from animat.engine.engine import Engine
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.layers import LayerCopies
from animat.space.terrain import Terrain

# With fewer tiles, waking a thread costs more than it saves.
TILES_WORTH_SHARING = 16384


@inlined
def _phase_key(s: Turns) -> int:
    """Ids are positive, so no creature has this key. The mask keeps Python's within 64 bits."""
    return key_for(s.seed, Stream.BEHAVIOR, s.tick, -1 - s.phase) & (2**63 - 1)


@inlined
def _begin_draws(s: Turns, worker: int, key: int) -> None:
    s.turn[worker, Turn.KEY], s.turn[worker, Turn.DRAWS] = key, 1


@inlined
def _begin_tile(s: Turns, symbols: SymbolTable, worker: int, key: int, x: int, y: int, inner: bool) -> Tile:
    s.turn[worker, Turn.CURSOR] = number = y * s.tiles_across + x
    s.turn[worker, Turn.LISTED] = s.turn[worker, Turn.LAP] = 0
    _begin_draws(s, worker, key ^ number << 32)  # the low bits count its draws
    return Tile(s, x, y, symbols, worker, True, True, inner)


def _tile_loop(function: Any) -> Callable[..., int]:
    def visit_tiles(s: Turns, symbols: SymbolTable, worker: int, start: int, stop: int) -> int:
        """The rule is compiled twice over: for tiles on an edge, and for the rest."""
        key, across = _phase_key(s), s.tiles_across
        for y in range(start, stop):
            has_inner = across > 2 and 0 < y < s.tiles_down - 1
            for x in range(0, across, across - 1 if has_inner else 1):
                function(_begin_tile(s, symbols, worker, key, x, y, False))
            for x in range(1, across - 1 if has_inner else 1):
                function(_begin_tile(s, symbols, worker, key, x, y, True))
        return stop

    return visit_tiles


def _world_call(function: Any) -> Callable[..., None]:
    def observe(s: Turns, symbols: SymbolTable) -> None:
        begin_turn(s, 0, NO_ROW, 0)
        _begin_draws(s, 0, _phase_key(s))
        function(Observer(s, 0, symbols))

    return observe


class TileRule:
    """If it fails for any tile, all are left as they were."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine, self._library = engine, engine.phase_table.library
        self._behavior = self._library.known[name]

    def prepare(self) -> None:
        s = self._engine.state
        self._run, self._symbols = self._library.bind(self._behavior, _tile_loop, 3)
        numbers = list(Terrain(s)._layers)
        self._layers = [numbers.index(layer.name) for layer in self._symbols.vocabulary.layers]
        rows = max(TILES_WORTH_SHARING // s.tiles_across, 2)
        self._worth = rows if isinstance(self._run, Compiled) else sys.maxsize

    def __call__(self) -> list[AnimatError]:
        s: Any = self._engine.state
        for layer in self._layers:
            s.tiles_before[layer] = s.tile_data[layer]
        failures = [*filter(None, self._engine.workers.share(self._batch, s.tiles_down, self._worth))]
        for layer in self._layers if failures else ():
            s.tile_data[layer] = s.tiles_before[layer]
        return [min(failures)[1]] if failures else []

    def _batch(self, worker: int, start: int, stop: int) -> tuple[int, AnimatError] | None:
        s = self._engine.state
        try:
            self._run(s, self._symbols, worker, start, stop)
        except (Exception, KeyboardInterrupt) as error:
            y, x = divmod(number := int(s.turn[worker, Turn.CURSOR]), s.tiles_across)
            return number, failure_of(self._behavior, error, f"for the tile ({x}, {y}) on tick {s.tick}")
        return None


class WorldRule:
    """If it fails, what it has done so far stands."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._state, self._library = engine.state, engine.phase_table.library
        self._population = engine.population
        self._behavior = self._library.known[name]

    def prepare(self) -> None:
        self._run, self._symbols = self._library.bind(self._behavior, _world_call, 0, live=True)
        self._may_spawn = not BIRTHS.isdisjoint(self._library.programs[self._behavior].words)

    def __call__(self) -> list[AnimatError]:
        s = self._state
        usual, s.headroom = s.headroom, MOST_FROM_A_RULE if self._may_spawn else s.headroom
        try:
            self._population.make_room()
            s.live = 1
            self._run(s, self._symbols)
        except (Exception, KeyboardInterrupt) as error:
            return [failure_of(self._behavior, error, f"on tick {s.tick}")]
        finally:
            s.live = s.turn[0, Turn.CALLEE] = s.turn[0, Turn.DEPTH] = 0
            s.headroom = usual
        return []


class RulesPlugin(Plugin):
    name = "rules"
    columns = LayerCopies

    @classmethod
    def used_by(cls, model: Any) -> bool:
        return any(phase.rule for phase in model.scenario.phases)

    @classmethod
    def problems(cls, model: Any, behaviors: Mapping[str, Any]) -> Iterator[Problem]:
        for at, phase in enumerate(model.scenario.phases):
            if phase.tiles and not model.scenario.world.has_space:
                yield ("phases", at, "tiles"), "the world has no tiles; add `world: {size: [100, 100]}`"
            yield from call_problems(("phases", at, "tiles"), phase.tiles, behaviors, handle="tile")
            yield from call_problems(("phases", at, "world"), phase.world, behaviors, handle="world")

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._rules = {
            number: (TileRule if phase.tiles else WorldRule)(engine, phase.rule)
            for number, phase in enumerate(engine.model.scenario.phases)
            if phase.rule
        }

    def prepare(self) -> None:
        for rule in self._rules.values():
            rule.prepare()

    def systems(self) -> Iterator[System]:
        for number, rule in self._rules.items():
            name = self.engine.model.scenario.phases[number].rule
            yield System(f"rule: {name}", Stage.THINK, rule, phase=number)
