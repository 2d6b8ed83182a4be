"""Week by week, the events that the model expected in the region, and how far it has lately been off.

The model's background is an average over the whole history. Where the rate or the network has changed since,
the level corrects it: a factor on the part of the rate that does not come from the last few weeks' events.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from quakerate.core import Bools, Floats, Ints
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.space_time.history import Singles
from quakerate.seismicity.space_time.kernels import Kernels
from quakerate.seismicity.space_time.model import SpaceTimeModel

RECENT_WEEKS = 4
HALF_LIFE_WEEKS = 39
# The shape of the level's Gamma prior, and of each square degree's scatter from one week to the next.
LEVEL_SHAPE = 3.0
PATCH_SHAPE = 2.0
# A week's variance over its roots' mean; and the multiple of that mean from which a burst is great.
_DISPERSION, _GREAT_BURST = 1.5, 5.0
_NODE_RATIO = 2.5
# The share at the threshold is the fit's, until the recent one's squared z-score passes this.
_SHARE_SURPRISE = 2.0


@dataclass(frozen=True, eq=False)
class Ledger:
    """Row w is the week from day 7 (w + first_week). Counts are of direct children, from the floor up."""

    first_week: int
    # Expected from events before the last RECENT_WEEKS, with the uniform rate.
    old: Floats
    # Expected of each event in each of the RECENT_WEEKS after its own, and the row of its own.
    recent: Floats
    row: Ints
    # The level's Gamma law at the week's start, from earlier weeks alone.
    level: Floats
    shape: Floats
    # Of the region's scatter about the level, in which its patches partly cancel.
    weekly_shape: float
    # Of events from the floor up, the share that has lately reached the threshold. It moves with the network.
    share: Floats

    @classmethod
    def of(
        cls, model: SpaceTimeModel, kernels: Kernels, inside: Singles, in_region: Bools, end: float
    ) -> Self:
        """`inside` is the share of each kernel in the region. The rows reach past day `end`."""
        history, week = model.history, np.float32(DAYS_PER_WEEK)
        first_week = int(history.origin // DAYS_PER_WEEK)
        row = (history.days // DAYS_PER_WEEK).astype(np.int64) - first_week
        n_weeks = max(int(end // DAYS_PER_WEEK) - first_week, row.max(initial=0)) + 1
        left = (DAYS_PER_WEEK - history.days % DAYS_PER_WEEK).astype(np.float32)

        def by_week(values: Floats | Bools, lag: int = 0) -> Floats:
            return np.bincount(row + lag, values, n_weeks)[:n_weeks].astype(np.float64)

        edges = [np.zeros_like(left), *(left + week * lag for lag in range(RECENT_WEEKS + 1))]
        near = np.array([(kernels.expected(*span) * inside).sum(axis=0) for span in pairwise(edges)])
        new = sum(by_week(values, lag) for lag, values in enumerate(near))

        # A week's count times its lag changes slowly, so a few lags give all the others.
        lags = np.arange(1, n_weeks + 1)
        nodes = (RECENT_WEEKS + 1) * _NODE_RATIO ** np.arange(np.log(n_weeks) // np.log(_NODE_RATIO) + 1)
        old = np.full(n_weeks, DAYS_PER_WEEK * model.parameters.uniform_per_day)
        for node, peak in zip(nodes, np.eye(nodes.size), strict=True):
            counts = week * (kernels.per_day(left + week * np.float32(node - 0.5)) * inside).sum(axis=0)
            spread = np.interp(np.log(lags), np.log(nodes), peak) * node / lags * (lags > RECENT_WEEKS)
            old += np.maximum(_from_earlier(by_week(counts), spread), 0)

        fitted = np.flatnonzero(in_region[: history.count_before(model.end)])
        crowds = np.bincount(patches(history.longitude[fitted], history.latitude[fitted]))
        weekly_shape = PATCH_SHAPE * max(fitted.size**2 / (float(crowds @ crowds) + 1), 1)

        # Weeks are weighted by their precision as known on their eve, since weights that follow a week's own
        # events would bias the level. Only a great burst is set aside, so that it cannot set the level.
        known = old + sum(by_week(values, lag) for lag, values in enumerate(near) if lag)
        calm = np.minimum(_GREAT_BURST * (known + 2) / (new + 1e-9), 1) ** 2
        weight = calm * old / (_DISPERSION * known + old**2 / weekly_shape)
        weight[0] = 0
        fading = 0.5 ** (lags / HALF_LIFE_WEEKS)
        seen = LEVEL_SHAPE + np.maximum(_from_earlier(weight * (by_week(in_region) - new), fading), 0)
        level = seen / (LEVEL_SHAPE + _from_earlier(weight * old, fading))
        large = in_region & (history.magnitudes >= model.min_magnitude - TOLERANCE)
        # Networks miss small events in a burst, so no week counts for more than an ordinary one.
        ordinary = calm * old / known
        some, every = (_from_earlier(ordinary * by_week(each), fading) for each in (large, in_region))
        usual = model.share * np.maximum(every, 0)
        surprise = (some - usual) ** 2 / (usual + 1)
        shift = (some - usual) / (usual + 1) * np.maximum(1 - _SHARE_SURPRISE / (surprise + 1e-9), 0)
        share = np.minimum(model.share * (1 + shift), 1)
        return cls(first_week, old, near[1:], row, level, seen, weekly_shape, share)

    def rows(self, days: Floats | float) -> Ints:
        weeks = (np.asarray(days) // DAYS_PER_WEEK).astype(np.int64)
        return np.asarray(np.clip(weeks - self.first_week, 0, self.old.size - 1))


def patches(longitude: Floats, latitude: Floats) -> Ints:
    """A number for each square degree."""
    return np.asarray((np.floor(longitude % 360) * 181 + np.floor(latitude + 90)).astype(np.int64))


def _from_earlier(values: Floats, by_lag: Floats) -> Floats:
    """For each week, the sum of earlier weeks' values, weighted by lags of 1, 2, ..."""
    size = 1 << (2 * values.size).bit_length()
    return np.fft.irfft(np.fft.rfft(values, size) * np.fft.rfft(np.append(0, by_lag), size))[: values.size]
