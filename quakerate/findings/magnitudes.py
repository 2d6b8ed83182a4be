"""Whether the catalog is complete, the b-value, and how often larger events come."""

from dataclasses import dataclass
from itertools import takewhile

import pandas as pd

from quakerate.catalog.model import Period
from quakerate.findings.declustering import Mainshocks
from quakerate.findings.unavailable import Unavailable, attempt, if_available, needed, optional
from quakerate.sample.model import Sample
from quakerate.seismicity.magnitudes.b_value import TOLERANCE, BValue, b_positive, b_value
from quakerate.seismicity.magnitudes.completeness import CompletenessCheck, check_threshold
from quakerate.seismicity.magnitudes.return_periods import ReturnPeriod, return_periods
from quakerate.seismicity.rate.window_rate import WindowRate, window_rate

# A period is named by its last moment, as the window is on the first screen.
TICK = pd.Timedelta(1, "us")
# With this many events, the count can check the law.
FEWEST_TO_QUOTE = 5


@dataclass(frozen=True)
class Law:
    min_magnitude: float
    b: BValue
    return_periods: tuple[ReturnPeriod, ...]
    # The largest magnitude that the count bears out, and the smallest at which the law falls short of it.
    quoted: ReturnPeriod | None
    understated_from: float | None


@dataclass(frozen=True)
class Magnitudes:
    check: CompletenessCheck | Unavailable
    completeness: float | None
    incomplete: bool
    # In the whole window, and not only in a part of it or of the area.
    incomplete_throughout: bool
    suggested_min_magnitude: float | None
    period_dates: tuple[Period, ...]
    b_value: float | None
    b_fit: BValue | Unavailable
    b_positive: BValue | Unavailable
    b_mainshocks: BValue | Unavailable
    largest: float
    law: Law | Unavailable


def study_magnitudes(sample: Sample, rate: WindowRate, mainshocks: Mainshocks | Unavailable) -> Magnitudes:
    threshold, magnitudes = sample.min_magnitude, sample.magnitudes
    checked = attempt(
        check_threshold,
        sample.all_magnitudes["days"],
        sample.all_magnitudes["mag"],
        window_days=sample.window_days,
        min_magnitude=threshold,
        floor=sample.catalog.coverage.magnitude_floor,
    )
    check, fit = if_available(checked), attempt(b_value, magnitudes, min_magnitude=threshold)
    complete_from = check.overall.complete_from if check else None
    return Magnitudes(
        check=checked,
        completeness=check.overall.maximum_curvature if check else None,
        incomplete=bool(check and check.incomplete),
        incomplete_throughout=complete_from is not None and complete_from > threshold,
        suggested_min_magnitude=check.suggested_min_magnitude if check else None,
        period_dates=tuple(
            Period(sample.time_at(period.start_days), sample.time_at(period.end_days) - TICK)
            for period in (check.periods if check else ())
        ),
        b_value=fit.value if isinstance(fit, BValue) else None,
        b_fit=fit,
        b_positive=attempt(b_positive, magnitudes, min_magnitude=threshold),
        b_mainshocks=attempt(
            lambda: b_value(magnitudes[needed(mainshocks).is_mainshock], min_magnitude=threshold)
        ),
        largest=magnitudes.max(),
        law=_law(sample, rate, fit, checked),
    )


@optional
def _law(
    sample: Sample, rate: WindowRate, fit: BValue | Unavailable, check: CompletenessCheck | Unavailable
) -> Law:
    b, window_days, level = needed(fit), sample.window_days, sample.level
    anchor = needed(check, "a check of completeness, which needs ").suggested_min_magnitude
    if anchor is None:
        anchor = sample.min_magnitude
    else:  # a law that is fitted through a roll-off is far too shallow
        b = b_value(sample.magnitudes, min_magnitude=anchor)
        days = sample.days[sample.magnitudes >= anchor - TOLERANCE]
        rate = window_rate(days, window_days=window_days, level=level, rng=sample.rng("complete events"))
    rows = return_periods(
        sample.magnitudes,
        min_magnitude=anchor,
        window_days=window_days,
        rate_interval=rate.interval,
        level=level,
    )
    sound = list(takewhile(lambda row: not row.understated, rows))
    quoted = next((row for row in reversed(sound) if row.n_observed >= FEWEST_TO_QUOTE), None)
    return Law(anchor, b, rows, quoted, next((row.magnitude for row in rows if row.understated), None))
