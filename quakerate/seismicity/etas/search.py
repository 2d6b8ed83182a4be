"""Maximizing the ETAS likelihood: μ and k exactly, and (log c, α, p) by Newton's method within bounds.

By hand, since SciPy's L-BFGS-B takes no Hessian and is two to three times slower here.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from quakerate.core import Bools, Floats
from quakerate.seismicity.etas.likelihood import Likelihood, log_likelihood
from quakerate.seismicity.etas.model import SHAPE_HIGH, SHAPE_LOW, SHAPE_RANGE, Parameters

_STARTS = [(0.01, 1.5, 1.1), (0.001, 2.5, 1.0), (0.5, 0.5, 1.5)]  # c, α, p
# Small catalogs can have several maxima, and are cheap to search again.
_ONE_START_FROM_EVENTS = 1000
_MOST_EVALUATIONS = 60
# The search ends where a Newton step promises less log-likelihood than this.
_TOLERANCE = 1e-7
# The longest step in log c, α and p.
_REACH = np.array([2.0, 1.0, 0.5])
_LEAST_SHARE = 1e-12


@dataclass(frozen=True, eq=False)
class Point:
    """The best μ and k for one `shape`. Derivatives are in (μ, log k, log c, α, p)."""

    shape: Floats
    model: Parameters
    value: float
    gradient: Floats
    hessian: Floats

    @property
    def free(self) -> Bools:
        """The parameters that are not pressed against a bound."""
        return np.append([self.model.mu > 0, True], ~self.blocks(self.gradient[2:]))

    def blocks(self, step: Floats) -> Bools:
        return ((self.shape <= SHAPE_LOW) & (step < 0)) | ((self.shape >= SHAPE_HIGH) & (step > 0))


def maximize(likelihood: Likelihood, *, background: bool) -> tuple[Point, bool]:
    """The best point found, and whether it is a maximum."""
    found = []
    tied = bool((np.diff(likelihood.history.days) == 0).any())
    for c, alpha, p in _STARTS:
        point, converged = _climb(likelihood, np.array([np.log(c), alpha, p]), background)
        # Events at the same instant let the likelihood grow without limit as c shrinks. That is no maximum.
        found.append((point, converged and not (tied and point.shape[0] <= SHAPE_LOW[0])))
        if found[-1][1] and likelihood.history.days.size >= _ONE_START_FROM_EVENTS:
            break
    return max(found, key=lambda result: (result[1], result[0].value))


def _climb(likelihood: Likelihood, shape: Floats, background: bool) -> tuple[Point, bool]:
    point, scale = _profile(likelihood, shape, background), 1.0
    for _ in range(_MOST_EVALUATIONS):
        if point.model.k == 0:
            return point, False
        step = _newton_step(point)
        if step @ point.gradient[2:] / 2 < _TOLERANCE:
            return point, True
        step *= scale / max(1, np.abs(step / _REACH).max())
        trial = _profile(likelihood, np.clip(point.shape + step, *SHAPE_RANGE), background)
        point, scale = (trial, 1.0) if trial.value > point.value else (point, scale / 3)
    return point, False


def _newton_step(point: Point) -> Floats:
    """Uphill on the profile likelihood, whatever its curvature."""
    information, (solved, moving) = -point.hessian, np.split(point.free, [2])
    # μ and k follow the shape, which leaves the Schur complement.
    coupling = information[:2, 2:]
    profile = information[2:, 2:] - coupling.T @ _positive_inverse(information[:2, :2], solved) @ coupling
    while True:
        step = _positive_inverse(profile, moving) @ point.gradient[2:]
        if not point.blocks(step).any():
            return step
        moving &= ~point.blocks(step)


def _positive_inverse(matrix: Floats, free: Bools) -> Floats:
    """Of the free rows and columns, with their eigenvalues made positive. The rest is zero."""
    scale = np.diag(free / np.sqrt(np.maximum(np.abs(np.diag(matrix)), 1e-12)))
    values, vectors = np.linalg.eigh(scale @ matrix @ scale)
    return np.asarray(scale @ (vectors / np.maximum(np.abs(values), 1e-10)) @ vectors.T @ scale)


def _profile(likelihood: Likelihood, shape: Floats, background: bool) -> Point:
    c, alpha, p = float(np.exp(shape[0])), float(shape[1]), float(shape[2])
    terms, duration = likelihood.triggering(c, alpha, p), likelihood.end - likelihood.start
    # At the maximum the model expects as many events as there are, so only the background's share is open.
    n_events, total = terms.at_events.shape[1], float(terms.integral[0])
    share = _background_share(terms.at_events[0] * (duration / total)) if background else 0.0
    model = Parameters(share * n_events / duration, (1 - share) * n_events / total, c, alpha, p)
    return Point(shape, model, *log_likelihood(terms, model.mu, model.k, duration))


def _background_share(density: Floats) -> float:
    """Maximizes Σ log(share + (1 - share) density), which is concave."""

    def slope(share: float) -> float:
        return float(((1 - density) / (share + (1 - share) * density)).sum())

    if slope(1) >= 0:
        return 1.0
    if slope(_LEAST_SHARE) <= 0:
        return 0.0
    return float(brentq(slope, _LEAST_SHARE, 1, xtol=1e-13))
