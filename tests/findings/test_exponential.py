import re

import numpy as np
import pytest
from pytest import approx

from quakerate import Study, sample_catalog, select
from quakerate.findings.exponential.counts import count_by_period
from quakerate.findings.exponential.intervals import resample, solve_intervals
from quakerate.findings.fit import check_fit, measure_rate
from quakerate.findings.wording import rate_span
from quakerate.report.files import charts_of
from support.pages import findings_of, page_text, results_of
from support.samples import make_sample, poisson_days


def poisson_sample(**study):
    days = poisson_days(np.random.default_rng(1), rate=0.1, window_days=4000)
    return make_sample(days, window_days=4000, study=study, located=False)


def text_of(sample):
    text = page_text(sample, "estimators", "precision", "intervals", "resampling", "hypotheses", "counts")
    assert not re.search(r"\b(nan|inf|None)\b(?! of these)|[a-z0-9)]\.[A-Z]", text)
    return text


def test_reference_study(reference):
    r = results_of(reference)
    assert r["estimates"]["posterior_mean"] == approx(0.255198188108, rel=1e-10)
    assert r["intervals"]["credible"] == approx({"low": 0.244964098928, "high": 0.265638773905}, rel=1e-10)
    assert r["tests"]["ump"]["critical_value"] == approx(3478.46946782, rel=1e-10)
    assert r["tests"]["likelihood_ratio"]["statistic"] == approx(2866.52857079, rel=1e-10)
    assert r["tests"]["bayes_factor"]["log10"] == approx(620.600218249, rel=1e-10)
    assert r["intervals"]["mcmc"] == approx(r["intervals"]["credible"], abs=5e-4)
    assert r["intervals"]["parametric_bootstrap"] == approx(r["intervals"]["exact"], abs=5e-4)


def test_wording_where_the_claim_and_the_model_fail(reference):
    text = text_of(reference)
    assert text.count("which this catalog rejects") == 6
    for words in (
        "The figure counts magnitudes 3.0 to 4.0",
        "a rate lower than claimed",
        "the test rejects the claim",
        "very strong evidence against the claim",
        "is not among them",
        "its proposal is 48 times as wide as the posterior",
        "wider, because these gaps vary more",
        f"The one that allows for clustering: {rate_span(findings_of(reference).rate.interval)}",
        "which is 83%. That is too high",
        "too few to put down to chance",
        "These counts are not normal",
        "The posterior is Gamma(2341, 9173.3)",
    ):
        assert words in text


def test_wording_where_the_claim_and_the_model_hold():
    text = text_of(poisson_sample(null_rate=0.1))
    for words in (
        "Neither one-sided test rejects",
        "does not reject the claim",
        "evidence for the claim.",
        "whose mean is the claim",
        "about as wide",
        "if the model holds, the exact one is the choice",
        "consistent with that",
        "no fewer than chance allows",
        "which is inside the interval",
    ):
        assert words in text
    assert not re.search("California|newspaper|catalog rejects|only that stretch", text)


def test_wording_where_the_rate_is_higher_than_claimed():
    assert "a rate higher than claimed" in text_of(poisson_sample(null_rate=0.05))


def test_a_claim_in_the_paradox_is_named():
    sample = make_sample(np.arange(401) * 10, window_days=4001, study={"null_rate": 0.112})
    text = text_of(sample)
    assert "the test rejects the claim" in text
    assert "evidence for the claim." in text
    assert "The claim of 0.112 is among them" in text


def test_without_a_claim_what_does_not_exist_is_null_with_a_reason():
    sample = poisson_sample()
    r = results_of(sample)
    assert r["tests"]["ump"]["critical_value"] is r["tests"]["bayes_factor"]["log10"] is None
    assert "proper prior" in r["precision"]["bayes_risk"]["needs"]
    assert r["intervals"]["credible"] == r["intervals"]["exact"]
    assert r["counts"]["poisson_gamma"]["prior"] == {"shape": 0.5, "rate": 0}
    assert "run again with --null-rate" in text_of(sample)


def test_an_improper_prior_has_no_bayes_factor():
    assert "the Bayes factor does not exist" in text_of(poisson_sample(null_rate=0.1, prior="1,0"))


def test_gaps_that_span_little_of_the_window_say_so():
    text = text_of(sample := make_sample([500, 501, 503, 510], window_days=1000))
    assert "describe only that stretch" in text
    assert text.count("span only 1% of the window") == 5
    # The gaps' rate is 75 times the window's, so it is neither recommended nor compared.
    assert f"allows for clustering: {rate_span(findings_of(sample).rate.interval)}. Every" in text


def test_a_poisson_interval_is_not_said_to_allow_for_clustering():
    sample = poisson_sample()
    text = text_of(sample)
    assert "Like them, it rests on the exponential model" in text
    assert "Poisson, whole window" in text
    assert "for clustering 0." not in text and "cut off at the right edge" not in text


def test_a_prior_is_told_apart_from_the_method_and_gets_its_own_axis():
    text = text_of(poisson_sample(prior="1e6,1e6"))
    assert "The prior is Gamma(1000000, 1000000)" in text
    assert "the prior sets the credible ones apart" in text
    assert "needs an axis of its own" in text


@pytest.mark.parametrize("level", [1e-6, 0.5, 1 - 1e-9])
def test_checks_of_assumptions_ignore_the_level(level):
    text = text_of(poisson_sample(null_rate=0.1, level=level))
    for words in ("no fewer than chance allows", "consistent with that", "compatible with a normal"):
        assert words in text
    assert ("too few draws" in text) == ("too few samples" in text) == (level != 0.5)
    assert ("80% power" in text) == (level >= 0.5)


def test_where_both_sides_reject_the_data_choose_the_side():
    assert "a rate lower than claimed" in text_of(poisson_sample(null_rate=0.102, level=0.1))


def test_a_paradox_under_wilks_value_alone_says_so():
    # W is 4.1, between Wilks' 3.84 and the exact 4.41 for one gap.
    text = text_of(make_sample([0, 1], window_days=1.1, study={"null_rate": 4.57, "prior": "0.001,0.001"}))
    assert "is among them, though the exact test does not reject it" in text


def test_dates_alone_do_not_inflate_the_variance_of_months():
    days = poisson_days(np.random.default_rng(1), rate=300, window_days=730)
    sample = make_sample(days, window_days=730, located=False, cut_days=1)
    assert count_by_period(sample, 300).poisson_variance_is == "inside"
    assert "times are cut to 1 day" in text_of(make_sample(days[:900], window_days=4, cut_days=1))


@pytest.mark.parametrize(
    ("days", "words"),
    [
        ([1, 30], "its bias and variance do not exist"),
        ([1, 2, 30], "Its variance does not exist"),
        ([1, 2, 9, 30], "The score interval has no upper end"),
        ([5, 5, 5], "needs events at two or more different times"),
        ([5, 5, 5, 9], "cannot show 2 gaps of zero"),
        ([0, 10, 20, 30], "needs gaps of at least two different lengths"),
        ([0, 1, 10, 11, 20, 21], "The variance of monthly counts needs"),
    ],
)
def test_tiny_studies(days, words):
    assert words in text_of(make_sample(days, window_days=31))


@pytest.mark.parametrize("n", [1, 2, 3, 10])
@pytest.mark.parametrize("rate", [1e-5, 1e4])
def test_extreme_rates(n, rate):
    sample = make_sample(np.arange(n + 1), window_days=n + 1, study={"null_rate": 0.65})
    # No timestamp reaches a million days, so the gaps are set directly.
    vars(sample)["gaps"] = np.arange(1, n + 1) * 2 / (n + 1) / rate
    assert results_of(sample)["estimates"]["mle"] == approx(rate)
    assert f"a rate {'higher' if rate > 1 else 'lower'} than claimed" in text_of(sample)


@pytest.mark.parametrize(
    "study",
    [
        {"level": 1e-6},
        {"level": 1 - 1e-9},
        {"prior": "1e-9,1e9"},
        {"prior": "1e9,1e-9"},
        {"prior": "1e9,1e9", "null_rate": 1e-9},
        {"prior": "1e-9,1e-9", "null_rate": 1e9},
        {"prior": "1e6,1"},
        {"prior": "0,1e9"},
    ],
)
@pytest.mark.parametrize("days", [[1, 300], np.arange(40) ** 1.5])
def test_extreme_options(days, study):
    assert "Which interval should be quoted?" in text_of(make_sample(days, window_days=400, study=study))


def test_a_million_gaps():
    days = np.sort(np.random.default_rng(2).uniform(0, 100, 1_000_001))
    sample = make_sample(days, window_days=100, located=False, study={"null_rate": 1e5})
    found = resample(sample, solve_intervals(sample), measure_rate(sample, check_fit(sample)))
    for key in ("exact", "hpd", "mcmc", "parametric_bootstrap", "nonparametric_bootstrap"):
        assert (found.comparison[key].low, found.comparison[key].high) == approx((9980.4, 10_019.6), abs=3)
    assert found.fewer_resamples and found.nonparametric.n_resamples == 1000


def test_the_claim_is_told_apart_from_the_newspapers_figure():
    text = page_text(select(sample_catalog(), Study()), "estimators", "hypotheses")
    assert "That is 0.641 a day, which the claim rounds" in text
    assert "234 a year, or 0.641 a day" in text


def test_five_events_get_a_posterior_in_numbers_and_figures_that_show_what_their_captions_say():
    sample = make_sample([100, 2000, 4000, 6000, 6900], window_days=7000)
    assert "5 of 1,000 weeks had an event, so the posterior is Beta(6, 996)" in page_text(sample, "counts")

    findings = findings_of(sample)
    wald = charts_of(findings, "counts")["proportion"].spec["layer"][0]["data"]["values"][0]
    assert 1000 in wald["x"]
    assert wald["y"][-10:] == pytest.approx([0.95] * 10, abs=0.01)

    bias = charts_of(findings, "precision")["bias"]
    assert bias.legend[0].label == "Standard error"
    error, rate = bias.spec["layer"][0]["data"]["values"][0], findings.estimates.mle
    assert error["y"] == pytest.approx([n * rate / (n - 1) / (n - 2) ** 0.5 for n in error["x"]], rel=1e-4)
