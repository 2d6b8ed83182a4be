"""The space-time model, fitted to a sample."""

from dataclasses import dataclass, field

import numpy as np

from quakerate.core import Floats, Ints
from quakerate.findings.declustering import located
from quakerate.findings.unavailable import Unavailable, needed, optional
from quakerate.sample.model import DAY, Sample
from quakerate.seismicity.forecast.space_time.hindcasts import fitted_from
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.fitting import QUICK, Effort, fit_model
from quakerate.seismicity.space_time.floor import lowest_complete
from quakerate.seismicity.space_time.history import History
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.space_time.summary import RateShare, summarize

# With fewer events than this, the prior has more say than the data in most of the model.
FEW_TARGETS = 100
_PARTS = 60


@dataclass(frozen=True, eq=False)
class SpaceTime:
    # The events that raise the rate, and how many of them lie around the region or before the start.
    trigger_magnitude: float
    n_triggers: int
    n_triggers_beyond: int
    # The events whose times and places the fit scored.
    target_magnitude: float
    n_targets: int
    leans_on_prior: bool
    origins: dict[str, RateShare]
    # Days, and the study's events between them.
    edges: Floats = field(repr=False)
    seen: Ints = field(repr=False)
    expected: Floats = field(repr=False)
    background: Floats = field(repr=False)


@optional
def fit_space_time(sample: Sample) -> SpaceTimeModel:
    return fit_sample(sample, QUICK, start=fitted_from(sample.window_days))


@optional
def describe_space_time(sample: Sample, fitted: SpaceTimeModel | Unavailable) -> SpaceTime:
    model = needed(fitted)
    history, edges = model.history, np.linspace(max(model.start, 0), model.end, _PARTS + 1)
    summary = summarize(model, edges, sample.rng("space-time counts"))
    own = sample.nearby["in_region"].to_numpy()[history.rows] & (history.days >= 0)
    return SpaceTime(
        trigger_magnitude=history.floor,
        n_triggers=len(history),
        n_triggers_beyond=int((~own).sum()),
        target_magnitude=model.target_magnitude,
        n_targets=model.n_targets,
        leans_on_prior=model.n_targets < FEW_TARGETS,
        origins=summary.origins,
        edges=edges,
        seen=np.histogram(sample.days, edges)[0],
        expected=summary.expected,
        background=summary.background,
    )


def fit_sample(sample: Sample, effort: Effort, start: float = 0.0) -> SpaceTimeModel:
    """Its days are the sample's, and `history.rows` are rows of `sample.nearby`."""
    located(sample)
    rows = sample.nearby
    days, magnitudes = rows.loc[rows["in_region"], ["days", "mag"]].to_numpy().T
    floor = lowest_complete(days, magnitudes, min_magnitude=sample.min_magnitude, n_events=len(rows))
    return fit_model(
        Described.of(history_of(sample, floor)),
        Area(sample.region),
        min_magnitude=sample.min_magnitude,
        start=start,
        end=sample.window_days,
        rng=sample.rng("space-time fit"),
        effort=effort,
    )


def history_of(sample: Sample, floor: float) -> History:
    rows = sample.nearby
    return History.of(
        rows["days"],
        rows["mag"],
        longitude=rows["longitude"],
        latitude=rows["latitude"],
        depth_km=rows["depth_km"],
        floor=floor,
        origin=min((sample.history_start - sample.window.start) / DAY, 0.0),
    )
