"""The events' depths and magnitude scales, and how they shift over time."""

import math
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from quakerate.core import Floats, Ints
from quakerate.sample.model import DAY, Sample
from quakerate.sample.overview import calendar

MOST_STRETCHES = 40
EVENTS_PER_STRETCH = 10
# One depth that this share of the events has, and at least this many, is a network's default.
_DEFAULT_DEPTH_SHARE = 0.1
_DEFAULT_DEPTH_EVENTS = 10
_OTHER, _NOT_GIVEN = "Other", "Not given"
# Agencies add letters for the method, as in mww and mlr.
_SCALES = {
    "Moment (Mw)": r"mw.*",
    "Local (ML)": r"ml.*",
    "Duration (Md)": r"m[dc]",
    "Body wave (mb)": r"mb",
    "Surface wave (Ms)": r"ms.*",
    _NOT_GIVEN: r"|unk.*",
}
SCALE_NAMES = (*list(_SCALES)[:-1], _OTHER, _NOT_GIVEN)


@dataclass(frozen=True)
class Depths:
    n_events: int
    # The 10th, 50th and 90th percentiles.
    low_km: float
    median_km: float
    high_km: float
    # A depth that is too common to have been measured each time, and its share.
    default_km: float | None
    default_share: float | None
    # Those percentiles in each stretch of time; NaN where it has no depth.
    by_stretch_km: Floats = field(repr=False)


@dataclass(frozen=True)
class Scale:
    name: str
    share: float
    by_stretch: Floats = field(repr=False)


@dataclass(frozen=True)
class Makeup:
    depths: Depths | None
    # The commonest first. Empty where the source names none.
    scales: tuple[Scale, ...]
    edges: pd.DatetimeIndex = field(repr=False)


def describe_makeup(sample: Sample) -> Makeup:
    periods = calendar(sample.window).edges
    wanted = min(max(len(sample.events) // EVENTS_PER_STRETCH, 1), MOST_STRETCHES)
    edges = periods[np.r_[: len(periods) - 1 : math.ceil((len(periods) - 1) / wanted), -1]]
    stretch = np.searchsorted(np.asarray((edges[1:-1] - edges[0]) / DAY), sample.days, side="right")
    events, n = sample.events, len(edges) - 1
    return Makeup(_depths(events["depth_km"], stretch, n), _scales(events["mag_type"], stretch, n), edges)


def _depths(depths: pd.Series, stretch: Ints, n_stretches: int) -> Depths | None:
    counts = depths.value_counts()
    if counts.empty:
        return None
    shares, known, most = [0.1, 0.5, 0.9], int(counts.sum()), int(counts.iloc[0])
    # Depths in whole kilometres repeat by chance, but then the next commonest is not far behind.
    is_default = most >= max(_DEFAULT_DEPTH_SHARE * known, _DEFAULT_DEPTH_EVENTS, 2 * counts.iloc[1:2].sum())
    low, median, high = depths.quantile(shares)
    by_stretch = depths.groupby(stretch).quantile(np.array(shares)).unstack().reindex(range(n_stretches))
    default_km, default_share = (float(counts.index[0]), most / known) if is_default else (None, None)
    return Depths(known, low, median, high, default_km, default_share, by_stretch.to_numpy())


def _scales(types: pd.Series, stretch: Ints, n_stretches: int) -> tuple[Scale, ...]:
    codes, spellings = pd.factorize(types)
    names = np.array([_scale_of(each) for each in spellings])
    if np.all(names == _NOT_GIVEN):
        return ()
    totals = np.bincount(stretch, minlength=n_stretches)
    scales = []
    for name in np.unique(names).tolist():
        counts = np.bincount(stretch[(names == name)[codes]], minlength=n_stretches)
        scales.append(Scale(name, counts.sum() / totals.sum(), counts / np.maximum(totals, 1)))
    return tuple(sorted(scales, key=lambda scale: -scale.share))


def _scale_of(spelling: str) -> str:
    return next((name for name, form in _SCALES.items() if re.fullmatch(form, spelling, re.I)), _OTHER)
