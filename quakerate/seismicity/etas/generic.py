"""ETAS for events that give it no fit of their own: a usual shape, with μ and k from their posterior.

The prior keeps cascades from growing. Where events show no triggering, k falls to almost nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from quakerate.core import Floats
from quakerate.seismicity.etas.fitting import branching_ratio
from quakerate.seismicity.etas.likelihood import Likelihood
from quakerate.seismicity.etas.model import Ensemble, Parameters, Triggers
from quakerate.seismicity.magnitudes.law import MagnitudeLaw, magnitude_law_or_usual

# The generic sequence of Reasenberg and Jones (1989), with α = 0.91 log 10.
C_DAYS, ALPHA, P = 0.05, 2.1, 1.08
_BRANCHING_RATIOS = ((np.arange(24) + 0.5) / 24) ** 2
_N_RATES = 40


@dataclass(frozen=True, eq=False)
class GenericFit:
    """As `EtasFit`, for a forecast. `model` is the posterior's mean."""

    model: Parameters
    magnitudes: MagnitudeLaw
    n_events: int
    end: float
    # The posterior, on a grid.
    mu: Floats
    k: Floats
    weights: Floats

    def draw(self, size: int, rng: np.random.Generator) -> Ensemble:
        cells = np.searchsorted(self.weights.cumsum(), (np.arange(size) + rng.random()) / size * (1 - 1e-9))
        cells = rng.permutation(cells)
        return Ensemble(self.mu[cells], self.k[cells], *(np.full(size, each) for each in (C_DAYS, ALPHA, P)))


def fit_generic(events: Triggers, *, min_magnitude: float, start: float, end: float) -> GenericFit:
    """To the events from day `start` to `end`. There must be one by then, which may be before `start`."""
    history = events.until(end)
    law = magnitude_law_or_usual(history.excess + min_magnitude, min_magnitude=min_magnitude)
    terms = Likelihood(history, start=start, end=end).triggering(C_DAYS, ALPHA, P)
    triggered, n_events = terms.at_events[0], terms.at_events.shape[1]
    ks = _BRANCHING_RATIOS / branching_ratio(Parameters(0, 1, C_DAYS, ALPHA, P), law)

    rates, logs = [], []
    for k, ratio in zip(ks, _BRANCHING_RATIOS, strict=True):
        # The grid of μ lies about the mode for this k, evenly in its root, as Jeffreys's prior does.
        count = n_events + 0.5
        for _ in range(30):
            count = 0.5 + (1 / (1 + k * triggered * (end - start) / count)).sum()
        roots = np.linspace(max(np.sqrt(count) - 4, 0), np.sqrt(count) + 4, _N_RATES + 1)
        mu = ((roots[1:] + roots[:-1]) / 2) ** 2 / (end - start)
        value = np.array([np.log(each + k * triggered).sum() for each in mu])
        # The branching ratio's prior is Beta(2, 2), on a grid that is even in its root.
        prior = np.log(np.ptp(roots) * ratio**1.5 * (1 - ratio))
        logs.append(value - mu * (end - start) - k * terms.integral[0] + prior)
        rates.append(mu)
    weights, mu, k = softmax(np.ravel(logs)), np.ravel(rates), np.repeat(ks, _N_RATES)
    mean = Parameters(float(weights @ mu), float(weights @ k), C_DAYS, ALPHA, P)
    return GenericFit(mean, law, n_events, end, mu, k, weights)
