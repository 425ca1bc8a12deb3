"""Where runs are made: in processes on this machine, or on a Dask cluster."""

import logging
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from animat.core.errors import AnimatError
from animat.experiments.sweeps.trial import (
    RunInputs,
    RunResult,
    adopt,
    failure,
    machine_code,
    perform,
    recompile,
)
from animat.experiments.sweeps.worker import WorkerDied, WorkerProcess, bundle
from animat.record.provenance import release

T = TypeVar("T")

log = logging.getLogger("animat")

CONNECT_SECONDS = 10
LEAST_SENT_AHEAD = 256
SECONDS_BETWEEN_LOOKS = 0.1  # at whether a Dask task was cancelled

# A Dask worker's threads keep their processes from one task to the next.
_of_thread = threading.local()


class Pool(NamedTuple):
    submit: Callable[[RunInputs, int], "Future[RunResult]"]
    ahead: int  # how many runs to have handed over at any time

    def outcomes(self, runs: Iterable[tuple[T, RunInputs, int]]) -> Iterator[tuple[T, RunResult]]:
        """As they finish."""
        waiting, sent = iter(runs), dict[Future[RunResult], T]()
        while True:
            for label, inputs, seed in islice(waiting, self.ahead - len(sent)):
                sent[self.submit(inputs, seed)] = label
            if not sent:
                return
            # On Windows, Ctrl-C can't break into a wait.
            for future in wait(sent, 0.2, FIRST_COMPLETED).done:
                yield sent.pop(future), future.result()


def _runner() -> WorkerProcess:
    if not hasattr(_of_thread, "runner"):
        _of_thread.runner = WorkerProcess()
    return _of_thread.runner


def _make(setup: bytes, inputs: RunInputs, seed: int, spool: Path) -> RunResult:
    try:
        return _runner().call(setup, bundle(perform, inputs, seed, spool))
    except WorkerDied as death:
        return failure(str(death))


@contextmanager
def local(workers: int, spool: Path) -> Iterator[Pool]:
    runners = [WorkerProcess() for _ in range(workers)]
    spare, setup = list(runners), bundle(adopt, machine_code())
    threads = ThreadPoolExecutor(workers, "animat", lambda: setattr(_of_thread, "runner", spare.pop()))
    try:
        yield Pool(lambda inputs, seed: threads.submit(_make, setup, inputs, seed, spool), 2 * workers)
    finally:
        for runner in runners:
            runner.close()
        threads.shutdown(cancel_futures=True)


def _prepare_cluster(expected: str, call: bytes) -> bytes:
    with _dask_task(expected):
        return bundle(adopt, _runner().call(bundle(release), call))
    return b""


def _make_on_cluster(expected: str, setup: bytes, inputs: bytes, seed: int) -> RunResult:
    """The tables are sent, since the worker may share no disk."""
    with TemporaryDirectory(prefix="animat-sweep-") as spool, _dask_task(expected):
        outcome = _make(setup, pickle.loads(inputs), seed, Path(spool))
        files = {name: file for name, file in outcome.tables.items() if isinstance(file, Path)}
        return outcome._replace(tables={name: file.read_bytes() for name, file in files.items()})
    return failure("it was cancelled")


@contextmanager
def _dask_task(expected: str) -> Iterator[None]:
    """Leave early, ending this thread's process, if the task is cancelled or its client is gone.

    Dask itself only marks such a task, and lets it run on.
    """
    from distributed import get_worker

    if release() != expected:
        raise AnimatError(f"a Dask worker has {release()}, and this sweep needs {expected}")
    worker, runner = get_worker(), _runner()
    task, over, cancelled = (
        worker.state.tasks[worker.get_current_task()],
        threading.Event(),
        threading.Event(),
    )

    def watch() -> None:
        while not over.wait(SECONDS_BETWEEN_LOOKS):
            if task.state == "cancelled":
                cancelled.set()
                runner.close()
                break

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    except AnimatError:
        if not cancelled.is_set():
            raise
    finally:
        over.set()
        watcher.join()
        if cancelled.is_set():
            del _of_thread.runner


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A Dask client. One that was given is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise AnimatError(
            "a sweep on a scheduler needs Dask: install animat with its extra `cluster`"
        ) from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not scheduler:
        raise AnimatError("the scheduler's address is empty")
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise AnimatError(f"there is no Dask scheduler at {scheduler!s:.200}: {error}") from None
    try:
        yield client
    finally:
        client.close()


@contextmanager
def cluster(client: Any, distinct_inputs: list[RunInputs]) -> Iterator[Pool]:
    """One worker compiles for all of them, and only if the code compiled here is of no use to it."""
    from distributed import KilledWorker

    threads = sum(client.nthreads().values())
    if not threads:
        log.warning("the scheduler has no workers yet; the sweep starts when one joins")
    expected, executor = release(), client.get_executor(pure=False)
    setup = client.submit(
        _prepare_cluster, expected, bundle(recompile, machine_code(), distinct_inputs), pure=False
    )
    try:
        yield Pool(
            lambda inputs, seed: executor.submit(
                _make_on_cluster, expected, setup, pickle.dumps(inputs), seed
            ),
            max(4 * threads, LEAST_SENT_AHEAD),
        )
    except (CancelledError, KilledWorker, ImportError, RuntimeError, ConnectionError) as error:
        cause = str(error) or "its scheduler is gone"
        raise AnimatError(f"the cluster could not go on: {cause}; the runs that finished are kept") from None
    finally:
        if client.status == "running":
            executor.shutdown(wait=False)
            client.cancel(setup)
