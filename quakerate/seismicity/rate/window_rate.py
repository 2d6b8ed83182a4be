"""The rate over the whole window, with an interval that allows for clustering.

The count's uncertainty has two parts. The slow swings of the blocks' counts show the first, memory over years
included. The second is in `unseen`.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, stats

from quakerate.core import DAYS_PER_YEAR, Floats, Interval, Ints
from quakerate.inference.checks import as_numbers, require
from quakerate.inference.periods import poisson_interval
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.gaps.exponential_check import MIN_EVENTS, FitCheck, check_exponential
from quakerate.seismicity.rate import unseen
from quakerate.seismicity.times import as_times, spread_times

LONG_RUN_YEARS = 10
SHORT_WINDOW_BLOCKS = 12
MOST_BLOCKS = 100
# The slowest cosines, whose sizes give the standard error that many degrees of freedom.
COSINES = 4
# The rest were chosen by simulation. A record runs low more often than high, so the limits reach unequally.
REACH_DOWN = 0.9
REACH_UP = 1.6
# For the upper limit, a block counts up to this multiple of the median: a freak makes no other likelier.
BLOCK_CAP = 1.5
_CAP_EVENTS = 3
# The cosines can all be small by chance. Neighbouring blocks' scatter then stands in for them, magnified.
_SCATTER_REACH = 2.5
# The error for unseen sequences is at least this many events, and at most a share plus a multiple of 1/√N.
_FEWEST_UNSEEN = 9
_MOST_UNSEEN = 0.28, 1.5
# Below this, the five tests often miss clustering that a single close pair gives away.
_FEW_EVENTS = 100
_HINT_SIZE = 0.025
_DOMINATED_SIZE = 0.01


@dataclass(frozen=True)
class WindowRate:
    rate: float
    interval: Interval
    # "poisson" where nothing speaks against that model: `interval` is then the exact one, `poisson`.
    method: Literal["blocks", "poisson"]
    poisson: Interval
    widened: bool  # `interval` is wider than `poisson`
    # Whether the window has enough whole years to speak of more than "this period".
    long_run: bool
    # Whether one block holds over half the events, and more than chance would put there.
    dominated: bool
    largest_block_share: float
    n_blocks: int
    block_days: float
    # The counts that a Poisson process at `rate` gives a block with a chance of at least the level.
    block_poisson_range: Interval
    n_blocks_in_range: int
    # Standard errors as shares of the rate, where the method is "blocks": from the slow swings of the counts,
    # and for sequences greater than any on record.
    swing_error: float | None
    unseen_error: float | None
    block_counts: Ints


def window_rate(
    days: ArrayLike,
    *,
    window_days: float,
    rng: np.random.Generator,
    magnitudes: ArrayLike | None = None,
    level: float = 0.95,
    resolution_days: float = 0.0,
    assume_clustered: bool = False,
    check: FitCheck | None = None,
) -> WindowRate:
    """N/T, from event times in days since the window's start.

    The interval is never narrower than the exact Poisson one. It is that one where the events pass
    `check_exponential` and the blocks' counts vary no more than by chance, unless `assume_clustered`.
    Pass that result as `check` where it is at hand. `magnitudes`, one for each time, tell better than the
    times alone whether sequences greater than any on record must be allowed for.
    """
    times = as_times(days, window_days)
    require(times.size, 2, "events")
    poisson = poisson_interval(times.size, exposure_days=window_days, level=level)

    # Ten calendar years can be a day short of ten mean ones.
    years = int((window_days + 1) / DAYS_PER_YEAR)
    long_run = years >= LONG_RUN_YEARS
    n_blocks = min(years, MOST_BLOCKS) if long_run else SHORT_WINDOW_BLOCKS
    block_days = window_days / n_blocks
    # Left as they are, times cut to the day would fill blocks of three days more than blocks of two.
    spread = spread_times(times, resolution_days=resolution_days, rng=rng)
    counts, _ = np.histogram(spread, n_blocks, (0, max(window_days, spread[-1])))

    is_poisson = False
    testable = not assume_clustered and times.size >= MIN_EVENTS and times[0] < times[-1]
    if testable and not _hints_at_clustering(spread, counts, window_days):
        check = check or check_exponential(
            times, window_days=window_days, rng=rng, resolution_days=resolution_days
        )
        is_poisson = not check.exponential_rejected
    rate, interval, swing, beyond = times.size / window_days, poisson, None, None
    if not is_poisson:
        if magnitudes is None:
            beyond = unseen.from_bursts(spread, window_days=window_days)
        else:
            sizes = as_numbers(magnitudes, "magnitudes")
            events = replace(Triggers.of(days, sizes, min_magnitude=sizes.min(initial=np.inf)), days=spread)
            beyond = unseen.from_magnitudes(events, window_days=max(window_days, spread[-1]))
        most = _MOST_UNSEEN[0] + _MOST_UNSEEN[1] / math.sqrt(times.size)
        beyond = min(max(beyond, _FEWEST_UNSEEN / times.size), most)
        swing = _swing(counts) / times.size
        low, high = _limits(counts, swing, beyond, poisson.high / rate - 1, level)
        interval = Interval(min(rate * low, poisson.low), max(rate * high, poisson.high))
    expected = Interval(*map(float, stats.poisson.interval(level, counts.mean())))
    return WindowRate(
        rate=rate,
        interval=interval,
        method="poisson" if is_poisson else "blocks",
        poisson=poisson,
        widened=interval != poisson,
        long_run=long_run,
        dominated=_is_dominated(counts),
        largest_block_share=float(counts.max() / times.size),
        n_blocks=n_blocks,
        block_days=block_days,
        block_poisson_range=expected,
        n_blocks_in_range=sum(count in expected for count in counts),
        swing_error=swing,
        unseen_error=beyond,
        block_counts=counts,
    )


def _hints_at_clustering(times: Floats, counts: Ints, window_days: float) -> bool:
    """Easier to fail than the five tests: uneven blocks, or one close pair, spoil the Poisson interval."""
    if stats.chisquare(counts).pvalue <= _HINT_SIZE:
        return True
    shortest = np.diff(times).min() / window_days
    # That the shortest gap between uniform times is no longer than this.
    pair_chance = 1 - max(1 - (times.size - 1) * shortest, 0) ** times.size
    return bool(times.size < _FEW_EVENTS and pair_chance <= _HINT_SIZE)


def _swing(counts: Ints | Floats) -> float:
    """The standard error of the counts' sum, from their slowest cosines."""
    return math.sqrt(counts.size * np.mean(fft.dct(counts, norm="ortho")[1 : COSINES + 1] ** 2))


def _limits(
    counts: Ints, swing: float, beyond: float, poisson_up: float, level: float
) -> tuple[float, float]:
    """As multiples of the estimate."""
    z, t = float(stats.norm.isf((1 - level) / 2)), float(stats.t.isf((1 - level) / 2, COSINES))
    total, capped = counts.sum(), np.minimum(counts, BLOCK_CAP * np.median(counts) + _CAP_EVENTS)
    scatter = math.sqrt(max(counts.size * capped.var(ddof=1) - total, 0))
    down = REACH_DOWN * t * swing
    up = max(REACH_UP * t * _swing(capped), _SCATTER_REACH * z * scatter) / total
    # Two terms of exp(up) - 1, which stay finite at any level.
    return math.exp(-down), 1 + max(math.hypot(max(up + up**2 / 2, poisson_up), z * beyond), down)


def _is_dominated(counts: Ints) -> bool:
    largest, total = int(counts.max()), int(counts.sum())
    # Two of three events often share a block by chance, which makes no sequence.
    chance = counts.size * stats.binom.sf(largest - 1, total, 1 / counts.size)
    return bool(2 * largest > total and chance <= _DOMINATED_SIZE)
