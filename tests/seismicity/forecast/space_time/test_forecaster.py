"""Forecasts from the space-time model, against closed forms and an independent simulator."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from quakerate.seismicity.forecast.backtest import HeldOutWeeks, backtest
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.forecast.space_time.hindcasts import Hindcasts
from quakerate.seismicity.forecast.space_time.places import weekly_densities
from quakerate.seismicity.forecast.space_time.sources import spread_on_grid
from quakerate.seismicity.space_time.history import KM_PER_DEGREE
from quakerate.seismicity.space_time.parameters import Parameters
from quakerate.seismicity.space_time.scoring import counted, score
from support.one_kernel import FLOOR, PLACES, TRUTH, fit, one_kernel_prior, simulate

END = 2100.0
EDGES = np.linspace(-1.5, 1.5, 31)


def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def events():
    return simulate(np.random.default_rng(1), days=7000)


@pytest.fixture(scope="module")
def model(events):
    return fit(events, END)


@pytest.fixture(scope="module")
def weeks(model):
    return Hindcasts(model, model.history.days[counted(model, 0, np.inf)], 7000, rng())


@pytest.fixture(scope="module")
def futures(weeks):
    return weeks.forecaster.simulate(END, rng())


def test_the_mean_count_solves_the_renewal_equation(events):
    """With the true parameters and no past, the rate is μ + n (g * rate), on the whole plane."""
    model = fit(events, END, prior=one_kernel_prior())
    vector = model.parameters.vector
    vector[PLACES] = TRUTH
    model = replace(model, parameters=Parameters.from_vector(vector))
    forecaster = Forecaster(model)
    futures = forecaster.simulate(0, rng(), horizons=[30], n_paths=8000)

    amplitude, delay, decay = np.exp(TRUTH[:3])
    beta = forecaster.sizes.b * np.log(10)
    branching = amplitude / decay * np.exp(-TRUTH[5] / 2) * beta / (beta - TRUTH[5])
    lags = np.linspace(0, 30, 3001)
    steps = -branching * np.diff((1 + lags / delay) ** -decay)
    counts = np.zeros(lags.size)
    for now in range(1, lags.size):
        counts[now] = (np.exp(TRUTH[-1]) * lags[now] + steps[1:now] @ counts[now - 1 : 0 : -1]) / (
            1 - steps[0]
        )
    assert counts[-1] > 1.5 * 30 * np.exp(TRUTH[-1])
    assert futures.path.size / 8000 == pytest.approx(counts[-1], rel=0.025)


def test_a_rare_chance_is_smooth_and_agrees_with_the_share_of_futures(weeks):
    runs = [weeks.forecaster.simulate(END, np.random.default_rng(seed), horizons=[7]) for seed in range(8)]
    chances = np.array([each.predict([4.5, 7], [7]).chance[0] for each in runs])
    assert chances[:, 0].mean() == pytest.approx(
        np.mean([each.counts(4.5, 7) > 0 for each in runs]), rel=0.05
    )
    assert 0 < chances[:, 1].max() < 1.1 * chances[:, 1].min() < 0.002


@settings(max_examples=20)
@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(1, 400))
def test_any_circle_has_a_coherent_table(futures, east, north, km):
    found = futures.predict([3, 4, 5, 8], [1, 7, 30, 365.25], where=futures.within(east, north, km))
    counts = np.array([[(each.low, each.median, each.high) for each in row] for row in found.counts])
    figures = np.dstack([found.chance, counts])
    assert (figures[1:] >= figures[:-1]).all() and (figures[:, 1:] <= figures[:, :-1]).all()
    assert np.array_equal(counts > 0, found.chance[..., None] > [0.975, 0.5, 0.025])


def test_the_map_holds_the_futures_mean_count(futures):
    total = futures.expected_map(EDGES, EDGES, magnitude=FLOOR).sum()
    assert total == pytest.approx(futures.counts(FLOOR, 7).mean(), rel=0.06)


@pytest.mark.parametrize(("width", "tail"), [(1, 1.0), (100, 0.5), (2500, 2.0)])
@pytest.mark.parametrize("east", [0, 180])
def test_a_kernel_on_the_grid_keeps_its_share_within_each_distance(width, tail, east):
    one = np.ones((1, 1))
    place = np.array([(east + 180.05) % 360 - 180]), np.array([60.05])
    grid = spread_on_grid(*place, one, width * one, tail * one, east + 2 * EDGES, 60 + EDGES)
    x, y = np.meshgrid(EDGES[1:] - 0.075, EDGES[1:] - 0.1)
    km = KM_PER_DEGREE * np.hypot(x, y)
    for radius in (45, 100):
        assert grid[km < radius].sum() == pytest.approx(1 - (1 + radius**2 / width) ** -tail, abs=0.04)


def test_ranges_are_calibrated_on_simulated_catalogs():
    """In the year after each fit, the real count's rank among the futures is uniform."""
    ranks = []
    for seed in range(10):
        own = np.random.default_rng(seed)
        model = fit(simulate(own, days=1900), 1500)
        forecaster = Forecaster(model, until=1900)
        for start in range(1500, 1850, 25):
            counts = forecaster.simulate(start, own, horizons=[7], n_paths=150).counts(FLOOR, 7)
            seen = counted(model, start, start + 7).size
            ranks.append(np.mean(counts < seen) + own.random() * np.mean(counts == seen))
    assert stats.kstest(ranks, "uniform").pvalue > 0.01
    assert 0.91 < np.mean(np.abs(np.subtract(ranks, 0.5)) < 0.475) < 0.99


def test_the_backtest_is_calibrated_too(weeks):
    found = HeldOutWeeks(weeks.days, window_days=6993).compare("ours", weeks)
    assert found.coverage == pytest.approx(found.expected_coverage, abs=0.02) and found.chances_run is None


def test_the_backtest_and_the_futures_see_the_same_week(weeks, futures):
    (probabilities,) = weeks.weekly_probabilities(np.array([END]), 300)
    found = futures.predict([FLOOR], [7])
    assert found.chance[0, 0] == pytest.approx(1 - probabilities[0], abs=0.02)
    assert found.counts[0][0].high == pytest.approx(np.searchsorted(probabilities.cumsum(), 0.975), abs=2)


def test_the_backtests_likelihood_is_the_exact_score(model, weeks):
    exact = score(model, END, END + 700)
    assert weeks.log_likelihood(END, END + 700) / exact.n_events == pytest.approx(exact.temporal, abs=0.01)


def test_the_backtests_densities_are_the_maps(model, weeks):
    history, events = model.history, counted(model, 5600, 5607)
    futures, edges = weeks.forecaster.simulate(5600, rng(), horizons=[7]), np.linspace(-1.5, 1.5, 151)
    grid = futures.expected_map(edges, edges, magnitude=FLOOR)
    cells = grid[
        np.digitize(history.latitude[events], edges) - 1, np.digitize(history.longitude[events], edges) - 1
    ]
    assert events.size
    assert weekly_densities(weeks, events, rng()) == pytest.approx(
        cells / grid.sum() / (0.02 * KM_PER_DEGREE) ** 2, rel=0.2
    )


def test_no_forecast_reads_a_later_event(events, weeks, futures):
    early = fit(events[:, events[0] < END], END)
    again = Forecaster(early).simulate(END, rng())
    assert again.predict([3, 5], [7, 30]).chance == pytest.approx(futures.predict([3, 5], [7, 30]).chance)

    def tested(kept):
        days, magnitudes = kept[:2, (np.abs(kept[2:]) < 1.5).all(axis=0)]
        return backtest(days, magnitudes, min_magnitude=FLOOR, window_days=1400, space_time=fit(kept, 1400))

    whole, cut = tested(events[:, events[0] < 1400]), tested(events[:, events[0] < 1050])
    before = whole.weeks.start_days <= 1050
    assert cut.weeks.chance[before] == pytest.approx(whole.weeks.chance[before], abs=1e-4)
    assert cut.weeks.chance[-1] < whole.weeks.chance[-1]


def test_the_level_follows_a_rate_that_has_fallen(events):
    kept = (events[0] < 5500) | (np.arange(events.shape[1]) % 10 == 0)
    futures = Forecaster(fit(events[:, kept], 7000)).simulate(7000, rng(), horizons=[30])
    lately = np.sum(kept & (events[0] >= 5500)) / 1500 * 30
    assert 0.6 * lately < futures.counts(FLOOR, 30).mean() < 2 * lately


@pytest.mark.parametrize("degrees", [1e-9, 1, 100])
def test_one_place_or_whole_degrees_give_a_finite_forecast(events, degrees):
    few = events[:, events[0] < 300].copy()
    few[2:] = np.round(few[2:] / degrees) * degrees
    futures = Forecaster(fit(few, 300)).simulate(300, rng(), roots=2000)
    assert futures.predict([FLOOR], [7]).counts[0][0].high < 60
    assert np.isfinite(futures.expected_map(EDGES, EDGES, magnitude=FLOOR)).all()
