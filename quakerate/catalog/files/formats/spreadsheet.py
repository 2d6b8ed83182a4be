"""Workbooks: every sheet that has a time and a magnitude column."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence

from python_calamine import CalamineError, CalamineWorkbook

from quakerate.catalog.files.formats import columns, rows
from quakerate.catalog.files.formats.limits import MAX_CELLS, Budget
from quakerate.catalog.files.formats.table import NotACatalog, Table
from quakerate.errors import InputError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*? r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_workbook(name: str, data: bytes, budget: Budget, chosen: columns.Chosen) -> list[Table]:
    try:
        notes = _inspect(name, data, budget)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}). Save it again, or as CSV."
        ) from None
    tops = {
        title: [columns.marked(_texts(row), chosen) for row in sheet[: rows.HEADER_WITHIN]]
        for title, sheet in sheets.items()
    }
    headers = {title: above for title, top in tops.items() if (above := rows.find_header(top)) is not None}
    if not headers:
        columns.assign(name, rows.likeliest_header([row for top in tops.values() for row in top]))
    tables = []
    for title, above in headers.items():
        label = name if len(sheets) == 1 else f"{name} (sheet {title})"
        budget.spend(label, rows=len(sheets[title]))
        rows.check_above_header(label, "row", tops[title], above)
        body = enumerate(map(_texts, sheets[title][above + 1 :]), start=above + 2)
        tables.append(rows.table_from_rows(label, "xlsx", "row", tops[title][above], body))
        tables[-1].notes += notes
    return tables


def _inspect(name: str, data: bytes, budget: Budget) -> tuple[str, ...]:
    """Refuses a workbook too large to load, and notes error cells, which load as empty ones."""
    errors = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise NotACatalog(f"{name} is a zip archive, but not an xlsx workbook. Unpack it.")
        budget.spend(name, size=sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            height, last_column = 0, b""
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                height = max(height, int(cell[2]))
                if b' t="e"' in cell[0]:
                    errors.append((cell[1] + cell[2]).decode())
                if (len(cell[1]), cell[1]) > (len(last_column), last_column):
                    last_column = cell[1]
            width = sum(26**place * (letter - 64) for place, letter in enumerate(reversed(last_column)))
            # A sheet is loaded as a full rectangle, so one stray cell can ask for gigabytes.
            if height * width > MAX_CELLS:
                raise InputError(
                    f"A sheet of {name} reaches to column {last_column.decode()} and row {height:,}, "
                    f"which is over {MAX_CELLS:,} cells. Delete any stray cells, or save it as CSV."
                )
    note = f"In {{}}, cells with an error such as #DIV/0! count as empty ({len(errors):,} in the workbook"
    return (f"{note}, the first at {errors[0]}).",) if errors else ()


def _texts(row: Sequence[object]) -> list[str]:
    """Every number in a workbook is a float, even a year or an id."""
    return [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in row]
