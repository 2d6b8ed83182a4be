import numpy as np
import pytest
from hypothesis import given

from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbour_clusters, nearest_neighbours
from support.declustering import KINDS, apply, assert_nearest, awkward, tables
from support.space_time import SpaceTime


@pytest.mark.parametrize("kind", KINDS)
def test_neighbours_agree_with_the_direct_search(kind):
    table = awkward(kind)
    assert_nearest(table, range(len(table)))


def test_neighbours_agree_under_other_exponents():
    table = awkward("clustered")
    assert_nearest(table, range(0, len(table), 3), b=0.6, dimension=2.3)


@given(tables)
def test_neighbours_agree_on_small_catalogs_full_of_ties(table):
    assert_nearest(table, range(len(table)))


@pytest.mark.parametrize("decimals", [2, 9])
def test_trees_ignore_row_order_and_are_led_by_their_largest(decimals):
    table = awkward("clustered").round(decimals)
    found = apply(nearest_neighbour_clusters, table)
    owner, links = found.mainshock_of, apply(nearest_neighbours, table)
    shuffle = np.random.default_rng(1).permutation(len(table))
    again = apply(nearest_neighbour_clusters, table[shuffle]).mainshock_of
    assert np.array_equal(table[shuffle][again], table[owner[shuffle]])
    assert (table[owner, 1] >= table[:, 1]).all()

    strong = links.eta < 10**found.log10_threshold
    assert np.array_equal(owner[strong], owner[links.parent[strong]])
    assert len(np.unique(owner)) == np.count_nonzero(~strong)
    assert found.n_zero_links == np.count_nonzero(links.eta == 0)
    assert found.log10_eta.size == len(table) - 1 - found.n_zero_links


def test_trees_recover_the_number_of_background_events():
    catalog = SpaceTime(0.5, 1.5).locate(5)
    owner = catalog.declustered(nearest_neighbour_clusters).mainshock_of
    assert len(np.unique(owner)) == pytest.approx(catalog.is_background.sum(), rel=0.1)


@pytest.mark.parametrize(("mu", "catalogs"), [(0.008, 200), (0.1, 20)])
def test_independent_events_are_rarely_split(mu, catalogs):
    found = [
        SpaceTime(0, 0, mu=mu).locate(seed).declustered(nearest_neighbour_clusters)
        for seed in range(catalogs)
    ]
    whole = [each.mainshock_of for each in found if each.log10_threshold is None]
    assert len(whole) >= 0.95 * catalogs
    assert all(np.array_equal(owner, np.arange(owner.size)) for owner in whole)
