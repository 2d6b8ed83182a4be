"""Which scopes one download serves."""

from collections.abc import Iterable
from itertools import combinations

from quakerate.catalog.places.geometry import Box
from quakerate.catalog.scope import Scope

# Enough for towns at either end of California, and too little to cross an ocean.
WIDEST_GAP_DEGREES = 5.0
# How many times the events of separate downloads a joint one may be expected to hold.
MOST_GROWTH = 10.0


def joint_scopes(scopes: Iterable[Scope]) -> dict[Scope, Scope]:
    """For each scope, the one to download. The order given makes no difference, so that stores last."""
    groups = [[scope] for scope in sorted(set(scopes), key=lambda scope: (-_size(scope), repr(scope)))]
    joints = [group[0] for group in groups]
    while pair := next(
        (
            (kept, other)
            for kept, other in combinations(range(len(groups)), 2)
            if _worth_joining(joints[kept], joints[other], groups[kept] + groups[other])
        ),
        None,
    ):
        kept, other = pair
        groups[kept] += groups.pop(other)
        joints[kept] = _joined(joints[kept], joints.pop(other))
    return {scope: joint for group, joint in zip(groups, joints, strict=True) for scope in group}


def _worth_joining(first: Scope, second: Scope, served: list[Scope]) -> bool:
    joint = _joined(first, second)
    gaps = (whole - a - b for whole, a, b in zip(*map(_sides, (joint, first, second)), strict=True))
    return max(gaps) <= WIDEST_GAP_DEGREES and _size(joint) <= MOST_GROWTH * sum(map(_size, served))


def _joined(first: Scope, second: Scope) -> Scope:
    floor = min(first.magnitude_floor, second.magnitude_floor)
    return Scope(min(first.start, second.start), _hull(first.box, second.box), floor)


def _hull(first: Box, second: Box) -> Box:
    """The narrowest box that holds both, whichever way round the globe that is."""
    west, east = min(
        (
            (a.west, max(a.east, float(a.unwrap(b.west)) + b.east - b.west))
            for a, b in ((first, second), (second, first))
        ),
        key=lambda edges: edges[1] - edges[0],
    )
    return Box(west, min(first.south, second.south), east, max(first.north, second.north)).padded(0)


def _sides(scope: Scope) -> tuple[float, float]:
    return scope.box.east - scope.box.west, scope.box.north - scope.box.south


def _size(scope: Scope) -> float:
    """In proportion to its events, were they spread evenly, with a b-value of 1."""
    # A fixed horizon, since a plan that moved with the clock would abandon its stores.
    years = max(2030 - scope.start.year, 1)
    return float(scope.square_degrees * years * 10**-scope.magnitude_floor)
