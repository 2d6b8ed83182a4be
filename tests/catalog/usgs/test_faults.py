"""Every fault of the service is recovered from, or ends in one message with the old data intact."""

import socket
from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest
import requests
from filelock import FileLock

from quakerate.catalog.places.geometry import Box
from quakerate.catalog.usgs.client import Client, Patience
from quakerate.catalog.usgs.store import open_store
from quakerate.catalog.usgs.sync import sync
from quakerate.errors import QuakerateError
from quakerate.study import Study
from support.mirror import SCOPE, Mirror, held, scattered
from support.standin import CACHE_MS, RETRY_AFTER, TRICKLES, StandIn
from support.standin_events import DAY_MS, Event, milliseconds

PASSING = {
    "429": "429.*too many requests",
    "429-retry-after": "429.*too many requests",
    "503": "503: “The service is unavailable”",
    "503-full": "503.*is full",
    "504": "answered 504 ",
    "timeout": "was silent",
    "stall": "was silent",
    "cut": "incomplete",
    "truncated": "incomplete",
    "short": "incomplete",
    "json-error": "incomplete",
    "drop": "could not be reached",
    "html": "a web page",
}
SILENCES = ("timeout", "stall")


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_recovered_from(service, mirror, fault):
    if fault in SILENCES:
        mirror.be(read_timeout=0.3)
    service.fail(fault, times=2, after=1, matching="orderby")
    assert held(mirror.refresh()) == mirror.truth()
    assert service.faults_left() == 0


@pytest.mark.parametrize("fault", PASSING)
def test_a_lasting_fault_gives_one_message_and_keeps_the_store(service, mirror, fault):
    mirror.refresh()
    before = mirror.files()
    service.revise("nc199", mag=6.0)
    # Silence from the first request on, since each halving of a search would wait for it again.
    if fault in SILENCES:
        mirror.be(read_timeout=0.05)
    service.fail(fault, matching="" if fault in SILENCES else "orderby")
    if fault == "short":
        service.events |= {f"n{n}": replace(service.events["nc199"], id=f"n{n}") for n in range(3)}
    with pytest.raises(QuakerateError, match=PASSING[fault]) as failure:
        mirror.refresh(days=1)
    assert service.url in str(failure.value)
    assert "\n" not in str(failure.value)
    assert failure.value.exit_status == 1
    assert mirror.files() == before


@pytest.mark.parametrize("fault", ["429", "503", "html", "cut", "204"])
def test_a_fault_in_the_count_is_recovered_from(service, mirror, fault):
    mirror.refresh()
    service.delete("nc3")
    service.fail(fault, times=1, matching="/count")
    assert held(mirror.refresh(days=1)) == mirror.truth()


@pytest.mark.parametrize("fault", ["504", "503-full"])
def test_a_count_too_slow_for_the_service_is_taken_in_halves(service, mirror, fault):
    mirror.refresh()
    service.delete("nc3")
    service.fail(fault, times=2, matching="/count")
    assert held(mirror.refresh(days=1)) == mirror.truth()
    assert mirror.waits == []


def test_retry_after_is_honoured(service, mirror):
    service.fail("429-retry-after", times=2)
    mirror.refresh()
    assert mirror.waits == [RETRY_AFTER, RETRY_AFTER]


def test_a_retry_after_of_a_day_is_not_sat_out(service, mirror):
    service.fail("429-for-a-day")
    with pytest.raises(QuakerateError, match="asks for a pause"):
        mirror.refresh()
    assert mirror.waits == []


def test_the_back_off_grows_and_outlasts_the_rate_limit(service, mirror):
    service.fail("429")
    with pytest.raises(QuakerateError):
        mirror.refresh()
    assert all(first < second for first, second in pairwise(mirror.waits))
    assert sum(mirror.waits) > 300


def test_the_back_off_outlasts_a_cached_error(service, mirror):
    def wait(seconds):
        service.clock += round(seconds * 1000)

    service.caches, began = True, service.clock
    mirror.be(sleep=wait)
    service.fail("503", times=1)
    assert len(held(mirror.refresh())) == 200
    assert service.clock - began >= CACHE_MS


@pytest.mark.parametrize(("fault", "says"), [("400", "400: “Unknown parameter"), ("404", "404")])
def test_a_refusal_is_not_retried(service, mirror, fault, says):
    service.fail(fault)
    with pytest.raises(QuakerateError, match=f"{says}.*--usgs-url"):
        mirror.refresh()
    assert len(service.requests) == 1


def test_an_unreachable_service_is_given_up_quickly(tmp_path):
    waits = []
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(QuakerateError, match=r"could not be reached.*network"):
            sync(tmp_path, url, SCOPE, patience=Patience(pause=0, sleep=waits.append))
    assert 0 < sum(waits) < 10


def test_an_address_that_gives_only_web_pages_is_given_up_quickly(service, mirror):
    service.fail("html")
    with pytest.raises(QuakerateError, match=r"web page.*--usgs-url"):
        mirror.refresh()
    assert sum(mirror.waits) < 10


@pytest.mark.parametrize("fault", TRICKLES)
@pytest.mark.parametrize(("matching", "requests_made"), [("", 1), ("orderby", 4)])
def test_a_service_that_trickles_meets_the_deadline(service, mirror, fault, matching, requests_made):
    mirror.refresh()
    before = mirror.files()
    service.trickle_seconds = 0.01
    mirror.be(deadline=0.4)
    service.fail(fault, matching=matching)
    with pytest.raises(QuakerateError, match=r"did not finish an answer within 0\.4 s"):
        mirror.refresh(days=1)
    assert len(service.requests) == requests_made
    assert mirror.files() == before
    service.mend()
    mirror.be(deadline=Patience().deadline)
    assert held(mirror.refresh()) == mirror.truth()


def test_the_wait_for_a_store_ends(mirror, monkeypatch):
    path = mirror.refresh().path
    monkeypatch.setattr("quakerate.catalog.usgs.store.LOCK_SECONDS", 0.05)
    with FileLock(path.with_suffix(".lock")), pytest.raises(QuakerateError, match=f"lock on .*{path.name}"):
        mirror.refresh()


def test_the_span_that_works_is_remembered(service, mirror):
    service.longest_days = 366
    for days in (0, 1):
        service.timed_out = 0
        assert held(mirror.refresh(days=days)) == mirror.truth()
        assert 0 < service.timed_out <= len(service.requests) / 6


def test_a_bad_minute_does_not_keep_searches_short(service, mirror):
    service.fail("504", times=10, matching="orderby")
    assert held(mirror.refresh()) == mirror.truth()
    assert len(service.requests) < 40


def test_geojson_without_metadata_is_given_up_at_once(service, mirror):
    service.fail("no-metadata")
    with pytest.raises(QuakerateError, match="not a service that quakerate can use"):
        mirror.refresh()
    assert (len(service.requests), mirror.waits) == (1, [])


def test_a_deleted_record_does_not_replace_the_live_event_that_it_names(service, mirror, monkeypatch):
    mirror.refresh()
    service.events["us1"] = replace(service.events["nc5"], id="us1", other_ids=("nc5",))
    service.delete("us1")
    get = requests.Session.get

    def with_deleted(self, url, params, **more):
        extra = {"includedeleted": "true"} if "updatedafter" in params else {}
        return get(self, url, params=params | extra, **more)

    monkeypatch.setattr(requests.Session, "get", with_deleted)
    assert "nc5" in held(mirror.refresh(days=1))


def test_requests_are_paced(service, mirror):
    mirror.be(pause=Patience().pause)
    mirror.refresh()
    assert mirror.waits == [1.0] * (len(service.requests) - 1)


def test_the_client_names_itself_and_asks_for_gzip(service, mirror):
    mirror.refresh()
    assert service.last_headers["User-Agent"].startswith("quakerate/")
    assert "gzip" in service.last_headers["Accept-Encoding"]


def test_204_is_an_empty_answer_and_still_tells_the_time(service, mirror):
    service.empty_is_204 = True
    mirror.refresh()
    store = mirror.refresh(days=3)
    assert held(store) == mirror.truth()
    assert store.watermark.timestamp() * 1000 == service.clock


def test_a_service_that_lists_nothing_does_not_empty_the_store(service, mirror):
    mirror.refresh()
    before = mirror.files()
    service.fail("204")
    with pytest.raises(QuakerateError, match="200 of the 200"):
        mirror.refresh(days=1)
    assert mirror.files() == before


def test_searches_over_the_cap_are_halved(service, mirror):
    burst = scattered(40, start="2010-04-04", end="2010-04-04T00:01")
    service.events |= {f"ci{event.id}": replace(event, id=f"ci{event.id}") for event in burst}
    service.cap = 25
    assert held(mirror.refresh()) == mirror.truth()
    assert mirror.waits == []


def test_a_bulk_revision_over_the_cap_is_fetched_in_parts(service, mirror):
    mirror.refresh()
    service.cap = 60
    for name in list(service.events):
        service.revise(name, mag=5.0)
    assert held(mirror.refresh(days=1)) == mirror.truth()


def test_one_second_over_the_cap_fails_clearly(service, mirror):
    service.serve([Event(f"nc{n}", milliseconds("2001-01-01")) for n in range(6)])
    service.cap = 5
    with pytest.raises(QuakerateError, match=r"exceeds search limit.*--min-magnitude"):
        mirror.refresh()


def test_events_on_and_around_every_boundary_are_stored_once(service, mirror, tmp_path):
    mirror.refresh()
    bounds = {
        milliseconds(target.split("starttime=")[1][:23].replace("%3A", ":")) for target in service.requests
    }
    assert len(bounds) >= 3
    times = [bound + offset for bound in (*bounds, service.clock) for offset in (-1, 0, 1, 400, 999)]
    service.events |= {f"edge{time}": Event(f"edge{time}", time) for time in times}
    again = Mirror(service, tmp_path / "again")
    assert held(again.refresh()) == again.truth()
    assert any("edge" in name for name in again.truth())
    assert held(again.refresh(days=1)) == again.truth()


def test_nulls_and_times_before_1970(tmp_path):
    events = [
        Event("official1906", milliseconds("1906-04-18T13:12:26.300"), mag=7.9, depth=None, place=None),
        Event("eve", -1, mag_type=None, place="2 km E of La Cañada, CA"),
        Event("boom", 5000, mag=None, type="sonic_boom"),
        Event("blast", 9000, mag=3, type="quarry_blast"),
    ]
    with StandIn(events) as service:
        scope = replace(SCOPE, start=pd.Timestamp("1900-01-01", tz="UTC"))
        stored = open_store(Mirror(service, tmp_path, scope).refresh().path).catalog().events
    assert stored["id"].tolist() == ["official1906", "eve", "blast"]
    assert stored["time"].tolist()[:2] == [
        pd.Timestamp("1906-04-18T13:12:26.300Z"),
        pd.Timestamp("1969-12-31T23:59:59.999Z"),
    ]
    assert stored["depth_km"].isna().tolist() == [True, False, False]
    assert stored["place"].tolist()[:2] == ["", "2 km E of La Cañada, CA"]
    assert stored["type"].tolist() == ["earthquake", "earthquake", "quarry blast"]


def test_a_null_magnitude_that_slips_through_is_missing_not_zero(service, monkeypatch):
    service.serve([Event("boom", 5000, mag=None)])
    get = requests.Session.get
    monkeypatch.setattr(
        requests.Session,
        "get",
        lambda self, url, params, **more: get(self, url, params=params | {"minmagnitude": ""}, **more),
    )
    with Client(service.url, SCOPE) as client:
        events = client.events(pd.Timestamp(0, tz="UTC"), pd.Timestamp(DAY_MS, unit="ms", tz="UTC"))
    assert events["mag"].isna().tolist() == [True]


def test_the_western_hemisphere_with_its_margin(service, tmp_path):
    places = {"margin": 179.0, "west": -175.0, "greenwich": 1.0, "far": 90.0}
    service.serve([Event(name, milliseconds("2001-01-01"), longitude=east) for name, east in places.items()])
    mirror = Mirror(service, tmp_path, Study(bbox=(-180, -90, 0, 90)).scope())
    assert set(held(mirror.refresh())) == {"margin", "west", "greenwich"}


def test_a_scope_across_the_antimeridian(service, tmp_path):
    places = {"west": 175.0, "east": -175.0, "far": -160.0}
    service.serve([Event(name, milliseconds("2001-01-01"), longitude=east) for name, east in places.items()])
    mirror = Mirror(service, tmp_path, replace(SCOPE, box=Box(170.0, 30.0, 190.0, 40.0)))
    assert set(held(mirror.refresh())) == {"west", "east"}
