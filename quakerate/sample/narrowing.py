"""A sample again, from a later start or a higher threshold, where its source is unsound before or below."""

from dataclasses import replace

import pandas as pd

from quakerate.catalog.model import Period
from quakerate.core import Notice
from quakerate.sample.model import Sample
from quakerate.sample.selection import select


def narrow(sample: Sample, *, start: pd.Timestamp, min_magnitude: float, notice: Notice) -> Sample:
    """The earlier rows leave the catalog too, so that no model takes them for its history."""
    catalog, changes = sample.catalog, dict[str, object]()
    if start > sample.window.start:
        changes["start"] = start.to_pydatetime()
        catalog = replace(
            catalog,
            events=catalog.events[catalog.events["time"] >= start].reset_index(drop=True),
            coverage=replace(catalog.coverage, period=Period(start, catalog.coverage.period.end)),
        )
    if min_magnitude > sample.min_magnitude:
        # A claim or a prior is about events of the size that was asked for.
        changes |= {"min_magnitude": min_magnitude, "null_rate": None, "prior": None}
    part = select(catalog, sample.study.model_copy(update=changes))

    earlier = int((sample.events["time"] < part.window.start).sum())
    smaller = len(sample.events) - earlier - len(part.events)
    removed = {
        "events of the time in which the catalog is incomplete": earlier,
        f"events below magnitude {min_magnitude:g}, where the catalog is incomplete": smaller,
    }
    return replace(
        part, removed={**sample.removed, **removed}, adjustments=(*sample.adjustments, notice), asked=sample
    )
