"""Compiling on several cores, tried in new processes on a few of the engine's smallest kernels."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.request

import pytest
from worlds import python

import animat
from animat.core import batch
from animat.viewer.loading import LoadingPage
from animat.viewer.server import Server

# It has no main guard. `progress` holds this thread back until a helper has taken a kernel.
SCRIPT = """
import os, signal, sys, time
from animat.core import batch, compiler
from animat.core.jit import Kernel
from animat.engine.state import State
import animat.world.world

print("once")
kernels = [k for k in Kernel.defined if k.__name__ in ("drive", "_relink", "_list_survivors", "fill_holes")]
here, shares, assemble = [], [], compiler.assemble
compiler.assemble = lambda function, *rest: here.append(function.__name__) or assemble(function, *rest)
try:
    with batch.compiling(shares.append):
        queued = [each.queue(State) for each in kernels]
        helpers = [process for process, _ in batch.current()._helpers]
        while helpers and len(batch.current()._queued) == sum(queued):
            time.sleep(0.001)
        exec(compile(sys.argv[1], "meanwhile", "exec"))
except KeyboardInterrupt:
    print("interrupted")
assert shares == sorted(shares) and all(0 <= share < 1 for share in shares)
assert all(process.poll() is not None for process in helpers)
print(sum(queued), len(helpers), len(here))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)

    def run(meanwhile="", **environment):
        usual = {"ANIMAT_CACHE": str(tmp_path / "cache"), "ANIMAT_JOBS": "2"}
        result = python(tmp_path / "script.py", meanwhile, env=os.environ | usual | environment)
        assert result.returncode == 0 and result.stdout.count("once") == 1, result.stderr
        return [int(each) for each in result.stdout.splitlines()[-1].split()]

    return run


def test_helpers_share_the_work_even_with_no_cache_to_write_to(run, tmp_path):
    queued, helpers, here = run(ANIMAT_CACHE=str(tmp_path / "script.py" / "cache"))
    assert (queued, helpers) == (4, 1) and here < 4


def test_the_work_of_a_dead_helper_is_done_without_it(run):
    assert run("helpers[0].kill()") == [4, 1, 4]
    assert run() == [0, 0, 0]


def test_ctrl_c_ends_the_helpers_and_leaves_a_sound_cache(run):
    assert run("kernels[-1].load(State); signal.raise_signal(signal.SIGINT)") == [4, 1, 1]
    queued, helpers, here = run(ANIMAT_JOBS="1")
    assert helpers == 0 and queued == here < 4
    assert run() == [0, 0, 0]


def test_a_ctrl_c_that_falls_in_a_finalizer_still_ends_the_compiling():
    class Module:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), batch.counted("any"):
        Module()


def test_load_reports_its_end_and_refuses_what_it_cannot_call():
    animat.load("flocking", progress=(shares := []).append)
    assert shares[-1] == 1 and shares == sorted(shares)
    with pytest.raises(animat.AnimatError, match="progress must be a function"):
        animat.load("flocking", progress=True)


def test_an_error_in_the_callback_ends_the_load_and_is_not_taken_for_the_behaviors():
    animat.load("flocking")
    unseen = time.time()

    @animat.behavior
    def fresh(me):
        me.sleep(int(me.tick / unseen))

    with pytest.raises(ZeroDivisionError):
        overrides = {"templates.Bird.mind": "fresh"}
        animat.load("flocking", behaviors=[fresh], overrides=overrides, progress=lambda share: 1 / share)


def test_the_loading_page_follows_the_progress():
    page = LoadingPage(server := Server(0), browser=False)
    try:
        for share in (0.0, 0.25):
            page.show(share)
            assert json.loads(get(server.url + "progress")) == share
        assert b"<progress" in get(server.url)
    finally:
        server.close()


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C can't be sent to one process there")
def test_view_serves_its_page_before_it_has_compiled(tmp_path):
    command = [sys.executable, "-m", "animat", "view", "meadow", "--no-browser", "--port", "0"]
    environment = os.environ | {"ANIMAT_CACHE": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if "http://" in line).split()[-1]
            assert json.loads(get(url + "progress")) < 0.5
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read()


def test_ctrl_c_in_the_middle_of_making_an_object_is_all_that_is_reported():
    class HalfMade:
        def __init__(self):
            signal.raise_signal(signal.SIGINT)
            self.handle = 1

        def __del__(self):
            del self.handle

    with pytest.raises(KeyboardInterrupt) as caught, batch.counted("key"):
        HalfMade()
    assert not any(entry.locals for entry in caught.traceback if entry.name == "__init__")
