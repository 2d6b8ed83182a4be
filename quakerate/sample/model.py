"""The events that a study selected, with all that the analyses need to know about them."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from quakerate.catalog.model import Catalog, Period
from quakerate.catalog.places.regions import Region
from quakerate.core import Floats, Gamma, Notice
from quakerate.study import Study

DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Sample:
    """Each table has the catalog's columns and `days` since the window's start, which rise.

    Where times are cut, `days` holds a random point of each event's span and `time` stays as recorded.
    """

    catalog: Catalog
    study: Study
    region: Region
    # How sentences name the area, to follow "in": "California", "the part of California in these files".
    area: str
    window: Period
    min_magnitude: float

    # The study's events.
    events: pd.DataFrame
    # Earthquakes at or above the threshold, up to the window's end, with those near the region and those of
    # the years before the start (negative `days`). `in_region` and `selected` are boolean columns.
    surroundings: pd.DataFrame
    # The same down to one magnitude below the threshold, with only the numeric and boolean columns.
    nearby: pd.DataFrame
    # Both were observed from this time on.
    history_start: pd.Timestamp
    # The region's earthquakes in the window, down to the source's floor.
    all_magnitudes: pd.DataFrame

    # Rows removed by each filter, in the order applied. With `events` they add up to the rows read.
    removed: Mapping[str, int]
    # Where the study had to differ from its options.
    adjustments: tuple[Notice, ...]
    # The catalog's own, then the study's blind spots.
    warnings: tuple[Notice, ...]

    null_rate: float | None
    null_rate_origin: Literal["newspaper", "option", "none"]
    prior: Gamma
    prior_origin: Literal["newspaper", "option", "claim", "jeffreys"]

    # Where this is only the complete part of a sample: that sample.
    asked: "Sample | None" = None

    @property
    def level(self) -> float:
        return self.study.level

    @property
    def seed(self) -> int:
        return self.study.seed

    @property
    def timezone(self) -> str:
        """In which readers see times. A date with no time of day stays as it was recorded."""
        return "UTC" if self.catalog.time_resolution_days >= 1 else self.study.timezone

    @property
    def order_known(self) -> bool:
        """If not, events that share a cut time are in random order, which hides what triggered what."""
        rows = self.surroundings
        return "order_known" not in rows or not (
            rows["time"][rows["in_region"] & ~rows["order_known"]].duplicated().any()
        )

    @cached_property
    def days(self) -> Floats:
        """Event times, in days since the window's start."""
        return self.events["days"].to_numpy()

    @cached_property
    def gaps(self) -> Floats:
        """Days between consecutive events, as recorded: those that share a cut time are 0 apart."""
        # From the times themselves: differences of `days` would lose digits of the short gaps.
        return np.asarray(
            np.diff(self.events["time"].dt.tz_localize(None).to_numpy()) / np.timedelta64(1, "D")
        )

    @cached_property
    def magnitudes(self) -> Floats:
        return self.events["mag"].to_numpy()

    @cached_property
    def triggers(self) -> tuple[Floats, Floats]:
        """Days and magnitudes of the region's events, with those before the start."""
        rows = self.surroundings[self.surroundings["in_region"]]
        return rows["days"].to_numpy(), rows["mag"].to_numpy()

    @property
    def window_days(self) -> float:
        return (self.window.end - self.window.start) / DAY

    @property
    def has_locations(self) -> bool:
        """Whether the source has coordinates. Under the region `all`, single rows may still lack them."""
        return self.catalog.coverage.box is not None

    def time_at(self, days: float) -> pd.Timestamp:
        return self.window.start + pd.Timedelta(microseconds=round(days * 86_400e6))

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that the order in which tasks run changes nothing."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])
