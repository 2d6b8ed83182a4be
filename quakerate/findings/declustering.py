"""Mainshocks: the catalog without its foreshocks and aftershocks, by two methods."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from quakerate.catalog.named_events import Event, listed
from quakerate.core import Bools, Floats, Interval, Ints
from quakerate.errors import NotEnoughData
from quakerate.findings.fit import rate_of
from quakerate.findings.unavailable import Unavailable, attempt, needed, optional
from quakerate.inference.intervals import closed_form_intervals
from quakerate.inference.periods import poisson_interval
from quakerate.sample.model import Sample
from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff, window_days, window_km
from quakerate.seismicity.declustering.nearest_neighbour import NeighbourClusters, nearest_neighbour_clusters
from quakerate.seismicity.declustering.normal_mixture import NormalMixture
from quakerate.seismicity.gaps.exponential_check import FitCheck, check_exponential

LISTED = 5
# Where the methods label fewer events alike, the count of mainshocks depends heavily on the method.
LEAST_AGREEMENT = 0.75


@dataclass(frozen=True)
class Cluster:
    mainshock: Event
    n_removed: int
    in_region: bool
    before_start: bool


@dataclass(frozen=True)
class MainshockGaps:
    """Under Jeffreys' prior: the study's own is about all events."""

    mle: float
    total_days: float
    intervals: dict[str, Interval]


@dataclass(frozen=True)
class Mainshocks:
    n_mainshocks: int
    removed_share: float
    rate: float
    interval: Interval
    gaps: MainshockGaps | Unavailable
    fit: FitCheck | Unavailable
    # By the number of the study's events that each mainshock removes.
    sequences: tuple[Cluster, ...]
    # One for each of the study's events.
    is_mainshock: Bools = field(repr=False)


@dataclass(frozen=True)
class NeighbourMainshocks(Mainshocks):
    bimodal: bool
    log10_threshold: float | None
    mixture: NormalMixture
    n_zero_links: int
    agreement: float
    disagrees: bool
    log10_eta: Floats = field(repr=False)


@dataclass(frozen=True)
class Declustering:
    # The reach in km and in days of two magnitudes, as examples.
    windows: dict[str, tuple[float, float]]
    n_surrounding: int
    n_unlocated: int
    gardner_knopoff: Mainshocks
    nearest_neighbour: NeighbourMainshocks | Unavailable


@optional
def decluster_by_windows(sample: Sample) -> Mainshocks:
    """An event outside the region, or before the start, can claim events of the study."""
    events = located(sample)
    mainshock_of = gardner_knopoff(
        events.days, events.mag, longitude=events.longitude, latitude=events.latitude
    )
    return _describe(sample, mainshock_of, "Gardner-Knopoff")


@optional
def link_neighbours(sample: Sample) -> NeighbourClusters:
    events = located(sample)
    return nearest_neighbour_clusters(
        events.days, events.mag, longitude=events.longitude, latitude=events.latitude
    )


@optional
def compare_declustering(
    sample: Sample, windows: Mainshocks | Unavailable, clusters: NeighbourClusters | Unavailable
) -> Declustering:
    n_surrounding = len(sample.surroundings) - len(sample.events)
    neighbours = _by_neighbours(sample, needed(windows), clusters)
    examples = {str(size): (float(window_km(size)), float(window_days(size))) for size in (5.0, 7.0)}
    return Declustering(examples, n_surrounding, _count_unlocated(sample), needed(windows), neighbours)


@optional
def _by_neighbours(
    sample: Sample, windows: Mainshocks, linked: NeighbourClusters | Unavailable
) -> NeighbourMainshocks:
    clusters = needed(linked)
    kept = _describe(sample, clusters.mainshock_of, "nearest neighbour")
    agreement = float(np.mean(kept.is_mainshock == windows.is_mainshock))
    return NeighbourMainshocks(
        **vars(kept),
        bimodal=clusters.log10_threshold is not None,
        log10_threshold=clusters.log10_threshold,
        mixture=clusters.mixture,
        n_zero_links=clusters.n_zero_links,
        agreement=agreement,
        disagrees=agreement < LEAST_AGREEMENT,
        log10_eta=clusters.log10_eta,
    )


def _count_unlocated(sample: Sample) -> int:
    return int((sample.events["longitude"] + sample.events["latitude"]).isna().sum())


def located(sample: Sample) -> pd.DataFrame:
    unlocated = _count_unlocated(sample)
    if 2 * unlocated > len(sample.events):
        which = "these files have" if unlocated == len(sample.events) else "most of these events have"
        raise NotEnoughData(f"latitudes and longitudes; {which} none")
    return sample.surroundings


def _describe(sample: Sample, mainshock_of: Ints, method: str) -> Mainshocks:
    """`mainshock_of` has, for each row of the surroundings, the row of its mainshock."""
    rows, span = np.flatnonzero(sample.surroundings["selected"]), sample.window_days
    is_mainshock = mainshock_of[rows] == rows
    days = sample.days[is_mainshock]
    fit = attempt(check_exponential, days, window_days=span, rng=sample.rng(method))
    if days.size > 1:
        interval = rate_of(days, sample, fit, f"{method} rate").interval
    else:  # there is no clustering to allow for
        interval = poisson_interval(days.size, exposure_days=span, level=sample.level)

    sizes = np.bincount(mainshock_of[rows[~is_mainshock]])
    largest = np.argsort(-sizes, kind="stable")[: min(LISTED, np.count_nonzero(sizes))]
    heads = sample.surroundings.iloc[largest]
    return Mainshocks(
        n_mainshocks=days.size,
        removed_share=1 - days.size / rows.size,
        rate=days.size / span,
        interval=interval,
        gaps=_gaps(np.diff(days), sample.level),
        fit=fit,
        sequences=tuple(map(Cluster, listed(heads), sizes[largest], heads["in_region"], heads["days"] < 0)),
        is_mainshock=is_mainshock,
    )


@optional
def _gaps(gaps: Floats, level: float) -> MainshockGaps:
    intervals = closed_form_intervals(gaps, level=level)
    return MainshockGaps(1 / gaps.mean(), gaps.sum(), intervals)
