"""One row per event, from listings that may overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quakerate.catalog.files.formats.events import Listing
from quakerate.catalog.files.formats.table import quoted
from quakerate.catalog.files.formats.values import flags, matches
from quakerate.core import Ints
from quakerate.errors import InputError

_SAME_EVENT = ["time", "latitude", "longitude", "mag"]
# Beyond time and id, so that the order of a file's rows does not show in the result.
_ORDER = ["time", "id", "mag", "latitude", "longitude", "depth_km", "place", "type"]
_LARGEST_REVISION = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Merged:
    events: pa.Table  # sorted by time and then id
    listed: tuple[Ints, ...]  # for each listing, the rows of `events` that it has, in its own order
    removed: dict[str, int]


def merge(listings: Sequence[Listing]) -> Merged:
    """Of an event's rows, the newest `updated` wins, then the later listing."""
    rows = pa.concat_tables([listing.events for listing in listings])
    sizes = [len(listing.events) for listing in listings]
    source = np.repeat(np.arange(len(listings)), sizes)
    event = _number_events(rows, source)

    winner = np.zeros(event.max() + 1, dtype=np.int64)
    winner[event] = np.arange(len(rows))
    repeated = np.flatnonzero(np.bincount(event)[event] > 1)
    named = flags(pc.not_equal(rows["id"], ""))[repeated]
    # As an integer, a missing `updated` is older than any.
    updated = np.asarray(rows["updated"])[repeated].view(np.int64)
    best_first = repeated[np.lexsort((updated, named))][::-1]
    contested, first = np.unique(event[best_first], return_index=True)
    winner[contested] = best_first[first]

    times = np.asarray(rows["time"])
    shift = np.abs(times[repeated] - times[winner[event[repeated]]])
    _refuse_rounded_ids(rows["id"].take(repeated[shift > np.timedelta64(0)]).combine_chunks())
    if len(moved := repeated[shift > _LARGEST_REVISION]):
        _refuse_clashes(listings, rows, np.column_stack([moved, winner[event[moved]]]))

    kept = np.flatnonzero(winner[event] == np.arange(len(rows)))
    timed = _in_order(rows, kept[~np.isnat(times[kept])])
    position = np.full(len(winner), -1)
    position[event[timed]] = np.arange(len(timed))
    removed = {
        "repeats of another row": len(rows) - len(kept),
        "deleted records without a time": len(kept) - len(timed),
    }
    return Merged(
        rows.take(timed),
        tuple(each[each >= 0] for each in np.split(position[event], np.cumsum(sizes)[:-1])),
        {reason: count for reason, count in removed.items() if count},
    )


def _number_events(rows: pa.Table, source: Ints) -> Ints:
    """A number for each row, shared by the rows of one event."""
    ids = rows["id"].combine_chunks()
    event = np.array(ids.dictionary_encode().indices, dtype=np.int64)
    unnamed = flags(pc.equal(ids, ""))
    event[unnamed] = len(rows) + np.flatnonzero(unnamed)
    if unnamed.any() and source[0] != source[-1]:
        # The n-th of several equal rows in one file is the n-th of them in another. Rows with an id go first,
        # so that an equal row without one joins them.
        frame = rows.select(_SAME_EVENT).to_pandas().assign(source=source, event=event)
        frame = frame[frame["time"].duplicated(keep=False)].sort_values("event")
        frame["nth"] = frame.groupby([*_SAME_EVENT, "source"], dropna=False).cumcount()
        shared = frame.groupby([*_SAME_EVENT, "nth"], dropna=False)["event"].transform("first")
        event[frame.index] = np.where(unnamed[frame.index], shared, frame["event"])
    return event


def _refuse_rounded_ids(shared: pa.Array) -> None:
    if (rounded := matches(shared, r"^\d([.,]\d+)?[eE]\+\d+$")).any():
        raise InputError(
            f"Rows at different times share the id {quoted(shared[int(rounded.argmax())].as_py())}, which "
            "has lost digits, as when a spreadsheet rounds a long number. Use the original file, or read "
            "no ids, with --column id=."
        )


def _refuse_clashes(listings: Sequence[Listing], rows: pa.Table, pairs: Ints) -> None:
    """Each pair of rows has one id and very different times. A deleted record's time can be a placeholder."""
    pairs = pairs[flags(pc.not_equal(rows["status"], "deleted"))[pairs].all(axis=1)]
    if not len(pairs):
        return
    firsts = np.cumsum([0, *(len(listing.events) for listing in listings)])

    def line(row: int) -> str:
        listing = listings[source := int(np.searchsorted(firsts, row, side="right")) - 1]
        return f"{listing.name}, {listing.unit} {listing.positions[row - firsts[source]]}"

    one, other = sorted(pairs[0].tolist())
    more = f" The same goes for {len(pairs) - 1:,} more." if len(pairs) > 1 else ""
    raise InputError(
        f"{line(one)} and {line(other)} share the id {quoted(rows['id'][one].as_py())}, but lie more than "
        f"a day apart.{more} Correct or delete one of them. If the ids do not identify events (they may be "
        "row numbers), read none, with --column id=."
    )


def _in_order(rows: pa.Table, chosen: Ints) -> Ints:
    """Sorts by time alone, which is fast, and then only the ties by everything else."""
    times = np.asarray(rows["time"]).view(np.int64)
    chosen = chosen[np.argsort(times[chosen], kind="stable")]
    equal = np.diff(times[chosen]) == 0
    if equal.any():
        tied = np.append(equal, False) | np.insert(equal, 0, False)
        ties = rows.select(_ORDER).take(chosen[tied])
        chosen[tied] = chosen[tied][
            np.asarray(pc.sort_indices(ties, [(name, "ascending") for name in _ORDER]))
        ]
    return chosen
