"""Times that are cut to the minute, hour or day, moved to random points of that span.

Left as they are, they would pass for instant aftershocks. A Poisson process that is cut and then spread is
the same Poisson process again.
"""

import numpy as np
import pandas as pd

from quakerate.core import Bools, Floats


def spread(table: pd.DataFrame, *, first: Bools, then: Bools, window_days: float, seed: int) -> pd.DataFrame:
    """The rows of `first` and `then`, with rising `days`. Those of `first` depend on no other row."""
    rng = np.random.default_rng(seed)
    rest = then & ~first
    draws = np.zeros(len(table))
    draws[first], draws[rest] = rng.random(first.sum()), rng.random(rest.sum())
    order = np.lexsort((np.where(table["order_known"], 0, draws), table["time"].to_numpy("datetime64[us]")))
    order = order[(first | rest)[order]]
    table, draws, first = table.iloc[order], draws[order], first[order]

    low = table["days"].to_numpy()
    edge = np.nextafter(np.where(low < 0, 0, window_days), -np.inf)
    high = np.minimum(low + table["time_span"].to_numpy() / np.timedelta64(1, "D"), edge)
    days = np.empty(len(table))
    days[first] = _rising(low[first], high[first], draws[first])
    # The others keep their places between those rows.
    neighbours, passed = np.r_[-np.inf, days[first], np.inf], np.cumsum(first)[~first]
    low, high = np.clip([low[~first], high[~first]], neighbours[passed], neighbours[passed + 1])
    days[~first] = _rising(low, high, rng.random(len(low)))
    return table.assign(days=days)


def _rising(low: Floats, high: Floats, draws: Floats) -> Floats:
    return np.sort(np.minimum(low + draws * (high - low), high))
