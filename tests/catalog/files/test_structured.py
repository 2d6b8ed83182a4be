"""GeoJSON and QuakeML."""

import json
from datetime import UTC, datetime

import pytest

from quakerate.catalog.files.formats.geojson import events_from_features
from quakerate.catalog.model import COLUMNS
from quakerate.errors import InputError


def feature(id="ci1", coordinates=(-117.6, 35.77, 8.0), **properties):
    known = {"mag": 7.1, "magType": "mw", "time": 1562383193040, "updated": 1600000000000}
    geometry = coordinates and {"type": "Point", "coordinates": list(coordinates)}
    return {"type": "Feature", "id": id, "properties": known | properties, "geometry": geometry}


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features})


QUAKEML = """<?xml version="1.0" encoding="UTF-8"?>
<q:quakeml xmlns="http://quakeml.org/xmlns/bed/1.2" xmlns:q="http://quakeml.org/xmlns/quakeml/1.2">
<eventParameters>
<event publicID="smi:service/query?eventid=ci1&amp;format=quakeml">
  <description><text>Ñuñoa &lt;b&gt;</text></description>
  <origin publicID="first"><time><value>2019-07-06T03:19:50Z</value></time></origin>
  <origin publicID="better"><time><value>2019-07-06T03:19:53.040Z</value></time>
    <latitude><value>35.77</value></latitude><longitude><value>-117.6</value></longitude>
    <depth><value>8000</value></depth></origin>
  <magnitude publicID="quick"><mag><value>6.9</value></mag><type>ml</type></magnitude>
  <magnitude publicID="final"><mag><value>7.1</value></mag><type>mw</type></magnitude>
  <preferredOriginID>better</preferredOriginID><preferredMagnitudeID>final</preferredMagnitudeID>
  <creationInfo><creationTime>2020-09-13T12:26:40Z</creationTime></creationInfo>
</event>
</eventParameters></q:quakeml>"""


def test_quakeml_takes_the_preferred_values_and_agrees_with_geojson(read):
    from_xml = read(QUAKEML)
    assert from_xml.events[["id", "mag", "depth_km", "place"]].iloc[0].tolist() == [
        "ci1",
        7.1,
        8,
        "Ñuñoa <b>",
    ]
    assert from_xml.events["time"][0] == datetime(2019, 7, 6, 3, 19, 53, 40_000, UTC)
    assert from_xml.sha256 == read(collection(feature(place="Ñuñoa <b>"))).sha256


def test_quakeml_in_another_encoding(read):
    assert read(QUAKEML.replace("UTF-8", "UTF-16").encode("utf-16")).sha256 == read(QUAKEML).sha256


def test_quakeml_without_a_preference_says_what_it_took(read):
    catalog = read(QUAKEML.replace("<preferredMagnitudeID>final</preferredMagnitudeID>", ""))
    assert catalog.events["mag"].tolist() == [6.9]
    assert "The first of each is used" in catalog.notes[0]


@pytest.mark.parametrize("entity", ['"expanded"', 'SYSTEM "b.csv"'])
def test_xml_entities_are_not_expanded(read, entity):
    declared = QUAKEML.replace("<q:quakeml ", f"<!DOCTYPE q [<!ENTITY e {entity}>]><q:quakeml ")
    with pytest.raises(InputError, match="line 2: QuakeML has no DOCTYPE"):
        read(declared.replace("Ñuñoa", "&e;"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (QUAKEML.replace(">7.1<", ">big<"), "a.csv, event on line 4: 'big' under 'mag/value'"),
        (QUAKEML[:-40], "XML breaks off"),
        (collection(feature(), feature(mag="big")), "a.csv, feature 2: 'big' under 'mag'"),
        (collection(feature(mag=True)), "feature 1: 'True' under 'mag'"),
        (collection(feature(), feature("ci2", time=None)), "feature 2: an empty cell under 'time'"),
        (collection(feature(), None), "feature 2 has no properties"),
        (collection(feature())[:-9], "line 1, column .*JSON breaks off"),
        (collection(), "no events in a.csv"),
        ('{"rate": 3}', "not GeoJSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_faults_are_located(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_response_may_hold_nulls_and_times_around_1970():
    events = events_from_features(
        [
            feature(time=-2010394053700, type="quarry_blast", coordinates=(1, 2, None)),
            feature(time=5000, mag=None, place=None, magType=None),
            feature("", None, time=None, status="deleted"),
        ]
    )
    assert events.dtypes.astype(str).to_dict() == COLUMNS
    assert events["time"][0] == datetime(1906, 4, 18, 13, 12, 26, 300_000, UTC)
    assert events["time"][1] == datetime(1970, 1, 1, 0, 0, 5, tzinfo=UTC)
    assert events["type"].tolist() == ["quarry blast", "earthquake", "earthquake"]
    assert events[["depth_km", "mag", "time"]].isna().to_numpy().tolist() == [
        [True, False, False],
        [False, True, False],
        [True, False, True],
    ]


def test_an_empty_response_has_the_columns():
    assert events_from_features([]).dtypes.astype(str).to_dict() == COLUMNS


def test_other_geojson_goes_by_its_properties(read):
    properties = {"time": "2019-07-06T03:19:53Z", "magnitude": 7.1, "depth": 8, "evtype": "ke", "unid": "x"}
    point = {"type": "Point", "coordinates": [-117.6, 35.77, -8]}
    events = read(
        json.dumps({"type": "Feature", "id": 1, "geometry": point, "properties": properties})
    ).events
    assert events[["id", "depth_km", "latitude", "type"]].iloc[0].tolist() == ["x", 8, 35.77, "earthquake"]
