"""Are the events a steady Poisson process, whose gaps are independent and exponential?

Given their number, the times of such a process are uniform on the window whatever the rate. So each
statistic's null distribution can be simulated without knowing the rate, and allows for its being estimated.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats, Ints
from quakerate.inference.checks import as_gaps, require
from quakerate.seismicity.times import HALF_SECOND_DAYS, as_times, lift_zeros, spread_times

MIN_EVENTS = 5
# Five tests at 1% each: by Bonferroni's inequality the verdict is wrong on at most 5% of Poisson catalogs.
TEST_SIZE = 0.01
SIMULATIONS = 1999
# Longer catalogs are compared with simulations of this size, through statistics scaled to be free of n.
LARGEST_SIMULATED = 100
_MOST_PARTS = 50
_LOW_POWER_BELOW = 30
RUN_OF_GAPS = 20
BURST_SHARE_OF_WINDOW = 0.1
_NORMAL_99 = 2.326

Departure = Literal["clustered", "regular", "trend"]


@dataclass(frozen=True)
class FitTest:
    """Where `beyond_simulations`, no simulation was as extreme, and `pvalue` is only an upper bound."""

    statistic: float
    pvalue: float
    beyond_simulations: bool
    rejected: bool


@dataclass(frozen=True)
class FitCheck:
    exponential_rejected: bool
    # How the model fails, or None where it is not rejected.
    departure: Departure | None
    # So few events that a pass says little.
    low_power: bool
    n_events: int
    coefficient_of_variation: float
    ks: FitTest
    anderson_darling: FitTest
    # Variance over mean of the counts in equal parts of the window, each `dispersion_part_days` long.
    dispersion: FitTest
    dispersion_part_days: float
    # Rank correlation of each gap with the next.
    serial: FitTest
    # Kolmogorov-Smirnov distance of the times from an even spread over the window.
    uniformity: FitTest
    resolution_days: float


def check_exponential(
    days: ArrayLike, *, window_days: float, rng: np.random.Generator, resolution_days: float = 0.0
) -> FitCheck:
    """Five tests and one verdict, from event times in days since the window's start.

    Give `resolution_days` where times are cut to the minute or the day: the ties would pass for clustering.
    """
    recorded = as_times(days, window_days)
    require(recorded.size, MIN_EVENTS, "events")
    as_gaps(np.diff(recorded))
    times = spread_times(recorded, resolution_days=resolution_days, rng=rng)
    gaps = np.diff(times)

    # A window that runs from a file's first row to its last has an event at each end by construction.
    starts_on_event = recorded[0] == 0
    ends_on_event = window_days - recorded[-1] < HALF_SECOND_DAYS
    start = times[0] if starts_on_event else 0.0
    end = times[-1] if ends_on_event else max(window_days, times[-1])
    positions = (times[int(starts_on_event) : times.size - int(ends_on_event)] - start) / (end - start)
    n_parts = min(round(math.sqrt(times.size)), _MOST_PARTS)

    ks, anderson_darling = _test_shape(gaps, rng)
    dispersion = _test_dispersion(np.histogram(positions, n_parts, (0, 1))[0], rng)
    serial = _test_serial(gaps, rng)
    uniformity = _test_uniformity(positions, rng)
    rejected = any(test.rejected for test in (ks, anderson_darling, dispersion, serial, uniformity))
    return FitCheck(
        exponential_rejected=rejected,
        departure=_departure(gaps, positions, dispersion, serial, uniformity) if rejected else None,
        low_power=times.size < _LOW_POWER_BELOW,
        n_events=times.size,
        coefficient_of_variation=float(gaps.std(ddof=1) / gaps.mean()),
        ks=ks,
        anderson_darling=anderson_darling,
        dispersion=dispersion,
        dispersion_part_days=float(end - start) / n_parts,
        serial=serial,
        uniformity=uniformity,
        resolution_days=resolution_days,
    )


def _test_shape(gaps: Floats, rng: np.random.Generator) -> tuple[FitTest, FitTest]:
    """Kolmogorov-Smirnov and Anderson-Darling, scaled for an estimated rate as in Stephens (1974)."""
    n, m = gaps.size, min(gaps.size, LARGEST_SIMULATED)
    observed = np.sort(gaps) / gaps.mean()
    simulated = np.sort(rng.standard_exponential((SIMULATIONS, m)))
    simulated /= simulated.mean(axis=1, keepdims=True)

    def scaled(distance: Floats, size: int) -> Floats:
        return (distance - 0.2 / size) * (math.sqrt(size) + 0.26 + 0.5 / math.sqrt(size))

    distance = _distance_from_uniform(-np.expm1(-observed))
    null_distances = _distance_from_uniform(-np.expm1(-simulated))
    squared = _anderson_darling(np.sort(lift_zeros(gaps)) / gaps.mean())
    return (
        _compare(distance, scaled(distance, n), scaled(null_distances, m)),
        _compare(squared, squared * (1 + 0.6 / n), _anderson_darling(simulated) * (1 + 0.6 / m)),
    )


def _test_dispersion(counts: Ints, rng: np.random.Generator) -> FitTest:
    simulated = rng.multinomial(counts.sum(), np.full(counts.size, 1 / counts.size), SIMULATIONS)
    # With the total fixed, the sum of squares orders the samples as the index does, and ties are exact.
    index = counts.var(ddof=1) / counts.mean()
    return _compare(index, np.square(counts).sum(), np.square(simulated).sum(axis=1), two_sided=True)


def _test_serial(gaps: Floats, rng: np.random.Generator) -> FitTest:
    n, m = gaps.size, min(gaps.size, LARGEST_SIMULATED)
    # Rounding error must not order gaps that are equal.
    ranks = stats.rankdata(np.round(gaps / gaps.mean(), 9))
    observed = _lag_one_correlation(ranks) if np.ptp(ranks) else np.array(0.0)
    simulated = _lag_one_correlation(rng.permuted(np.tile(np.arange(float(m)), (SIMULATIONS, 1)), axis=1))

    def scaled(correlation: Floats, size: int) -> Floats:
        # Over permutations the mean is -1/n and the variance close to 1/(n + 2).
        return (correlation + 1 / size) * math.sqrt(size + 2)

    return _compare(observed, scaled(observed, n), scaled(simulated, m), two_sided=True)


def _test_uniformity(positions: Floats, rng: np.random.Generator) -> FitTest:
    n, m = positions.size, min(positions.size, LARGEST_SIMULATED)

    def scaled(distance: Floats, size: int) -> Floats:
        return distance * (math.sqrt(size) + 0.12 + 0.11 / math.sqrt(size))

    distance = _distance_from_uniform(positions)
    simulated = _distance_from_uniform(np.sort(rng.random((SIMULATIONS, m))))
    return _compare(distance, scaled(distance, n), scaled(simulated, m))


def _compare(
    statistic: Floats, observed: Floats, simulated: Floats | Ints, *, two_sided: bool = False
) -> FitTest:
    """The Monte Carlo p-value, which counts the data as one more simulation."""
    as_extreme = int(np.count_nonzero(simulated >= observed))
    if two_sided:
        as_extreme = min(as_extreme, int(np.count_nonzero(simulated <= observed)))
    pvalue = min(1.0, (2 if two_sided else 1) * (as_extreme + 1) / (SIMULATIONS + 1))
    return FitTest(float(statistic), pvalue, as_extreme == 0, pvalue <= TEST_SIZE)


def _distance_from_uniform(ordered: Floats) -> Floats:
    """Kolmogorov's D of each row. `ks_1samp` would also work out a p-value for every simulation."""
    n = ordered.shape[-1]
    return np.asarray(np.abs(ordered - (np.arange(n) + 0.5) / n).max(axis=-1) + 0.5 / n)


def _anderson_darling(ordered: Floats) -> Floats:
    """A² against the standard exponential, whose log survival function is -x."""
    n = ordered.shape[-1]
    weights = (2 * np.arange(n) + 1) / n
    return np.asarray(((ordered[..., ::-1] - np.log(-np.expm1(-ordered))) * weights).sum(axis=-1) - n)


def _lag_one_correlation(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray((centred[..., 1:] * centred[..., :-1]).sum(axis=-1) / np.square(centred).sum(axis=-1))


def _departure(
    gaps: Floats, positions: Floats, dispersion: FitTest, serial: FitTest, uniformity: FitTest
) -> Departure:
    """A drifting rate leaves neighbouring gaps exponential. Clustering and regularity do not."""
    unevenness = _local_unevenness(gaps)
    half = positions.size // 2
    # Inside one great sequence the rate fades smoothly, but no trend packs events so tightly.
    one_burst = (positions[half:] - positions[:-half]).min() < BURST_SHARE_OF_WINDOW
    if unevenness > _NORMAL_99 or (one_burst and uniformity.rejected):
        return "clustered"
    # Counts that scatter more than chance allows are not even, however even the gaps within each stretch.
    scattered = dispersion.rejected and dispersion.statistic > 1
    if unevenness < -_NORMAL_99 and gaps.std() < gaps.mean() and not scattered:
        return "regular"
    if uniformity.rejected or (scattered and unevenness < -_NORMAL_99):
        return "trend"
    if dispersion.rejected:
        return "clustered" if dispersion.statistic > 1 else "regular"
    if serial.rejected:
        return "clustered" if serial.statistic > 0 else "regular"
    return "clustered" if unevenness > 0 else "regular"


def _local_unevenness(gaps: Floats) -> float:
    """Gini's index within runs of consecutive gaps, as a z-score.

    For m exponential gaps it is the mean of m - 1 uniforms (Gail and Gastwirth 1978).
    """
    m = min(gaps.size, RUN_OF_GAPS)
    runs = np.sort(lift_zeros(gaps)[: gaps.size // m * m].reshape(-1, m))
    gini = (runs * (2 * np.arange(m) - m + 1)).sum(axis=1) / ((m - 1) * runs.sum(axis=1))
    return float(gini.mean() - 0.5) * math.sqrt(12 * (m - 1) * gini.size)
