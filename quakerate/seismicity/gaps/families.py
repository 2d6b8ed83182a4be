"""Five laws for the gaps, fitted by maximum likelihood to positive gaps that are not all equal."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize, special, stats

from quakerate.core import Floats
from quakerate.inference.distributions import log_gamma_sf

_LARGEST_EXPONENT = 700.0


@dataclass(frozen=True)
class Exponential:
    rate: float

    @classmethod
    def fit(cls, gaps: Floats) -> Self:
        return cls(float(1 / gaps.mean()))

    def log_density(self, days: Floats) -> Floats:
        return math.log(self.rate) - self.rate * days

    def log_survival(self, days: Floats) -> Floats:
        return -self.rate * days


@dataclass(frozen=True)
class GammaLaw:
    shape: float
    rate: float

    @classmethod
    def fit(cls, gaps: Floats) -> Self:
        shape, _, scale = stats.gamma.fit(gaps, floc=0)
        return cls(float(shape), float(1 / scale))

    def log_density(self, days: Floats) -> Floats:
        return np.asarray(stats.gamma.logpdf(days, self.shape, scale=1 / self.rate))

    def log_survival(self, days: Floats) -> Floats:
        return np.array([log_gamma_sf(each, self.shape) for each in self.rate * days])


@dataclass(frozen=True)
class Weibull:
    shape: float
    scale_days: float

    @classmethod
    def fit(cls, gaps: Floats) -> Self:
        # The logarithms are Gumbel, which SciPy fits by solving one equation. `weibull_min.fit` searches.
        location, scale = stats.gumbel_l.fit(np.log(gaps))
        return cls(float(1 / scale), math.exp(location))

    def log_density(self, days: Floats) -> Floats:
        return np.asarray(stats.weibull_min.logpdf(days, self.shape, scale=self.scale_days))

    def log_survival(self, days: Floats) -> Floats:
        # Capped, since the search for a median wait tries times at which the power overflows.
        return -np.exp(np.minimum(self.shape * np.log(days / self.scale_days), _LARGEST_EXPONENT))


@dataclass(frozen=True)
class Lognormal:
    median_days: float
    sigma: float

    @classmethod
    def fit(cls, gaps: Floats) -> Self:
        logs = np.log(gaps)
        return cls(math.exp(logs.mean()), float(logs.std()))

    def log_density(self, days: Floats) -> Floats:
        return np.asarray(stats.lognorm.logpdf(days, self.sigma, scale=self.median_days))

    def log_survival(self, days: Floats) -> Floats:
        return special.log_ndtr(-np.log(days / self.median_days) / self.sigma)


@dataclass(frozen=True)
class Mixture:
    """Two exponentials: short gaps, as within a sequence, and long ones, as between sequences."""

    short_share: float
    short_mean_days: float
    long_mean_days: float

    @classmethod
    def fit(cls, gaps: Floats) -> Self:
        # Gaps within 0.2% of each other are pooled, so that the search costs the same at any n.
        scaled = gaps / gaps.mean()
        pool = (np.log(scaled / scaled.min()) / 0.002).astype(np.int64)
        sizes, sums = np.bincount(pool), np.bincount(pool, scaled)
        values, weights = sums[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0] / gaps.size

        def cost(point: Floats) -> tuple[float, Floats]:
            log_shares, log_means = special.log_expit([[point[0]], [-point[0]]]), point[1:, None]
            standard = values * np.exp(-log_means)
            parts = log_shares - log_means - standard
            total = np.logaddexp(*parts)
            belonging = weights * np.exp(parts - total)
            slopes = belonging[0].sum() - special.expit(point[0]), *(belonging * (standard - 1)).sum(axis=1)
            return -float((weights * total).sum()), -np.array(slopes)

        # The likelihood can have several peaks. Equal means are the exponential, so the fit is never worse.
        splits = np.quantile(scaled, [0.02, 0.3, 0.9])
        starts = [
            np.zeros(3),
            *(_split_at(values, weights, each) for each in splits if values[0] <= each < values[-1]),
        ]
        means = math.log(values[0]), math.log(values[-1])
        searches = (
            optimize.minimize(
                cost, start, jac=True, method="L-BFGS-B", bounds=[(-20, 20), means, means], tol=1e-12
            )
            for start in starts
        )
        log_odds, first, second = min(searches, key=lambda search: search.fun).x
        short, long = (float(gaps.mean()) * math.exp(each) for each in sorted([first, second]))
        return cls(float(special.expit(log_odds if first <= second else -log_odds)), short, long)

    def log_density(self, days: Floats) -> Floats:
        short, long = self._log_survivals(days)
        return np.logaddexp(short - math.log(self.short_mean_days), long - math.log(self.long_mean_days))

    def log_survival(self, days: Floats) -> Floats:
        return np.logaddexp(*self._log_survivals(days))

    def _log_survivals(self, days: Floats) -> tuple[Floats, Floats]:
        return (
            math.log(self.short_share) - days / self.short_mean_days,
            math.log1p(-self.short_share) - days / self.long_mean_days,
        )


def _split_at(values: Floats, weights: Floats, split: float) -> Floats:
    """The mixture's parameters if the values up to `split` were the short gaps."""
    sides = values <= split, values > split
    log_means = [math.log(np.average(values[side], weights=weights[side])) for side in sides]
    return np.array([special.logit(weights[sides[0]].sum()), *log_means])


Law = Exponential | GammaLaw | Weibull | Lognormal | Mixture
FAMILIES: dict[str, type[Law]] = {
    "exponential": Exponential,
    "gamma": GammaLaw,
    "weibull": Weibull,
    "lognormal": Lognormal,
    "mixture": Mixture,
}
