"""All that it takes to write a plugin. The manual's page on plugins builds two."""

from animat.behaviors.arrangement import Spans
from animat.behaviors.custom import CustomAction
from animat.behaviors.delegation import delegate
from animat.behaviors.functions import Behavior, Design, Interaction, collect, compose
from animat.behaviors.indexed import Indexed, IndexedState
from animat.behaviors.mind import Remark
from animat.behaviors.running import Scripted
from animat.behaviors.signatures import call_problems
from animat.behaviors.stock import wander
from animat.behaviors.table_driven import TableDriven
from animat.body.actions import Status, Verb
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import ComponentTable
from animat.core.errors import unknown
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.structs import struct
from animat.engine.patching.names import Match
from animat.engine.patching.patch import Patch
from animat.engine.state import State
from animat.model.commands import Command, Order
from animat.model.minds import AnyMind, MindSpec
from animat.model.problems import Invalid, validate
from animat.model.values import Fraction, Name, Number, Spec, Ticks, number
from animat.registry import register, registered
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

__all__ = [
    "AnyMind",
    "Behavior",
    "Code",
    "Command",
    "ComponentTable",
    "CustomAction",
    "Design",
    "Fraction",
    "Indexed",
    "IndexedState",
    "Interaction",
    "Invalid",
    "Match",
    "MindSpec",
    "Name",
    "Number",
    "Order",
    "Patch",
    "Plugin",
    "Record",
    "Remark",
    "Role",
    "Scripted",
    "Spans",
    "Spec",
    "Stage",
    "State",
    "Status",
    "System",
    "TableDriven",
    "Ticks",
    "Verb",
    "call_problems",
    "collect",
    "column",
    "compiled",
    "compose",
    "delegate",
    "field",
    "inlined",
    "kernel",
    "number",
    "records",
    "register",
    "registered",
    "scalar",
    "struct",
    "unknown",
    "validate",
    "wander",
]
