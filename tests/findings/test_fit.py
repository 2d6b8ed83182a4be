import numpy as np
import pytest

from support.pages import page_text, results_of
from support.samples import make_sample

SECTIONS = ("fit", "gap_laws")


def uniform(n, low=0, high=1000):
    return np.random.default_rng(n).uniform(low, high, n)


def test_reference_study(reference):
    results, text = results_of(reference), page_text(reference, *SECTIONS)
    assert results["fit"]["ks"]["statistic"] == pytest.approx(0.308747636581, rel=1e-9)
    assert results["fit"]["exponential_rejected"] is True
    assert results["estimates"]["window_rate"] == 2341 / 9178
    assert results["intervals"]["cluster_robust"] == results["rate"]["interval"]
    for words in (
        "come in clusters",
        "long-run rate",
        "89 to 97 a year",
        "7 of these 25",
        "1 gap of exactly zero",
    ):
        assert words in text


CASES = {
    "Poisson": (uniform(400), ["none rejects the model", "exact Poisson interval", "no sign of it"]),
    "two events": ([10, 700], ["needs at least 5 events", "Comparing laws needs at least 20 gaps"]),
    "five events": ([30, 400, 410, 600, 900], ["5 events are too few", "can hide clustering"]),
    "one instant": ([500] * 30, ["needs events at two or more different times", "One sequence dominates"]),
    "two instants": ([100] * 15 + [500] * 15, ["come in clusters"]),
    "clockwork": (np.arange(3, 1000, 7), ["more evenly spaced", "needs gaps of different lengths"]),
    "nearly periodic": (np.arange(0, 990, 10) + uniform(99, 0, 3), ["shrinks as the quiet goes on"]),
    "growing": (1000 * np.sqrt(uniform(900, 0, 1)), ["rate is not steady"]),
    "one burst": (
        500 + 10 ** uniform(200, -4, 1),
        ["One sequence dominates", "longer than any gap on record"],
    ),
}


@pytest.mark.parametrize(("days", "phrases"), CASES.values(), ids=CASES)
def test_words_follow_the_catalog(days, phrases):
    sample = make_sample(days, window_days=1000)
    text = page_text(sample, *SECTIONS)
    assert [words for words in [*phrases, "rate in this period"] if words not in text] == []
    assert "long-run" not in text
    assert "'" not in text
    assert ("come in clusters" in text) == (results_of(sample)["fit"].get("departure") == "clustered")


def test_dates_alone():
    sample = make_sample(uniform(2000), window_days=1000, cut_days=1)
    results = results_of(sample)
    assert results["fit"]["exponential_rejected"] is False
    assert results["rate"]["method"] == "poisson"
    assert (results["gap_laws"]["n_zero_gaps"], results["gap_laws"]["beats_exponential"]) == (0, False)
    assert "times only to the day" in page_text(sample, *SECTIONS)
