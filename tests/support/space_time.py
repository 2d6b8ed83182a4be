"""The clustered catalogs of `clustered`, with epicentres."""

from dataclasses import dataclass

import numpy as np

from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff
from quakerate.seismicity.rate.verdict import judge_rate_change
from support.clustered import YEAR, Clustered

KM_PER_DEGREE = 111.195


@dataclass(frozen=True)
class Located:
    """In time order, with five years of history (negative days)."""

    days: np.ndarray
    magnitudes: np.ndarray
    longitude: np.ndarray
    latitude: np.ndarray
    is_background: np.ndarray
    window_days: float

    def declustered(self, method):
        return method(self.days, self.magnitudes, longitude=self.longitude, latitude=self.latitude)

    def rate_change(self, rng, *, located=True):
        """The report's verdict: decluster with the history, cut to the window, then judge."""
        mainshock = located and self.declustered(gardner_knopoff) == np.arange(self.days.size)
        return judge_rate_change(
            self.days[(self.days >= 0) & mainshock] if located else None,
            self.days,
            magnitudes=self.magnitudes,
            window_days=self.window_days,
            rng=np.random.default_rng(rng),
        )


@dataclass(frozen=True)
class SpaceTime(Clustered):
    """Background events are uniform on a square. Offspring fall at distances with a heavy tail, on a scale
    that grows with the parent's rupture length."""

    side_km: float = 800.0
    spread_km: float = 0.5

    def locate(self, rng, *, years=25.0, background=None):
        """`background` gives, from the time in years, the share of `mu` that applies then."""
        rng = np.random.default_rng(rng)
        start, end = -self.cut_days - 5 * YEAR, years * YEAR
        count = rng.poisson(self.mu * (end - start))
        # Positions are complex numbers, in km.
        times, places = rng.uniform(start, end, count), rng.uniform(0, self.side_km, (count, 2)) @ [1, 1j]
        if background:
            stays = rng.random(count) < background(times / YEAR)
            times, places = times[stays], places[stays]
        generations = []
        while times.size or not generations:
            excess = self._excess_magnitudes(rng, times.size)
            generations.append((times, excess, places, np.full(times.size, not generations)))
            litters = rng.poisson(
                self.branching_ratio / self._mean_productivity * np.exp(self.alpha * excess)
            )
            parent = np.repeat(np.arange(times.size), litters)
            # A density proportional to (r² + scale²)^-1.5, cut where 1% is left.
            reach = np.sqrt(rng.uniform(0.01, 1, parent.size) ** -2 - 1)
            reach *= self.spread_km * 10 ** (0.5 * excess[parent])
            times = times[parent] + self._delays(rng, parent.size)
            places = places[parent] + reach * np.exp(2j * np.pi * rng.random(parent.size))
            times, places = times[times < end], places[times < end]

        times, excess, places, background = map(np.concatenate, zip(*generations, strict=True))
        kept = np.argsort(times)[np.count_nonzero(times < -5 * YEAR) :]
        degrees = places[kept] / KM_PER_DEGREE
        magnitudes = self.min_magnitude + excess[kept]
        return Located(
            times[kept], magnitudes, degrees.real, degrees.imag.clip(-90, 90), background[kept], end
        )
