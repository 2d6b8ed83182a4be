"""How much sequences greater than any on record may add to the rate: a standard error, as a share of it.

A record that lacks a great sequence is both low and calm, so its own scatter cannot tell. The constants were
chosen by simulation: see benchmarks/coverage.py.
"""

import numpy as np
from scipy.special import exprel

from quakerate.core import Floats
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.rate.background import fit_triggering

# The magnitudes above the largest on record that are allowed for.
MAGNITUDES_BEYOND = 1.5
# An aftershock brings aftershocks of its own.
CASCADE = 3.3
# The slope of the magnitudes starts from b = 1, with the weight of this many events.
_PRIOR_EVENTS = 10
# A burst is a run of events whose gaps are under this share of the mean gap.
_BURST_GAP = 0.03
_BURSTS = 6
# The allowance where the largest bursts hold, beside their first event, this multiple of N^(2/3).
_GREAT_BURST, _GREAT_ALLOWANCE = 0.088, 0.3


def from_magnitudes(events: Triggers, *, window_days: float) -> float:
    """The aftershocks that larger earthquakes would bring, by Gutenberg and Richter's law and ETAS."""
    fit, excess = fit_triggering(events, window_days=window_days), events.excess
    triggered_share = max(1 - fit.model.mu * window_days / excess.size, 0)
    beta = (excess.size + _PRIOR_EVENTS) / (excess.sum() + _PRIOR_EVENTS / np.log(10))
    slope = fit.model.alpha - beta
    beyond = beta * np.exp(slope * excess.max()) * MAGNITUDES_BEYOND * exprel(slope * MAGNITUDES_BEYOND)
    return float(CASCADE * triggered_share * beyond / np.exp(fit.model.alpha * excess).mean())


def from_bursts(times: Floats, *, window_days: float) -> float:
    """Without magnitudes, only the bursts show whether a few great sequences can carry the rate.

    Where they can, the largest bursts grow almost in step with N. Under mild clustering they lag behind it.
    """
    apart = np.diff(times) > _BURST_GAP * window_days / times.size
    sizes = np.sort(np.diff(np.flatnonzero(np.concatenate([[True], apart, [True]]))))
    typical = np.expm1(np.log(sizes[-_BURSTS:]).sum() / _BURSTS)
    return float(_GREAT_ALLOWANCE * (typical / times.size ** (2 / 3) / _GREAT_BURST) ** 4)
