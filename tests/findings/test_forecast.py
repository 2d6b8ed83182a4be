import re

import numpy as np
import pytest

from quakerate.catalog.files.reading import read_catalog
from quakerate.findings.declustering import decluster_by_windows
from quakerate.findings.fit import check_fit
from quakerate.findings.forecast import look_ahead, model_aftershocks, run_backtest
from quakerate.findings.rate_change import judge_change
from quakerate.findings.space_time import fit_space_time
from quakerate.findings.unavailable import Unavailable
from quakerate.sample.selection import select
from quakerate.study import Study
from support.clustered import POISSON, Clustered
from support.pages import findings_of, page_html, page_text, results_of
from support.samples import make_sample


def report(sample):
    return results_of(sample), page_text(sample, "etas", "backtest", "forecast")


def sample_of(catalog):
    return make_sample(
        catalog.days, window_days=catalog.window_days, magnitudes=catalog.magnitudes, located=False
    )


def week_at(ahead, magnitude):
    return next(each for each in ahead.tables[ahead.method]["week"] if each.magnitude == magnitude)


def outlook(catalog, **study):
    sample = select(catalog, Study(**study))
    change = judge_change(sample, decluster_by_windows(sample))
    ahead = look_ahead(sample, check_fit(sample), Unavailable("no fit"), fit_space_time(sample), change)
    assert ahead.method == "space_time"
    assert_coherent(ahead)
    return ahead


def assert_coherent(ahead):
    """Chances and counts agree with each other, across horizons and across magnitudes."""
    rows = [[each for each in row if each.n_observed] for row in ahead.tables[ahead.method].values()]
    figures = np.array([[(e.chance, e.count.low, e.count.median, e.count.high) for e in row] for row in rows])
    assert (figures[1:] >= figures[:-1]).all() and (figures[:, 1:] <= figures[:, :-1]).all()
    assert np.array_equal(figures[..., 1:] > 0, figures[..., :1] > [0.975, 0.5, 0.025])


@pytest.fixture(scope="module")
def world(shared):
    """Only the years asked for, since reading them all is slow."""
    folder = shared / "catalogs" / "world"
    return lambda first, last: read_catalog(
        *[folder / f"{year}-{year + 1}.csv.gz" for year in range(first, last)]
    )


def test_reference_study(reference):
    results, text = report(reference)
    ahead, test = results["forecast"], results["backtest"]
    assert results["etas"]["p"] == pytest.approx(1.080123, rel=1e-3)
    assert ahead["method"] == test["method"] == "space_time"
    assert test["information_gain"] >= 2 and test["chances_run"] is None
    assert test["brier"]["space_time"] < test["brier"]["share"]
    assert test["coverage"] == pytest.approx(test["expected_coverage"], abs=0.03)
    assert ahead["ordinary_week_chance"] == pytest.approx(829 / 1311) and not ahead["during_sequence"]
    assert results["answers"]["next"] == (
        f"{ahead['week']['chance']:.0%} chance of at least one earthquake of magnitude 3.5 or more in "
        "California (offshore left out) in the week from 16 February 2025."
    )
    for words in (
        "On where, it did better than",
        "not an official forecast",
        "many times over",
        "M7.5+ (none seen)",
    ):
        assert words in text
    page = page_html(reference)
    assert "likely number is 0" not in page
    for chance, low, high in re.findall(r"is ([\d.]+%) \(range: ([\d.]+%) to ([\d.]+%)\)", page):
        assert low != chance != high


def test_an_earthquake_just_outside_raises_the_forecast(california):
    """El Mayor, M7.2, lay in Mexico. 37 events followed in California."""
    ahead = outlook(california, start="2000-01-01", end="2010-04-05")
    assert ahead.during_sequence and ahead.week.chance > 0.95 and ahead.week.count.high > 20


def test_hours_after_napa_there_are_aftershock_odds(california):
    ahead = outlook(california, circle=(38.22, -122.31, 50), end="2014-08-24T15:00Z")
    assert ahead.during_sequence and ahead.week.chance > 0.3 > 0.05 > ahead.ordinary_week_chance
    assert 0.01 < week_at(ahead, 5).chance < 0.15
    assert week_at(ahead, 7).chance is None


def test_hours_after_tohoku_the_bold_figure_is_that_days(world):
    study = Study(bbox=(128, 30, 147, 46), min_magnitude=5, end="2011-03-11T09:00")
    findings = findings_of(select(world(2008, 2012), study))
    told = findings.first_screen.told["next"]
    assert told.bold == "Over 99% chance" and "11\xa0March 2011, 09:00" in told.claim
    assert findings.forecast.week.count.low > 10 and week_at(findings.forecast, 6).chance > 0.9


def test_oklahomas_week_is_that_of_today(world):
    """In the last three years, 4% of the weeks had one. Over all twenty, 23% did."""
    ahead = outlook(world(2008, 2025), bbox=(-100, 34, -94.5, 37.2))
    assert 0.02 < ahead.week.chance < 0.08 and 0.02 < ahead.ordinary_week_chance < 0.1
    assert ahead.ordinary_since.year > 2016


def test_four_days_of_ridgecrest_lean_on_the_years_before(california):
    """None came for 11 months."""
    ahead = outlook(california, start="2019-07-04", end="2019-07-08", min_magnitude=5.3)
    assert ahead.week.chance < 0.6 and ahead.year.count.low == 0 and ahead.year.count.high < 50
    assert ahead.ordinary_week_chance is None and ahead.week.thin


@pytest.mark.parametrize("end", ["2020-01-01", "2019-07-06T06:00"])
def test_chances_and_ranges_come_from_one_distribution(california, end):
    assert outlook(california, start="2019-01-01", end=end).during_sequence == (end < "2020")


def test_fijis_tie_is_called_a_tie(world):
    sample = select(world(2015, 2025), Study(bbox=(170, -25, -170, -10), min_magnitude=4.8))
    test = run_backtest(sample, fit_space_time(sample))
    assert test.chance_gain.verdict == "tie" and not test.beats_share and test.place_gain.verdict == "better"


def test_one_year_is_thin_for_a_years_forecast(bundled):
    results, text = report(bundled)
    assert results["forecast"]["year"]["thin"] and not results["forecast"]["week"]["thin"]
    assert "too short to put much weight on the year" in text


def test_poisson_catalog():
    results, text = report(sample_of(POISSON.simulate(0)))
    assert results["etas"]["mu"] is None and results["forecast"]["method"] == "generic_etas"
    assert "no better than a steady rate" in text and "tied with always saying" in text


def test_explosive_fit(runaway):
    days, magnitudes, end = runaway
    results, text = report(make_sample(days, window_days=end, magnitudes=magnitudes, located=False))
    assert results["forecast"]["method"] == "generic_etas" and "This fit is explosive" in text


def test_every_week_has_an_event():
    assert "every week had an event" in report(sample_of(Clustered(mu=3).simulate(0, years=5)))[1]


def test_a_catalog_with_many_unlocated_events_is_forecast_whole():
    east = np.where(np.arange(200) % 5, 135.0, np.nan)
    sample = make_sample(np.linspace(1, 399, 200), window_days=400, longitude=east)
    assert findings_of(sample).forecast.futures is None


@pytest.mark.parametrize("located", [True, False])
@pytest.mark.parametrize(("days", "window_days"), [([0.2, 0.6], 1), ([3, 40, 41, 200, 290], 300)])
def test_tiny_studies_still_get_a_forecast(days, window_days, located):
    sample = make_sample(days, window_days=window_days, located=located)
    results, text = report(sample)
    assert 0 < results["forecast"]["week"]["chance"] < 1
    assert "too small to put much weight on that figure" in text
    assert "Within a year it is" not in text


def test_times_cut_to_the_day_are_spread_before_the_fit(clustered):
    columns = {"window_days": clustered.window_days, "magnitudes": clustered.magnitudes}
    assert isinstance(model_aftershocks(make_sample(np.floor(clustered.days), **columns)), Unavailable)
    declared = make_sample(clustered.days, cut_days=1, **columns)
    assert model_aftershocks(declared).mu == pytest.approx(0.1, rel=0.35)


def test_chances_that_run_high_are_called_so():
    catalog = Clustered(mu=0.2).simulate(0, years=10)
    kept = (catalog.days < 0.6 * catalog.window_days) | (np.arange(catalog.days.size) % 10 == 0)
    days, magnitudes = catalog.days[kept], catalog.magnitudes[kept]
    results, text = report(
        make_sample(days, window_days=catalog.window_days, magnitudes=magnitudes, located=False)
    )
    assert results["backtest"]["chances_run"] == "high"
    assert "No, they run high." in text


def test_a_year_of_few_futures_is_quoted_by_its_median(reference):
    findings = findings_of(reference)
    assert findings.forecast.n_paths["year"] == 100
    middle = findings.forecast.year.count.median
    assert f"the middle estimate is {middle} such earthquakes" in findings.first_screen.told["next"].details
    assert "the top of its range is rough" in page_text(reference, "forecast")
