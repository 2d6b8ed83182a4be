from dataclasses import replace

import numpy as np
import pytest

from quakerate.catalog.bundled import sample_catalog
from quakerate.findings.space_time import fit_space_time, history_of
from quakerate.sample.selection import select
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.sequences.outlook import Zone, table_magnitudes, zone_table
from quakerate.seismicity.sequences.running import running_sequences
from quakerate.seismicity.space_time.features import Described
from quakerate.study import Study
from support.samples import make_sample


def after(magnitudes, longitude, *, age=0.05, study=None):
    """The running mainshocks' sizes, in a quiet place, `age` days after these events."""
    n = len(magnitudes)
    sample = make_sample(
        np.r_[1000, 2000, 3000, np.full(n, 4000 - age) - 1e-3 * np.arange(n)],
        window_days=4000,
        magnitudes=np.r_[3.6, 3.9, 3.5, magnitudes],
        longitude=np.r_[135.1, 135.3, 134.8, longitude],
        latitude=35.0,
        study=study,
    )
    forecaster = Forecaster(fit_space_time(sample))
    sizes = forecaster.model.history.magnitudes
    return [sizes[each.group.mainshock] for each in running_sequences(forecaster, 4000)]


def test_a_small_earthquake_is_no_news_and_a_damaging_one_is_until_it_dies_down():
    assert after([3.8], [135]) == []
    assert after([5.2], [135]) == [5.2]
    assert after([5.2], [135], age=25) == []


def test_of_many_sequences_the_greatest_few_are_shown():
    assert after([5.5, 7.5, 5.6, 6.5, 5.7, 6.9], 100 + 10 * np.arange(6)) == [7.5, 6.9, 6.5]


def test_an_earthquake_outside_counts_if_its_zone_comes_near():
    town = {"region": None, "circle": (35, 135, 40)}
    assert after([7.0], [136.5], study=town) == [7.0]
    assert after([5.5], [136.5], study=town) == []


def test_later_events_change_nothing_in_a_replayed_forecast():
    """Six hours after the M6.5 of 15 May 2020 in Nevada."""
    so_far, whole = (
        select(sample_catalog(), Study(bbox="-121,35,-116,40", min_magnitude=3, end=end))
        for end in ("2020-05-15T17:00", "2020-12-01")
    )
    model, tables = fit_space_time(so_far), []
    zone, asked = Zone(38.17, -117.85, 40), {"mainshock": 6.5, "level": 0.95, "horizons": {"week": 7.0}}
    for each in model, replace(model, described=Described.of(history_of(whole, model.history.floor))):
        futures = Forecaster(each).simulate(so_far.window_days, np.random.default_rng(0), horizons=[7.0])
        tables.append(zone_table(futures, zone, np.array([3.0, 5.0]), **asked))
    for alone, with_later in zip(*(table.outlook["week"] for table in tables), strict=True):
        assert with_later.chance == pytest.approx(alone.chance, rel=0.03)
        assert with_later.count.median == pytest.approx(alone.count.median, rel=0.05)


@pytest.mark.parametrize(
    ("floor", "rows"), [(1.0, [3, 4, 5, 6, 7]), (3.0, [3, 4, 5, 6, 7]), (4.3, [5, 6, 7]), (7.5, [8])]
)
def test_the_table_goes_as_low_as_the_catalog_allows(floor, rows):
    assert table_magnitudes(floor).tolist() == rows
