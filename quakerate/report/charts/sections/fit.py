"""Does the exponential model fit, and what is the rate without it?"""

import pandas as pd

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings.fit import spread_gaps
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import attempt
from quakerate.findings.wording import level
from quakerate.report.charts.layers import (
    DATE,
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
from quakerate.seismicity.gaps.exponential_check import FitCheck
from quakerate.seismicity.rate.window_rate import WindowRate

_MODEL = "Exponential model"


def charts(findings: Findings) -> dict[str, Chart]:
    sample, rate = findings.analysed, findings.rate
    expected = rate.block_poisson_range
    edges = pd.date_range(sample.window.start, sample.window.end, periods=rate.n_blocks + 1)
    shading = f"The model’s {level(sample.level)} range"
    drawn = {
        "blocks": chart(
            bars(edges, rate.block_counts, label="Observed"),
            band(edges[[0, -1]], expected.low, expected.high, colour=Colour.EXPONENTIAL, label=shading),
            rule(y=rate.block_counts.mean(), colour=Colour.EXPONENTIAL, label=_MODEL),
            x=DATE,
            y=Axis("Events in the block", zero=True, whole=True),
        ),
    }
    if rate.method == "blocks":
        drawn["intervals"] = _intervals(rate)
    if isinstance(findings.fit, FitCheck):
        drawn |= _diagnostics(sample, shading)
    return drawn


def _diagnostics(sample: Sample, shading: str) -> dict[str, Chart]:
    gaps = spread_gaps(sample)
    quantiles = quantile_curve(gaps, level=sample.level)
    drawn = {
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
        drawn["hazard"] = chart(
            points(hazard.x, hazard.y, colour=Colour.DATA, label="Observed"),
            ranges(hazard.x, hazard.low, hazard.high, colour=Colour.DATA),
            rule(y=1 / gaps.mean(), colour=Colour.EXPONENTIAL, label=_MODEL),
            x=Axis("Time since the last event (days)", log=True),
            y=Axis("Hazard (events a day)", log=True),
            title="Hazard",
        )
    dispersion = attempt(dispersion_curve, sample.days, window_days=sample.window_days, level=sample.level)
    if isinstance(dispersion, Curve):
        drawn["dispersion"] = chart(
            points(dispersion.x, dispersion.y, colour=Colour.DATA, label="Observed"),
            rule(y=1, colour=Colour.EXPONENTIAL, label=_MODEL),
            band(dispersion.x, dispersion.low, dispersion.high, colour=Colour.EXPONENTIAL, label=shading),
            x=Axis("Length of each period (days)", log=True),
            y=Axis("Variance ÷ mean of the counts", log=True),
        )
    return drawn


def _intervals(rate: WindowRate) -> Chart:
    rows = [("Poisson", rate.poisson, Colour.EXPONENTIAL), ("With clustering", rate.interval, Colour.ROBUST)]
    yearly = [
        (name, rate.rate * DAYS_PER_YEAR, ends.low * DAYS_PER_YEAR, ends.high * DAYS_PER_YEAR, colour)
        for name, ends, colour in rows
    ]
    return forest(yearly, x=Axis("Events a year", zero=True))
