import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.gaps.exponential_check import check_exponential
from quakerate.seismicity.rate.window_rate import window_rate
from support.clustered import MILD, POISSON, SEVERE, STRONG, YEAR, Clustered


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
    ("model", "catalogs", "widest"),
    [(MILD, 60, 0.65), (STRONG, 120, 1.05), (SEVERE, 400, 1.05)],
)
def test_times_alone_cover_clustered_catalogs_at_a_useful_width(model, catalogs, widest):
    rng = np.random.default_rng(1)
    draws = (model.simulate(rng) for _ in range(catalogs))
    results = [
        window_rate(each.days, window_days=25 * YEAR, rng=rng, assume_clustered=True) for each in draws
    ]
    assert np.mean([model.true_rate in result.interval for result in results]) >= 0.9
    assert np.mean([model.true_rate in result.poisson for result in results]) < 0.7
    assert np.median([result.interval.width / result.rate for result in results]) < widest


@pytest.mark.parametrize(("model", "ideal"), [(Clustered(0.3, 1.0), 0.16), (MILD, 0.27)])
def test_mild_clustering_gets_under_1_8_times_the_ideal_width(model, ideal):
    # The ideal widths are the spread of truth over estimate in simulation: see docs/validation.md.
    draws = (model.simulate(seed) for seed in range(150))
    results = [rate_of(each.days, 25 * YEAR, magnitudes=each.magnitudes) for each in draws]
    assert np.median([result.interval.width / result.rate for result in results]) < 1.8 * ideal


def test_magnitudes_allow_for_sequences_greater_than_any_on_record():
    rng, model = np.random.default_rng(1), replace(SEVERE, magnitude_range=5)
    draws = [model.simulate(rng, years=10) for _ in range(80)]
    results = [
        rate_of(each.days, 10 * YEAR, magnitudes=each.magnitudes, assume_clustered=True) for each in draws
    ]
    assert np.mean([model.true_rate in result.interval for result in results]) >= 0.9
    mild = Clustered(0.3, 1.0).simulate(rng, years=10)
    allowed = rate_of(mild.days, 10 * YEAR, magnitudes=mild.magnitudes, assume_clustered=True).unseen_error
    assert allowed < 0.03 < 0.2 < np.median([result.unseen_error for result in results])


def test_one_close_pair_among_few_events_rules_out_the_poisson_interval():
    rng = np.random.default_rng(0)
    days = np.sort(rng.uniform(0, 9000, 20))
    passed = check_exponential(days, window_days=9000, rng=rng)
    assert rate_of(days, 9000, check=passed).method == "poisson"
    assert rate_of([*days, days[3] + 0.01], 9000, check=passed).method == "blocks"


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


def test_the_swing_is_the_sum_of_cosines_that_the_page_shows():
    result = rate_of(MILD.simulate(0).days, 25 * YEAR, assume_clustered=True)
    counts, phase = result.block_counts, np.pi * (np.arange(25) + 0.5) / 25
    variance = 2 / 4 * sum((counts @ np.cos(j * phase)) ** 2 for j in range(1, 5))
    assert result.swing_error == pytest.approx(math.sqrt(variance) / counts.sum())


def test_one_burst_is_as_uncertain_as_one_event():
    result = rate_of(np.full(600, 5.0), 120)
    assert result.interval.low < 0.1 * result.rate and result.interval.high > 3 * result.rate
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
