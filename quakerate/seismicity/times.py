"""Event times, made ready for methods that take them to be exact."""

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.errors import InputError
from quakerate.inference.checks import as_numbers, check_positive

HALF_SECOND_DAYS = 0.5 / 86_400


def as_times(days: ArrayLike, window_days: float) -> Floats:
    """Sorted, and checked to lie in the window."""
    times = np.sort(as_numbers(days, "days"))
    check_positive(window_days=window_days)
    if times.size and not 0 <= times[0] <= times[-1] <= window_days:
        raise InputError(
            f"days must lie between 0 and window_days ({window_days:g}); they run from {times[0]:g} to "
            f"{times[-1]:g}. Count them from the window's start."
        )
    return times


def spread_times(times: Floats, *, resolution_days: float, rng: np.random.Generator) -> Floats:
    """Move each time to a random point of the minute or day to which it was cut.

    A Poisson process that is cut and then spread is the same Poisson process again.
    """
    if not 0 <= resolution_days < np.inf:
        raise InputError(f"resolution_days must be a finite number, 0 or more; got {resolution_days}.")
    if not resolution_days:
        return times
    return np.sort(times + rng.uniform(0, resolution_days, times.size))


def lift_zeros(gaps: Floats) -> Floats:
    """For taking logarithms: a zero gap becomes half a second, or half the shortest gap if that is less."""
    positive = gaps > 0
    return np.where(positive, gaps, gaps[positive].min(initial=2 * HALF_SECOND_DAYS) / 2)
