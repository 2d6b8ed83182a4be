"""A catalog: events in one table layout, whatever their source, and what that source observed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from quakerate.catalog.places.geometry import Box
from quakerate.core import Bools, Ints, Notice

TIME = "datetime64[us, UTC]"

# A missing number is NaN, a missing time NaT, and missing text the empty string.
COLUMNS = {
    "time": TIME,
    "mag": "float64",
    "latitude": "float64",
    "longitude": "float64",
    "depth_km": "float64",
    "id": "str",
    "net": "str",
    "place": "str",
    "mag_type": "str",
    # In lower case with spaces. "earthquake" stands for all of its spellings, and for no type at all.
    "type": "str",
    # "deleted" marks a deleted record.
    "status": "str",
    "updated": TIME,
}


@dataclass(frozen=True)
class Period:
    """From `start`, inclusive, to `end`, exclusive, in UTC."""

    start: pd.Timestamp
    end: pd.Timestamp


@dataclass(frozen=True)
class Footprint:
    """What a source observed. Outside it, having no events means nothing."""

    period: Period
    box: Box | None  # None: no row has coordinates
    magnitude_floor: float | None  # None: too few rows to tell

    @property
    def lowest_magnitude(self) -> float:
        return -math.inf if self.magnitude_floor is None else self.magnitude_floor

    def covers(self, events: pd.DataFrame) -> Bools:
        """By place and magnitude. Where a position is unknown, nothing rules the event out."""
        covered: Bools = events["mag"].to_numpy() >= self.lowest_magnitude
        if self.box:
            inside = self.box.contains(events["longitude"], events["latitude"])
            covered &= inside | events["latitude"].isna().to_numpy()
        return covered


@dataclass(frozen=True, eq=False)
class FileCoverage:
    """What one file or sheet observed, and where its rows stand, for messages to name."""

    name: str
    surely: Footprint
    at_most: Footprint
    # Its first or last moment, if a service's limit on rows stopped it there.
    cut_at: pd.Timestamp | None
    unit: str  # "line", "row" or "feature"
    # Of each live row, in the file's order.
    positions: Sequence[object]
    microseconds: Ints


def lines_at(files: Sequence[FileCoverage], microseconds: Ints, *, shown: int = 6) -> str:
    """Where the rows with these times stand: "a.csv, line 5 (2002-03-01); a.csv, line 9 (2011-03-04)"."""
    found = [
        (file, row) for file in files for row in np.flatnonzero(np.isin(file.microseconds, microseconds))
    ]
    named = [
        f"{file.name}, {file.unit} {file.positions[int(row)]} ({moment(file.microseconds[row]).date()})"
        for file, row in found[:shown]
    ]
    return "; ".join(named) + f"; and {len(found) - shown:,} more" * (len(found) > shown)


def in_microseconds(times: "pd.Series[pd.Timestamp]") -> Ints:
    """Since 1970."""
    return times.dt.tz_localize(None).to_numpy().view(np.int64)


def moment(microseconds: int) -> pd.Timestamp:
    return pd.Timestamp(np.datetime64(int(microseconds), "us"), tz="UTC")


@dataclass(frozen=True)
class Origin:
    """One file or query that a catalog came from."""

    name: str  # a file's name without its folder, or a URL
    format: str
    rows: int


@dataclass(frozen=True)
class Catalog:
    """One row per event, of every type, sorted by time and then id.

    `events` has `COLUMNS`. From files it also has the boolean `disputed`: a newer export covers the event
    and does not list it, and the two differ in too many events for revisions to explain it.

    Where times are cut, an event happened within `time_span` after its `time`, and those with one time are
    in their files' order if `order_known`. Only such a catalog has these two columns.
    """

    kind: Literal["files", "store", "sample"]
    events: pd.DataFrame
    coverage: Footprint
    sha256: str
    origins: tuple[Origin, ...]
    # Rows that reading removed, by reason, such as {"repeats of another row": 41}.
    removed: Mapping[str, int] = field(default_factory=dict)
    files: tuple[FileCoverage, ...] = ()
    # Stretches between files that are too long to be taken as quiet.
    breaks: tuple[Period, ...] = ()
    # What the first screen must say of how the rows were chosen.
    warnings: tuple[Notice, ...] = ()
    # The headings of files in which no coordinates were found, for a message to quote.
    unlocated_headings: str = ""
    # Sentences for the data section, about how the source was read.
    notes: tuple[str, ...] = ()
    # The longest `time_span`.
    time_resolution_days: float = 0.0
    retrieved_at: pd.Timestamp | None = None
    # Which of the source's rows these are, if a program chose them: "deeper than 10 km".
    subset: str = ""
