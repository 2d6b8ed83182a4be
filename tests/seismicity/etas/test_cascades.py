"""The integral equation and the simulation, against each other, theory and the independent simulator."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from quakerate.seismicity.etas.cascades import Onset, chances_of_any, count_probabilities
from quakerate.seismicity.etas.model import DecayGrid, Ensemble, Parameters, Triggers, inherited_intensities
from quakerate.seismicity.etas.simulation import simulate_counts
from quakerate.seismicity.magnitudes.law import fit_magnitude_law
from support.clustered import Clustered
from support.direct_etas import expected

TRUTH = Clustered(0.7, 1.6, mu=0.3, magnitude_range=4.5)
MODEL = Parameters(TRUTH.mu, TRUTH.k, TRUTH.c, TRUTH.alpha, TRUTH.p)
_LAW = fit_magnitude_law(3.5 + np.random.default_rng(0).exponential(0.43, 100), min_magnitude=3.5)
LAW = replace(_LAW, b=replace(_LAW.b, value=1.0))
GRID = DecayGrid(500, MODEL.c)
MAGNITUDES = np.array([3.5, 4.5, 5.5])
QUIET, SHAKEN = Triggers(np.empty(0), np.empty(0)), Triggers(np.array([-40, -0.5]), np.array([0.2, 3.0]))


def onset(history, model):
    models = Ensemble.only(model)
    return Onset(next(inherited_intensities(history, models, GRID, [0.0])), models, np.ones(1), LAW, GRID)


def simulated(history, horizon, model=MODEL, n_paths=40_000):
    return simulate_counts(onset(history, model), MAGNITUDES, horizon, n_paths, 500, np.random.default_rng(0))


def distribution(history, horizon, model=MODEL):
    return next(count_probabilities(onset(history, model), horizon, 256))[:256]


def chances(history, horizon, model=MODEL):
    return chances_of_any(onset(history, model), MAGNITUDES, np.array([horizon]))[0, 0]


def largest_gap(probabilities, counts):
    return np.abs(np.cumsum(probabilities) - [np.mean(counts <= n) for n in range(probabilities.size)]).max()


def test_without_triggering_the_count_is_poisson():
    steady = replace(MODEL, k=0.0)
    assert distribution(SHAKEN, 7, steady) == pytest.approx(stats.poisson.pmf(np.arange(256), 2.1), abs=1e-9)
    assert chances(SHAKEN, 7, steady) == pytest.approx(-np.expm1(-2.1 * 10 ** (3.5 - MAGNITUDES)))


def test_chance_at_the_threshold_is_the_closed_form():
    none = np.exp(-expected(SHAKEN.days, SHAKEN.excess, vars(MODEL).values(), 0, 0.3))
    assert chances(SHAKEN, 0.3)[0] == pytest.approx(1 - none, rel=1e-6)
    assert distribution(SHAKEN, 0.3)[0] == pytest.approx(none, rel=1e-5)
    # That first probability is set directly, so the rest must leave room for it.
    assert 1 - distribution(SHAKEN, 0.3)[1:].sum() == pytest.approx(none, rel=1e-4)


def test_both_agree_with_the_independent_simulator():
    rng = np.random.default_rng(1)
    runs = [TRUTH.simulate(rng, years=30 / 365.25, burn_in_years=0) for _ in range(6000)]
    counts = np.array([[np.sum(run.magnitudes >= each) for each in MAGNITUDES] for run in runs])
    assert largest_gap(distribution(QUIET, 30), counts[:, 0]) < 0.02
    assert chances(QUIET, 30) == pytest.approx((counts > 0).mean(axis=0), abs=0.015)
    assert stats.ks_2samp(simulated(QUIET, 30)[:, 0], counts[:, 0]).pvalue > 0.01


@pytest.mark.parametrize("k", [MODEL.k, 2.5 * MODEL.k])
def test_they_agree_after_a_large_event_even_if_explosive(k):
    model = replace(MODEL, k=k)
    counts = simulated(SHAKEN, 7, model, n_paths=20_000)
    assert largest_gap(distribution(SHAKEN, 7, model), counts[:, 0]) < 0.012
    assert chances(SHAKEN, 7, model) == pytest.approx((counts > 0).mean(axis=0), abs=0.01)


def test_runaway_futures_are_stopped_and_count_as_infinite():
    model = replace(MODEL, k=50.0)
    assert np.isinf(simulated(SHAKEN, 365, model, n_paths=100)).all()
    assert chances(SHAKEN, 365, model) == pytest.approx(1)
    assert distribution(SHAKEN, 7, model).sum() < 1e-4
