"""Catalogs and samples built from arrays."""

import numpy as np
import pandas as pd

from quakerate.catalog.model import COLUMNS, Catalog, Footprint, Origin, Period
from quakerate.catalog.places.geometry import WORLD
from quakerate.sample.selection import select
from quakerate.study import Study

START = pd.Timestamp("2000-01-01", tz="UTC")


def make_catalog(days, *, window_days, magnitudes=None, located=True, floor=3.5, cut_days=0, **columns):
    """Events at `days` since 2000 (negative: history). By default b = 1, scattered over a 10° square.

    With `cut_days`, times are cut to spans of that length, and their order is known.
    """
    days = np.asarray(days, dtype=float)
    if cut_days:
        days = days // cut_days * cut_days
    rng = np.random.default_rng(0)
    size = len(days)
    if magnitudes is None:
        magnitudes = floor + rng.exponential(1 / np.log(10), size)
    table = {name: "" for name, kind in COLUMNS.items() if kind == "str"} | {
        "time": START + pd.to_timedelta(np.round(days * 86_400e6), unit="us"),
        "mag": magnitudes,
        "latitude": rng.uniform(30, 40, size) if located else np.nan,
        "longitude": rng.uniform(130, 140, size) if located else np.nan,
        "depth_km": 10.0,
        "id": [f"xx{index:07d}" for index in range(size)],
        "type": "earthquake",
        "updated": START,
    }
    events = pd.DataFrame(table | columns)[list(COLUMNS)].astype(COLUMNS)
    events = events.sort_values(["time", "id"], ignore_index=True)
    period = Period(min(START, events["time"].min()), START + pd.Timedelta(days=window_days))
    coverage = Footprint(period, WORLD if located else None, floor)
    if cut_days:
        events = events.assign(time_span=pd.Timedelta(days=cut_days).round("s"), order_known=True)
    origins = (Origin("simulated.csv", "CSV", size),)
    return Catalog("files", events, coverage, "0" * 64, origins, time_resolution_days=cut_days)


def make_sample(days, *, window_days, study=None, **catalog):
    """The sample of `make_catalog(...)`; `study` holds further options, such as {"null_rate": 0.5}."""
    options = {"region": "all", "start": START} | (study or {})
    return select(make_catalog(days, window_days=window_days, **catalog), Study(**options))


def poisson_days(rng, *, rate, window_days):
    return np.sort(rng.uniform(0, window_days, rng.poisson(rate * window_days)))
