"""What one study saw at one refresh. It is small, so that a site can keep those of all its studies."""

from dataclasses import dataclass, field, replace
from datetime import datetime

import pandas as pd

from quakerate.alerts.ledger import Quake, Zone
from quakerate.catalog.named_events import Event, listed
from quakerate.catalog.usgs.store import Store
from quakerate.findings.model import Findings
from quakerate.site import name_of
from quakerate.study import Study


@dataclass(frozen=True)
class Large:
    """An earthquake at or above the alert's magnitude."""

    event: Event
    quake: Quake
    # Its last magnitude below that, if it had one.
    revised_from: float | None


@dataclass(frozen=True)
class Running:
    mainshock: Event
    zone: Zone
    outlook: str


@dataclass(frozen=True)
class Sighting:
    name: str
    # Changes with what selects the study's events.
    key: str
    area: str
    timezone: str
    square_degrees: float
    watermark: datetime
    magnitude: float
    large: tuple[Large, ...] = field(repr=False)
    # These two are None where the analyses failed.
    outlook: str | None = None
    sequences: tuple[Running, ...] | None = None


def sight(study: Study, store: Store) -> Sighting:
    """From the study's store alone, so that an earthquake is told even if the report then fails."""
    region, events, versions = study.area(), store.history.events, store.history.versions
    magnitude = max(study.alert_magnitude, store.scope.magnitude_floor)
    events = events[
        (events["mag"] >= magnitude)
        & (events["type"] == "earthquake")
        & events["time"].between(
            study.start_or_default(), study.end_time() or store.watermark, inclusive="left"
        )
    ]
    events = events[region.contains(events["longitude"].to_numpy(), events["latitude"].to_numpy())]
    superseded = versions[versions["last_refresh"] < store.history.refreshes[-1].number]
    smaller = superseded[superseded["mag"] < magnitude].sort_values("last_refresh")
    earlier = dict(zip(smaller["id"], smaller["mag"], strict=True))
    name = name_of(study)
    return Sighting(
        name=name,
        key=f"{name}/{store.path.stem.rpartition('-')[2]}",
        area=region.name,
        timezone=study.timezone,
        square_degrees=store.scope.square_degrees,
        watermark=store.watermark.to_pydatetime(),
        magnitude=magnitude,
        large=tuple(
            Large(event, quake, next((earlier[each] for each in sorted(quake.ids) if each in earlier), None))
            for event, quake in zip(listed(events), _quakes(events), strict=True)
        ),
    )


def with_outlook(sighting: Sighting, findings: Findings) -> Sighting:
    running = tuple(
        Running(each.mainshock, Zone(**vars(each.zone), last_seen=sighting.watermark), story.text)
        for each, story in zip(findings.sequences, findings.first_screen.stories, strict=True)
        if each.zone
    )
    return replace(sighting, outlook=findings.answers.next, sequences=running)


def _quakes(events: pd.DataFrame) -> list[Quake]:
    rows = zip(*(events[name] for name in ("id", "ids", "time", "latitude", "longitude")), strict=True)
    return [
        Quake(ids=frozenset({own, *ids.split(",")} - {""}), time=time, latitude=north, longitude=east)
        for own, ids, time, north, east in rows
    ]
