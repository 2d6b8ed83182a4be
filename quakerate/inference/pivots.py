"""The χ² interval for a variance, the normality that it assumes, and both χ² pivots by simulation."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Floats, Interval
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_numbers, check_level, check_positive, check_whole, require
from quakerate.inference.distributions import chi_squared, equal_tailed
from quakerate.inference.simulation import DRAWS


@dataclass(frozen=True)
class VarianceInterval:
    n_values: int
    mean: float
    variance: float
    low: float
    high: float
    degrees: int
    quantiles: Interval  # of the χ² distribution


@dataclass(frozen=True)
class Normality:
    statistic: float
    pvalue: float
    log10_pvalue: float
    beyond_simulations: bool  # none was as extreme, so the p-value is only an upper bound
    rejected: bool
    normal_scores: Floats
    ordered: Floats


@dataclass(frozen=True)
class Pivot:
    parameter: float
    degrees: int  # of the χ² distribution, and its mean
    mean: float
    share_inside: float  # between the χ² quantiles that hold the level
    values: Floats


def variance_interval(values: ArrayLike, *, level: float = 0.95) -> VarianceInterval:
    """From (m - 1)s²/σ² ~ χ²(m - 1). It needs independent normal values, however many there are."""
    array = _varied(values, at_least=2)
    degrees, variance = array.size - 1, float(array.var(ddof=1))
    quantiles = equal_tailed(chi_squared(degrees), level)
    low, high = degrees * variance / quantiles.high, degrees * variance / quantiles.low
    return VarianceInterval(array.size, float(array.mean()), variance, low, high, degrees, quantiles)


def normality_test(
    values: ArrayLike, *, rng: np.random.Generator, level: float = 0.95, draws: int = DRAWS - 1
) -> Normality:
    """Shapiro and Francia's (1972) test: the squared correlation in a normal quantile plot."""
    check_level(level)
    check_whole(draws=draws)
    ordered = np.sort(_varied(values, at_least=3))
    scores = special.ndtri((np.arange(1, ordered.size + 1) - 3 / 8) / (ordered.size + 1 / 4))

    def straightness(rows: Floats) -> Floats:
        return np.asarray((rows @ scores) ** 2 / (scores @ scores * ordered.size * rows.var(axis=-1)))

    statistic = float(straightness(ordered))
    under_normality = straightness(np.sort(rng.standard_normal((draws, ordered.size))))
    as_extreme = int(np.count_nonzero(under_normality <= statistic))
    pvalue = (1 + as_extreme) / (draws + 1)
    return Normality(
        statistic, pvalue, math.log10(pvalue), as_extreme == 0, pvalue <= 1 - level, scores, ordered
    )


def rate_pivot(
    rate: float, *, n: int, rng: np.random.Generator, level: float = 0.95, draws: int = DRAWS
) -> Pivot:
    """2λS over samples of n gaps. They are drawn one by one, since the law of S is the point to be shown."""
    check_positive(rate=rate)
    check_whole(n=n, draws=draws)
    return _pivot(rate, 2 * rate * rng.exponential(1 / rate, (n, draws)).sum(axis=0), 2 * n, level)


def variance_pivot(
    deviation: float, *, n: int, rng: np.random.Generator, level: float = 0.95, draws: int = DRAWS
) -> Pivot:
    """(n - 1)s²/σ² over normal samples of n values with standard deviation σ."""
    check_positive(deviation=deviation)
    check_whole(n=n, draws=draws, at_least=2)
    variances = rng.normal(0, deviation, (n, draws)).var(axis=0, ddof=1)
    return _pivot(deviation, (n - 1) * variances / deviation**2, n - 1, level)


def _pivot(parameter: float, values: Floats, degrees: int, level: float) -> Pivot:
    central = equal_tailed(chi_squared(degrees), level)
    inside = float(np.mean((central.low <= values) & (values <= central.high)))
    return Pivot(parameter, degrees, float(values.mean()), inside, values)


def _varied(values: ArrayLike, *, at_least: int) -> Floats:
    array = as_numbers(values, "values")
    require(array.size, at_least, "whole periods")
    if array.min() == array.max():
        raise NotEnoughData("counts that are not all the same")
    return array
