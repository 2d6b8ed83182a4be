"""GeoJSON: ComCat's, and any other whose points have a time and a magnitude among their properties."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa

from quakerate.catalog.files.formats import columns
from quakerate.catalog.files.formats.events import as_frame, read_listing
from quakerate.catalog.files.formats.limits import MAX_CELLS, Budget
from quakerate.catalog.files.formats.table import NotACatalog, Table, text_column
from quakerate.errors import InputError

_COMCAT = ["time", "mag", "magType", "net", "place", "type", "status", "updated"]
_AXES = ("longitude", "latitude", "depth_km")
_LONGEST_MILLISECONDS = 6e13  # about 1,900 years


def events_from_features(features: list[dict[str, Any]]) -> pd.DataFrame:
    """The events of a ComCat response, in its order. Any value may be null, even the time."""
    return as_frame(
        read_listing(_table("The response", features, _COMCAT, {}, comcat=True), require_times=False).events
    )


def read_geojson(name: str, text: bytes, budget: Budget, chosen: columns.Chosen) -> Table:
    if text.count(b",") > MAX_CELLS:
        raise InputError(f"{name} holds over {MAX_CELLS:,} values. Export it as CSV, or export less.")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        # A folder's other JSON files need not be valid; a catalog must be.
        raise (InputError if b'"Feature' in text else NotACatalog)(
            f"{name}, line {error.lineno}, column {error.colno}: the JSON breaks off or is malformed "
            f"({error.msg}). Download the file again."
        ) from None
    except (RecursionError, ValueError):
        raise NotACatalog(f"{name} is JSON that is nested too deeply or has too long a number.") from None
    features = document
    if isinstance(document, dict):
        features = [document] if "geometry" in document else document.get("features")
    if not isinstance(features, list) or (features and not any(map(_is_feature, features))):
        raise NotACatalog(f"{name} is JSON, but not GeoJSON with one feature for each event.")
    budget.spend(name, rows=len(features))
    for number, feature in enumerate(features, start=1):
        if not _is_feature(feature):
            raise InputError(f"{name}, feature {number} has no properties. Download the file again.")
    headings = list(dict.fromkeys(heading for feature in features for heading in feature["properties"]))
    updates = (feature["properties"].get("updated") for feature in features)
    # ComCat counts milliseconds, and updated no record before 1971: a smaller count is in another unit.
    comcat = "magType" in headings and not any(
        isinstance(each, int | float) and each < 3e10 for each in updates
    )
    return _table(name, features, headings if features else _COMCAT, chosen, comcat=comcat)


def _is_feature(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("properties"), dict)


def _table(
    name: str, features: list[dict[str, Any]], keys: list[str], chosen: columns.Chosen, *, comcat: bool
) -> Table:
    header = columns.marked(keys, chosen)
    fields = columns.assign(name, header)
    headings = {field: header[column] for field, column in fields.items()}
    cells = {
        field: [feature["properties"].get(keys[column]) for feature in features]
        for field, column in fields.items()
    }
    points = [_point(name, number, feature) for number, feature in enumerate(features, start=1)]
    # A property comes first: some services write the third coordinate as a height.
    cells = {field: [point[axis] for point in points] for axis, field in enumerate(_AXES)} | cells
    ids = [feature.get("id") for feature in features]
    # GIS programs number the features; that is no event id.
    if any(isinstance(each, str) and not each.isdigit() for each in ids):
        cells.setdefault("id", ids)
    found = {
        field: _column(values, milliseconds=comcat and field in ("time", "updated"))
        for field, values in cells.items()
        if chosen.get(field) != ""
    }
    headings = {field: field for field in cells} | headings
    kind = "ComCat GeoJSON" if comcat else "GeoJSON"
    return Table(name, kind, found, headings, "feature", range(1, len(features) + 1), header)


def _point(name: str, number: int, feature: dict[str, Any]) -> list[object]:
    match feature.get("geometry"):
        case None | {"coordinates": None}:
            return [None, None, None]
        case {"coordinates": list(coordinates)}:
            return [*coordinates, None, None, None]
    raise InputError(f"{name}, feature {number}: the geometry is not a point. Give each event a Point.")


def _column(values: list[Any], *, milliseconds: bool) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} and all(abs(value) < _LONGEST_MILLISECONDS for value in values if value):
        numbers = pa.array(values, pa.float64() if float in kinds else pa.int64())
        return (
            numbers.cast(pa.int64(), safe=False).cast(pa.timestamp("ms", "UTC")) if milliseconds else numbers
        )
    return text_column(values)
