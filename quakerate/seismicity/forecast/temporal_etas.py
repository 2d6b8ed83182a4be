"""Temporal ETAS as a forecasting model."""

from collections.abc import Iterator

import numpy as np

from quakerate.core import Floats
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.etas.cascades import Onset, chances_of_any, count_probabilities
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.etas.likelihood import Likelihood, log_likelihood
from quakerate.seismicity.etas.model import DecayGrid, Ensemble, Triggers, inherited_intensities
from quakerate.seismicity.etas.simulation import simulate_counts
from quakerate.seismicity.forecast.interface import MOST_PATHS, Prediction, Targets, central_ranges

PARAMETER_DRAWS = 400
# A simulated future is stopped at this many times the usual count, plus the allowance.
RUNAWAY_FACTOR = 10
_RUNAWAY_ALLOWANCE = 2000


class EtasModel:
    def __init__(self, fit: EtasFit, events: Triggers) -> None:
        self.fit, self.events, self.longest_horizon_days = fit, events, fit.end

    def predict(self, targets: Targets, rng: np.random.Generator) -> Prediction:
        """Averaged over draws of the parameters and of b."""
        fit, magnitudes, horizons = self.fit, targets.magnitudes, targets.horizons
        models, b = fit.draw(PARAMETER_DRAWS, rng), fit.magnitudes.draw_b(PARAMETER_DRAWS, rng)
        grid = DecayGrid(fit.end + horizons[-1] - self.events.days[0], float(models.c.min()))
        (amplitudes,) = inherited_intensities(self.events, models, grid, [np.nextafter(fit.end, np.inf)])
        onset = Onset(amplitudes, models, b, fit.magnitudes, grid)

        chances, ranges, n_paths = [], [], []
        for horizon, drawn in zip(horizons, chances_of_any(onset, magnitudes, horizons), strict=True):
            inherited = float(np.median(amplitudes @ grid.integral(horizon)))
            most = int(RUNAWAY_FACTOR * max(inherited, fit.n_events / fit.end * horizon)) + _RUNAWAY_ALLOWANCE
            counts = simulate_counts(onset, magnitudes, horizon, MOST_PATHS, most, rng)
            chances.append([drawn.mean(axis=0), *np.quantile(drawn, targets.tails, axis=0)])
            ranges.append(central_ranges(counts, targets.tails))
            n_paths.append(len(counts))
        return Prediction.of(chances, ranges, n_paths)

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
