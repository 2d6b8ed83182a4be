"""The ETAS log-likelihood and its first two derivatives, in time and memory linear in the events."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, polygamma

from quakerate.core import Floats
from quakerate.seismicity.etas.model import SHAPE_LOW, DecayGrid, Parameters, Triggers, faded, omori_integral

# Keeps the running sums of one step within the processor's cache.
_MOST_LANES = 256

# A term comes with its derivatives in (log c, α, p), as rows: the value, the three first derivatives, then
# the second in the order of these pairs.
_PAIRS = np.triu_indices(3)
# Each row as (power of the magnitude, derivative of the kernel). The kernel's derivatives are numbered:
# none, c, p, cc, cp, pp.
_ROWS = np.array([(0, 0), (0, 1), (1, 0), (0, 2), (0, 3), (1, 1), (0, 4), (2, 0), (1, 2), (0, 5)]).T


class Triggering(NamedTuple):
    """The aftershock part of the intensity for k = 1, with derivatives in rows."""

    at_events: Floats  # one column per event in the window
    integral: Floats  # over the window


class Likelihood:
    """Of the events from `start` on, observed until `end`. Earlier events trigger but are not scored.

    The running sums obey S[i] = (S[i-1] + productivity[i-1]) decay[i]. To give NumPy whole arrays, the events
    are dealt into lanes of consecutive rows that advance together: twice as fast as SciPy's banded solver.
    """

    def __init__(self, history: Triggers, *, start: float, end: float) -> None:
        self.history, self.start, self.end = history, start, end
        self.first = history.count_before(start)
        self.grid = DecayGrid(end - history.days[0], np.exp(SHAPE_LOW[0]))
        self._lanes = min(_MOST_LANES, int(np.sqrt(2 * history.days.size)))
        self._steps = -(-history.days.size // self._lanes)
        gaps = self._dealt(np.diff(history.days, prepend=history.days[0]))
        self._decay = faded(gaps[:, None, :] * -self.grid.rates[:, None])
        self._lane_decay = self.grid.decay(gaps.sum(axis=0))

    def triggering(self, c: float, alpha: float, p: float) -> Triggering:
        excess = self.history.excess
        marks = np.exp(alpha * excess) * np.array([np.ones_like(excess), excess, excess * excess])
        weights = self._weight_derivatives(c, p)
        sums = np.empty((self._steps, _ROWS.shape[1], self._lanes))
        for step, state in enumerate(self._running_sums(marks, weights.shape[1])):
            sums[step] = (weights @ state)[_ROWS[0], _ROWS[1]]
        integrals = marks @ self._integral_derivatives(c, p).T
        return Triggering(self._gathered(sums), integrals[_ROWS[0], _ROWS[1]])

    def rescaled(self, model: Parameters) -> tuple[Floats, Floats]:
        """The intensity at each event in the window, and its integral from `start` to each and to `end`."""
        days, first = self.history.days, self.first
        marks = np.exp(model.alpha * self.history.excess)
        weights = model.k * self.grid.weights(model.c, model.p)
        gaps, dealt = self._dealt(np.diff(days, append=self.end)), self._dealt(marks)
        sums = np.empty((self._steps, 2, self._lanes))
        for step, (state,) in enumerate(self._running_sums(marks[None], weights.size)):
            sums[step] = weights @ state, weights @ ((state + dealt[step]) * self.grid.integral(gaps[step]).T)
        triggered, until_next = self._gathered(sums)

        times = np.append(days[first:], self.end)
        lags = self.start - days[:first], times[0] - days[:first]
        until_first = model.k * marks[:first] @ omori_integral(*lags, model.c, model.p)
        integral = model.mu * (times - self.start) + np.cumsum(np.append(until_first, until_next))
        return model.mu + triggered, integral

    def _dealt(self, values: Floats) -> Floats:
        """From one value per event on the last axis to (step, ..., lane)."""
        padded = np.zeros((*values.shape[:-1], self._lanes * self._steps))
        padded[..., : values.shape[-1]] = values
        return np.ascontiguousarray(np.moveaxis(padded.reshape(*values.shape[:-1], self._lanes, -1), -1, 0))

    def _gathered(self, values: Floats) -> Floats:
        """From (step, row, lane) to one column per event in the window."""
        return values.transpose(1, 2, 0).reshape(values.shape[1], -1)[:, self.first : self.history.days.size]

    def _running_sums(self, marks: Floats, n_rates: int) -> Iterator[Floats]:
        """Step by step, each mark's decayed sum over earlier rows, as (mark, rate, lane)."""
        decay, dealt = self._decay[:, :n_rates], self._dealt(marks)[:, :, None, :]
        own = np.zeros((len(marks), n_rates, self._lanes))
        for step in range(self._steps):
            own *= decay[step]
            own += dealt[step]
        # What each lane's own events leave behind is handed on to start the next.
        state = np.zeros_like(own)
        for lane in range(self._lanes - 1):
            state[..., lane + 1] = state[..., lane] * self._lane_decay[lane, :n_rates] + own[..., lane]
        for step in range(self._steps):
            state *= decay[step]
            yield state
            state += dealt[step]

    def _weight_derivatives(self, c: float, p: float) -> Floats:
        by_c, by_p = -c * self.grid.rates, self.grid.log_rates - digamma(p)
        factors = [np.ones_like(by_c), by_c, by_p, by_c**2 + by_c, by_c * by_p, by_p**2 - polygamma(1, p)]
        return np.ascontiguousarray((self.grid.weights(c, p) * factors)[:, : self.grid.count_needed(c)])

    def _integral_derivatives(self, c: float, p: float) -> Floats:
        """Of each event's kernel over the window."""
        lags = np.array([np.maximum(self.start - self.history.days, 0), self.end - self.history.days])
        shifted = lags + c
        logs = np.log(shifted)
        # The derivatives in p divide by 1 - p, so they are taken a hair's breadth away from p = 1.
        near = p if abs(1 - p) > 1e-6 else 1 + 1e-6
        value = omori_integral(lags[0], lags[1], c, p)
        value_near = value if near == p else omori_integral(lags[0], lags[1], c, near)
        kernel = np.exp(-near * logs)

        def across(term: Floats) -> Floats:
            return np.asarray(term[1] - term[0])

        logged = kernel * shifted * logs
        by_p = (value_near - across(logged)) / (1 - near)
        by_pp = (across(logged * logs) + 2 * by_p) / (1 - near)
        by_c = c * across(kernel)
        by_cc = by_c - p * c * c * across(kernel / shifted)
        return np.array([value, by_c, by_p, by_cc, -c * across(kernel * logs), by_pp])


def log_likelihood(terms: Triggering, mu: float, k: float, duration: float) -> tuple[float, Floats, Floats]:
    """The value, gradient and Hessian, in (μ, log k, log c, α, p)."""
    intensity = mu + k * terms.at_events[0]
    scores = np.vstack([1 / intensity, terms.at_events[:4] * (k / intensity)])
    # The triggering's derivatives, summed over the events and less their integrals.
    net = k * (terms.at_events @ scores[0] - terms.integral)
    curvature = np.zeros((5, 5))
    curvature[1, 1:] = curvature[1:, 1] = net[:4]
    curvature[2:, 2:][_PAIRS] = curvature[2:, 2:][_PAIRS[::-1]] = net[4:]
    value = np.log(intensity).sum() - mu * duration - k * terms.integral[0]
    return float(value), np.append(scores[0].sum() - duration, net[:4]), curvature - scores @ scores.T
