"""A recorded run. Each snapshot begins a segment: a log of the inputs and digests that followed it."""

import json
import logging
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from threading import Lock
from typing import Any, NamedTuple

from animat.behaviors.functions import Behavior
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.record import snapshot
from animat.record.contents import FORMAT, capture
from animat.record.embedding import embed
from animat.record.runs.inputs import Codec
from animat.record.runs.storage import INPUTS, SNAPSHOTS, RunStorage

logger = logging.getLogger("animat")

Entry = dict[str, Any]
SEGMENTS_KEPT_OPEN = 4
# In place of a command's name, in the entry that holds all that `after_tick` did on one tick.
SCRIPT = "after_tick"


class Mark(NamedTuple):
    """A place in the logs: the tick on which a segment begins, and how many of its entries lie behind."""

    segment: int
    passed: int = 0


def _snapshot(tick: int) -> str:
    return f"{SNAPSHOTS}/{tick:012}.animat"


@lru_cache(4)
def _log(segment: int) -> str:
    return f"{INPUTS}/{segment:012}.jsonl"


def _arrays(segment: int) -> str:
    return f"{INPUTS}/{segment:012}.arrays"


class Segment:
    """The whole lines of one segment that have been read so far."""

    def __init__(self, segment: int) -> None:
        self.entries: list[Entry] = []
        self.size, self.checksum, self._tick = 0, 0, segment

    def extend(self, text: bytes) -> None:
        lines, end, _ = text.rpartition(b"\n")
        for line in filter(None, lines.splitlines()):
            entry, number = json.loads(line), len(self.entries) + 1
            if type(entry["tick"]) is not int or entry["tick"] < self._tick:
                raise ValueError(f"line {number} is out of order")
            if not isinstance(entry.get("digest", entry.get("do")), str):
                raise ValueError(f"line {number} is neither a digest nor an input")
            if "digest" in entry and entry["crc"] != self.checksum:
                raise ValueError(f"a line before line {number} is not as it was written")
            self.entries.append(entry)
            self.checksum, self._tick = zlib.crc32(line, self.checksum), entry["tick"]
        self.size += len(lines) + len(end)


class RunLog:
    """A segment outlasts its snapshot, so every tick from the first snapshot on can be reached."""

    def __init__(self, storage: RunStorage) -> None:
        self.storage, self._sizes = storage, storage.sizes()
        self.segments = sorted({int(PurePosixPath(name).stem) for name in self._sizes})
        self.snapshots = [tick for tick in self.segments if _snapshot(tick) in self._sizes]
        self._read: dict[int, Segment] = {}  # by segment
        self._checksum = 0  # of the last segment's lines
        self.codec = Codec(self._put_array, self._get_array)
        self._reading, self._readers = 0, Lock()  # replays on several threads share one log
        self._warnings: set[str] = set()

    # Writing

    def add_snapshot(self, engine: Engine) -> None:
        tick = engine.state.tick
        with self.storage.create(_snapshot(tick)) as stream:
            if engine.state.nbytes > snapshot.MUCH_BYTES:
                snapshot.write(capture(engine), stream, packers=engine.workers.threads)
            else:  # in one go, since for each column an archive would seek twice
                embed(engine, stream, packers=1)
            size = stream.tell()
        self._sizes[_snapshot(tick)] = size
        self.segments.append(tick)
        self.snapshots.append(tick)
        self._checksum = 0

    def add(self, line: str) -> None:
        data = line.encode()
        self._append(_log(self.segments[-1]), data + b"\n")
        self._checksum = zlib.crc32(data, self._checksum)

    def add_script(self, tick: int, lines: list[str]) -> None:
        self.add(f'{{"tick": {tick}, "do": "{SCRIPT}", "inputs": [{", ".join(lines)}]}}')

    def add_digest(self, stamp: dict[str, int], digest: str) -> None:
        """It has a checksum of the lines before it, since a wrong input may leave no trace in the world."""
        self.add(json.dumps({**stamp, "digest": digest, "format": FORMAT, "crc": self._checksum}))

    def _put_array(self, data: bytes) -> int:
        return self._append(_arrays(self.segments[-1]), data)

    def _append(self, name: str, data: bytes) -> int:
        start = self._sizes.get(name, 0)
        self.storage.append(name, data)
        self._sizes[name] = start + len(data)
        return start

    def repair(self) -> None:
        """Cut off the line that a killed run was writing."""
        self._entries(self.segments[-1])
        name, log = _log(self.segments[-1]), self._read[self.segments[-1]]
        whole, self._checksum = log.size, log.checksum
        if whole < self._sizes.get(name, 0):
            with self.storage.open(name) as stream:
                lines = stream.read(whole)
            with self.storage.create(name) as stream:
                stream.write(lines)
            self._sizes[name] = whole

    @property
    def nbytes(self) -> int:
        return sum(self._sizes.values())

    @property
    def segment_bytes(self) -> int:
        return sum(self._sizes.get(name(self.segments[-1]), 0) for name in (_log, _arrays))

    def thin(self, most_bytes: float) -> None:
        """Remove the snapshots that will be missed least, until the rest fit. The first and last stay."""
        ticks = self.snapshots
        while len(ticks) > 2 and sum(self._sizes[_snapshot(tick)] for tick in ticks) > most_bytes:
            at = min(range(1, len(ticks) - 1), key=lambda at: ticks[at + 1] - ticks[at - 1])
            self._remove(_snapshot(ticks.pop(at)))

    def forget(self, most_bytes: float) -> None:
        """Remove the oldest segments until all fits. The last two stay."""
        while len(self.segments) > 2 and self.nbytes > most_bytes:
            oldest, _ = self.segments.pop(0), self.snapshots.pop(0)
            for name in (_snapshot, _log, _arrays):
                self._remove(name(oldest))

    def _remove(self, name: str) -> None:
        if self._sizes.pop(name, None) is not None:
            self.storage.remove(name)

    # Reading

    @property
    def last(self) -> int:
        """The last tick that has a digest or a snapshot."""
        entries = self._entries(self.segments[-1])
        return next((each["tick"] for each in reversed(entries) if "digest" in each), self.segments[-1])

    @property
    def end(self) -> int:
        """The last tick that is mentioned. That of a killed run may have inputs but no digest."""
        entries = self._entries(self.segments[-1])
        return entries[-1]["tick"] if entries else self.segments[-1]

    def nearest(self, tick: int) -> int:
        """The tick of the last snapshot that is no later."""
        return self.snapshots[bisect_right(self.snapshots, tick) - 1]

    def snapshot_at(self, mark: Mark) -> int | None:
        """The tick of the snapshot that was taken right at a mark, if there is one."""
        entries = self._entries(mark.segment)
        tick = entries[mark.passed - 1]["tick"]
        return (
            tick if mark.passed == len(entries) and tick > mark.segment and tick in self.snapshots else None
        )

    def snapshot_name(self, tick: int) -> str:
        return f"{self.storage}/{_snapshot(tick)}"

    def restore(self, tick: int, behaviors: dict[str, Behavior], threads: int) -> Engine:
        """The last snapshot that is no later, and is not damaged. The logs lead on from there."""
        while True:
            try:
                return self.restore_exactly(start := self.nearest(tick), behaviors, threads)
            except snapshot.Damaged as error:
                if start == self.snapshots[0]:
                    raise
                self.snapshots.remove(start)
                logger.warning("%s; replaying from tick %s instead", error, f"{self.nearest(tick):,}")

    def restore_exactly(self, tick: int, behaviors: dict[str, Behavior], threads: int) -> Engine:
        name = self.snapshot_name(tick)
        with snapshot.reading(name, "snapshot"):
            stream = self.storage.open(_snapshot(tick))
        with stream:
            engine = snapshot.restore(stream, name, behaviors, threads, self.warn_once)
        if engine.state.tick != tick:
            raise snapshot.Damaged(f"{name}: it is a snapshot of tick {engine.state.tick}")
        return engine

    def warn_once(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.add(warning)
            logger.warning("%s: %s", self.storage, warning)

    def after(self, mark: Mark) -> Iterator[tuple[Entry, Mark]]:
        """The entries beyond a mark, each with the mark that follows it."""
        if mark.segment < self.segments[0]:
            raise AnimatError(f"{self.storage} no longer holds the ticks before {self.segments[0]:,}")
        segment, passed = mark
        while True:
            is_last = segment == self.segments[-1]  # first, since the recorded world may step meanwhile
            entries = self._entries(segment)
            for at in range(passed, len(entries)):
                yield entries[at], Mark(segment, at + 1)
            if is_last:
                return
            following = self.segments[bisect_right(self.segments, segment)]
            if not entries or "digest" not in entries[-1] or entries[-1]["tick"] != following:
                raise AnimatError(
                    f"{self.storage}/{_log(segment)}: it is missing, or stops short of tick {following:,}"
                )
            segment, passed = following, 0

    def commands(self, entry: Entry, mark: Mark) -> list[Any]:
        place = f"{self.storage}/{_log(mark.segment)}:{mark.passed}"
        with self._readers, snapshot.reading(place, "recording"):
            self._reading = mark.segment
            return [*map(self.codec.decode, entry["inputs"] if entry["do"] == SCRIPT else [entry])]

    def _get_array(self, start: int, length: int) -> bytes:
        with self.storage.open(_arrays(self._reading)) as stream:
            stream.seek(start)
            return stream.read(min(length, self._sizes[_arrays(self._reading)]))

    def _entries(self, segment: int) -> list[Entry]:
        with self._readers:
            log, name = self._read.pop(segment, None) or Segment(segment), _log(segment)
            if log.size < (size := self._sizes.get(name, 0)):
                with (
                    snapshot.reading(f"{self.storage}/{name}", "recording"),
                    self.storage.open(name) as stream,
                ):
                    stream.seek(log.size)
                    log.extend(stream.read(size - log.size))
            self._read[segment] = log
            if len(self._read) > SEGMENTS_KEPT_OPEN:
                del self._read[next(iter(self._read))]
            return log.entries
