"""Poisson counts under a Gamma prior, and the negative binomial counts that the posterior predicts."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import JEFFREYS, Floats, Gamma, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_counts, check_positive, check_prior
from quakerate.inference.distributions import equal_tailed
from quakerate.inference.negative_binomial import NegativeBinomial

# Jeffreys' prior depends on what is observed: for counts it is not the one for gaps.
JEFFREYS_FOR_COUNTS = Gamma(0.5, 0.0)
_MOST_BINS = 24
# Not 1 - level: a 50% range must not fault the model on half of all Poisson counts.
_CHECK_SIZE = 0.05


@dataclass(frozen=True)
class Prediction:
    """The range of counts in one more period, set against the periods observed."""

    low: int
    high: int
    chance_inside: float  # at least the level, since counts are whole
    share_inside: float
    too_many_outside: bool  # by a one-sided binomial test of size 5%
    largest_count: int
    # Bins of counts, each from its start up to the next one's. The last has no end.
    bin_starts: Ints
    observed_periods: Ints
    expected_periods: Floats


@dataclass(frozen=True)
class PoissonGamma:
    n_periods: int
    n_events: int
    exposure_days: float
    prior: Gamma
    posterior: Gamma
    mean: float
    low: float
    high: float
    mean_per_period: float
    prediction: Prediction


def poisson_gamma(
    counts: ArrayLike, *, period_days: float, prior: Gamma = JEFFREYS, level: float = 0.95
) -> PoissonGamma:
    """The posterior of the rate per day. `JEFFREYS` stands for Jeffreys' prior for counts, Gamma(1/2, 0)."""
    check_positive(period_days=period_days)
    check_prior(prior)
    observed = as_counts(counts)
    prior = JEFFREYS_FOR_COUNTS if prior == JEFFREYS else prior
    n_events, exposure_days = int(observed.sum()), observed.size * period_days
    updated = Gamma(prior.shape + n_events, prior.rate + exposure_days)
    if not updated.is_proper:
        raise NotEnoughData("an event in a whole period, or a prior with a shape above 0")
    mean, interval = updated.shape / updated.rate, equal_tailed(updated, level)
    return PoissonGamma(
        n_periods=observed.size,
        n_events=n_events,
        exposure_days=exposure_days,
        prior=prior,
        posterior=updated,
        mean=mean,
        low=interval.low,
        high=interval.high,
        mean_per_period=mean * period_days,
        prediction=_predict(observed, NegativeBinomial(mean * period_days, updated.shape), level),
    )


def _predict(observed: Ints, law: NegativeBinomial, level: float) -> Prediction:
    usual = law.central_range(level)
    predictive = stats.nbinom(*law.parameters)
    chance_inside = float(predictive.cdf(usual.high) - predictive.cdf(usual.low - 1))
    outside = int(np.count_nonzero((observed < usual.low) | (observed > usual.high)))

    top = max(int(predictive.ppf(0.999)), int(np.quantile(observed, 0.97))) + 1
    width = math.ceil(top / _MOST_BINS)
    starts = np.arange(0, top + width, width)
    return Prediction(
        low=int(usual.low),
        high=int(usual.high),
        chance_inside=chance_inside,
        share_inside=1 - outside / observed.size,
        too_many_outside=bool(stats.binom.sf(outside - 1, observed.size, 1 - chance_inside) < _CHECK_SIZE),
        largest_count=int(observed.max()),
        bin_starts=starts,
        observed_periods=np.bincount(np.minimum(observed // width, starts.size - 1), minlength=starts.size),
        expected_periods=observed.size * np.diff(predictive.cdf(starts - 1), append=1.0),
    )
