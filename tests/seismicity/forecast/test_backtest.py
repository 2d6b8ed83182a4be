from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from quakerate.errors import NotEnoughData
from quakerate.inference.negative_binomial import NegativeBinomial, fit_negative_binomial
from quakerate.seismicity.forecast.backtest import HeldOutWeeks, backtest, paired_gain
from support.clustered import MILD, POISSON, Clustered
from support.direct_etas import log_likelihood, with_history


def test_reference_study(reference):
    result = backtest(*reference.triggers, min_magnitude=3.5, window_days=reference.window_days)
    assert result.n_weeks == 525
    assert result.information_gain == pytest.approx(2.344, abs=5e-4)
    assert result.without_sequence.information_gain == pytest.approx(0.61, abs=0.01)
    assert reference.time_at(result.sequence_start_days).strftime("%Y-%m") == "2019-07"
    brier = [result.brier[name] for name in ("etas", "share", "poisson")]
    assert brier == pytest.approx([0.220, 0.228, 0.243], abs=5e-4)
    assert result.coverage == pytest.approx(result.expected_coverage, abs=0.02)
    assert result.log_score["etas"] > result.log_score["negative_binomial"] > result.log_score["poisson"]
    assert result.chance_gain.value == pytest.approx(brier[1] - brier[0])
    assert 0 in result.chance_gain.interval and not result.beats_share
    assert not result.every_week_had_one


class Seasonal:
    """A Poisson rate that is ten times higher in every other week."""

    def __init__(self, days):
        self.days = days

    @staticmethod
    def rate(day):
        return np.where(day // 7 % 2, 0.5, 0.05)

    def weekly_probabilities(self, starts, size):
        return stats.poisson.pmf(np.arange(size), 7 * self.rate(starts)[:, None])

    def log_likelihood(self, start, end):
        edges = np.clip(np.arange(0, end + 7, 7), start, end)
        inside = self.days[(start <= self.days) & (self.days <= end)]
        return np.log(self.rate(inside)).sum() - self.rate(edges[:-1]) @ np.diff(edges)


def test_it_scores_a_model_that_it_has_never_met():
    rng, means = np.random.default_rng(0), np.tile([0.35, 3.5], 250)
    counts = rng.poisson(means)
    days = np.sort(7 * (np.repeat(np.arange(500), counts) + rng.random(counts.sum())))
    found = HeldOutWeeks(days, window_days=3500).compare("seasonal", Seasonal(days))

    means, weekly, counts = means[300:], counts[:300].mean(), counts[300:]
    true, steady = (stats.poisson.logpmf(counts, mean) for mean in (means, weekly))
    assert found.brier["seasonal"] == pytest.approx(np.mean((np.exp(-means) - (counts == 0)) ** 2))
    assert found.log_score["seasonal"] == pytest.approx(true.mean())
    assert found.log_score["poisson"] == pytest.approx(steady.mean())
    assert found.information_gain == pytest.approx((true - steady).sum() / counts.sum())
    low, high = stats.poisson.interval(0.95, means)
    assert np.array_equal([found.weeks.low, found.weeks.high], [low, high])
    inside = stats.poisson.cdf(high, means) - stats.poisson.cdf(low - 1, means)
    assert found.expected_coverage == pytest.approx(inside.mean())
    assert found.beats_share and found.beats_negative_binomial and not found.ranges_too_narrow

    out_of_step = HeldOutWeeks(days + 7, window_days=3500).compare("seasonal", Seasonal(days + 7))
    assert not out_of_step.beats_share and not out_of_step.beats_negative_binomial
    assert out_of_step.ranges_too_narrow and out_of_step.information_gain < 0


@pytest.mark.parametrize("emptied", [None, 3, 90])
def test_says_whether_every_week_had_an_event(emptied):
    catalog = Clustered(mu=2).simulate(0, years=2)
    kept = catalog.days // 7 != emptied
    found = backtest(catalog.days[kept], catalog.magnitudes[kept], min_magnitude=3.5, window_days=730)
    assert found.every_week_had_one == (emptied is None)
    assert found.every_week_had_one == (found.training_share == 1 and found.brier["share"] == 0)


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

    assert tested.information_gain == pytest.approx(gain((split, end)), abs=1e-6)
    without = gain((split, busiest - 1e-9), (busiest + 30, end))
    assert tested.without_sequence.information_gain == pytest.approx(without, abs=1e-6)


def test_forecasts_of_true_etas_are_calibrated():
    catalogs = [MILD.simulate(seed) for seed in range(10)]
    results = [
        backtest(*with_history(each), min_magnitude=3.5, window_days=each.window_days) for each in catalogs
    ]
    assert np.mean([each.coverage - each.expected_coverage for each in results]) == pytest.approx(0, abs=0.01)
    groups = [group for each in results for group in each.reliability]
    assert np.mean([group.low <= group.forecast <= group.high for group in groups]) > 0.85
    assert np.mean([each.brier["share"] - each.brier["etas"] for each in results]) > 0
    assert sum(each.ranges_too_narrow for each in results) <= 1


def test_a_changed_rate_shows_as_ranges_that_miss(clustered, tested):
    days, magnitudes = with_history(clustered)
    # Every fifth week gets a swarm that nothing announces.
    swarms = (tested.weeks.start_days[::5, None] + np.linspace(1, 2, 15)).ravel()
    magnitudes = np.append(magnitudes, np.full(swarms.size, 3.5))
    result = backtest(
        np.append(days, swarms), magnitudes, min_magnitude=3.5, window_days=clustered.window_days
    )
    assert result.ranges_too_narrow


def test_a_poisson_catalog_is_a_tie():
    catalog = POISSON.simulate(0)
    result = backtest(catalog.days, catalog.magnitudes, min_magnitude=3.5, window_days=catalog.window_days)
    assert (result.method, result.chance_gain.verdict, result.count_gain.verdict) == (
        "generic_etas",
        "tie",
        "tie",
    )


def test_a_gains_interval_holds_where_neighbouring_weeks_are_alike():
    noise = np.random.default_rng(0).standard_normal((1000, 507))
    gains = 0.3 + sum(noise[:, lag : lag + 500] for lag in range(8))
    held = [0.3 in paired_gain(7.0 * np.arange(500), each).interval for each in gains]
    assert 0.925 < np.mean(held) < 0.97


def test_a_test_period_with_no_events(clustered, tested):
    past = clustered.days < tested.split_days
    result = backtest(
        clustered.days[past], clustered.magnitudes[past], min_magnitude=3.5, window_days=clustered.window_days
    )
    assert (result.information_gain, result.without_sequence) == (None, None)


@pytest.mark.parametrize(
    ("catalog", "message"),
    [
        (MILD.simulate(0, years=0.3), "10 whole weeks"),
        (MILD.simulate(0, years=0.7), "50 events in the first 60%"),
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
