"""What results were made with: versions, and users' code."""

import inspect
import json
import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tokenize import TokenError
from typing import Any

from animat.core.errors import file_errors
from animat.engine.engine import Engine
from animat.record.drafts import replacing

PACKAGES = ("animat", "numpy", "numba", "llvmlite")


def versions() -> dict[str, str]:
    system = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    return {name: version(name) for name in PACKAGES} | system


@cache
def release() -> str:
    """What must be the same for code to have the same hash, and wherever the runs of one sweep are made."""
    return f"animat {version('animat')} on Python {platform.python_version().rpartition('.')[0]}"


def fingerprints(engine: Engine) -> dict[str, str]:
    """A hash of each behavior in use, with the helpers and constants that it reached at load."""
    programs = engine.phase_table.library.programs
    return dict(sorted((behavior.name, program.fingerprint) for behavior, program in programs.items()))


def behavior_code(engine: Engine) -> dict[str, Any]:
    """What a snapshot keeps of the code that ran."""
    hashes = fingerprints(engine)
    return {"release": release(), "behaviors": hashes} if hashes else {}


def code_changes(then: Mapping[str, Any], engine: Engine) -> str | None:
    """In words, how a world's behaviors differ from an earlier `behavior_code`."""
    if not (names := changed(then.get("behaviors", {}), fingerprints(engine))):
        return None
    if then["release"] != release():
        return f"it was saved by {then['release']}, so the code of {names} can't be compared, and may differ"
    return f"it was saved with other code for {names}"


def changed(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    """The names that both have, with different values."""
    return ", ".join(name for name in now if then.get(name, now[name]) != now[name])


def sources(functions: Mapping[str, Callable[..., Any]]) -> dict[str, str]:
    """The text of each function that has one."""
    found = {}
    for name, function in sorted(functions.items()):
        with suppress(OSError, TypeError, SyntaxError, TokenError):
            found[name] = inspect.getsource(function)
    return found


def write_json(path: Path, data: Any, *, tidy: bool = True) -> None:
    with file_errors(f"{path}: could not write"), replacing(path, tidy=tidy) as stream:
        stream.write(json.dumps(data, indent=2).encode() + b"\n")
