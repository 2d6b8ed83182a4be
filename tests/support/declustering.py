"""Catalogs as rows of (days, magnitude, longitude, latitude), and the direct search for neighbours."""

import numpy as np
import pytest
from hypothesis import strategies as st

from quakerate.catalog.places.geometry import distance_km
from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbours
from support.space_time import SpaceTime


def apply(method, table, **options):
    days, magnitudes, longitude, latitude = np.asarray(table, dtype=float).reshape(-1, 4).T
    return method(days, magnitudes, longitude=longitude, latitude=latitude, **options)


def direct_etas(table, j, b=1.0, dimension=1.6):
    """η from every row to row j; infinite from those that do not precede it."""
    days, size, east, north = table.T
    km = distance_km(east, north, east[j], north[j])
    eta = (days[j] - days) / 365.25 * km**dimension * 10 ** (-b * size)
    order = np.lexsort((east, north, -size, days))
    eta[order[np.flatnonzero(order == j)[0] :]] = np.inf
    return eta


def assert_nearest(table, rows, **options):
    found = apply(nearest_neighbours, table, **options)
    for j in rows:
        eta = direct_etas(table, j, **options)
        assert found.eta[j] == pytest.approx(eta.min(), rel=1e-7, abs=1e-24)
        assert eta[found.parent[j]] == pytest.approx(eta.min(), rel=1e-7, abs=1e-24)


def as_table(catalog):
    return np.column_stack([catalog.days, catalog.magnitudes, catalog.longitude, catalog.latitude])


def awkward(kind):
    """Shuffled catalogs that strain a search: clustered, full of ties, or across the date line or a pole."""
    rng = np.random.default_rng(3)
    table = as_table(SpaceTime(0.6, 1.8, mu=0.03, side_km=400).locate(rng))
    if kind == "ties":
        table = np.column_stack([table[:, 0].round(), table[:, 1:].round(1)])
    if kind == "date line":
        table[:, 2] = (table[:, 2] + 358) % 360 - 180
    if kind == "pole":
        table[:, 2:] = np.column_stack([table[:, 2] * 100 - 180, 90 - np.abs(table[:, 3]) / 3])
    if kind == "globe":
        table[:, 2:] = rng.uniform([-180, -90], [180, 90], (len(table), 2))
    return rng.permutation(table)


KINDS = ["clustered", "ties", "date line", "pole", "globe"]

tables = st.lists(
    st.tuples(
        st.integers(0, 300),
        st.sampled_from([3.0, 3.5, 4.0, 5.5, 6.5]),
        st.sampled_from([0.0, 0.1, 0.3, 1.0]),
        st.sampled_from([40.0, 40.15, 40.5]),
    ),
    min_size=1,
    max_size=40,
    unique=True,
).map(lambda rows: np.array(rows, dtype=float))
