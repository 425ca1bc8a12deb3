"""Sweeps and recorded runs as real processes, which are killed, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import pandas as pd
import psutil
import pytest
from worlds import python

SWEEP = ["-m", "animat", "sweep", "farm.yaml", "--with", "minds.py", "--seeds", "2", "--json"]
FATES = ["--vary", "params.fate=live,wait"]


def sweep(farm, *options, status=0):
    result = python(*SWEEP, *options, cwd=farm)
    assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
    return result.stderr if status == 2 else [json.loads(line) for line in result.stdout.splitlines()][:-1]


@contextmanager
def started(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()


def until(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def gated(farm):
    """Options under which runs sign in at a gate, where those whose fate it is wait until it is open."""
    (farm / "gate").mkdir()
    (farm / "farm.yaml").write_text(
        (farm / "farm.yaml").read_text() + f"params: {{gate: {json.dumps(str(farm / 'gate'))}}}\n"
    )
    return lambda: [tuple(map(int, path.name.split("-"))) for path in (farm / "gate").glob("*-*")]


def waiting(farm, visits, out, finished):
    """Wait for so many runs to be on disk and another to be at the gate, and give the latter's visit."""

    def found():
        done = {int(path.stem.split("-")[1]) for path in (farm / out / "runs").glob("*.json")}
        return len(done) >= finished and [visit for visit in visits() if visit[2] not in done]

    return until(found)[0]


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("interrupt", [False, True], ids=["killed", "interrupted"])
def test_a_stopped_sweep_leaves_no_worker_and_resumes_without_redoing(interrupt, farm):
    if interrupt and os.name == "nt":
        pytest.skip("Ctrl-C can't be sent to one process")
    visits, options = gated(farm), [*FATES, "--workers", "1", "--out", "out"]
    with started(*SWEEP, *options, cwd=farm, stderr=subprocess.PIPE) as process:
        worker, *_ = waiting(farm, visits, "out", 1)
        until((farm / "out/results.csv").exists)
        if interrupt:
            assert "another sweep" in sweep(farm, *options, status=2)
        process.send_signal(signal.SIGINT) if interrupt else process.kill()
        assert b"Traceback" not in process.communicate(timeout=180)[1]
        assert process.returncode == 130 or not interrupt
        until(lambda: gone(worker))
    assert len(pd.read_csv(farm / "out/results.csv")) == 1
    (farm / "gate/open").touch()
    assert sorted(row["run"] for row in sweep(farm, *options)) == [1, 2, 3]
    assert list(pd.read_csv(farm / "out/results.csv").omen) == [3] * 4


def test_failures_are_recorded_and_changes_are_refused(farm):
    options = ["--vary", "params.fate=crash,fail,live", "--seeds", "1", "--out", "out"]
    sweep(farm, *options, status=1)
    crash, fail, live = pd.read_csv(farm / "out/results.csv").error
    assert "killed its worker 3 times: exit status 7" in crash and pd.isna(live)
    assert fail.startswith("minds.py:") and fail.endswith("on tick 10: ValueError: =bad omen")
    assert list(pd.read_csv(farm / "out/summary.csv").failed) == [1, 1, 1, 1, 0, 0]
    (farm / "minds.py").write_text("# Comments are no change.\n" + (farm / "minds.py").read_text())
    next((farm / "out/runs").glob("*.ants.parquet")).write_bytes(b"")
    assert [row["run"] for row in sweep(farm, *options, status=1)] == [2]
    assert len(sweep(farm, "--vary", "params.fate=fail", *options[2:], "--retry", status=1)) == 1
    for name, old, new in (
        ("gaits/steps.py", "2.0", "2.25"),
        ("late.py", "1", "22"),
        ("map.txt", ".##", "..#"),
    ):
        (farm / name).write_text((farm / name).read_text().replace(old, new))
    assert "a change to the map and the function omen and the function stroll" in sweep(
        farm, *options, status=2
    )


def test_a_script_needs_no_guard_and_its_workers_compile_nothing(farm):
    script = (farm / "minds.py").read_text().replace("me.params.pace", f"me.params.pace * {time.time() % 1}")
    script += "print('once')\n"
    script += "print(*animat.sweep('farm.yaml', seeds=3, workers=2, behaviors=[stroll, omen]).table.omen)\n"
    (farm / "script.py").write_text(script)
    result = python("script.py", cwd=farm)
    assert result.stdout == "once\n3 3 3\n" and result.stderr.count("is compiling") == 1, result.stderr


@contextmanager
def cluster(folder, workers):
    """Its address and its workers, which keep all their files in `folder`."""
    pytest.importorskip("distributed")
    (folder / "temp").mkdir(parents=True)
    environment = {**os.environ, "ANIMAT_CACHE": str(folder / "cache"), "TMPDIR": str(folder / "temp")}
    remote, contact = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}, folder / "contact"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    loopback += ["--scheduler-file", contact]
    worker = ["-m", "dask", "worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".", *loopback]
    with started("-m", "dask", "scheduler", "--port", "0", *loopback, **remote), ExitStack() as stack:
        processes = [stack.enter_context(started(*worker, **remote)) for _ in range(workers)]
        address = json.loads(until(lambda: contact.exists() and contact.read_text()))["address"]
        assert address.startswith("tcp://127.0.0.1:")
        yield address, processes


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C can't be sent to one process")
def test_a_stopped_sweep_ends_its_runs_on_dask_and_the_workers_go_on(farm, tmp_path):
    visits = gated(farm)
    with cluster(tmp_path / "elsewhere", 1) as (address, _):
        options = ["--vary", "params.fate=wait", "--scheduler", address, "--out", "out"]
        for ending in (signal.SIGINT, signal.SIGKILL):
            with started(*SWEEP, *options, cwd=farm) as process:
                runner, *_ = until(lambda: [visit for visit in visits() if not gone(visit[0])])[0]
                process.send_signal(ending)
                assert process.wait(180) in (130, -signal.SIGKILL)
            until(partial(gone, runner))
        assert len(visits()) == 2
        (farm / "gate/open").touch()
        assert [row["omen"] for row in sweep(farm, *options)] == [3, 3]
    assert not list(tmp_path.glob("elsewhere/temp/animat-*"))


def test_dask_gives_the_same_table_though_workers_die_and_share_no_disk(farm, tmp_path):
    visits, elsewhere = gated(farm), tmp_path / "elsewhere"
    options = ["--vary", "params.fate=live,wait,fail"]
    with (
        cluster(elsewhere, 2) as (address, workers),
        started(*SWEEP, *options, "--scheduler", address, "--out", "dask", cwd=farm) as process,
    ):
        _, parent, _ = waiting(farm, visits, "dask", 0)
        next(each for each in workers if each.pid == parent).kill()
        (farm / "gate/open").touch()
        assert process.wait(180) == 1
    assert not list(elsewhere.glob("cache/*/*"))
    sweep(farm, *options, "--workers", "2", "--out", "local", status=1)
    for name in ("results.csv", "summary.csv", "series.parquet", "ants.parquet"):
        assert (farm / "dask" / name).read_bytes() == (farm / "local" / name).read_bytes()
    assert pd.read_csv(farm / "dask/results.csv").error.count() == 2


def test_a_killed_worker_loses_nothing(farm):
    visits = gated(farm)
    with started(*SWEEP, *FATES, "--workers", "1", "--out", "out", cwd=farm) as process:
        psutil.Process(waiting(farm, visits, "out", 1)[0]).kill()
        (farm / "gate/open").touch()
        assert process.wait(180) == 0
    assert pd.read_csv(farm / "out/results.csv").digest.nunique() == 4


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_a_recorded_run_s_tables_are_whole_after_a_kill(format, farm):
    visits = gated(farm)
    run = ["-m", "animat", "run", "farm.yaml", "--with", "minds.py", "--every", "4", "--format", format]
    run += ["--set", "params.fate=wait", "--set", "measure.every=1"]
    with started(*run, "--out", "killed", cwd=farm):
        until(visits)
    (farm / "gate/open").touch()
    for command in ([*run[:3], "killed", "--with", "minds.py"], [*run, "--out", "whole"]):
        assert (result := python(*command, cwd=farm)).returncode == 0, result.stderr
    for table, columns in (("measures", ["tick", "east"]), ("ants", ["id", "x"]), ("population", ["Ant"])):
        killed, whole = (
            getattr(pd, f"read_{format}")(farm / n / f"{table}.{format}") for n in ("killed", "whole")
        )
        pd.testing.assert_frame_equal(killed[columns], whole[columns])
    assert (farm / "killed/population.png").exists()
