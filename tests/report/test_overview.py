import json
import shutil
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe

from quakerate import Study
from quakerate.report import outputs
from quakerate.report.charts.locator import WIDTH, locator
from quakerate.report.page.overview import overview
from quakerate.site import Site
from support.browser import opened
from support.reports import Report

HOSTILE = "</title><img src=x onerror=window.ran=1>{{ 7*7 }}"


@pytest.fixture(scope="module")
def published(sample_report, tmp_path_factory):
    """Four places with the sample's report, but for their sequences; and one with no report."""
    names = {"calm": None, "swarm": 4.2, "stale": None, "shaken": 7.1, "new": None}
    studies = [{"name": name, "title": f"{name} {HOSTILE}"} for name in names]
    site = Site(out=tmp_path_factory.mktemp("site"), title=HOSTILE, studies=studies)
    for study in site.studies[:-1]:
        shutil.copytree(sample_report.folder, study.out)
        results, magnitude = sample_report.results, names[study.name]
        results["sequences"] = [{"mainshock": {"mag": magnitude}}] if magnitude else []
        results["answers"]["now"] = magnitude and f"Now in {study.name}."
        results["run"]["stale_after"] = "2021-01-03T00:00:00Z" if study.name == "stale" else None
        (study.out / "results.json").write_text(json.dumps(results))
    outputs.publish_overview(site.out, lambda: overview(site, ["stale", "new"]))
    return Report(site.out)


def test_it_says_what_the_reports_say_with_sequences_first(published, sample_report):
    with opened(published, width=360, color_scheme="dark") as page:
        cards = page.locator("article").all()
        assert [card.get_attribute("id")[6:] for card in cards] == ["shaken", "swarm", "calm", "stale", "new"]
        shaken, _, calm, stale, new = (card.inner_text().replace("\u00a0", " ") for card in cards)
        results = sample_report.results
        for key in ("how_often", "how_sure", "changed", "next"):
            assert results["answers"][key] in calm
        assert "This is a sample" in calm
        assert "years ago" in calm
        assert "Now in shaken." in shaken
        assert ["failed" in text for text in (calm, stale, new)] == [False, True, True]
        assert ["out of date" in text for text in (calm, stale)] == [False, True]
        assert page.locator("article .small-chart").count() == 4
        assert page.title() == HOSTILE
        assert page.locator("img").count() == 0

        links = page.locator("article a").evaluate_all("links => links.map(a => a.getAttribute('href'))")
        assert len(links) == 8
        assert all((published.folder / link).exists() for link in links)
        for _ in range(3):  # past the skip link and the feed
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.locator("article:target").get_attribute("id") == "place-shaken"

        for width, scheme in ((320, "dark"), (1400, "light")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert [each["id"] for each in Axe().run(page).response["violations"]] == []


@pytest.mark.parametrize(
    "areas",
    [
        [{"circle": (34, -118, 10)}],
        [{"circle": (34, -118, 50 + number)} for number in range(50)],
        [{"bbox": (170, -25, -170, -10)}, {"circle": (-41, 175, 100)}],
        [{"region": "all"}, {}, {"bbox": (128, 30, 147, 46)}, {"circle": (89, 0, 500)}],
    ],
)
def test_every_pin_is_on_the_map_and_clear_of_the_others(areas):
    drawn = locator([Study(**area).area() for area in areas])
    assert drawn.land
    for mark in drawn.marks:
        assert mark.outline.startswith("M")
        assert all(0 < at.real < WIDTH and 0 < at.imag < drawn.height for at in (mark.anchor, mark.pin))
    # A pin is 24 pixels wide, on a map of at least 288.
    assert all(abs(a.pin - b.pin) >= WIDTH * 24 / 288 for a, b in combinations(drawn.marks, 2))
