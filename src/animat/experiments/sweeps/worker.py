"""A process that makes runs, one at a time, for a thread of this machine's pool or of a Dask worker.

It is a fresh interpreter that never imports the user's script, so that a script needs no guard on any
system. Each has a pipe of its own, so a death is pinned on one run and costs the others nothing. The pools of
`multiprocessing` offer neither, and can't be started from a Dask worker.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from animat.core.errors import AnimatError

ATTEMPTS = 3
IDLE_SECONDS = 60
REPLY = b"animat replies\n"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Ctrl-C is for the sweep, which then ends its workers.
APART: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class WorkerDied(Exception):
    """The same call killed one process after another."""


class WorkerProcess:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._setup: bytes | None = None
        self._lock = threading.Lock()
        self._closed = False

    def call(self, setup: bytes, call: bytes) -> Any:
        """Both are made by `bundle`. Each process is given the `setup` once, before its first call."""
        ready, ending = False, ""
        for _ in range(ATTEMPTS):
            process, ready = self._start(), False
            try:
                if setup != self._setup:
                    _exchange(process, setup)
                self._setup, ready = setup, True
                return _exchange(process, call)
            except (OSError, EOFError, pickle.UnpicklingError):
                ending = _ending(_reap(process))
        if ready:
            raise WorkerDied(f"it killed its worker {ATTEMPTS} times: {ending}")
        raise AnimatError(f"no worker process could be started: {ending}")

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise AnimatError("the sweep is over")
            if self._process is None or self._process.poll() is not None:
                if self._process:
                    _reap(self._process)
                paths = os.pathsep.join(each or os.curdir for each in map(str, sys.path))
                self._setup, self._process = (
                    None,
                    subprocess.Popen(
                        [sys.executable, "-u", "-P", "-c", f"from {__name__} import serve; serve()"],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        env={**ONE_THREAD, **os.environ, "PYTHONPATH": paths, "PYTHONHASHSEED": "0"},
                        **APART,
                    ),
                )
            return self._process

    def close(self) -> None:
        """May be called from any thread, and ends a call that is under way."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()
                _reap(self._process)


def bundle(function: Callable[..., Any], *args: Any) -> bytes:
    return pickle.dumps((function, args))


def _exchange(process: "subprocess.Popen[bytes]", call: bytes) -> Any:
    assert process.stdin and process.stdout
    try:
        pickle.dump(call, process.stdin)
        process.stdin.flush()
        # Whatever else Python's start-up printed comes first.
        while (line := process.stdout.readline()) != REPLY:
            if not line:
                raise EOFError
        answer, complaint = pickle.load(process.stdout)
    except ValueError:  # closed from another thread
        raise EOFError from None
    if complaint:
        raise AnimatError(f"a worker failed: {complaint}")
    return answer


def _reap(process: "subprocess.Popen[bytes]") -> int:
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            pipe and pipe.close()
    return process.wait()


def _ending(status: int) -> str:
    return f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"


def serve() -> None:
    # The pipes are moved out of the way of users' code, which may print or ask for input.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    from animat.experiments.sweeps.trial import OnceFilter

    logging.getLogger("animat").addFilter(OnceFilter())
    with suppress(queue.Empty, BrokenPipeError):
        while call := calls.get(timeout=IDLE_SECONDS):
            try:
                function, args = pickle.loads(call)
                reply: tuple[Any, str | None] = function(*args), None
            except Exception as error:
                reply = None, f"{type(error).__name__}: {error}"
            replies.write(b"\n" + REPLY + pickle.dumps(reply))
            replies.flush()
    os._exit(0)


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes however the other process ends, and then nobody wants the run under way."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)
