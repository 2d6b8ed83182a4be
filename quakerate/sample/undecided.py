"""Rows that might belong to a study, but whose cells do not tell. None is left out in silence."""

import re
from collections.abc import Iterator

import pandas as pd

from quakerate.catalog.files.formats.table import quoted
from quakerate.catalog.files.formats.values import OTHER_EVENT
from quakerate.catalog.model import Catalog, in_microseconds, lines_at
from quakerate.core import Notice
from quakerate.errors import InputError
from quakerate.sample.depths import limits_depth, within_depths
from quakerate.sample.model import Sample


def refuse_disputed(catalog: Catalog, events: pd.DataFrame) -> None:
    if "disputed" in events and len(times := in_microseconds(events["time"][events["disputed"]])):
        raise InputError(
            f"The files disagree. A newer file covers the time, place and magnitude of {len(times):,} of "
            f"the study's earthquakes and does not list them: {lines_at(catalog.files, times, shown=3)}. "
            "Revisions do not explain so many. Give one export of each period, or avoid the overlap with "
            "--start or --end."
        )


def undecided(sample: Sample) -> Iterator[Notice]:
    catalog, window, region = sample.catalog, sample.window, sample.region
    rows = catalog.events
    unfamiliar = [
        kind for kind in rows["type"].unique() if kind != "earthquake" and not re.search(OTHER_EVENT, kind)
    ]
    by_place, by_depth = sample.has_locations and region.kind != "all", limits_depth(sample.study)
    if not (unfamiliar or by_depth or (by_place and rows["latitude"].hasnans)):
        return
    rows = rows[
        rows["time"].between(window.start, window.end, inclusive="left")
        & (rows["mag"] >= sample.min_magnitude)
        & (rows["status"] != "deleted")
        & rows["type"].isin(["earthquake", *unfamiliar])
    ]
    unplaced = rows["latitude"].isna() & by_place
    inside = region.contains(rows["longitude"].to_numpy(), rows["latitude"].to_numpy()) | (not by_place)
    untyped = (rows["type"] != "earthquake") & inside & within_depths(rows, sample.study)
    example = quoted(next(iter(rows["type"][untyped]), ""))
    # The rows in doubt, how many rows they are among, what they have, and the way out.
    doubts = (
        (
            untyped,
            untyped.sum() + len(sample.events),
            f"an unfamiliar type, such as {example}",
            "Write 'earthquake' for those that are, or count every type with --column type=.",
        ),
        (unplaced, len(rows), "no position", "Fill in the positions, or use --region all."),
        (
            rows["depth_km"].isna() & inside & by_depth,
            inside.sum(),
            "no depth",
            "Fill in the depths, or set no limit of depth.",
        ),
    )
    for lacking, among, lack, way_out in doubts:
        if not (count := lacking.sum()):
            continue
        text = f"Of {among:,} rows that could count, {count:,} {'has' if count == 1 else 'have'} {lack}"
        if catalog.files:
            text += f": {lines_at(catalog.files, in_microseconds(rows['time'][lacking]), shown=2)}"
        if count > among / 2:
            raise InputError(f"{text}. A rate of the rest would mislead. {way_out}")
        yield Notice("rows_left_out", f"{text}. Such rows are left out.")
