import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.catalog.places.geometry import WORLD, Box, distance_km
from quakerate.seismicity.forecast.space_time.nearby import Grid, Weeks, _weeks_near, chances_nearby

RADII = np.array([25.0, 50.0, 100.0])
BOX = Box(10, -2, 14, 2)
KM2 = (4 * 111.195) ** 2


def chances(weeks, mean):
    grid = Grid.over(BOX)
    expected = np.full((grid.rows, grid.columns), mean / grid.rows / grid.columns)
    middle = {"longitude": np.array([12.0]), "latitude": np.array([0.0])}
    found = chances_nearby(weeks, expected, grid, radii_km=RADII, **middle)
    return found[:, -1], found[:, grid.cell_of(*middle.values())[0]]


@given(
    st.sampled_from([Box(170, -25, 176, -20), Box(178, 60, 184, 64), Box(0, 80, 40, 90), WORLD]),
    st.sampled_from(RADII),
    st.integers(0, 99),
)
def test_weeks_near_each_cell_are_those_of_a_direct_count(box, km, seed):
    rng, grid = np.random.default_rng(seed), Grid.over(box)
    east = (rng.uniform(box.west - 1, box.east + 1, 30) + 180) % 360 - 180
    weeks = Weeks(5, rng.integers(5, size=30), east, rng.uniform(box.south, box.north, 30))
    near = distance_km(*(each[:, None] for each in grid.centres), weeks.longitude, weeks.latitude) <= km
    direct = sum(near[:, weeks.week == week].any(axis=1) for week in range(5))
    assert np.array_equal(_weeks_near(weeks, grid, km), direct)


@pytest.mark.parametrize("litter", [1, 20])
def test_the_chance_is_that_of_a_cluster_however_many_events_it_has(litter):
    rng, n_weeks, clusters = np.random.default_rng(1), 4000, 1.5
    week = np.repeat(np.arange(n_weeks), rng.poisson(clusters, n_weeks))
    places = rng.uniform([10, -2], [14, 2], (week.size, 2)).T
    weeks = Weeks(n_weeks, *(np.repeat(each, litter) for each in (week, *places)))
    theory = -np.expm1(-clusters * np.pi * RADII**2 / KM2)
    for found in chances(weeks, clusters * litter):
        assert np.all(np.abs(found - theory) < 3 * np.sqrt(theory / n_weeks))


def test_with_no_event_in_any_week_the_smooth_map_gives_the_chance():
    nothing = Weeks(100, np.zeros(0, int), np.zeros(0), np.zeros(0))
    assert chances(nothing, 1e-3)[0] == pytest.approx(1e-3 * np.pi * RADII**2 / KM2, rel=0.01)


def test_weeks_that_stand_for_all_keep_the_share_of_empty_ones():
    week = np.repeat(np.arange(900), 100)
    some = Weeks(1000, week, *np.random.default_rng(1).uniform(0, 50, (2, week.size))).distinct()
    assert some.week.size < week.size / 3 and some.week.max() < some.count
    assert np.unique(some.week).size / some.count == pytest.approx(0.9, abs=1 / some.count)
