"""Making a store equal to what the service holds. docs/refresh.md gives the reasons for each step."""

import logging
from pathlib import Path

import pandas as pd

from quakerate.atomic import write_atomically
from quakerate.catalog.scope import Scope
from quakerate.catalog.usgs.client import Client, Patience
from quakerate.catalog.usgs.download import discard, download
from quakerate.catalog.usgs.store import Store, list_stores, open_store, store_path, writing
from quakerate.catalog.usgs.versions import CatalogVersions, preferred_ids, record
from quakerate.catalog.usgs.windows import disagreements, fetch
from quakerate.errors import InputError, QuakerateError

log = logging.getLogger("quakerate.progress")

# `updated` is stamped by the sending network, and the record can reach the service well after that.
LATE_UPDATES = pd.Timedelta(days=1)
RECENT = pd.Timedelta(days=30)
# Under a week, so that a daily schedule lists on every seventh day despite jitter and daylight saving.
FULL_REFRESH_EVERY = pd.Timedelta(days=6, hours=22)

# Enough for any town to share California's store. A far wider one costs more to refresh than a new one.
MOST_SHARED_AREAS = 25

REFUSED_SHARE = 0.10
REFUSED_COUNT = 50


def sync(
    data_dir: Path,
    url: str,
    scope: Scope,
    *,
    full: bool = False,
    accept_removals: bool = False,
    patience: Patience | None = None,
) -> Store:
    """Update the narrowest store that holds `scope`, or make one. On failure every store stays as it was."""
    scope, path = _chosen(data_dir, url, scope)
    with writing(path), Client(url, scope, patience) as client:
        # Opened under the lock, since the run that held it before may have made or changed the store.
        old = open_store(path) if path.exists() else None
        start = scope.start.floor("s")
        now = client.clock(old.watermark if old else start)
        if now <= start:
            raise InputError(
                f"--start lies after the service's present time, {now.date()}. Give an earlier one."
            )

        if old is None:
            events, begun_at = download(client, path, start, now, longest_pause=FULL_REFRESH_EVERY)
            if begun_at:
                events = _catch_up(client, events, start, begun_at, now)
            listed_at = begun_at or now
        elif full or now < old.watermark or now - old.listed_in_full_at >= FULL_REFRESH_EVERY:
            events, listed_at = fetch(client, start, now, progress_from=start), now
        else:
            events = _catch_up(client, old.history.events, start, old.watermark, now)
            listed_at = old.listed_in_full_at

        # Searches include their end, and a store's period does not.
        events = events[events["time"] < now]
        is_full = old is None or listed_at != old.listed_in_full_at or full
        history = record(old.history if old else None, events, watermark=now, full=is_full)
        if old and not accept_removals:
            _refuse_mass_removal(old, history)
        store = Store(path, client.url, scope, now, listed_at, old.inherited_refreshes if old else 0, history)
        write_atomically(path, store.encoded)
        discard(path)
    log.info(
        f"Stored {len(events):,} events up to {now:%Y-%m-%d %H:%M} UTC ({client.requests_made} requests)"
    )
    return store


def _chosen(data_dir: Path, url: str, scope: Scope) -> tuple[Scope, Path]:
    shared = [
        (store.scope, store.path)
        for store in list_stores(data_dir, url, scope)
        if store.scope.holds(scope) and store.scope.square_degrees <= MOST_SHARED_AREAS * scope.square_degrees
    ]
    return min(
        shared,
        key=lambda each: (each[0].square_degrees, -each[0].magnitude_floor, -each[0].start.timestamp()),
        default=(scope, store_path(data_dir, url, scope)),
    )


def _catch_up(
    client: Client, events: pd.DataFrame, start: pd.Timestamp, since: pd.Timestamp, now: pd.Timestamp
) -> pd.DataFrame:
    """`events`, which were right at `since`, brought up to `now`."""
    log.info(f"Asking for changes since {since:%Y-%m-%d %H:%M} UTC")
    events = _upserted(events, fetch(client, start, now, updated_after=since - LATE_UPDATES))
    # A deletion, a merger or a revision out of the scope shows only as an absence from an answer.
    events = _relisted(client, events, max(start, min(now - RECENT, since)), now)
    for first, last in disagreements(client, events["time"], start, now):
        log.info(f"The service's count differs from {first.date()} to {last.date()}; fetching that again")
        events = _relisted(client, events, first, last)
    return events


def _relisted(client: Client, events: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    return _upserted(events[~events["time"].between(start, end)], fetch(client, start, end))


def _upserted(events: pd.DataFrame, incoming: pd.DataFrame) -> pd.DataFrame:
    """The later fetch wins whatever `updated` says, since that can stand still or go back."""
    replaced = events["id"].isin(incoming["id"]) | events["id"].isin(list(preferred_ids(incoming)))
    return pd.concat([events[~replaced], incoming], ignore_index=True)


def _refuse_mass_removal(old: Store, history: CatalogVersions) -> None:
    removed, held = int((history.changes()["after"] < 0).sum()), len(old.history.events)
    if removed > REFUSED_COUNT and removed > REFUSED_SHARE * held:
        raise QuakerateError(
            f"The service no longer lists {removed:,} of the {held:,} events in {old.path}, which looks "
            "like a fault of its own. Nothing was changed. Try again later or, if they really are gone, "
            "run `quakerate refresh --accept-removals` with the same options."
        )
