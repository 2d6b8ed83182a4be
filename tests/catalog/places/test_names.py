"""Regions and towns by name. Epicentres are ComCat's."""

import json
import shlex

import numpy as np
import pytest

from quakerate import InputError, Study, read_catalog
from quakerate.catalog.places import regions
from quakerate.catalog.places.geometry import distance_km
from quakerate.findings.provenance import describe_run
from quakerate.options import load_study
from quakerate.report.page.render import card
from quakerate.report.results import results_tree
from quakerate.sample.selection import select
from quakerate.sample.study_store import _name
from support.pages import findings_of, page_html, visible_text
from support.reports import write_catalog

# Each lies in the region of its key, and in no other of these.
POINTS = {
    "japan": [(142.373, 38.297), (139.69, 35.69)],  # Tohoku 2011, Tokyo
    "south korea": [(129.08, 35.18)],  # Busan, 50 km from Japan
    "chile": [(-72.898, -36.122), (-70.769, -19.610)],  # Maule 2010, Iquique 2014
    "argentina": [(-68.84, -32.89)],  # Mendoza
    "easter island": [(-109.4, -27.1)],
    "indonesia": [(95.982, 3.295), (101.367, -4.438)],  # Sumatra 2004, 2007
    "new zealand": [(174.78, -41.29), (179.99, -37), (-179.99, -37), (-177.3, -29.7)],
    "fiji": [(-178.153, -18.113), (178.44, -18.14)],  # the deep M8.2 of 2018, Suva
    "tonga": [(-173.168, -15.320), (-173.5, -21)],  # off Niuatoputapu 2017, the trench
    "greece": [(25, 34.3)],  # south of Crete
    "turkey": [(27.14, 38.42)],  # Izmir
    "alaska": [(-157.888, 55.364), (178.7, 51.8)],  # Chignik 2021, the Rat Islands
    "oklahoma": [(-97.52, 35.47)],
    "Los Angeles County": [(-118.24, 34.05)],
    "Orange County, CA": [(-117.87, 33.75)],
    "south africa": [(28.05, -26.2)],
    "lesotho": [(28.3, -29.5)],
    "france": [(2.35, 48.86)],
    "martinique": [(-61.0, 14.65)],
}


@pytest.mark.parametrize("name", POINTS)
def test_a_region_holds_its_own_earthquakes_and_no_neighbours(name):
    owners, points = zip(*((key, point) for key, each in POINTS.items() for point in each), strict=True)
    inside = Study(region=name).area().contains(*np.transpose(points))
    assert inside.tolist() == [owner == name for owner in owners]


def test_the_sea_reaches_as_far_as_the_page_says():
    # Due east of Cape Todo, the easternmost point of Honshu.
    japan, east, north = regions.named("japan"), np.arange(142.1, 148, 0.01), 39.55
    edge = east[japan.contains(east, np.full_like(east, north))].max()
    assert distance_km(142.07, north, edge, north) == pytest.approx(300, abs=6)
    assert "300 km" in japan.extent
    assert "leaves out Easter Island" in regions.named("chile").extent
    assert regions.named("fiji").box.east - regions.named("fiji").box.west < 15


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"region": "PHILIPPINES"}, "the Philippines"),
        ({"region": "Turkiye"}, "Turkey"),
        ({"region": "saint-louis-county-mo"}, "St. Louis County, Missouri"),
        ({"near": "San Francisco"}, "the area within 100 km of San Francisco, California"),
        ({"near": "reykjavik", "radius": "25"}, "the area within 25 km of Reykjavík, Iceland"),
        ({"near": "Springfield IL"}, "the area within 100 km of Springfield, Illinois"),
        ({"near": "Roma"}, "the area within 100 km of Rome, Italy"),
    ],
)
def test_names_as_people_type_them(options, name):
    assert load_study(options).area().name == name


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ({"region": "Georgia"}, "Georgia (US state)"),
        ({"region": "Orange County"}, "Orange County, California"),
        ({"region": "Okalhoma"}, "Oklahoma"),
        ({"region": "Los Angeles"}, "Los Angeles County, California"),
        ({"near": "Springfield"}, "Springfield, Illinois"),
        ({"near": "Ridgecrst"}, "Ridgecrest, California"),
        ({"near": "San Isidro, Philippines"}, "--circle"),
    ],
)
def test_a_doubtful_name_gets_choices_that_each_work(options, offered):
    with pytest.raises(InputError) as refusal:
        load_study(options)
    lines = [line for line in str(refusal.value).splitlines() if line.startswith("  --")]
    assert any(offered in line for line in lines)
    picks = [shlex.split(line.replace(",KM", ",50"), comments=True) for line in lines]
    assert len({load_study({flag[2:]: value}).area().box for flag, value in picks}) == len(lines)


@pytest.mark.parametrize("name", ["California", "California, USA", "california (US state)"])
def test_california_keeps_its_meaning(name):
    assert Study(region=name) == Study(region="california")


def test_a_file_comes_before_a_place_and_is_found_beside_its_config(tmp_path, monkeypatch):
    (config := tmp_path / "study.toml").write_text("region = 'japan'")
    assert load_study({}, config).area().kind == "country"
    square = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]]}
    (tmp_path / "japan").write_text(json.dumps(square))
    assert load_study({}, config).area().kind == "geojson"
    monkeypatch.chdir(tmp_path)
    assert Study(region="japan").area().kind == "geojson"


def test_another_area_drops_the_files_radius_and_title(tmp_path):
    (config := tmp_path / "study.toml").write_text("near = 'Napa'\nradius = 30\ntitle = 'Wine Country'")
    assert load_study({"radius": "40"}, config) == Study(near="Napa", radius=40, title="Wine Country")
    assert load_study({"near": "Tokyo"}, config) == Study(near="Tokyo", radius=30)
    assert load_study({"region": "japan"}, config) == Study(region="japan")


def test_a_study_is_the_same_however_it_is_spelt_or_titled():
    assert _name(Study(region="usa")) == _name(Study(region="United States", title="home"))
    assert _name(Study(near="napa")) == _name(Study(near="Napa, CA", radius=100))
    others = [Study(near="Napa", radius=50), Study(region="georgia country"), Study(region="georgia state")]
    assert len({_name(each) for each in (Study(), Study(near="Napa"), *others)}) == 5


def test_a_title_stays_text_and_the_pages_command_gives_the_same_study(bundled):
    title = "</title><img src=x> {{ 7*7 }} it's"
    study = Study(near="Ridgecrest", radius=60, title=title)
    sample = select(bundled.catalog, study)
    for markup in (page_html(sample), card(results_tree(findings_of(sample)))):
        assert "<img" not in markup
        assert f"“{title}” means the area within 60 km of Ridgecrest, California." in visible_text(markup)
    words = shlex.split(describe_run(sample, None).command)[2:]
    assert load_study({flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}) == study


def test_a_title_names_the_whole_of_a_users_file(tmp_path):
    path = write_catalog(tmp_path / "mine.csv", np.array([1, 30, 31, 200, 900]))
    sample = select(read_catalog(path), Study(region="all", title="Miyagi"))
    assert sample.area == "Miyagi" and "all that the catalog holds" in sample.region.extent
