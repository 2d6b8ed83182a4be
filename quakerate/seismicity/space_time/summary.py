"""What a fitted model says of its own catalog."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from quakerate.core import DAYS_PER_YEAR, Floats
from quakerate.seismicity.space_time.kernels import BACKGROUND
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.space_time.pairs import thin

LAGS = {"hour": 1 / 24, "day": 1.0, "month": 30.0, "year": DAYS_PER_YEAR, "later": np.inf}
_SOURCES = 4000
_RADII_KM = np.geomspace(0.01, 10_000, 25)


@dataclass(frozen=True)
class RateShare:
    """A part of the expected events, and the distance from their parents that half of them lie within."""

    share: float
    half_within_km: float


@dataclass(frozen=True, eq=False)
class Summary:
    """In the region and at the threshold. Each moment's rate is from all events before it."""

    # Between the edges.
    expected: Floats
    background: Floats
    # By the time since the parent: up to each of LAGS, from the one before. Then "background".
    origins: dict[str, RateShare]


def summarize(model: SpaceTimeModel, edges: Floats, rng: np.random.Generator) -> Summary:
    """`edges` are rising days. A large catalog's less productive events are sampled."""
    history, n = model.history, model.history.count_before(edges[-1])
    kernels, days = model.kernels(events=slice(n)), history.days[:n]
    events, weights = thin(kernels.expected(edges[0] - days, edges[-1] - days).sum(axis=0), _SOURCES, rng)
    kernels, days = kernels.take(events), days[events]
    inside = model.share * weights * model.area.rings(history, events).inside(kernels)
    so_far = np.array([(kernels.expected(0, edge - days) * inside).sum(axis=1) for edge in edges])
    counts, uniform = np.diff(so_far, axis=0), model.share * model.parameters.uniform_per_day * np.diff(edges)
    total = counts.sum() + uniform.sum()

    within = kernels.within(_RADII_KM[:, None, None] ** 2)
    lasting = np.arange(len(inside))[:, None] == BACKGROUND

    def origin(first: float, last: float, which: Floats, more: float = 0.0) -> RateShare:
        part = kernels.expected(*np.clip(edges[[0, -1], None] - days, first, last)) * which
        reached = (part * within).sum(axis=(1, 2))
        half = np.exp(np.interp(part.sum() / 2, reached, np.log(_RADII_KM)))
        return RateShare(float((part.sum() + more) / total), float(half))

    spans = zip(LAGS, pairwise([0, *LAGS.values()]), strict=True)
    origins = {name: origin(*span, inside * ~lasting) for name, span in spans}
    origins["background"] = origin(0, np.inf, inside * lasting, uniform.sum())
    return Summary(counts.sum(axis=1) + uniform, counts[:, BACKGROUND] + uniform, origins)
