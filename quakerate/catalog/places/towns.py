"""The world's towns of 500 people or more, from GeoNames. Whatever shows them must show `CREDIT`."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from quakerate.catalog.places.geometry import Box, distance_km
from quakerate.core import EARTH_RADIUS_KM, Floats

CREDIT = "GeoNames (CC BY 4.0)"
STEPS_PER_DEGREE = 1000

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
# A town's claim to name a point is its population over (distance + _TOWN_KM) ** _FALL. So a city 32 times
# as large is preferred until it is about twice as far.
_TOWN_KM, _FALL = 10.0, 5


@dataclass(frozen=True)
class Town:
    name: str
    # Its state in the United States, and elsewhere its country.
    area: str
    longitude: float
    latitude: float
    population: int

    @property
    def label(self) -> str:
        return f"{self.name}, {self.area}"


@dataclass(frozen=True)
class Whereabouts:
    """A point lies `distance_km` to the `direction` of `town`."""

    town: Town
    distance_km: float
    direction: str

    @property
    def text(self) -> str:
        """Such as "18 km north of Ridgecrest, California"."""
        if self.distance_km < 2:
            return f"at {self.town.label}"
        return f"{self.distance_km:,.0f} km {self.direction} of {self.town.label}"


def towns_in(box: Box, *, count: int = 12, spacing: float = 0.12) -> list[Town]:
    """The largest towns, largest first, no two closer than `spacing` times the box's longer side.

    Their longitudes are within ±180: `box.unwrap` gives those of a box across the antimeridian.
    """
    longitude, latitude, _ = _numbers()
    left = np.flatnonzero((latitude >= box.south) & (latitude <= box.north))
    left = left[box.contains(longitude[left], latitude[left])]
    # Distances are those on a map of the box, since that is where labels collide.
    narrowing = np.cos(np.radians((box.south + box.north) / 2))
    x, y = box.unwrap(longitude[left]) * narrowing, latitude[left]
    apart = spacing * max((box.east - box.west) * narrowing, box.north - box.south)
    chosen: list[Town] = []
    while len(left) and len(chosen) < count:
        chosen.append(town_at(left[0]))
        clear = (x - x[0]) ** 2 + (y - y[0]) ** 2 >= apart**2
        clear[0] = False
        left, x, y = left[clear], x[clear], y[clear]
    return chosen


def whereabouts(*, longitude: float, latitude: float) -> Whereabouts:
    """A point as a reader would place it: from a town that is both near and large."""
    east, north, population = _numbers()
    # No town is nearer than its difference in latitude, so most need no distance.
    least_km = np.radians(np.abs(north - latitude)) * EARTH_RADIUS_KM
    weight = population ** (1 / _FALL)

    def best(rows: np.ndarray) -> tuple[int, float]:
        km = distance_km(longitude, latitude, east[rows], north[rows])
        first = np.argmin((km + _TOWN_KM) / weight[rows])
        return int(rows[first]), float(km[first])

    row, km = best(np.arange(10_000))
    row, km = best(np.flatnonzero((least_km + _TOWN_KM) / weight <= (km + 1 + _TOWN_KM) / weight[row]))
    town = town_at(row)
    here, there, across = np.radians([town.latitude, latitude, longitude - town.longitude])
    bearing = np.arctan2(
        np.sin(across) * np.cos(there),
        np.cos(here) * np.sin(there) - np.sin(here) * np.cos(there) * np.cos(across),
    )
    return Whereabouts(town, km, _COMPASS[round(np.degrees(bearing) / 45) % 8])


def town_at(row: int) -> Town:
    """Rows run from the largest town to the smallest."""
    longitude, latitude, population = (each[row] for each in _numbers())
    name, area = (column(each)[row].as_py() for each in ("name", "area"))
    return Town(name, area, float(longitude), float(latitude), int(population))


@cache
def column(name: str) -> pa.ChunkedArray:
    with (files("quakerate.data") / "towns.parquet").open("rb") as file:
        return pq.ParquetFile(file, read_dictionary=["area", "country"]).read([name], use_threads=False)[name]


@cache
def _numbers() -> tuple[Floats, Floats, Floats]:
    longitude, latitude, population = (
        np.asarray(column(name), dtype=np.float64) for name in ("longitude", "latitude", "population")
    )
    return longitude / STEPS_PER_DEGREE, latitude / STEPS_PER_DEGREE, population
