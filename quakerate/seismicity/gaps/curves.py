"""What the tests of fit look like: each curve beside what a Poisson process would give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_gaps, check_level
from quakerate.seismicity.times import as_times, counts_in_parts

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
    low, middle, high = -ordered.mean() * np.log1p(-special.betaincinv(ranks + 1, n - ranks, _chances(level)))
    return Curve(middle, ordered[ranks], low, high)


def hazard_curve(gaps: ArrayLike, *, level: float = 0.95) -> Curve:
    """Events per day against days since the last one, with an interval: gaps that end, over time at risk."""
    ordered = np.sort(as_gaps(gaps))
    ordered = ordered[ordered > 0]
    n = ordered.size
    _require(n + 1)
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
    low, _, high = special.gammaincinv(counts[kept], _chances(level)) / at_risk_days[kept]
    middles = ordered[ended - (counts + 1) // 2]
    return Curve(middles[kept], counts[kept] / at_risk_days[kept], low, high)


def dispersion_curve(days: ArrayLike, *, window_days: float, level: float = 0.95) -> Curve:
    """Variance over mean of counts against the days that each count covers, with the Poisson range."""
    times = as_times(days, window_days)
    _require(times.size)
    # The χ² range needs about ten pairs of events to share a part by chance.
    n_parts = np.unique(np.geomspace(4, min(times.size**2 / 20, _MOST_PARTS), 20).round().astype(int))[::-1]
    counts = (counts_in_parts(times, window_days=window_days, n_parts=each) for each in n_parts)
    index = np.array([each.var(ddof=1) / each.mean() for each in counts])
    low, _, high = 2 * special.gammaincinv((n_parts - 1) / 2, _chances(level)) / (n_parts - 1)
    return Curve(window_days / n_parts, index, low, high)


def _chances(level: float) -> Floats:
    check_level(level)
    return np.array([[(1 - level) / 2], [0.5], [(1 + level) / 2]])


def _require(n_events: int) -> None:
    if n_events < MIN_EVENTS:
        raise NotEnoughData(f"at least {MIN_EVENTS} events at different times; this study has {n_events}")
