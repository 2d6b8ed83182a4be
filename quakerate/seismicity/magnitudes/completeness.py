"""The classical estimates of the magnitude above which a catalog records every earthquake."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_numbers, require
from quakerate.seismicity.magnitudes.b_value import TOLERANCE, at_or_above, b_value, find_bin_width

MIN_EVENTS = 50
BIN_WIDTH = 0.1
# Maximum curvature runs low by about this much (Woessner and Wiemer 2005).
CORRECTION = 0.2
STABILITY_RANGE = 0.5
# A roll-off is a shortfall of small events that is significant even for a b-value as low as this.
LOWEST_PLAUSIBLE_B = 0.6
# Small, because the bin that is tested is picked for its lead.
TEST_SIZE = 0.002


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
