"""Columns as a source wrote them, each cell traceable to its place there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from quakerate.errors import InputError

TEXT = pa.large_string()


class NotACatalog(InputError):
    """A file of some other kind, as opposed to a catalog with a fault. A folder may hold such files."""


@dataclass
class Table:
    """Columns of text, numbers or timestamps, under the field names of `columns.py`. Empty cells are null."""

    name: str
    format: str
    columns: dict[str, pa.Array]
    headings: Mapping[str, str]  # what the source calls each field
    unit: str  # "line", "row" or "feature"
    positions: Sequence[object]  # the line, row or feature that each row came from
    header: Sequence[str] = ()  # every heading, read or not
    notes: list[str] = field(default_factory=list)  # sentences with {} for the name, added as it is read

    def __len__(self) -> int:
        return len(self.positions)

    def cells(self, field: str) -> pa.Array:
        """A column that the source lacks is one of empty cells."""
        return self.columns[field] if field in self.columns else pa.nulls(len(self), TEXT)

    def reject(self, faulty: ArrayLike, field: str, problem: str, cells: pa.Array | None = None) -> None:
        """Refuse the table if any row is `faulty`. `cells` stands in for a value made of several columns."""
        if np.any(faulty):
            raise InputError(f"{self.name}, {self._fault(faulty, field, problem, cells)}")

    def excuse(self, faulty: ArrayLike, field: str, problem: str, cells: pa.Array | None = None) -> None:
        """Like `reject`, for a fault that reading can go on from."""
        if np.any(faulty):
            fault = self._fault(faulty, field, problem, cells)
            self.notes.append("In {}, " + fault.replace("{", "{{").replace("}", "}}"))

    def _fault(self, faulty: ArrayLike, field: str, problem: str, cells: pa.Array | None) -> str:
        row, *later = np.flatnonzero(faulty).tolist()
        cell = (self.columns[field] if cells is None else cells).cast(TEXT)[row].as_py()
        others = f" The same goes for {len(later):,} more after it." if later else ""
        return (
            f"{self.unit} {self.positions[row]}: {quoted(cell) if cell else 'an empty cell'} "
            f"under {quoted(self.headings[field])} {problem}{others}"
        )


def quoted(text: str, *, width: int = 60) -> str:
    """Outside text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= width else text[:width] + "…")


def text_column(cells: Sequence[object]) -> pa.Array:
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    return pa.array(
        [None if cell is None or cell == "" else str(cell).encode(errors="replace") for cell in cells], TEXT
    )
