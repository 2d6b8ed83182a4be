"""Models that take every period to be alike: negative binomial, Poisson, and the share of past periods."""

import math

import numpy as np
from scipy import special, stats

from quakerate.core import Floats, Ints
from quakerate.inference.distributions import normal_critical
from quakerate.inference.negative_binomial import fit_negative_binomial
from quakerate.inference.periods import DAYS_PER_WEEK, counts_per_period
from quakerate.seismicity.forecast.interface import MOST_PATHS, Count, Prediction, Targets, central_ranges

LEAST_PERIODS = 10
_SHARE_DRAWS = 1000
# Past this, more spread would move a negative binomial's mass to zero and so narrow its range.
_MOST_LOG_VARIANCE = 2.0


class NegativeBinomialModel:
    """A rate that is drawn afresh in each period. `days` count from 0; those up to `end` are fitted."""

    def __init__(self, days: Floats, end: float) -> None:
        self.days, self.end = days, end
        self.n_events = int(np.count_nonzero(days <= end))

    def predict(self, targets: Targets, rng: np.random.Generator) -> Prediction:
        chances = [self._chances(targets, horizon) for horizon in targets.horizons]
        return Prediction.of(chances, [self._count_ranges(targets, horizon) for horizon in targets.horizons])

    def weekly_probabilities(self, starts: Floats, size: int) -> list[Floats]:
        return [self._probabilities(self._counts(DAYS_PER_WEEK), size)] * starts.size

    def log_likelihood(self, start: float, end: float) -> float:
        rate, n_events = self.n_events / self.end, np.count_nonzero((start <= self.days) & (self.days <= end))
        return float(n_events * math.log(rate) - rate * (end - start))

    def _counts(self, period: float) -> Ints:
        return counts_per_period(self.days, window_days=self.end, period_days=period)

    def _period(self, horizon: float) -> float:
        """Where the window holds under ten horizons, its tenths serve, and are taken as independent."""
        return min(horizon, self.end / LEAST_PERIODS)

    def _probabilities(self, counts: Ints, size: int) -> Floats:
        return np.exp(fit_negative_binomial(counts).log_probability(np.arange(size)))

    def _variances(self, horizon: float) -> tuple[float, float]:
        """Relative variances: of a horizon's rate about the mean rate, and of that mean's estimate."""
        period = self._period(horizon)
        scatter = period / fit_negative_binomial(self._counts(period)).shape
        return scatter / horizon, scatter / self.end + 1 / self.n_events

    def _chances(self, targets: Targets, horizon: float) -> list[Floats]:
        """Averaged over the rate's error. The range pairs its low end with a steep law, and the reverse."""
        (scatter, error), z = self._variances(horizon), normal_critical(targets.level)
        # Garwood's interval, for as many independent events as would fix the rate equally well.
        fewest, most = error * special.gammaincinv([1 / error, 1 / error + 1], targets.tails)
        mean, steep, flat = self._means(targets, horizon, [0, z, -z])
        cases = (mean, scatter + error), (fewest * steep, scatter), (most * flat, scatter)
        return [-np.expm1(-np.log1p(each * spread) / spread if spread else -each) for each, spread in cases]

    def _count_ranges(self, targets: Targets, horizon: float) -> list[Count]:
        """The error of b adds to the variance of the rate."""
        means, steeper = np.maximum(self._means(targets, horizon, [0, 1]), np.finfo(float).tiny)
        log_variance = np.minimum(np.log(means / steeper) ** 2, _MOST_LOG_VARIANCE)
        spread = sum(self._variances(horizon))
        spreads = spread + (1 + spread) * np.expm1(log_variance)
        ends = stats.nbinom.ppf(
            np.c_[np.insert(targets.tails, 1, 0.5)], 1 / spreads, 1 / (1 + means * spreads)
        )
        return [Count.of(*each) for each in ends.T]

    def _means(self, targets: Targets, horizon: float, errors_of_b: list[float]) -> Floats:
        return self.n_events * horizon / self.end * targets.shares(np.array(errors_of_b))


class PoissonModel(NegativeBinomialModel):
    """The case of one rate for all periods, whose posterior is Gamma(N, T)."""

    def _probabilities(self, counts: Ints, size: int) -> Floats:
        return np.asarray(stats.poisson.pmf(np.arange(size), counts.mean()))

    def _variances(self, horizon: float) -> tuple[float, float]:
        return 0, 1 / self.n_events


class ShareModel(NegativeBinomialModel):
    """The past periods as they were, with the negative binomial where they are too few or all alike."""

    def predict(self, targets: Targets, rng: np.random.Generator) -> Prediction:
        shares = targets.shares(np.append(0, rng.standard_normal(_SHARE_DRAWS)))
        chances, ranges, tail = [], [], targets.tails[0]
        for horizon in targets.horizons:
            counts = self._counts(period := self._period(horizon))
            drawn = 1 - _quiet_shares(counts, shares, rng) ** (horizon / period)
            # A share of none or of all may be luck, and then the steady rate and the scatter say more.
            steady = PoissonModel(self.days, self.end)._chances(targets, horizon)[0]
            chance = drawn[0] if counts.any() else steady
            if counts.all():
                quiet = min(super()._probabilities(counts, 1)[0], 1 / (counts.size + 2))
                chance = np.minimum(np.minimum(chance, steady), 1 - quiet ** (horizon / period))
            chances.append([chance, *np.quantile(drawn[1:], targets.tails, axis=0)])

            if period == horizon and (counts.size + 1) * tail >= 1:
                ranges.append(_past_ranges(counts, shares[1:], tail, rng))
            else:
                ranges.append(self._count_ranges(targets, horizon))
        return Prediction.of(chances, ranges)

    def _probabilities(self, counts: Ints, size: int) -> Floats:
        return np.bincount(counts, minlength=size) / counts.size


def _quiet_shares(counts: Ints, shares: Floats, rng: np.random.Generator) -> Floats:
    """Of periods with no event of each magnitude: as observed in row 0, then by Bayesian bootstrap."""
    # One more empty period and one more with an event make the uniform prior.
    values, groups = np.unique(np.append(counts, [0, 1]), return_inverse=True)
    seen = np.bincount(groups[:-2], minlength=values.size)
    weights = np.vstack([seen, rng.standard_gamma(np.bincount(groups), (len(shares) - 1, values.size))])
    quiet = np.transpose([(weights * (1 - share[:, None]) ** values).sum(axis=1) for share in shares.T])
    return np.asarray(np.minimum(quiet / weights.sum(axis=1, keepdims=True), 1))


def _past_ranges(counts: Ints, shares: Floats, tail: float, rng: np.random.Generator) -> list[Count]:
    """A new count falls below the j-th smallest of m past counts with chance at most j / (m + 1)."""
    cut = (int((counts.size + 1) * tail) - 0.5) / counts.size
    paths = np.tile(counts, MOST_PATHS // counts.size + 1)
    thinned = rng.binomial(paths[:, None], rng.choice(shares, paths.size))
    return central_ranges(thinned.astype(np.float64), [cut, 1 - cut])
