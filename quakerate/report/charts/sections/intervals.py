"""Six intervals for the rate, and how often each holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Gamma, Interval
from quakerate.inference.coverage import Coverage, coverages
from quakerate.inference.estimators import estimate_rate
from quakerate.inference.intervals import closed_form_intervals, credible_rule, interval_rules
from quakerate.inference.simulation import DRAWS
from quakerate.report.charts.exponential import (
    DENSITY,
    INTERVALS,
    RATE,
    across,
    density_band,
    density_line,
    section_or_needs,
)
from quakerate.report.charts.layers import Axis, Chart, Colour, chart, line, points, rule
from quakerate.sample.model import Sample
from quakerate.tasks.section import Section, step

SMALL_N = 30
FLAT_PRIOR = Gamma(1, 0)
SIZES = (2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1_000)
DRAWN = {key: INTERVALS[key] for key in ("exact", "wald", "score")} | {
    "flat": ("Credible, flat prior", Colour.BAYES),
    "credible": ("Credible, the study’s prior", Colour.BAYES),
}


@step
def intervals_section(sample: Sample) -> Section:
    return section_or_needs("intervals", lambda: _build(sample), key="coverage")


def _build(sample: Sample) -> Section:
    level, rng = sample.level, sample.rng("coverage")
    estimates = estimate_rate(sample.gaps, prior=sample.prior)
    intervals = closed_form_intervals(sample.gaps, prior=sample.prior, level=level)

    def coverage(n: int, rate: float = estimates.mle) -> dict[str, Coverage]:
        rules = interval_rules(n, level=level, prior=sample.prior) | {
            "flat": credible_rule(n, level, FLAT_PRIOR)
        }
        return coverages(rules, n=n, rate=rate, rng=rng)

    results = {
        "intervals": intervals,
        "coverage": {
            "draws": DRAWS,
            "small_n": SMALL_N,
            "at_small_n": coverage(SMALL_N),
            "at_n": coverage(sample.gaps.size),
            "confidence_intervals_agree": _near_exact(intervals, "wald", "score", "likelihood_ratio"),
            "credible_intervals_agree": _near_exact(intervals, "credible", "hpd"),
        },
    }
    rates = estimates.mle * np.geomspace(0.01, 100, 17)
    charts = {
        "posterior": _posterior(estimates.posterior, intervals, level),
        "by_rate": _coverage(
            rates,
            [coverage(SMALL_N, rate) for rate in rates.tolist()],
            level,
            x=Axis("True rate (per day)", log=True),
            title=f"Against the rate, at n = {SMALL_N}",
        ),
        "by_n": _coverage(
            SIZES,
            [coverage(n) for n in SIZES],
            level,
            x=Axis("Gaps, n", log=True),
            title="Against n, at the estimated rate",
        ),
    }
    return Section("intervals", results, charts)


def _near_exact(intervals: Mapping[str, Interval], *keys: str) -> bool:
    """Whether each end is within a tenth of the exact interval's width of that one's."""
    exact, others = intervals["exact"], [intervals[key] for key in keys]
    shift = max(max(abs(each.low - exact.low), abs(each.high - exact.high)) for each in others)
    return shift < exact.width / 10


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
