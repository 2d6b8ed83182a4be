import numpy as np
import pandas as pd
import pytest

from quakerate.findings import wording
from quakerate.report.charts.layers import DATE, Axis, Colour, bars, chart, points
from quakerate.report.charts.local_time import in_zone
from support.pages import page_text, results_of
from support.samples import make_sample

RIDGECREST = "2019-07-06T03:19:53Z"


@pytest.mark.parametrize(
    ("zone", "words"),
    [
        ("UTC", "6 July 2019, 03:19 UTC"),
        ("America/Los_Angeles", "5 July 2019, 20:19 PDT"),
        ("Europe/Istanbul", "6 July 2019, 06:19 UTC+03"),
        ("America/Santiago", "5 July 2019, 23:19 UTC−04"),
    ],
)
def test_a_time_in_words(zone, words):
    assert wording.moment(RIDGECREST, zone).replace("\u00a0", " ") == words


def test_a_window_given_in_dates_keeps_them():
    assert wording.edge("2000-01-01T00:00Z", "America/Los_Angeles") == "1\u00a0January 2000 (UTC)"
    assert wording.edge("2000-01-01T00:00Z", "Asia/Tokyo") == "1\u00a0January 2000"
    assert wording.edge(RIDGECREST, "America/Los_Angeles") == "5\u00a0July 2019"


def test_a_time_axis_reads_as_the_zones_clock_in_winter_and_summer():
    times = pd.to_datetime(["2019-01-01T12:00Z", "2019-07-01T12:00Z"])
    x = Axis(DATE.title, time=True, domain=tuple(times))
    drawn = chart(bars(times, 1), points(times, [1, 2], colour=Colour.DATA), x=x, y=Axis("y"))
    bar, dots = in_zone(drawn, "America/Los_Angeles").spec["layer"]

    def hours(values):
        return pd.to_datetime(values, unit="ms").hour.tolist()

    assert hours(dots["data"]["values"][0]["x"]) == hours(dots["encoding"]["x"]["scale"]["domain"]) == [4, 5]
    assert hours(bar["data"]["values"][0]["x2"]) == [5]
    assert dots["encoding"]["x"]["axis"]["title"] == "Date (Los Angeles time)"
    assert hours(drawn.spec["layer"][1]["data"]["values"][0]["x"]) == [12, 12]


def sample(**catalog):
    return make_sample(
        np.arange(8) * 10 + 1.125,
        window_days=90,
        magnitudes=[6, 4, 4, 4, 4, 4, 4, 3.5],
        study={"timezone": "America/Los_Angeles"},
        **catalog,
    )


def test_the_page_is_in_the_zone_and_the_results_in_utc():
    local = sample()
    assert "1 January 2000, 19:00 PST M6.0" in page_text(local, "data")
    assert results_of(local)["data"]["largest"][0]["time"] == "2000-01-02T03:00:00Z"


def test_a_date_without_a_time_does_not_become_the_day_before():
    assert "M6.0 of 2 January 2000" in page_text(sample(cut_days=1), "data")
