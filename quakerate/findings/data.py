"""The events: when and how large they were, and what was left out."""

from dataclasses import dataclass, field

import pandas as pd

from quakerate.catalog.named_events import Event, largest, listed
from quakerate.sample.model import Sample
from quakerate.sample.overview import Calendar, calendar, just_outside, likely_duplicates

LISTED = 10


@dataclass(frozen=True)
class Data:
    rows_read: int
    removed: dict[str, int]
    notes: tuple[str, ...]
    largest: tuple[Event, ...]
    n_outside: int
    largest_outside: tuple[Event, ...]
    n_duplicates: int
    duplicates: tuple[tuple[Event, Event], ...]
    calendar: Calendar
    # One for each period of the calendar.
    counts: list[int]
    outside: pd.DataFrame = field(repr=False)


def describe_data(sample: Sample) -> Data:
    events, outside, periods = sample.events, just_outside(sample), calendar(sample.window)
    first, second = likely_duplicates(events)
    return Data(
        rows_read=len(events) + sum(sample.removed.values()),
        removed=dict(sample.removed),
        notes=sample.catalog.notes,
        largest=largest(events, LISTED),
        n_outside=len(outside),
        largest_outside=largest(outside, 3),
        n_duplicates=len(first),
        duplicates=tuple(
            zip(listed(events.iloc[first[:LISTED]]), listed(events.iloc[second[:LISTED]]), strict=True)
        ),
        calendar=periods,
        counts=periods.count(sample.days).tolist(),
        outside=outside,
    )
