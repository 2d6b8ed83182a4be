"""Counts in whole periods: conjugate priors, intervals for a proportion and a variance, and pivots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from quakerate.core import Interval
from quakerate.findings.exponential.counts import PROPORTIONS
from quakerate.findings.model import Findings
from quakerate.inference.distributions import chi_squared
from quakerate.inference.periods import EventChance
from quakerate.inference.pivots import Normality, Pivot, VarianceInterval
from quakerate.inference.poisson_gamma import PoissonGamma
from quakerate.inference.proportions import proportion_coverage
from quakerate.report.charts.exponential import DENSITY, POINTS, across, density_band, density_line
from quakerate.report.charts.layers import Axis, Chart, Colour, band, bars, chart, line, points, rule

# Wald's coverage has settled once this many weeks of the rarer kind are expected.
SETTLED_WEEKS = 100
COLOURS = {"wald": Colour.WALD, "wilson": Colour.SCORE, "clopper_pearson": Colour.EXPONENTIAL}


def charts(findings: Findings) -> dict[str, Chart]:
    found, level = findings.counts, findings.study.level
    drawn = {
        "rate_pivot": _pivot(found.pivots["rate"], "2λS", "Exponential samples"),
        "variance_pivot": _pivot(found.pivots["variance"], "(m − 1)s² / σ²", "Normal samples"),
    }
    if isinstance(found.poisson_gamma, PoissonGamma):
        drawn["predictive"] = _predictive(found.poisson_gamma)
    if isinstance(found.event_chance, EventChance):
        drawn["beta"] = _beta(found.event_chance, found.model_chance)
        drawn["proportion"] = _proportion_coverage(found.event_chance, level)
    if isinstance(found.variance, VarianceInterval):
        drawn["chi_squared"] = _tails(found.variance, level)
        if isinstance(found.normality, Normality):
            drawn["normal_plot"] = _normal_plot(found.normality, found.variance, found.variance_period)
    return drawn


def _predictive(found: PoissonGamma) -> Chart:
    prediction = found.prediction
    width = int(prediction.bin_starts[1])
    edges = np.append(prediction.bin_starts, prediction.bin_starts[-1] + width) - 0.5
    centres, expected = edges[:-1] + width / 2, prediction.expected_periods
    return chart(
        bars(edges, prediction.observed_periods, label="Observed"),
        line(centres, expected, colour=Colour.BAYES, thin=True),
        points(centres, expected, colour=Colour.BAYES, label="Negative binomial prediction"),
        x=Axis("Events in a week", whole=True),
        y=Axis("Weeks", zero=True),
        height=220,
    )


def _beta(found: EventChance, model: float) -> Chart:
    width = found.high - found.low
    reach = max(width, 4 * math.sqrt(found.mean * (1 - found.mean) / (found.n_periods + 3)))
    x = np.linspace(max(found.mean - reach, 0), min(found.mean + reach, 1), POINTS)
    inside = np.linspace(found.low, found.high, POINTS // 2)
    density = partial(stats.beta.pdf, a=found.alpha, b=found.beta)
    return chart(
        band(inside, 0, density(inside), colour=Colour.BAYES, label="Credible interval"),
        line(x, density(x), colour=Colour.BAYES, label="Posterior"),
        rule(x=model, colour=Colour.EXPONENTIAL, label="The exponential model"),
        x=Axis("Chance that a week has an event", percent=True, padding=8),
        y=DENSITY,
        height=200,
    )


def _proportion_coverage(found: EventChance, level: float) -> Chart:
    last = max(SETTLED_WEEKS / min(found.mean, 1 - found.mean), found.n_periods)
    trials = np.unique(np.append(np.geomspace(5, last, 200).round().astype(int), found.n_periods))
    coverage = proportion_coverage(trials, chance=found.mean, level=level)
    return chart(
        *(
            line(trials, coverage[key], colour=COLOURS[key], label=name, thin=True)
            for key, name in PROPORTIONS.items()
        ),
        rule(y=level, label="Stated level"),
        rule(x=found.n_periods, colour=Colour.DATA, label="This study", dashed=False),
        x=Axis("Weeks, m", log=True),
        y=Axis("Coverage", percent=True),
    )


def _tails(found: VarianceInterval, level: float) -> Chart:
    law = chi_squared(found.degrees)
    x = across(law, 1 - (1 - level) / 50)
    tails = (Interval(x[0], found.quantiles.low), Interval(found.quantiles.high, x[-1]))
    # With one degree of freedom the density has no peak.
    y = replace(DENSITY, domain=(0, 1)) if found.degrees == 1 else DENSITY
    return chart(
        *(density_band(law, tail, colour=Colour.EXPONENTIAL, label="Tails left out") for tail in tails),
        density_line(law, x, colour=Colour.EXPONENTIAL, label="χ² density"),
        rule(x=[found.quantiles.low, found.quantiles.high]),
        x=Axis("(m − 1)s² / σ²"),
        y=y,
        height=210,
        title=f"The χ²({found.degrees}) distribution",
    )


def _normal_plot(normality: Normality, found: VarianceInterval, unit: str) -> Chart:
    ends = normality.normal_scores[[0, -1]]
    if_normal = found.mean + math.sqrt(found.variance) * ends
    return chart(
        line(ends, if_normal, colour=Colour.GUIDE, label="If normal", dashed=True),
        points(normality.normal_scores, normality.ordered, colour=Colour.DATA, label="Observed counts"),
        x=Axis("Normal quantile", padding=8),
        y=Axis(f"Events in a {unit}"),
        height=210,
        title="Normal quantile plot",
    )


def _pivot(pivots: Sequence[Pivot], quantity: str, title: str) -> Chart:
    law = chi_squared(pivots[0].degrees)
    x = across(law)
    edges = np.linspace(x[0], x[-1], 31)
    layers = [density_line(law, x, colour=Colour.GUIDE, label="χ² density")]
    for pivot, colour in zip(pivots, (Colour.WALD, Colour.SCORE, Colour.UNBIASED), strict=True):
        density = np.histogram(pivot.values, edges)[0] / pivot.values.size / np.diff(edges)
        label = f"λ or σ = {pivot.parameter:g}"
        layers.append(points((edges[:-1] + edges[1:]) / 2, density, colour=colour, label=label, hollow=True))
    return chart(*layers, x=Axis(quantity), y=DENSITY, height=210, title=title)
