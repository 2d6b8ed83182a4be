"""The years and magnitudes in which the catalog is complete. Every other analysis sees those alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from quakerate.core import DAYS_PER_YEAR, Notice
from quakerate.errors import InputError
from quakerate.findings import wording as say
from quakerate.findings.unavailable import Unavailable, attempt
from quakerate.sample.model import DAY, Sample
from quakerate.sample.narrowing import narrow
from quakerate.sample.selection import MIN_EVENTS
from quakerate.sample.silences import refuse_silences
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.magnitudes.threshold import CompletenessCheck, check_threshold

# A complete stretch with less than this gives way to a higher threshold that has more.
ENOUGH_EVENTS = 20
ENOUGH_DAYS = DAYS_PER_YEAR
# A threshold that must rise goes up to this much further, where that keeps more years.
FURTHER_RISE = 0.3
# The start moves on to the next whole year, month or day, where that costs at most a twentieth of the time.
_UNITS = (("Y", 20 * DAYS_PER_YEAR), ("M", 20 * DAYS_PER_YEAR / 12), ("D", 20), ("min", 0))


@dataclass(frozen=True)
class _Stretch:
    """From `start` to the window's end, the catalog is complete at `min_magnitude`."""

    start: pd.Timestamp
    min_magnitude: float
    n_events: int


def keep_complete_part(sample: Sample) -> tuple[Sample, CompletenessCheck | Unavailable]:
    """With the check of the sample as it was asked for. A complete one is returned as it is."""
    asked = sample.asked or sample
    check = attempt(
        check_threshold,
        asked.all_magnitudes["days"],
        asked.all_magnitudes["mag"],
        window_days=asked.window_days,
        min_magnitude=asked.min_magnitude,
        floor=asked.catalog.coverage.magnitude_floor,
    )
    if isinstance(check, CompletenessCheck) and check.incomplete and not sample.asked:
        sample = _narrowed(sample, check)
    # One or two early events can be too little evidence for a cut, and their long gaps are still not quiet.
    refuse_silences(sample.catalog, sample.study, sample.window, spare_history=False)
    return sample, check


def _narrowed(sample: Sample, check: CompletenessCheck) -> Sample:
    kept = _choose(sample, list(_stretches(sample, check)))
    if kept.n_events < MIN_EVENTS:
        raise InputError(
            f"The catalog misses earthquakes below magnitude {check.periods[-1].complete_from:g} at the end "
            "of the window, and has too few larger ones for a study. Widen the area, or change --end."
        )
    notice = Notice("incomplete", " ".join(_reasons(sample, check, kept)))
    return narrow(sample, start=kept.start, min_magnitude=kept.min_magnitude, notice=notice)


def _stretches(sample: Sample, check: CompletenessCheck) -> Iterator[_Stretch]:
    """The longest for each threshold, the lowest first."""
    levels = [period.counted_from for period in check.periods]
    for level in sorted({each for each in levels if each >= levels[-1]}):
        poorer = [period.end_days for period in check.periods if period.counted_from > level]
        start = _round_start(sample, poorer[-1]) if poorer else sample.window.start
        counted = (sample.events["time"] >= start) & (sample.magnitudes >= level - TOLERANCE)
        yield _Stretch(start, level, int(counted.sum()))


def _choose(sample: Sample, stretches: list[_Stretch]) -> _Stretch:
    enough = [
        each
        for each in stretches
        if each.n_events >= ENOUGH_EVENTS and (sample.window.end - each.start) / DAY >= ENOUGH_DAYS
    ]
    if not enough:
        return max(stretches, key=lambda each: each.n_events)
    lowest = enough[0].min_magnitude
    reach = lowest if lowest == sample.min_magnitude else lowest + FURTHER_RISE + TOLERANCE
    return [each for each in enough if each.min_magnitude <= reach][-1]


def _round_start(sample: Sample, days: float) -> pd.Timestamp:
    """A step is dated by an event, and a window that opened on one would overstate the rate."""
    unit = next(unit for unit, shortest in _UNITS if sample.window_days - days >= shortest)
    following = sample.time_at(days).tz_localize(None).to_period(unit) + 1
    return following.start_time.tz_localize("UTC").as_unit("us")


def _reasons(sample: Sample, check: CompletenessCheck, kept: _Stretch) -> Iterator[str]:
    asked, threshold = say.magnitude(sample.min_magnitude), say.magnitude(kept.min_magnitude)
    if kept.min_magnitude > sample.min_magnitude:
        yield f"The catalog seems to miss earthquakes of {asked}, so the threshold is raised to {threshold}."
        if sample.study.null_rate or sample.study.prior:
            yield f"The claimed rate and the prior are about {asked}, and are left out."
    if kept.start > sample.window.start:
        year = (kept.start.month, kept.start.day) == (1, 1)
        first = kept.start.year if year else say.edge(kept.start, sample.timezone)
        yield (
            f"The figures rest on the time from {first} on: "
            f"earlier, the catalog misses earthquakes of {threshold}."
        )
        if (whole := check.suggested_min_magnitude) is not None:
            yield (
                f"To study the whole window, from {sample.window.start.year}, "
                f"use `--min-magnitude {say.plain(whole)}`."
            )
