import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate import Study
from quakerate.catalog.usgs.sharing import joint_scopes

SAN_DIEGO, EUREKA = {"circle": (32.7, -117.2, 50)}, {"circle": (40.8, -124.2, 50)}
JAPAN = {"bbox": (128, 30, 147, 46)}


@pytest.mark.parametrize(
    ("studies", "downloads"),
    [
        ([{}, SAN_DIEGO, EUREKA], 1),
        ([SAN_DIEGO, EUREKA], 1),
        ([{}, SAN_DIEGO | {"min_magnitude": 2.5, "start": "1990-01-01"}], 1),
        ([{"region": "all"}, SAN_DIEGO, JAPAN], 1),
        ([{"bbox": (175, -20, 179, -15)}, {"bbox": (-176, -22, -172, -15)}], 1),
        ([{}, JAPAN], 2),
        ([{"region": "all", "min_magnitude": 6}, {}], 2),
        ([{}, {"circle": (38.8, -122.8, 20), "min_magnitude": 1}], 2),
    ],
)
def test_neighbours_share_a_download_unless_it_would_be_far_larger(studies, downloads):
    assert len(set(joint_scopes(Study(**each).scope() for each in studies).values())) == downloads


scopes = st.builds(
    lambda west, south, size, magnitude, year: Study(
        bbox=(west, south, min(west + size, 360), min(south + size, 90)),
        min_magnitude=magnitude,
        start=f"{year}-01-01",
    ).scope(),
    st.floats(160, 200),
    st.floats(-10, 10),
    st.sampled_from([0.1, 3, 20, 170, 359]),
    st.sampled_from([3, 3.5, 5]),
    st.integers(1990, 2020),
)


@given(st.lists(scopes, max_size=6))
def test_each_download_holds_its_studies_in_whatever_order_they_come(wanted):
    joints = joint_scopes(wanted)
    assert all(joints[scope].holds(scope) for scope in wanted)
    assert joint_scopes(reversed(wanted)) == joints
