"""Where the coming week's events are expected: by the real events' kernels, and the cascades that follow."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammainc, ndtr

from quakerate.core import Floats
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.forecast.space_time.cascades import UNIFORM, Events, Roots
from quakerate.seismicity.space_time.history import KM_PER_DEGREE, on_globe
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.model import SpaceTimeModel

# The deviations of the normal laws that make up a kernel, in cells. The first few need no blurring.
_SCALES = 2.0 ** np.arange(-4, 8)
_SHARP = 0.3
_TAILS = np.geomspace(0.05, 10, 64)
_RATIOS = np.linspace(-24, 6, 256)


class Broods(NamedTuple):
    """For each kernel, then the uniform rate: the descendants of a root, and their usual km² from it."""

    size: Floats
    km2: Floats

    @classmethod
    def of(cls, roots: Roots, events: Events, before: float) -> Self:
        rows = np.flatnonzero(events.days <= before)
        kernel, is_root = roots.kernel[events.root[rows]], rows < roots.kernel.size
        later, root = rows[~is_root], events.root[rows[~is_root]]
        here, there = (on_globe(events.longitude[each], events.latitude[each]) for each in (later, root))
        logs = np.log(((here - there) ** 2).sum(axis=0) + 1e-3)
        n_roots, n_later = (np.bincount(kernel[each], minlength=UNIFORM + 1) for each in (is_root, ~is_root))
        # A kernel with few roots leans on the others.
        size = (n_later + 20 * later.size / max(is_root.sum(), 1)) / (n_roots + 20)
        return cls(size, np.exp(np.bincount(kernel[~is_root], logs, UNIFORM + 1) / np.maximum(n_later, 1)))


@dataclass(frozen=True, eq=False)
class Sources:
    model: SpaceTimeModel
    day: float
    # Of the events before `day`, with the mean factor on each; lastly that on the uniform rate.
    kernels: Kernels
    factors: Floats
    broods: Broods

    @classmethod
    def of(
        cls,
        model: SpaceTimeModel,
        kernels: Kernels,
        day: float,
        factors: Floats,
        roots: Roots,
        events: Events,
    ) -> Self:
        return cls(model, day, kernels, factors, Broods.of(roots, events, day + DAYS_PER_WEEK))

    def on_grid(self, longitude_edges: Floats, latitude_edges: Floats, horizon: float) -> Floats:
        """Events from the floor up, by latitude and longitude."""
        history, kernels, (size, km2) = self.model.history, self.kernels, self.broods
        n = kernels.width.shape[1]
        age = (self.day - history.days[:n]).astype(np.float32)
        counts = kernels.expected(age, age + horizon) * self.factors[:-1].reshape(UNIFORM, n)
        triggered = spread_on_grid(
            history.longitude[:n],
            history.latitude[:n],
            np.vstack([counts, counts * size[:-1, None]]),
            np.vstack([kernels.width, kernels.width + km2[:-1, None]]),
            np.vstack([kernels.tail, kernels.tail]),
            longitude_edges,
            latitude_edges,
        )
        area = self.model.area
        east, north = np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in (longitude_edges, latitude_edges)))
        heights = np.diff(np.sin(np.radians(latitude_edges)))[:, None] * np.degrees(1)
        cells_km2 = KM_PER_DEGREE**2 * heights * np.diff(longitude_edges) * area.holds(east, north)
        uniform = self.model.parameters.uniform_per_day * horizon * self.factors[-1] * (1 + size[-1])
        return np.asarray(triggered + uniform * cells_km2 / area.km2)


def spread_on_grid(
    longitude: Floats,
    latitude: Floats,
    counts: Floats,
    width: Floats,
    tail: Floats,
    longitude_edges: Floats,
    latitude_edges: Floats,
) -> Floats:
    """Power-law kernels, one column for each place, summed into cells.

    Such a kernel is a mixture of normal laws, whose precision is Gamma. So each is shared out among a few
    scales, and each scale is one blur of the grid.
    """
    nx, ny = longitude_edges.size - 1, latitude_edges.size - 1
    dx, dy = np.ptp(longitude_edges) / nx, np.ptp(latitude_edges) / ny
    # A border takes the events beyond the grid, and keeps the blur from wrapping round.
    wide, tall = min(3 * nx + 60, round(360 / dx)), 2 * ny + 60
    left, below = (wide - nx) // 2, (tall - ny) // 2
    x = (longitude - longitude_edges[0] + left * dx) % 360 / dx
    y = (latitude - latitude_edges[0]) / dy + below
    near = np.flatnonzero((x < wide) & (y >= 1) & (y < tall - 1))
    x, y, counts = x[near], y[near], counts[:, near]
    north = latitude_edges[0] + dy * (np.arange(tall) - below + 0.5)
    stretch = dy / dx / np.maximum(np.cos(np.radians(np.clip(north, -90, 90))), 0.02)

    table = gammainc(_TAILS[:, None], np.exp(_RATIOS))
    table[:, 0] = 0
    tail_row = np.rint(np.interp(np.log(tail[:, near]), np.log(_TAILS), np.arange(_TAILS.size))).astype(int)
    ratio = np.log(width[:, near] / (2 * (dy * KM_PER_DEGREE) ** 2))
    column, row = x.astype(int), y.astype(int)
    # Towards the nearer edges of each place's cell.
    other_column, other_row = (
        (column + np.where(x % 1 < 0.5, -1, 1)) % wide,
        row + np.where(y % 1 < 0.5, -1, 1),
    )
    gap_x, gap_y = 0.5 - np.abs(x % 1 - 0.5), 0.5 - np.abs(y % 1 - 0.5)
    waves = np.cos(2 * np.pi * np.arange(wide // 2 + 1) / wide) - 1
    apart = np.arange(ny + 1)[:, None] + below - np.arange(tall) - 0.5

    total, left_over = np.zeros((ny, nx)), counts.sum(axis=0)
    for scale in _SCALES:
        place = (ratio - np.log(2 * scale**2) - _RATIOS[0]) / (_RATIOS[1] - _RATIOS[0])
        index = tail_row * _RATIOS.size + np.clip(place + 0.5, 0, _RATIOS.size - 1).astype(int)
        wider = (counts * table.take(index)).sum(axis=0)
        mass, left_over = np.maximum(left_over - wider, 0), wider
        over_x, over_y = ndtr(-gap_x / min(scale, _SHARP)), ndtr(-gap_y / min(scale, _SHARP))
        cells = np.zeros(tall * wide)
        for rows, up in (row, 1 - over_y), (other_row, over_y):
            for columns, across in (column, 1 - over_x), (other_column, over_x):
                cells += np.bincount(rows * wide + columns, mass * up * across, cells.size)
        grid = cells.reshape(tall, wide)
        if scale > _SHARP:
            rest = np.sqrt(scale**2 - 2 * _SHARP**2)
            blur = np.exp((rest * stretch[:, None]) ** 2 * waves)
            grid = np.fft.irfft(np.fft.rfft(grid) * blur, wide)[:, left : left + nx]
            # What is wider than the border would come round again.
            grid *= np.minimum(wide / (np.sqrt(2 * np.pi) * rest * stretch[:, None]), 1)
            total += np.diff(ndtr(apart / rest), axis=0) @ grid
        else:
            total += grid[below : below + ny, left : left + nx]
    return np.maximum(total, 0)
