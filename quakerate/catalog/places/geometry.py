"""Boxes and distances on the globe."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import EARTH_RADIUS_KM, Bools, Floats


@dataclass(frozen=True)
class Box:
    """Degrees, edges included. `west` is within ±180; across the antimeridian `east` exceeds 180."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def around(cls, longitude: Floats, latitude: Floats) -> Self:
        """The narrowest box that holds the points, whichever way round the globe that is."""
        ordered = np.unique(longitude)
        empty = np.diff(ordered, prepend=ordered[-1] - 360)
        widest = int(np.argmax(empty))
        east = ordered[widest - 1] + (360 if widest else 0)
        return cls(float(ordered[widest]), float(latitude.min()), float(east), float(latitude.max()))

    def unwrap(self, longitude: ArrayLike) -> Floats:
        """Longitudes moved by whole turns to lie at or east of the western edge."""
        degrees = np.asarray(longitude, dtype=np.float64)
        return np.asarray(degrees - 360 * np.floor((degrees - self.west) / 360))

    def contains(self, longitude: ArrayLike, latitude: ArrayLike) -> Bools:
        north = np.asarray(latitude, dtype=np.float64)
        # The allowance undoes the rounding of a whole turn added to an edge.
        return (self.unwrap(longitude) <= self.east + 1e-10) & (north >= self.south) & (north <= self.north)

    def holds(self, other: "Box") -> bool:
        reaches = float(self.unwrap(other.west)) + other.east - other.west
        across = self.east - self.west >= 360 or reaches <= self.east + 1e-9
        return across and self.south <= other.south and other.north <= self.north

    def padded(self, degrees: float) -> "Box":
        west, east = self.west - degrees, self.east + degrees
        if east - west >= 360:
            west, east = -180.0, 180.0
        elif west < -180:
            west, east = west + 360, east + 360
        edges = west, max(self.south - degrees, -90.0), east, min(self.north + degrees, 90.0)
        return Box(*(round(edge, 10) for edge in edges))


WORLD = Box(-180.0, -90.0, 180.0, 90.0)


def distance_km(
    longitude: ArrayLike, latitude: ArrayLike, other_longitude: ArrayLike, other_latitude: ArrayLike
) -> Floats:
    """Great-circle distance, by the haversine formula. Arguments broadcast."""
    north, other_north = np.radians(latitude), np.radians(other_latitude)
    across = np.radians(np.subtract(other_longitude, longitude))
    haversine = (
        np.sin((other_north - north) / 2) ** 2 + np.cos(north) * np.cos(other_north) * np.sin(across / 2) ** 2
    )
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1))), dtype=np.float64)
