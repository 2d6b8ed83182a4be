"""Where the latest count stands among those of earlier, equally long periods."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.errors import NotEnoughData
from quakerate.inference.checks import as_counts

FEWEST_EARLIER = 3
# Of a year that is called high or low, on each side.
TAIL = 0.05
# That any one of a steady catalog's years is put beyond chance, on each side.
FALSE_ALARM = 0.05


@dataclass(frozen=True)
class Rank:
    """`place` is 1 for the highest count, which `n_tied` earlier periods may share."""

    count: int
    place: int
    n_tied: int
    n_periods: int
    # Of the earlier periods.
    median: float
    mean: float
    lowest: int
    highest: int


@dataclass(frozen=True)
class Surprise:
    side: Literal["high", "low", "ordinary"]
    # That an ordinary period lies as far out, on the count's side.
    chance: float
    # Even allowing that some period had to be the most extreme.
    beyond_chance: bool


def rank_latest(counts: ArrayLike) -> Rank:
    """`counts` runs from the oldest period to the latest."""
    earlier, latest = _split(counts)
    return Rank(
        count=latest,
        place=1 + int((earlier > latest).sum()),
        n_tied=int((earlier == latest).sum()),
        n_periods=earlier.size + 1,
        median=float(np.median(earlier)),
        mean=float(earlier.mean()),
        lowest=int(earlier.min()),
        highest=int(earlier.max()),
    )


def judge_latest(counts: ArrayLike) -> Surprise:
    """For counts of sequences. Those of all events have too long a tail for any such law.

    The latest count is predicted as Poisson with an uncertain rate, and again as one more draw from the
    earlier counts' own scatter, by Student's t on their roots. The less surprised of the two speaks.
    """
    earlier, latest = _split(counts)
    n, total = earlier.size, int(earlier.sum()) + latest
    high = latest > earlier.mean()
    # Given the total, the latest period's share of Poisson counts is binomial.
    chance = float(
        stats.binom.sf(latest - 1, total, 1 / (n + 1))
        if high
        else stats.binom.cdf(latest, total, 1 / (n + 1))
    )
    roots = np.sqrt(earlier + 3 / 8)
    if spread := roots.std(ddof=1) * np.sqrt(1 + 1 / n):
        away = (np.sqrt(latest + 3 / 8) - roots.mean()) / spread
        chance = max(chance, float(stats.t.sf(away if high else -away, n - 1)))
    side: Literal["high", "low", "ordinary"] = "ordinary" if chance > TAIL else "high" if high else "low"
    return Surprise(side, chance, (n + 1) * chance <= FALSE_ALARM)


def _split(counts: ArrayLike) -> tuple[np.ndarray, int]:
    values = as_counts(counts)
    if values.size <= FEWEST_EARLIER:
        raise NotEnoughData(f"at least {FEWEST_EARLIER + 1} years")
    return values[:-1], int(values[-1])
