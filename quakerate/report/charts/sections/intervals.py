"""Six intervals for the rate, and how often each holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Gamma, Interval
from quakerate.findings.exponential.intervals import SMALL_N, coverage_at
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.coverage import Coverage
from quakerate.report.charts.exponential import (
    DENSITY,
    RATE,
    across,
    density_band,
    density_line,
)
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
    sample, level, rng = findings.analysed, findings.study.level, findings.analysed.rng("coverage curves")
    rates = estimates.mle * np.geomspace(0.01, 100, 17)
    return {
        "posterior": _posterior(estimates.posterior, findings.intervals, level),
        "by_rate": _coverage(
            rates,
            [coverage_at(sample, SMALL_N, rate, rng) for rate in rates.tolist()],
            level,
            x=Axis("True rate (per day)", log=True),
            title=f"Against the rate, at n = {SMALL_N}",
        ),
        "by_n": _coverage(
            SIZES,
            [coverage_at(sample, n, estimates.mle, rng) for n in SIZES],
            level,
            x=Axis("Gaps, n", log=True),
            title="Against n, at the estimated rate",
        ),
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


def _coverage(
    positions: ArrayLike, found: Sequence[Mapping[str, Coverage]], level: float, *, x: Axis, title: str
) -> Chart:
    layers = []
    for key, (name, colour) in DRAWN.items():
        layers += [
            line(
                positions,
                [each[key].exact for each in found],
                colour=colour,
                label=name,
                dashed=key == "flat",
            ),
            points(positions, [each[key].simulated for each in found], colour=colour, size=14, opacity=0.7),
        ]
    # A misplaced prior takes coverage down to 0, which would hide the differences between the rest.
    lowest = min(min(astuple(each[key])) for each in found for key in DRAWN if key != "credible")
    highest = max(max(astuple(each[key])) for each in found for key in DRAWN)
    margin = 0.3 * level * (1 - level)
    y = Axis("Coverage", percent=True, domain=(max(lowest - margin, 0), min(highest + margin, 1)))
    return chart(*layers, x=x, y=y, height=260, title=title)
