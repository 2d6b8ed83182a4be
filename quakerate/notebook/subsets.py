"""A study of some rows of a catalog, such as the deep earthquakes.

The rows keep their source's window and area: read as a new catalog, they would lose the quiet time at each
end. That is right only if the filter is blind to time and magnitude, so one that is not is refused.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from quakerate.catalog.checksum import checksum
from quakerate.catalog.model import COLUMNS
from quakerate.core import Bools, Notice
from quakerate.errors import InputError
from quakerate.sample.model import Sample
from quakerate.sample.selection import MIN_EVENTS, select

# A run of dropped events is taken for a cut if a random choice of as many would leave it this rarely.
CHANCE_OF_A_CUT = 1e-4
# Time is judged by stretches and not by events, or a dropped burst of aftershocks would pass for a cut.
STRETCHES = 100


def subset(sample: Sample, rows: pd.DataFrame, *, label: str) -> Sample:
    """The same study, of only these rows of `sample.catalog.events` or of `sample.events`.

    `label`, such as "deeper than 10 km", follows the area's name in every answer and figure.
    """
    if not (isinstance(sample, Sample) and isinstance(rows, pd.DataFrame) and {"time", "mag"} <= set(rows)):
        raise InputError("subset takes a Sample, and then a DataFrame of its rows with `time` and `mag`.")
    if not (isinstance(label, str) and label.strip()):
        raise InputError("Give a label that says which events these are, such as 'deeper than 10 km'.")
    source, columns = sample.catalog, [name for name in COLUMNS if name in rows]
    wanted = _keys(rows[columns])
    events = source.events[_keys(source.events[columns]).isin(wanted)].reset_index(drop=True)
    if len(events) < len(rows):
        raise InputError(
            f"{len(rows) - len(events):,} of the {len(rows):,} rows are changed, repeated or not in the "
            "sample's catalog. To study them as a new catalog, use catalog_from_frame."
        )
    kept = _keys(sample.events[columns]).isin(wanted)
    if kept.sum() < MIN_EVENTS:
        raise InputError(
            f"A study needs at least {MIN_EVENTS} earthquakes, and the filter keeps {kept.sum()}."
        )
    _refuse_magnitude_cut(sample, kept)
    if not sample.study.continuous:
        _refuse_time_cut(sample, kept)

    # Smaller events that the filter dropped must not read as ones that the network missed.
    floor = min(events["mag"].min(), sample.min_magnitude)
    if source.coverage.magnitude_floor is not None:
        floor = max(floor, source.coverage.magnitude_floor)
    reason = "rows that the filter left out"
    text = (
        f"Only a part of the catalog is counted ({label}): {kept.sum():,} of the study's {len(kept):,} "
        "earthquakes. They were chosen in Python, so no command repeats this report."
    )
    catalog = replace(
        source,
        events=events,
        sha256=checksum(events),
        coverage=replace(source.coverage, magnitude_floor=float(floor)),
        removed={**source.removed, reason: source.removed.get(reason, 0) + len(source.events) - len(events)},
        warnings=(*source.warnings, Notice("subset", text)),
        subset=", ".join(filter(None, (source.subset, label))),
    )
    part = select(catalog, sample.study)
    if len(part.surroundings) == len(part.events) and len(sample.surroundings) > len(sample.events):
        text = (
            "The rows hold no earthquake from outside the region or before the start, so aftershocks of "
            "those can pass for mainshocks. To keep them, filter the catalog's events and not the sample's."
        )
        return replace(part, warnings=(*part.warnings, Notice("no_surroundings", text)))
    return part


def _keys(rows: pd.DataFrame) -> pd.MultiIndex:
    """By value, since a file may have no ids, and an index is easily reset. Equal rows are numbered."""
    hashes = pd.util.hash_pandas_object(rows, index=False).reset_index(drop=True)
    return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()])


def _is_cut(run: int, kept: Bools, places: int = 1) -> bool:
    """Whether `run` dropped in a row, at any of so many `places`, is beyond chance."""
    return bool(places * hypergeom.pmf(0, len(kept), kept.sum(), run) < CHANCE_OF_A_CUT)


def _refuse_magnitude_cut(sample: Sample, kept: Bools) -> None:
    sizes = sample.magnitudes
    smallest, largest = sizes[kept].min(), sizes[kept].max()
    if _is_cut((sizes < smallest).sum(), kept):
        raise InputError(
            f"The rows have nothing below magnitude {smallest:g}, yet the study counts from "
            f"{sample.min_magnitude:g}. Select the sample with min_magnitude={smallest:g}."
        )
    if _is_cut((sizes > largest).sum(), kept):
        raise InputError(
            f"The rows leave out every earthquake above magnitude {largest:g}, which would make the b-value "
            "and the forecast wrong. Keep the large ones."
        )


def _refuse_time_cut(sample: Sample, kept: Bools) -> None:
    _, stretch = np.unique(np.floor(sample.days / sample.window_days * STRETCHES), return_inverse=True)
    has_kept = np.bincount(stretch, weights=kept) > 0
    edges = np.flatnonzero(np.concatenate([[True], has_kept, [True]]))
    runs = np.diff(edges) - 1
    if _is_cut(runs.max(), has_kept, places=len(runs)):
        first = edges[runs.argmax()]
        times = sample.events["time"][(stretch >= first) & (stretch < first + runs.max())]
        raise InputError(
            f"The rows leave out every earthquake from {times.min().date()} to {times.max().date()}, and "
            "that time would count as quiet. Select the sample with a start or an end on one side; "
            "or, if the filter does not look at time, with continuous=True."
        )
