"""Opens map files, and says plainly why one can't be."""

from pathlib import Path

from animat.core.errors import AnimatError
from animat.scenario.file_log import note_file

MOST_BYTES = 1 << 30


def read_bytes(path: Path) -> bytes:
    note_file(path)
    try:
        if not path.is_file():
            raise AnimatError("there is no such file")
        if path.stat().st_size > MOST_BYTES:
            raise AnimatError(f"a map file may be at most {MOST_BYTES >> 20:,} MB")
        return path.read_bytes()
    except OSError as error:
        raise AnimatError(f"it can't be read: {error.strerror}") from None


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AnimatError(f"it is not UTF-8 text (byte {error.start:,}); save it as UTF-8") from None
