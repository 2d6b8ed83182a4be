"""A first download, saved window by window beside the store that it will become, so that it can resume."""

import logging
import shutil
from pathlib import Path

import pandas as pd

from quakerate.atomic import write_atomically
from quakerate.catalog.usgs.client import Client
from quakerate.catalog.usgs.store import encode_table, read_table, reading
from quakerate.catalog.usgs.versions import EVENT_COLUMNS
from quakerate.catalog.usgs.windows import joined, windows
from quakerate.errors import QuakerateError

log = logging.getLogger("quakerate.progress")


def download(
    client: Client, store: Path, start: pd.Timestamp, now: pd.Timestamp, *, longest_pause: pd.Timedelta
) -> tuple[pd.DataFrame, pd.Timestamp | None]:
    """The events and, if it resumes, the service's clock when the download began. Hold the store's lock."""
    folder = store.with_suffix(".partial")
    parts, reached, begun_at = [], start, now
    try:
        for number, part in enumerate(sorted(folder.glob("[0-9]*.parquet"))):
            with reading(part):
                if int(part.stem) != number:
                    raise ValueError("a window is missing")
                header, events = read_table(part)
                reached, begun_at = pd.Timestamp(header["end"]), pd.Timestamp(header["begun_at"])
                parts.append(events.astype(EVENT_COLUMNS))
    except QuakerateError:
        log.info(f"The unfinished download in {folder} cannot be read; starting it again")
        parts = []
    if is_resumed := bool(parts) and now - longest_pause < begun_at <= now:
        log.info(f"Resuming the download from {reached.date()}")
    else:
        parts, reached, begun_at = [], start, now
        discard(store)
    for end, events in windows(client, reached, now, progress_from=start):
        folder.mkdir(exist_ok=True)
        header = {"end": end.isoformat(), "begun_at": begun_at.isoformat()}
        write_atomically(folder / f"{len(parts):06}.parquet", encode_table(header, events))
        parts.append(events)
    return joined(parts), begun_at if is_resumed else None


def discard(store: Path) -> None:
    if (folder := store.with_suffix(".partial")).exists():
        shutil.rmtree(folder)
