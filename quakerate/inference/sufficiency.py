"""Very different sets of gaps with the same n and S, and the one likelihood that they share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_gaps


@dataclass(frozen=True)
class Lookalike:
    total_days: float
    mle: float
    log_likelihood: float  # at the estimate from the observed gaps, added up gap by gap with no use of S
    variation: float  # standard deviation over mean
    longest_days: float
    gaps: Floats


def lookalikes(gaps: ArrayLike, *, rng: np.random.Generator) -> dict[str, Lookalike]:
    """The observed gaps, evenly spaced ones, and ones drawn from the model given n and S."""
    observed = as_gaps(gaps)
    if observed.size < 2:
        raise NotEnoughData("at least 3 events: a single gap is its own total")
    mean = float(observed.mean())
    drawn = rng.standard_exponential(observed.size)
    sets = {"observed": observed, "even": np.full(observed.size, mean), "model": drawn * mean / drawn.mean()}
    return {
        name: Lookalike(
            total_days=float(days.sum()),
            mle=float(1 / days.mean()),
            log_likelihood=float(stats.expon.logpdf(days, scale=mean).sum()),
            variation=float(days.std(ddof=1)) / mean,
            longest_days=float(days.max()),
            gaps=days,
        )
        for name, days in sets.items()
    }
