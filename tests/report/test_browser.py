"""The page in Chromium, opened from a file."""

import json
import re
import subprocess
from datetime import timedelta
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from quakerate import Study
from quakerate.catalog.usgs.sync import sync
from quakerate.findings.wording import small_chance
from support.browser import opened, required
from support.mirror import scattered
from support.pages import findings_of
from support.reports import write_catalog
from support.standin import StandIn

HOSTILE = "</script><img src=x onerror=window.ran=1>{{ 7*7 }}\\(x\\)<!--"


@pytest.fixture(scope="module")
def hostile_report(make_report, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    ring = [[129, 29], [141, 29], [141, 41], [129, 41], [129, 29]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    region = folder / "region.geojson"
    region.write_text(json.dumps({"type": "Feature", "properties": {"name": HOSTILE}, "geometry": geometry}))
    ids = [f"ci{index}{HOSTILE}" for index in range(5)]
    path = write_catalog(folder / "<b>.csv", np.array([1, 30, 31, 200, 900]), place=HOSTILE, id=ids)
    return make_report(input=path, region=str(region))


def draw_all(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".chart:not([data-drawn])")).to_have_count(0, timeout=60_000)


def check_every_chart_has_marks(page):
    draw_all(page)
    marks = page.evaluate(
        "[...document.querySelectorAll('.chart')].map(c => c.querySelectorAll('.role-mark > *').length)"
    )
    assert len(marks) > 20
    assert min(marks) > 0
    assert page.locator('.chart [d*="NaN"], .chart [transform*="NaN"]').count() == 0


def test_every_chart_of_the_reference_study_draws(reference_report):
    with opened(reference_report) as page:
        check_every_chart_has_marks(page)
        assert page.locator("#answer-next + p + p").bounding_box()["y"] < 750


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1600, "light")])
def test_it_fits_the_screen_and_axe_finds_nothing_serious(sample_report, width, scheme):
    with opened(sample_report, width=width, color_scheme=scheme) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        # A chart is one image to a screen reader, so its thousands of shapes are not searched.
        found = Axe().run(page, context={"exclude": [".chart svg"]}).response["violations"]
        assert [
            (each["id"], each["nodes"][0]["target"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ] == []
        check_every_chart_has_marks(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # The formulas in the main text wrap, and only what scrolls is a stop for the Tab key.
        boxes = page.locator(".formula, .table").evaluate_all(
            "all => all.map(each => [each.scrollWidth > each.clientWidth, each.tabIndex == 0])"
        )
        assert all(scrolls == stops for scrolls, stops in boxes)
        assert page.locator("#estimators > .formula[tabindex='0']").count() == 0
        assert page.locator(".chart[role=img][aria-label]").count() == page.locator(".chart").count()


def test_printing_draws_every_chart(sample_report, tmp_path):
    with opened(sample_report) as page:
        assert page.locator(".chart:empty").count() > 20
        page.pdf(path=tmp_path / "report.pdf")
        titles = page.locator(".chart .role-axis-title text").all_text_contents()
        assert page.locator(".chart:empty, details[open]").count() == 0
    text = subprocess.check_output([required("pdftotext"), "-raw", tmp_path / "report.pdf", "-"], text=True)
    printed = "".join(text.split())
    plain_titles = ["".join(title.split()) for title in titles if title.isascii()]
    assert "Biometrika" in printed  # from a folded part
    assert len(plain_titles) > 50
    assert [title for title in set(plain_titles) if printed.count(title) < plain_titles.count(title)] == []


def test_text_formulas_and_tables_read_without_javascript(sample_report):
    with opened(sample_report, java_script_enabled=False) as page:
        expect(page.locator(".claim").first).to_contain_text("About 1")
        expect(page.locator("#estimators .formula math").first).to_be_visible()
        expect(page.locator(".lookup table")).to_be_visible()
        expect(page.locator(".legend").first).to_be_hidden()
        page.locator("#fit summary").first.click()
        expect(page.locator("#fit .derivation p").first).to_be_visible()


def test_the_keyboard_reaches_a_section_and_the_contents_follow(sample_report):
    with opened(sample_report) as page:
        second = page.locator("nav li a").nth(1).get_attribute("href")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        for key in ("Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("nav [aria-current]")).to_have_attribute("href", second)


def test_the_menus_show_the_chance_that_python_computed(sample_report):
    forecast = sample_report.results["forecast"]
    cell = forecast["tables"][forecast["method"]]["month"][2]
    with opened(sample_report) as page:
        page.locator(".lookup").get_by_label("Magnitude").first.select_option(index=2)
        page.locator(".lookup select").last.select_option(index=2)
        expect(page.locator(".lookup output")).to_contain_text("M4.5 or more within 30 days")
        expect(page.locator(".lookup output")).to_contain_text(f" is {cell['chance']:.0%}")


def test_a_town_and_a_point_of_the_map_show_the_chances_that_python_computed(sample_report, bundled):
    where = findings_of(bundled).where
    with opened(sample_report) as page:
        cells = page.locator(".lookup-place td")
        page.locator(".lookup-place select").select_option(label=where.towns[3].name)
        expect(cells.nth(2)).to_contain_text(small_chance(where.towns[3].chance[0][1]))
        chart = page.locator("#where .chart").first
        chart.scroll_into_view_if_needed()
        expect(chart).to_have_attribute("data-drawn", "true")
        chart.click()
        expect(page.locator(".lookup-place output")).to_contain_text("°W")
        north, west = map(float, re.findall(r"[\d.]+", page.locator(".lookup-place output").inner_text()))
        cell = where.in_region[: where.grid.cell_of(np.array(-west), np.array(north))].sum()
        shown = [text.split("\n")[0] for text in cells.all_inner_texts()]
        assert shown == [small_chance(each) for each in where.chance[:, :, cell].T.ravel()]


MAP = '#data [data-zoom="x y"]'


def largest_on_the_map(page):
    """Its ring."""
    page.locator(MAP).evaluate("map => map.scrollIntoView({block: 'center'})")
    return page.locator(f"{MAP}[data-drawn] .mark-symbol:has([stroke-width='1.8']) path").last


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def after(action, dot):
    """Where the action moves the dot to."""
    before = dot.get_attribute("transform")
    action()
    expect(dot).not_to_have_attribute("transform", before)
    return middle(dot)


def test_the_map_names_its_largest_event_and_zooms_in_on_a_chosen_dot(sample_report):
    largest = sample_report.results["data"]["largest"][0]
    with opened(sample_report) as page:
        dot, figure = largest_on_the_map(page), page.locator("figure", has=page.locator("[data-zoom='x y']"))
        figure = figure.filter(has_text="Epicentres, sized")
        for name in ("M5.8, 24 June", "Los Angeles", "200 km"):
            expect(figure.locator("svg").get_by_text(name, exact=True)).to_be_visible()
        assert 30 < figure.locator(".role-mark.mark-rule line").bounding_box()["width"] < 130  # the scale bar
        dot.hover()
        expect(page.locator(".tooltip")).to_contain_text(largest["place"])
        dot.click()
        page.mouse.move(5, 5)
        expect(page.locator(".tooltip a")).to_have_attribute("href", largest["url"])

        zoom_in, area = (
            figure.get_by_role("button", name="Zoom in"),
            figure.locator(".root .background").first,
        )
        for _ in range(3):
            zoom_in.click()
        expect(figure.locator("svg").get_by_text("20 km")).to_be_visible()
        assert middle(dot) == pytest.approx(middle(area), abs=2)

        west_edge = figure.get_by_text("124°W")
        figure.get_by_role("button", name="Reset").click()
        expect(west_edge).to_have_count(1)
        figure.locator(".chart svg").hover()
        page.keyboard.down("Control")
        page.mouse.wheel(0, -900)
        page.keyboard.up("Control")
        expect(west_edge).to_have_count(0)
        for _ in range(3):
            figure.get_by_role("button", name="Zoom out").click()
        expect(figure.locator(".chart[data-zoomed]")).to_have_count(0)
        expect(west_edge).to_have_count(1)


def test_the_map_moves_by_drag_and_key_and_the_page_stays(sample_report):
    with opened(sample_report) as page:
        dot = largest_on_the_map(page)
        dot.click()
        top = page.evaluate("scrollY")
        x, y = after(lambda: page.keyboard.press("+"), dot)
        assert after(lambda: page.keyboard.press("ArrowDown"), dot)[1] < y
        assert after(lambda: page.keyboard.press("ArrowLeft"), dot)[0] > x
        x, y = middle(dot)
        page.mouse.move(x, y)
        page.mouse.down()
        assert after(lambda: page.mouse.move(x - 30, y + 20), dot) == pytest.approx((x - 30, y + 20), abs=1)
        page.mouse.up()
        expect(page.locator(".tooltip a")).to_be_hidden()
        assert page.evaluate("scrollY") == top


def test_a_finger_scrolls_past_the_map_until_it_has_pinched_it(sample_report):
    with opened(sample_report, width=360, has_touch=True, is_mobile=True) as page:
        dot = largest_on_the_map(page)
        page.touchscreen.tap(*middle(dot))
        url = sample_report.results["data"]["largest"][0]["url"]
        expect(page.locator(".tooltip a")).to_have_attribute("href", url)
        screen = page.context.new_cdp_session(page)

        def touch(steps):
            x, y = middle(page.locator(MAP))
            for kind, fingers in zip(
                ["Start", *["Move"] * (len(steps) - 1), "End"], [*steps, []], strict=True
            ):
                points = [{"x": x + dx, "y": y - 30 + dy} for dx, dy in fingers]
                screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

        swipe, top = [[(0, -up)] for up in range(0, 100, 20)], page.evaluate("scrollY")
        after(lambda: touch([[(-apart, 0), (apart, 0)] for apart in (20, 40, 60)]), dot)
        y = middle(dot)[1]
        assert after(lambda: touch(swipe), dot)[1] < y - 10
        assert page.evaluate("scrollY") == top
        page.wait_for_timeout(700)  # a tap during a fling only stops it
        page.locator(f"{MAP} + .zooms").get_by_role("button", name="Reset").tap()
        expect(page.locator("[data-zoomed]")).to_have_count(0)
        touch(swipe)
        page.wait_for_function(f"scrollY > {top} + 40")
        expect(page.locator(".tooltip")).to_be_hidden()


def test_figures_events_and_results_download(sample_report):
    with opened(sample_report) as page:

        def saved(control):
            with page.expect_download() as download:
                control.first.click()
            return download.value.path().read_bytes()

        svg = saved(page.get_by_role("button", name="Save SVG"))
        assert "Mainshocks" in "".join(ElementTree.fromstring(svg).itertext())
        assert b"var(--" not in svg
        assert saved(page.get_by_role("button", name="Save PNG")).startswith(b"\x89PNG")
        for name in ("events.csv", "results.json"):
            assert saved(page.get_by_role("link", name=name)) == (sample_report.folder / name).read_bytes()


def test_a_figure_saved_on_a_dark_phone_stands_alone(sample_report):
    with opened(sample_report, width=360, color_scheme="dark") as page:
        names = page.locator(".chart").evaluate_all("all => all.map(each => each.dataset.name)")
        assert len(set(names)) == len(names)
        with page.expect_download() as download:
            page.locator("[data-name=intervals-by_n] ~ .tools").get_by_text("Save SVG").click()
        assert download.value.suggested_filename == "quakerate-intervals-by_n.svg"
        svg = download.value.path().read_text()
    drawing = ElementTree.fromstring(svg)
    words = " ".join(" ".join(drawing.itertext()).split())
    for part in (
        "Coverage of five intervals",
        "magnitude 3.5 or more in California, 1 January 2020 to 31 December 2020",
        "Against n",
        "this catalog rejects",
        "Source: the USGS catalog",
    ):
        assert part in words
    assert (drawing.get("width"), drawing[0].get("fill")) == ("720", "#fff")
    assert "#1d232a" in svg  # the light theme's ink, and not the dark one's
    assert "#e6e8ea" not in svg


def test_a_phone_shows_every_cell_and_answer_and_has_controls_for_a_finger(sample_report):
    with opened(sample_report, width=360, has_touch=True, is_mobile=True) as page:
        page.locator("#answer-next + p + p").evaluate("last => last.scrollIntoView({block: 'end'})")
        expect(page.locator(".to-contents")).not_to_be_in_viewport()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.locator("#intervals .table").first.scroll_into_view_if_needed()
        expect(page.locator(".to-contents")).to_be_in_viewport()
        expect(page.locator("#intervals .stacked td").nth(3)).to_have_attribute("data-heading", "Per year")
        page.wait_for_function(
            "[...document.querySelectorAll('td')].every(each => each.getBoundingClientRect().right <= 360)"
        )
        heights = page.locator("button, summary, select, nav li a, .to-contents").evaluate_all(
            "all => all.filter(each => each.checkVisibility()).map(each => each.offsetHeight)"
        )
        assert min(heights) >= 44


def test_markup_in_a_catalog_stays_text(hostile_report):
    with opened(hostile_report) as page:
        check_every_chart_has_marks(page)
        dot = page.locator('[data-zoom="x"] .mark-symbol path').last
        dot.hover()
        expect(page.locator(".tooltip")).to_contain_text(HOSTILE)
        assert dot.evaluate("dot => dot.__data__.href") == ""
        assert HOSTILE in page.title()
        expect(page.locator("h1")).to_contain_text(HOSTILE)
        assert page.locator("img, b").count() == 0
        assert page.evaluate("window.ran") is None


def test_a_stored_catalogs_page_says_when_it_has_gone_stale(make_report, tmp_path):
    with StandIn(scattered(200)) as service:
        study = Study(usgs_url=service.url, data_dir=tmp_path, region="all")
        store = sync(tmp_path, service.url, study.scope())
    report = make_report(usgs_url=service.url, data_dir=tmp_path, region="all")
    for days, visible in ((1, False), (8, True)):
        now = store.watermark.to_pydatetime() + timedelta(days=days)
        with opened(report, before=lambda page, now=now: page.clock.set_fixed_time(now)) as page:
            expect(page.get_by_text("This page is out of date")).to_be_visible(visible=visible)
