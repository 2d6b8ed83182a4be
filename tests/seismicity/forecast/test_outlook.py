from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.core import Interval
from quakerate.errors import InputError
from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.forecast.backtest import backtest
from quakerate.seismicity.forecast.interface import Prediction
from quakerate.seismicity.forecast.outlook import forecast
from quakerate.seismicity.forecast.sequence import Trigger, far_higher
from support.clustered import MILD, POISSON, Clustered
from support.direct_etas import expected, with_history


def ahead(days, magnitudes, window_days, rejected=True, **options):
    rng = np.random.default_rng(0)
    return forecast(
        days,
        magnitudes,
        min_magnitude=3.5,
        window_days=window_days,
        exponential_rejected=rejected,
        rng=rng,
        **options,
    )


def of(catalog, **options):
    return ahead(catalog.days, catalog.magnitudes, catalog.window_days, **options)


@pytest.fixture(scope="module")
def result(clustered, fitted, tested):
    return of(clustered, etas=fitted, backtest=replace(tested, beats_share=True))


def test_etas_leads_with_the_closed_form_chance(result, fitted):
    assert (result.method, result.reason) == ("etas", "beats_share")
    inherited = expected(
        fitted.history.days, fitted.history.excess, vars(fitted.model).values(), fitted.end, fitted.end + 7
    )
    assert result.week.chance == pytest.approx(-np.expm1(-inherited), abs=0.005)
    assert result.week.chance_range.low < result.week.chance < result.week.chance_range.high
    assert result.ordinary_week_chance == result.tables["share"]["week"][0].chance


@pytest.mark.parametrize("rejected", [True, False])
@pytest.mark.parametrize(
    ("fit", "test", "reason"),
    [
        (None, {}, "no_fit"),
        ({"explosive": True}, {"beats_share": True}, "explosive"),
        ({}, None, "no_backtest"),
        ({}, {"beats_share": True, "long_enough_to_lead": False}, "short_backtest"),
        ({}, {"beats_share": False}, "lost_backtest"),
    ],
)
def test_otherwise_a_steady_method_leads(clustered, fitted, tested, fit, test, reason, rejected):
    etas = None if fit is None else replace(fitted, **fit)
    found = of(
        clustered, rejected=rejected, etas=etas, backtest=None if test is None else replace(tested, **test)
    )
    assert (found.method, found.reason) == ("share" if rejected else "poisson", reason)
    n_weeks = int(clustered.window_days // 7)
    share = np.isin(np.arange(n_weeks), clustered.days // 7).mean()
    steady = -np.expm1(-7 * clustered.days.size / clustered.window_days)
    assert found.week.chance == found.ordinary_week_chance
    assert found.week.chance == (pytest.approx(share) if rejected else pytest.approx(steady, abs=1e-3))


@pytest.mark.parametrize(("mu", "weeks", "enough"), [(0.1, 247, False), (0.1, 248, True), (0.02, 500, False)])
def test_leading_takes_100_test_weeks_and_100_training_events(mu, weeks, enough):
    catalog = Clustered(mu=mu).simulate(2, years=weeks * 7 / 365.25 + 1e-6)
    found = backtest(*with_history(catalog), min_magnitude=3.5, window_days=catalog.window_days)
    assert found.long_enough_to_lead == enough


def test_above_the_largest_event_there_are_only_ranges(result, clustered):
    for table in result.tables.values():
        for row in table.values():
            beyond = [each for each in row if each.magnitude > clustered.magnitudes.max()]
            assert beyond and all(each.chance is None and each.count is None for each in beyond)
            assert all(each.chance is not None for each in row if each not in beyond)
            # The rate alone is known to a few percent, so this width is the error in b.
            assert beyond[-1].chance_range.high > 1.8 * beyond[-1].chance_range.low > 0


def test_a_large_event_at_the_very_end_raises_the_chance(clustered, result):
    days, magnitudes = np.append(clustered.days, clustered.window_days), np.append(clustered.magnitudes, 7.0)
    shaken = ahead(
        days, magnitudes, days[-1], etas=fit_etas(days, magnitudes, min_magnitude=3.5, end=days[-1])
    )
    assert shaken.tables["etas"]["day"][0].count.low > 5
    assert shaken.method == "share" and shaken.raised_week_chance > 0.99
    assert shaken.understates_now and not result.understates_now
    assert shaken.during_sequence and shaken.method_for_larger == "etas"
    assert result.raised_week_chance is None and not result.during_sequence


def test_a_leading_etas_does_not_understate_a_sequence(clustered, tested):
    days, magnitudes = np.append(clustered.days, clustered.window_days), np.append(clustered.magnitudes, 7.0)
    fit = fit_etas(days, magnitudes, min_magnitude=3.5, end=days[-1])
    found = ahead(days, magnitudes, days[-1], etas=fit, backtest=replace(tested, beats_share=True))
    assert (found.during_sequence, found.understates_now, found.raised_week_chance) == (True, False, None)


def test_etas_looks_no_further_ahead_than_the_window():
    catalog = Clustered(mu=2).simulate(0, years=0.5)
    fit = fit_etas(catalog.days, catalog.magnitudes, min_magnitude=3.5, end=catalog.window_days)
    found = of(catalog, etas=fit)
    assert list(found.tables["etas"]) == list(found.etas_paths) == ["day", "week", "month"]


def test_where_every_week_has_an_event_the_count_shows_a_sequence():
    catalog = Clustered(mu=2).simulate(0, years=3)
    days, magnitudes = np.append(catalog.days, catalog.window_days), np.append(catalog.magnitudes, 9.0)
    found = ahead(
        days, magnitudes, days[-1], etas=fit_etas(days, magnitudes, min_magnitude=3.5, end=days[-1])
    )
    assert found.week.chance > 0.99 and found.during_sequence


@pytest.mark.parametrize(("age", "magnitude", "warns"), [(1, 6.0, True), (1, 3.6, False), (400, 6.0, False)])
def test_without_etas_a_large_recent_event_still_warns(age, magnitude, warns):
    found = ahead([3000 - age, 100, 900], [magnitude, 3.5, 4.0], 3000)
    assert found.during_sequence == found.understates_now == warns
    assert found.trigger == (Trigger(3000 - age, magnitude) if warns else None)


@pytest.mark.parametrize("method", ["poisson", "share"])
def test_counts_of_larger_events_allow_for_the_error_in_b(method):
    rng, inside = np.random.default_rng(0), []
    for _ in range(60):
        found = ahead(rng.uniform(0, 7, 150), 3.5 + rng.exponential(1 / np.log(10), 150), 7)
        at_five = next(each for each in found.tables[method]["year"] if each.magnitude == 5)
        if at_five.count:
            inside.append(rng.poisson(150 / 7 * 365.25 * 10**-1.5) in at_five.count)
    assert np.mean(inside) > 0.88


def test_a_run_of_years_with_an_event_is_no_certainty():
    counts = [1, 2, 1, 400, 3, 1, 2, 1, 1, 4, 2, 1]
    days = 365.25 * (np.repeat(np.arange(12), counts) + 0.5)
    assert ahead(days, np.full(days.size, 3.5), 12 * 365.25).year.chance == pytest.approx(13 / 14)


def test_a_small_catalog_that_rolls_off_does_not_overstate_large_events():
    rng = np.random.default_rng(0)
    every = (3.5 + rng.exponential(1 / np.log(10), 1500)).round(1)
    recorded = every[every > rng.normal(4.5, 0.2, every.size)]
    assert recorded.size < 200
    found = ahead(rng.uniform(0, 3652.5, recorded.size), recorded, 3652.5, rejected=False)
    at_six = next(each for each in found.tables["poisson"]["year"] if each.magnitude == 6)
    truth = -np.expm1(-150 * 10**-2.45)
    assert truth in at_six.chance_range and at_six.chance_range.high < 0.9


def test_an_explosive_fit_gives_an_open_range_and_does_not_lead(runaway):
    days, magnitudes, end = runaway
    found = ahead(days, magnitudes, end, etas=fit_etas(days, magnitudes, min_magnitude=3.5, end=end))
    assert found.reason == "explosive"
    assert found.tables["etas"]["year"][0].count.high == np.inf
    assert np.isfinite(found.year.count.high)


@pytest.mark.parametrize(
    ("truth", "rejected", "years"), [(POISSON, False, 0.5), (MILD, True, 1), (MILD, True, 10)]
)
def test_steady_forecasts_are_calibrated(truth, rejected, years):
    end, inside, errors = years * 365.25, [], []
    for seed in range(150):
        days = truth.simulate(seed, years=years + 0.1).days
        past = days[days < end]
        found = ahead(past, np.full(past.size, 3.5), end, rejected)
        inside.append(np.sum((days >= end) & (days < end + 30)) in found.month.count)
        errors.append(found.week.chance - np.any((days >= end) & (days < end + 7)))
    assert np.mean(inside) > 0.91
    assert abs(np.mean(errors)) < 0.1


@given(
    st.lists(st.sampled_from([0.0, 0.5, 1.0]) | st.floats(0, 1), min_size=2, max_size=60),
    st.sampled_from([1e-3, 1, 7, 400, 40_000]),
    st.booleans(),
)
def test_any_study_has_a_coherent_forecast(positions, window_days, rejected):
    magnitudes = 3.5 + np.random.default_rng(0).exponential(0.43, len(positions))
    found = ahead(np.array(positions) * window_days, magnitudes, window_days, rejected)
    assert found.year.thin == (window_days < 1096 or len(positions) < 10)
    for table in found.tables.values():
        cells = [[each for each in row if each.n_observed] for row in table.values()]
        chances = np.array([[each.chance for each in row] for row in cells])
        assert (chances > 0).all() and (chances <= 1).all()
        assert (np.diff(chances, axis=0) >= 0).all() and (np.diff(chances, axis=1) <= 0).all()
        for row in cells:
            assert all(
                each.chance in each.chance_range and 0 <= each.count.low <= each.count.high for each in row
            )


def test_a_fit_of_another_window_is_refused(clustered, fitted):
    with pytest.raises(InputError, match="end=window_days"):
        ahead(clustered.days, clustered.magnitudes, fitted.end + 1, etas=fitted)


@pytest.mark.parametrize("triggered", [True, False])
def test_after_a_large_event_a_rough_fit_is_enough_to_warn(triggered):
    def week(*chances):
        return Prediction.of(np.reshape(chances, (1, 3, 1)), [[Interval(0, 3)]])

    assert far_higher(week(0.4, 0.15, 0.7), week(0.1, 0.1, 0.1), 0, triggered=triggered) == triggered
