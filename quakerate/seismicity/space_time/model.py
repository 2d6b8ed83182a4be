"""The space-time model: every earthquake raises the rate of others around it, by kernels of its own.

    λ(t, x) = uniform_per_day / area + Σ over earlier events j and kernels k of g_jk(t - t_j, |x - x_j|)

is the rate per day and km² of recorded events of magnitude `history.floor` or more. The floor may lie below
the study's threshold, and `share` of those events reach the threshold.

`kernels.py` gives g, a power law in time and in distance. The log of each of its five quantities is linear in
the event's features (`features.py`), which are fixed when it happens. So all integrals are in closed form.
Three kernels are aftershocks. The fourth falls as one over the catalog's age, so that its sum is a
running average of where independent events happen: the background map.

To simulate forward from a day:

1. `model.kernels(parameters)` are the real events' kernels, for `model.parameters` or one of `model.draw`.
   Scale their aftershock kernels by a draw from `productivity.sequence_productivity`.
2. Each kernel has Poisson(`Kernels.expected`) children, at `draw_lags` and `draw_km2`; `history.moved` places
   them. The uniform rate adds events at `area.draw_points`, with `model.lone_features`.
3. `model.lineage.features` gives the children their features, and `model.kernels_of` their kernels. Repeat.

Children outside the region trigger too, but do not count.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Ints
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import INHERITED, PAST, Described, size_features
from quakerate.seismicity.space_time.history import History, Singles, on_globe
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.lineage import Lineage
from quakerate.seismicity.space_time.parameters import SHAPE, Parameters

_PAIRS_AT_ONCE = 16_384
# The past of an event far from all others, in the order of FEATURES.
_LONE_PAST = np.array([2.5, -2.5, -0.5, 1.5, -2.5, 0.0, 2.0, 0.0, 0.0])


@dataclass(frozen=True, eq=False)
class SpaceTimeModel:
    """Fitted to the region's events from day `start` to `end`. The history may go on, for a backtest."""

    described: Described
    area: Area
    parameters: Parameters
    # Its product with standard normal numbers is an error of `parameters.vector`.
    error_factor: Floats
    lineage: Lineage
    min_magnitude: float
    # Of events at or above the floor, those at or above `min_magnitude`.
    share: float
    # The slope of the magnitudes from the floor up.
    b: float
    start: float
    end: float
    # The fit scored `n_targets` events of `target_magnitude` or more.
    target_magnitude: float
    n_targets: int

    @property
    def history(self) -> History:
        return self.described.history

    def draw(self, size: int, rng: np.random.Generator) -> list[Parameters]:
        """From the posterior's normal approximation, in opposite pairs."""
        errors = rng.standard_normal(((size + 1) // 2, self.error_factor.shape[1])) @ self.error_factor.T
        errors = np.stack([errors, -errors], axis=1).reshape(-1, len(self.error_factor))[:size]
        return [Parameters.from_vector(self.parameters.vector + error) for error in errors]

    def kernels(self, parameters: Parameters | None = None, events: Ints | slice = slice(None)) -> Kernels:
        """Of the history's events."""
        history, coefficients = self.history, (parameters or self.parameters).coefficients
        age = history.days[events] - history.origin
        return Kernels.of(coefficients, self.described.features[:, events], age, history.blur_km2[events])

    def kernels_of(self, features: Singles, days: Floats, parameters: Parameters | None = None) -> Kernels:
        """Of simulated events."""
        coefficients = (parameters or self.parameters).coefficients
        return Kernels.of(coefficients, features, days - self.history.origin, self.usual_blur_km2)

    def lone_features(self, excess: Floats) -> Singles:
        """Of events of the uniform rate, from their magnitudes above the floor."""
        features = np.empty((SHAPE[2], excess.size), np.float32)
        latest = self.described.features[INHERITED, : max(self.history.count_before(self.end), 1)][:, -100:]
        features[INHERITED] = np.median(latest, axis=1, keepdims=True)
        features[INHERITED.stop : PAST.start] = size_features(excess)
        features[PAST] = _LONE_PAST[:, None]
        return features

    @cached_property
    def usual_blur_km2(self) -> float:
        return float(np.median(self.history.blur_km2[: max(self.history.count_before(self.end), 1)][-100:]))

    def rate(self, day: float, longitude: ArrayLike, latitude: ArrayLike) -> Floats:
        """Per day and km² at the threshold, from every event before `day`. The coordinates broadcast."""
        history, places = self.history, on_globe(longitude, latitude)
        n = history.count_before(day)
        kernels, flat = self.kernels(events=slice(n)), places.reshape(3, -1)
        per_day = kernels.per_day(day - history.days[:n])
        rates = np.empty(flat.shape[1])
        step = _PAIRS_AT_ONCE // (n + 1) + 1
        for first in range(0, rates.size, step):
            km2 = ((flat[:, first : first + step, None] - history.points[:, None, :n]) ** 2).sum(axis=0)
            rates[first : first + step] = (per_day * kernels.per_km2(km2[:, None])).sum(axis=(1, 2))
        uniform = self.parameters.uniform_per_day / self.area.km2
        return np.asarray(self.share * (rates + uniform)).reshape(places.shape[1:])
