"""Several files: which rows are one event, what the files cover, and what a folder means."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.catalog.files.reading import catalog_from_frame, read_catalog
from quakerate.catalog.model import Period
from quakerate.catalog.places.geometry import Box
from quakerate.errors import InputError

START = pd.Timestamp("2020-01-01 00:00:07", tz="UTC")
TICK = pd.Timedelta(microseconds=1)


def at(day):
    return START + pd.Timedelta(days=day)


def listing(days, **columns):
    return pd.DataFrame({"time": [at(day) for day in days], "mag": 3.0} | columns).to_csv(index=False)


def test_the_newest_update_wins_and_then_the_later_file(read):
    first = listing([0, 1, 2], id=list("abc"), mag=4, updated=[at(9), at(8), at(8)])
    second = listing([0, 1, 2], id=list("abc"), mag=5, updated=[at(8), at(8), None])
    catalog = read(first, second)
    assert catalog.events["mag"].tolist() == [4, 5, 4]
    assert catalog.removed == {"repeats of another row": 3}
    assert read(second, first).events["mag"].tolist() == [4, 4, 4]


def test_two_ids_are_two_events_in_order_of_id(read):
    assert read(listing([0, 0], id=["z", "m"]), listing([0], id=["a"])).events["id"].tolist() == list("amz")


def test_rows_without_ids_merge_across_files_but_never_within_one(read):
    assert len(read(listing([0, 0, 1])).events) == 3
    assert len(read(listing([0, 0, 1]), listing([0, 1, 1, 2])).events) == 5
    assert len(read(listing([0], id="NA"), listing([1], id="NA")).events) == 2


@pytest.mark.parametrize("difference", [{"mag": 3.1}, {"latitude": 35.1}, {"longitude": -117.1}])
def test_rows_without_ids_must_be_equal_to_merge(read, difference):
    place = {"latitude": 35, "longitude": -117}
    assert len(read(listing([0], **place), listing([0], **place | difference)).events) == 2


def test_a_row_without_an_id_joins_an_equal_row_that_has_one(read):
    assert read(listing([0], id="a"), listing([0])).events["id"].tolist() == ["a"]


def test_ids_that_pandas_made_floats_still_match(read):
    assert read(listing([0], id=7), listing([0, 1], id=[7, None])).events["id"].tolist() == ["7", ""]


def test_row_numbers_are_not_taken_for_ids(read):
    with pytest.raises(InputError, match="may be row numbers"):
        read(listing([0, 1], id=[1, 2]), listing([2, 3], id=[1, 2]))
    with pytest.raises(InputError, match=r"a.csv, line 2 and b.csv, line 3 share the id 'x'.*--column id=\."):
        read(listing([0], id="x"), listing([4, 5], id=["y", "x"]))
    assert len(read(listing([0, 5], id="a"), columns={"id": ""}).events) == 2


def test_a_deletion_wins_and_covers_nothing(read):
    live = listing([0, 1, 2], id=list("abc"), updated=at(3))
    deleted = "time,mag,id,status,updated\n,,a,Deleted,2021-01-01\n2019-01-01,-5,x,deleted,2021-01-01\n"
    catalog = read(live, deleted)
    assert catalog.events["id"].tolist() == ["x", "b", "c"]
    assert catalog.removed == {"repeats of another row": 1, "deleted records without a time": 1}
    assert catalog.coverage.period.start == at(0)


@given(st.data(), st.lists(st.tuples(st.integers(0, 2), st.sampled_from([3.0, 4.0])), min_size=1, max_size=8))
def test_row_order_never_shows(data, rows):
    def catalog(rows):
        return catalog_from_frame(
            pd.DataFrame([(at(day), mag) for day, mag in rows], columns=["time", "mag"])
        )

    shuffled = catalog(data.draw(st.permutations(rows)))
    assert len(shuffled.events) == len(rows)
    assert shuffled.sha256 == catalog(rows).sha256


def test_files_cover_their_span_and_box(read):
    coverage = read(listing([3, 0], latitude=[-20, -15], longitude=[178, -179])).coverage
    assert coverage.period == Period(at(0), at(3) + TICK)
    assert coverage.box == Box(178, -20, 181, -15)


def test_the_floor_is_the_highest_first_percentile(read):
    strays = listing(range(300), mag=[0.5, 1.0, *np.linspace(2.58, 6, 298)])
    assert read(strays).coverage.magnitude_floor == 2.5
    assert read(strays, listing(range(100), mag=4.1)).coverage.magnitude_floor == 4.1
    assert read(strays, listing(range(99), mag=4.1)).coverage.magnitude_floor == 2.5
    assert read(listing(range(99))).coverage.magnitude_floor is None


def test_a_break_is_over_three_times_the_longest_gap(read):
    early = listing([0, 2, 3])
    assert read(early, listing([9, 10])).breaks == ()
    assert read(listing([9.5, 10]), early).breaks == (Period(at(3) + TICK, at(9.5)),)
    assert read(listing(range(30)), early, listing([20, 21]), listing([30, 31])).breaks == ()


def test_the_newer_file_withdraws_only_events_that_it_covers(read):
    ids = ["earlier", "first", "missed", "smaller", "outside", "next", "last"]
    places = {"latitude": [35, 30, 35, 35, 50, 35, 40], "longitude": [-115, -120, *[-115] * 4, -110]}
    wide = listing(range(7), id=ids, mag=[3, 3, 3, 2, 3, 3, 3], **places)
    narrow = listing(
        [1, 5, 6], id=["first", "next", "last"], latitude=[30, 35, 40], longitude=[-120, -115, -110]
    )
    assert set(ids) - set(read(wide, narrow).events["id"]) == {"missed"}
    assert len(read(narrow, wide).events) == 7


def test_an_event_under_a_new_id_counts_once(read):
    old = listing([0, 1, 2], id=["a", "b", "c"], updated=at(3))
    new = listing([0, 1.00002, 2], id=["x", "y", "z"], mag=3.2, updated=at(9))
    for catalog in (read(old, new), read(new, old)):
        assert catalog.events["id"].tolist() == ["x", "y", "z"]
        assert catalog.removed == {"rows that a newer file has replaced or withdrawn": 3}
        assert [notice.code for notice in catalog.warnings] == ["files_disagree"]


def test_files_with_nothing_in_common_are_parts_of_one_catalog(read):
    catalog = read(listing([0, 2, 4], id=list("abc")), listing([1, 3, 5], id=list("def")))
    assert (len(catalog.events), catalog.events["disputed"].any(), catalog.warnings) == (6, False, ())


def folder(path, files):
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def test_a_folder_s_other_files_are_passed_over(tmp_path):
    (tmp_path / "old").mkdir()
    others = ["README", "notes.md", "index.html", "results.json", "events.csv", ".hidden.csv", "old/x.csv"]
    catalog = read_catalog(folder(tmp_path, dict.fromkeys(others, listing([9])) | {"2020": listing([0, 1])}))
    assert [(origin.name, origin.rows) for origin in catalog.origins] == [("2020", 2)]
    assert catalog.warnings == ()
    assert catalog.notes[-1] == "Not read from the folder: README, index.html, notes.md and 3 others."


def test_a_report_s_folder_means_its_events(tmp_path):
    folder(tmp_path, {"index.html": "<html>", "results.json": "{}", "events.csv": listing([0, 1])})
    assert len(read_catalog(tmp_path).events) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [("2021.csv", "Error 400: Bad Request"), ("b.csv", ""), ("query.xml", "<html>"), ("2021.txt", "Timeout")],
)
def test_a_failed_download_in_a_folder_is_refused(tmp_path, name, text):
    with pytest.raises(InputError, match=f"^{name} .*If its download failed, repeat it.*move it out"):
        read_catalog(folder(tmp_path, {"2020.csv": listing([0, 1]), name: text}))


def test_notes_beside_the_catalogs_are_no_failed_download(tmp_path):
    catalog = read_catalog(folder(tmp_path, {"2020.csv": listing([0, 1]), "notes.txt": "From the library"}))
    assert catalog.notes[-1] == "Not read from the folder: notes.txt."


def test_a_faulty_catalog_in_a_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"2021\.csv, line 2"):
        read_catalog(folder(tmp_path, {"2020.csv": listing([0]), "2021.csv": listing([1], mag="big")}))


def test_a_folder_without_catalogs(tmp_path):
    with pytest.raises(InputError, match="no catalog file directly in"):
        read_catalog(folder(tmp_path, {"README.md": "Nothing yet"}))
