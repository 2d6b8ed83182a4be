import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

from quakerate.seismicity.etas.likelihood import Likelihood, log_likelihood
from quakerate.seismicity.etas.model import (
    DecayGrid,
    Ensemble,
    Parameters,
    Triggers,
    inherited_intensities,
    omori_integral,
)
from support import direct_etas as direct

END = 1000.0
models = st.builds(
    Parameters,
    mu=st.floats(0.01, 1),
    k=st.floats(1e-3, 0.1),
    c=st.floats(-5, 1).map(lambda power: 10**power),
    alpha=st.floats(0, 3),
    p=st.sampled_from([0.3, 0.7, 0.95, 1.0, 1.01, 1.3, 2.0]),
)


def events(size, seed=0):
    """Bursts, with exact ties and history before the start."""
    rng = np.random.default_rng(seed)
    days = rng.choice(rng.uniform(-300, END - 50, 20), size) + rng.choice(
        [0, 1e-4, 0.01, 5], size
    ) * rng.random(size)
    return Triggers(np.sort(np.append(days, 10.0)), rng.exponential(0.43, size + 1))


def fast(history, mu, k, c, alpha, p):
    return log_likelihood(Likelihood(history, start=0, end=END).triggering(c, alpha, p), mu, k, END)


@given(models, st.integers(0, 150), st.integers(0, 99))
def test_agrees_with_the_sum_over_all_pairs(model, size, seed):
    history, values = events(size, seed), tuple(vars(model).values())
    slow = direct.log_likelihood(history.days, history.excess, values, 0, END)
    assert fast(history, *values)[0] == pytest.approx(slow, rel=1e-10, abs=1e-6 * (size + 1))


@pytest.mark.parametrize("p", [0.8, 1.0, 1.3])
def test_derivatives_match_differences(p):
    history, centre = events(120), np.array([0.1, np.log(0.02), np.log(0.01), 1.4, p])

    def at(x):
        return fast(history, x[0], np.exp(x[1]), np.exp(x[2]), x[3], x[4])

    _, gradient, hessian = at(centre)
    for index, step in enumerate(1e-4 * np.eye(5)):
        above, below = at(centre + step), at(centre - step)
        assert gradient[index] == pytest.approx((above[0] - below[0]) / 2e-4, rel=1e-4, abs=1e-3)
        assert hessian[index] == pytest.approx((above[1] - below[1]) / 2e-4, rel=1e-3, abs=1e-3)


@given(models)
def test_rescaled_times_are_the_integral_of_the_intensity(model):
    history, values = events(60), tuple(vars(model).values())
    rows = np.flatnonzero(history.days >= 0)
    intensity, integral = Likelihood(history, start=0, end=END).rescaled(model)
    slow = [
        direct.expected(history.days, history.excess, values, 0, day) for day in [*history.days[rows], END]
    ]
    assert intensity == pytest.approx(direct.intensity(history.days, history.excess, values, rows), rel=1e-5)
    assert integral == pytest.approx(slow, rel=1e-5)


@given(models)
def test_inherited_intensity_counts_earlier_events_only(model):
    history, origins = events(60), [0.0, 10.0, 17.0, 900.0]
    grid = DecayGrid(1400, model.c)
    amplitudes = inherited_intensities(history, Ensemble.only(model), grid, origins)
    for origin, (row,) in zip(origins, amplitudes, strict=True):
        past = history.days < origin
        slow = direct.expected(
            history.days[past], history.excess[past], vars(model).values(), origin, origin + 7
        )
        assert row @ grid.integral(7.0) == pytest.approx(slow, rel=1e-5)


@pytest.mark.parametrize("p", [0.5, 1 - 1e-12, 1.0, 1.7])
def test_omori_integral_is_smooth_through_one(p):
    assert omori_integral(2, 300, 0.05, p) == pytest.approx(quad(lambda t: (t + 0.05) ** -p, 2, 300)[0])
