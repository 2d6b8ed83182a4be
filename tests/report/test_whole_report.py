"""The first screen must be right for any catalog, and every page well formed."""

import re
from functools import reduce

import numpy as np
import pytest

from quakerate.findings.wording import count_range
from quakerate.report.results import FIXED_KEYS
from support.clustered import STRONG
from support.reports import write_catalog
from support.samples import poisson_days
from support.schema import check_results

YEAR = 365.25
# When a key whose own branch ran may still be null.
EXCUSED = {
    "estimates.unbiased": lambda r: r["sample"]["n_gaps"] == 1,
    "intervals.score.high": lambda r: r["sample"]["n_gaps"] < 4 or "needs" in r["resampling"],
    "intervals.nonparametric_bootstrap.low": lambda r: (
        "needs" in r["resampling"].get("nonparametric", r["resampling"])
    ),
    "intervals.nonparametric_bootstrap.high": lambda r: (
        r["sample"]["n_gaps"] < 10 or "needs" in r["resampling"]["nonparametric"]
    ),
    "intervals": lambda r: "needs" in r["resampling"],
    "magnitudes.completeness": lambda r: not r["magnitudes"]["check"].get("overall"),
    "magnitudes.b_value": lambda r: "needs" in r["magnitudes"]["b_fit"],
}


def check_page(report):
    text, html = report.text, report.html
    assert not re.findall(
        r"\b(?:None\b(?! of| looks| is)|nan|NaN|inf|null(?! hyp|-rate| dist)|undefined)\b", text
    )
    assert not re.findall(
        r"\S*[a-z%)][.,][A-Z][a-z]\S*|\S*[a-z] [.,;] | 1 (?:events|earthquakes|days|years)\b", text
    )
    markup = re.sub(r"<script\b.*?</script>", "", html, flags=re.DOTALL)
    ids = re.findall(r' id="([^"]+)"', markup)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', markup)) <= set(ids)
    results = report.results
    check_results(results)
    # A fixed key may be null only where its analysis says what it needs.
    for key in FIXED_KEYS:
        *parents, leaf = key.split(".")
        branch = reduce(dict.__getitem__, parents, results)
        if branch[leaf] is None:
            assert "needs" in branch or EXCUSED[key if key in EXCUSED else parents[0]](results), key
        else:
            assert isinstance(branch[leaf], int | float), key


@pytest.fixture
def simulated(make_report, tmp_path):
    def run(days, *, study=None, **catalog):
        path = write_catalog(tmp_path / "simulated.csv", days, **catalog)
        report = make_report(**{"input": path, "region": "all"} | (study or {}))
        check_page(report)
        assert not re.search(r"(?<!drawn up for southern )California|newspaper|0\.65 a day", report.text)
        return report

    return run


def test_the_reference_study(reference_report):
    check_page(reference_report)
    results = reference_report.results
    assert results["sample"]["n_events"] == 2341
    assert results["estimates"]["window_rate"] == 2341 / 9178
    assert results["estimates"]["mle"] == pytest.approx(0.255132558589, rel=1e-10)
    assert results["fit"]["exponential_rejected"] is True
    assert results["declustering"]["gardner_knopoff"]["n_mainshocks"] == 910
    assert all(reduce(dict.get, key.split("."), results) is not None for key in FIXED_KEYS)
    for words in (
        "About 93 earthquakes a year reach M3.5 or more in California (offshore left out).",
        "about 36 a year",
        "does not hold",
        "No sign of a change",
        "15 February 2025",
    ):
        assert words in reference_report.first_screen
    week, year = results["forecast"]["week"], results["forecast"]["year"]["count"]
    assert f"{week['chance']:.0%} chance of at least one" in reference_report.first_screen
    assert f"with {count_range(year)} such earthquakes likely" in reference_report.text
    assert "89 to 97" not in reference_report.first_screen
    assert "--region california-relm" in reference_report.text


def test_the_sample_is_too_short_for_the_long_run(sample_report):
    check_page(sample_report)
    assert "2020 to 31 December 2020." in sample_report.first_screen
    assert "long-run" not in sample_report.text
    assert "These data cannot tell" in sample_report.first_screen


def test_where_one_sequence_dominates_the_mainshocks_lead(make_report, shared):
    report = make_report(
        input=shared / "catalogs" / "california", circle="35.7,-117.55,30", start="2000-01-01"
    )
    check_page(report)
    assert "About one mainshock every 1.6 years" in report.first_screen
    assert "could be from one mainshock every" in report.first_screen


def test_the_day_after_a_large_earthquake_is_no_ordinary_week(make_report, shared):
    report = make_report(input=shared / "catalogs" / "california", circle="35.7,-117.55,30", end="2019-07-07")
    check_page(report)
    assert "Over 99% chance of at least one earthquake of magnitude 3.5" in report.first_screen
    assert "Recent activity raises the chance: in an ordinary week" in report.first_screen


def test_exports_of_different_dates_are_flagged(make_report, shared):
    report = make_report(
        input=[shared / "catalogs" / name for name in ("california", "california-as-of-2019")]
    )
    assert "The newer one is followed" in report.first_screen


def test_a_poisson_catalog_is_not_called_clustered(simulated):
    screen = simulated(poisson_days(np.random.default_rng(1), rate=0.05, window_days=20 * YEAR)).first_screen
    assert "independent events fits" in screen
    assert "bursts" not in screen
    assert "allowing for clustering" not in screen


def test_a_doubled_rate_is_reported(simulated):
    rng = np.random.default_rng(2)
    extra = 11 * YEAR + poisson_days(rng, rate=0.15, window_days=YEAR)
    days = np.concatenate([poisson_days(rng, rate=0.15, window_days=12 * YEAR), extra])
    assert "rose around" in simulated(days).first_screen


def test_after_a_lasting_change_the_present_rate_leads(simulated):
    rng = np.random.default_rng(4)
    later = 3 * YEAR + poisson_days(rng, rate=0.12, window_days=17 * YEAR)
    report = simulated(np.concatenate([[0], poisson_days(rng, rate=0.01, window_days=3 * YEAR), later]))
    assert re.search(r"About 4\d earthquakes a year have reached .* since \w+ 200[23]", report.first_screen)
    assert "rose around" in report.first_screen
    assert "long-run" not in report.first_screen


def test_a_two_column_file_says_what_needs_a_location(simulated):
    # Seed 3 is one of the 2 in 60 whose bursts pass for a change of rate, which the answers then tell of.
    days = STRONG.simulate(np.random.default_rng(4), years=12).days
    report = simulated(days, keep=["time", "mag"], study={"region": None})
    assert "no region was applied" in report.first_screen
    assert "come in bursts" in report.first_screen
    assert "A map needs latitudes" in report.text
    assert report.results["declustering"]["gardner_knopoff"]["n_mainshocks"] is None


def test_rare_events_are_put_as_years_between_them(simulated):
    report = simulated(np.array([0, 2.5, 3, 9, 15]) * YEAR)
    assert "About one earthquake every 3 years reaches" in report.first_screen


def test_a_week_of_data_gives_no_yearly_rate(simulated):
    report = simulated(np.linspace(0, 7, 70), study={"level": 0.8, "null_rate": 10})
    assert "About 10 earthquakes a day reached" in report.first_screen
    assert "more evenly spaced" in report.first_screen
    assert "80% interval" in report.first_screen
    assert " a year" not in report.first_screen


def test_events_at_one_instant_give_no_rate_and_no_forecast(simulated):
    screen = simulated([3.1234, 3.1234]).first_screen
    assert "2 earthquakes on 4 January 2000" in screen and "too little for a rate" in screen
    assert "chance" not in screen and "a day" not in screen


@pytest.mark.parametrize("days", [[1, 40], [3, 3], [0, 0, 0, 0, 0, 0, 9]])
def test_the_smallest_catalogs_still_get_a_report(simulated, days):
    assert simulated(days).results["sample"]["n_gaps"] == len(days) - 1
