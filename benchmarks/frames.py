"""The cost of the viewer's frames beside the crowd's ticks: python benchmarks/frames.py [--busy]"""

import json
import statistics
import sys
import threading
import time

import numpy as np
from websockets.sync.client import connect

import animat
from animat.viewer.frames import FrameStream
from animat.viewer.messages import Watch
from animat.viewer.samples import Samples
from animat.viewer.session import Session

TICKS, WATCHED_TICKS, LINKS = 100, 200, 100_000
# On a busy machine, only one thread's processor time can be trusted.
THREADS, CLOCK = (1, time.process_time) if "--busy" in sys.argv else (2, time.perf_counter)


def seconds(work):
    began = CLOCK()
    work()
    return CLOCK() - began


def hurrying(world, selected=None, links=()):
    """A session whose ticks are overdue, and a function that makes a page's next frame."""
    samples = Samples(world.tick)
    session = Session(world, "benchmark", playing=True)
    session.busy, page = True, FrameStream(session)
    page.watch(Watch(do="watch", selected=selected, overlays=[("links", kind) for kind in links]))

    def frame():
        samples.take(world)  # as the session does within each tick
        return page.next(tabs=1)

    frame()
    return session, frame


def frames(title, world, crowds_tick=None, **watched):
    """A frame after every tick, with the charts' samples and the ground's checks that fall due."""
    (session, frame), ticks, costs = hurrying(world, **watched), [], []
    for _ in range(TICKS):
        ticks.append(seconds(world.step))
        costs.append(seconds(frame))
    world.step()
    size = len(frame())
    session.timeline.close()
    tick, cost = crowds_tick or statistics.median(ticks), statistics.fmean(costs)
    share = f"{cost / tick:5.1%} of crowd's tick (target 15%)"
    print(f"{title:34} {cost * 1e3:5.2f} ms, {size / 1e6:.1f} MB: {share}")
    return tick


def linked_crowd():
    links = {"friend": {"network": {"type": "random", "among": "Herbivore", "degree": 2 * LINKS / 98_000}}}
    return animat.load("crowd", overrides={"links": links}, threads=THREADS)


def network():
    people = {"params.people": LINKS // 3, "params.degree": 6}
    return animat.load("virus", overrides=people, threads=THREADS)


def example(name, side, **counts):
    overrides = {f"population.{group}.count": count for group, count in counts.items()}
    return animat.load(name, overrides=overrides | {"world.size": [side, side]}, threads=THREADS)


def selecting(title, world, template):
    """Ticks with a creature selected, with every one of them traced, and with nobody, taken in turn."""
    world.step(3)
    who, twins = int(world.ids(template)[0]), [world, world.copy(), world.copy()]
    sessions = [hurrying(each, selected)[0] for each, selected in zip(twins, (None, who, None), strict=True)]
    twins[2].watch(who)
    alone, selected, traced = np.sum([[seconds(each.step) for each in twins] for _ in range(64)], axis=0)
    for session in sessions:
        session.timeline.close()
    print(f"{title:34} selected: {selected / alone:.2f}x a tick; tracing every tick: {traced / alone:.2f}x")


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def unwatched(world):
    began = clocks()
    world.step(WATCHED_TICKS)
    return clocks() - began


def watched(world, drawing_seconds):
    """The same ticks at full speed, recorded for the timeline, for a page that takes this long a frame."""
    last, done = world.tick + WATCHED_TICKS, threading.Event()

    def draw(page):
        while not done.wait(drawing_seconds):
            page.send(json.dumps({"do": "ready"}))
            while isinstance(page.recv(), str):
                pass

    with (
        animat.view(world, port=0, browser=False, block=False, paused=True) as viewer,
        connect(viewer.url.replace("http", "ws") + "socket", proxy=None, max_size=None) as page,
    ):
        began, drawing = clocks(), threading.Thread(target=draw, args=(page,))
        page.send(json.dumps({"do": "pace", "speed": None}))
        page.send(json.dumps({"do": "play", "playing": True}))
        drawing.start()
        while world.tick < last:
            time.sleep(0.01)
        spent = clocks() - began
        done.set()
        drawing.join()
    return spent


if __name__ == "__main__":
    crowd = animat.load("crowd", threads=THREADS)
    crowd.step(50)
    tick = frames("a frame of crowd", crowd.copy())
    print(f"crowd's tick is {tick * 1e3:.1f} ms")
    frames("with a creature selected", crowd.copy(), tick, selected=int(crowd.ids("Herbivore")[0]))
    frames(f"with {LINKS:,} links", linked_crowd(), tick, links=["friend"])
    frames(f"{LINKS:,} links with no space", network(), tick, links=["contact"])
    selecting("crowd", crowd.copy(), "Herbivore")
    selecting("100,000 birds", example("flocking", 1600, birds=100_000), "Bird")
    selecting(f"virus, {LINKS:,} links", network(), "Person")
    alone = unwatched(crowd.copy())
    for rate in (1, 30):
        elapsed, processor = watched(crowd.copy(), 1 / rate) / alone
        print(
            f"a page at {rate:2} Hz: {elapsed:.2f}x the time unwatched, {processor:.2f}x the processor time"
        )
