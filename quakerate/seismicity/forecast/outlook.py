"""What comes next: each method's forecast from the end of the data, and which of them leads."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Interval
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import check_level
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.forecast.backtest import Backtest
from quakerate.seismicity.forecast.interface import HORIZONS, Count, ForecastModel, Prediction, Targets
from quakerate.seismicity.forecast.sequence import Trigger, far_higher, recent_trigger
from quakerate.seismicity.forecast.steady import PoissonModel, ShareModel
from quakerate.seismicity.forecast.temporal_etas import EtasModel
from quakerate.seismicity.magnitudes.b_value import at_or_above
from quakerate.seismicity.magnitudes.law import fit_magnitude_law
from quakerate.seismicity.magnitudes.return_periods import magnitudes_above
from quakerate.seismicity.times import as_times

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
    count: Count | None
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
    # In a sequence: ETAS's chance where it does not lead; or, where it gives none, the event that caused it.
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
    if etas and (etas.end != window_days or etas.magnitudes.min_magnitude != min_magnitude):
        raise InputError("etas must be fitted with the same min_magnitude, and with end=window_days.")
    events = Triggers.of(days, magnitudes, min_magnitude=min_magnitude)
    times, sizes = as_times(events.days, window_days), np.round(events.excess + min_magnitude, 9)
    if not times.size:
        raise NotEnoughData("at least one event")

    law, largest = None, float(sizes.max())
    with suppress(NotEnoughData):
        law = fit_magnitude_law(sizes, min_magnitude=min_magnitude)
    asked = np.array([min_magnitude, *(magnitudes_above(min_magnitude, largest) if law else [])])
    targets = Targets(asked, np.array(list(HORIZONS.values())), law, level)
    models: dict[str, ForecastModel] = {
        "poisson": PoissonModel(times, window_days),
        "share": ShareModel(times, window_days),
        **({"etas": EtasModel(etas, etas.history)} if etas else {}),
    }
    predictions = {
        name: model.predict(replace(targets, horizons=reach), stream)
        for (name, model), stream in zip(models.items(), rng.spawn(len(models)), strict=True)
        if (reach := targets.horizons[targets.horizons <= model.longest_horizon_days]).size
    }
    tables = {name: _table(each, asked, sizes, window_days) for name, each in predictions.items()}

    reason, method, steady, responsive = _roles(etas, backtest, exponential_rejected)
    now, ordinary = predictions.get(responsive), predictions[steady]
    trigger, raised = recent_trigger(times, sizes, min_magnitude, window_days), False
    if now and len(now.chance) > _WEEK:
        trigger, raised = None, far_higher(now, ordinary, _WEEK, triggered=trigger is not None)
    during_sequence = raised or trigger is not None
    return Forecast(
        method=method,
        reason=reason,
        **{name: tables[method][name][0] for name in HORIZONS},
        ordinary_week_chance=float(ordinary.chance[_WEEK, 0]),
        during_sequence=during_sequence,
        understates_now=during_sequence and method == steady,
        raised_week_chance=tables[responsive]["week"][0].chance if raised and method == steady else None,
        trigger=trigger,
        method_for_larger=responsive if raised else method,
        spans_a_year=window_days >= SHORTEST_YEAR_DAYS,
        largest_magnitude=largest,
        tables=tables,
        etas_paths=dict(zip(HORIZONS, now.n_paths if now else (), strict=False)),
    )


def _roles(fit: EtasFit | None, test: Backtest | None, uneven: bool) -> tuple[Reason, Method, Method, Method]:
    """The reason; the leader; the model of an ordinary week; and the model that responds to recent events."""
    reason: Reason
    if fit is None or fit.explosive:
        reason = "explosive" if fit else "no_fit"
    elif test is None or not test.long_enough_to_lead:
        reason = "short_backtest" if test else "no_backtest"
    elif test.beats_share:
        return "beats_share", "etas", "share", "etas"
    else:
        reason = "lost_backtest"
    steady: Method = "share" if uneven else "poisson"
    return reason, steady, steady, "etas"


def _table(found: Prediction, asked: Floats, sizes: Floats, window: float) -> dict[str, tuple[Outlook, ...]]:
    observed = [at_or_above(sizes, magnitude).size for magnitude in asked]
    return {
        name: tuple(
            Outlook(
                magnitude=float(asked[column]),
                n_observed=seen,
                chance=float(found.chance[row, column]) if seen else None,
                chance_range=Interval(*found.chance_range[row, column].tolist()),
                count=found.counts[row][column] if seen else None,
                thin=bool(window < LEAST_HORIZONS * HORIZONS[name]) or sizes.size < LEAST_EVENTS,
            )
            for column, seen in enumerate(observed)
        )
        for row, name in enumerate(list(HORIZONS)[: len(found.counts)])
    }
