"""Whether the underlying rate has changed: in the last year, or at any time."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from quakerate.core import Floats, Interval
from quakerate.errors import NotEnoughData
from quakerate.findings.declustering import Mainshocks
from quakerate.findings.fit import triggering_magnitudes
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.periods import poisson_interval
from quakerate.sample.model import Sample
from quakerate.seismicity.rate.periods import SteadyPeriod
from quakerate.seismicity.rate.recent import RECENT_DAYS
from quakerate.seismicity.rate.verdict import RateChange, judge_rate_change
from quakerate.seismicity.rate.window_rate import window_rate


@dataclass(frozen=True, kw_only=True)
class DatedPeriod(SteadyPeriod):
    start: datetime
    end: datetime


@dataclass(frozen=True)
class PresentRate:
    """Of the last period, by the method of the whole window's."""

    rate: float
    interval: Interval
    # The interval allows for clustering.
    widened: bool = False
    # One sequence holds most of the events.
    dominated: bool = False


@dataclass(frozen=True)
class DatedRateChange(RateChange):
    periods: tuple[DatedPeriod, ...] = field()
    # None where the rate has not changed: the window's own rates then apply today.
    present: PresentRate | None = None
    present_mainshocks: PresentRate | None = None
    recent_start: datetime | None = None
    # The change point's `mode`, `low` and `high`.
    change_dates: dict[str, datetime] | None = None
    needs: str | None = None


def judge_change(sample: Sample, mainshocks: Mainshocks | Unavailable) -> DatedRateChange:
    mainshock_days = None if isinstance(mainshocks, Unavailable) else sample.days[mainshocks.is_mainshock]
    try:
        found = judge_rate_change(
            mainshock_days,
            sample.triggers[0],
            magnitudes=sample.triggers[1],
            window_days=sample.window_days,
            rng=sample.rng("rate change"),
            level=sample.level,
        )
    except NotEnoughData as shortfall:
        whole = SteadyPeriod(0.0, sample.window_days, sample.days.size, sample.days.size / sample.window_days)
        return DatedRateChange("cannot_tell", "data", (_dated(whole, sample),), needs=shortfall.needs)
    found = replace(found, periods=tuple(_dated(period, sample) for period in found.periods))
    dated = DatedRateChange(**vars(found), recent_start=sample.time_at(sample.window_days - RECENT_DAYS))
    if found.change_point and (jump := found.change_point.change):
        days = {"mode": jump.days, **vars(jump.days_interval)}
        dated = replace(dated, change_dates={name: sample.time_at(day) for name, day in days.items()})
    if since := found.periods[-1].start_days:
        dated = replace(
            dated,
            present=_rate_since(since, sample.days, sample, triggering_magnitudes(sample)),
            present_mainshocks=None if mainshock_days is None else _rate_since(since, mainshock_days, sample),
        )
    return dated


def _dated(period: SteadyPeriod, sample: Sample) -> DatedPeriod:
    # Days lose the last microsecond of a long window.
    end = sample.window.end if period.end_days == sample.window_days else sample.time_at(period.end_days)
    return DatedPeriod(**vars(period), start=sample.time_at(period.start_days), end=end)


def _rate_since(since: float, days: Floats, sample: Sample, magnitudes: Floats | None = None) -> PresentRate:
    days, span = days[days >= since] - since, sample.window_days - since
    if days.size < 2:
        return PresentRate(
            days.size / span, poisson_interval(days.size, exposure_days=span, level=sample.level)
        )
    found = window_rate(
        days,
        window_days=span,
        magnitudes=None if magnitudes is None else magnitudes[-days.size :],
        level=sample.level,
        rng=sample.rng("present rate"),
    )
    return PresentRate(found.rate, found.interval, found.widened, found.dominated)
