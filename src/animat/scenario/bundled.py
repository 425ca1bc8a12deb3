"""The behaviors that ship with animat."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from animat.behaviors import stock
from animat.behaviors.functions import Behavior, collect
from animat.examples import BEHAVIORS, FOLDER, names
from animat.registry import registered


def among(files: Iterable[Path]) -> list[str]:
    """The names of those files that are bundled scenarios."""
    return list(dict.fromkeys(file.parent.name for file in files if file.parent.parent == FOLDER))


def plugins_functions() -> dict[str, Behavior]:
    return collect(each for plugin in registered() for each in plugin.actions)


def behaviors_of(examples: Iterable[str]) -> dict[str, Behavior]:
    """The stock behaviors, plugins' and those of these examples. No other name ever brings code with it."""
    known = collect(stock) | plugins_functions()
    for name in examples:
        if name in names() and (FOLDER / name / BEHAVIORS).exists():
            known |= collect(import_module(f"animat.examples.{name}.behaviors"))
    return known
