"""Any number of changes in the underlying rate, allowing for clustering.

A change needs two witnesses, which err in different ways. The background of an ETAS model is fooled by a
swarm or a rich sequence, which counts as one mainshock. Mainshocks are fooled by aftershocks that escape
their window and by the hole that it leaves, of which ETAS knows nothing.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from scipy import special, stats

from quakerate.core import Floats, Ints
from quakerate.seismicity.etas.model import Triggers
from quakerate.seismicity.rate.background import fit_triggering, from_before_the_record
from quakerate.seismicity.rate.recent import RECENT_DAYS

# Changes are placed to the month, and lie at least a year from each other and from the window's ends.
MONTHS = 12
# The standard errors by which a change must stand out: in the background, and in the mainshocks.
BACKGROUND_SCORE = 3.5
MAINSHOCK_SCORE = 2.5
# In the background, for a further step the same way as the last change.
FURTHER_SCORE = 2.5
# Magnitudes that are read 0.1 higher raise the count this much, so no smaller change is named.
LEAST_RATIO = 1.25
_RATES_TRIED = 256
_QUARTER = 3
# A few large differences are changes, and not noise.
_KEPT_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Background:
    """The likelihood of each of many background rates in each month, with the triggering held at its fit."""

    # Of the months, in days. They are counted back from the window's end.
    edges: Floats
    # Summed up to each edge, with a column for each rate, in rising order.
    log_likelihood: Floats
    # How many times more the background varies from quarter to quarter than the model allows; at least 1.
    dispersion: float

    @classmethod
    def of(cls, history: Triggers, *, window_days: float) -> Self:
        fit = fit_triggering(history, window_days=window_days)
        triggered = fit.rates + from_before_the_record(history, fit.model, window_days=window_days)
        yearly = fit.yearly_background
        month = RECENT_DAYS / MONTHS
        edges = np.append(0, window_days - month * np.arange(round(window_days / month))[::-1])
        rates = np.geomspace(yearly.min() / 3, yearly.max() * 3, _RATES_TRIED)
        by_month = np.split(triggered, np.searchsorted(history.days[-triggered.size :], edges[1:-1]))
        logs = [np.zeros(rates.size), *(np.log(each[:, None] + rates).sum(axis=0) for each in by_month)]
        summed = np.cumsum(logs, axis=0) - np.outer(edges, rates)
        return cls(edges, summed, _dispersion(np.diff(summed[::_QUARTER], axis=0)))

    @property
    def n_months(self) -> int:
        return self.edges.size - 1

    def score(self, first: int, change: int, last: int) -> float:
        """The rise at an edge in standard errors: the signed root of the likelihood-ratio statistic."""
        before, after = np.diff(self.log_likelihood[[first, change, last]], axis=0)
        size = np.sqrt(_deviance(before, after) / self.dispersion)
        return float(np.sign(after.argmax() - before.argmax()) * size)


@dataclass(frozen=True)
class SteadyPeriod:
    """Rates are per day."""

    start_days: float
    end_days: float
    n_events: int
    # Of all events, aftershocks included.
    rate: float
    # None without mainshocks.
    mainshock_rate: float | None = None
    # How the underlying rate changed at its start. A great sequence can send `rate` the other way.
    change: Literal["rose", "fell"] | None = None


def steady_periods(background: Background, days: Floats, mainshocks: Floats | None) -> list[SteadyPeriod]:
    """Oldest first. Times are sorted, and lie in the window."""
    edges = background.edges
    bounds = _find_bounds(
        background, _running(_first_of_spells(days, edges[-1]) if mainshocks is None else mainshocks, edges)
    )
    lengths, counts = np.diff(edges[bounds]), np.diff(_running(days, edges[bounds]))
    periods = []
    for at, (length, count) in enumerate(zip(lengths.tolist(), counts.tolist(), strict=True)):
        period = SteadyPeriod(float(edges[bounds[at]]), float(edges[bounds[at + 1]]), count, count / length)
        if mainshocks is not None:
            period = replace(
                period, mainshock_rate=float(np.diff(_running(mainshocks, edges[bounds]))[at] / length)
            )
        if at:
            period = replace(
                period, change="rose" if background.score(*bounds[at - 1 : at + 2]) > 0 else "fell"
            )
        periods.append(period)
    return periods


def _first_of_spells(days: Floats, window_days: float) -> Floats:
    """Stands in for mainshocks: the first event of each half of a mean gap, so that a burst counts little."""
    return days[np.unique(np.floor(2 * days.size * days / window_days), return_index=True)[1]]


def _running(days: Floats, edges: Floats) -> Ints:
    """The events before each edge. The last edge has them all."""
    return np.append(np.searchsorted(days, edges[:-1]), days.size)


def _find_bounds(background: Background, mainshocks: Ints) -> list[int]:
    """The edges that bound the periods, with the window's own two. `mainshocks` is their running count."""

    def support(edges: list[int], needed: float) -> float:
        """At least 1 where both witnesses see the middle edge as a change, and the same way."""
        score = background.score(*edges)
        counts, lengths = np.diff(mainshocks[edges]), np.diff(background.edges[edges])
        lower, higher = (counts / lengths)[:: 1 if score > 0 else -1]
        if higher < LEAST_RATIO * lower:
            return 0.0
        deviance = 2 * special.kl_div(counts, counts.sum() * lengths / lengths.sum()).sum()
        return float(min(abs(score) / needed, np.sqrt(deviance) / MAINSHOCK_SCORE))

    bounds = _best_partition(background)
    while supports := [support(bounds[at : at + 3], BACKGROUND_SCORE) for at in range(len(bounds) - 2)]:
        if min(supports) >= 1:
            break
        del bounds[1 + int(np.argmin(supports))]

    # A rate that has fallen often goes on falling, and today's rate must not be averaged with the way down.
    while len(bounds) > 2 and (months := range(bounds[-2] + MONTHS, bounds[-1] - MONTHS + 1)):
        way = np.sign(background.score(*bounds[-3:]))
        scores = way * np.array([background.score(bounds[-2], month, bounds[-1]) for month in months])
        step = [bounds[-2], months[int(scores.argmax())], bounds[-1]]
        if scores.max() <= 0 or support(step, FURTHER_SCORE) < 1:
            break
        bounds[-2:] = step
    return bounds


def _best_partition(background: Background) -> list[int]:
    """Maximizes the likelihood less a price for each change, exactly, by dynamic programming."""
    summed, price = background.log_likelihood, background.dispersion * BACKGROUND_SCORE**2 / 2
    best, previous = np.full(len(summed), -np.inf), np.zeros(len(summed), dtype=np.int64)
    best[0] = 0
    # For each rate, the best start so far for a last period at that rate, and what it is worth.
    start, worth = np.zeros(summed.shape[1], dtype=np.int64), np.full(summed.shape[1], -np.inf)
    for end in range(MONTHS, len(summed)):
        offer = best[end - MONTHS] - price - summed[end - MONTHS]
        start, worth = np.where(offer > worth, end - MONTHS, start), np.maximum(offer, worth)
        rate = np.argmax(worth + summed[end])
        best[end], previous[end] = worth[rate] + summed[end, rate], start[rate]
    bounds = [background.n_months]
    while bounds[0]:
        bounds.insert(0, int(previous[bounds[0]]))
    return bounds


def _deviance(before: Floats, after: Floats) -> float:
    return float(max(2 * (before.max() + after.max() - (before + after).max()), 0))


def _dispersion(quarters: Floats) -> float:
    """A trimmed mean of the deviances between neighbours, over that of χ² with one degree of freedom."""
    deviances = np.sort([_deviance(*pair) for pair in pairwise(quarters)])
    kept = int(_KEPT_SHARE * deviances.size)
    expected = stats.chi2.cdf(stats.chi2.ppf(kept / deviances.size, 1), 3) * deviances.size
    return max(float(deviances[:kept].sum() / expected), 1.0)
