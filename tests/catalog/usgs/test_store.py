import errno
import random
import re
from pathlib import Path

import pandas as pd
import pytest

from quakerate.catalog.model import COLUMNS
from quakerate.catalog.usgs import versions as histories
from quakerate.catalog.usgs.store import list_stores, open_store
from quakerate.errors import QuakerateError
from support.mirror import SCOPE, Mirror, held, scattered


def test_a_store_gives_back_what_was_written(mirror):
    written = mirror.refresh()
    store = open_store(written.path)
    catalog = store.catalog()
    pd.testing.assert_frame_equal(store.history.versions, written.history.versions)
    assert catalog.events.dtypes.astype(str).to_dict() == COLUMNS
    assert (store.scope, store.history.refreshes) == (SCOPE, written.history.refreshes)
    assert (catalog.coverage.period.end, catalog.coverage.box) == (store.watermark, SCOPE.box)


def test_an_empty_store(service, mirror):
    service.serve([], clock=service.clock)
    mirror.refresh()
    assert open_store(mirror.refresh(days=1).path).catalog().events.empty


def test_format_1_stays_readable():
    """The file is a store as the first release wrote it. Never write it again."""
    store = open_store(Path(__file__).with_name("format-1.parquet"))
    assert store.scope == SCOPE
    assert store.watermark == pd.Timestamp("2020-01-02", tz="UTC")
    assert store.catalog().events["id"].tolist() == ["nc0", "ci1", "nc3", "nc4"]
    assert len(store.history.changes()) == 2


@pytest.mark.parametrize("keep", [0, 0.5, 0.999])
def test_a_cut_store_is_named_and_left_alone(service, mirror, keep):
    path = mirror.refresh().path
    path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    before = mirror.files()
    for use in (mirror.refresh, lambda: open_store(path), lambda: list_stores(mirror.folder, service.url)):
        with pytest.raises(QuakerateError, match=f"{re.escape(str(path))} is damaged"):
            use()
    assert mirror.files() == before
    assert list_stores(mirror.folder, "http://127.0.0.1:1/another") == []


def test_no_flipped_bit_changes_what_is_read(mirror):
    good = mirror.refresh()
    whole, rng, caught = good.path.read_bytes(), random.Random(0), 0
    for _ in range(200):
        flipped = bytearray(whole)
        flipped[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        good.path.write_bytes(flipped)
        try:
            store = open_store(good.path)
        except QuakerateError as error:
            assert good.path.name in str(error)
            caught += 1
        else:
            assert (store.scope, store.watermark) == (good.scope, good.watermark)
            pd.testing.assert_frame_equal(store.history.events, good.history.events)
    assert caught > 100


def test_a_newer_store_is_named_and_left_alone(mirror, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr("quakerate.catalog.usgs.store.FORMAT_VERSION", 2)
        path = mirror.refresh().path
    before = mirror.files()
    with pytest.raises(QuakerateError, match=f"{path.name} was written by a newer quakerate"):
        mirror.refresh(full=True)
    assert mirror.files() == before


def test_a_full_disk_leaves_events_and_watermark_as_they_were(service, mirror, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    mirror.refresh()
    before = mirror.files()
    service.revise("nc1", mag=6.0)
    with monkeypatch.context() as full, pytest.raises(QuakerateError, match="No space left"):
        full.setattr("os.fsync", no_room)
        mirror.refresh(days=1)
    assert mirror.files() == before
    assert held(mirror.refresh(days=1)) == mirror.truth()


def test_history_is_bounded_and_still_replays(service, tmp_path, monkeypatch):
    monkeypatch.setattr(histories, "LATEST_KEPT", 3)
    monkeypatch.setattr(histories, "MOST_KEPT", 6)
    service.serve(scattered(2))
    events = Mirror(service, tmp_path).refresh().history.events
    history, start = None, pd.Timestamp("2021-01-01", tz="UTC")
    for number in range(1, 21):
        now = start + pd.Timedelta(hours=8 * (number - 1))
        history = histories.record(
            history, events.assign(mag=[4.0, float(number)]), watermark=now, full=False
        )
    kept = [refresh.number for refresh in history.refreshes]
    assert kept == [12, 15, 17, 18, 19, 20]
    assert history.versions["mag"].tolist() == [4.0, *kept]
