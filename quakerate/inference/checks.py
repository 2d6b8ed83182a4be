"""Turn a caller's arguments into checked arrays and numbers."""

import math

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats, Gamma, Ints
from quakerate.errors import InputError, NotEnoughData


def as_numbers(values: ArrayLike, name: str) -> Floats:
    array = np.asarray(values)
    # Durations would be read as their count of microseconds.
    if array.dtype.kind not in "iufb" or array.ndim != 1:
        raise InputError(f"{name} must be a flat list of plain numbers, with times in days.")
    if not np.isfinite(array).all():
        raise InputError(
            f"{name} must all be finite. Drop the missing values, such as the first event's gap."
        )
    return array.astype(np.float64, copy=False)


def as_gaps(gaps: ArrayLike) -> Floats:
    array = as_numbers(gaps, "gaps")
    if (array < 0).any():
        raise InputError("gaps must not be negative. Sort the events by time before taking differences.")
    if not array.any():
        raise NotEnoughData("events at two or more different times")
    return array


def count_and_total(gaps: ArrayLike) -> tuple[int, float]:
    """n and S, which are all that the exponential model takes from the gaps."""
    array = as_gaps(gaps)
    return array.size, float(array.sum())


def as_counts(counts: ArrayLike) -> Ints:
    array = as_numbers(counts, "counts")
    if (array < 0).any() or (array % 1).any():
        raise InputError("counts must be whole numbers, 0 or more.")
    if not array.size:
        raise NotEnoughData("one whole period; this study has 0")
    return array.astype(np.int64)


def require(count: int, at_least: int, what: str) -> None:
    if count < at_least:
        raise NotEnoughData(f"at least {at_least} {what}; this study has {count}")


def check_level(level: float, *, name: str = "level") -> None:
    if not 0 < level < 1:
        raise InputError(f"{name} must be a share between 0 and 1, not a percentage; got {level}.")


def check_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be a finite number above 0; got {value}.")


def check_whole(*, at_least: int = 1, **values: int) -> None:
    for name, value in values.items():
        if not (value >= at_least and value % 1 == 0):
            raise InputError(f"{name} must be a whole number, {at_least} or more; got {value}.")


def check_prior(prior: Gamma) -> None:
    if not (0 <= prior.shape < math.inf and 0 <= prior.rate < math.inf):
        raise InputError(
            f"prior must have a finite shape and rate, each 0 or more; got {prior.shape}, {prior.rate}."
        )
