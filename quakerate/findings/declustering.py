"""Mainshocks: the catalog without its foreshocks and aftershocks, by three methods."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from quakerate.catalog.named_events import Event, listed
from quakerate.catalog.places.geometry import distance_km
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
from quakerate.seismicity.space_time.history import rupture_km
from quakerate.seismicity.space_time.mainshocks import DEPTH_REACH_KM, find_sequences
from quakerate.seismicity.space_time.model import SpaceTimeModel

LISTED = 5
# Where the methods label fewer events alike, the count of mainshocks depends heavily on the method.
LEAST_AGREEMENT = 0.75
# The model's mainshocks serve the answers where the windows misplace this share of the events.
MOST_MISPLACED = 0.02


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
    # The row of its mainshock in the sample's surroundings.
    mainshock_row: Ints = field(repr=False)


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
class ModelMainshocks(Mainshocks):
    # The sum of `chance`.
    expected_mainshocks: float
    agreement: float
    # Events that the windows give to a mainshock at another depth, or cannot reach on a long rupture.
    n_other_depth: int
    n_beyond_window: int
    leads: bool
    # Each of the study's events' chance of being a mainshock.
    chance: Floats = field(repr=False)


@dataclass(frozen=True)
class Declustering:
    # The reach in km and in days of two magnitudes, as examples.
    windows: dict[str, tuple[float, float]]
    n_surrounding: int
    n_unlocated: int
    gardner_knopoff: Mainshocks
    nearest_neighbour: NeighbourMainshocks | Unavailable
    space_time: ModelMainshocks | Unavailable
    # The method whose mainshocks the answers count.
    leading: Literal["gardner_knopoff", "space_time"]

    @property
    def mainshocks(self) -> Mainshocks:
        return needed(leading(self.gardner_knopoff, self.space_time))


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
def decluster_by_model(
    sample: Sample, fitted: SpaceTimeModel | Unavailable, by_windows: Mainshocks | Unavailable
) -> ModelMainshocks:
    model, windows, around = needed(fitted), needed(by_windows), sample.surroundings
    found = find_sequences(model, sample.rng("sequences"))
    # The surroundings are the rows of `nearby` that reach the threshold. Those without a place stand alone.
    row = (np.cumsum(sample.nearby["mag"].to_numpy() >= sample.min_magnitude) - 1)[model.history.rows]
    mainshock_of, chance = np.arange(len(around)), np.ones(len(around))
    mainshock_of[row[found.events]], chance[row[found.events]] = row[found.mainshock], found.chance
    kept, chance = _describe(sample, mainshock_of, "space-time"), chance[around["selected"]]
    other_depth, beyond = _misplaced(sample, windows, kept)
    return ModelMainshocks(
        **vars(kept),
        expected_mainshocks=float(chance.sum()),
        agreement=float(np.mean(kept.is_mainshock == windows.is_mainshock)),
        n_other_depth=int(other_depth.sum()),
        n_beyond_window=int(beyond.sum()),
        leads=bool(np.mean(other_depth | beyond) >= MOST_MISPLACED),
        chance=chance,
    )


def _misplaced(sample: Sample, windows: Mainshocks, by_model: Mainshocks) -> tuple[Bools, Bools]:
    """The windows know neither depth nor the length of a rupture."""
    columns = ["days", "mag", "longitude", "latitude", "depth_km"]
    around = sample.surroundings[columns].to_numpy().T
    days, _, longitude, latitude, depth = sample.events[columns].to_numpy().T
    other_depth = np.abs(depth - around[-1, windows.mainshock_row]) > DEPTH_REACH_KM
    since, size, east, north, _ = around[:, by_model.mainshock_row]
    km = distance_km(longitude, latitude, east, north)
    beyond = (window_km(size) < km) & (km < rupture_km(size)) & (np.abs(days - since) < window_days(size))
    return other_depth, beyond


def leading(
    windows: Mainshocks | Unavailable, by_model: ModelMainshocks | Unavailable
) -> Mainshocks | Unavailable:
    """The windows are the convention that others can reproduce, so they serve unless they plainly fail."""
    return by_model if isinstance(by_model, ModelMainshocks) and by_model.leads else windows


@optional
def compare_declustering(
    sample: Sample,
    windows: Mainshocks | Unavailable,
    clusters: NeighbourClusters | Unavailable,
    by_model: ModelMainshocks | Unavailable,
) -> Declustering:
    n_surrounding = len(sample.surroundings) - len(sample.events)
    neighbours = _by_neighbours(sample, needed(windows), clusters)
    examples = {str(size): (float(window_km(size)), float(window_days(size))) for size in (5.0, 7.0)}
    return Declustering(
        windows=examples,
        n_surrounding=n_surrounding,
        n_unlocated=_count_unlocated(sample),
        gardner_knopoff=needed(windows),
        nearest_neighbour=neighbours,
        space_time=by_model,
        leading="gardner_knopoff" if leading(windows, by_model) is windows else "space_time",
    )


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
        mainshock_row=mainshock_of[rows],
    )


@optional
def _gaps(gaps: Floats, level: float) -> MainshockGaps:
    intervals = closed_form_intervals(gaps, level=level)
    return MainshockGaps(1 / gaps.mean(), gaps.sum(), intervals)
