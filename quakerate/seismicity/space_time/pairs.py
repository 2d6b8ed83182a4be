"""A few earlier events for each target, weighted so that their rates add up to that of all, on average."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from quakerate.core import Floats, Ints
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.history import Singles
from quakerate.seismicity.space_time.kernels import BACKGROUND, Kernels

_TARGETS_AT_ONCE = 64
# Beside its own neighbours, each target is compared with this many events, shared with the targets near it.
_SHARED = 600
_SHORTLIST = 3


@dataclass(frozen=True, eq=False)
class Pairs:
    """One row for each target. An empty place has no weight."""

    targets: Ints
    sources: Ints
    weights: Singles
    lag: Singles
    km2: Singles


def sample_pairs(
    described: Described, kernels: Kernels, targets: Ints, per_target: int, rng: np.random.Generator
) -> Pairs:
    """`kernels` need only be roughly right: they decide which events are worth a place.

    Each of three ever smaller lists is a priority sample (Duffield, Lund and Thorup 2007) of the last.
    """
    history, n = described.history, kernels.amplitude.shape[1]
    points = history.points[:, :n].astype(np.float32)
    lasting = kernels.amplitude[BACKGROUND]
    brief = kernels.amplitude.sum(axis=0) - lasting
    width = np.exp((kernels.amplitude * np.log(kernels.width)).sum(axis=0) / (lasting + brief))
    strength = (lasting + brief) * np.sqrt(width)
    table = np.array(list(vars(kernels).values()))

    sources = np.zeros((targets.size, per_target), np.int64)
    weights = np.zeros(sources.shape, np.float32)
    order = KDTree(points[:, targets].T).indices
    luck = 1 - rng.random(2 * n, np.float32)
    for first in range(0, targets.size, _TARGETS_AT_ONCE):
        rows = order[first : first + _TARGETS_AT_ONCE]
        own = targets[rows, None]
        block, last = points[:, own[:, 0]], own.max() + 1
        low, high = block.min(axis=1, keepdims=True), block.max(axis=1, keepdims=True)
        gap = ((points[:, :last] - np.clip(points[:, :last], low, high)) ** 2).sum(axis=0)
        gap += width[:last] + ((high - low) ** 2).sum() / 16
        worth = strength[:last] / (gap * np.sqrt(gap))
        (shared,), (weight,) = _priority(worth[None], _SHARED, np.roll(luck, rng.integers(n))[None, :last])

        near = described.neighbours[own[:, 0]]
        lag, km2 = history.separation(own, shared)
        weight = weight * (shared < own)
        column = np.full(last + 1, -1)
        column[shared] = np.arange(shared.size)
        twice = np.nonzero(column[near] >= 0)
        weight[twice[0], column[near[twice]]] = 0
        km2 += width[shared]
        worth = weight * strength[shared] / (km2 * np.sqrt(km2)) * (1 / (np.abs(lag) + 0.01) + 1e-3)
        kept, again = _priority(worth, _SHORTLIST * per_target, 1 - rng.random(worth.shape, np.float32))

        listed = np.hstack([np.maximum(near, 0), shared[kept]])
        weight = np.hstack([near >= 0, np.take_along_axis(weight, kept, 1) * again])
        lag, km2 = history.separation(own, listed)
        theirs = Kernels(*table.take(listed, axis=2))
        worth = weight * (theirs.per_day(np.abs(lag)) * theirs.per_km2(km2)).sum(axis=0)
        # The root spreads the places more evenly, for the fit will move away from these kernels.
        kept, again = _priority(worth**0.75, per_target, 1 - rng.random(worth.shape, np.float32))
        sources[rows, : kept.shape[1]] = np.take_along_axis(listed, kept, 1)
        weights[rows, : kept.shape[1]] = np.take_along_axis(weight, kept, 1) * again
    lag, km2 = history.separation(targets[:, None], sources)
    return Pairs(targets, sources, weights, np.abs(lag), km2)


def thin(worth: Floats | Singles, size: int, rng: np.random.Generator) -> tuple[Ints, Singles]:
    """Up to `size` indices, in order, and weights that keep any sum over them right on average."""
    (kept,), (weights,) = _priority(worth[None], size, 1 - rng.random((1, worth.size), np.float32))
    order = np.argsort(kept)
    return kept[order], weights[order]


def _priority(worth: Floats | Singles, size: int, luck: Singles) -> tuple[Ints, Singles]:
    """In each row, the columns of the highest worth over luck, and one over each one's chance of that."""
    if worth.shape[1] <= size:
        return np.broadcast_to(np.arange(worth.shape[1]), worth.shape), np.ones(worth.shape, np.float32)
    priority = worth / luck
    best = np.argpartition(priority, -size - 1, axis=1)[:, -size - 1 :]
    bar = np.take_along_axis(priority, best[:, :1], 1)
    kept = np.take_along_axis(worth, best[:, 1:], 1)
    return best[:, 1:], np.maximum(bar / np.maximum(kept, 1e-30), 1).astype(np.float32)
