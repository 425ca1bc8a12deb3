"""The cores and the memory that this process may take: the machine's, within any container's limits."""

import ctypes
import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

PROCESS = Path("/proc/self")


class Controller(NamedTuple):
    """What one version of Linux's control groups calls things."""

    limit: str
    usage: str
    reclaimable: tuple[str, ...]  # in memory.stat: caches that count as usage, but give way


# By the type of their file system.
CONTROLLERS = {
    "cgroup": Controller(
        "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
    ),
    "cgroup2": Controller(
        "memory.max", "memory.current", ("active_file", "inactive_file", "slab_reclaimable")
    ),
}


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_memory() -> int:
    """In bytes, without swap."""
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError):  # only Linux has control groups
        for folder, controller in _groups():
            with suppress(OSError, ValueError):  # this one has no limit
                free = min(free, _headroom(folder, controller))
    return free


def _groups() -> Iterator[tuple[Path, Controller]]:
    """The process's own, and all above them that it can see, since each one's limit holds."""
    own = {}
    for line in _lines("cgroup"):
        _, controllers, group = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for line in _lines("mountinfo"):
        fields = line.split(" ")
        root, mount, kind, options = *map(_unescaped, fields[3:5]), fields[-3], fields[-1].split(",")
        if kind in own and (kind == "cgroup2" or "memory" in options):
            # A container's mount may show just a part of the hierarchy.
            inner = own[kind].relative_to(root) if own[kind].is_relative_to(root) else PurePosixPath()
            yield from ((Path(mount, each), CONTROLLERS[kind]) for each in (inner, *inner.parents))


def _lines(name: str) -> list[str]:
    return [*map(os.fsdecode, (PROCESS / name).read_bytes().splitlines())]


def _unescaped(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), path)


def _headroom(folder: Path, controller: Controller) -> int:
    limit, usage = (int((folder / name).read_text()) for name in (controller.limit, controller.usage))
    stat: dict[str, int] = {}
    with suppress(FileNotFoundError):  # as in some sandboxes
        stat = {key: int(n) for key, n in map(str.split, (folder / "memory.stat").read_text().splitlines())}
    limit = min(limit, stat.get("hierarchical_memory_limit", limit))  # of groups that can't be seen
    return max(limit - usage + sum(stat.get(key, 0) for key in controller.reclaimable), 0)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes millions of objects, which the garbage collector would go over again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def return_freed_memory() -> None:
    """Hand back what large temporary arrays left in the heap, which glibc would keep. Others have no need."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
