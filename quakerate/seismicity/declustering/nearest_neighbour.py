"""Declustering by each event's nearest earlier neighbour (Zaliapin and Ben-Zion 2013)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_positive
from quakerate.seismicity.declustering.epicentres import Epicentres
from quakerate.seismicity.declustering.normal_mixture import NormalMixture, fit_normal_mixture
from quakerate.seismicity.declustering.parent_search import find_parents

B_VALUE = 1.0
FRACTAL_DIMENSION = 1.6
MIN_LINKS = 50
# In log10 η. The one peak of independent events is about as wide, and real sequences lie 3 or more below it.
MIN_SEPARATION = 2.0
MIN_LINKS_IN_GROUP = 5


@dataclass(frozen=True)
class Neighbours:
    """One entry per row. The first event, and a row without coordinates, names itself and has η = inf."""

    parent: Ints
    eta: Floats


@dataclass(frozen=True)
class NeighbourClusters:
    # For each row, the row of its mainshock.
    mainshock_of: Ints
    # Of log10 η.
    mixture: NormalMixture
    # Links below this are kept. None where the mixture is not bimodal: then no event is removed.
    log10_threshold: float | None
    # The values that the mixture was fitted to.
    log10_eta: Floats
    # Events at the very time or place of an earlier one.
    n_zero_links: int


def nearest_neighbours(
    days: ArrayLike,
    magnitudes: ArrayLike,
    *,
    longitude: ArrayLike,
    latitude: ArrayLike,
    b: float = B_VALUE,
    dimension: float = FRACTAL_DIMENSION,
) -> Neighbours:
    """The earlier event with the least η = years × km^dimension × 10^(-b × its magnitude). Exact."""
    check_positive(b=b, dimension=dimension)
    events = Epicentres.of(days, magnitudes, longitude, latitude)
    parent, found = find_parents(events, b=b, dimension=dimension)
    eta = np.full(events.n_rows, np.inf)
    eta[events.rows] = found
    return Neighbours(events.as_rows(parent), eta)


def nearest_neighbour_clusters(
    days: ArrayLike, magnitudes: ArrayLike, *, longitude: ArrayLike, latitude: ArrayLike
) -> NeighbourClusters:
    """Cut the weak links. The largest event of each tree that remains is its mainshock."""
    events = Epicentres.of(days, magnitudes, longitude, latitude)
    parent, eta = find_parents(events, b=B_VALUE, dimension=FRACTAL_DIMENSION)
    log10_eta = np.log10(eta[(eta > 0) & (eta < np.inf)])
    if log10_eta.size < MIN_LINKS:
        raise NotEnoughData(
            f"at least {MIN_LINKS + 1} events at different times and places; "
            f"this study and its surroundings have {log10_eta.size + min(eta.size, 1)}"
        )
    if np.ptp(log10_eta) < 1e-6:
        raise NotEnoughData("events that are not evenly spaced in time and distance")
    mixture = fit_normal_mixture(log10_eta)
    distinct = (
        mixture.upper.mean - mixture.lower.mean >= MIN_SEPARATION
        and min(mixture.lower.weight, mixture.upper.weight) * log10_eta.size >= MIN_LINKS_IN_GROUP
        and _beats_unclustered(mixture, log10_eta)
    )
    threshold = mixture.boundary if distinct else None

    root = np.arange(eta.size)
    if threshold is not None:
        root = np.where(eta < 10**threshold, parent, root)
    while not np.array_equal(root, grandparent := root[root]):
        root = grandparent
    order = events.largest_first()
    best_rank = np.full(eta.size, eta.size)
    np.minimum.at(best_rank, root[order], np.arange(eta.size))
    mainshock_of = events.as_rows(order[best_rank[root]])
    return NeighbourClusters(mainshock_of, mixture, threshold, log10_eta, int(np.count_nonzero(eta == 0)))


def _beats_unclustered(mixture: NormalMixture, log10_eta: Floats) -> bool:
    """Whether the Bayesian information criterion prefers the mixture to one Weibull law for η.

    Independent events give about that law (Zaliapin and others 2008). In a small catalog its long lower
    tail can pass for a second peak.
    """
    # The logarithm of a Weibull variable is Gumbel, which has three parameters fewer than the mixture.
    weibull = stats.gumbel_l.logpdf(log10_eta, *stats.gumbel_l.fit(log10_eta)).sum()
    return bool(2 * (mixture.log_likelihood - weibull) > 3 * math.log(log10_eta.size))
