"""A world as a still picture."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from animat.core.columns import Array
from animat.engine.figures import Posture
from animat.world.arguments import whole_number
from animat.world.entity import Entity
from animat.world.pictures.landscape import rgb
from animat.world.pictures.looks import INK, Look
from animat.world.pictures.scenery import Figures, Scenery

NARROWEST, WIDEST = 64, 4096
# Shapes are drawn this much larger and then shrunk, which smooths their edges.
OVERSAMPLING = 2
SMALLEST_SHAPE, LARGEST_SHAPE = 7, 26  # in pixels
SMALLEST_BODY = 4  # in pixels; a smaller one is a dot
SHARE_OF_SPACING = 0.35  # where they are packed closely, shapes shrink
MOST_SHAPES = 5000
OVERLAY_OPACITY = 0.55
CAPTION_HEIGHT, CAPTION_COLOR = 28, "#dde4ea"
ACCENT = "#ffc857"


def draw(
    scenery: Scenery, size: tuple[float, float], wraps: bool, tick: int, width: int, selected: Entity | None
) -> Image.Image:
    """The world within a square of `width` pixels, above a caption."""
    width = whole_number("width", width, NARROWEST, WIDEST)
    scale = width / max(size)
    across, down = (max(round(side * scale), 1) for side in size)
    canvas = _backdrop(scenery, size, (across * OVERSAMPLING, down * OVERSAMPLING))
    for kind, color, _ in scenery.link_looks:
        _lines(canvas, scenery.links(kind, arrows=True) * (scale * OVERSAMPLING), color)
    figures = scenery.figures()
    places, kinds = figures.positions * (scale * OVERSAMPLING), figures.kinds
    groups = list(_groups(scenery, figures))
    for look, mine in sorted(groups, key=lambda each: (each[0].creature, -len(each[1]))):
        span = look.size * min(scale, math.sqrt(across * down / len(kinds)) * SHARE_OF_SPACING)
        if look.to_scale and look.size * scale >= SMALLEST_BODY:
            radius = look.size * scale * OVERSAMPLING / 2
            _shapes(canvas, look, places[mine], figures.headings[mine], figures.postures[mine], radius)
        elif look.to_scale:
            canvas = _dots(canvas, look, places[mine], max(round(look.size * scale * OVERSAMPLING), 2))
        elif len(kinds) > MOST_SHAPES:
            canvas = _dots(canvas, look, places[mine], max(round(span * OVERSAMPLING), 1))
        else:
            radius = np.clip(span, SMALLEST_SHAPE, LARGEST_SHAPE) * OVERSAMPLING / 2
            _shapes(canvas, look, places[mine], figures.headings[mine], figures.postures[mine], radius)
    if selected:
        _selection(canvas, selected, places[figures.ids == selected.id], scale * OVERSAMPLING, wraps)
    picture = Image.new("RGB", (width, down + CAPTION_HEIGHT), INK)
    picture.paste(canvas.reduce(OVERSAMPLING), ((width - across) // 2, 0))
    _caption(picture, tick, [(look, len(mine)) for look, mine in groups if look.template])
    return picture


def _groups(scenery: Scenery, figures: Figures) -> Iterator[tuple[Look, Array]]:
    """The indices of the figures that look alike. A look's `template` is what the caption calls them."""
    shading = scenery.usual_shading
    shades = scenery.shades(shading) if shading else None
    for kind, look in enumerate(scenery.looks):
        mine = np.flatnonzero(figures.kinds == kind) if look.drawn else np.empty(0, np.intp)
        codes = shades.codes[mine] if shades else np.zeros(len(mine), np.uint8)
        for code in np.flatnonzero(np.bincount(codes)):
            if shades and code:
                label = shades.labels[code - 1] and f"{shading}: {shades.labels[code - 1]}"
                yield replace(look, template=label, color=shades.colors[code - 1]), mine[codes == code]
            else:
                yield look, mine[codes == code]


def _selection(canvas: Image.Image, entity: Entity, place: Array, scale: float, wraps: bool) -> None:
    """Its field of view, its route, and a ring around it."""
    pen, size = ImageDraw.Draw(canvas, "RGBA"), np.array(canvas.size)
    view, route = entity.field_of_view() * scale, np.array([entity.position, *entity.route])[:, :2] * scale
    if wraps:
        route = np.column_stack([np.unwrap(route[:, axis], period=size[axis]) for axis in range(2)])
    for shift in size * np.array([*product((-1, 0, 1), repeat=2)] if wraps else [(0, 0)]):
        if len(view) > 2:
            pen.polygon((view + shift).ravel().tolist(), (*rgb(ACCENT), 48), (*rgb(ACCENT), 200))
        pen.line((route + shift).ravel().tolist(), ACCENT, OVERSAMPLING)
    for center in place.tolist():
        pen.circle(center, LARGEST_SHAPE * OVERSAMPLING / 2.5, outline=ACCENT, width=2 * OVERSAMPLING)


def _backdrop(scenery: Scenery, size: tuple[float, float], pixels: tuple[int, int]) -> Image.Image:
    area = np.s_[:: math.ceil(size[1] / pixels[1]), :: math.ceil(size[0] / pixels[0])]
    canvas = Image.fromarray(scenery.ground(area)[..., :3]).resize(pixels, Image.Resampling.NEAREST)
    first_layer = next((each.id for each in scenery.overlays if each.type == "layer"), None)
    for type, id, color in scenery.overlays:
        if type != "layer" or (id == first_layer and scenery.ground_layer is None):
            opacity = OVERLAY_OPACITY if scenery.looks else 1  # with no figures to hide
            mask = Image.fromarray((scenery.overlay(type, id, area) * opacity).astype(np.uint8))
            smoothing = Image.Resampling.NEAREST if type == "layer" else Image.Resampling.BILINEAR
            canvas.paste(color, mask=mask.resize(pixels, smoothing))
    return canvas


def _lines(canvas: Image.Image, lines: Array, color: str) -> None:
    """The more there are, the fainter each is."""
    pen, opacity = ImageDraw.Draw(canvas, "RGBA"), min(0.5, 7 / math.sqrt(len(lines) or 1))
    for ends in lines.reshape(-1, 4).tolist():
        pen.line(ends, (*rgb(color), round(255 * opacity)), OVERSAMPLING)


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
