"""Intervals and tails of the Gamma distribution, on which all inference for an exponential rate rests."""

import math
import sys

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special, stats

from quakerate.core import Floats, Gamma, Interval
from quakerate.inference.checks import check_level

# SciPy's logcdf and logsf underflow to -inf, and a wrong claim about a large catalog lies much further out.
# Below this probability the logarithm comes from a series.
_SMALLEST_TAIL = 1e-280


def normal_critical(level: float) -> float:
    """The z for which ±z holds `level` of the standard normal."""
    check_level(level)
    return float(stats.norm.isf((1 - level) / 2))


def chi_squared(degrees: float) -> Gamma:
    return Gamma(degrees / 2, 0.5)


def equal_tailed(law: Gamma, level: float) -> Interval:
    check_level(level)
    return Interval(*map(float, stats.gamma.interval(level, law.shape, scale=1 / law.rate)))


def chance_between(low: ArrayLike, high: ArrayLike, *, shape: float) -> Floats:
    """P(low ≤ X ≤ high) for X ~ Gamma(shape, 1). An end may be negative or infinite."""
    below, up_to = stats.gamma.cdf(np.array([low, high], dtype=float), shape)
    return np.asarray(up_to - below)


def log_gamma_cdf(x: float, shape: float) -> float:
    """log P(X ≤ x) for X ~ Gamma(shape, 1) and x > 0, finite however far out x lies."""
    tail = float(special.gammainc(shape, x))
    if tail > _SMALLEST_TAIL:
        return math.log(tail)
    series = np.cumprod(x / (shape + _series_steps(shape))).sum()
    return shape * math.log(x) - x - math.lgamma(shape + 1) + math.log1p(series)


def log_gamma_sf(x: float, shape: float) -> float:
    """log P(X > x) for X ~ Gamma(shape, 1), finite however far out x lies."""
    tail = float(special.gammaincc(shape, x))
    if tail > _SMALLEST_TAIL:
        return math.log(tail)
    series = np.cumprod((shape - _series_steps(shape)) / x).sum()
    return (shape - 1) * math.log(x) - x - math.lgamma(shape) + math.log1p(series)


def pvalue_and_log10(log_pvalue: float) -> tuple[float, float]:
    """The p-value stops at the smallest normal float, so it is never 0. Its logarithm goes on."""
    log_pvalue = min(log_pvalue, 0.0)
    return max(math.exp(log_pvalue), sys.float_info.min), log_pvalue / math.log(10)


def _series_steps(shape: float) -> Floats:
    # Over 30 standard deviations out, the terms fall by a factor of exp(-30) in every sqrt(shape) steps.
    return np.arange(1.0, 60 + 2 * math.sqrt(shape))


def excess_over_log(ratio: ArrayLike) -> Floats:
    """u - 1 - log u: the drop of a Gamma log-density, per unit of shape, from its mode to u times that."""
    u = np.asarray(ratio, dtype=float)
    return np.asarray(np.maximum(u - 1 - np.log(u), 0.0))


def ratios_at_excess(excess: float) -> Interval:
    """The two u, one on each side of 1, at which u - 1 - log u equals `excess`."""

    def root(far: float) -> float:
        return math.exp(
            optimize.brentq(lambda v: math.expm1(v) - v - excess, 0, far, xtol=1e-15, maxiter=200)
        )

    return Interval(root(-2 * (excess + 1)), root(math.log(2 * excess + 4)))


def level_set(shape: float, *, peak: float, level: float) -> Interval:
    """The interval that holds `level` of Gamma(shape, 1), with x^peak exp(-x) equal at both ends."""
    check_level(level)

    def ends(log_width: float) -> Interval:
        high = peak / float(special.exprel(-log_width))
        return Interval(high * math.exp(-log_width), high)

    def surplus(log_width: float) -> float:
        found = ends(log_width)
        return float(1 - level - special.gammainc(shape, found.low) - special.gammaincc(shape, found.high))

    return ends(optimize.brentq(surplus, 0, 50 * (1 + 1 / peak), xtol=1e-15, maxiter=200))
