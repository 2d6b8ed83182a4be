"""Events in time and space, in the form that both declustering methods search."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Ints
from quakerate.errors import InputError
from quakerate.inference.checks import as_numbers


@dataclass(frozen=True)
class Epicentres:
    """The events that have coordinates, in order of time. Ties do not depend on the order of the rows."""

    days: Floats
    magnitudes: Floats
    # On the unit sphere, with shape (3, n).
    points: Floats
    # Each event's row in the caller's arrays, which have `n_rows` rows.
    rows: Ints
    n_rows: int

    @classmethod
    def of(cls, days: ArrayLike, magnitudes: ArrayLike, longitude: ArrayLike, latitude: ArrayLike) -> Self:
        time, size = as_numbers(days, "days"), as_numbers(magnitudes, "magnitudes")
        east, north = np.asarray(longitude, dtype=np.float64), np.asarray(latitude, dtype=np.float64)
        if not time.shape == size.shape == east.shape == north.shape:
            raise InputError("days, magnitudes, longitude and latitude must be lists of the same length.")
        if (np.abs(north) > 90).any():
            raise InputError("latitude must lie between -90 and 90. Are longitude and latitude swapped?")

        rows = np.lexsort((east, north, -size, time))
        rows = rows[np.isfinite(east + north)[rows]]
        east, north = np.radians(east[rows]), np.radians(north[rows])
        points = np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
        return cls(time[rows], size[rows], points, rows, time.size)

    def largest_first(self) -> Ints:
        """The earlier event comes first on a tie."""
        return np.argsort(-self.magnitudes, kind="stable")

    def squared_chords(self, these: Ints, those: Ints) -> Floats:
        x, y, z = ((axis[these] - axis[those]) ** 2 for axis in self.points)
        return np.asarray(x + y + z)

    def as_rows(self, links: Ints) -> Ints:
        """Links from event to event, as links from row to row. A row without coordinates links to itself."""
        linked = np.arange(self.n_rows)
        linked[self.rows] = self.rows[links]
        return linked
