"""Simulated futures: the one predictive distribution behind every chance, range and map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Bools, Floats, Ints
from quakerate.seismicity.forecast.interface import HORIZONS, Prediction
from quakerate.seismicity.forecast.space_time.sizes import Sizes
from quakerate.seismicity.forecast.space_time.sources import Sources
from quakerate.seismicity.space_time.history import Singles, on_globe

_RUNAWAY_SHOWS = 10


@dataclass(frozen=True, eq=False)
class Futures:
    """Events from the model's floor up, in the region and around it, in no order."""

    # The issue time, in the model's days. The events' `days` count from it.
    day: float
    path: Ints
    days: Floats
    longitude: Singles
    latitude: Singles
    depth_km: Singles
    magnitudes: Floats
    in_region: Bools

    # For each future: the days that it runs for, the longest first; its b; and whether it was cut short.
    horizon: Floats
    b: Floats
    cut_short: Bools

    sizes: Sizes
    # For each of these horizons and each future that reaches it, the roots that its parameters expect.
    horizons: Floats
    strength: Floats
    # The share of each horizon's events that was simulated: 1, unless they are far too many.
    sampled: Floats
    sources: Sources

    def n_paths(self, horizon: float) -> int:
        """The futures that reach the horizon are those numbered below this."""
        if not (n_paths := int(np.count_nonzero(self.horizon >= horizon))):
            raise ValueError(f"The futures end after {self.horizon[0]:g} days.")
        return n_paths

    def within(self, longitude: float, latitude: float, radius_km: float) -> Bools:
        """The events in a circle, for `where`."""
        apart = on_globe(self.longitude, self.latitude) - on_globe(longitude, latitude)[:, None]
        return np.asarray((apart**2).sum(axis=0) <= radius_km**2)

    def counts(self, magnitude: float, horizon: float, where: Bools | None = None) -> Ints:
        """In each future that reaches the horizon. `where` picks events; by default, the region's."""
        n_paths = self.n_paths(horizon)
        kept = (self.in_region if where is None else where) & (self.days <= horizon)
        return np.bincount(self.path[kept & (self.magnitudes >= magnitude)], minlength=n_paths)[:n_paths]

    def predict(
        self, magnitudes: ArrayLike, horizons: ArrayLike, *, where: Bools | None = None, level: float = 0.95
    ) -> Prediction:
        """For rising magnitudes, from the floor up, and rising horizons. `where` is as in `counts`."""
        sizes, spans = np.atleast_1d(magnitudes), np.atleast_1d(horizons)
        rows = np.flatnonzero((self.in_region if where is None else where) & (self.days <= spans[-1]))
        rows = rows[np.argsort(self.path[rows] + self.days[rows] / (2 * spans[-1]))]
        chances, drawn = [], []
        for horizon in spans:
            n_paths, stage = self.n_paths(horizon), np.searchsorted(self.horizons, horizon)
            kept = rows[(self.days[rows] <= horizon) & (self.path[rows] < n_paths)]
            shares = self.sizes.share(sizes[:, None], self.b[:n_paths])
            chance, counts = _chances(self.path[kept], self.magnitudes[kept], sizes, shares)
            rates = shares * self.strength[stage, :n_paths]
            doubt = np.quantile(
                rates / rates.mean(axis=1, keepdims=True), [0.5 - level / 2, 0.5 + level / 2], 1
            )
            chances.append(
                1 - (1 - chance) ** (np.vstack([np.ones(sizes.size), doubt]) / self.sampled[stage])
            )
            # A future that was cut short is unlimited only where its runaway shows in the count.
            swollen = counts > _RUNAWAY_SHOWS * (np.median(counts, axis=1, keepdims=True) + 1)
            drawn.append(np.where(self.cut_short[:n_paths] & swollen, np.inf, counts / self.sampled[stage]))
        return Prediction.simulated(chances, drawn, level)

    def expected_map(
        self,
        longitude_edges: Floats,
        latitude_edges: Floats,
        *,
        magnitude: float,
        horizon: float = HORIZONS["week"],
    ) -> Floats:
        """The mean count in each cell, by latitude and then longitude, for a horizon of up to a week.

        The edges rise evenly, and longitudes may pass 180. It comes from the kernels and has no noise. Events
        cluster, so the chance of one is below 1 - exp(-mean).
        """
        share = self.sizes.share(magnitude, self.b).mean()
        return np.asarray(share * self.sources.on_grid(longitude_edges, latitude_edges, horizon))


def _chances(path: Ints, sizes: Floats, magnitudes: Floats, shares: Floats) -> tuple[Floats, Ints]:
    """The chance of each magnitude, and its count in each future. Events are in order of future and time.

    Every event up to the first of a magnitude had that magnitude's share as its chance of being the first. So
    the sum of those shares has the chance as its mean, and unlike the share of futures it is smooth however
    rare the magnitude. The share of futures is the better estimate where most have one.
    """
    n_paths = shares.shape[1]
    totals = np.bincount(path, minlength=n_paths)
    starts = np.cumsum(totals) - totals
    chances, counts = [], []
    for magnitude, share in zip(magnitudes, shares, strict=True):
        large = np.flatnonzero(sizes >= magnitude)[::-1]
        trials = totals.copy()
        trials[path[large]] = large - starts[path[large]] + 1
        counts.append(np.bincount(path[large], minlength=n_paths))
        seen = np.count_nonzero(counts[-1]) / n_paths
        chances.append(min(seen * seen + (1 - seen) * (share * trials).mean(), 1 - 0.5 / n_paths))
    return np.array(chances), np.array(counts)
