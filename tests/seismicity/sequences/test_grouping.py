import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quakerate.catalog.places.geometry import distance_km
from quakerate.seismicity.sequences.grouping import groups, kind_of
from quakerate.seismicity.space_time.history import History


def history(days, magnitudes, longitude=0.0, latitude=0.0):
    return History.of(days, magnitudes, longitude=longitude, latitude=latitude, floor=3, origin=0)


def found(events, day):
    return [(each.mainshock, each.members.tolist()) for each in groups(events, day, least_magnitude=3)]


def test_a_larger_event_takes_over_and_the_first_becomes_a_foreshock():
    events = history([900, 900.1, 901, 901.1], [6, 4, 7, 5])
    assert found(events, 900.5) == [(0, [0, 1])]
    assert found(events, 902) == [(2, [0, 1, 2, 3])]


def test_an_old_mainshock_does_not_name_a_new_sequence():
    events = history([600, 900, 900.1], [6, 5, 4])
    assert found(events, 901) == [(1, [1, 2])]


def test_a_sequence_starts_where_the_rate_steps_up_and_not_with_the_usual_events_before():
    days = np.r_[np.arange(500, 895, 10), np.linspace(900, 902, 30)]
    (first, *_) = groups(history(days, np.where(days == 902, 5, 3.2)), 903, least_magnitude=3)
    assert days[first.members[0]] == 900


def test_a_zone_reaches_across_the_antimeridian():
    assert found(history([900, 901], [6, 4], longitude=[179.95, -179.95]), 902) == [(0, [0, 1])]


@given(st.integers(0, 10**6))
def test_groups_are_disjoint_past_and_within_the_zone_of_their_largest(seed):
    rng = np.random.default_rng(seed)
    events = history(rng.uniform(800, 1010, 80), 3 + rng.exponential(0.8, 80), *rng.uniform(0, 1, (2, 80)))
    east, north, seen = events.longitude, events.latitude, []
    for group in groups(events, 1000, least_magnitude=3):
        main, own = group.mainshock, group.members
        assert distance_km(east[main], north[main], east[own], north[own]).max() <= group.radius_km * 1.001
        assert events.days[own].max() < 1000
        assert own[np.argmax(events.magnitudes[own])] == main
        seen += own.tolist()
    assert len(seen) == len(set(seen))
    assert set(seen) >= set(range(events.count_before(970), events.count_before(1000)))


def test_a_doublet_is_no_swarm():
    assert kind_of(np.r_[7.8, 7.5, 6.7, np.full(200, 5.0)]) == "aftershocks"
    assert kind_of(np.linspace(3.5, 5.3, 30)) == "swarm"
