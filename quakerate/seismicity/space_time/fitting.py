"""Fitting the space-time model: the posterior's mode under a generic prior, so that any catalog has a fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from quakerate.core import Floats, Ints
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.likelihood import Evaluation, Exposure, Likelihood
from quakerate.seismicity.space_time.lineage import Lineage, lineage_moments
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.space_time.pairs import sample_pairs, thin
from quakerate.seismicity.space_time.parameters import Parameters, Prior, generic_prior


@dataclass(frozen=True)
class Effort:
    """Bounds on a fit's work. Beyond them, events are sampled."""

    targets: int
    pairs_per_target: int
    sources: int
    # A round samples the pairs anew, by the kernels of the last.
    rounds: int
    steps: int
    # The search ends where a step promises less log-likelihood than this, per target.
    tolerance: float


QUICK = Effort(targets=4000, pairs_per_target=24, sources=10_000, rounds=1, steps=12, tolerance=1e-3)
THOROUGH = Effort(targets=16_000, pairs_per_target=48, sources=40_000, rounds=2, steps=25, tolerance=5e-5)

# The first part of a history has no past to be explained by, and only triggers.
_RUN_IN = 0.1
# The prior of the uniform rate: its share of all events, and the deviation of its log.
_UNIFORM_SHARE, _UNIFORM_DEVIATION = 0.02, 1.0
# The priors of b and of the lineage count as this many events.
_PRIOR_EVENTS = 30
_HALVINGS = 6
# The prior may hold the expected count this many events away from the observed one.
_PRIOR_PULL = 3


def fit_model(
    described: Described,
    area: Area,
    *,
    min_magnitude: float,
    start: float,
    end: float,
    rng: np.random.Generator,
    effort: Effort = QUICK,
    prior: Prior | None = None,
) -> SpaceTimeModel:
    """To the region's events from day `start` to `end`. Nothing from `end` on is read."""
    history, prior = described.history, prior or generic_prior()
    start = max(start, history.origin + _RUN_IN * (end - history.origin))
    events = np.arange(history.count_before(start), history.count_before(end))
    events = events[area.region.contains(history.longitude[events], history.latitude[events])]
    sizes = history.magnitudes[events]
    b = (sizes.size + _PRIOR_EVENTS) / (math.log(10) * (sizes - history.floor).sum() + _PRIOR_EVENTS)

    def share_from(magnitude: float) -> float:
        """Counted where events are many, and by Gutenberg and Richter's law where they are few."""
        by_law = 10 ** (-b * (magnitude - history.floor))
        return float(((sizes >= magnitude - TOLERANCE).sum() + 5) / (sizes.size + 5 / by_law))

    # The threshold's own events come first, and smaller ones fill what room is left.
    lowest = np.sort(sizes)[-effort.targets] if sizes.size > effort.targets else history.floor
    target_magnitude = min(min_magnitude, float(lowest))
    eligible = events[sizes >= target_magnitude - TOLERANCE]
    targets = np.sort(rng.permutation(eligible)[: effort.targets])
    share = share_from(target_magnitude) * (targets.size / eligible.size if eligible.size else 1)

    parameters = Parameters(prior.mean, _UNIFORM_SHARE * (events.size + 1) / (end - start))
    mean, deviation = parameters.vector, np.append(prior.deviation, _UNIFORM_DEVIATION)
    for _ in range(effort.rounds):
        likelihood = sampled_likelihood(described, area, parameters, targets, start, end, share, effort, rng)
        tolerance = max(effort.tolerance * targets.size, 0.1)
        parameters, factor = climb(likelihood, parameters, mean, deviation, effort.steps, tolerance)

    moments = lineage_moments(described, likelihood.pairs, likelihood.shares(parameters), rng)
    return SpaceTimeModel(
        described=described,
        area=area,
        parameters=_levelled(parameters, likelihood, targets.size),
        error_factor=factor,
        lineage=Lineage.of(moments + _PRIOR_EVENTS * prior.lineage_moments),
        min_magnitude=min_magnitude,
        share=share_from(min_magnitude),
        b=float(b),
        start=start,
        end=end,
        target_magnitude=target_magnitude,
        n_targets=targets.size,
    )


def sampled_likelihood(
    described: Described,
    area: Area,
    parameters: Parameters,
    targets: Ints,
    start: float,
    end: float,
    share: float,
    effort: Effort,
    rng: np.random.Generator,
) -> Likelihood:
    """`share` of the region's events from `start` to `end` are `targets`."""
    history, n = described.history, described.history.count_before(end)
    days, coefficients = history.days[:n], parameters.coefficients.astype(np.float32)
    kernels = Kernels.of(coefficients, described.features[:, :n], days - history.origin, history.blur_km2[:n])
    pairs = sample_pairs(described, kernels, targets, effort.pairs_per_target, rng)
    lags = (np.array([[start], [end]]) - days).astype(np.float32)
    sources, weights = thin(kernels.expected(*lags).sum(axis=0), effort.sources, rng)
    exposure = Exposure(sources, weights, area.rings(history, sources), start, end, area.km2, share)
    return Likelihood(described, pairs, exposure)


def climb(
    likelihood: Callable[[Parameters], Evaluation],
    first: Parameters,
    mean: Floats,
    deviation: Floats,
    steps: int,
    tolerance: float,
) -> tuple[Parameters, Floats]:
    """The posterior's mode, and a root of its covariance. A parameter with no deviation stays at its mean.

    By Fisher scoring: the targets' own gradients give the information, so it needs a tenth of the steps of
    SciPy's L-BFGS-B.
    """
    free = np.flatnonzero(deviation)
    scale = deviation[free]

    def at(z: Floats) -> Parameters:
        vector = mean.copy()
        vector[free] += scale * z
        return Parameters.from_vector(vector)

    def root(found: Evaluation) -> Floats:
        scores = found.scores[:, free]
        return np.asarray(cho_factor(scores.T @ scores * np.outer(scale, scale) + np.eye(free.size))[0])

    z = (first.vector - mean)[free] / scale
    here, length = likelihood(at(z)), 0.5
    for _ in range(steps):
        gradient = here.gradient[free] * scale - z
        step = cho_solve((root(here), False), gradient)
        if gradient @ step / 2 < tolerance:
            break
        length = min(2 * length, 1, 3 / np.abs(step).max())
        for _ in range(_HALVINGS):
            tried = z + length * step
            there = likelihood(at(tried))
            if there.value - tried @ tried / 2 > here.value - z @ z / 2:
                z, here = tried, there
                break
            length /= 2
        else:
            break
    factor = np.zeros((mean.size, free.size))
    factor[free] = scale[:, None] * solve_triangular(root(here), np.eye(free.size))
    return at(z), factor


def _levelled(parameters: Parameters, likelihood: Likelihood, n_targets: int) -> Parameters:
    """Scaled to expect the count that was seen, which a search that stops early can miss by a few percent."""
    expected = likelihood(parameters).expected
    ratio = min(max(expected, n_targets - _PRIOR_PULL), n_targets + _PRIOR_PULL) / expected
    coefficients = parameters.coefficients.copy()
    coefficients[0, :, 0] += math.log(ratio)
    return replace(parameters, coefficients=coefficients, uniform_per_day=parameters.uniform_per_day * ratio)
