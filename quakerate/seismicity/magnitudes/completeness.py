"""The magnitude above which a catalog records every earthquake."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats, Ints
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import as_numbers, require
from quakerate.seismicity.magnitudes.b_value import TOLERANCE, at_or_above, b_value, find_bin_width
from quakerate.seismicity.times import as_times

MIN_EVENTS = 50
BIN_WIDTH = 0.1
# Maximum curvature runs low by about this much (Woessner and Wiemer 2005).
CORRECTION = 0.2
STABILITY_RANGE = 0.5
# A roll-off is a shortfall of small events that is significant even for a b-value as low as this.
LOWEST_PLAUSIBLE_B = 0.6
# Small, because the bin that is tested is picked for its lead, and each period is tested too.
TEST_SIZE = 0.002
MAX_PERIODS = 5
EVENTS_PER_PERIOD = 200


@dataclass(frozen=True)
class Completeness:
    n_events: int
    # The most populated bin, and that plus the correction.
    mode: float
    maximum_curvature: float
    # The lowest magnitude from which b holds steady, or None where it never does.
    b_stability: float | None
    # Whether small events are too few. If not, `maximum_curvature` only reflects the floor.
    rolls_off: bool
    # If so, `maximum_curvature`; or the median plus the correction, where the counts have no clear peak.
    complete_from: float | None
    bin_magnitudes: Floats
    bin_counts: Ints


@dataclass(frozen=True)
class PeriodCompleteness:
    start_days: float
    end_days: float
    # None where the period has too few events.
    estimate: Completeness | None


@dataclass(frozen=True)
class CompletenessCheck:
    floor: float
    has_magnitudes_below_threshold: bool
    overall: Completeness
    periods: tuple[PeriodCompleteness, ...]
    # The study's own events alone, where the source has smaller ones and there are enough.
    from_threshold: Completeness | None
    # Counts roll off above the threshold: in the whole window, in one of its periods or from the threshold.
    incomplete: bool
    # If so, the lowest threshold at which they do in none.
    suggested_min_magnitude: float | None


def completeness(magnitudes: ArrayLike, *, floor: float | None = None) -> Completeness:
    """Maximum curvature and b-stability. `floor` is where the source was cut: by default, its smallest."""
    values = as_numbers(magnitudes, "magnitudes")
    floor = float(values.min(initial=math.inf)) if floor is None else floor
    values = at_or_above(values, floor)
    require(values.size, MIN_EVENTS, "events of any magnitude")

    reported_in = find_bin_width(values)
    width = max(BIN_WIDTH, reported_in)
    # Where magnitudes are finer than the bins, a cut at 2.50 leaves the bin of 2.5 half empty.
    lowest_full = math.ceil((floor - TOLERANCE) / width + (0.5 if reported_in < width else 0))
    bins = np.floor((values + TOLERANCE) / width + 0.5).astype(np.int64)
    bins = bins[bins >= lowest_full]
    if bins.size == 0 or np.ptp(bins) == 0:
        raise NotEnoughData("magnitudes that differ from each other")

    counts = np.bincount(bins - lowest_full)
    centres = np.round((lowest_full + np.arange(counts.size)) * width, 2)
    peak = int(np.argmax(counts))
    curvature = round(float(centres[peak]) + CORRECTION, 2)
    complete_from = None
    if _has_peak(counts[: peak + 1], width):
        complete_from = curvature
    elif _too_flat(counts, width):
        complete_from = round(float(centres[np.argmax(2 * counts.cumsum() >= bins.size)]) + CORRECTION, 2)
    return Completeness(
        n_events=values.size,
        mode=float(centres[peak]),
        maximum_curvature=curvature,
        b_stability=_b_stability(centres, counts, width),
        rolls_off=complete_from is not None,
        complete_from=complete_from,
        bin_magnitudes=centres,
        bin_counts=counts,
    )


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
    as_times(times, window_days)
    # A source with nothing at all below some magnitude was cut there, whatever was asked of it. Above the
    # threshold, though, that is a shortfall.
    smallest = values.min(initial=min_magnitude)
    lowest = math.floor((smallest + TOLERANCE) * 10) / 10 if smallest < min_magnitude else min_magnitude
    floor = lowest if floor is None else max(floor, lowest)
    overall = completeness(values, floor=floor)

    n_periods = min(MAX_PERIODS, overall.n_events // EVENTS_PER_PERIOD)
    edges = np.linspace(0, window_days, n_periods + 1).tolist()
    period_of = np.digitize(times, edges[1:-1])
    periods = tuple(
        PeriodCompleteness(edges[index], edges[index + 1], _if_enough(values[period_of == index], floor))
        for index in range(n_periods if n_periods > 1 else 0)
    )
    # Dense local networks can put the peak at a tiny magnitude, and so hide a roll-off everywhere else.
    has_smaller = at_or_above(values, min_magnitude).size < overall.n_events
    from_threshold = _if_enough(values, min_magnitude) if has_smaller else None
    estimates = filter(None, [overall, from_threshold, *(period.estimate for period in periods)])
    needed = max(
        (each.complete_from for each in estimates if each.complete_from is not None), default=-math.inf
    )
    incomplete = needed > min_magnitude + TOLERANCE
    return CompletenessCheck(
        floor=floor,
        has_magnitudes_below_threshold=has_smaller,
        overall=overall,
        periods=periods,
        from_threshold=from_threshold,
        incomplete=incomplete,
        suggested_min_magnitude=needed if incomplete else None,
    )


def _if_enough(values: Floats, floor: float) -> Completeness | None:
    try:
        return completeness(values, floor=floor)
    except NotEnoughData:
        return None


def _has_peak(up_to_mode: Ints, width: float) -> bool:
    """Whether the last bin's lead is beyond chance: in a small complete catalog, a later bin often leads."""
    expected = 10 ** (-LOWEST_PLAUSIBLE_B * width * np.arange(up_to_mode.size))
    pvalue = stats.binom.sf(up_to_mode[-1] - 1, up_to_mode.sum(), expected[-1] / expected.sum())
    return bool(pvalue <= TEST_SIZE)


def _too_flat(counts: Ints, width: float) -> bool:
    """Whether the magnitudes lie too high for any plausible b. Their sum, in bins, is negative binomial."""
    ratio = 10 ** (-LOWEST_PLAUSIBLE_B * width)
    return bool(stats.nbinom.sf(counts @ np.arange(counts.size) - 1, counts.sum(), 1 - ratio) <= TEST_SIZE)


def _b_stability(centres: Floats, counts: Ints, width: float) -> float | None:
    """The first cut whose b is within its error of the mean b over the next half unit (Cao and Gao 2002)."""
    steps = max(round(STABILITY_RANGE / width), 2)
    binned = np.repeat(centres, counts)
    fits = []
    for index, cut in enumerate(centres):
        rest = binned[counts[:index].sum() :]
        if rest.size < MIN_EVENTS or rest[0] == rest[-1]:
            break
        fits.append(b_value(rest, min_magnitude=cut, bin_width=width))
        if len(fits) >= steps:
            first = fits[-steps]
            if abs(np.mean([fit.value for fit in fits[-steps:]]) - first.value) <= first.standard_error:
                return float(centres[index + 1 - steps])
    return None
