"""Which sequences matter. One rule decides, for a town and for the world.

A sequence's weight is its notable earthquakes: those of the last week, plus those that its events should
trigger in the region in the coming one. It matters from LEAST_WEIGHT up. Notable is M5 or more; where that is
common, it is the size that the region has once a year.
"""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from quakerate.catalog.places.geometry import distance_km
from quakerate.catalog.places.regions import Region
from quakerate.core import DAYS_PER_YEAR, Floats
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.etas.model import omori_integral
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.sequences.grouping import LONGEST_DAYS, Group, around, groups, zone_radius_km
from quakerate.seismicity.space_time.history import History
from quakerate.seismicity.space_time.kernels import BACKGROUND
from quakerate.seismicity.space_time.productivity import RUNNING_DAYS

LEAST_WEIGHT = 0.01
DAMAGING = 5.0
# One that has happened is news at this size, even where it is common.
MAJOR = 7.0
# A zone that ends this close to the region is near it.
NEAR_KM = 30.0
MOST_SHOWN = 3
# Beside a great sequence, its slight echoes are no news.
_LEAST_BESIDE = 0.1
# The generic sequence of Reasenberg and Jones (1989): 10^(a + b ΔM) (t + c)^-p aftershocks a day.
_A, _B, _C, _P = -1.67, 0.91, 0.05, 1.08
# Their law counts every generation, and later studies find it generous. This much of it is taken as direct.
_DIRECT = 0.25


@dataclass(frozen=True, eq=False)
class Running:
    group: Group
    weight: float


def running_sequences(forecaster: Forecaster, day: float, *, chosen: int | None = None) -> list[Running]:
    """From the events before `day`, the most important first. That of the event `chosen` always leads."""
    model, history = forecaster.model, forecaster.model.history
    notable = _weights(forecaster, day)
    found: list[Running] = []
    left = notable.sum()
    for group in groups(history, day, least_magnitude=model.min_magnitude):
        if left < LEAST_WEIGHT:
            break
        weight = float(notable[group.members].sum())
        left -= weight
        if weight >= LEAST_WEIGHT and _is_near(model.area.region, history, group):
            _join(found, Running(group, weight), history)
    found.sort(key=lambda each: -each.weight)
    found = [
        replace(each, group=around(history, each.group.mainshock, each.group.radius_km, day))
        for each in found[:MOST_SHOWN]
        if each.weight >= _LEAST_BESIDE * min(found[0].weight, 1)
    ]
    if chosen is None:
        return found
    own = next((each for each in found if chosen in each.group.members), None)
    if own is None:
        group = around(history, chosen, zone_radius_km(history.magnitudes[chosen]), day)
        own = Running(group, float(notable[group.members].sum()))
    return [own, *(each for each in found if each is not own)]


def lone_trigger(days: Floats, magnitudes: Floats, *, floor: float, origin: float, day: float) -> int | None:
    """Without positions, the same rule for single events, with the aftershocks of a generic sequence."""
    age = day - days
    counts = 10 ** (_A + _B * (magnitudes - floor)) * omori_integral(age, age + DAYS_PER_WEEK, _C, _P)
    share = _notable_share(days, 10 ** min(floor - DAMAGING, 0), origin, day)
    notable = (10 ** (floor - magnitudes) <= share) | (magnitudes >= MAJOR)
    weights = _DIRECT * share * counts + (age <= DAYS_PER_WEEK) * notable
    return int(np.argmax(weights)) if weights.max(initial=0) >= LEAST_WEIGHT else None


def _weights(forecaster: Forecaster, day: float) -> Floats:
    """Each earlier event's part in the weight of its sequence."""
    history, sizes = forecaster.model.history, forecaster.sizes
    damaging = float(sizes.share(DAMAGING, sizes.b))
    share = _notable_share(history.days[forecaster.in_region], damaging, history.origin, day)
    weights = share * _triggered(forecaster, day)
    week = slice(history.count_before(day - DAYS_PER_WEEK), weights.size)
    # One that is ten times as rare counts ten times.
    least = max(share, float(sizes.share(MAJOR, sizes.b)))
    rarity = least / sizes.share(history.magnitudes[week] + TOLERANCE, sizes.b)
    weights[week] += np.where(rarity >= 1, rarity, 0)
    return weights


def _triggered(forecaster: Forecaster, day: float) -> Floats:
    """Each earlier event's direct aftershocks in the region in the coming week, from the floor up."""
    history = forecaster.model.history
    recent = slice(history.count_before(day - LONGEST_DAYS), history.count_before(day))
    age = day - history.days[recent]
    counts = np.zeros(recent.stop)
    by_kernel = forecaster.kernels.take(recent).expected(age, age + DAYS_PER_WEEK)
    by_kernel *= forecaster.inside[:, recent]
    counts[recent] = np.delete(by_kernel, BACKGROUND, axis=0).sum(axis=0)
    learned = forecaster.productivity(day)
    counts[learned.members] *= (learned.shape / learned.rate)[learned.sequence]
    return counts


def _notable_share(days: Floats, damaging_share: float, origin: float, day: float) -> float:
    """`days` are the region's events. The last weeks are left out, lest a sequence set its own bar."""
    until = day - RUNNING_DAYS
    a_year = np.searchsorted(days, until) / max((until - origin) / DAYS_PER_YEAR, 1)
    return float(1 / max(1 / damaging_share, a_year))


def _is_near(region: Region, history: History, group: Group) -> bool:
    east, north = history.longitude[[group.mainshock]], history.latitude[[group.mainshock]]
    if region.contains(east, north)[0]:
        return True
    edge = shapely.get_coordinates(shapely.segmentize(region.outline, 0.1))
    return bool(distance_km(east, north, *edge.T).min() <= group.radius_km + NEAR_KM)


def _join(found: list[Running], smaller: Running, history: History) -> None:
    """A sequence that has spread past the edge of its zone is still one sequence, in a wider zone."""
    for index, larger in enumerate(found):
        apart = np.linalg.norm(np.diff(history.points[:, [larger.group.mainshock, smaller.group.mainshock]]))
        if apart < zone_radius_km(history.magnitudes[larger.group.mainshock]) + smaller.group.radius_km:
            radius_km = max(larger.group.radius_km, float(round(apart + smaller.group.radius_km)))
            found[index] = Running(replace(larger.group, radius_km=radius_km), larger.weight + smaller.weight)
            return
    found.append(smaller)
