"""Does the latest year differ from the years before? For independent events, such as mainshocks."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from quakerate.core import Floats, Interval
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level, require
from quakerate.inference.distributions import pvalue_and_log10
from quakerate.seismicity.times import as_times

RECENT_DAYS = 365
MIN_YEARS = 3
MIN_EVENTS = 20
TEST_SIZE = 0.05


@dataclass(frozen=True)
class RecentChange:
    verdict: Literal["higher", "lower", "no_change"]
    recent_count: int
    earlier_count: int
    # The recent count that the earlier rate would give.
    expected_count: float
    # Recent rate over earlier rate. An unbounded one is inf.
    ratio: float
    ratio_interval: Interval
    # The interval reaches past twice the earlier rate.
    could_hide_doubling: bool
    pvalue: float
    log10_pvalue: float
    # The recent counts that pass the test, given the total.
    passing_counts: Interval


def recent_change(days: ArrayLike, *, window_days: float, level: float = 0.95) -> RecentChange:
    """The exact conditional test of the last 365 days against the rest, two-sided by doubling the tail.

    At a steady rate, each event falls in the last year with the same known chance, whatever that rate is.
    `level` sets the ratio's interval only: the verdict is always at 5%.
    """
    check_level(level)
    times = long_enough(days, window_days)
    n, recent = times.size, int(np.count_nonzero(times >= window_days - RECENT_DAYS))
    earlier, chance = n - recent, RECENT_DAYS / window_days
    odds = chance / (1 - chance)

    low, high = map(int, stats.binom.interval(1 - TEST_SIZE, n, chance))
    # The tails are summed in logs, since binomtest's p-value underflows to 0.
    log_mass = stats.binom.logpmf(np.arange(n + 1), n, chance)
    log_tail = min(special.logsumexp(log_mass[: recent + 1]), special.logsumexp(log_mass[recent:]))
    pvalue, log10_pvalue = pvalue_and_log10(math.log(2) + float(log_tail))
    shares = stats.binomtest(recent, n).proportion_ci(level)

    def ratio(share: float) -> float:
        return float(share / (1 - share) / odds) if share < 1 else math.inf

    return RecentChange(
        verdict="higher" if recent > high else "lower" if recent < low else "no_change",
        recent_count=recent,
        earlier_count=earlier,
        expected_count=earlier * odds,
        ratio=ratio(recent / n),
        ratio_interval=Interval(ratio(shares.low), ratio(shares.high)),
        could_hide_doubling=ratio(shares.high) > 2,
        pvalue=pvalue,
        log10_pvalue=log10_pvalue,
        passing_counts=Interval(low, high),
    )


def long_enough(days: ArrayLike, window_days: float, noun: str = "mainshocks") -> Floats:
    """The sorted times, where they can show a change of rate."""
    times = as_times(days, window_days)
    if window_days < MIN_YEARS * RECENT_DAYS:
        whole = min(round(window_days), MIN_YEARS * RECENT_DAYS - 1)
        length = f"{whole:,} days" if whole > 1 else "under 2 days"
        raise NotEnoughData(f"a window of at least {MIN_YEARS} years; this study has {length}")
    require(times.size, MIN_EVENTS, noun)
    return times
