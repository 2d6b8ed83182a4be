"""Numbers, text and labels from the cells of a table."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quakerate.catalog.files.formats.table import TEXT, Table
from quakerate.core import Bools, Floats

NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NO_VALUE = ("", "-", "--", "NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "NULL", "None")
_MISSING = pa.array(sorted({s for word in _NO_VALUE for s in (word, word.lower(), word.upper())}), TEXT)
_NO_MAGNITUDE = r"(?i)^(no calculable|unknown|undetermined|not (determined|available)|n\.?d\.?|\?|[-–—]+)$"
_RESOURCE = r"^(smi|quakeml):.*[/=]([^/=]*\d[^/=]*)$"
_HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}

# The codes are those of the Californian networks (eq to ts) and of the ISC (ke to uk).
_EARTHQUAKE = re.compile(
    r"|eq|le|re|ts|ke|se|fe|de|ki|si|uk|vt|local|regional|teleseism|seismic( event)?|event"
    r"|(main|after|fore) ?shock"
    r"|not (reported|set|specified)|un(certain|known|defined|determined|classified|specified)( event| type)?"
    r"|outside of network interest|fluid (injection|extraction)|reservoir loading"
    r"|erdbeben|s[eé]isme|sismo|terremoto"
    r"|(?!.*\b(not?|non|ice|frost|blast|explosion|burst|collapse)\b)"
    r".*\b((earth)?quakes?|tectonic|induced|triggered)\b.*"
)
# Types that are surely not earthquakes, by a word of QuakeML's list.
OTHER_EVENT = (
    r"blast|explo|nuclear|min(e|ing)|quarry|collapse|burst|slide|avalanche|fall|flow|ice|frost|sonic|acoustic"
    r"|noise|thunder|meteor|crash|erupt|volcan|tremor|long period|anthropogenic|atmospheric|road cut|shot"
    r"|other|\bno[nt]?\b|duplicate|false"
)
_TYPE_CODES = {
    "qb": "quarry blast",
    "quarryblast": "quarry blast",
    "ex": "explosion",
    "nt": "nuclear explosion",
    "sn": "sonic boom",
    "ls": "landslide",
    "rs": "rockslide",
    "ot": "other event",
    "lp": "long period",
    "sh": "shot",
    "x": "other event",  # HORUS
    **dict.fromkeys(("km", "sm", "kh", "kx", "sx", "kn"), "explosion"),
    **dict.fromkeys(("kr", "sr"), "rock burst"),
}


def flags(mask: pa.Array) -> Bools:
    return np.asarray(mask.fill_null(False) if mask.null_count else mask, dtype=np.bool_)


def matches(cells: pa.Array, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(cells, pattern))


def tidy(cells: pa.Array) -> pa.Array:
    """Text in plain characters, with null for every way to write "no value"."""
    plain = pc.replace_substring(pc.utf8_normalize(cells.cast(TEXT), "NFKC"), "−", "-")
    return _without_missing(pc.utf8_trim_whitespace(plain))


def numbers(table: Table, field: str, *, optional: bool = False) -> Floats:
    """NaN where a cell, or the whole column, is missing, and where an `optional` one cannot be read."""
    cells = table.cells(field)
    try:
        return np.array(cells.cast(pa.float64()), dtype=np.float64)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        # No quantity in a catalog reaches the thousands, so a comma is a decimal comma.
        cells = pc.replace_substring(tidy(cells), ",", ".")
    if field in _HEMISPHERES:
        positive, negative = _HEMISPHERES[field]
        cells = pc.replace_substring_regex(cells, rf"^([\d.]+) ?°? ?[{negative}-]$", r"-\1")
        cells = pc.replace_substring_regex(cells, rf"^([\d.]+) ?°? ?{positive}$|°$", r"\1")
    elif field == "mag":
        cells = pc.replace_substring_regex(cells, r"(?i)^m[wlbsd]? ?(\d)|(\d) ?m[wlbsd]?$", r"\1\2")
        cells = pc.if_else(matches(cells, _NO_MAGNITUDE), pa.scalar(None, TEXT), cells)
    elif field == "depth_km":
        cells = pc.replace_substring_regex(cells, " ?km$", "")
        # In metres, a depth may have a mark between its thousands.
        cells = pc.replace_substring_regex(cells, r"(\d)(?:[ '’](\d{3})|\.(\d{3}\.))", r"\1\2\3")
    unreadable = flags(cells.is_valid()) & ~matches(cells, NUMBER)
    if not optional:
        table.reject(unreadable, field, "is not a number. Correct it, or leave the cell empty.")
    table.excuse(unreadable, field, "is not a number, and counts as empty.")
    return np.array(pc.if_else(unreadable, pa.scalar(None, TEXT), cells).cast(pa.float64()), dtype=np.float64)


def text(table: Table, field: str) -> pa.Array:
    cells = table.cells(field).cast(TEXT)
    if pc.any(pc.starts_with(cells, "'")).as_py():
        # The apostrophe that keeps a spreadsheet from running the cell, as in events.csv.
        cells = pc.replace_substring_regex(cells, r"^'([-=+@\t\r\n])", r"\1")
    return _without_missing(pc.utf8_trim(cells, " \t\r\n\0\xa0")).fill_null("")


def identifiers(table: Table, field: str) -> pa.Array:
    cells = text(table, field)
    if matches(cells[:1], _RESOURCE).any():
        # A service's other formats give only the last part of QuakeML's id.
        short = pc.replace_substring_regex(cells, _RESOURCE, r"\2")
        cells = short if pc.count_distinct(short) == pc.count_distinct(cells) else cells
    # pandas writes whole numbers like this when one of them is missing.
    floats = pc.any(pc.ends_with(cells, ".0")).as_py()
    return pc.replace_substring_regex(cells, r"^(\d+)\.0$", r"\1") if floats else cells


def labels(table: Table, field: str, spell: Callable[[str], str]) -> pa.Array:
    """A column of few distinct words, each respelled once."""
    cells = table.cells(field).cast(TEXT).fill_null("")
    written = pc.unique(cells)
    spelled = pa.array([spell(word or "") for word in tidy(written).to_pylist()], TEXT)
    return cells if spelled.equals(written) else spelled.take(pc.index_in(cells, written))


def event_type(label: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label).lower()))
    return "earthquake" if _EARTHQUAKE.fullmatch(words) else _TYPE_CODES.get(words, words)


def _without_missing(cells: pa.Array) -> pa.Array:
    shortest = pc.min(pc.binary_length(cells)).as_py()
    if shortest is None or shortest > len("#N/A"):
        return cells
    return pc.if_else(pc.is_in(cells, _MISSING), pa.scalar(None, TEXT), cells)
