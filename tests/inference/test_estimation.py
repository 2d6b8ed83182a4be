import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats

from quakerate.core import JEFFREYS, Gamma
from quakerate.errors import NotEnoughData
from quakerate.inference.estimators import estimate_rate, estimators, lookalikes, summarize_gaps
from quakerate.inference.moments import (
    bayes_risks,
    compare_estimators,
    convergence,
    exact_moments,
    information,
)
from quakerate.inference.simulation import simulate_totals

positive = st.floats(1e-3, 1e3)


@given(st.lists(positive, min_size=1, max_size=30), positive, positive)
def test_posterior_mean_is_a_weighted_average(gaps, shape, rate):
    found = estimate_rate(gaps, prior=Gamma(shape, rate))
    assert found.prior_weight + found.data_weight == approx(1)
    assert found.posterior_mean == approx(found.prior_weight * shape / rate + found.data_weight * found.mle)


def test_estimates_and_summary_by_hand():
    found = estimate_rate([0, 1, 2, 5], prior=Gamma(2, 4))
    assert (found.mle, found.unbiased, found.posterior, found.standard_error) == (
        0.5,
        3 / 8,
        Gamma(6, 12),
        0.25,
    )
    summary = summarize_gaps([0, 1, 2, 5])
    assert (summary.n_zero, summary.median_days, summary.mean_days, summary.longest_days) == (1, 1.5, 2, 5)
    assert summary.variation == approx(stats.variation([0, 1, 2, 5], ddof=1))


def test_one_draw_stands_for_a_whole_sample():
    rng = np.random.default_rng(1)
    added_up = rng.exponential(1 / 3, (5000, 7)).sum(axis=1)
    assert stats.ks_2samp(simulate_totals(n=7, rate=3, rng=rng), added_up).pvalue > 0.01


@pytest.mark.parametrize("n", [3, 10, 1114, 1_000_000])
def test_closed_form_moments(n):
    rate, rules = 0.3, estimators(n)
    mle, unbiased = (exact_moments(rules[name], rate=rate) for name in ("mle", "unbiased"))
    assert (mle.bias, mle.variance) == approx(stats.invgamma(n, -rate, n * rate).stats("mv"), rel=1e-8, abs=0)
    assert mle.mse == approx(rate**2 * (n + 2) / ((n - 1) * (n - 2)))
    assert (unbiased.bias, unbiased.variance) == approx((0, rate**2 / (n - 2)))


@pytest.mark.parametrize("n", [1, 2, 3, 10, 300])
@pytest.mark.parametrize("prior_days", [1e-7, 0.5, 1e4])
def test_quadrature_matches_scipy(n, prior_days):
    estimator = estimators(n, prior=Gamma(1, prior_days))["posterior_mean"]
    log_total = stats.loggamma(n)

    def expected(power):
        grid = np.linspace(-60, 7, 40_001)
        return integrate.simpson((estimator(np.exp(grid)) - 1) ** power * log_total.pdf(grid), x=grid)

    moments = exact_moments(estimator, rate=1)
    assert (moments.bias, moments.mse) == approx((expected(1), expected(2)), rel=1e-8)


def test_quadrature_at_a_million_gaps_tends_to_the_closed_form():
    n = 1_000_000
    moments = exact_moments(estimators(n, prior=Gamma(0, 1e-9))["posterior_mean"], rate=1)
    assert (moments.bias, moments.variance) == approx((1 / (n - 1), n**2 / (n - 1) ** 2 / (n - 2)), rel=1e-6)


def test_what_does_not_exist_at_small_n():
    assert estimate_rate([4]).unbiased is None
    assert exact_moments(estimators(1)["mle"], rate=1).bias == math.inf
    at_two = exact_moments(estimators(2)["mle"], rate=1)
    assert (at_two.bias, at_two.variance, at_two.mse) == (1, math.inf, math.inf)


@pytest.mark.parametrize("n", [10, 2340])
def test_simulated_moments_agree(n):
    for found in compare_estimators(n=n, rate=0.25, prior=Gamma(1, 8), rng=np.random.default_rng(2)).values():
        assert found.simulated.bias == approx(found.exact.bias, abs=3.5 * found.simulated_bias_error)
        error = stats.sem((found.estimates - 0.25) ** 2)
        assert found.simulated.mse == approx(found.exact.mse, abs=3.5 * error)
        assert found.simulated.variance == approx(found.exact.variance, abs=3.5 * error)


@pytest.mark.parametrize("name", ["mle", "unbiased", "posterior_mean"])
def test_sampling_density_has_the_exact_moments(name):
    estimator = estimators(10, prior=Gamma(1, 8))[name]
    grid = np.linspace(1e-4, 8, 40_001)
    density = estimator.density(grid, rate=0.125)
    assert np.trapezoid(density, grid) == approx(1)
    assert np.trapezoid(density * (grid - 0.125) ** 2, grid) == approx(
        exact_moments(estimator, rate=0.125).mse
    )


def test_bayes_risk_averages_the_error_over_the_prior():
    prior = Gamma(2, 5)
    risks = bayes_risks(n=10, prior=prior)
    for name, estimator in estimators(10, prior=prior).items():
        mse = lambda rate, estimator=estimator: exact_moments(estimator, rate=rate).mse  # noqa: E731
        assert risks[name] == approx(stats.gamma(2, scale=1 / 5).expect(mse, ub=20))
    assert risks["posterior_mean"] < risks["unbiased"] < risks["mle"]
    with pytest.raises(NotEnoughData, match="proper prior"):
        bayes_risks(n=10, prior=JEFFREYS)


def test_the_score_has_mean_zero_and_the_information_as_variance():
    found = information(n=50, rate=0.2, rng=np.random.default_rng(3))
    assert (found.exact, found.cramer_rao_bound, found.efficiency) == approx((1250, 0.0008, 0.96))
    assert found.score_mean == approx(0, abs=3.5 * math.sqrt(1250 / 10_000))
    assert found.score_variance == approx(1250, rel=3.5 * math.sqrt(2.12 / 10_000))


def test_the_estimate_converges_and_turns_normal():
    rng = np.random.default_rng(4)
    steps = [convergence(n, rng=rng) for n in (5, 50, 500, 10_000)]
    for step in steps:
        law = stats.invgamma(step.n, scale=step.n)
        assert (step.chance_close, step.relative_error) == approx((law.cdf(1.1) - law.cdf(0.9), law.std()))
        assert step.simulated_chance_close == approx(step.chance_close, abs=0.015)
        assert stats.kstest(step.standardized, "norm").statistic == approx(
            step.distance_from_normal, abs=0.016
        )
    assert steps[-1].distance_from_normal < 0.003
    assert steps[-1].delta_method_relative_error == approx(steps[-1].relative_error, rel=1e-3)


def test_different_gaps_with_one_total_share_a_likelihood():
    rng = np.random.default_rng(5)
    gaps = rng.gamma(0.25, size=2000)
    sets = lookalikes(gaps, rng=rng)
    expected = -gaps.size * (math.log(gaps.mean()) + 1)
    assert [each.log_likelihood for each in sets.values()] == approx([expected] * 3)
    assert (sets["observed"].variation, sets["even"].variation) == approx((stats.variation(gaps, ddof=1), 0))
    assert stats.kstest(sets["model"].gaps, stats.expon(scale=gaps.mean()).cdf).pvalue > 0.01
