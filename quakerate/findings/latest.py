"""The latest earthquakes of the study, with the large ones just outside its region."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from quakerate.catalog.named_events import Event, listed
from quakerate.catalog.places.towns import whereabouts
from quakerate.sample.model import Sample

Age = Literal["day", "week", "month", "earlier"]

RECENT_DAYS = 30
AGE_DAYS: dict[Age, float] = {"day": 1, "week": 7, "month": RECENT_DAYS, "earlier": np.inf}
N_NEWEST = 10
# These are listed however many smaller ones have followed them.
N_LARGEST = 3
# An event outside the region is shown if it is this far above the threshold, or large by any standard.
_OUTSIDE_ABOVE = 1.0
_LARGE = 5.5


@dataclass(frozen=True)
class LatestEvent(Event):
    # At the data's end.
    age: Age
    in_region: bool


@dataclass(frozen=True)
class Latest:
    # The recent days, or the whole window if that is shorter, and the study's events in them.
    days: float
    n_recent: int
    n_last_day: int
    outside_magnitude: float
    # Of the recent days: in the region, and outside it where that one is the larger.
    largest: LatestEvent | None
    larger_outside: LatestEvent | None
    # The study's last, however long ago.
    newest: LatestEvent
    # Newest first.
    events: tuple[LatestEvent, ...]
    # All of the recent days', and the newest before them: with `age` and `in_region`.
    shown: pd.DataFrame = field(repr=False)


def find_latest(sample: Sample, outside: pd.DataFrame) -> Latest:
    """`outside` holds the events that only the region's boundary leaves out."""
    events, end = sample.events, sample.window_days
    first = min(end - RECENT_DAYS, events["days"].iloc[-N_NEWEST:].iloc[0])
    large = max(min(round(sample.min_magnitude + _OUTSIDE_ABOVE, 6), _LARGE), sample.min_magnitude)
    inside = events[events["days"] >= first].assign(in_region=True)
    beside = outside[(outside["days"] >= end - RECENT_DAYS) & (outside["mag"] >= large)]
    shown = pd.concat([inside, beside[inside.columns]]).sort_values("days", kind="stable", ignore_index=True)
    shown["age"] = np.array(list(AGE_DAYS))[np.searchsorted(list(AGE_DAYS.values()), end - shown["days"])]

    recent, counted = shown[shown["age"] != "earlier"], shown[shown["in_region"]]
    here = recent[recent["in_region"]]
    rows = {
        *shown.index[-N_NEWEST:],
        *recent.nlargest(N_LARGEST, "mag").index,
        *here.nlargest(1, "mag").index,
        counted.index[-1],
    }
    named = _named(shown.loc[sorted(rows, reverse=True)])
    largest, of_all = (named[each["mag"].idxmax()] if len(each) else None for each in (here, recent))
    return Latest(
        days=min(end, RECENT_DAYS),
        n_recent=len(here),
        n_last_day=int((here["age"] == "day").sum()),
        outside_magnitude=large,
        largest=largest,
        larger_outside=of_all if of_all and (largest is None or of_all.mag > largest.mag) else None,
        newest=named[counted.index[-1]],
        events=tuple(named.values()),
        shown=shown,
    )


def _named(rows: pd.DataFrame) -> dict[Hashable, LatestEvent]:
    """By row. An event that its catalog does not place is placed by a town."""
    places = [
        place or (whereabouts(longitude=east, latitude=north).text if np.isfinite(east + north) else "")
        for place, east, north in zip(rows["place"], rows["longitude"], rows["latitude"], strict=True)
    ]
    described = zip(
        rows.index, listed(rows.assign(place=places)), rows["age"], rows["in_region"], strict=True
    )
    return {
        row: LatestEvent(**vars(event), age=age, in_region=inside) for row, event, age, inside in described
    }
