"""Outlines of land to draw under epicentres. They never decide which events count."""

import gzip
from collections.abc import Sequence
from importlib.resources import files

import numpy as np
import shapely
from shapely.affinity import translate

from quakerate.catalog.places.geometry import Box
from quakerate.catalog.places.regions import named
from quakerate.core import Floats

_DATA = files("quakerate.data")
# Where the file of states leaves no land out.
_AROUND_CALIFORNIA = Box(-140.0, 29.0, -111.1, 45.0)
# Detail finer than this share of the map's width is dropped.
_DETAIL = 1 / 900


def land(view: Box) -> list[shapely.Geometry]:
    """States around California, countries elsewhere."""
    if _AROUND_CALIFORNIA.holds(view):
        _rough_california, *neighbours = shapely.get_parts(
            shapely.from_geojson((_DATA / "basemap_outlines.geojson").read_bytes())
        )
        return [*neighbours, named("california").outline]
    world = shapely.from_geojson(gzip.decompress((_DATA / "world_outlines.geojson.gz").read_bytes()))
    return list(shapely.get_parts(world))


def outlines(shapes: Sequence[shapely.Geometry], view: Box, *, holes: bool = False) -> tuple[Floats, Floats]:
    """Longitudes and latitudes of the rings in and around `view`, with NaN between rings."""
    size = max(view.east - view.west, view.north - view.south)
    margin = 0 if size >= 360 else size / 2
    window = (view.west - margin, view.south - margin, view.east + margin, view.north + margin)
    pieces = []
    for turn in (-360, 0, 360):
        clipped = shapely.clip_by_rect(shapes, window[0] - turn, window[1], window[2] - turn, window[3])
        pieces += [translate(piece, xoff=turn) for piece in clipped[~shapely.is_empty(clipped)]]
    parts = shapely.get_parts(shapely.simplify(np.array(pieces, dtype=object), size * _DETAIL))
    visible = parts[shapely.area(parts) > (size * _DETAIL) ** 2]
    rings = shapely.get_rings(visible) if holes else shapely.get_exterior_ring(visible)
    coordinates, ring = shapely.get_coordinates(rings, return_index=True)
    broken = np.insert(coordinates, np.flatnonzero(np.diff(ring)) + 1, np.nan, axis=0)
    return broken[:, 0], broken[:, 1]
