"""How long the viewer takes to step back, and to show a saved edit: python benchmarks/editing.py [--no-crowd]

Each is timed from the request or the save until the next frame is made, with a creature selected.
"""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import animat
from animat import examples
from animat.cli.inputs import import_files
from animat.viewer import messages
from animat.viewer.frames import FrameStream
from animat.viewer.session import Session


def clocks():
    children = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return np.array([time.perf_counter(), time.process_time() + children])


def timed(work):
    began = clocks()
    work()
    return clocks() - began


@contextmanager
def viewed(world, ticks):
    """A session that has run to a tick, and a page with the selection that it would start with."""
    session = Session(world, "benchmark", playing=False)
    frame = (page := FrameStream(session)).next(tabs=1)
    scene = json.loads(frame[4 : 4 + int.from_bytes(frame[:4], "little")])["scene"]
    page.watch(messages.Watch(do="watch", selected=scene["star"]))
    session.handle(messages.Seek(do="seek", tick=ticks))
    while session.running:
        session.advance()
    page.next(tabs=1)
    yield session, page
    session.timeline.close()


def step_back(name, ticks, visits, target):
    with viewed(animat.load(name), ticks) as (session, page):

        def back():
            session.handle(messages.StepRequest(do="step", back=True))
            page.next(tabs=1)

        times = []
        for tick in np.linspace(ticks, session.timeline.first + 1, visits, dtype=int).tolist():
            session.handle(messages.Seek(do="seek", tick=tick))
            page.next(tabs=1)
            times.append(timed(back))
            assert session.world.tick == tick - 1
    (median, median_cpu), (worst, worst_cpu) = np.median(times, axis=0), np.max(times, axis=0)
    print(f"a step back in {name}: {median:.2f} s, at worst {worst:.2f} s (target {target} s)", end="")
    print(f"; CPU {median_cpu:.2f} s and {worst_cpu:.2f} s")


def saved_edits(name, edits, peer):
    """`edits` has a label, a file, some text of it, and that with a place for a number."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(examples.FOLDER / name, Path(temporary) / name))
        world = animat.load(folder, behaviors=import_files([*folder.glob(examples.BEHAVIORS)]))
        with viewed(world, 50) as (session, page):

            def shown():
                before = session.world
                while session.world is before:
                    assert not session.failure, session.failure
                    rest = session.advance()
                    time.sleep(rest * (session.world is before))
                page.next(tabs=1)

            for label, file, old, new in edits:
                text, times = (folder / file).read_text(), []
                assert old in text
                for _ in range(3):  # with a number that no cache has seen
                    (folder / file).write_text(text.replace(old, new.format(random.uniform(0.5, 1))))
                    times.append(timed(shown))
                (seconds, cpu), (ratio, cpu_ratio) = (median := np.median(times, axis=0)), median / peer
                print(f"{label} in {name}: {seconds:.2f} s, {ratio:.1f}x `import numba` (target 10x)", end="")
                print(f"; CPU {cpu:.2f} s, {cpu_ratio:.1f}x")


if __name__ == "__main__":
    step_back("meadow", 3000, 20, 0.2)
    peer = np.median(
        [timed(lambda: subprocess.run([sys.executable, "-c", "import numba"])) for _ in range(5)], 0
    )
    number = "a number", examples.SCENARIO
    saved_edits("meadow", [(*number, "speed: 0.5", "speed: {}")], peer)
    code = "a behavior", examples.BEHAVIORS, "toward * me.params.cohesion", "toward * {} * me.params.cohesion"
    saved_edits("flocking", [(*number, "speed: 1", "speed: {}"), code], peer)
    if "--no-crowd" not in sys.argv:
        step_back("crowd", 300, 6, 3)
