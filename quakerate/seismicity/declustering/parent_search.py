"""Each event's nearest earlier neighbour, exactly, in about n log n steps.

A k-d tree halves the epicentres again and again, and each of its cells lists its events in order of time.
All events descend it together, one level at a time. An event tries the latest earlier event in each cell
that it enters, and goes no deeper where a lower bound shows that the cell holds nothing nearer.
"""

import numpy as np

from quakerate.core import DAYS_PER_YEAR, EARTH_RADIUS_KM, Floats, Ints
from quakerate.seismicity.declustering.epicentres import Epicentres

LEAF_SIZE = 4
# Visits are taken this many at a time, which keeps their temporaries in the processor's cache.
CHUNK = 16_384
# The bound gives each event the largest magnitude of its class.
CLASS_WIDTH = 0.7


def find_parents(events: Epicentres, *, b: float, dimension: float) -> tuple[Ints, Floats]:
    """Each event's parent and its η = years × km^dimension × 10^(-b × parent magnitude).

    The first event is its own parent, with an infinite η.
    """
    n = events.days.size
    if n < 2:
        return np.arange(n), np.full(n, np.inf)
    search = _Search(events, b, dimension)
    later = np.array_split(np.arange(1, n), n // CHUNK + 1)
    chunks = [search.try_cells(event, np.zeros_like(event), event) for event in later]
    while n >= 2 * LEAF_SIZE * search.starts.size:
        search.split_cells()
        pending, chunks = chunks, []
        while pending:
            children = search.descend(*pending.pop())
            for part in np.array_split(children, children.shape[1] // CHUNK + 1, axis=1):
                chunks.append(search.try_cells(*part))

    for event, cell, place in chunks:
        while event.size:
            more = place - 1 > search.starts[cell]
            event, cell, place = event[more], cell[more], place[more] - 1
            search.try_parents(event, search.order[place - 1])
    return search.parent, search.eta


class _Search:
    """One level of the tree, and the nearest parents found so far.

    A visit is an event, a cell, and the place in `order` just past the cell's events that precede it.
    Visits travel as the three rows of one array.
    """

    def __init__(self, events: Epicentres, b: float, dimension: float) -> None:
        n = events.days.size
        self.events, self.dimension = events, dimension
        # Turns days × radians^dimension into η.
        self.weight = 10 ** (-b * events.magnitudes) * EARTH_RADIUS_KM**dimension / DAYS_PER_YEAR
        self.size_class = np.floor((events.magnitudes - events.magnitudes.min()) / CLASS_WIDTH)
        self.class_weights = {c: self.weight[self.size_class == c].min() for c in np.unique(self.size_class)}
        self.ranks = np.argsort(np.argsort(events.points, axis=1), axis=1)
        self.parent, self.eta = np.arange(n), np.full(n, np.inf)
        self._enter(np.arange(n), np.zeros(1, dtype=np.int64))

    def _enter(self, order: Ints, starts: Ints) -> None:
        """`order` lists the events by cell and then time; `starts` says where in it each cell begins."""
        self.order, self.starts = order, starts
        self.sizes = np.diff(starts, append=order.size)
        points = self.events.points.take(order, axis=1)
        self.lows = np.minimum.reduceat(points, starts, axis=1)
        self.highs = np.maximum.reduceat(points, starts, axis=1)
        self.days = self.events.days[order]
        self.slopes = self._slopes(self.days)

    def try_parents(self, event: Ints, earlier: Ints) -> None:
        angle = 2 * np.arcsin(np.minimum(np.sqrt(self.events.squared_chords(event, earlier)) / 2, 1))
        eta = (
            (self.events.days[event] - self.events.days[earlier])
            * angle**self.dimension
            * self.weight[earlier]
        )
        nearer = np.flatnonzero(eta < self.eta[event])
        event, earlier, eta = event[nearer], earlier[nearer], eta[nearer]
        np.minimum.at(self.eta, event, eta)
        nearest = eta == self.eta[event]
        self.parent[event[nearest]] = earlier[nearest]

    def try_cells(self, event: Ints, cell: Ints, place: Ints) -> Ints:
        """Try the latest event of each cell that may hold a nearer parent, and return those visits."""
        # To the cell's box in a straight line, which is no longer than the arc to any event in it.
        squared = np.zeros(event.size)
        for axis, low, high in zip(self.events.points, self.lows, self.highs, strict=True):
            at = axis[event]
            squared += (at - np.minimum(np.maximum(at, low[cell]), high[cell])) ** 2
        age = self.events.days[event] - self.days[place - 1]
        bound = age * self.slopes[place - 1] * squared ** (self.dimension / 2)
        kept = np.flatnonzero(bound < self.eta[event])
        visits = np.array([event[kept], cell[kept], place[kept]])
        self.try_parents(visits[0], self.order[visits[2] - 1])
        return visits

    def _slopes(self, days: Floats) -> Floats:
        """From each event until its cell's next, slope × (days since it) ≤ weight × age for all so far.

        The least weight × age is concave in time and starts at 0, so it lies above its chord.
        """
        following = np.roll(days, -1)
        following[self.starts + self.sizes - 1] = self.events.days[-1]
        first, places = np.repeat(self.starts, self.sizes), np.arange(days.size)
        size_class = self.size_class[self.order]
        least = np.full(days.size, np.inf)
        for each, weight in self.class_weights.items():
            latest = np.maximum.accumulate(np.where(size_class == each, places, -1))
            least = np.minimum(least, np.where(latest >= first, weight * (following - days[latest]), np.inf))
        return np.asarray(least / np.maximum(following - days, np.finfo(np.float64).tiny ** 0.5))

    def split_cells(self) -> None:
        """Halve each cell across its longest side. All the lower halves come first, then all the upper."""
        n, cells = self.order.size, self.starts.size
        cell_of = np.repeat(np.arange(cells), self.sizes)
        keys = cell_of * n + self.ranks[np.argmax(self.highs - self.lows, axis=0)[cell_of], self.order]
        lower = keys < np.sort(keys)[self.starts + self.sizes // 2][cell_of]
        # Where each place of this level falls in the next, among the lower and among the upper halves.
        in_lower = np.concatenate([[0], np.cumsum(lower)])
        self.moves = np.array([in_lower, in_lower[-1] + np.arange(n + 1) - in_lower])
        order = np.concatenate([self.order[lower], self.order[~lower]])
        self._enter(order, self.moves[:, self.starts].ravel())

    def descend(self, event: Ints, cell: Ints, place: Ints) -> Ints:
        """Visits of the level above, as visits to each half that holds an earlier event."""
        cell, place = (
            np.concatenate([cell, cell + self.starts.size // 2]),
            self.moves.take(place, axis=1).ravel(),
        )
        kept = np.flatnonzero(place > self.starts[cell])
        return np.array([event.take(kept, mode="wrap"), cell[kept], place[kept]])
