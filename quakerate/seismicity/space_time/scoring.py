"""How well the model foretold each event from the events before it. Every pair counts: none is sampled."""

from dataclasses import dataclass, field

import numpy as np

from quakerate.core import Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.model import SpaceTimeModel

_FINENESS = 3


@dataclass(frozen=True, eq=False)
class Score:
    """Log-likelihood in nats per event, for rates per day and km². Higher is better."""

    # Of the times alone, and of the places given the times. They add up to `total`.
    temporal: float
    spatial: float
    total: float
    n_events: int
    expected: float
    # Each event's part. Its temporal part bears the wait before it, and the last one the wait after it too.
    days: Floats = field(repr=False)
    temporal_by_event: Floats = field(repr=False)
    spatial_by_event: Floats = field(repr=False)


def score(model: SpaceTimeModel, start: float, end: float, *, whole_plane: bool = False) -> Score:
    """Of the region's events at the threshold. `whole_plane` also charges for the rate outside the region."""
    history, n = model.history, model.history.count_before(end)
    targets = counted(model, start, end)
    if not targets.size:
        raise NotEnoughData("at least one earthquake between the start and the end")
    kernels = Kernels(*np.array(list(vars(model.kernels(events=slice(n))).values()), np.float32))
    inside = np.ones_like(kernels.width) if whole_plane else inside_region(model, kernels)

    uniform = model.parameters.uniform_per_day
    per_day, per_km2, expected = np.empty((3, targets.size))
    previous = start
    for place, target in enumerate(targets):
        earlier, day = kernels.take(slice(target)), history.days[target]
        lag = (day - history.days[:target]).astype(np.float32)
        km2 = ((history.points[:, :target] - history.points[:, target, None]) ** 2).sum(axis=0)
        rates = earlier.per_day(lag)
        per_day[place] = (rates * inside[:, :target]).sum() + uniform
        per_km2[place] = (rates * earlier.per_km2(km2.astype(np.float32))).sum() + uniform / model.area.km2
        since = earlier.expected((previous - history.days[:target]).astype(np.float32), lag)
        expected[place] = (since * inside[:, :target]).sum() + uniform * (day - previous)
        previous = day
    after = kernels.expected(previous - history.days[:n], end - history.days[:n])
    expected[-1] += (after * inside).sum() + uniform * (end - previous)

    temporal = np.log(model.share * per_day) - model.share * expected
    spatial = np.log(per_km2 / per_day)
    return Score(
        temporal=float(temporal.mean()),
        spatial=float(spatial.mean()),
        total=float((temporal + spatial).mean()),
        n_events=targets.size,
        expected=float(model.share * expected.sum()),
        days=history.days[targets],
        temporal_by_event=temporal,
        spatial_by_event=spatial,
    )


def counted(model: SpaceTimeModel, start: float, end: float) -> Ints:
    """The history's events in the region, at the threshold, from day `start` to `end`."""
    history = model.history
    events = np.arange(history.count_before(start), history.count_before(end))
    events = events[history.magnitudes[events] >= model.min_magnitude - TOLERANCE]
    return events[model.area.region.contains(history.longitude[events], history.latitude[events])]


def inside_region(model: SpaceTimeModel, kernels: Kernels) -> Floats:
    """The share of each kernel, for the history's first events."""
    events = np.arange(kernels.width.shape[1])
    return Area(model.area.region, _FINENESS).rings(model.history, events).inside(kernels)
