"""What files cover, as far as their rows can tell."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from quakerate.catalog.files.formats.events import Listing
from quakerate.catalog.files.formats.values import flags
from quakerate.catalog.model import FileCoverage, Footprint, Period, moment
from quakerate.catalog.places.geometry import WORLD, Box
from quakerate.core import Floats, Ints
from quakerate.errors import InputError

COMCAT_ROW_LIMIT = 20_000
ROWS_FOR_A_FLOOR = 100
ROWS_FOR_A_BOX = 10
ROWS_FOR_A_STRAY = 50
_SHORTFALL = 5  # the box of n places is widened by this many n-ths of its size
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
        self._unit, self._positions = listing.unit, listing.positions
        if not live.all():
            self._positions = [listing.positions[row] for row in np.flatnonzero(live).tolist()]
        self._as_listed = times.view(np.int64)  # since 1970
        self.microseconds = np.sort(self._as_listed)
        self.longest_gap = int(np.diff(self.microseconds).max(initial=0))
        self.updated = int(
            np.asarray(listing.events["updated"]).view(np.int64).max(initial=np.iinfo(np.int64).min)
        )
        self.magnitudes = magnitudes[~np.isnan(magnitudes)]
        self.places = np.stack([longitude, latitude])[:, ~np.isnan(latitude)]
        self.box = _box(self.places)
        self.magnitude_floor = None
        if len(self.magnitudes) >= ROWS_FOR_A_FLOOR:
            # The 1st percentile, since revisions leave a few rows below the threshold that was asked for.
            self.magnitude_floor = math.floor(round(10 * float(np.percentile(self.magnitudes, 1)), 6)) / 10
        # `span` is the microseconds that one of `cut_times` stands for, and 0 where times are exact.
        self.span, self.cut_times = _cut_times(self.microseconds)
        is_export = listing.format.startswith(("ComCat", "FDSN", "QuakeML"))
        self.cut_at = self._cut_at() if is_export and len(live) == COMCAT_ROW_LIMIT and live.any() else None

    def _cut_at(self) -> int:
        """An export in order of time is whole up to its last row. In any other order, nothing is known."""
        steps = np.diff(self._as_listed)
        if np.mean(steps <= 0) >= NEARLY_ALL:
            return int(self.microseconds[0])
        if np.mean(steps >= 0) >= NEARLY_ALL:
            return self.end
        raise InputError(
            f"{self.name} has exactly {COMCAT_ROW_LIMIT:,} rows, the most that one ComCat query returns, and "
            "they are not in order of time, so nothing tells which events were cut off. Export it in order "
            "of time, or export shorter periods and give all the files."
        )

    @property
    def end(self) -> int:
        return int(np.max(self.cut_times + self.span, initial=self.microseconds[-1] + 1))

    def coverage(self) -> FileCoverage:
        lowest = float(self.magnitudes.min(initial=math.inf))
        floors = [self.magnitude_floor] * 2
        if self.magnitude_floor is None:
            # With b = 1, n magnitudes all lie 3 / n above their floor in one file of a thousand.
            floors = [lowest, lowest - max(3 / max(len(self.magnitudes), 1), 0.1)]
        start, slack = self.microseconds[0], self.longest_gap
        return FileCoverage(
            self.name,
            Footprint(_period(start, self.end), self.box, floors[0]),
            Footprint(_period(start - slack, self.end + slack), self._widest_box(), floors[1]),
            None if self.cut_at is None else moment(self.cut_at),
            self._unit,
            self._positions,
            self._as_listed,
        )

    def _widest_box(self) -> Box | None:
        """The fewer places the rows come from, the further their box falls short of the area searched."""
        if self.box is None:
            return None
        if (count := self.places.shape[1]) < ROWS_FOR_A_BOX or _is_worldwide(self.box):
            return WORLD
        box = Box.around(*self.places)
        width, height = box.east - box.west, box.north - box.south
        size = max(width, height, 5 if count < ROWS_FOR_A_FLOOR else 0.1)
        east, north = np.floor(self.places / (size / 30))  # a sequence fills few cells, however many its rows
        return box.padded(size * _SHORTFALL / len(pd.unique(east + 1e6 * north)))


def _is_worldwide(box: Box) -> bool:
    return box.east - box.west > 300 and box.north - box.south > 100


def _box(places: Floats) -> Box | None:
    """Around the rows, less the odd one that lies far from all the rest, as a lost minus sign puts it."""
    box = Box.around(*places) if (count := places.shape[1]) else None
    if box is None or count < ROWS_FOR_A_STRAY or _is_worldwide(box):
        return box
    spare = max(2, count // 500)
    near = np.ones(count, dtype=np.bool_)
    for degrees in (box.unwrap(places[0]), places[1]):
        low, high = np.sort(degrees)[[spare, -1 - spare]]
        reach = max((high - low) / 2, 1)
        near &= (degrees >= low - reach) & (degrees <= high + reach)
    return box if near.all() else Box.around(*places[:, near])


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
    return Footprint(
        _period(first, max(extent.end for extent in extents)), _box(places), max(floors, default=None)
    )


def find_breaks(extents: Sequence[Extent]) -> tuple[Period, ...]:
    longest = max(extent.longest_gap for extent in extents)
    # Where an export was cut short, only an ordinary gap may lie between it and the next.
    cuts = {extent.cut_at for extent in extents}
    starts, ends = np.array(sorted((extent.microseconds[0], extent.end) for extent in extents)).T
    return tuple(
        _period(end, following)
        for end, following in zip(np.maximum.accumulate(ends)[:-1], starts[1:], strict=True)
        if following - end > (1 if cuts & {end, following} else BREAK_IN_LONGEST_GAPS) * longest
    )


def _period(start: int, end: int) -> Period:
    return Period(moment(start), moment(end))
