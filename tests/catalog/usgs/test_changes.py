import math
import random
from dataclasses import replace

import pytest

from quakerate.findings.changes import since_last_report
from quakerate.sample.selection import select
from quakerate.study import Study
from support.mirror import Mirror, scattered
from support.pages import page_html, page_text, results_of
from support.standin_events import DAY_MS, Event


def shown(store, output=page_text):
    return output(select(store.catalog(), Study()), history=store.history)


def causes(changes):
    assert changes.count == len(changes.all)
    assert set(changes.all) == set(changes.largest)
    return {change.event.id: change.cause for change in changes.largest}


@pytest.fixture
def changed(service, mirror):
    service.revise("nc8", mag=3.0)
    service.revise("nc1", mag=4.0)
    mirror.refresh()
    now = service.clock
    fresh = Event("nc900", now + 1000, mag=5.5, updated=now + 1000, place="<script>alert(1)</script>")
    for event in (
        fresh,
        replace(fresh, id="nc901", time=now - 90 * DAY_MS),
        replace(fresh, id="nc902", mag=3.0),
    ):
        service.events[event.id] = event
    service.revise("nc1", mag=4.25, latitude=service.events["nc1"].latitude + 0.1, depth=None)
    service.revise("nc2", id="ci2", other_ids=("nc2",), time=service.events["nc2"].time - 1500)
    service.revise("nc3", place="Another name", status="automatic")
    service.delete("nc4")
    service.merge("nc5", into="nc6")
    service.revise("nc7", mag=3.4)
    service.revise("nc8", mag=3.5)
    service.revise("nc9", type="quarry_blast")
    service.revise("nc10", longitude=-115.0, latitude=39.0)
    return mirror.refresh(days=1)


def test_each_kind_of_change_is_told_apart(changed):
    past = since_last_report(select(changed.catalog(), Study()), changed.history)
    assert causes(past.added) == {"nc900": "new", "nc901": "late", "nc8": "revised"}
    assert causes(past.revised) == {"nc1": "revised", "ci2": "revised"}
    assert causes(past.removed) == {"nc4": "gone", "nc5": "merged"} | dict.fromkeys(
        ("nc7", "nc9", "nc10"), "revised"
    )
    assert past.previous_refresh_at == changed.history.refreshes[0].watermark


def test_the_page_says_what_happened(changed):
    text = shown(changed)
    for words in (
        "3 earthquakes added, 2 revised and 5 removed",
        "M4.0 became M4.25; moved 11 km; depth 8 km became unknown",
        "timed 1.5 seconds earlier; id nc2 became ci2",
        "Merged into nc6",
        "earthquake became quarry blast",
        "Over 2 refreshes",
    ):
        assert words in text
    assert "<script>alert" not in shown(changed, page_html)


def test_first_and_quiet_refreshes(mirror):
    assert "first report" in shown(mirror.refresh())
    assert "None of this study’s earthquakes" in shown(mirror.refresh(days=1))


def test_a_long_list_is_folded_and_a_huge_one_stops_on_the_page(service, mirror):
    service.serve(scattered(600))
    mirror.refresh()
    # Magnitudes of a complete catalog, lest the study be cut.
    by_size = [f"nc{number}" for number in random.Random(0).sample(range(600), 600)]
    for rank, name in enumerate(by_size):
        service.revise(name, mag=round(3.5 - math.log10((rank + 0.6) / 600), 4))
    store = mirror.refresh(days=1)
    revised = since_last_report(select(store.catalog(), Study()), store.history).revised
    assert [change.event.id for change in revised.all] == [f"nc{n}" for n in reversed(range(600))]
    assert [change.event.id for change in revised.largest] == by_size[:25]
    section = shown(store, page_html).split('<section id="changes"')[1].split("</section>")[0]
    above, folded = section.split("<summary>490 more revised</summary>")
    assert (above.count('<tr><th scope="row">'), folded.count('<tr><th scope="row">')) == (10, 490)
    assert "The largest of the 600 is the M6.5" in above
    assert "All 600 are in" in folded


def test_files_have_no_such_section(bundled):
    assert "What changed" not in page_text(bundled)


def test_only_run_and_history_depend_on_how_the_catalog_was_reached(service, changed, tmp_path):
    trees = [shown(store, results_of) for store in (changed, Mirror(service, tmp_path / "fresh").refresh())]
    assert {key for key in trees[0] if trees[0][key] != trees[1][key]} - {"run"} == {"history"}


def test_the_replay_gives_each_study_the_rates_that_it_gave_at_the_time(service, mirror):
    studies = [
        Study(),
        Study(min_magnitude=4.0, start="2005-01-01"),
        Study(bbox=(-121, 36, -120, 37), end="2015-01-01"),
    ]
    rng, given = random.Random(1), [[] for _ in studies]
    for step in range(6):
        store = mirror.refresh(days=20)
        for study, rates in zip(studies, given, strict=True):
            sample = select(store.catalog(), study)
            rates.append((len(sample.events), len(sample.events) / sample.window_days))
            past = since_last_report(sample, store.history)
            assert [(each.n_events, each.window_rate) for each in past.refreshes] == rates
            assert not step or rates[-2][0] + past.added.count - past.removed.count == rates[-1][0]
        names = rng.sample(sorted(service.events), 22)
        for name in names[2:]:
            service.revise(name, mag=rng.choice([3.0, 3.7, 4.4]), longitude=rng.uniform(-121, -119))
        service.merge(names[0], into=names[1])
        service.events[f"new{step}"] = Event(f"new{step}", service.clock, mag=4.5)
    assert all(len(set(rates)) > 2 for rates in given)
