"""The mornings after real earthquakes, through the steps that the first screen needs."""

import re

import pytest

from quakerate.catalog.places.geometry import distance_km
from support.mornings import morning
from support.pages import page_html, page_text, results_of
from support.samples import make_sample


def week(sequence):
    return {cell.magnitude: cell for cell in sequence.outlook["week"]}


def test_three_hours_after_ridgecrest_the_m71_leads(california):
    seen = morning(california, start="2000-01-01", end="2019-07-06T06:00", timezone="America/Los_Angeles")
    (sequence,) = seen.sequences
    assert (sequence.mainshock.id, sequence.kind) == ("ci38457511", "aftershocks")
    assert seen.now.startswith(
        "A magnitude 7.1 earthquake struck 18 km north of Ridgecrest, California, on 5 July 2019 at 20:19 PDT"
    )
    assert "The M7.1 came after an M6.4 on 4 July 2019." in seen.now
    assert seen.now.endswith("This is not an official forecast.")
    assert re.search("magnitude 5 or more, .* magnitude 6 or more, and .* larger than the M7.1", seen.now)
    # USGS gave 96%, 27% and 3% for the week from nine hours later.
    assert week(sequence)[5].chance > 0.85
    assert 0.15 < week(sequence)[6].chance < 0.55
    assert 0.01 < sequence.larger["week"] < 0.08

    events, zone = california.events, sequence.zone
    later = events[(events["time"] > sequence.mainshock.time) & (events["time"] < "2019-07-06T06:00Z")]
    km = distance_km(zone.longitude, zone.latitude, later["longitude"], later["latitude"])
    assert sequence.n_after == ((km <= zone.radius_km) & (later["mag"] >= 3)).sum()


def test_el_mayor_leads_from_outside_the_state(california):
    seen = morning(california, start="2000-01-01", end="2010-04-05")
    (sequence,) = seen.sequences
    assert (sequence.mainshock.mag, sequence.in_region) == (7.2, False)
    assert "Mexicali" in seen.now
    assert "just outside California" in seen.now
    # It triggers events in the state, where an ordinary week has 0 to 7 and a median of 1.
    count = seen.futures.predict(3.5, 7).counts[0][0]
    assert count.median >= 4
    assert count.high >= 20


@pytest.mark.parametrize("area", [{"circle": "38.22,-122.31,50"}, {"start": "2000-01-01"}])
def test_five_hours_after_napa_there_are_aftershock_odds(california, area):
    seen = morning(california, end="2014-08-24T15:00Z", **area)
    assert seen.now.startswith("A magnitude 6.0 earthquake struck 9 km south of Napa")
    assert 0.01 < week(seen.sequences[0])[5].chance < 0.5


def test_four_days_of_ridgecrest_use_the_history_in_the_files(california):
    (sequence,) = morning(california, start="2019-07-04", end="2019-07-08", min_magnitude=5.3).sequences
    assert sequence.mainshock.mag == 7.1
    # One M5 followed within the year.
    assert sequence.outlook["year"][0].magnitude == 5
    assert 1 in sequence.outlook["year"][0].count
    assert week(sequence)[5].chance < 0.9


@pytest.mark.parametrize("area", [{}, {"circle": "40.8,-124.16,60"}])
def test_the_offshore_m7_of_december_2024_leads(world, area):
    seen = morning(world, end="2024-12-06T15:00Z", **area)
    assert seen.now.startswith("A magnitude 7.0 earthquake struck 87 km southwest of Eureka")
    assert not seen.sequences[0].in_region


def test_tohoku_is_named_and_the_bold_figure_is_not_a_certainty(world):
    seen = morning(world, bbox="128,30,147,46", min_magnitude=5, end="2011-03-11T09:00")
    (sequence,) = seen.sequences
    assert seen.now.startswith("A magnitude 9.1 earthquake struck")
    assert sequence.largest_after.mag == 7.9
    assert sequence.headline.magnitude > 5


def test_santorini_is_a_swarm(world):
    seen = morning(world, circle="36.5,25.7,60", end="2025-02-12")
    (sequence,) = seen.sequences
    assert seen.now.startswith("An earthquake swarm is running")
    assert "magnitude 5 or more" in seen.now and "larger than" not in seen.now
    assert f"{sequence.start:%Y}" == "2025"
    assert (sequence.events["mag"] >= 4.3).sum() >= 150
    # It must die down: a year's later weeks cannot each match the first.
    year, first_week = (sequence.outlook[span][0].count.median for span in ("year", "week"))
    assert year < 5 * first_week


def test_a_quiet_day_has_no_banner(reference):
    results = results_of(reference)
    assert (results["sequences"], results["answers"]["now"]) == ([], None)
    assert "answer-now" not in page_html(reference)


def after_an_m7(*, located, **columns):
    """The earlier events are too few to teach the model anything."""
    days, magnitudes = [200, 500, 700, 999.99], [3.6, 3.9, 3.5, 7]
    return make_sample(days, window_days=1000, magnitudes=magnitudes, located=located, **columns)


def test_minutes_after_a_mainshock_the_page_has_odds_from_priors():
    sample = after_an_m7(located=True)
    (sequence,) = results_of(sample)["sequences"]
    assert sequence["n_after"] == 0
    assert [cell["magnitude"] for cell in sequence["outlook"]["day"]] == [4, 5, 6, 7]
    assert 0.1 < sequence["outlook"]["week"][1]["chance"] < 1
    text = page_text(sample)
    assert text.index("A magnitude 7.0 earthquake struck") < text.index("How often?")
    assert "Larger than the M7.0" in page_text(sample, "sequences")


def test_without_coordinates_the_earthquake_is_named_and_no_odds_are_given():
    sample = after_an_m7(located=False, place="<b>Here</b>")
    results = results_of(sample)
    assert (results["sequences"][0]["zone"], results["sequences"][0]["outlook"]) == (None, {})
    assert "%" not in results["answers"]["now"]
    assert "A magnitude 7.0 earthquake struck (<b>Here</b>)" in page_text(sample)
