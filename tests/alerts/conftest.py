from dataclasses import replace

import feedparser
import pytest

from quakerate.alerts import telling
from quakerate.alerts.sightings import sight
from quakerate.catalog.usgs.sync import sync
from quakerate.sample.study_store import keep_spare, next_store
from quakerate.site import Site
from quakerate.study import Study
from support.mirror import scattered
from support.standin import StandIn
from support.standin_events import DAY_MS, Event

PLACES = {"state": {"bbox": (-124, 32, -114, 42)}, "town": {"circle": (36, -120, 50), "title": "Parkfield"}}


class Desk:
    """Refreshes a site from a stand-in, with no analyses and no Prefect, and keeps what it would send."""

    def __init__(self, service, folder):
        self.service, self.out, self.data = service, folder / "site", folder / "data"
        self.sent, self.down = [], set()

    def site(self, names=("state",), **options):
        options = {"data_dir": self.data, "usgs_url": self.service.url} | options
        return Site(out=self.out, studies=[{"name": name} | PLACES[name] | options for name in names])

    def sightings(self, site, sequences=()):
        self.service.clock += DAY_MS
        self.out.mkdir(exist_ok=True)
        shared = sync(site.data_dir, self.service.url, Study(**PLACES["state"]).scope())
        found = []
        for study in site.studies:
            store = next_store(study, shared, refreshed=True)
            keep_spare(study, store)
            found.append(
                replace(sight(study, store), outlook=f"Outlook of {study.name}.", sequences=sequences)
            )
        return found

    def refresh(self, *names, failed=(), sequences=(), **options):
        """A day later. Returns the titles of the alerts."""
        site = self.site(names or ("state",), **options)
        sightings = [each for each in self.sightings(site, sequences) if each.name not in failed]
        self.told = telling.tell(site, sightings, dict.fromkeys(failed, "The disk of /srv is full."))
        return list(self.told.titles)

    def quake(self, name, mag, **fields):
        self.service.events[name] = Event(name, self.service.clock + 1000, mag, **{"place": name} | fields)

    def deliver(self, messages):
        self.sent += [(label, each) for label, each in messages.items() if label not in self.down]
        return {label: f"{label} is down." for label in self.down & messages.keys()}

    def feed(self):
        feed = feedparser.parse((self.out / "feed.xml").read_bytes())
        assert (feed.bozo, feed.version) == (False, "atom10")
        return feed


@pytest.fixture
def desk(tmp_path, monkeypatch):
    old = Event("nc500", 10**12, 6.0, place="long ago")
    with StandIn([*scattered(12), old]) as service:
        desk = Desk(service, tmp_path)
        monkeypatch.setenv("QUAKERATE_NOTIFY", "json://127.0.0.1/first")
        monkeypatch.setattr(telling, "deliver", desk.deliver)
        yield desk
