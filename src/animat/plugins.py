"""All that it takes to write a plugin. The manual's page on plugins builds two."""

from animat.behaviors.functions import compose
from animat.behaviors.mind import Remark
from animat.behaviors.running import Scripted
from animat.behaviors.signatures import call_problems
from animat.core.columns import Role, column, scalar
from animat.core.entities import ComponentTable
from animat.core.errors import unknown
from animat.core.jit import compiled, kernel
from animat.core.structs import struct
from animat.engine.state import State
from animat.model.commands import Command, Order
from animat.model.minds import AnyMind, MindSpec
from animat.model.values import Fraction, Name, Number, Spec, Ticks
from animat.registry import register, registered
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

__all__ = [
    "AnyMind",
    "Command",
    "ComponentTable",
    "Fraction",
    "MindSpec",
    "Name",
    "Number",
    "Order",
    "Plugin",
    "Remark",
    "Role",
    "Scripted",
    "Spec",
    "Stage",
    "State",
    "System",
    "Ticks",
    "call_problems",
    "column",
    "compiled",
    "compose",
    "kernel",
    "register",
    "registered",
    "scalar",
    "struct",
    "unknown",
]
