"""The model of aftershocks, how it would have done, and what comes next."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from quakerate.findings.rate_change import DatedRateChange
from quakerate.findings.unavailable import Unavailable, attempt, if_available, optional
from quakerate.sample.model import Sample
from quakerate.seismicity.etas.fitting import EtasFit, fit_etas
from quakerate.seismicity.etas.model import Parameters
from quakerate.seismicity.forecast.backtest import Backtest, backtest
from quakerate.seismicity.forecast.interface import HORIZONS
from quakerate.seismicity.forecast.outlook import Forecast, forecast
from quakerate.seismicity.gaps.exponential_check import FitCheck, check_exponential
from quakerate.seismicity.magnitudes.law import MagnitudeLaw
from quakerate.seismicity.space_time.model import SpaceTimeModel

# The space-time model foretells only events with coordinates, so nearly all must have them.
_LEAST_LOCATED = 0.97


@dataclass(frozen=True)
class Etas(Parameters):
    standard_errors: dict[str, float | None]
    log_likelihood: float
    poisson_log_likelihood: float
    n_before_start: int
    triggered_share: float
    growth_per_magnitude: float
    # How aftershocks grow with magnitude. It is unknown where events of one recorded time have no order.
    growth: Literal["rising", "flat", "unknown"]
    branching_ratio: float
    explosive: bool
    magnitude_law: MagnitudeLaw
    residuals: FitCheck | Unavailable
    fit: EtasFit = field(repr=False)


@dataclass(frozen=True, eq=False)
class DatedBacktest(Backtest):
    split: datetime
    sequence_start: datetime | None


@dataclass(frozen=True)
class DatedForecast(Forecast):
    horizon_days: dict[str, float]
    # Where the present period begins, if the underlying rate has changed.
    ordinary_since: datetime | None


@optional
def model_aftershocks(sample: Sample) -> Etas:
    fit = fit_etas(*sample.triggers, min_magnitude=sample.min_magnitude, end=sample.window_days)
    rescaled, total = fit.expected_counts[:-1], float(fit.expected_counts[-1])
    return Etas(
        **vars(fit.model),
        standard_errors=fit.standard_errors,
        log_likelihood=fit.log_likelihood,
        poisson_log_likelihood=fit.poisson_log_likelihood,
        n_before_start=fit.n_before_start,
        triggered_share=fit.triggered_share,
        growth_per_magnitude=math.exp(fit.model.alpha),
        growth="unknown" if not sample.order_known else "rising" if fit.model.alpha else "flat",
        branching_ratio=fit.branching_ratio,
        explosive=fit.explosive,
        magnitude_law=fit.magnitudes,
        residuals=attempt(check_exponential, rescaled, window_days=total, rng=sample.rng("etas residuals")),
        fit=fit,
    )


@optional
def run_backtest(sample: Sample, model: SpaceTimeModel | Unavailable) -> DatedBacktest:
    test = backtest(
        *sample.triggers,
        min_magnitude=sample.min_magnitude,
        window_days=sample.window_days,
        space_time=for_forecasts(sample, model),
        rng=sample.rng("backtest"),
        level=sample.level,
    )
    sequence = None if test.sequence_start_days is None else sample.time_at(test.sequence_start_days)
    return DatedBacktest(**vars(test), split=sample.time_at(test.split_days), sequence_start=sequence)


def look_ahead(
    sample: Sample,
    fit: FitCheck | Unavailable,
    etas: Etas | Unavailable,
    model: SpaceTimeModel | Unavailable,
    change: DatedRateChange,
) -> DatedForecast:
    present = change.periods[-1]
    ahead = forecast(
        sample.days,
        sample.magnitudes,
        min_magnitude=sample.min_magnitude,
        window_days=sample.window_days,
        exponential_rejected=isinstance(fit, FitCheck) and fit.exponential_rejected,
        space_time=for_forecasts(sample, model),
        etas=etas.fit if isinstance(etas, Etas) else None,
        since=present.start_days,
        level=sample.level,
        rng=sample.rng("forecast"),
    )
    since = present.start if present.start_days else None
    return DatedForecast(**vars(ahead), horizon_days=HORIZONS, ordinary_since=since)


def for_forecasts(sample: Sample, model: SpaceTimeModel | Unavailable) -> SpaceTimeModel | None:
    located = (sample.events["longitude"] + sample.events["latitude"]).notna().mean()
    return if_available(model) if located >= _LEAST_LOCATED else None
