import inspect
import pickle
from dataclasses import fields, is_dataclass, replace
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest

import quakerate as qr
from quakerate import api
from quakerate.report.results import as_json
from support.samples import make_sample

IN_THE_REPORT = {
    "estimate_rate": "estimates",
    "summarize_gaps": "estimators.gaps",
    "parametric_bootstrap": "resampling.parametric",
    "nonparametric_bootstrap": "resampling.nonparametric",
    "independence_sampler": "resampling.independence_sampler",
    "random_walk_sampler": "resampling.mcmc",
    "most_powerful_test": "tests.ump",
    "likelihood_ratio_test": "tests.likelihood_ratio",
    "bayes_factor": "tests.bayes_factor",
    "check_exponential": "fit",
    "window_rate": "rate",
    "compare_gap_laws": "gap_laws",
    "b_value": "magnitudes.b_fit",
    "b_positive": "magnitudes.b_positive",
    "check_threshold": "magnitudes.check",
    "completeness": "magnitudes.check.overall",
    "return_periods": "magnitudes.law.return_periods",
    "fit_etas": "etas.fit",
    "backtest": "backtest",
    "forecast": "forecast",
}


def assert_same(mine, reports):
    """The report's result may have more fields."""
    if is_dataclass(mine):
        reports = {field.name: getattr(reports, field.name) for field in fields(mine) if field.repr}
    assert as_json(mine) == as_json(reports)


@pytest.mark.parametrize("name", IN_THE_REPORT)
def test_a_sample_gives_the_reports_result(name, sample, findings):
    assert_same(getattr(qr, name)(sample), attrgetter(IN_THE_REPORT[name])(findings))


def test_intervals_and_clusters_are_the_reports(sample, findings):
    for name in ("exact", "wald", "score", "likelihood_ratio", "credible", "hpd"):
        assert getattr(qr, f"{name}_interval")(sample) == findings.intervals[name]
    assert qr.fit_etas(sample).n_before_start > 0
    rows, found = np.flatnonzero(sample.surroundings["selected"]), findings.declustering
    assert np.array_equal(qr.gardner_knopoff(sample)[rows] == rows, found.gardner_knopoff.is_mainshock)
    linked = qr.nearest_neighbour_clusters(sample).mainshock_of
    assert np.array_equal(linked[rows] == rows, found.nearest_neighbour.is_mainshock)


def test_a_change_of_rate_is_judged_on_the_reports_mainshocks():
    long = make_sample(np.sort(np.random.default_rng(1).uniform(0, 4000, 120)), window_days=4000)
    reported = qr.analyse(long).rate_change
    mine = qr.judge_rate_change(long)
    assert_same(replace(mine, periods=()), replace(reported, periods=()))
    for pair in zip(mine.periods, reported.periods, strict=True):
        assert_same(*pair)
    assert_same(qr.recent_change(long), reported.recent)
    assert_same(qr.change_point(long), reported.change_point)


def test_a_level_also_reaches_the_results_that_an_analysis_takes(sample):
    other = qr.select(sample.catalog, sample.study.model_copy(update={"level": 0.5}))
    assert qr.return_periods(sample, level=0.5) == qr.return_periods(other) != qr.return_periods(sample)


@pytest.mark.parametrize(
    "form",
    [
        lambda times: times,
        lambda times: times.dt.tz_convert("Asia/Tokyo").iloc[::-1],
        lambda times: times.dt.tz_localize(None).to_numpy("datetime64[ns]"),
        lambda times: [time.to_pydatetime() for time in times],
        pd.DatetimeIndex,
    ],
)
def test_datetimes_in_any_form_give_the_samples_rate_and_gaps(sample, form):
    times = form(sample.events["time"])
    assert qr.window_rate(times, start="2020-02-01", end="2021-01-01").rate == qr.window_rate(sample).rate
    assert qr.exact_interval(times, level=0.9) == qr.exact_interval(sample)


def test_dates_cover_their_whole_days_and_timedeltas_are_gaps():
    dates = pd.Series(pd.date_range("2020-01-01", periods=40))
    assert qr.window_rate(dates).rate == 1
    assert qr.check_exponential(dates).resolution_days == 1
    assert qr.estimate_rate(dates.diff().dropna()).mle == 1


def test_datetimes_before_the_start_are_triggers_for_etas(sample, findings):
    rows = sample.surroundings.query("in_region")
    fit = qr.fit_etas(rows["time"], rows["mag"], min_magnitude=3.5, start="2020-02-01", end="2021-01-01")
    assert fit.model == findings.etas.fit.model


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: qr.window_rate(s.events), "not a DataFrame"),
        (lambda s: qr.window_rate(s.events["time"].astype(str)), "text"),
        (lambda s: qr.window_rate(s.events["time"].shift()), "missing"),
        (lambda s: qr.window_rate(s.events["time"], start="2020-06-01"), "beyond start or end"),
        (lambda s: qr.window_rate(s.events["time"], end=300), "are dates"),
        (lambda s: qr.b_value(s, min_magnitude=3), "its own min_magnitude"),
        (lambda s: qr.fit_etas(s, s.magnitudes), "its own magnitudes"),
        (lambda s: qr.bayes_factor(qr.select(s.catalog, qr.Study(min_magnitude=4))), "null_rate"),
        (lambda s: qr.analyse(s.catalog), "not a Catalog"),
    ],
)
def test_bad_input_is_named(sample, call, cause):
    with pytest.raises(qr.InputError, match=cause):
        call(sample)


def test_every_function_has_a_short_signature_and_can_go_to_another_process():
    for function in filter(inspect.isfunction, (getattr(qr, name) for name in api.__all__)):
        signature = str(inspect.signature(function))
        assert len(signature) < 400 and "numpy" not in signature and "_Supports" not in signature
        assert pickle.loads(pickle.dumps(function)) is function
