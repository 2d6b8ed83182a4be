"""How far below a study's threshold the model can learn from."""

import numpy as np

from quakerate.core import Floats
from quakerate.seismicity.magnitudes.b_value import TOLERANCE

_STEPS_BELOW = (1.0, 0.75, 0.5, 0.25)
# A step down must add at least the events that this b-value implies, or the network misses many.
_LEAST_B = 0.7
_MOST_EVENTS = 100_000


def lowest_complete(magnitudes: Floats, *, min_magnitude: float, n_events: int) -> float:
    """From the region's magnitudes. `n_events` also counts those around it, which add to the work."""
    floor = min_magnitude
    for below in reversed(_STEPS_BELOW):
        lower = round(min_magnitude - below, 6)
        # Over half a unit, so that magnitudes in tenths fill every span alike.
        more, fewer = (np.count_nonzero(magnitudes >= edge - TOLERANCE) for edge in (lower, lower + 0.5))
        lowest_tenth = (magnitudes >= lower - TOLERANCE) & (magnitudes < lower + 0.1 + TOLERANCE)
        too_many = more * n_events > _MOST_EVENTS * magnitudes.size
        if more < fewer * 10 ** (_LEAST_B / 2) or lowest_tenth.sum() <= 0.1 * more or too_many:
            break
        floor = lower
    return floor
