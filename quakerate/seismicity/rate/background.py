"""How much of the rate at each event is owed to earlier events, where the background itself may change.

ETAS with a constant background explains a lasting rise as aftershocks of aftershocks. So the triggering is
fitted beside a background that is free in each year.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import optimize

from quakerate.core import DAYS_PER_YEAR, Floats, Ints
from quakerate.seismicity.etas.likelihood import Likelihood, Triggering, log_likelihood
from quakerate.seismicity.etas.model import SHAPE_RANGE, Parameters, Triggers, omori_integral

# Normal priors on (log k, log c, α, p), which let a catalog of twenty events be fitted.
_CENTRE = np.array([np.log(0.01), np.log(0.01), 1.8, 1.1])
_SPREAD = np.array([3.0, 2.0, 0.6, 0.15])
# Added to each year's events, so that no background is zero.
_PRIOR_EVENTS = 0.1
# The record's first days, whose pace stands for that of the time before it.
_EARLY_DAYS = 5 * DAYS_PER_YEAR
_MOST_STEPS = 25
_BACKGROUND_STEPS = 10


@dataclass(frozen=True, eq=False)
class Triggered:
    """Rates are per day."""

    # At each event from day 0 on.
    rates: Floats
    yearly_background: Floats
    # Its `mu` is the mean of the years.
    model: Parameters


def fit_triggering(history: Triggers, *, window_days: float) -> Triggered:
    likelihood = Likelihood(history, start=0, end=window_days)
    n_years = max(round(window_days / DAYS_PER_YEAR), 1)
    length = window_days / n_years
    year = np.minimum(history.days[likelihood.first :] // length, n_years - 1).astype(np.int64)

    @lru_cache(maxsize=4)
    def fitted(*scaled: float) -> tuple[float, Floats, Floats, Triggered]:
        """Minus the log posterior at the best backgrounds, its two derivatives, and the fit."""
        log_k, *shape = _CENTRE + _SPREAD * scaled
        log_c, alpha, p = np.clip(shape, *SHAPE_RANGE)
        k, terms = np.exp(log_k), likelihood.triggering(np.exp(log_c), alpha, p)
        triggered = k * terms.at_events[0]
        mu = _backgrounds(triggered, year, n_years, length)
        # In units of each event's own background, the likelihood is that of a constant one.
        value, gradient, hessian = log_likelihood(
            Triggering(terms.at_events / mu[year], terms.integral), 1.0, k, 0.0
        )
        value += np.log(mu)[year].sum() + (_PRIOR_EVENTS * np.log(mu) - mu * length).sum()
        # The backgrounds follow the other parameters, which leaves the Schur complement.
        weight = (mu[year] + triggered) ** -2
        coupling = np.array([np.bincount(year, k * row * weight, n_years) for row in terms.at_events[:4]])
        own = np.bincount(year, weight, n_years) + _PRIOR_EVENTS / mu**2
        profile = hessian[1:, 1:] + (coupling / own) @ coupling.T
        return (
            np.dot(scaled, scaled) / 2 - value,
            scaled - _SPREAD * gradient[1:],
            np.eye(4) - np.outer(_SPREAD, _SPREAD) * profile,
            Triggered(triggered, mu, Parameters(mu.mean(), k, np.exp(log_c), alpha, p)),
        )

    def cost(scaled: Floats) -> tuple[float, Floats]:
        return fitted(*scaled)[:2]

    def curvature(scaled: Floats) -> Floats:
        return fitted(*scaled)[2]

    best = optimize.minimize(
        cost,
        np.zeros(4),
        jac=True,
        hess=curvature,
        method="trust-exact",
        tol=0.02 * math.sqrt(year.size),
        options={"maxiter": _MOST_STEPS, "max_trust_radius": 2.0},
    )
    return fitted(*best.x)[3]


def from_before_the_record(history: Triggers, model: Parameters, *, window_days: float) -> Floats:
    """The rate that unrecorded earlier events trigger at each event from day 0 on.

    Without it, slowly fading aftershocks pile up as the record grows, and the background seems to fall. With
    it, every event looks equally far back: as far as the record is long.
    """
    first = min(history.days[0], 0)
    span, ages = window_days - first, history.days - first
    early = min(_EARLY_DAYS, span)
    pace = np.exp(model.alpha * history.excess[ages < early]).sum() / early
    # Only the slow tail matters, and an event in the first days must not be put down to a guess.
    lags = np.maximum(ages[history.days >= 0], min(DAYS_PER_YEAR, span))
    return np.asarray(model.k * pace * omori_integral(lags, span, model.c, model.p))


def _backgrounds(triggered: Floats, year: Ints, n_years: int, length: float) -> Floats:
    """Each expects as many events as it is credited with. From above, Newton's method cannot overshoot."""
    mu: Floats = (np.bincount(year, minlength=n_years) + _PRIOR_EVENTS) / length
    for _ in range(_BACKGROUND_STEPS):
        share = mu[year] / (mu[year] + triggered)
        surplus = np.bincount(year, share, n_years) + _PRIOR_EVENTS - mu * length
        mu = mu - surplus / (np.bincount(year, share * (1 - share), n_years) / mu - length)
    return mu
