"""Opens a file and tells its format from its content."""

import re
from pathlib import Path

import charset_normalizer
import pyarrow as pa

from quakerate.catalog.files.formats.columns import Chosen
from quakerate.catalog.files.formats.delimited import read_delimited
from quakerate.catalog.files.formats.geojson import read_geojson
from quakerate.catalog.files.formats.limits import Budget
from quakerate.catalog.files.formats.quakeml import read_quakeml
from quakerate.catalog.files.formats.spreadsheet import read_workbook
from quakerate.catalog.files.formats.table import NotACatalog, Table
from quakerate.errors import InputError

_PIECE_BYTES = 1 << 22
# A catalog is mostly digits, too few of its letters tell code pages apart, and only place names depend on
# them. With so small a sample, the first of these encodings that decodes the whole file is the one chosen.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_SAMPLE_BYTES = 16
_FORMATS = "Give CSV or another table in text, GeoJSON, QuakeML or xlsx, plain or gzipped."
_OTHER_KINDS = {
    b"BZh": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF file",
}


def read_tables(path: Path, name: str, budget: Budget, chosen: Chosen) -> list[Table]:
    """One table for a file, or one for each sheet of a workbook."""
    data = _unpack(path, name, budget)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(name, data, budget, chosen)
    for mark, kind in _OTHER_KINDS.items():
        if data.startswith(mark):
            raise NotACatalog(f"{name} is {kind}. {_FORMATS}")
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise NotACatalog(f"{name} is a tar archive. Unpack it and give the folder.")
    text, encoding = _as_utf8(name, data)
    table = _read_text(name, text, budget, chosen)
    if encoding in ("cp1252", "latin_1"):
        note = "The text of {} is read as Western European. If place names look wrong, save it as UTF-8."
        table.notes.append(note)
    return [table]


def _as_utf8(name: str, data: bytes) -> tuple[bytes, str]:
    """The text in UTF-8, which every parser here reads fastest, and the encoding that it had."""
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=_SAMPLE_BYTES, threshold=1.0, cp_isolation=_ENCODINGS
    ).best()
    if match is None or "\0" in str(match)[:_SAMPLE_BYTES]:
        raise NotACatalog(f"{name} is not text, or is UTF-16 without a byte-order mark. {_FORMATS}")
    return (data if match.encoding == "utf_8" and not match.bom else str(match).encode()), match.encoding


def _read_text(name: str, text: bytes, budget: Budget, chosen: Chosen) -> Table:
    if re.match(rb"\s*\Z", text):
        raise NotACatalog(f"{name} is empty. Export or download it again.")
    if re.match(rb'\s*(\{|\[\s*[\[\]{"])', text) or b'"FeatureCollection"' in text[:1000]:
        return read_geojson(name, text, budget, chosen)
    if re.match(rb"\s*<", text):
        # Some services answer with a listing inside a web page.
        listing = re.search(rb"<(pre\b[^<>]*>|(\w+:)?quakeml\b)", text[:_PIECE_BYTES], re.IGNORECASE)
        if not (listing and listing[0].endswith(b">")):
            return read_quakeml(name, text, budget, chosen)
        text = b"\n" * text.count(b"\n", 0, listing.end()) + text[listing.end() :]
    return read_delimited(name, text, budget, chosen)


def _unpack(path: Path, name: str, budget: Budget) -> bytes:
    pieces = []
    try:
        with path.open("rb") as file:
            stream = pa.CompressedInputStream(file, "gzip") if file.peek(2)[:2] == b"\x1f\x8b" else file
            while piece := stream.read(_PIECE_BYTES):
                budget.spend(name, size=len(piece))
                pieces.append(piece)
    except OSError as error:
        # The system's errors have a number, and those of unpacking have none.
        if error.errno:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        raise InputError(f"{name} is a damaged or incomplete gzip file. Download it again.") from None
    return b"".join(pieces)
