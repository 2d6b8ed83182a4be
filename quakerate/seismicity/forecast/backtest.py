"""How well a model would have forecast: fitted on the window's first part, frozen, and scored on the rest."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from quakerate.core import Bools, Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level
from quakerate.inference.distributions import normal_critical
from quakerate.inference.periods import DAYS_PER_WEEK, counts_per_period, event_chance
from quakerate.seismicity.etas.fitting import MIN_EVENTS, fit_etas
from quakerate.seismicity.etas.model import Parameters, Triggers
from quakerate.seismicity.forecast.interface import ForecastModel
from quakerate.seismicity.forecast.steady import NegativeBinomialModel, PoissonModel, ShareModel
from quakerate.seismicity.forecast.temporal_etas import EtasModel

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
_BASELINES = {"share": ShareModel, "negative_binomial": NegativeBinomialModel, "poisson": PoissonModel}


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
    # The share of weeks inside the model's count range, and the probability that it gave those ranges.
    # That exceeds the level, since counts are whole.
    coverage: float
    expected_coverage: float
    # More weeks fell outside than 1% of calibrated forecasts would leave.
    ranges_too_narrow: bool
    # The model's mean chance of an event, the share of weeks with one, and whether they differ at 1%.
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
class WeeklyForecasts:
    start_days: Floats
    observed: Ints
    # Of at least one event.
    chance: Floats
    # The central range of the count. `high` is infinite where a cascade may well run away.
    low: Floats
    high: Floats
    probability_of_range: Floats
    probability_of_observed: Floats


@dataclass(frozen=True, eq=False)
class Comparison(Scores):
    split_days: float
    n_training_events: int
    training_share: float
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


@dataclass(frozen=True, eq=False)
class Backtest(Comparison):
    model: Parameters
    explosive: bool


def backtest(
    days: ArrayLike, magnitudes: ArrayLike, *, min_magnitude: float, window_days: float, level: float = 0.95
) -> Backtest:
    """Of ETAS. `days` count from the window's start. Those before it are negative, and serve as triggers."""
    events = Triggers.of(days, magnitudes, min_magnitude=min_magnitude)
    held_out = HeldOutWeeks(events.days, window_days=window_days, level=level)
    if (n_training := held_out.training.sum()) < MIN_EVENTS:
        raise NotEnoughData(
            f"at least {MIN_EVENTS} events in the first 60% of the window; this study has {n_training}"
        )
    try:
        fit = fit_etas(days, magnitudes, min_magnitude=min_magnitude, end=held_out.training_end)
    except NotEnoughData as shortfall:
        raise NotEnoughData(f"the first 60% of the window to give {shortfall.needs}") from shortfall
    comparison = held_out.compare("etas", EtasModel(fit, events))
    return Backtest(**vars(comparison), model=fit.model, explosive=fit.explosive)


class HeldOutWeeks:
    """The window's last weeks, which score any model that is fitted up to `training_end`. `days` rise."""

    def __init__(self, days: Floats, *, window_days: float, level: float = 0.95) -> None:
        check_level(level)
        self.days, self.end, self.level = days[(days >= 0) & (days <= window_days)], window_days, level
        counts = counts_per_period(self.days, window_days=window_days, period_days=DAYS_PER_WEEK)
        self.training, self.observed = np.split(counts, [int(TRAINING_SHARE * counts.size)])
        if (n_weeks := self.observed.size) < MIN_WEEKS:
            raise NotEnoughData(f"at least {MIN_WEEKS} whole weeks to test on; this study has {n_weeks}")
        self.starts = DAYS_PER_WEEK * np.arange(self.training.size, counts.size, dtype=np.float64)
        self.training_end = math.nextafter(self.starts[0], 0)

    def compare(self, name: str, model: ForecastModel) -> Comparison:
        """Scores the model, under that name, beside the steady ones."""
        baselines = {key: kind(self.days, self.training_end) for key, kind in _BASELINES.items()}
        forecasts = {key: self._replay(each) for key, each in (baselines | {name: model}).items()}
        split, n_training = float(self.starts[0]), int(self.training.sum())

        def gain(start: float, end: float) -> float:
            return model.log_likelihood(start, end) - baselines["poisson"].log_likelihood(start, end)

        later, whole_gain = self.days[n_training:], gain(split, self.end)
        scores = _scores(name, forecasts, self.starts >= split, whole_gain, later.size)
        busiest, without = None, None
        if later.size:
            following = np.searchsorted(later, later + SEQUENCE_DAYS) - np.arange(later.size)
            busiest = float(later[following.argmax()])
            calm = min(busiest + SEQUENCE_DAYS, self.end)
            kept = (self.starts + DAYS_PER_WEEK <= busiest) | (self.starts >= calm)
            n_events = int(np.count_nonzero((later < busiest) | (later > calm)))
            without = _scores(name, forecasts, kept, whole_gain - gain(busiest, calm), n_events)
        return Comparison(
            **vars(scores),
            split_days=split,
            n_training_events=n_training,
            training_share=event_chance(self.training).share,
            sequence_start_days=busiest,
            without_sequence=without,
            reliability=_reliability(forecasts[name], self.level),
            beats_share=scores.brier[name] < scores.brier["share"],
            beats_negative_binomial=scores.log_score[name] > scores.log_score["negative_binomial"],
            every_week_had_one=bool(self.training.all() and self.observed.all()),
            long_enough_to_lead=self.observed.size >= WEEKS_TO_LEAD and n_training >= EVENTS_TO_LEAD,
            weeks=forecasts[name],
        )

    def _replay(self, model: ForecastModel) -> WeeklyForecasts:
        weekly = model.weekly_probabilities(self.starts, int(1.2 * self.observed.max()) + 128)
        tails, rows = np.array([1 - self.level, 1 + self.level]) / 2, []
        for probabilities, count in zip(weekly, self.observed, strict=True):
            running = probabilities.cumsum()
            low, high = running.searchsorted(tails).tolist()
            high, reached = (high, running[high]) if high < running.size else (math.inf, 1)
            inside = reached - (running[low - 1] if low else 0)
            rows.append((1 - probabilities[0], low, high, inside, probabilities[count]))
        return WeeklyForecasts(self.starts, self.observed, *np.transpose(rows))


def _scores(name: str, models: dict[str, WeeklyForecasts], kept: Bools, gain: float, n_events: int) -> Scores:
    def mean(values: Floats | Bools) -> float:
        return float(values[kept].mean())

    weeks, n_weeks = models[name], int(kept.sum())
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
        brier={key: mean((each.chance - (each.observed > 0)) ** 2) for key, each in models.items()},
        log_score={
            key: mean(np.log(np.maximum(each.probability_of_observed, LEAST_PROBABILITY)))
            for key, each in models.items()
        },
        coverage=coverage,
        expected_coverage=expected,
        ranges_too_narrow=bool(bdtr(round(coverage * n_weeks), n_weeks, expected) < 0.01),
        mean_chance=chance,
        observed_share=share,
        chances_run=("high" if chance > share else "low") if is_off else None,
    )


def _reliability(weeks: WeeklyForecasts, level: float) -> tuple[ReliabilityGroup, ...]:
    n_groups = max(1, min(_RELIABILITY_GROUPS, weeks.chance.size // _LEAST_WEEKS_IN_GROUP))
    groups = []
    for rows in np.array_split(np.argsort(weeks.chance, kind="stable"), n_groups):
        seen = event_chance(weeks.observed[rows], level=level)
        low, high = min(seen.low, seen.share), max(seen.high, seen.share)
        groups.append(ReliabilityGroup(rows.size, float(weeks.chance[rows].mean()), seen.share, low, high))
    return tuple(groups)
