"""Events that share a cut time. Only the order of a file's rows can tell which of them came first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from quakerate.catalog.files.extent import NEARLY_ALL, Extent
from quakerate.catalog.model import in_microseconds
from quakerate.core import Ints

_SORT_KEYS = ["mag", "latitude", "longitude", "depth_km", "id", "net", "place", "mag_type", "type"]
# Ten steps all go one way by chance in one file of 500.
_STEPS_FOR_A_SORT = 10
# What a file holds of a tie, the most telling first.
_WHOLE, _BEGINNING, _END, _NO_ORDER = range(4)


def order_ties(events: pd.DataFrame, extents: Sequence[Extent], listed: Sequence[Ints]) -> pd.DataFrame:
    """Adds `time_span` and `order_known`. `listed` has each file's rows of `events`, in the file's order."""
    times = in_microseconds(events["time"])
    span = np.zeros(len(events), dtype=np.int64)
    for extent in sorted(extents, key=lambda extent: extent.span):
        span[np.isin(times, extent.cut_times)] = extent.span
    _, tie, sizes = np.unique(times, return_inverse=True, return_counts=True)
    keys = np.column_stack([pd.factorize(events[name], sort=True)[0] for name in _SORT_KEYS])
    files = [pd.unique(rows) for rows in listed if len(rows)]
    # Small files may show a sort only when taken together.
    together = np.concatenate(files)
    all_sorted = _is_sorted_within(tie[together], keys[together])

    parts = []
    for file, rows in enumerate(files):
        direction = 0 if all_sorted or _is_sorted_within(tie[rows], keys[rows]) else _direction(tie[rows])
        rows = rows[:: direction or 1]
        own = tie[rows]
        cases = [not direction, np.bincount(own)[own] == sizes[own], own == own[-1], own == own[0]]
        holds = np.select(cases, [_NO_ORDER, _WHOLE, _BEGINNING, _END], _NO_ORDER)
        parts.append(pd.DataFrame({"row": rows, "tie": own, "holds": holds, "file": file}))
    best = pd.concat(parts).sort_values(["tie", "holds"]).drop_duplicates("row")
    # Two files that end in a tie, or two that start in it, do not tell how their rows interleave.
    unknown = (best["holds"] == _NO_ORDER) | (best.groupby(["tie", "holds"])["file"].transform("nunique") > 1)
    known = ~np.isin(tie, best["tie"][unknown]) | (sizes[tie] == 1) | (span == 0)
    order = np.where(known & (span > 0), best["row"], np.arange(len(events)))
    marked = events.assign(time_span=span.view("timedelta64[us]"), order_known=known)
    return marked.iloc[order].reset_index(drop=True)


def _direction(tie: Ints) -> int:
    """1 for oldest first, -1 for newest first, 0 for neither. Joined exports and stray rows are allowed."""
    steps = np.sign(np.diff(tie))
    side_by_side = np.sum(steps == 0) >= NEARLY_ALL * (len(tie) - len(np.unique(tie)))
    return _way(steps) if side_by_side else 0


def _is_sorted_within(tie: Ints, keys: Ints) -> bool:
    """Whether a column runs one way within ties. Serial numbers, which go on across them, follow the time."""
    tied = np.diff(tie) == 0
    return any(
        np.count_nonzero(steps[tied]) >= _STEPS_FOR_A_SORT
        and _way(steps[tied]) not in (0, _way(steps[~tied]))
        for steps in np.sign(np.diff(keys, axis=0)).T
    )


def _way(steps: Ints) -> int:
    """The sign of nearly all the steps that have one, else 0."""
    rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    return int(np.sign(rises - falls)) if max(rises, falls) >= NEARLY_ALL * (rises + falls) else 0
