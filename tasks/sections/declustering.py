"""Mainshocks: the catalog without its foreshocks and aftershocks, by two methods."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from quakerate.catalog.named_events import listed
from quakerate.core import Bools, Floats, Ints
from quakerate.inference.intervals import closed_form_intervals
from quakerate.inference.periods import poisson_interval
from quakerate.sample import Sample
from quakerate.seismicity.fit import check_exponential
from quakerate.seismicity.gardner_knopoff import gardner_knopoff
from quakerate.seismicity.nearest_neighbour import NeighbourClusters, nearest_neighbour_clusters
from quakerate.seismicity.robust import window_rate
from quakerate.tasks.charts import Axis, Chart, Colour, chart, histogram, line, rule
from quakerate.tasks.running_count import running_count
from quakerate.tasks.section import Section, Unavailable, attempt, step

R = TypeVar("R")

LISTED = 5


@dataclass(frozen=True)
class Mainshocks:
    # For each row of the sample's surroundings, the row of its mainshock.
    mainshock_of: Ints
    # The study's own mainshocks.
    days: Floats
    magnitudes: Floats


@step
def decluster(sample: Sample) -> Mainshocks | Unavailable:
    """Gardner-Knopoff. An event outside the region, or before the start, can claim events of the study."""
    unlocated = _count_unlocated(sample)
    if 2 * unlocated > len(sample.events):
        which = "these files have" if unlocated == len(sample.events) else "most of these events have"
        return Unavailable(f"latitudes and longitudes; {which} none")
    return _cut(sample, _on_surroundings(gardner_knopoff, sample))


@step
def declustering_section(sample: Sample, mainshocks: Mainshocks | Unavailable) -> Section:
    if isinstance(mainshocks, Unavailable):
        missing = {"needs": mainshocks.needs, "gardner_knopoff": mainshocks, "nearest_neighbour": mainshocks}
        return Section("declustering", {"declustering": missing})

    results: dict[str, object] = {
        "n_surrounding": len(sample.surroundings) - len(sample.events),
        "n_unlocated": _count_unlocated(sample),
        "gardner_knopoff": _describe(sample, mainshocks, "Gardner-Knopoff"),
    }
    charts = {}
    curves = [
        running_count(sample, sample.days, colour=Colour.DATA, label="All events"),
        running_count(sample, mainshocks.days, colour=Colour.MAINSHOCKS, label="Gardner-Knopoff mainshocks"),
    ]
    clusters = attempt(_on_surroundings, nearest_neighbour_clusters, sample)
    if isinstance(clusters, Unavailable):
        results["nearest_neighbour"] = clusters
    else:
        kept = _cut(sample, clusters.mainshock_of)
        bimodal = clusters.log10_threshold is not None
        results["nearest_neighbour"] = _describe(sample, kept, "nearest neighbour") | {
            "bimodal": bimodal,
            "log10_threshold": clusters.log10_threshold,
            "mixture": clusters.mixture,
            "n_zero_links": clusters.n_zero_links,
            "agreement": np.mean(_is_mainshock(sample, kept) == _is_mainshock(sample, mainshocks)),
        }
        charts["proximity"] = _proximity(clusters)
        if bimodal:
            label = "Nearest-neighbour mainshocks"
            curves.append(running_count(sample, kept.days, colour=Colour.NEAREST_NEIGHBOUR, label=label))
    charts["counts"] = chart(*curves, x=Axis("Date (UTC)", time=True), y=Axis("Events so far", whole=True))
    return Section("declustering", {"declustering": results}, charts)


def _count_unlocated(sample: Sample) -> int:
    return int((sample.events["longitude"] + sample.events["latitude"]).isna().sum())


def _on_surroundings(method: Callable[..., R], sample: Sample) -> R:
    events = sample.surroundings
    return method(events["days"], events["mag"], longitude=events["longitude"], latitude=events["latitude"])


def _cut(sample: Sample, mainshock_of: Ints) -> Mainshocks:
    events = sample.surroundings
    kept = events["selected"].to_numpy() & (mainshock_of == np.arange(len(events)))
    return Mainshocks(mainshock_of, events["days"].to_numpy()[kept], events["mag"].to_numpy()[kept])


def _is_mainshock(sample: Sample, mainshocks: Mainshocks) -> Bools:
    rows = np.flatnonzero(sample.surroundings["selected"])
    return np.asarray(mainshocks.mainshock_of[rows] == rows)


def _describe(sample: Sample, mainshocks: Mainshocks, method: str) -> dict[str, object]:
    days, window_days = mainshocks.days, sample.window_days
    resolution = sample.catalog.time_resolution_days
    # The interval runs the same check as `fit`. Equal random streams make their verdicts agree.
    rng, same_rng = sample.rng(method), sample.rng(method)
    robust = attempt(
        window_rate,
        days,
        window_days=window_days,
        level=sample.level,
        rng=same_rng,
        resolution_days=resolution,
    )
    return {
        "n_mainshocks": days.size,
        "removed_share": 1 - days.size / len(sample.events),
        "rate": days.size / window_days,
        # One mainshock, or none, has no clustering to allow for.
        "interval": (
            poisson_interval(days.size, exposure_days=window_days, level=sample.level)
            if isinstance(robust, Unavailable)
            else robust.interval
        ),
        "gaps": attempt(_gap_intervals, np.diff(days), sample.level),
        "fit": attempt(check_exponential, days, window_days=window_days, rng=rng, resolution_days=resolution),
        "sequences": _largest_sequences(sample, mainshocks.mainshock_of),
    }


def _gap_intervals(gaps: Floats, level: float) -> dict[str, object]:
    """Under Jeffreys' prior: the study's own is about all events."""
    found = closed_form_intervals(gaps, level=level)
    return {"mle": 1 / gaps.mean(), "total_days": gaps.sum(), "intervals": found}


def _largest_sequences(sample: Sample, mainshock_of: Ints) -> list[dict[str, object]]:
    """By the number of the study's events that each mainshock removes."""
    events = sample.surroundings
    removed = events["selected"].to_numpy() & (mainshock_of != np.arange(len(events)))
    sizes = np.bincount(mainshock_of[removed], minlength=len(events))
    rows = np.argsort(-sizes, kind="stable")[: min(LISTED, np.count_nonzero(sizes))]
    heads = events.iloc[rows]
    return [
        {"mainshock": event, "n_removed": size, "in_region": inside, "before_start": day < 0}
        for event, size, inside, day in zip(
            listed(heads), sizes[rows], heads["in_region"], heads["days"], strict=True
        )
    ]


def _proximity(clusters: NeighbourClusters) -> Chart:
    values, mixture = clusters.log10_eta, clusters.mixture
    x = np.linspace(values.min(), values.max(), 150)
    lower, upper = mixture.lower.density(x), mixture.upper.density(x)
    layers = [histogram(values, bins=min(50, round(values.size**0.5) + 5), label="Links")]
    if clusters.log10_threshold is None:
        layers.append(line(x, lower + upper, colour=Colour.NEAREST_NEIGHBOUR, label="Fitted mixture"))
    else:
        layers += [
            line(x, lower, colour=Colour.NEAREST_NEIGHBOUR, label="Clustered", dashed=True),
            line(x, upper, colour=Colour.NEAREST_NEIGHBOUR, label="Background"),
            rule(x=clusters.log10_threshold, label="Cut"),
        ]
    x_axis = Axis("Distance to the parent, log₁₀ η")
    return chart(*layers, x=x_axis, y=Axis("Density (per unit of log₁₀ η)"))
