"""The magnitudes of simulated events, from the model's floor up."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.errors import NotEnoughData
from quakerate.seismicity.magnitudes.law import B_DEVIATION, USUAL_B, fit_magnitude_law, magnitude_cap
from quakerate.seismicity.magnitudes.return_periods import LARGEST_KNOWN
from quakerate.seismicity.space_time.model import SpaceTimeModel


@dataclass(frozen=True, eq=False)
class Sizes:
    """The observed shares up to the last knot, and Gutenberg-Richter above it.

    An event's rarity is -log of the share of events at least as large, so rarities are standard exponential.
    """

    threshold: float
    knot_magnitudes: Floats
    knot_rarities: Floats
    b: float
    b_error: float
    bin_width: float
    # A simulated event above this has the aftershocks of one at it.
    cap: float

    @classmethod
    def of(cls, model: SpaceTimeModel) -> Self:
        """From the region's events in the days of the fit."""
        history, threshold = model.history, model.min_magnitude
        fitted = slice(history.count_before(model.start), history.count_before(model.end))
        inside = model.area.region.contains(history.longitude[fitted], history.latitude[fitted])
        seen = history.magnitudes[fitted][inside]
        knots, rarities, width = np.array([threshold]), np.zeros(1), 0.0
        b, precision = USUAL_B, B_DEVIATION**-2
        with suppress(NotEnoughData):
            law = fit_magnitude_law(seen, min_magnitude=threshold)
            knots, rarities, width = law.knot_magnitudes, law.knot_rarities, law.b.bin_width
            # On the prior's scale: the estimate's own error would give a low b too much weight.
            precision += law.b.n
            b = precision / (B_DEVIATION**-2 / USUAL_B + law.b.n / law.b.value)
        if history.floor < threshold:
            knots, rarities = np.append(history.floor, knots), np.append(0, rarities - math.log(model.share))
        return cls(
            threshold, knots, rarities, b, b / math.sqrt(precision), width, magnitude_cap(seen.max(initial=0))
        )

    def with_share(self, share: ArrayLike) -> Self:
        """With this share of events reaching the threshold."""
        if self.knot_magnitudes[0] >= self.threshold:
            return self
        above = self.knot_rarities[1:] - self.knot_rarities[1] - np.log(share)
        return replace(self, knot_rarities=np.append(0, above))

    def share(self, magnitude: ArrayLike, b: ArrayLike) -> Floats:
        """Of events from the floor up, those at or above `magnitude`. Arguments broadcast."""
        size = np.asarray(magnitude, np.float64)
        tail = np.maximum(size - self.knot_magnitudes[-1], 0) * np.multiply(b, math.log(10))
        return np.asarray(np.exp(-np.interp(size, self.knot_magnitudes, self.knot_rarities) - tail))

    def draw(self, b: Floats, rng: np.random.Generator) -> Floats:
        """One magnitude for each b. Cutting them down to `bin_width` gives magnitudes as reported."""
        rarity = rng.standard_exponential(b.size)
        above = np.maximum(rarity - self.knot_rarities[-1], 0) / (b * math.log(10))
        body = np.interp(rarity, self.knot_rarities, self.knot_magnitudes)
        return np.asarray(np.minimum(body + above, max(self.cap, LARGEST_KNOWN)))

    def draw_b(self, size: int, rng: np.random.Generator) -> Floats:
        return self.b * np.exp(self.b_error / self.b * rng.standard_normal(size))
