"""Declustering by windows in time and distance (Gardner and Knopoff 1974)."""

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import EARTH_RADIUS_KM, Bools, Floats, Ints
from quakerate.seismicity.declustering.epicentres import Epicentres

# Slope and intercept of a window's log10, in km or days, against magnitude.
DISTANCE_LAW = (0.1238, 0.983)
SHORT_TIME_LAW = (0.5409, -0.547)
LONG_TIME_LAW = (0.032, 2.7389)
LONG_FROM = 6.5
# Limits on one batch. They bound memory, and the work spent on events that the same batch removes.
MAX_EVENTS = 4096
MAX_PAIRS = 50_000


def window_km(magnitude: ArrayLike) -> Floats:
    return np.asarray(10 ** np.polyval(DISTANCE_LAW, np.asarray(magnitude, dtype=np.float64)))


def window_days(magnitude: ArrayLike) -> Floats:
    size = np.asarray(magnitude, dtype=np.float64)
    return 10 ** np.where(size < LONG_FROM, np.polyval(SHORT_TIME_LAW, size), np.polyval(LONG_TIME_LAW, size))


def gardner_knopoff(
    days: ArrayLike, magnitudes: ArrayLike, *, longitude: ArrayLike, latitude: ArrayLike
) -> Ints:
    """For each row, the row of its mainshock. A mainshock, like a row without coordinates, names itself.

    From the largest event down, each one that remains removes the smaller events in its window, which
    reaches as far back as forward, edges included. Rows may come in any order.
    """
    events = Epicentres.of(days, magnitudes, longitude, latitude)
    n = events.days.size
    if n == 0:
        return np.arange(events.n_rows)
    order = events.largest_first()
    rank = np.argsort(order)
    windows = _Windows(events)

    # The rank of each event's mainshock, and n until that is settled.
    owner = np.full(n, n)
    waiting, batch_size = order, 1
    while waiting.size:
        batch, holder, held = windows.search(waiting[: min(2 * batch_size, MAX_EVENTS)])
        smaller = rank[held] > rank[holder]
        holder, held = holder[smaller], held[smaller]

        # Only the pairs within the batch have to be taken in turn: a removed event removes no other.
        within = rank[held] <= rank[batch[-1]]
        removed: set[int] = set()
        for larger, other in zip(holder[within].tolist(), held[within].tolist(), strict=True):
            if larger not in removed:
                removed.add(other)
        mainshocks = batch[~np.isin(batch, list(removed))]
        owner[mainshocks] = rank[mainshocks]
        stands = owner[holder] < n
        np.minimum.at(owner, held[stands], rank[holder[stands]])

        waiting, batch_size = waiting[owner[waiting] == n], batch.size
        windows.keep(owner == n)
    return events.as_rows(order[owner])


class _Windows:
    """Events sorted by band of latitude, then time, so that a window lies within three runs of them."""

    def __init__(self, events: Epicentres) -> None:
        self.events = events
        angle = np.minimum(window_km(events.magnitudes) / EARTH_RADIUS_KM, np.pi)
        self.squared_reach = (2 * np.sin(angle / 2)) ** 2
        self.duration = window_days(events.magnitudes)
        # No window is taller than a band.
        self.band = np.floor(np.arcsin(events.points[2]) / angle.max()).astype(np.int64)
        self.members = np.argsort(self.band, kind="stable")
        self.keys = self.band[self.members] * self.band.size + self.members

    def keep(self, wanted: Bools) -> None:
        kept = wanted[self.members]
        self.members, self.keys = self.members[kept], self.keys[kept]

    def search(self, offered: Ints) -> tuple[Ints, Ints, Ints]:
        """The first of the offered events, as many as fit a batch, and each pair (one of them, an event in
        its window), in their order."""
        days = self.events.days
        bands = (self.band[offered, None] + [-1, 0, 1]) * days.size
        opens = np.searchsorted(days, days[offered] - self.duration[offered], side="left")
        closes = np.searchsorted(days, days[offered] + self.duration[offered], side="right")
        starts = np.searchsorted(self.keys, bands + opens[:, None])
        lengths = np.searchsorted(self.keys, bands + closes[:, None]) - starts

        pairs = lengths.sum(axis=1)
        taken = max(int(np.searchsorted(np.cumsum(pairs), MAX_PAIRS)), 1)
        starts, lengths = starts[:taken].ravel(), lengths[:taken].ravel()
        holder = np.repeat(offered[:taken], pairs[:taken])
        held = self.members[
            np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(holder.size)
        ]
        near = self.events.squared_chords(holder, held) <= self.squared_reach[holder]
        return offered[:taken], holder[near], held[near]
