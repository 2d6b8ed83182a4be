"""Fetching a stretch of time in as many searches as the service needs, and finding where counts disagree."""

import logging
from collections.abc import Iterable, Iterator

import pandas as pd

from quakerate.catalog.usgs.client import Client, TooWide

log = logging.getLogger("quakerate.progress")

FIRST_WINDOW = pd.Timedelta(days=4 * 365)
# Well under the cap of 20,000, since the next window may hold a great earthquake's aftershocks.
EVENTS_PER_WINDOW = 12_000
# A stretch that disagrees is listed, not halved again, once it is this short or holds this few events.
NARROW_ENOUGH = pd.Timedelta(days=366)
FEW_ENOUGH = 3_000


def windows(
    client: Client,
    start: pd.Timestamp,
    end: pd.Timestamp,
    *,
    updated_after: pd.Timestamp | None = None,
    progress_from: pd.Timestamp | None = None,
) -> Iterator[tuple[pd.Timestamp, pd.DataFrame]]:
    """The end and the events of each search, oldest first. Neighbouring windows share their boundary.

    Each window's length follows from how full the one before it was.
    """
    if progress_from:
        days = max((end - progress_from).days, 1)
        log.info(f"Downloading the catalog since {progress_from.date()}", extra={"done": 0, "total": days})
    seconds = (FIRST_WINDOW if updated_after is None else end - start).total_seconds()
    while True:
        remaining = (end - start).total_seconds()
        seconds = min(seconds, remaining)
        stop = end if seconds == remaining else start + pd.Timedelta(max(int(seconds), 1), "s")
        try:
            events = client.events(start, stop, updated_after=updated_after)
        except TooWide:
            seconds /= 2
            continue
        if progress_from:
            log.info(
                f"Listed {len(events):,} events from {start.date()} to {stop.date()}",
                extra={"done": days if stop == end else (stop - progress_from).days, "total": days},
            )
        yield stop, events
        if stop == end:
            return
        start = stop
        seconds *= min(2.0, EVENTS_PER_WINDOW / max(len(events), 1))


def fetch(client: Client, start: pd.Timestamp, end: pd.Timestamp, **options: pd.Timestamp) -> pd.DataFrame:
    return joined(events for _, events in windows(client, start, end, **options))


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts).drop_duplicates("id", keep="last", ignore_index=True)


def disagreements(
    client: Client, times: pd.Series, start: pd.Timestamp, end: pd.Timestamp
) -> Iterator[tuple[pd.Timestamp, pd.Timestamp]]:
    """Stretches in which the service does not count as many events as there are `times`."""
    try:
        count = client.count(start, end)
    except TooWide:
        pass
    else:
        if count == times.between(start, end).sum():
            return
        if count <= FEW_ENOUGH or end - start <= NARROW_ENOUGH:
            yield start, end
            return
    middle = (start + (end - start) / 2).floor("s")
    yield from disagreements(client, times, start, middle)
    yield from disagreements(client, times, middle, end)
