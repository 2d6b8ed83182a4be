import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.catalog.places.geometry import distance_km
from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff, window_days
from support.declustering import KINDS, apply, assert_nearest, awkward, tables


def direct_gardner_knopoff(table):
    days, size, east, north = np.asarray(table, dtype=float).T
    owner = np.full(len(days), -1)
    for i in np.lexsort((east, north, days, -size)):
        if owner[i] < 0:
            duration = 10 ** (0.5409 * size[i] - 0.547 if size[i] < 6.5 else 0.032 * size[i] + 2.7389)
            near = distance_km(east, north, east[i], north[i]) <= 10 ** (0.1238 * size[i] + 0.983)
            owner[(owner < 0) & near & (np.abs(days - days[i]) <= duration)] = i
    return owner


@pytest.mark.parametrize("kind", KINDS)
def test_windows_agree_with_the_direct_method(kind):
    table = awkward(kind)
    assert np.array_equal(apply(gardner_knopoff, table), direct_gardner_knopoff(table))


@given(tables, st.integers(0, 99))
def test_windows_ignore_row_order_and_keep_the_largest(table, seed):
    owner = apply(gardner_knopoff, table)
    shuffle = np.random.default_rng(seed).permutation(len(table))
    assert np.array_equal(owner, direct_gardner_knopoff(table))
    assert np.array_equal(shuffle[apply(gardner_knopoff, table[shuffle])], owner[shuffle])
    assert table[owner, 1].max() == table[:, 1].max()


def test_a_window_reaches_both_ways_and_includes_its_edges():
    edge = float(window_days([5.0])[0])
    days = [0, -edge, edge, edge + 1e-6]
    owner = gardner_knopoff(days, [5, 3, 3, 3], longitude=[0] * 4, latitude=[0] * 4)
    assert owner.tolist() == [0, 0, 0, 3]


def test_a_removed_event_removes_no_other():
    # 33 km apart: each is within reach of the next only.
    assert apply(gardner_knopoff, [(0, 5, 0, 0), (1, 4.9, 0, 0.3), (2, 4.8, 0, 0.6)]).tolist() == [0, 0, 2]


def test_the_whole_california_catalog_has_seismostats_count_of_mainshocks(california):
    events = california.events
    days = (events["time"] - events["time"].min()).dt.total_seconds() / 86_400
    table = np.column_stack([days, events[["mag", "longitude", "latitude"]]])
    assert len(np.unique(apply(gardner_knopoff, table))) == 11_805
    assert_nearest(table, np.random.default_rng(0).integers(1, len(table), 25))
