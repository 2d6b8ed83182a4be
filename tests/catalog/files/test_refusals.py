"""A file that cannot be read for certain is refused, with its name and line."""

import bz2
import gzip
import io
import json
import random
import zipfile
from contextlib import suppress

import openpyxl
import pytest

from quakerate.catalog.files.formats import limits
from quakerate.catalog.files.reading import read_catalog
from quakerate.errors import InputError

TOP = "time,mag,latitude,longitude,place\n2020-01-01T00:00:01Z,3,35,-117,here\n"
NEXT = "2020-01-02T00:00:01Z"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{TOP}{NEXT},big,35,-117,x\n", r"^a.csv, line 3: 'big' under 'mag' is not a number"),
        (f'Title\n\n{TOP}\n{NEXT},3,35,-117,"a\nb"\n{NEXT},3..1,35,-117,x\n', "line 8: '3..1'"),
        (f"Title\r\n\r\n{TOP}{NEXT},#VALUE!,35,-117,x", "line 5: '#VALUE!'"),
        (f"{TOP}{NEXT},35,35,-117,x\n", "line 3: '35' under 'mag' is not a magnitude"),
        (f"{TOP}{NEXT},-inf,35,-117,x\n", "line 3.*not a magnitude"),
        (f"{TOP}{NEXT},3,-117,35,x\n", "line 3.*swapped"),
        (f"{TOP}{NEXT},3,35,-1170,x\n", "line 3.*not a longitude"),
        (f"{TOP}{NEXT},3,5,35,-117,x\n", "line 3 has 6 cells under 5 headings"),
        (f"{TOP}{NEXT},3,5,35,-117,\n", "line 3 has 6 cells under 5 headings"),
        (f"{TOP}{NEXT},3,35,-1", "line 3 has 4 cells"),
        (f'{TOP}{NEXT},3,35,-117,"x\n{NEXT},3,35,-117,x\n', "line 3: the quotation marks"),
        (f'{TOP}{NEXT},3,35,-117,"x\n{NEXT},3,35,-117,x"\n', "line 3: the quotation marks"),
        (f"{TOP}Total,3,,,\n", "line 3: 'Total' under 'time'"),
        (f"{TOP}#REF!,3,35,-117,x\n", "line 3: '#REF!' under 'time'"),
        (f"{TOP}{NEXT},\x1b[2J,35,-117,x\n", r"'\\x1b\[2J'"),
        (f"{NEXT},3,35,-117,x\n{TOP}", "line 1: this event stands above the headings"),
        (
            "time,size\n2020-01-01,3\n",
            "no magnitude column among its headings: 'time', 'size'.*--column mag=",
        ),
        ("time,ML,Mw\n2020-01-01,3,3.2\n", "several columns for mag: 'ML', 'Mw'"),
        ("time,mag,lat,x\n2020-01-01,3,35,-117\n", "only one of the columns"),
        ("date,Time (PST),mag\n2020-01-01,10:00,3\n", "may not be UTC"),
        ("date,time,mag\n2020-01-01,1953,3\n", "line 2.*not a time of day"),
        ("date,hour,sec,mag\n2020-01-01,3,53,3\n", "only part of the time of day"),
        ("year,month,day,mag\n19,7,6,3\n", "leaves the century open"),
        ("time,mag,catalog_id\n2020-01-01,3,0\n2020-01-01,3,1\n", "line 3.*another catalog"),
        ("id,time,mag\n2.02E+13,2020-01-01 01:00,3\n2.02E+13,2020-01-01 02:00,4\n", "lost digits"),
        ("date time mag place\n2020-01-01 10:00:00 4 San Jose\n", "line 2 has 5 cells under 4 headings"),
        (gzip.compress(TOP.encode() + b"," * 3_000_000, mtime=0), "line 3 is over 1,000,000 bytes"),
        ("time,mag\n", "no events in a.csv"),
        ("", "is empty"),
        ("<html><body>503</body></html>", "web page"),
        (gzip.compress(TOP.encode())[:-12], "incomplete gzip"),
        (bz2.compress(TOP.encode()), "bzip2"),
        (b"PK\x03\x04broken", "cannot be opened as a workbook"),
        (bytes(range(256)), "not text"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_the_message_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*nowhere\.csv"):
        read_catalog(tmp_path / "nowhere.csv")


def test_the_row_limit_holds_over_all_files(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    rows = "time,mag\n" + "2020-01-01,3\n" * 10
    assert len(read(rows).events) == 10
    with pytest.raises(InputError, match="limit of 10 rows"):
        read(rows, TOP)


def test_the_byte_limit_stops_unpacking(read):
    megabyte = gzip.compress(bytes(1_000_000))
    # The damage after the limit is never reached.
    with pytest.raises(InputError, match="limit of 500 MB unpacked"):
        read(megabyte * 600 + b"damaged")


def test_the_byte_limit_holds_inside_a_workbook(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_000))
    with pytest.raises(InputError, match="limit of 1 MB unpacked"):
        read(data.getvalue())


def test_json_of_too_many_values_is_refused_unparsed(read):
    with pytest.raises(InputError, match="over 30,000,000 values"):
        read(gzip.compress(b"[[]") + gzip.compress(b"," * 1_000_000) * 31)


def test_a_stray_cell_does_not_exhaust_memory(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AZ1000000"] = "time", "x"
    book.save(data := io.BytesIO())
    with pytest.raises(InputError, match="column AZ and row 1,000,000"):
        read(data.getvalue())


POINT = {"geometry": {"coordinates": [1, 2, 3]}, "properties": {"time": 1e12, "mag": 3, "magType": "ml"}}
INTACT = [
    f'{TOP}{NEXT},3.5,35,-117,"a, b"\n',
    "Date;Time;Mag;Updated\n13.01.2020;10:00:01;3,5;1 Feb 2021\n14.01.2020;3:00 pm;4;\n",
    "year month day hour min sec ML\n2020 1 2 3 4 5.5 3\n2020 1 3 3 4 5.5 3\n",
    "time,mag\n1563290393000,3\n1563290394000,4\n",
    json.dumps({"features": [POINT, POINT]}),
    "<quakeml><event><origin><time><value>2020-01-01T00:00:00</value></time></origin></event></quakeml>",
]


@pytest.mark.parametrize("intact", INTACT, ids=range(len(INTACT)))
def test_damage_gives_a_catalog_or_a_message_but_no_crash(read, intact):
    rng = random.Random(1)
    assert len(read(intact).events)
    for _ in range(80):
        at = rng.randrange(len(intact))
        junk = rng.choice([*'",;\n\0 -:.e9#{[<é', "", "1e999", "null", "9" * 30])
        with suppress(InputError):
            assert read(intact[:at] + junk + intact[at + rng.randrange(4) :]).events["time"].notna().all()
