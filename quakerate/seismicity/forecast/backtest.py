"""How well a model would have forecast: fitted on the window's first part, frozen, and scored on the rest."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtrit

from quakerate.core import Bools, Floats, Interval, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level
from quakerate.inference.distributions import normal_critical
from quakerate.inference.periods import DAYS_PER_WEEK, counts_per_period, event_chance
from quakerate.seismicity.etas.fitting import MIN_EVENTS
from quakerate.seismicity.etas.model import Parameters, Triggers
from quakerate.seismicity.forecast.interface import ForecastModel
from quakerate.seismicity.forecast.space_time.hindcasts import Hindcasts
from quakerate.seismicity.forecast.space_time.places import place_gains
from quakerate.seismicity.forecast.steady import NegativeBinomialModel, PoissonModel, ShareModel
from quakerate.seismicity.forecast.temporal_etas import temporal_model
from quakerate.seismicity.space_time.model import SpaceTimeModel

TRAINING_SHARE = 0.6
MIN_WEEKS = 10
# Neighbouring weeks are alike, so an interval comes from the scatter between this many runs of weeks.
BATCHES = 10
# A smaller gain is a tie, however steady.
LEAST_GAIN = 0.0005
SEQUENCE_DAYS = 30
# Smaller chances are lost in rounding. The floor applies to every forecast alike.
LEAST_PROBABILITY = 1e-9
_RELIABILITY_GROUPS = 6
_LEAST_WEEKS_IN_GROUP = 20
_BASELINES = {"share": ShareModel, "negative_binomial": NegativeBinomialModel, "poisson": PoissonModel}


@dataclass(frozen=True)
class Gain:
    """How much better a model scored than another, on the same weeks or events."""

    value: float
    interval: Interval
    verdict: Literal["better", "tie", "worse"]
    n: int


def paired_gain(days: Floats, gains: Floats, level: float = 0.95) -> Gain:
    """The mean of the gains. Its interval is from batches of whole weeks, of equal length in time."""
    weeks = days // DAYS_PER_WEEK
    batch = ((weeks - weeks.min()) * BATCHES // (np.ptp(weeks) + 1)).astype(np.int64)
    mean, n_batches = float(gains.mean()), np.unique(batch).size
    margin = math.inf
    if n_batches > 1:
        error = math.sqrt((np.bincount(batch, gains - mean) ** 2).sum() * n_batches / (n_batches - 1))
        margin = float(stdtrit(n_batches - 1, (1 + level) / 2)) * error / gains.size
    interval = Interval(mean - margin, mean + margin)
    if abs(mean) <= max(margin, LEAST_GAIN):
        return Gain(mean, interval, "tie", gains.size)
    return Gain(mean, interval, "better" if mean > 0 else "worse", gains.size)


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

    def brier(self) -> Floats:
        return np.asarray((self.chance - (self.observed > 0)) ** 2)

    def log_score(self) -> Floats:
        return np.log(np.maximum(self.probability_of_observed, LEAST_PROBABILITY))


@dataclass(frozen=True, eq=False)
class Comparison(Scores):
    split_days: float
    n_training_events: int
    training_share: float
    # The largest sequence is the 30 days with the most events. Weeks that touch them are left out.
    sequence_start_days: float | None
    without_sequence: Scores | None
    reliability: tuple[ReliabilityGroup, ...]
    # In the Brier score over the share, and in the log score over the negative binomial.
    chance_gain: Gain
    count_gain: Gain
    # Those two verdicts are "better".
    beats_share: bool
    beats_negative_binomial: bool
    # In training and in the test, so that no forecast of the chance could beat the share.
    every_week_had_one: bool
    weeks: WeeklyForecasts = field(repr=False)


@dataclass(frozen=True, eq=False)
class Backtest(Comparison):
    # Its key in `brier` and `log_score`.
    method: Literal["space_time", "etas", "generic_etas"]
    # The frozen parameters of a temporal model.
    model: Parameters | None
    # In nats per event, of the weekly maps over a smoothed map of earlier events. It needs coordinates.
    place_gain: Gain | None


def backtest(
    days: ArrayLike,
    magnitudes: ArrayLike,
    *,
    min_magnitude: float,
    window_days: float,
    space_time: SpaceTimeModel | None = None,
    rng: np.random.Generator | None = None,
    level: float = 0.95,
) -> Backtest:
    """Of the space-time model, which is fitted anew to the earlier weeks, or else of temporal ETAS.

    `days` count from the window's start. Those before it are negative, and serve as triggers.
    """
    events = Triggers.of(days, magnitudes, min_magnitude=min_magnitude)
    held_out = HeldOutWeeks(events.days, window_days=window_days, level=level)
    if (n_training := held_out.training.sum()) < MIN_EVENTS:
        raise NotEnoughData(
            f"at least {MIN_EVENTS} events in the first 60% of the window; this study has {n_training}"
        )
    if not space_time:
        model = temporal_model(events, min_magnitude, start=0, end=held_out.training_end)
        comparison = held_out.compare(model.name, model)
        return Backtest(**vars(comparison), method=model.name, model=model.fit.model, place_gain=None)

    rng, first = rng or np.random.default_rng(0), held_out.starts[0]
    weeks = Hindcasts.refitted(space_time, held_out.days, first, rng)
    comparison = held_out.compare("space_time", weeks)
    when, gains = place_gains(weeks, first, held_out.starts[-1] + DAYS_PER_WEEK, rng)
    places = paired_gain(when, gains, level) if gains.size else None
    return Backtest(**vars(comparison), method="space_time", model=None, place_gain=places)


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
        own, share, bursty = forecasts[name], forecasts["share"], forecasts["negative_binomial"]
        chance = paired_gain(self.starts, share.brier() - own.brier(), self.level)
        count = paired_gain(self.starts, own.log_score() - bursty.log_score(), self.level)
        return Comparison(
            **vars(scores),
            split_days=split,
            n_training_events=n_training,
            training_share=event_chance(self.training).share,
            sequence_start_days=busiest,
            without_sequence=without,
            reliability=_reliability(forecasts[name], self.level),
            chance_gain=chance,
            count_gain=count,
            beats_share=chance.verdict == "better",
            beats_negative_binomial=count.verdict == "better",
            every_week_had_one=bool(self.training.all() and self.observed.all()),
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
            rows.append((min(max(1 - probabilities[0], 0), 1), low, high, inside, probabilities[count]))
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
        brier={key: mean(each.brier()) for key, each in models.items()},
        log_score={key: mean(each.log_score()) for key, each in models.items()},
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
