"""Draws the viewer's pictures of the examples: `python docs/draw_thumbnails.py [NAME ...]`."""

import sys
from pathlib import Path

from PIL import ImageOps

import animat
from animat import examples
from animat.world.pictures.looks import INK
from animat.world.pictures.still import CAPTION_HEIGHT

FOLDER = Path(animat.__file__).with_name("viewer") / "page" / "thumbnails"
SIZE, WIDTH, MOST_TICKS, FEW = (480, 320), 560, 300, 20


def draw(name: str) -> None:
    world = animat.load(name)
    world.answer_defaults()
    world.run(min(world.ticks // 2, MOST_TICKS))
    picture = world.picture(WIDTH)
    across = round(WIDTH * world.size[0] / max(world.size))
    scene = picture.crop(((WIDTH - across) // 2, 0, (WIDTH + across) // 2, picture.height - CAPTION_HEIGHT))
    # Cropping a wide world or a sparse one would lose what it is about.
    is_spread_out = world.size[0] > 1.6 * world.size[1] or 0 < world.count() < FEW
    thumbnail = ImageOps.pad(scene, SIZE, color=INK) if is_spread_out else ImageOps.fit(scene, SIZE)
    thumbnail.save(FOLDER / f"{name}.webp", quality=60)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or examples.names():
        draw(name)
