"""A first download, saved window by window beside the store that it will become, so that it can resume."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from quakerate.atomic import write_atomically
from quakerate.catalog.usgs.client import Client
from quakerate.catalog.usgs.store import encode_table, read_table, reading
from quakerate.catalog.usgs.versions import EVENT_COLUMNS
from quakerate.catalog.usgs.windows import Window, windows, with_progress
from quakerate.errors import QuakerateError

log = logging.getLogger("quakerate.progress")


class Download:
    """Use it only while holding the store's lock."""

    def __init__(self, store: Path, *, now: pd.Timestamp, longest_pause: pd.Timedelta) -> None:
        self._folder = store.with_suffix(".partial")
        self._now = now
        # The service's clock when the first window was listed.
        self.begun_at = now
        self._saved: list[Window] = []
        try:
            for part in sorted(self._folder.glob("[0-9]*.parquet")):
                self._load(part)
        except QuakerateError:
            log.info(f"The unfinished download in {self._folder} cannot be read; starting it again")
            self._saved = []
        if not self._saved or not now - longest_pause < self.begun_at <= now:
            self.begun_at, self._saved = now, []
            discard(store)
        self.is_resumed = bool(self._saved)

    def windows(self, client: Client, start: pd.Timestamp) -> Iterator[Window]:
        yield from self._saved
        reached = self._saved[-1].end if self._saved else start
        if self._saved:
            log.info(f"Resuming the download from {reached.date()}")
        listed = with_progress(windows(client, reached, self._now), start, self._now)
        for number, window in enumerate(listed, len(self._saved)):
            self._folder.mkdir(exist_ok=True)
            times = {"start": window.start, "end": window.end, "begun_at": self.begun_at}
            header = {name: time.isoformat() for name, time in times.items()}
            write_atomically(self._folder / f"{number:06}.parquet", encode_table(header, window.events))
            yield window

    def _load(self, part: Path) -> None:
        with reading(part):
            header, events = read_table(part)
            start, end = pd.Timestamp(header["start"]), pd.Timestamp(header["end"])
            if int(part.stem) != len(self._saved):
                raise ValueError("a window is missing")
            self._saved.append(Window(start, end, events.astype(EVENT_COLUMNS)))
            self.begun_at = pd.Timestamp(header["begun_at"])


def discard(store: Path) -> None:
    if (folder := store.with_suffix(".partial")).exists():
        shutil.rmtree(folder)
