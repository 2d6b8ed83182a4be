"""How often larger earthquakes come, by the Gutenberg-Richter law and by count."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Interval
from quakerate.inference.distributions import normal_critical
from quakerate.inference.periods import poisson_interval
from quakerate.seismicity.magnitudes.b_value import TOLERANCE, at_or_above, b_value, share_at_or_above
from quakerate.seismicity.magnitudes.steps import Steps
from quakerate.seismicity.magnitudes.weichert import PooledLaw, count_where_complete

STEP = 0.5
# The table goes this far past the largest event, but not past the largest ever recorded on Earth.
REACH = 1.0
LARGEST_KNOWN = 9.5


@dataclass(frozen=True)
class ReturnPeriod:
    """For events at or above `magnitude`. Beyond the largest observed there are ranges only."""

    magnitude: float
    # In the time that is complete for this magnitude, which is `observed_days` long.
    n_observed: int
    observed_days: float
    rate: float | None
    rate_range: Interval
    # The return period.
    days: float | None
    days_range: Interval
    # The count is too high for any rate in the range: here the law understates the study's own record.
    understated: bool


def return_periods(
    magnitudes: ArrayLike,
    *,
    min_magnitude: float,
    window_days: float,
    rate_interval: Interval,
    level: float = 0.95,
) -> tuple[ReturnPeriod, ...]:
    """One row per half unit above `min_magnitude`, whose own rate lies in `rate_interval`.

    A range pairs the lowest rate with the steepest law and the highest with the shallowest, since a rich
    sequence can move both at once.
    """
    kept = at_or_above(magnitudes, min_magnitude)
    fit = b_value(kept, min_magnitude=min_magnitude)
    at = magnitudes_above(min_magnitude, kept.max())
    observed = [(magnitude, at_or_above(kept, magnitude).size, window_days) for magnitude in at]
    return _rows(observed, min_magnitude, PooledLaw(fit, kept.size / window_days), rate_interval, level)


def pooled_return_periods(
    days: Floats,
    magnitudes: Floats,
    steps: Steps,
    law: PooledLaw,
    *,
    min_magnitude: float,
    rate_interval: Interval,
    level: float = 0.95,
) -> tuple[ReturnPeriod, ...]:
    """The same from `weichert`'s law. Each magnitude is counted in every period that is complete for it."""
    at = np.array(magnitudes_above(min_magnitude, magnitudes.max()))
    counts, exposures = count_where_complete(days, magnitudes, steps, at)
    observed = zip(at.tolist(), counts.tolist(), exposures.tolist(), strict=True)
    return _rows(observed, min_magnitude, law, rate_interval, level)


def _rows(
    observed: Iterable[tuple[float, int, float]],
    min_magnitude: float,
    law: PooledLaw,
    rate_interval: Interval,
    level: float,
) -> tuple[ReturnPeriod, ...]:
    fit = law.b
    margin = normal_critical(level) * fit.standard_error
    slopes = [fit.value, fit.value + margin, max(fit.value - margin, 0)]
    rows = []
    for magnitude, count, exposure in observed:
        shares = share_at_or_above(magnitude, min_magnitude=min_magnitude, b=slopes, bin_width=fit.bin_width)
        share, lowest, highest = shares.tolist()
        rate = share * law.rate
        low = lowest * rate_interval.low
        high = highest * rate_interval.high if math.isfinite(rate_interval.high) else math.inf
        rows.append(
            ReturnPeriod(
                magnitude=magnitude,
                n_observed=count,
                observed_days=exposure,
                rate=rate if count else None,
                rate_range=Interval(low, high),
                days=_period(rate) if count else None,
                days_range=Interval(_period(high), _period(low)),
                understated=poisson_interval(count, exposure_days=exposure, level=level).low > high,
            )
        )
    return tuple(rows)


def magnitudes_above(min_magnitude: float, largest: float) -> list[float]:
    """The half units above the threshold, up to one unit past the largest event."""
    first = math.floor((min_magnitude + TOLERANCE) / STEP) + 1
    last = math.floor(min(largest + REACH, LARGEST_KNOWN) / STEP)
    return [STEP * index for index in range(first, last + 1)]


def _period(rate: float) -> float:
    return 1 / rate if rate else math.inf
