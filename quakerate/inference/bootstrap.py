"""Bootstrap intervals for the rate (Efron and Tibshirani, An Introduction to the Bootstrap, 1993)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Floats, Interval, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_gaps, check_whole, count_and_total
from quakerate.inference.distributions import normal_critical
from quakerate.inference.simulation import DRAWS, simulate_totals

FEWEST_RESAMPLES = 1_000
_MOST_GAPS_DRAWN = 200_000_000
# The sums of all pairs from a group of 256 fill a table that 16 random bits index and that stays in cache.
_GROUP_SIZE = 256
_PAIRS_AT_ONCE = 2**15


@dataclass(frozen=True)
class Bootstrap:
    percentile: Interval
    bca: Interval
    n_resamples: int
    # A resample of zero gaps alone has an infinite rate.
    rates: Floats


def parametric_bootstrap(
    gaps: ArrayLike, *, rng: np.random.Generator, level: float = 0.95, n_resamples: int = DRAWS
) -> Bootstrap:
    """New samples from the fitted exponential distribution."""
    n, total_days = count_and_total(gaps)
    totals = simulate_totals(n=n, rate=n / total_days, rng=rng, draws=n_resamples)
    return _summarize(totals, n=n, observed=total_days, skewness=2.0, level=level)


def nonparametric_bootstrap(
    gaps: ArrayLike, *, rng: np.random.Generator, level: float = 0.95, n_resamples: int | None = None
) -> Bootstrap:
    """The gaps themselves, drawn with replacement. It assumes them independent, though not exponential.

    By default 10,000 resamples, falling from 20,000 gaps on to 1,000 at 200,000 gaps.
    """
    days = as_gaps(gaps)
    if days.min() == days.max():
        raise NotEnoughData("gaps of at least two different lengths")
    if n_resamples is None:
        n_resamples = min(max(_MOST_GAPS_DRAWN // days.size, FEWEST_RESAMPLES), DRAWS)
    check_whole(n_resamples=n_resamples)
    scaled = (days - days.mean()) / days.std()
    totals = resampled_totals(days, n_resamples=n_resamples, rng=rng)
    skewness = float(np.mean(scaled * scaled * scaled))
    return _summarize(totals, n=days.size, observed=float(days.sum()), skewness=skewness, level=level)


def resampled_totals(values: Floats, *, n_resamples: int, rng: np.random.Generator) -> Floats:
    """Sums of n draws with replacement from n values, with exactly the distribution of drawing one by one.

    A multinomial shares each resample's draws among groups of values. Within a group they come in pairs.
    That is three times as fast as `scipy.stats.bootstrap` (benchmarks/inference.py).
    """
    full, rest = divmod(values.size, _GROUP_SIZE)
    # Powers of two, so that a group repeats evenly to the full size.
    sizes = np.array([_GROUP_SIZE] * full + [1 << bit for bit in range(rest.bit_length()) if rest >> bit & 1])
    counts = rng.multinomial(values.size, sizes / values.size, size=n_resamples)
    totals = np.zeros(n_resamples)
    for group, group_counts in zip(np.split(values, np.cumsum(sizes)[:-1]), counts.T, strict=True):
        totals += _sums_of_draws(np.tile(group, _GROUP_SIZE // group.size), group_counts, rng)
    return totals


def _sums_of_draws(group: Floats, counts: Ints, rng: np.random.Generator) -> Floats:
    pair_sums = np.add.outer(group, group).ravel()
    # Each resample has one slot beyond its pairs, for the odd draw or else a zero.
    slots = counts // 2 + 1
    odd_draws = group[rng.integers(_GROUP_SIZE, size=counts.size)] * (counts % 2)
    sums = np.empty(counts.size)
    step = _PAIRS_AT_ONCE // int(slots.max())
    for first in range(0, counts.size, step):
        part = slice(first, first + step)
        ends = slots[part].cumsum()
        pairs = rng.integers(2**64, size=ends[-1] // 4 + 1, dtype=np.uint64).view(np.uint16)[: ends[-1]]
        drawn = pair_sums.take(pairs, mode="clip")  # no index is out of range, and "clip" checks fastest
        drawn[ends - 1] = odd_draws[part]
        sums[part] = np.add.reduceat(drawn, ends - slots[part])
    return sums


def _summarize(totals: Floats, *, n: int, observed: float, skewness: float, level: float) -> Bootstrap:
    """Both intervals are found for the total, which is always finite, and turned into rates."""
    z = np.array([-1.0, 1.0]) * normal_critical(level)
    tied = np.abs(totals - observed) <= 1e-12 * observed  # the same gaps, added in another order
    below = np.count_nonzero((totals < observed) & ~tied) + np.count_nonzero(tied) / 2
    bias = special.ndtri((below + 0.5) / (totals.size + 1))
    acceleration = skewness / (6 * math.sqrt(n))
    # Where the divisor would pass 0, the end has reached the most extreme resample.
    adjusted = bias + (bias + z) / np.maximum(1 - acceleration * (bias + z), 1e-9)

    with np.errstate(divide="ignore"):
        high, low, bca_high, bca_low = (n / np.quantile(totals, special.ndtr([*z, *adjusted]))).tolist()
        return Bootstrap(Interval(low, high), Interval(bca_low, bca_high), totals.size, n / totals)
