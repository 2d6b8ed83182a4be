import numpy as np
import pytest

from quakerate.findings.forecast import model_aftershocks
from quakerate.findings.unavailable import Unavailable
from support.clustered import POISSON, Clustered
from support.pages import page_text, results_of
from support.samples import make_sample


def report(sample):
    return results_of(sample), page_text(sample, "etas", "backtest", "forecast")


def sample_of(catalog):
    return make_sample(catalog.days, window_days=catalog.window_days, magnitudes=catalog.magnitudes)


def test_reference_study(reference):
    results, text = report(reference)
    assert results["etas"]["p"] == pytest.approx(1.080123, rel=1e-3)
    assert results["backtest"]["information_gain"] >= 2
    assert results["forecast"]["method"] == "etas"
    assert results["backtest"]["chances_run"] is None
    assert results["forecast"]["ordinary_week_chance"] == pytest.approx(829 / 1311)
    for words in (
        "ETAS scored 0.220, better than the 0.228",
        "not an official forecast",
        "many times over",
        "M7.5+ (none seen)",
    ):
        assert words in text


def test_one_year_is_too_short_for_etas_to_lead(bundled):
    results, text = report(bundled)
    assert results["forecast"]["method"] == "share"
    assert results["forecast"]["year"]["thin"] and not results["forecast"]["week"]["thin"]
    assert "too short to put much weight on the year" in text


def test_poisson_catalog():
    results, text = report(sample_of(POISSON.simulate(0)))
    assert results["etas"]["mu"] is None and results["backtest"]["information_gain"] is None
    assert results["forecast"]["method"] == "poisson"
    assert "no better than a steady rate" in text


def test_explosive_fit(runaway):
    days, magnitudes, end = runaway
    results, text = report(make_sample(days, window_days=end, magnitudes=magnitudes))
    assert results["forecast"]["reason"] == "explosive"
    assert "This fit is explosive" in text and "The data end during a sequence" in text


def test_every_week_has_an_event():
    results, text = report(sample_of(Clustered(mu=3).simulate(0, years=5)))
    assert results["forecast"]["reason"] == "lost_backtest"
    assert "every week had an event" in text


def test_a_month_of_data_gets_no_etas_forecast_for_a_year():
    results, text = report(sample_of(Clustered(mu=5).simulate(0, years=0.07)))
    assert list(results["forecast"]["tables"]["etas"]) == ["day", "week"]
    assert "too far ahead" in text


@pytest.mark.parametrize(("days", "window_days"), [([0.2, 0.6], 1), ([3, 40, 41, 200, 290], 300)])
def test_tiny_studies_still_get_a_forecast(days, window_days):
    results, text = report(make_sample(days, window_days=window_days, located=False))
    assert 0 < results["forecast"]["week"]["chance"] < 1
    assert f"needs at least 50 events; this study has {len(days)}" in text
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
    results, text = report(make_sample(days, window_days=catalog.window_days, magnitudes=magnitudes))
    assert results["backtest"]["chances_run"] == "high"
    assert "No, they run high." in text
