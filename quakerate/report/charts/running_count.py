"""The running count of events through a study's window, as a chart."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.report.charts.layers import DATE, Axis, Chart, Colour, Layer, chart, line
from quakerate.sample.model import Sample

MAX_STEPS = 400


def dates(sample: Sample, days: ArrayLike) -> pd.DatetimeIndex:
    """Days since the window's start, for a time axis."""
    return sample.window.start + pd.to_timedelta(np.round(np.multiply(days, 86_400e3)), unit="ms")


def running_counts(
    sample: Sample, curves: list[tuple[Floats, Colour, str]], *marks: Layer, noun: str, steady: bool = False
) -> Chart:
    """A staircase per (days, colour, label). `steady` lays a straight line under the first."""
    layers = []
    if steady:
        ends, total = dates(sample, [0, sample.window_days]), curves[0][0].size
        layers.append(line(ends, [0, total], colour=Colour.EXPONENTIAL, label="A steady rate", dashed=True))
    for days, colour, label in curves:
        counts = np.unique(np.linspace(1, days.size, min(days.size, MAX_STEPS)).round().astype(np.int64))
        at = dates(sample, [0, *days[counts - 1], sample.window_days])
        layers.append(line(at, [0, *counts, days.size], colour=colour, label=label, step=True))
    return chart(*layers, *marks, x=DATE, y=Axis(f"{noun} so far", whole=True))
