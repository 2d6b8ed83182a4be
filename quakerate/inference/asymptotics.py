"""How the maximum-likelihood estimate settles as n grows. All is relative to the true rate."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from quakerate.core import Floats
from quakerate.inference.checks import check_level
from quakerate.inference.distributions import chance_between
from quakerate.inference.estimators import estimators
from quakerate.inference.moments import exact_moments
from quakerate.inference.simulation import DRAWS, simulate_totals


@dataclass(frozen=True)
class Convergence:
    n: int
    # The chance that the estimate is within the tolerance of the truth.
    chance_close: float
    simulated_chance_close: float
    # Standard deviations of the estimate, as shares of the true rate.
    relative_error: float
    delta_method_relative_error: float
    # The largest difference between the distribution function of `standardized` and the standard normal one.
    distance_from_normal: float
    # Simulated estimates over the true rate.
    ratios: Floats

    @property
    def standardized(self) -> Floats:
        return math.sqrt(self.n) * (self.ratios - 1)


def convergence(
    n: int, *, rng: np.random.Generator, tolerance: float = 0.1, draws: int = DRAWS
) -> Convergence:
    check_level(tolerance, name="tolerance")
    mle = estimators(n)["mle"]
    ratios = mle(simulate_totals(n=n, rate=1, rng=rng, draws=draws))
    z = np.linspace(max(-4, -0.999 * math.sqrt(n)), 4, 321)
    cumulative = stats.invgamma.cdf(1 + z / math.sqrt(n), n, scale=n)
    return Convergence(
        n=n,
        chance_close=float(chance_between(n / (1 + tolerance), n / (1 - tolerance), shape=n)),
        simulated_chance_close=float(np.mean(np.abs(ratios - 1) <= tolerance)),
        relative_error=math.sqrt(exact_moments(mle, rate=1).variance),
        delta_method_relative_error=1 / math.sqrt(n),
        distance_from_normal=float(np.abs(cumulative - stats.norm.cdf(z)).max()),
        ratios=ratios,
    )
