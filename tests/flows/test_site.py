import json
import re
import shlex
import sys
from pathlib import Path

import feedparser
import pytest

from quakerate.catalog.files.reading import read_catalog
from quakerate.flows import site as site_flows
from quakerate.sample import source
from support.receivers import SECRET, webhook
from support.servers import PATIENCE, api, contents, run, serving
from support.standin import StandIn
from support.standin_events import DAY_MS, Event, milliseconds, read_events

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "data" / "usgs_california_2020_m3.csv"


def guide(language):
    text = (ROOT / "docs" / "newsroom.md").read_text("utf-8")
    return [block.strip() for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)]


def test_the_newsroom_guide(tmp_path, users_settings, configured, call, monkeypatch):
    """Its first run is also that of a user with a Prefect home of their own, which must stay as it was."""
    (tmp_path / "site.toml").write_text(*guide("toml"))
    refresh, trial, serve = ([sys.executable, "-m", *shlex.split(line)] for line in guide("sh"))
    theirs, names = contents(tmp_path / "theirs"), ["california", "eastern-sierra", "los-angeles"]
    with StandIn(read_events(SAMPLE), clock=milliseconds("2020-06-23")) as service, webhook() as hook:
        monkeypatch.setenv("QUAKERATE_NOTIFY", hook.address)
        rehearsal = ["--usgs-url", service.url, "--start", "2020-01-01"]
        first = run([*refresh, *rehearsal], tmp_path, **users_settings)
        assert (first.returncode, first.stdout) == (0, f"{tmp_path / 'site' / 'index.html'}\n"), first.stderr
        assert contents(tmp_path / "theirs") == theirs
        assert (len(list(tmp_path.glob("catalogs/*.parquet"))), hook.messages) == (1, [])

        assert call(*trial[3:]).stdout == "Sent a trial to the address “json 1”.\n"
        assert "only a test" in hook.messages.pop()["message"]

        service.clock += 2 * DAY_MS
        service.requests.clear()
        with serving([*serve, *rehearsal], tmp_path, PREFECT_API_URL=configured) as served:
            assert f"Alert: {guide('text')[0]}" in served.line(" Next: ")
            served.process.terminate()
            assert served.process.wait(PATIENCE) == 0
    assert len(service.requests) == 4
    (message,), (entry,) = hook.messages, feedparser.parse(tmp_path / "site" / "feed.xml").entries
    assert [message["title"]] == [entry.title] == guide("text")
    assert "the Eastern Sierra; California" in message["message"]
    results = json.loads((tmp_path / "site" / "eastern-sierra" / "results.json").read_bytes())
    assert "A sequence has started" in message["message"]
    assert results["answers"]["now"] in message["message"]
    order = re.findall(r'<article id="place-([\w-]+)', (tmp_path / "site" / "index.html").read_text("utf-8"))
    assert order == names
    assert entry.link == "https://example.org/quakes/eastern-sierra/index.html"
    embedded = re.search(r'src="https://example.org/quakes/(.*?)"', *guide("html"))[1]
    assert (tmp_path / "site" / embedded).exists()

    of_sites = {"flows": {"name": {"any_": ["quakerate-refresh-site"]}}}
    (parent,) = api(
        configured, "flow_runs/filter", of_sites | {"flow_runs": {"start_time": {"is_null_": False}}}
    )
    studies = api(
        configured, "flow_runs/filter", {"flow_runs": {"parent_flow_run_id": {"any_": [parent["id"]]}}}
    )
    assert sorted((each["name"], each["state_name"]) for each in studies) == [(n, "Completed") for n in names]
    held = [api(configured, f"{kind}/filter") for kind in ("deployments", "flow_runs", "logs", "artifacts")]
    assert SECRET not in json.dumps(held) + "".join(served.lines) + first.stderr
    assert not any(SECRET.encode() in data for data in contents(tmp_path).values())


def test_a_failed_download_leaves_its_study_and_lets_the_others_finish(service, call, tmp_path, monkeypatch):
    (tmp_path / "site.toml").write_text(
        "[[study]]\nname = 'japan'\nbbox = [130, 30, 140, 40]\n[[study]]\nname = 'ca'"
    )
    (tmp_path / "site" / "japan").mkdir(parents=True)
    (tmp_path / "site" / "japan" / "results.json").write_text(
        '{"format_version": 1, "run": "an earlier one"}'
    )
    service.fail("404", matching="minlongitude=128")
    done = call(
        "refresh", "--config", "site.toml", "--out", "site", "--data-dir", "data", "--usgs-url", service.url
    )
    assert (done.returncode, done.stdout) == (1, f"{tmp_path / 'site' / 'index.html'}\n")
    assert "Error: 1 of 2 studies failed. japan: The event service" in done.stderr
    assert "an earlier one" in (tmp_path / "site" / "japan" / "results.json").read_text()
    overview = (tmp_path / "site" / "index.html").read_text("utf-8")
    assert re.findall(r'<article id="place-(\w+)"( data-failed)?', overview) == [
        ("japan", " data-failed"),
        ("ca", ""),
    ]
    assert service.url not in overview


def test_files_are_read_once_and_a_bug_in_one_study_spares_the_next(call, tmp_path, monkeypatch):
    reads, built = [], []

    def build_report(study, catalog, store):
        built.append((study.name, len(catalog.events)))
        raise ZeroDivisionError("a bug")

    monkeypatch.setattr(source, "read_catalog", lambda *a, **k: reads.append(a) or read_catalog(*a, **k))
    monkeypatch.setattr(site_flows, "build_report", build_report)
    (tmp_path / "site.toml").write_text("".join(f"[[study]]\nname = '{name}'\n" for name in "abc"))
    done = call("report", "--config", "site.toml", "--input", SAMPLE)
    assert (len(reads), sorted(built)) == (1, [("a", 924), ("b", 924), ("c", 924)])
    assert "3 of 3 studies failed. a, b, c: ZeroDivisionError: a bug" in done.stderr
    assert feedparser.parse(tmp_path / "report" / "feed.xml").feed.title == "Earthquakes"


@pytest.mark.parametrize("status", [200, 500])
def test_a_single_study_tells_of_an_earthquake_even_if_its_report_fails(service, call, monkeypatch, status):
    monkeypatch.setattr("quakerate.flows.refresh.build_report", lambda *_: 1 / 0)
    with webhook() as hook:
        hook.status = status
        monkeypatch.setenv("QUAKERATE_NOTIFY", hook.address)
        for name, magnitude in (("before", 6.0), ("after", 7.1)):
            service.events[name] = Event(name, service.clock, magnitude, place=name)
            service.clock += DAY_MS
            with pytest.raises(ZeroDivisionError) as failure:
                call("refresh", "--usgs-url", service.url, "--data-dir", "data")
    assert [each["title"] for each in hook.messages] == ["M7.1 earthquake: after"] * (status == 200)
    assert ("The next refresh tries again" in " ".join(failure.value.__notes__)) == (status == 500)
