"""The uniformly most powerful one-sided tests of a claimed rate."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats
from quakerate.errors import InputError
from quakerate.inference.checks import check_level, check_positive, check_whole, count_and_total
from quakerate.inference.distributions import log_gamma_cdf, log_gamma_sf, pvalue_and_log10

Alternative = Literal["greater", "less"]


@dataclass(frozen=True)
class OneSidedTest:
    statistic: float  # S, in days
    critical_value: float  # "greater" rejects when S is at most this, "less" when it is at least this
    pvalue: float
    log10_pvalue: float
    rejected: bool


def most_powerful_test(
    gaps: ArrayLike, *, null_rate: float, alternative: Alternative = "greater", level: float = 0.95
) -> OneSidedTest:
    """Test the claim against a greater or a lesser rate, with size 1 - level."""
    check_positive(null_rate=null_rate)
    n, total_days = count_and_total(gaps)
    cut_off = _cut_off(n, alternative, level) / null_rate
    if alternative == "greater":
        log_pvalue, rejected = log_gamma_cdf(null_rate * total_days, n), total_days <= cut_off
    else:
        log_pvalue, rejected = log_gamma_sf(null_rate * total_days, n), total_days >= cut_off
    return OneSidedTest(total_days, cut_off, *pvalue_and_log10(log_pvalue), rejected)


def one_sided_power(
    ratios: ArrayLike, *, n: int, alternative: Alternative = "greater", level: float = 0.95
) -> Floats:
    """The chance of rejecting when the true rate is each of `ratios` times the claim."""
    tail = stats.gamma.cdf if alternative == "greater" else stats.gamma.sf
    return np.asarray(tail(_cut_off(n, alternative, level) * np.asarray(ratios, dtype=float), n))


def detectable_ratio(
    *, n: int, alternative: Alternative = "greater", level: float = 0.95, power: float = 0.8
) -> float:
    """The true rate, as a multiple of the claim, at which the test has this power."""
    check_level(power, name="power")
    return _cut_off(n, alternative, 1 - power) / _cut_off(n, alternative, level)


def _cut_off(n: int, alternative: Alternative, level: float) -> float:
    """The critical value of λ0 S, which is Gamma(n, 1) under the claim."""
    check_whole(n=n)
    check_level(level)
    if alternative not in ("greater", "less"):
        raise InputError(f'alternative must be "greater" or "less"; got {alternative!r}.')
    return float(stats.gamma.ppf(1 - level if alternative == "greater" else level, n))
