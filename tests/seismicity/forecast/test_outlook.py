import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quakerate.errors import InputError
from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.forecast.interface import Targets
from quakerate.seismicity.forecast.outlook import forecast
from quakerate.seismicity.forecast.steady import PoissonModel, ShareModel
from quakerate.seismicity.magnitudes.law import magnitude_law_or_usual
from support.clustered import MILD, POISSON, Clustered
from support.direct_etas import expected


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


def steady(kind, days, magnitudes, end, horizons):
    targets = Targets(
        np.array([3.5, 5]), np.array(horizons), magnitude_law_or_usual(magnitudes, min_magnitude=3.5), 0.95
    )
    return kind(days, end).predict(targets, np.random.default_rng(0))


def of(catalog, **options):
    return ahead(catalog.days, catalog.magnitudes, catalog.window_days, **options)


@pytest.fixture(scope="module")
def result(clustered, fitted):
    return of(clustered, etas=fitted)


def test_without_coordinates_etas_gives_the_closed_form_chance(result, fitted):
    assert result.method == "etas"
    inherited = expected(
        fitted.history.days, fitted.history.excess, vars(fitted.model).values(), fitted.end, fitted.end + 7
    )
    assert result.week.chance == pytest.approx(-np.expm1(-inherited), abs=0.005)
    assert result.week.chance_range.low < result.week.chance < result.week.chance_range.high
    assert result.ordinary_week_chance == result.tables["share"]["week"][0].chance


@pytest.mark.parametrize("rejected", [True, False])
def test_an_ordinary_week_is_one_of_the_present_period(clustered, rejected):
    days = np.sort(np.append(clustered.days, np.linspace(1, 2799, 3000)))
    found = ahead(days, np.full(days.size, 3.5), clustered.window_days, rejected, since=2800)
    later, length = days[days >= 2800] - 2800, clustered.window_days - 2800
    share = np.isin(np.arange(length // 7), later // 7).mean()
    poisson = -np.expm1(-7 * later.size / length)
    assert found.ordinary_week_chance == pytest.approx(share if rejected else poisson, abs=1e-3)
    assert found.week.chance == pytest.approx(share, abs=0.15)


def test_the_generic_model_is_poisson_where_nothing_triggers():
    days = np.sort(np.random.default_rng(0).uniform(0, 7000, 700))
    found = ahead(days, 3.5 + np.random.default_rng(1).exponential(0.43, 700), 7000)
    assert found.method == "generic_etas" and not found.during_sequence
    assert found.week.chance == pytest.approx(-np.expm1(-0.7), abs=0.02)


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
    assert shaken.day.count.low > 5 and shaken.week.chance > 0.99
    assert shaken.during_sequence and not result.during_sequence


def test_where_every_week_has_an_event_the_count_shows_a_sequence():
    catalog = Clustered(mu=2).simulate(0, years=3)
    days, magnitudes = np.append(catalog.days, catalog.window_days), np.append(catalog.magnitudes, 9.0)
    found = ahead(
        days, magnitudes, days[-1], etas=fit_etas(days, magnitudes, min_magnitude=3.5, end=days[-1])
    )
    assert found.week.chance > 0.99 and found.during_sequence


@pytest.mark.parametrize(("age", "magnitude", "warns"), [(1, 6.0, True), (1, 3.6, False), (400, 6.0, False)])
def test_three_events_are_enough_for_aftershock_odds(age, magnitude, warns):
    found = ahead([3000 - age, 100, 900], [magnitude, 3.5, 4.0], 3000)
    assert (found.method, found.during_sequence) == ("generic_etas", age == 1)
    assert (found.week.chance > 0.2) == warns


@pytest.mark.parametrize("kind", [PoissonModel, ShareModel])
def test_counts_of_larger_events_allow_for_the_error_in_b(kind):
    rng, inside = np.random.default_rng(0), []
    for _ in range(60):
        found = steady(kind, rng.uniform(0, 7, 150), 3.5 + rng.exponential(1 / np.log(10), 150), 7, [365.25])
        inside.append(rng.poisson(150 / 7 * 365.25 * 10**-1.5) in found.counts[0][1])
    assert np.mean(inside) > 0.88


def test_a_run_of_years_with_an_event_is_no_certainty():
    counts = [1, 2, 1, 400, 3, 1, 2, 1, 1, 4, 2, 1]
    days = 365.25 * (np.repeat(np.arange(12), counts) + 0.5)
    found = steady(ShareModel, days, np.full(days.size, 3.5), 12 * 365.25, [365.25])
    assert found.chance[0, 0] == pytest.approx(13 / 14)


def test_a_small_catalog_that_rolls_off_does_not_overstate_large_events():
    rng = np.random.default_rng(0)
    every = (3.5 + rng.exponential(1 / np.log(10), 1500)).round(1)
    recorded = every[every > rng.normal(4.5, 0.2, every.size)]
    assert recorded.size < 200
    found = ahead(rng.uniform(0, 3652.5, recorded.size), recorded, 3652.5, rejected=False)
    at_six = next(each for each in found.tables["poisson"]["year"] if each.magnitude == 6)
    truth = -np.expm1(-150 * 10**-2.45)
    assert truth in at_six.chance_range and at_six.chance_range.high < 0.9


def test_an_explosive_fit_gives_way_to_the_generic_one(runaway):
    days, magnitudes, end = runaway
    found = ahead(days, magnitudes, end, etas=fit_etas(days, magnitudes, min_magnitude=3.5, end=end))
    assert found.method == "generic_etas" and found.during_sequence
    assert np.isfinite(found.week.count.high)


@pytest.mark.parametrize(
    ("truth", "rejected", "years"), [(POISSON, False, 0.5), (MILD, True, 1), (MILD, True, 10)]
)
def test_ordinary_periods_are_calibrated(truth, rejected, years):
    end, inside, errors = years * 365.25, [], []
    for seed in range(150):
        days = truth.simulate(seed, years=years + 0.1).days
        past = days[days < end]
        found = steady(ShareModel if rejected else PoissonModel, past, np.full(past.size, 3.5), end, [7, 30])
        inside.append(np.sum((days >= end) & (days < end + 30)) in found.counts[1][0])
        errors.append(found.chance[0, 0] - np.any((days >= end) & (days < end + 7)))
    assert np.mean(inside) > 0.91
    assert abs(np.mean(errors)) < 0.1


@settings(max_examples=8)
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
