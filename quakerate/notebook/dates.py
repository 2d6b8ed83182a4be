"""From columns of datetimes to the days and gaps that the analyses take."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from quakerate.catalog.files.reading import catalog_from_frame
from quakerate.errors import InputError
from quakerate.sample.model import DAY
from quakerate.study import Study

TIME_PARAMETERS = ("days", "mainshock_days", "all_days")
# These take events before the start as triggers.
_WITH_HISTORY = ("fit_etas", "backtest")


def holds(values: Any, *kinds: str) -> bool:
    """Whether it is a column of one of these kinds, as pandas names them."""
    return np.iterable(values) and pd.api.types.infer_dtype(values, skipna=True) in kinds


def is_dated(values: object) -> bool:
    return holds(values, "datetime64", "datetime", "date")


def from_dates(analysis: str, parameters: Collection[str], given: dict[str, Any]) -> dict[str, Any]:
    """In days. The window is `start` to `end`, else the first to the last event, as it is for files."""
    columns = {name: _in_utc(given[name], name) for name in (*TIME_PARAMETERS, "gaps") if name in given}
    supplied: dict[str, Any] = {"rng": np.random.default_rng(Study.model_fields["seed"].default)}
    if "gaps" in columns:
        times = columns.pop("gaps").sort_values()
        given = given | {"gaps": np.asarray((times[1:] - times[:-1]) / DAY)}
    else:
        # The readers know how to tell times that are cut to the day, and where such a record ends.
        record = catalog_from_frame(pd.DataFrame({"time": max(columns.values(), key=len), "mag": 4.0}))
        first, last = record.coverage.period.start, record.coverage.period.end
        given = dict(given)
        start, end = _moment(given.pop("start", None), first), _moment(given.pop("end", None), last)
        if start >= end:
            raise InputError(f"start, {start}, must come before end, {end}.")
        if analysis not in _WITH_HISTORY and not start <= first < last <= end:
            raise InputError(
                f"The times run from {first} to {last}, beyond start or end. Keep the rows in the window."
            )
        given |= {name: np.asarray((times - start) / DAY) for name, times in columns.items()}
        supplied |= dict.fromkeys(("window_days", "end"), (end - start) / DAY)
        supplied["resolution_days"] = record.time_resolution_days
    return {name: value for name, value in supplied.items() if name in parameters} | given


def _in_utc(values: Any, name: str) -> pd.DatetimeIndex:
    if not is_dated(values):
        raise InputError(f"{name} must be datetimes, as the other times are.")
    times = pd.DatetimeIndex(pd.to_datetime(values, utc=True)).as_unit("us")
    if times.hasnans or times.empty:
        raise InputError(
            "Some times are missing. Drop those rows." if times.hasnans else "There are no times."
        )
    return times


def _moment(value: Any, default: pd.Timestamp) -> pd.Timestamp:
    if value is None:
        return default
    # pandas would read a number as nanoseconds since 1970.
    moment = pd.NaT if pd.api.types.is_number(value) else pd.to_datetime(value, utc=True, errors="coerce")
    if not isinstance(moment, pd.Timestamp):
        raise InputError(f"With datetimes, start and end are dates, such as '2020-01-31'; got {value!r}.")
    return moment
