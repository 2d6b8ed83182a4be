"""Files that list the same earthquakes differently, as exports of different dates or agencies do.

Ids change and events are withdrawn, so the union of such files counts too many. The newer file is followed.
Files that have no events in common are parts of one catalog, however their boxes overlap.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from quakerate.catalog.files.extent import Extent
from quakerate.catalog.model import FileCoverage, in_microseconds
from quakerate.core import Bools, Ints

# How far two listings of one earthquake may differ. The first two are ComCat's reach for joining origins.
_TWIN_MICROSECONDS, _TWIN_DEGREES, _TWIN_MAGNITUDES = 16e6, 1.0, 1.0
# Where times are cut they say little, so the rest must agree more closely.
_CLOSER = 0.2
_FEWEST_IN_COMMON = 3
# Of the older file's events, revisions withdraw no more than this share, or this many.
REVISED_SHARE, REVISED_COUNT = 0.1, 2


def compare(
    events: pd.DataFrame, extents: Sequence[Extent], files: Sequence[FileCoverage], listed: Sequence[Ints]
) -> tuple[Bools, Bools]:
    """The events that a newer file supersedes, and those that it disputes. `listed` has each file's rows."""
    superseded, disputed = np.zeros((2, len(events)), dtype=np.bool_)
    if len(files) < 2:
        return superseded, disputed
    times, live = in_microseconds(events["time"]), (events["status"] != "deleted").to_numpy()
    measures = events[["mag", "longitude", "latitude"]]
    starts, ends = np.array([extent.microseconds[[0, -1]] for extent in extents]).T
    age = np.argsort([extent.updated for extent in extents], kind="stable").argsort()
    for old in range(len(files)):
        for new in np.flatnonzero((age > age[old]) & (starts <= ends[old]) & (ends >= starts[old])).tolist():
            span = max(extents[old].span, extents[new].span)
            # A file may hold only part of its first and last cut time.
            margin = -span or _TWIN_MICROSECONDS
            first, last = max(starts[[old, new]]) - margin, min(ends[[old, new]]) + margin
            older, newer = (
                np.unique(rows[(times[rows] >= first) & (times[rows] <= last) & live[rows]])
                for rows in (listed[old], listed[new])
            )
            if not len(only_older := np.setdiff1d(older, newer)):
                continue
            only_newer = np.setdiff1d(newer, older)
            twins = only_older[_has_twin(times, measures, only_older, only_newer, span)]
            common = len(older) - len(only_older) + len(twins)
            lost = np.setdiff1d(only_older, twins)
            lost = lost[(times[lost] >= starts[new]) & (times[lost] <= ends[new])]
            lost = lost[files[new].surely.covers(measures.iloc[lost])]
            gained = files[old].surely.covers(measures.iloc[only_newer]).sum() - len(twins)
            # In a dense sequence, some events have a twin by chance.
            by_chance = (0.5 if span else 0.1) * min(len(older), len(newer))
            if common >= max(_FEWEST_IN_COMMON, min(len(lost), gained), by_chance):
                superseded[twins] = True
                revised = len(lost) <= max(REVISED_SHARE * (common + len(lost)), REVISED_COUNT)
                (superseded if revised else disputed)[lost] = True
    return superseded, disputed & ~superseded


def _has_twin(times: Ints, measures: pd.DataFrame, rows: Ints, others: Ints, span: int) -> Bools:
    """Each of `others` is the twin of one row at most."""
    from scipy.spatial import KDTree

    found = np.zeros(len(rows), dtype=np.bool_)
    if len(others):
        both = np.concatenate([rows, others])
        reach = np.array([_TWIN_MAGNITUDES, _TWIN_DEGREES, _TWIN_DEGREES]) * (_CLOSER if span else 1)
        points = np.column_stack([measures.iloc[both] / reach, times[both] / (span or _TWIN_MICROSECONDS)])
        # What one of the files does not give cannot tell events apart.
        missing = np.isnan(points)
        given = ~missing[: len(rows)].all(axis=0) & ~missing[len(rows) :].all(axis=0)
        own, theirs = np.split(np.nan_to_num(points[:, given]), [len(rows)])
        distance, nearest = KDTree(theirs).query(own, p=np.inf, distance_upper_bound=1)
        closest_first = np.argsort(distance)[: np.count_nonzero(np.isfinite(distance))]
        found[closest_first[np.unique(np.take(nearest, closest_first), return_index=True)[1]]] = True
    return found
