"""Snapshots: a ZIP file that holds `world.json` and one NumPy `.npy` file for each column."""

import io
import json
import logging
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from animat.behaviors.functions import Behavior
from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError, file_errors
from animat.engine.engine import Engine
from animat.record.contents import Arrays, Contents, as_json, capture
from animat.record.drafts import replacing
from animat.record.provenance import code_changes
from animat.record.restoring import rebuild

log = logging.getLogger("animat")

MAGIC = b"PK\x03\x04"
HEADER = "world.json"
PLAIN, PACKED = ".npy", ".npy.zst"
# A smaller world is not worth reading or compressing on several threads.
MUCH_BYTES = 1 << 24
# Nor is a smaller column worth compressing.
FEW_BYTES = 256

Errors = tuple[type[Exception], ...]


class Damaged(AnimatError):
    """A file is not as it was written."""


@contextmanager
def reading(name: object, what: str, passing: Errors = ()) -> Iterator[None]:
    """Report any error as damage to the file, since each library has its own errors for bad data."""
    try:
        yield
    except passing:
        raise
    except AnimatError as error:
        raise AnimatError(f"{name}: {error}") from None
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise Damaged(f"{name}: the {what} is damaged or incomplete: {cause:.300}") from None


@lru_cache(256)
def _prefix(dtype: np.dtype[Any], shape: tuple[int, ...]) -> memoryview:
    prefix, format = io.BytesIO(), np.lib.format
    format.write_array_header_1_0(
        prefix, {"descr": format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    )
    return memoryview(prefix.getvalue())


def write(contents: Contents, stream: IO[bytes], *, packers: int = 0) -> None:
    """To a stream of its own. With any `packers`, the columns are compressed, on that many threads."""
    header, columns = contents

    def member(name: str) -> tuple[str, Sequence[bytes | memoryview]]:
        array = columns[name]
        parts = [_prefix(array.dtype, array.shape), array.reshape(-1).view(np.uint8).data]
        return (name + PACKED, pack(parts)) if packers and array.nbytes > FEW_BYTES else (name + PLAIN, parts)

    with zipfile.ZipFile(stream, "w") as archive, ThreadPoolExecutor(packers or 1) as pool:
        for name, parts in pool.map(member, columns) if packers > 1 else map(member, columns):
            with archive.open(name, "w", force_zip64=True) as entry:
                entry.writelines(parts)
        archive.writestr(zipfile.ZipInfo(HEADER), as_json(header | {"columns": list(columns)}))


def pack(parts: list[memoryview]) -> list[bytes]:
    import zstandard

    packer = zstandard.ZstdCompressor(level=-1, write_checksum=True).compressobj(sum(map(len, parts)))
    return [*map(packer.compress, parts), packer.flush()]


def unpack(packed: bytes) -> bytes:
    import zstandard

    ensure_memory(2 * zstandard.frame_content_size(packed))
    return zstandard.decompress(packed)


def save(engine: Engine, path: Path) -> None:
    with (
        file_errors(f"{path}: could not save"),
        # A pipe or a device must be written to, never replaced.
        path.open("wb") if path.exists() and not path.is_file() else replacing(path) as stream,
    ):
        write(capture(engine), stream)


@contextmanager
def opened(stream: IO[bytes], name: str, threads: int, passing: Errors = ()) -> Iterator[Contents]:
    """Columns are read as they are asked for. Errors within this are damage, but for those `passing`."""
    with (
        reading(name, "snapshot", passing),
        zipfile.ZipFile(stream) as archive,
        ThreadPoolExecutor(threads) as pool,
    ):
        size = sum(entry.file_size for entry in archive.infolist())
        ensure_memory(2 * size)
        header = json.loads(archive.read(HEADER))
        columns = Arrays({each: partial(_read, archive, each) for each in header.pop("columns", ())})
        if threads > 1 and size > MUCH_BYTES:
            columns = Arrays({each: pool.submit(read).result for each, read in columns.data.items()})
        yield Contents(header, columns)


def restore(
    stream: IO[bytes],
    name: str,
    behaviors: dict[str, Behavior],
    threads: int,
    warn: Callable[[str], None] | None = None,
) -> Engine:
    """`warn` is told if the behaviors are not those that it was saved with. By default that is logged."""
    with opened(stream, name, threads) as contents:
        engine = rebuild(contents, behaviors, threads)
        if changes := code_changes(contents.header.get("code", {}), engine):
            warn(changes) if warn else log.warning("%s: %s", name, changes)
        return engine


def _read(archive: zipfile.ZipFile, name: str) -> Array:
    if name + PACKED in archive.namelist():
        stored = unpack(archive.read(name + PACKED))
    else:
        stored = archive.read(name + PLAIN)
    stream = io.BytesIO(stored)
    np.lib.format.read_magic(stream)
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(stored, dtype, offset=stream.tell()).reshape(shape, order="F" if by_columns else "C")
