import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.catalog.places import regions
from quakerate.catalog.places.geometry import Box, distance_km
from quakerate.errors import InputError


def holds(region, *places):
    longitude, latitude = np.array(places, dtype=float).T
    return region.contains(longitude, latitude).tolist()


def from_geojson(tmp_path, document):
    path = tmp_path / "area.geojson"
    path.write_text(json.dumps(document), encoding="utf-8-sig")
    return regions.from_file(path)


def square(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def test_the_state_leaves_out_offshore_faults_and_the_relm_region_holds_them():
    los_angeles, reno, off_ferndale, catalina = (
        (-118.24, 34.05),
        (-119.81, 39.53),
        (-124.42, 40.53),
        (-118.4, 33.38),
    )
    places = (los_angeles, reno, off_ferndale, catalina)
    assert holds(regions.named("california"), *places) == [True, False, False, True]
    assert holds(regions.named("california-relm"), *places) == [True] * 4


def test_a_box_includes_its_edges_and_crosses_the_antimeridian():
    fiji = regions.bounding_box(170.1, -25, -170.3, -10)
    assert holds(fiji, (170.1, -25), (180, -20), (-180, -20), (-170.3, -10)) == [True] * 4
    assert holds(fiji, (0, -20), (-170.29, -20), (170.09, -20), (175, -9.99), (np.nan, np.nan)) == [False] * 5
    assert fiji.box == regions.bounding_box(170.1, -25, 189.7, -10).box


def test_a_polygon_keeps_its_holes_and_its_name(tmp_path):
    geometry = {
        "type": "MultiPolygon",
        "coordinates": [[square(0, 0, 4, 4), square(1, 1, 2, 2)], [square(9, 0, 10, 1)]],
    }
    region = from_geojson(tmp_path, {"type": "Feature", "properties": {"name": "Ring"}, "geometry": geometry})
    assert region.name == "Ring"
    assert holds(region, (3, 3), (1.5, 1.5), (9.5, 0.5), (6, 0.5), (4, 4)) == [True, False, True, False, True]


@pytest.mark.parametrize(
    "rings", [[square(175, -20, 180, -15), square(-180, -20, -178, -15)], [square(175, -20, 182, -15)]]
)
def test_a_polygon_may_be_cut_at_the_antimeridian_or_continue_past_it(tmp_path, rings):
    region = from_geojson(tmp_path, {"type": "MultiPolygon", "coordinates": [[ring] for ring in rings]})
    assert region.box == Box(175, -20, 182, -15)
    assert holds(region, (176, -17), (-179, -17), (-177, -17), (0, -17)) == [True, True, False, False]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"type": "Point", "coordinates": [0, 0]}, "no polygon"),
        ({"type": "Polygon", "coordinates": [square(34, -120, 36, -118)]}, "longitude, then latitude"),
        ({"type": "Polygon", "coordinates": [square(170, 0, -170, 5)]}, "antimeridian"),
        ({"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [2, 2], [0, 0]]]}, "encloses nothing"),
        ({"type": "Polygon"}, "not valid GeoJSON"),
        (
            {"type": "Polygon", "coordinates": [square(0, 0, 1, 1)], "properties": {"name": "x\ud83d"}},
            "half a character",
        ),
        ([1, 2], "not valid GeoJSON"),
    ],
)
def test_a_bad_region_file_is_refused_with_its_cause(tmp_path, document, message):
    with pytest.raises(InputError, match=message):
        from_geojson(tmp_path, document)


def test_area_shares_are_those_of_the_sphere():
    # Half of a hemisphere lies below 30°.
    assert regions.bounding_box(0, 0, 10, 90).share_inside(Box(-5, 0, 20, 30)) == pytest.approx(0.5)
    assert regions.bounding_box(170, 0, -170, 10).share_inside(Box(-180, -5, -175, 20)) == pytest.approx(0.25)
    assert regions.circle(40, 179, 500).share_inside(Box(179, 0, 200, 80)) == pytest.approx(0.5)


def test_distance_from_the_equator_to_a_pole_is_a_quarter_turn():
    assert distance_km(12, 0, -70, 90) == pytest.approx(np.pi / 2 * 6371)


@given(st.floats(-90, 90), st.floats(-180, 180), st.floats(1, 10_000))
def test_a_circles_box_holds_all_of_it(latitude, longitude, radius_km):
    rng = np.random.default_rng(0)
    reach = radius_km / 100
    east = (longitude + rng.uniform(-1, 1, 2000) * min(5 * reach, 180) + 180) % 360 - 180
    north = np.clip(latitude + rng.uniform(-reach, reach, 2000), -90, 90)
    circle = regions.circle(latitude, longitude, radius_km)
    inside = circle.contains(east, north)
    assert inside.any()
    assert circle.box.padded(reach / 100).contains(east[inside], north[inside]).all()
