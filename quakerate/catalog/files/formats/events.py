"""From the cells of any format to checked events."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quakerate.catalog.files.formats import values
from quakerate.catalog.files.formats.columns import time_field, unmarked
from quakerate.catalog.files.formats.table import TEXT, Table
from quakerate.catalog.files.formats.times import UTC, DateOrder, TimeReader
from quakerate.catalog.model import COLUMNS
from quakerate.core import Floats
from quakerate.errors import InputError

_MAGNITUDE_SCALE = re.compile(r"m([wlbsdhcj][a-z_]{0,3})?", re.IGNORECASE)
# NCEDC and SCEDC write a magnitude of 0.00 with one of these types for an event that has none.
_NO_SCALE = pa.array(["Unk", "unk", "un", "n"], TEXT)
_NO_NUMBER = (999, 999.9, 999.99, 9999, 99999)  # of either sign
_DEEPEST_KM = 800
_METRES = re.compile(r"depth/value|(.*[^a-z]|depth)(m|metres|meters)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    """The rows of one file or sheet, in its order, with `COLUMNS`. Only a deleted record may lack a time."""

    name: str
    format: str
    events: pa.Table
    notes: tuple[str, ...]  # sentences with {} for the name
    unit: str  # this and the next two are the table's
    positions: Sequence[object]
    header: Sequence[str]


def read_listing(table: Table, *, date_order: DateOrder | None = None, require_times: bool = True) -> Listing:
    _settle_type(table)
    _require_one_catalog(table)
    reader = TimeReader(table, date_order)
    field = time_field(list(table.columns)) or "time"
    times = reader.origin_times(field)
    status = values.labels(table, "status", lambda word: word.lower().replace("rejected", "deleted"))
    if require_times and (untimed := np.isnat(times)).any():
        live = values.flags(pc.not_equal(status, "deleted"))
        table.reject(untimed & live, field, "leaves the event without a time. Fill it in or delete the row.")

    mag_type = values.labels(table, "mag_type", str)
    magnitude = values.numbers(table, "mag")
    table.reject(
        (magnitude > 10) | np.isinf(magnitude), "mag", "is not a magnitude. Correct it or empty the cell."
    )
    # Arithmetic and single precision leave 3.4999999 for 3.5, which a threshold of 3.5 would drop.
    magnitude = np.where(np.abs(magnitude - magnitude.round(2)) < 1e-6, magnitude.round(2), magnitude)
    placeholder = magnitude <= -9
    if (zero := magnitude == 0).any():
        placeholder |= zero & values.flags(pc.is_in(mag_type, _NO_SCALE))
    if placeholder.any():
        table.notes.append(
            f"In {{}}, a placeholder such as {magnitude[placeholder][0]:g} stands for the magnitude "
            f"of {placeholder.sum():,} of the rows. They count as rows without a magnitude."
        )
        magnitude[placeholder] = np.nan

    latitude, longitude = _position(table)
    if not pc.count(table.cells("type")).as_py() and not table.format.startswith(("DataFrame", "quakerate")):
        table.notes.append(
            "There are no event types in {}, so any blasts among the rows count as earthquakes."
        )
    events = {
        "time": pa.array(times, UTC),
        "mag": magnitude,
        "latitude": latitude,
        "longitude": longitude,
        "depth_km": _depths(table),
        "id": values.identifiers(table, "id"),
        "net": values.labels(table, "net", str.lower),
        "place": values.text(table, "place"),
        "mag_type": mag_type,
        "type": values.labels(table, "type", values.event_type),
        "status": status,
        "updated": _updates(table, reader),
    }
    return Listing(
        table.name,
        _format(table),
        pa.table(events),
        tuple(table.notes),
        table.unit,
        table.positions,
        table.header,
    )


def as_frame(events: pa.Table) -> pd.DataFrame:
    # Built column by column, so that the text is not copied and the numbers are writable.
    return pd.DataFrame({name: events[name].to_pandas().astype(kind) for name, kind in COLUMNS.items()})


def _position(table: Table) -> tuple[Floats, Floats]:
    latitude, longitude = (values.numbers(table, field, optional=True) for field in ("latitude", "longitude"))
    placeholder = (latitude == 0) & (longitude == 0)
    if (impossible := np.abs(latitude) > 90).any():
        placeholder |= impossible & np.isin(np.abs(latitude), _NO_NUMBER)
    table.excuse(placeholder, "latitude", "stands for an unknown position.")
    latitude[placeholder] = longitude[placeholder] = np.nan
    table.reject(
        impossible & ~placeholder, "latitude", "is not within ±90°. Are latitude and longitude swapped?"
    )
    table.reject(np.abs(longitude) > 360, "longitude", "is not a longitude. Give it in degrees east.")
    beyond = np.abs(longitude) > 180
    longitude[beyond] = np.round(longitude[beyond] - 360 * np.sign(longitude[beyond]), 10)
    unplaced = np.isnan(latitude + longitude)
    latitude[unplaced] = longitude[unplaced] = np.nan
    return latitude, longitude


def _depths(table: Table) -> Floats:
    depth = values.numbers(table, "depth_km", optional=True)
    size = np.abs(depth)
    if _METRES.fullmatch(unmarked(table.headings.get("depth_km", ""))):
        depth = (depth / 1000).round(10)
    elif (beyond := size > _DEEPEST_KM).any():
        depth[placeholder := np.isin(size, _NO_NUMBER)] = np.inf
        if np.sum(beyond & ~placeholder) > np.sum((size > 0) & ~placeholder) / 2:
            table.notes.append(f"Depths in {{}} are read as metres, since most exceed {_DEEPEST_KM}.")
            depth = (depth / 1000).round(10)
    impossible = np.abs(depth) > _DEEPEST_KM
    table.excuse(impossible, "depth_km", "is not an earthquake's depth, and counts as empty.")
    depth[impossible] = np.nan
    return depth


def _updates(table: Table, reader: TimeReader) -> pa.Array:
    try:
        return pa.array(reader.column("updated"), UTC)
    except InputError:
        table.notes.append("The times of revision in {} cannot be read, and are not used.")
        return pa.nulls(len(table), UTC)


def _settle_type(table: Table) -> None:
    """In some tables, "Type" is the magnitude's."""
    if "type" in table.columns and "mag_type" not in table.columns:
        kinds = values.tidy(pc.unique(table.columns["type"])).drop_null().to_pylist()
        if all(map(_MAGNITUDE_SCALE.fullmatch, kinds)):
            table.columns["mag_type"] = table.columns.pop("type")


def _require_one_catalog(table: Table) -> None:
    if "catalog_id" in table.columns and len(table):
        catalogs = values.text(table, "catalog_id")
        problem = "starts another catalog, as in a pyCSEP forecast. Keep the rows of one catalog."
        table.reject(pc.not_equal(catalogs, catalogs[0]), "catalog_id", problem)


def _format(table: Table) -> str:
    """NCEDC uses ComCat's headings, with two-letter codes for the types."""
    coded = "type" in table.columns and len(table) and len(str(table.columns["type"][0])) == 2
    return table.format.replace("ComCat", "NCEDC") if coded else table.format
