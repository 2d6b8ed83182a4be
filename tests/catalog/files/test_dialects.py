"""One small catalog, saved in the ways that people save it."""

import csv
import gzip
import io
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from quakerate.catalog.files.reading import catalog_from_frame, read_catalog
from quakerate.catalog.model import COLUMNS
from quakerate.errors import InputError
from quakerate.report.export import events_csv

CLEAN = """\
time,latitude,longitude,depth,mag,magType,id,place,type
2019-07-04T17:33:49.000Z,35.705,-117.504,10.5,6.4,mw,ci1,"Searles Valley, CA",earthquake
2019-07-16T03:19:53.040Z,-33.4,-70.6,8,4.25,ml,us2,"Ñuñoa, Chile",earthquake
2020-01-02T00:00:07.500Z,34.1,-118.2,-0.4,2,ml,ci3,"Lorene's Pit, CA",quarry blast
"""
HEADER, *LINES = CLEAN.splitlines(keepends=True)
ROWS = list(csv.reader(io.StringIO(CLEAN)))
FRAME = pd.read_csv(io.StringIO(CLEAN), parse_dates=["time"])


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


NAIVE = FRAME.assign(time=FRAME["time"].dt.tz_localize(None))
TYPED_ROWS = [ROWS[0], *NAIVE.astype(object).to_numpy().tolist()]
WORDED = "Origin Time (UTC),Lat (°N),Long,Depth/km,Magnitude (Mw),Magnitude Type,Event ID,Region,Event Type"
VARIANTS = {
    "gzip": gzip.compress(CLEAN.encode()),
    "two gzip members": gzip.compress(CLEAN[:150].encode()) + gzip.compress(CLEAN[150:].encode()),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": saved(ROWS, delimiter="\t").encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "pipes": saved(ROWS, delimiter="|"),
    "all quoted": saved(ROWS, quoting=csv.QUOTE_ALL),
    "decimal commas": FRAME.to_csv(sep=";", decimal=",", index=False),
    "quoted decimal commas": FRAME.to_csv(decimal=",", index=False),
    "pandas with its index": FRAME.to_csv(),
    "space after separator": "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "upper-case headings": HEADER.upper() + "".join(LINES),
    "worded headings": saved([WORDED.split(","), *ROWS[1:]], delimiter="\t"),
    "title rows": "Events by time and magnitude\nExported,2024-01-01\nShows: date, time, mag\n\n" + CLEAN,
    "separator line": "sep=;\n" + saved(ROWS, delimiter=";"),
    "empty rows": HEADER + "\n" + LINES[0] + "  \n,,,,,,,,\n" + "".join(LINES[1:]) + ",,,,,,,,\n\n",
    "comments": "# from the network\n#" + CLEAN + "### 3 rows\n",
    "files joined": HEADER + LINES[0] + HEADER + "".join(LINES[1:]),
    "trailing separators": HEADER + "".join(line.replace("\n", ",\n") for line in LINES),
    "rows reversed": HEADER + "".join(reversed(LINES)),
    "columns reversed": saved(row[::-1] for row in ROWS),
    "type spellings": CLEAN.replace("earthquake", "EQ", 1).replace("earthquake", "").replace("y b", "y_b"),
    "type codes": CLEAN.replace("earthquake", "le").replace("quarry blast", "qb"),
    "typographic minus": CLEAN.replace(",-", ",−"),
    "hemispheres": CLEAN.replace("-117.504", "117.504 W").replace("-33.4", "33.4°S").replace("34.1", "34.1N"),
    "longitudes to 360": CLEAN.replace("-117.504", "242.496"),
    "date and time apart": CLEAN.replace("time", "date,time").replace("T0", ",0").replace("T1", ",1"),
    "xlsx": workbook(events=TYPED_ROWS),
    "xlsx of text, on a later sheet": workbook(about=[["Notes"]], events=[["Title"], [], *ROWS]),
    "xlsx with date and time apart": workbook(
        events=[["date", *ROWS[0]], *([row[0].date(), row[0].time(), *row[1:]] for row in TYPED_ROWS[1:])]
    ),
    "xlsx on two sheets": workbook(early=TYPED_ROWS[:3], late=[TYPED_ROWS[0], TYPED_ROWS[3]]),
}


def test_the_clean_file_gives_what_it_says(read):
    events = read(CLEAN).events
    assert events.dtypes.astype(str).to_dict() == COLUMNS | {"disputed": "bool"}
    assert events.drop(columns="updated").iloc[1].to_dict() == {
        "time": datetime(2019, 7, 16, 3, 19, 53, 40_000, UTC),
        "mag": 4.25,
        "latitude": -33.4,
        "longitude": -70.6,
        "depth_km": 8,
        "id": "us2",
        "net": "",
        "place": "Ñuñoa, Chile",
        "mag_type": "ml",
        "type": "earthquake",
        "status": "",
        "disputed": False,
    }
    assert events["type"].tolist() == ["earthquake", "earthquake", "quarry blast"]


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_gives_the_same_catalog(read, name):
    clean, variant = read(CLEAN), read(VARIANTS[name])
    pd.testing.assert_frame_equal(variant.events, clean.events, check_exact=True)
    assert (variant.sha256, variant.coverage, variant.warnings) == (clean.sha256, clean.coverage, ())


@pytest.mark.parametrize(
    "change", [("4.25", "4.26"), ("53.040", "53.041"), ("Chile", "Peru"), ("us2", "us9")]
)
def test_the_checksum_follows_the_values(read, change):
    assert read(CLEAN.replace(*change)).sha256 != read(CLEAN).sha256


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        NAIVE,
        FRAME.set_index("time"),
        FRAME.set_index("time").rename_axis(None),
        FRAME.assign(time=FRAME["time"].dt.tz_convert("Asia/Tokyo").dt.as_unit("ns")),
        FRAME.astype({"mag": "float32", "type": "category", "depth": "Float64"}),
        FRAME.astype(object),
        FRAME.astype(str),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_a_frame_gives_the_same_catalog(read, frame):
    before = frame.copy()
    assert catalog_from_frame(frame).sha256 == read(CLEAN).sha256
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_keeps_single_precision_magnitudes_on_their_threshold():
    frame = pd.DataFrame({"time": ["2020-01-01T00:00:01Z"], "mag": np.float32([3.6])})
    assert catalog_from_frame(frame).events["mag"].tolist() == [3.6]


def test_a_frame_names_the_label_of_a_bad_row():
    with pytest.raises(InputError, match="the DataFrame, row b: 'big' under 'mag' is not a number"):
        catalog_from_frame(FRAME.assign(mag=[1, "big", 2]).set_axis(list("abc")))


def test_two_columns_are_enough(read):
    catalog = read("time mag\n2020-01-01 10:00:01 3.5\n2020-01-02 11:00:02 NaN\n")
    assert catalog.events["time"].dt.second.tolist() == [1, 2]
    np.testing.assert_array_equal(catalog.events["mag"], [3.5, np.nan])
    assert catalog.coverage.box is None


def test_a_listing_aligned_under_a_rule(read):
    events = read(
        "Date       Time             Lat       Lon  Depth   Mag Magt  SRC   Event ID\n"
        "---------------------------------------------------------------------------\n"
        "1989/10/18 00:04:15.19  37.0362 -121.8798  17.21  6.90   Mw NCSN     216859\n"
    ).events
    assert events[["mag", "longitude", "id", "mag_type"]].iloc[0].tolist() == [6.9, -121.8798, "216859", "Mw"]
    assert events["time"][0] == datetime(1989, 10, 18, 0, 4, 15, 190_000, UTC)


def test_the_old_usgs_feed(read):
    events = read(
        "Src,Eqid,Version,Datetime,Lat,Lon,Magnitude,Depth,NST,Region\n"
        'ci,14607652,1,"Sunday, April  4, 2010 22:40:42 UTC",32.259,-115.287,7.2,10.0,20,"Baja California"\n'
    ).events
    assert events["time"][0] == datetime(2010, 4, 4, 22, 40, 42, tzinfo=UTC)
    assert events[["net", "id", "mag", "place"]].iloc[0].tolist() == [
        "ci",
        "14607652",
        7.2,
        "Baja California",
    ]


def test_a_type_column_of_magnitude_scales_does_not_hide_the_earthquakes(read):
    events = read("time,mag,type\n2020-01-01,3,ML\n2020-01-02,5,Mww\n").events
    assert events[["type", "mag_type"]].to_numpy().tolist() == [["earthquake", "ML"], ["earthquake", "Mww"]]


def test_placeholders_are_no_magnitudes(read):
    catalog = read("time,mag,magType\n2020-01-01,-9.99,ml\n2020-01-02,0.00,Unk\n2020-01-03,0.00,ml\n")
    np.testing.assert_array_equal(catalog.events["mag"], [np.nan, np.nan, 0])
    assert any("magnitude of 2 of the rows" in note for note in catalog.notes)


def test_a_workbook_s_error_cells_are_noted(read):
    catalog = read(workbook(events=[["time", "mag"], ["2020-01-01", 3], ["2020-01-02", "#DIV/0!"]]))
    assert catalog.events["mag"].isna().tolist() == [False, True]
    assert any("the first at B3" in note for note in catalog.notes)


def test_our_own_events_read_back(bundled, tmp_path):
    path = tmp_path / "events.csv"
    path.write_bytes(events_csv(bundled))
    events = read_catalog(path).events
    np.testing.assert_allclose(events["time"].diff()[1:] / pd.Timedelta(days=1), bundled.gaps, atol=1e-12)
    for name in ("time", "mag", "id", "place", "latitude", "longitude", "depth_km"):
        assert events[name].tolist() == bundled.events[name].tolist()


def test_text_is_kept_as_text_without_the_guard_against_formulas(read):
    places = ["'=1+1", "'Akaka Falls", "<b>{{ 7 * 7 }}</b>", 'two\nlines, "quoted"']
    rows = [["time", "mag", "place"], *([f"2020-01-0{day}", 3, place] for day, place in enumerate(places, 1))]
    assert read(saved(rows)).events["place"].tolist() == ["=1+1", *places[1:]]


def test_a_table_copied_from_an_encyclopedia(read):
    rows = ["1994-01-17\t6.7 Mw\t34.2\t-118.5\t", "2014-08-24\tM6.0\t38.2\t-122.3\tnot reported"]
    events = read("\n".join(["Date\tRichter magnitude\tLat_DD\tLon_DD\tType", *rows])).events
    assert events[["mag", "longitude", "type"]].to_numpy().tolist() == [
        [6.7, -118.5, "earthquake"],
        [6.0, -122.3, "earthquake"],
    ]


def test_a_time_zone_column_is_not_ignored(tmp_path):
    path = tmp_path / "zoned.csv"
    rows = "time,Time zone,mag\n2020-01-01 10:00,UTC,4\n2020-01-02 10:00,{},4\n"
    path.write_text(rows.format("+00:00"))
    assert read_catalog(path).events["time"].dt.hour.tolist() == [10, 10]
    path.write_text(rows.format("PST"))
    with pytest.raises(InputError, match=r"line 3.*PST.*is not UTC"):
        read_catalog(path)
