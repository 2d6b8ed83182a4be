"""What files cover, as far as their rows can tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quakerate.catalog.files.formats.values import flags
from quakerate.catalog.model import FileReach, Footprint, Period
from quakerate.catalog.places.geometry import WORLD, Box
from quakerate.core import Bools, Floats, Ints

ROWS_FOR_A_FLOOR = 100
BREAK_IN_LONGEST_GAPS = 3
MICROSECONDS = {"day": 86_400_000_000, "hour": 3_600_000_000, "minute": 60_000_000}


@dataclass(frozen=True)
class Extent:
    """The rows of one listing, less deleted records, whose values can be placeholders."""

    microseconds: Ints  # since 1970, sorted
    magnitudes: Floats  # of the rows that have one
    longitude: Floats
    latitude: Floats

    @classmethod
    def of(cls, events: pa.Table) -> "Extent":
        live = flags(pc.not_equal(events["status"], "deleted"))
        times, magnitudes, longitude, latitude = (
            np.asarray(events[name])[live] for name in ("time", "mag", "longitude", "latitude")
        )
        placed = ~np.isnan(latitude)
        return cls(
            np.sort(times.view(np.int64)),
            magnitudes[~np.isnan(magnitudes)],
            longitude[placed],
            latitude[placed],
        )

    @cached_property
    def magnitude_floor(self) -> float | None:
        """The 1st percentile, since revisions leave a few rows below the threshold that was asked for."""
        if len(self.magnitudes) < ROWS_FOR_A_FLOOR:
            return None
        return math.floor(round(10 * float(np.percentile(self.magnitudes, 1)), 6)) / 10

    @cached_property
    def resolution(self) -> str | None:
        """The key of `MICROSECONDS` to which at least nine times in ten are cut."""
        if len(self.microseconds) < 2 or np.mean(self.microseconds % MICROSECONDS["minute"] == 0) < 0.9:
            return None
        for unit, length in MICROSECONDS.items():
            # Dates in another time zone all fall at the same time of day, though not at midnight.
            remainders = self.microseconds % length
            if np.mean(remainders == np.median(remainders)) >= 0.9:
                return unit
        return None

    def reach(self) -> FileReach:
        period = _period(self.microseconds[0], self.microseconds[-1] + 1)
        box = self._box
        if box and len(self.latitude) < ROWS_FOR_A_FLOOR:  # too few rows to outline the area searched
            box = WORLD
        if (floor := self.magnitude_floor) is None:
            # With b = 1, n magnitudes all lie 3 / n above their floor in one file of a thousand.
            floor = self.magnitudes.min(initial=math.inf) - max(3 / max(len(self.magnitudes), 1), 0.1)
        return FileReach(period, box, float(floor))

    @cached_property
    def _box(self) -> Box | None:
        return Box.around(self.longitude, self.latitude) if len(self.latitude) else None

    def covers(self, events: pd.DataFrame) -> Bools:
        """By place and magnitude. Where a position is unknown, nothing rules the event out."""
        floor = (
            self.magnitudes.min(initial=math.inf) if self.magnitude_floor is None else self.magnitude_floor
        )
        covered: Bools = events["mag"].to_numpy() >= floor
        if self._box:
            inside = self._box.contains(events["longitude"], events["latitude"])
            covered &= inside | events["latitude"].isna().to_numpy()
        return covered


def joint_coverage(extents: Sequence[Extent]) -> Footprint:
    first = min(extent.microseconds[0] for extent in extents)
    last = max(extent.microseconds[-1] for extent in extents)
    longitude = np.concatenate([extent.longitude for extent in extents])
    latitude = np.concatenate([extent.latitude for extent in extents])
    return Footprint(
        _period(first, last + 1),
        Box.around(longitude, latitude) if len(latitude) else None,
        max(
            (extent.magnitude_floor for extent in extents if extent.magnitude_floor is not None), default=None
        ),
    )


def find_breaks(extents: Sequence[Extent]) -> tuple[Period, ...]:
    longest = max(np.diff(extent.microseconds).max(initial=0) for extent in extents)
    spans = np.array(sorted((extent.microseconds[0], extent.microseconds[-1]) for extent in extents))
    reached = np.maximum.accumulate(spans[:, 1])
    return tuple(
        _period(last + 1, following)
        for last, following in zip(reached[:-1], spans[1:, 0], strict=True)
        if following - last > BREAK_IN_LONGEST_GAPS * longest
    )


def find_disputed(events: pd.DataFrame, extents: Sequence[Extent], listed: Sequence[Ints]) -> Bools:
    """The events that some file covers and does not list. `listed` has each file's rows of `events`."""
    microseconds = events["time"].dt.tz_localize(None).to_numpy().view(np.int64)
    measures = events[["mag", "longitude", "latitude"]]
    disputed = np.zeros(len(events), dtype=np.bool_)
    for extent, rows in zip(extents, listed, strict=True):
        if not len(extent.microseconds):
            continue
        start, end = np.searchsorted(microseconds, extent.microseconds[[0, -1]] + [0, 1])
        absent = np.ones(end - start, dtype=np.bool_)
        absent[rows[(rows >= start) & (rows < end)] - start] = False
        if len(unlisted := start + np.flatnonzero(absent)):
            disputed[unlisted] |= extent.covers(measures.iloc[unlisted])
    return disputed


def _period(start: int, end: int) -> Period:
    return Period(*(pd.Timestamp(np.datetime64(int(edge), "us"), tz="UTC") for edge in (start, end)))
