"""One Gutenberg-Richter law from periods that are complete from different magnitudes (Weichert 1980)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from quakerate.core import Floats, Ints
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import require
from quakerate.seismicity.magnitudes.b_value import (
    MIN_EVENTS,
    TOLERANCE,
    BValue,
    excess_over,
    find_bin_width,
    round_up,
)
from quakerate.seismicity.magnitudes.steps import Steps

_LOG_BETA_RANGE = (-7, 15)


@dataclass(frozen=True)
class PooledLaw:
    b: BValue
    # Of events at or above the law's lowest magnitude.
    rate: float


def weichert(days: Floats, magnitudes: Floats, steps: Steps, *, min_magnitude: float) -> PooledLaw:
    """Maximum likelihood for a steady rate and b, with no largest magnitude."""
    steps = steps.not_below(min_magnitude)
    kept = magnitudes[magnitudes >= steps.at(days) - TOLERANCE]
    require(kept.size, MIN_EVENTS, "events in the periods that are complete for them")
    width, lengths = find_bin_width(kept), np.diff(steps.edges)
    lifts = round_up(steps.levels, width) - round_up(min_magnitude, width)
    mean = float(excess_over(kept, min_magnitude, width).mean())
    if mean <= lifts.min() + TOLERANCE or np.ptp(kept) <= TOLERANCE:
        raise NotEnoughData("magnitudes that differ from each other")

    def moments(beta: float) -> tuple[float, float]:
        """Of a counted event's excess: its period's lift, plus an exponential or geometric part."""
        shares = special.softmax(np.log(lengths) - beta * lifts)
        part = 1 / (beta * special.exprel(beta * width))
        lift = float(shares @ lifts)
        return lift + part, float(shares @ (lifts - lift) ** 2) + part * (part + width)

    beta = math.exp(optimize.brentq(lambda log: moments(math.exp(log))[0] - mean, *_LOG_BETA_RANGE))
    error = 1 / math.sqrt(kept.size * moments(beta)[1])
    b = BValue(beta / math.log(10), error / math.log(10), width, kept.size)
    return PooledLaw(b, float(kept.size / (lengths @ np.exp(-beta * lifts))))


def count_where_complete(days: Floats, magnitudes: Floats, steps: Steps, at: Floats) -> tuple[Ints, Floats]:
    """For each magnitude in `at`: the events that reach it in the periods complete for it, and their days."""
    complete = steps.levels[:, None] <= at + TOLERANCE
    period_of = steps.period_of(days)
    sizes = (np.sort(magnitudes[period_of == period]) for period in range(steps.levels.size))
    counts = np.array([each.size - np.searchsorted(each, at - TOLERANCE) for each in sizes])
    return (counts * complete).sum(axis=0), np.diff(steps.edges) @ complete
