"""After a refresh the store equals what the service holds."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from quakerate.catalog.usgs.store import list_stores, open_store
from quakerate.errors import InputError, QuakerateError
from quakerate.flows.refresh import refresh
from quakerate.flows.server import connected
from quakerate.sample.selection import select
from quakerate.sample.source import find_catalog
from quakerate.study import Study
from support.mirror import SCOPE, Mirror, held, scattered
from support.reports import Report
from support.standin import StandIn
from support.standin_events import DAY_MS, Event, milliseconds, read_events


class Upheaval:
    """Random changes of every kind that the service is known to make."""

    def __init__(self, service, rng):
        self.service, self.rng, self.made = service, rng, 0

    def new_id(self):
        self.made += 1
        return f"us{self.made}"

    def add(self, *, age_days, updated=None):
        time = self.service.clock - self.rng.randrange(1001, age_days * DAY_MS)
        event = Event(self.new_id(), time, updated=self.service.clock if updated is None else updated)
        self.service.events[event.id] = event

    def pick(self, count=1):
        live = sorted(name for name, event in self.service.events.items() if event.status != "deleted")
        recent = [name for name in live if self.service.events[name].time > self.service.clock - 30 * DAY_MS]
        return self.rng.sample(recent if len(recent) >= count and self.rng.random() < 0.3 else live, count)

    def revision(self, event):
        return self.rng.choice(
            [
                {"mag": round(self.rng.uniform(2.5, 6), 2)},
                {"latitude": round(self.rng.uniform(33, 40), 3), "depth": None},
                {"time": event.time - self.rng.randrange(400 * DAY_MS)},
                {"type": "quarry blast"},
                {"place": f"{self.rng.randrange(99)} km S of Coalinga, CA"},
                {"id": self.new_id(), "other_ids": (event.id,)},
            ]
        )

    def announced(self):
        """Changes that move `updated` or lower a count. None raises a count unseen, so none hides another."""
        name, other = self.pick(2)
        event, service = self.service.events[name], self.service
        self.rng.choice(
            [
                lambda: self.add(age_days=2),
                lambda: self.add(age_days=6000),
                lambda: self.add(age_days=6000, updated=service.clock - DAY_MS // 2),
                lambda: self.add(age_days=20, updated=0),
                lambda: service.revise(name, **self.revision(event)),
                lambda: service.revise(name, **self.revision(event)),
                lambda: service.revise(name, id=self.new_id(), other_ids=()),
                lambda: service.revise(name, mag=self.rng.choice([2.49, None])),
                lambda: service.revise(name, longitude=-100.0),
                lambda: service.revise(name, time=milliseconds("1994-12-31")),
                lambda: service.delete(name),
                lambda: service.merge(name, into=other),
                lambda: service.events.pop(name),
            ]
        )()

    def back_dated(self):
        self.add(age_days=6000, updated=0)

    def silent(self):
        (name,) = self.pick()
        self.service.revise(name, silently=True, **self.revision(self.service.events[name]))


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_leave_the_store_equal_to_a_fresh_download(seed, tmp_path, monkeypatch):
    # So that a small catalog is narrowed down by counts as a large one is.
    monkeypatch.setattr("quakerate.catalog.usgs.windows.FEW_ENOUGH", 40)
    rng = random.Random(seed)
    outside = [replace(event, id=f"small{event.id}", mag=2.0) for event in scattered(30, seed=99)]
    with StandIn(scattered(150, seed=seed) + outside, cap=90, empty_is_204=seed % 2 == 1) as service:
        mirror, upheaval = Mirror(service, tmp_path / "kept"), Upheaval(service, rng)
        store = mirror.refresh()
        hidden, catalogs, incremental = False, {1: held(store)}, 0
        for step in range(10):
            service.clock += rng.choice([1, 1, 6, 6, 24, 24, 24, 40 * 24]) * 3_600_000
            change = rng.choices([upheaval.announced, upheaval.back_dated, upheaval.silent], [7, 2, 1])[0]
            for _ in range(rng.randrange(1, 7)):
                change()
            hidden |= change == upheaval.silent
            store = mirror.refresh(full=step == 9)
            latest = store.history.refreshes[-1]
            catalogs[latest.number] = held(store)
            hidden &= not latest.full
            if not hidden:
                incremental += not latest.full
                assert held(store) == mirror.truth()
                fresh = Mirror(service, tmp_path / str(step)).refresh()
                pd.testing.assert_frame_equal(store.history.events, fresh.history.events)
                assert store.sha256 == fresh.sha256
    assert incremental > 0

    versions = open_store(store.path).history.versions
    for number, catalog in catalogs.items():
        then = versions[(versions["first_refresh"] <= number) & (number <= versions["last_refresh"])]
        assert sorted(zip(then["id"], then["mag"], strict=True)) == sorted(
            (name, fields[1]) for name, fields in catalog.items()
        )


def test_the_2019_catalog_becomes_the_reference_study(shared, reference, prefect_server, tmp_path):
    options = {"start": "2000-01-01", "end": "2025-02-16", "data_dir": tmp_path, "out": tmp_path / "report"}
    with StandIn(read_events(shared / "catalogs" / "california-as-of-2019")) as service:
        study = Study(**options, usgs_url=service.url)
        assert Mirror(service, tmp_path, study.scope()).refresh().watermark.year == 2019
        service.serve(read_events(shared / "catalogs" / "california"))
        with temporary_settings({PREFECT_API_URL: prefect_server}), connected(None):
            refresh(study)
    sample = select(find_catalog(study)[0], study)
    assert len(sample.events) == 2341
    assert sample.gaps.sum() == pytest.approx(9171.70279225, rel=1e-11)
    for name in ("events", "surroundings", "all_magnitudes"):
        table = getattr(sample, name)
        pd.testing.assert_frame_equal(table, getattr(reference, name)[table.columns])
    assert sample.window == reference.window

    # From R, SeismoStats 1.0.1 and SAPP 1.0.9.
    results = Report(study.out).results
    assert results["source"]["kind"] == "store"
    exact = results["intervals"]["exact"]
    assert (exact["low"], exact["high"]) == pytest.approx((0.244898937565, 0.265572711345), rel=1e-10)
    assert results["estimates"]["posterior_mean"] == pytest.approx(0.255198188108, rel=1e-10)
    assert results["tests"]["bayes_factor"]["log10"] == pytest.approx(620.600218249, rel=1e-10)
    assert results["fit"]["ks"]["statistic"] == pytest.approx(0.308747636581, rel=1e-10)
    assert results["fit"]["exponential_rejected"]
    assert results["declustering"]["gardner_knopoff"]["n_mainshocks"] == 910
    assert results["magnitudes"]["b_value"] == pytest.approx(1.1008, abs=5e-5)
    assert [results["etas"][name] for name in ("mu", "k", "c", "alpha", "p")] == pytest.approx(
        [0.102894, 0.00772429, 0.00147160, 2.079857, 1.080123], rel=1e-4
    )
    assert results["etas"]["log_likelihood"] == pytest.approx(-1918.84198, abs=1e-4)


def test_a_quiet_refresh_costs_four_requests(service, mirror):
    first = mirror.refresh()
    for _ in range(6):
        assert mirror.refresh(days=1).sha256 == first.sha256
        assert len(service.requests) == 4


def test_a_silent_edit_waits_for_the_weekly_listing(service, mirror):
    mirror.refresh()
    service.revise("nc5", silently=True, mag=6.5)
    assert [held(mirror.refresh(days=1))["nc5"][1] == 6.5 for _ in range(7)] == [False] * 6 + [True]


def test_full_finds_a_silent_edit_at_once(service, mirror):
    mirror.refresh()
    service.revise("nc5", silently=True, mag=6.5)
    assert held(mirror.refresh(full=True)) == mirror.truth()


def test_an_update_stamped_before_the_watermark_is_found(service, mirror):
    mirror.refresh()
    service.revise("nc5", mag=6.5, updated=service.clock - DAY_MS // 2)
    assert held(mirror.refresh(days=1)) == mirror.truth()


def test_a_live_event_that_another_lists_among_its_ids_is_kept(service, mirror):
    mirror.refresh()
    service.revise("nc5", other_ids=("nc6",))
    assert held(mirror.refresh(days=1)) == mirror.truth()


def test_an_old_deletion_is_found_without_listing_everything(service, mirror, monkeypatch):
    monkeypatch.setattr("quakerate.catalog.usgs.windows.FEW_ENOUGH", 0)
    mirror.refresh()
    service.delete("nc20")
    assert held(mirror.refresh(days=1)) == mirror.truth()
    listings = [target for target in service.requests if "orderby" in target and "updatedafter" not in target]
    assert len(listings) == 2


def test_the_watermark_is_the_services_clock_even_when_that_goes_back(service, mirror):
    service.clock += 500
    assert mirror.refresh().watermark.timestamp() == service.clock // 1000
    store = mirror.refresh(days=-200)
    assert store.watermark.timestamp() == service.clock // 1000
    assert held(store) == mirror.truth()


def test_a_start_in_the_future_is_the_users_mistake(service, tmp_path):
    with pytest.raises(InputError, match="--start"):
        Mirror(service, tmp_path, replace(SCOPE, start=pd.Timestamp("2100-01-01", tz="UTC"))).refresh()


@pytest.mark.parametrize(
    ("size", "removed", "refused"), [(200, 50, False), (200, 51, True), (600, 60, False), (600, 61, True)]
)
def test_mass_removal_needs_consent(service, mirror, size, removed, refused):
    service.serve(scattered(size))
    mirror.refresh()
    before = mirror.files()
    for number in range(removed):
        service.delete(f"nc{number}")
    if refused:
        with pytest.raises(QuakerateError, match=f"{removed} of the {size}.*--accept-removals"):
            mirror.refresh(days=1)
        assert mirror.files() == before
    assert len(held(mirror.refresh(days=1, accept_removals=refused))) == size - removed


def test_renaming_every_event_is_no_removal(service, mirror):
    mirror.refresh()
    for name in list(service.events):
        service.revise(name, id=f"ci{name}", other_ids=(name,))
    assert held(mirror.refresh(days=1)) == mirror.truth()


@pytest.fixture
def interrupted(service, mirror):
    service.fail("404", after=3)
    with pytest.raises(QuakerateError):
        mirror.refresh()
    service.mend()
    assert list_stores(mirror.folder, service.url) == []
    return mirror


def lists_from_the_start(service):
    return any("query" in t and "starttime=1995" in t and t.endswith("time-asc") for t in service.requests)


def test_an_interrupted_download_resumes_and_catches_up(service, interrupted):
    service.revise("nc1", mag=6.0)
    assert held(interrupted.refresh(days=2)) == interrupted.truth()
    assert not lists_from_the_start(service)
    assert not list(interrupted.folder.glob("*.partial"))


def test_an_old_interrupted_download_starts_again(service, interrupted):
    service.revise("nc1", silently=True, mag=6.0)
    assert held(interrupted.refresh(days=8)) == interrupted.truth()


@pytest.mark.parametrize("harm", [lambda part: part.write_bytes(b"PAR1"), lambda part: part.unlink()])
def test_a_damaged_interrupted_download_starts_again(service, interrupted, harm):
    harm(min(interrupted.folder.glob("*.partial/*.parquet")))
    assert held(interrupted.refresh()) == interrupted.truth()
    assert lists_from_the_start(service)


def test_refreshes_at_once_take_turns(service, mirror):
    with ThreadPoolExecutor(3) as pool:
        stores = list(pool.map(lambda _: mirror.refresh(), range(3)))
    assert sorted(store.history.refreshes[-1].number for store in stores) == [1, 2, 3]
    assert held(open_store(stores[0].path)) == mirror.truth()


def test_a_covering_store_is_updated_and_no_other_is_touched(service, mirror):
    wide = mirror.refresh()
    narrower = Mirror(service, mirror.folder, replace(SCOPE, magnitude_floor=4.0)).refresh(days=1)
    assert (narrower.path, narrower.scope) == (wide.path, SCOPE)

    before = mirror.files()
    deeper = Mirror(service, mirror.folder, replace(SCOPE, magnitude_floor=2.0)).refresh(days=1)
    with StandIn(scattered(5)) as other:
        assert len(held(Mirror(other, mirror.folder).refresh())) == 5
    assert mirror.files()[wide.path.name] == before[wide.path.name]
    assert [store.path for store in list_stores(mirror.folder, f"{service.url}/")] == [deeper.path, wide.path]


def test_a_data_folder_that_cannot_be_made(service, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--data-dir"):
        Mirror(service, tmp_path / "file" / "data").refresh()
    assert service.requests == []
