"""Files of different searches, some of which would have missed what the others list."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from quakerate.catalog.model import FileCoverage, Footprint, Period
from quakerate.catalog.places.geometry import WORLD, Box
from quakerate.catalog.places.regions import Region, box_name
from quakerate.errors import InputError

# Files of one search differ a little in their boxes and in their first and last rows.
COVERED_SHARE = 0.8
# Where they also cover less than that share of the area, fewer missed events are proof enough.
COVERED_SHARE_IF_SMALLER = 0.95
UNEVEN_SHARE_OF_WINDOW = 0.05
# By chance, a stretch lacks all of so many separate events about once in a thousand.
MISSED_FOR_PROOF = 7
# A window is shortened to the wider files only if this much of it is left.
LEAST_KEPT = 0.25
_EVENTS_TRIED, _FEWEST_TRIED = 1000, 10


def floor_of_short_files(
    files: Sequence[FileCoverage], window: Period, region: Region, threshold: float
) -> float:
    """The threshold, or else the floor of the files that alone cover a part of the study and lie above it."""
    high = [
        file
        for file in files
        if threshold < file.at_most.lowest_magnitude < math.inf
        and (file.at_most.box is None or region.share_inside(file.at_most.box) > 0)
    ]
    if not high:
        return threshold
    low = [file for file in files if file.at_most.lowest_magnitude <= threshold]
    floors, share = [], 0.0
    for stretch, active in _stretches(files, window):
        alone = [
            file.surely.lowest_magnitude
            for file in active
            if file in high
            and not any(other in low and _reaches(other.at_most, file.surely) for other in active)
        ]
        if alone:
            floors.append(min(alone))
            share += (stretch.end - stretch.start) / (window.end - window.start)
    if floors and (share > UNEVEN_SHARE_OF_WINDOW or not low):
        return math.floor(round(10 * (max(floors) if low else min(floors)), 6)) / 10
    return threshold


def evenly_covered_from(
    files: Sequence[FileCoverage], window: Period, events: pd.DataFrame, *, needs_places: bool
) -> pd.Timestamp:
    """Would each stretch's files have listed the study's events of other times? If not, where to start."""
    if len(files) < 2:
        return window.start
    tried = events.iloc[:: len(events) // _EVENTS_TRIED + 1]
    listed = {file: file.at_most.covers(tried) & bool(file.at_most.box or not needs_places) for file in files}
    grid = _grid(tried.dropna(subset="latitude"))
    spanned = {file: file.at_most.covers(grid) for file in files}
    # Events of one month and half a degree may be one sequence, which a stretch can easily lack.
    separate = ~(tried[["days", "longitude", "latitude"]] // [30, 0.5, 0.5]).duplicated().to_numpy()
    length, thin, missed = window.end - window.start, [], 0.0
    for stretch, active in _stretches(files, window):
        if not active:
            continue
        found, area = (np.any([table[file] for file in active], axis=0) for table in (listed, spanned))
        # A stretch's own events were listed, so they would hide what its files miss.
        others = ~tried["time"].between(stretch.start, stretch.end).to_numpy()
        share = (found[others] if others.sum() >= _FEWEST_TRIED else found).mean()
        if share < (COVERED_SHARE_IF_SMALLER if area.mean() < COVERED_SHARE else COVERED_SHARE):
            thin.append((stretch, active, share))
            part = (stretch.end - stretch.start) / length
            missed += np.sum(separate & ~found) * part / max(1 - part, UNEVEN_SHARE_OF_WINDOW)
    share_of_window = sum((stretch.end - stretch.start) / length for stretch, *_ in thin)
    if share_of_window <= UNEVEN_SHARE_OF_WINDOW or missed < MISSED_FOR_PROOF:
        return window.start
    last, active, share = thin[-1]
    start = min(
        (file.surely.period.start for file in files if file.surely.period.start >= last.end),
        default=window.end,
    )
    if (window.end - start) / length >= LEAST_KEPT:
        return start
    narrow = active[0]
    rows = f"rows in {box_name(narrow.surely.box)}" if narrow.surely.box else "no coordinates"
    raise InputError(
        f"The files differ in area. From {last.start.date()} to {last.end.date()} they would miss "
        f"{1 - share:.0%} of the study's earthquakes: {narrow.name} has {rows}. Give files of one search, or "
        "narrow the study to what all of them cover, with --bbox, or with --start and --end."
    )


def _grid(events: pd.DataFrame) -> pd.DataFrame:
    """Points spread evenly over the events' box, with a magnitude that any file would list."""
    box = Box.around(events["longitude"].to_numpy(), events["latitude"].to_numpy()) if len(events) else WORLD
    east, north = np.meshgrid(np.linspace(box.west, box.east, 30), np.linspace(box.south, box.north, 30))
    return pd.DataFrame({"longitude": east.ravel(), "latitude": north.ravel(), "mag": math.inf})


def _stretches(files: Sequence[FileCoverage], window: Period) -> Iterator[tuple[Period, list[FileCoverage]]]:
    """The parts of the window between the files' edges, each with the files that may cover it."""
    periods = [file.at_most.period for file in files]
    edges = {
        min(max(edge, window.start), window.end) for period in periods for edge in (period.start, period.end)
    }
    for start, end in pairwise(sorted(edges)):
        active = [
            file for file, period in zip(files, periods, strict=True) if period.start <= start < period.end
        ]
        yield Period(start, end), active


def _reaches(one: Footprint, other: Footprint) -> bool:
    if one.box is None or other.box is None:
        return True
    return bool(
        one.box.contains((other.box.west + other.box.east) / 2, (other.box.south + other.box.north) / 2)
    )
