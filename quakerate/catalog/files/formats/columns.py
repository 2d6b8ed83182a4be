"""The one table of column names, for every format that has any."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from quakerate.catalog.files.formats.table import NotACatalog, quoted
from quakerate.errors import InputError

# Names are compared by `key`. Where a table has several names of one field, the first listed here wins.
_NAMES = {
    "time": "time origintime datetime origindatetime eventtime dateandtime timestring timestamp otime "
    "hhmmssss hhmmss unixtime epochtime epoch utc",
    "date": "date origindate eventdate yyyymmdd yyymmdd",
    "zone": "timezone utcoffset",
    "year": "year yr yyyy",
    "month": "month mon mo",
    "day": "day dy dd",
    "hour": "hour hr hh",
    "minute": "minute minutes min mn mi mm",
    "second": "second seconds sec ss",
    "mag": "mag magnitude preferredmagnitude prefmag magnitudevalue momentmagnitude richtermagnitude m",
    "latitude": "latitude lat",
    "longitude": "longitude lon long lng",
    "depth_km": "depth dep focaldepth",
    "id": "eventid evid eqid publicid unid id",
    "net": "net network src contributor",
    "place": "place eventlocationname locationname regionname flynnregion region location",
    "mag_type": "magtype magnitudetype magt",
    "type": "eventtype evtype etype et type",
    "status": "status",
    "updated": "updated lastupdate lastupdated modificationtime",
    "catalog_id": "catalogid",
}
_SCALES = "mw ml mb ms md mj mjma"
# Only units that leave the meaning alone: "Time (PST)" and "Depth (m)" are not among the names.
_UNITS = {
    "time": "utc gmt ut",
    "date": "utc gmt ut",
    "updated": "utc gmt",
    "mag": _SCALES,
    "latitude": "deg degrees dd n degn",
    "longitude": "deg degrees dd e dege",
    "depth_km": "km",
}
_FIELDS = {
    spelling: (field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
    for unit in ("", *_UNITS.get(field, "").split())
    for spelling in (name + unit, unit + name)
    # A unit on a name this short spells other words, such as "mms".
    if len(name) > 1 or not unit
} | dict.fromkeys(_SCALES.split(), ("mag", len(_NAMES["mag"].split())))

_LAYOUTS = {
    "quakerate events": {"time", "mag", "interarrivalhours", "interarrivaldays", "id", "depthkm"},
    "ComCat": {"time", "mag", "magtype", "id", "place"},
    "FDSN": {"eventid", "time", "magauthor", "eventlocationname"},
    "EMSC": {"timeutc", "regionname", "eqid"},
    "SCEDC": {"et", "mag", "m", "evid"},
    "pyCSEP": {"timestring", "catalogid"},
}


@lru_cache(maxsize=1024)
def key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def recognise(headings: Sequence[str]) -> dict[str, list[int]]:
    """The columns that have the best claim to each field."""
    claims = {column: _FIELDS[name] for column, name in enumerate(map(key, headings)) if name in _FIELDS}
    best = dict(sorted(claims.values(), reverse=True))
    return {
        field: [c for c, claim in claims.items() if claim == (field, rank)] for field, rank in best.items()
    }


def time_field(fields: Collection[str]) -> str | None:
    """The field that every event has a cell in."""
    if "time" in fields or "date" in fields:
        return "time" if "time" in fields else "date"
    return "year" if {"year", "month", "day"} <= set(fields) else None


def is_header(headings: Sequence[str]) -> bool:
    fields = list(recognise(headings))
    return "mag" in fields and time_field(fields) is not None


def layout(headings: Sequence[str]) -> str | None:
    """Whose listing these headings are, if anyone's."""
    keys = set(map(key, headings))
    return next((name for name, marks in _LAYOUTS.items() if marks <= keys), None)


def assign(name: str, headings: Sequence[str]) -> dict[str, int]:
    """The column of each field. Refuses headings that leave a doubt."""
    claims = recognise(headings)
    if not is_header(headings):
        wanted = [] if time_field(list(claims)) else ["time"]
        wanted += [] if "mag" in claims else ["magnitude"]
        raise NotACatalog(
            f"{name} has no {' or '.join(wanted)} column among {quoted(', '.join(headings), width=200)}. "
            "A catalog needs a row of headings with 'time' (in UTC) and 'mag' or 'magnitude'."
        )
    for field, rivals in claims.items():
        if len(rivals) > 1:
            listed = ", ".join(quoted(headings[column]) for column in rivals[:5])
            raise InputError(
                f"{name} has several columns for {field}: {listed}. "
                f"Name the one to use '{field}', and no other."
            )
    columns = {field: rivals[0] for field, rivals in claims.items()}
    if ("latitude" in columns) != ("longitude" in columns):
        raise InputError(
            f"{name} has only one of the columns 'latitude' and 'longitude'. "
            "Give both under those names, in degrees north and east, or neither."
        )
    parts = [part in columns for part in ("hour", "minute", "second")]
    if "time" not in columns and parts != sorted(parts, reverse=True):
        raise InputError(
            f"{name} has only part of the time of day. Name its columns 'hour', 'minute' and 'second'."
        )
    if "time" not in columns and "hour" not in columns:
        # Going by the date alone would throw these times away.
        for column, heading in enumerate(headings):
            if re.search("^time(?!zone)|time$", key(heading)) and column not in columns.values():
                raise InputError(
                    f"{name} has a column {quoted(heading)}, whose times may not be UTC. "
                    "Name it 'time' once they are UTC or carry an offset, such as -08:00."
                )
    if layout(headings) == "SCEDC":
        columns["mag_type"] = list(map(key, headings)).index("m")
    return columns
