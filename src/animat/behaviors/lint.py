"""Finds what is amiss in a user's function before it runs: unknown names, and what can't be compiled."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import chain
from typing import Any

from animat.behaviors.agent import REASONS, STATUSES, VERBS, Agent
from animat.behaviors.aliasing import attributes_of_entities, uses_of_others
from animat.behaviors.diagnostics import OF_OTHER, READ_ONLY, obstacle
from animat.behaviors.ground import Tile
from animat.behaviors.inspection import (
    ASKED,
    ASSIGNED,
    MADE_UP,
    MEMBER,
    PART,
    SET,
    SET_FOUND_LAYER,
    SET_GLOBAL,
    SET_LAYER,
    nested,
)
from animat.behaviors.observer import Observer
from animat.behaviors.program import Program
from animat.behaviors.randomness import unseeded_draws
from animat.core.columns import Columns
from animat.core.diagnostics import member_mistake
from animat.core.errors import AnimatError, unknown
from animat.core.notebooks import name_cells
from animat.core.vec import Vec
from animat.model.definitions import TraitInfo
from animat.model.domains import PYTHON_ONLY
from animat.model.model import Model
from animat.registry import absences, registered
from animat.space.layers import BLOCKING, TileLayer
from animat.space.terrain import Terrain

log = logging.getLogger("animat")

MEMBERS = dict.fromkeys(dir(Agent))
INTENTS = frozenset(
    name for name in MEMBERS if getattr(getattr(Agent, name), "__annotations__", {}).get("return", 0) is None
)
ACTIONS = {name for name in INTENTS if name[0] != "_"} | {"reproduce", "spawn", "do"}
CHANGED_BY = {"position": "use me.move or me.jump_to", "velocity": "use me.move", "heading": "use me.face"}
GO_LIVE = "give its phase an `order`, or do it in an @animat.interaction"
NEED_SPACE = frozenset(
    {"tile", "tile_at", "tiles_around", "random_tile", "here", "within", "seen", "nearest", "distance"}
    | {"offset", "offset_to", "move", "forward", "step_to", "jump_to", "go_to", "follow"}
)
GO_LIVE_OR_RULE = "give its phase an `order`, or do it in a world rule or an @animat.interaction"
OWN_TILE_ONLY = "a tile rule sets only its own tile; let each tile read its neighbors, or use a world rule"
TILE_WORDS = frozenset({"tile", "tile_at", "tiles_around", "random_tile"})


def _mistake(program: Program, where: str, cause: str) -> AnimatError:
    return AnimatError(f"{where}: in {program.behavior.name}: {cause}")


def _warn(program: Program, where: str, reason: str) -> None:
    log.warning(
        "%s runs uncompiled, which is slower. %s: %s", program.behavior.name, name_cells(where), reason
    )


def check_layers(program: Program, terrain: Terrain) -> None:
    layers = terrain._layers
    for what, name, file, line in program.mentions if uses_tiles(program) else ():
        if cause := _layer_misuse(what, name, layers):
            raise _mistake(program, f"{file}:{line}", cause)


def uses_tiles(program: Program) -> bool:
    """Otherwise `layers` is an attribute of something else."""
    return program.handle is not Agent or not TILE_WORDS.isdisjoint(program.words)


def _layer_misuse(what: str, name: str, layers: Mapping[str, TileLayer]) -> str | None:
    if what == "tile layer" and name in (*BLOCKING, "cost"):
        return f"{name} is built in; write tile.{name}, not tile.layers.{name}"
    if what in ("tile layer", "layer of numbers") and name not in layers:
        return f"{unknown('tile layer', name, layers)} (a scenario declares its own under `layers`)"
    if what == "layer of numbers" and layers[name].kind != "number":
        return f"only numbers diffuse, and the layer {name} holds a {layers[name].kind} on each tile"
    if (layer := layers.get(of := what.removeprefix("choice of tile layer "))) and of != what:
        if layer.kind == "category" and name not in layer.categories:
            listed = f" (list every choice under layers.{of}.one_of)"
            return unknown(f"choice of {of}", name, filter(None, layer.categories)) + listed
    return None


def _forbidden_write(program: Program, what: str, name: str) -> str | None:
    """For code that runs together."""
    is_tile_rule = program.handle is Tile
    fix = "do it in a world rule" if is_tile_rule else GO_LIVE_OR_RULE
    if is_tile_rule and what in (SET_LAYER, SET_FOUND_LAYER):
        return OWN_TILE_ONLY if what == SET_FOUND_LAYER else None
    is_ground = what == SET and (name in BLOCKING or (is_tile_rule and name == "cost"))
    if what == SET_GLOBAL or ((is_ground or what in (SET_LAYER, SET_FOUND_LAYER)) and uses_tiles(program)):
        owner = "global" if what == SET_GLOBAL else "layer"
        return f"the {owner} {name} is read-only in code that runs together; {fix}"
    return None


def _changes_to_others(program: Program) -> Iterator[tuple[str, str]]:
    """Where code that runs together makes one, and what to say."""
    for code in dict.fromkeys(code for code, _ in program.sites):
        me = code.co_varnames[0] if code is program.behavior.code and code.co_argcount else "me"
        for name, is_set, line in uses_of_others(code, me):
            fix = "do it in a world rule" if program.handle is Tile else GO_LIVE
            if name == "traits" and is_set:
                yield f"{code.co_filename}:{line}", f"another's trait is read-only here; {fix}"
            elif name in ACTIONS:
                yield f"{code.co_filename}:{line}", f"only live code can use another's `{name}`; {fix}"


class Linter:
    def __init__(
        self, model: Model, traits: Mapping[str, TraitInfo], params: Mapping[str, Any], mixins: list[type]
    ) -> None:
        self._traits, self._globals, self._mixins = traits, model.globals, mixins
        self._has_space = model.scenario.world.has_space
        of_agents = (mixin for mixin in mixins if issubclass(Agent, mixin.__bases__[0]))
        added = [name for mixin in of_agents for name in vars(mixin) if not name.startswith("_")]
        if twice := [name for name in added if name in MEMBERS or added.count(name) > 1]:
            raise AnimatError(f"a plugin declares me.{twice[0]}, which `me` has already")
        self._known: dict[str, Any] = {
            "trait": traits,
            "param": params,
            "global": model.globals,
            **{
                f"choice of global {name}": it.choices
                for name, (it, _) in model.globals.items()
                if it.choices
            },
            "template": model.templates,
            "need": model.needs,
            "stimulus": model.stimuli,
            "quality": model.qualities,
            MEMBER: MEMBERS | dict.fromkeys(added),
            "outcome action": VERBS,
            "outcome status": STATUSES,
            "outcome reason": REASONS,
            **{f"choice of {name}": info.choices for name, info in traits.items() if info.choices},
        }

    def allow(self, names: Mapping[str, Iterable[str]]) -> None:
        for what, more in names.items():
            self._known[what] = dict.fromkeys([*self._known.get(what, ()), *more])

    def check(self, program: Program, *, live: bool) -> None:
        for what, name, file, line in program.mentions:
            if program.handle is Agent or what not in (MEMBER, ASSIGNED, ASKED):
                self._check_name(program, f"{file}:{line}", what, name)
                cause = self._misuse(what, name, live)
            else:
                cause = self._rule_misuse(program.handle, what, name)
            if cause := cause or (None if live else _forbidden_write(program, what, name)):
                raise _mistake(program, f"{file}:{line}", cause)
        for where, cause in chain(
            unseeded_draws(program.behavior), () if live else _changes_to_others(program)
        ):
            raise _mistake(program, where, cause)

    def doubts(self, program: Program) -> Iterator[str]:
        """Attributes that no handle has, on variables that seem to hold entities."""
        classes = (Agent, Tile, Observer, Vec, list, program.handle, *self._mixins)
        known, members = {name for each in classes for name in dir(each)}, self._known[MEMBER]
        for code in (inner for each in program.codes for inner in nested(each)):
            for variable, name, line in attributes_of_entities(code):
                close = get_close_matches(name, members, cutoff=0.75)
                if name not in known and (meant := [f"traits.{name}"] if name in self._traits else close):
                    yield f"{code.co_filename}:{line}: entities have no {name}; try {variable}.{meant[0]}"

    def _rule_misuse(self, handle: type, what: str, name: str) -> str | None:
        added = (vars(mixin) for mixin in self._mixins if issubclass(handle, mixin.__bases__[0]))
        members = [*dir(handle), *(each for names in added for each in names)]
        own = "tile.layers" if handle is Tile else "world.globals"
        if what == ASSIGNED:
            return f"{name} can't be set on the {handle.__name__}; to keep a value, set {own}.{name}"
        if what == MEMBER and name not in members:
            public = [each for each in members if not each.startswith("_")]
            return f"{unknown(f'member of {handle.__name__}', name, public)} (its values are in {own})"
        return None

    def _misuse(self, what: str, name: str, live: bool) -> str | None:
        if what == "argument of globals":
            return f"here globals are attributes, so write .globals.{name}"
        if what == MEMBER and name in NEED_SPACE and not self._has_space:
            return f"me.{name} needs space, and the world has none; add `world: {{size: [100, 100]}}`"
        if what == PART:
            return f"{name} is a copy, so setting a part of it would change nothing; set the whole vector"
        if what == ASSIGNED and name in self._traits:
            return f"me.{name} can't be set; set me.traits.{name}"
        if what == ASSIGNED and not name.startswith("_"):
            return (
                f"me.{name} can't be set; {CHANGED_BY.get(name, 'to keep a value, declare a trait for it')}"
            )
        if what == ASKED and name in ("reproduce", "spawn"):
            return None if live else f"me.{name} gives the newcomer only in live code; {GO_LIVE}"
        if what == ASKED and (name in INTENTS or name == "do"):
            later = "test inside the interaction" if name == "do" else "read me.outcome on a later tick"
            return f"me.{name} gives no result, since it happens once everyone has thought; {later}"
        return None

    def _obstacle(self, program: Program) -> tuple[str, str] | None:
        for what, name, file, line in program.mentions:
            if what == MADE_UP:
                return f"{file}:{line}", "it makes up the name of a signal, or a reason, as it runs"
            if what == "trait" and name in self._traits and (kind := self._traits[name].type) in PYTHON_ONLY:
                return f"{file}:{line}", f"it uses the trait {name}, which is {kind.value}"
            if what == "global" and (kind := self._globals[name].domain.type) in PYTHON_ONLY:
                return f"{file}:{line}", f"it uses the global {name}, which is {kind.value}"
        return next(iter(program.obstacles), None)

    def may_compile(self, program: Program) -> bool:
        """Warn of what is known to stop the compiler."""
        if found := self._obstacle(program):
            _warn(program, *found)
        return not found

    def warn_of_callee(self, program: Program, callee: str) -> None:
        code = program.behavior.code
        _warn(program, f"{code.co_filename}:{code.co_firstlineno}", f"it calls {callee}, which does")

    def report(self, program: Program, error: Exception, state: type[Columns]) -> None:
        """Warn of what stopped the compiler, unless it is a misspelling, which Python would meet too."""
        where, reason, missing = obstacle(program, error)
        self._check_name(program, where, *missing)
        code, cause = program.first_failure() or (program.behavior.code, error)
        if found := member_mistake(code, state, cause):
            raise _mistake(program, *found)
        if refusal := re.search(r"this [\w ]+ is read-only here; [^\n\x1b]*", str(error)):
            raise _mistake(program, where, refusal[0])
        if missing[0] == OF_OTHER and missing[1] in MEMBERS:
            raise _mistake(program, where, f"only live code can use another's `{missing[1]}`; {GO_LIVE}")
        if reason == READ_ONLY:
            shared = "code that runs together only reads globals and others' traits"
            raise _mistake(program, where, f"{reason}: {shared}; take a .copy(), or {GO_LIVE}")
        if re.fullmatch(r"indexing doesn't compile for (list|tuple|array) and float.*", reason):
            reason += "; a trait is a float unless it is declared as in {type: int, value: 0}"
        log.debug("the compiler says", exc_info=error)
        _warn(program, where, reason)

    def _check_name(self, program: Program, where: str, what: str, name: str) -> None:
        if what in self._known and name not in self._known[what]:
            for plugin in registered() if what == MEMBER else ():
                if plugin.members and plugin.scenario_keys and name in vars(plugin.members):
                    keys = " or ".join(f"`{key}`" for key in plugin.scenario_keys.model_fields)
                    raise _mistake(program, where, f"me.{name} needs the scenario to have {keys}")
            raise _mistake(program, where, unknown(what, name, self._known[what]) + absences())
