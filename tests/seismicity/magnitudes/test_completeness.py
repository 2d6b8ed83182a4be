import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from quakerate.errors import NotEnoughData
from quakerate.seismicity.magnitudes.b_value import b_value
from quakerate.seismicity.magnitudes.completeness import completeness
from quakerate.seismicity.magnitudes.threshold import check_threshold
from support.magnitudes import drawn


def detected(seed, size, *, half_at):
    values = drawn(seed, size)
    return values[np.random.default_rng([seed, 1]).random(size) < stats.norm.cdf(values, half_at, 0.15)]


def check(magnitudes, **options):
    return check_threshold(np.linspace(0, 1000, len(magnitudes)), magnitudes, window_days=1000, **options)


@pytest.mark.parametrize("magnitudes", [[4.0, 4.5], [3.5] * 60, [4.0] * 60, []])
def test_too_few_or_equal_magnitudes_are_refused(magnitudes):
    with pytest.raises(NotEnoughData):
        b_value(magnitudes, min_magnitude=3.5)
    with pytest.raises(NotEnoughData):
        check(magnitudes, min_magnitude=3.5)


@pytest.mark.parametrize(("step", "estimate"), [(0.01, 2.8), (0.1, 2.7), (0.5, 2.7)])
def test_a_floor_is_no_roll_off(step, estimate):
    values = drawn(5, 30_000, step=step)
    result = check(values[values > 2.4999], min_magnitude=2.5, floor=2.5)
    assert result.overall.maximum_curvature == estimate
    assert not (result.incomplete or result.has_magnitudes_below_threshold)


@pytest.mark.parametrize("size", [50, 150, 1000])
def test_complete_catalogs_are_rarely_called_incomplete(size):
    alarms = [check(drawn(seed, size, b=0.7).round(2), min_magnitude=2).incomplete for seed in range(200)]
    assert np.mean(alarms) <= 0.05


def test_a_roll_off_matters_only_above_the_threshold():
    values = detected(6, 400_000, half_at=3.2)
    low = check(values, min_magnitude=3.0, floor=2.0)
    # Detection is 98% at 3.5.
    assert low.incomplete and 3.4 <= low.suggested_min_magnitude <= 3.6
    assert 3.3 <= low.overall.b_stability <= 3.7
    high = check(values, min_magnitude=low.suggested_min_magnitude, floor=2.0)
    assert high.overall.rolls_off and not high.incomplete


def test_one_poor_period_makes_the_catalog_incomplete():
    early, late = detected(7, 50_000, half_at=3.5), drawn(8, 200_000)
    days = np.concatenate([np.linspace(0, 199, early.size), np.linspace(200, 1000, late.size)])
    result = check_threshold(days, np.concatenate([early, late]), window_days=1000, min_magnitude=3, floor=2)
    assert result.incomplete and not result.overall.rolls_off
    poor, good = result.periods
    assert 3.6 <= poor.complete_from <= 3.8 and good.complete_from == 2
    assert 199 <= poor.end_days <= 205


@pytest.mark.parametrize("floor", [None, 2.5])
def test_a_cut_source_is_complete_from_its_cut_only(floor):
    values = drawn(9, 500, start=4.5)
    assert not check(values, min_magnitude=4.5, floor=floor).incomplete
    assert check(values, min_magnitude=3.5, floor=floor).incomplete


def test_a_dense_network_does_not_hide_what_the_rest_miss():
    rng = np.random.default_rng(0)
    distant = drawn(1, 3000, start=3.5, step=0.1)
    values = np.append(drawn(2, 3000, start=1.0, step=0.1), distant[distant > rng.normal(4.5, 0.2, 3000)])
    days = rng.uniform(0, 100, values.size)
    check = check_threshold(days, values, window_days=100, min_magnitude=3.5)
    assert check.overall.maximum_curvature < 2
    assert check.incomplete and 4.5 <= check.suggested_min_magnitude <= 5


def test_counts_that_are_flat_roll_off_without_a_peak():
    flat = np.repeat(np.arange(35, 55) / 10, 10)
    found = completeness(flat)
    assert (found.mode, found.rolls_off, found.complete_from) == (3.5, True, 4.6)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(1, 60), st.sampled_from([0, 0, 0.4, 1.5, 6])), min_size=1, max_size=6),
    st.sampled_from([0, 0.1, 0.5]),
    st.sampled_from([1e-3, 400, 4e5]),
    st.sampled_from([3, 1000]),
)
def test_periods_tile_the_window_and_the_advice_holds(eras, step, window_days, n_moments):
    parts = [drawn(seed, size, start=2 + lift, step=step) for seed, (size, lift) in enumerate(eras)]
    values = np.concatenate([*parts, drawn(9, 20, step=step)])
    days = np.sort(np.random.default_rng(0).integers(0, n_moments, values.size)) * window_days / n_moments
    found = check_threshold(days, values, window_days=window_days, min_magnitude=2)
    edges = found.counted.edges
    assert (edges[0], edges[-1]) == (0, window_days) and np.all(np.diff(edges) > 0)
    assert sum(period.n_events for period in found.periods) == values.size
    if advice := found.suggested_min_magnitude:
        assert advice >= found.counted.levels.max()
        assert not check_threshold(
            days, values, window_days=window_days, min_magnitude=advice, floor=2
        ).incomplete
