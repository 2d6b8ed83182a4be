from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate import (
    Gamma,
    InputError,
    Study,
    catalog_from_frame,
    find_catalog,
    read_catalog,
    sample_catalog,
    select,
)
from quakerate.catalog.model import Period
from quakerate.report.export import events_csv
from quakerate.sample.overview import calendar, just_outside, likely_duplicates
from support.samples import START, make_catalog, make_sample


def day(text):
    return pd.Timestamp(text, tz="UTC")


def test_the_reference_study(reference):
    assert len(reference.events) == 2341
    assert reference.gaps.sum() == pytest.approx(9171.70279225, rel=1e-11)
    assert len(reference.events) + sum(reference.removed.values()) == 45_304 + 41
    assert (reference.area, reference.null_rate, reference.prior) == ("California", 0.65, Gamma(1, 365 / 234))
    assert just_outside(reference)["mag"].max() == 7.2


def test_the_bundled_sample_is_cut_to_its_year(bundled):
    assert (len(bundled.events), bundled.window_days) == (139, 366)
    assert bundled.gaps.sum() == pytest.approx(363.878836227, rel=1e-11)
    (cut,) = select(bundled.catalog, Study(start="2019-06-01")).adjustments
    assert "on 2020-01-01, not on 2019" in cut.text


def test_the_start_and_the_threshold_are_inclusive_and_the_end_is_not():
    catalog = make_catalog([0.5, 1, 2, 2.5, 3], window_days=9, magnitudes=[4, 3.5, 3.499, 4, 4], floor=3)
    sample = select(catalog, Study(region="all", start="2000-01-02", end="2000-01-04"))
    assert sample.days.tolist() == [0, 1.5]
    assert sample.surroundings["days"].tolist() == [-0.5, 0, 1.5]
    assert np.array(sample.triggers).tolist() == [[-0.5, 0, 1.5], [4, 3.5, 4]]


def test_each_filter_counts_the_rows_that_it_removed():
    catalog = make_catalog(
        np.arange(8),
        window_days=9,
        floor=3,
        magnitudes=[4, 4, np.nan, 4, 4, 3, 4, 4],
        status=["deleted"] + [""] * 7,
        type=["earthquake", "quarry blast"] + ["earthquake"] * 6,
        longitude=[135, 135, 135, np.nan, 100, 135, 135, 135],
        place="California",
    )
    sample = select(catalog, Study(bbox="130,30,140,40"))
    assert list(sample.removed.values()) == [1, 1, 1, 0, 1, 1, 1]
    assert sample.days.tolist() == [6, 7]


@given(st.lists(st.tuples(st.floats(0, 99), st.floats(2, 6)), max_size=40))
def test_every_row_is_accounted_for_and_gaps_span_the_events(rows):
    days, magnitudes = zip(*rows, (5, 4), (5, 4), strict=True)
    sample = make_sample(days, window_days=100, magnitudes=magnitudes, floor=2)
    assert len(sample.events) + sum(sample.removed.values()) == len(days)
    assert sample.gaps.min() == 0
    assert sample.gaps.sum() == pytest.approx(np.ptp(sample.days), abs=1e-9)


def test_a_window_extends_only_to_the_edge_of_the_files_days():
    catalog = make_catalog([10.25, 11, 12.5], window_days=20)
    period = Period(catalog.events["time"].min(), catalog.events["time"].max() + pd.Timedelta(1, "us"))
    catalog = replace(catalog, coverage=replace(catalog.coverage, period=period))
    assert select(catalog, Study(region="all")).window == period
    wide = select(catalog, Study(region="all", start="1990-01-01", end="2010-01-01"))
    assert wide.window == Period(day("2000-01-11"), day("2000-01-14"))
    assert [notice.code for notice in wide.adjustments] == ["window_cut", "window_cut"]


def test_a_threshold_below_the_floor_is_raised():
    sample = select(sample_catalog(), Study(min_magnitude=2))
    assert sample.min_magnitude == 3
    (raised,) = sample.adjustments
    assert raised.code == "threshold_raised"
    assert "raised from magnitude 2 to 3" in raised.text


def test_a_stretch_that_no_file_covers_is_refused_unless_accepted_or_avoided():
    gap = Period(day("2000-01-04"), day("2000-03-01"))
    catalog = replace(make_catalog([1, 2, 3, 60, 61, 62], window_days=63), breaks=(gap,))
    with pytest.raises(InputError, match=r"2000-01-04 to 2000-03-01.*--end.*--start.*--continuous"):
        select(catalog, Study(region="all"))
    assert len(select(catalog, Study(region="all", continuous=True)).events) == 6
    assert len(select(catalog, Study(region="all", start="2000-03-01")).surroundings) == 3


@pytest.mark.parametrize(
    ("options", "claim", "prior"),
    [
        ({"min_magnitude": 4}, None, Gamma(0, 0)),
        ({"bbox": "-124,33,-115,41"}, None, Gamma(0, 0)),
        ({"min_magnitude": 4, "null_rate": 0.25}, 0.25, Gamma(1, 4)),
        ({"prior": "2,3"}, 0.65, Gamma(2, 3)),
    ],
)
def test_the_newspapers_claim_applies_only_to_its_own_study(options, claim, prior):
    sample = select(sample_catalog(), Study(**options))
    assert (sample.null_rate, sample.prior) == (claim, prior)


def test_files_that_cover_part_of_the_region_say_so_and_drop_the_claim(tmp_path):
    events = sample_catalog().events
    events[events["latitude"] < 36].to_csv(tmp_path / "south.csv", index=False)
    sample = select(read_catalog(tmp_path / "south.csv"), Study())
    assert (sample.area, sample.null_rate) == ("the part of California in these files", None)


def test_no_region_is_applied_without_coordinates():
    sample = select(make_catalog([1, 2], window_days=3, located=False), Study())
    assert len(sample.events) == 2
    assert sample.adjustments[0].code == "no_coordinates"
    assert "no region was applied" in sample.adjustments[0].text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_magnitude": 8}, r"below magnitude 8\. The largest is M5\.8\. Lower --min-magnitude"),
        ({"circle": "32.1,-124.9,5"}, "outside the region.*--circle"),
        ({"start": "2020-01-01", "end": "2020-01-01T01:00"}, "outside the time window.*--start"),
        ({"start": "2030-01-01"}, "2020-01-01 to 2021-01-01"),
    ],
)
def test_an_empty_study_names_the_filter_and_the_option(options, message):
    with pytest.raises(InputError, match=message):
        select(sample_catalog(), Study(**options))


@pytest.mark.parametrize(
    ("options", "command"),
    [
        ({"region": "california-relm"}, "quakerate refresh --region california-relm --data-dir"),
        ({"end": "2010-01-01"}, "quakerate refresh --end 2010-01-01 --data-dir"),
    ],
)
def test_a_study_that_nothing_covers_names_the_refresh_to_run(tmp_path, options, command):
    with pytest.raises(InputError, match=command):
        find_catalog(Study(data_dir=tmp_path, **options))


def test_calendar_periods_mark_the_partial_ones():
    periods = calendar(Period(START, day("2004-07-01")))
    assert (periods.labels[-1], periods.partial) == ("2004", (False, False, False, False, True))
    assert periods.count(np.array([0, 365.9, 366, 1500])).tolist() == [2, 1, 0, 0, 1]


def test_only_close_events_of_different_networks_are_likely_duplicates():
    seconds = np.array([0, 1, 100, 101, 200, 201, 300, 320])
    networks = ["ci", "us", "ci", "ci", "ci", "us", "ci", "us"]
    longitude = [135, 135, 135, 135, 135, 138, 135, 135]
    sample = make_sample(seconds / 86_400, window_days=1, net=networks, longitude=longitude, latitude=35.0)
    assert np.array(likely_duplicates(sample.events)).tolist() == [[0], [1]]
    assert len(sample.events) == 8


def test_events_csv_reads_back_to_the_same_gaps(bundled, tmp_path):
    (tmp_path / "events.csv").write_bytes(events_csv(bundled))
    again = select(read_catalog(tmp_path / "events.csv"), Study())
    assert np.array_equal(again.gaps, bundled.gaps)
    table = pd.read_csv(tmp_path / "events.csv")
    assert list(table)[:4] == ["time", "mag", "interarrival_hours", "interarrival_days"]
    assert np.array_equal(table["interarrival_days"], [np.nan, *bundled.gaps], equal_nan=True)


def test_events_csv_holds_no_spreadsheet_formula(tmp_path):
    places = ['=HYPERLINK("x","y")', "+1", "-1", "@SUM(A1)", "\t=1", 'a,"b"\n=1']
    sample = make_sample(np.arange(6), window_days=7, place=places)
    (tmp_path / "events.csv").write_bytes(events_csv(sample))
    assert (
        pd.read_csv(tmp_path / "events.csv")["place"].tolist() == [f"'{p}" for p in places[:5]] + places[5:]
    )


def test_a_data_folder_that_cannot_be_listed_is_not_taken_as_empty(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"--data-dir .*Not a directory"):
        find_catalog(Study(data_dir=tmp_path / "file"))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"type": "thrust"}, "0 in the area of these files.*types include 'thrust'"),
        ({"lat": [35, 36], "lon": [117, 118]}, "0 in California.*35°N to 36°N and 117°E to 118°E"),
    ],
)
def test_an_empty_study_says_what_the_files_hold(columns, message):
    frame = pd.DataFrame({"time": ["2020-01-01", "2020-02-01"], "mag": 4} | columns)
    with pytest.raises(InputError, match=message):
        select(catalog_from_frame(frame), Study())
