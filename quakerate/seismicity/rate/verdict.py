"""One answer to "has the rate changed?", withheld where the catalog or its declustering could fake one."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.seismicity.gaps.exponential_check import FitCheck, check_exponential
from quakerate.seismicity.rate.change_point import ChangePoint, RateJump, change_point
from quakerate.seismicity.rate.recent import RECENT_DAYS, RecentChange, recent_change
from quakerate.seismicity.times import as_times

_LARGE_RATIO = 2


@dataclass(frozen=True)
class RateChange:
    verdict: Literal["higher", "lower", "no_change", "cannot_tell"]
    # Why it cannot tell: too little data, missed events, a change that only declustering made, or a lull in
    # mainshocks during a busy year.
    reason: Literal["data", "incomplete", "declustering", "sequence"] | None
    recent_count: int | None = None
    expected_count: float | None = None
    # Neither is run on an incomplete catalog.
    recent: RecentChange | None = None
    change_point: ChangePoint | None = None
    # The change point's Bayes factor is high, but only declustering made it so, and no date is named.
    date_withheld: bool = False
    # All the events of the last year, where sequences made them more than a steady rate gives.
    busy_year_count: int | None = None
    # Before the last year, the rate doubled or halved: that of the mainshocks, and that of all events.
    earlier_shift: bool = False


def judge_rate_change(
    mainshock_days: ArrayLike,
    all_days: ArrayLike,
    *,
    window_days: float,
    rng: np.random.Generator,
    incomplete: bool = False,
    level: float = 0.95,
    resolution_days: float = 0.0,
    check: FitCheck | None = None,
) -> RateChange:
    """The mainshocks decide, unless all the events together look steady and independent.

    Among crowded events, declustering windows catch many by chance. Each large event then leaves a hole, and
    the last year, which no later window reaches, a surplus. `check` is `check_exponential` of `all_days`,
    where that is at hand.
    """
    recent = recent_change(mainshock_days, window_days=window_days, level=level)
    counts = recent.recent_count, recent.expected_count
    if incomplete:
        return RateChange("cannot_tell", "incomplete", *counts)

    @cache
    def independent() -> bool:
        fit = check or check_exponential(
            all_days, window_days=window_days, rng=rng, resolution_days=resolution_days
        )
        return not fit.exponential_rejected

    point = change_point(mainshock_days, window_days=window_days, level=level)
    withheld = bool(
        point.change and independent() and not change_point(all_days, window_days=window_days).change
    )
    if withheld:
        point = replace(point, change=None)
    of_all = recent_change(all_days, window_days=window_days)
    outruns_mainshocks = recent.verdict == "lower" or of_all.ratio >= _LARGE_RATIO * recent.ratio
    busy_count = of_all.recent_count if of_all.verdict == "higher" and outruns_mainshocks else None
    shift = bool(point.change and _is_shift(point.change, as_times(all_days, window_days), window_days))
    found = RateChange(recent.verdict, None, *counts, recent, point, withheld, busy_count, shift)
    if recent.verdict not in ("no_change", of_all.verdict) and independent():
        return replace(found, verdict="cannot_tell", reason="declustering")
    if recent.verdict == "lower" and busy_count:
        return replace(found, verdict="cannot_tell", reason="sequence")
    return found


def _is_shift(change: RateJump, all_times: Floats, window_days: float) -> bool:
    """The hole that a large event's window leaves is no shift: there, all events go the other way."""
    if not 0 < change.days < window_days - RECENT_DAYS:
        return False
    n_before = int(np.searchsorted(all_times, change.days))
    before = np.array([change.rate_before, n_before / change.days])
    after = np.array([change.rate_after, (all_times.size - n_before) / (window_days - change.days)])
    return bool((after >= _LARGE_RATIO * before).all() or (before >= _LARGE_RATIO * after).all())
