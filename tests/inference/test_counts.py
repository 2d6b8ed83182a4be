import math
from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from quakerate.core import Gamma
from quakerate.errors import NotEnoughData
from quakerate.inference.negative_binomial import NegativeBinomial, fit_negative_binomial
from quakerate.inference.periods import counts_per_period, event_chance, poisson_interval
from quakerate.inference.pivots import normality_test, rate_pivot, variance_interval, variance_pivot
from quakerate.inference.poisson_gamma import poisson_gamma
from quakerate.inference.proportions import proportion_coverage, proportion_intervals


def binomial_chance(outcomes, trials, chance):
    return sum(
        math.exp(math.log(math.comb(trials, k)) + k * math.log(chance) + (trials - k) * math.log1p(-chance))
        for k in outcomes
    )


def test_only_whole_periods_count():
    assert counts_per_period([0, 6.99, 7, 20.9, 21, 22], window_days=23, period_days=7).tolist() == [2, 1, 1]
    assert counts_per_period([0.5], window_days=1, period_days=7).size == 0
    assert counts_per_period([0.25], window_days=0.3, period_days=0.1).tolist() == [0, 0, 1]


def test_garwood_interval_leaves_the_count_in_each_tail():
    found = poisson_interval(10, exposure_days=2)
    assert (stats.poisson.sf(9, 2 * found.low), stats.poisson.cdf(10, 2 * found.high)) == approx(
        (0.025, 0.025)
    )
    assert astuple(poisson_interval(0, exposure_days=1)) == approx((0, np.log(40)))


def test_beta_bernoulli():
    found = event_chance([0, 3, 1, 0, 0], level=0.9)
    assert found.mean == approx(3 / 7)
    # Beta(3, 4) is the law of the third smallest of six uniforms.
    assert [binomial_chance(range(3, 7), 6, end) for end in (found.low, found.high)] == approx([0.05, 0.95])
    with pytest.raises(NotEnoughData, match="whole period"):
        event_chance([])


@pytest.mark.parametrize("mean", [0.05, 2, 70_000])
def test_poisson_gamma_and_its_negative_binomial(mean):
    counts = np.random.default_rng(1).poisson(mean, 200)
    found = poisson_gamma(counts, period_days=7, prior=Gamma(2, 3))
    shape, prediction = 2 + int(counts.sum()), found.prediction
    assert found.mean == approx(shape / 1403)
    # Gamma(shape, 1) is below x when a Poisson count with mean x reaches `shape`.
    assert stats.poisson.sf(shape - 1, [1403 * found.low, 1403 * found.high]) == approx([0.025, 0.975])
    # The negative binomial, from its first term and the ratio of each term to the one before.
    k = np.arange(prediction.bin_starts[-1])
    logs = shape * math.log1p(-7 / 1410) + np.cumsum(np.append(0, np.log((shape + k) / (k + 1) * 7 / 1410)))
    below = np.append(0, np.exp(logs).cumsum())
    assert [prediction.low, prediction.high] == (np.searchsorted(below, [0.025, 0.975]) - 1).tolist()
    assert prediction.chance_inside == approx(below[prediction.high + 1] - below[prediction.low])
    assert prediction.expected_periods == approx(
        200 * np.diff(below[prediction.bin_starts], append=1), abs=1e-6
    )
    assert (
        prediction.observed_periods.tolist()
        == np.histogram(counts, [*prediction.bin_starts, np.inf])[0].tolist()
    )


def test_a_negative_binomial_of_shape_one_is_geometric():
    law = NegativeBinomial(mean=9, shape=1)
    assert np.exp(law.log_probability(np.arange(3))) == approx([0.1, 0.09, 0.081])
    # The chance of more than k is 0.9^(k + 1), which passes 0.025 at k = 35.
    assert astuple(law.central_range(0.95)) == (0, 35)


def test_a_certain_prior_predicts_poisson_counts():
    prediction = poisson_gamma([1, 9], period_days=7, prior=Gamma(1e18, 1e18)).prediction
    assert (prediction.low, prediction.high) == stats.poisson.interval(0.95, 7)


def test_counts_that_vary_less_than_poisson_ones_are_fitted_as_poisson():
    fitted = fit_negative_binomial(np.array([1, 2, 3]))
    assert np.exp(fitted.log_probability(np.arange(3))) == approx(np.array([1, 2, 2]) / math.e**2)


def test_counts_have_their_own_jeffreys_prior():
    assert poisson_gamma([0, 0], period_days=7).posterior == Gamma(0.5, 14)


def test_the_prediction_fails_on_clustered_counts_and_seldom_on_poisson_ones():
    rng = np.random.default_rng(2)

    def flagged(counts):
        return poisson_gamma(counts, period_days=7).prediction.too_many_outside

    assert np.mean([flagged(rng.poisson(20, 200)) for _ in range(300)]) < 0.07
    assert flagged(rng.poisson(rng.exponential(20, 200)))


@pytest.mark.parametrize(("k", "m"), [(0, 1), (0, 12), (5, 12), (12, 12), (829, 1311)])
def test_proportion_intervals_solve_their_equations(k, m):
    found, z = proportion_intervals(k, trials=m, level=0.9), 1.6448536269514722
    wilson = np.sort(np.roots([m + z**2, -2 * k - z**2, k**2 / m]))
    assert astuple(found["wilson"]) == approx(tuple(wilson), abs=1e-9)
    low, high = astuple(found["clopper_pearson"])
    assert binomial_chance(range(k, m + 1), m, low) == approx(0.05) if k else low == 0
    assert binomial_chance(range(k + 1), m, high) == approx(0.05) if k < m else high == 1
    margin = z * np.sqrt(k * (m - k) / m**3)
    assert astuple(found["wald"]) == approx((k / m - margin, k / m + margin))


@pytest.mark.parametrize("chance", [0.02, 0.63])
def test_proportion_coverage_adds_up_the_outcomes(chance):
    trials = [1, 7, 40]
    for name, coverage in proportion_coverage(trials, chance=chance).items():
        for m, found in zip(trials, coverage, strict=True):
            held = [k for k in range(m + 1) if chance in proportion_intervals(k, trials=m)[name]]
            assert found == approx(binomial_chance(held, m, chance))


def test_clopper_pearson_never_covers_less_than_its_level():
    assert proportion_coverage(np.arange(1, 200), chance=0.3)["clopper_pearson"].min() >= 0.95


def test_variance_interval_covers_for_normal_values_only():
    rng = np.random.default_rng(3)

    def coverage(samples):
        return np.mean([found.low <= 4 <= found.high for found in map(variance_interval, samples)])

    assert coverage(rng.normal(50, 2, (3000, 12))) == approx(0.95, abs=0.013)
    assert coverage(rng.exponential(2, (1000, 100))) < 0.75


def test_normality_test_has_its_size_and_finds_skew():
    rng = np.random.default_rng(4)
    rejections = sum(
        normality_test(values, rng=rng, draws=199).rejected for values in rng.normal(9, 3, (1500, 12))
    )
    assert stats.binomtest(rejections, 1500, 0.05).pvalue > 0.005
    skewed = rng.lognormal(size=25)
    found = normality_test(skewed, rng=rng)
    assert found.rejected
    assert found.statistic == approx(stats.probplot(skewed)[1][2] ** 2, abs=0.005)


@pytest.mark.parametrize("parameter", [1e-5, 1, 1e4])
@pytest.mark.parametrize(("pivot", "degrees"), [(rate_pivot, 20), (variance_pivot, 9)])
def test_a_pivot_has_one_distribution(pivot, degrees, parameter):
    found = pivot(parameter, n=10, rng=np.random.default_rng(5))
    assert stats.kstest(found.values, stats.chi2(degrees).cdf).pvalue > 0.01
    assert found.share_inside == approx(0.95, abs=0.007)
