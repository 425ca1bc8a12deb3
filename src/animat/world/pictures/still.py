"""A world as a still picture."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from animat.core.columns import Array
from animat.engine.figures import Posture
from animat.world.arguments import whole_number
from animat.world.pictures.landscape import rgb
from animat.world.pictures.looks import INK, Look
from animat.world.pictures.scenery import Scenery

NARROWEST, WIDEST = 64, 4096
# Shapes are drawn this much larger and then shrunk, which smooths their edges.
OVERSAMPLING = 2
SMALLEST_SHAPE, LARGEST_SHAPE = 7, 26  # in pixels
SMALLEST_BODY = 4  # in pixels; a smaller one is a dot
SHARE_OF_SPACING = 0.35  # where they are packed closely, shapes shrink
MOST_SHAPES = 5000
OVERLAY_OPACITY = 0.55
CAPTION_HEIGHT, CAPTION_COLOR = 28, "#dde4ea"


def draw(scenery: Scenery, size: tuple[float, float], tick: int, width: int) -> Image.Image:
    """The world within a square of `width` pixels, above a caption."""
    width = whole_number("width", width, NARROWEST, WIDEST)
    scale = width / max(size)
    across, down = (max(round(side * scale), 1) for side in size)
    canvas = _backdrop(scenery, size, (across * OVERSAMPLING, down * OVERSAMPLING))
    _lines(canvas, scenery.links() * (scale * OVERSAMPLING))
    figures = scenery.figures()
    places, kinds = figures.positions * (scale * OVERSAMPLING), figures.kinds
    counts = np.bincount(kinds, minlength=len(scenery.looks))
    present = [(kind, look) for kind, look in enumerate(scenery.looks) if counts[kind] and look.drawn]
    for kind, look in sorted(present, key=lambda each: (each[1].creature, -counts[each[0]])):
        mine = kinds == kind
        if look.to_scale and look.size * scale >= SMALLEST_BODY:
            radius = look.size * scale * OVERSAMPLING / 2
            _shapes(canvas, look, places[mine], figures.headings[mine], figures.postures[mine], radius)
        elif look.to_scale:
            canvas = _dots(canvas, look, places[mine], max(round(look.size * scale * OVERSAMPLING), 2))
        elif len(kinds) > MOST_SHAPES:
            canvas = _dots(canvas, look, places[mine], max(round(look.size * scale * OVERSAMPLING / 1.5), 1))
        else:
            span = look.size * min(scale, math.sqrt(across * down / len(kinds)) * SHARE_OF_SPACING)
            radius = np.clip(span, SMALLEST_SHAPE, LARGEST_SHAPE) * OVERSAMPLING / 2
            _shapes(canvas, look, places[mine], figures.headings[mine], figures.postures[mine], radius)
    picture = Image.new("RGB", (width, down + CAPTION_HEIGHT), INK)
    picture.paste(canvas.reduce(OVERSAMPLING), ((width - across) // 2, 0))
    _caption(picture, tick, [(look, counts[kind]) for kind, look in present])
    return picture


def _backdrop(scenery: Scenery, size: tuple[float, float], pixels: tuple[int, int]) -> Image.Image:
    area = np.s_[:: math.ceil(size[1] / pixels[1]), :: math.ceil(size[0] / pixels[0])]
    canvas = Image.fromarray(scenery.ground(area)[..., :3]).resize(pixels, Image.Resampling.NEAREST)
    for at, (type, id, color) in enumerate(scenery.overlays):
        if type != "layer" or scenery.ground_layer is None:
            opacity = OVERLAY_OPACITY if at or scenery.looks else 1  # with no figures to hide
            mask = Image.fromarray((scenery.overlay(type, id, area) * opacity).astype(np.uint8))
            smoothing = Image.Resampling.NEAREST if type == "layer" else Image.Resampling.BILINEAR
            canvas.paste(color, mask=mask.resize(pixels, smoothing))
    return canvas


def _lines(canvas: Image.Image, lines: Array) -> None:
    """The more there are, the fainter each is."""
    pen, opacity = ImageDraw.Draw(canvas, "RGBA"), min(0.5, 7 / math.sqrt(len(lines) or 1))
    for ends in lines.reshape(-1, 4).tolist():
        pen.line(ends, (*rgb(CAPTION_COLOR), round(255 * opacity)), OVERSAMPLING)


def _dots(canvas: Image.Image, look: Look, places: Array, side: int) -> Image.Image:
    pixels, side = np.array(canvas), min(side, LARGEST_SHAPE)
    x, y = (places - side // 2).astype(np.intp).T
    for down, across in np.ndindex(side, side):
        pixels[(y + down).clip(0, canvas.height - 1), (x + across).clip(0, canvas.width - 1)] = rgb(
            look.color
        )
    return Image.fromarray(pixels)


def _shapes(
    canvas: Image.Image, look: Look, places: Array, headings: Array, postures: Array, radius: float
) -> None:
    # As complex numbers, turning and scaling an outline is one product.
    outline, centers, facing = (np.array(each) @ (1, 1j) for each in (look.outline, places, headings))
    turns = np.exp(1j * np.angle(facing) * look.creature) * np.where(postures, 0.6, 1) * radius
    pen = ImageDraw.Draw(canvas)
    for corners, posture in zip(centers[:, None] + turns[:, None] * outline, postures, strict=True):
        fill, edge = (None, look.color) if posture == Posture.EMPTY else (look.color, INK)
        pen.polygon(corners.view(np.float64).tolist(), fill, edge)


def _caption(picture: Image.Image, tick: int, kinds: list[tuple[Look, int]]) -> None:
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
    x, y = 10.0, picture.height - CAPTION_HEIGHT / 2
    pen.text((picture.width - x, y), f"tick {tick:,}", CAPTION_COLOR, font, "rm")
    room = picture.width - pen.textlength(f"  tick {tick:,}  ", font)
    for look, count in kinds:
        label = " ".join([*look.template.split(), f"{count:,}"])
        if (end := x + 14 + pen.textlength(label, font)) < room:
            pen.circle((x + 4, y), 4, look.color)
            pen.text((x + 14, y), label, CAPTION_COLOR, font, "lm")
            x = end + 14
