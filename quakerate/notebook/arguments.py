"""What a Sample gives an analysis, by the names of its parameters: the arguments that the report passes."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import pandas as pd

from quakerate.core import Floats
from quakerate.errors import NotEnoughData
from quakerate.findings import declustering, fit, forecast, rate_change, space_time
from quakerate.findings.complete_part import keep_complete_part
from quakerate.findings.unavailable import Unavailable, if_available, needed
from quakerate.sample.model import Sample
from quakerate.seismicity.rate.window_rate import WindowRate

Getters = Mapping[str, Callable[[Sample], object]]


def getters(analysis: str) -> Getters:
    """Each is called only if the analysis has that parameter, and the caller has left it out."""
    stream = _STREAMS.get(analysis, analysis)
    return {**_USUAL, "rng": lambda sample: sample.rng(stream), **_SPECIAL.get(analysis, {})}


def require_complete(analysis: str, sample: Sample) -> None:
    if analysis not in _ON_ANY_SAMPLE and _incomplete(sample):
        raise NotEnoughData("a complete catalog, and this one misses events: pass `complete_part(sample)`")


def _columns(table: Callable[[Sample], pd.DataFrame]) -> Getters:
    def column(name: str) -> Callable[[Sample], object]:
        return lambda sample: table(sample)[name].to_numpy()

    names = {"days": "days", "magnitudes": "mag", "longitude": "longitude", "latitude": "latitude"}
    return {parameter: column(name) for parameter, name in names.items()}


def _mainshocks(sample: Sample) -> declustering.Mainshocks | Unavailable:
    windows = declustering.decluster_by_windows(sample)
    by_model = declustering.decluster_by_model(sample, space_time.fit_space_time(sample), windows)
    return declustering.leading(windows, by_model)


def _mainshock_days(sample: Sample) -> Floats:
    found = needed(_mainshocks(sample), "mainshocks, and finding them needs ")
    return sample.days[found.is_mainshock]


def _mainshock_days_if_located(sample: Sample) -> Floats | None:
    found = if_available(_mainshocks(sample))
    return sample.days[found.is_mainshock] if found else None


def _rate(sample: Sample) -> WindowRate:
    return fit.measure_rate(sample, fit.check_fit(sample))


@lru_cache(maxsize=1)  # a notebook calls many analyses on one sample
def _incomplete(sample: Sample) -> bool:
    return keep_complete_part(sample)[0] is not sample


def _present_from(sample: Sample) -> float:
    return rate_change.judge_change(sample, _mainshocks(sample)).periods[-1].start_days


def _claim(sample: Sample) -> float:
    if sample.null_rate is None:
        raise NotEnoughData("a claimed rate: pass null_rate, in events per day")
    return sample.null_rate


_USUAL: Getters = {
    **_columns(lambda sample: sample.events),
    "gaps": lambda sample: sample.gaps,
    "window_days": lambda sample: sample.window_days,
    "end": lambda sample: sample.window_days,
    "min_magnitude": lambda sample: sample.min_magnitude,
    "floor": lambda sample: sample.catalog.coverage.magnitude_floor,
    "level": lambda sample: sample.level,
    "prior": lambda sample: sample.prior,
    "null_rate": _claim,
    "check": lambda sample: if_available(fit.check_fit(sample)),
    "assume_clustered": lambda sample: isinstance(fit.check_fit(sample), Unavailable),
    "exponential_rejected": lambda sample: getattr(fit.check_fit(sample), "exponential_rejected", False),
    "incomplete": _incomplete,
    "rate_interval": lambda sample: _rate(sample).interval,
    "etas": lambda sample: getattr(forecast.model_aftershocks(sample), "fit", None),
    "space_time": lambda sample: forecast.for_forecasts(sample, space_time.fit_space_time(sample)),
    "since": _present_from,
}
_TRIGGERS: Getters = {
    "days": lambda sample: sample.triggers[0],
    "magnitudes": lambda sample: sample.triggers[1],
}
_SURROUNDINGS = _columns(declustering.located)
_ALL_MAGNITUDES = _columns(lambda sample: sample.all_magnitudes)
_SPECIAL: Mapping[str, Getters] = {
    "fit_etas": _TRIGGERS,
    "backtest": _TRIGGERS,
    "gardner_knopoff": _SURROUNDINGS,
    "nearest_neighbours": _SURROUNDINGS,
    "nearest_neighbour_clusters": _SURROUNDINGS,
    "check_threshold": _ALL_MAGNITUDES,
    "completeness": _ALL_MAGNITUDES,
    "compare_gap_laws": {"gaps": fit.spread_gaps},
    "lindley_paradox": {"null_rate": lambda sample: sample.null_rate},
    "window_rate": {"magnitudes": fit.triggering_magnitudes},
    "judge_rate_change": {
        "mainshock_days": _mainshock_days_if_located,
        "all_days": _TRIGGERS["days"],
        "magnitudes": _TRIGGERS["magnitudes"],
    },
    "recent_change": {"days": _mainshock_days},
    # The study's prior is about all events.
    "change_point": {"days": _mainshock_days, "prior": lambda _: None},
}
# These judge completeness, allow for it, or only link events.
_ON_ANY_SAMPLE = {
    *("check_threshold", "completeness", "b_positive", "judge_rate_change"),
    *("gardner_knopoff", "nearest_neighbours", "nearest_neighbour_clusters"),
}
_STREAMS = {
    "check_exponential": "fit",
    "window_rate": "rate",
    "judge_rate_change": "rate change",
    "parametric_bootstrap": "parametric bootstrap",
    "nonparametric_bootstrap": "bootstrap",
    "independence_sampler": "independence",
    "random_walk_sampler": "random walk",
}
