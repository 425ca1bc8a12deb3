"""`world.save` and `world.to_xml`."""

import io
import os
from pathlib import Path
from typing import IO

from animat.core.errors import AnimatError, file_errors
from animat.engine.engine import Engine
from animat.record import embedding, snapshot
from animat.record.drafts import replacing


def save(engine: Engine, file: str | os.PathLike[str] | IO[bytes]) -> None:
    if isinstance(file, str | os.PathLike):
        snapshot.save(engine, Path(file).expanduser())
    elif hasattr(file, "write") and not isinstance(file, io.TextIOBase):
        with file_errors("could not save"):
            embedding.embed(engine, file)
    else:
        raise AnimatError(f"save takes a path or a binary file, got {file!r:.60}")


def to_xml(engine: Engine, path: str | os.PathLike[str] | None) -> str:
    from animat.scenario.xml import writing

    if not isinstance(path, str | os.PathLike | None):
        raise AnimatError(f"to_xml takes a path, not a {type(path).__name__}")
    content = writing.to_xml(engine)
    if path is not None:
        with file_errors(f"{path}: could not export"), replacing(Path(path).expanduser()) as stream:
            stream.write(content)
    return content.decode()
