"""What a forecast asks and answers, and what the backtest asks of a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import DAYS_PER_YEAR, Floats, Interval
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.magnitudes.law import MagnitudeLaw

HORIZONS = {"day": 1.0, "week": float(DAYS_PER_WEEK), "month": 30.0, "year": DAYS_PER_YEAR}
MOST_PATHS = 8000


@dataclass(frozen=True)
class Count(Interval):
    """The central range of a number of events. An end is infinite where simulated cascades ran away."""

    median: float

    @classmethod
    def of(cls, low: float, median: float, high: float) -> Self:
        return cls(*(float(each) if np.isinf(each) else int(each) for each in (low, high, median)))


@dataclass(frozen=True, eq=False)
class Targets:
    """What to forecast. Magnitudes and horizons rise; the first magnitude is the threshold."""

    magnitudes: Floats
    horizons: Floats
    law: MagnitudeLaw
    level: float

    @property
    def tails(self) -> list[float]:
        return [(1 - self.level) / 2, (1 + self.level) / 2]

    def shares(self, errors: Floats) -> Floats:
        """The share of events that reach each magnitude, in one row per error of b, in standard errors."""
        b = np.maximum(self.law.b.value + self.law.b.standard_error * errors, 0)
        return np.exp(-self.law.rarity(self.magnitudes, b[:, None]))


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each is indexed by horizon, then magnitude. The chance is that of at least one event."""

    chance: Floats
    chance_range: Floats  # low and high on a last axis
    counts: list[list[Count]]
    n_paths: tuple[int, ...]  # the futures simulated for each horizon, if any

    @classmethod
    def of(cls, chances: ArrayLike, counts: list[list[Count]], n_paths: Iterable[int] = ()) -> Self:
        """From each horizon's (chance, low, high). No chance leaves its range, or falls with the horizon."""
        chance, low, high = np.maximum.accumulate(chances).transpose(1, 0, 2)
        ranges = np.dstack([np.minimum(low, chance), np.maximum(high, chance)])
        return cls(chance, ranges, counts, tuple(n_paths))

    @classmethod
    def simulated(cls, chances: ArrayLike, counts: list[Floats], level: float) -> Self:
        """From each horizon's (chance, low, high), and its counts by magnitude and future.

        A count is 0 with the rest of the chance, and otherwise as in the futures, so the two cannot disagree.
        Horizons differ in their futures, whose noise must not make a longer one hold fewer events.
        """
        ordered = np.minimum.accumulate(np.maximum.accumulate(chances), axis=2)
        tails = np.array([1 - level, 1, 1 + level]) / 2

        def quantiles(drawn: Floats, chance: float) -> Floats:
            beyond = (tails - 1 + chance) / max(chance, 1e-300)
            some = np.ceil(drawn[drawn > 0]) if drawn.any() else np.ones(1)
            return np.where(beyond > 0, np.quantile(some, np.clip(beyond, 0, 1), method="inverted_cdf"), 0)

        ends = [list(map(quantiles, *row)) for row in zip(counts, ordered[:, 0], strict=True)]
        rows = np.minimum.accumulate(np.maximum.accumulate(ends), axis=1)
        return cls.of(
            ordered, [[Count.of(*cell) for cell in row] for row in rows], (c.shape[1] for c in counts)
        )


class ForecastModel(Protocol):
    """A model holds its own events and is fitted to those up to some day. The backtest replays the rest."""

    def weekly_probabilities(self, starts: Floats, size: int) -> Iterable[Floats]:
        """Of 0, 1, ... events in each week, from earlier events only. A row has `size` entries or more."""

    def log_likelihood(self, start: float, end: float) -> float:
        """Of the times of the events from `start` to `end`, both included, each given those before it."""


def central_ranges(counts: Floats, tails: list[float]) -> list[Count]:
    """Of simulated counts, with one column per magnitude."""
    ends = np.quantile(counts, [tails[0], 0.5, tails[1]], axis=0, method="inverted_cdf")
    return [Count.of(*each) for each in ends.T]
