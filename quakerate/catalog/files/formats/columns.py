"""The one table of column names, for every format that has any."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from quakerate.catalog.files.formats.table import NotACatalog, quoted
from quakerate.errors import InputError

# The user's choice of a heading for each field. An empty one leaves the field unread.
Chosen = Mapping[str, str]

# Names are compared by `key`. Where a table has several names of one field, the first listed here wins.
_NAMES = {
    "time": "time origintime datetime origindatetime eventtime dateandtime timestring timestamp otime "
    "hhmmssss hhmmss unixtime epochtime epoch utc",
    "date": "date origindate eventdate yyyymmdd yyymmdd",
    "zone": "timezone utcoffset",
    "year": "year yr yyyy",
    "month": "month mon mo",
    "day": "day dy dd da",
    "hour": "hour hr hh ho",
    "minute": "minute minutes min mn mi mm",
    "second": "second seconds sec ss se",
    "mag": "mag magnitude preferredmagnitude prefmag magnitudevalue momentmagnitude richtermagnitude m",
    "latitude": "latitude lat latitud latitudine evla",
    "longitude": "longitude lon long lng longtitude longitud longitudine evlo",
    "depth_km": "depth dep focaldepth evdp",
    "id": "eventid evid eqid publicid unid id",
    "net": "net network src contributor",
    "place": "place eventlocationname locationname regionname flynnregion region location",
    "mag_type": "magtype magnitudetype magt",
    "type": "eventtype evtype etype et type",
    "status": "status evaluationstatus",
    "updated": "updated lastupdate lastupdated modificationtime",
    "catalog_id": "catalogid",
}
_SCALES = "mw ml mb ms md mj mjma mwdef"
# Only words that leave the meaning alone: "Time (PST)" and "Longitude (W)" are not among the names.
_UNITS = {
    "time": "utc gmt ut",
    "date": "utc gmt ut",
    "updated": "utc gmt",
    "mag": _SCALES,
    "latitude": "dd n def",
    "longitude": "dd e def",
    "depth_km": "km m metres meters def",
}
# These may stand around the name of a coordinate in any number: "Epicentral latitude (WGS84, degrees)".
_COORDINATE_WORDS = re.compile(
    r"decimal|deg(rees?)?|(wgs|nad|etrs|gda|jgd|epsg)\d+|(epi|hypo)cent(re|er|ral)|origin|event"
)
_FIELDS = {
    # SeismoStats writes "magnitude_ML" beside the preferred "magnitude".
    spelling: (field, rank + 0.5 * bool(unit and field == "mag"))
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
    for unit in ("", *_UNITS.get(field, "").split())
    for spelling in (name + unit, unit + name)
    # A unit on a name this short spells other words, such as "mms".
    if len(name) > 1 or not unit
} | dict.fromkeys(_SCALES.split(), ("mag", len(_NAMES["mag"].split())))

# Where several columns claim one of these, the first is read. A doubt about any other field is refused.
_DESCRIPTIVE = ("depth_km", "net", "place", "mag_type", "updated")
_EXAMPLES = {"time": "time=HEADING (and date=HEADING, if they are apart)", "magnitude": "mag=HEADING"}
_HEADINGS_SHOWN = 40

ZMAP = "longitude latitude year month day mag depth hour minute second h_error z_error mag_error"
_LAYOUTS = {
    "quakerate events": {"time", "mag", "interarrivalhours", "interarrivaldays", "id", "depthkm"},
    "ComCat": {"time", "mag", "magtype", "id", "place"},
    "FDSN": {"eventid", "time", "magauthor", "eventlocationname"},
    "EMSC": {"timeutc", "regionname", "eqid"},
    "SCEDC": {"et", "mag", "m", "evid"},
    "ISC": {"eventid", "author", "depfix", "mag"},
    "pyCSEP": {"timestring", "catalogid"},
}


@lru_cache(maxsize=1024)
def key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def choices(columns: Chosen | None) -> Chosen:
    """The user's choices under the fields' own names. Any name of a field will do."""
    if not isinstance(columns, Mapping | None):
        raise InputError("Give columns as a dictionary, such as {'mag': 'Magnitud'}.")
    if unknown := [str(name) for name in columns or {} if key(str(name)) not in _FIELDS and name != "zone"]:
        fields = ", ".join(_NAMES).replace("depth_km", "depth")
        raise InputError(f"--column: there is no field {quoted(unknown[0])}. The fields are {fields}.")
    return {_FIELDS.get(key(name), (name,))[0]: str(text).strip() for name, text in (columns or {}).items()}


def marked(headings: Sequence[str], chosen: Chosen) -> Sequence[str]:
    """With the chosen headings written "mag=Magnitud", which outranks every name, or "unread=Type"."""
    if not chosen:
        return headings
    fields = {key(heading): field for field, heading in chosen.items() if heading}

    def mark(heading: str) -> str:
        unread = chosen.get((_claim(heading) or ("",))[0]) == ""
        field = fields.get(key(heading), "unread" if unread else "")
        return f"{field}={heading.strip()}" if field and key(heading) else heading

    return [mark(heading) for heading in headings]


@lru_cache(maxsize=1024)
def unmarked(heading: str) -> str:
    field, mark, own = heading.partition("=")
    return own if mark and field in (*_NAMES, "unread") else heading


def listed(headings: Sequence[str]) -> str:
    shown = [quoted(unmarked(heading).strip(), width=30) for heading in headings if heading.strip()]
    return ", ".join(shown[:_HEADINGS_SHOWN]) + ", …" * (len(shown) > _HEADINGS_SHOWN)


@lru_cache(maxsize=1024)
def _claim(heading: str) -> tuple[str, float] | None:
    field, mark, _ = heading.partition("=")
    if mark and field in _NAMES:
        return field, -1
    field, rank = _FIELDS.get(_COORDINATE_WORDS.sub("", key(heading)), ("", 0))
    return _FIELDS.get(
        key(heading), (field, rank + 0.5) if field in ("latitude", "longitude", "depth_km") else None
    )


def recognise(headings: Sequence[str]) -> dict[str, list[int]]:
    """The columns that have the best claim to each field."""
    claims = {column: claim for column, claim in enumerate(map(_claim, headings)) if claim}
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
    keys = {key(unmarked(heading)) for heading in headings}
    return next((name for name, marks in _LAYOUTS.items() if marks <= keys), None)


def assign(name: str, headings: Sequence[str]) -> dict[str, int]:
    """The column of each field. Refuses headings that leave a doubt."""
    claims = recognise(headings)
    if not is_header(headings):
        wanted = [] if time_field(list(claims)) else ["time"]
        wanted += [] if "mag" in claims else ["magnitude"]
        raise NotACatalog(
            f"{name} has no {' or '.join(wanted)} column among its headings: {listed(headings)}. Name the "
            f"columns with {' and '.join(f'--column {_EXAMPLES[each]}' for each in wanted)}, "
            "or add a row of headings if it has none."
        )
    if layout(headings) == "ISC":
        # Each agency's magnitude follows its type, and an earlier TYPE is the event's.
        first = claims["mag"][0]
        claims |= {"mag": [first], "mag_type": [first - 1]}
        claims["type"] = [column for column in claims.get("type", []) if column < first - 1]
    for field, rivals in claims.items():
        if len(rivals) > 1 and field not in _DESCRIPTIVE:
            raise InputError(
                f"{name} has several columns for {field}: {listed([headings[each] for each in rivals])}. "
                f"Choose one with --column {field}=HEADING, or rename the others."
            )
    columns = {field: rivals[0] for field, rivals in claims.items() if rivals}
    if ("latitude" in columns) != ("longitude" in columns):
        found, lacking = ("latitude", "longitude")[:: 1 if "latitude" in columns else -1]
        raise InputError(
            f"{name} has only one of the columns 'latitude' and 'longitude' among {listed(headings)}. "
            f"Name the other, in degrees north or east, with --column {lacking}=HEADING, "
            f"or read neither with --column {found}=."
        )
    parts = [part in columns for part in ("hour", "minute", "second")]
    if "time" not in columns and parts != sorted(parts, reverse=True):
        raise InputError(
            f"{name} has only part of the time of day among {listed(headings)}. "
            "Name its columns with --column hour=HEADING, and likewise minute and second."
        )
    if "time" not in columns and "hour" not in columns:
        # Going by the date alone would throw these times away.
        for column, heading in enumerate(headings):
            if (
                re.search("^time(?!zone)|time$", key(heading))
                and column not in columns.values()
                and "=" not in heading
            ):
                raise InputError(
                    f"{name} has a column {quoted(heading)}, whose times may not be UTC. "
                    "Once they are UTC or carry an offset, such as -08:00, use --column time=HEADING."
                )
    if layout(headings) == "SCEDC":
        columns["mag_type"] = [key(unmarked(heading)) for heading in headings].index("m")
    return columns
