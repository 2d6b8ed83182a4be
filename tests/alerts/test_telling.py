import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from quakerate.alerts import telling
from quakerate.alerts.telling import LEDGER, keep_feed, tell
from quakerate.catalog.usgs.store import encode_table, read_table
from quakerate.errors import QuakerateError
from quakerate.sample.source import find_source
from quakerate.sample.study_store import keep_spare

HOSTILE = "<b>&amp; ]]>\r\nBcc: x\x00\x1b @everyone"


def test_only_the_address_that_failed_is_tried_again(desk, monkeypatch):
    monkeypatch.setenv("QUAKERATE_NOTIFY", "json://127.0.0.1/first\n json://127.0.0.1/second")
    desk.refresh()
    desk.quake("a", 5.5)
    desk.down = {"json 2"}
    desk.refresh()
    assert desk.told.problems == ("json 2 is down. The next refresh tries again.",)
    desk.down = set()
    desk.quake("b", 5.1)
    desk.refresh()
    desk.refresh()
    assert [(label, message.title) for label, message in desk.sent] == [
        ("json 1", "M5.5 earthquake: a"),
        ("json 1", "M5.1 earthquake: b"),
        ("json 2", "M5.5 earthquake: a (and 1 more)"),
    ]


def test_a_new_address_gets_no_earlier_alert(desk, monkeypatch):
    desk.refresh()
    desk.quake("a", 5.5)
    with monkeypatch.context() as without:
        without.delenv("QUAKERATE_NOTIFY")
        desk.refresh()
    desk.refresh()
    assert (desk.sent, len(desk.feed().entries)) == ([], 1)


def test_a_run_that_dies_before_sending_leaves_the_alert_owed(desk, monkeypatch):
    desk.refresh()
    desk.quake("a", 5.5)
    with monkeypatch.context() as dying, pytest.raises(ZeroDivisionError):
        dying.setattr(telling, "deliver", lambda _: 1 / 0)
        desk.refresh()
    desk.refresh()
    assert len(desk.sent) == len(desk.feed().entries) == 1


def test_a_report_between_two_refreshes_swallows_nothing(desk):
    desk.refresh()
    desk.quake("a", 5.5)
    desk.sightings(desk.site(["town"]))  # another study moves the shared store on
    (study,) = desk.site().studies
    catalog, store = find_source(study)
    assert "a" in set(catalog.events["id"])
    keep_spare(study, store)
    keep_feed(desk.site())
    assert desk.sent == []
    assert desk.refresh() == ["M5.5 earthquake: a"]


def test_refreshes_inherited_from_the_first_release_are_still_a_first_download(desk):
    desk.sightings(desk.site(["town"]))
    (path,) = desk.data.glob("*.parquet")
    header, rows = read_table(path)
    del header["inherited_refreshes"]
    path.write_bytes(encode_table(header, rows))
    desk.quake("a", 5.5)
    assert desk.refresh() == []
    assert len(find_source(desk.site().studies[0])[1].history.refreshes) == 2


def test_an_output_folder_that_starts_empty_keeps_its_alerts(desk):
    for name in "abc":
        desk.quake(name, 5.5)
        desk.refresh()
        entries = desk.feed().entries
        shutil.rmtree(desk.out)
    assert [entry.title for entry in entries] == ["M5.5 earthquake: c", "M5.5 earthquake: b"]
    assert len(desk.sent) == 2


def test_two_workers_with_a_data_folder_each_send_once(desk, tmp_path):
    sites = [desk.site(data_dir=tmp_path / worker) for worker in "ab"]
    tell(sites[0], desk.sightings(sites[0]), {})
    for name in ("first", "second"):
        desk.quake(name, 5.5)
        with ThreadPoolExecutor() as pool:
            list(pool.map(tell, sites, [desk.sightings(site) for site in sites], [{}, {}]))
    assert [message.title for _, message in desk.sent] == [
        "M5.5 earthquake: first",
        "M5.5 earthquake: second",
    ]


def test_a_place_name_stays_text(desk):
    desk.refresh()
    desk.quake("nc77", 5.5, place=HOSTILE)
    desk.refresh()
    (entry,) = desk.feed().entries
    assert entry.title == "M5.5 earthquake: <b>&amp; ]]> Bcc: x @everyone"
    assert entry.title_detail.type == entry.summary_detail.type == "text/plain"
    assert [link.href[-16:] for link in entry.links] == ["state/index.html", "s/eventpage/nc77"]
    assert desk.sent[0][1].title == "M5.5 earthquake: <b>&amp; ]]> Bcc: x @\u200beveryone"


def test_a_flood_is_one_message_that_leads_with_the_largest(desk):
    desk.refresh()
    for number in range(210):
        desk.quake(f"q{number}", 5 + number / 100)
    desk.refresh()
    ((_, message),) = desk.sent
    assert message.title == "M7.09 earthquake: q209 (and 209 more)"
    assert (message.body.count("Watched in"), message.body.count("Outlook")) == (10, 1)
    assert desk.refresh() == []
    assert len(desk.feed().entries) == 200


def test_someone_elses_feed_is_left_alone_and_the_message_still_goes(desk):
    desk.refresh()
    (desk.out / "feed.xml").write_text("<rss/>")
    desk.quake("a", 5.5)
    desk.refresh()
    assert "The feed was not written" in desk.told.problems[0]
    assert ((desk.out / "feed.xml").read_text(), len(desk.sent)) == ("<rss/>", 1)


def test_a_damaged_record_is_named_unless_its_copy_is_whole(desk):
    desk.refresh()
    (desk.out / LEDGER).write_text("{")
    desk.quake("a", 5.5)
    assert desk.refresh() == ["M5.5 earthquake: a"]
    for path in (desk.out / LEDGER, *desk.data.glob("alerts/*.json")):
        path.write_text("[]")
    with pytest.raises(QuakerateError, match=f"{LEDGER} and .* cannot be read"):
        desk.refresh()
    (desk.out / LEDGER).write_text(json.dumps({"format_version": 2}))
    with pytest.raises(QuakerateError, match="newer quakerate"):
        desk.refresh()


def test_a_record_of_format_1_is_read(desk):
    """format-1.json is as that format was released: never write it again."""
    desk.out.mkdir()
    shutil.copy(Path(__file__).with_name("format-1.json"), desk.out / LEDGER)
    desk.refresh(failed=["state"])
    assert [entry.title for entry in desk.feed().entries] == [
        "Refreshes keep failing",
        "M6.1 earthquake: Parkfield",
    ]
    assert [message.title for _, message in desk.sent] == ["M6.1 earthquake: Parkfield (and 1 more)"]
