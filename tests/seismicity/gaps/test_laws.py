import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.gaps.families import Exponential, Mixture
from quakerate.seismicity.gaps.laws import compare_gap_laws, median_wait, observed_median_wait

# Each law's density and survival function, written out.
FORMULAS = {
    "exponential": (lambda x, rate: rate * np.exp(-rate * x), lambda x, rate: np.exp(-rate * x)),
    "gamma": (
        lambda x, a, rate: rate**a * x ** (a - 1) * np.exp(-rate * x) / math.gamma(a),
        lambda x, a, rate: 1 - special.gammainc(a, rate * x),
    ),
    "weibull": (
        lambda x, k, scale: k / scale * (x / scale) ** (k - 1) * np.exp(-((x / scale) ** k)),
        lambda x, k, scale: np.exp(-((x / scale) ** k)),
    ),
    "lognormal": (
        lambda x, median, s: np.exp(-((np.log(x / median) / s) ** 2) / 2) / (x * s * math.sqrt(2 * math.pi)),
        lambda x, median, s: special.erfc(np.log(x / median) / (s * math.sqrt(2))) / 2,
    ),
}


def mixed(rng, n):
    return rng.exponential(np.where(rng.random(n) < 0.3, 0.02, 5))


@pytest.mark.parametrize("name", FORMULAS)
def test_each_fit_is_the_maximum_of_its_likelihood(name):
    gaps = 3 * np.random.default_rng(0).gamma(0.4, size=500)
    ours, (density, survival) = compare_gap_laws(gaps).laws[name], FORMULAS[name]
    search = optimize.minimize(
        lambda logs: -np.log(density(gaps, *np.exp(logs))).sum(),
        np.zeros(ours.n_parameters),
        method="Nelder-Mead",
        tol=1e-8,
    )
    best = np.exp(search.x)
    assert ours.log_likelihood == pytest.approx(-search.fun, abs=1e-4)
    assert ours.aic == pytest.approx((2 if name == "exponential" else 4) - 2 * ours.log_likelihood)
    distance = stats.kstest(gaps, lambda x: 1 - survival(x, *best)).statistic
    assert ours.distance == pytest.approx(distance, abs=1e-4)
    elapsed = np.array([0, 0.1, 10])
    waits = median_wait(elapsed, law=ours.parameters)
    assert survival(elapsed + waits, *best) == pytest.approx(survival(elapsed + 1e-100, *best) / 2, rel=1e-5)


def test_mixture_reaches_the_maximum_that_em_finds():
    gaps = mixed(np.random.default_rng(0), 3000)
    shares, means = np.array([[0.5], [0.5]]), np.array([[0.1], [1.0]])
    for _ in range(200):
        densities = shares * np.exp(-gaps / means) / means
        belonging = densities / densities.sum(axis=0)
        shares = belonging.mean(axis=1, keepdims=True)
        means = (belonging * gaps).mean(axis=1, keepdims=True) / shares
    fitted = compare_gap_laws(gaps).laws["mixture"]
    assert fitted.log_likelihood == pytest.approx(np.log(densities.sum(axis=0)).sum(), abs=1e-4)
    assert astuple(fitted.parameters) == pytest.approx((shares[0, 0], *means[:, 0]), rel=1e-3)
    assert astuple(fitted.parameters) == pytest.approx((0.3, 0.02, 5), rel=0.1)


@pytest.mark.parametrize(
    ("name", "draw", "wait"),
    [
        ("gamma", lambda rng: rng.gamma(0.3, size=5000), "longer"),
        ("weibull", lambda rng: rng.weibull(3, 5000), "shorter"),
        ("lognormal", lambda rng: rng.lognormal(0, 2, 5000), "longer"),
        ("mixture", lambda rng: mixed(rng, 5000), "longer"),
    ],
)
def test_picks_the_true_law(name, draw, wait):
    result = compare_gap_laws(draw(np.random.default_rng(0)))
    assert (result.best, next(iter(result.laws)), result.wait_after_quiet) == (name, name, wait)
    assert result.beats_exponential and result.clear_best and not result.best_misfits


@pytest.mark.parametrize("n", [20, 500])
def test_exponential_gaps_are_rarely_beaten(n):
    rng = np.random.default_rng(0)
    assert np.mean([compare_gap_laws(rng.exponential(size=n)).beats_exponential for _ in range(100)]) <= 0.05


def test_reference_study(reference):
    result = compare_gap_laws(reference.gaps)
    assert (result.best, result.n_zero_gaps, result.best_misfits) == ("gamma", 1, True)
    # At the maximum, the law has the gaps' mean and the mean of their logarithms.
    gaps, law = reference.gaps[reference.gaps > 0], result.laws["gamma"].parameters
    assert law.shape / law.rate == pytest.approx(gaps.mean())
    assert special.digamma(law.shape) - math.log(law.rate) == pytest.approx(np.log(gaps).mean())


def test_zero_gaps_are_counted_and_change_no_fit():
    gaps = np.random.default_rng(0).exponential(size=50)
    result = compare_gap_laws([0, 0, *gaps])
    assert (result.n_zero_gaps, result.laws) == (2, compare_gap_laws(gaps).laws)


@given(st.lists(st.floats(-11, 4), min_size=20, max_size=40).filter(lambda logs: np.std(logs) > 1e-3))
def test_no_wider_family_fits_worse_than_the_exponential(logs):
    laws = compare_gap_laws(10 ** np.array(logs)).laws
    for name in ("gamma", "weibull", "mixture"):
        assert laws[name].log_likelihood >= laws["exponential"].log_likelihood - 1e-4
    for law in laws.values():
        assert np.isfinite(median_wait([0, 1e5], law=law.parameters)).all()


def test_waits_with_closed_forms():
    assert median_wait([0, 3, 500], law=Exponential(2)) == pytest.approx(np.log(2) / 2)
    assert median_wait(50, law=Mixture(0.9, 0.1, 7)) == pytest.approx(7 * np.log(2))
    observed = observed_median_wait([0, 10, 12], gaps=range(1, 22))
    assert observed == pytest.approx([11, 6, np.nan], nan_ok=True)


def test_refusals():
    with pytest.raises(NotEnoughData, match="at least 20 gaps longer than zero; this study has 19"):
        compare_gap_laws(range(20))
    with pytest.raises(NotEnoughData, match="different lengths"):
        compare_gap_laws([7.0] * 30)
    with pytest.raises(InputError, match="elapsed_days"):
        median_wait(-1, law=Exponential(1))
