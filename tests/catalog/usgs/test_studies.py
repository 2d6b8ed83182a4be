"""A study's figures and history are its own, whatever else has used the data folder."""

import errno
import json
import os
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

from quakerate.alerts.telling import LEDGER
from quakerate.catalog.usgs.store import encode_table, open_store, read_table, store_path
from quakerate.errors import InputError, QuakerateError
from quakerate.findings.declustering import decluster_by_windows
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wiring import at_once
from quakerate.flows import refresh as refresh_flow
from quakerate.flows import report as report_flow
from quakerate.report import outputs
from quakerate.sample.selection import select
from quakerate.sample.source import find_catalog
from quakerate.sample.study_store import next_store
from quakerate.study import Study
from quakerate.tasks import catalog, notify, publish
from support.mirror import SCOPE, Mirror, scattered
from support.reports import Report
from support.standin_events import DAY_MS, Event, milliseconds, read_events

PARKFIELD = {"circle": (36.5, -120, 100)}
RIDGECREST = {"circle": (35.7, -117.55, 100)}


class Desk:
    """Runs the flows' own steps with no Prefect server, and of the sections only that on changes."""

    def __init__(self, service, folder):
        self.service, self.folder = service, folder

    def study(self, out="report", **options):
        return Study(
            out=self.folder / out, data_dir=self.folder / "data", usgs_url=self.service.url, **options
        )

    def refresh(self, **options):
        self.service.requests.clear()
        return self._run(refresh_flow.refresh, self.study(**options))

    def report(self, **options):
        return self._run(report_flow.report, self.study(**options))

    def quake(self, name):
        """A day passes, with one earthquake."""
        self.service.events[name] = Event(name, self.service.clock + 1000, latitude=36.5)
        self.service.clock += DAY_MS

    def _run(self, flow, study):
        flow.fn(study)
        return Report(study.out).results


def without_space_time(analysis, *arguments):
    """The slowest analysis has no bearing on a study's history."""
    if analysis.__name__ == "fit_space_time":
        return lambda: Unavailable("a test that asks for it")
    return at_once(analysis, *arguments)


@pytest.fixture
def desk(service, tmp_path, monkeypatch):
    for task in (catalog.load_catalog, catalog.select_events, publish.publish_report):
        monkeypatch.setattr(report_flow, task.fn.__name__, task.fn)
    monkeypatch.setattr(refresh_flow, "fetch_catalog", catalog.fetch_catalog.fn)
    monkeypatch.setattr(refresh_flow, "notify", notify.notify.fn)
    monkeypatch.setattr(refresh_flow, "unsearched", lambda value: value)
    monkeypatch.setattr(report_flow, "as_task", without_space_time)
    monkeypatch.setattr(report_flow, "unsearched", lambda value: value)
    monkeypatch.setattr("quakerate.report.files.charts_of", lambda *_: {})
    monkeypatch.setattr(publish, "create_table_artifact", lambda *_, **__: None)
    return Desk(service, tmp_path)


@pytest.fixture(scope="module")
def real_events(shared):
    return read_events(shared / "catalogs" / "california")


def added(results):
    return [change["event"]["id"] for change in results["history"]["added"]["all"]]


def test_the_second_study_of_a_store_sees_ridgecrest(desk, service, real_events):
    service.serve(real_events, clock=milliseconds("2019-07-04T06:00"))
    desk.refresh()
    first = desk.refresh(**RIDGECREST)
    service.clock = milliseconds("2019-07-06T06:00")
    desk.refresh()
    second = desk.refresh(**RIDGECREST)
    assert (first["sample"]["n_events"], second["sample"]["n_events"]) == (147, 394)
    assert first["history"]["previous_refresh_at"] is None
    assert second["history"]["added"]["count"] == len(added(second)) == 247
    assert second["history"]["added"]["largest"][0]["event"]["mag"] == 7.1
    assert len(list((desk.folder / "data").glob("*.parquet"))) == 1


def test_a_fresher_store_without_the_early_years_does_not_serve(desk, service, real_events):
    def mainshocks():
        study = desk.study(**RIDGECREST, start="2019-08-01")
        return decluster_by_windows(select(find_catalog(study)[0], study)).n_mainshocks

    service.serve(real_events)
    desk.refresh(**RIDGECREST, start="2019-08-01")
    assert mainshocks() == 23
    service.clock += 1000
    desk.refresh(start="2024-08-01")
    assert mainshocks() == 23


def test_a_store_that_lacks_part_of_the_scope_is_refused(desk):
    desk.refresh()
    for options in ({"start": "1998-01-01"}, {"min_magnitude": 3}):
        with pytest.raises(InputError, match=r"holds all that this study needs.*quakerate refresh --"):
            desk.report(**options)


def test_a_wider_store_is_cut_to_the_scope(desk, service):
    inside = service.events["nc100"]
    beyond = {
        "far": {"longitude": 140.0},
        "small": {"mag": 2.2},
        "early": {"time": milliseconds("1992-01-01")},
    }
    service.events |= {name: replace(inside, id=name, **fields) for name, fields in beyond.items()}
    desk.refresh(region="all", min_magnitude=3, start="1995-01-01")
    cut = find_catalog(desk.study())[0]
    own = Mirror(service, desk.folder / "own", desk.study().scope()).refresh().catalog()
    pd.testing.assert_frame_equal(cut.events, own.events)
    assert replace(cut, events=None) == replace(own, events=None)


def test_47_new_events_are_all_listed_newest_first(desk):
    desk.refresh()
    names = [f"ci{number}" for number in range(47)]
    for name in names:
        desk.quake(name)
    assert added(desk.refresh()) == names[::-1]
    page = Report(desk.folder / "report").html
    places = [page.index(f'eventpage/{name}"', page.index("<tbody>")) for name in names[::-1]]
    assert places[:10] == sorted(places[:10])
    assert places[9] < page.index("<summary>37 more added") < places[-1]


def test_a_threshold_that_the_check_moves_is_told_once_and_makes_no_false_step(desk, service):
    def told(results):
        return [each["text"] for each in results["notices"] if each["code"] == "completeness_changed"]

    assert desk.refresh()["study"]["min_magnitude"] == 3.5
    now = service.clock
    for number, event in enumerate(scattered(40, seed=1)):
        time = now + (number + 1) * 30 * DAY_MS
        service.events[f"ci{number}"] = replace(event, id=f"ci{number}", time=time, mag=event.mag + 0.5)
    service.clock += 41 * 30 * DAY_MS
    results = desk.refresh()
    threshold = results["study"]["min_magnitude"]
    assert threshold > 3.5 and "complete for M3.5 or more in the whole window" in told(results)[0]
    counted = [event.time for event in service.events.values() if event.mag >= threshold]
    before = sum(time < now for time in counted)
    assert [each["n_events"] for each in results["history"]["refreshes"]] == [before, len(counted)]
    assert (len(added(results)), results["history"]["removed"]["count"]) == (len(counted) - before, 0)
    service.clock += DAY_MS
    assert told(desk.refresh()) == []


def test_a_refresh_of_the_world_leaves_california_its_store_and_history(desk, service):
    for day in range(10):
        desk.quake(f"day{day}")
        desk.refresh()
    desk.quake("seen-by-the-world")
    desk.refresh(region="all")
    desk.quake("last")
    results = desk.refresh()
    assert len(results["history"]["refreshes"]) == 11
    assert added(results) == ["last", "seen-by-the-world"]
    assert not any("minlongitude=-180" in target for target in service.requests)


def test_california_is_not_refreshed_through_the_worlds_store(desk, service):
    desk.refresh(region="all")
    desk.report()
    desk.quake("new")
    results = desk.refresh()
    assert (added(results), len(results["history"]["refreshes"])) == (["new"], 2)
    assert not any("minlongitude=-180" in target for target in service.requests)


def test_each_folder_has_its_own_last_report(desk):
    desk.refresh(out="daily")
    assert desk.refresh(out="weekly")["history"]["previous_refresh_at"] is None
    for name in ("one", "two"):
        desk.quake(name)
        assert added(desk.refresh(out="daily")) == [name]
    assert added(desk.refresh(out="weekly")) == ["two", "one"]


def test_changes_outlive_the_thinning_and_the_loss_of_the_shared_store(desk, service, monkeypatch):
    monkeypatch.setattr("quakerate.catalog.usgs.versions.MOST_KEPT", 2)
    service.revise("nc1", mag=4.0, latitude=36.5, longitude=-120.0)
    desk.refresh(out="other")
    desk.refresh(**PARKFIELD)
    for mag in (4.1, 4.2, 4.3):
        service.revise("nc1", mag=mag)
        desk.refresh(out="other")
    (change,) = desk.refresh(**PARKFIELD)["history"]["revised"]["all"]
    assert change["revision"]["mag"] == [4.0, 4.3]
    shutil.rmtree(desk.folder / "data")
    desk.quake("new")
    assert added(desk.refresh(**PARKFIELD)) == ["new"]


def test_an_offline_report_keeps_its_changes_until_the_data_move(desk):
    desk.refresh()
    desk.quake("one")
    assert desk.refresh()["history"] == desk.report(level=0.9)["history"]
    desk.quake("two")
    desk.refresh(**PARKFIELD)
    assert added(desk.report()) == ["two"]
    assert added(desk.refresh()) == []


def test_a_report_folder_that_starts_empty_keeps_its_history(desk):
    desk.refresh()
    shutil.rmtree(desk.folder / "report")
    desk.quake("new")
    assert added(desk.refresh()) == ["new"]


@pytest.mark.parametrize(
    ("writes", "option"), [(1, "--out"), (2, "--data-dir"), *((n, "--out") for n in (3, 4, 5, 6))]
)
def test_a_full_disk_at_any_write_loses_no_change(desk, monkeypatch, writes, option):
    def fsync(_, done=[]):  # noqa: B006
        done.append(None)
        if len(done) == writes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def published():
        # The record of alerts counts the failure.
        paths = set((desk.folder / "report").iterdir()) - {desk.folder / "report" / LEDGER}
        return {path.name: path.read_bytes() for path in paths}

    desk.refresh()
    before = published()
    desk.quake("new")
    with monkeypatch.context() as full, pytest.raises(QuakerateError, match=option) as failure:
        full.setattr("os.fsync", fsync)
        desk.refresh()
    assert os.strerror(errno.ENOSPC) in str(failure.value)
    assert published() == before
    assert added(desk.refresh()) == ["new"]


def test_a_zero_byte_store_stops_only_what_needs_it(desk, service):
    desk.refresh()
    world = store_path(desk.folder / "data", service.url, Study(region="all").scope())
    world.touch()
    assert desk.refresh()["sample"]["n_events"] == desk.report()["sample"]["n_events"] == 200
    for run in (desk.refresh, desk.report):
        with pytest.raises(QuakerateError, match=f"{world.name} is damaged"):
            run(region="all")


def test_a_damaged_or_newer_study_store_is_named_and_left_alone(desk, monkeypatch):
    desk.refresh()
    (path,) = (desk.folder / "report").glob(outputs.STUDY_STORE)
    header, rows = read_table(path)
    for content, says in (
        (b"", "is damaged"),
        (encode_table(header | {"format_version": 2}, rows), "was written by a newer"),
    ):
        path.write_bytes(content)
        with pytest.raises(QuakerateError, match=f"{path.name} {says}"):
            desk.refresh()
        assert path.read_bytes() == content
    path.unlink()
    assert len(desk.refresh()["history"]["refreshes"]) == 2


def test_a_study_store_of_format_1_stays_readable(tmp_path):
    """The file is one as first released, of the default study, under its name. Never write it again."""
    first = open_store(Path(__file__).with_name("format-1.parquet"))
    study = Study(out=tmp_path, data_dir=tmp_path, usgs_url=first.url)
    shutil.copy(
        Path(__file__).with_name("study-format-1.parquet"), tmp_path / ".quakerate-study-79dc353cee.parquet"
    )
    history = next_store(study, first, refreshed=True).history
    assert [refresh.number for refresh in history.refreshes] == [1, 2, 3]


@pytest.fixture
def upgraded(desk, service):
    """A data folder as the first release left it, after refreshes on 1 and 2 January 2020."""
    path = store_path(desk.folder / "data", service.url, SCOPE)
    path.parent.mkdir()
    shutil.copy(Path(__file__).with_name("format-1.parquet"), path)
    events = [
        Event(
            row.id,
            row.time.value // 10**6,
            row.mag,
            row.latitude,
            row.longitude,
            None if row.id == "ci1" else 8.0,
            other_ids=("nc1",) * (row.id == "ci1"),
        )
        for row in open_store(path).history.events.itertuples()
    ]
    service.serve(events, clock=milliseconds("2020-01-02"))
    return desk


def summary(results):
    history = results["history"]
    counts = [history[kind]["count"] for kind in ("added", "revised", "removed")]
    return [each["n_events"] for each in history["refreshes"]], counts


def test_a_history_from_the_first_release_carries_on(upgraded):
    assert summary(upgraded.report()) == ([5, 4], [0, 1, 1])
    upgraded.quake("new")
    assert summary(upgraded.refresh()) == ([5, 4, 5], [1, 0, 0])
    # A study whose first turn comes later does not take the refreshes made since for its own.
    assert summary(upgraded.refresh(bbox=(-121, 36, -119, 37))) == ([5, 4, 5], [1, 0, 0])


def test_it_carries_on_from_the_report_that_the_first_release_published(upgraded):
    report = upgraded.report(out="model")
    report["run"]["retrieved_at"] = "2020-01-01T00:00:00Z"
    (upgraded.folder / "report").mkdir()
    (upgraded.folder / "report" / "results.json").write_text(json.dumps(report))
    upgraded.quake("new")
    assert summary(upgraded.refresh()) == ([5, 5], [1, 1, 1])


@pytest.mark.parametrize("end", [None, "today"])
def test_a_study_whose_window_moves_keeps_one_store_and_its_history(desk, monkeypatch, end):
    class ServiceClock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(desk.service.clock / 1000, tz)

    monkeypatch.setattr("quakerate.study.datetime", ServiceClock)
    desk.service.clock = milliseconds("2021-03-01T06:00")
    for day in range(4):
        desk.quake(f"before{day}")
    reports = []
    for day in range(3):
        # One in the small hours, which the window of `--end today` takes in only tomorrow.
        desk.service.events[f"early{day}"] = Event(
            f"early{day}", desk.service.clock - 3_600_000, latitude=36.5
        )
        reports.append(desk.refresh(start="-3d", end=end, **PARKFIELD))
        desk.quake(f"after{day}")

    assert [each["study"]["start"][:10] for each in reports] == ["2021-03-02", "2021-03-03", "2021-03-04"]
    history = reports[-1]["history"]
    assert [each["window_rate"] for each in history["refreshes"]] == pytest.approx(
        [each["estimates"]["window_rate"] for each in reports]
    )
    assert [each["cause"] for each in history["added"]["all"]] == ["new", "new"]
    assert history["removed"]["count"] == 0
    assert len(list(desk.folder.rglob("*.parquet"))) == 3  # the shared one, the study's own, and its spare
