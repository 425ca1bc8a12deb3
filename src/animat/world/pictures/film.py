"""A run as a picture: its last tick as a PNG, or evenly spaced ticks as an animated GIF."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from animat.core.errors import AnimatError, file_errors
from animat.record.drafts import replacing

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_FRAMES, FRAME_MILLISECONDS = 120, 60
GIF_WIDTH, PNG_WIDTH = 640, 1280


def picture_path(file: str | os.PathLike[str]) -> Path:
    """Checked before a run, so that a bad name wastes none of it."""
    if not isinstance(file, str | os.PathLike) or Path(file).suffix.lower() not in (".png", ".gif"):
        raise AnimatError(f"a picture's file must end in .png or .gif, got {file!s:.200}")
    path = Path(file).expanduser().absolute()
    with file_errors(str(file)):
        if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise AnimatError(f"{file}: can't write there; choose a file in a folder that exists")
    return path


class Pictured(Protocol):
    @property
    def tick(self) -> int: ...

    def picture(self, width: int) -> "Image": ...


class PictureWriter:
    def __init__(self, world: Pictured, file: str | os.PathLike[str], ticks: int) -> None:
        self._world, self._path = world, picture_path(file)
        self._moving, self._every = self._path.suffix.lower() == ".gif", ticks // MOST_FRAMES + 1
        self._frames: dict[int, Image] = {}
        self._first = world.tick
        self.add_frame()

    def add_frame(self) -> None:
        """Call this after every tick."""
        tick = self._world.tick
        if self._moving and (tick - self._first) % self._every == 0 and tick not in self._frames:
            self._frames[tick] = self._frame()

    def _frame(self) -> "Image":
        from PIL.Image import Quantize

        if not self._moving:
            return self._world.picture(PNG_WIDTH)
        # Pillow's default spends its colors on the overlays' faint shades, which doubles the file.
        return self._world.picture(GIF_WIDTH).quantize(method=Quantize.FASTOCTREE)

    def save(self) -> None:
        self._frames[self._world.tick] = self._frame()
        first, *rest = self._frames.values()
        motion = {"save_all": True, "append_images": rest, "duration": FRAME_MILLISECONDS, "loop": 0}
        with file_errors(f"{self._path}: could not save"), replacing(self._path) as stream:
            first.save(stream, self._path.suffix[1:], **(motion if self._moving else {}))
