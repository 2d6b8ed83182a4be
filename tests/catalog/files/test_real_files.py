"""Every value of the real files, against a reading by pandas or the standard library."""

import gzip
import json
from xml.etree import ElementTree

import pandas as pd
import pytest

from quakerate.catalog.files.reading import read_catalog
from quakerate.sample.selection import select

TEXT = {"dtype": str, "keep_default_na": False}
CODES = {"eq": "earthquake", "qb": "quarry blast"}


def comcat(path):
    table = pd.read_csv(path, **TEXT).rename(columns={"depth": "depth_km", "magType": "mag_type"})
    table["place"] = table["place"].str.strip()
    return table.assign(net=table["net"].str.lower(), status=table["status"].str.lower())


def ncedc(path):
    table = comcat(path)
    return table.assign(type=table["type"].map(CODES), mag=table["mag"].where(table["magSource"] != ""))


def geojson(path):
    rows = []
    for feature in json.loads(gzip.decompress(path.read_bytes()))["features"]:
        found = feature["properties"]
        point = zip(["longitude", "latitude", "depth_km"], feature["geometry"]["coordinates"], strict=True)
        times = {name: pd.Timestamp(found[name], unit="ms") for name in ("time", "updated")}
        text = {"id": feature["id"], "mag_type": found["magType"], "place": found["place"] or ""}
        rows.append(found | dict(point) | times | text)
    return pd.DataFrame(rows)


def quakeml(path):
    anss = "{http://anss.org/xmlns/catalog/0.1}"
    paths = {
        "time": "origin/time/value",
        "latitude": "origin/latitude/value",
        "longitude": "origin/longitude/value",
        "metres": "origin/depth/value",
        "mag": "magnitude/mag/value",
        "mag_type": "magnitude/type",
        "type": "type",
        "place": "description/text",
        "updated": "creationInfo/creationTime",
    }
    bed = {"": "http://quakeml.org/xmlns/bed/1.2"}
    table = pd.DataFrame(
        {name: event.findtext(where, "", bed) for name, where in paths.items()}
        | {"id": event.get(f"{anss}eventsource") + event.get(f"{anss}eventid")}
        for event in ElementTree.fromstring(gzip.decompress(path.read_bytes())).iterfind(".//event", bed)
    )
    return table.assign(depth_km=pd.to_numeric(table["metres"]) / 1000)


def emsc(path):
    names = "date clock latitude longitude depth_km _ mag_type mag place updated id".split()  # noqa: SIM905
    table = pd.read_csv(path, sep=";", header=0, names=names, usecols=range(11), **TEXT)
    return table.assign(time=table["date"] + " " + table["clock"], mag_type=table["mag_type"].str.strip())


def fdsn(path):
    names = "id time latitude longitude depth_km a b c d mag_type mag e place type".split()  # noqa: SIM905
    return pd.read_csv(path, sep="|", header=0, names=names, **TEXT)


def pycsep(path):
    names = ["longitude", "latitude", "mag", "time", "depth_km", "_", "id"]
    return pd.read_csv(path, header=0, names=names, **TEXT)


def scedc(path):
    names = "date clock type _ mag mag_type latitude longitude depth_km q id a b".split()  # noqa: SIM905
    table = pd.read_csv(path, sep=r"\s+", comment="#", names=names, **TEXT)
    time = table["date"].str.replace("/", "-") + " " + table["clock"]
    return table.assign(time=time, type=table["type"].map(CODES))


@pytest.mark.parametrize(
    ("name", "kind", "count", "independent"),
    [
        ("comcat_csv_cut_at_20000.csv.gz", "ComCat CSV", 20_000, comcat),
        ("comcat_csv_with_bom.csv.gz", "ComCat CSV", 4118, comcat),
        ("comcat_query.geojson.gz", "ComCat GeoJSON", 667, geojson),
        ("comcat_summary_feed_all_week.geojson.gz", "ComCat GeoJSON", 1707, geojson),
        ("comcat_us_nonearthquake_types.quakeml.xml.gz", "QuakeML", 1210, quakeml),
        ("emsc_export.csv", "EMSC CSV", 82, emsc),
        ("fdsn_text_ingv.txt.gz", "FDSN text", 10_000, fdsn),
        ("ncedc_1966.ehpcsv", "NCEDC CSV", 635, ncedc),
        ("pycsep_sample_comcat_catalog.csv", "pyCSEP CSV", 829, pycsep),
        ("scedc_1972.catalog", "SCEDC text", 709, scedc),
    ],
)
def test_every_value(shared, name, kind, count, independent):
    path = shared / "formats" / name
    catalog = read_catalog(path)
    assert (catalog.origins[0].format, len(catalog.events)) == (kind, count)
    assert (catalog.files[0].cut_at is not None) == (count == 20_000)

    expected = independent(path).filter(items=catalog.events.columns)
    assert {"time", "mag", "latitude", "longitude", "depth_km", "id"} <= set(expected)
    for column in expected.filter(items=["time", "updated"]):
        expected[column] = pd.to_datetime(expected[column], utc=True, format="ISO8601").dt.as_unit("us")
    for column in ("mag", "latitude", "longitude", "depth_km"):
        expected[column] = pd.to_numeric(expected[column]).astype(float)
    expected = expected.sort_values(["time", "id"], ignore_index=True)
    pd.testing.assert_frame_equal(catalog.events[expected.columns], expected, rtol=0, atol=1e-9)


def test_overlapping_exports_of_one_date(california):
    assert (len(california.events), california.removed) == (45_304, {"repeats of another row": 41})
    assert (california.coverage.magnitude_floor, california.breaks, california.warnings) == (2.5, (), ())
    assert not california.events["disputed"].any()


def test_of_exports_of_different_dates_the_newer_is_followed(shared, reference):
    both = read_catalog(*(shared / "catalogs" / name for name in ("california", "california-as-of-2019")))
    assert select(both, reference.study).events["id"].tolist() == reference.events["id"].tolist()
    # An id that ComCat has since replaced, and its successor.
    assert both.events["id"].isin(["ci3268886", "usp0007kbp"]).sum() == 1


def test_the_world_catalog_and_a_year_missing_from_it(shared):
    files = sorted((shared / "catalogs" / "world").iterdir())
    world = read_catalog(*files)
    assert (len(world.events), world.breaks) == (344_478, ())
    (missing,) = read_catalog(files[0], files[2]).breaks
    assert (missing.start.year, missing.end.year) == (2005, 2006)
