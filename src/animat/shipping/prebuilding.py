"""What a process that `building.py` started does."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import animat
from animat.behaviors.functions import Behaviors
from animat.core import cache
from animat.core.entities import Entities
from animat.core.errors import file_errors
from animat.core.jit import Kernel
from animat.engine.state import State
from animat.senses.channels import Air
from animat.world.loading import load
from animat.world.progress import showing_compilation


def compile_scenarios(scenarios: Iterable[str], behaviors: Behaviors) -> None:
    for scenario in scenarios:
        with showing_compilation():
            load(scenario, behaviors=behaviors).prepare()


def compile_engine() -> None:
    """Every kernel, for a world and for a `SenseScape` on its own."""
    for module in walk_packages(animat.__path__, "animat."):
        if module.name.split(".")[1] not in {*cache.NEVER_COMPILED, "__main__", "rl"}:
            import_module(module.name)
    with showing_compilation():
        for kernel in Kernel.defined:
            if issubclass(State, kernel.owner) or issubclass(kernel.owner, Entities):
                kernel.queue(State)
            if issubclass(Air, kernel.owner) and kernel.__module__.startswith("animat.senses"):
                kernel.queue(Air)


def save(out: Path) -> None:
    """Add all the code that this process has loaded to what `out` has."""
    folder = cache.prebuilt_in(out)
    with file_errors(f"{out}: could not write"):
        folder.mkdir(parents=True, exist_ok=True)
        for key, entry in cache.export().items():
            cache.write(folder / key, entry)
