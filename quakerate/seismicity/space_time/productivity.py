"""How productive each running sequence has proved, against what the model expected of it.

Sequences of one magnitude differ tenfold. The features catch part of that, and this the rest: a factor
on a sequence's aftershock kernels, with a Gamma prior that its own events update.

The model counts events from its floor up, and a fixed share of them reach the study's threshold. A swamped
network records only the larger ones, so its count understates the sequence. Their sizes show by how much.
"""

from dataclasses import dataclass

import numpy as np

from quakerate.core import Bools, Floats, Ints
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.space_time.history import rupture_km
from quakerate.seismicity.space_time.kernels import BACKGROUND
from quakerate.seismicity.space_time.model import SpaceTimeModel

# The Gamma prior's shape and rate.
PRIOR_SHAPE = 3.0
# A sequence's productivity drifts, so its past counts as no more than this many events.
MOST_EVIDENCE = 10.0
# The variance that its drift in the days ahead adds to the factor, relative to the mean's square.
DRIFT = 0.08
RUNNING_DAYS = 30.0
# The network's present state is read from this many of a sequence's latest events.
_LATEST = 30
# The model was fitted to recorded events, so it already allows for about this much undercount.
_USUAL_UNDERCOUNT = 1.5
# An event leads a sequence if it is this far above the floor.
_LEADS_FROM = 1.5
_LEAST_REACH_KM = 15.0


@dataclass(frozen=True, eq=False)
class Productivity:
    """The factor of sequence s is Gamma(shape[s], rate[s]). Events in none have a factor of 1."""

    # The history's index of each sequence's largest event.
    leaders: Ints
    shape: Floats
    rate: Floats
    # Indices into the history, and the sequence of each.
    members: Ints
    sequence: Ints


def sequence_productivity(model: SpaceTimeModel, day: float, share: float) -> Productivity:
    """From the events before `day`. `share` is the usual one of events that reach the threshold."""
    history = model.history
    recent = np.arange(history.count_before(day - RUNNING_DAYS), history.count_before(day))
    sizes = history.magnitudes[recent]
    kernels = model.kernels(events=recent)
    offspring = kernels.expected(0, day - history.days[recent])
    offspring[BACKGROUND] = 0

    sequence = np.full(recent.size, -1)
    leaders: list[int] = []
    seen, expected, undercount = [], [], []
    large = sizes >= model.min_magnitude - TOLERANCE
    for leader in np.argsort(-sizes, kind="stable")[: (sizes >= history.floor + _LEADS_FROM).sum()]:
        if sequence[leader] < 0:
            reach_km2 = (_LEAST_REACH_KM + 1.5 * rupture_km(sizes[leader])) ** 2
            reach_km2 += 9 * history.blur_km2[recent[leader]]
            own = np.flatnonzero((history.separation(recent[leader], recent)[1] < reach_km2) & (sequence < 0))
            sequence[own] = len(leaders)
            leaders.append(recent[leader])
            seen.append(own.size - 1)
            expected.append((offspring[:, own] * kernels.take(own).within(reach_km2)).sum())
            undercount.append(_undercount(large[own[own != leader][-_LATEST:]], share))
    weight = 1 / (1 + np.array(expected) / MOST_EVIDENCE)
    shape, rate = PRIOR_SHAPE + weight * seen, PRIOR_SHAPE + weight * expected
    mean = shape / rate * undercount
    # The prior is wide enough as it is; only what was learned can go stale.
    shape = 1 / (1 / shape + DRIFT * (1 - weight))
    return Productivity(
        np.array(leaders, np.int64), shape, shape / mean, recent[sequence >= 0], sequence[sequence >= 0]
    )


def _undercount(large: Bools, share: float) -> float:
    """The events that reached the threshold, over the most that their number would ordinarily explain."""
    usual = _USUAL_UNDERCOUNT * share * large.size
    return max(float(PRIOR_SHAPE + large.sum()) / (PRIOR_SHAPE + usual), 1.0)
