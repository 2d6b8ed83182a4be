"""A mixture of two normal distributions, and whether it has two peaks."""

import math
from dataclasses import dataclass

import numpy as np

from quakerate.core import Floats

# Fitting to a fine histogram costs the same for any number of values.
BINS = 400
MAX_STEPS = 500
# No part is narrower than this share of the whole spread, so that none collapses onto a few ties.
MIN_SPREAD = 0.1


@dataclass(frozen=True)
class NormalPart:
    weight: float
    mean: float
    standard_deviation: float

    def density(self, x: Floats) -> Floats:
        """This part's contribution to the mixture's density."""
        # Written out: each EM step calls it, and scipy.stats.norm.pdf spends its time checking arguments.
        z = (x - self.mean) / self.standard_deviation
        return self.weight * np.exp(-z * z / 2) / (self.standard_deviation * math.sqrt(2 * math.pi))


@dataclass(frozen=True)
class NormalMixture:
    lower: NormalPart
    upper: NormalPart
    log_likelihood: float
    # Where the upper part becomes the likelier. None where the density has only one peak.
    boundary: float | None


def fit_normal_mixture(values: Floats) -> NormalMixture:
    """Maximum likelihood by the EM algorithm, from a split at the mean. The values must not all be equal."""
    counts, edges = np.histogram(values, BINS)
    x, counts = (edges[:-1] + edges[1:])[counts > 0] / 2, counts[counts > 0]

    def part(shares: Floats, narrowest: float) -> NormalPart:
        total = shares.sum()
        mean = shares @ x / total
        spread = max(math.sqrt(shares @ (x - mean) ** 2 / total), narrowest)
        return NormalPart(float(total / values.size), float(mean), spread)

    # Keeps the logarithm finite at an outlier that neither part reaches.
    tiny = 1e-300
    single = part(counts * 1.0, 0.0)
    narrowest = MIN_SPREAD * single.standard_deviation
    in_first, log_likelihood = (x < single.mean) * 1.0, -math.inf
    for _ in range(MAX_STEPS):
        parts = part(counts * in_first, narrowest), part(counts * (1 - in_first), narrowest)
        first = parts[0].density(x) + tiny
        both = first + parts[1].density(x) + tiny
        in_first, previous, log_likelihood = first / both, log_likelihood, float(counts @ np.log(both))
        if log_likelihood - previous < 1e-8 * values.size:
            break

    lower, upper = sorted(parts, key=lambda each: each.mean)
    return NormalMixture(lower, upper, log_likelihood, _boundary(lower, upper))


def _boundary(lower: NormalPart, upper: NormalPart) -> float | None:
    # Every peak lies between the two means.
    x = np.linspace(lower.mean, upper.mean, 2001)
    below, above = lower.density(x), upper.density(x)
    rises = np.diff(below + above)
    has_valley = (np.logical_or.accumulate(rises < 0) & (rises > 0)).any()
    return float(x[np.argmax(above >= below)]) if has_valley else None
