"""How far the estimators stray, at one n and as n grows. A moment that diverges is `math.inf`."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from quakerate.core import Floats, Gamma
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level, check_positive, check_prior
from quakerate.inference.distributions import chance_between
from quakerate.inference.estimators import Estimator, estimators
from quakerate.inference.simulation import DRAWS, simulate_totals

# The quadrature leaves out where its integrand is below exp(-45) of its peak.
_DEPTH = 45.0


@dataclass(frozen=True)
class Moments:
    bias: float
    variance: float
    mse: float


@dataclass(frozen=True)
class Accuracy:
    exact: Moments
    simulated: Moments
    simulated_bias_error: float  # one Monte Carlo standard error
    estimates: Floats


@dataclass(frozen=True)
class Information:
    """The Fisher information in n gaps, and the simulated score whose variance it is."""

    exact: float
    score_mean: float
    score_variance: float
    cramer_rao_bound: float
    efficiency: float | None  # the bound over the unbiased estimator's variance, where that is finite


def exact_moments(estimator: Estimator, *, rate: float) -> Moments:
    check_positive(rate=rate)
    n, events = estimator.n, estimator.events
    if estimator.prior_days > 0:
        bias, variance = _by_quadrature(n, events, offset=estimator.prior_days * rate)
    else:
        bias = (events - (n - 1)) / (n - 1) if n > 1 else math.inf
        variance = (events / (n - 1)) ** 2 / (n - 2) if n > 2 else math.inf
    return Moments(bias * rate, variance * rate**2, (variance + bias**2) * rate**2)


def _by_quadrature(n: int, events: float, *, offset: float) -> tuple[float, float]:
    """Bias and variance of events / (G + offset) as an estimate of 1, for G ~ Gamma(n, 1).

    The integrand is smooth in log G and decays at both ends, so the trapezoid rule converges fast. A chart
    needs dozens of these, and each is one array operation where `gamma.expect` calls Python at every point.
    """
    depth = _DEPTH / max(n - 2, 1)
    # Up to n = 2 only the offset stops the second moment from growing as G falls.
    start = -depth - math.sqrt(2 * depth) + (min(math.log(offset), 0) if n <= 2 else 0)
    log_ratio = np.arange(start, math.sqrt(2 * _DEPTH / n), 0.25 / math.sqrt(n))
    weights = np.exp(n * (log_ratio - np.expm1(log_ratio)))
    weights /= weights.sum()
    errors = events / (n * np.exp(log_ratio) + offset) - 1
    bias = weights @ errors
    return float(bias), float(weights @ (errors - bias) ** 2)


def accuracy(estimator: Estimator, *, rate: float, total_days: Floats) -> Accuracy:
    """Exact moments beside those over simulated totals, which several estimators can share."""
    estimates = estimator(total_days)
    bias, variance = float(estimates.mean() - rate), float(estimates.var())
    return Accuracy(
        exact_moments(estimator, rate=rate),
        Moments(bias, variance, variance + bias**2),
        math.sqrt(variance / estimates.size),
        estimates,
    )


def compare_estimators(
    *, n: int, rate: float, prior: Gamma, rng: np.random.Generator, draws: int = DRAWS
) -> dict[str, Accuracy]:
    total_days = simulate_totals(n=n, rate=rate, rng=rng, draws=draws)
    return {
        name: accuracy(estimator, rate=rate, total_days=total_days)
        for name, estimator in estimators(n, prior=prior).items()
    }


def bayes_risks(*, n: int, prior: Gamma) -> dict[str, float]:
    """Each estimator's mean squared error, averaged over the prior."""
    check_prior(prior)
    if not prior.is_proper:
        raise NotEnoughData("a proper prior: an improper one has no average to take")
    mean_square = prior.shape * (prior.shape + 1) / prior.rate**2
    risks = {name: exact_moments(found, rate=1).mse * mean_square for name, found in estimators(n).items()}
    # The posterior mean's risk is the expected posterior variance.
    return risks | {"posterior_mean": mean_square / (prior.shape + n + 1)}


def cramer_rao_bound(*, n: int, rate: float) -> float:
    return rate**2 / n


def information(*, n: int, rate: float, rng: np.random.Generator, draws: int = DRAWS) -> Information:
    total_days = simulate_totals(n=n, rate=rate, rng=rng, draws=draws)
    score = n / rate - total_days
    bound = cramer_rao_bound(n=n, rate=rate)
    efficiency = (n - 2) / n if n > 2 else None
    return Information(1 / bound, float(score.mean()), float(score.var()), bound, efficiency)


@dataclass(frozen=True)
class Convergence:
    n: int
    # The chance that the estimate is within the tolerance of the truth.
    chance_close: float
    simulated_chance_close: float
    # Standard deviations of the estimate, as shares of the true rate.
    relative_error: float
    delta_method_relative_error: float
    # The largest difference between the distribution function of `standardized` and the standard normal one.
    distance_from_normal: float
    # Simulated estimates over the true rate.
    ratios: Floats

    @property
    def standardized(self) -> Floats:
        return math.sqrt(self.n) * (self.ratios - 1)


def convergence(
    n: int, *, rng: np.random.Generator, tolerance: float = 0.1, draws: int = DRAWS
) -> Convergence:
    """How the maximum-likelihood estimate settles as n grows. All is relative to the true rate."""
    check_level(tolerance, name="tolerance")
    mle = estimators(n)["mle"]
    ratios = mle(simulate_totals(n=n, rate=1, rng=rng, draws=draws))
    z = np.linspace(max(-4, -0.999 * math.sqrt(n)), 4, 321)
    cumulative = stats.invgamma.cdf(1 + z / math.sqrt(n), n, scale=n)
    return Convergence(
        n=n,
        chance_close=float(chance_between(n / (1 + tolerance), n / (1 - tolerance), shape=n)),
        simulated_chance_close=float(np.mean(np.abs(ratios - 1) <= tolerance)),
        relative_error=math.sqrt(exact_moments(mle, rate=1).variance),
        delta_method_relative_error=1 / math.sqrt(n),
        distance_from_normal=float(np.abs(cumulative - stats.norm.cdf(z)).max()),
        ratios=ratios,
    )
