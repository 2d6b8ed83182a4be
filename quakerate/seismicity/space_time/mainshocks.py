"""Sequences and their mainshocks, from each earlier event's share of the rate at an event's time and place.

An event is an aftershock with the chance that aftershock kernels hold of its rate, and is then linked to its
likeliest parent. Links join events into sequences, and the largest event of each is its mainshock.
"""

from dataclasses import dataclass

import numpy as np

from quakerate.core import DAYS_PER_YEAR, Bools, Floats, Ints
from quakerate.seismicity.declustering.gardner_knopoff import SHORT_TIME_LAW
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.space_time.history import History, Singles, rupture_km
from quakerate.seismicity.space_time.kernels import BACKGROUND, Kernels
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.space_time.pairs import blocks

# An earlier event this far above or below does not count, and one half as far counts about half.
DEPTH_REACH_KM = 100.0
# Of this many links in a row, the weakest are cut: as many as their chances say are false.
LINKS_IN_A_RUN = 100
# An event this far above the floor extends the time of those within its rupture length, and this much more.
_ZONE_FROM, _ZONE_MARGIN_KM = 2.5, 15.0
_BEFORE_DAYS = 5 * DAYS_PER_YEAR
# Larger catalogs get fewer sampled pairs and fewer draws for each event, down to a least number.
_PAIRS, _PAIRS_EACH = 1_500_000, (64, 1000)
_DRAWS, _DRAWS_EACH = 1_000_000, (10, 400)
_EVENTS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Sequences:
    """For the history's events at or above the threshold, whose indices are `events`."""

    events: Ints
    mainshock: Ints
    # Of being the largest of its sequence, with each link kept or cut by its own chance.
    chance: Floats


def find_sequences(model: SpaceTimeModel, rng: np.random.Generator) -> Sequences:
    sizes = model.history.magnitudes
    wanted = sizes >= model.min_magnitude - TOLERANCE
    events, parent, linked = _links(model, wanted, rng)
    kept = np.empty(sizes.size, bool)
    for kind in (np.flatnonzero(wanted), events[~wanted[events]]):
        kept[kind] = _strongest(linked[kind])

    largest_first = events[np.argsort(-sizes[events], kind="stable")]
    rank, ranks = np.zeros(sizes.size, np.int64), np.arange(events.size)
    rank[largest_first] = ranks
    parent, linked = rank[parent[largest_first]], linked[largest_first]

    def heads(kept: Bools) -> Ints:
        root = np.where(kept, parent, ranks)
        while not np.array_equal(root, higher := root[root]):
            root = higher
        largest = ranks.copy()
        np.minimum.at(largest, root, ranks)
        return np.asarray(largest[root])

    n_draws = int(np.clip(_DRAWS // ranks.size, *_DRAWS_EACH))
    wins = np.zeros(ranks.size)
    for _ in range(n_draws):
        wins += heads(rng.random(ranks.size) < linked) == ranks
    own = rank[wanted]
    mainshock = largest_first[heads(kept[largest_first])[own]]
    return Sequences(np.flatnonzero(wanted), mainshock, wins[own] / n_draws)


def _strongest(linked: Floats) -> Bools:
    """Cutting at even odds would leave no mainshock wherever a long sequence runs, and so fake a lull."""
    run = np.arange(linked.size) // LINKS_IN_A_RUN
    order = np.lexsort((linked, run))
    kept = np.empty(linked.size, bool)
    kept[order] = np.arange(linked.size) % LINKS_IN_A_RUN >= np.rint(np.bincount(run, 1 - linked))[run]
    return kept


def _links(model: SpaceTimeModel, wanted: Bools, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """The wanted events and their forebears; every event's likeliest parent; its chance of having any."""
    history, n = model.history, len(model.history)
    kernels = model.kernels()
    table = np.array(list(vars(kernels).values()), np.float32)
    days_left, depth = _days_left(history), (history.depth_km / DEPTH_REACH_KM).astype(np.float32)

    def rates(later: Ints, earlier: Ints) -> tuple[Floats, Floats]:
        """Of all kernels, and of those that count as aftershocks."""
        lag, km2 = history.separation(later, earlier)
        each = Kernels(*table.take(earlier, axis=2)).density(np.abs(lag), km2)
        apart = (depth[later] - depth.take(earlier)) ** 2
        level = np.maximum(1 - apart, 0) ** 2
        after = each[BACKGROUND + 1 :].sum(axis=0) * level
        return after + each[BACKGROUND] * level, after * (lag < days_left.take(earlier))

    parent, total, following = np.arange(n), np.zeros(n), np.zeros(n)
    for first in range(0, n, _EVENTS_AT_ONCE):
        part = slice(first, first + _EVENTS_AT_ONCE)
        near = model.described.neighbours[part]
        filled = near >= 0
        every, after = np.zeros((2, *near.shape), np.float32)
        every[filled], after[filled] = rates(first + np.nonzero(filled)[0], near[filled].astype(np.int64))
        total[part], following[part] = every.sum(axis=1), after.sum(axis=1)
        likeliest = near[np.arange(len(near)), after.argmax(axis=1)]
        parent[part] = np.where(following[part] > 0, likeliest, parent[part])

    # A smaller event matters only as a link between larger ones.
    needed, newest = wanted.copy(), np.flatnonzero(wanted)
    while newest.size:
        newest = np.unique(parent[newest][~needed[parent[newest]]])
        needed[newest] = True
    events = np.flatnonzero(needed)
    n_shared = int(np.clip(_PAIRS // events.size, *_PAIRS_EACH))
    for rows, shared, weights in blocks(model.described, Kernels(*table), events, n_shared, rng):
        every, after = rates(events[rows, None], shared[None])
        total[events[rows]] += (every * weights).sum(axis=1)
        following[events[rows]] += (after * weights).sum(axis=1)
    return events, parent, following / (total + model.parameters.uniform_per_day / model.area.km2)


def _days_left(history: History) -> Singles:
    """How long each event's offspring count as aftershocks, since slow kernels also map the usual places.

    That is the time of Gardner and Knopoff's law, without its bend at large magnitudes. In a large event's
    zone, it lasts at least until the zone is less than twice as active as it was before.
    """
    own = (10 ** np.polyval(SHORT_TIME_LAW, history.magnitudes)).astype(np.float32)
    days, left, x = history.days, own.copy(), history.points[0].astype(np.float32)
    for large in np.flatnonzero(history.magnitudes >= history.floor + _ZONE_FROM)[:, None]:
        day, reach = days[large].item(), _ZONE_MARGIN_KM + rupture_km(history.magnitudes[large]).item()
        since, until = max(history.origin, day - _BEFORE_DAYS), day + own[large].item()
        first, last = history.count_before(since), history.count_before(until)
        zone = first + np.flatnonzero(np.abs(x[first:last] - x[large]) < reach)
        zone = zone[history.separation(zone, large)[1] < reach**2]
        later = zone[zone >= large]
        usual = (zone.size - later.size) / (day - since + 1)
        # The active stretch ends where the count is furthest ahead of twice the usual rate.
        end = days[later[np.argmax(np.arange(later.size) - 2 * usual * days[later])]]
        left[later] = np.maximum(left[later], end - days[later])
    return np.asarray(left)
