import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.gaps.curves import dispersion_curve, hazard_curve, quantile_curve
from quakerate.seismicity.gaps.exponential_check import check_exponential
from support.clustered import MILD, SEVERE

TESTS = ("ks", "anderson_darling", "dispersion", "serial", "uniformity")


def check(days, window_days, seed=0, **options):
    return check_exponential(days, window_days=window_days, rng=np.random.default_rng(seed), **options)


def test_reference_study(reference):
    result = check(reference.days, reference.window_days)
    assert result.ks.statistic == pytest.approx(0.308747636581, rel=1e-9)
    assert result.coefficient_of_variation == pytest.approx(1.59, abs=0.005)
    assert (result.exponential_rejected, result.departure) == (True, "clustered")


@pytest.mark.parametrize("n", [12, 400])
def test_statistics_and_pvalues_agree_with_scipy(n):
    days = np.sort(np.random.default_rng(n).uniform(0, 100, n))
    gaps, result = np.diff(days), check(days, 100)
    for name, ours in (("ks", result.ks), ("ad", result.anderson_darling)):
        theirs = stats.goodness_of_fit(stats.expon, gaps, known_params={"loc": 0}, statistic=name, rng=1)
        assert ours.statistic == pytest.approx(theirs.statistic)
        assert ours.pvalue == pytest.approx(theirs.pvalue, abs=0.04)
    uniformity = stats.kstest(days / 100, "uniform")
    assert result.uniformity.statistic == pytest.approx(uniformity.statistic)
    assert result.uniformity.pvalue == pytest.approx(uniformity.pvalue, abs=0.04)
    counts = np.histogram(days, round(100 / result.dispersion_part_days), (0, 100))[0]
    assert result.dispersion.statistic == pytest.approx(stats.chisquare(counts).statistic / (counts.size - 1))
    assert result.serial.statistic == pytest.approx(stats.spearmanr(gaps[1:], gaps[:-1]).statistic, abs=2 / n)


@pytest.mark.parametrize(
    ("n", "resolution_days", "own_window", "catalogs"),
    [(5, 0, True, 400), (20, 1, False, 300), (300, 1, True, 120), (20_000, 1 / 1440, False, 60)],
)
def test_false_alarms_on_poisson_catalogs(n, resolution_days, own_window, catalogs):
    rng = np.random.default_rng(n)
    results = []
    for _ in range(catalogs):
        days, window_days = rng.uniform(0, 100, n), 100
        if resolution_days:
            days = days // resolution_days * resolution_days
        if own_window:
            days, window_days = days - days.min(), np.ptp(days) + 1e-11
        results.append(
            check_exponential(days, window_days=window_days, rng=rng, resolution_days=resolution_days)
        )
    rejected = sum(result.exponential_rejected for result in results)
    assert stats.binomtest(rejected, catalogs, 0.05, alternative="greater").pvalue > 0.01
    for name in TESTS:
        pvalues = [getattr(result, name).pvalue for result in results]
        # Counts and ranks of a few events are discrete, so their p-values may be too large, never too small.
        sides = "greater" if name in ("dispersion", "serial") else "two-sided"
        assert stats.kstest(pvalues, "uniform", alternative=sides).pvalue > 0.001, name


def test_dates_alone_pass_for_clusters_unless_declared():
    days = np.floor(np.random.default_rng(0).uniform(0, 500, 1000))
    assert check(days, 500).exponential_rejected
    assert not check(days, 500, resolution_days=1).exponential_rejected


def test_one_repeated_time_barely_moves_anderson_darling():
    days = np.random.default_rng(3).uniform(0, 500, 200)
    before, after = check(days, 500), check(np.append(days, days[0]), 500)
    assert after.anderson_darling.statistic == pytest.approx(before.anderson_darling.statistic, abs=0.3)


DEPARTURES = {
    "mild ETAS": ("clustered", lambda rng: MILD.simulate(rng, years=2.7).days),
    "severe ETAS": ("clustered", lambda rng: SEVERE.simulate(rng, years=2.7).days),
    "one sequence": ("clustered", lambda rng: 600 + 0.1 * np.expm1(rng.uniform(0, 8, 400))),
    "clockwork": ("regular", lambda rng: np.arange(rng.random(), 1000, 9.7)),
    "nearly periodic": ("regular", lambda rng: np.cumsum(rng.gamma(5, 2, 90)) % 1000),
    "steady growth": ("trend", lambda rng: 1000 * np.sqrt(rng.random(2000))),
    "step": ("trend", lambda rng: np.append(rng.uniform(0, 1000, 300), rng.uniform(600, 1000, 300))),
}


@pytest.mark.parametrize(("expected", "draw"), DEPARTURES.values(), ids=DEPARTURES)
def test_names_the_departure(expected, draw):
    rng = np.random.default_rng(1)
    assert [check(draw(rng), 1000, seed).departure for seed in range(10)].count(expected) >= 9


def test_dependence_alone_is_caught():
    rng = np.random.default_rng(0)
    gaps = np.sort(rng.exponential(size=600))
    alternating = np.column_stack([rng.permutation(gaps[:300]), rng.permutation(gaps[300:])]).ravel()
    result = check(np.cumsum(alternating), gaps.sum() + 1)
    assert result.serial.rejected and result.exponential_rejected
    assert not result.ks.rejected


@given(st.lists(st.integers(0, 1000), min_size=5, max_size=40).filter(lambda days: len(set(days)) > 1))
def test_order_and_unit_change_nothing(days):
    first, second = check(days, 1000), check(np.array(days[::-1]) * 4, 4000)
    for name in ("ks", "dispersion", "serial", "uniformity"):
        assert getattr(first, name) == getattr(second, name)
    assert all(0 < getattr(first, name).pvalue <= 1 for name in TESTS)


@pytest.mark.parametrize(
    ("days", "options", "error", "words"),
    [
        ([1, 2, 3, 4], {}, NotEnoughData, "at least 5 events; this study has 4"),
        ([2] * 9, {}, NotEnoughData, "different times"),
        ([1, 2, 3, 4, 11], {}, InputError, "between 0 and window_days"),
        ([1, 2, 3, 4, np.nan], {}, InputError, "finite"),
        ([1, 2, 3, 4, 5], {"resolution_days": -1}, InputError, "resolution_days"),
    ],
)
def test_refusals(days, options, error, words):
    with pytest.raises(error, match=words):
        check(days, 10, **options)


def test_poisson_curves_stay_in_their_ranges():
    rng = np.random.default_rng(0)
    inside = {"quantiles": [], "hazard": [], "dispersion": []}
    for _ in range(100):
        days = np.sort(rng.uniform(0, 1000, 300))
        quantiles, hazard = quantile_curve(np.diff(days)), hazard_curve(np.diff(days))
        dispersion = dispersion_curve(days, window_days=1000)
        inside["quantiles"].extend((quantiles.low <= quantiles.y) & (quantiles.y <= quantiles.high))
        inside["hazard"].extend((hazard.low <= 0.3) & (hazard.high >= 0.3))
        inside["dispersion"].extend((dispersion.low <= dispersion.y) & (dispersion.y <= dispersion.high))
    for name, hits in inside.items():
        assert 0.93 <= np.mean(hits) <= 0.99, name


def test_hazard_follows_a_weibull():
    hazard = hazard_curve(np.random.default_rng(0).weibull(0.5, 50_000))
    middle = (hazard.x > 1e-4) & (hazard.x < 3)
    assert middle.sum() > 5
    assert hazard.y[middle] == pytest.approx(0.5 / np.sqrt(hazard.x[middle]), rel=0.2)


def test_even_gaps_whose_rate_wanders_are_a_drift():
    rng = np.random.default_rng(0)
    gaps = rng.gamma(1.3, size=5000) * (1 + 0.3 * np.sin(np.linspace(0, 12, 5000)))
    check = check_exponential(np.cumsum(gaps), window_days=gaps.sum() + 1, rng=rng)
    assert check.coefficient_of_variation < 1 < check.dispersion.statistic and check.departure == "trend"
