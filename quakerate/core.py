"""The few types and constants that every analysis shares."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

DAYS_PER_YEAR = 365.25
EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Interval:
    """An unbounded end is `math.inf`, which results.json writes as null."""

    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Gamma:
    """A Gamma distribution for a rate per day. As a prior, shape or rate may be 0."""

    shape: float
    rate: float

    @property
    def is_proper(self) -> bool:
        return self.shape > 0 and self.rate > 0


JEFFREYS = Gamma(0.0, 0.0)


@dataclass(frozen=True)
class Notice:
    """A warning or an adjustment. Programs may rely on the code; the sentence is for people."""

    code: str
    text: str
