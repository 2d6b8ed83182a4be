import numpy as np
import pytest

from quakerate.findings.latest import N_NEWEST, find_latest
from quakerate.report.charts.basemap import least_scales
from quakerate.sample.overview import just_outside
from support.pages import page_text
from support.samples import make_sample


def latest_of(sample):
    return find_latest(sample, just_outside(sample))


def test_the_largest_stays_listed_behind_its_aftershocks():
    days = [10, 80, 95, 99.2, *np.linspace(99.3, 99.9, 30)]
    found = latest_of(make_sample(days, window_days=100, magnitudes=[7.5, 4, 4.1, 7.1, *[3.5] * 30]))
    assert (found.n_recent, found.n_last_day, found.largest.mag) == (33, 31, 7.1)
    assert [(event.mag, event.age) for event in found.events] == [
        *[(3.5, "day")] * N_NEWEST,
        (7.1, "day"),
        (4.1, "week"),
        (4, "month"),
    ]


def test_a_quiet_region_names_its_last_event_and_a_large_one_just_outside():
    sample = make_sample(
        [10, 20, 98, 99],
        window_days=100,
        magnitudes=[3.5, 4, 7, 3.6],
        longitude=[-124, -124, -125, -125],
        latitude=[40.5, 40.8, 40.4, 40.9],
        study={"region": None, "bbox": (-124.5, 40, -123, 41)},
    )
    found = latest_of(sample)
    assert [(event.mag, event.in_region) for event in found.events] == [(7, False), (4, True), (3.5, True)]
    text = page_text(sample, "latest")
    assert "there was no earthquake of magnitude 3.5 or more" in text
    assert "The last was the M4.0 of 21 January 2000 (" in text
    assert "Just outside the region, and not counted, was the M7.0 of 8 April 2000" in text
    assert found.newest.place.endswith(", California")


def test_a_label_waits_for_room_but_not_for_one_that_is_hidden():
    x, y, left, right, up = np.array([0, 1, 1.5]), np.zeros(3), np.zeros(3), np.array([60, 1, 9]), np.ones(3)
    # The third is clear of the first from 40 pixels a unit, and of the second long before that one shows.
    assert least_scales(x, y, left, right, up) == pytest.approx([0, 60, 40])
