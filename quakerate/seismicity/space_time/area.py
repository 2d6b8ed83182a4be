"""The region as the model needs it: its size, and how much of each kernel falls inside it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quakerate.catalog.places.regions import Region
from quakerate.core import EARTH_RADIUS_KM, Bools, Floats, Ints
from quakerate.seismicity.space_time.history import KM_PER_DEGREE, History, Singles, moved
from quakerate.seismicity.space_time.kernels import Kernels

_GOLDEN_TURN = np.pi * (3 - np.sqrt(5))
_POINTS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Rings:
    """Circles around some events. A kernel's share inside the region is Σ steps · (its share within each)."""

    km2: Singles
    # One row for each circle: the share of the ring within it that is in the region, less that of the next.
    steps: Singles

    def inside(self, kernels: Kernels) -> Floats:
        return np.asarray(sum(step * kernels.within(r) for r, step in zip(self.km2, self.steps, strict=True)))


@dataclass(frozen=True, eq=False)
class Area:
    """A region on a grid of equal cells. `fineness` multiplies the cells, circles and bearings."""

    region: Region
    fineness: int = 1

    @cached_property
    def _cells(self) -> Bools:
        """By longitude and the sine of latitude, with a border of cells outside."""
        box, side = self.region.box, 128 * self.fineness
        middles = (np.arange(side) + 0.5) / side
        south, north = self._sines
        east, up = np.meshgrid(box.west + middles * (box.east - box.west), south + middles * (north - south))
        inside = self.region.contains(east.ravel(), np.degrees(np.arcsin(up.ravel()))).reshape(side, side)
        # A region of specks can slip between the cells' middles.
        return np.pad(inside if inside.any() else ~inside, 1)

    @property
    def _sines(self) -> Floats:
        return np.asarray(np.sin(np.radians([self.region.box.south, self.region.box.north])))

    @cached_property
    def km2(self) -> float:
        box = self.region.box
        whole = EARTH_RADIUS_KM**2 * np.radians(box.east - box.west) * np.ptp(self._sines)
        return float(whole * self._cells[1:-1, 1:-1].mean())

    def draw_points(self, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Longitudes and latitudes, evenly over the region's cells."""
        box, cells = self.region.box, self._cells[1:-1, 1:-1]
        chosen = np.divmod(rng.choice(np.flatnonzero(cells), size), len(cells))
        up, across = (chosen + rng.random((2, size))) / len(cells)
        east = box.west + across * (box.east - box.west)
        return (east + 180) % 360 - 180, np.degrees(np.arcsin(self._sines[0] + up * np.ptp(self._sines)))

    def rings(self, history: History, events: Ints) -> Rings:
        box, globe = self.region.box, 2 * EARTH_RADIUS_KM
        if self.region.kind == "all":
            return Rings(np.array([globe**2], np.float32), np.ones((1, events.size), np.float32))
        across = min(KM_PER_DEGREE * np.hypot(box.east - box.west, box.north - box.south), globe)
        edges = np.geomspace(across / 200 / self.fineness, min(across + 200, globe), 9 * self.fineness)
        middles = np.sqrt(edges[1:] * edges[:-1]).astype(np.float32)[:, None, None]
        n_bearings = 6 * self.fineness
        bearings = 2 * np.pi * np.arange(n_bearings)[:, None] / n_bearings
        bearings = (bearings + _GOLDEN_TURN * np.arange(middles.size)[:, None, None]).astype(np.float32)

        east, north = history.longitude[events], history.latitude[events]
        shares = np.zeros((edges.size + 1, events.size), np.float32)
        shares[0] = self.region.contains(east, north)
        step = _POINTS_AT_ONCE // bearings.size
        for first in range(0, events.size, step):
            part = slice(first, first + step)
            around = moved(east[part].astype(np.float32), north[part].astype(np.float32), middles, bearings)
            shares[1:-1, part] = self.holds(*around).mean(axis=1)
        return Rings((edges**2).astype(np.float32), -np.diff(shares, axis=0))

    def holds(self, longitude: Floats | Singles, latitude: Floats | Singles) -> Bools:
        """As `region.contains`, to the nearest cell, and many times as fast."""
        box, side = self.region.box, len(self._cells) - 2
        south, north = self._sines.tolist()
        east = longitude - box.west
        across = (east - 360 * np.floor(east / 360)) / (box.east - box.west)
        up = (np.sin(np.radians(latitude)) - south) / (north - south)
        row, column = (np.clip(share * side + 1, 0, side + 1).astype(np.int32) for share in (up, across))
        return np.asarray(self._cells.take(row * (side + 2) + column))
