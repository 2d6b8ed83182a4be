import json

import pytest

import quakerate as qr


def test_the_report_of_filtered_rows_keeps_the_window_and_names_the_filter(bundled, tmp_path):
    events = bundled.catalog.events
    deep = qr.subset(bundled, events[events.depth_km > 10].sample(frac=1, random_state=1), label="<deep>")
    page = qr.write_report(deep, tmp_path).read_text("utf-8")
    results, count = json.loads((tmp_path / "results.json").read_bytes()), sum(bundled.events.depth_km > 10)
    assert results["estimates"]["window_rate"] == count / 366
    assert "subset" in [notice["code"] for notice in results["notices"]]
    assert results["data"]["rows_read"] == len(events)
    assert "in California (&lt;deep&gt;)" in page and "<deep>" not in page and "filtered in Python" in page
    assert len((tmp_path / "events.csv").read_text("utf-8").splitlines()) == count + 1
    assert (deep.null_rate, deep.prior_origin) == (None, "jeffreys")
    assert len(deep.surroundings) > count and deep.catalog.coverage == bundled.catalog.coverage


def test_rows_of_the_sample_cover_no_smaller_events_and_no_surroundings(bundled):
    shallow = qr.subset(bundled, bundled.events.query("depth_km < 10")[["time", "mag"]], label="shallow")
    assert shallow.catalog.coverage.magnitude_floor == 3.5
    assert [notice.code for notice in shallow.warnings] == ["subset", "no_surroundings"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (lambda e: e[e.time > "2020-02-15"], "from 2020-01-0. to 2020-02"),
        (lambda e: e[e.time.dt.month != 6], "from 2020-0[56]"),
        (lambda e: e[(e.time < "2020-07-01") & (e.depth_km < 10)], "count as quiet"),
        (lambda e: e[e.mag >= 4], "min_magnitude=4"),
        (lambda e: e[e.mag < 5], "above magnitude"),
        (lambda e: e.assign(mag=e.mag + 0.001), "changed"),
        (lambda e: e.iloc[[*range(len(e)), 0]], "1 of the 925 rows"),
        (lambda e: e[e.depth_km > 900], "keeps 0"),
        (lambda e: e.mag, "DataFrame"),
    ],
)
def test_a_filter_that_would_make_a_figure_wrong_is_refused(bundled, rows, cause):
    with pytest.raises(qr.InputError, match=cause):
        qr.subset(bundled, rows(bundled.catalog.events), label="some")


@pytest.mark.parametrize(
    ("study", "query"),
    [
        ({"start": "2020-07-01"}, "time.dt.month >= 7"),
        ({"continuous": True}, "time.dt.month >= 7"),
        ({"min_magnitude": 4}, "mag >= 4"),
    ],
)
def test_each_way_out_works(study, query):
    whole = qr.select(qr.sample_catalog(), qr.Study(**study))
    part = qr.subset(whole, whole.catalog.events.query(query), label="some")
    assert part.events["id"].tolist() == whole.events.query(query)["id"].tolist()


def test_the_output_folder_is_guarded(findings, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(qr.InputError, match="not as quakerate writes it"):
        qr.write_report(findings, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
