"""The space-time forecast for hundreds of past weeks, without simulating each.

A week's count is a Poisson number of roots, each with its cascade. The ledger has the roots' mean, and one
library of simulated cascades gives their sizes. Unlike the forecast itself, this does not learn a running
sequence's productivity: it takes the prior.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.fft import next_fast_len

from quakerate.core import DAYS_PER_YEAR, Floats, Ints
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.forecast.space_time.cascades import UNIFORM, Paths, Roots, grow
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.forecast.space_time.ledger import RECENT_WEEKS, patches
from quakerate.seismicity.forecast.space_time.sources import Broods
from quakerate.seismicity.space_time.fitting import fit_model
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.space_time.pairs import thin
from quakerate.seismicity.space_time.productivity import PRIOR_SHAPE

# A shorter window's fit reaches back into the history.
LEAST_FITTED_DAYS = 5 * DAYS_PER_YEAR
_MOST_CASCADES = 12_000
_PARENTS = 4000
_ROOM = 3000
# Too few cascades are this large to give their law, so they share a power law.
_LARGEST_CASCADES = 10
_TIMED_EVENTS = 1000
_WRAP = 1e-5


def fitted_from(end: float) -> float:
    return min(0.0, end - LEAST_FITTED_DAYS)


class Hindcasts:
    """For the weeks from day `model.end` to `until`. `days` are the events to be foretold."""

    def __init__(self, model: SpaceTimeModel, days: Floats, until: float, rng: np.random.Generator) -> None:
        self.model, self.days, self.forecaster = model, days, Forecaster(model, until)
        self._old, self._recent = (self._library(recent, rng) for recent in (False, True))

    @classmethod
    def refitted(cls, model: SpaceTimeModel, days: Floats, end: float, rng: np.random.Generator) -> Self:
        """With a new fit, from the prior, to the days before `end` alone."""
        threshold, start = model.min_magnitude, fitted_from(end)
        early = fit_model(model.described, model.area, min_magnitude=threshold, start=start, end=end, rng=rng)
        return cls(early, days, model.end, rng)

    @property
    def broods(self) -> Broods:
        return self._old[1]

    def weekly_probabilities(self, starts: Floats, size: int) -> Iterator[Floats]:
        ledger, history = self.forecaster.ledger, self.model.history
        rows = ledger.rows(starts)
        old = ledger.old[rows] * ledger.level[rows]
        old_shape = 1 / (1 / ledger.shape[rows] + 1 / ledger.weekly_shape)
        # The recent events of each patch are taken as one sequence, with a productivity of its own.
        patch = patches(history.longitude, history.latitude)
        week = ledger.row + np.arange(1, RECENT_WEEKS + 1)[:, None]
        keys, cell = np.unique(week * (patch.max() + 1) + patch, return_inverse=True)
        sums, week = np.bincount(cell.ravel(), ledger.recent.ravel()), keys // (patch.max() + 1)
        recent, squares = (np.bincount(week, each, ledger.old.size)[rows] + 1e-30 for each in (sums, sums**2))
        recent_shape = PRIOR_SHAPE * np.maximum(recent**2 / squares, 1)
        old, recent = (each * ledger.share[rows] / self.model.share for each in (old, recent))

        mean = old * self._old[0].mean() + recent * self._recent[0].mean()
        size = next_fast_len(max(size, int(min(4 * mean.max(), 50_000))), real=True)
        damping = _WRAP ** (np.arange(size) / size)
        some_old, some_recent = (
            1 - np.fft.rfft(_law(each[0], size) * damping) for each in (self._old, self._recent)
        )
        for a, s, b, t in zip(old, old_shape, recent, recent_shape, strict=True):
            generating = np.exp(-s * np.log(1 + a / s * some_old) - t * np.log(1 + b / t * some_recent))
            yield np.maximum(np.fft.irfft(generating, size) / damping, 0)

    def log_likelihood(self, start: float, end: float) -> float:
        """Of the fitted model itself. Where events are many, an even sample of them stands for all."""
        model, forecaster, history = self.model, self.forecaster, self.model.history
        kernels, inside, ledger = forecaster.kernels, forecaster.inside, forecaster.ledger
        times = self.days[(start <= self.days) & (self.days <= end)]
        timed = times[:: times.size // _TIMED_EVENTS + 1]
        rates = ledger.old[ledger.rows(timed)] / DAYS_PER_WEEK
        firsts = np.searchsorted(ledger.row, ledger.rows(timed) - RECENT_WEEKS)
        for place, (day, first) in enumerate(zip(timed, firsts, strict=True)):
            near = slice(first, history.count_before(day))
            lag = (day - history.days[near]).astype(np.float32)
            rates[place] += (kernels.take(near).per_day(lag) * inside[:, near]).sum()
        lags = (np.array([[start], [end]]) - history.days).astype(np.float32)
        expected = (kernels.expected(*lags) * inside).sum(dtype=np.float64)
        expected += model.parameters.uniform_per_day * (end - start)
        seen = np.log(model.share * rates).sum() * times.size / max(timed.size, 1)
        return float(seen - model.share * expected)

    def _library(self, recent: bool, rng: np.random.Generator) -> tuple[Ints, Broods]:
        """The counts at the threshold of cascades within a week, from roots like those of the fit's days."""
        model, forecaster, history = self.model, self.forecaster, self.model.history
        n = history.count_before(model.end)
        worth = forecaster.ledger.recent[:, :n].sum(axis=0) if recent else np.ones(n)
        events, weights = thin(worth + 1e-12, _PARENTS, rng)
        born, kernels = history.days[events], forecaster.kernels.take(events)
        if recent:
            eves = DAYS_PER_WEEK * (born // DAYS_PER_WEEK + np.arange(1, RECENT_WEEKS + 1)[:, None])
        else:
            eves = np.full((1, events.size), model.end + DAYS_PER_WEEK * RECENT_WEEKS)
        expected = np.array([kernels.expected(eve - born, eve - born + DAYS_PER_WEEK) for eve in eves])
        cells = expected * weights * forecaster.inside[:, events]
        uniform = 1e-30 if recent else DAYS_PER_WEEK * model.parameters.uniform_per_day
        running = np.append(cells, uniform).cumsum()

        size = min(_MOST_CASCADES, 2000 + 2 * n)
        chosen = np.searchsorted(running, (np.arange(size) + rng.random()) / size * running[-1])
        lone = chosen >= cells.size
        lag, kernel, event = np.unravel_index(np.where(lone, 0, chosen), cells.shape)
        first = eves[lag, event]
        roots = Roots(
            np.arange(size), np.where(lone, UNIFORM, kernel), events[event], first, first + DAYS_PER_WEEK
        )
        paths = Paths(roots.last_day, np.full(size, forecaster.sizes.b), np.full(size, float(_ROOM)))
        grown = grow(model, forecaster.kernels, forecaster.sizes, roots, paths, rng)
        # Descendants that leave the region stand for those that enter it.
        counts = np.bincount(grown.root[grown.magnitudes >= model.min_magnitude], minlength=size)
        return counts, Broods.of(roots, grown, np.inf)


def _law(counts: Ints, size: int) -> Floats:
    """Of a cascade's count. It lacks the chance of `size` or more."""
    ordered = np.sort(counts)
    edge = max(int(ordered[-_LARGEST_CASCADES - 1]), 1)
    law = np.bincount(ordered[ordered <= edge], minlength=size)[:size] / counts.size
    beyond = np.arange(edge + 1, size)
    law[edge + 1 :] = np.mean(ordered > edge) * (edge + 1) / (beyond * (beyond + 1))
    return law
