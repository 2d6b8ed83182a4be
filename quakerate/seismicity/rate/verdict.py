"""One answer to "has the rate changed?", withheld where the catalog or its clustering could fake one."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.inference.checks import as_numbers
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.rate.change_point import ChangePoint, change_point
from quakerate.seismicity.rate.periods import MONTHS, Background, SteadyPeriod, steady_periods
from quakerate.seismicity.rate.recent import RECENT_DAYS, TEST_SIZE, RecentChange, long_enough, recent_change
from quakerate.seismicity.times import as_times, spread_times

_LARGE_RATIO = 2


@dataclass(frozen=True)
class RateChange:
    # About the last year, against all the years before.
    verdict: Literal["higher", "lower", "no_change", "cannot_tell"]
    # Why it cannot tell: too little data, missed events, a change that only the mainshocks show, or a lull in
    # mainshocks during a busy year.
    reason: Literal["data", "incomplete", "declustering", "sequence"] | None
    # Oldest first. There is one where no change is found, or none can be sought.
    periods: tuple[SteadyPeriod, ...]
    # What the counts below are of.
    counted: Literal["mainshock", "earthquake"] = "mainshock"
    recent_count: int | None = None
    expected_count: float | None = None
    # None of these is run on an incomplete catalog.
    recent: RecentChange | None = None
    # The rise of the last year's background in standard errors, and the dispersion that those allow for.
    background_score: float | None = None
    dispersion: float | None = None
    change_point: ChangePoint | None = None
    # The change point's Bayes factor is high, but clustering can explain that, and no date is named.
    date_withheld: bool = False
    # All the events of the last year, where sequences made them more than a steady rate gives.
    busy_year_count: int | None = None
    # The rate changed before the last year.
    earlier_shift: bool = False


def judge_rate_change(
    mainshock_days: ArrayLike | None,
    all_days: ArrayLike,
    *,
    window_days: float,
    rng: np.random.Generator,
    magnitudes: ArrayLike | None = None,
    incomplete: bool = False,
    level: float = 0.95,
    resolution_days: float = 0.0,
) -> RateChange:
    """A change counts only where both the mainshocks and the background of an ETAS model show it.

    `all_days` may begin with events before the window, at negative days. Their `magnitudes` tell the model
    which of them trigger most; without those, strong clustering raises more false alarms. Pass None for
    `mainshock_days` where there are no coordinates to find them by.
    """
    times = as_numbers(all_days, "all_days")
    sizes = np.zeros(times.size) if magnitudes is None else as_numbers(magnitudes, "magnitudes")
    days = as_times(times[times >= 0], window_days)
    mainshocks = None if mainshock_days is None else as_times(mainshock_days, window_days)
    counted = long_enough(days, window_days, "earthquakes") if mainshocks is None else mainshocks
    recent = recent_change(counted, window_days=window_days, level=level)
    found = RateChange(
        "cannot_tell",
        "incomplete",
        (SteadyPeriod(0.0, window_days, days.size, days.size / window_days),),
        "earthquake" if mainshocks is None else "mainshock",
        recent.recent_count,
        recent.expected_count,
    )
    if incomplete:
        return found

    of_all = recent_change(days, window_days=window_days)
    history = Triggers.of(times, sizes, min_magnitude=sizes.min())
    history = replace(history, days=spread_times(history.days, resolution_days=resolution_days, rng=rng))
    background = Background.of(history.until(window_days), window_days=window_days)
    periods = steady_periods(background, days, mainshocks)
    score = background.score(0, background.n_months - MONTHS, background.n_months)
    point = change_point(counted, window_days=window_days, level=level)
    withheld = point.change is not None and len(periods) == 1
    outruns_mainshocks = recent.verdict == "lower" or of_all.ratio >= _LARGE_RATIO * recent.ratio
    found = replace(
        found,
        periods=tuple(periods),
        recent=recent,
        background_score=score,
        dispersion=background.dispersion,
        change_point=replace(point, change=None) if withheld else point,
        date_withheld=withheld,
        busy_year_count=of_all.recent_count if of_all.verdict == "higher" and outruns_mainshocks else None,
        earlier_shift=any(period.end_days < window_days - RECENT_DAYS - 1 for period in periods),
    )
    if recent.verdict == "lower" and found.busy_year_count:
        return replace(found, reason="sequence")
    witnessed = (score if recent.verdict == "higher" else -score) > stats.norm.isf(TEST_SIZE / 2)
    if witnessed or recent.verdict == "no_change":
        return replace(found, verdict=recent.verdict, reason=None)
    # All events together are expected to fail a test that takes them to be independent.
    if mainshocks is None:
        return replace(found, verdict="no_change", reason=None)
    return replace(found, reason="declustering")
