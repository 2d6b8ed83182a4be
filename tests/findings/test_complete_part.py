from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quakerate as qr
from quakerate.findings.complete_part import keep_complete_part
from quakerate.report.export import events_csv
from support.clustered import SEVERE, YEAR
from support.pages import findings_of, page_text, results_of
from support.samples import make_sample
from support.stepped import Stepped

EARLY_YEARS = Path(__file__).parent / "data" / "early-years-incomplete.csv"


def notice(sample):
    (text,) = [each.text for each in sample.adjustments if each.code == "incomplete"]
    return text


@pytest.fixture(scope="module")
def early():
    """A steady 5 a year from 1800, of which only M6.5+ was recorded before 1940."""
    return qr.select(qr.read_catalog(EARLY_YEARS), qr.Study(region="all", min_magnitude=5))


def test_the_answers_rest_on_the_complete_years(early):
    results = results_of(early)
    assert results["study"]["start"] == "1941-01-01T00:00:00Z"
    assert results["estimates"]["window_rate"] * YEAR == pytest.approx(4.8, abs=0.1)
    assert results["rate_change"]["verdict"] == "no_change"
    assert "from 1941 on" in page_text(early).partition("How often?")[0]
    assert "--start" not in results["run"]["command"]


def test_every_row_is_accounted_for_and_none_from_before_is_history(early):
    findings = findings_of(early)
    part = findings.analysed
    assert findings.data.rows_read == len(early.catalog.events)
    assert events_csv(part).count(b"\n") - 1 == len(part.events) < len(early.events)
    assert part.surroundings["days"].min() >= 0
    assert part.catalog.events["time"].min() >= part.window.start
    assert qr.complete_part(part) is part
    assert qr.window_rate(qr.complete_part(early)).interval == findings.rate.interval


@pytest.mark.parametrize("analysis", [qr.window_rate, qr.exact_interval, qr.b_value, qr.return_periods])
def test_a_single_analysis_gives_no_figure_for_the_incomplete_sample(early, analysis):
    with pytest.raises(qr.NotEnoughData, match="complete_part"):
        analysis(early)
    assert qr.check_threshold(early).incomplete


def test_larger_events_are_counted_in_the_early_years_too(early):
    rows = {row.magnitude: row for row in findings_of(early).magnitudes.law.return_periods}
    assert rows[7].observed_days == pytest.approx(early.window_days)
    assert rows[7].n_observed == (early.magnitudes >= 7).sum()
    assert rows[6].observed_days == pytest.approx(80 * YEAR, rel=0.02)
    assert 0.05 / YEAR in rows[7].rate_range


def test_the_advice_holds_for_the_whole_window():
    sample = Stepped(((60, 1.0), (40, 0.5), (50, None)), 40, blur=0.15).sample(0)
    advice = keep_complete_part(sample)[1].suggested_min_magnitude
    assert f"--min-magnitude {advice:g}" in notice(qr.complete_part(sample))
    again = qr.select(sample.catalog, sample.study.model_copy(update={"min_magnitude": advice}))
    assert 4.6 <= advice <= 5 and qr.complete_part(again) is again


def test_a_catalog_from_the_middle_ages():
    setting = Stepped(((500, 2.5), (250, 1.5), (70, None)), 6)
    rows = setting.sample(1).events[["time", "mag", "latitude", "longitude"]]
    rows["time"] -= pd.Timestamp("2000-01-01").as_unit("us") - pd.Timestamp("1200-01-01").as_unit("us")
    sample = qr.select(qr.catalog_from_frame(rows), qr.Study(region="all"))
    results = results_of(sample)
    assert results["magnitudes"]["period_dates"][0]["start"] < "1500"
    assert "1950" <= results["study"]["start"] < "1955"
    assert setting.true_rate() in findings_of(sample).rate.interval
    assert "Weichert" in page_text(sample, "magnitudes")


def test_a_network_that_got_worse_raises_the_threshold_and_drops_the_claim():
    setting = Stepped(((15, None), (10, 0.6)), 150, blur=0.1)
    sample = setting.sample(2)
    part = qr.complete_part(qr.select(sample.catalog, sample.study.model_copy(update={"null_rate": 0.4})))
    assert 4.2 <= part.min_magnitude <= 4.5 and part.window == sample.window
    assert len(part.events) / part.window_days == pytest.approx(
        setting.true_rate(part.min_magnitude), rel=0.1
    )
    assert part.null_rate is None and "threshold is raised" in notice(part)
    assert len(part.events) + sum(part.removed.values()) == len(sample.catalog.events)


def test_a_catalog_with_nothing_complete_is_refused():
    sizes = [3.9] * 2 + [4.0] * 40 + [4.1]
    with pytest.raises(qr.InputError, match="misses earthquakes below magnitude 4"):
        qr.complete_part(make_sample(np.arange(43) * 50, window_days=2200, magnitudes=sizes))


def test_one_early_event_too_small_for_a_cut_is_refused():
    rows = Stepped(((40, None),), 5).sample(4).events[["time", "mag"]]
    rows.loc[0, ["time", "mag"]] = pd.Timestamp("1850-06-01", tz="UTC"), 4.3
    sample = qr.select(qr.catalog_from_frame(rows), qr.Study(region="all"))
    with pytest.raises(qr.InputError, match=f"--start {rows.time[1].date()}"):
        qr.analyse(sample)


def test_a_great_earthquake_at_the_end_is_no_worse_network():
    quiet = Stepped(((30, None),), 2).sample(3)
    days, sizes = np.append(quiet.days, 32 * YEAR), np.append(quiet.magnitudes - 2, 9.5)
    options = {"magnitudes": sizes, "floor": 1.5, "study": {"min_magnitude": 1.5}}
    sample = make_sample(days, window_days=32 * YEAR + 0.1, **options)
    assert qr.complete_part(sample) is sample


def test_the_rate_after_a_step_is_unbiased():
    setting = Stepped(((17.5, 0.5), (12.5, None)), 40, blur=0.15)
    parts = [qr.complete_part(setting.sample(seed)) for seed in range(15)]
    errors = np.array([len(part.events) / part.window_days / setting.true_rate() - 1 for part in parts])
    assert abs(errors.mean()) < 0.03 and np.mean(np.abs(errors) < 0.1) > 0.85


@pytest.mark.parametrize(
    "changes", [{"process": SEVERE, "hides_aftershocks": True}, {"yearly": 2, "surge": (6, 30, 1.3)}]
)
def test_sequences_and_real_rises_are_not_cut(changes):
    samples = [replace(Stepped(((20, None),), 30), **changes).sample(seed) for seed in range(20)]
    assert sum(qr.complete_part(sample) is not sample for sample in samples) <= 1


@pytest.mark.parametrize("threshold", [2.5, 3, 3.5])
def test_california_is_kept_whole_despite_its_switch_of_scales(reference, threshold):
    sample = qr.select(reference.catalog, reference.study.model_copy(update={"min_magnitude": threshold}))
    assert qr.complete_part(sample) is sample


@pytest.mark.parametrize(
    ("centre", "start", "end"),
    [
        ((35.7, -117.55), "2019-01-01", "2019-07-04T20:00"),
        ((35.7, -117.55), "2019-06-04", "2019-07-05T03:00"),
        ((35.7, -117.55), "2019-06-04", "2019-07-07T18:00"),
        ((40.53, -124.42), "2022-11-20", "2022-12-20T13:00"),
    ],
)
def test_the_first_aftershocks_are_no_poor_network(california, centre, start, end):
    sample = qr.select(california, qr.Study(circle=(*centre, 100), start=start, end=end))
    assert qr.complete_part(sample) is sample


def test_small_events_that_are_not_yet_listed_raise_no_threshold():
    sample = Stepped(((19.8, None), (0.2, 1.0)), 1000).sample(0)
    assert qr.complete_part(sample) is sample


def test_oklahoma_is_kept_whole(world):
    sample = qr.select(world, qr.Study(bbox=(-100, 34, -94.5, 37.2)))
    assert qr.complete_part(sample) is sample


def test_what_is_said_of_japan_holds_in_every_period(world):
    sample = qr.select(world, qr.Study(bbox=(128, 30, 147, 46), min_magnitude=5))
    part, check = keep_complete_part(sample)
    poorest = max(check.periods, key=lambda period: period.complete_from)
    assert part is sample and 4.7 <= poorest.complete_from <= 4.9
    assert sample.time_at(poorest.start_days).year <= 2011 < sample.time_at(poorest.end_days).year


def test_the_world_is_counted_from_where_it_is_complete(world):
    sample = qr.select(world, qr.Study(region="all"))
    part = qr.complete_part(sample)
    assert 4.5 < part.min_magnitude <= 5 and part.window == sample.window
    assert qr.b_value(part).value > 0.9 > qr.b_value(sample.magnitudes, min_magnitude=3.5).value
