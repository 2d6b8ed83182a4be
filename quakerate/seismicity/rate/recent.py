"""Does the latest year differ from the years before? For independent events, such as mainshocks."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Floats, Interval
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level
from quakerate.inference.distributions import pvalue_and_log10
from quakerate.inference.proportions import proportion_intervals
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

    k = np.arange(n + 1)
    log_mass = (
        k * math.log(odds) + n * math.log1p(-chance) - math.log(n + 1) - special.betaln(k + 1, n - k + 1)
    )
    log_tails = np.minimum(np.logaddexp.accumulate(log_mass), np.logaddexp.accumulate(log_mass[::-1])[::-1])
    log_pvalues = np.minimum(log_tails + math.log(2), 0)
    passing = np.flatnonzero(log_pvalues > math.log(TEST_SIZE))

    share_interval = proportion_intervals(recent, trials=n, level=level)["clopper_pearson"]
    pvalue, log10_pvalue = pvalue_and_log10(float(log_pvalues[recent]))

    def ratio(share: float) -> float:
        return share / (1 - share) / odds if share < 1 else math.inf

    return RecentChange(
        verdict="higher" if recent > passing[-1] else "lower" if recent < passing[0] else "no_change",
        recent_count=recent,
        earlier_count=earlier,
        expected_count=earlier * odds,
        ratio=ratio(recent / n),
        ratio_interval=Interval(ratio(share_interval.low), ratio(share_interval.high)),
        could_hide_doubling=ratio(share_interval.high) > 2,
        pvalue=pvalue,
        log10_pvalue=log10_pvalue,
        passing_counts=Interval(int(passing[0]), int(passing[-1])),
    )


def long_enough(days: ArrayLike, window_days: float) -> Floats:
    """The sorted times, where they can show a change of rate."""
    times = as_times(days, window_days)
    if window_days < MIN_YEARS * RECENT_DAYS:
        whole = min(round(window_days), MIN_YEARS * RECENT_DAYS - 1)
        length = f"{whole:,} days" if whole > 1 else "under 2 days"
        raise NotEnoughData(f"a window of at least {MIN_YEARS} years; this study has {length}")
    if times.size < MIN_EVENTS:
        raise NotEnoughData(f"at least {MIN_EVENTS} mainshocks; this study has {times.size}")
    return times
