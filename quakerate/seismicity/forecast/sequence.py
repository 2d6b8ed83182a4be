"""Whether the data end during a sequence, when a forecast from the average of the past is far too low."""

from dataclasses import dataclass

import numpy as np

from quakerate.core import Floats
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.etas.model import omori_integral
from quakerate.seismicity.forecast.interface import Prediction

_POINTS_HIGHER = 0.1
_TIMES_HIGHER = 3
# The generic sequence of Reasenberg and Jones (1989): 10^(a + b ΔM) (t + c)^-p aftershocks a day.
_A, _B, _C, _P = -1.67, 0.91, 0.05, 1.08
_LEAST_AFTERSHOCKS = 0.25


@dataclass(frozen=True)
class Trigger:
    days: float
    magnitude: float


def far_higher(now: Prediction, steady: Prediction, row: int, *, triggered: bool) -> bool:
    """At the threshold, for the horizon in `row`. Where events are common, only their number can show it.

    After a trigger, a rough fit need not prove the rise.
    """
    usual = steady.chance[row, 0]
    chance = now.chance[row, 0] if triggered else now.chance_range[row, 0, 0]
    is_likelier = chance > min(usual + _POINTS_HIGHER, _TIMES_HIGHER * usual)
    return bool(is_likelier or now.counts[row][0].low > steady.counts[row][0].high)


def recent_trigger(days: Floats, magnitudes: Floats, threshold: float, window_days: float) -> Trigger | None:
    """The event whose typical aftershocks would outnumber an average week's events in the coming one.

    Real sequences stray tenfold from the typical, so this raises a warning and never gives a figure.
    """
    age = window_days - days
    productivity = 10 ** (_A + _B * (magnitudes - threshold))
    aftershocks = productivity * omori_integral(age, age + DAYS_PER_WEEK, _C, _P)
    usual = DAYS_PER_WEEK * days.size / window_days
    top = int(np.argmax(aftershocks))
    if aftershocks[top] < max(usual, _LEAST_AFTERSHOCKS):
        return None
    return Trigger(float(days[top]), float(magnitudes[top]))
