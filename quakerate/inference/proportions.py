"""Confidence intervals for a chance, from k successes in m trials, and their exact coverage."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Floats, Interval
from quakerate.errors import InputError
from quakerate.inference.checks import as_counts, check_level, check_whole
from quakerate.inference.distributions import normal_critical


def proportion_intervals(successes: int, *, trials: int, level: float = 0.95) -> dict[str, Interval]:
    """Wald's (cut to 0 to 1), Wilson's (1927), and Clopper and Pearson's (1934)."""
    check_whole(trials=trials)
    check_whole(successes=successes, at_least=0)
    if successes > trials:
        raise InputError(f"successes must not exceed trials; got {successes} in {trials}.")
    share = successes / trials
    margin = normal_critical(level) * (share * (1 - share) / trials) ** 0.5
    outcome = stats.binomtest(int(successes), int(trials))
    return {
        "wald": Interval(max(share - margin, 0.0), min(share + margin, 1.0)),
        "wilson": Interval(*map(float, outcome.proportion_ci(level, "wilson"))),
        "clopper_pearson": Interval(*map(float, outcome.proportion_ci(level, "exact"))),
    }


def proportion_coverage(trials: ArrayLike, *, chance: float, level: float = 0.95) -> dict[str, Floats]:
    """For each number of trials, the total probability of the outcomes whose interval holds `chance`."""
    check_level(chance, name="chance")
    m = as_counts(trials)[:, np.newaxis]
    check_whole(trials=int(m.min()))
    # Outcomes beyond these have no probability to speak of, and a rare event needs very many trials.
    first, last = stats.binom.ppf(1e-17, m, chance), m - stats.binom.ppf(1e-17, m, 1 - chance)
    k = first + np.arange((last - first).max() + 1)
    mass, share = np.asarray(stats.binom.pmf(k, m, chance)), np.minimum(k / m, 1)
    # Each interval holds the chances that its test does not reject.
    error, at_most = (share - chance) ** 2 * m / normal_critical(level) ** 2, mass.cumsum(axis=1)
    holds = {
        "wald": error <= share * (1 - share),
        "wilson": error <= chance * (1 - chance),
        "clopper_pearson": np.minimum(at_most, 1 - at_most + mass) >= (1 - level) / 2,
    }
    return {name: np.minimum((mass * held).sum(axis=1), 1.0) for name, held in holds.items()}
