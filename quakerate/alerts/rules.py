"""What is news. Each study is compared with what it saw itself, and then with what the site has told."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import uuid4

from quakerate.alerts.ledger import Alert, Ledger, Quake, Watch, Zone
from quakerate.alerts.sightings import Large, Running, Sighting
from quakerate.catalog.named_events import Event
from quakerate.catalog.places.geometry import distance_km
from quakerate.findings import wording as say

FAILURES_IN_A_ROW = 3
# A record that replaces a vanished one this closely is the same earthquake, though it names no earlier id.
SAME_WITHIN = timedelta(seconds=16)
SAME_WITHIN_KM = 100.0
# A sequence that pauses for less than this has not started again.
SEQUENCE_PAUSE = timedelta(days=30)
MOST_TOLD_KEPT = 2000


@dataclass
class _News:
    """One earthquake, with the studies that saw it, the most local first."""

    event: Event
    seen_by: list[Sighting] = field(default_factory=list)
    is_new: bool = False
    revised_from: float | None = None
    starts: Running | None = None
    outlook: str | None = None


def news(
    ledger: Ledger, sightings: Sequence[Sighting], failed: Collection[str], now: datetime
) -> list[Alert]:
    """This refresh's alerts, the most pressing first. `ledger` then knows all that the refresh saw."""
    found: dict[Hashable, _News] = {}
    listed = {name for sighting in sightings for large in sighting.large for name in large.quake.ids}
    local_first = sorted(sightings, key=lambda sighting: sighting.square_degrees)
    for sighting in local_first:
        if not (watch := ledger.watches.get(sighting.key)):
            continue  # a first download is no news
        was_told = _knowing(ledger.told_quakes, listed)
        for large in _unseen(watch, sighting):
            if not was_told(large.quake):
                # One that came and was revised between two refreshes is simply new.
                earlier = large.revised_from if large.event.time < watch.watermark else None
                outlook = _outlook(large.quake, sighting)
                found[_key(large.event)] = _News(
                    large.event, is_new=True, revised_from=earlier, outlook=outlook
                )
                ledger.told_quakes.append(large.quake)
    for sighting in local_first:
        watch = ledger.watches.get(sighting.key)
        for running in sighting.sequences or ():
            if watch and _has_started(running, watch, ledger.told_zones):
                item = found.setdefault(_key(running.mainshock), _News(running.mainshock))
                item.starts, item.outlook = running, running.outlook
                ledger.told_zones.append(running.zone)
        ledger.watches[sighting.key] = _watched(watch, sighting)
        events = [large.event for large in sighting.large] + [s.mainshock for s in sighting.sequences or ()]
        for key in found.keys() & set(map(_key, events)):
            found[key].seen_by.append(sighting)
    del ledger.told_quakes[:-MOST_TOLD_KEPT]
    if sightings:
        ledger.told_zones = _recent(ledger.told_zones, max(sighting.watermark for sighting in sightings))
    alerts = [_worded(item, now) for item in sorted(found.values(), key=lambda item: -item.event.mag)]
    return alerts + _failing(ledger, failed, now)


def _key(event: Event) -> Hashable:
    # A mainshock below its study's threshold has no id.
    return event.id or event.time


def _unseen(watch: Watch, sighting: Sighting) -> list[Large]:
    was_seen = _knowing(watch.quakes, {name for large in sighting.large for name in large.quake.ids})
    return [
        large
        for large in sighting.large
        # Lowering the alert's magnitude makes no news of the past.
        if (large.event.mag >= watch.magnitude or large.event.time >= watch.watermark)
        and not was_seen(large.quake)
    ]


def _knowing(known: Sequence[Quake], listed: Collection[str]) -> Callable[[Quake], bool]:
    """Two ids that are both `listed` are two earthquakes, however close."""
    ids = {name for quake in known for name in quake.ids}
    vanished = [quake for quake in known if not any(name in listed for name in quake.ids)]
    return lambda quake: (
        not ids.isdisjoint(quake.ids)
        or any(
            abs(quake.time - old.time) <= SAME_WITHIN and _apart_km(quake, old) <= SAME_WITHIN_KM
            for old in vanished
        )
    )


def _has_started(running: Running, watch: Watch, told: list[Zone]) -> bool:
    time = running.mainshock.time
    # An old mainshock's sequence can stir again, or be judged anew by a later version.
    if watch.zones is None or watch.watermark - time > SEQUENCE_PAUSE:
        return False
    return not _runs_in(running.zone, _recent(watch.zones + told, time))


def _watched(watch: Watch | None, sighting: Sighting) -> Watch:
    """An earthquake stays known when it leaves the list, so that one revised down and up again is no news."""
    quakes = [large.quake for large in sighting.large]
    zones = None if sighting.sequences is None else [running.zone for running in sighting.sequences]
    if watch is None:
        return Watch(watermark=sighting.watermark, magnitude=sighting.magnitude, quakes=quakes, zones=zones)
    listed = {name for quake in quakes for name in quake.ids}
    quakes += [old for old in watch.quakes if not old.ids <= listed]
    if zones is None:
        zones = watch.zones
    else:
        zones += [old for old in _recent(watch.zones or [], sighting.watermark) if not _runs_in(old, zones)]
    # A slower worker may bring older data after a faster one.
    watermark = max(watch.watermark, sighting.watermark)
    return Watch(watermark=watermark, magnitude=sighting.magnitude, quakes=quakes, zones=zones)


def _recent(zones: list[Zone], now: datetime) -> list[Zone]:
    return [zone for zone in zones if now - zone.last_seen <= SEQUENCE_PAUSE]


def _runs_in(zone: Zone, known: Sequence[Zone]) -> bool:
    return any(_apart_km(zone, other) <= max(zone.radius_km, other.radius_km) for other in known)


def _apart_km(first: Quake | Zone, second: Quake | Zone) -> float:
    return float(distance_km(first.longitude, first.latitude, second.longitude, second.latitude))


def _outlook(quake: Quake, sighting: Sighting) -> str | None:
    """That of the sequence which the earthquake belongs to, or else the study's."""
    own = (each for each in sighting.sequences or () if _apart_km(quake, each.zone) <= each.zone.radius_km)
    return next((running.outlook for running in own), sighting.outlook)


def _worded(item: _News, now: datetime) -> Alert:
    event, size = item.event, say.magnitude(item.event.mag)
    where = event.place or item.seen_by[0].area
    title = f"{size} earthquake: {where}"
    when = say.moment(event.time.isoformat(), item.seen_by[0].timezone)
    text = ", ".join(filter(None, [f"{size} on {when}", event.place])) + "."
    if item.revised_from is not None:
        title = f"Earthquake revised up to {size}: {where}"
        text += f" It was listed as {say.magnitude(item.revised_from)} before."
    if item.starts:
        title = title if item.is_new else f"A sequence has started: {where}"
        text += " A sequence has started, with this as its largest so far."
    text += f" Watched in: {'; '.join(dict.fromkeys(sighting.area for sighting in item.seen_by))}."
    return Alert(
        id=uuid4(),
        kind="sequence" if not item.is_new else "earthquake" if item.revised_from is None else "revised",
        at=now,
        title=title,
        text=text,
        study=item.seen_by[0].name,
        magnitude=event.mag,
        outlook=item.outlook or next((each.outlook for each in item.seen_by if each.outlook), None),
        event_url=event.url,
    )


def _failing(ledger: Ledger, failed: Collection[str], now: datetime) -> list[Alert]:
    """Once for each run of failures. The causes name files and hosts, so they stay out of the public feed."""
    ledger.failures = {name: ledger.failures.get(name, 0) + 1 for name in failed}
    names = [name for name, count in ledger.failures.items() if count == FAILURES_IN_A_ROW]
    if not names:
        return []
    whose = f" of {', '.join(names)}" if any(names) else ""
    text = (
        f"The last {FAILURES_IN_A_ROW} refreshes{whose} have failed, so what is published is out of date, "
        "and earthquakes may go untold. The run's log gives the cause."
    )
    return [Alert(id=uuid4(), kind="failing", at=now, title="Refreshes keep failing", text=text)]
