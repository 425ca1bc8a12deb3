"""Snapshots: a ZIP file that holds `world.json` and one NumPy `.npy` file for each column."""

import json
import os
import shutil
import uuid
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from animat.behaviors.functions import Behavior
from animat.core.columns import Array, Role, ensure_memory, opaque
from animat.core.entities import assign_slots, rehash
from animat.core.errors import AnimatError, file_errors
from animat.engine.agenda import Appointment
from animat.engine.engine import Engine
from animat.engine.state import State
from animat.model.commands import parse_command
from animat.record.contents import facts, saved_columns
from animat.record.soundness import check_column, check_world
from animat.scenario.bundled import behaviors_of
from animat.scenario.reader import build_model

FORMAT = 1
MAGIC = b"PK\x03\x04"
HEADER = "world.json"
# All that the standard library and NumPy raise when a file is not what it claims to be.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    OverflowError,
    RuntimeError,
    MemoryError,
    OSError,
)


def write(engine: Engine, stream: IO[bytes]) -> None:
    header = {"format": FORMAT, "scenario": engine.model.source, "examples": engine.examples, **facts(engine)}
    header["columns"] = []
    with zipfile.ZipFile(stream, "w") as archive:
        for name, array in saved_columns(engine.state):
            if array.size:
                header["columns"].append(name)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    np.lib.format.write_array_header_1_0(
                        entry, np.lib.format.header_data_from_array_1_0(array)
                    )
                    entry.write(array.reshape(-1).view(np.uint8).data)
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header))


def save(engine: Engine, path: Path) -> None:
    """Write beside the file and then replace it, so that a failure leaves the earlier one whole."""
    with file_errors(f"{path}: could not save"):
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, never replaced.
            with path.open("wb") as stream:
                return write(engine, stream)
        target = Path(os.path.realpath(path))
        draft = target.parent / f".{uuid.uuid4().hex}.draft"
        try:
            with draft.open("wb") as stream:
                write(engine, stream)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def restore(stream: IO[bytes], name: str, behaviors: dict[str, Behavior], threads: int) -> Engine:
    try:
        with zipfile.ZipFile(stream) as archive:
            ensure_memory(2 * sum(entry.file_size for entry in archive.infolist()))
            header = json.loads(archive.read(HEADER))
            if header["format"] > FORMAT:
                raise AnimatError(
                    f"it has format {header['format']}, and this animat reads up to {FORMAT}; upgrade animat"
                )
            known = behaviors_of(header["examples"]) | behaviors
            engine = Engine(build_model(header["scenario"], known), known, threads, header["examples"])
            _restore_columns(engine, archive, set(header["columns"]))
            _restore_facts(engine, header)
            check_world(engine.state)
            engine.atmosphere.restore(header["channels"])
    except AnimatError as error:
        raise AnimatError(f"{name}: {error}") from None
    except DAMAGE as error:
        raise AnimatError(
            f"{name}: the snapshot is damaged or incomplete: {type(error).__name__}: {error}"
        ) from None
    return engine


def _restore_columns(engine: Engine, archive: zipfile.ZipFile, present: set[str]) -> None:
    s = engine.state

    def stored(name: str) -> Array:
        with archive.open(f"{name}.npy") as entry:
            array = np.lib.format.read_array(entry, allow_pickle=False)
            entry.read(1)  # reaching the end is what checks the checksum
        return array

    kinds = stored("kind") if "kind" in present else s.kind[:0]
    check_column(s, "kind", kinds)
    engine.population.make_room(np.bincount(kinds, minlength=len(s.living)))
    s.entities = len(kinds)
    s.kind[: s.entities], s.by_id[: s.entities] = kinds, np.arange(s.entities)
    assign_slots(s, 0)
    rows = {"entities": s.entities} | {annex.table: getattr(s, annex.table) for annex in s.annexes}
    # Only what the scenario left empty, and the traits that were given columns since, can differ in size.
    fixed = {size for each in s.columns.values() if each.role is Role.MODEL for size in each.shape}
    unsettled = {size for size, now in s.sizes.items() if now == 0 and size not in fixed} | {"own_traits"}
    varying = s.trait_slot.copy()
    for name, declared in s.columns.items():
        if declared.role is Role.SAVED and name in present:
            array = stored(name)
            shape = dict(zip(declared.shape, array.shape, strict=True))
            s.resize(**{str(size): shape[size] for size in unsettled & shape.keys()})
            unsettled -= shape.keys()
            _fill(name, s.arrays[name][: rows.get(str(declared.shape[0]))], array)
    if (s.trait_slot != varying)[varying >= 0].any():
        raise ValueError("its traits are not those of its scenario")
    _rebuild(s)


def _fill(name: str, column: Array, stored: Array) -> None:
    if column.shape != stored.shape or column.dtype.descr != stored.dtype.descr:
        raise ValueError(f"{name} has the wrong shape or type")
    opaque(column)[...] = opaque(stored)


def _rebuild(s: State) -> None:
    alive = s.alive[: s.entities]
    s.living[:] = np.bincount(s.kind[: s.entities][alive], minlength=len(s.living))
    s.dead = s.entities - int(s.living.sum())
    s.stale[:] = True
    rehash(s)


def _restore_facts(engine: Engine, header: dict[str, Any]) -> None:
    s = engine.state
    for name, declared in s.scalars.items():
        if declared.role is Role.SAVED:
            setattr(s, name, header["scalars"].get(name, 0))
    for name, who in header["names"].items():
        engine.roster.christen(name, engine.roster.id_of(int(who)))
    for kind, mind in engine.timetable.stewards.items():
        mind.restore(header["minds"][kind])
    engine.agenda.issued = int(header["agenda"]["issued"])
    for tick, number, command in header["agenda"]["pending"]:
        parse_command(command)
        engine.agenda.restore(Appointment(int(tick), int(number), command))
