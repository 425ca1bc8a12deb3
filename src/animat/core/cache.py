"""Keeps machine code between runs, under a key that covers everything it was made from.

Code that was compiled ahead, for the baseline processor, lies in folders named `PREBUILT`. They are looked
for only beside Python code that has been run, so that a data file never brings machine code with it.
"""

import hashlib
import json
import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import llvmlite
import numba
import numpy as np
import platformdirs

from animat.core.compiler import MachineCode, runs_baseline, target_description
from animat.core.fingerprint import BACK_END

# No behavior reaches into these folders.
NEVER_COMPILED = frozenset(
    {"cli", "examples", "experiments", "record", "scenario", "shipping", "viewer", "world"}
)
PREBUILT = "__animat__"
UNUSED_SECONDS = 30 * 24 * 3600
CHECKSUM_BYTES = 32
LONGEST_WAIT_SECONDS = 120

# Entries that this process has read, made or been sent. A key always means the same code.
_held: dict[str, bytes] = {}


def _hash(files: Iterable[Path], target: str = "") -> str:
    """A patch release of Python or NumPy changes neither their binary interface nor what Numba makes."""
    python = sys.implementation.cache_tag, getattr(sys, "abiflags", "")
    tools = (python, np.__version__.split(".")[:2], numba.__version__, llvmlite.__version__, target)
    return hashlib.sha256(b"".join([repr(tools).encode(), *map(Path.read_bytes, files)])).hexdigest()[:24]


# These are taken at import, so that an upgrade under a running process can't file old code under a new key.
_PACKAGE = Path(__file__).parent.parent
_BACK_END = [_PACKAGE.parent / f"{module.replace('.', '/')}.py" for module in BACK_END]
# What all machine code depends on. The rest of a kernel's key is its `fingerprint`.
ENGINE = _hash(_BACK_END, target_description())
BASELINE_ENGINE = _hash(_BACK_END, target_description(baseline=True))
# What a behavior's depends on too, since the compiler of behaviors rewrites the calls in them.
SOURCE = _hash(
    file
    for part in sorted(_PACKAGE.iterdir())
    if part.name not in NEVER_COMPILED
    for file in sorted(part.rglob("*.py"))
)


def folder() -> Path:
    root = os.environ.get("ANIMAT_CACHE") or platformdirs.user_cache_dir("animat", appauthor=False)
    return Path(root) / f"engine-{ENGINE}"


def prebuilt_in(parent: Path) -> Path:
    return parent / PREBUILT / f"engine-{BASELINE_ENGINE}"


def look_beside(files: Iterable[str | None]) -> None:
    """From now on, use the code that was compiled ahead into the folders of these Python files."""
    for file in filter(None, set(files)):
        with suppress(OSError):
            if (found := prebuilt_in(Path(file).absolute().parent)).is_dir() and runs_baseline():
                _prebuilt[found] = None


_prebuilt: dict[Path, None] = {}
look_beside([str(_PACKAGE / "__init__.py"), getattr(sys.modules.get("__main__"), "__file__", None)])


def export() -> dict[str, bytes]:
    """Entries for a process with the same `ENGINE` to `adopt`."""
    return dict(_held)


def adopt(entries: dict[str, bytes]) -> None:
    _held.update(entries)


def _lock(key: str) -> Path:
    return folder() / f"{key}.lock"


def is_being_compiled(key: str) -> bool:
    """Only a hint, since a process that was killed leaves its lock file."""
    with suppress(OSError):
        return _lock(key).exists()
    return False


@contextmanager
def turn_to_compile(key: str) -> Iterator[None]:
    """Of several processes that lack the same code, one compiles it while the others wait."""
    from filelock import FileLock

    path = _lock(key)
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # then each compiles for itself
            _make_folder()
            held.enter_context(FileLock(path, timeout=LONGEST_WAIT_SECONDS))
        yield
    with suppress(OSError):
        path.unlink()


def _checksum(engine: str, key: str, body: bytes) -> bytes:
    """It covers the names too, so that whole code in the wrong place is never run."""
    return hashlib.sha256(f"{engine}/{key}".encode() + body).digest()


def _copies(key: str) -> Iterator[tuple[str, bytes]]:
    """Each with the engine that it has to be for."""
    yield ENGINE, _held.get(key, b"")
    for prebuilt in [*_prebuilt]:
        with suppress(OSError):
            yield BASELINE_ENGINE, (prebuilt / key).read_bytes()
    with suppress(OSError):
        os.utime(folder())
    with suppress(OSError):
        yield ENGINE, (folder() / key).read_bytes()


def fetch(key: str) -> MachineCode | None:
    """The code stored under `key`, or None if it is missing or damaged."""
    for engine, stored in _copies(key):
        checksum, body = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if _checksum(engine, key, body) == checksum:
            _held[key] = _checksum(ENGINE, key, body) + body
            header, _, object_file = body.partition(b"\n")
            entry, environments, allocates = json.loads(header)
            return MachineCode(entry, tuple(environments), allocates, object_file)
    return None


def store(key: str, code: MachineCode) -> None:
    """Where nothing can be written, the next run compiles again."""
    body = json.dumps(code[:-1]).encode() + b"\n" + code.object_file
    _held[key] = entry = _checksum(ENGINE, key, body) + body
    with suppress(OSError):
        _make_folder()
        write(folder() / key, entry)


def write(path: Path, entry: bytes) -> None:
    """Write an entry whole or not at all."""
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        shutil.rmtree(path, ignore_errors=True)
        draft.write_bytes(entry)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _make_folder() -> None:
    if not folder().is_dir():
        with suppress(OSError):
            folder().unlink()
        folder().mkdir(parents=True, exist_ok=True)
        _discard_unused_engines()


def _discard_unused_engines() -> None:
    for engine in folder().parent.glob("engine-" + "[0-9a-f]" * len(ENGINE)):
        with suppress(OSError):  # another process may be doing the same
            if time.time() - engine.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(engine)
