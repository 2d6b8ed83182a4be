"""What files cover, as far as their rows can tell."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from quakerate.catalog.files.formats.events import Listing
from quakerate.catalog.files.formats.values import flags
from quakerate.catalog.model import Footprint, Period
from quakerate.catalog.places.geometry import WORLD, Box
from quakerate.core import Bools, Ints

ROWS_FOR_A_FLOOR = 100
BREAK_IN_LONGEST_GAPS = 3
NEARLY_ALL = 0.9
MICROSECONDS = {"day": 86_400_000_000, "hour": 3_600_000_000, "minute": 60_000_000}


class Extent:
    """The rows of one listing, less deleted records, whose values can be placeholders."""

    def __init__(self, listing: Listing) -> None:
        live = flags(pc.not_equal(listing.events["status"], "deleted"))
        times, magnitudes, longitude, latitude = (
            np.asarray(listing.events[name])[live] for name in ("time", "mag", "longitude", "latitude")
        )
        self.name = listing.name
        self.microseconds = np.sort(times.view(np.int64))  # since 1970
        self.magnitudes = magnitudes[~np.isnan(magnitudes)]
        self.places = np.stack([longitude, latitude])[:, ~np.isnan(latitude)]
        self.box = Box.around(*self.places) if self.places.size else None
        self.magnitude_floor = None
        if len(self.magnitudes) >= ROWS_FOR_A_FLOOR:
            # The 1st percentile, since revisions leave a few rows below the threshold that was asked for.
            self.magnitude_floor = math.floor(round(10 * float(np.percentile(self.magnitudes, 1)), 6)) / 10
        # `span` is the microseconds that one of `cut_times` stands for, and 0 where times are exact.
        self.span, self.cut_times = _cut_times(self.microseconds)

    @property
    def end(self) -> int:
        return int(np.max(self.cut_times + self.span, initial=self.microseconds[-1] + 1))

    def reach(self, *, widest: bool) -> Footprint:
        """What the file surely observed or, with `widest`, the most that it can be taken to have."""
        box, floor = self.box, self.magnitude_floor
        if widest and box and self.places.shape[1] < ROWS_FOR_A_FLOOR:  # too few to outline the area searched
            box = WORLD
        if floor is None:
            # With b = 1, n magnitudes all lie 3 / n above their floor in one file of a thousand.
            margin = max(3 / max(len(self.magnitudes), 1), 0.1) if widest else 0
            floor = float(self.magnitudes.min(initial=math.inf) - margin)
        return Footprint(_period(self.microseconds[0], self.end), box, floor)


def _cut_times(times: Ints) -> tuple[int, Ints]:
    """The longest of `MICROSECONDS` to which at least nine times in ten are cut, and those times."""
    day, hour, minute = MICROSECONDS.values()
    if len(times) >= 2 and np.mean(times % minute == 0) >= NEARLY_ALL:
        for span in (day, hour, minute):
            remainders = times % span
            offsets = (remainders - np.sort(remainders)[len(times) // 2]) % span
            # Dates in another time zone fall at one time of day, or at two where there is summer time.
            cut = times[np.isin(offsets, (0, hour, span - hour))]
            if span != day or np.any(np.diff(np.unique(cut)) < day - hour):
                cut = times[offsets == 0]
            if len(cut) / len(times) >= NEARLY_ALL:
                return span, cut
    return 0, times[:0]


def joint_coverage(extents: Sequence[Extent]) -> Footprint:
    first = min(extent.microseconds[0] for extent in extents)
    places = np.hstack([extent.places for extent in extents])
    floors = [extent.magnitude_floor for extent in extents if extent.magnitude_floor is not None]
    box = Box.around(*places) if places.size else None
    return Footprint(_period(first, max(extent.end for extent in extents)), box, max(floors, default=None))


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
            disputed[unlisted] |= extent.reach(widest=False).covers(measures.iloc[unlisted])
    return disputed


def _period(start: int, end: int) -> Period:
    return Period(*(pd.Timestamp(np.datetime64(int(edge), "us"), tz="UTC") for edge in (start, end)))
