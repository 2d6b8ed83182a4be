"""The rate over the whole window, with an interval that allows for clustering.

Yearly counts of earthquakes have a long upper tail. Resampling them fails when the record happens to hold no
great sequence: it is then both low and calm, so the interval is short and misses. The remedy here is Gaffke's
(2005) bound for a mean, which gives random weights to the observed blocks and to an extreme one.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import DAYS_PER_YEAR, Floats, Interval, Ints
from quakerate.inference.checks import require
from quakerate.inference.periods import poisson_interval
from quakerate.seismicity.gaps.exponential_check import MIN_EVENTS, FitCheck, check_exponential
from quakerate.seismicity.times import as_times, spread_times

LONG_RUN_YEARS = 10
SHORT_WINDOW_BLOCKS = 12
MOST_BLOCKS = 100
# A block is a year in a long window, so its parts are months.
PARTS_PER_BLOCK = 12
DRAWS = 20_000
_UNEVEN_BLOCKS_SIZE = 0.025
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
    # Events in the blocks that are added for the lower limit and for the upper limit.
    quiet_block_count: float
    busy_block_count: float
    block_counts: Ints


def window_rate(
    days: ArrayLike,
    *,
    window_days: float,
    rng: np.random.Generator,
    level: float = 0.95,
    resolution_days: float = 0.0,
    assume_clustered: bool = False,
    check: FitCheck | None = None,
) -> WindowRate:
    """N/T, from event times in days since the window's start.

    The interval is never narrower than the exact Poisson one. It is that one where the events pass
    `check_exponential` and the blocks' counts vary no more than by chance, unless `assume_clustered`.
    Pass that result as `check` where it is at hand.
    """
    times = as_times(days, window_days)
    require(times.size, 2, "events")
    poisson = poisson_interval(times.size, exposure_days=window_days, level=level)

    # Ten calendar years can be a day short of ten mean ones.
    years = int((window_days + 1) / DAYS_PER_YEAR)
    long_run = years >= LONG_RUN_YEARS
    n_blocks = min(years, MOST_BLOCKS) if long_run else SHORT_WINDOW_BLOCKS
    block_days = window_days / n_blocks
    passes = False
    if not assume_clustered and times.size >= MIN_EVENTS and times[0] < times[-1]:
        check = check or check_exponential(
            times, window_days=window_days, rng=rng, resolution_days=resolution_days
        )
        passes = not check.exponential_rejected
    # Left as they are, times cut to the day would fill blocks of three days more than blocks of two.
    spread = spread_times(times, resolution_days=resolution_days, rng=rng)
    parts, _ = np.histogram(spread, n_blocks * PARTS_PER_BLOCK, (0, max(window_days, spread[-1])))
    counts = parts.reshape(n_blocks, PARTS_PER_BLOCK).sum(axis=1)
    quiet, busy = _extreme_blocks(parts, counts)

    # A χ² test, easier to fail than the five: slightly uneven blocks spoil the Poisson interval.
    is_poisson = passes and stats.chisquare(counts).pvalue > _UNEVEN_BLOCKS_SIZE
    interval = poisson
    if not is_poisson:
        mean = _mean_count_interval(counts, quiet, busy, level, rng)
        interval = Interval(
            min(mean.low / block_days, poisson.low), max(mean.high / block_days, poisson.high)
        )
    expected = Interval(*map(float, stats.poisson.interval(level, counts.mean())))
    return WindowRate(
        rate=times.size / window_days,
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
        quiet_block_count=quiet,
        busy_block_count=busy,
        block_counts=counts,
    )


def _extreme_blocks(parts: Ints, counts: Ints) -> tuple[float, float]:
    """A year at the pace of the twelve quietest months, and one at the pace of the twelve busiest.

    The pace is a geometric mean, so that a great sequence already in the record is not counted over again.
    """
    logs = np.log1p(np.sort(parts))
    quiet, busy = PARTS_PER_BLOCK * np.expm1([logs[:PARTS_PER_BLOCK].mean(), logs[-PARTS_PER_BLOCK:].mean()])
    return float(quiet), float(max(busy, counts.max()))


def _mean_count_interval(
    counts: Ints, quiet: float, busy: float, level: float, rng: np.random.Generator
) -> Interval:
    def weighted_means(*extra: float) -> Floats:
        blocks = np.append(counts, extra)
        return np.asarray((rng.dirichlet(np.ones(blocks.size), DRAWS) * blocks).sum(axis=1))

    # A quiet block lies close to the mean, so one alone does not offset a freak sequence in the record.
    low = np.quantile(weighted_means(quiet, quiet), (1 - level) / 2)
    high = np.quantile(weighted_means(busy), (1 + level) / 2)
    # At a low level, skewed counts can leave their own mean outside.
    return Interval(float(min(low, counts.mean())), float(max(high, counts.mean())))


def _is_dominated(counts: Ints) -> bool:
    largest, total = int(counts.max()), int(counts.sum())
    # Two of three events often share a block by chance, which makes no sequence.
    chance = counts.size * stats.binom.sf(largest - 1, total, 1 / counts.size)
    return bool(2 * largest > total and chance <= _DOMINATED_SIZE)
