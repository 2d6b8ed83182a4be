"""The model's parameters, and the generic prior that a fit starts from."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np

from quakerate.core import Floats
from quakerate.seismicity.space_time.features import FEATURES
from quakerate.seismicity.space_time.kernels import KERNELS, QUANTITIES

SHAPE = len(QUANTITIES), len(KERNELS), len(FEATURES)
PRIOR_FILE = "space_time_prior.json"


@dataclass(frozen=True, eq=False)
class Parameters:
    # Of the log of each quantity, with the shape SHAPE.
    coefficients: Floats
    # Events that no earlier one accounts for, spread evenly over the region.
    uniform_per_day: float

    @property
    def vector(self) -> Floats:
        return np.append(self.coefficients, np.log(self.uniform_per_day))

    @classmethod
    def from_vector(cls, vector: Floats) -> Self:
        return cls(vector[:-1].reshape(SHAPE), float(np.exp(vector[-1])))


@dataclass(frozen=True, eq=False)
class Prior:
    """Independent normal laws for the coefficients. benchmarks/space_time_prior.py makes the generic one."""

    mean: Floats
    deviation: Floats
    # Of `Lineage`: the mean products of its terms, for each kernel.
    lineage_moments: Floats


@cache
def generic_prior() -> Prior:
    stored = json.loads((files("quakerate.data") / PRIOR_FILE).read_bytes())
    return Prior(*(np.array(stored[name]) for name in ("mean", "deviation", "lineage_moments")))
