"""Adds SystemObjectTemplate to a world when one is first spawned, so that other worlds don't carry it."""

import numpy as np

from animat.core.columns import Role
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.state import State
from animat.features.players.plugin import Players
from animat.features.turns.plugin import TurnsPlugin
from animat.features.turns.spec import rules_of
from animat.model.commands import Spawn
from animat.model.domains import TraitType
from animat.model.model import Model
from animat.model.parts import BUILT_IN
from animat.model.problems import validate
from animat.model.scenario import template_spec
from animat.model.traits import SHARED, allocate_trait_columns
from animat.space.bounds import confine
from animat.space.walls import refuse_walls

SYSTEM, ORDER = "SystemObjectTemplate", "AgentOrder"
# As a scenario has it once its object state has been merged in.
RESOLVED = {"kind": "object", "traits": {ORDER: {"type": BUILT_IN[ORDER]["type"]}}}


def add_built_in_template(engine: Engine, command: Spawn) -> None:
    """Make the world as if its scenario had named the built-in template that a command spawns."""
    if command.spawn not in BUILT_IN or command.spawn in engine.model.templates:
        return
    if command.spawn != SYSTEM:
        kind = BUILT_IN[command.spawn]["kind"]
        raise AnimatError(f"{command.spawn} is a template of the kind {kind}, so it makes no entity")
    s, model = engine.state, _with_system(engine.model)
    # An empty world of the new model has the tables to copy, and refuses a faulty command first.
    empty = type(engine)(model, dict(engine.phase_table.library.known), 1, engine.examples)
    empty.perform(command)
    if command.at is not None:
        refuse_walls(s, np.array([confine(s, command.at)[:]]))
    if command.name in engine.lookup.ids and engine.lookup.lives(command.name):
        raise AnimatError(f"the name {command.name!r} is taken")
    _copy_tables(empty.state, s)
    # Every part of the engine holds this one model.
    vars(engine.model).update(vars(model))
    Players.of(engine).read_templates(model)
    if TurnsPlugin.name not in engine.plugins:
        engine.add(TurnsPlugin)
    TurnsPlugin.of(engine).admit_templates()
    engine.phase_table.library.fit()
    if not engine.drawn:
        engine.prepare()


def _with_system(model: Model) -> Model:
    """It comes last, so that no template or trait changes its number."""
    if ORDER in model.traits and model.traits[ORDER].type is not TraitType.AGENT_ORDER:
        raise AnimatError(f"{SYSTEM} needs the name {ORDER!r}, which one of the scenario's traits has")
    scenario, source = model.scenario, model.source
    templates = scenario.templates | {SYSTEM: validate(template_spec(), RESOLVED)}
    return Model(
        scenario.model_copy(update={"templates": templates, "turns": rules_of(model)}),
        {"turns": {}} | source | {"templates": source.get("templates", {}) | {SYSTEM: RESOLVED}},
    )


def _copy_tables(source: State, s: State) -> None:
    """Take over the tables of templates and traits."""
    known = s.sizes["traits"]
    sizes = {
        name: size for name, size in source.sizes.items() if name.endswith("templates") or name == "traits"
    }
    s.resize(**sizes)
    for name, declared in s.columns.items():
        if declared.role is Role.MODEL and declared.shape[0] in sizes:
            s.arrays[name][:] = source.arrays[name]
    for index in range(known, s.sizes["traits"]):
        s.trait_slot[index] = SHARED
        allocate_trait_columns(s, [index])
