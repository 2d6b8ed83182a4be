import numpy as np
import pytest

import quakerate as qr
from quakerate.findings.unavailable import Unavailable
from quakerate.report.files import render
from support.pages import findings_of, page_text
from support.samples import make_sample


@pytest.fixture(scope="module")
def mina():
    """Two months after the M6.5 of 15 May 2020, in Nevada."""
    return qr.select(qr.sample_catalog(), qr.Study(bbox="-120,36,-116,40", end="2020-07-16", csep=True))


def test_the_map_finds_the_sequence_and_agrees_with_the_futures(mina):
    findings = findings_of(mina)
    where, futures = findings.where, findings.forecast.futures
    top = where.likeliest
    assert np.hypot(top.longitude + 117.9, top.latitude - 38.15) < 0.3
    for radius, chance in zip(where.radii_km, top.chance[0], strict=True):
        counts = futures.counts(3.5, 7, futures.within(top.longitude, top.latitude, radius))
        assert chance == pytest.approx((counts > 0).mean(), abs=0.04)
    assert (np.diff(where.chance, axis=1) >= 0).all() and (np.diff(where.chance, axis=0) <= 0).all()
    assert top.chance[0][0] <= findings.forecast.week.chance + 0.02
    assert f"the likeliest spot is {top.name}" in page_text(mina, "where")


def test_on_a_quiet_day_most_places_are_about_usual(reference):
    assert np.median(findings_of(reference).where.times_usual[0], axis=1) == pytest.approx(1, abs=0.3)


def test_the_quiet_places_around_a_past_sequence_are_about_usual(oklahoma):
    assert (findings_of(oklahoma).where.times_usual[0] >= 2).mean() < 0.15


def test_without_coordinates_there_is_no_map_and_no_file_for_pycsep():
    sample = make_sample([1, 5, 9], window_days=20, located=False, study={"csep": True})
    assert isinstance(findings_of(sample).where, Unavailable)
    with pytest.raises(qr.InputError, match="--csep needs a catalog with latitudes"):
        render(findings_of(sample))


def test_pycsep_loads_both_forecasts_and_they_agree(mina, tmp_path):
    import csep

    findings = findings_of(mina)
    qr.write_report(findings, tmp_path)
    name = tmp_path / "quakerate_2020-07-16T00-00-00-000000"
    gridded = csep.load_gridded_forecast(f"{name}.dat")
    simulated = csep.load_catalog_forecast(f"{name}.csv", region=gridded.region)
    assert (gridded.min_magnitude, gridded.region.num_nodes) == (3.5, findings.where.in_region.sum())
    assert simulated.start_time == mina.window.end
    counts = [catalog.event_count for catalog in simulated]
    assert counts == findings.forecast.futures.counts(3.5, 7).tolist() and 0 in counts
    assert gridded.event_count == pytest.approx(np.mean(counts), rel=0.2)
    busiest = gridded.region.midpoints()[gridded.spatial_counts().argmax()]
    assert busiest == pytest.approx([-117.9, 38.15], abs=0.3)
    by_magnitude = gridded.magnitude_counts()
    assert by_magnitude[10] / by_magnitude[0] == pytest.approx(
        10**-findings.forecast.futures.sizes.b, rel=0.1
    )
