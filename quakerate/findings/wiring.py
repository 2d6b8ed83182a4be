"""Every analysis, and which results each one takes. Each runs once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec, Protocol, TypeVar

from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.core import Interval
from quakerate.findings import (
    changes,
    data,
    declustering,
    fit,
    forecast,
    latest,
    magnitudes,
    provenance,
    rate_change,
    sequences,
    space_time,
    this_year,
)
from quakerate.findings.exponential import counts, estimation, hypotheses, intervals
from quakerate.findings.exponential.intervals import CoverageStudy, Resampling
from quakerate.findings.fit import RemainingWait
from quakerate.findings.makeup import Makeup, describe_makeup
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.where import Where, map_the_week
from quakerate.sample.model import Sample
from quakerate.seismicity.gaps.exponential_check import FitCheck
from quakerate.seismicity.gaps.laws import GapLaws
from quakerate.seismicity.magnitudes.threshold import CompletenessCheck
from quakerate.seismicity.rate.window_rate import WindowRate

FORMAT_VERSION = 1

P = ParamSpec("P")
R = TypeVar("R")


class Start(Protocol):
    """Starts an analysis, and returns a function that waits for its result."""

    def __call__(self, analysis: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], R]: ...


def at_once(analysis: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], R]:
    result = analysis(*args, **kwargs)
    return lambda: result


@dataclass(frozen=True)
class Results:
    """Each field is the key of results.json of the same name."""

    format_version: int
    run: provenance.Run
    source: provenance.Source
    study: provenance.Terms
    sample: provenance.Size
    data: data.Data
    makeup: Makeup
    sequences: tuple[sequences.Sequence, ...]
    latest: latest.Latest
    this_year: this_year.ThisYear | Unavailable
    history: changes.SinceLastReport | None
    estimates: estimation.RateEstimates | estimation.WindowRateOnly
    estimators: estimation.Gaps | Unavailable
    precision: estimation.Precision | Unavailable
    intervals: dict[str, Interval]
    coverage: CoverageStudy | Unavailable
    resampling: Resampling | Unavailable
    tests: hypotheses.ClaimTests | Unavailable
    hypotheses: hypotheses.Hypotheses | Unavailable
    counts: counts.Counts
    fit: FitCheck | Unavailable
    rate: WindowRate
    gap_laws: GapLaws | Unavailable
    remaining_wait: RemainingWait | Unavailable
    declustering: declustering.Declustering | Unavailable
    magnitudes: magnitudes.Magnitudes
    rate_change: rate_change.DatedRateChange
    etas: forecast.Etas | Unavailable
    space_time: space_time.SpaceTime | Unavailable
    backtest: forecast.DatedBacktest | Unavailable
    forecast: forecast.DatedForecast
    where: Where | Unavailable
    constants: provenance.Constants


def run_analyses(
    sample: Sample,
    completeness: CompletenessCheck | Unavailable,
    history: CatalogVersions | None,
    start: Start,
) -> Results:
    """The slowest start first, and those that wait for others last."""
    model = start(space_time.fit_space_time, sample)
    neighbours = start(declustering.link_neighbours, sample)
    etas = start(forecast.model_aftershocks, sample)
    check = start(fit.check_fit, sample)
    windows = start(declustering.decluster_by_windows, sample)
    events = start(data.describe_data, sample)
    makeup = start(describe_makeup, sample)
    news = start(changes.since_last_report, sample, history) if history else None
    gaps = start(estimation.describe_gaps, sample)
    solved = start(intervals.solve_intervals, sample)
    tests = start(hypotheses.weigh_claim, sample)
    power = start(hypotheses.study_tests, sample)
    laws = start(fit.compare_laws, sample)

    rate = start(fit.measure_rate, sample, check())()
    estimates = start(estimation.estimate_rates, sample, rate.rate)()
    resampling = start(intervals.resample, sample, solved(), rate)
    precision = start(estimation.judge_estimators, sample, estimates)
    coverage = start(intervals.study_coverage, sample, estimates, solved())
    by_period = start(counts.count_by_period, sample, rate.rate)
    wait = start(fit.time_the_wait, sample, laws())
    backtest = start(forecast.run_backtest, sample, model())
    described = start(space_time.describe_space_time, sample, model())
    by_model = start(declustering.decluster_by_model, sample, model(), windows())()
    leading = declustering.leading(windows(), by_model)
    years = start(this_year.compare_years, sample, leading)
    sizes = start(magnitudes.study_magnitudes, sample, completeness, rate, leading)
    change = start(rate_change.judge_change, sample, leading)
    ahead = start(forecast.look_ahead, sample, check(), etas(), model(), change())
    mainshocks = start(declustering.compare_declustering, sample, windows(), neighbours(), by_model)
    maps = start(map_the_week, sample, ahead().futures, change().periods[-1].start_days)
    running = start(sequences.find_sequences, sample, ahead().forecaster, ahead().futures)

    catalog = sample.catalog
    return Results(
        format_version=FORMAT_VERSION,
        run=provenance.describe_run(sample.asked or sample, changes.stale_after(sample, history)),
        source=provenance.Source(catalog.kind, catalog.sha256, catalog.time_resolution_days),
        study=provenance.terms(sample),
        sample=provenance.Size(len(sample.events), len(sample.gaps), sample.gaps.sum()),
        data=events(),
        makeup=makeup(),
        sequences=running(),
        this_year=years(),
        latest=latest.find_latest(sample, events().outside),
        history=news() if news else None,
        estimates=estimates,
        estimators=gaps(),
        precision=precision(),
        intervals=intervals.every_interval(resampling(), rate),
        coverage=coverage(),
        resampling=resampling(),
        tests=tests(),
        hypotheses=power(),
        counts=by_period(),
        fit=check(),
        rate=rate,
        gap_laws=laws(),
        remaining_wait=wait(),
        declustering=mainshocks(),
        magnitudes=sizes(),
        rate_change=change(),
        etas=etas(),
        space_time=described(),
        backtest=backtest(),
        forecast=ahead(),
        where=maps(),
        constants=provenance.constants(),
    )
