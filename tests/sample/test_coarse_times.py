"""Times cut to the minute, hour or day: their order, their spreading, and the window around them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from quakerate.catalog.bundled import sample_catalog
from quakerate.catalog.files.reading import catalog_from_frame, read_catalog
from quakerate.catalog.model import Period
from quakerate.errors import InputError
from quakerate.sample.selection import select
from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.study import Study
from support.samples import START, make_sample, poisson_days

DAY = pd.Timedelta(days=1)
EXACT = sample_catalog().events[["time", "mag", "latitude", "longitude", "depth_km", "id"]]


def dated(events):
    return events.assign(time=events["time"].dt.floor("D"))


def sample_of(frame, **study):
    return select(catalog_from_frame(frame), Study(**study))


def utc(text):
    return pd.Timestamp(text, tz="UTC")


DATED = dated(EXACT)
# Halfway through the busiest day.
SEAM = int(np.median(DATED.index[DATED["time"] == DATED["time"].mode()[0]]))


@pytest.fixture
def read(tmp_path):
    def write_and_read(*frames):
        for number, frame in enumerate(frames):
            frame.to_csv(tmp_path / f"{number}.csv", index=False)
        return read_catalog(tmp_path)

    return write_and_read


@pytest.mark.parametrize(
    "files",
    [
        [DATED],
        [DATED[::-1]],
        [DATED[SEAM:][::-1], DATED[:SEAM]],
        [DATED[SEAM - 9 :], DATED[: SEAM + 9][::-1]],
        [DATED[DATED["mag"] >= 4.5], DATED],
        [DATED.sample(frac=1, random_state=1), DATED],
        [pd.concat([part[::-1] for _, part in DATED.groupby(DATED["time"].dt.month)])],
    ],
    ids=["oldest first", "newest first", "seam", "overlap", "subset", "shuffled copy", "joined exports"],
)
@pytest.mark.parametrize("dropped", [[], ["id"]])
def test_the_order_of_the_files_is_kept(read, files, dropped):
    catalog = read(*(file.drop(columns=dropped) for file in files))
    assert catalog.events["latitude"].tolist() == EXACT["latitude"].tolist()
    assert not catalog.events["disputed"].any()
    sample = select(catalog, Study())
    assert sample.order_known
    assert np.array_equal(sample.days, sample_of(DATED).days)
    assert np.array_equal(sample.magnitudes, sample_of(EXACT).magnitudes)


def test_serial_numbers_are_no_sign_of_a_sort():
    assert sample_of(DATED.assign(id=DATED.index)).order_known


@pytest.mark.parametrize(
    "files",
    [
        [DATED.sort_values("mag")],
        [DATED.sort_values(["time", "mag"])],
        [DATED.sort_values(["time", "mag"], ascending=[True, False])],
        [DATED.sort_values(["time", "latitude"], ascending=False)],
        [DATED.sort_values(["time", "id"])],
        [DATED.iloc[np.argsort(DATED.index % 7, kind="stable")]],
    ],
    ids=["magnitude", "smallest first", "largest first", "latitude", "id", "a column that is not read"],
)
def test_without_an_order_ties_are_random_whatever_the_rows_order(read, files):
    sample, shuffled = select(read(*files), Study()), sample_of(DATED.sample(frac=1, random_state=1))
    assert not sample.order_known
    assert sample.catalog.sha256 == shuffled.catalog.sha256
    assert sample.surroundings.equals(shuffled.surroundings)
    steps = np.diff(sample.magnitudes)[sample.gaps == 0]
    assert 0.3 < np.mean(steps > 0) < 0.7
    assert not np.array_equal(sample.magnitudes, select(sample.catalog, Study(seed=1)).magnitudes)


def test_files_of_different_magnitudes_do_not_tell_how_they_interleave(read):
    large = DATED["mag"] >= 4
    assert not select(read(DATED[large], DATED[~large]), Study()).order_known


def test_small_files_show_their_sort_together(read):
    rows = pd.DataFrame({"time": START + DAY * (np.arange(24) // 2), "mag": [4, 5] * 12})
    assert not select(read(rows[:8], rows[8:16], rows[16:]), Study()).order_known


def test_the_reference_study_cut_to_dates_keeps_its_alpha(california):
    rows = dated(california.events).drop(columns=["id", "disputed"])[::-1]
    sample = sample_of(rows, start="2000-01-01", end="2025-02-16")
    assert (len(sample.events), sample.order_known) == (2341, True)
    fit = fit_etas(*sample.triggers, min_magnitude=3.5, end=sample.window_days)
    assert fit.model.alpha == pytest.approx(2.01, abs=0.05)


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.sampled_from([3.0, 4.0]), st.sampled_from([5, 10.5])), max_size=40
    ),
    st.sampled_from(["1D", "1h", "1min"]),
    st.sampled_from([0, 480, -330]),
    st.tuples(st.floats(0, 4), st.floats(6, 10)),
    st.booleans(),
)
def test_spread_times_rise_within_their_spans_and_agree_in_every_table(rows, unit, zone, edges, in_order):
    span, origin = pd.Timedelta(unit), START + pd.Timedelta(minutes=zone)
    rows = [*rows, *((step, 4.0, 5) for step in (0, 1, 2, 4, 5, 9))]
    frame = pd.DataFrame(rows, columns=["step", "mag", "lon"]).assign(
        lat=5, id=lambda f: "e" + f.index.astype(str)
    )
    frame["time"] = origin + span * frame["step"]
    start, end = ((origin + span * edge).round("s") for edge in edges)
    sample = sample_of(
        frame.sort_values("step") if in_order else frame, bbox="0,0,10,10", start=start, end=end
    )

    assert sample.window == Period(origin + (start - origin).ceil(unit), origin + (end - origin).floor(unit))
    tables = (sample.events, sample.surroundings, sample.all_magnitudes)
    for table in tables:
        recorded = (table["time"] - sample.window.start) / DAY
        assert table["time"].is_monotonic_increasing
        assert np.all(np.diff(table["days"]) > 0)
        assert (table["days"] - recorded).between(0, span / DAY, inclusive="left").all()
        assert np.array_equal(table["days"] < 0, recorded < 0)
        assert table["days"].max() < sample.window_days
    assert pd.concat(tables).groupby("id")["days"].nunique().max() == 1


def test_a_poisson_process_is_restored():
    days = poisson_days(np.random.default_rng(1), rate=5, window_days=400)
    sample = make_sample(days, window_days=400, cut_days=1)
    assert stats.kstest(np.diff(sample.days), "expon", args=(0, 1 / 5)).pvalue > 0.01
    assert set(sample.gaps) <= {0, 1, 2, 3}


@pytest.mark.parametrize("rows", [DATED, DATED.sort_values("mag")], ids=["in order", "in no order"])
def test_rows_beyond_the_study_move_no_event(rows):
    study = {"bbox": "-119,37,-117,39", "min_magnitude": 4, "start": "2020-03-01", "end": "2020-11-01"}
    near = rows[(rows["mag"] >= 3.5) & (rows["latitude"] > 35) & (rows["time"] < utc("2020-12-01"))]
    wide = pd.concat([rows.assign(time=rows["time"] - 4000 * DAY, id=""), rows])
    columns = ["id", "days"]
    assert (
        sample_of(near, **study).surroundings[columns].equals(sample_of(wide, **study).surroundings[columns])
    )


def test_an_exact_file_beside_a_dated_one_stays_exact(read):
    early = EXACT["time"] < utc("2020-07-01")
    sample = select(read(DATED[early], EXACT[~early]), Study(end="2020-12-01T06:00"))
    moved = sample.days != (sample.events["time"] - sample.window.start) / DAY
    assert np.array_equal(moved, sample.events["time"] < utc("2020-07-01"))
    assert sample.window.end == utc("2020-12-01T06:00")


@pytest.mark.parametrize("unit", ["D", "h", "min"])
def test_the_window_holds_the_whole_last_span(unit):
    cut = EXACT["time"][:SEAM].dt.floor(unit)
    sample = sample_of(EXACT[:SEAM].assign(time=cut))
    assert sample.window == Period(cut.min(), cut.max() + pd.Timedelta(1, unit))
    assert "window_cut" not in [notice.code for notice in sample.adjustments]


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "America/Los_Angeles", "Europe/London"])
def test_dates_of_another_time_zone_are_that_zones_days(zone):
    local = EXACT["time"].dt.tz_convert(zone).dt.floor("D")
    sample = sample_of(EXACT.assign(time=local), start="2019-01-01", end="2022-01-01")
    assert sample.catalog.time_resolution_days == 1
    assert sample.window == Period(local.min(), local.max() + DAY)


def test_an_edge_inside_a_day_leaves_that_day_out():
    sample = sample_of(DATED, start="2020-03-01T18:00", end="2020-06-24T00:01", region="all")
    assert sample.window == Period(utc("2020-03-02"), utc("2020-06-24"))
    assert [notice.code for notice in sample.adjustments] == ["window_cut", "window_cut"]
    assert "ends at 2020-06-24 00:00 UTC" in sample.adjustments[1].text
    with pytest.raises(InputError, match="too coarse for so short a window"):
        sample_of(DATED, start="2020-06-24T01:00", end="2020-06-24T23:00")
