"""How a study's events differ from those of its last report, and the rate that each report gave."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd

from quakerate.catalog.model import COLUMNS, Period
from quakerate.catalog.named_events import Event, listed
from quakerate.catalog.places.geometry import distance_km
from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.core import Bools, Interval
from quakerate.errors import InputError
from quakerate.findings.complete_part import keep_complete_part
from quakerate.sample.depths import within_depths
from quakerate.sample.model import DAY, Sample
from quakerate.sample.selection import select

# new: it happened after the last report's data. late: it happened before, and was not listed then.
# revised: it was listed both times. merged: it is now part of another event. gone: it is no longer listed.
Cause = Literal["new", "late", "revised", "merged", "gone"]

N_LARGEST = 25

# A page is stale when it has missed about two refreshes.
_STALE_AFTER_INTERVALS = 2.2
_STALE_LIMITS = (timedelta(days=2), timedelta(days=35))
_STALE_UNSCHEDULED = timedelta(days=7)


@dataclass(frozen=True)
class Revision:
    """A pair is the old value and the new. What did not change is None."""

    mag: tuple[float, float] | None
    id: tuple[str, str] | None
    type: tuple[str, str] | None
    depth_km: tuple[float, float] | None
    moved_km: float | None
    shifted_seconds: float | None


@dataclass(frozen=True)
class EventChange:
    event: Event
    cause: Cause
    revision: Revision | None
    merged_into: str | None


@dataclass(frozen=True)
class EventChanges:
    """`all` is newest first. `largest` holds the largest few of them."""

    count: int
    all: tuple[EventChange, ...]
    largest: tuple[EventChange, ...]


@dataclass(frozen=True)
class PastEstimate:
    retrieved_at: pd.Timestamp
    n_events: int
    window_rate: float


@dataclass(frozen=True)
class Counted:
    """What the check of completeness lets a study count. `start` is None unless the check moved it."""

    min_magnitude: float
    start: pd.Timestamp | None


@dataclass(frozen=True)
class SinceLastReport:
    # When the last report's data were retrieved. None in a study's first report.
    previous_refresh_at: pd.Timestamp | None
    added: EventChanges
    revised: EventChanges
    removed: EventChanges
    # The rate on each report's data, this one's included, all at this one's threshold and start.
    refreshes: tuple[PastEstimate, ...]
    rate_range: Interval
    any_change: bool = False
    # On the last report's data, if that differs from now.
    counted_before: Counted | None = None


def since_last_report(sample: Sample, history: CatalogVersions) -> SinceLastReport:
    """`history` is the study's own, and ends with the data of `sample`."""
    versions, in_study = history.versions, _in_study(sample, history.versions)
    estimates = _past_estimates(sample, history, in_study)
    rates = [estimate.window_rate for estimate in estimates]
    rate_range = Interval(min(rates), max(rates))
    if len(history.refreshes) < 2:
        nothing = EventChanges(0, (), ())
        return SinceLastReport(None, nothing, nothing, nothing, estimates, rate_range)

    previous, changes = history.refreshes[-2].watermark, history.changes()
    reached = _window_at(sample, previous, history).end
    # A missing side is row -1, which falls on the appended False.
    was, stands = (np.append(in_study, False)[changes[side].to_numpy()] for side in ("before", "after"))

    def described(chosen: Bools, side: str) -> EventChanges:
        # Versions are in order of time.
        rows = changes[chosen].sort_values(side, ascending=False)
        events = listed(versions.iloc[rows[side].to_numpy()])
        olds, news = (versions.iloc[rows[each].to_numpy()].itertuples() for each in ("before", "after"))
        found = []
        for event, old, new, (before, after, heir) in zip(events, olds, news, rows.to_numpy(), strict=True):
            if before < 0:
                found.append(EventChange(event, "new" if event.time >= reached else "late", None, None))
            elif after < 0:
                found.append(EventChange(event, "merged" if heir else "gone", None, heir or None))
            else:
                found.append(EventChange(event, "revised", _revision(old, new), None))
        largest = sorted(found, key=lambda change: -change.event.mag)[:N_LARGEST]
        return EventChanges(len(found), tuple(found), tuple(largest))

    return SinceLastReport(
        previous_refresh_at=previous,
        added=described(stands & ~was, "after"),
        revised=described(stands & was, "after"),
        removed=described(was & ~stands, "before"),
        refreshes=estimates,
        rate_range=rate_range,
        any_change=bool((stands | was).any()),
        counted_before=_counted_before(sample, history),
    )


def stale_after(sample: Sample, history: CatalogVersions | None) -> pd.Timestamp | None:
    """None unless the study follows the present."""
    if history is None or (isinstance(end := sample.study.end, datetime) and end <= sample.window.end):
        return None
    times = pd.Series([refresh.watermark for refresh in history.refreshes[-6:]])
    shortest, longest = _STALE_LIMITS
    usual = min(max(_STALE_AFTER_INTERVALS * pd.Timedelta(times.diff().median()), shortest), longest)
    return history.refreshes[-1].watermark + (usual if len(times) >= 3 else _STALE_UNSCHEDULED)


def _counted(part: Sample) -> Counted:
    moved = part.asked is not None and part.window.start > part.asked.window.start
    return Counted(part.min_magnitude, part.window.start if moved else None)


def _counted_before(sample: Sample, history: CatalogVersions) -> Counted | None:
    asked, last, versions = sample.asked or sample, history.refreshes[-2], history.versions
    stood = (versions["first_refresh"] <= last.number) & (last.number <= versions["last_refresh"])
    catalog = replace(asked.catalog, events=versions.loc[stood, list(COLUMNS)].reset_index(drop=True))
    window = _window_at(asked, last.watermark, history)
    study = asked.study.model_copy(update={"start": window.start, "end": window.end})
    try:
        before = _counted(keep_complete_part(select(catalog, study))[0])
    except InputError:  # those data gave no report
        return None
    return None if before == _counted(sample) else before


def _in_study(sample: Sample, versions: pd.DataFrame) -> Bools:
    """Versions that stand are as the selection judged them; only superseded ones are judged here."""
    stands = (versions["last_refresh"] == versions["last_refresh"].max()).to_numpy()
    in_study: Bools = stands & versions["id"].isin(sample.events["id"]).to_numpy()
    past = versions[~stands]
    in_window = past["time"].between(sample.window.start, sample.window.end, inclusive="left")
    in_study[~stands] = _of_its_kind(sample, past) & in_window.to_numpy()
    return in_study


def _of_its_kind(sample: Sample, versions: pd.DataFrame) -> Bools:
    """In the study but for their time."""
    sized = (
        (versions["type"] == "earthquake")
        & (versions["mag"] >= sample.min_magnitude)
        & within_depths(versions, sample.study)
    )
    inside = sample.region.contains(versions["longitude"].to_numpy(), versions["latitude"].to_numpy())
    return np.asarray(sized & inside)


def _window_at(sample: Sample, watermark: pd.Timestamp, history: CatalogVersions) -> Period:
    """The study's window in an earlier report, when an edge such as -30d lay further back."""
    study, window = sample.study, sample.window
    then, now = (
        each.tz_convert(study.timezone).date() for each in (watermark, history.refreshes[-1].watermark)
    )
    start, end = (
        edge - (now - then) if isinstance(given, str) else edge
        for edge, given in ((window.start, study.start), (window.end, study.end))
    )
    return Period(start, min(end, watermark))


def _past_estimates(sample: Sample, history: CatalogVersions, in_study: Bools) -> tuple[PastEstimate, ...]:
    versions, windows = (
        history.versions,
        [_window_at(sample, each.watermark, history) for each in history.refreshes],
    )
    left_behind = versions["time"].between(windows[0].start, sample.window.start, inclusive="left").to_numpy()
    counted = in_study.copy()
    counted[left_behind] = _of_its_kind(sample, versions[left_behind])
    # Versions are in order of time.
    times = versions["time"][counted]
    first, last = (versions[name].to_numpy()[counted] for name in ("first_refresh", "last_refresh"))
    estimates = []
    for refresh, window in zip(history.refreshes, windows, strict=True):
        rows = slice(times.searchsorted(window.start), None)
        count = int(np.count_nonzero((first[rows] <= refresh.number) & (refresh.number <= last[rows])))
        if (days := (window.end - window.start) / DAY) > 0:
            estimates.append(PastEstimate(refresh.watermark, count, count / days))
    return tuple(estimates)


def _revision(old: Any, new: Any) -> Revision:
    def pair(name: str) -> tuple[Any, Any] | None:
        was, now = getattr(old, name), getattr(new, name)
        return None if was == now or (pd.isna(was) and pd.isna(now)) else (was, now)

    return Revision(
        mag=pair("mag"),
        id=pair("id"),
        type=pair("type"),
        depth_km=pair("depth_km"),
        moved_km=float(distance_km(old.longitude, old.latitude, new.longitude, new.latitude)) or None,
        shifted_seconds=(new.time - old.time).total_seconds() or None,
    )
