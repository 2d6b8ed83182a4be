"""Two Metropolis-Hastings samplers of the rate's posterior. The exact posterior is there to check them by."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import JEFFREYS, Floats, Gamma, Interval
from quakerate.inference.chains import Diagnostics, diagnose
from quakerate.inference.checks import check_level, check_whole
from quakerate.inference.estimators import estimate_rate, posterior

# The most efficient step for a normal target, in its standard deviations (Gelman, Roberts and Gilks, 1996).
STEP_IN_DEVIATIONS = 2.4


@dataclass(frozen=True)
class Sampling:
    interval: Interval
    mean: float
    acceptance: float
    n_chains: int
    n_steps: int  # of each chain
    n_kept: int  # in all
    diagnostics: Diagnostics
    rates: Floats  # the draws kept, a row for each chain


@dataclass(frozen=True)
class ProposalFit:
    """Why the independence sampler accepts as often as it does."""

    width_ratio: float  # the proposal's standard deviation over the posterior's
    misses: bool  # the prior has moved the posterior far into the proposal's tail
    # For a posterior so narrow that the proposal is flat across it. None otherwise.
    predicted_acceptance: float | None


def independence_sampler(
    gaps: ArrayLike,
    *,
    rng: np.random.Generator,
    prior: Gamma = JEFFREYS,
    level: float = 0.95,
    n_steps: int = 100_000,
) -> Sampling:
    """Each proposal is exponential with the MLE as its mean. The first half of the chain is discarded."""
    check_whole(n_steps=n_steps, at_least=20)
    target = posterior(gaps, prior=prior)
    mle = estimate_rate(gaps).mle
    states = mle * np.append(1.0, rng.standard_exponential(n_steps))
    # The Hastings ratio is a ratio of weights, each the posterior over the proposal density.
    log_weights = (target.shape - 1) * np.log(states) - (target.rate - 1 / mle) * states
    # A move is accepted when log u < new - current, and -log u is exponential.
    bids = log_weights[1:] + rng.standard_exponential(n_steps)

    current, accepted = float(log_weights[0]), [0]
    for step, bid in enumerate(bids.tolist(), start=1):
        if bid > current:
            current = log_weights.item(step)
            accepted.append(step)
    chain = np.repeat(states[accepted], np.diff(accepted, append=n_steps + 1))[1:]
    return _summarize(chain[np.newaxis], n_discarded=n_steps // 2, level=level)


def proposal_fit(gaps: ArrayLike, *, prior: Gamma = JEFFREYS) -> ProposalFit:
    target = posterior(gaps, prior=prior)
    mle = estimate_rate(gaps).mle
    width_ratio = mle * target.rate / math.sqrt(target.shape)
    mean_ratio = target.shape / target.rate / mle
    # 4 E|λ - mean| q(mean), for a normal posterior under a locally flat proposal density q.
    predicted = 4 * math.sqrt(2 / math.pi) * math.exp(-mean_ratio) / width_ratio
    return ProposalFit(width_ratio, mean_ratio > 3, predicted if width_ratio >= 5 else None)


def random_walk_sampler(
    gaps: ArrayLike,
    *,
    rng: np.random.Generator,
    prior: Gamma = JEFFREYS,
    level: float = 0.95,
    n_chains: int = 4,
    n_steps: int = 11_000,
) -> Sampling:
    """Normal steps in log λ, scaled to the posterior. The first eleventh of each chain is discarded."""
    check_whole(n_chains=n_chains)
    check_whole(n_steps=n_steps, at_least=20)
    target = posterior(gaps, prior=prior)
    deviation = math.sqrt(special.polygamma(1, target.shape))
    # Starts that are far apart let R-hat see a chain that has not forgotten its own.
    chains = [
        _walk(target.shape, start=start, step=STEP_IN_DEVIATIONS * deviation, n_steps=n_steps, rng=rng)
        for start in (np.linspace(-4, 4, n_chains) * deviation).tolist()
    ]
    return _summarize(np.exp(chains) * target.shape / target.rate, n_discarded=n_steps // 11, level=level)


def _walk(shape: float, *, start: float, step: float, n_steps: int, rng: np.random.Generator) -> Floats:
    """A chain of v = log(λ / posterior mean). With the Jacobian, its log-density is shape × (v - exp v)."""
    moves = rng.normal(0, step, n_steps).tolist()
    allowances = (rng.standard_exponential(n_steps) / shape).tolist()
    here, depth, path = start, math.expm1(start) - start, []
    for move, allowance in zip(moves, allowances, strict=True):
        there = here + move
        new_depth = math.expm1(there) - there
        if new_depth < depth + allowance:
            here, depth = there, new_depth
        path.append(here)
    return np.array(path)


def _summarize(chains: Floats, *, n_discarded: int, level: float) -> Sampling:
    check_level(level)
    kept = chains[:, n_discarded:]
    return Sampling(
        interval=Interval(*np.quantile(kept, [(1 - level) / 2, (1 + level) / 2]).tolist()),
        mean=float(kept.mean()),
        acceptance=float(np.mean(kept != chains[:, n_discarded - 1 : -1])),
        n_chains=len(chains),
        n_steps=chains.shape[1],
        n_kept=kept.size,
        diagnostics=diagnose(kept),
        rates=kept,
    )
