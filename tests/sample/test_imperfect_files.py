"""Files that leave part of a study unobserved give figures for what they cover, or a refusal."""

import numpy as np
import pandas as pd
import pytest

from quakerate import InputError, Study, catalog_from_frame, read_catalog, sample_catalog, select

EVENTS = sample_catalog().events
JULY = pd.Timestamp("2020-07-01", tz="UTC")
EARLY, NORTH = EVENTS["time"] < JULY, EVENTS["latitude"] > 36


@pytest.fixture
def study_of(tmp_path):
    def read(*frames, **study):
        for number, frame in enumerate(frames):
            frame.to_csv(tmp_path / f"{number}.csv", index=False)
        return select(read_catalog(tmp_path), Study(**study))

    return read


def codes(sample):
    return [notice.code for notice in (*sample.adjustments, *sample.warnings)]


def in_years(years):
    """The sample with these rows, by position, in other years."""
    events = EVENTS.copy()
    for row, year in years.items():
        events.loc[row, "time"] = events.loc[row, "time"].replace(year=year)
    return events


@pytest.mark.parametrize(
    "early",
    [
        EVENTS[EARLY & ~NORTH],
        EVENTS[EARLY & ~NORTH][::3],
        EVENTS[EARLY].assign(longitude=EVENTS["longitude"] + 255),
        EVENTS[EARLY].drop(columns=["latitude", "longitude"]),
    ],
    ids=["half the area", "a short file of it", "another country", "no coordinates"],
)
def test_the_window_starts_after_narrower_files(study_of, bundled, early):
    sample = study_of(early, EVENTS[~EARLY])
    assert sample.window.start == EVENTS["time"][~EARLY].min()
    assert len(sample.events) == (bundled.events["time"] >= JULY).sum()
    assert "window_cut" in codes(sample)


def test_a_narrower_file_at_the_end_is_refused(study_of):
    files = EVENTS[EARLY], EVENTS[~EARLY & NORTH]
    with pytest.raises(InputError, match=r"differ in area.*1\.csv has rows in the area from 36.*--bbox"):
        study_of(*files)
    assert codes(study_of(*files, bbox="-122,36.5,-116,40")) == []


@pytest.mark.parametrize("part", [EARLY, ~EARLY, NORTH], ids=["early", "late", "north"])
def test_a_short_file_of_large_events_raises_the_threshold(study_of, bundled, part):
    sample = study_of(EVENTS[part & (EVENTS["mag"] >= 4.2)], EVENTS[~part])
    assert sample.min_magnitude == 4.2
    assert len(sample.events) == (bundled.magnitudes >= 4.2).sum()


def test_a_list_of_large_events_beside_the_whole_catalog_changes_nothing(study_of):
    assert len(study_of(EVENTS, EVENTS[EVENTS["mag"] >= 4.5]).events) == 139


def test_thirteen_large_events_raise_the_threshold(study_of):
    sample = study_of(EVENTS[EVENTS["mag"].between(4.5, 4.7)][:13], region="all")
    assert (sample.min_magnitude, len(sample.events), codes(sample)) == (4.5, 13, ["threshold_raised"])


@pytest.mark.parametrize("parts", [EARLY, NORTH, EVENTS["time"].dt.month, EVENTS.index % 3])
def test_one_search_cut_into_files_is_left_as_it_is(study_of, parts):
    sample = study_of(*(part for _, part in EVENTS.groupby(parts)))
    assert (len(sample.events), codes(sample)) == (139, [])


def test_a_month_that_one_sequence_fills_is_no_narrower_search(study_of):
    rows = EVENTS[EVENTS["mag"] >= 3.5]
    assert codes(study_of(*(part for _, part in rows.groupby(rows["time"].dt.month)), region="all")) == []


def test_the_real_exports_are_left_as_they_are(reference, california):
    assert codes(reference) == []
    # The hours before the Ridgecrest sequence are no silence.
    assert codes(select(california, Study(start="2019-07-04", end="2019-07-08"))) == []


@pytest.mark.parametrize(
    "years",
    [{500: 2002}, {500: 2002, 600: 2011}, {500: 2002, 600: 2202}, {500: 1020}, {500: 2019}, {0: 2002}],
    ids=str,
)
@pytest.mark.parametrize("resorted", [False, True])
def test_mistyped_years_are_refused_by_line(study_of, years, resorted):
    events = in_years(years).assign(mag=EVENTS["mag"].mask(EVENTS.index.isin(years), 3.1))
    events = events.sort_values("time") if resorted else events
    with pytest.raises(InputError, match="--start 2020-01-0") as refusal:
        study_of(events)
    for row, year in years.items():
        assert f"0.csv, line {events.index.get_loc(row) + 2} ({year}-" in str(refusal.value)


def test_many_mistyped_years_and_a_large_event_s_show_by_their_place_in_the_file(study_of):
    for years in ({EVENTS["mag"].idxmax(): 2002}, {300 + 20 * n: 2000 + n for n in range(20)}):
        with pytest.raises(InputError, match="mistyped year"):
            study_of(in_years(years))


def test_the_ways_out_of_a_mistyped_year(study_of):
    events = pd.concat([in_years({500: 2002}).loc[[500]].assign(id="x", mag=3.0), EVENTS])
    with pytest.raises(InputError, match="line 2"):
        study_of(events, start="2010-01-01")
    assert len(study_of(events, start="2020-01-01").events) == 139
    assert study_of(events, continuous=True).window.start.year == 2002


@pytest.mark.parametrize("months", [[5, 6, 7], [3, 4, 8, 9]])
def test_missing_rows_are_refused(study_of, months):
    with pytest.raises(InputError, match=r"no row from 2020-0.*0\.csv, line \d+.*--continuous"):
        study_of(EVENTS[~EVENTS["time"].dt.month.isin(months)])


@pytest.mark.parametrize("years", [[1769], [1769, 1812, 1857, 1906], [1100, *range(1800, 2020, 10)]])
def test_a_sparse_early_record_is_no_mistyped_year(study_of, years):
    early = EVENTS[: len(years)].assign(time=[f"{year}-07-28T04:05:06Z" for year in years], mag=6.5, id="")
    assert study_of(pd.concat([early, EVENTS]), region="all").window.start.year == years[0]


def test_a_quiet_place_and_then_a_sequence_is_no_mistyped_year():
    seconds = 1e9 + 86_400 * np.array([0, 1000, 2500, *(4200 + np.geomspace(0.001, 2, 60))])
    frame = pd.DataFrame({"time": seconds, "mag": np.resize([3.5, 3.7, 4.0], 63)})
    assert len(select(catalog_from_frame(frame), Study(region="all")).events) == 63


@pytest.mark.parametrize(
    ("other", "refused"),
    [("2008-06-04", False), ("2015-03-01", False), ("2004-08-25", True), ("1970-01-01", True)],
)
def test_one_event_beside_a_sequence_is_refused_only_if_its_date_is_suspect(study_of, other, refused):
    hours = pd.to_timedelta([0, 0.1, 2, 20, 44, 50], unit="h")
    times = [pd.Timestamp(other), *(pd.Timestamp("2014-08-24 10:20") + hours)]
    rows = pd.DataFrame({"time": times, "mag": [3.9, 6.0, 3.8, 3.6, 3.5, 3.9, 3.6]}).sort_values("time")
    if refused:
        with pytest.raises(InputError, match=other):
            study_of(rows, region="all")
    else:
        assert len(study_of(rows, region="all").events) == 7


def test_small_random_catalogs_are_seldom_refused_or_raised():
    rng, study, doubted = np.random.default_rng(1), Study(region="all"), 0
    for _ in range(30):
        frame = pd.DataFrame({"time": rng.integers(1e9, 1.5e9, 8), "mag": 3.5 + rng.exponential(0.434, 8)})
        doubted += select(catalog_from_frame(frame), study).min_magnitude > 3.5
    assert doubted <= 1


def export(first_hour, hours):
    """A ComCat export of one event an hour, newest first."""
    numbers = np.arange(first_hour, first_hour + hours)[::-1]
    times = np.datetime64("2010-01-01T12:00:07") + numbers.astype("timedelta64[h]")
    return pd.DataFrame({"time": times, "mag": 3.5, "magType": "ml", "id": numbers, "place": ""})


def test_an_export_cut_at_20000_rows_covers_only_the_time_of_its_rows(study_of):
    sample = study_of(export(0, 20_000), start="2010-01-01")
    assert sample.window.start == pd.Timestamp("2010-01-01T12:00:07Z")
    assert "export_cut_short" in codes(sample)
    assert "export_cut_short" not in codes(study_of(export(0, 20_001)))
    assert "export_cut_short" not in codes(study_of(export(0, 20_000), export(-500, 500)))
    with pytest.raises(InputError, match=r"No file covers.*0\.csv stops at 20,000 rows"):
        study_of(export(0, 20_000), export(-500, 499), continuous=True)
    with pytest.raises(InputError, match=r"exactly 20,000 rows.*not in order of time"):
        study_of(export(0, 20_000).sample(frac=1, random_state=1))


def test_exports_that_differ_beyond_revisions_are_refused(study_of):
    newer = EVENTS[EVENTS.index % 3 > 0].assign(updated=EVENTS["updated"].max())
    with pytest.raises(InputError, match=r"files disagree.*0\.csv, line \d+.*one export"):
        study_of(EVENTS, newer)


def test_another_agency_s_listing_of_the_same_events_counts_once(study_of):
    other = EVENTS.assign(id="x" + EVENTS["id"], time=EVENTS["time"] + pd.Timedelta(seconds=1.5))
    assert len(study_of(other, EVENTS).events) == 139


@pytest.mark.parametrize(
    ("column", "value", "study", "words"),
    [
        ("type", "jordskjelv", {}, "an unfamiliar type, such as 'jordskjelv'"),
        ("latitude", np.nan, {}, "no position"),
        ("depth_km", np.nan, {"max_depth": 100}, "no depth"),
    ],
)
def test_rows_that_cannot_be_judged_are_not_dropped_in_silence(
    study_of, bundled, column, value, study, words
):
    def with_unknown(count):
        unknown = EVENTS["id"].isin(bundled.events["id"][:count]) if count < 139 else EVENTS.index % 5 > 0
        return study_of(EVENTS.assign(**{column: EVENTS[column].mask(unknown, value)}), **study)

    sample = with_unknown(3)
    assert (len(sample.events), codes(sample)) == (136, ["rows_left_out"])
    assert f"3 have {words}: 0.csv, line" in sample.adjustments[0].text
    with pytest.raises(InputError, match=words):
        with_unknown(139)
