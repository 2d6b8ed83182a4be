"""Counts in whole periods: conjugate priors, intervals for a proportion and a variance, and pivots."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

from quakerate.core import DAYS_PER_YEAR, Interval
from quakerate.findings.unavailable import Unavailable, attempt, needed, optional
from quakerate.inference import pivots as pivotal
from quakerate.inference.intervals import ExactBounds, exact_bounds
from quakerate.inference.periods import DAYS_PER_WEEK, EventChance, counts_per_period, event_chance
from quakerate.inference.poisson_gamma import PoissonGamma, poisson_gamma
from quakerate.inference.proportions import proportion_coverage, proportion_intervals
from quakerate.sample.model import Sample

# With fewer whole years than this, the variance is that of the months.
FEWEST_YEARS = 5
# Checks of an assumption keep this level: at the study's own, they could fail most of the time, or never.
CHECK_LEVEL = 0.95
PIVOT_N = 10
PIVOT_PARAMETERS = (0.01, 1.0, 100.0)
PROPORTIONS = {"wald": "Wald", "wilson": "Wilson", "clopper_pearson": "Clopper-Pearson"}

Side = Literal["below", "inside", "above"]


@dataclass(frozen=True)
class Proportion(Interval):
    name: str
    coverage: float
    is_a_point: bool


@dataclass(frozen=True)
class Counts:
    poisson_gamma: PoissonGamma | Unavailable
    event_chance: EventChance | Unavailable
    # The exponential model's chance of an event in a week, and where it lies beside what the weeks allow.
    model_chance: float
    model_chance_is: Side | None
    proportion: dict[str, Proportion] | Unavailable
    # On the `rate`, and on the `mean_gap_days`.
    bounds: dict[str, ExactBounds] | Unavailable
    variance_period: str
    variance: pivotal.VarianceInterval | Unavailable
    # Where the variance of Poisson counts lies beside the interval.
    poisson_variance_is: Side | None
    normality: pivotal.Normality | Unavailable
    # For the `rate`, and for the `variance`.
    pivots: dict[str, list[pivotal.Pivot]]


def count_by_period(sample: Sample, window_rate: float) -> Counts:
    count, level = partial(counts_per_period, sample.days, window_days=sample.window_days), sample.level
    weekly = count(period_days=DAYS_PER_WEEK)
    chance = attempt(event_chance, weekly, level=level)
    model, model_is = -math.expm1(-DAYS_PER_WEEK * window_rate), None
    if isinstance(chance, EventChance):
        # The credible interval never reaches 0 or 1, and would fault a model that expects every week.
        allowed = proportion_intervals(chance.n_with_event, trials=chance.n_periods, level=CHECK_LEVEL)
        model_is = _side(model, allowed["clopper_pearson"])

    unit, counts = "year", count(period_days=DAYS_PER_YEAR)
    if counts.size < FEWEST_YEARS:
        unit, counts = "month", count(period_days=DAYS_PER_YEAR / 12)
    variance = attempt(pivotal.variance_interval, counts, level=level)
    rate, rng = attempt(exact_bounds, sample.gaps, level=level), sample.rng("pivots")
    return Counts(
        poisson_gamma=attempt(
            poisson_gamma, weekly, period_days=DAYS_PER_WEEK, prior=sample.prior, level=level
        ),
        event_chance=chance,
        model_chance=model,
        model_chance_is=model_is,
        proportion=_proportions(chance, level),
        bounds=rate if isinstance(rate, Unavailable) else {"rate": rate, "mean_gap_days": rate.reciprocal()},
        variance_period=unit,
        variance=variance,
        poisson_variance_is=None if isinstance(variance, Unavailable) else _side(variance.mean, variance),
        normality=attempt(pivotal.normality_test, counts, rng=sample.rng("normality"), level=CHECK_LEVEL),
        pivots={
            name: [pivot(parameter, n=PIVOT_N, rng=rng, level=level) for parameter in PIVOT_PARAMETERS]
            for name, pivot in (("rate", pivotal.rate_pivot), ("variance", pivotal.variance_pivot))
        },
    )


@optional
def _proportions(chance: EventChance | Unavailable, level: float) -> dict[str, Proportion]:
    weeks = needed(chance)
    coverage = proportion_coverage([weeks.n_periods], chance=weeks.mean, level=level)
    return {
        key: Proportion(each.low, each.high, PROPORTIONS[key], coverage[key][0], not each.width)
        for key, each in proportion_intervals(weeks.n_with_event, trials=weeks.n_periods, level=level).items()
    }


def _side(value: float, ends: Interval | pivotal.VarianceInterval) -> Side:
    return "below" if value < ends.low else "above" if value > ends.high else "inside"
