"""From the cells of any format to checked events."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quakerate.catalog.files.formats import values
from quakerate.catalog.files.formats.columns import time_field
from quakerate.catalog.files.formats.table import TEXT, Table
from quakerate.catalog.files.formats.times import UTC, DateOrder, TimeReader
from quakerate.catalog.model import COLUMNS
from quakerate.core import EARTH_RADIUS_KM, Floats

_MAGNITUDE_SCALE = re.compile(r"m([wlbsdhcj][a-z_]{0,3})?", re.IGNORECASE)
# NCEDC and SCEDC write a magnitude of 0.00 with one of these types for an event that has none.
_NO_SCALE = pa.array(["Unk", "unk", "un", "n"], TEXT)


@dataclass(frozen=True)
class Listing:
    """The rows of one file or sheet, in its order, with `COLUMNS`. Only a deleted record may lack a time."""

    name: str
    format: str
    events: pa.Table
    notes: tuple[str, ...]  # sentences with {} for the name


def read_listing(table: Table, *, date_order: DateOrder | None = None, require_times: bool = True) -> Listing:
    _settle_type(table)
    _require_one_catalog(table)
    reader = TimeReader(table, date_order)
    field = time_field(list(table.columns)) or "time"
    times = reader.origin_times(field)
    status = values.labels(table, "status", str.lower)
    if require_times and (untimed := np.isnat(times)).any():
        live = values.flags(pc.not_equal(status, "deleted"))
        table.reject(untimed & live, field, "leaves the event without a time. Fill it in or delete the row.")

    mag_type = values.labels(table, "mag_type", str)
    magnitude = values.numbers(table, "mag")
    table.reject(
        (magnitude > 10) | np.isinf(magnitude), "mag", "is not a magnitude. Correct it or empty the cell."
    )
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
    depth = values.numbers(table, "depth_km")
    table.reject(
        np.abs(depth) > EARTH_RADIUS_KM, "depth_km", "is not a depth in km. Convert it or empty the cell."
    )
    events = {
        "time": pa.array(times, UTC),
        "mag": magnitude,
        "latitude": latitude,
        "longitude": longitude,
        "depth_km": depth,
        "id": values.identifiers(table, "id"),
        "net": values.labels(table, "net", str.lower),
        "place": values.text(table, "place"),
        "mag_type": mag_type,
        "type": values.labels(table, "type", values.event_type),
        "status": status,
        "updated": pa.array(reader.column("updated"), UTC),
    }
    return Listing(table.name, _format(table), pa.table(events), tuple(table.notes))


def as_frame(events: pa.Table) -> pd.DataFrame:
    # Built column by column, so that the text is not copied and the numbers are writable.
    return pd.DataFrame({name: events[name].to_pandas().astype(kind) for name, kind in COLUMNS.items()})


def _position(table: Table) -> tuple[Floats, Floats]:
    latitude, longitude = values.numbers(table, "latitude"), values.numbers(table, "longitude")
    table.reject(np.abs(latitude) > 90, "latitude", "is not within ±90°. Are latitude and longitude swapped?")
    table.reject(np.abs(longitude) > 360, "longitude", "is not a longitude. Give it in degrees east.")
    beyond = np.abs(longitude) > 180
    longitude[beyond] = np.round(longitude[beyond] - 360 * np.sign(longitude[beyond]), 10)
    unplaced = np.isnan(latitude + longitude)
    latitude[unplaced] = longitude[unplaced] = np.nan
    return latitude, longitude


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
