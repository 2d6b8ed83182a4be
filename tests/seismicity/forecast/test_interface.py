"""What every forecasting model promises."""

import numpy as np
import pytest
from scipy import stats

from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.forecast.interface import Targets
from quakerate.seismicity.forecast.steady import NegativeBinomialModel, PoissonModel, ShareModel
from quakerate.seismicity.forecast.temporal_etas import EtasModel
from quakerate.seismicity.magnitudes.law import fit_magnitude_law

END = 3500.0
STARTS = END + 7 * np.arange(1.0, 40)


def etas(days, magnitudes):
    fit = fit_etas(days, magnitudes, min_magnitude=3.5, end=END)
    return EtasModel(fit, Triggers.of(days, magnitudes, min_magnitude=3.5))


MODELS = {
    "poisson": lambda days, _: PoissonModel(days, END),
    "negative_binomial": lambda days, _: NegativeBinomialModel(days, END),
    "share": lambda days, _: ShareModel(days, END),
    "etas": etas,
}


@pytest.fixture(scope="module", params=MODELS)
def build(request):
    return MODELS[request.param]


@pytest.fixture(scope="module")
def model(build, clustered):
    return build(clustered.days, clustered.magnitudes)


@pytest.fixture(scope="module")
def targets(clustered):
    law = fit_magnitude_law(clustered.magnitudes[clustered.days <= END], min_magnitude=3.5)
    return Targets(np.array([3.5, 4.5, 5.5]), np.array([1.0, 7.0, 365.0]), law, 0.95)


@pytest.fixture(scope="module")
def prediction(model, targets):
    return model.predict(targets, np.random.default_rng(0))


def rewritten_from(day, catalog):
    """With a great sequence in place of all the events from that instant on."""
    past = catalog.days < day
    burst = day + np.append(0, np.geomspace(1e-3, 100, 50))
    return np.append(catalog.days[past], burst), np.append(catalog.magnitudes[past], np.linspace(7, 3.5, 51))


def test_chances_and_counts_rise_with_the_horizon_and_fall_with_the_magnitude(prediction):
    chance, (low, high) = prediction.chance, np.moveaxis(prediction.chance_range, -1, 0)
    assert chance.shape == (3, 3)
    assert ((low >= 0) & (low <= chance) & (chance <= high) & (high <= 1)).all()
    assert (np.diff(chance, axis=0) > 0).all() and (np.diff(chance, axis=1) <= 0).all()
    counts = np.array([[(each.low, each.high) for each in row] for row in prediction.counts])
    assert (counts >= 0).all() and (np.diff(counts, axis=2) >= 0).all()
    assert (np.diff(counts, axis=0) >= 0).all() and (np.diff(counts, axis=1) <= 0).all()


def test_a_prediction_depends_on_its_seed_and_on_no_later_event(build, clustered, targets, prediction):
    again = build(*rewritten_from(END + 1e-6, clustered)).predict(targets, np.random.default_rng(0))
    assert np.array_equal(again.chance, prediction.chance)
    assert np.array_equal(again.chance_range, prediction.chance_range)
    assert again.counts == prediction.counts


def test_each_week_has_a_distribution(model):
    rows = np.array(list(model.weekly_probabilities(STARTS, 300)))
    assert len(rows) == STARTS.size and rows.shape[1] >= 300 and (rows >= 0).all()
    assert ((rows.sum(axis=1) > 0.999) & (rows.sum(axis=1) < 1 + 1e-9)).all()


def test_a_week_is_forecast_from_earlier_events_only(build, clustered, model):
    changed = build(*rewritten_from(STARTS[20], clustered))
    before, after = (
        np.array(list(each.weekly_probabilities(STARTS, 4000)))[:21] for each in (model, changed)
    )
    assert after[:, :50] == pytest.approx(before[:, :50], abs=1e-9)


def test_the_forecast_and_the_backtest_see_the_same_coming_week(model, prediction):
    (probabilities,) = model.weekly_probabilities(np.array([END]), 300)
    assert prediction.chance[1, 0] == pytest.approx(1 - probabilities[0], abs=0.01)
    assert prediction.counts[1][0].high == pytest.approx(
        np.searchsorted(probabilities.cumsum(), 0.975), abs=1
    )


def test_the_log_likelihood_adds_over_spans_and_reads_no_later_event(build, clustered, model):
    first, second = model.log_likelihood(END, END + 100), model.log_likelihood(END + 100, END + 900)
    assert first + second == pytest.approx(model.log_likelihood(END, END + 900), abs=1e-4)
    assert build(*rewritten_from(END + 100 + 1e-6, clustered)).log_likelihood(END, END + 100) == first


def test_poisson_has_the_exact_interval_and_scatter_widens_it(clustered, targets):
    n, rng = np.sum(clustered.days <= END), np.random.default_rng(0)
    steady, bursty = (
        kind(clustered.days, END).predict(targets, rng) for kind in (PoissonModel, NegativeBinomialModel)
    )
    rates = stats.chi2.ppf([0.025, 0.975], [2 * n, 2 * n + 2]) / 2 / END
    assert steady.chance_range[1, 0] == pytest.approx(1 - np.exp(-7 * rates))
    assert steady.chance[1, 0] == pytest.approx(1 - (1 + 7 / END) ** -n)
    assert bursty.chance[1, 0] < steady.chance[1, 0]
    assert bursty.counts[2][0].width > steady.counts[2][0].width
