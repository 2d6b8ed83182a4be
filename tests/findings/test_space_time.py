import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import quakerate as qr
from quakerate.findings import declustering
from quakerate.findings.space_time import describe_space_time, fit_space_time
from quakerate.findings.unavailable import Unavailable
from quakerate.report.export import events_csv
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.space_time.floor import lowest_complete
from quakerate.seismicity.space_time.productivity import sequence_productivity
from support.published_etas import published_scores
from support.samples import make_sample
from support.space_time import SpaceTime

STUDY = {"region": None, "bbox": (130, 30, 140, 40)}


def declustered(sample):
    windows = declustering.decluster_by_windows(sample)
    by_model = declustering.decluster_by_model(sample, fit_space_time(sample), windows)
    return declustering.compare_declustering(sample, windows, Unavailable("nothing"), by_model)


def with_sequence(magnitude, n, *, length_degrees=0.05, depth_km=10.0, **options):
    """300 scattered events, and on day 2000 a mainshock with `n` later events along a line to its north."""
    rng = np.random.default_rng(0)
    return make_sample(
        np.r_[rng.uniform(0, 3000, 300), 2000, 2000 + np.geomspace(0.002, 100, n)],
        window_days=3000,
        study=STUDY,
        magnitudes=np.r_[rng.uniform(3.5, 4.5, 300), magnitude, 3.5 + rng.exponential(0.4, n)],
        longitude=np.r_[rng.uniform(130, 140, 300), 135, rng.normal(135, 0.03, n)],
        latitude=np.r_[rng.uniform(30, 40, 300), 35, 35 + rng.uniform(0, length_degrees, n)],
        depth_km=np.r_[np.full(301, 10.0), np.full(n, depth_km)],
        **options,
    )


def test_a_long_rupture_is_one_sequence_and_the_model_leads():
    sample = with_sequence(8.8, 300, length_degrees=3)
    found = declustered(sample)
    assert found.leading == "space_time" and found.mainshocks is found.space_time
    assert (
        found.gardner_knopoff.sequences[0].n_removed < 160 and found.space_time.sequences[0].n_removed > 285
    )
    along, across = fit_space_time(sample).rate(2010, [135, 138], [37.5, 35])
    assert along > 10 * across


def test_events_far_below_a_mainshock_are_not_its_aftershocks():
    found = declustered(with_sequence(6.5, 40, depth_km=500))
    assert found.leading == "space_time" and found.space_time.n_other_depth == 40
    assert found.space_time.sequences[0].mainshock.mag < 6.5


@pytest.mark.parametrize("named", [True, False])
def test_the_windows_lead_where_they_hold_and_events_csv_names_each_sequence(named):
    sample = with_sequence(6.5, 40, **({} if named else {"id": ""}))
    found = declustered(sample)
    table = pd.read_csv(io.BytesIO(events_csv(sample, found)))
    assert found.leading == "gardner_knopoff"
    assert table["mainshock"].equals(table["sequence_id"] == table["id" if named else "time"])
    assert table["mainshock"].sum() == found.gardner_knopoff.n_mainshocks
    largest = table.loc[table["mag"].idxmax()]
    members = table[table["sequence_id"] == largest["sequence_id"]]
    assert (
        len(members) >= 41
        and largest["mainshock_chance"] == 1
        and members["mainshock_chance"].median() < 0.05
    )


def test_among_crowded_events_the_model_finds_the_true_number_of_sequences():
    truth = SpaceTime(side_km=200, cut_days=30).locate(0, years=15)
    columns = {"magnitudes": truth.magnitudes, "longitude": truth.longitude, "latitude": truth.latitude}
    sample = make_sample(
        truth.days, window_days=truth.window_days, study=STUDY | {"bbox": (-1, -1, 3, 3)}, **columns
    )
    found, n_sequences = declustered(sample), truth.is_background[truth.days >= 0].sum()
    assert found.gardner_knopoff.n_mainshocks < 0.7 * n_sequences
    assert found.space_time.n_mainshocks == pytest.approx(n_sequences, rel=0.15)
    assert found.space_time.expected_mainshocks == pytest.approx(n_sequences, rel=0.15)


def test_a_rich_sequence_raises_its_own_forecast():
    def next_week(n):
        model = fit_space_time(with_sequence(6.0, n))
        found = sequence_productivity(model, 2000.5, model.share)
        days = model.history.days[found.members]
        offspring = model.kernels(events=found.members).expected(2000.5 - days, 2007.5 - days).sum(axis=0)
        return offspring @ (found.shape / found.rate)[found.sequence]

    assert next_week(100) > 4 * next_week(10)


def test_a_sequence_is_not_taken_for_a_poor_one_where_the_network_misses_its_small_events():
    def next_week(recorded_from):
        """The same M4.5+ events either way. The model learns from M3.5, and a tenth of events reach M4.5."""
        rng = np.random.default_rng(0)
        sizes = 3.5 + rng.exponential(1 / np.log(10), 3600)
        sizes[3000], days = 7.5, np.r_[rng.uniform(0, 2000, 3000), 2000, 2000 + np.geomspace(0.002, 0.2, 599)]
        places = np.c_[rng.uniform(-5, 5, (2, 3000)), np.zeros(2), rng.normal(0, 0.1, (2, 599))]
        kept = (days < 2000) | (sizes >= recorded_from)
        sample = make_sample(
            days[kept],
            window_days=2000.21,
            study=STUDY,
            magnitudes=sizes[kept],
            longitude=135 + places[0, kept],
            latitude=35 + places[1, kept],
        )
        model = replace(fit_space_time(sample), min_magnitude=4.5, share=0.1)
        futures = Forecaster(model).simulate(2000.21, rng, horizons=[7], n_paths=100)
        return np.median(futures.counts(4.5, 7))

    assert 0.5 < next_week(4.5) / next_week(3.5) < 2


def test_a_great_earthquakes_first_hours_do_not_understate_its_week(shared):
    catalog = qr.read_catalog(shared / "catalogs" / "world")
    study = qr.Study(region=None, bbox=(128, 30, 147, 46), min_magnitude=5, end="2011-03-11T09:00")
    sample = qr.select(catalog, study)
    forecaster = Forecaster(fit_space_time(sample))
    futures = forecaster.simulate(sample.window_days, np.random.default_rng(0), horizons=[7], n_paths=200)
    low, high = np.quantile(futures.counts(5, 7), [0.025, 0.975])
    assert low < 373 < high  # the catalog's count for the week after Tohoku


def test_the_section_expects_the_count_that_came():
    sample = with_sequence(6.5, 100)
    fit = describe_space_time(sample, fit_space_time(sample))
    assert fit.expected.sum() == pytest.approx(fit.seen.sum(), rel=0.05)
    assert sum(origin.share for origin in fit.origins.values()) == pytest.approx(1)
    # A quarter of the events are the sequence's, which lies within a few km.
    assert 0.2 < sum(fit.origins[lag].share for lag in ("hour", "day", "month")) < 0.3
    assert fit.origins["hour"].half_within_km < 10 < fit.origins["background"].half_within_km


@pytest.mark.parametrize(("recorded_from", "floor"), [(2.0, 2.5), (3.0, 3.0), (3.5, 3.5)])
def test_smaller_events_count_only_where_they_are_complete(recorded_from, floor):
    magnitudes = (recorded_from - 0.05 + np.random.default_rng(0).exponential(1 / np.log(10), 20_000)).round(
        1
    )
    assert lowest_complete(np.arange(20_000.0), magnitudes, min_magnitude=3.5, n_events=20_000) == floor


def test_smaller_events_do_not_count_where_the_network_came_to_record_more_of_them():
    days, magnitudes = np.arange(20_000.0), 2.5 + np.random.default_rng(0).exponential(1 / np.log(10), 20_000)
    kept = (magnitudes >= 3) | (days > 5000)
    assert lowest_complete(days[kept], magnitudes[kept], min_magnitude=3.5, n_events=20_000) == 3


def test_without_coordinates_there_is_no_model():
    assert "latitudes" in fit_space_time(make_sample(np.arange(60), window_days=61, located=False)).needs


def test_the_public_fit_reads_nothing_from_the_end_on():
    catalog, study = qr.sample_catalog(), qr.Study(end="2020-07-01")
    events = catalog.events
    earlier = qr.Catalog(**vars(catalog) | {"events": events[events["time"] < "2020-07-01"]})
    fitted, place = qr.fit_space_time(catalog, study), {"longitude": -117.9, "latitude": 36.4}
    rate = fitted.rate(catalog, time="2020-06-30", **place)
    assert rate == qr.fit_space_time(earlier, study).rate(earlier, time="2020-06-30", **place) > 0
    with pytest.raises(qr.InputError, match="must come before"):
        fitted.score(catalog, start="2020-09-01", end="2020-08-01")
    with pytest.raises(qr.InputError, match="swapped"):
        fitted.rate(catalog, time="2020-06-30", longitude=36.4, latitude=-117.9)


def test_the_published_scores_are_reproduced_and_beaten_on_a_training_year(shared):
    folder = shared / "benchmarks"
    table = pd.read_csv(folder / "comcat_m3.2.csv.gz")
    temporal, spatial = published_scores(table, "2007-01-01", "2007-07-01")
    published = table.dropna().iloc[: spatial.size]
    assert np.allclose(spatial, published["published_spatial"], atol=1e-3)
    # The first event bears a wait that the publication counts from the event before it.
    assert np.allclose(temporal[1:], published["published_temporal"][1:], atol=1e-3)

    catalog, region = qr.read_catalog(folder / "comcat_m3.2.csv.gz"), str(folder / "comcat_region.geojson")
    study = qr.Study(region=region, min_magnitude=3.2, start="1995-01-01", end="2006-01-01")
    score = qr.fit_space_time(catalog, study).score(catalog, start="2006-01-01", end="2007-01-01")
    assert score.total > sum(published_scores(table, "2006-01-01", "2007-01-01")).mean() + 0.2
