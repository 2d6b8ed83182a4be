"""The space-time model, in catalogs and dates."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.catalog.model import Catalog, Period
from quakerate.core import Floats
from quakerate.errors import InputError
from quakerate.findings.space_time import fit_sample, history_of
from quakerate.sample.model import DAY, Sample
from quakerate.sample.selection import select
from quakerate.seismicity.space_time import scoring
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.fitting import THOROUGH
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.study import Study

Moment = str | date | np.datetime64


@dataclass(frozen=True, eq=False)
class SpaceTimeFit:
    """A fitted space-time model. Its parameters stay as they are, whatever catalog it is then given."""

    min_magnitude: float
    # Events from this magnitude up raise the rate.
    trigger_magnitude: float
    window: Period
    n_events: int
    study: Study = field(repr=False)
    model: SpaceTimeModel = field(repr=False)
    # The last catalog that it was given, since a series of maps asks about one catalog many times.
    _last: list[tuple[Sample, SpaceTimeModel]] = field(default_factory=list, repr=False)

    def score(
        self, catalog: Catalog, *, start: Moment, end: Moment, whole_plane: bool = False
    ) -> scoring.Score:
        """The log-likelihood per event from `start` to `end`, each event given all of those before it.

        The rate is integrated over the region, or with `whole_plane` over everywhere, which scores lower.
        """
        sample, model = self._given(catalog)
        first, last = _day(sample, start, "start"), _day(sample, end, "end")
        if first >= last:
            raise InputError(f"start, {start}, must come before end, {end}.")
        # Time after the catalog's last day was not observed, so it is not scored as quiet.
        observed = (catalog.coverage.period.end.ceil("D") - sample.window.start) / DAY
        return scoring.score(model, first, min(last, observed), whole_plane=whole_plane)

    def rate(self, catalog: Catalog, *, time: Moment, longitude: ArrayLike, latitude: ArrayLike) -> Floats:
        """Events at or above the threshold per day and km², from the catalog's events before `time`."""
        try:
            east, north = np.broadcast_arrays(np.asarray(longitude, float), np.asarray(latitude, float))
        except (TypeError, ValueError) as error:
            raise InputError("longitude and latitude must be numbers, in arrays of one shape.") from error
        if not (np.isfinite(east).all() and (np.abs(north) <= 90).all()):
            raise InputError("Give finite longitudes, and latitudes from -90 to 90. Are the two swapped?")
        sample, model = self._given(catalog)
        return model.rate(_day(sample, time, "time"), east, north)

    def _given(self, catalog: Catalog) -> tuple[Sample, SpaceTimeModel]:
        if not self._last or self._last[0][0].catalog is not catalog:
            sample = select(_catalog_of(catalog), self.study.model_copy(update={"end": None}))
            if sample.min_magnitude > self.min_magnitude or not sample.has_locations:
                raise InputError(
                    f"The model needs a catalog with coordinates, down to magnitude {self.min_magnitude:g}."
                )
            if catalog.coverage.lowest_magnitude > self.trigger_magnitude:
                raise InputError(
                    f"The model learned from magnitude {self.trigger_magnitude:g} up, and this catalog "
                    f"starts at {catalog.coverage.lowest_magnitude:g}. Fit it to a catalog like this one."
                )
            described = Described.of(history_of(sample, self.trigger_magnitude))
            self._last[:] = [(sample, replace(self.model, described=described))]
        return self._last[0]


def fit_space_time(catalog: Catalog | Sample, study: Study | None = None) -> SpaceTimeFit:
    """Fit the space-time model to a study, or to a Sample. It reads nothing from the study's end on."""
    if isinstance(catalog, Sample) and study is None:
        sample = catalog
    else:
        sample = select(_catalog_of(catalog), study or Study())
    model = fit_sample(sample, THOROUGH)
    return SpaceTimeFit(
        sample.min_magnitude, model.history.floor, sample.window, len(sample.events), sample.study, model
    )


def _catalog_of(catalog: object) -> Catalog:
    if not isinstance(catalog, Catalog):
        raise InputError(
            f"Expected a Catalog, not a {type(catalog).__name__}. Get one from `read_catalog` or "
            "`catalog_from_frame`; a Sample has its own as `.catalog`."
        )
    return catalog


def _day(sample: Sample, value: Moment, name: str) -> float:
    # pandas would read a number as nanoseconds since 1970.
    moment = pd.NaT if pd.api.types.is_number(value) else pd.to_datetime(value, utc=True, errors="coerce")
    if not isinstance(moment, pd.Timestamp):
        raise InputError(f"{name} must be a date or a time, such as '2020-01-31T12:00'; got {value!r}.")
    if moment < sample.history_start.floor("D"):
        raise InputError(
            f"{name}, {value}, is before the model's history starts, {sample.history_start.date()}."
        )
    return (moment - sample.window.start) / DAY
