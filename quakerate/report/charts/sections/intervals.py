"""Six intervals for the rate, and how often each holds it."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from quakerate.core import Gamma, Interval
from quakerate.findings.exponential.intervals import SMALL_N, coverage_at
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.coverage import Coverage
from quakerate.report.charts.exponential import DENSITY, RATE, across, density_band, density_line
from quakerate.report.charts.layers import Axis, Chart, Colour, chart, line, points, rule

SIZES = (2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1_000)
DRAWN = {
    "exact": ("Exact", Colour.EXPONENTIAL),
    "wald": ("Wald", Colour.WALD),
    "score": ("Score", Colour.SCORE),
    "flat": ("Credible, flat prior", Colour.BAYES),
    "credible": ("Credible, the study’s prior", Colour.BAYES),
}


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(estimates := findings.estimates, Unavailable):
        return {}
    sample, rng = findings.analysed, findings.analysed.rng("coverage curves")
    rates = (estimates.mle * np.geomspace(0.01, 100, 17)).tolist()
    by_rate = {rate: coverage_at(sample, SMALL_N, rate, rng) for rate in rates}
    by_n = {float(n): coverage_at(sample, n, estimates.mle, rng) for n in SIZES}
    return {
        "posterior": _posterior(estimates.posterior, findings.intervals, sample.level),
        "by_rate": _coverage(by_rate, sample.level, "True rate (per day)", f"the rate, at n = {SMALL_N}"),
        "by_n": _coverage(by_n, sample.level, "Gaps, n", "n, at the estimated rate"),
    }


def _posterior(posterior: Gamma, intervals: Mapping[str, Interval], level: float) -> Chart:
    shortest = intervals["hpd"]
    return chart(
        density_band(posterior, intervals["credible"], colour=Colour.BAYES, label="Credible interval"),
        density_line(posterior, across(posterior, max(level, 0.999)), colour=Colour.BAYES, label="Posterior"),
        rule(x=[shortest.low, shortest.high], label="Highest-density interval"),
        x=RATE,
        y=DENSITY,
        height=210,
    )


def _coverage(found: Mapping[float, Mapping[str, Coverage]], level: float, x: str, against: str) -> Chart:
    layers, values = [], {key: np.array([astuple(each[key]) for each in found.values()]) for key in DRAWN}
    for key, (name, colour) in DRAWN.items():
        exact, simulated = values[key].T
        layers.append(line(list(found), exact, colour=colour, label=name, dashed=key == "flat"))
        layers.append(points(list(found), simulated, colour=colour, size=14, opacity=0.7))
    # A misplaced prior takes coverage down to 0, which would hide the differences between the rest.
    lowest = min(values[key].min() for key in DRAWN if key != "credible")
    highest = max(each.max() for each in values.values())
    margin = 0.3 * level * (1 - level)
    y = Axis("Coverage", percent=True, domain=(max(lowest - margin, 0), min(highest + margin, 1)))
    return chart(*layers, x=Axis(x, log=True), y=y, height=260, title=f"Against {against}")
