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
NEARLY_ALL = 0.9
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
        if (
            len(self.microseconds) < 2
            or np.mean(self.microseconds % MICROSECONDS["minute"] == 0) < NEARLY_ALL
        ):
            return None
        return next((unit for unit in MICROSECONDS if self._on_whole(unit).mean() >= NEARLY_ALL), None)

    def _on_whole(self, unit: str) -> Bools:
        # Dates in another time zone fall at one time of day, or at two where there is summer time.
        length, hour = MICROSECONDS[unit], MICROSECONDS["hour"]
        remainders = self.microseconds % length
        offsets = (remainders - np.sort(remainders)[len(remainders) // 2]) % length
        dated = np.isin(offsets, (0, hour, length - hour))
        if unit == "day" and np.all(np.diff(np.unique(self.microseconds[dated])) >= length - hour):
            return dated
        return np.asarray(offsets == 0)

    @property
    def span(self) -> int:
        """The microseconds that one of `cut_times` stands for."""
        return MICROSECONDS.get(self.resolution or "", 0)

    @cached_property
    def cut_times(self) -> Ints:
        return self.microseconds[self._on_whole(self.resolution) if self.resolution else slice(0)]

    @cached_property
    def end(self) -> int:
        return int(np.max(self.cut_times + self.span, initial=self.microseconds[-1] + 1))

    def widest_reach(self) -> FileReach:
        box = self._box
        if box and len(self.latitude) < ROWS_FOR_A_FLOOR:  # too few rows to outline the area searched
            box = WORLD
        if (floor := self.magnitude_floor) is None:
            # With b = 1, n magnitudes all lie 3 / n above their floor in one file of a thousand.
            floor = self.magnitudes.min(initial=math.inf) - max(3 / max(len(self.magnitudes), 1), 0.1)
        return FileReach(_period(self.microseconds[0], self.end), box, float(floor))

    def sure_reach(self) -> FileReach:
        floor = (
            self.magnitudes.min(initial=math.inf) if self.magnitude_floor is None else self.magnitude_floor
        )
        return FileReach(_period(self.microseconds[0], self.end), self._box, floor)

    @cached_property
    def _box(self) -> Box | None:
        return Box.around(self.longitude, self.latitude) if len(self.latitude) else None


def joint_coverage(extents: Sequence[Extent]) -> Footprint:
    first = min(extent.microseconds[0] for extent in extents)
    longitude = np.concatenate([extent.longitude for extent in extents])
    latitude = np.concatenate([extent.latitude for extent in extents])
    return Footprint(
        _period(first, max(extent.end for extent in extents)),
        Box.around(longitude, latitude) if len(latitude) else None,
        max(
            (extent.magnitude_floor for extent in extents if extent.magnitude_floor is not None), default=None
        ),
    )


def find_breaks(extents: Sequence[Extent]) -> tuple[Period, ...]:
    longest = max(np.diff(extent.microseconds).max(initial=0) for extent in extents)
    starts, ends = np.array(sorted((extent.microseconds[0], extent.end) for extent in extents)).T
    return tuple(
        _period(end, following)
        for end, following in zip(np.maximum.accumulate(ends)[:-1], starts[1:], strict=True)
        if following - end > BREAK_IN_LONGEST_GAPS * longest
    )


def find_disputed(events: pd.DataFrame, extents: Sequence[Extent], listed: Sequence[Ints]) -> Bools:
    """The events that some file covers and does not list. `listed` has each file's rows of `events`."""
    microseconds = events["time"].dt.tz_localize(None).to_numpy().view(np.int64)
    measures = events[["mag", "longitude", "latitude"]]
    disputed = np.zeros(len(events), dtype=np.bool_)
    for extent, rows in zip(extents, listed, strict=True):
        if not len(extent.microseconds):
            continue
        # A file may hold only part of its first and last cut time.
        start, end = np.searchsorted(
            microseconds, extent.microseconds[[0, -1]] + [extent.span, not extent.span]
        )
        absent = np.ones(max(end - start, 0), dtype=np.bool_)
        absent[rows[(rows >= start) & (rows < end)] - start] = False
        if len(unlisted := start + np.flatnonzero(absent)):
            disputed[unlisted] |= extent.sure_reach().covers(measures.iloc[unlisted])
    return disputed


def _period(start: int, end: int) -> Period:
    return Period(*(pd.Timestamp(np.datetime64(int(edge), "us"), tz="UTC") for edge in (start, end)))
