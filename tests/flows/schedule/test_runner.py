from types import SimpleNamespace

from quakerate.flows.schedule.runner import superseded


def test_of_runs_due_together_one_is_done_and_none_by_hand_is_dropped():
    early, late, by_hand = (
        SimpleNamespace(auto_scheduled=auto, n=n) for n, auto in enumerate((True, True, False))
    )
    assert superseded([early]) == superseded([by_hand, by_hand]) == []
    assert superseded([early, late]) == [early]
    assert superseded([early, by_hand, late]) == [early, late]
