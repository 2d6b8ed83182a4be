"""Chances under ETAS without simulation, from the generating function of an aftershock cascade.

Give each event a factor f(magnitude). For an event with τ days left in the horizon, let 1 + D(τ) be the
expected product of the factors over it and all of its descendants. Offspring are Poisson, so

    1 + D(τ) = E[f(m) exp(k exp(α m) Σ w Y(τ))],   Y(τ) = ∫ exp(-rate (τ - u)) D(u) du from 0 to τ,

and the expected product over all events in a horizon is exp(Σ amplitude Y). With f = 0 from some magnitude
up, that is the chance of no such event. With f = z it is the generating function of the count.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.fft import next_fast_len
from scipy.special import exprel

from quakerate.core import Floats
from quakerate.seismicity.etas.model import DecayGrid, Ensemble
from quakerate.seismicity.magnitudes.law import MagnitudeLaw

# Real or complex.
Numbers = NDArray[Any]

_STEP_RATIO = 1.8
_MOST_NEWTON_STEPS = 40
_NUMBERS_AT_ONCE = 100_000
# Counts beyond the last that is computed wrap round onto the first, shrunk by this factor.
_WRAP = 1e-5
# How far beyond the largest expected first generation the distributions are worked out.
_ROOM, _MOST_ROOM = 4, 50_000


class Onset(NamedTuple):
    """What cascades start from: the inherited intensities, and the models and values of b that carry on."""

    amplitudes: Floats
    models: Ensemble
    b: Floats
    law: MagnitudeLaw
    grid: DecayGrid


def chances_of_any(onset: Onset, magnitudes: Floats, horizons: Floats) -> Floats:
    """The chance of an event at or above each magnitude within each horizon: (horizon, model, magnitude).

    The first such event settles the matter, so the cap on magnitudes plays no part, and cannot lower it.
    """
    amplitudes, models, b, law, grid = onset
    rarity = law.rarity(magnitudes, b[:, None])
    excess, shares = law.quadrature(rarity, b[:, None], n_nodes=12)
    productivity = np.exp(models.alpha[:, None, None] * excess)
    sums = _solve(models, grid, productivity, shares * -np.expm1(-rarity)[..., None], horizons)
    return np.clip(-np.expm1([(each @ amplitudes[:, :, None])[..., 0] for each in sums]), 0, 1)


def count_probabilities(onset: Onset, horizon: float, least_size: int) -> Iterator[Floats]:
    """Of 0, 1, ... events under one model, for each row of amplitudes. A row lacks the chance of yet more."""
    amplitudes, model, _, law, grid = onset
    first_generation = amplitudes @ grid.integral(horizon)
    size = next_fast_len(max(int(min(_ROOM * first_generation.max(), _MOST_ROOM)), least_size), real=True)
    radius = _WRAP ** (1 / size)
    z, undamp = radius * np.exp(-2j * np.pi * np.arange(size // 2 + 1) / size), radius ** -np.arange(size)
    excess, shares = law.up_to_cap(n_nodes=32)
    ((sums,),) = _solve(model, grid, np.exp(model.alpha * excess), np.outer(z, shares)[None], [horizon])
    for rows in np.array_split(np.arange(len(amplitudes)), 1 + len(amplitudes) * size // _NUMBERS_AT_ONCE):
        probabilities = np.maximum(np.fft.irfft(np.exp(amplitudes[rows] @ sums.T), size) * undamp, 0)
        # No event means no new aftershocks, so that chance is known exactly.
        probabilities[:, 0] = np.exp(-first_generation[rows])
        yield from probabilities


def _solve(
    models: Ensemble, grid: DecayGrid, productivity: Floats, masses: Numbers, horizons: ArrayLike
) -> list[Numbers]:
    """Y at each rising horizon, as (model, case, rate). `masses` is share times f, as (model, case, node)."""
    ends = np.asarray(horizons, dtype=np.float64)
    weights = models.k[:, None] * grid.weights(models.c, models.p)
    # D changes on the scale of c at first, then ever more slowly.
    shortest = min(float(np.median(models.c)) / 2, ends[0] / 20)
    n_steps = int(np.log(ends[-1] / shortest) / np.log(_STEP_RATIO)) + 1
    times = np.union1d(np.geomspace(shortest, ends[-1], n_steps, endpoint=False), ends)

    deficit = masses.sum(axis=-1) - 1
    sums = np.zeros((*deficit.shape, grid.rates.size), dtype=masses.dtype)
    found = []
    for time, step in zip(times, np.diff(times, prepend=0), strict=True):
        # D is taken as linear over the step, and the exponentials are integrated exactly.
        x = grid.rates * step
        late = step * np.where(x < 1e-4, 0.5 - x / 6, (1 - exprel(-x)) / x)
        sums *= grid.decay(step)
        sums += deficit[..., None] * (grid.integral(step) - late)
        known, own = (sums @ weights[:, :, None])[..., 0], (weights @ late)[:, None]
        deficit = _fixed_point(known, own, productivity, masses)
        sums += deficit[..., None] * late
        if time in ends:
            found.append(sums.copy())
    return found


def _fixed_point(known: Numbers, own: Floats, productivity: Floats, masses: Numbers) -> Numbers:
    """Solves 1 + D = Σ mass exp(productivity (known + own D)).

    An explosive cascade has a second, false root. From D = -1, Newton's method rises to the true one.
    """
    deficit = np.full_like(known, -1)
    for _ in range(_MOST_NEWTON_STEPS):
        terms = masses * np.exp(productivity * (known + own * deficit)[..., None])
        slope = own * np.einsum("...i,...i", terms, productivity)
        change = (np.einsum("...i->...", terms) - 1 - deficit) / (1 - slope)
        deficit += change
        if np.abs(change).max() < 1e-6:
            break
    return deficit
