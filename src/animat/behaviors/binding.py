"""Binds users' functions to one world: allocates their columns, resolves their names, loads their code."""

import keyword
from collections.abc import Callable, Iterable, Mapping
from functools import cache as once
from functools import partial
from types import CodeType, FunctionType
from typing import Any, cast
from weakref import WeakSet

from numba import typeof, types

from animat.behaviors.agent import Agent
from animat.behaviors.attempts import Refusals
from animat.behaviors.calling import Compiled, Interpreted
from animat.behaviors.callsites import CallTable
from animat.behaviors.freezing import bind_globals
from animat.behaviors.functions import Behavior, Interaction
from animat.behaviors.ground import Tile
from animat.behaviors.inspection import SET, SET_FOUND_LAYER, SET_LAYER, strings_in
from animat.behaviors.lint import Linter, check_layers, uses_tiles
from animat.behaviors.modes import SPAWNING, SPAWNING_BY_PLAN
from animat.behaviors.names import SymbolTable, TraitShape, Vocabulary
from animat.behaviors.newcomers import needs_plan, planned_spawns
from animat.behaviors.origins import is_bundled
from animat.behaviors.params import ParamValues, divide_params
from animat.behaviors.pausing import pausing
from animat.behaviors.program import Program
from animat.behaviors.reach import reading_of
from animat.behaviors.resources import EVERY_WORD, SEARCHES, fit_tables, prepare_kernels
from animat.behaviors.traits import symbol_table_for
from animat.behaviors.turns import NO_WAY, Turn, Turns
from animat.core import cache, jit
from animat.core.errors import AnimatError
from animat.core.hints import pairing_operations
from animat.model.definitions import Names, TraitInfo
from animat.model.domains import PYTHON_ONLY, TraitType
from animat.model.model import Model
from animat.model.traits import allocate_trait_columns
from animat.model.values import LARGEST
from animat.space.layers import TileLayer
from animat.space.terrain import Terrain

# The built-in traits that behaviors reach through `traits`, like the user's own.
BUILT_IN_TRAITS = ("speed", "reach", "sight", "cone")

# Working out the key of a behavior's machine code takes longer than the rest of loading a small world.
_loaded: dict[tuple[Any, ...], Callable[..., Any]] = {}


class Library:
    """The functions that one world uses, with every interaction that they reach."""

    def __init__(self, state: Turns, model: Model, known: Mapping[str, Behavior]) -> None:
        self.state, self.model, self.known = state, model, bind_globals(known)
        self.programs: dict[Behavior, Program] = {}
        self.interactions: list[Interaction] = []
        self.ways: list[Behavior] = []  # what `call_live` calls: the interactions, then behaviors
        self._modes: dict[bool, set[Behavior]] = {False: set(), True: set()}  # by whether they run live
        self.refused: set[Behavior] = set()  # by the compiler
        self._used: set[str] = set()  # see `use`
        self.signals: list[str] = []
        self.refusals = Refusals()
        self.calls, self._first_call = CallTable(cast(Any, state)), dict[Program, int]()
        self.nouns: dict[str, Names] = {}  # names that a mind adds for its own handle
        # What uncompiled code does can't be told from the words in it, so every column is allocated.
        self.in_python = False
        self.traits = {name: model.traits[name] for spec in model.specs for name in spec.traits}
        self.traits |= {name: model.trait(name) for name in BUILT_IN_TRAITS if model.specs}
        self.params = {
            name: value
            for name, value in model.scenario.params.items()
            if name.isidentifier() and not keyword.iskeyword(name) and name[0] != "_"
        }
        self._param_values = ParamValues(self.params)
        self._tables: WeakSet[SymbolTable] = WeakSet()
        plugins = [plugin for plugin in model.plugins if plugin.members]
        self._mixins = [each for plugin in plugins for each in plugin.members_for(model)]
        self._linter = Linter(model, self.traits, self.params, self._mixins)
        for plugin in plugins:
            self._linter.allow(plugin.names(model))
        for kind, spec in enumerate(model.specs):
            state.no_speed[kind] = "speed" not in spec.model_fields_set
            state.no_sight[kind] = "sight" not in spec.senses.model_fields_set
            state.can_spawn[kind] = not needs_plan(model, kind)

    def register(self, behavior: Behavior, *, live: bool = False, handle: type = Agent) -> None:
        """Check a function's names and allocate its columns. A mind registers its own as it is made."""
        live, was_live = live or isinstance(behavior, Interaction), self.is_live(behavior)
        self._modes[live].add(behavior)
        if behavior in self.programs:
            if (other := self.programs[behavior].handle) is not handle:
                both = f"both for {other.__name__} and for {handle.__name__}"
                raise AnimatError(f"{behavior.name} is used {both}; write a function for each")
            if was_live and not live:
                self._linter.check(self.programs[behavior], live=False)
            self._register_spawning(behavior)
            return
        self.programs[behavior] = program = Program.of(behavior, handle)
        program.words.update(strings_in([self.params[name] for name in program.words & self.params.keys()]))
        self._first_call[program] = self.calls.add(program.calls.sites)
        for mixin in self._mixins_of(program):
            program.exposed.append(mixin)
            for function in (getattr(member, "fget", member) for member in vars(mixin).values()):
                program.words |= reading_of(function).words if isinstance(function, FunctionType) else set()
        self._linter.check(program, live=live)
        if isinstance(behavior, Interaction):
            self.interactions = sorted([*self.interactions, behavior], key=lambda each: each.name)
        if "signal" in program.words:
            self.signals = sorted({*self.signals, *program.words})
        if "refuse" in program.words:
            self.refusals.learn(program.words)
        for interaction in program.interactions.values():
            self.register(interaction)
        self._register_spawning(behavior)

    def doubts(self) -> list[str]:
        """What looks misspelled in the functions that the compiler has not checked."""
        unchecked = (
            each
            for behavior, each in self.programs.items()
            if not behavior.compiled or behavior in self.refused
        )
        return [*dict.fromkeys(doubt for each in unchecked for doubt in self._linter.doubts(each))]

    def use(self, members: Iterable[str]) -> None:
        """Provide for these members of `me`, as if a function that runs together mentioned them."""
        self._used.update(members)
        if "spawn" in self._used:
            self.register(SPAWNING if self.state.can_spawn.all() else SPAWNING_BY_PLAN)

    def _register_spawning(self, behavior: Behavior) -> None:
        program = self.programs[behavior]
        planned = [*planned_spawns(program, self.model)]
        if behavior in self._modes[True]:
            program.obstacles += planned
        if not self.is_live(behavior) and "spawn" in program.words:
            self.register(SPAWNING_BY_PLAN if planned else SPAWNING)

    @property
    def spawn_way(self) -> int:
        used = (each for each in (SPAWNING_BY_PLAN, SPAWNING) if each in self.interactions)
        return next(map(self.interactions.index, used), NO_WAY)

    def is_live(self, behavior: Behavior) -> bool:
        """Whether a function never runs together with others."""
        return behavior not in self._modes[False]

    def _mixins_of(self, program: Program) -> list[type]:
        return [
            each for each in self._mixins if any(name[0] != "_" for name in program.words & {*vars(each)})
        ]

    @property
    def has_mixins(self) -> bool:
        return any(map(self._mixins_of, self.programs.values()))

    def mentions(self, *words: str) -> bool:
        groups = (self._used, *(program.words for program in self.programs.values()))
        return any(not each.isdisjoint(words) for each in groups)

    def layers_set(self) -> set[str]:
        """The layers that any function may set, be they built in or the scenario's own."""
        mentions = (
            each for program in filter(uses_tiles, self.programs.values()) for each in program.mentions
        )
        return {each.name for each in mentions if each.what in (SET, SET_LAYER, SET_FOUND_LAYER)}

    def words(self, *, live: bool) -> set[str]:
        """All that the functions of one mode mention. What uncompiled code may use can't be told."""
        if self.in_python and self._modes[live]:
            return {*EVERY_WORD}
        words = {word for each in self._modes[live] for word in self.programs[each].words}
        return words if live else words | self._used

    def looks(self, behavior: Behavior) -> bool:
        """Whether a function that runs together may use the spatial index."""
        return self.in_python or not self.programs[behavior].words.isdisjoint(SEARCHES)

    def fit(self) -> None:
        """Size the scratch space of behaviors to the population."""
        kinds = self.model.templates
        listed = (each.words for each in self.programs.values() if "all" in each.words)
        named = set(kinds) if self.in_python else set(kinds).intersection(set().union(*listed))
        together, live = (self.words(live=False), self.words(live=True))
        together |= {"do"} if together and self.interactions else set()  # a plugin may ask for one
        fit_tables(self.state, together, live, sorted(kinds[name] for name in named))

    def python_callee(self, behavior: Behavior) -> Behavior | None:
        """An uncompiled interaction that a live function may call, which machine code can't."""
        words = self.programs[behavior].words
        called = (each for each in self.interactions if "do" in words and each.name in words)
        return next((each for each in called if not each.compiled or each in self.refused), None)

    def live_line(self, site: int, caller: Program | None = None) -> tuple[CodeType, int]:
        """The line of a failure in live code, which may be that of a function that it called."""
        callee = self.state.turn[0, Turn.CALLEE]
        return (self.programs[self.ways[callee - 1]] if callee or not caller else caller).sites[site]

    def _traits_of(self, program: Program) -> dict[str, TraitInfo]:
        """The user's traits, and the built-in ones that are mentioned."""
        words = program.words if "traits" in program.words else set()
        return {
            name: info for name, info in self.traits.items() if name in words or name not in BUILT_IN_TRAITS
        }

    def check_layers(self) -> None:
        """This must wait until the world has its terrain."""
        for program in self.programs.values():
            check_layers(program, Terrain(self.state))

    def tile_layers(self) -> dict[str, TileLayer]:
        """The tile layers that some function may read."""
        layers = Terrain(self.state)._layers if self.mentions("layers", "diffuse") else {}
        return {name: each for name, each in layers.items() if self.mentions(name) and name[0] != "_"}

    def symbols(self, program: Program, *, compiled: bool, live: bool = False) -> SymbolTable:
        """Compiled code knows only the names that it mentions; Python may use any."""
        model, s, layers = self.model, self.state, Terrain(self.state)._layers
        ways: dict[Any, int] = {
            key: way for way, each in enumerate(self.interactions) for key in (each, each.name)
        }
        numbers: dict[str, Any] = {
            "template": model.templates,
            "need": model.needs,
            "quality": model.qualities,
            "stimulus": model.stimuli,
        }
        numbers |= {
            "request": _Ways(ways),
            "signal": _Signals(self.signals),
            "refusal": self.refusals,
            "layer of numbers": _layers_of_numbers(layers),
            **self.nouns,
        }
        traits = self._traits_of(program)
        params = {name: value for name, value in self.params.items() if name in program.words or not compiled}
        words: dict[str, tuple[str, ...]] = {}
        if compiled:
            traits = {
                name: info
                for name, info in traits.items()
                if name in program.words and info.type not in PYTHON_ONLY
            }
            words = {what: tuple(sorted(program.words & set(names))) for what, names in numbers.items()}
            words["signal"] = words["signal"] if "signal" in program.words else ()
            words["refusal"] = words["refusal"] if "refuse" in program.words else ()
            words["quality"] = words["quality"] if program.words & {"believes", "tell"} else ()
            words["layer of numbers"] = words["layer of numbers"] if "diffuse" in program.words else ()
            words["call"] = ("first",) if program.calls.sites else ()
        shapes = (
            TraitShape(n, t.type, tuple(t.choices), t.least, t.most, t.shape)
            for n, t in sorted(traits.items())
        )
        vocabulary = Vocabulary(
            tuple(words.items()),
            tuple(shapes),
            *divide_params(params),
            self._layer_shapes(program, layers),
            tuple(self._mixins_of(program) if compiled else self._mixins),
            live,
            self._global_shapes(program, compiled),
            program.handle is Tile,
        )
        numbers |= {"global": {name: each.cells.start for name, each in model.globals.items()}}
        numbers |= {"call": program.calls.numbers(self._first_call[program])}
        numbers |= {"layer": Names("tile layer", layers)}
        numbers |= {"trait": {name: int(s.trait_slot[info.index]) for name, info in traits.items()}}
        self._tables.add(table := symbol_table_for(vocabulary)(numbers | {"param": self.params}))
        if not compiled:
            vars(table)["Params"] = self._param_values._for_handle
        return table

    def set_params(self, changes: Mapping[str, Any]) -> bool:
        """Return whether functions must be bound again, for a param of a new type or a new constant."""
        changes = {name: value for name, value in changes.items() if name in self.params}
        before = divide_params({name: self.params[name] for name in changes})
        self.params.update(changes)
        self._param_values._update(changes)
        for table in self._tables:
            for name, _ in table.vocabulary.params:
                if isinstance(changes.get(name), int | float):
                    setattr(table, f"param:{name}", changes[name])
        if before == divide_params(changes):
            return False
        for program in self.programs.values():
            program.words.update(strings_in([changes[name] for name in program.words & changes.keys()]))
        return self.in_python or self.mentions(*changes)

    def _global_shapes(self, program: Program, compiled: bool) -> tuple[TraitShape, ...]:
        return tuple(
            TraitShape(name, it.type, it.choices, it.least, it.most, it.shape)
            for name, (it, _) in self.model.globals.items()
            if not compiled or (name in program.words and it.type not in PYTHON_ONLY)
        )

    def _layer_shapes(self, program: Program, layers: Mapping[str, TileLayer]) -> tuple[TraitShape, ...]:
        return tuple(
            TraitShape(name, TraitType[layer.kind.upper()], layer.categories, -LARGEST, LARGEST)
            for name, layer in sorted(layers.items())
            if name in program.words and name[0] != "_" and self.mentions("layers", "diffuse")
        )

    def bind(
        self,
        behavior: Behavior,
        loop: Callable[[Any], Any],
        numbers: int,
        *arrays: Any,
        live: bool = False,
        is_turn: bool = True,
    ) -> tuple[Callable[..., Any], SymbolTable]:
        """Make `loop(function)` ready to call with the state, the returned table, integers and arrays.

        If a call of the function `is_turn` of a creature, the loop must be run by a `FailureHandler`.
        """
        program = self.programs[behavior]
        pauses = (
            is_turn and program.handle is Agent and (live or behavior.dispatches or bool(program.functions))
        )
        interpreted = Interpreted(loop(pausing(behavior.function) if pauses else behavior.function))
        python_symbols = once(partial(self.symbols, program, compiled=False, live=live))

        def in_python(state: Turns, _: SymbolTable, *args: Any) -> Any:
            return interpreted(state, python_symbols(), *args)

        allocate_trait_columns(self.state, [info.index for info in self._traits_of(program).values()])
        if behavior.compiled and live and (callee := self.python_callee(behavior)):
            self._linter.warn_of_callee(program, callee.name)
            self.refused.add(behavior)
        elif behavior.compiled:
            symbols = self.symbols(program, compiled=True, live=live)
            if kernel := self._compile(
                program,
                loop,
                [typeof(self.state), typeof(symbols), *[types.int64] * numbers, *arrays],
                pauses,
            ):
                line_at = partial(self.live_line, caller=program) if live else program.sites.__getitem__
                return Compiled(kernel, line_at, in_python, pauses and not live), symbols
            self.refused.add(behavior)
        self.in_python = True
        prepare_kernels(self.state, program.words, live=live)
        self.fit()
        return interpreted, python_symbols()

    def _compile(
        self, program: Program, loop: Callable[[Any], Any], args: Any, pauses: bool
    ) -> Callable[..., Any] | None:
        def specialize(_: object) -> jit.Specialized:
            from animat.compiler.pipeline import for_kernels

            bundled = all(map(is_bundled, program.codes))
            return jit.Specialized(loop(program.compilable(pauses=pauses)), for_kernels(), bundled)

        if not self._linter.may_compile(program):
            return None
        explained = pauses, [each.co_name for each in program.codes]
        variant = (cache.SOURCE, program.fingerprint, program.exposed, explained) if program.keyed else None
        empty = loop(None)
        cells = (cell.cell_contents for cell in empty.__closure__)
        identity = empty.__code__, *cells, *args, program.fingerprint, *program.exposed, repr(explained)
        if variant and (kernel := _loaded.get(identity)):
            return kernel
        try:
            with pairing_operations():
                kernel = jit.load(empty, args, variant, specialize)
            return _loaded.setdefault(identity, kernel) if variant else kernel
        except Exception as error:  # Numba meets some unsupported code with errors of any type
            self._linter.report(program, error, type(self.state))
            return None


def _layers_of_numbers(layers: Mapping[str, TileLayer]) -> Names:
    numbered = Names("layer of numbers", layers)
    for name in (name for name, layer in layers.items() if layer.kind != "number"):
        del numbered[name]
    return numbered


class _Ways(dict[Any, int]):
    def __missing__(self, given: Any) -> int:
        name = getattr(given, "__name__", given)
        raise AnimatError(f"me.do takes a function marked with @animat.interaction, not {name!r}")


class _Signals(dict[str, int]):
    """Signals are numbered from -1 down, to share a list with interactions. Python may add more later."""

    def __init__(self, names: list[str]) -> None:
        super().__init__((name, -number) for number, name in enumerate(names, 1))
        self._names = names

    def __missing__(self, name: str) -> int:
        self._names.append(str(name))
        return self.setdefault(name, -len(self._names))
