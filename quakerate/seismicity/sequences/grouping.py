"""Recent events in groups, each named after its largest event, with a circle around that as its zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from quakerate.core import DAYS_PER_YEAR, Floats, Ints
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.space_time.history import History, rupture_km

Kind = Literal["aftershocks", "swarm"]

LEAST_RADIUS_KM = 15.0
# In a swarm, this many events are within one unit of the largest. After a mainshock, one is usual.
SWARM_EVENTS = 8
_FORESHOCK_DAYS = 90.0
LONGEST_DAYS = DAYS_PER_YEAR + _FORESHOCK_DAYS


@dataclass(frozen=True, eq=False)
class Group:
    """Events are indices into the history."""

    mainshock: int
    radius_km: float
    # In order of time, from the first foreshock on.
    members: Ints


def zone_radius_km(magnitude: float) -> float:
    """One and a half rupture lengths, and less for great earthquakes, plus room for errors of location."""
    length = float(rupture_km(magnitude))
    return float(round(LEAST_RADIUS_KM + min(1.5 * length, 60 + 0.6 * length)))


def naming_days(magnitude: ArrayLike) -> Floats:
    """How long an event counts as the mainshock of what follows: a month at M5, and a year from M7.7."""
    return np.asarray(np.clip(30 * 10 ** (0.4 * (np.asarray(magnitude) - 5)), 30, DAYS_PER_YEAR))


def groups(history: History, day: float, *, least_magnitude: float) -> Iterator[Group]:
    """Of the events before `day`, the largest mainshock first. No event is in two."""
    first, n = history.count_before(day - LONGEST_DAYS), history.count_before(day)
    sizes, free = history.magnitudes[first:n], np.ones(n - first, bool)
    tree = KDTree(history.points[:, first:n].T)
    can_lead = (sizes >= least_magnitude - TOLERANCE) & (day - history.days[first:n] <= naming_days(sizes))
    for leader in np.flatnonzero(can_lead)[np.argsort(-sizes[can_lead], kind="stable")]:
        if free[leader]:
            radius_km = zone_radius_km(sizes[leader])
            near = np.array(tree.query_ball_point(tree.data[leader], radius_km, return_sorted=True))
            since = onset(history, first + near, first + leader, day)
            own = near[free[near] & (first + near >= since)]
            free[own] = False
            yield Group(int(first + leader), radius_km, first + own)


def around(history: History, mainshock: int, radius_km: float, day: float) -> Group:
    """All of a zone's events from its first foreshock to `day`, whatever other zones they lie in."""
    start = history.count_before(history.days[mainshock] - LONGEST_DAYS)
    events = np.arange(start, history.count_before(day))
    near = events[history.separation(np.array([mainshock]), events)[1] <= radius_km**2]
    return Group(mainshock, radius_km, near[near >= onset(history, near, mainshock, day)])


def onset(history: History, near: Ints, mainshock: int, day: float) -> int:
    """The event at which the zone's rate most likely stepped up. `near` are the zone's events, in order."""
    days, peak = history.days[near], history.days[mainshock]
    larger = near[(near < mainshock) & (history.magnitudes[near] > history.magnitudes[mainshock])]
    may_open = (near <= mainshock) & (days >= peak - _FORESHOCK_DAYS) & (near > larger.max(initial=-1))
    before = np.flatnonzero(may_open)
    since = near.size - before
    # Half an event, and the days that the zone was watched at least, keep an empty past's rate finite.
    quiet = np.clip(days[before] - max(history.origin, day - LONGEST_DAYS), _FORESHOCK_DAYS, None)
    busy = np.maximum(day - days[before], 1)
    fit = since * np.log(since / busy) + (before + 0.5) * np.log((before + 0.5) / quiet)
    return int(near[before[np.argmax(fit)]])


def kind_of(magnitudes: Floats) -> Kind:
    rivals = np.count_nonzero(magnitudes > magnitudes.max() - 1 + TOLERANCE)
    return "swarm" if rivals >= SWARM_EVENTS else "aftershocks"
