"""What comes next: each method's forecast from the end of the data, and which of them leads."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import DAYS_PER_YEAR, Interval
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import as_numbers, check_level
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.forecast.backtest import Backtest
from quakerate.seismicity.forecast.methods import Answer, Question, by_etas, by_poisson, by_share
from quakerate.seismicity.forecast.sequence import Trigger, far_higher, recent_trigger
from quakerate.seismicity.magnitudes.b_value import TOLERANCE, at_or_above
from quakerate.seismicity.magnitudes.law import fit_magnitude_law
from quakerate.seismicity.magnitudes.return_periods import magnitudes_above
from quakerate.seismicity.times import as_times

HORIZONS = {"day": 1.0, "week": float(DAYS_PER_WEEK), "month": 30.0, "year": DAYS_PER_YEAR}
# No headline speaks of a year from a shorter window.
SHORTEST_YEAR_DAYS = 330
# A forecast from less than this is marked as thin.
LEAST_HORIZONS = 3
LEAST_EVENTS = 10
_WEEK = list(HORIZONS).index("week")

Method = Literal["etas", "share", "poisson"]
# Why ETAS leads, or why it does not.
Reason = Literal["beats_share", "no_fit", "explosive", "no_backtest", "short_backtest", "lost_backtest"]


@dataclass(frozen=True)
class Outlook:
    """For events at or above one magnitude, within one horizon."""

    magnitude: float
    # In the whole window.
    n_observed: int
    # Of at least one. Above the largest observed magnitude there is only the range.
    chance: float | None
    # What the errors of the parameters and of b allow.
    chance_range: Interval
    # The central range of the number. An end is infinite where simulated cascades ran away.
    count: Interval | None
    # The window is under three horizons long, or has under ten events.
    thin: bool


@dataclass(frozen=True)
class Forecast:
    method: Method
    reason: Reason
    # The leading method, at the threshold.
    day: Outlook
    week: Outlook
    month: Outlook
    year: Outlook
    # A week picked at random: the share of past weeks with an event, or Poisson's chance where that leads.
    ordinary_week_chance: float
    # Recent events put the coming week far above an ordinary one.
    during_sequence: bool
    # If so, and the leading method ignores recent events, its figures are too low.
    understates_now: bool
    # In a sequence, ETAS's chance where it does not lead; or, where it gives none, the event that is the cause.
    raised_week_chance: float | None
    trigger: Trigger | None
    # The method to quote for larger magnitudes. During a sequence, a steady one would understate them.
    method_for_larger: Method
    spans_a_year: bool
    largest_magnitude: float
    # By method and horizon, one outlook per magnitude. ETAS looks no further ahead than the window is long.
    tables: dict[str, dict[str, tuple[Outlook, ...]]]
    etas_paths: dict[str, int]


def forecast(
    days: ArrayLike,
    magnitudes: ArrayLike,
    *,
    min_magnitude: float,
    window_days: float,
    exponential_rejected: bool,
    rng: np.random.Generator,
    etas: EtasFit | None = None,
    backtest: Backtest | None = None,
    level: float = 0.95,
) -> Forecast:
    """From the window's own events, and from ETAS and its backtest where the data gave them."""
    check_level(level)
    times, sizes = as_numbers(days, "days"), as_numbers(magnitudes, "magnitudes")
    if times.size != sizes.size:
        raise InputError(f"Give one magnitude for each time; got {sizes.size} for {times.size}.")
    if etas and (etas.end != window_days or etas.magnitudes.min_magnitude != min_magnitude):
        raise InputError("etas must be fitted with the same min_magnitude, and with end=window_days.")
    kept = np.flatnonzero(sizes >= min_magnitude - TOLERANCE)
    kept = kept[np.argsort(times[kept], kind="stable")]
    times, sizes = as_times(times[kept], window_days), sizes[kept]
    if not times.size:
        raise NotEnoughData("at least one event")

    law, largest = None, float(sizes.max())
    with suppress(NotEnoughData):
        law = fit_magnitude_law(sizes, min_magnitude=min_magnitude)
    asked = np.array([min_magnitude, *(magnitudes_above(min_magnitude, largest) if law else [])])
    question = Question(times, window_days, asked, np.array(list(HORIZONS.values())), law, level)
    share_rng, etas_rng = rng.spawn(2)
    poisson = by_poisson(question)
    answers = {"poisson": poisson, "share": by_share(question, poisson, share_rng)}
    paths: list[int] = []
    if etas and (reach := question.horizons[question.horizons <= window_days]).size:
        answers["etas"], paths = by_etas(replace(question, horizons=reach), etas, etas_rng)
    observed = [at_or_above(sizes, magnitude).size for magnitude in asked]
    tables = {name: _table(answer, question, observed) for name, answer in answers.items()}

    reason = _reason(etas, backtest)
    ordinary: Method = "share" if exponential_rejected else "poisson"
    method: Method = "etas" if reason == "beats_share" else ordinary
    steady = answers["share" if method == "etas" else ordinary]
    trigger, raised = recent_trigger(question, sizes), False
    if "week" in tables.get("etas", {}):
        trigger, raised = None, far_higher(answers["etas"], steady, _WEEK, triggered=trigger is not None)
    return Forecast(
        method=method,
        reason=reason,
        **{name: tables[method][name][0] for name in HORIZONS},
        ordinary_week_chance=float(steady.chance[_WEEK, 0]),
        during_sequence=raised or trigger is not None,
        understates_now=(raised or trigger is not None) and method != "etas",
        raised_week_chance=tables["etas"]["week"][0].chance if raised and method != "etas" else None,
        trigger=trigger,
        method_for_larger="etas" if raised else method,
        spans_a_year=window_days >= SHORTEST_YEAR_DAYS,
        largest_magnitude=largest,
        tables=tables,
        etas_paths=dict(zip(HORIZONS, paths, strict=False)),
    )


def _reason(etas: EtasFit | None, backtest: Backtest | None) -> Reason:
    if etas is None:
        return "no_fit"
    if etas.explosive:
        return "explosive"
    if backtest is None:
        return "no_backtest"
    if not backtest.long_enough_to_lead:
        return "short_backtest"
    return "beats_share" if backtest.beats_share else "lost_backtest"


def _table(answer: Answer, question: Question, observed: list[int]) -> dict[str, tuple[Outlook, ...]]:
    def outlook(row: int, column: int) -> Outlook:
        seen = observed[column] > 0
        return Outlook(
            magnitude=float(question.magnitudes[column]),
            n_observed=observed[column],
            chance=float(answer.chance[row, column]) if seen else None,
            chance_range=Interval(
                float(answer.chance_low[row, column]), float(answer.chance_high[row, column])
            ),
            count=answer.counts[row][column] if seen else None,
            thin=bool(question.window_days < LEAST_HORIZONS * question.horizons[row])
            or question.days.size < LEAST_EVENTS,
        )

    return {
        name: tuple(outlook(row, column) for column in range(question.magnitudes.size))
        for row, name in zip(range(len(answer.counts)), HORIZONS, strict=False)
    }
