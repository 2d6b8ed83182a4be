import numpy as np
import pytest

from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff
from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbour_clusters, nearest_neighbours
from support.declustering import apply


def test_rows_without_coordinates_stand_alone():
    table = [(0, 5, 0, 0), (1, 4, np.nan, np.nan), (2, 4, 0, 0.1)]
    assert apply(gardner_knopoff, table).tolist() == [0, 1, 0]
    assert apply(nearest_neighbours, table).parent.tolist() == [0, 1, 0]
    assert apply(gardner_knopoff, []).size == apply(nearest_neighbours, []).eta.size == 0


def test_a_crowd_at_one_time_and_place_is_one_sequence():
    table = np.tile([10.0, 4.0, 20.0, 30.0], (100_000, 1))
    assert len(np.unique(apply(gardner_knopoff, table))) == 1
    with pytest.raises(NotEnoughData, match="different times and places"):
        apply(nearest_neighbour_clusters, table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"latitude": [120, 121]}, "swapped"),
        ({"days": [1]}, "same length"),
        ({"magnitudes": [4, np.nan]}, "finite"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        gardner_knopoff(
            **{"days": [1, 2], "magnitudes": [4, 4], "longitude": [0, 0], "latitude": [0, 0]} | change
        )
