import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from quakerate.catalog.places.geometry import distance_km
from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff, window_days
from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbour_clusters, nearest_neighbours
from quakerate.seismicity.declustering.normal_mixture import fit_normal_mixture
from support.space_time import SpaceTime


def apply(method, table, **options):
    days, magnitudes, longitude, latitude = np.asarray(table, dtype=float).reshape(-1, 4).T
    return method(days, magnitudes, longitude=longitude, latitude=latitude, **options)


def direct_gardner_knopoff(table):
    days, size, east, north = np.asarray(table, dtype=float).T
    owner = np.full(len(days), -1)
    for i in np.lexsort((east, north, days, -size)):
        if owner[i] < 0:
            duration = 10 ** (0.5409 * size[i] - 0.547 if size[i] < 6.5 else 0.032 * size[i] + 2.7389)
            near = distance_km(east, north, east[i], north[i]) <= 10 ** (0.1238 * size[i] + 0.983)
            owner[(owner < 0) & near & (np.abs(days - days[i]) <= duration)] = i
    return owner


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


def test_the_mixture_is_the_maximum_of_the_likelihood():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(-7, 1.5, 1200), rng.normal(-3, 0.7, 800)])

    def cost(p):
        both = p[0] * stats.norm.pdf(values, p[1], p[2]) + (1 - p[0]) * stats.norm.pdf(values, p[3], p[4])
        return -np.log(both).sum()

    best = optimize.minimize(cost, [0.6, -7, 1.5, -3, 0.7], method="Nelder-Mead").x
    fit = fit_normal_mixture(values)
    low, high = fit.lower, fit.upper
    assert [
        low.weight,
        low.mean,
        low.standard_deviation,
        high.mean,
        high.standard_deviation,
    ] == pytest.approx(best, abs=0.01)
    assert low.density(fit.boundary) == pytest.approx(high.density(fit.boundary), rel=0.01)


@pytest.mark.parametrize(("apart", "bimodal"), [(1.7, False), (2.4, True)])
def test_equal_normals_have_two_peaks_beyond_two_deviations(apart, bimodal):
    quantiles = stats.norm.ppf((np.arange(5000) + 0.5) / 5000)
    fit = fit_normal_mixture(np.concatenate([quantiles, quantiles + apart]))
    assert (fit.boundary is not None) == bimodal


def test_rows_without_coordinates_stand_alone():
    table = [(0, 5, 0, 0), (1, 4, np.nan, np.nan), (2, 4, 0, 0.1)]
    assert apply(gardner_knopoff, table).tolist() == [0, 1, 0]
    assert apply(nearest_neighbours, table).parent.tolist() == [0, 1, 0]
    assert apply(gardner_knopoff, []).size == apply(nearest_neighbours, []).eta.size == 0


def test_a_crowd_at_one_time_and_place_is_one_sequence():
    table = np.tile([10.0, 4.0, 20.0, 30.0], (100_000, 1))
    assert len(np.unique(apply(gardner_knopoff, table))) == 1
    with pytest.raises(NotEnoughData, match="different times and places"):
        apply(nearest_neighbour_clusters, table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"latitude": [120, 121]}, "swapped"),
        ({"days": [1]}, "same length"),
        ({"magnitudes": [4, np.nan]}, "finite"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        gardner_knopoff(
            **{"days": [1, 2], "magnitudes": [4, 4], "longitude": [0, 0], "latitude": [0, 0]} | change
        )
