import numpy as np
import pandas as pd
import pytest

from quakerate import Study, read_catalog, select
from quakerate.findings.declustering import decluster_by_windows
from quakerate.findings.this_year import compare_years
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wording import standing
from quakerate.seismicity.years.rank import judge_latest, rank_latest
from support.pages import page_text
from support.samples import START, make_sample
from support.years import SETTINGS, alarms


def years_of(sample):
    return compare_years(sample, decluster_by_windows(sample))


def days_at(*dates):
    return [(pd.Timestamp(each, tz="UTC") - START).days for each in dates]


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([1, 2, 3, 9], "the most"),
        ([9, 2, 3, 9], "tied for the most"),
        ([9, 1, 2, 3, 5], "the 2nd most"),
        ([9, 8, 7, 1, 2], "the 2nd fewest"),
        ([0, 0, 5, 0], "tied for the fewest"),
        ([2, 2, 2, 2], "the same as every year"),
    ],
)
def test_a_rank_in_words(counts, words):
    assert standing(vars(rank_latest(counts))) == words


def test_the_year_so_far_meets_only_the_same_dates_of_earlier_years():
    dates = [
        "2000-02-01",
        "2000-09-01",
        "2001-09-01",
        "2002-01-05",
        "2002-02-05",
        "2003-12-31",
        "2004-01-01",
        "2004-02-28",
    ]
    found = years_of(make_sample(days_at(*dates), window_days=days_at("2004-03-01")[0], located=False))
    assert (found.so_far.years, found.so_far.event_counts) == (
        [2000, 2001, 2002, 2003, 2004],
        [1, 0, 2, 0, 2],
    )
    assert (found.twelve_months.years[0], found.twelve_months.event_counts) == (2001, [1, 3, 0, 3])
    assert (found.so_far.events.median, found.so_far.events.mean) == (0.5, 0.75)
    assert found.twelve_months.sequences is None


def test_a_short_window_ranks_nothing():
    assert years_of(make_sample([1, 50], window_days=1000)) == Unavailable("at least 4 years")


def test_a_year_is_called_high_no_more_often_than_stated_even_if_years_vary_widely():
    rng = np.random.default_rng(3)
    for counts in (rng.poisson(8, (500, 12)), rng.negative_binomial(4, 0.1, (500, 12))):
        verdicts = [judge_latest(each) for each in counts]
        assert 0.01 < np.mean([each.side == "high" for each in verdicts]) < 0.075
        assert np.mean([each.beyond_chance for each in verdicts]) < 0.02
    assert judge_latest([7, 9, 8, 6, 10, 8, 7, 9, 40]).beyond_chance


def test_swarms_raise_few_false_alarms_and_a_busy_place_is_found():
    setting = SETTINGS["Branching 0.8, α 0.8 (swarms), 800 km"]
    place, _, found = np.mean([alarms(setting, np.random.default_rng(run), years=25) for run in range(40)], 0)
    assert place <= 0.1
    assert found >= 0.6


def test_the_page_names_a_busy_place_by_its_town():
    rng = np.random.default_rng(1)
    east, north = rng.uniform(-122, -116, 212), rng.uniform(34, 40, 212)
    days = np.append(rng.uniform(0, 3653, 200), 3300 + 29 * np.arange(12))
    east[200:], north[200:] = -119.8 + rng.normal(0, 0.05, 12), 36.75 + rng.normal(0, 0.05, 12)
    sample = make_sample(days, window_days=3653, magnitudes=3.5, longitude=east, latitude=north)
    text = page_text(sample, "this_year")
    assert "Fresno, California, where an earlier year averaged 0." in text
    assert "allowing for having looked everywhere" in text


def test_southern_california_in_2024_ties_for_the_most_sequences_and_may_be_chance(shared):
    study = Study(bbox="-121,32,-114,36.5", min_magnitude=4, end="2025-01-01")
    sentence = years_of(select(read_catalog(shared / "catalogs/california"), study)).sentence
    # The files cover this box only from 2005.
    assert "14 separate sequences, tied for the most in 19 years" in sentence
    assert sentence.endswith("is within the usual spread.")
