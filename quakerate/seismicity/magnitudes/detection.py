"""The ways in which a network can record magnitudes: all of them, with a pile-up, or with a roll-off.

A roll-off is the Gutenberg-Richter law times a normal curve of detection (Ogata and Katsura 1993). The
candidates form a fixed grid, so that one matrix product scores them all on every stretch of time.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Bools, Floats, Ints
from quakerate.seismicity.magnitudes.completeness import LOWEST_PLAUSIBLE_B

# A catalog is complete from the lowest magnitude above which it misses no more than this share.
MISSED_SHARE = 0.04
# Costs are in units of log-likelihood. That of a slope comes from a lognormal prior around b = 1.
ROLL_OFF_COST = 4.5
_PILE_UP_COST = 2.0
_LOG_B_SPREAD = 0.2

_FINE_SLOPES = np.geomspace(LOWEST_PLAUSIBLE_B, 3, 80)
_SLOPES = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)
_CURVE_WIDTHS = (0.01, 0.1, 0.2, 0.3)
_FINE_CURVE_WIDTHS = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
# The share of the recorded events that come from a corner which is covered down to the floor.
_WELL_COVERED = (0.002, 0.05, 0.25)
# Where a network switches magnitude scales: how far above the floor, how wide, and the surplus at the peak.
_PILE_UPS = (np.arange(0.2, 1.25, 0.1), (0.1, 0.2), (0.2, 0.4, 0.6))
# Larger magnitudes share the last bin, so that a placeholder such as 99 cannot swell the grid.
MOST_BINS = 100
_BINS_BEYOND = 30


@dataclass(frozen=True, eq=False)
class Candidates:
    """One row each. Bins count from the floor."""

    log_shares: Floats
    cost: Floats
    piles_up: Bools
    first_complete_bin: Ints


@lru_cache(maxsize=4)
def candidates(n_bins: int, width: float) -> Candidates:
    above_floor = width * np.arange(n_bins + _BINS_BEYOND, dtype=np.float64)
    straight = _FINE_SLOPES[:, None]
    b, peak, reach, surplus = _combinations(_SLOPES, *_PILE_UPS)
    piled = _law(b, above_floor) * (1 + surplus * np.exp(-(((above_floor - peak) / reach) ** 2) / 2))
    complete = np.vstack([_law(straight, above_floor), _as_shares(piled)])
    piles_up = np.arange(len(complete)) >= len(straight)
    rolled = _roll_offs(n_bins, width, _SLOPES, above_floor[1:n_bins] - width / 2, _CURVE_WIDTHS)
    return Candidates(
        log_shares=np.vstack([np.log(complete[:, :n_bins]), rolled.log_shares]),
        cost=np.append(_slope_cost(np.vstack([straight, b])) + _PILE_UP_COST * piles_up, rolled.cost),
        piles_up=np.append(piles_up, rolled.piles_up),
        first_complete_bin=np.pad(rolled.first_complete_bin, (len(complete), 0)),
    )


def first_complete_bin(counts: Floats, width: float, *, near: int) -> int:
    """Of counts that are known to roll off: the posterior median, on a finer grid around a first guess."""
    middles = width * near + np.arange(-0.8, 0.3, 0.025)
    options = _roll_offs(counts.size, width, np.arange(0.7, 1.51, 0.05), middles, _FINE_CURVE_WIDTHS)
    posterior = special.softmax(options.log_shares @ counts - options.cost)
    return int(np.searchsorted(np.bincount(options.first_complete_bin, posterior).cumsum(), 0.5))


def _roll_offs(
    n_bins: int, width: float, slopes: ArrayLike, middles: Floats, spreads: ArrayLike
) -> Candidates:
    """`middles` are how far above the floor half of the events are detected."""
    above_floor = width * np.arange(n_bins + _BINS_BEYOND, dtype=np.float64)
    # The axes are the share well covered, the curve, the slope and the bin.
    middle, spread = _combinations(middles, spreads)
    b, covered = np.reshape(slopes, (-1, 1)), np.reshape(_WELL_COVERED, (-1, 1, 1, 1))
    whole = _law(b, above_floor)
    thinned = _as_shares(whole * special.ndtr((above_floor - middle) / spread)[:, None])
    rolled = (1 - covered) * thinned + covered * whole
    # The last bin is detected whole, which fixes the scale.
    needed = (1 - MISSED_SHARE) * _at_or_above(whole) / whole[:, -1:]
    first = np.argmax(_at_or_above(rolled) >= needed * rolled[..., -1:], axis=-1)
    return Candidates(
        log_shares=np.log(rolled[..., :n_bins]).reshape(-1, n_bins),
        cost=np.broadcast_to(ROLL_OFF_COST + _slope_cost(b), first.shape).ravel(),
        piles_up=np.zeros(first.size, dtype=np.bool_),
        first_complete_bin=first.ravel(),
    )


def _law(b: Floats, above_floor: Floats) -> Floats:
    return _as_shares(10 ** (-b * above_floor))


def _slope_cost(b: Floats) -> Floats:
    return np.asarray((np.log(b.ravel()) / _LOG_B_SPREAD) ** 2 / 2)


def _combinations(*axes: ArrayLike) -> list[Floats]:
    """A column for each axis."""
    return [each.reshape(-1, 1) for each in np.meshgrid(*map(np.asarray, axes))]


def _as_shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _at_or_above(shares: Floats) -> Floats:
    return np.cumsum(shares[..., ::-1], axis=-1)[..., ::-1]
