"""A DataFrame, as a notebook has it."""

from collections.abc import Sequence
from typing import Any, cast

import pandas as pd
import pyarrow as pa

from quakerate.catalog.files.formats import columns, rows
from quakerate.catalog.files.formats.table import TEXT, Table, text_column
from quakerate.errors import InputError

_NAME = "the DataFrame"


def read_frame(frame: pd.DataFrame, chosen: columns.Chosen) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a DataFrame, not {type(frame).__name__}. For files, use read_catalog.")
    labels = frame.index
    if not columns.is_header(columns.marked([str(heading) for heading in frame.columns], chosen)):
        unnamed_times = isinstance(labels, pd.DatetimeIndex) and not columns.recognise([str(labels.name)])
        frame = frame.reset_index(names="time" if unnamed_times else None, allow_duplicates=True)
    header = columns.marked([str(heading) for heading in frame.columns], chosen)
    found = {field: _cells(frame.iloc[:, column]) for field, column in columns.assign(_NAME, header).items()}
    return rows.headed_table(_NAME, "DataFrame", "row", header, found, cast(Sequence[object], labels))


def _cells(column: "pd.Series[Any]") -> pa.Array:
    if column.dtype.kind not in "Mfiu" and not isinstance(column.dtype, pd.StringDtype):
        return text_column(column.astype(object).where(column.notna(), None).tolist())
    cells = pa.chunked_array(pa.array(column)).combine_chunks()
    # By way of text, a float32 3.6 stays 3.6 and does not fall below a threshold of 3.6.
    return cells if column.dtype.kind == "M" or cells.type == pa.float64() else cells.cast(TEXT)
