"""The year so far and the last twelve months, among the same stretches of earlier years."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from quakerate.catalog.places.geometry import distance_km
from quakerate.catalog.places.towns import whereabouts
from quakerate.core import Bools, Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.findings import wording as say
from quakerate.findings.declustering import Mainshocks
from quakerate.findings.unavailable import Unavailable, needed, optional
from quakerate.sample.model import DAY, Sample
from quakerate.seismicity.years.busy_places import BusyCircle, Scan, fullest_circle, scan_latest
from quakerate.seismicity.years.rank import FEWEST_EARLIER, Rank, Surprise, judge_latest, rank_latest

# Of an earlier stretch that may lie before the window.
_MISSING_SHARE = 0.02
_FEWEST_IN_CROWD = 10


@dataclass(frozen=True)
class Stretch:
    """Up to the data's end, beside the same dates of each earlier year that the window holds whole."""

    start: pd.Timestamp
    events: Rank
    # A sequence is a mainshock with whatever went with it. None where there are no locations to tell.
    sequences: Rank | None
    surprise: Surprise | None
    # Oldest first, with the latest last. A stretch is named by the year in which it ends.
    years: list[int]
    event_counts: list[int]
    sequence_counts: list[int] | None


@dataclass(frozen=True)
class BusyPlace(BusyCircle):
    where: str
    n_events: int


@dataclass(frozen=True)
class Crowd:
    """The circle with the most of the twelve months' events. One sequence can fill it, so it is no test."""

    where: str
    radius_km: float
    events: Rank


@dataclass(frozen=True)
class Places(Scan):
    busy: tuple[BusyPlace, ...]
    # None unless it beats every earlier year there, and lies outside the busy places.
    crowd: Crowd | None


@dataclass(frozen=True)
class ThisYear:
    year: int
    twelve_months: Stretch
    # None where the data end with a year, so that the twelve months are that year.
    so_far: Stretch | None
    places: Places | Unavailable
    # The twelve months' rank and what to make of it, to quote.
    sentence: str


@optional
def compare_years(sample: Sample, mainshocks: Mainshocks | Unavailable) -> ThisYear:
    end = sample.window.end
    year = (end - pd.Timedelta(1, "us")).year
    is_mainshock = None if isinstance(mainshocks, Unavailable) else mainshocks.is_mainshock
    ends = [
        end - pd.DateOffset(years=back) for back in range(end.year - sample.window.start.year + 1, -1, -1)
    ]
    twelve = _stretch(sample, ends[:-1], ends[1:], year, is_mainshock)
    so_far = None
    if year == end.year:
        starts = [pd.Timestamp(each.year, 1, 1, tz="UTC") for each in ends]
        so_far = _stretch(sample, starts, ends, year, is_mainshock)
    edges = _days(sample, ends[-1 - len(twelve.years) :])
    subject = "The last twelve months" if so_far else str(year)
    return ThisYear(
        year, twelve, so_far, _places(sample, edges, mainshocks), _sentence(subject, twelve, sample)
    )


def _days(sample: Sample, times: list[pd.Timestamp]) -> Floats:
    return np.array([(time - sample.window.start) / DAY for time in times])


def _stretch(
    sample: Sample,
    starts: list[pd.Timestamp],
    ends: list[pd.Timestamp],
    year: int,
    is_mainshock: Bools | None,
) -> Stretch:
    bounds = np.stack([_days(sample, starts), _days(sample, ends)])
    # Files start at their first event, a little after the New Year from which they were asked for.
    bounds = bounds[:, bounds[0] >= -_MISSING_SHARE * (bounds[1] - bounds[0])]
    if not bounds.size:
        raise NotEnoughData(f"at least {FEWEST_EARLIER + 1} years")

    def count(days: Floats) -> list[int]:
        return list(np.diff(np.searchsorted(days, bounds), axis=0)[0].tolist())

    events, sequences = count(sample.days), None if is_mainshock is None else count(sample.days[is_mainshock])
    return Stretch(
        start=starts[-1],
        events=rank_latest(events),
        sequences=rank_latest(sequences) if sequences else None,
        surprise=judge_latest(sequences) if sequences else None,
        years=list(range(year + 1 - len(events), year + 1)),
        event_counts=events,
        sequence_counts=sequences,
    )


@optional
def _places(sample: Sample, edges: Floats, mainshocks: Mainshocks | Unavailable) -> Places:
    events = sample.events
    east, north = events["longitude"].to_numpy(), events["latitude"].to_numpy()
    period = np.searchsorted(edges[:-1], sample.days, side="right") - 1
    kept = needed(mainshocks).is_mainshock & (period >= 0) & np.isfinite(east + north)
    n_periods, rng = len(edges) - 1, sample.rng("busy places")
    scan = scan_latest(period[kept], longitude=east[kept], latitude=north[kept], n_periods=n_periods, rng=rng)

    def events_by_period(longitude: float, latitude: float, radius_km: float) -> Ints:
        # The scan measures chords, which are a little shorter.
        near = distance_km(longitude, latitude, east, north) <= 1.001 * radius_km
        return np.bincount(period[near & (period >= 0)], minlength=n_periods)

    def named(circle: BusyCircle) -> BusyPlace:
        where = whereabouts(longitude=circle.longitude, latitude=circle.latitude).text
        counts = events_by_period(circle.longitude, circle.latitude, circle.radius_km)
        return BusyPlace(**vars(circle), where=where, n_events=int(counts[-1]))

    crowd, latest = None, (period == n_periods - 1) & np.isfinite(east + north)
    if latest.sum() >= _FEWEST_IN_CROWD:
        radius_km = scan.radii_km[len(scan.radii_km) // 3]
        longitude, latitude = fullest_circle(east[latest], north[latest], radius_km=radius_km)
        rank = rank_latest(events_by_period(longitude, latitude, radius_km))
        told = any(
            distance_km(longitude, latitude, each.longitude, each.latitude) < each.radius_km
            for each in scan.busy
        )
        if rank.count >= _FEWEST_IN_CROWD and rank.count > rank.highest and not told:
            crowd = Crowd(whereabouts(longitude=longitude, latitude=latitude).text, radius_km, rank)
    return Places(scan.n_circles, scan.radii_km, tuple(map(named, scan.busy)), crowd)


def _sentence(subject: str, stretch: Stretch, sample: Sample) -> str:
    events, sequences, surprise = stretch.events, stretch.sequences, stretch.surprise
    words = (
        f"{subject} had {say.plural(events.count, 'earthquake')} of magnitude "
        f"{say.plain(sample.min_magnitude)} or more, {_standing(events)}"
    )
    if sequences is None or surprise is None or not events.count:
        return f"{words}."
    words += f", and {say.plural(sequences.count, 'separate sequence')}, {_standing(sequences)}."
    if surprise.side == "ordinary":
        if events.count > 1.5 * events.highest:
            return f"{words} The excess comes from the size of the sequences, and not from their number."
        return f"{words} That number of sequences is within the usual spread."
    many = "many" if surprise.side == "high" else "few"
    if surprise.beyond_chance:
        return f"{words} That is too {many} sequences to put down to chance."
    return (
        f"{words} About one ordinary year in {say.sig(1 / surprise.chance, 1)} has so {many} sequences, so "
        f"among {sequences.n_periods} years it may still be chance."
    )


def _standing(rank: Rank) -> str:
    typical = say.average(rank.median).removesuffix(".0")
    return f"{say.standing(vars(rank))} in {rank.n_periods} years (typically {typical})"
