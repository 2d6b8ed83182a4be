"""What comes next: the forecast from the end of the data, beside an ordinary period."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Interval
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import check_level
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.forecast.interface import HORIZONS, Count, Prediction, Targets
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.forecast.space_time.futures import Futures
from quakerate.seismicity.forecast.steady import LEAST_PERIODS, PoissonModel, ShareModel
from quakerate.seismicity.forecast.temporal_etas import temporal_model
from quakerate.seismicity.magnitudes.b_value import at_or_above
from quakerate.seismicity.magnitudes.law import magnitude_law_or_usual
from quakerate.seismicity.magnitudes.return_periods import magnitudes_above
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.times import as_times

# No headline speaks of a year from a shorter record.
SHORTEST_YEAR_DAYS = 330
# A forecast from less than this is marked as thin.
LEAST_HORIZONS = 3
LEAST_EVENTS = 10
# A week stands out where it expects this many times an ordinary one's events.
TIMES_ORDINARY = 2.5
# With fewer futures, the top of a range can move twofold with the seed.
STEADY_PATHS = 400
_WEEK = list(HORIZONS).index("week")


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
    count: Count | None
    # The record is under three horizons long, or the study has under ten events.
    thin: bool


@dataclass(frozen=True)
class Forecast:
    method: Literal["space_time", "etas", "generic_etas"]
    # What applies at the end of the data, at the threshold.
    day: Outlook
    week: Outlook
    month: Outlook
    year: Outlook
    # A week picked at random from the present period. None where that is under ten weeks, or has no event.
    ordinary_method: Literal["share", "poisson"] | None
    ordinary_week_chance: float | None
    # Recent events put the coming week far above an ordinary one.
    during_sequence: bool
    spans_a_year: bool
    largest_magnitude: float
    # By method and horizon, one outlook per magnitude. The steady methods describe the present period.
    tables: dict[str, dict[str, tuple[Outlook, ...]]]
    # The futures simulated for each horizon.
    n_paths: dict[str, int]
    # With coordinates: the futures themselves, which every table and map reads, and their source.
    futures: Futures | None = field(repr=False, compare=False)
    forecaster: Forecaster | None = field(repr=False, compare=False)


def forecast(
    days: ArrayLike,
    magnitudes: ArrayLike,
    *,
    min_magnitude: float,
    window_days: float,
    exponential_rejected: bool,
    rng: np.random.Generator,
    space_time: SpaceTimeModel | None = None,
    etas: EtasFit | None = None,
    since: float = 0.0,
    backtest: object = None,
    level: float = 0.95,
) -> Forecast:
    """From the space-time model, or else from temporal ETAS, which is fitted here unless `etas` serves.

    `since` is the day on which the underlying rate last changed. `backtest` is no longer read.
    """
    check_level(level)
    if etas and (etas.end != window_days or etas.magnitudes.min_magnitude != min_magnitude):
        raise InputError("etas must be fitted with the same min_magnitude, and with end=window_days.")
    if space_time and (space_time.end != window_days or space_time.min_magnitude != min_magnitude):
        raise InputError("space_time must be fitted to the same study.")
    events = Triggers.of(days, magnitudes, min_magnitude=min_magnitude)
    times, sizes = as_times(events.days, window_days), np.round(events.excess + min_magnitude, 9)
    if not times.size:
        raise NotEnoughData("at least one event")
    if not 0 <= since < window_days:
        raise InputError(f"since must be a day of the window; got {since:g}.")

    asked = np.array([min_magnitude, *magnitudes_above(min_magnitude, sizes.max())])
    law = magnitude_law_or_usual(sizes, min_magnitude=min_magnitude)
    targets = Targets(asked, np.array(list(HORIZONS.values())), law, level)
    leading, steady = rng.spawn(2)
    method: Literal["space_time", "etas", "generic_etas"]
    forecaster, futures, record_days = None, None, window_days
    if space_time:
        forecaster, record_days = Forecaster(space_time), window_days - space_time.history.origin
        method, futures = "space_time", forecaster.simulate(window_days, leading)
        now = futures.predict(asked, targets.horizons, level=level)
    else:
        model = temporal_model(
            etas.history if etas else events, min_magnitude, start=since, end=window_days, fit=etas
        )
        method, now = model.name, model.predict(targets, leading)
    tables: dict[str, dict[str, tuple[Outlook, ...]]] = {method: _table(now, asked, sizes, record_days)}

    present, length = times[times >= since] - since, window_days - since
    usual: Literal["share", "poisson"] | None = None
    if present.size:
        for name, kind in ("share", ShareModel), ("poisson", PoissonModel):
            tables[name] = _table(kind(present, length).predict(targets, steady), asked, sizes, length)
        if length >= LEAST_PERIODS * HORIZONS["week"]:
            usual = "share" if exponential_rejected else "poisson"
    ordinary = tables[usual]["week"][0] if usual else None
    return Forecast(
        method=method,
        **{name: tables[method][name][0] for name in HORIZONS},
        ordinary_method=usual,
        ordinary_week_chance=ordinary.chance if ordinary else None,
        during_sequence=ordinary is not None and _stands_out(tables[method]["week"][0], ordinary),
        spans_a_year=record_days >= SHORTEST_YEAR_DAYS,
        largest_magnitude=float(sizes.max()),
        tables=tables,
        n_paths=dict(zip(HORIZONS, now.n_paths, strict=True)),
        futures=futures,
        forecaster=forecaster,
    )


def _stands_out(week: Outlook, ordinary: Outlook) -> bool:
    """By the median number. Where an ordinary week's is 0, by the Poisson mean that gives the same chance."""
    assert week.count and ordinary.count and week.chance and ordinary.chance
    if ordinary.count.median:
        return week.count.median > TIMES_ORDINARY * ordinary.count.median + 1
    return bool(1 - week.chance < (1 - ordinary.chance) ** TIMES_ORDINARY)


def _table(found: Prediction, asked: Floats, sizes: Floats, record: float) -> dict[str, tuple[Outlook, ...]]:
    observed = [at_or_above(sizes, magnitude).size for magnitude in asked]
    return {
        name: tuple(
            Outlook(
                magnitude=float(asked[column]),
                n_observed=seen,
                chance=float(found.chance[row, column]) if seen else None,
                chance_range=Interval(*found.chance_range[row, column].tolist()),
                count=found.counts[row][column] if seen else None,
                thin=bool(record < LEAST_HORIZONS * length) or sizes.size < LEAST_EVENTS,
            )
            for column, seen in enumerate(observed)
        )
        for row, (name, length) in enumerate(HORIZONS.items())
    }
