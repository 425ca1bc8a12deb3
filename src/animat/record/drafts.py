"""Files and folders that appear whole or not at all, however the process ends.

Each is written as a draft beside its place, and renamed. On Linux a file's draft has no name until it is
whole, so a kill takes it away. Any other draft is locked while its writer lives, and the next writer in
that folder removes those that are not.
"""

import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

if sys.platform != "win32":
    import fcntl

DRAFT = re.compile(r"\.[0-9a-f]{32}\.draft")
DESCRIPTORS = Path("/proc/self/fd")
# A writer may not have locked a draft that is still empty, and on Windows none is locked.
GRACE_SECONDS = 60


@contextmanager
def replacing(path: Path, *, tidy: bool = True) -> Iterator[IO[bytes]]:
    """Write a file, and leave any earlier one as it is until then.

    To `tidy` takes a look at every name in the folder, so who writes many files there does that just once.
    """
    with _draft_for(path, tidy) as (draft, target), open(draft, "wb", opener=_open_unnamed) as stream:
        _lock(stream.fileno())
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        if not draft.exists():
            _link(stream.fileno(), draft)
        if target.exists():
            shutil.copymode(target, draft)
        if sys.platform == "win32":  # which renames nothing that is open
            stream.close()
        draft.replace(target)


@contextmanager
def creating_folder(path: Path) -> Iterator[Path]:
    """Give a folder to fill, which then becomes `path`."""
    with _draft_for(path, True) as (draft, target), ExitStack() as held:
        draft.mkdir(parents=True)
        if sys.platform != "win32":
            _lock(held.enter_context(_opened(draft)))
        yield draft
        draft.rename(target)


def remove_drafts(folder: Path) -> None:
    """Remove those whose writers were killed."""
    with suppress(OSError):
        for name in filter(DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208
            with suppress(OSError):
                if _is_abandoned(folder / name):
                    _remove(folder / name)


@contextmanager
def _draft_for(path: Path, tidy: bool) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    if tidy:
        remove_drafts(target.parent)
    draft = target.parent / f".{uuid.uuid4().hex}.draft"
    try:
        yield draft, target
    finally:
        _remove(draft)


def _open_unnamed(draft: str, flags: int) -> int:
    """Where the file system can't do that, the draft has its name from the start."""
    if hasattr(os, "O_TMPFILE") and DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.open(Path(draft).parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return os.open(draft, flags, 0o666)


def _link(descriptor: int, draft: Path) -> None:
    try:
        with _opened(DESCRIPTORS) as folder:
            os.link(str(descriptor), draft, src_dir_fd=folder)
    except OSError:  # hard links may be forbidden
        shutil.copyfile(DESCRIPTORS / str(descriptor), draft)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _lock(descriptor: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # where nothing can be locked, nothing is taken for abandoned either
            fcntl.flock(descriptor, fcntl.LOCK_EX)


def _is_abandoned(draft: Path) -> bool:
    """Raises an OSError if it is locked."""
    status = draft.stat()
    old = time.time() - status.st_mtime > GRACE_SECONDS
    if sys.platform == "win32":
        return old
    begun = any(draft.iterdir()) if draft.is_dir() else status.st_size > 0
    with _opened(draft) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    return begun or old


def _remove(draft: Path) -> None:
    shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)
