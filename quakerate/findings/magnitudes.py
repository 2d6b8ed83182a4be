"""Whether the catalog is complete, the b-value, and how often larger events come."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

import numpy as np
import pandas as pd

from quakerate.catalog.model import Period
from quakerate.core import Floats, Interval
from quakerate.findings.declustering import Mainshocks
from quakerate.findings.unavailable import Unavailable, attempt, if_available, needed, optional
from quakerate.sample.model import Sample
from quakerate.seismicity.magnitudes.b_value import TOLERANCE, BValue, b_positive, b_value
from quakerate.seismicity.magnitudes.return_periods import ReturnPeriod, pooled_return_periods, return_periods
from quakerate.seismicity.magnitudes.threshold import CompletenessCheck
from quakerate.seismicity.magnitudes.weichert import count_where_complete, weichert
from quakerate.seismicity.rate.window_rate import WindowRate

# A period is named by its last moment, as the window is on the first screen.
TICK = pd.Timedelta(1, "us")
# With this many events, the count can check the law.
FEWEST_TO_QUOTE = 5
# The b-value over time comes from runs of at least this many events, and from about this many runs at most.
EVENTS_PER_RUN = 100
MOST_RUNS = 25


@dataclass(frozen=True)
class Law:
    min_magnitude: float
    # Of events at or above `min_magnitude`.
    rate: float
    b: BValue
    # Whether it also rests on earlier periods, each from the magnitude at which it is complete.
    pooled: bool
    return_periods: tuple[ReturnPeriod, ...]
    # The largest magnitude that the count bears out, and the smallest at which the law falls short of it.
    quoted: ReturnPeriod | None
    understated_from: float | None
    # The rate at or above each recorded magnitude, in the time that is complete for it.
    observed_magnitudes: Floats = field(repr=False)
    observed_rates: Floats = field(repr=False)


@dataclass(frozen=True)
class DatedB:
    start: datetime
    end: datetime
    min_magnitude: float
    b: BValue


@dataclass(frozen=True)
class Magnitudes:
    # These seven are about the study as it was asked for. The rest are about its complete part.
    check: CompletenessCheck | Unavailable
    completeness: float | None
    poorest_completeness: float | None
    incomplete: bool
    suggested_min_magnitude: float | None
    asked_min_magnitude: float
    period_dates: tuple[Period, ...]
    threshold_raised: bool
    start_moved: bool
    b_value: float | None
    b_fit: BValue | Unavailable
    b_positive: BValue | Unavailable
    b_mainshocks: BValue | Unavailable
    b_over_time: tuple[DatedB, ...]
    largest: float
    law: Law | Unavailable


def study_magnitudes(
    sample: Sample,
    checked: CompletenessCheck | Unavailable,
    rate: WindowRate,
    mainshocks: Mainshocks | Unavailable,
) -> Magnitudes:
    asked, threshold, magnitudes = sample.asked or sample, sample.min_magnitude, sample.magnitudes
    check, fit = if_available(checked), attempt(b_value, magnitudes, min_magnitude=threshold)
    return Magnitudes(
        check=checked,
        completeness=check.overall.maximum_curvature if check and check.overall else None,
        poorest_completeness=max(each.complete_from for each in check.periods) if check else None,
        incomplete=bool(check and check.incomplete),
        suggested_min_magnitude=check.suggested_min_magnitude if check else None,
        asked_min_magnitude=asked.min_magnitude,
        period_dates=tuple(
            Period(asked.time_at(period.start_days), asked.time_at(period.end_days) - TICK)
            for period in (check.periods if check else ())
        ),
        threshold_raised=threshold > asked.min_magnitude,
        start_moved=sample.window.start > asked.window.start,
        b_value=fit.value if isinstance(fit, BValue) else None,
        b_fit=fit,
        b_positive=attempt(b_positive, magnitudes, min_magnitude=threshold),
        b_mainshocks=attempt(
            lambda: b_value(magnitudes[needed(mainshocks).is_mainshock], min_magnitude=threshold)
        ),
        b_over_time=tuple(_b_over_time(asked, check, threshold)) if check else (),
        largest=asked.magnitudes.max(),
        law=_law(sample, rate, fit, checked),
    )


def _b_over_time(asked: Sample, check: CompletenessCheck, threshold: float) -> Iterator[DatedB]:
    """No run crosses a step of completeness above the threshold, and each counts from its own level."""
    steps = check.counted.not_below(threshold)
    counted = asked.magnitudes >= steps.at(asked.days) - TOLERANCE
    per_run, period_of = max(EVENTS_PER_RUN, counted.sum() // MOST_RUNS), steps.period_of(asked.days)
    for period, level in enumerate(steps.levels.tolist()):
        rows = np.flatnonzero(counted & (period_of == period))
        for run in np.array_split(rows, max(rows.size // per_run, 1)):
            if fit := if_available(attempt(b_value, asked.magnitudes[run], min_magnitude=level)):
                yield DatedB(
                    asked.time_at(asked.days[run[0]]), asked.time_at(asked.days[run[-1]]), level, fit
                )


@optional
def _law(
    sample: Sample, rate: WindowRate, fit: BValue | Unavailable, check: CompletenessCheck | Unavailable
) -> Law:
    asked, threshold, level = sample.asked or sample, sample.min_magnitude, sample.level
    b, at_threshold = needed(fit), rate.rate
    steps = needed(check, "a check of completeness, which needs ").counted.not_below(threshold)
    record, pooled = (asked.days, asked.magnitudes, steps), steps.levels.size > 1
    if pooled:
        law = weichert(*record, min_magnitude=threshold)
        b, at_threshold, scale = law.b, law.rate, law.rate / rate.rate
        # Weichert's own error takes events to be independent. The headline's interval allows for clustering.
        ends = Interval(rate.interval.low * scale, rate.interval.high * scale)
        rows = pooled_return_periods(*record, law, min_magnitude=threshold, rate_interval=ends, level=level)
    else:
        rows = return_periods(
            sample.magnitudes,
            min_magnitude=threshold,
            window_days=sample.window_days,
            rate_interval=rate.interval,
            level=level,
        )
    sound = list(takewhile(lambda row: not row.understated, rows))
    recorded = np.unique(asked.magnitudes[asked.magnitudes >= steps.at(asked.days) - TOLERANCE])
    counts, exposures = count_where_complete(*record, recorded)
    return Law(
        min_magnitude=threshold,
        rate=at_threshold,
        b=b,
        pooled=pooled,
        return_periods=rows,
        quoted=next((row for row in reversed(sound) if row.n_observed >= FEWEST_TO_QUOTE), None),
        understated_from=next((row.magnitude for row in rows if row.understated), None),
        observed_magnitudes=recorded,
        observed_rates=counts / exposures,
    )
