"""The Gutenberg-Richter law: each unit of magnitude makes earthquakes 10^b times rarer."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Bools, Floats
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import as_numbers, require

MIN_EVENTS = 20
# Covers magnitudes that were once stored in single precision.
TOLERANCE = 1e-6
# After a larger earthquake, a network may still miss a step up that is smaller than this.
MIN_STEP_UP = 0.1


@dataclass(frozen=True)
class BValue:
    value: float
    standard_error: float
    # The step in which the catalog reports magnitudes; 0 where they are not rounded.
    bin_width: float
    n: int


def b_value(magnitudes: ArrayLike, *, min_magnitude: float, bin_width: float | None = None) -> BValue:
    """Binned maximum likelihood (Tinti and Mulargia 1987), with the error of Shi and Bolt (1982).

    Magnitudes below `min_magnitude` are left out. Pass them as reported: rounding them after a cut leaves
    half a bin at the bottom, and lowers b by a tenth. The catalog's own `bin_width` is found by default.
    """
    kept = at_or_above(magnitudes, min_magnitude)
    width = find_bin_width(kept) if bin_width is None else bin_width
    return _fit(kept, min_magnitude, width, f"events of magnitude {min_magnitude:g} or more")


def b_positive(magnitudes: ArrayLike, *, min_magnitude: float, bin_width: float | None = None) -> BValue:
    """The b-value of the steps up between consecutive magnitudes, given in order of time.

    A network that has just recorded one event would record a larger one too, so events missed in the
    rush of aftershocks do not bend this estimate (van der Elst 2021).
    """
    kept = at_or_above(magnitudes, min_magnitude)
    width = find_bin_width(kept) if bin_width is None else bin_width
    steps = at_or_above(np.diff(kept), MIN_STEP_UP)
    return _fit(steps, MIN_STEP_UP, width, "events that are larger than the one before")


def share_at_or_above(
    magnitude: ArrayLike, *, min_magnitude: float, b: ArrayLike, bin_width: float = 0.0
) -> Floats:
    """Of the events reported at or above `min_magnitude`, the share at or above `magnitude`. Broadcasts."""
    above = round_up(magnitude, bin_width) - round_up(min_magnitude, bin_width)
    return np.asarray(10.0 ** (-np.asarray(b, dtype=np.float64) * np.maximum(above, 0)))


def find_bin_width(magnitudes: Floats) -> float:
    """The step in which most of the magnitudes are reported, or 0 where they are not rounded."""
    # Many tenths fall on a rarer grid by chance, so it has to hold every magnitude.
    for width, share in ((0.5, 1), (0.25, 1), (0.2, 1), (0.1, 0.5), (0.05, 1), (0.01, 0.5), (0.001, 0.5)):
        if np.count_nonzero(_on_grid(magnitudes, width)) >= share * magnitudes.size:
            return width
    return 0.0


def round_up(magnitude: ArrayLike, bin_width: float) -> Floats:
    """The lowest magnitude at or above this one that a catalog with such bins can report."""
    values = np.asarray(magnitude, dtype=np.float64)
    return np.round(np.ceil((values - TOLERANCE) / bin_width) * bin_width, 9) if bin_width else values


def at_or_above(magnitudes: ArrayLike, min_magnitude: float) -> Floats:
    values = as_numbers(magnitudes, "magnitudes")
    return values[values >= min_magnitude - TOLERANCE]


def excess_over(values: Floats, cut: float, width: float) -> Floats:
    excess = values - round_up(cut, width)
    # A rounded magnitude stands for a bin that starts half a step below it. The few that are reported more
    # finely start at the cut itself.
    return np.where(_on_grid(values, width), excess, values - cut - width / 2) if width else excess


def _on_grid(magnitudes: Floats, width: float) -> Bools:
    return np.abs(magnitudes - np.round(magnitudes / width) * width) <= TOLERANCE


def _fit(values: Floats, cut: float, width: float, noun: str) -> BValue:
    if width < 0:
        raise InputError(f"bin_width must be 0 or more, not {width:g}.")
    require(values.size, MIN_EVENTS, noun)
    excess = excess_over(values, cut, width)
    mean = float(excess.mean())
    if mean <= TOLERANCE or np.ptp(values) <= TOLERANCE:
        raise NotEnoughData("magnitudes that differ from each other")
    b = (math.log1p(width / mean) / width if width else 1 / mean) / math.log(10)
    error = math.log(10) * b**2 * float(excess.std()) / math.sqrt(values.size - 1)
    return BValue(b, error, width, values.size)
