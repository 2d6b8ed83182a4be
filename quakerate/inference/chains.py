"""Diagnostics for Markov chains, as in Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from quakerate.core import Floats
from quakerate.errors import InputError

# The thresholds that the paper recommends.
MOST_R_HAT = 1.01
FEWEST_EFFECTIVE = 400


@dataclass(frozen=True)
class Diagnostics:
    effective_size: float  # bulk, from rank-normalized split chains
    r_hat: float  # the larger of the rank-normalized and the folded split R-hat
    converged: bool


def diagnose(chains: ArrayLike) -> Diagnostics:
    """`chains` has a row of draws for each chain. A single chain is judged by its two halves."""
    draws = np.atleast_2d(np.asarray(chains, dtype=float))
    if draws.ndim != 2 or draws.shape[1] < 10 or not np.isfinite(draws).all():
        raise InputError("chains must be rows of at least 10 finite draws.")
    half = draws.shape[1] // 2
    split = np.concatenate([draws[:, :half], draws[:, -half:]])
    if (split == split[:, :1]).all():  # no chain ever moved
        return Diagnostics(float(len(draws)), math.inf, converged=False)
    bulk = _normal_scores(split)
    r_hat = max(_r_hat(bulk), _r_hat(_normal_scores(np.abs(split - np.median(split)))))
    size = _effective_size(bulk)
    return Diagnostics(size, r_hat, converged=r_hat < MOST_R_HAT and size >= FEWEST_EFFECTIVE)


def _normal_scores(draws: Floats) -> Floats:
    ranks = stats.rankdata(draws).reshape(draws.shape)
    return special.ndtri((ranks - 3 / 8) / (draws.size + 1 / 4))


def _variances(chains: Floats) -> tuple[float, float]:
    """The mean variance within chains, and the estimate of the whole variance that adds that between them."""
    within = float(chains.var(axis=1, ddof=1).mean())
    return within, within * (1 - 1 / chains.shape[1]) + float(chains.mean(axis=1).var(ddof=1))


def _r_hat(chains: Floats) -> float:
    within, pooled = _variances(chains)
    return math.sqrt(pooled / within) if within else math.inf


def _effective_size(chains: Floats) -> float:
    length = chains.shape[1]
    spectra = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)
    covariance = np.fft.irfft((spectra.real**2 + spectra.imag**2).mean(axis=0))[:length] / length
    within, pooled = _variances(chains)
    correlation = 1 - (within - covariance) / pooled
    correlation[0] = 1

    # Geyer's rule: add pairs of lags while their sums are positive, each capped by the one before.
    pairs = correlation[: (length - 1) // 2 * 2].reshape(-1, 2).sum(axis=1)
    stop = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    steps_per_draw = 2 * np.minimum.accumulate(pairs[:stop]).sum() - 1 + max(correlation[2 * stop], 0)
    return chains.size / max(float(steps_per_draw), 1 / math.log10(chains.size))
