"""From a user's files, or a DataFrame, to one catalog."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from quakerate.catalog.checksum import checksum
from quakerate.catalog.files.extent import MICROSECONDS, Extent, find_breaks, find_disputed, joint_coverage
from quakerate.catalog.files.folders import Reading, read_paths
from quakerate.catalog.files.formats.events import as_frame, read_listing
from quakerate.catalog.files.formats.frame import read_frame
from quakerate.catalog.files.formats.limits import Budget
from quakerate.catalog.files.formats.times import DateOrder
from quakerate.catalog.files.merge import merge
from quakerate.catalog.files.ties import order_ties
from quakerate.catalog.model import Catalog, Origin
from quakerate.core import Notice
from quakerate.errors import InputError

COMCAT_ROW_LIMIT = 20_000


def read_catalog(*paths: str | Path, date_order: DateOrder | None = None) -> Catalog:
    """Read and merge catalog files in any supported format. A folder means its files.

    `date_order` settles dates such as 03/04/2020: "dmy" has the day first, "mdy" the month.
    """
    if not paths:
        raise InputError("Name at least one catalog file or folder.")
    _check_order(date_order)
    # Path.expanduser would refuse a name such as ~old.csv.
    return _catalog(read_paths([Path(os.path.expanduser(path)) for path in paths], date_order))  # noqa: PTH111


def catalog_from_frame(frame: pd.DataFrame, *, date_order: DateOrder | None = None) -> Catalog:
    """A catalog from columns under their usual names, checked like a file's. The time may be the index."""
    _check_order(date_order)
    table = read_frame(frame)
    Budget().spend(table.name, rows=len(table))
    return _catalog(Reading([read_listing(table, date_order=date_order)]))


def _check_order(date_order: str | None) -> None:
    if date_order not in (None, *get_args(DateOrder)):
        raise InputError(f"The date order is 'dmy' or 'mdy', not {date_order!r}.")


def _catalog(reading: Reading) -> Catalog:
    listings = reading.listings
    extents = [Extent(listing) for listing in listings]
    filled = [extent for extent in extents if len(extent.microseconds)]
    if not filled:
        names = _some([listing.name for listing in listings])
        raise InputError(
            f"There are no events in {names}. Export a longer time, a larger area or smaller magnitudes."
        )
    merged = merge(listings)
    events = as_frame(merged.events)
    events["disputed"] = find_disputed(events, extents, merged.listed)
    if coarsest := max(extent.span for extent in filled):
        events = order_ties(events, filled, merged.listed)
    return Catalog(
        kind="files",
        events=events,
        coverage=joint_coverage(filled),
        sha256=checksum(events),
        origins=tuple(Origin(listing.name, listing.format, len(listing.events)) for listing in listings),
        removed=merged.removed,
        files=tuple(extent.reach(widest=True) for extent in filled),
        breaks=find_breaks(filled),
        warnings=(*_warnings(reading), *merged.warnings),
        notes=tuple(_notes(reading, extents)),
        time_resolution_days=coarsest / MICROSECONDS["day"],
    )


def _warnings(reading: Reading) -> Iterator[Notice]:
    exports = [each for each in reading.listings if each.format.startswith(("ComCat", "FDSN", "QuakeML"))]
    if cut := [listing.name for listing in exports if len(listing.events) == COMCAT_ROW_LIMIT]:
        yield Notice(
            "export_cut_short",
            f"{_some(cut)} {'has' if len(cut) == 1 else 'each have'} exactly {COMCAT_ROW_LIMIT:,} rows, "
            "the most that one ComCat query returns, so the export was probably cut short. "
            "Export shorter periods and give all the files.",
        )
    for doubt in reading.doubts[:3]:
        yield Notice("file_left_out", f"A file in the folder was left out: {doubt}")
    if (count := len(reading.doubts)) > 3:
        yield Notice("file_left_out", f"In all, {count:,} files were left out because they are not catalogs.")


def _notes(reading: Reading, extents: Sequence[Extent]) -> Iterator[str]:
    # A remark that holds for many files is made once.
    remarks: dict[str, list[str]] = {}
    for listing, extent in zip(reading.listings, extents, strict=True):
        emptiness = () if len(extent.microseconds) else ("There are no events in {}.",)
        for remark in (*listing.notes, *emptiness):
            remarks.setdefault(remark, []).append(listing.name)
    for remark, names in remarks.items():
        yield remark.format(_some(names))
    for unit, span in MICROSECONDS.items():
        if cut := [extent for extent in extents if extent.span == span]:
            gaps = np.concatenate([np.diff(extent.microseconds) for extent in cut])
            yield (
                f"Times in {_some([extent.name for extent in cut])} are cut to the {unit}, "
                f"so each gap can be wrong by up to one {unit}, and events within the same {unit} get a "
                f"gap of zero ({np.sum(gaps == 0):,} of the {len(gaps):,} gaps between rows). Each event is "
                f"moved to a random point of its {unit} for the analyses. The rate is "
                "hardly affected, but tests of the gaps' shape and models of aftershocks are less reliable."
            )
    if reading.passed_over:
        yield f"Not read from the folder: {_some(reading.passed_over)}."


def _some(names: Sequence[str]) -> str:
    shown = [*names[:3], f"{len(names) - 3:,} others"] if len(names) > 4 else names
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
