"""How well ETAS would have forecast: fitted on the window's first part, frozen, and scored on the rest."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, gammaln, xlogy

from quakerate.core import Bools, Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level, check_positive
from quakerate.inference.distributions import normal_critical
from quakerate.inference.negative_binomial import fit_negative_binomial
from quakerate.inference.periods import DAYS_PER_WEEK, counts_per_period, event_chance
from quakerate.seismicity.etas.fitting import MIN_EVENTS, fit_etas
from quakerate.seismicity.etas.likelihood import Likelihood
from quakerate.seismicity.etas.model import History, Parameters, omori_integral
from quakerate.seismicity.forecast.weeks import WeeklyForecasts, forecast_weeks

TRAINING_SHARE = 0.6
MIN_WEEKS = 10
# With fewer of either, a win may be luck.
WEEKS_TO_LEAD = 100
EVENTS_TO_LEAD = 100
SEQUENCE_DAYS = 30
# Smaller chances are lost in rounding. The floor applies to every forecast alike.
LEAST_PROBABILITY = 1e-9
_RELIABILITY_GROUPS = 6
_LEAST_WEEKS_IN_GROUP = 20


@dataclass(frozen=True)
class Scores:
    n_weeks: int
    n_events: int
    # Log-likelihood above the training period's Poisson process, in nats per event. None with no event.
    information_gain: float | None
    # Mean squared error of the chance that a week has an event: lower is better.
    brier: dict[str, float]
    # Mean log probability of the week's count: higher is better.
    log_score: dict[str, float]
    # The share of weeks inside ETAS's count range, and the probability that it gave those ranges. That
    # exceeds the level, since counts are whole.
    coverage: float
    expected_coverage: float
    # More weeks fell outside than 1% of calibrated forecasts would leave.
    ranges_too_narrow: bool
    # ETAS's mean chance of an event, the share of weeks with one, and whether they differ at 1%.
    mean_chance: float
    observed_share: float
    chances_run: Literal["high", "low"] | None


@dataclass(frozen=True)
class ReliabilityGroup:
    """Weeks with similar forecasts, and the share of them that had an event, with its interval."""

    n_weeks: int
    forecast: float
    observed: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Backtest(Scores):
    split_days: float
    n_training_events: int
    training_share: float
    model: Parameters
    explosive: bool
    # The largest sequence is the 30 days with the most events. Weeks that touch them are left out.
    sequence_start_days: float | None
    without_sequence: Scores | None
    reliability: tuple[ReliabilityGroup, ...]
    # By the Brier score, and by the log score.
    beats_share: bool
    beats_negative_binomial: bool
    # In training and in the test, so that no forecast of the chance could beat the share.
    every_week_had_one: bool
    long_enough_to_lead: bool
    weeks: WeeklyForecasts = field(repr=False)


def backtest(
    days: ArrayLike, magnitudes: ArrayLike, *, min_magnitude: float, window_days: float, level: float = 0.95
) -> Backtest:
    """`days` count from the window's start. Those before it are negative, and serve as triggers."""
    check_level(level)
    check_positive(window_days=window_days)
    history = History.of(days, magnitudes, min_magnitude=min_magnitude, end=window_days)
    times = history.days[history.count_before(0) :]
    counts = counts_per_period(times, window_days=window_days, period_days=DAYS_PER_WEEK)
    training, observed = np.split(counts, [int(TRAINING_SHARE * counts.size)])
    if observed.size < MIN_WEEKS:
        raise NotEnoughData(f"at least {MIN_WEEKS} whole weeks to test on; this study has {observed.size}")
    split, n_training = float(DAYS_PER_WEEK * training.size), int(training.sum())
    if n_training < MIN_EVENTS:
        raise NotEnoughData(
            f"at least {MIN_EVENTS} events in the first 60% of the window; this study has {n_training}"
        )
    try:
        fit = fit_etas(days, magnitudes, min_magnitude=min_magnitude, end=float(np.nextafter(split, 0)))
    except NotEnoughData as shortfall:
        raise NotEnoughData(f"the first 60% of the window to give {shortfall.needs}") from shortfall

    weeks = forecast_weeks(fit, history, start=split, observed=observed, level=level)
    later = _Later(history, fit.model, training, weeks, split, window_days)
    scores = later.scores(left_out=(0, 0))
    busiest = _busiest_start(times[n_training:])
    without = (
        None
        if busiest is None
        else later.scores(left_out=(busiest, min(busiest + SEQUENCE_DAYS, window_days)))
    )
    return Backtest(
        **vars(scores),
        split_days=split,
        n_training_events=n_training,
        training_share=event_chance(training).share,
        model=fit.model,
        explosive=fit.explosive,
        sequence_start_days=busiest,
        without_sequence=without,
        reliability=_reliability(weeks, level),
        beats_share=scores.brier["etas"] < scores.brier["share"],
        beats_negative_binomial=scores.log_score["etas"] > scores.log_score["negative_binomial"],
        every_week_had_one=bool(training.all() and observed.all()),
        long_enough_to_lead=observed.size >= WEEKS_TO_LEAD and n_training >= EVENTS_TO_LEAD,
        weeks=weeks,
    )


class _Later:
    """The test period, with what each forecast made of it."""

    def __init__(
        self,
        history: History,
        model: Parameters,
        training: Ints,
        weeks: WeeklyForecasts,
        start: float,
        end: float,
    ) -> None:
        self._history, self._model, self._weeks, self._span = history, model, weeks, (start, end)
        self._times = history.days[history.count_before(start) :]
        self._intensity, expected = Likelihood(history, start=start, end=end).rescaled(model)
        self._expected = float(expected[-1])
        weekly, observed = float(training.mean()), weeks.observed
        self._rate = weekly / DAYS_PER_WEEK
        self._chances: dict[str, Floats | float] = {
            "etas": weeks.chance,
            "share": event_chance(training).share,
            "poisson": -math.expm1(-weekly),
        }
        self._log_probabilities = {
            "etas": np.log(np.maximum(weeks.probability_of_observed, LEAST_PROBABILITY)),
            "negative_binomial": fit_negative_binomial(training).log_probability(observed),
            "poisson": xlogy(observed, weekly) - weekly - gammaln(observed + 1),
        }

    def scores(self, *, left_out: tuple[float, float]) -> Scores:
        weeks, (low, high) = self._weeks, left_out
        kept = (weeks.start_days + DAYS_PER_WEEK <= low) | (weeks.start_days >= high)
        events = (self._times < low) | (self._times > high)
        duration = self._span[1] - self._span[0] - (high - low)
        surplus = self._expected - self._expected_between(low, high) - self._rate * duration
        gain = float(np.log(self._intensity[events] / self._rate).sum()) - surplus
        n_events = int(events.sum())

        def mean(values: Floats | Bools) -> float:
            return float(values[kept].mean())

        floor, n_weeks = math.log(LEAST_PROBABILITY), int(kept.sum())
        coverage = mean((weeks.low <= weeks.observed) & (weeks.observed <= weeks.high))
        expected = min(mean(weeks.probability_of_range), 1.0)
        chance, share = mean(weeks.chance), mean(weeks.observed > 0)
        # One week is allowed on top, since the normal approximation fails where nearly all weeks are alike.
        margin = normal_critical(0.99) * math.sqrt(mean(weeks.chance * (1 - weeks.chance)) / n_weeks)
        is_off = abs(chance - share) > margin + 1 / n_weeks
        return Scores(
            n_weeks=n_weeks,
            n_events=n_events,
            information_gain=gain / n_events if n_events else None,
            brier={
                name: mean((each - (weeks.observed > 0) * 1.0) ** 2) for name, each in self._chances.items()
            },
            log_score={name: mean(np.maximum(logs, floor)) for name, logs in self._log_probabilities.items()},
            coverage=coverage,
            expected_coverage=expected,
            ranges_too_narrow=bool(bdtr(round(coverage * n_weeks), n_weeks, expected) < 0.01),
            mean_chance=chance,
            observed_share=share,
            chances_run=("high" if chance > share else "low") if is_off else None,
        )

    def _expected_between(self, low: float, high: float) -> float:
        days, model = self._history.days, self._model
        within = omori_integral(np.maximum(low - days, 0), np.maximum(high - days, 0), model.c, model.p)
        return model.mu * (high - low) + model.k * float(np.exp(model.alpha * self._history.excess) @ within)


def _busiest_start(times: Floats) -> float | None:
    if not times.size:
        return None
    return float(times[np.argmax(np.searchsorted(times, times + SEQUENCE_DAYS) - np.arange(times.size))])


def _reliability(weeks: WeeklyForecasts, level: float) -> tuple[ReliabilityGroup, ...]:
    n_groups = max(1, min(_RELIABILITY_GROUPS, weeks.chance.size // _LEAST_WEEKS_IN_GROUP))
    groups = []
    for rows in np.array_split(np.argsort(weeks.chance, kind="stable"), n_groups):
        seen = event_chance(weeks.observed[rows], level=level)
        low, high = min(seen.low, seen.share), max(seen.high, seen.share)
        groups.append(ReliabilityGroup(rows.size, float(weeks.chance[rows].mean()), seen.share, low, high))
    return tuple(groups)
