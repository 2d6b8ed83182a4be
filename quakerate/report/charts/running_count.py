"""The running count of events through a study's window, as a chart layer."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.report.charts.layers import Colour, Layer, line
from quakerate.sample.model import Sample

MAX_STEPS = 400


def dates(sample: Sample, days: ArrayLike) -> pd.DatetimeIndex:
    """Days since the window's start, for a time axis."""
    return sample.window.start + pd.to_timedelta(np.round(np.multiply(days, 86_400e3)), unit="ms")


def running_count(sample: Sample, days: Floats, *, colour: Colour, label: str) -> Layer:
    counts = np.unique(np.linspace(1, days.size, min(days.size, MAX_STEPS)).round().astype(np.int64))
    at = dates(sample, [0, *days[counts - 1], sample.window_days])
    return line(at, [0, *counts, days.size], colour=colour, label=label, step=True)


def steady_count(sample: Sample, total: int) -> Layer:
    ends = dates(sample, [0, sample.window_days])
    return line(ends, [0, total], colour=Colour.EXPONENTIAL, label="A steady rate", dashed=True)
