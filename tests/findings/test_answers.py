"""The first three answers: true when quoted alone, and linked to their figures."""

import re

import pytest

from quakerate.core import DAYS_PER_YEAR
from quakerate.sample.selection import select
from quakerate.study import Study
from support.pages import findings_of, page_html, visible_text


def assert_links_land_on_their_figures(sample, *keys):
    page, told = page_html(sample), findings_of(sample).first_screen.told
    for key in keys:
        assert f'href="#{told[key].target}"' in page
        opening = visible_text("<" + page.partition(f' id="{told[key].target}"')[2])[:450]
        figure = re.sub(r"^About | earthquakes", "", told[key].bold)
        assert figure in opening


def test_each_answer_names_the_magnitude_the_place_and_what_is_left_out(reference):
    answers = findings_of(reference).answers
    for sentence in (answers.how_often, answers.how_sure, answers.changed):
        assert all(words in sentence for words in ("earthquakes", "M3.5", "California (offshore left out)"))
    assert_links_land_on_their_figures(reference, "how_often", "how_sure")


def test_a_steady_rate_is_one_period(reference):
    findings = findings_of(reference)
    (period,) = findings.rate_change.periods
    assert (period.start, period.end, period.rate) == (findings.study.start, findings.study.end, 2341 / 9178)


def test_oklahoma_gets_the_rise_the_peak_the_fall_and_todays_rate(oklahoma):
    findings = findings_of(oklahoma)
    answers, periods = findings.answers, findings.rate_change.periods
    assert "rose from 2009, peaked in 2015, then fell" in answers.changed
    busiest = max(periods, key=lambda period: period.rate)
    assert busiest.start.year < 2015 < busiest.end.year
    # The last three years had 7 events.
    assert periods[-1].rate * DAYS_PER_YEAR == pytest.approx(7 / 3, rel=0.3)
    assert re.match(r"About 2\.\d earthquakes a year .* since \w+ 2021\.", answers.how_often)
    assert "since" in answers.how_sure and "offshore" not in answers.how_sure
    assert findings.estimates.window_rate == len(oklahoma.events) / oklahoma.window_days
    assert_links_land_on_their_figures(oklahoma, "how_often", "how_sure", "changed")


def test_a_change_that_only_mainshocks_show_is_told_in_mainshocks(world):
    """Fiji's earthquakes came at 340 a year from 2010 to 2012 and 280 since, which sequences alone can do."""
    sample = select(world, Study(bbox="170,-25,-170,-10", min_magnitude=4.8))
    told = findings_of(sample).first_screen.told["changed"]
    assert told.claim.startswith("The underlying rate") and "a year" not in told.claim
    assert told.details.startswith("Mainshocks came at about 240 a year from 2010 to 2012, and 180")


def test_a_record_year_is_ranked_and_may_still_be_chance(california):
    sample = select(california, Study(bbox="-121,32,-114,36.5", min_magnitude=4, end="2025-01-01"))
    changed = findings_of(sample).answers.changed
    # The files cover this box only from 2005. The rate fell in 2014, which must not hide the record.
    assert "tied for the most in 19 years, which may still be chance" in changed
    assert "rate fell around April 2014" in findings_of(sample).first_screen.told["changed"].details
    assert_links_land_on_their_figures(sample, "changed")
