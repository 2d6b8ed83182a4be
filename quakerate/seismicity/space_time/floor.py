"""How far below a study's threshold the model can learn from."""

import numpy as np
from scipy.stats import chi2

from quakerate.core import Bools, Floats
from quakerate.seismicity.magnitudes.b_value import TOLERANCE

_STEPS_BELOW = (0.25, 0.5, 0.75, 1.0)
# A step down must add at least the events that this b-value implies, or the network misses many.
_LEAST_B = 0.7
_MOST_EVENTS = 100_000
# Between quarters of the record, the share of events that reach the threshold may fall and rise by these
# factors. A fall is the mark of a growing network; a rise is more often a new scale of magnitudes.
_MOST_FALL, _MOST_RISE = 1.25, 1.5
_PARTS, _QUIET_SHARE, _TEST_SIZE = 200, 0.9, 0.01


def lowest_complete(days: Floats, magnitudes: Floats, *, min_magnitude: float, n_events: int) -> float:
    """From the region's events. `n_events` also counts those around it, which add to the work."""
    floor = min_magnitude
    for below in _STEPS_BELOW:
        lower = round(min_magnitude - below, 6)
        kept = magnitudes >= lower - TOLERANCE
        # Over half a unit, so that magnitudes in tenths fill every span alike.
        more, fewer = kept.sum(), (magnitudes >= lower + 0.5 - TOLERANCE).sum()
        lowest_tenth = (magnitudes[kept] < lower + 0.1 + TOLERANCE).sum()
        if (
            more < fewer * 10 ** (_LEAST_B / 2)
            or lowest_tenth <= 0.1 * more
            or more * n_events > _MOST_EVENTS * magnitudes.size
            or _drifts(days[kept], magnitudes[kept] >= min_magnitude - TOLERANCE)
        ):
            break
        floor = lower
    return floor


def _drifts(days: Floats, large: Bools) -> bool:
    """A network that comes to record more small events would pass for a rise in the rate of large ones.

    The busiest times are left out: every network misses small events in a large sequence.
    """
    every, edges = np.histogram(days, _PARTS)
    quiet = every <= np.quantile(every, _QUIET_SHARE)
    every, larger = (
        (counts * quiet).reshape(4, -1).sum(axis=1) for counts in (every, np.histogram(days[large], edges)[0])
    )
    every, larger = every[every > 0], larger[every > 0]
    if not 0 < larger.sum() < every.sum():
        return False
    shares, usual = larger / every, larger.sum() / every.sum()
    scatter = (every * (shares - usual) ** 2).sum() / (usual * (1 - usual))
    fell = np.maximum.accumulate(shares) > _MOST_FALL * shares
    rose = shares > _MOST_RISE * np.minimum.accumulate(shares)
    return bool((fell | rose).any() and chi2.sf(scatter, 3) < _TEST_SIZE)
