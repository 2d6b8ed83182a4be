"""A few earlier events for each target, weighted so that their rates add up to that of all, on average."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quakerate.core import Floats, Ints
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.history import Singles
from quakerate.seismicity.space_time.kernels import Kernels

_TARGETS_AT_ONCE = 100
# The lists that a target's pairs are drawn from, in multiples of their number.
_SHARED, _SHORTLIST = 20, 3


@dataclass(frozen=True, eq=False)
class Pairs:
    """One row for each target. An empty place has no weight."""

    targets: Ints
    sources: Ints
    weights: Singles
    lag: Singles
    km2: Singles


class Block(NamedTuple):
    """Some targets that lie close together, and a sample of the events that may have raised their rates."""

    # Of the targets.
    rows: Ints
    shared: Ints
    # By row and shared event: 0 where that is not earlier, or is among the target's own neighbours.
    weights: Singles


def blocks(
    described: Described, kernels: Kernels, targets: Ints, n_shared: int, rng: np.random.Generator
) -> Iterator[Block]:
    """Halves the targets again and again. Each half samples its whole's events, and favours near ones."""
    n = kernels.width.shape[1]
    points = described.history.points[:, :n].astype(np.float32)
    strength, width = _outline(kernels)
    column = np.full(n + 1, -1)
    halves = [(np.arange(targets.size), np.arange(n), np.ones(n, np.float32))] if targets.size else []
    while halves:
        rows, shared, weights = halves.pop()
        own = targets[rows]
        places = points.take(own, axis=1)
        low, high = places.min(axis=1, keepdims=True), places.max(axis=1, keepdims=True)
        last = rows.size <= _TARGETS_AT_ONCE
        room = n_shared if last else 4 * (n_shared + rows.size)
        if shared.size > room:
            theirs = points.take(shared, axis=1)
            gap = ((theirs - np.minimum(np.maximum(theirs, low), high)) ** 2).sum(axis=0)
            gap += width[shared] + ((high - low) ** 2).sum() / 16
            worth = weights * strength[shared] / (gap * np.sqrt(gap)) * (shared < own.max())
            kept, again = thin(worth, room, rng)
            shared, weights = shared[kept], weights[kept] * again
        if last:
            weights, near = weights * (shared < own[:, None]), described.neighbours[own]
            column[shared] = np.arange(shared.size)
            twice = np.nonzero(column[near] >= 0)
            weights[twice[0], column[near[twice]]] = 0
            column[shared] = -1
            yield Block(rows, shared, weights)
        else:
            order = rows[np.argpartition(places[np.argmax(high - low)], rows.size // 2)]
            halves += [(half, shared, weights) for half in np.array_split(order, 2)]


def _outline(kernels: Kernels) -> tuple[Floats, Floats]:
    """One kernel in place of each event's own: its rate is about strength · (r² + width)^-1.5."""
    amplitude = kernels.amplitude.sum(axis=0)
    width = np.exp((kernels.amplitude * np.log(kernels.width)).sum(axis=0) / amplitude)
    return amplitude * np.sqrt(width), width


def sample_pairs(
    described: Described, kernels: Kernels, targets: Ints, per_target: int, rng: np.random.Generator
) -> Pairs:
    """`kernels` need only be roughly right: they decide which events are worth a place.

    Each of several ever shorter lists is a priority sample (Duffield, Lund and Thorup 2007) of the last.
    """
    history, table = described.history, np.array(list(vars(kernels).values()))
    strength, width = _outline(kernels)
    sources = np.zeros((targets.size, per_target), np.int64)
    weights = np.zeros(sources.shape, np.float32)
    for rows, shared, weight in blocks(described, kernels, targets, _SHARED * per_target, rng):
        own, near = targets[rows, None], described.neighbours[targets[rows]]
        lag, km2 = history.separation(own, shared)
        km2 += width[shared]
        worth = weight * strength[shared] / (km2 * np.sqrt(km2)) * (1 / (np.abs(lag) + 0.01) + 1e-3)
        kept, again = _priority(worth, _SHORTLIST * per_target, 1 - rng.random(worth.shape, np.float32))

        listed = np.hstack([np.maximum(near, 0), shared[kept]])
        weight = np.hstack([near >= 0, np.take_along_axis(weight, kept, 1) * again])
        lag, km2 = history.separation(own, listed)
        theirs = Kernels(*table.take(listed, axis=2))
        worth = weight * theirs.density(np.abs(lag), km2).sum(axis=0)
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
