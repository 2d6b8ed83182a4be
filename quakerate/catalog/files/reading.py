"""From a user's files, or a DataFrame, to one catalog."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from quakerate.catalog.checksum import checksum
from quakerate.catalog.files.extent import MICROSECONDS, Extent, find_breaks, joint_coverage
from quakerate.catalog.files.folders import Reading, read_paths
from quakerate.catalog.files.formats.columns import Chosen, choices, listed
from quakerate.catalog.files.formats.events import Listing, as_frame, read_listing
from quakerate.catalog.files.formats.frame import read_frame
from quakerate.catalog.files.formats.limits import Budget
from quakerate.catalog.files.formats.table import quoted
from quakerate.catalog.files.formats.times import DateOrder
from quakerate.catalog.files.merge import merge
from quakerate.catalog.files.rivals import compare
from quakerate.catalog.files.ties import order_ties
from quakerate.catalog.model import Catalog, Origin
from quakerate.core import Notice
from quakerate.errors import InputError


def read_catalog(
    *paths: str | Path, date_order: DateOrder | None = None, columns: Mapping[str, str] | None = None
) -> Catalog:
    """Read and merge catalog files in any supported format. A folder means its files.

    `date_order` settles dates such as 03/04/2020: "dmy" has the day first, "mdy" the month.
    `columns` names a field's heading, as in {"mag": "Magnitud"}. An empty heading leaves the field unread.
    """
    if not paths:
        raise InputError("Name at least one catalog file or folder.")
    _check_order(date_order)
    # Path.expanduser would refuse a name such as ~old.csv.
    files, chosen = [Path(os.path.expanduser(path)) for path in paths], choices(columns)  # noqa: PTH111
    return _catalog(read_paths(files, date_order, chosen), chosen)


def catalog_from_frame(
    frame: pd.DataFrame, *, date_order: DateOrder | None = None, columns: Mapping[str, str] | None = None
) -> Catalog:
    """A catalog from columns under their usual names, checked like a file's. The time may be the index."""
    _check_order(date_order)
    table = read_frame(frame, chosen := choices(columns))
    Budget().spend(table.name, rows=len(table))
    return _catalog(Reading([read_listing(table, date_order=date_order)]), chosen)


def _check_order(date_order: str | None) -> None:
    if date_order not in (None, *get_args(DateOrder)):
        raise InputError(f"The date order is 'dmy' or 'mdy', not {date_order!r}.")


def _check_choices(listings: Sequence[Listing], chosen: Chosen) -> None:
    used = {heading.partition("=")[0] for listing in listings for heading in listing.header if "=" in heading}
    for field, heading in chosen.items():
        if heading and field not in used:
            own = f" Those of {listings[0].name} are {listed(listings[0].header)}." * bool(listings[0].header)
            raise InputError(f"--column {field}: no file has the heading {quoted(heading)}.{own}")


def _catalog(reading: Reading, chosen: Chosen) -> Catalog:
    listings = reading.listings
    _check_choices(listings, chosen)
    extents = [Extent(listing) for listing in listings]
    filled = [extent for extent in extents if len(extent.microseconds)]
    if not filled:
        names = _some([listing.name for listing in listings])
        raise InputError(
            f"There are no events in {names}. Export a longer time, a larger area or smaller magnitudes."
        )
    merged = merge(listings)
    events = as_frame(merged.events)
    files = tuple(extent.coverage() for extent in filled)
    rows = [each for each, extent in zip(merged.listed, extents, strict=True) if len(extent.microseconds)]
    superseded, events["disputed"] = compare(events, filled, files, rows)
    if coarsest := max(extent.span for extent in filled):
        events = order_ties(events.assign(superseded=superseded), filled, merged.listed)
        superseded = events.pop("superseded").to_numpy()
    removed, warnings = merged.removed, []
    if count := int(superseded.sum()):
        events = events[~superseded].reset_index(drop=True)
        removed = removed | {"rows that a newer file has replaced or withdrawn": count}
        text = (
            "The files overlap and disagree, as exports of different dates do. The newer one is followed, "
            f"which leaves out {count:,} of the older rows."
        )
        warnings.append(Notice("files_disagree", text))
    coverage = joint_coverage(filled)
    return Catalog(
        kind="files",
        events=events,
        coverage=coverage,
        sha256=checksum(events),
        origins=tuple(Origin(listing.name, listing.format, len(listing.events)) for listing in listings),
        removed=removed,
        files=files,
        breaks=find_breaks(filled),
        warnings=tuple(warnings),
        unlocated_headings="" if coverage.box else listed(listings[0].header),
        notes=tuple(_notes(reading, extents)),
        time_resolution_days=coarsest / MICROSECONDS["day"],
    )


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
