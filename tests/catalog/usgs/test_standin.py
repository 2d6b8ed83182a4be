"""The stand-in keeps the service's awkward habits, without which the client's tests would prove little."""

import io
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
import requests

from support.standin_events import Event, milliseconds, read_events

SAMPLE = files("quakerate.data") / "usgs_california_2020_m3.csv"


def get(url, path, **query):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(f"{url}/{path}", params=query, timeout=30)


def ids(service, **query):
    return [each["id"] for each in get(service.url, "query", format="geojson", **query).json()["features"]]


@pytest.fixture
def three(service):
    times = {"old": "2019-01-01", "noon": "2020-01-01T12:00:00", "after": "2020-01-01T12:00:00.400"}
    service.serve([Event(name, milliseconds(time), mag=3.5, updated=10**13) for name, time in times.items()])
    return service


def test_without_a_start_it_searches_30_days_newest_first(three):
    assert ids(three) == ids(three, updatedafter="2000-01-01") == ["after", "noon"]


def test_bounds_are_inclusive_and_lose_their_fractions(three):
    assert ids(three, starttime="2019-01-01", endtime="2020-01-01T12:00:00.999", minmagnitude=3.5) == [
        "noon",
        "old",
    ]


def test_events_after_the_clock_have_not_happened(three):
    three.clock = milliseconds("2019-06-01")
    assert ids(three, starttime="2000-01-01") == ["old"]


def test_deleted_and_merged_events(three):
    three.delete("noon")
    three.merge("old", into="after")
    assert ids(three, starttime="2000-01-01") == ["after"]
    assert ids(three, starttime="2000-01-01", includedeleted="only") == ["noon"]
    assert get(three.url, "query", format="geojson", eventid="noon").status_code == 409
    assert get(three.url, "query", format="geojson", eventid="old").json()["id"] == "after"


def test_over_the_cap_a_query_fails_and_a_count_or_a_limit_does_not(three):
    three.cap = 1
    refused = get(three.url, "query", format="geojson")
    assert (refused.status_code, refused.text.split("\n\n")[0]) == (400, "Error 400: Bad Request")
    assert get(three.url, "count", format="geojson").json()["count"] == 2
    assert ids(three, limit=1, offset=2) == ["noon"]


@pytest.mark.parametrize(
    "query",
    [
        {"colour": "red"},
        {"format": "json"},
        {"minlatitude": 5, "maxlatitude": 4},
        {"minlongitude": 178.5, "maxlongitude": 361.5},
        {"minlongitude": -361.5, "maxlongitude": -178.5},
    ],
)
def test_bad_parameters(three, query):
    assert get(three.url, "query", **query).status_code == 400


def test_started_by_hand_it_serves_a_comcat_file():
    command = [sys.executable, "-m", "support.standin", str(SAMPLE), "--fault", "503:1"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip()
            answers = [get(url, "query.csv", starttime="2020-01-01", orderby="time-asc") for _ in range(2)]
        finally:
            server.terminate()
    assert [answer.status_code for answer in answers] == [503, 200]
    columns = ["time", "latitude", "longitude", "depth", "mag", "id", "updated", "place"]
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(answers[1].text))[columns], pd.read_csv(SAMPLE)[columns]
    )
    assert len(read_events(SAMPLE)) == 924
