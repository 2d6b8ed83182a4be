"""The magnitudes that future events are given.

An event's rarity is -log of the share of events at least as large. Rarities are standard exponential
whatever the law, so simulation and quadrature work on them.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.errors import NotEnoughData
from quakerate.seismicity.magnitudes.b_value import (
    MIN_EVENTS,
    TOLERANCE,
    BValue,
    at_or_above,
    b_value,
    round_up,
)
from quakerate.seismicity.magnitudes.completeness import BIN_WIDTH, completeness

# The prior of b, which is all that a study with few events has.
USUAL_B, B_DEVIATION = 1.0, 0.12
_LEAST_CAP = 8.0
_CAP_ABOVE_LARGEST = 0.5
# Where counts roll off, observed shares serve past the peak, and while this many events lie above.
_TAIL_EVENTS = 200
_LEAST_B = 0.1


@dataclass(frozen=True, eq=False)
class MagnitudeLaw:
    """Gutenberg-Richter from `tail_from` up, which is the threshold unless small events are missing.

    A straight line through a roll-off would overstate large events a hundredfold, so there the observed
    shares stand in below `tail_from`.
    """

    min_magnitude: float
    tail_from: float
    follows_observed_shares: bool
    b: BValue
    cap: float
    knot_magnitudes: Floats
    knot_rarities: Floats

    def rarity(self, magnitude: ArrayLike, b: ArrayLike) -> Floats:
        """Of events reported at or above `magnitude`, were there no cap. Arguments broadcast."""
        reported = round_up(magnitude, self.b.bin_width)
        tail = np.maximum(reported - self.tail_from, 0) * np.multiply(b, math.log(10))
        return np.asarray(np.interp(reported, self.knot_magnitudes, self.knot_rarities) + tail)

    def excess(self, rarity: Floats, b: ArrayLike) -> Floats:
        """The magnitude above the threshold. Rounded magnitudes are spread over their bins."""
        above = np.maximum(rarity - self.knot_rarities[-1], 0) / np.multiply(b, math.log(10))
        body = np.interp(rarity, self.knot_rarities, self.knot_magnitudes)
        return np.asarray(body + above - (self.min_magnitude + self.b.bin_width / 2))

    def quadrature(self, below_rarity: ArrayLike, b: ArrayLike, n_nodes: int) -> tuple[Floats, Floats]:
        """Excess magnitudes and their shares among the events below a rarity, along a new last axis."""
        nodes, weights = np.polynomial.legendre.leggauss(n_nodes)
        rarities = np.multiply.outer(below_rarity, (nodes + 1) / 2)
        shares = weights * np.exp(-rarities)
        return self.excess(rarities, np.asarray(b)[..., None]), shares / shares.sum(axis=-1, keepdims=True)

    def up_to_cap(self, n_nodes: int) -> tuple[Floats, Floats]:
        return self.quadrature(self.rarity(self.cap, self.b.value), self.b.value, n_nodes)

    def draw_b(self, size: int, rng: np.random.Generator) -> Floats:
        return np.maximum(rng.normal(self.b.value, self.b.standard_error, size), _LEAST_B)


def magnitude_cap(largest: float) -> float:
    return max(_LEAST_CAP, float(largest) + _CAP_ABOVE_LARGEST)


def magnitude_law_or_usual(magnitudes: Floats, *, min_magnitude: float) -> MagnitudeLaw:
    with suppress(NotEnoughData):
        return fit_magnitude_law(magnitudes, min_magnitude=min_magnitude)
    b, cap = BValue(USUAL_B, B_DEVIATION, 0.0, 0), magnitude_cap(magnitudes.max())
    return MagnitudeLaw(min_magnitude, min_magnitude, False, b, cap, np.array([min_magnitude]), np.zeros(1))


def fit_magnitude_law(magnitudes: ArrayLike, *, min_magnitude: float) -> MagnitudeLaw:
    ordered = np.sort(at_or_above(magnitudes, min_magnitude))
    b = b_value(ordered, min_magnitude=min_magnitude)
    knots = round_up([min_magnitude], b.bin_width)
    step = max(BIN_WIDTH, b.bin_width)
    with suppress(NotEnoughData):
        complete_from = completeness(ordered, floor=min_magnitude).complete_from
        if complete_from is not None:
            wanted = max(ordered[-_TAIL_EVENTS:][0], complete_from)
            tail_from = max(min(wanted, ordered[-MIN_EVENTS], ordered[-1] - 2 * step), knots[0])
            body = np.round(np.arange(knots[0], tail_from + TOLERANCE, step), 9)
            b, knots = b_value(ordered, min_magnitude=body[-1], bin_width=b.bin_width), body
    smaller = np.append(0, np.searchsorted(ordered, knots[1:] - TOLERANCE))
    return MagnitudeLaw(
        min_magnitude=min_magnitude,
        tail_from=float(knots[-1]),
        follows_observed_shares=knots.size > 1,
        b=b,
        cap=magnitude_cap(ordered[-1]),
        knot_magnitudes=knots,
        knot_rarities=-np.log1p(-smaller / ordered.size),
    )
