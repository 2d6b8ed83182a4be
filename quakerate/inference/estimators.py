"""Point estimates of the rate of exponential gaps, and why n and S are all that they need."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import JEFFREYS, Floats, Gamma
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_gaps, check_prior, check_whole, count_and_total


@dataclass(frozen=True)
class Estimator:
    """Each estimator here is events / (S + prior_days), for samples of n gaps."""

    n: int
    events: float
    prior_days: float = 0.0

    def __call__(self, total_days: ArrayLike) -> Floats:
        return np.asarray(self.events / (np.asarray(total_days, dtype=float) + self.prior_days))

    def density(self, estimates: Floats, *, rate: float) -> Floats:
        """The sampling density at positive `estimates`, when the true rate is `rate`."""
        total_days = self.events / estimates - self.prior_days
        of_total = stats.gamma.pdf(total_days, self.n, scale=1 / rate)
        return np.asarray(of_total * self.events / estimates**2)


@dataclass(frozen=True)
class Estimates:
    mle: float
    unbiased: float | None  # None: no unbiased estimator exists for a single gap
    posterior_mean: float
    standard_error: float
    posterior: Gamma
    # posterior_mean = prior_weight * prior_mean + data_weight * mle, where the prior has a mean.
    prior_mean: float | None
    prior_weight: float
    data_weight: float


@dataclass(frozen=True)
class GapSummary:
    n_gaps: int
    total_days: float
    n_zero: int
    shortest_days: float
    lower_quartile_days: float
    median_days: float
    mean_days: float
    upper_quartile_days: float
    longest_days: float
    standard_deviation_days: float | None
    variation: float | None  # standard deviation over mean; 1 under the model
    model_median_days: float


def estimators(n: int, *, prior: Gamma = JEFFREYS) -> dict[str, Estimator]:
    """The MLE, the unbiased estimator (from n = 2 on) and the posterior mean."""
    check_whole(n=n)
    check_prior(prior)
    unbiased = {"unbiased": Estimator(n, n - 1)} if n > 1 else {}
    return {"mle": Estimator(n, n), **unbiased, "posterior_mean": Estimator(n, prior.shape + n, prior.rate)}


def posterior(gaps: ArrayLike, *, prior: Gamma = JEFFREYS) -> Gamma:
    check_prior(prior)
    n, total_days = count_and_total(gaps)
    return Gamma(prior.shape + n, prior.rate + total_days)


def estimate_rate(gaps: ArrayLike, *, prior: Gamma = JEFFREYS) -> Estimates:
    n, total_days = count_and_total(gaps)
    value = {name: float(estimator(total_days)) for name, estimator in estimators(n, prior=prior).items()}
    updated = posterior(gaps, prior=prior)
    return Estimates(
        mle=value["mle"],
        unbiased=value.get("unbiased"),
        posterior_mean=value["posterior_mean"],
        standard_error=value["mle"] / n**0.5,
        posterior=updated,
        prior_mean=prior.shape / prior.rate if prior.is_proper else None,
        prior_weight=prior.rate / updated.rate,
        data_weight=total_days / updated.rate,
    )


def summarize_gaps(gaps: ArrayLike) -> GapSummary:
    days = as_gaps(gaps)
    shortest, lower, median, upper, longest = np.quantile(days, [0, 0.25, 0.5, 0.75, 1]).tolist()
    mean = float(days.mean())
    deviation = float(days.std(ddof=1)) if days.size > 1 else None
    return GapSummary(
        n_gaps=days.size,
        total_days=float(days.sum()),
        n_zero=int(np.count_nonzero(days == 0)),
        shortest_days=shortest,
        lower_quartile_days=lower,
        median_days=median,
        mean_days=mean,
        upper_quartile_days=upper,
        longest_days=longest,
        standard_deviation_days=deviation,
        variation=None if deviation is None else deviation / mean,
        model_median_days=mean * float(np.log(2)),
    )


@dataclass(frozen=True)
class Lookalike:
    total_days: float
    mle: float
    log_likelihood: float  # at the estimate from the observed gaps, added up gap by gap with no use of S
    variation: float  # standard deviation over mean
    longest_days: float
    gaps: Floats


def lookalikes(gaps: ArrayLike, *, rng: np.random.Generator) -> dict[str, Lookalike]:
    """The observed gaps, evenly spaced ones, and ones drawn from the model given n and S."""
    observed = as_gaps(gaps)
    if observed.size < 2:
        raise NotEnoughData("at least 3 events: a single gap is its own total")
    mean = float(observed.mean())
    drawn = rng.standard_exponential(observed.size)
    sets = {"observed": observed, "even": np.full(observed.size, mean), "model": drawn * mean / drawn.mean()}
    return {
        name: Lookalike(
            total_days=float(days.sum()),
            mle=float(1 / days.mean()),
            log_likelihood=float(stats.expon.logpdf(days, scale=mean).sum()),
            variation=float(days.std(ddof=1)) / mean,
            longest_days=float(days.max()),
            gaps=days,
        )
        for name, days in sets.items()
    }
