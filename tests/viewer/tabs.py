"""A stand-in for the page, which speaks to a server that the test started."""

import json
from contextlib import contextmanager

import numpy as np
from websockets.sync.client import connect

import animat

PATIENCE = 120  # seconds; a request may have to compile


def unpack(frame):
    length = int.from_bytes(frame[:4], "little")
    header = json.loads(frame[4 : 4 + length], parse_constant=lambda name: 1 / 0)
    arrays = {
        name: np.frombuffer(frame, dtype, int(np.prod(shape)), 4 + length + offset).reshape(shape)
        for name, (dtype, shape, offset) in header.pop("arrays").items()
    }
    assert "failure" not in header
    return header | arrays


class Tab:
    def __init__(self, socket):
        self.socket, self.frames = socket, []

    def send(self, message):
        self.socket.send(message)
        while isinstance(reply := self.socket.recv(PATIENCE), bytes):
            self.frames.append(unpack(reply))
        return json.loads(reply)

    def ask(self, verb, **details):
        reply = self.send(json.dumps({"do": verb, **details}))
        assert "error" not in reply, reply
        return reply["result"]

    def refusal(self, verb, **details):
        return self.send(json.dumps({"do": verb, **details}))["error"]

    def frame(self):
        """The next frame, which comes only once something has changed."""
        self.ask("ready")
        return self.frames.pop() if self.frames else unpack(self.socket.recv(PATIENCE))

    def until(self, holds):
        while not holds((frame := self.frame())["status"]):
            pass
        return frame


def hurry(tab, tick):
    tab.ask("seek", tick=tick)
    return tab.until(lambda status: status["tick"] == tick)


def serve(world, paused=True):
    return animat.view(world, port=0, browser=False, block=False, paused=paused)


@contextmanager
def open_tab(viewer, **options):
    address = viewer.url.replace("http", "ws") + "socket"
    with connect(address, proxy=None, max_size=None, **options) as socket:
        yield Tab(socket)


@contextmanager
def viewing(world, paused=True):
    with serve(world, paused) as viewer, open_tab(viewer) as tab:
        yield viewer, tab
