"""Turns options into what `load` takes."""

import gc
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from animat.core.errors import AnimatError


def parse_value(place: str, text: str) -> Any:
    """It is read as YAML, except that a color or a spreadsheet's #N/A is no comment."""
    from animat.scenario.document import Source, parse

    if not text.strip():
        raise AnimatError(f"{place}: the value is missing; null removes a key, and '' is empty text")
    return text.strip() if text.lstrip().startswith("#") else parse(Source(place, text))


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    overrides = {}
    for setting in settings or ():
        path, equals, value = setting.partition("=")
        if not equals:
            raise AnimatError(f"--set takes PATH=VALUE, got {setting!r}")
        overrides[path.strip()] = parse_value(f"--set {path}", value)
    return overrides


def import_files(files: list[Path] | None) -> list[ModuleType]:
    from animat.world.modules import run_file

    _freeze_imports()
    return [run_file(file) for file in files or ()]


@cache
def _freeze_imports() -> None:
    """Collecting them would take a fifth of a short command, as it exits. Users' objects come after."""
    gc.freeze()
