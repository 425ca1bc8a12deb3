"""Compiling ahead, for programs that can't wait in mid-run."""

import gc
from functools import cache

from animat.core.jit import Kernel
from animat.engine.engine import Engine
from animat.model import sampler
from animat.model.minds import ExternalMind
from animat.minds.keylock.spec import KeyLockMind
from animat.model.templates import Template

# No call gives a world another of these minds, and those that it has were prepared with its tick.
FIXED_AT_LOAD = ("animat.minds.deliberative.", "animat.minds.keylock.")


def is_driven_by_a_game(template: Template) -> bool:
    net = template.mind_of(KeyLockMind)
    has_buttons = net is not None and any(each.sensor == "input" for each in net.executables.values())
    return has_buttons or template.physics == "external" or template.mind_of(ExternalMind) is not None


def prepare_every_call(engine: Engine) -> None:
    for kernel in Kernel.defined:
        if isinstance(engine.state, kernel.owner) and not kernel.__module__.startswith(FIXED_AT_LOAD):
            kernel.prepare(engine.state)
    sampler.prepare()
    _settle_imports()


@cache
def _settle_imports() -> None:
    """Imports leave so many new objects that a full collection is soon due, which takes two frames."""
    gc.collect()
