"""Text with one event to a line: CSV in all its dialects, FDSN text, and listings aligned with spaces."""

import csv
import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from quakerate.catalog.files.formats import columns, rows
from quakerate.catalog.files.formats.columns import Chosen
from quakerate.catalog.files.formats.limits import MAX_LINE_BYTES, Budget
from quakerate.catalog.files.formats.table import TEXT, NotACatalog, Table
from quakerate.errors import InputError

# Spaces come last, because any title splits at them.
_SEPARATORS = ",;\t| "
_TOP_BYTES = 1 << 16
_DATE_THEN_CLOCK = re.compile(r"(?<=\d) +(?=\d{1,2}:\d\d)")


def read_delimited(name: str, data: bytes, budget: Budget, chosen: Chosen) -> Table:
    """`data` is UTF-8."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    line_ends = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    budget.spend(name, rows=line_ends - 1)
    top = data[:_TOP_BYTES].decode(errors="ignore").split("\n")[: rows.HEADER_WITHIN]
    try:
        zmap, (separator, above, header) = False, _find_header(name, top, chosen)
    except NotACatalog:
        if not (unheaded := _find_zmap(top)):
            raise
        zmap, (separator, above, width) = True, unheaded
        header = columns.marked(columns.ZMAP.split()[:width], chosen)
    for start in range(0, len(data) - MAX_LINE_BYTES, MAX_LINE_BYTES):
        if data.find(b"\n", start, start + MAX_LINE_BYTES) < 0:
            number = data.count(b"\n", 0, start) + 1
            raise InputError(f"{name}, line {number} is over {MAX_LINE_BYTES:,} bytes long. Export it again.")
    kind = "ZMAP" if zmap else "text" if separator in "| " else "CSV"
    ragged = columns.layout(header) == "ISC"
    if separator != " " and not (ragged or zmap) and not any(f'{separator} "' in line for line in top):
        tail = data[-1024:]
        lines = range(above + 2, line_ends + 2 - (len(tail) - len(tail.rstrip(b"\n"))))
        if found := _regular_columns(name, data, separator, header, lines):
            return rows.headed_table(name, kind, "line", header, found, lines)
    body = io.StringIO(data.decode())
    for _ in range(above + 1):
        body.readline()
    if separator == " ":
        cells = _aligned_rows(body, above + 2, header)
    else:
        cells = _separated_rows(name, body, above + 2, separator, len(header))
    if ragged:
        # A row has three cells for each of its magnitudes, however many the headings are.
        least, width = columns.assign(name, header)["mag"] - 2, len(header)
        cells = ((n, [*row, *[""] * width][:width] if len(row) >= least else row) for n, row in cells)
    table = rows.table_from_rows(name, kind, "line", header, cells)
    if zmap:
        table.notes.append(f"With no headings, {{}} is read in ZMAP's order: {', '.join(header[:10])}.")
    if ragged:
        table.notes.append("Where {} lists several magnitudes for an event, the first is used.")
    return table


def _find_zmap(top: list[str]) -> tuple[str, int, int] | None:
    """The separator, the place that a header would have, and the number of columns."""
    # Any line with many numbers is a row, so that a damaged first one is not taken for a title.
    first = next((index for index, line in enumerate(top) if len(re.findall(r"[\d.]+", line)) >= 8), 0)
    for separator in " \t;,":
        for cells in (_split(line, separator) for line in top[first : first + 2]):
            if _is_zmap(cells):
                return separator, first - 1, len(cells)
    return None


def _is_zmap(cells: list[str]) -> bool:
    """Numbers alone, that begin with a longitude, a latitude and a date."""
    try:
        longitude, latitude, year, month, day, *rest = (float(cell.replace(",", ".")) for cell in cells)
    except ValueError:
        return False
    beyond = abs(longitude) > 360 or abs(latitude) > 90 or month > 12 or day > 31
    return len(rest) in (4, 5, 8) and 100 <= year < 3000 and not beyond


def _find_header(name: str, top: list[str], chosen: Chosen) -> tuple[str, int, rows.Row]:
    """The separator, the number of lines above the header, and its headings."""
    if columns.is_header(first := columns.marked(_split(top[0], ","), chosen)) and columns.layout(first):
        return ",", 0, first
    tried: list[rows.Row] = []
    found = []
    for separator in _SEPARATORS:
        cells = [columns.marked(_split(line, separator), chosen) for line in top]
        tried += cells
        if (above := rows.find_header(cells)) is not None:
            found.append((separator, above, cells))
    if not found:
        if not (likeliest := rows.likeliest_header(tried)):
            raise NotACatalog(f"{name} holds no table. Export or download it again.")
        columns.assign(name, likeliest)
    separator, above, cells = max(found, key=lambda each: rows.heads_an_event(each[2], each[1]))
    rows.check_above_header(name, "line", cells, above)
    return separator, above, cells[above]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        # NCEDC's listing has one heading of two words.
        return line.lstrip("# ").replace("Event ID", "EventID").split()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _regular_columns(
    name: str, data: bytes, separator: str, header: rows.Row, lines: range
) -> dict[str, pa.Array] | None:
    """The columns, by Arrow's fast reader, if each of `lines` is exactly one event."""
    fields = {field: str(column) for field, column in columns.assign(name, header).items()}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                skip_rows=lines.start - 1,
                column_names=[str(column) for column in range(len(header))],
            ),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(fields.values(), TEXT),
                include_columns=list(fields.values()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    found = {field: table[column].combine_chunks() for field, column in fields.items()}
    times = found[columns.time_field(list(fields)) or "time"]
    # Anything but a digit at the start may be an empty row, a comment or the header again.
    all_events = pc.all(
        pc.ascii_is_decimal(pc.binary_slice(times.view(pa.large_binary()), 0, 1).view(TEXT)), skip_nulls=False
    )
    return found if len(table) == len(lines) and all_events.as_py() else None


def _separated_rows(
    name: str, body: io.StringIO, first: int, separator: str, width: int
) -> Iterator[tuple[int, rows.Row]]:
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    number = first
    try:
        for row in reader:
            following = first + reader.line_num
            if following > number + 1 and any(
                cell.count(separator) >= width - 1 and "\n" in cell for cell in row
            ):
                raise csv.Error("a quoted cell swallows whole rows")
            yield number, row
            number = following
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: the quotation marks do not pair up ({error}). "
            "Close the quoted cell, and double any quotation mark inside it."
        ) from None


def _aligned_rows(body: io.StringIO, first: int, header: rows.Row) -> Iterator[tuple[int, rows.Row]]:
    # One heading can stand over a date and a time of day.
    may_join = not {"date", "time"} <= columns.recognise(header).keys()
    for number, line in enumerate(body, start=first):
        cells = line.split()
        if may_join and len(cells) == len(header) + 1:
            cells = _DATE_THEN_CLOCK.sub("T", line, count=1).split()
        yield number, cells
