from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.rate.background import fit_triggering
from quakerate.seismicity.rate.verdict import judge_rate_change
from support.clustered import YEAR
from support.space_time import SpaceTime


def periods_of(days, window_days):
    return judge_rate_change(None, days, window_days=window_days, rng=np.random.default_rng(0)).periods


def rise_and_fall(years):
    return np.where((years >= 8) & (years < 14), 1, 0.25)


@pytest.mark.parametrize("side_km", [800, 100])
def test_stationary_clustered_catalogs_rarely_raise_an_alarm(side_km):
    found = [SpaceTime(0.6, 2.1, side_km=side_km).locate(seed).rate_change(seed) for seed in range(40)]
    named = sum(len(each.periods) > 1 or bool(each.change_point.change) for each in found)
    verdicts = sum(each.verdict in ("higher", "lower") for each in found)
    # So few catalogs can only show a rate well above 5%; benchmarks/false_alarms.py measures it.
    assert stats.binomtest(max(named, verdicts), len(found), 0.05, "greater").pvalue > 0.05
    # The Bayes factor of the mainshocks alone is fooled by these catalogs.
    assert np.mean([each.date_withheld for each in found]) > 0.15


@pytest.mark.parametrize("located", [True, False])
def test_a_rise_and_a_fall_are_found_under_clustering(located):
    catalog = SpaceTime(0.6, 1.8, mu=0.2).locate(0, background=rise_and_fall)
    periods = catalog.rate_change(0, located=located).periods
    assert [period.change for period in periods] == [None, "rose", "fell"]
    assert [period.start_days / YEAR for period in periods] == pytest.approx([0, 8, 14], abs=0.4)


def test_the_triggering_is_recovered_beside_a_changing_background():
    catalog = SpaceTime(0.6, 1.8, mu=0.2).locate(1, background=rise_and_fall)
    events = Triggers.of(catalog.days, catalog.magnitudes, min_magnitude=3.5)
    fit = fit_triggering(events, window_days=25 * YEAR)
    assert fit.model.alpha == pytest.approx(1.8, abs=0.12)
    assert fit.yearly_background[8:14].mean() == pytest.approx(0.2, rel=0.2)
    assert fit.yearly_background[:8].mean() == pytest.approx(0.05, rel=0.3)


def test_the_coal_mining_disasters_fall_around_1890(shared):
    years = pd.read_csv(shared / "published" / "coal_mining_disasters.csv")["date"]
    before, after, *_ = periods_of((years - 1851) * YEAR, 112 * YEAR)
    assert (after.change, 1851 + after.start_days / YEAR) == ("fell", pytest.approx(1890.2, abs=2.5))
    assert before.rate * YEAR == pytest.approx(3.15, abs=0.15)


@settings(max_examples=20)
@given(st.lists(st.integers(0, 3000), min_size=20, max_size=60))
def test_periods_of_a_year_or_more_share_out_the_window_and_its_events(days):
    periods = periods_of(days, 3000)
    assert (periods[0].start_days, periods[-1].end_days) == (0, 3000)
    assert all(earlier.end_days == later.start_days for earlier, later in pairwise(periods))
    assert min(period.end_days - period.start_days for period in periods) > 345
    assert sum(period.n_events for period in periods) == len(days)
