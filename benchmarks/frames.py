"""The cost of the viewer's frames beside the crowd's ticks: python benchmarks/frames.py"""

import json
import statistics
import threading
import time

import numpy as np
from websockets.sync.client import connect

import animat
from animat.viewer.frames import FrameStream
from animat.viewer.samples import Samples
from animat.viewer.session import Session

TICKS, WATCHED_TICKS = 100, 200


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def frames(world):
    """A frame after every tick, with the charts' samples and the ground's checks that fall due."""
    samples = Samples(world.tick)
    session = Session(world, "crowd", playing=True)
    page, ticks, costs = FrameStream(session), [], []

    def frame():
        samples.take(world)  # as the session does within each tick
        return page.next(tabs=1)

    frame()
    for _ in range(TICKS):
        ticks.append(seconds(world.step))
        costs.append(seconds(frame))
    world.step()
    size = len(frame())
    session.timeline.close()
    tick, cost = statistics.median(ticks), statistics.fmean(costs)
    print(f"tick {tick * 1e3:.1f} ms, frame {cost * 1e3:.2f} ms of {size / 1e6:.1f} MB")
    print(f"a frame is {cost / tick:.1%} of a tick (target 15%)")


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
    crowd = animat.load("crowd", threads=2)
    crowd.step(50)
    frames(crowd.copy())
    alone = unwatched(crowd.copy())
    for rate in (1, 30):
        elapsed, processor = watched(crowd.copy(), 1 / rate) / alone
        print(
            f"a page at {rate:2} Hz: {elapsed:.2f}x the time unwatched, {processor:.2f}x the processor time"
        )
