"""Counts in whole periods: conjugate priors, intervals for a proportion and a variance, and pivots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from quakerate.core import DAYS_PER_YEAR, Interval, Ints
from quakerate.inference.distributions import beta_density, chi_squared
from quakerate.inference.intervals import ExactBounds, exact_bounds
from quakerate.inference.periods import DAYS_PER_WEEK, EventChance, counts_per_period, event_chance
from quakerate.inference.pivots import (
    Normality,
    Pivot,
    VarianceInterval,
    normality_test,
    rate_pivot,
    variance_interval,
    variance_pivot,
)
from quakerate.inference.poisson_gamma import PoissonGamma, poisson_gamma
from quakerate.inference.proportions import proportion_coverage, proportion_intervals
from quakerate.inference.simulation import DRAWS
from quakerate.report.charts.exponential import DENSITY, POINTS, across, density_band, density_line
from quakerate.report.charts.layers import Axis, Chart, Colour, band, bars, chart, line, points, rule
from quakerate.sample.model import Sample
from quakerate.seismicity.times import spread_times
from quakerate.tasks.section import Section, Unavailable, attempt, step

# With fewer whole years than this, the variance is that of the months.
FEWEST_YEARS = 5
# Checks of an assumption keep this level: at the study's own, they could fail most of the time, or never.
CHECK_LEVEL = 0.95
PIVOT_N = 10
PIVOT_PARAMETERS = (0.01, 1.0, 100.0)
PROPORTIONS = {
    "wald": ("Wald", Colour.WALD),
    "wilson": ("Wilson", Colour.SCORE),
    "clopper_pearson": ("Clopper-Pearson", Colour.EXPONENTIAL),
}

Part = tuple[dict[str, object], dict[str, Chart]]


@step
def counts_section(sample: Sample) -> Section:
    weekly = counts_per_period(sample.days, window_days=sample.window_days, period_days=DAYS_PER_WEEK)
    parts = (
        _rate(sample, weekly),
        _chance(sample, weekly),
        _bounds(sample),
        _variance(sample),
        _pivots(sample),
    )
    results = {key: value for found, _ in parts for key, value in found.items()}
    return Section(
        "counts", {"counts": results}, {key: value for _, drawn in parts for key, value in drawn.items()}
    )


def _rate(sample: Sample, weekly: Ints) -> Part:
    found = attempt(poisson_gamma, weekly, period_days=DAYS_PER_WEEK, prior=sample.prior, level=sample.level)
    return {"poisson_gamma": found}, {} if isinstance(found, Unavailable) else {
        "predictive": _predictive(found)
    }


def _predictive(found: PoissonGamma) -> Chart:
    prediction = found.prediction
    width = int(prediction.bin_starts[1])
    edges = np.append(prediction.bin_starts, prediction.bin_starts[-1] + width) - 0.5
    centres = edges[:-1] + width / 2
    return chart(
        bars(edges, prediction.observed_periods, label="Observed"),
        line(centres, prediction.expected_periods, colour=Colour.BAYES, thin=True),
        points(
            centres, prediction.expected_periods, colour=Colour.BAYES, label="Negative binomial prediction"
        ),
        x=Axis("Events in a week", whole=True),
        y=Axis("Weeks", zero=True),
        height=220,
    )


def _chance(sample: Sample, weekly: Ints) -> Part:
    found = attempt(event_chance, weekly, level=sample.level)
    if isinstance(found, Unavailable):
        return {"event_chance": found, "proportion": found}, {}
    model = -math.expm1(-DAYS_PER_WEEK * len(sample.events) / sample.window_days)
    intervals = proportion_intervals(found.n_with_event, trials=found.n_periods, level=sample.level)
    coverage = proportion_coverage([found.n_periods], chance=found.mean, level=sample.level)
    # The credible interval never reaches 0 or 1, so it would fault a model that rightly expects every week.
    allowed = proportion_intervals(found.n_with_event, trials=found.n_periods, level=CHECK_LEVEL)
    results: dict[str, object] = {
        "event_chance": found,
        "model_chance": model,
        "model_chance_is": "consistent"
        if model in allowed["clopper_pearson"]
        else "too high"
        if model > found.share
        else "too low",
        "proportion": {
            key: {
                "name": name,
                "low": intervals[key].low,
                "high": intervals[key].high,
                "coverage": coverage[key][0],
            }
            for key, (name, _) in PROPORTIONS.items()
        },
    }
    return results, {
        "beta": _beta(found, model),
        "proportion": _proportion_coverage(found.mean, sample.level),
    }


def _beta(found: EventChance, model: float) -> Chart:
    width = found.high - found.low
    reach = max(width, 4 * math.sqrt(found.mean * (1 - found.mean) / (found.n_periods + 3)))
    x = np.linspace(max(found.mean - reach, 0), min(found.mean + reach, 1), POINTS)
    inside = np.linspace(found.low, found.high, POINTS // 2)
    return chart(
        band(
            inside,
            0,
            beta_density(inside, found.alpha, found.beta),
            colour=Colour.BAYES,
            label="Credible interval",
        ),
        line(x, beta_density(x, found.alpha, found.beta), colour=Colour.BAYES, label="Posterior"),
        rule(x=model, colour=Colour.EXPONENTIAL, label="The exponential model"),
        x=Axis("Chance that a week has an event", percent=True, padding=8),
        y=DENSITY,
        height=200,
    )


def _proportion_coverage(chance: float, level: float) -> Chart:
    trials = np.arange(5, 151)
    coverage = proportion_coverage(trials, chance=chance, level=level)
    return chart(
        *(
            line(trials, coverage[key], colour=colour, label=name, thin=True)
            for key, (name, colour) in PROPORTIONS.items()
        ),
        rule(y=level, label="Stated level"),
        x=Axis("Weeks, m", whole=True),
        y=Axis("Coverage", percent=True),
    )


def _bounds(sample: Sample) -> Part:
    rate = attempt(exact_bounds, sample.gaps, level=sample.level)
    return {
        "bounds": {"rate": rate, "mean_gap_days": rate.reciprocal()}
        if isinstance(rate, ExactBounds)
        else rate
    }, {}


def _variance(sample: Sample) -> Part:
    # Left as they are, times cut to the day would give some months 30 days of events and others 31.
    resolution = sample.catalog.time_resolution_days
    days = spread_times(sample.days, resolution_days=resolution, rng=sample.rng("variance"))
    count = partial(counts_per_period, days, window_days=sample.window_days)
    unit, counts = "year", count(period_days=DAYS_PER_YEAR)
    if counts.size < FEWEST_YEARS:
        unit, counts = "month", count(period_days=DAYS_PER_YEAR / 12)
    found = attempt(variance_interval, counts, level=sample.level)
    normality = attempt(normality_test, counts, rng=sample.rng("normality"), level=CHECK_LEVEL)
    results: dict[str, object] = {"variance_period": unit, "variance": found, "normality": normality}
    charts = {}
    if isinstance(found, VarianceInterval):
        results["variance_is"] = (
            "above" if found.low > found.mean else "below" if found.high < found.mean else "near"
        )
        charts["chi_squared"] = _tails(found, sample.level)
        if isinstance(normality, Normality):
            charts["normal_plot"] = _normal_plot(normality, found, unit)
    return results, charts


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
    return chart(
        line(
            ends,
            found.mean + math.sqrt(found.variance) * ends,
            colour=Colour.GUIDE,
            label="If normal",
            dashed=True,
        ),
        points(normality.normal_scores, normality.ordered, colour=Colour.DATA, label="Observed counts"),
        x=Axis("Normal quantile", padding=8),
        y=Axis(f"Events in a {unit}"),
        height=210,
        title="Normal quantile plot",
    )


def _pivots(sample: Sample) -> Part:
    rng = sample.rng("pivots")
    rate, variance = (
        [pivot(parameter, n=PIVOT_N, rng=rng, level=sample.level) for parameter in PIVOT_PARAMETERS]
        for pivot in (rate_pivot, variance_pivot)
    )
    charts = {
        "rate_pivot": _pivot(rate, "2λS", "Exponential samples"),
        "variance_pivot": _pivot(variance, "(m − 1)s² / σ²", "Normal samples"),
    }
    return {"pivots": {"n": PIVOT_N, "draws": DRAWS, "rate": rate, "variance": variance}}, charts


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
