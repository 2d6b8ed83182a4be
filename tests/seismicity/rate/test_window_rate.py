import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.gaps.exponential_check import check_exponential
from quakerate.seismicity.rate.window_rate import window_rate
from support.clustered import MILD, POISSON, SEVERE, STRONG, YEAR


def rate_of(days, window_days, **options):
    return window_rate(days, window_days=window_days, rng=np.random.default_rng(0), **options)


def test_reference_study(reference):
    result = rate_of(reference.days, reference.window_days)
    assert result.rate == 2341 / 9178
    assert (result.method, result.long_run, result.dominated) == ("blocks", True, False)
    assert (result.n_blocks, result.n_blocks_in_range) == (25, 7)
    assert [round(end * YEAR) for end in (result.poisson.low, result.poisson.high)] == [89, 97]
    assert 55 < result.interval.low * YEAR < 75
    assert 140 < result.interval.high * YEAR < 185


@pytest.mark.parametrize(
    ("model", "catalogs", "widest"), [(MILD, 60, 0.65), (STRONG, 120, 0.85), (SEVERE, 400, 1)]
)
def test_covers_clustered_catalogs_at_a_useful_width(model, catalogs, widest):
    rng = np.random.default_rng(1)
    draws = (model.simulate(rng) for _ in range(catalogs))
    results = [
        window_rate(each.days, window_days=25 * YEAR, rng=rng, assume_clustered=True) for each in draws
    ]
    assert np.mean([model.true_rate in result.interval for result in results]) >= 0.9
    assert np.mean([model.true_rate in result.poisson for result in results]) < 0.7
    assert np.median([result.interval.width / result.rate for result in results]) < widest


def test_poisson_catalogs_keep_their_coverage_and_width():
    rng = np.random.default_rng(1)
    results = [window_rate(POISSON.simulate(rng).days, window_days=25 * YEAR, rng=rng) for _ in range(200)]
    covered = sum(POISSON.true_rate in result.interval for result in results)
    assert stats.binomtest(covered, len(results), 0.95).pvalue > 0.01
    assert np.mean([result.interval.width / result.poisson.width for result in results]) <= 1.3


def test_dates_alone_leave_a_poisson_catalog_its_interval():
    days = np.floor(np.random.default_rng(0).uniform(0, 30, 3000))
    assert rate_of(days, 30).method == "blocks"
    assert rate_of(days, 30, resolution_days=1).method == "poisson"


def test_a_check_at_hand_is_not_run_again():
    rng = np.random.default_rng(0)
    passed = check_exponential(rng.uniform(0, 36, 360), window_days=36, rng=rng)
    # A new check would fail on these ties, though the blocks hold them evenly.
    days = np.repeat(np.arange(36.0), 10)
    assert rate_of(days, 36).method == "blocks"
    result = rate_of(days, 36, check=passed)
    assert (result.method, result.widened) == ("poisson", False)


def test_one_burst_gives_beta_limits():
    # With one full block among twelve, the weight on full blocks has a Beta distribution.
    result = rate_of(np.full(600, 5.0), 120)
    assert result.interval.high == pytest.approx(60 * stats.beta.ppf(0.975, 2, 11), rel=0.03)
    assert result.interval.low == pytest.approx(60 * stats.beta.ppf(0.025, 1, 13), rel=0.15)
    assert result.dominated and result.widened


@pytest.mark.parametrize("mean", [0.2, 3, 93.6, 14_000])
def test_block_range_is_poissons(mean):
    days = np.linspace(0, 25 * YEAR, round(25 * mean))
    expected = rate_of(days, 25 * YEAR, assume_clustered=True).block_poisson_range
    at_most = np.cumsum([math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(15_000)])
    assert [expected.low, expected.high] == np.searchsorted(at_most, [0.025, 0.975]).tolist()


@pytest.mark.parametrize(
    ("window_days", "long_run", "n_blocks"),
    [(1, False, 12), (3640, False, 12), (3652, True, 10), (1e6, True, 100)],
)
def test_long_run_needs_ten_years(window_days, long_run, n_blocks):
    result = rate_of([0, window_days], window_days)
    assert (result.long_run, result.n_blocks, result.block_counts.sum()) == (long_run, n_blocks, 2)


@pytest.mark.parametrize(
    ("days", "dominated"),
    [
        ([1, 2, 100], False),
        ([1] * 11 + list(range(20, 120, 10)), True),
        ([1] * 10 + list(range(20, 120, 10)), False),
    ],
)
def test_dominated_needs_over_half_and_more_than_chance(days, dominated):
    assert rate_of(days, 120).dominated is dominated


# Catalogs keep times to the microsecond.
DAYS = st.floats(0, 5000).map(lambda days: round(days, 11))


@given(st.lists(DAYS, min_size=2, max_size=25), st.sampled_from([0.1, 0.8, 0.95, 0.999]))
def test_holds_the_estimate_and_the_poisson_interval(days, level):
    result = rate_of(days, 5000, level=level)
    assert 0 <= result.interval.low <= result.poisson.low <= result.rate
    assert result.rate <= result.poisson.high <= result.interval.high < np.inf


def test_refusals():
    with pytest.raises(NotEnoughData, match="at least 2 events"):
        rate_of([1], 10)
    with pytest.raises(InputError, match="level"):
        rate_of([1, 2], 10, level=95)


def test_the_simulator_has_its_stated_rate():
    rng = np.random.default_rng(0)
    rates = [MILD.simulate(rng).days.size / (25 * YEAR) for _ in range(400)]
    assert np.mean(rates) == pytest.approx(0.2, rel=0.015)
