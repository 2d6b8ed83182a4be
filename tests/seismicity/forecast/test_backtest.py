from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from quakerate.errors import NotEnoughData
from quakerate.inference.negative_binomial import NegativeBinomial, fit_negative_binomial
from quakerate.report.charts.sections.backtest import run_backtest
from quakerate.seismicity.forecast.backtest import backtest
from support.clustered import MILD, POISSON
from support.direct_etas import log_likelihood, with_history


def test_reference_study(reference):
    result = run_backtest.fn(reference)
    scores = result.scores
    assert scores.n_weeks == 525
    assert scores.information_gain == pytest.approx(2.35, abs=0.01)
    assert result.without_sequence.information_gain == pytest.approx(0.61, abs=0.01)
    assert reference.time_at(result.sequence_start_days).strftime("%Y-%m") == "2019-07"
    assert scores.brier == pytest.approx({"etas": 0.220, "share": 0.228, "poisson": 0.243}, abs=5e-4)
    assert scores.coverage == pytest.approx(scores.expected_coverage, abs=0.02)
    assert scores.log_score["etas"] > scores.log_score["negative_binomial"] > scores.log_score["poisson"]
    assert result.beats_share and result.long_enough_to_lead


@pytest.mark.parametrize("week", [0, 150])
def test_later_events_leave_earlier_forecasts_unchanged(clustered, tested, week):
    days, magnitudes = with_history(clustered)
    eve = tested.weeks.start_days[week]
    # From the very instant of the forecast: all events gone, and a great sequence in their place.
    burst = eve + np.append(0, np.geomspace(1e-3, 200, 400))
    changed = backtest(
        np.append(days[days < eve], burst),
        np.append(magnitudes[days < eve], np.linspace(8.6, 3.5, burst.size)),
        min_magnitude=3.5,
        window_days=clustered.window_days,
    )
    assert changed.model == tested.model
    for name in ("chance", "low", "high"):
        assert np.array_equal(
            getattr(changed.weeks, name)[: week + 1], getattr(tested.weeks, name)[: week + 1]
        )
    assert changed.weeks.chance[week + 1] > 0.999 > tested.weeks.chance[week + 1]


def test_gain_matches_the_direct_likelihood(clustered, tested):
    days, magnitudes = with_history(clustered)
    split, end, busiest = tested.split_days, clustered.window_days, tested.sequence_start_days
    rate = np.sum((days >= 0) & (days < split)) / split

    def gain(*spans):
        n = sum(np.sum((days >= low) & (days <= high)) for low, high in spans)
        etas = sum(log_likelihood(days, magnitudes - 3.5, astuple(tested.model), *span) for span in spans)
        return (etas + rate * sum(high - low for low, high in spans)) / n - np.log(rate)

    assert tested.scores.information_gain == pytest.approx(gain((split, end)), abs=1e-6)
    without = gain((split, busiest - 1e-9), (busiest + 30, end))
    assert tested.without_sequence.information_gain == pytest.approx(without, abs=1e-6)


def test_forecasts_of_true_etas_are_calibrated():
    catalogs = [MILD.simulate(seed) for seed in range(10)]
    results = [
        backtest(*with_history(each), min_magnitude=3.5, window_days=each.window_days) for each in catalogs
    ]
    assert np.mean(
        [each.scores.coverage - each.scores.expected_coverage for each in results]
    ) == pytest.approx(0, abs=0.01)
    groups = [group for each in results for group in each.reliability]
    assert np.mean([group.low <= group.forecast <= group.high for group in groups]) > 0.85
    assert np.mean([each.scores.brier["share"] - each.scores.brier["etas"] for each in results]) > 0
    assert sum(each.scores.ranges_too_narrow for each in results) <= 1


def test_a_changed_rate_shows_as_ranges_that_miss(clustered, tested):
    days, magnitudes = with_history(clustered)
    # Every fifth week gets a swarm that nothing announces.
    swarms = (tested.weeks.start_days[::5, None] + np.linspace(1, 2, 15)).ravel()
    magnitudes = np.append(magnitudes, np.full(swarms.size, 3.5))
    result = backtest(
        np.append(days, swarms), magnitudes, min_magnitude=3.5, window_days=clustered.window_days
    )
    assert result.scores.ranges_too_narrow


def test_a_test_period_with_no_events(clustered, tested):
    past = clustered.days < tested.split_days
    result = backtest(
        clustered.days[past], clustered.magnitudes[past], min_magnitude=3.5, window_days=clustered.window_days
    )
    assert (result.scores.information_gain, result.without_sequence) == (None, None)


@pytest.mark.parametrize(
    ("catalog", "message"),
    [
        (MILD.simulate(0, years=0.3), "10 whole weeks"),
        (MILD.simulate(0, years=0.7), "50 events in the first 60%"),
        (POISSON.simulate(0), "first 60% .* no better than a steady rate"),
    ],
)
def test_says_what_it_needs(catalog, message):
    with pytest.raises(NotEnoughData, match=message):
        backtest(catalog.days, catalog.magnitudes, min_magnitude=3.5, window_days=catalog.window_days)


@pytest.mark.parametrize(("mean", "shape"), [(0.01, 2), (1.8, 0.4), (93, 2341), (2e6, 1e6)])
def test_negative_binomial_matches_scipy(mean, shape):
    ours, theirs = NegativeBinomial(mean, shape), stats.nbinom(shape, shape / (shape + mean))
    assert astuple(ours.central_range(0.95)) == theirs.interval(0.95)
    counts = np.array([0, 1, 7, int(mean)])
    assert ours.log_probability(counts) == pytest.approx(theirs.logpmf(counts))


def test_negative_binomial_fit_recovers_the_shape():
    counts = np.random.default_rng(0).negative_binomial(0.7, 0.2, 20_000)
    assert fit_negative_binomial(counts).shape == pytest.approx(0.7, rel=0.05)
