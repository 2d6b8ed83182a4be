"""The magnitude of completeness as a step function of time.

Only the mix of magnitudes is evidence. Better instruments add small events alone, while a real rise adds
events of every size, so no change of rate can pass for a change of completeness.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from quakerate.core import DAYS_PER_YEAR, Bools, Floats, Ints
from quakerate.seismicity.magnitudes.b_value import MIN_EVENTS, TOLERANCE
from quakerate.seismicity.magnitudes.detection import MOST_BINS, Candidates, candidates, first_complete_bin

# In units of log-likelihood.
STEP_COST = 5.0
# Further, for a step from a complete period to a roll-off: networks seldom get worse.
_DECLINE_COST = 4.0
# One roll-off makes the next less of a surprise.
_KNOWN_ROLL_OFF_REFUND = 3.0
_RISE_IN_ERRORS = 2.5
# Time is cut into cells of a year, within these limits on their number.
_CELLS = (24, 500)
# Beyond this many events in a cell, quirks of the magnitude scale outweigh chance.
EVENTS_PER_CELL = 200
# A busy day tells of one sequence and its hurried magnitudes, more than of the network.
EVENTS_PER_DAY = 10
# A few large earthquakes, as open a sequence or end a study, do not show that a network got worse.
_FEWEST_IN_DECLINE = 4
# Small events are often listed late, so this much of the window's end, or one cell, is no evidence.
_UNSETTLED_DAYS = 180
# A step is dated so that the more complete side holds none of the other's time with this probability.
_SURE_OF_DATE = 0.95

# An event of magnitude M hides those below M - 4.5 - 0.75 log10(days) in California (Helmstetter, Kagan and
# Jackson 2006). Half a unit more allows for slower networks.
_HIDDEN_BELOW = 4.0
_RECOVERY = 0.75
_LONGEST_HIDING_DAYS = 30
_LONGEST_HIDING_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Steps:
    """Period `i` runs from `edges[i]` to `edges[i + 1]`, in days, and is complete from `levels[i]`."""

    edges: Floats
    levels: Floats

    def at(self, days: Floats) -> Floats:
        return self.levels[self.period_of(days)]

    def period_of(self, days: Floats) -> Ints:
        return np.searchsorted(self.edges[1:-1], days, side="right")

    def not_below(self, magnitude: float) -> "Steps":
        return _tidy(self.edges, np.maximum(self.levels, magnitude), shortest=0)


@dataclass(frozen=True, eq=False)
class Record:
    """Events in order of time. `width` is that of the bins of magnitude."""

    days: Floats
    magnitudes: Floats
    window_days: float
    width: float

    @property
    def n_cells(self) -> int:
        return int(np.clip(self.window_days / DAYS_PER_YEAR, *_CELLS))

    @property
    def cell_days(self) -> float:
        return self.window_days / self.n_cells


def find_steps(record: Record, floor: float) -> Steps:
    """The likeliest periods, from the events at or above `floor`. No level is below it."""
    seen = _Evidence(record, floor)
    if seen.weights.sum() < MIN_EVENTS - TOLERANCE:
        return Steps(np.array([0, record.window_days]), np.array([floor]))
    # Where the count jumps, a step needs no search, and so pays for none.
    rises = list(_rises(np.sqrt(np.bincount(seen.cell_of, minlength=record.n_cells))))
    costs = np.where(np.isin(np.arange(seen.cells.size), np.searchsorted(seen.cells, rises)), 0, STEP_COST)
    path = _best_path(seen.counts @ seen.options.log_shares.T, seen.options, costs)
    firsts = np.flatnonzero(np.diff(path, prepend=-1))
    declines = np.diff(seen.options.first_complete_bin[path[firsts]], prepend=MOST_BINS) > 0
    few = np.add.reduceat(seen.counts.sum(axis=1), firsts) < _FEWEST_IN_DECLINE
    firsts = firsts[~(declines & few)]
    states = path[firsts]
    bounds = np.append(np.searchsorted(seen.cell_of, seen.cells[firsts]), seen.days.size)
    edges = [0.0]
    for index, (before, after) in enumerate(pairwise(states)):
        low = min(max(bounds[index], int(np.searchsorted(seen.days, edges[-1]))), bounds[index + 1] - 1)
        edges.append(max(seen.date_step(slice(low, bounds[index + 2]), before, after), edges[-1]))
    guesses = seen.options.first_complete_bin[states].astype(np.float64)
    edges.append(record.window_days)
    # The cell that holds a step is a blend, which gets a candidate of its own. It belongs to the poor side.
    blend = (np.diff(edges) < record.cell_days) & (_poorer_neighbour(guesses) > 0)
    blend[[0, -1]] = False
    found = _tidy(np.array(edges), np.where(blend, _poorer_neighbour(guesses), guesses), shortest=0)
    levels = [
        _settle(record, floor, int(guess), *span) if guess else floor
        for guess, span in zip(found.levels, pairwise(found.edges), strict=True)
    ]
    return _tidy(found.edges, np.array(levels), shortest=0)


def overlay(lower: Steps, upper: Steps, *, floor: float, shortest: float) -> Steps:
    """`lower`, raised wherever `upper` finds a shortfall above its own `floor`."""
    edges = np.union1d(lower.edges, upper.edges)
    raised = upper.at(edges[:-1])
    levels = np.maximum(lower.at(edges[:-1]), np.where(raised > floor + TOLERANCE, raised, -math.inf))
    return _tidy(edges, levels, shortest)


class _Evidence:
    """The events that speak of the network, in bins from `floor`, counted by cell."""

    def __init__(self, record: Record, floor: float, start: float = 0, end: float = math.inf) -> None:
        end = min(end, record.window_days - min(_UNSETTLED_DAYS, record.cell_days))
        large = record.magnitudes >= floor - TOLERANCE
        days, above = record.days[large], record.magnitudes[large] - floor
        kept = ~_just_after_large(days, above, record.window_days) & (days >= start) & (days < end)
        self.days = days[kept]
        self.bins = np.minimum((above[kept] + 2 * TOLERANCE) / record.width, MOST_BINS - 1).astype(np.int64)
        if self.bins.size > 1:  # one outsize event would pass for a period in which the rest were missed
            self.bins = np.minimum(self.bins, np.partition(self.bins, -2)[-2])
        # In tens, so that one grid serves several floors.
        n_bins = 10 * (int(self.bins.max(initial=0)) // 10 + 1)
        self.options: Candidates = candidates(n_bins, record.width)

        share_of_window = self.days / record.window_days
        self.cell_of = np.minimum(share_of_window * record.n_cells, record.n_cells - 1).astype(np.int64)
        self.cells, row = np.unique(self.cell_of, return_inverse=True)
        by_day = _capped(np.ones(self.days.size), self.days.astype(np.int64), EVENTS_PER_DAY)
        self.weights = _capped(by_day, row, EVENTS_PER_CELL)
        counts = np.bincount(row * n_bins + self.bins, self.weights, self.cells.size * n_bins)
        self.counts = counts.reshape(-1, n_bins)

    def date_step(self, events: slice, before: int, after: int) -> float:
        """From the posterior of the first event that follows the step."""
        days, shares = self.days[events], self.options.log_shares
        lead = np.cumsum(self.weights[events] * (shares[before] - shares[after])[self.bins[events]])[:-1]
        improves = self.options.first_complete_bin[after] < self.options.first_complete_bin[before]
        quantile = _SURE_OF_DATE if improves else 1 - _SURE_OF_DATE
        last_before = int(np.searchsorted(np.cumsum(special.softmax(lead)), quantile))
        return float(days[last_before + improves])


def _capped(weights: Floats, group_of: Ints, most: float) -> Floats:
    """Scaled down, so that no group weighs more than `most`."""
    return np.asarray(weights * np.minimum(most / np.bincount(group_of, weights)[group_of], 1))


def _settle(record: Record, floor: float, guess: int, start: float, end: float) -> float:
    """The level of a period that rolls off. Real curves are not quite normal, so the rest is tested again."""
    counts = _Evidence(record, floor, start, end).counts.sum(axis=0)
    level = round(floor + record.width * first_complete_bin(counts, record.width, near=guess), 6)
    rest = _Evidence(record, level, start, end)
    totals = rest.options.log_shares @ rest.counts.sum(axis=0) - rest.options.cost
    # Just above a known roll-off, a hump is its shoulder and no pile-up.
    guess = rest.options.first_complete_bin[np.where(rest.options.piles_up, -math.inf, totals).argmax()]
    return _settle(record, level, guess, start, end) if guess and level > floor + TOLERANCE else level


def _just_after_large(days: Floats, above_floor: Floats, window_days: float) -> Bools:
    """Every network misses events then. This looks at earlier events only, so the rest keep their law."""
    longest = min(_LONGEST_HIDING_DAYS, _LONGEST_HIDING_SHARE * window_days)
    hiding = 10 ** np.minimum((above_floor - _HIDDEN_BELOW) / _RECOVERY, math.log10(longest))
    return np.asarray(days < np.append(-math.inf, np.maximum.accumulate(days + hiding))[:-1])


def _rises(roots: Floats, offset: int = 0) -> Iterator[int]:
    """The cells at which counts jump, by binary segmentation. Square roots tame a rich sequence."""
    if roots.size < 2:
        return
    before = np.arange(1, roots.size)
    lead = -np.cumsum(roots - roots.mean())[:-1] / np.sqrt(before * (1 - before / roots.size))
    if lead.max() > _RISE_IN_ERRORS * roots.std() + TOLERANCE:
        cell = int(before[lead.argmax()])
        yield offset + cell
        yield from _rises(roots[:cell], offset)
        yield from _rises(roots[cell:], offset + cell)


def _best_path(scores: Floats, options: Candidates, step_costs: Floats) -> Ints:
    """Each cell's candidate, by Viterbi's algorithm. A period pays its candidate's cost once."""
    rolls_off = (options.first_complete_bin > 0).astype(np.int64)
    # By whether the next period rolls off.
    leaving = np.array([[0, 0], [_DECLINE_COST, -_KNOWN_ROLL_OFF_REFUND]])[:, rolls_off]
    total = scores[0] - options.cost
    leaders, stepped = np.zeros((len(scores), 2), dtype=np.int64), np.zeros(scores.shape, dtype=np.bool_)
    for cell in range(1, len(scores)):
        offers = total - leaving
        leaders[cell] = offers.argmax(axis=1)
        fresh = offers.max(axis=1)[rolls_off] - step_costs[cell] - options.cost
        stepped[cell] = fresh > total
        total = np.maximum(total, fresh) + scores[cell]
    path = np.full(len(scores), total.argmax())
    for cell in range(len(scores) - 1, 0, -1):
        state = path[cell]
        path[cell - 1] = leaders[cell, rolls_off[state]] if stepped[cell, state] else state
    return path


def _poorer_neighbour(levels: Floats) -> Floats:
    return np.maximum(np.append(levels[0], levels[:-1]), np.append(levels[1:], levels[-1]))


def _tidy(edges: Floats, levels: Floats, shortest: float) -> Steps:
    """Joins equal neighbours. A sliver, where two datings of one step differ, joins its poorer neighbour."""
    lasting = np.diff(edges) > 0
    edges, levels = np.append(edges[:-1][lasting], edges[-1]), levels[lasting]
    new = np.diff(levels, prepend=math.nan) != 0
    edges, levels = np.append(edges[:-1][new], edges[-1]), levels[new]
    poorer = _poorer_neighbour(levels)
    sliver = (np.diff(edges) < shortest) & (poorer > levels)
    sliver[-1] = False
    return _tidy(edges, np.where(sliver, poorer, levels), shortest) if sliver.any() else Steps(edges, levels)
