"""Plain descriptions of a sample: counts by calendar period, and events that deserve a second look."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import shapely

from quakerate.catalog.model import Period
from quakerate.catalog.places.geometry import distance_km
from quakerate.core import DAYS_PER_YEAR, Ints
from quakerate.sample.model import DAY, Sample

NEAR_DEGREES = 1.0

# ComCat's own reach for joining two networks' origins into one event.
DUPLICATE_SECONDS = 16
DUPLICATE_KM = 100
# A duplicate is sought among this many following events, which bounds the work where times are cut.
_DUPLICATE_NEIGHBOURS = 5

Unit = Literal["year", "month", "day", "hour"]
# The unit, its length in days, pandas' names for it as a period and as a step, and its label.
_UNITS: tuple[tuple[Unit, float, str, str, str], ...] = (
    ("year", DAYS_PER_YEAR, "Y", "YS", "%Y"),
    ("month", DAYS_PER_YEAR / 12, "M", "MS", "%B %Y"),
    ("day", 1.0, "D", "D", "%Y-%m-%d"),
    ("hour", 1 / 24, "h", "h", "%Y-%m-%d %H:00"),
)


@dataclass(frozen=True, eq=False)
class Calendar:
    """The calendar periods that a window touches. The first and last edge are the window's own."""

    unit: Unit
    unit_days: float
    edges: pd.DatetimeIndex
    labels: tuple[str, ...]
    partial: tuple[bool, ...]

    def count(self, days: np.ndarray) -> Ints:
        """Events per period, from days since the window's start."""
        return np.histogram(days, bins=np.asarray((self.edges - self.edges[0]) / DAY))[0]


def calendar(window: Period) -> Calendar:
    """In the longest unit that the window holds four of."""
    days = (window.end - window.start) / DAY
    unit, unit_days, period, step, label = next((each for each in _UNITS if days >= 4 * each[1]), _UNITS[-1])
    first, last = (
        time.tz_localize(None).to_period(period)
        for time in (window.start, window.end - pd.Timedelta(1, "us"))
    )
    whole = pd.date_range(first.start_time, (last + 1).start_time, freq=step, tz="UTC", unit="us")
    edges = pd.DatetimeIndex([window.start, *whole[1:-1], window.end])
    partial = np.asarray((edges[1:] - edges[:-1]) / (whole[1:] - whole[:-1])) < 0.99
    return Calendar(unit, unit_days, edges, tuple(whole[:-1].strftime(label)), tuple(partial.tolist()))


def just_outside(sample: Sample) -> pd.DataFrame:
    """Earthquakes that only the region's boundary leaves out, within `NEAR_DEGREES` of it."""
    around = sample.surroundings
    outside = around[~around["in_region"] & (around["days"] >= 0)]
    reach = sample.region.outline.simplify(NEAR_DEGREES / 100).buffer(NEAR_DEGREES)
    east = sample.region.box.padded(NEAR_DEGREES).unwrap(outside["longitude"])
    latitude = outside["latitude"].to_numpy()
    return outside[
        shapely.contains_xy(reach, east, latitude) | shapely.contains_xy(reach, east - 360, latitude)
    ]


def likely_duplicates(events: pd.DataFrame) -> tuple[Ints, Ints]:
    """Positions of the pairs from different networks that are close enough to be one earthquake."""
    days, longitude, latitude = (events[name].to_numpy() for name in ("days", "longitude", "latitude"))
    network, _ = pd.factorize(events["net"].where(events["net"] != ""))
    pairs = []
    for lag in range(1, _DUPLICATE_NEIGHBOURS + 1):
        first = np.flatnonzero(days[lag:] - days[:-lag] <= DUPLICATE_SECONDS / 86_400)
        second = first + lag
        apart = distance_km(longitude[first], latitude[first], longitude[second], latitude[second])
        differ = (network[first] != network[second]) & (np.minimum(network[first], network[second]) >= 0)
        pairs.append(np.stack([first, second])[:, differ & (apart <= DUPLICATE_KM)])
    found = np.concatenate(pairs, axis=1)
    first, second = found[:, np.lexsort(found[::-1])]
    return first, second
