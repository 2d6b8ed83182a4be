"""Each week forecast on its eve, from the events before it and a frozen fit."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import next_fast_len

from quakerate.core import Floats, Ints
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.etas.cascades import CountDistribution
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.etas.model import DecayGrid, Ensemble, History, inherited_intensities

_NUMBERS_AT_ONCE = 1_000_000
# How far beyond the largest expected first generation the distributions are worked out.
_ROOM = 4
_MOST_ROOM = 50_000


@dataclass(frozen=True, eq=False)
class WeeklyForecasts:
    start_days: Floats
    # Of at least one event.
    chance: Floats
    # The central range of the count. `high` is infinite where a cascade may well run away.
    low: Floats
    high: Floats
    probability_of_range: Floats
    observed: Ints
    probability_of_observed: Floats


def forecast_weeks(
    fit: EtasFit, history: History, *, start: float, observed: Ints, level: float
) -> WeeklyForecasts:
    """One forecast for each `observed` count. Whole distributions reach counts too rare to simulate."""
    starts = start + DAYS_PER_WEEK * np.arange(observed.size, dtype=np.float64)
    grid = DecayGrid(starts[-1] + DAYS_PER_WEEK - history.days[0], fit.model.c)
    amplitudes = np.vstack(list(inherited_intensities(history, Ensemble.only(fit.model), grid, starts)))
    # No event means no new aftershocks, so only the inherited intensity matters for the chance.
    first_generation = amplitudes @ grid.integral(DAYS_PER_WEEK)

    room = min(_ROOM * float(first_generation.max()), _MOST_ROOM)
    size = next_fast_len(int(max(room, 1.2 * observed.max())) + 128, real=True)
    distribution = CountDistribution(fit.model, fit.magnitudes, grid, horizon=DAYS_PER_WEEK, size=size)
    n_parts = min(observed.size, -(-observed.size * size // _NUMBERS_AT_ONCE))
    parts = [
        _summarize(distribution.probabilities(amplitudes[rows]), observed[rows], level)
        for rows in np.array_split(np.arange(observed.size), n_parts)
    ]
    low, high, of_range, of_observed = np.hstack(parts)
    return WeeklyForecasts(starts, -np.expm1(-first_generation), low, high, of_range, observed, of_observed)


def _summarize(probabilities: Floats, observed: Ints, level: float) -> Floats:
    n_weeks, size = probabilities.shape
    weeks, running = np.arange(n_weeks), np.cumsum(probabilities, axis=1)
    low, high = ((running < chance).sum(axis=1) for chance in ((1 - level) / 2, (1 + level) / 2))
    # Column j is the chance of fewer than j events, and the last that of any number.
    fewer = np.hstack([np.zeros((n_weeks, 1)), running, np.ones((n_weeks, 1))])
    inside = fewer[weeks, high + 1] - fewer[weeks, low]
    return np.array([low, np.where(high < size, high, np.inf), inside, probabilities[weeks, observed]])
