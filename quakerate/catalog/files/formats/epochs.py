"""Times written as plain numbers, whose unit only their size can tell."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from quakerate.catalog.files.formats.table import TEXT, Table
from quakerate.catalog.files.formats.values import NUMBER, flags, matches

Times = NDArray[np.datetime64]

# By the median size of the numbers: (from, to, microseconds in one, the time of zero, name).
_UNITS = (
    (1e4, 1e5, 86_400e6, "1899-12-30", "a spreadsheet's day numbers"),
    (3e7, 3e10, 1e6, "1970-01-01", "seconds since 1970"),
    (3e10, 3e13, 1e3, "1970-01-01", "milliseconds since 1970"),
    (3e13, 3e16, 1.0, "1970-01-01", "microseconds since 1970"),
    (3e16, 1e19, 1e-3, "1970-01-01", "nanoseconds since 1970"),
)
_WAY_OUT = "Write times like 2019-07-06T03:19:53Z."


def counted_times(table: Table, field: str, cells: pa.Array) -> tuple[Times, str]:
    """The times, and the name of the unit that they were taken to count. Some cell must be filled."""
    present = flags(cells.is_valid())
    table.reject(present & ~matches(cells, NUMBER), field, "is not a number, as the other times are.")
    if table.columns[field].type == TEXT and matches(cells, r"^-?\d(\.\d{0,6})?e")[present].all():
        problem = "has lost digits, as when a spreadsheet rounds a long number. Use the original file."
        table.reject(present, field, problem)

    counts = np.asarray(cells.cast(pa.float64()), dtype=np.float64)
    size = np.abs(counts)
    typical = np.quantile(size[present], 0.5, method="higher")
    units = [unit for unit in _UNITS if unit[0] <= typical < unit[1]]
    # A count that starts near zero is time elapsed since something that the file does not name.
    if not units or 0 <= counts[present].min() < 1e4:
        smallest = np.arange(len(size)) == np.nanargmin(size)
        table.reject(smallest, field, f"is neither a date nor a count of seconds since 1970. {_WAY_OUT}")
    _, high, microseconds, zero, name = units[0]
    # Counts near zero are real only in a catalog that runs through 1970, which has middling ones too.
    through_1970 = np.any((size > typical / 500) & (size < typical / 10))
    stray = (size >= high) | ((size < typical / 500) & ~through_1970)
    table.reject(stray, field, f"does not fit the other times, which are {name}. {_WAY_OUT}")

    # A day number holds a time only to about a microsecond; spreadsheets keep milliseconds.
    exact = np.round(counts * microseconds, -3 if microseconds > 1e6 else 0)
    times: Times = np.datetime64(zero, "us") + exact.astype("timedelta64[us]")
    future = times > np.datetime64("now") + np.timedelta64(1, "D")
    table.reject(future, field, f"would lie in the future as {name}. {_WAY_OUT}")
    return times, name
