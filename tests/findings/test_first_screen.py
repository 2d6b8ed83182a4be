"""The first screen at 200 dates and places: no bold figure may contradict its table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings import data, declustering, fit, forecast, rate_change, sequences, space_time
from quakerate.findings.complete_part import keep_complete_part
from quakerate.findings.model import analyse
from quakerate.findings.unavailable import Unavailable
from quakerate.report.page.render import Contents, section
from quakerate.report.results import results_tree
from quakerate.sample.selection import select
from quakerate.seismicity.forecast.space_time import forecaster
from quakerate.seismicity.space_time.features import Described
from quakerate.study import Study
from support.pages import visible_text

PLACES = {
    "Napa": ("california", {"circle": "38.22,-122.31,50"}),
    "Los Angeles": ("california", {"circle": "34.05,-118.25,70", "min_magnitude": 4}),
    "Ridgecrest": ("california", {"circle": "35.7,-117.6,80", "min_magnitude": 5}),
    "San Simeon": ("california", {"circle": "35.7,-120.8,70", "min_magnitude": 4.5}),
    "Eureka": ("california", {"circle": "40.8,-124.16,60", "min_magnitude": 4}),
    "California": ("california", {"min_magnitude": 5.5}),
    "Oklahoma": ("world", {"bbox": "-100,34,-94.5,37.2", "min_magnitude": 4}),
    "Santorini": ("world", {"circle": "36.5,25.7,100", "min_magnitude": 4.5}),
    "Christchurch": ("world", {"circle": "-43.5,172.6,150", "min_magnitude": 5}),
    "Fiji": ("world", {"bbox": "175,-20,-178,-15", "min_magnitude": 6}),
}
HOURS_AFTER = (0.02, 5, 60, 500)
N_LARGEST, N_ANY_DAY = 3, 8
NEEDED = {
    data.describe_data,
    declustering.decluster_by_windows,
    declustering.compare_declustering,
    fit.measure_rate,
    forecast.look_ahead,
    rate_change.judge_change,
    sequences.find_sequences,
}


def first_screens(catalog, options):
    """After the largest earthquakes and on days at random. One space-time fit serves them all."""
    whole = select(catalog, Study(**options))
    model = space_time.fit_space_time(whole)
    near = whole.region.box.padded(2).contains(catalog.events["longitude"], catalog.events["latitude"])
    catalog = replace(catalog, events=catalog.events[near])
    earliest = max(whole.events["time"].iloc[2], whole.window.start + pd.Timedelta(days=30))
    large = whole.events[whole.events["time"] > earliest].nlargest(N_LARGEST, "mag")["time"]
    ends = [time + pd.Timedelta(hours=hours) for time in large for hours in HOURS_AFTER]
    ends += [
        earliest + share * (whole.window.end - earliest) for share in whole.rng("ends").random(N_ANY_DAY)
    ]

    def start(analysis, sample, *args):
        if analysis is keep_complete_part:
            result = sample, Unavailable("a whole report")
        elif analysis is space_time.fit_space_time:
            described = Described.of(space_time.history_of(sample, model.history.floor))
            result = replace(model, described=described, start=0.0, end=sample.window_days)
        else:
            result = analysis(sample, *args) if analysis in NEEDED else Unavailable("a whole report")
        return lambda: result

    for end in ends:
        yield analyse(select(catalog, Study(**options, end=end.floor("s"))), start=start)


def rows_of(results, name):
    markup = section(results, name, {}, Contents())
    return [re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL) for row in markup.split("<tr")[1:]]


def chances_meant(words):
    """The least and the most that round to the first percentage in these words."""
    side, figure = re.search(r"(?i)(over |under )?([\d.]+)%", words).groups()
    half = 0.5 * 10.0 ** -len(figure.partition(".")[2])
    bounds = {"over ": (float(figure), 100), "under ": (0, float(figure))}
    return bounds[side.lower()] if side else (float(figure) - half, float(figure) + half)


def check_chance(bold, cell, chance):
    for words in bold, visible_text(cell):
        low, high = chances_meant(words)
        assert low <= 100 * chance <= high


def check_table(by_horizon):
    """A 95% range starts above 0 only where the chance passes 97.5%, and reaches 1 where it passes 2.5%."""
    cells = [[cell for cell in row if cell.count] for row in by_horizon.values()]
    chance = np.array([[cell.chance for cell in row] for row in cells])
    assert (np.diff(chance, axis=0) >= 0).all()
    assert (np.diff(chance, axis=1) <= 0).all()
    for cell in (cell for row in cells for cell in row):
        count = cell.count
        assert count.low <= count.median <= count.high
        reaches = count.low > 0, count.median > 0, count.high > 0
        assert reaches == tuple(cell.chance > bar + 1e-12 for bar in (0.975, 0.5, 0.025))


def check_next(findings, results):
    ahead = findings.forecast
    now = next(row for row in rows_of(results, "forecast") if visible_text(row[0]) == "Now")
    check_chance(findings.first_screen.told["next"].bold, now[2], ahead.week.chance)
    check_table(ahead.tables[ahead.method])


def check_now(findings, results):
    assert (findings.answers.now is None) == (not findings.sequences)
    rows = [row for row in rows_of(results, "sequences") if "<strong>" in "".join(row)]
    for sequence, story, row in zip(findings.sequences, findings.first_screen.stories, rows, strict=True):
        size = float(re.search(r"magnitude (\d+) or more", story.bold)[1])
        week = {cell.magnitude: cell.chance for cell in sequence.outlook["week"]}
        assert visible_text(row[0]) == f"M{size:g}+"
        check_chance(story.bold, row[2], week[size])
        check_table(sequence.outlook)
        main = sequence.mainshock.mag
        assert all(sequence.larger["week"] <= week[each] for each in week if each <= main)
        assert all(sequence.larger["week"] >= week[each] for each in week if each > main + 0.1)

        futures, zone = findings.forecast.futures, sequence.zone
        if futures.in_region[futures.within(zone.longitude, zone.latitude, zone.radius_km)].all():
            for regional in findings.forecast.tables["space_time"]["week"]:
                assert week.get(regional.magnitude, 0) <= (regional.chance or 1) + 0.02


def rates_meant(words):
    """Per day, in "93 a year", "65 to 160 a year" or "from one every 9 years to one every 2 years"."""
    days, words = {"year": DAYS_PER_YEAR, "week": 7, "day": 1}, words.replace(",", "")
    if waits := re.findall(r"every ([\d.]* ?)(year|day)", words):
        return [1 / (float(amount or 1) * days[unit]) for amount, unit in waits]
    return [float(each) / days[words.split()[-1]] for each in re.findall(r"\d[\d.]*", words)]


def check_rates(findings):
    told, change = findings.first_screen.told, findings.rate_change
    (row,) = (row for row in findings.first_screen.rates if row.leads)
    assert rates_meant(told["how_sure"].bold) == rates_meant(row.range)
    if told["how_often"].bold.startswith("About"):
        (rate,) = rates_meant(told["how_often"].bold)
        assert [rate] == rates_meant(row.pace)
        assert rates_meant(row.range)[0] <= rate <= rates_meant(row.range)[-1]
        if row.of.startswith("Earthquakes"):
            assert rate == pytest.approx((change.present or findings.rate).rate, rel=0.06)

    bold = told["changed"].bold
    if steps := re.findall("rose|fell", bold):
        assert steps[-1] == change.periods[-1].change
    else:
        assert len(change.periods) == 1
    if bold.endswith("than usual"):
        assert bold.startswith("busier") == (change.recent.recent_count > change.recent.expected_count)


@pytest.mark.parametrize("place", PLACES)
def test_no_bold_figure_contradicts_its_table(place, request, monkeypatch):
    # Few futures are quicker, and their noise is the harder test.
    monkeypatch.setattr(forecaster, "MOST_PATHS", 400)
    monkeypatch.setattr(forecaster, "PARAMETER_DRAWS", 2)
    catalog, options = PLACES[place]
    banners = []
    for findings in first_screens(request.getfixturevalue(catalog), options):
        results = results_tree(findings)
        check_next(findings, results)
        check_now(findings, results)
        check_rates(findings)
        banners.append(bool(findings.sequences))
    assert len(banners) == N_LARGEST * len(HOURS_AFTER) + N_ANY_DAY
    assert 0 < sum(banners) < len(banners)
