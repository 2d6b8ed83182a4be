"""The kernels by which an event raises the rate, with their integrals and random draws in closed form."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Bools, Floats, Ints
from quakerate.seismicity.space_time.history import Singles

# Each is the exponential of a linear function of the event's features.
QUANTITIES = ("amplitude", "delay", "decay", "width", "tail")
KERNELS = ("background", "prompt", "near", "lasting")
BACKGROUND = 0

LEAST_DELAY_DAYS = 1e-5
# Keeps the background finite on the catalog's first days.
_LEAST_AGE_DAYS = 1.0
# The background falls as 1/t, which is the limit of no decay.
_NO_DECAY = 1e-6
_LOG_LIMITS = np.array([[-30, -14, -5, -12, -2.5], [12, 12, 1.5, 14, 2]], np.float32)


@dataclass(frozen=True, eq=False)
class Kernels:
    """Every array has one row for each of KERNELS and one column for each event.

    At t days after the event and r km from it, a kernel adds this rate per day and km²:

        amplitude / delay · (1 + t / delay)^(-1 - decay) · tail / (π width) · (1 + r² / width)^(-1 - tail)
    """

    amplitude: Floats
    delay: Floats  # days
    decay: Floats
    width: Floats  # km²
    tail: Floats

    @classmethod
    def of(
        cls, coefficients: Floats | Singles, features: Singles, age: ArrayLike, blur_km2: ArrayLike
    ) -> Self:
        """`coefficients` is indexed by quantity, kernel and feature. `age` is the catalog's, in days."""
        logs = (coefficients.reshape(-1, len(features)) @ features).reshape(*coefficients.shape[:2], -1)
        return cls.from_logs(logs, age, blur_km2)

    @classmethod
    def from_logs(cls, logs: Floats | Singles, age: ArrayLike, blur_km2: ArrayLike) -> Self:
        low, high = _LOG_LIMITS[:, :, None, None]
        amplitude, delay, decay, width, tail = np.exp(np.clip(logs, low, high, out=logs), out=logs)
        delay += LEAST_DELAY_DAYS
        # The density peaks at tail / (π width), so this keeps it below 1 / (π blur).
        width += (1 + tail) * blur_km2
        delay[BACKGROUND], decay[BACKGROUND] = np.add(age, _LEAST_AGE_DAYS), _NO_DECAY
        return cls(amplitude, delay, decay, width, tail)

    @staticmethod
    def unclipped(logs: Singles) -> Bools:
        low, high = _LOG_LIMITS[:, :, None, None]
        return np.asarray((low < logs) & (logs < high))

    def take(self, events: Ints | slice) -> "Kernels":
        return Kernels(*(values[:, events] for values in vars(self).values()))

    def pick(self, kernel: Ints, event: Ints) -> "Kernels":
        """One kernel for each pair of indices, in flat arrays."""
        return Kernels(*(values[kernel, event] for values in vars(self).values()))

    def per_day(self, lag: ArrayLike) -> Floats:
        """The rate over the whole plane, `lag` days after each event."""
        return np.asarray(self.amplitude / self.delay * _falling(lag, self.delay, 1 + self.decay))

    def per_km2(self, km2: ArrayLike) -> Floats:
        """The density of offspring at a squared distance."""
        return np.asarray(self.tail / (np.pi * self.width) * _falling(km2, self.width, 1 + self.tail))

    def density(self, lag: Floats | Singles, km2: Floats | Singles) -> Floats:
        """The product of the two, in half the time."""
        fallen = (1 + self.decay) * np.log(1 + lag / self.delay)
        fallen += (1 + self.tail) * np.log(1 + km2 / self.width)
        # The limit keeps clear of subnormal numbers, which are very slow.
        rates = np.exp(-np.minimum(fallen, 60, out=fallen), out=fallen)
        return np.asarray(rates * (self.amplitude * self.tail / (np.pi * self.delay * self.width)))

    def expected(self, first_lag: ArrayLike, last_lag: ArrayLike) -> Floats:
        """Direct offspring between two lags, on the whole plane. Time before the event counts for nothing."""
        first, last = np.maximum(first_lag, 0), np.maximum(last_lag, 0)
        left = self.amplitude / self.decay * _falling(first, self.delay, self.decay)
        return np.asarray(left * self._spent(first, last))

    def within(self, km2: ArrayLike) -> Floats:
        """The share of offspring within a squared distance."""
        return 1 - _falling(km2, self.width, self.tail)

    def draw_lags(self, first_lag: ArrayLike, last_lag: ArrayLike, rng: np.random.Generator) -> Floats:
        first = np.maximum(first_lag, 0)
        spent = rng.random(self.delay.shape) * self._spent(first, np.asarray(last_lag))
        return np.asarray(first + (first + self.delay) * np.expm1(-np.log1p(-spent) / self.decay))

    def draw_km2(self, rng: np.random.Generator) -> Floats:
        return np.asarray(self.width * np.expm1(rng.standard_exponential(self.width.shape) / self.tail))

    def _spent(self, first: Floats, last: Floats) -> Floats:
        return np.asarray(-np.expm1(-self.decay * np.log1p((last - first) / (first + self.delay))))


def _falling(x: ArrayLike, scale: Floats, power: Floats) -> Floats:
    return np.asarray(np.exp(-power * np.log1p(np.divide(x, scale))))
