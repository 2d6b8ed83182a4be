"""Regions: which epicentres count."""

import json
import re
import threading
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from quakerate.catalog.places.atlas import STEPS_PER_DEGREE, territory_named
from quakerate.catalog.places.geometry import WORLD, Box, distance_km
from quakerate.catalog.places.town_names import town_named
from quakerate.core import EARTH_RADIUS_KM, Bools, Floats
from quakerate.errors import InputError

_DATA = files("quakerate.data")
# GEOS builds a prepared outline's index as it is used, with no lock, and studies share outlines.
_INDEXING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Region:
    """An area, its boundary included. `outline` is in the longitudes of `box`, which may pass 180."""

    kind: str
    # How sentences name it, to follow "in".
    name: str
    box: Box
    outline: BaseGeometry
    # Sentences on what counts as in it, where its name does not say.
    extent: str = field(default="", kw_only=True)

    def titled(self, title: str) -> Self:
        """The same area under a name of the user's, which must not hide what was counted."""
        if title == self.name:
            return self
        meaning = "all that the catalog holds" if self.kind == "all" else self.name
        return replace(self, name=title, extent=f"Here, “{title}” means {meaning}. {self.extent}".strip())

    def contains(self, longitude: Floats, latitude: Floats) -> Bools:
        inside = self.box.contains(longitude, latitude)
        if self.kind not in ("all", "bbox"):
            east = self.box.unwrap(longitude[inside])
            with _INDEXING:
                shapely.prepare(self.outline)
                inside[inside] = shapely.intersects_xy(self.outline, east, latitude[inside])
        return inside

    def share_inside(self, box: Box) -> float:
        """The share of the region's area that lies in `box`."""
        copies = shapely.union_all([translate(_rectangle(box), xoff=turn) for turn in (-360, 0, 360)])
        return _area(shapely.intersection(self.outline, copies)) / _area(self.outline)


@dataclass(frozen=True, eq=False)
class Circle(Region):
    """Selects by distance: its outline only approximates it."""

    latitude: float
    longitude: float
    radius_km: float

    def contains(self, longitude: Floats, latitude: Floats) -> Bools:
        return distance_km(self.longitude, self.latitude, longitude, latitude) <= self.radius_km


@cache
def named(region: str) -> Region:
    if region == "all":
        return Region("all", "the world", WORLD, _rectangle(WORLD))
    if region == "california":
        document = json.loads((_DATA / "california_census_500k.geojson").read_bytes())
        return _from_polygons(region, "California", _polygons(document))
    if region == "california-relm":
        corners = np.loadtxt((_DATA / "relm_testing_polygon.txt").read_text().splitlines())
        return _from_polygons(region, "the RELM California region", [shapely.Polygon(corners)])
    territory = territory_named(region)
    polygons = []
    for longitudes, latitudes in zip(*territory.rings(), strict=True):
        outer, *holes = (
            np.transpose(ring) / STEPS_PER_DEGREE for ring in zip(longitudes, latitudes, strict=True)
        )
        polygons.append(shapely.Polygon(outer, holes))
    return replace(_from_polygons(territory.kind, territory.phrase, polygons), extent=territory.extent)


def near(name: str, radius_km: float) -> Region:
    town = town_named(name)
    around = circle(town.latitude, town.longitude, radius_km)
    return replace(around, name=f"the area within {radius_km:,g} km of {town.label}")


def bounding_box(west: float, south: float, east: float, north: float) -> Region:
    """From `west` eastwards to `east`, so 170 to -170 crosses the antimeridian."""
    span = east - west if east > west else east - west + 360
    edge = _wrapped(west)
    box = Box(edge, south, round(edge + span, 10), north)
    return Region("bbox", box_name(box), box, _rectangle(box))


def box_name(box: Box) -> str:
    across = f" and {_east(box.west)} to {_east(box.east)}" if box.east - box.west < 360 else ""
    return f"the area from {_north(box.south)} to {_north(box.north)}{across}"


def circle(latitude: float, longitude: float, radius_km: float) -> Region:
    reach, centre = radius_km / EARTH_RADIUS_KM, np.radians(latitude)
    south, north = max(centre - reach, -np.pi / 2), min(centre + reach, np.pi / 2)
    # The circle's half width at each latitude; unlike points by bearing, this holds around a pole.
    rows = south + (north - south) * (1 - np.cos(np.linspace(0, np.pi, 181))) / 2
    cosine = (np.cos(reach) - np.sin(rows) * np.sin(centre)) / (np.cos(rows) * np.cos(centre))
    half = np.degrees(np.arccos(np.clip(cosine, -1, 1)))
    middle = _wrapped(longitude - half.max()) + half.max()
    ring = np.column_stack([np.r_[middle + half, (middle - half)[::-1]], np.degrees(np.r_[rows, rows[::-1]])])
    outline = shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
    name = f"the area within {radius_km:,g} km of {_north(latitude)}, {_east(longitude)}"
    return Circle("circle", name, Box(*outline.bounds), outline, latitude, longitude, radius_km)


def from_file(path: Path) -> Region:
    try:
        document = json.loads(path.read_bytes())
        polygons = _polygons(document)
    except OSError as error:
        raise InputError(
            f"--region {path}: {error.strerror}. Give a name, or a readable GeoJSON file."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError) as error:
        raise InputError(f"--region {path} is not valid GeoJSON ({error}).") from error
    if not polygons:
        raise InputError(f"--region {path} holds no polygon. For the area around a point, use --circle.")
    if not shapely.area(shapely.make_valid(polygons)).any():
        raise InputError(f"--region {path} encloses nothing. Give a polygon with an area.")
    for ring in shapely.get_rings(polygons):
        longitude, latitude = shapely.get_coordinates(ring).T
        if not (np.all(np.abs(latitude) <= 90) and np.all(np.abs(longitude) <= 360)):
            raise InputError(
                f"--region {path} has coordinates that are not longitude, then latitude, in degrees. "
                "Export it in WGS 84 (EPSG:4326)."
            )
        steps = np.abs(np.diff(longitude))
        if np.any((steps > 180) & (steps < 359.99)):
            raise InputError(
                f"--region {path} has an edge longer than 180°, which could run either way round the globe. "
                "Cut the polygon at the antimeridian, or continue its longitudes past 180."
            )
    features = document.get("features") or [document]
    name = (features[0].get("properties") or {}).get("name") if len(features) == 1 else None
    if isinstance(name, str) and re.search("[\ud800-\udfff]", name):
        raise InputError(f"--region {path} has a name with half a character in it, {name!a}. Retype it.")
    return _from_polygons(
        "geojson", name if name and isinstance(name, str) else f"the area of {path.name}", polygons
    )


def _polygons(node: Any) -> list[shapely.Polygon]:
    if node is None:
        return []
    if node["type"] in ("Polygon", "MultiPolygon"):
        return [part for part in shapely.get_parts(shapely.force_2d(shape(node))) if not part.is_empty]
    children = node.get("features") or node.get("geometries") or [node.get("geometry")]
    return [polygon for child in children for polygon in _polygons(child)]


def _from_polygons(kind: str, name: str, polygons: list[shapely.Polygon]) -> Region:
    longitude, latitude = shapely.get_coordinates(shapely.segmentize(polygons, 1.0)).T
    box = Box.around(np.where(np.abs(longitude) < 180, longitude, (longitude + 180) % 360 - 180), latitude)
    if box.east - box.west >= 359:
        box = Box(-180.0, box.south, 180.0, box.north)
    turns = [np.floor((polygon.bounds[0] - box.west + 1e-9) / 360) for polygon in polygons]
    moved = [translate(polygon, xoff=-360 * turn) for polygon, turn in zip(polygons, turns, strict=True)]
    outline = shapely.union_all(shapely.make_valid(moved, method="structure", keep_collapsed=False))
    return Region(kind, name, box, outline)


def _rectangle(box: Box) -> shapely.Polygon:
    return shapely.box(box.west, box.south, box.east, box.north)


def _area(geometry: BaseGeometry) -> float:
    """Proportional to true area: longitude against the sine of latitude is an equal-area projection."""
    return shapely.transform(
        shapely.segmentize(geometry, 0.5),
        lambda xy: np.column_stack([xy[:, 0], np.sin(np.radians(xy[:, 1]))]),
    ).area


def _wrapped(longitude: float) -> float:
    return longitude if -180 <= longitude < 180 else (longitude + 180) % 360 - 180


def _north(latitude: float) -> str:
    return f"{abs(latitude):g}°{'S' if latitude < 0 else 'N'}"


def _east(longitude: float) -> str:
    wrapped = _wrapped(longitude)
    return f"{abs(wrapped):g}°{'' if wrapped == -180 else 'W' if wrapped < 0 else 'E'}"
