from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from quakerate.alerts.ledger import Zone
from quakerate.alerts.sightings import Running
from quakerate.catalog.named_events import Event
from support.standin_events import DAY_MS


def test_only_a_new_large_earthquake_in_the_area_is_told_and_only_once(desk):
    assert desk.refresh() == []
    desk.quake("at", 5.0)
    desk.quake("below", 4.99)
    desk.quake("blast", 5.5, type="nuclear_explosion")
    desk.quake("outside", 7.0, latitude=43)
    assert desk.refresh() == ["M5.0 earthquake: at"]
    assert desk.refresh() == []
    assert len(desk.sent) == len(desk.feed().entries) == 1


def test_an_old_earthquake_that_is_revised_up_is_told_once(desk):
    desk.refresh()
    before = desk.service.events["nc3"].mag
    desk.service.revise("nc3", mag=5.2)
    assert desk.refresh() == ["Earthquake revised up to M5.2: 5 km N of Parkfield, CA"]
    assert f"listed as M{before}" in desk.sent[0][1].body
    for magnitude in (4.9, 5.1):
        desk.service.revise("nc3", mag=magnitude)
        assert desk.refresh() == []


@pytest.mark.parametrize("trace", [{"other_ids": ("nc500",), "latitude": 39.0}, {"time": 10**12 + 3000}])
def test_a_changed_id_is_no_news(desk, trace):
    desk.refresh()
    desk.service.revise("nc500", id="us1", **trace)
    assert desk.refresh() == []


def test_a_second_earthquake_within_seconds_is_news(desk):
    desk.refresh()
    desk.quake("first", 5.1)
    desk.refresh()
    desk.quake("second", 7.0)
    desk.service.revise("second", time=desk.service.events["first"].time + 5000)
    assert desk.refresh() == ["M7.0 earthquake: second"]


def test_studies_that_see_one_earthquake_make_one_alert_with_the_local_outlook(desk):
    desk.refresh("state", "town")
    desk.quake("both", 5.5)
    desk.quake("far", 6.5, latitude=40)
    assert desk.refresh("state", "town", site_url="https://desk.invalid/q/") == [
        "M6.5 earthquake: far",
        "M5.5 earthquake: both",
    ]
    ((_, message),) = desk.sent
    assert message.title == "M6.5 earthquake: far (and 1 more)"
    assert "Parkfield; the area from" in message.body
    assert "Outlook of town.\nhttps://desk.invalid/q/town/index.html" in message.body


def test_a_study_that_failed_neither_repeats_nor_loses_an_alert(desk):
    desk.refresh("state", "town")
    desk.quake("both", 5.5)
    desk.quake("far", 6.5, latitude=40)
    assert desk.refresh("state", "town", failed=["state"]) == ["M5.5 earthquake: both"]
    assert desk.refresh("state", "town") == ["M6.5 earthquake: far"]


def test_a_new_study_tells_nothing_and_swallows_nothing(desk):
    desk.refresh("town")
    desk.quake("both", 5.5)
    desk.quake("far", 6.5, latitude=40)
    assert desk.refresh("state", "town", failed=["town"]) == []
    assert desk.refresh("state", "town") == ["M5.5 earthquake: both"]


def test_lowering_the_magnitude_tells_only_of_what_is_new(desk):
    desk.refresh()
    desk.quake("small", 3.6)
    assert desk.refresh(alert_magnitude=3.5) == ["M3.6 earthquake: small"]


def test_a_study_of_larger_earthquakes_still_tells_of_magnitude_5(desk):
    desk.refresh(min_magnitude=6)
    desk.quake("five", 5.0)
    assert desk.refresh(min_magnitude=6) == ["M5.0 earthquake: five"]


def test_the_third_failure_in_a_row_is_told_once_and_its_cause_is_not_published(desk):
    told = [desk.refresh(failed=["state"] * (fails == "x")) for fails in "xx.xxxx.xxx"]
    assert [number for number, titles in enumerate(told) if titles] == [5, 10]
    assert "refreshes of state have failed" in desk.sent[0][1].body
    assert "The disk of /srv is full." in desk.sent[0][1].body
    assert not any(b"/srv" in path.read_bytes() for path in desk.out.iterdir())


def running(desk, name, mag, latitude=36.0):
    now = datetime.fromtimestamp(desk.service.clock / 1000, UTC)
    zone = Zone(latitude=latitude, longitude=-120, radius_km=40, last_seen=now + timedelta(days=1))
    return (Running(Event(pd.Timestamp(now), mag, name, name, None), zone, f"Outlook after {name}."),)


def test_a_sequence_starts_once_though_it_pauses_or_gets_a_larger_mainshock(desk):
    assert desk.refresh("state", "town", sequences=running(desk, "old", 6, latitude=41)) == []
    assert desk.refresh("state", "town", sequences=running(desk, "swarm", 4.2)) == [
        "A sequence has started: swarm"
    ]
    assert desk.refresh("state", "town") == []
    desk.quake("main", 6.1, latitude=36.1)
    assert desk.refresh("state", "town", sequences=running(desk, "main", 6.1, 36.1)) == [
        "M6.1 earthquake: main"
    ]
    assert "Outlook after main." in desk.sent[-1][1].body
    assert "has started" not in desk.sent[-1][1].body

    desk.service.clock += 40 * DAY_MS
    desk.quake("again", 5.9)
    assert desk.refresh("state", "town", sequences=running(desk, "again", 5.9)) == ["M5.9 earthquake: again"]
    assert "has started" in desk.sent[-1][1].body
