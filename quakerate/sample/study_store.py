"""A study's own store: its scope as it stood at each of its reports, kept in the report's folder.

Other studies refresh, replace and thin the shared stores. This one moves only when its study publishes.
"""

import json
from pathlib import Path

import pandas as pd

from quakerate.atomic import write_atomically
from quakerate.catalog.checksum import checksum
from quakerate.catalog.places.atlas import territory_named
from quakerate.catalog.places.town_names import town_named
from quakerate.catalog.usgs.store import Store, digest, list_stores, open_store, writing
from quakerate.catalog.usgs.versions import CatalogVersions, record
from quakerate.sample.depths import limits_depth
from quakerate.study import DEFAULT_RADIUS_KM, DEFAULT_START, NAMED_REGIONS, STUDY_STORE, Study


def next_store(study: Study, shared: Store, *, refreshed: bool) -> Store:
    """The study's store as a report from `shared` will leave it. Nothing is written."""
    events = shared.history.events
    events = events[study.scope().contains(events) & (events["status"] != "deleted")]
    if isinstance(study.end, str):  # else an event would be old news by the time that the window reached it
        events = events[events["time"] < study.end_time()]
    path, latest = study.out / _name(study), shared.history.refreshes[-1]
    kept = [each for each in (path, _spare(study)) if each.exists()]
    history = open_store(kept[0]).history if kept else _inherited(study)
    # A report made again from the same data is the same report, and keeps its changes.
    if (
        refreshed
        or history is None
        or history.refreshes[-1].watermark != latest.watermark
        or checksum(history.events) != checksum(events)
    ):
        history = record(history, events, watermark=latest.watermark, full=latest.full)
    return Store(path, shared.url, study.scope(), latest.watermark, shared.listed_in_full_at, 0, history)


def keep_spare(study: Study, store: Store) -> None:
    """For a report folder that starts empty at each run, as in CI. Call it only after publishing."""
    with writing(spare := _spare(study)):
        write_atomically(spare, store.encoded)


def _name(study: Study) -> str:
    """From what selects the events, so that studies which share a folder stay apart."""
    # A day that moves stands as it was given, so that tomorrow's study is the same one.
    selection = [study.usgs_url, _area(study), study.min_magnitude, study.start or DEFAULT_START, study.end]
    # Only where they are given, so that a study without them keeps the name that it has had.
    selection += [study.min_depth, study.max_depth] if limits_depth(study) else []
    return STUDY_STORE.replace("*", digest(json.dumps(selection, default=str)))


def _area(study: Study) -> object:
    """The same however a name was spelt, and whatever the title."""
    if study.near:
        town = town_named(study.near)
        return town.latitude, town.longitude, study.radius or DEFAULT_RADIUS_KM
    if path := study.region_file():
        return path.read_bytes().hex()
    if study.region and study.region not in NAMED_REGIONS:
        return territory_named(study.region).label
    return study.bbox or study.circle or study.region or "california"


def _spare(study: Study) -> Path:
    return study.data_dir / "studies" / f"{digest(str(study.out.resolve()) + _name(study))}.parquet"


def _inherited(study: Study) -> CatalogVersions | None:
    """The refreshes that version 0.1.0 made, up to the study's last report, from the store with the most."""
    scope = study.scope()
    stores = [each for each in list_stores(study.data_dir, study.usgs_url, scope) if each.scope.holds(scope)]
    oldest = max(stores, key=lambda store: store.inherited_refreshes, default=None)
    if oldest is None or not oldest.inherited_refreshes:
        return None
    history, reported_at = open_store(oldest.path).history, _reported_at(study) or oldest.watermark
    refreshes = tuple(
        refresh
        for refresh in history.refreshes
        if refresh.number <= oldest.inherited_refreshes and refresh.watermark <= reported_at
    )
    if not refreshes:
        return None
    rows, last = history.versions, refreshes[-1].number
    rows = rows[scope.contains(rows) & (rows["status"] != "deleted") & (rows["first_refresh"] <= last)]
    rows = rows.assign(last_refresh=rows["last_refresh"].clip(upper=last))
    return CatalogVersions(refreshes, rows.reset_index(drop=True))


def _reported_at(study: Study) -> pd.Timestamp | None:
    """When the data of the report in the folder were retrieved, if it is this study's."""
    try:
        results = json.loads((study.out / "results.json").read_bytes())
        about, retrieved_at = results["study"], results["run"]["retrieved_at"]
        found = results["source"]["kind"], about["area"], about["min_magnitude"], pd.Timestamp(about["start"])
    except (OSError, ValueError, LookupError):
        return None
    wanted = "store", study.area().name, study.min_magnitude, study.start_or_default()
    return pd.Timestamp(retrieved_at) if found == wanted else None
