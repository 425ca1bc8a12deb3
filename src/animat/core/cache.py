"""Keeps machine code between runs, under a key that covers everything it was made from."""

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

from animat.core.compiler import MachineCode, target_description
from animat.core.fingerprint import BACK_END

# No behavior reaches into these folders.
NEVER_COMPILED = frozenset({"cli", "examples", "experiments", "record", "scenario", "viewer", "world"})
UNUSED_SECONDS = 30 * 24 * 3600
CHECKSUM_BYTES = 32
LONGEST_WAIT_SECONDS = 120

# Entries that this process has read, made or been sent. A key always means the same code.
_held: dict[str, bytes] = {}


def _hash(files: Iterable[Path]) -> str:
    tools = (sys.version, np.__version__, numba.__version__, llvmlite.__version__, target_description())
    return hashlib.sha256(b"".join([repr(tools).encode(), *map(Path.read_bytes, files)])).hexdigest()[:24]


# Both are taken at import, so that an upgrade under a running process can't file old code under a new key.
_PACKAGE = Path(__file__).parent.parent
# What all machine code depends on. The rest of a kernel's key is its `fingerprint`.
ENGINE = _hash(_PACKAGE.parent / f"{module.replace('.', '/')}.py" for module in BACK_END)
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


def export() -> dict[str, bytes]:
    """Entries for a process with the same `ENGINE` to `adopt`."""
    return dict(_held)


def adopt(entries: dict[str, bytes]) -> None:
    _held.update(entries)


@contextmanager
def turn_to_compile(key: str) -> Iterator[None]:
    """Of several processes that lack the same code, one compiles it while the others wait."""
    from filelock import FileLock

    path = folder() / f"{key}.lock"
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # then each compiles for itself
            _make_folder()
            held.enter_context(FileLock(path, timeout=LONGEST_WAIT_SECONDS))
        yield
    with suppress(OSError):
        path.unlink()


def _checksum(key: str, body: bytes) -> bytes:
    """It covers the names too, so that whole code in the wrong place is never run."""
    return hashlib.sha256(f"{ENGINE}/{key}".encode() + body).digest()


def fetch(key: str) -> MachineCode | None:
    """The code stored under `key`, or None if it is missing or damaged."""
    try:
        stored = _held.get(key) or (folder() / key).read_bytes()
    except OSError:
        return None
    checksum, body = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    if _checksum(key, body) != checksum:
        return None
    _held[key] = stored
    with suppress(OSError):
        os.utime(folder())
    header, _, object_file = body.partition(b"\n")
    entry, environments, allocates = json.loads(header)
    return MachineCode(entry, tuple(environments), allocates, object_file)


def store(key: str, code: MachineCode) -> None:
    """Store code whole or not at all. Where nothing can be written, the next run compiles again."""
    body = json.dumps(code[:-1]).encode() + b"\n" + code.object_file
    _held[key] = entry = _checksum(key, body) + body
    draft = folder() / f"{uuid.uuid4().hex}.draft"
    try:
        _make_folder()
        shutil.rmtree(folder() / key, ignore_errors=True)
        draft.write_bytes(entry)
        draft.replace(folder() / key)
    except OSError:
        with suppress(OSError):
            draft.unlink()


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
