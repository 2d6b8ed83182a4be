"""The ETAS model (Ogata 1988): λ(t) = μ + Σ k exp(α(m_i - threshold)) (t - t_i + c)^-p over earlier events.

The power law is an integral of exponentials, (t + c)^-p = ∫ s^(p-1) exp(-s(t + c)) ds / Γ(p). On a grid of
decay rates s, the whole past is one running sum per rate, which is what makes every step linear in time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel, gammaln

from quakerate.core import Floats
from quakerate.errors import InputError
from quakerate.inference.checks import as_numbers
from quakerate.seismicity.magnitudes.b_value import TOLERANCE

# The range of log c, α and p over which the grid is accurate and a fit searches.
SHAPE_LOW = np.array([np.log(1e-6), 0.0, 0.3])
SHAPE_HIGH = np.array([np.log(100.0), 6.0, 5.0])
SHAPE_RANGE = SHAPE_LOW, SHAPE_HIGH

_GRID_STEP = 0.5
# Beyond this many decay times an exponential adds nothing.
_SPENT = 30.0
_EVENTS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Triggers:
    """Events at or above a threshold, in order of time. At a tie, the earlier row can trigger the later."""

    days: Floats
    excess: Floats  # magnitude above the threshold

    @classmethod
    def of(cls, days: ArrayLike, magnitudes: ArrayLike, *, min_magnitude: float) -> Self:
        times, sizes = as_numbers(days, "days"), as_numbers(magnitudes, "magnitudes")
        if times.size != sizes.size:
            raise InputError(f"Give one magnitude for each time; got {sizes.size} for {times.size}.")
        kept = np.flatnonzero(sizes >= min_magnitude - TOLERANCE)
        kept = kept[np.argsort(times[kept], kind="stable")]
        return cls(times[kept], sizes[kept] - min_magnitude)

    def until(self, end: float) -> "Triggers":
        kept = self.days <= end
        return Triggers(self.days[kept], self.excess[kept])

    def count_before(self, day: float) -> int:
        return int(np.searchsorted(self.days, day))


@dataclass(frozen=True)
class Parameters:
    """μ is per day and c is in days. k belongs to an event at the threshold."""

    mu: float
    k: float
    c: float
    alpha: float
    p: float


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Several sets of parameters, one per element."""

    mu: Floats
    k: Floats
    c: Floats
    alpha: Floats
    p: Floats

    @classmethod
    def only(cls, model: Parameters) -> Self:
        return cls(*np.array([[model.mu], [model.k], [model.c], [model.alpha], [model.p]]))


def omori_integral(low: ArrayLike, high: ArrayLike, c: ArrayLike, p: ArrayLike) -> Floats:
    """∫ (t + c)^-p dt from `low` to `high`, smooth through p = 1. Arguments broadcast."""
    begin, power = np.add(low, c), np.subtract(1, p)
    log_ratio = np.log1p(np.subtract(high, low) / begin)
    return np.asarray(begin**power * log_ratio * exprel(power * log_ratio))


class DecayGrid:
    """Decay rates that give the power law for lags up to `span` days and any c from `smallest_c` up."""

    def __init__(self, span: float, smallest_c: float) -> None:
        unit = 0.5 / (span + np.exp(SHAPE_HIGH[0]))
        nodes = np.arange(-4, np.log(_SPENT / smallest_c / unit) + _GRID_STEP, _GRID_STEP)
        # Rates too slow to matter within the span are crossed in a few ever longer strides. The first is
        # in effect zero.
        self.log_rates = np.log(unit) + nodes - np.exp(-nodes)
        self.rates: Floats = np.exp(self.log_rates)
        self._log_widths = np.log(_GRID_STEP * (1 + np.exp(-nodes)))

    def count_needed(self, c: float) -> int:
        return int(np.searchsorted(self.rates, _SPENT / c)) + 1

    def weights(self, c: ArrayLike, p: ArrayLike) -> Floats:
        """w such that (t + c)^-p = Σ w exp(-rate t), along the last axis."""
        offset, power = np.asarray(c)[..., None], np.asarray(p)[..., None]
        logs = self._log_widths + power * self.log_rates - offset * self.rates - gammaln(power)
        return np.asarray(np.exp(np.maximum(logs, -600)))

    def decay(self, lag: ArrayLike) -> Floats:
        """exp(-rate lag), with the rates on a new last axis."""
        return faded(np.multiply.outer(lag, -self.rates))

    def integral(self, length: ArrayLike) -> Floats:
        """∫ exp(-rate t) dt from 0 to `length`, with the rates on a new last axis."""
        return np.asarray(np.expm1(np.multiply.outer(length, -self.rates)) / -self.rates)


def faded(exponent: Floats) -> Floats:
    """exp in place, kept clear of subnormal numbers, which are slow."""
    return np.exp(np.maximum(exponent, -200, out=exponent), out=exponent)


def inherited_intensities(
    history: Triggers, models: Ensemble, grid: DecayGrid, origins: ArrayLike
) -> Iterator[Floats]:
    """For each of the rising `origins`, the intensity that lies ahead if nothing more happens.

    It is Σ a exp(-rate (t - origin)), and the amplitudes a come as one row per model. Only events strictly
    before the origin count. The background is part of the first amplitude, whose rate is zero.
    """
    weights = models.k[:, None] * grid.weights(models.c, models.p)
    sums = np.zeros_like(weights)
    done, previous = 0, -np.inf
    for origin in np.asarray(origins, dtype=np.float64):
        sums *= grid.decay(origin - previous)
        known = history.count_before(origin)
        for first in range(done, known, _EVENTS_AT_ONCE):
            rows = slice(first, min(first + _EVENTS_AT_ONCE, known))
            productivity = np.exp(np.outer(models.alpha, history.excess[rows]))
            sums += productivity @ grid.decay(origin - history.days[rows])
        done, previous = known, origin
        amplitudes = weights * sums
        amplitudes[:, 0] += models.mu
        yield amplitudes
