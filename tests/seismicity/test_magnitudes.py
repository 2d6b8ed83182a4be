import math

import numpy as np
import pytest
from scipy import stats

from quakerate.core import Interval
from quakerate.errors import NotEnoughData
from quakerate.seismicity.magnitudes.b_value import b_positive, b_value, share_at_or_above
from quakerate.seismicity.magnitudes.completeness import check_threshold, completeness
from quakerate.seismicity.magnitudes.return_periods import return_periods


def drawn(seed, size, *, start=2.0, b=1.0, step=0.0):
    values = start + np.random.default_rng(seed).exponential(1 / (b * math.log(10)), size)
    return np.round(values / step) * step if step else values


def detected(seed, size, *, half_at):
    values = drawn(seed, size)
    return values[np.random.default_rng([seed, 1]).random(size) < stats.norm.cdf(values, half_at, 0.15)]


def check(magnitudes, **options):
    return check_threshold(np.linspace(0, 1000, len(magnitudes)), magnitudes, window_days=1000, **options)


def test_the_reference_study_matches_seismostats(reference):
    fit = b_value(reference.magnitudes, min_magnitude=3.5)
    assert (fit.value, fit.standard_error, fit.bin_width) == pytest.approx((1.1008, 0.0229, 0.01), abs=5e-5)
    found = completeness(reference.all_magnitudes["mag"], floor=2.5)
    assert (found.maximum_curvature, found.rolls_off) == (2.8, False)


@pytest.mark.parametrize("estimator", [b_value, b_positive])
@pytest.mark.parametrize("threshold", [2.5, 2.53])
@pytest.mark.parametrize("step", [0, 0.01, 0.1, 0.25, 0.5])
def test_b_is_unbiased_in_any_steps_and_off_the_grid(estimator, threshold, step):
    fits = [estimator(drawn(seed, 40_000, step=step), min_magnitude=threshold) for seed in range(20)]
    assert {fit.bin_width for fit in fits} == {step}
    error = fits[0].standard_error / math.sqrt(len(fits))
    assert np.mean([fit.value for fit in fits]) == pytest.approx(1, abs=3 * error)


def test_b_survives_single_precision_and_mixed_steps():
    values = drawn(2, 300_000)
    mixed = np.where(np.arange(values.size) % 3, values.round(1), values.round(2)).astype(np.float32)
    assert b_value(mixed, min_magnitude=2.6).value == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize("estimator", [b_value, b_positive])
def test_the_standard_error_covers(estimator):
    fits = [estimator(drawn(seed, 1500, b=1.2, step=0.1), min_magnitude=2.2) for seed in range(1000)]
    assert 0.93 <= np.mean([abs(fit.value - 1.2) <= 1.96 * fit.standard_error for fit in fits]) <= 0.97


def test_b_positive_holds_while_the_detection_limit_drifts():
    values = drawn(3, 200_000)
    seen = values[values > np.linspace(3, 2, values.size)]
    assert b_value(seen, min_magnitude=2).value < 0.7
    assert b_positive(seen, min_magnitude=2).value == pytest.approx(1, abs=0.02)


def test_shares_follow_the_catalogs_grid():
    values = drawn(4, 400_000, step=0.1)
    observed = np.sum(values >= 3.02) / np.sum(values >= 2.58)
    assert share_at_or_above(3.02, min_magnitude=2.58, b=1, bin_width=0.1) == pytest.approx(
        observed, rel=0.02
    )
    assert share_at_or_above([2, 4, 5], min_magnitude=3, b=1) == pytest.approx([1, 0.1, 0.01])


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
    assert [period.estimate.rolls_off for period in result.periods] == [True, False, False, False, False]


@pytest.mark.parametrize("floor", [None, 2.5])
def test_a_cut_source_is_complete_from_its_cut_only(floor):
    values = drawn(9, 500, start=4.5)
    assert not check(values, min_magnitude=4.5, floor=floor).incomplete
    assert check(values, min_magnitude=3.5, floor=floor).incomplete


def test_return_periods_follow_the_law_and_stop_at_the_largest_event():
    values = drawn(10, 2000, start=3.0)
    fit = b_value(values, min_magnitude=3)
    rows = return_periods(values, min_magnitude=3, window_days=1000, rate_interval=Interval(1.5, 3))
    assert rows[1].magnitude == 4 and rows[1].days == pytest.approx(10**fit.value / 2)
    assert rows[1].rate_range.high == pytest.approx(
        3 * 10 ** -(fit.value - 1.96 * fit.standard_error), rel=1e-4
    )
    assert rows[-1].magnitude > values.max()
    for row in rows:
        assert (row.rate is None) == (row.days is None) == (row.magnitude > values.max())
        assert row.days_range.low < 10 ** (row.magnitude - 3) / 2 < row.days_range.high
        assert not row.understated


def test_a_surplus_of_large_events_is_flagged():
    values = np.concatenate([drawn(11, 2000, start=3.0), [7.1] * 8])
    rows = return_periods(values, min_magnitude=3, window_days=1000, rate_interval=Interval(1.9, 2.1))
    assert {row.magnitude: row.understated for row in rows}[7.0]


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
