"""Fitting ETAS by maximum likelihood, and what follows from a fit."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import DAYS_PER_YEAR, Floats
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_positive
from quakerate.seismicity.etas.likelihood import Likelihood
from quakerate.seismicity.etas.model import SHAPE_RANGE, Ensemble, Parameters, Triggers, omori_integral
from quakerate.seismicity.etas.search import Point, maximize
from quakerate.seismicity.magnitudes.law import MagnitudeLaw, fit_magnitude_law

MIN_EVENTS = 50
BRANCHING_DAYS = 10 * DAYS_PER_YEAR
# Log-likelihood above a steady rate that Poisson catalogs seldom reach. Below it, c, α and p fit noise.
LEAST_GAIN = 6.0
# The data fix the number of aftershocks within about this time far better than they fix k.
_WELL_KNOWN_DAYS = 10.0


@dataclass(frozen=True, eq=False)
class EtasFit:
    model: Parameters
    # From the observed information. A parameter at an end of its range is held there and has none.
    standard_errors: dict[str, float | None]
    log_likelihood: float
    poisson_log_likelihood: float
    n_events: int
    n_before_start: int
    triggered_share: float
    # Direct aftershocks of an average event within ten years.
    branching_ratio: float
    explosive: bool
    magnitudes: MagnitudeLaw
    history: Triggers
    end: float
    # Of (μ, log k, log c, α, p).
    covariance: Floats
    # The events that the model expects from the start to each event, and lastly to the end.
    expected_counts: Floats

    def draw(self, size: int, rng: np.random.Generator) -> Ensemble:
        """Parameters from the estimate's normal approximation, within their ranges."""
        model = self.model
        centre = np.array([model.mu, math.log(model.k), math.log(model.c), model.alpha, model.p])
        # Opposite pairs halve the noise in an average over the draws.
        half = rng.multivariate_normal(np.zeros(5), self.covariance, (size + 1) // 2, method="eigh")
        offsets = np.stack([half, -half], axis=1).reshape(-1, 5)[:size]
        shapes = np.clip(centre[2:] + offsets[:, 2:], *SHAPE_RANGE)
        excess, counts = np.unique(np.round(self.history.excess, 1), return_counts=True)

        def log_yield(rows: Floats) -> Floats:
            """Early aftershocks of all the observed events for k = 1, for each row of (log c, α, p)."""
            early = omori_integral(0, _WELL_KNOWN_DAYS, np.exp(rows[:, 0]), rows[:, 2])
            return np.asarray(np.log(early * (np.exp(np.outer(rows[:, 1], excess)) @ counts)))

        # The likelihood's ridge in k is curved, so it is the log of the aftershock count that is normal.
        nudges = 1e-5 * np.eye(3)
        slope = (log_yield(centre[2:] + nudges) - log_yield(centre[2:] - nudges)) / 2e-5
        bend = log_yield(shapes) - log_yield(centre[None, 2:]) - offsets[:, 2:] @ slope
        log_k = np.clip(offsets[:, 1] - bend, -100, 100) + centre[1]
        mu = np.maximum(model.mu + offsets[:, 0], 0)
        return Ensemble(mu, np.exp(log_k), np.exp(shapes[:, 0]), shapes[:, 1], shapes[:, 2])


def fit_etas(
    days: ArrayLike,
    magnitudes: ArrayLike,
    *,
    min_magnitude: float,
    end: float,
    start: float = 0.0,
    background: bool = True,
) -> EtasFit:
    """Fit the events from day `start` to day `end`. Earlier events count as triggers; later ones not at all.

    Without `background`, μ is held at 0, as for a single aftershock sequence. Raises `NotEnoughData` for too
    few events, for events that show no triggering, and where the likelihood has no maximum.
    """
    check_positive(**{"end - start": end - start})
    history = Triggers.of(days, magnitudes, min_magnitude=min_magnitude).until(end)
    first = history.count_before(start)
    n_events = history.days.size - first
    if n_events < MIN_EVENTS:
        raise NotEnoughData(f"at least {MIN_EVENTS} events; this study has {n_events}")
    if history.days[first] == history.days[-1]:
        raise NotEnoughData("events at two or more different times")
    if not background and not first:
        raise NotEnoughData("a background rate, or an event before the start to trigger the first")
    law = fit_magnitude_law(history.excess[first:] + min_magnitude, min_magnitude=min_magnitude)

    likelihood = Likelihood(history, start=start, end=end)
    point, converged = maximize(likelihood, background=background)
    poisson = n_events * (math.log(n_events / (end - start)) - 1)
    if background and point.value - poisson < LEAST_GAIN:
        raise NotEnoughData("signs that events trigger others; here ETAS fits no better than a steady rate")
    covariance = _covariance(point) if converged else None
    if covariance is None:
        tied = (np.diff(history.days) == 0).any()
        cause = "events at the very same time can prevent that" if tied else "these events leave it open"
        raise NotEnoughData(f"a fit that converges on one set of parameters; {cause}")

    model = point.model
    errors = np.sqrt(np.diag(covariance)) * [1, model.k, model.c, 1, 1]
    ratio = branching_ratio(model, law)
    return EtasFit(
        model=model,
        standard_errors={name: float(error) or None for name, error in zip(vars(model), errors, strict=True)},
        log_likelihood=point.value,
        poisson_log_likelihood=poisson,
        n_events=n_events,
        n_before_start=first,
        triggered_share=1 - model.mu * (end - start) / n_events,
        branching_ratio=ratio,
        explosive=ratio >= 1,
        magnitudes=law,
        history=history,
        end=end,
        covariance=covariance,
        expected_counts=likelihood.rescaled(model)[1],
    )


def branching_ratio(model: Parameters, law: MagnitudeLaw) -> float:
    """Over all time and all magnitudes it would be infinite wherever p ≤ 1 or α ≥ b log 10."""
    excess, shares = law.up_to_cap(n_nodes=64)
    within = omori_integral(0, BRANCHING_DAYS, model.c, model.p)
    return float(model.k * (shares @ np.exp(model.alpha * excess)) * within)


def _covariance(point: Point) -> Floats | None:
    """None where the likelihood does not fall away in every free direction."""
    free = np.ix_(point.free, point.free)
    information = -point.hessian[free]
    if np.diag(information).min() <= 0:
        return None
    scale = np.sqrt(np.outer(np.diag(information), np.diag(information)))
    if np.linalg.eigvalsh(information / scale)[0] < 1e-9:
        return None
    covariance = np.zeros((5, 5))
    covariance[free] = np.linalg.inv(information / scale) / scale
    return covariance
