"""Files as agencies, historians and other programs write them. Those in faults/ are invented."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from quakerate import InputError, Study, catalog_from_frame, find_catalog, read_catalog, select
from quakerate.options import command_line, load_study

FAULTS = Path(__file__).parent / "faults"
ISC = (FAULTS / "isc-catalogue.csv").read_text()
ZMAP = (FAULTS / "zmap.txt").read_text()
SSN = {"date": "Fecha UTC", "time": "Hora UTC", "mag": "Magnitud"}


def selected(name, **study):
    return select(read_catalog(FAULTS / name), Study(**study))


def times(catalog):
    return catalog.events["time"].tolist()


def utc(*texts):
    return [pd.Timestamp(text, tz="UTC") for text in texts]


@pytest.mark.parametrize(
    ("name", "time", "mag", "longitude", "depth"),
    [
        ("depth-in-metres.csv", "2021-04-11 14:15:16.7", 3.9, 8.1, 9.4),
        ("blank-seconds.csv", "1971-02-03 04:05:06.7", 6.6, 20.1, np.nan),
        ("seconds-overflow.csv", "2015-03-14 15:17:12", 4.1, np.nan, np.nan),
        ("hhmmss-clock.csv", "1922-03-14 15:16:17", 6.1, -120.4, np.nan),
        ("induced-type.csv", "2015-03-14 15:16:17", 3.5, 6.8, np.nan),
        ("isc-catalogue.csv", "2011-03-14 15:16:17.8", 4.2, 97.4, 25),
        ("zmap.txt", "2015-03-14 15:16:17.8", 4.1, 10.302, 9.5),
        ("scedc-search.txt", "2015-03-14 15:16:17.8", 4.1, -116.4, 9.5),
        ("scedc-fdsn.txt", "2015-03-14 15:16:17.8", 4.1, -116.4, 9.5),
        ("horus-headings.txt", "2015-03-14 15:16:17.8", 4.1, 13.4, 9),
    ],
)
def test_three_events_and_the_second_one_s_values(name, time, mag, longitude, depth):
    events = selected(name, region="all").events
    assert (len(events), events["time"][1]) == (3, *utc(time))
    np.testing.assert_array_equal(
        events.loc[1, ["mag", "longitude", "depth_km"]].tolist(), [mag, longitude, depth]
    )


@pytest.mark.parametrize(
    "text",
    [
        ISC,
        f"<html><body>\n<h1>Bulletin</h1><pre>{ISC}</pre>\n<p>Agencies, with thanks</p></body></html>",
        ISC.replace(",MAG ", ",MAG ,AUTHOR   ,TYPE  ,MAG "),
        ISC.replace("EVENTID,", "EVENTID,TYPE,").replace(",AAA      ,2011", ",ke,AAA      ,2011"),
    ],
    ids=["plain", "in a page", "more headings", "with event types"],
)
def test_the_isc_s_first_magnitude_is_used(read, text):
    events = read(text).events
    assert events["mag"].tolist() == [4.6, 4.2, 5.1]
    assert (set(events["mag_type"]), set(events["type"])) == ({"mb"}, {"earthquake"})


def test_a_second_listing_after_the_end_of_one_is_read(read):
    assert len(read(ISC + ISC.replace("2011", "2012").replace("900000", "800000")).events) == 6


def test_zmap_as_matlab_or_a_spreadsheet_saves_it(read):
    scientific = "".join(" ".join(f"{float(n):.7e}" for n in row.split()) + "\n" for row in ZMAP.splitlines())
    assert read(scientific).sha256 == read(ZMAP.replace("\t", ",")).sha256 == read(ZMAP).sha256
    assert len(read("Italy, 2015\n" + ZMAP.replace("10.101", "#DIV/0!").replace("\t", ";")).events) == 3


@pytest.mark.parametrize("form", ["{} (NAD27)", "Epicentral {}", "{}_WGS84_deg", "{} [decimal degrees]"])
def test_words_around_a_coordinate_s_name(read, form):
    header = f"time,mag,{form.format('Latitude')},{form.format('Lon')},Latitude error"
    events = read(f"{header}\n2020-01-01,4,31,103.5-,2\n").events
    assert events.loc[0, ["latitude", "longitude"]].tolist() == [31, -103.5]


def test_zmap_with_decimal_years_and_errors(read):
    decimal = ZMAP.replace("\t2015\t", "\t2015.1987\t").replace("\n", "\tNaN\tNaN\t0.1\n")
    assert read(decimal).sha256 == read(ZMAP).sha256
    assert (
        times(read(decimal + "10 44 2016.0000 12 31 4 5 23 59 1 1 1 1\n"))[-1]
        == utc("2015-12-31 23:59:01")[0]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Year,Mo,Da,Ho,Mi,Se,Mw\n1005,,,,,,5\n1117,1,3,15,,,6\n", ("1005-01-01", "1117-01-03 15:00")),
        ("year,month,day,hour,min,mag\n1700,0,0,-1,-1,5\n1750,6,0,99,99,6\n", ("1700-01-01", "1750-06-01")),
        (
            "year,month,day,hour,min,mag\n1700,3,4,24,0,5\n1750,6,1,21,60,6\n",
            ("1700-03-05", "1750-06-01 22:00"),
        ),
        ("date,time,mag\n1812-12-08,,7\n1857-01-09,16:24,7.9\n", ("1812-12-08", "1857-01-09 16:24")),
        (
            "date,time,mag\n1812-12-08,506,7\n1857-01-09,162400.5,7\n",
            ("1812-12-08 0:05:06", "1857-01-09 16:24:00.5"),
        ),
        (
            "time,mag\n1800,6\n1812-12,7\n1857-01-09T16,7.9\n",
            ("1800-01-01", "1812-12-01", "1857-01-09 16:00"),
        ),
        (
            "time,mag\n1800,6\n1801,7\n1802-03-04 05:06:??,7\n",
            ("1800-01-01", "1801-01-01", "1802-03-04 05:06"),
        ),
        ("time,mag\n1800-00-00 00:00:00,6\n1812-12-00,7\n", ("1800-01-01", "1812-12-01")),
    ],
)
def test_parts_of_the_time_may_be_missing(read, text, expected):
    catalog = read(text)
    assert times(catalog) == utc(*expected)
    assert any("line 2" in note or "two digits each" in note for note in catalog.notes)


def test_a_catalog_of_years_alone_has_no_gaps(read):
    with pytest.raises(InputError, match=r"line 2.*has no day"):
        read("year,month,day,mag\n" + "".join(f"{1900 + n},,,6\n" for n in range(30)))


@pytest.mark.parametrize(
    ("heading", "cells", "depths"),
    [
        ("depth", ("shallow", "7"), [np.nan, 7]),
        ("depth", ("-999", "9999"), [np.nan, np.nan]),
        ("depth", ("{12}", "7 km"), [np.nan, 7]),
        ("depth", ("500", "12000", "9000"), [0.5, 12, 9]),
        ("DepthM", ('"2,100.5"', "9 400"), [2.1005, 9.4]),
        ("Depth (m)", ("500", "700"), [0.5, 0.7]),
        ("updated", ("yesterday", "03/04/2020"), [np.nan, np.nan]),
        ("depth,depth", ("1,2", "3,4"), [1, 3]),
    ],
)
def test_an_optional_column_never_stops_a_run(read, heading, cells, depths):
    rows = "".join(f"2020-01-0{day}T01:02:03Z,4,{cell}\n" for day, cell in enumerate(cells, 1))
    np.testing.assert_array_equal(read(f"time,mag,{heading}\n{rows}").events["depth_km"], depths)


def test_seismostats_preferred_magnitude_wins_over_its_other_ones(read):
    assert read("time,magnitude_ML,magnitude\n2020-01-01,3,4\n").events["mag"].tolist() == [4]


def test_the_box_applies_to_coordinates_under_a_longer_heading():
    assert len(selected("wgs84-headings.csv", bbox="-105,30,-102,33").events) == 6


def test_a_region_is_refused_until_its_coordinates_are_named(read):
    text = (FAULTS / "wgs84-headings.csv").read_text().replace("Latitude", "Y").replace("Longitude", "X")
    study = Study(bbox="-105,30,-102,33")
    with pytest.raises(InputError, match=r"no coordinates.*'Y \(WGS84\)'.*--column latitude="):
        select(read(text), study)
    assert len(select(read(text, columns={"lat": "Y (WGS84)", "lon": "x wgs84"}), study).events) == 6


@pytest.mark.parametrize("threshold", [3.5, np.arange(3, 4, 0.1)[5]])
def test_a_rounding_error_drops_no_event(threshold):
    assert len(selected("edge-drift.csv", region="all", min_magnitude=threshold).events) == 4


def test_single_precision_written_out_stays_on_its_threshold(read):
    assert read(f"time,mag\n2020-01-01,{float(np.float32(3.6))}\n").events["mag"][0] == 3.6


@pytest.mark.parametrize("position", ["0.0,0.0", "-999,-999", "40.1,121.5", "-40.1,-121.5", "?,?"])
def test_one_stray_position_does_not_widen_the_area(read, position):
    control = selected("north-only-control.csv")
    text = (FAULTS / "north-only-null-island.csv").read_text().replace("Z,0.0,0.0,", f"Z,{position},")
    sample = select(read(text), Study())
    assert sample.area == control.area == "the part of California in these files"
    assert (sample.adjustments, sample.null_rate) == (control.adjustments, None)


def test_which_types_are_earthquakes():
    kinds = ["unknown", "volcano-tectonic", "outside of network interest", "Induced", "fluid injection", "uk"]
    others = ["ice quake", "not an earthquake", "not existing", "induced rock burst", "quarry blast", "km"]
    frame = pd.DataFrame({"time": np.arange(12) + 1e9, "mag": 4, "type": kinds + others})
    assert (catalog_from_frame(frame).events["type"] == "earthquake").tolist() == [True] * 6 + [False] * 6


def quakeml(*events):
    written = (
        f'<event publicID="smi:org.example/geofon/{name}"><origin><time><value>{time}</value></time>'
        f"<evaluationStatus>{status}</evaluationStatus></origin>"
        "<magnitude><mag><value>3.6</value></mag></magnitude></event>"
        for name, time, status in events
    )
    return f"<quakeml>{''.join(written)}</quakeml>"


def test_one_service_s_quakeml_and_text_count_once(read):
    text = "#EventID|Time|Magnitude|MagAuthor|EventLocationName\ngfz2024abmz|2024-01-01T07:10:09|3.6||Here\n"
    catalog = read(quakeml(("gfz2024abmz", "2024-01-01T07:10:09.6Z", "final")), text)
    assert (catalog.events["id"].tolist(), catalog.removed) == (
        ["gfz2024abmz"],
        {"repeats of another row": 1},
    )
    assert any("no event types in" in note and "blasts" in note for note in read(text).notes)


def test_a_rejected_origin_is_left_out(read):
    states = enumerate(["final", "rejected", "preliminary"], 1)
    catalog = read(quakeml(*((f"e{n}", f"2024-01-0{n}T07:10:0{n}Z", state) for n, state in states)))
    assert select(catalog, Study(region="all")).events["id"].tolist() == ["e1", "e3"]


def test_unknown_headings_are_listed_with_the_option():
    with pytest.raises(
        InputError, match=r"headings: 'Fecha', 'Hora', .*'Estatus'\..*--column mag="
    ) as refusal:
        read_catalog(FAULTS / "ssn-style.csv")
    assert "inventado" not in str(refusal.value)


def test_named_columns_are_read():
    events = read_catalog(FAULTS / "ssn-style.csv", columns=SSN | {"depth": "Profundidad"}).events
    assert events["time"][0] == utc("2015-02-03 04:05:06")[0]
    np.testing.assert_array_equal(
        events[["mag", "latitude", "depth_km"]].T, [[4.1, np.nan, 3.8], [16.1, 16.3, 16.5], [10, 12, 9]]
    )


def test_a_named_column_outranks_a_usual_one_in_any_format(read):
    row = {"time": "2020-01-01T00:00:01Z", "mag": 3, "size": 4}
    catalogs = [
        catalog_from_frame(pd.DataFrame([row]), columns={"mag": "size"}),
        read(pd.DataFrame([row]).to_csv(), columns={"mag": "size"}),
        read(json.dumps({"features": [{"properties": row}]}), columns={"mag": "size"}),
    ]
    assert [catalog.events["mag"][0] for catalog in catalogs] == [4, 4, 4]


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"mag": "Mww"}, "no file has the heading 'Mww'.*'mag'"), ({"size": "mag"}, "no field 'size'")],
)
def test_a_mistyped_choice_is_not_ignored(read, columns, message):
    with pytest.raises(InputError, match=message):
        read("time,mag\n2020-01-01,3\n", columns=columns)


@pytest.mark.parametrize(
    "line",
    [
        "column = ['date=Fecha UTC', 'time=Hora UTC', 'mag=Magnitud']",
        "[column]\ndate='Fecha UTC'\ntime='Hora UTC'\nmag='Magnitud'",
    ],
)
def test_columns_in_a_toml_file_and_on_the_command_line(tmp_path, line):
    (config := tmp_path / "study.toml").write_text(line)
    study = load_study({"input": FAULTS / "ssn-style.csv"}, config)
    assert find_catalog(study)[0].sha256 == read_catalog(FAULTS / "ssn-style.csv", columns=SSN).sha256
    assert command_line(study, "report", ("column",)).endswith(
        "--column 'time=Hora UTC' --column mag=Magnitud"
    )
