"""Compiles kernels on all cores. Within `compiling()` they are queued, and helper processes share the queue.

A helper is a new interpreter that runs `core/helper.py` and none of the user's program. Whatever a helper
fails to deliver is compiled by the thread that queued it, so helpers change only how long it takes.
"""

import gc
import json
import os
import subprocess
import sys
import traceback
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from threading import Condition, Thread, current_thread, main_thread
from typing import NamedTuple

from animat.core import cache
from animat.core.errors import AnimatError
from animat.core.memory import free_memory, processors

Progress = Callable[[float], object]

# In a frozen program, the run-time hook answers to this argument before the program starts.
HELPER_ARGUMENT = "--animat-compile"
HELPER_BYTES = 500 << 20
# Past this many processes, the longest kernel decides how long it takes.
USUAL_JOBS = 8
# Kernels are found as a world is built, so until the end the total is taken to be at least this.
USUAL_KERNELS = 30
REPORT_SECONDS = 0.05


class Job(NamedTuple):
    key: str
    request: tuple[str, ...]  # by which a helper finds the kernel
    run: Callable[[], object]  # loads it in this process, and compiles it if no helper has
    size: int  # in proportion to the time that compiling takes, roughly


class _Cancelled(BaseException):
    """Carries a listener's error past the code that would take it for the compiler's."""


def _jobs_asked_for() -> int:
    given = os.environ.get("ANIMAT_JOBS", "").strip()
    if given and not (given.isdecimal() and int(given)):
        raise AnimatError(f"ANIMAT_JOBS must be a whole number from 1 up, got {given!r:.60}")
    return int(given or 0)


def job_count() -> int:
    """How many processes may compile at once."""
    return _jobs_asked_for() or min(processors(), USUAL_JOBS, 1 + free_memory() // HELPER_BYTES)


def _helper_command() -> list[str] | None:
    if hasattr(sys, "_MEIPASS"):
        return [sys.executable, HELPER_ARGUMENT]
    if hasattr(sys, "frozen") or not Path(sys.executable or "").name.lower().startswith("python"):
        return None  # the executable is a program that embeds Python, which must not start again
    return [sys.executable, "-P", "-m", "animat.core.helper"]


class KernelBatch:
    """Only the thread that made it calls its methods. Each helper is fed by a thread of its own."""

    def __init__(self) -> None:
        _jobs_asked_for()  # a mistake is reported here, where no compiler is blamed for it
        self.listeners: list[Progress] = []
        self._changed = Condition()
        self.keys: set[str] = set()
        self._queued: dict[str, Job] = {}
        self._sent: dict[str, Job] = {}
        self._returned: dict[str, Job] = {}
        self._helpers: list[tuple[subprocess.Popen[bytes], Thread]] = []
        self._most_helpers: int | None = None
        self._is_closed = False
        self._done, self._share = 0, 0.0

    def add(self, job: Job) -> None:
        if job.key not in self.keys:
            with self._changed:
                self._queued[job.key] = job
                self._changed.notify_all()
            self.begin(job.key)

    def begin(self, key: str) -> None:
        """Count a piece of work."""
        self.keys.add(key)
        if self._most_helpers is None:
            self._most_helpers = job_count() - 1
        # One kernel alone is compiled sooner than a helper starts.
        if len(self._helpers) < min(self._most_helpers, len(self._queued) - 1):
            self._start_helper()
        self._report()

    def end(self) -> None:
        """Count a piece of work as done."""
        left = max(len(self.keys), USUAL_KERNELS) - self._done
        self._done += 1
        self._share += (1 - self._share) / (max(left, 1) + 1)
        self._report()

    def wait(self, key: str | None = None) -> None:
        """Work until this job is done, or all are."""
        while True:
            with self._changed:
                unfinished = self._queued | self._sent | self._returned
                if key not in unfinished if key else not unfinished:
                    return
                job = self._choose(key)
                if not job:
                    self._changed.wait(REPORT_SECONDS)
            if job:
                job.run()
                self.end()
            else:
                self._report()

    def _choose(self, needed: str | None) -> Job | None:
        """Helpers take the largest, so this thread takes what it needs, or else the newest."""
        for jobs in (self._queued, self._returned):
            if needed and needed in jobs:
                return jobs.pop(needed)
        jobs = self._returned or self._queued
        # Another program may be compiling the same world. Waiting for it comes last.
        return jobs.pop(min(reversed(jobs), key=cache.is_being_compiled)) if jobs else None

    def close(self) -> None:
        """Entries are stored whole or not at all, so a helper can be killed at any moment."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for process, _ in self._helpers:
            process.kill()
        for _, thread in self._helpers:
            thread.join()

    def _report(self) -> None:
        try:
            for listener in self.listeners:
                listener(self._share)
        except Exception as error:
            raise _Cancelled(error) from None

    def _start_helper(self) -> None:
        if command := _helper_command():
            with suppress(OSError):
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                thread = Thread(target=self._feed, args=(process,), name="animat-compiler", daemon=True)
                thread.start()
                self._helpers.append((process, thread))
                return
        self._most_helpers = 0

    def _feed(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError), process:  # the helper has died
            is_ready = process.stdout.readline()
            while is_ready and (job := self._take()):
                try:
                    process.stdin.write(json.dumps([job.key, *job.request]).encode() + b"\n")
                    process.stdin.flush()
                    entries = json.loads(process.stdout.readline())
                    cache.adopt({key: b64decode(entry) for key, entry in entries.items()})
                finally:
                    with self._changed:
                        self._returned[job.key] = self._sent.pop(job.key)
                        self._changed.notify_all()

    def _take(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queued or self._is_closed)
            if self._is_closed:
                return None
            key = min(self._queued, key=lambda key: (cache.is_being_compiled(key), -self._queued[key].size))
            self._sent[key] = self._queued.pop(key)
            return self._sent[key]


_current: ContextVar[KernelBatch | None] = ContextVar("batch", default=None)
current = _current.get


@contextmanager
def _interruptible() -> Iterator[None]:
    """Python drops a Ctrl-C that falls in a finalizer or in a callback from LLVM. This raises it again."""
    if current_thread() is not main_thread():
        yield
        return
    usual, dropped = sys.unraisablehook, list[object]()
    sys.unraisablehook = lambda it: dropped.append(it) if it.exc_type is KeyboardInterrupt else usual(it)
    try:
        yield
    except KeyboardInterrupt as interrupt:
        # LLVM's objects that it left half made would complain as they go.
        sys.unraisablehook = lambda it: None
        traceback.clear_frames(interrupt.__traceback__)
        gc.collect()
        raise
    finally:
        sys.unraisablehook = usual
    if dropped:
        raise KeyboardInterrupt


@contextmanager
def counted(key: str) -> Iterator[None]:
    """Let code that this thread compiles at once count toward the progress of the batch under way."""
    with _interruptible():
        if (batch := current()) and key not in batch.keys:
            batch.begin(key)
            yield
            batch.end()
        else:
            yield


@contextmanager
def compiling(progress: Progress | None = None) -> Iterator[None]:
    """Within this, `Kernel.prepare` only queues what has to be compiled. All of it is loaded by the end.

    While there is compiling, `progress` is called on this thread with the share that is done, below 1.
    """
    outer = current()
    batch = outer or KernelBatch()
    token, listeners = _current.set(batch), batch.listeners
    batch.listeners = [*listeners, progress] if progress else listeners
    try:
        yield
        batch.wait()
    except _Cancelled as cancelled:
        if outer:
            raise
        raise cancelled.args[0] from None
    finally:
        batch.listeners = listeners
        _current.reset(token)
        if not outer:
            batch.close()
