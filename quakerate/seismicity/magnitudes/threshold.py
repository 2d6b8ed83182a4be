"""Whether a catalog is complete at a study's threshold, period by period."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import as_numbers, require
from quakerate.seismicity.magnitudes.b_value import MIN_EVENTS, TOLERANCE, at_or_above, find_bin_width
from quakerate.seismicity.magnitudes.completeness import BIN_WIDTH, Completeness, completeness
from quakerate.seismicity.magnitudes.steps import Record, Steps, find_steps, overlay
from quakerate.seismicity.times import as_times


@dataclass(frozen=True)
class PeriodCompleteness:
    start_days: float
    end_days: float
    # The source's floor, where nothing shows a shortfall above it.
    complete_from: float
    # The threshold, or where that is too low, one bin more: the estimate is uncertain, and lets a few go.
    counted_from: float
    n_events: int
    # The classical estimates, which decide nothing. None, here and below, where events are too few.
    estimate: Completeness | None


@dataclass(frozen=True)
class CompletenessCheck:
    floor: float
    has_magnitudes_below_threshold: bool
    overall: Completeness | None
    periods: tuple[PeriodCompleteness, ...]
    # The study's own events alone, where the source has smaller ones.
    from_threshold: Completeness | None
    # Some period is complete only from above the threshold.
    incomplete: bool
    # If so, a threshold at which this check finds none that is.
    suggested_min_magnitude: float | None

    @property
    def counted(self) -> Steps:
        edges = [0, *(period.end_days for period in self.periods)]
        return Steps(np.array(edges), np.array([period.counted_from for period in self.periods]))


def check_threshold(
    days: ArrayLike,
    magnitudes: ArrayLike,
    *,
    window_days: float,
    min_magnitude: float,
    floor: float | None = None,
) -> CompletenessCheck:
    """Is the catalog complete at `min_magnitude` throughout the window? Pass the events below it too."""
    times, values = as_numbers(days, "days"), as_numbers(magnitudes, "magnitudes")
    if times.size != values.size:
        raise InputError("days and magnitudes must be lists of the same length.")
    times, values = as_times(times, window_days), values[np.argsort(times, kind="stable")]
    # A source with nothing at all below some magnitude was cut there, whatever was asked of it. Above the
    # threshold, though, that is a shortfall.
    smallest = values.min(initial=min_magnitude)
    lowest = math.floor((smallest + TOLERANCE) * 10) / 10 if smallest < min_magnitude else min_magnitude
    floor = lowest if floor is None else max(floor, lowest)
    listed = values >= floor - TOLERANCE
    times, values = times[listed], values[listed]
    require(values.size, MIN_EVENTS, "events of any magnitude")
    if np.ptp(values) < BIN_WIDTH + TOLERANCE:
        raise NotEnoughData("magnitudes that differ from each other")

    record = Record(times, values, window_days, max(BIN_WIDTH, find_bin_width(values)))
    steps_from = cache(lambda level: find_steps(record, level))

    def steps_for(threshold: float) -> Steps:
        # Dense local networks can put the peak at a tiny magnitude, and so hide a roll-off everywhere else.
        level = max(threshold, floor)
        return overlay(steps_from(floor), steps_from(level), floor=level, shortest=record.cell_days)

    def with_margin(level: float, threshold: float) -> float:
        margin = BIN_WIDTH if record.width == BIN_WIDTH else 0
        return round(level + margin, 6) if level > max(threshold, floor) + TOLERANCE else threshold

    steps, sound = steps_for(min_magnitude), min_magnitude
    while (needed := with_margin(float(steps_for(sound).levels.max()), sound)) > sound:
        sound = needed
    period_of = steps.period_of(times)
    members = (values[period_of == index] for index in range(steps.levels.size))
    has_smaller = at_or_above(values, min_magnitude).size < values.size
    return CompletenessCheck(
        floor=floor,
        has_magnitudes_below_threshold=has_smaller,
        overall=_if_enough(values, floor),
        periods=tuple(
            PeriodCompleteness(
                start, end, level, with_margin(level, min_magnitude), sizes.size, _if_enough(sizes, floor)
            )
            for (start, end), level, sizes in zip(
                pairwise(steps.edges.tolist()), steps.levels.tolist(), members, strict=True
            )
        ),
        from_threshold=_if_enough(values, min_magnitude) if has_smaller else None,
        incomplete=sound > min_magnitude,
        suggested_min_magnitude=sound if sound > min_magnitude else None,
    )


def _if_enough(values: Floats, floor: float) -> Completeness | None:
    with suppress(NotEnoughData):
        return completeness(values, floor=floor)
    return None
