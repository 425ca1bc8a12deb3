"""Runs a command on a real pseudo-terminal, and reads its screen as a person would."""

import os
import select
import struct
import subprocess
import sys
import time

import pyte
import pytest

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")
# The first run has to compile.
PATIENCE = 240


class Terminal:
    def __init__(self, *arguments, columns=80, lines=24):
        self._near, self._far = os.openpty()
        fcntl.ioctl(self._far, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
        self._screen = pyte.Screen(columns, lines)
        self._stream = pyte.ByteStream(self._screen)
        settings = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")} | {"TERM": "xterm"}
        command = [sys.executable, "-m", "animat", *map(str, arguments)]
        self.process = subprocess.Popen(
            command, stdin=self._far, stdout=self._far, stderr=self._far, env=settings
        )

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display)

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._far)[3] & termios.ECHO)

    def press(self, keys, *until):
        """Type, and wait until the screen shows all of these, perhaps broken across lines."""
        os.write(self._near, keys.encode())
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            ended = self.process.poll() is not None
            if select.select([self._near], [], [], 0.05)[0]:
                self._stream.feed(os.read(self._near, 65536))
            elif all(each in self.text or each in " ".join(self.text.split()) for each in until):
                return self.text
            elif ended:
                break
        raise AssertionError(f"{until} never showed on\n{self.text}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._near)
        os.close(self._far)
