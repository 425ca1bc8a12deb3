"""Compiling ahead, for programs that can't wait in mid-run."""

import gc
from functools import cache

from animat.core.batch import compiling
from animat.core.jit import Kernel
from animat.engine.engine import Engine
from animat.model import sampler
from animat.model.minds import ExternalMind
from animat.model.templates import Template


def is_driven_by_a_game(template: Template) -> bool:
    has_buttons = any(mind.buttons for mind in template.minds)
    return has_buttons or template.physics == "external" or template.mind_of(ExternalMind) is not None


@compiling()
def prepare_every_call(engine: Engine) -> None:
    # No call gives a world another mind, and those that it has were prepared with its tick.
    minds = {plugin.columns for plugin in engine.plugins.values() if plugin.mind} & {
        *engine.state.block_starts
    }
    # In a notebook, a kernel that was defined again may have been faulty before.
    for kernel in {(each.__module__, vars(each)["__qualname__"]): each for each in Kernel.defined}.values():
        if isinstance(engine.state, kernel.owner) and kernel.owner not in minds:
            kernel.prepare(engine.state)
    sampler.prepare()
    _settle_imports()


@cache
def _settle_imports() -> None:
    """Imports leave so many new objects that a full collection is soon due, which takes two frames."""
    gc.collect()
