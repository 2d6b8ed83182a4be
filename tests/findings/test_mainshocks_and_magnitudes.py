import numpy as np
import pytest

from support.pages import page_text, results_of
from support.samples import make_sample, poisson_days
from support.space_time import SpaceTime


def report(sample):
    return results_of(sample), page_text(sample, "declustering", "magnitudes", "rate_change")


def steady(rate=0.1, window_days=3650):
    return poisson_days(np.random.default_rng(0), rate=rate, window_days=window_days)


def test_the_reference_study(reference):
    results, text = report(reference)
    windows, magnitudes = results["declustering"]["gardner_knopoff"], results["magnitudes"]
    assert windows["n_mainshocks"] == 910
    assert windows["rate"] == pytest.approx(910 / 9178)
    assert "Ridgecrest" in windows["sequences"][0]["mainshock"]["place"]
    assert (magnitudes["completeness"], magnitudes["incomplete"]) == (2.8, False)
    assert magnitudes["b_value"] == pytest.approx(1.1008, abs=5e-5)
    assert magnitudes["b_mainshocks"]["value"] == pytest.approx(0.937, abs=5e-4)
    assert results["rate_change"]["verdict"] == "no_change"
    assert "no roll-off above the floor" in text
    assert "Mexico Earthquake (outside the region)" in text
    assert "M7.5+ 0 –" in text
    assert "understate large earthquakes many times over" in text


def test_the_bundled_year_is_too_short_for_a_change(bundled):
    results, text = report(bundled)
    assert not results["magnitudes"]["incomplete"]
    assert (results["rate_change"]["verdict"], results["rate_change"]["reason"]) == ("cannot_tell", "data")
    assert "needs a window of at least 3 years" in text


def test_a_poisson_catalog():
    results, text = report(make_sample(steady(), window_days=3650))
    assert results["declustering"]["nearest_neighbour"]["n_mainshocks"] == results["sample"]["n_events"]
    assert results["rate_change"]["verdict"] == "no_change"
    assert "removes nothing" in text
    assert "no magnitudes below the threshold" in text
    assert "likeliest date" not in text


@pytest.mark.parametrize(("last_rate", "verdict"), [(0.3, "higher"), (0.0, "lower")])
def test_a_real_change_is_found_and_dated(last_rate, verdict):
    days = np.concatenate([steady(window_days=3285), 3285 + steady(last_rate, 365)])
    results, text = report(make_sample(days, window_days=3650))
    assert results["rate_change"]["verdict"] == verdict
    assert results["rate_change"]["change_point"]["change"]["days"] == pytest.approx(3285, abs=40)
    assert f"{verdict} than chance explains" in text
    assert "likeliest date" in text


def test_one_rich_sequence_is_no_change_of_rate():
    rng = np.random.default_rng(2)
    background = steady()
    days = np.concatenate([background, [3400], 3400 + rng.exponential(10, 300)])
    magnitudes = 3.5 + rng.exponential(0.43, days.size)
    magnitudes[background.size] = 7.3
    east, north = rng.uniform(0, 10, (2, days.size))
    east[background.size :], north[background.size :] = rng.normal(5, 0.05, (2, 301))
    results, _ = report(
        make_sample(days, window_days=3650, magnitudes=magnitudes, longitude=east, latitude=north)
    )
    assert results["declustering"]["gardner_knopoff"]["sequences"][0]["n_removed"] >= 300
    assert results["rate_change"]["verdict"] == "no_change"


def test_a_change_that_only_the_windows_made_is_withheld():
    catalogs = (SpaceTime(0, 0, side_km=100).locate(seed, years=10) for seed in range(200))
    catalog = next(each for each in catalogs if (found := each.rate_change(0)).reason and found.date_withheld)
    columns = {"magnitudes": catalog.magnitudes, "longitude": catalog.longitude, "latitude": catalog.latitude}
    results, text = report(make_sample(catalog.days, window_days=catalog.window_days, **columns))
    assert (results["rate_change"]["verdict"], results["rate_change"]["reason"]) == (
        "cannot_tell",
        "declustering",
    )
    assert "No conclusion follows" in text
    assert "no date is named" in text


def test_an_event_before_the_start_can_claim_the_whole_study():
    sample = make_sample([-5, 1, 2], window_days=10, magnitudes=[7, 4, 4], longitude=10.0, latitude=10.0)
    results, text = report(sample)
    windows = results["declustering"]["gardner_knopoff"]
    assert (windows["n_mainshocks"], windows["interval"]["low"]) == (0, 0)
    assert windows["interval"]["high"] == pytest.approx(-np.log(0.025) / 10)
    assert "(before the start)" in text


def test_without_coordinates_the_magnitudes_still_run():
    results, text = report(make_sample(steady(), window_days=3650, located=False))
    assert results["declustering"]["gardner_knopoff"]["n_mainshocks"] is None
    assert results["magnitudes"]["b_value"] == pytest.approx(1, abs=0.15)
    assert (results["rate_change"]["verdict"], results["rate_change"]["counted"]) == (
        "no_change",
        "earthquake",
    )
    assert "Declustering needs latitudes and longitudes" in text


def test_a_few_rows_without_coordinates_are_counted():
    _, text = report(make_sample([1, 2, 3], window_days=5, longitude=[1, 2, np.nan], latitude=[1, 2, np.nan]))
    assert "This study has 1 such event" in text


@pytest.mark.parametrize(
    ("days", "window_days", "columns"),
    [
        ([0.2, 0.7], 1, {}),
        ([1, 5, 9, 30, 44], 50, {}),
        ([500] * 80, 2000, {}),
        (np.arange(30) * 60, 2000, {}),
        (np.arange(80) * 20, 2000, {"magnitudes": 4.0}),
        (np.arange(80) * 20, 2000, {"longitude": 1.0, "latitude": 1.0}),
        (np.arange(80) * 20, 2000, {"magnitudes": [3.5] * 79 + [3.6]}),
    ],
)
def test_extreme_catalogs_give_a_page_without_holes(days, window_days, columns):
    results, text = report(make_sample(days, window_days=window_days, **columns))
    assert 1 <= results["declustering"]["gardner_knopoff"]["n_mainshocks"] <= len(days)
    assert not {"nan", "inf", "None", "null"} & set(text.replace(".", " ").replace(",", " ").split())
