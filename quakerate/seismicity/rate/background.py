"""How much of the rate at each event is owed to earlier events, where the background itself may change.

ETAS with a constant background explains a lasting rise as aftershocks of aftershocks. So the triggering is
fitted beside a background that is free in each year.
"""

from functools import lru_cache

import numpy as np
from scipy import optimize

from quakerate.core import DAYS_PER_YEAR, Floats, Ints
from quakerate.seismicity.etas.likelihood import Likelihood, Triggering, log_likelihood
from quakerate.seismicity.etas.model import SHAPE_RANGE, Triggers

# Normal priors on (log k, log c, α, p), which let a catalog of twenty events be fitted.
_CENTRE = np.array([np.log(0.01), np.log(0.01), 1.8, 1.1])
_SPREAD = np.array([3.0, 2.0, 0.6, 0.15])
# Added to each year's events, so that no background is zero.
_PRIOR_EVENTS = 0.1
_MOST_STEPS = 25
_BACKGROUND_STEPS = 10


def triggered_rates(history: Triggers, *, window_days: float) -> tuple[Floats, Floats]:
    """Per day: the triggered rate at each event from day 0 on, and the background of each year."""
    likelihood = Likelihood(history, start=0, end=window_days)
    n_years = max(round(window_days / DAYS_PER_YEAR), 1)
    length = window_days / n_years
    year = np.minimum(history.days[likelihood.first :] // length, n_years - 1).astype(np.int64)

    @lru_cache(maxsize=4)
    def fitted(*scaled: float) -> tuple[float, Floats, Floats, Floats, Floats]:
        """Minus the log posterior at the best backgrounds, its two derivatives, and the two rates."""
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
        curvature = hessian[1:, 1:] + (coupling / own) @ coupling.T
        return (
            np.dot(scaled, scaled) / 2 - value,
            scaled - _SPREAD * gradient[1:],
            np.eye(4) - np.outer(_SPREAD, _SPREAD) * curvature,
            triggered,
            mu,
        )

    best = optimize.minimize(
        lambda x: fitted(*x)[0],
        np.zeros(4),
        jac=lambda x: fitted(*x)[1],
        hess=lambda x: fitted(*x)[2],
        method="trust-exact",
        options={"gtol": 0.02 * np.sqrt(year.size), "maxiter": _MOST_STEPS, "max_trust_radius": 2},
    )
    return fitted(*best.x)[3:]


def _backgrounds(triggered: Floats, year: Ints, n_years: int, length: float) -> Floats:
    """Each expects as many events as it is credited with. From above, Newton's method cannot overshoot."""
    mu: Floats = (np.bincount(year, minlength=n_years) + _PRIOR_EVENTS) / length
    for _ in range(_BACKGROUND_STEPS):
        share = mu[year] / (mu[year] + triggered)
        surplus = np.bincount(year, share, n_years) + _PRIOR_EVENTS - mu * length
        mu = mu - surplus / (np.bincount(year, share * (1 - share), n_years) / mu - length)
    return mu
