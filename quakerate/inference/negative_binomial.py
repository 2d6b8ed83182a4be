"""The negative binomial distribution of a count."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from quakerate.core import Floats, Interval, Ints

# Beyond this the distribution is Poisson for every purpose.
_LARGEST_SHAPE = 1e8


@dataclass(frozen=True)
class NegativeBinomial:
    """A Poisson count whose mean is Gamma distributed. The variance is mean + mean² / shape."""

    mean: float
    shape: float

    @property
    def parameters(self) -> tuple[float, float]:
        """The n and p of `scipy.stats.nbinom`. A shape without bound would round p to 1."""
        shape = min(self.shape, _LARGEST_SHAPE * max(self.mean, 1))
        return shape, shape / (shape + self.mean)

    def log_probability(self, counts: Ints) -> Floats:
        return np.asarray(stats.nbinom.logpmf(counts, *self.parameters))

    def central_range(self, level: float) -> Interval:
        return Interval(*map(int, stats.nbinom.interval(level, *self.parameters)))


def fit_negative_binomial(counts: Ints) -> NegativeBinomial:
    """Maximum likelihood: the moments would let one rich sequence decide the shape."""
    mean = float(counts.mean())
    if counts.var() <= mean:
        return NegativeBinomial(mean, _LARGEST_SHAPE)
    values, repeats = np.unique(counts, return_counts=True)

    def misfit(log_shape: float) -> float:
        return -float(repeats @ NegativeBinomial(mean, math.exp(log_shape)).log_probability(values))

    best = optimize.minimize_scalar(misfit, bounds=(-15, math.log(_LARGEST_SHAPE)), method="bounded")
    return NegativeBinomial(mean, math.exp(best.x))
