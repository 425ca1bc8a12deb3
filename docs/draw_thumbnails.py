"""Draws the viewer's pictures of the examples: `python docs/draw_thumbnails.py [NAME ...]`."""

import sys
from pathlib import Path

from PIL import ImageOps

import animat
from animat import examples
from animat.world.pictures.still import CAPTION_HEIGHT

FOLDER = Path(animat.__file__).with_name("viewer") / "page" / "thumbnails"
SIZE, WIDTH, MOST_TICKS = (480, 320), 560, 300


def draw(name: str) -> None:
    world = animat.load(name)
    world.answer_defaults()
    world.run(min(world.ticks // 2, MOST_TICKS))
    picture = world.picture(WIDTH)
    across = round(WIDTH * world.size[0] / max(world.size))
    scene = picture.crop(((WIDTH - across) // 2, 0, (WIDTH + across) // 2, picture.height - CAPTION_HEIGHT))
    ImageOps.fit(scene, SIZE).save(FOLDER / f"{name}.webp", quality=60)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or examples.names():
        draw(name)
