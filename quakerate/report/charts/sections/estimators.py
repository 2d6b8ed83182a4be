"""The gaps, and three estimates of their rate."""

import math
from dataclasses import asdict

import numpy as np

from quakerate.core import Floats, Gamma
from quakerate.findings.fit import spread_gaps
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.estimators import Estimates
from quakerate.inference.likelihood_ratio import likelihood_ratio_statistic
from quakerate.report.charts.exponential import ESTIMATORS, POINTS, RATE, across, density_line
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, histogram, line, rule

FITTED = "Fitted exponential"


def charts(findings: Findings) -> dict[str, Chart]:
    sample, estimates = findings.analysed, findings.estimates
    if isinstance(estimates, Unavailable) or isinstance(findings.estimators, Unavailable):
        return {}
    gaps = spread_gaps(sample) if findings.estimators.coarse_times else sample.gaps
    return {
        "linear": _on_linear_axis(gaps, estimates.mle),
        "log": _on_log_axis(gaps, estimates.mle),
        "likelihood": _likelihood(estimates, n=gaps.size, total_days=findings.sample.total_days),
    }


def _n_bins(gaps: Floats) -> int:
    return min(max(round(2 * math.sqrt(gaps.size)), 6), 40)


def _on_linear_axis(gaps: Floats, rate: float) -> Chart:
    end = max(float(np.quantile(gaps, 0.995, method="higher")), 3 / rate)
    return chart(
        histogram(gaps, bins=np.linspace(0, end, _n_bins(gaps) + 1), label="Observed"),
        density_line(Gamma(1, rate), np.linspace(0, end, POINTS), colour=Colour.EXPONENTIAL, label=FITTED),
        x=Axis("Gap (days)"),
        y=Axis("Density (per day)", zero=True),
        title="Linear axis",
    )


def _on_log_axis(gaps: Floats, rate: float) -> Chart:
    start, end = min(gaps[gaps > 0].min(), 0.01 / rate) / 1.01, max(gaps.max(), 8 / rate) * 1.01
    edges, x = np.geomspace(start, end, _n_bins(gaps) + 1), np.geomspace(start, end, POINTS)
    expected = x * rate * np.exp(-rate * x) * math.log(edges[1] / edges[0])
    return chart(
        bars(edges, np.histogram(gaps, edges)[0] / gaps.size, label="Observed"),
        line(x, expected, colour=Colour.EXPONENTIAL, label=FITTED),
        x=Axis("Gap (days)", log=True),
        y=Axis("Share of gaps", percent=True, zero=True),
        title="Logarithmic axis",
    )


def _likelihood(estimates: Estimates, *, n: int, total_days: float) -> Chart:
    rates = across(Gamma(n + 1, total_days))
    relative = np.exp(-likelihood_ratio_statistic(rates, n=n, null_rate=total_days) / 2)
    values = asdict(estimates)
    marks = [
        rule(x=values[key], colour=colour, label=name, dashed=key != "mle")
        for key, (name, colour) in ESTIMATORS.items()
        if values[key] is not None
    ]
    curve = line(rates, relative, colour=Colour.DATA, label="Likelihood")
    return chart(curve, *marks, x=RATE, y=Axis("Likelihood over its peak", zero=True), height=200)
