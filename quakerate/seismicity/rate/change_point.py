"""One change of a Poisson rate at an unknown time (Raftery and Akman 1986)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Floats, Gamma, Interval
from quakerate.errors import InputError
from quakerate.inference.checks import check_level, check_prior
from quakerate.seismicity.rate.recent import long_enough

STRONG_BAYES_FACTOR = 20
# The posterior jumps at each event and is smooth in between. It is integrated over pieces that end at
# every event and at the edges of this many equal parts of the window.
PARTS = 2000
CHART_BINS = 100


@dataclass(frozen=True)
class RateJump:
    """The likeliest time, its equal-tailed interval, and the posterior mean rates over all times."""

    days: float
    days_interval: Interval
    rate_before: float
    rate_after: float


@dataclass(frozen=True)
class ChangePoint:
    # For one change over none. None under an improper prior.
    log10_bayes_factor: float | None
    # The factor is below 1.
    favours_steady: bool
    # None where the Bayes factor is 20 or less: a posterior has a mode even where nothing changed.
    change: RateJump | None
    # Given that there was a change, its chance of lying in each of 100 equal parts of the window.
    bin_chances: Floats


def change_point(
    days: ArrayLike, *, window_days: float, prior: Gamma | None = None, level: float = 0.95
) -> ChangePoint:
    """The time is uniform on the window. Each rate has `prior`: by default Gamma(1, T/N), worth one event."""
    check_level(level)
    times = long_enough(days, window_days)
    n = times.size
    law = prior or Gamma(1.0, window_days / n)
    check_prior(law)
    if law.shape == 0:
        raise InputError("prior needs a shape above 0, such as 0.5: a stretch may have no events.")

    def log_marginal(count: ArrayLike, exposure: ArrayLike) -> Floats:
        """Without the prior's normalizing constant."""
        shape = np.add(law.shape, count)
        return np.asarray(special.gammaln(shape) - shape * np.log(np.add(law.rate, exposure)))

    def log_likelihood(before: ArrayLike, time: Floats) -> Floats:
        return log_marginal(before, time) + log_marginal(np.subtract(n, before), window_days - time)

    edges = np.union1d(times, np.linspace(0, window_days, PARTS + 1))
    before = np.searchsorted(times, edges[:-1], side="right")[:, None]
    widths = np.diff(edges)[:, None]
    nodes, weights = np.polynomial.legendre.leggauss(3)
    at = edges[:-1, None] + widths * (nodes + 1) / 2
    log_mass = log_likelihood(before, at) + np.log(widths * weights / 2 / window_days)
    log_total = float(special.logsumexp(log_mass))
    mass = np.exp(log_mass - log_total)
    cumulative = np.concatenate([[0], np.cumsum(mass.sum(axis=1))])
    bin_chances = np.diff(np.interp(np.linspace(0, window_days, CHART_BINS + 1), edges, cumulative))

    log10_factor = None
    if law.is_proper:
        constant = law.shape * math.log(law.rate) - math.lgamma(law.shape)
        log10_factor = (constant + log_total - float(log_marginal(n, window_days))) / math.log(10)
        if log10_factor <= math.log10(STRONG_BAYES_FACTOR):
            return ChangePoint(log10_factor, log10_factor < 0, None, bin_chances)

    # Between events the log posterior is convex, so its peak lies just before or just after one.
    candidates = np.unique(times if law.is_proper else edges[1:-1])
    heights = np.maximum(
        log_likelihood(np.searchsorted(times, candidates, side="left"), candidates),
        log_likelihood(np.searchsorted(times, candidates, side="right"), candidates),
    )
    low, high = np.interp([(1 - level) / 2, (1 + level) / 2], cumulative, edges).tolist()
    change = RateJump(
        days=float(candidates[np.argmax(heights)]),
        days_interval=Interval(low, high),
        rate_before=float((mass * (law.shape + before) / (law.rate + at)).sum()),
        rate_after=float((mass * (law.shape + n - before) / (law.rate + window_days - at)).sum()),
    )
    return ChangePoint(log10_factor, favours_steady=False, change=change, bin_chances=bin_chances)
