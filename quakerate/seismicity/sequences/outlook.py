"""A sequence's table: the regional forecast's own futures, counted in its zone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from quakerate.core import Floats
from quakerate.seismicity.forecast.interface import HORIZONS, Count
from quakerate.seismicity.forecast.space_time.futures import Futures
from quakerate.seismicity.magnitudes.b_value import TOLERANCE

SMALLEST, LARGEST = 3, 7


@dataclass(frozen=True)
class Zone:
    latitude: float
    longitude: float
    radius_km: float


@dataclass(frozen=True)
class Cell:
    """The chance of at least one event of this magnitude or more, and their number."""

    magnitude: float
    chance: float
    count: Count


@dataclass(frozen=True)
class Table:
    """Both are by horizon."""

    outlook: dict[str, tuple[Cell, ...]]
    # The chance of an event larger than the mainshock.
    larger: dict[str, float]


def table_magnitudes(floor: float) -> Floats:
    """Whole magnitudes, as far down as the model knows events."""
    first = max(math.ceil(floor - TOLERANCE), SMALLEST)
    return np.arange(first, max(first, LARGEST) + 1.0)


def zone_table(
    futures: Futures,
    zone: Zone,
    magnitudes: Floats,
    *,
    mainshock: float,
    level: float,
    horizons: Mapping[str, float] = HORIZONS,
) -> Table:
    larger = round(mainshock + futures.sizes.bin_width, 6)
    asked = np.union1d(magnitudes, larger)
    where = futures.within(zone.longitude, zone.latitude, zone.radius_km)
    found = futures.predict(asked, list(horizons.values()), where=where, level=level)
    columns = np.searchsorted(asked, magnitudes)
    outlook = {
        name: tuple(Cell(float(asked[each]), float(chances[each]), counts[each]) for each in columns)
        for name, chances, counts in zip(horizons, found.chance, found.counts, strict=True)
    }
    beyond = found.chance[:, np.searchsorted(asked, larger)].tolist()
    return Table(outlook, dict(zip(horizons, beyond, strict=True)))
