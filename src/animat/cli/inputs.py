"""Turns options into what `load` takes."""

import gc
import sys
import traceback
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
    _freeze_imports()
    return [_import_file(file) for file in files or ()]


@cache
def _freeze_imports() -> None:
    """Collecting them would take a fifth of a short command, as it exits. Users' objects come after."""
    gc.freeze()


def _import_file(file: Path) -> ModuleType:
    """Run a file as a module that can import its neighbors."""
    module = ModuleType(f"animat_with_{file.stem}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    sys.path.insert(0, str(file.parent.resolve()))
    # Python's own cache goes by size and by time to the second, which can miss a quick edit.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        place = f"{file}:{lines[-1]}" if lines else str(file)
        raise AnimatError(f"{place}: {type(error).__name__}: {error}") from None
    finally:
        sys.dont_write_bytecode = writes_bytecode
    return module
