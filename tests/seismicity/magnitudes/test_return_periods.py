import numpy as np
import pytest

from quakerate.core import Interval
from quakerate.seismicity.magnitudes.b_value import b_value
from quakerate.seismicity.magnitudes.return_periods import return_periods
from support.magnitudes import drawn


def test_return_periods_follow_the_law_and_stop_at_the_largest_event():
    values = drawn(10, 2000, start=3.0)
    fit = b_value(values, min_magnitude=3)
    rows = return_periods(values, min_magnitude=3, window_days=1000, rate_interval=Interval(1.5, 3))
    assert rows[1].magnitude == 4 and rows[1].days == pytest.approx(10**fit.value / 2)
    assert rows[1].rate_range.high == pytest.approx(
        3 * 10 ** -(fit.value - 1.96 * fit.standard_error), rel=1e-4
    )
    assert rows[-1].magnitude > values.max()
    for row in rows:
        assert (row.rate is None) == (row.days is None) == (row.magnitude > values.max())
        assert row.days_range.low < 10 ** (row.magnitude - 3) / 2 < row.days_range.high
        assert not row.understated


def test_a_surplus_of_large_events_is_flagged():
    values = np.concatenate([drawn(11, 2000, start=3.0), [7.1] * 8])
    rows = return_periods(values, min_magnitude=3, window_days=1000, rate_interval=Interval(1.9, 2.1))
    assert {row.magnitude: row.understated for row in rows}[7.0]
