"""The overview's map, as SVG paths and positions: it needs no script, and so no chart runtime."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from quakerate.catalog.places.geometry import WORLD, Box
from quakerate.catalog.places.regions import Region
from quakerate.report.charts.land import land, outlines

WIDTH = 1000
# Of the height to the width.
_SHAPES = (0.5, 1.0)
# A pin's size on the narrowest phone, in the map's units.
_PIN = 85.0
# Where to try a pin, nearest first: a sunflower's seeds.
_STEPS = np.arange(2000)
_SPIRAL = 0.2 * _PIN * np.sqrt(_STEPS) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _STEPS)


@dataclass(frozen=True)
class Mark:
    outline: str
    # A point inside the area, and its pin, which others may have pushed aside. Each is x + iy.
    anchor: complex
    pin: complex


@dataclass(frozen=True)
class Locator:
    height: int
    land: str
    marks: tuple[Mark, ...]


def locator(regions: Sequence[Region]) -> Locator:
    view, stretch = _view([region.box for region in regions])
    scale = WIDTH / (view.east - view.west)
    height = round((view.north - view.south) * scale * stretch)

    def path(shapes: Sequence[shapely.Geometry]) -> str:
        east, north = outlines(shapes, view)
        points = zip((east - view.west) * scale, (view.north - north) * scale * stretch, strict=True)
        rings = " ".join(f"{x:.0f},{y:.0f}" for x, y in points).split("nan,nan")
        return "".join(f"M{ring.strip()}z" for ring in rings if ring)

    marks: dict[int, Mark] = {}
    # Small areas choose first, since a large one has room for its pin elsewhere.
    for number, region in sorted(enumerate(regions), key=lambda each: each[1].outline.area):
        inner = region.outline.representative_point()
        anchor = complex((view.unwrap(inner.x) - view.west) * scale, (view.north - inner.y) * scale * stretch)
        pin = _free_spot(anchor, [mark.pin for mark in marks.values()], height)
        marks[number] = Mark(path([region.outline]), anchor, pin)
    return Locator(height, path(land(view)), tuple(marks[number] for number in range(len(regions))))


def _view(boxes: Sequence[Box]) -> tuple[Box, float]:
    """And how much longer a degree of latitude is drawn than one of longitude."""
    across = np.concatenate([np.linspace(box.west, box.east, 361) for box in boxes])
    held = Box.around((across + 180) % 360 - 180, np.array([[box.south, box.north] for box in boxes]))
    width, height = 1.15 * (held.east - held.west) + 1, 1.15 * (held.north - held.south) + 1
    east, north = (held.west + held.east) / 2, (held.south + held.north) / 2
    stretch = float(1 / np.cos(np.radians(np.clip(north, -70, 70))))
    width = max(width, height * stretch / _SHAPES[1])
    height = max(height, width * _SHAPES[0] / stretch)
    if width >= 300:
        return WORLD, 1.0
    west = (east - width / 2 + 180) % 360 - 180
    return Box(west, north - height / 2, west + width, north + height / 2), stretch


def _free_spot(anchor: complex, taken: list[complex], height: int) -> complex:
    spots = anchor + _SPIRAL
    margin = np.min([spots.real, WIDTH - spots.real, spots.imag, height - spots.imag], axis=0)
    spots = spots[margin >= _PIN / 2]
    room = np.abs(spots[:, None] - np.array(taken)).min(axis=1, initial=_PIN)
    return complex(spots[room.argmax()])
