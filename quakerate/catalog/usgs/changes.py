"""A store's history as one study sees it. Other studies of the same store see other changes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from quakerate.catalog.listing import Event, listed
from quakerate.catalog.places.geometry import distance_km
from quakerate.catalog.usgs.history import History
from quakerate.core import Bools
from quakerate.sample.model import DAY, Sample

# new: it happened after the previous refresh. late: it happened before, and was not listed then.
# revised: both refreshes list it. merged: it is now part of another event. gone: it is no longer listed.
Cause = Literal["new", "late", "revised", "merged", "gone"]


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
class Change:
    event: Event
    cause: Cause
    revision: Revision | None
    merged_into: str | None


@dataclass(frozen=True)
class Changes:
    """`largest` holds the largest few of the `count` events."""

    count: int
    largest: tuple[Change, ...]


@dataclass(frozen=True)
class PastEstimate:
    retrieved_at: pd.Timestamp
    n_events: int
    window_rate: float


@dataclass(frozen=True)
class StudyHistory:
    previous_refresh_at: pd.Timestamp | None
    added: Changes
    revised: Changes
    removed: Changes
    # The headline rate that this study would have given at each refresh, the latest included.
    refreshes: tuple[PastEstimate, ...]


def study_history(sample: Sample, history: History, *, most_listed: int = 25) -> StudyHistory:
    versions, in_study = history.versions, _in_study(sample, history.versions)
    estimates = _past_estimates(sample, history, in_study)
    if len(history.refreshes) < 2:
        return StudyHistory(None, Changes(0, ()), Changes(0, ()), Changes(0, ()), estimates)

    previous, changes = history.refreshes[-2].watermark, history.changes()
    # A missing side is row -1, which falls on the appended False.
    was, stands = (np.append(in_study, False)[changes[side].to_numpy()] for side in ("before", "after"))

    def described(chosen: Bools, side: str) -> Changes:
        rows = changes[chosen]
        rows = rows.iloc[np.argsort(-versions["mag"].to_numpy()[rows[side]], kind="stable")[:most_listed]]
        events = listed(versions.iloc[rows[side].to_numpy()])
        largest = []
        for event, before, after, heir in zip(events, *(rows[name] for name in rows), strict=True):
            if before < 0:
                largest.append(Change(event, "new" if event.time >= previous else "late", None, None))
            elif after < 0:
                largest.append(Change(event, "merged" if heir else "gone", None, heir or None))
            else:
                revision = _revision(versions.iloc[before], versions.iloc[after])
                largest.append(Change(event, "revised", revision, None))
        return Changes(int(chosen.sum()), tuple(largest))

    return StudyHistory(
        previous_refresh_at=previous,
        added=described(stands & ~was, "after"),
        revised=described(stands & was, "after"),
        removed=described(was & ~stands, "before"),
        refreshes=estimates,
    )


def _in_study(sample: Sample, versions: pd.DataFrame) -> Bools:
    """Versions that stand are as the selection judged them; only superseded ones are judged here."""
    stands = (versions["last_refresh"] == versions["last_refresh"].max()).to_numpy()
    in_study: Bools = stands & versions["id"].isin(sample.events["id"]).to_numpy()
    past = versions[~stands]
    in_study[~stands] = (
        (past["type"] == "earthquake")
        & (past["mag"] >= sample.min_magnitude)
        & past["time"].between(sample.window.start, sample.window.end, inclusive="left")
        & sample.region.contains(past["longitude"].to_numpy(), past["latitude"].to_numpy())
    )
    return in_study


def _past_estimates(sample: Sample, history: History, in_study: Bools) -> tuple[PastEstimate, ...]:
    begun, ended = (np.sort(history.versions[name][in_study]) for name in ("first_refresh", "last_refresh"))
    estimates = []
    for refresh in history.refreshes:
        count = int(begun.searchsorted(refresh.number, side="right") - ended.searchsorted(refresh.number))
        days = (min(refresh.watermark, sample.window.end) - sample.window.start) / DAY
        if days > 0:
            estimates.append(PastEstimate(refresh.watermark, count, count / days))
    return tuple(estimates)


def _revision(old: pd.Series, new: pd.Series) -> Revision:
    differs = (old != new) & (old.notna() | new.notna())
    pairs = {name: (old[name], new[name]) for name in old.index[differs]}
    moved_km = float(distance_km(old["longitude"], old["latitude"], new["longitude"], new["latitude"]))
    return Revision(
        mag=pairs.get("mag"),
        id=pairs.get("id"),
        type=pairs.get("type"),
        depth_km=pairs.get("depth_km"),
        moved_km=moved_km if moved_km > 0 else None,
        shifted_seconds=(new["time"] - old["time"]).total_seconds() or None,
    )
