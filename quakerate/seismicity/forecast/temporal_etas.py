"""Temporal ETAS as a forecasting model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import numpy as np

from quakerate.core import Floats
from quakerate.errors import NotEnoughData
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.etas.cascades import Onset, chances_of_any, count_probabilities
from quakerate.seismicity.etas.fitting import EtasFit, fit_etas
from quakerate.seismicity.etas.generic import GenericFit, fit_generic
from quakerate.seismicity.etas.likelihood import Likelihood, log_likelihood
from quakerate.seismicity.etas.model import DecayGrid, Ensemble, Triggers, inherited_intensities
from quakerate.seismicity.etas.simulation import simulate_counts
from quakerate.seismicity.forecast.interface import MOST_PATHS, Prediction, Targets

PARAMETER_DRAWS = 400
# A simulated future is stopped at this many times the usual count, plus the allowance.
RUNAWAY_FACTOR = 10
_RUNAWAY_ALLOWANCE = 2000
# Where a horizon usually holds more events than this, a share of them is simulated and stands for all.
_MOST_USUAL = 2000


class EtasModel:
    def __init__(self, fit: EtasFit | GenericFit, events: Triggers) -> None:
        self.fit, self.events = fit, events
        self.name: Literal["etas", "generic_etas"] = "etas" if isinstance(fit, EtasFit) else "generic_etas"

    def predict(self, targets: Targets, rng: np.random.Generator) -> Prediction:
        """Averaged over draws of the parameters and of b."""
        fit, magnitudes, horizons = self.fit, targets.magnitudes, targets.horizons
        models, b = fit.draw(PARAMETER_DRAWS, rng), fit.magnitudes.draw_b(PARAMETER_DRAWS, rng)
        grid = DecayGrid(fit.end + horizons[-1] - self.events.days[0], float(models.c.min()))
        (amplitudes,) = inherited_intensities(self.events, models, grid, [np.nextafter(fit.end, np.inf)])
        onset = Onset(amplitudes, models, b, fit.magnitudes, grid)

        chances, counts = [], []
        for horizon, drawn in zip(horizons, chances_of_any(onset, magnitudes, horizons), strict=True):
            inherited = float(np.median(amplitudes @ grid.integral(horizon)))
            usual = max(inherited, fit.n_events / fit.end * horizon)
            share = min(_MOST_USUAL / usual, 1)
            most, part = int(RUNAWAY_FACTOR * share * usual) + _RUNAWAY_ALLOWANCE, share * amplitudes
            some = simulate_counts(
                onset._replace(amplitudes=part), magnitudes, horizon, MOST_PATHS, most, rng
            )
            chances.append([drawn.mean(axis=0), *np.quantile(drawn, targets.tails, axis=0)])
            counts.append(some.T / share)
        return Prediction.simulated(chances, counts, targets.level)

    def weekly_probabilities(self, starts: Floats, size: int) -> Iterator[Floats]:
        model, law = Ensemble.only(self.fit.model), self.fit.magnitudes
        grid = DecayGrid(starts[-1] + DAYS_PER_WEEK - self.events.days[0], self.fit.model.c)
        amplitudes = np.vstack(list(inherited_intensities(self.events, model, grid, starts)))
        onset = Onset(amplitudes, model, np.array([law.b.value]), law, grid)
        return count_probabilities(onset, DAYS_PER_WEEK, size)

    def log_likelihood(self, start: float, end: float) -> float:
        model, likelihood = self.fit.model, Likelihood(self.events.until(end), start=start, end=end)
        terms = likelihood.triggering(model.c, model.alpha, model.p)
        return log_likelihood(terms, model.mu, model.k, end - start)[0]


def temporal_model(
    events: Triggers, min_magnitude: float, *, start: float, end: float, fit: EtasFit | None = None
) -> EtasModel:
    """The events' own fit from day `start` to `end`, or the generic one where they give none that dies out.

    `fit` is their own from day 0, if that is at hand.
    """
    if start or not fit:
        fit, sizes = None, events.excess + min_magnitude
        with suppress(NotEnoughData):
            fit = fit_etas(events.days, sizes, min_magnitude=min_magnitude, start=start, end=end)
    if fit and not fit.explosive:
        return EtasModel(fit, events)
    return EtasModel(fit_generic(events, min_magnitude=min_magnitude, start=start, end=end), events)
