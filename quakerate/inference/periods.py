"""Counts of events in equal periods: the Poisson rate, and the chance that a period has an event."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Gamma, Interval, Ints
from quakerate.errors import InputError
from quakerate.inference.checks import as_counts, as_numbers, check_level, check_positive, check_whole
from quakerate.inference.distributions import equal_tailed

DAYS_PER_WEEK = 7


@dataclass(frozen=True)
class EventChance:
    """The posterior Beta(alpha, beta), with its mean and equal-tailed interval."""

    n_periods: int
    n_with_event: int
    share: float
    alpha: int
    beta: int
    mean: float
    low: float
    high: float


def counts_per_period(days: ArrayLike, *, window_days: float, period_days: float) -> Ints:
    """Events in each whole period from day 0. A last, partial period is left out, with its events."""
    times = as_numbers(days, "days")
    check_positive(window_days=window_days, period_days=period_days)
    if (times < 0).any():
        raise InputError("days must not be negative. Count them from the window's start.")
    # Rounding keeps the last period of a window that was divided into equal parts.
    n_periods = int(round(window_days / period_days, 9))
    period = (times / period_days).astype(np.int64)
    return np.bincount(period[period < n_periods], minlength=n_periods)


def poisson_interval(count: int, *, exposure_days: float, level: float = 0.95) -> Interval:
    """Garwood's (1936) interval for a rate per day. It covers at `level` or more."""
    check_whole(count=count, at_least=0)
    check_positive(exposure_days=exposure_days)
    low = equal_tailed(Gamma(count, exposure_days), level).low if count else 0.0
    return Interval(low, equal_tailed(Gamma(count + 1, exposure_days), level).high)


def event_chance(counts: ArrayLike, *, level: float = 0.95) -> EventChance:
    """The chance that a period has at least one event, from the uniform prior Beta(1, 1)."""
    check_level(level)
    observed = as_counts(counts)
    m, k = observed.size, int(np.count_nonzero(observed))
    alpha, beta = 1 + k, 1 + m - k
    low, high = stats.beta.interval(level, alpha, beta)
    return EventChance(m, k, k / m, alpha, beta, alpha / (alpha + beta), float(low), float(high))
