"""What the model knows of an event when it happens: its size and depth, and what came before it nearby."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from quakerate.core import DAYS_PER_YEAR, Floats
from quakerate.seismicity.space_time.history import History, Singles
from quakerate.seismicity.space_time.neighbours import earlier_neighbours

FEATURES = (
    "constant",
    "floor",  # the catalog's, which lets one prior serve local and global networks
    "depth",
    "record",  # the catalog's age: in a longer record, every event has more and nearer neighbours
    "magnitude",  # above the floor
    "large",  # the part of the magnitude that is more than 2 above the floor
    "spacing",  # the distance to the third-nearest earlier event
    "activity",  # the rate of a plain ETAS model at the event's time and place
    "parent_size",  # the magnitude of the events behind that rate
    "parent_age",  # the time since them
    "crowding",  # the same rate, were all events of one size: how productive the sequence has proved
    "missed",  # how far above the floor the network is blind, just after a large event
    "parent_distance",  # the distance to the events behind the plain rate
    "usual_activity",  # the activity that earlier events nearby had: whether this place has sequences
    "usual_distance",  # their distance to their parents: how tight its sequences, and how sharp the network
)
# Those that a simulated event takes from its parent as they are, and those that describe its past.
INHERITED, PAST = slice(0, 4), slice(6, None)

_EVENTS_AT_ONCE = 1024
# Depths are often guessed, so only differences beyond this separate events.
_DEPTH_ERROR_KM = 30.0
_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Described:
    """A history with its features. They depend only on each event's past, so all fits can share them."""

    history: History
    # One row for each of FEATURES, one column for each event.
    features: Singles
    neighbours: NDArray[np.int32]

    @classmethod
    def of(cls, history: History) -> Self:
        neighbours = earlier_neighbours(history)
        features = np.zeros((len(FEATURES), len(history)), np.float32)
        features[0], features[1] = 1, np.clip(history.floor, 2, 5) - 3.5
        features[2] = np.log(np.maximum(history.depth_km, _DEPTH_ERROR_KM) / _DEPTH_ERROR_KM)
        features[3] = np.log1p((history.days - history.origin) / DAYS_PER_YEAR) - 2
        features[INHERITED.stop : PAST.start] = size_features(history.magnitudes - history.floor)
        for first in range(0, len(history), _EVENTS_AT_ONCE):
            rows = slice(first, first + _EVENTS_AT_ONCE)
            _describe_past(history, rows, neighbours[rows], features)
        return cls(history, features, neighbours)


def blindness(excess: Floats | Singles, log_lag: Floats | Singles) -> Floats:
    """How far above the floor events are missed after this one (Helmstetter, Kagan and Jackson 2006)."""
    return np.asarray(excess - 4.5 - 0.75 / np.log(10).item() * log_lag)


def size_features(excess: Floats) -> Floats:
    return np.array([excess - 0.5, np.maximum(excess - 2, 0)])


def _describe_past(history: History, rows: slice, neighbours: NDArray[np.int32], features: Singles) -> None:
    """Fills in these events' features. Those of the events before them are there already."""
    own, earlier = rows.start + np.arange(len(neighbours)), np.ascontiguousarray(neighbours.T, np.int64)
    lag, km2 = history.separation(own, earlier)
    lag = np.maximum(lag, 0) + np.float32(1e-4)
    apart = np.abs(history.depth_km[own] - history.depth_km.take(earlier)).astype(np.float32)
    km2 += np.maximum(apart - _DEPTH_ERROR_KM, 0) ** 2 + history.blur_km2[own].astype(np.float32)
    km2[earlier < 0] = 1e12
    size = history.magnitudes.take(earlier).astype(np.float32) * (earlier >= 0)
    excess = (size - history.floor) * (earlier >= 0)

    def plain(width_km2: Singles | float) -> Singles:
        spread = km2 + width_km2
        return np.asarray(np.sqrt(width_km2 / spread) / (spread * lag) * (earlier >= 0))

    width_km2 = 0.5 * np.exp(1.2 * (size - 3))
    rates = np.exp(1.5 * excess) * plain(width_km2)
    total = rates.sum(axis=0) + _NOTHING
    usual_km2 = float(0.5 * np.exp(1.2 * (history.floor - 3)))
    log_lag = np.log(lag)
    # Within a few rupture lengths.
    blind = blindness(excess, log_lag) * (km2 < 400 * width_km2)
    past = [
        (np.log(np.sort(km2.T, axis=1)[:, 2] / usual_km2) - 1) / 2.5,
        (np.log(total * usual_km2) + 1) / 5,
        (rates * excess).sum(axis=0) / total - 1,
        ((rates * log_lag).sum(axis=0) + 8 * _NOTHING) / total / 4,
        (np.log(plain(4 * usual_km2).sum(axis=0) * usual_km2 + _NOTHING) + 4) / 4,
        np.maximum(blind.max(axis=0), 0),
        ((rates * np.log(km2)).sum(axis=0) + 12 * _NOTHING) / total / 3 - 1,
    ]
    features[PAST.start : -2, rows] = np.clip(past, -3, 3)

    nearness = (earlier >= 0) / np.sqrt(1 + km2 / (25 * usual_km2))
    activity, distance = (
        features[FEATURES.index(name)].take(earlier) for name in ("activity", "parent_distance")
    )
    features[-2, rows] = (nearness * activity).sum(axis=0) / (nearness.sum(axis=0) + 1)
    # Only an event that had a parent tells how far from theirs events fall.
    nearness *= np.clip(activity + 0.5, 0, 1)
    features[-1, rows] = (nearness * distance).sum(axis=0) / (nearness.sum(axis=0) + 0.1)
