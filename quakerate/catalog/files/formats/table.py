"""Columns as a source wrote them, each cell traceable to its place there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from quakerate.errors import InputError

TEXT = pa.large_string()


class NotACatalog(InputError):
    """A file of some other kind, as opposed to a catalog with a fault. A folder may hold such files."""


@dataclass(frozen=True)
class Table:
    """Columns of text, numbers or timestamps, under the field names of `columns.py`. Empty cells are null."""

    name: str
    format: str
    columns: Mapping[str, pa.Array]
    headings: Mapping[str, str]  # what the source calls each field
    unit: str  # "line", "row" or "feature"
    positions: Sequence[object]  # the line, row or feature that each row came from
    notes: tuple[str, ...] = ()  # sentences with {} for the name

    def __len__(self) -> int:
        return len(self.positions)

    def reject(self, faulty: ArrayLike, field: str, problem: str, cells: pa.Array | None = None) -> None:
        """Refuse the table if any row is `faulty`."""
        if len(rows := np.flatnonzero(faulty)):
            others = f" The same goes for {len(rows) - 1:,} more after it." if len(rows) > 1 else ""
            raise self.error(int(rows[0]), field, problem + others, cells)

    def error(self, row: int, field: str, problem: str, cells: pa.Array | None = None) -> InputError:
        """`cells` stands in for the field's own where a value is made of several columns."""
        cell = (self.columns[field] if cells is None else cells).cast(TEXT)[row].as_py()
        return InputError(
            f"{self.name}, {self.unit} {self.positions[row]}: {quoted(cell) if cell else 'an empty cell'} "
            f"under {quoted(self.headings[field])} {problem}"
        )


def quoted(text: str, *, width: int = 60) -> str:
    """Outside text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= width else text[:width] + "…")


def text_column(cells: Sequence[object]) -> pa.Array:
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    return pa.array(
        [None if cell is None or cell == "" else str(cell).encode(errors="replace") for cell in cells], TEXT
    )
