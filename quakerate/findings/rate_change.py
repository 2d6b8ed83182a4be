"""Whether the rate of mainshocks has changed: in the last year, or at any time."""

from dataclasses import dataclass
from datetime import datetime

from quakerate.errors import NotEnoughData
from quakerate.findings.declustering import Mainshocks
from quakerate.findings.unavailable import Unavailable, if_available, needed
from quakerate.sample.model import Sample
from quakerate.seismicity.gaps.exponential_check import FitCheck
from quakerate.seismicity.rate.recent import RECENT_DAYS
from quakerate.seismicity.rate.verdict import RateChange, judge_rate_change


@dataclass(frozen=True)
class DatedRateChange(RateChange):
    recent_start: datetime | None = None
    # The change point's `mode`, `low` and `high`.
    change_dates: dict[str, datetime] | None = None
    needs: str | None = None


def judge_change(
    sample: Sample, mainshocks: Mainshocks | Unavailable, fit: FitCheck | Unavailable, incomplete: bool
) -> DatedRateChange:
    try:
        found = judge_rate_change(
            sample.days[needed(mainshocks, "mainshocks, and finding them needs ").is_mainshock],
            sample.days,
            window_days=sample.window_days,
            rng=sample.rng("rate change"),
            incomplete=incomplete,
            level=sample.level,
            check=if_available(fit),
        )
    except NotEnoughData as shortfall:
        return DatedRateChange("cannot_tell", "data", needs=shortfall.needs)
    dates: dict[str, datetime] | None = None
    if found.change_point and (jump := found.change_point.change):
        days = {"mode": jump.days, **vars(jump.days_interval)}
        dates = {name: sample.time_at(day) for name, day in days.items()}
    recent_start = sample.time_at(sample.window_days - RECENT_DAYS)
    return DatedRateChange(**vars(found), recent_start=recent_start, change_dates=dates)
