"""One sample, each analysis once, and the same findings behind every output."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from quakerate.catalog.bundled import sample_catalog
from quakerate.findings.complete_part import keep_complete_part
from quakerate.findings.fit import check_fit, measure_rate
from quakerate.findings.magnitudes import study_magnitudes
from quakerate.findings.model import analyse
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wiring import at_once
from quakerate.report.results import results_tree
from quakerate.sample.selection import select
from quakerate.seismicity.gaps import exponential_check
from quakerate.seismicity.magnitudes.return_periods import return_periods
from quakerate.study import Study
from support.clustered import STRONG
from support.pages import page_text, results_of
from support.samples import make_catalog, make_sample, poisson_days
from support.schema import PUBLISHED, check_results, results_schema


def poisson_sample(seed=1, **options):
    days = poisson_days(np.random.default_rng(seed), rate=0.05, window_days=4000)
    return make_sample(days, window_days=4000, **options)


def test_each_analysis_runs_once_and_no_events_are_checked_twice(reference, monkeypatch):
    started, checked, real = Counter(), Counter(), exponential_check._test_shape

    def counting(analysis, *args):
        started[analysis.__name__] += 1
        return at_once(analysis, *args)

    def test_shape(gaps, rng):
        checked[gaps.tobytes()] += 1
        return real(gaps, rng)

    monkeypatch.setattr(exponential_check, "_test_shape", test_shape)
    analyse(reference, start=counting)
    assert len(started) > 20 and set(started.values()) == {1}
    # All events, the mainshocks by each method, and the residuals of ETAS.
    assert list(checked.values()) == [1, 1, 1, 1, 1]


def test_the_seed_alone_decides_the_numbers():
    def numbers(seed, start=at_once):
        return results_tree(analyse(poisson_sample(study={"seed": seed}), start=start)) | {"run": None}

    with ThreadPoolExecutor(4) as pool:
        assert numbers(1, lambda analysis, *args: pool.submit(analysis, *args).result) == numbers(1)
    assert numbers(2)["intervals"]["mcmc"] != numbers(1)["intervals"]["mcmc"]


def test_return_periods_rest_on_the_headline_interval_with_dates_alone():
    for seed in range(20):
        sample = poisson_sample(seed, cut_days=1)
        rate = measure_rate(sample, check_fit(sample))
        law = study_magnitudes(*keep_complete_part(sample), rate, Unavailable("nothing")).law
        about = {"min_magnitude": 3.5, "window_days": 4000}
        assert law.return_periods == return_periods(sample.magnitudes, **about, rate_interval=rate.interval)


def test_the_page_and_the_results_carry_the_same_answers_and_notices():
    sample = select(sample_catalog(), Study(min_magnitude=2))
    results, text = results_of(sample), page_text(sample)
    assert [notice["code"] for notice in results["notices"]] == ["sample", "threshold_raised"]
    assert results["answers"].pop("now") is None
    for sentence in (*results["answers"].values(), *(notice["text"] for notice in results["notices"])):
        assert sentence.replace("`", "") in text


@pytest.mark.parametrize("known", [True, False])
def test_alpha_is_interpreted_only_where_the_order_of_ties_is_known(known):
    events = STRONG.simulate(0, years=10)
    catalog = make_catalog(
        events.days, window_days=events.window_days, magnitudes=events.magnitudes, cut_days=1
    )
    catalog.events["order_known"] = known
    sample = select(catalog, Study(region="all", start="2000-01-01"))
    text = page_text(sample, "etas")
    assert ("times as many aftershocks" in text, "no known order" in text) == (known, not known)
    assert ("order_unknown" in [notice["code"] for notice in results_of(sample)["notices"]]) != known


def test_the_published_schema_is_that_of_the_types():
    assert json.loads(PUBLISHED.read_bytes()) == results_schema(), "Run `make schema`."


@pytest.mark.parametrize(
    "spoil",
    [
        lambda results: results["rate"].pop("interval"),
        lambda results: results["fit"].update(exponential_rejected="yes"),
        lambda results: results["forecast"].update(surprise=1),
        lambda results: results["intervals"].pop("exact"),
    ],
)
def test_the_schema_refuses_other_results(bundled, spoil):
    results = results_of(bundled)
    spoil(results)
    with pytest.raises(Exception, match="Failed validating"):
        check_results(results)
