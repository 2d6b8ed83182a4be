"""card.html and chart.csv."""

import io
import shutil
from datetime import timedelta

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

import quakerate as qr
from quakerate.report.export import chart_csv, events_csv
from quakerate.report.page.render import card
from quakerate.report.results import results_tree
from support.pages import findings_of, visible_text

MARKUP = "<img src=x> & {{ 7*7 }}"


@pytest.fixture(scope="module")
def findings(bundled):
    return findings_of(bundled)


@pytest.fixture
def results(findings):
    return results_tree(findings)


def test_the_card_carries_the_answers_and_every_notice(results):
    assert "Now" not in visible_text(card(results))
    results["answers"]["now"] = MARKUP
    text = visible_text(card(results))
    assert results["notices"] and all(each["text"].replace("`", "") in text for each in results["notices"])
    assert all(results["answers"][key] in text for key in ("now", "how_often", "how_sure", "next"))


def test_the_longest_window_fits_in_100_kb(results):
    years = range(1000, 3000)
    results["data"]["counts"] = list(years)
    results["data"]["calendar"] |= {"labels": list(map(str, years)), "partial": [False] * len(years)}
    assert len(card(results).encode()) < 100_000


def test_the_csv_counts_the_events_of_each_period(findings):
    table = pd.read_csv(io.BytesIO(chart_csv(findings)), parse_dates=["start", "end"], date_format="ISO8601")
    times = findings.analysed.events["time"]
    assert table["earthquakes"].tolist() == times.dt.month.value_counts().sort_index().tolist()
    assert table["start"].dt.month.tolist() == list(range(1, 13))
    assert table["mainshocks"].sum() == findings.declustering.gardner_knopoff.n_mainshocks
    assert table["average"][0] == pytest.approx(len(times) / 12, rel=0.01)
    assert (table["average_low"] < table["average"]).all() and (
        table["average"] < table["average_high"]
    ).all()


def test_a_reports_folder_reads_back_without_its_chart(findings, tmp_path):
    (tmp_path / "events.csv").write_bytes(events_csv(findings.analysed))
    (tmp_path / "chart.csv").write_bytes(chart_csv(findings))
    (tmp_path / "card.html").touch()
    catalog = qr.read_catalog(tmp_path)
    assert len(catalog.events) == findings.sample.n_events and not catalog.warnings


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_on_a_phone_it_fits_tells_its_age_and_works_by_keyboard(findings, results, tmp_path):
    results["run"]["stale_after"] = (findings.study.end + timedelta(2)).isoformat()
    (path := tmp_path / "card.html").write_text(card(results), "utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page, asked = browser.new_page(viewport={"width": 300, "height": 500}, offline=True), []
        page.on("request", lambda sent: asked.append(sent.url))
        for scheme, hours, age in (("light", 5, "5 hours ago"), ("dark", 80, "3 days ago")):
            page.emulate_media(color_scheme=scheme)
            page.clock.set_fixed_time(findings.study.end + timedelta(hours=hours, minutes=1))
            page.goto(path.as_uri())
            expect(page.locator(".dateline")).to_contain_text(age)
            expect(page.get_by_text("out of date")).to_be_visible(visible=hours > 48)
            assert Axe().run(page).response["violations"] == []
            assert page.evaluate("document.documentElement.scrollWidth") <= 300
        page.keyboard.press("Tab")
        expect(page.get_by_text("Full report")).to_be_focused()
        assert set(asked) == {path.as_uri()}
