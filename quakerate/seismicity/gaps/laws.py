"""Which law describes the gaps best, and what each says of the wait still to come."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.errors import InputError, NotEnoughData
from quakerate.inference.checks import as_gaps, as_numbers, require
from quakerate.seismicity.gaps.families import FAMILIES, Law

MIN_GAPS = 20
# On exponential gaps, one of four rivals leads by a little quite often, and by this much rarely.
CLEAR_LEAD = 6.0
MIN_GAPS_FOR_MEDIAN = 10
_LEAST_LOG_SPREAD = 1e-3
_DISTANCE_POINTS = 2500


@dataclass(frozen=True)
class FittedLaw:
    parameters: Law
    n_parameters: int
    log_likelihood: float
    aic: float
    delta_aic: float
    # The Kolmogorov-Smirnov distance: exact up to 2,500 gaps, and to within 0.0005 beyond.
    distance: float


@dataclass(frozen=True)
class GapLaws:
    # By name, from the lowest AIC to the highest.
    laws: Mapping[str, FittedLaw]
    best: str
    beats_exponential: bool
    # Whether the best law clearly leads the next.
    clear_best: bool
    # Whether even the best is further from the data than its own samples would be, at about the 1% level.
    best_misfits: bool
    # Under the best law: the wait still to come once a gap outlasts three in four, against its start.
    wait_after_quiet: Literal["longer", "same", "shorter"]
    n_gaps: int
    n_zero_gaps: int


def compare_gap_laws(gaps: ArrayLike) -> GapLaws:
    """Fit each law to the gaps, in days. Zeros are left out of all: few laws give them a density."""
    every = as_gaps(gaps)
    positive = np.sort(every[every > 0])
    require(positive.size, MIN_GAPS, "gaps longer than zero")
    if np.log(positive).std() < _LEAST_LOG_SPREAD:
        raise NotEnoughData("gaps of different lengths; these are all alike")

    fits = []
    for name, family in FAMILIES.items():
        law = family.fit(positive)
        size, log_likelihood = len(fields(law)), float(law.log_density(positive).sum())
        fits.append((2 * (size - log_likelihood), name, law, size, log_likelihood))
    fits.sort(key=lambda fit: fit[0])
    laws = {
        name: FittedLaw(law, size, log_likelihood, aic, aic - fits[0][0], _distance(law, positive))
        for aic, name, law, size, log_likelihood in fits
    }
    best, second, *_ = laws
    at_start, later = median_wait([0, np.quantile(positive, 0.75)], law=laws[best].parameters)
    growth = later / at_start
    return GapLaws(
        laws=laws,
        best=best,
        beats_exponential=laws["exponential"].delta_aic > CLEAR_LEAD,
        clear_best=laws[second].delta_aic > CLEAR_LEAD,
        # Kolmogorov's 1% point, which is cautious for a law that was fitted to the same gaps.
        best_misfits=laws[best].distance > 1.63 / math.sqrt(positive.size),
        wait_after_quiet="longer" if growth > 1.1 else "shorter" if growth < 1 / 1.1 else "same",
        n_gaps=positive.size,
        n_zero_gaps=every.size - positive.size,
    )


def median_wait(elapsed_days: ArrayLike, *, law: Law) -> Floats:
    """For each time since the last event, the further days within which the next has an even chance."""
    elapsed = np.maximum(_as_elapsed(elapsed_days), 1e-100)
    target = law.log_survival(elapsed) - math.log(2)
    # Bisection on the log of the wait: it needs no bracket where a survival function underflows.
    low, high = np.full(elapsed.size, -40.0), np.full(elapsed.size, 40.0)
    for _ in range(36):
        middle = (low + high) / 2
        too_short = law.log_survival(elapsed + np.exp(middle)) > target
        low, high = np.where(too_short, middle, low), np.where(too_short, high, middle)
    return np.asarray(np.exp(high))


def observed_median_wait(elapsed_days: ArrayLike, *, gaps: ArrayLike) -> Floats:
    """The same from the gaps that lasted longer, with no law. NaN where fewer than ten did."""
    elapsed, ordered = _as_elapsed(elapsed_days), np.sort(as_gaps(gaps))
    longer = (ordered[first:] for first in np.searchsorted(ordered, elapsed, side="right"))
    medians = [np.median(each) if each.size >= MIN_GAPS_FOR_MEDIAN else np.nan for each in longer]
    return np.asarray(np.subtract(medians, elapsed))


def _as_elapsed(elapsed_days: ArrayLike) -> Floats:
    elapsed = as_numbers(np.atleast_1d(elapsed_days), "elapsed_days")
    if (elapsed < 0).any():
        raise InputError("elapsed_days must not be negative. Count them from the last event.")
    return elapsed


def _distance(law: Law, ordered: Floats) -> float:
    """At a fixed number of ranks, unlike `ks_1samp`, so that it costs the same at any n."""
    ranks = np.unique(np.linspace(0, ordered.size - 1, _DISTANCE_POINTS).round().astype(np.int64))
    fitted = -np.expm1(law.log_survival(ordered[ranks]))
    return float(np.abs(fitted - (ranks + 0.5) / ordered.size).max() + 0.5 / ordered.size)
