"""Places with more than their usual share of the latest period's sequences: a scan over many circles.

Circles are judged by the best that any circle does when the sequences are dealt among the periods at random,
which allows for having looked everywhere. Declustering leaves some clusters in, and those make a circle stand
out in other periods too, so a place must also beat the best circles of the earlier periods.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, stats
from scipy.spatial import KDTree
from scipy.special import xlogy

from quakerate.core import EARTH_RADIUS_KM, Floats, Ints
from quakerate.errors import NotEnoughData

FALSE_ALARM = 0.05
SHUFFLES = 399
FEWEST_SEQUENCES = 20
MOST_PLACES = 3
# The search takes the largest few of these that are small beside the catalog's extent.
_RADII_KM = np.array([2, 5, 10, 25, 50, 100, 200, 400, 800], dtype=float)
_N_RADII = 4
_BATCH = 57


@dataclass(frozen=True)
class BusyCircle:
    longitude: float
    latitude: float
    radius_km: float
    count: int
    # In an earlier period, on average.
    mean: float
    # That some circle stands out as much by chance.
    pvalue: float


@dataclass(frozen=True)
class Scan:
    n_circles: int
    radii_km: tuple[float, ...]
    # The most striking first. No two overlap.
    busy: tuple[BusyCircle, ...]


def scan_latest(
    periods: ArrayLike, *, longitude: ArrayLike, latitude: ArrayLike, n_periods: int, rng: np.random.Generator
) -> Scan:
    """One row for each sequence. `periods` numbers its period from 0, and the latest is `n_periods - 1`."""
    period, points = np.asarray(periods), _on_the_globe(longitude, latitude)
    if (n := period.size) < FEWEST_SEQUENCES:
        raise NotEnoughData(f"at least {FEWEST_SEQUENCES} sequences with a location")
    centres, radii, members = _circles(points)
    totals = members.sum(axis=0)

    def counted(rows: Ints, events: Ints, n_rows: int) -> Floats:
        chosen = sparse.csr_array((np.ones(events.size), (rows, events)), shape=(n_rows, n))
        return np.asarray((chosen @ members).toarray())

    counts, sizes = counted(period, np.arange(n), n_periods), np.bincount(period, minlength=n_periods)
    scores, size = _excess(counts, sizes[:, None], totals, n), sizes[-1]

    def best_of_shuffles() -> Floats:
        dealt = np.concatenate([rng.choice(n, size, replace=False) for _ in range(_BATCH)])
        shuffled = counted(np.repeat(np.arange(_BATCH), size), dealt, _BATCH)
        return np.asarray(_excess(shuffled, size, totals, n).max(axis=1))

    by_chance = np.concatenate([best_of_shuffles() for _ in range(SHUFFLES // _BATCH)])
    earlier_best = _seldom_beaten(scores[:-1].max(axis=1))
    means = counts[:-1].mean(axis=0)
    # A share also rises where the rest of the region has gone quiet.
    left = np.where((counts[-1] > means) & (scores[-1] > earlier_best), scores[-1], 0)
    busy: list[BusyCircle] = []
    while len(busy) < MOST_PLACES and left.any():
        best = int(np.argmax(left))
        if (pvalue := (1 + (by_chance >= left[best] - 1e-9).sum()) / (1 + SHUFFLES)) > FALSE_ALARM:
            break
        east, north = _in_degrees(centres[best])
        busy.append(BusyCircle(east, north, float(radii[best]), int(counts[-1, best]), means[best], pvalue))
        left[np.linalg.norm(centres - centres[best], axis=1) < radii + radii[best]] = 0
    return Scan(len(radii), tuple(np.unique(radii).tolist()), tuple(busy))


def fullest_circle(longitude: ArrayLike, latitude: ArrayLike, *, radius_km: float) -> tuple[float, float]:
    """The middle of the points in the circle that holds the most, as longitude and latitude."""
    points = _on_the_globe(longitude, latitude)
    _, members = _cover(points, radius_km)
    return _in_degrees(points[members[:, [np.argmax(members.sum(axis=0))]].nonzero()[0]].mean(axis=0))


def _seldom_beaten(earlier: Floats) -> float:
    """By one more such value. The highest of a few is easy to beat, so their scatter counts too."""
    share, n = 1 - FALSE_ALARM / 2, earlier.size
    predicted = earlier.mean() + stats.t.ppf(share, n - 1) * earlier.std(ddof=1) * np.sqrt(1 + 1 / n)
    return float(max(np.quantile(earlier, share, method="higher"), predicted))


def _in_degrees(point: Floats) -> tuple[float, float]:
    x, y, z = point
    return float(np.degrees(np.arctan2(y, x))), float(np.degrees(np.arctan2(z, np.hypot(x, y))))


def _on_the_globe(longitude: ArrayLike, latitude: ArrayLike) -> Floats:
    """In km from its centre. Over a circle's radius, a chord is as long as the arc to within 0.1%."""
    east, north = np.radians(longitude), np.radians(latitude)
    unit = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return np.asarray(EARTH_RADIUS_KM * unit)


def _circles(points: Floats) -> tuple[Floats, Floats, sparse.csr_array]:
    """Centres, radii, and which circles hold each point. They know nothing of times, so a shuffle is fair."""
    extent = np.linalg.norm(np.ptp(points, axis=0))
    radii = _RADII_KM[: max(np.searchsorted(_RADII_KM, extent / 5), 1)][-_N_RADII:]
    centres, members = zip(*(_cover(points, radius) for radius in radii), strict=True)
    return (
        np.concatenate(centres),
        radii.repeat(list(map(len, centres))),
        sparse.hstack(members, format="csr"),
    )


def _cover(points: Floats, radius_km: float) -> tuple[Floats, sparse.csr_array]:
    """Overlapping circles, one on the middle of the points in each cube whose side is the radius."""
    cubes = np.floor((points - points.min(axis=0)) / radius_km).astype(np.int64)
    _, cube, sizes = np.unique(
        cubes @ (cubes.max() + 1) ** np.arange(3), return_inverse=True, return_counts=True
    )
    centres = np.column_stack([np.bincount(cube, weights=each) / sizes for each in points.T])
    pairs = KDTree(points).sparse_distance_matrix(KDTree(centres), radius_km, output_type="ndarray")
    shape = len(points), len(centres)
    return centres, sparse.csr_array((np.ones(len(pairs)), (pairs["i"], pairs["j"])), shape=shape)


def _excess(count: Floats, in_period: ArrayLike, in_circle: Floats, n: int) -> Floats:
    """The log-likelihood ratio of the two-by-two table of circle and period; 0 without an excess."""
    size = np.asarray(in_period)
    whole = np.arange(n + 1)
    table = xlogy(whole, whole)

    def summed(*counts: ArrayLike) -> Floats:
        return np.asarray(sum(table[np.asarray(each, dtype=np.int64)] for each in counts))

    cells = summed(count, size - count, in_circle - count, n - size - in_circle + count)
    ratio = cells - summed(size, n - size) - summed(in_circle, n - in_circle) + table[n]
    return np.where(count * n > size * in_circle, ratio, 0)
