"""The events that the model learns from, on the globe and in order of time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quakerate.core import EARTH_RADIUS_KM, Floats, Ints
from quakerate.seismicity.magnitudes.b_value import TOLERANCE

# Sums over millions of pairs run three times as fast in single precision.
Singles = NDArray[np.float32]

KM_PER_DEGREE = np.pi * EARTH_RADIUS_KM / 180
# No kernel is narrower than this, so that events at one place cannot make the likelihood unbounded.
LEAST_WIDTH_KM = 0.02
_ROUNDING_DEGREES = (0.001, 0.01, 1 / 60, 0.05, 0.1, 0.25, 0.5, 1.0)
_ROUNDED_IN_A_ROW = 3
_USUAL_DEPTH_KM = 10.0


@dataclass(frozen=True, eq=False)
class History:
    """Located events of magnitude `floor` or more, recorded from day `origin` on."""

    days: Floats
    magnitudes: Floats
    longitude: Floats
    latitude: Floats
    depth_km: Floats
    floor: float
    origin: float
    # Each event's row in the caller's arrays.
    rows: Ints

    @classmethod
    def of(
        cls,
        days: ArrayLike,
        magnitudes: ArrayLike,
        *,
        longitude: ArrayLike,
        latitude: ArrayLike,
        depth_km: ArrayLike = np.nan,
        floor: float,
        origin: float,
    ) -> Self:
        columns = (days, magnitudes, longitude, latitude, depth_km)
        time, size, east, north, depth = np.broadcast_arrays(*(np.asarray(c, np.float64) for c in columns))
        rows = np.flatnonzero((size >= floor - TOLERANCE) & np.isfinite(east + north) & (time >= origin))
        rows = rows[np.argsort(time[rows], kind="stable")]
        depth = np.clip(np.nan_to_num(depth[rows], nan=_USUAL_DEPTH_KM), 0, 700)
        return cls(time[rows], size[rows], east[rows], north[rows], depth, floor, origin, rows)

    def __len__(self) -> int:
        return self.days.size

    def count_before(self, day: float) -> int:
        return int(np.searchsorted(self.days, day))

    @cached_property
    def points(self) -> Floats:
        return on_globe(self.longitude, self.latitude)

    @cached_property
    def blur_km2(self) -> Floats:
        """The least squared width of each event's kernels: a third of the cell that it was rounded to.

        A position counts as rounded if those just before it are too, so later events have no say.
        """
        step = np.zeros(len(self))
        for degrees in _ROUNDING_DEGREES:
            cells = np.array([self.longitude, self.latitude]) / degrees
            on_grid = (np.abs(cells - np.rint(cells)) < min(1e-4 / degrees, 0.005)).all(axis=0)
            for _ in range(_ROUNDED_IN_A_ROW - 1):
                on_grid[1:] &= on_grid[:-1].copy()
            step[on_grid] = degrees
        return np.asarray(LEAST_WIDTH_KM**2 + (step * KM_PER_DEGREE) ** 2 / 3)

    def separation(self, later: Ints, earlier: Ints) -> tuple[Singles, Singles]:
        """Days and squared km between events. The indices broadcast."""
        x, y, z = ((axis[later] - axis.take(earlier)).astype(np.float32) for axis in self.points)
        return (self.days[later] - self.days.take(earlier)).astype(np.float32), x * x + y * y + z * z


def on_globe(longitude: ArrayLike, latitude: ArrayLike) -> Floats:
    """Km from the Earth's centre, with x, y and z on the first axis.

    The model's distances are straight lines between these. A cap within such a distance r has the area
    πr² exactly, so a kernel that is a density on the plane is one on the globe too.
    """
    east, north = np.broadcast_arrays(np.radians(longitude), np.radians(latitude))
    across = np.cos(north)
    return np.asarray(
        EARTH_RADIUS_KM * np.array([across * np.cos(east), across * np.sin(east), np.sin(north)])
    )


def moved(longitude: Floats, latitude: Floats, km: Floats, bearing: Floats) -> tuple[Floats, Floats]:
    """The longitude, within ±180, and latitude at a distance and a bearing in radians. They broadcast."""
    half = np.minimum(km / (2 * EARTH_RADIUS_KM), 1)
    cosine, sine = 1 - 2 * half * half, 2 * half * np.sqrt(1 - half * half)
    north, ahead = np.radians(latitude), sine * np.cos(bearing)
    up = np.sin(north) * cosine + np.cos(north) * ahead
    turn = np.arctan2(sine * np.sin(bearing), np.cos(north) * cosine - np.sin(north) * ahead)
    east = longitude + np.degrees(turn)
    return east - 360 * np.rint(east / 360), np.degrees(np.arcsin(np.clip(up, -1, 1)))


def rupture_km(magnitude: ArrayLike) -> Floats:
    """A rupture's length below the surface (Wells and Coppersmith 1994)."""
    return np.asarray(10 ** (0.59 * np.asarray(magnitude) - 2.44))
