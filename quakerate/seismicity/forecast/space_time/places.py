"""How well the weekly maps placed the events that came, against a smoothed map of earlier ones."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from quakerate.core import Floats, Ints
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.forecast.space_time.hindcasts import Hindcasts
from quakerate.seismicity.forecast.space_time.ledger import RECENT_WEEKS
from quakerate.seismicity.space_time.history import History
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.pairs import thin
from quakerate.seismicity.space_time.scoring import counted

# Where there are more events, an even sample of them is scored.
SCORED_EVENTS = 500
# The smoothed map spreads each event over the distance to its nearest neighbour but one, and at least this.
LEAST_SMOOTHING_KM = 2.0
_SMOOTHED_EVENTS = 4000
_EVEN_SHARE = 0.01
# Each event's nearest and the recent ones count in full. A sample stands for the rest.
_NEAREST, _SAMPLED = 400, 1000
_SAME_PLACE_KM = 1.0


def place_gains(
    weeks: Hindcasts, start: float, end: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The days of events from `start` to `end`, and the log ratio of the two maps' densities at each."""
    events = counted(weeks.model, start, end)
    events = events[:: events.size // SCORED_EVENTS + 1]
    ratios = weekly_densities(weeks, events, rng) / smoothed_densities(weeks, events, rng)
    return weeks.model.history.days[events], np.log(ratios)


def weekly_densities(weeks: Hindcasts, events: Ints, rng: np.random.Generator) -> Floats:
    """Per km² at each event, of the map on the eve of its week, scaled to hold one event in the region."""
    model, forecaster, (brood, spread_km2) = weeks.model, weeks.forecaster, weeks.broods
    history, kernels, ledger = model.history, forecaster.kernels, forecaster.ledger
    lasting = (kernels.per_day(np.float32(365)) * (forecaster.inside + 0.1)).sum(axis=0)
    sampled, sampled_weights = thin(lasting, _SAMPLED, rng)
    nearest = _nearest_earlier(
        history, events, np.searchsorted(ledger.row, ledger.row[events] - RECENT_WEEKS)
    )
    table = np.array(list(vars(kernels).values()))
    growth, wider = brood[:-1, None].astype(np.float32), spread_km2[:-1, None].astype(np.float32)
    recent_total = sum(
        np.bincount(ledger.row + lag + 1, each, ledger.old.size)[: ledger.old.size]
        for lag, each in enumerate(ledger.recent)
    )

    densities = np.empty(events.size)
    for place, (event, near, row) in enumerate(zip(events, nearest, ledger.row[events], strict=True)):
        first, last = np.searchsorted(ledger.row, [row - RECENT_WEEKS, row])
        far = (sampled < first) & ~np.isin(sampled, near, kind="table")
        sources = np.concatenate([np.arange(first, last), near, sampled[far]])
        level = ledger.level[row]
        weights = np.concatenate(
            [np.ones(last - first), np.full(near.size, level), level * sampled_weights[far]]
        )
        theirs = Kernels(*table.take(sources, axis=2))
        age = (DAYS_PER_WEEK * (row + ledger.first_week) - history.days[sources]).astype(np.float32)
        counts, km2 = (
            theirs.expected(age, age + DAYS_PER_WEEK) * weights,
            history.separation(event, sources)[1],
        )
        widened = Kernels(theirs.amplitude, theirs.delay, theirs.decay, theirs.width + wider, theirs.tail)
        density = (counts * (theirs.per_km2(km2) + growth * widened.per_km2(km2))).sum()
        uniform = level * DAYS_PER_WEEK * model.parameters.uniform_per_day
        # The ledger has the roots' total exactly, and the sample need only give their growth.
        roots = (counts * forecaster.inside[:, sources]).sum(axis=1)
        grown = 1 + (roots @ brood[:-1] + uniform * brood[-1]) / (roots.sum() + uniform)
        total = grown * (level * ledger.old[row] + np.asarray(recent_total)[row])
        densities[place] = (density + uniform * (1 + brood[-1]) / model.area.km2) / total
    return densities


def _nearest_earlier(history: History, events: Ints, before: Ints) -> Iterator[Ints]:
    """For each event, its nearest among the history's first `before`. A sequence shares one search."""
    points = history.points.astype(np.float32)
    found, centre, known = np.arange(0), np.full(3, np.inf), -1
    for event, count in zip(events, before, strict=True):
        if count != known or ((points[:, event] - centre) ** 2).sum() > _SAME_PLACE_KM**2:
            centre, known = points[:, event], count
            km2 = sum((axis[:count] - at) ** 2 for axis, at in zip(points, centre, strict=True))
            found = np.argpartition(km2, _NEAREST)[:_NEAREST] if count > _NEAREST else np.arange(count)
        yield found


def smoothed_map(weeks: Hindcasts, rng: np.random.Generator) -> tuple[Ints, Kernels]:
    """Events before the test weeks, each with a power-law kernel that is narrow where they crowd."""
    model, history = weeks.model, weeks.model.history
    earlier = np.flatnonzero(weeks.forecaster.in_region[: history.count_before(model.end)])
    earlier = rng.permutation(earlier)[:_SMOOTHED_EVENTS]
    points = history.points[:, earlier].T
    km = np.clip(np.transpose(KDTree(points).query(points, [3])[0]), LEAST_SMOOTHING_KM, 1000)
    return earlier, Kernels(km, km, km, km**2 + history.blur_km2[earlier], np.full_like(km, 0.5))


def smoothed_densities(weeks: Hindcasts, events: Ints, rng: np.random.Generator) -> Floats:
    model, history, (earlier, kernels) = weeks.model, weeks.model.history, smoothed_map(weeks, rng)
    total = model.area.rings(history, earlier).inside(kernels).sum()
    smoothed = np.array([kernels.per_km2(history.separation(each, earlier)[1]).sum() for each in events])
    return np.asarray((1 - _EVEN_SHARE) * smoothed / total + _EVEN_SHARE / model.area.km2)
