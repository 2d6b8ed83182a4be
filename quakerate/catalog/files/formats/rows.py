"""Finds the table among rows of text, as a delimited file or a sheet has them."""

import re
from collections.abc import Iterable, Sequence

from quakerate.catalog.files.formats import columns
from quakerate.catalog.files.formats.table import Table, text_column
from quakerate.errors import InputError

Row = Sequence[str]

HEADER_WITHIN = 100  # rows from the top
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
_DATE = re.compile(r"\d{4}|\d[-/.]\w+[-/.]\d")
_WORD = re.compile(r"[^\W_]")
# What closes a bulletin, or a listing copied from a web page.
_END = re.compile(r"\s*(stop|</pre>.*)\s*", re.IGNORECASE)


def find_header(rows: Sequence[Row]) -> int | None:
    """The first row of headings with an event under it, since a title can name time and magnitude too."""
    headers = [index for index, row in enumerate(rows) if columns.is_header(row)]
    fullest = max(headers, key=lambda index: len(columns.recognise(rows[index])), default=None)
    return next((index for index in headers if heads_an_event(rows, index)), fullest)


def heads_an_event(rows: Sequence[Row], index: int) -> bool:
    below = next((row for row in rows[index + 1 :] if not _is_filler(row, len(rows[index]))), [])
    return _is_event(below, rows[index])


def likeliest_header(rows: Sequence[Row]) -> Row:
    """The row to show to someone whose headings are not recognised."""
    worded = [row for row in rows if any(map(_WORD.search, row))]

    def likeness(index: int) -> tuple[bool, int, int]:
        row, below = worded[index], worded[(index + 1) % len(worded)]
        words = _count_words(row)
        over_values = len(row) == len(below) and _count_words(below) < words
        return over_values, len(columns.recognise(row)), words

    return worded[max(range(len(worded)), key=likeness)] if worded else []


def _count_words(row: Row) -> int:
    return sum(cell.strip('# "')[:1].isalpha() for cell in row)


def check_above_header(name: str, unit: str, rows: Sequence[Row], header: int) -> None:
    for number, row in enumerate(rows[:header], start=1):
        if _is_event(row, rows[header]) and not row[0].startswith("#"):
            raise InputError(
                f"{name}, {unit} {number}: this event stands above the headings, which are on {unit} "
                f"{header + 1}. Move the headings to the top."
            )


def table_from_rows(name: str, kind: str, unit: str, header: Row, rows: Iterable[tuple[int, Row]]) -> Table:
    """The numbered rows under `header`, less empty rows, rules, comments and repeats of the header."""
    fields = columns.assign(name, header)
    named = max(column for column, heading in enumerate(header) if heading.strip()) + 1
    width, ended = None, False
    mag_heading = columns.key(columns.unmarked(header[fields["mag"]]))
    kept, numbers = [], []
    for number, row in rows:
        ended = ended or bool(row and _END.fullmatch(row[0]) and not _is_dated(row, fields))
        # After the end come credits, and perhaps another listing, whose rows have dates.
        if _is_filler(row, len(header)) or (ended and not _is_dated(row, fields)):
            continue
        # Separators may trail, but on every row alike: one more than usual means that cells have shifted.
        width = width or len(row)
        if (
            len(row) < named
            or any(map(str.strip, row[len(header) :]))
            or len(row) not in (width, len(header))
        ):
            raise InputError(
                f"{name}, {unit} {number} has {len(row)} cell{'s' * (len(row) > 1)} under {len(header)} "
                "headings. Quote any cell that holds the separator, delete the line if it is no event, "
                "or fetch the file again if it is cut short."
            )
        cells = [row[column].strip() for column in fields.values()]
        if any(cells) and columns.key(row[fields["mag"]]) != mag_heading:
            kept.append(cells)
            numbers.append(number)
    found = {field: text_column([cells[index] for cells in kept]) for index, field in enumerate(fields)}
    return headed_table(name, kind, unit, header, found, numbers)


def headed_table(
    name: str, kind: str, unit: str, header: Row, found: dict[str, object], positions: Sequence[object]
) -> Table:
    """`kind` is the container, such as "CSV"; the headings tell whose listing it holds."""
    headings = {field: header[column].strip() for field, column in columns.assign(name, header).items()}
    layout = columns.layout(header)
    return Table(name, f"{layout} {kind}" if layout else kind, found, headings, unit, positions, header)


def _is_filler(row: Row, width: int) -> bool:
    if not any(map(_WORD.search, row)):
        return True
    # A full row that starts with "#" may hold an id or a spreadsheet's error, so it is read.
    return row[0].startswith("#") and (len(row) != width or row[0][1:2] in ("", " "))


def _is_dated(row: Row, fields: dict[str, int]) -> bool:
    when = [
        row[fields[field]] for field in ("date", "time", "year") if fields.get(field, len(row)) < len(row)
    ]
    return any(_DATE.match(cell.strip()) for cell in when)


def _is_event(row: Row, header: Row) -> bool:
    if len(row) != len(header):
        return False
    cells = {field: row[claims[0]] for field, claims in columns.recognise(header).items()}
    when = " ".join(cells.get(field, "") for field in ("date", "time", "year"))
    return bool(_DATE.search(when) and (not cells["mag"].strip() or _NUMBER.fullmatch(cells["mag"])))
