"""Does the exponential model fit, and what is the rate without it?"""

import numpy as np
import pandas as pd

from quakerate.core import DAYS_PER_YEAR, Interval
from quakerate.findings import wording as formatting
from quakerate.report.charts.layers import (
    Axis,
    Chart,
    Colour,
    band,
    bars,
    chart,
    forest,
    line,
    points,
    ranges,
    rule,
)
from quakerate.sample.model import Sample
from quakerate.seismicity.gaps.curves import Curve, dispersion_curve, hazard_curve, quantile_curve
from quakerate.seismicity.gaps.exponential_check import FitCheck, check_exponential
from quakerate.seismicity.rate.window_rate import WindowRate, window_rate
from quakerate.seismicity.times import spread_times
from quakerate.tasks.section import Section, Unavailable, attempt, step

# One random stream for the test and the interval, which runs the test again: they then agree.
_STREAM = "fit"
_MODEL = "Exponential model"


@step
def check_fit(sample: Sample) -> FitCheck | Unavailable:
    return attempt(
        check_exponential,
        sample.days,
        window_days=sample.window_days,
        rng=sample.rng(_STREAM),
        resolution_days=sample.catalog.time_resolution_days,
    )


@step
def estimate_rate(sample: Sample) -> WindowRate:
    return window_rate(
        sample.days,
        window_days=sample.window_days,
        rng=sample.rng(_STREAM),
        level=sample.level,
        resolution_days=sample.catalog.time_resolution_days,
    )


@step
def fit_section(sample: Sample, check: FitCheck | Unavailable, rate: WindowRate) -> Section:
    expected = rate.block_poisson_range
    edges = pd.date_range(sample.window.start, sample.window.end, periods=rate.n_blocks + 1)
    shading = f"The model’s {formatting.level(sample.level)} range"
    charts = {
        "blocks": chart(
            bars(edges, rate.block_counts, label="Observed"),
            band(edges[[0, -1]], expected.low, expected.high, colour=Colour.EXPONENTIAL, label=shading),
            rule(y=rate.block_counts.mean(), colour=Colour.EXPONENTIAL, label=_MODEL),
            x=Axis("Date (UTC)", time=True),
            y=Axis("Events in the block", zero=True, whole=True),
        ),
    }
    if rate.method == "blocks":
        charts["intervals"] = _intervals(rate)
    if isinstance(check, FitCheck):
        charts |= _diagnostics(sample, shading)
    results = {
        "fit": check,
        "estimates": {"window_rate": rate.rate},
        "intervals": {"cluster_robust": rate.interval},
        "rate": rate,
    }
    return Section("fit", results, charts)


def _diagnostics(sample: Sample, shading: str) -> dict[str, Chart]:
    resolution = sample.catalog.time_resolution_days
    # The first draws of the test's own stream, so the figures show the times that it saw.
    times = spread_times(sample.days, resolution_days=resolution, rng=sample.rng(_STREAM))
    gaps = np.diff(times)
    quantiles = quantile_curve(gaps, level=sample.level)
    charts = {
        "quantiles": chart(
            band(quantiles.x, quantiles.low, quantiles.high, colour=Colour.EXPONENTIAL, label=shading),
            line(quantiles.x, quantiles.x, colour=Colour.EXPONENTIAL, label=_MODEL, dashed=True),
            points(quantiles.x, quantiles.y, colour=Colour.DATA, label="Observed"),
            x=Axis("Gap that the model expects (days)", log=True),
            y=Axis("Observed gap (days)", log=True),
            title="Quantile plot",
        )
    }
    hazard = attempt(hazard_curve, gaps, level=sample.level)
    if isinstance(hazard, Curve):
        charts["hazard"] = chart(
            points(hazard.x, hazard.y, colour=Colour.DATA, label="Observed"),
            ranges(hazard.x, hazard.low, hazard.high, colour=Colour.DATA),
            rule(y=1 / gaps.mean(), colour=Colour.EXPONENTIAL, label=_MODEL),
            x=Axis("Time since the last event (days)", log=True),
            y=Axis("Hazard (events a day)", log=True),
            title="Hazard",
        )
    window_days = max(sample.window_days, times[-1])
    dispersion = attempt(dispersion_curve, times, window_days=window_days, level=sample.level)
    if isinstance(dispersion, Curve):
        charts["dispersion"] = chart(
            points(dispersion.x, dispersion.y, colour=Colour.DATA, label="Observed"),
            rule(y=1, colour=Colour.EXPONENTIAL, label=_MODEL),
            band(dispersion.x, dispersion.low, dispersion.high, colour=Colour.EXPONENTIAL, label=shading),
            x=Axis("Length of each period (days)", log=True),
            y=Axis("Variance ÷ mean of the counts", log=True),
        )
    return charts


def _intervals(rate: WindowRate) -> Chart:
    rows = [("Poisson", rate.poisson, Colour.EXPONENTIAL), ("With clustering", rate.interval, Colour.ROBUST)]
    yearly = [
        (
            name,
            rate.rate * DAYS_PER_YEAR,
            Interval(ends.low * DAYS_PER_YEAR, ends.high * DAYS_PER_YEAR),
            colour,
        )
        for name, ends, colour in rows
    ]
    return forest(yearly, x=Axis("Events a year", zero=True))
