"""Three ways to forecast: ETAS, the share of past periods that had an event, and the Poisson process."""

from dataclasses import dataclass

import numpy as np

from quakerate.core import Floats, Interval, Ints
from quakerate.inference.distributions import normal_critical
from quakerate.inference.negative_binomial import NegativeBinomial, fit_negative_binomial
from quakerate.inference.periods import counts_per_period, poisson_interval
from quakerate.seismicity.etas.cascades import chances_of_any
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.etas.model import DecayGrid, inherited_intensities
from quakerate.seismicity.etas.simulation import simulate_counts
from quakerate.seismicity.magnitudes.law import MagnitudeLaw

PARAMETER_DRAWS = 400
_MOST_PATHS = 8000
# A simulated future is stopped at this many times the usual count, plus the allowance.
RUNAWAY_FACTOR = 10
_RUNAWAY_ALLOWANCE = 2000
LEAST_PERIODS = 10
_SHARE_DRAWS = 1000
# Past this, more spread would move a negative binomial's mass to zero and so narrow its range.
_MOST_LOG_VARIANCE = 2.0


@dataclass(frozen=True, eq=False)
class Question:
    """What is asked of each method. Magnitudes and horizons rise; the first magnitude is the threshold."""

    days: Floats
    window_days: float
    magnitudes: Floats
    horizons: Floats
    # None where there are too few events for one, and so only the threshold is asked about.
    law: MagnitudeLaw | None
    level: float

    @property
    def tails(self) -> list[float]:
        return [(1 - self.level) / 2, (1 + self.level) / 2]

    def shares(self, errors: Floats) -> Floats:
        """The share of events that reach each magnitude, in one row per error of b, in standard errors."""
        if self.law is None:
            return np.ones((errors.size, 1))
        b = np.maximum(self.law.b.value + self.law.b.standard_error * errors, 0)
        return np.exp(-self.law.rarity(self.magnitudes, b[:, None]))

    def count_ranges(self, horizon: float, spread: float) -> list[Interval]:
        """Negative binomial. `spread` is the rate's squared relative error, to which that of b adds."""
        share, steeper = np.maximum(self.shares(np.array([0, 1])), np.finfo(float).tiny)
        log_variance = np.minimum(np.log(share / steeper) ** 2, _MOST_LOG_VARIANCE)
        spreads = spread + (1 + spread) * np.expm1(log_variance)
        means = self.days.size * horizon / self.window_days * share
        return [
            NegativeBinomial(mean, 1 / each).central_range(self.level)
            for mean, each in zip(means, spreads, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Answer:
    """Each is indexed by horizon, then magnitude. The chance is that of at least one event."""

    chance: Floats
    chance_low: Floats
    chance_high: Floats
    counts: list[list[Interval]]


def by_poisson(question: Question) -> Answer:
    """Averaged over the rate's posterior Gamma(N, T), whose mean is N/T.

    The range pairs the lowest plausible rate with the steepest magnitude law, and the reverse.
    """
    n, z = question.days.size, normal_critical(question.level)
    rates = poisson_interval(n, exposure_days=question.window_days, level=question.level)
    mean, fewest, most = (
        np.outer(question.horizons, rate * share)
        for rate, share in zip(
            (n / question.window_days, rates.low, rates.high),
            question.shares(np.array([0, z, -z])),
            strict=True,
        )
    )
    chance = -np.expm1(-n * np.log1p(mean / n))
    counts = [question.count_ranges(horizon, 1 / n) for horizon in question.horizons]
    return Answer(chance, np.minimum(-np.expm1(-fewest), chance), -np.expm1(-most), counts)


def by_share(question: Question, poisson: Answer, rng: np.random.Generator) -> Answer:
    """The share of past periods with an event, which assumes nothing about clustering within a period.

    For larger magnitudes each past event is given its chance of being that large. Where the window holds
    under ten horizons, its tenths serve as periods, and are taken as independent.
    """
    shares = question.shares(np.append(0, rng.standard_normal(_SHARE_DRAWS)))
    chances, ranges = [], []
    for horizon, steady in zip(question.horizons, poisson.chance, strict=True):
        period = min(horizon, question.window_days / LEAST_PERIODS)
        counts = counts_per_period(question.days, window_days=question.window_days, period_days=period)
        drawn = 1 - _quiet_shares(counts, shares, rng) ** (horizon / period)
        # A share of none or of all may be luck, and then the steady rate and the scatter of counts say more.
        chance = drawn[0] if counts.any() else steady
        if counts.all():
            fitted = fit_negative_binomial(counts).log_probability(np.zeros(1, dtype=np.int64))
            log_quiet = np.minimum(fitted, -np.log(counts.size + 2))
            chance = np.minimum(np.minimum(chance, steady), -np.expm1(log_quiet * horizon / period))
        low, high = np.quantile(drawn[1:], question.tails, axis=0)
        chances.append([chance, np.minimum(low, chance), np.maximum(high, chance)])

        if period == horizon and (counts.size + 1) * question.tails[0] >= 1:
            ranges.append(_past_ranges(counts, shares[1:], question.tails[0], rng))
        else:
            ranges.append(_fitted_ranges(question, counts, period, horizon))
    chance, low, high = np.maximum.accumulate(chances).transpose(1, 0, 2)
    return Answer(chance, low, high, ranges)


def _quiet_shares(counts: Ints, shares: Floats, rng: np.random.Generator) -> Floats:
    """Of periods with no event of each magnitude: as observed in row 0, then by Bayesian bootstrap."""
    # One more empty period and one more with an event make the uniform prior.
    values, groups = np.unique(np.append(counts, [0, 1]), return_inverse=True)
    seen = np.bincount(groups[:-2], minlength=values.size)
    weights = np.vstack([seen, rng.standard_gamma(np.bincount(groups), (len(shares) - 1, values.size))])
    quiet = np.transpose([(weights * (1 - share[:, None]) ** values).sum(axis=1) for share in shares.T])
    return np.asarray(np.minimum(quiet / weights.sum(axis=1, keepdims=True), 1))


def _past_ranges(counts: Ints, shares: Floats, tail: float, rng: np.random.Generator) -> list[Interval]:
    """A new count falls below the j-th smallest of m past counts with chance at most j / (m + 1)."""
    cut = (int((counts.size + 1) * tail) - 0.5) / counts.size
    paths = np.tile(counts, _MOST_PATHS // counts.size + 1)
    thinned = rng.binomial(paths[:, None], rng.choice(shares, paths.size))
    return _central_ranges(thinned.astype(np.float64), [cut, 1 - cut])


def _fitted_ranges(question: Question, counts: Ints, period: float, horizon: float) -> list[Interval]:
    """With too few periods to rank, a negative binomial carries their scatter to the horizon."""
    n, ahead = question.days.size, horizon / question.window_days
    spread = period / horizon / fit_negative_binomial(counts).shape
    # The error of the mean adds to the scatter about it.
    return question.count_ranges(horizon, spread * (1 + ahead) + 1 / n)


def _central_ranges(counts: Floats, tails: list[float]) -> list[Interval]:
    ends = np.quantile(counts, tails, axis=0, method="inverted_cdf")
    return [Interval(*(end if np.isinf(end) else int(end) for end in pair)) for pair in ends.T.tolist()]


def by_etas(question: Question, fit: EtasFit, rng: np.random.Generator) -> tuple[Answer, list[int]]:
    """Averaged over draws of the parameters and of b. Also gives the futures simulated for each horizon."""
    models, law, horizons = fit.draw(PARAMETER_DRAWS, rng), fit.magnitudes, question.horizons
    b = law.draw_b(PARAMETER_DRAWS, rng)
    grid = DecayGrid(fit.end + horizons[-1] - fit.history.days[0], float(models.c.min()))
    (amplitudes,) = inherited_intensities(fit.history, models, grid, [np.nextafter(fit.end, np.inf)])
    setting = amplitudes, models, b, law, grid
    chances = chances_of_any(*setting, magnitudes=question.magnitudes, horizons=horizons)

    ranges, n_paths = [], []
    for horizon in horizons:
        inherited = float(np.median(amplitudes @ grid.integral(horizon)))
        usual = max(inherited, question.days.size / question.window_days * horizon)
        counts = simulate_counts(
            *setting,
            magnitudes=question.magnitudes,
            horizon=horizon,
            n_paths=_MOST_PATHS,
            most_events=int(RUNAWAY_FACTOR * usual) + _RUNAWAY_ALLOWANCE,
            rng=rng,
        )
        ranges.append(_central_ranges(counts, question.tails))
        n_paths.append(len(counts))
    chance = chances.mean(axis=1)
    low, high = np.quantile(chances, question.tails, axis=1)
    return Answer(chance, np.minimum(low, chance), np.maximum(high, chance), ranges), n_paths
