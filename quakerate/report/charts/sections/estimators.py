"""The gaps, and three estimates of their rate."""

import math
from dataclasses import asdict

import numpy as np

from quakerate.core import Floats, Gamma
from quakerate.inference.distributions import gamma_density
from quakerate.inference.estimators import Estimates, estimate_rate, summarize_gaps
from quakerate.inference.likelihood_ratio import likelihood_ratio_statistic
from quakerate.report.charts.exponential import (
    ESTIMATORS,
    POINTS,
    RATE,
    across,
    density_line,
    section_or_needs,
)
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, histogram, line, rule
from quakerate.sample.model import Sample
from quakerate.seismicity.times import spread_times
from quakerate.tasks.section import Section, step

# Gaps that span less of the window than this say little about the rest of it.
MOST_OF_WINDOW = 0.9
# Times cut more coarsely than this share of the mean gap show in the histograms.
COARSE_SHARE_OF_GAP = 0.01
FITTED = "Fitted exponential"


@step
def estimators_section(sample: Sample) -> Section:
    return section_or_needs("estimators", lambda: _build(sample))


def _build(sample: Sample) -> Section:
    gaps = sample.gaps
    summary, estimates = summarize_gaps(gaps), estimate_rate(gaps, prior=sample.prior)
    share, resolution = summary.total_days / sample.window_days, sample.catalog.time_resolution_days
    coarse = resolution > COARSE_SHARE_OF_GAP * summary.mean_days
    results = {
        "estimates": estimates,
        "estimators": {
            "gaps": summary,
            "share_of_window": share,
            "spans_window": share >= MOST_OF_WINDOW,
            "window_rate": len(sample.events) / sample.window_days,
            "resolution_days": resolution,
            "coarse_times": coarse,
        },
    }
    if coarse:  # else even a Poisson catalog's histogram is a comb
        gaps = np.diff(spread_times(sample.days, resolution_days=resolution, rng=sample.rng("estimators")))
    charts = {
        "linear": _on_linear_axis(gaps, estimates.mle),
        "log": _on_log_axis(gaps, estimates.mle),
        "likelihood": _likelihood(estimates, n=summary.n_gaps, total_days=summary.total_days),
    }
    return Section("estimators", results, charts)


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
    expected = x * gamma_density(x, Gamma(1, rate)) * math.log(edges[1] / edges[0])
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
