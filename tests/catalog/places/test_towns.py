from itertools import combinations

import pytest

from quakerate.catalog.places.geometry import Box, distance_km
from quakerate.catalog.places.towns import towns_in, whereabouts


@pytest.mark.parametrize(
    ("longitude", "latitude", "text"),
    [
        # 16.4 km north and 6.5 km east: a bearing of 21.6°.
        (-117.599, 35.770, "18 km north of Ridgecrest, California"),
        (-122.312, 38.215, "9 km south of Napa, California"),
        (-117.671, 35.622, "at Ridgecrest, California"),
    ],
)
def test_a_point_is_placed_from_a_town_that_readers_know(longitude, latitude, text):
    assert whereabouts(longitude=longitude, latitude=latitude).text == text


def test_a_direction_holds_across_the_antimeridian():
    found = whereabouts(longitude=-179.5, latitude=-38.6)
    assert (found.town.label, found.direction) == ("Gisborne, New Zealand", "east")


def test_a_map_gets_its_largest_towns_well_apart():
    towns = towns_in(Box(-125, 32, -114, 42), count=10, spacing=0.1)
    assert len(towns) == 10 and towns[0].name == "Los Angeles"
    assert "Long Beach" not in [town.name for town in towns]
    pairs = combinations([(town.longitude, town.latitude) for town in towns], 2)
    assert min(distance_km(*one, *other) for one, other in pairs) > 100


def test_boxes_across_the_antimeridian_and_at_sea():
    assert {"Fiji", "Tonga", "Samoa"} <= {town.area for town in towns_in(Box(175, -23, 190, -12))}
    assert towns_in(Box(-140, 0, -130, 10)) == []
