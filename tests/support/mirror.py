"""A data folder that follows a stand-in, with every wait recorded and none waited."""

import random
from dataclasses import replace

import pandas as pd

from quakerate.catalog.places.geometry import Box
from quakerate.catalog.scope import Scope
from quakerate.catalog.usgs.client import Patience
from quakerate.catalog.usgs.sync import sync
from support.standin_events import DAY_MS, Event, milliseconds

SCOPE = Scope(pd.Timestamp("1995-01-01", tz="UTC"), Box(-126.0, 31.0, -112.0, 44.0), 2.5)


def scattered(count, *, start="2000-01-01", end="2020-01-01", seed=0):
    """Events in central California, each last updated as it happened."""
    rng = random.Random(seed)
    times = sorted(rng.randrange(milliseconds(start), milliseconds(end)) for _ in range(count))
    return [
        Event(
            f"nc{number}",
            time,
            mag=round(3.5 + rng.expovariate(2.3), 2),
            latitude=round(rng.uniform(36, 37), 4),
            longitude=round(rng.uniform(-121, -119), 4),
            updated=time,
        )
        for number, time in enumerate(times)
    ]


class Mirror:
    def __init__(self, service, folder, scope=SCOPE):
        self.service, self.folder, self.scope = service, folder, scope
        self.waits = []
        self.patience = Patience(pause=0, sleep=self.waits.append)

    def refresh(self, *, days=0, **options):
        """Refresh `days` later. Afterwards the service's `requests` are this refresh's."""
        self.service.clock += round(days * DAY_MS)
        self.service.requests.clear()
        return sync(self.folder, self.service.url, self.scope, patience=self.patience, **options)

    def be(self, **patience):
        self.patience = replace(self.patience, **patience)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("*.parquet")}

    def truth(self):
        """What the store should hold, taken from the service's state with no request."""
        box, start = self.scope.box, self.scope.start.timestamp() * 1000
        return {
            event.id: (event.time, event.mag, event.latitude, event.longitude, event.type, event.place or "")
            for event in self.service.events.values()
            if event.status != "deleted"
            and start <= event.time < self.service.clock // 1000 * 1000
            and event.mag is not None
            and event.mag >= self.scope.magnitude_floor
            and box.south <= event.latitude <= box.north
            and (event.longitude - box.west) % 360 <= box.east - box.west
        }


def held(store):
    """A store's events in the form of `Mirror.truth`."""
    events = store.catalog().events
    assert events["id"].is_unique
    times = events["time"].dt.as_unit("ms").astype("int64")
    columns = (events[name].tolist() for name in ("mag", "latitude", "longitude", "type", "place"))
    return dict(zip(events["id"].tolist(), zip(times.tolist(), *columns, strict=True), strict=True))
