"""What the tests of fit look like: each curve beside what a Poisson process would give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from quakerate.core import Floats, Ints
from quakerate.inference.checks import as_gaps, check_level, require
from quakerate.seismicity.times import as_times

MIN_EVENTS = 20
_QUANTILES_DRAWN = 120
_HAZARD_BINS = 20
_MOST_PARTS = 20_000


@dataclass(frozen=True)
class Curve:
    """`low` and `high` hold at each point by itself, not for the whole curve at once."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats


def _spaced_ranks(n: int, count: int) -> Ints:
    """Up to `count` of the ranks 0 to n - 1, evenly spaced in log odds so that both tails show."""
    if n <= count:
        return np.arange(n)
    reach = np.log(2 * n - 1)
    return np.unique((n * special.expit(np.linspace(-reach, reach, count))).astype(np.int64))


def quantile_curve(gaps: ArrayLike, *, level: float = 0.95) -> Curve:
    """Ordered gaps against the fitted exponential's, in days, with the model's range for each."""
    ordered = np.sort(as_gaps(gaps))
    n = ordered.size
    ranks = _spaced_ranks(n, _QUANTILES_DRAWN)
    low, middle, high = -ordered.mean() * np.log1p(-stats.beta.ppf(_chances(level), ranks + 1, n - ranks))
    return Curve(middle, ordered[ranks], low, high)


def hazard_curve(gaps: ArrayLike, *, level: float = 0.95) -> Curve:
    """Events per day against days since the last one, with an interval: gaps that end, over time at risk."""
    ordered = np.sort(as_gaps(gaps))
    ordered = ordered[ordered > 0]
    n = ordered.size
    require(n + 1, MIN_EVENTS, "events at different times")
    # Bins are about even on a log axis. Each ends at an observed gap and holds at least five.
    ends = (
        np.searchsorted(ordered, np.geomspace(ordered[4], ordered[-1], _HAZARD_BINS), side="right") // 5 * 5
    )
    edges = np.unique(ordered[np.append(ends[(ends > 0) & (ends <= n - 5)], n) - 1])
    ended = np.searchsorted(ordered, edges, side="right")
    totals = np.cumsum(ordered)[ended - 1]
    counts, at_risk_days = np.diff(ended, prepend=0), np.diff(totals + (n - ended) * edges, prepend=0)
    # Gaps that differ only by rounding error leave no time at risk between them.
    kept = at_risk_days > 1e-9 * totals
    low, _, high = stats.gamma.ppf(_chances(level), counts[kept]) / at_risk_days[kept]
    middles = ordered[ended - (counts + 1) // 2]
    return Curve(middles[kept], counts[kept] / at_risk_days[kept], low, high)


def dispersion_curve(days: ArrayLike, *, window_days: float, level: float = 0.95) -> Curve:
    """Variance over mean of counts against the days that each count covers, with the Poisson range."""
    times = as_times(days, window_days)
    require(times.size, MIN_EVENTS, "events at different times")
    # The χ² range needs about ten pairs of events to share a part by chance.
    n_parts = np.unique(np.geomspace(4, min(times.size**2 / 20, _MOST_PARTS), 20).round().astype(int))[::-1]
    counts = (np.histogram(times, each, (0, window_days))[0] for each in n_parts)
    index = np.array([each.var(ddof=1) / each.mean() for each in counts])
    low, _, high = stats.chi2.ppf(_chances(level), n_parts - 1) / (n_parts - 1)
    return Curve(window_days / n_parts, index, low, high)


def _chances(level: float) -> Floats:
    check_level(level)
    return np.array([[(1 - level) / 2], [0.5], [(1 + level) / 2]])
