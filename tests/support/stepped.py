"""Catalogs whose network changes, with a known true rate. Shares no code with the product."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from support.clustered import POISSON, YEAR, Clustered
from support.samples import make_sample

THRESHOLD = 3.5


@dataclass(frozen=True)
class Stepped:
    """Each of `eras` is its years, and how far above the threshold half are detected (None: all are)."""

    eras: tuple[tuple[float, float | None], ...]
    yearly: float  # at or above the threshold
    process: Clustered = POISSON
    b: float = 1.0
    blur: float = 0.0  # of the curve of detection; 0 is a sharp cut
    rounding: float = 0.1
    below: float = 0.0  # how far below the threshold the source goes
    hides_aftershocks: bool = False
    # A real change: the last so many years have this many times the events, and the added ones this b.
    surge: tuple[float, float, float] | None = None

    def true_rate(self, magnitude=THRESHOLD):
        return self.yearly / YEAR * 10 ** (-self.b * (magnitude - THRESHOLD))

    def sample(self, seed):
        rng, floor = np.random.default_rng(seed), THRESHOLD - self.below
        lengths, offsets = zip(*self.eras, strict=True)
        years, lowest = sum(lengths), floor - self.rounding / 2
        mu = self.true_rate(floor) * (1 - self.process.branching_ratio)
        process = replace(
            self.process, mu=mu, b_value=self.b, min_magnitude=lowest, magnitude_range=4.5 + self.below
        )
        whole = process.simulate(rng, years=years)
        days, sizes = whole.days, whole.magnitudes
        if self.surge:
            span, factor, b = self.surge
            added = rng.poisson(self.true_rate(floor) * (factor - 1) * span * YEAR)
            days = np.append(days, (years - rng.uniform(0, span, added)) * YEAR)
            sizes = np.append(sizes, lowest + rng.exponential(1 / (b * np.log(10)), added))

        half = np.array([-np.inf if offset is None else THRESHOLD + offset for offset in offsets])
        limit = half[np.searchsorted(np.cumsum(lengths) * YEAR, days)]
        if self.hides_aftershocks:
            for time, size in zip(*(each[sizes > floor + 1.5] for each in (days, sizes)), strict=True):
                later = days > time
                limit[later] = np.maximum(limit[later], size - 4.5 - 0.75 * np.log10(days[later] - time))
        reported = np.round(np.round(sizes / self.rounding) * self.rounding, 2)
        seen = rng.random(days.size) < stats.norm.cdf((reported - limit + 1e-4) / (self.blur + 1e-6))
        return make_sample(days[seen], window_days=years * YEAR, magnitudes=reported[seen], floor=floor)
