"""Simulated events and all their descendants, a generation at a time, across many futures at once.

A root is a simulated event whose parent is a real one, or that has none.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Ints
from quakerate.seismicity.forecast.space_time.sizes import Sizes
from quakerate.seismicity.space_time.features import FEATURES, INHERITED, PAST, blindness, size_features
from quakerate.seismicity.space_time.history import Singles, moved
from quakerate.seismicity.space_time.kernels import KERNELS, Kernels
from quakerate.seismicity.space_time.model import SpaceTimeModel

# Stands in the place of a kernel for the roots of the uniform rate.
UNIFORM = len(KERNELS)
# However busy its past, a simulated event of unknown size has no more children than this, on average.
MOST_BRANCHING = 1.2
# A running swarm may grow for days, but not for months. So beyond the first week, its cascades must shrink.
LATER_BRANCHING = 0.8
_ROOTS_AT_ONCE = 20_000
_MISSED, _SIZE = FEATURES.index("missed"), slice(INHERITED.stop, PAST.start)


class Events(NamedTuple):
    """`root` is the row of each one's root, and the roots come first."""

    root: Ints
    days: Floats
    longitude: Singles
    latitude: Singles
    depth_km: Singles
    magnitudes: Floats


class Traits(NamedTuple):
    """What a generation hands on: its features, and the size and day of the event that blinds the network."""

    features: Singles
    blinding_excess: Floats
    blinding_day: Floats


class Roots(NamedTuple):
    """Each is a child of a real event by one of its kernels, on a day within a span."""

    path: Ints
    kernel: Ints
    parent: Ints
    first_day: Floats
    last_day: Floats


@dataclass(frozen=True, eq=False)
class Paths:
    """For each future: its last day, its b, and its room for more events, below 0 once cut short."""

    ends: Floats
    b: Floats
    room: Floats
    # For each root, the day from which LATER_BRANCHING holds for its descendants.
    settling: Floats | None = None


def single_kernels(model: SpaceTimeModel, features: Singles, days: Floats, blur_km2: ArrayLike) -> Kernels:
    """At the fitted parameters, in single precision for speed."""
    coefficients = model.parameters.coefficients.astype(np.float32)
    return Kernels.of(coefficients, features, days - model.history.origin, blur_km2)


def grow(
    model: SpaceTimeModel,
    kernels: Kernels,
    sizes: Sizes,
    roots: Roots,
    paths: Paths,
    rng: np.random.Generator,
) -> Events:
    """`kernels` are those of the real events. It uses up `paths.room`."""
    firsts, later = [], []
    for first in range(0, roots.path.size + 1, _ROOTS_AT_ONCE):
        rows = np.arange(first, min(first + _ROOTS_AT_ONCE, roots.path.size))
        events, traits = _place_roots(model, kernels, sizes, roots, rows, paths, rng)
        firsts.append(events)
        while events.root.size:
            events, traits = _next_generation(model, sizes, events, traits, roots.path, paths, rng)
            later.append(events)
    return Events(*map(np.concatenate, zip(*firsts, *later, strict=True)))


def _place_roots(
    model: SpaceTimeModel,
    kernels: Kernels,
    sizes: Sizes,
    roots: Roots,
    rows: Ints,
    paths: Paths,
    rng: np.random.Generator,
) -> tuple[Events, Traits]:
    path, kernel, parent = roots.path[rows], roots.kernel[rows], roots.parent[rows]
    first, last = roots.first_day[rows], roots.last_day[rows]
    history, lone = model.history, kernel == UNIFORM
    magnitudes = sizes.draw(paths.b[path], rng)
    excess = _excess(model, sizes, magnitudes)
    days = rng.uniform(first, last)
    place = np.full(
        (3, rows.size),
        np.median(history.depth_km[: max(history.count_before(model.end), 1)][-100:]),
        np.float32,
    )
    place[:2, lone] = model.area.draw_points(int(lone.sum()), rng)
    features = model.lone_features(excess)

    born = np.flatnonzero(~lone)
    kernel, parent = kernel[born], parent[born]
    own, since = kernels.pick(kernel, parent), history.days[parent]
    lag, km2 = own.draw_lags(first[born] - since, last[born] - since, rng), own.draw_km2(rng)
    days[born] = np.clip(since + lag, first[born], last[born])
    place[:2, born] = _around(history.longitude[parent], history.latitude[parent], km2, rng)
    place[2, born] = history.depth_km[parent]
    theirs = model.described.features[:, parent]
    features[:, born] = model.lineage.features(theirs, kernel, lag, km2, excess[born], rng)
    inherited, parents = np.tile([np.full(rows.size, -np.inf), first], (2, 1, 1))
    inherited[:, born] = _real_blinding(model, parent)
    parents[:, born] = history.magnitudes[parent] - history.floor, since
    events = Events(rows, days, place[0], place[1], place[2], magnitudes)
    return events, _traits(features, days, inherited, parents)


def _next_generation(
    model: SpaceTimeModel,
    sizes: Sizes,
    events: Events,
    traits: Traits,
    path_of_root: Ints,
    paths: Paths,
    rng: np.random.Generator,
) -> tuple[Events, Traits]:
    path, features = path_of_root[events.root], traits.features
    left = np.maximum(paths.ends[path] - events.days, 0).astype(np.float32)
    kernels = single_kernels(model, features, events.days, model.usual_blur_km2)
    running = kernels.expected(np.float32(0), left)
    settling = np.inf if paths.settling is None else paths.settling[events.root]
    most = np.where(events.days < settling, MOST_BRANCHING, LATER_BRANCHING)
    running *= _restraint(model, sizes, features, running, most)
    for row in range(1, len(running)):
        running[row] += running[row - 1]
    # A future that would outgrow its room gets an even share of each event's children, and no more after.
    wanted = np.bincount(path, running[-1], paths.room.size)
    allowed = np.clip(paths.room / np.maximum(wanted, 1e-30), 0, 1)
    parent = np.repeat(np.arange(path.size), rng.poisson(running[-1] * allowed[path]))
    paths.room[:] -= wanted

    kernel = (running[:-1, parent] < rng.random(parent.size) * running[-1, parent]).sum(axis=0)
    own = kernels.pick(kernel, parent)
    lag, km2 = own.draw_lags(np.float32(0), left[parent], rng), own.draw_km2(rng)
    magnitudes = sizes.draw(paths.b[path[parent]], rng)
    east, north = _around(events.longitude[parent], events.latitude[parent], km2, rng)
    days = np.minimum(events.days[parent] + lag, paths.ends[path[parent]])
    children = Events(events.root[parent], days, east, north, events.depth_km[parent], magnitudes)
    excess = _excess(model, sizes, magnitudes)
    theirs = model.lineage.features(features[:, parent], kernel, lag, km2, excess, rng)
    inherited = np.array([traits.blinding_excess[parent], traits.blinding_day[parent]])
    parents = np.array([_excess(model, sizes, events.magnitudes[parent]), events.days[parent]])
    return children, _traits(theirs, days, inherited, parents)


def _traits(features: Singles, days: Floats, inherited: Floats, parents: Floats) -> Traits:
    """Blindness fades with the time since the large event. Left to the lineage, it would feed on itself."""
    older, newer = (
        blindness(excess, np.log(np.maximum(days - day, 0) + 1e-4)) for excess, day in (inherited, parents)
    )
    features[_MISSED] = np.clip(np.maximum(older, newer), 0, 3)
    return Traits(features, *np.where(newer > older, parents, inherited))


def _real_blinding(model: SpaceTimeModel, events: Ints) -> Floats:
    """The size and day of the event behind each one's blindness: the neighbour that explains it best."""
    history = model.history
    unique, back = np.unique(events, return_inverse=True)
    missed, found = (
        model.described.features[_MISSED, unique],
        np.array([np.full(unique.size, -np.inf), history.days[unique]]),
    )
    blind = unique[missed > 0]
    near = model.described.neighbours[blind]
    excess = np.where(near >= 0, history.magnitudes[near] - history.floor, -np.inf)
    lag = np.abs(history.days[blind, None] - history.days[near]) + 1e-4
    best = np.abs(blindness(excess, np.log(lag)) - missed[missed > 0, None]).argmin(axis=1)
    source = near[np.arange(blind.size), best]
    found[:, missed > 0] = history.magnitudes[source] - history.floor, history.days[source]
    return found[:, back]


def _restraint(
    model: SpaceTimeModel, sizes: Sizes, features: Singles, expected: Floats, most: Floats
) -> Floats:
    """A factor on each event's children that holds its branching to `most`, whatever its past."""
    slopes = model.parameters.coefficients[0, :, _SIZE].astype(np.float32)
    edges = np.linspace(model.history.floor, sizes.cap, 50)
    excess = _excess(model, sizes, (edges[1:] + edges[:-1]) / 2)
    average = np.exp(slopes @ size_features(excess)) @ -np.diff(sizes.share(edges, sizes.b))
    branching = average.astype(np.float32) @ (expected * np.exp(-slopes @ features[_SIZE]))
    return np.asarray(most / np.maximum(branching, most))


def _excess(model: SpaceTimeModel, sizes: Sizes, magnitudes: Floats) -> Floats:
    return np.minimum(magnitudes, sizes.cap) - (model.history.floor + sizes.bin_width / 2)


def _around(
    longitude: Floats | Singles, latitude: Floats | Singles, km2: Floats, rng: np.random.Generator
) -> Singles:
    bearing = rng.random(km2.size) * 2 * np.pi
    east, north, km, turn = np.array(
        [longitude, latitude, np.sqrt(np.minimum(km2, 1e9)), bearing], np.float32
    )
    return np.array(moved(east, north, km, turn), np.float32)
