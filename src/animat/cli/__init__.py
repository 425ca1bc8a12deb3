"""The `animat` command. Numba is imported only by the commands that need a world."""

import gc
import io
import sys

from animat.cli.commands import app
from animat.core.errors import AnimatError

BAD_INPUT = 2
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the usual 700, collecting takes a tenth of starting up


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="animat")
    except (AnimatError, OSError) as error:
        print(f"error: {error}".replace("\n", "\nerror: "), file=sys.stderr)
        sys.exit(BAD_INPUT)
