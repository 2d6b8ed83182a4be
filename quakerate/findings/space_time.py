"""The space-time model, fitted to a sample."""

import numpy as np

from quakerate.errors import NotEnoughData
from quakerate.findings.unavailable import optional
from quakerate.sample.model import DAY, Sample
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.fitting import QUICK, Effort, fit_model
from quakerate.seismicity.space_time.floor import lowest_complete
from quakerate.seismicity.space_time.history import History
from quakerate.seismicity.space_time.model import SpaceTimeModel


@optional
def fit_space_time(sample: Sample) -> SpaceTimeModel:
    return fit_sample(sample, QUICK)


def fit_sample(sample: Sample, effort: Effort) -> SpaceTimeModel:
    """Its days are the sample's, and `history.rows` are rows of `sample.nearby`."""
    unlocated = int((sample.events["longitude"] + sample.events["latitude"]).isna().sum())
    if 2 * unlocated > len(sample.events):
        which = "these files have" if unlocated == len(sample.events) else "most of these events have"
        raise NotEnoughData(f"latitudes and longitudes; {which} none")
    rows = sample.nearby
    floor = lowest_complete(
        rows["mag"].to_numpy()[rows["in_region"]], min_magnitude=sample.min_magnitude, n_events=len(rows)
    )
    return fit_model(
        Described.of(history_of(sample, floor)),
        Area(sample.region),
        min_magnitude=sample.min_magnitude,
        start=0.0,
        end=sample.window_days,
        rng=sample.rng("space-time fit"),
        effort=effort,
    )


def fit_until(model: SpaceTimeModel, end: float, rng: np.random.Generator) -> SpaceTimeModel:
    """For a backtest: a fit to the days before `end` alone, which keeps the whole history."""
    return fit_model(
        model.described, model.area, min_magnitude=model.min_magnitude, start=0, end=end, rng=rng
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
