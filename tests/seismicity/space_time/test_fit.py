from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from quakerate.seismicity.space_time.fitting import QUICK, sampled_likelihood
from quakerate.seismicity.space_time.history import on_globe
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.pairs import sample_pairs
from quakerate.seismicity.space_time.parameters import Parameters
from quakerate.seismicity.space_time.scoring import counted, score
from support import one_kernel
from support.one_kernel import fit, simulate


@pytest.fixture(scope="module")
def events():
    return simulate(np.random.default_rng(1), days=3000)


@pytest.fixture(scope="module")
def model(events):
    return fit(events, 2000)


def test_deleting_the_later_events_changes_no_fit_and_no_rate(events, model):
    cut = fit(events[:, events[0] < 2000], 2000)
    assert len(cut.history) < len(model.history)
    assert np.array_equal(cut.described.features, model.described.features[:, : len(cut.history)])
    assert np.array_equal(cut.parameters.vector, model.parameters.vector)
    assert np.array_equal(cut.error_factor, model.error_factor)
    assert cut.rate(2000, 0.3, 0.2) == model.rate(2000, 0.3, 0.2)


def test_parameters_are_recovered_within_their_errors():
    misses = np.array([one_kernel.standard_misses(seed) for seed in range(15)])
    assert np.mean(np.abs(misses) < 1.96) >= 0.88 and 0.7 < misses.std() < 1.3
    assert np.abs(misses.mean(axis=0)).max() < 3.5 / np.sqrt(len(misses))


def test_the_generic_prior_forecasts_nearly_as_well_as_the_true_form(events, model):
    true_form = fit(events, 2000, prior=one_kernel.one_kernel_prior(), effort=replace(QUICK, rounds=3))
    ours, best = score(model, 2000, 3000), score(true_form, 2000, 3000)
    assert best.total - 0.15 < ours.total < best.total + 0.03
    assert ours.expected == pytest.approx(ours.n_events, rel=0.1)


def test_the_rate_integrates_to_the_expected_count(events):
    # Rounding widens the kernels enough for a grid to follow them.
    rounded = np.vstack([events[:2], events[2:].round(1)])[:, events[0] < 300]
    model = fit(rounded, 300)
    days = model.history.days
    first = int(np.argmax(np.diff(days) * np.isin(np.arange(days.size - 1), counted(model, 100, 300))))
    start, end = days[first], days[first + 1]
    axis = np.linspace(-1.5, 1.5, 121)[:-1] + 0.0125
    nodes, weights = np.polynomial.legendre.leggauss(12)
    span = np.log((end - start) / 1e-6)
    lags = 1e-6 * np.exp(span * (nodes + 1) / 2)
    per_day = [model.rate(start + lag, *np.meshgrid(axis, axis)).mean() * (3 * 111.195) ** 2 for lag in lags]
    assert weights * lags * span / 2 @ per_day == pytest.approx(score(model, start, end).expected, rel=0.01)


def test_sampled_pairs_add_up_to_the_whole_rate(model):
    history, kernels, targets = model.history, model.kernels(), counted(model, 2000, 3000)[::8]
    whole = [model.rate(history.days[i], history.longitude[i], history.latitude[i]) for i in targets]
    table, sums = np.array(list(vars(kernels).values())), []
    for seed in range(30):
        pairs = sample_pairs(model.described, kernels, targets, 12, np.random.default_rng(seed))
        sums.append(
            (Kernels(*table[:, :, pairs.sources]).density(pairs.lag, pairs.km2) * pairs.weights).sum((0, 2))
        )
    ratios = (np.mean(sums, axis=0) + model.parameters.uniform_per_day / model.area.km2) / whole
    assert ratios.mean() == pytest.approx(1, abs=0.02) and ratios.std() < 0.1


def test_the_gradient_is_the_likelihoods_slope(events):
    model = fit(np.vstack([events[:2], events[2:].round(1)]), 2000)
    rng, at = np.random.default_rng(0), model.parameters.vector
    likelihood = sampled_likelihood(
        model.described, model.area, model.parameters, counted(model, 200, 2000), 200, 2000, 0.7, QUICK, rng
    )
    for _ in range(5):
        step = 0.002 * rng.standard_normal(at.size)
        up, down = (likelihood(Parameters.from_vector(at + sign * step)).value for sign in (1, -1))
        assert likelihood(model.parameters).gradient @ step == pytest.approx((up - down) / 2, abs=0.003)


def test_the_antimeridian_is_no_edge(events, model):
    across = fit(events, 2000, east=180)
    assert score(across, 2000, 3000).total == pytest.approx(score(model, 2000, 3000).total, abs=0.03)
    assert across.rate(2500, 180, 0) == pytest.approx(across.rate(2500, -180, 0))


@pytest.mark.parametrize("degrees", [0.1, 1.0, 10.0], ids=["tenths", "whole degrees", "one place"])
def test_rounded_positions_cannot_be_foretold_better_than_to_their_cell(events, degrees):
    model = fit(np.vstack([events[:2], (events[2:] / degrees).round() * degrees]), 2000)
    cell_km2 = (min(degrees, 1) * 111.195) ** 2
    found = score(model, 2000, 3000)
    assert np.isfinite(found.total) and found.spatial < -np.log(cell_km2)
    assert found.expected == pytest.approx(found.n_events, rel=0.15)


def test_a_fit_with_no_event_to_score_is_the_prior(events):
    model = fit(np.array([[1.0, 2.0], [3.2, 4.0], [0.11, 0.13], [0.21, 0.22]]), 100)
    assert model.n_targets == 0 and 0 < model.rate(100, 1, 1) < model.rate(100, 0.12, 0.21) < 1e-3


def test_random_lags_and_distances_follow_the_kernel():
    rng = np.random.default_rng(0)
    kernels = Kernels(*np.array([0.2, 0.01, 0.3, 4.0, 0.8])[:, None] * np.ones(4000))
    law = stats.lomax(0.3, scale=0.01)
    assert kernels.expected(1, 8)[0] == pytest.approx(0.2 / 0.3 * (law.cdf(8) - law.cdf(1)))
    lags = kernels.draw_lags(1, 8, rng)
    assert stats.kstest((law.cdf(lags) - law.cdf(1)) / (law.cdf(8) - law.cdf(1)), "uniform").pvalue > 0.01
    assert stats.kstest(kernels.draw_km2(rng), stats.lomax(0.8, scale=4).cdf).pvalue > 0.01


def test_simulated_children_get_features_like_those_of_real_ones(model):
    rng, history, targets = np.random.default_rng(0), model.history, counted(model, 200, 2000)
    likelihood = sampled_likelihood(
        model.described, model.area, model.parameters, targets, 200, 2000, 1, QUICK, rng
    )
    shares, pairs = likelihood.shares(model.parameters).astype(float), likelihood.pairs
    kernel, *pair = np.unravel_index(
        rng.choice(shares.size, 5000, p=shares.ravel() / shares.sum()), shares.shape
    )
    pair, features = tuple(pair), model.described.features
    child = targets[pair[0]]
    parents, excess = features[:, pairs.sources[pair]], history.magnitudes[child] - history.floor
    made = model.lineage.features(parents, kernel, pairs.lag[pair], pairs.km2[pair], excess, rng)
    simulated = model.kernels_of(made, history.days[child]).expected(0, 7).sum(axis=0)
    assert simulated.mean() == pytest.approx(
        model.kernels(events=child).expected(0, 7).sum(axis=0).mean(), rel=0.1
    )


def test_a_cap_on_the_globe_has_the_area_of_a_disc_of_its_chord():
    chord = np.linalg.norm(on_globe(0, 90) - on_globe(77, 30))
    assert np.pi * chord**2 == pytest.approx(2 * np.pi * 6371**2 * (1 - np.sin(np.radians(30))))
