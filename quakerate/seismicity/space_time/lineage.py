"""The features of simulated events, which have no catalog to be measured in.

For each kernel, a regression tells an event's past from its parent's features and from how late and how far
away it came. It is fitted to the real pairs, each weighted by the chance that it is parent and child.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from quakerate.core import Floats, Ints
from quakerate.seismicity.space_time.features import FEATURES, INHERITED, PAST, Described, size_features
from quakerate.seismicity.space_time.history import Singles
from quakerate.seismicity.space_time.pairs import Pairs, thin

_N_PAST = len(FEATURES[PAST])
_PAIRS_PER_KERNEL = 4000
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Lineage:
    # By kernel and feature of the past. Columns: the regression's terms, then independent normal errors.
    slopes: Singles

    @classmethod
    def of(cls, moments: Floats) -> Self:
        moments = moments / moments[:, :1, :1] + _RIDGE * np.eye(moments.shape[1])
        given, cross = moments[:, :-_N_PAST, :-_N_PAST], moments[:, :-_N_PAST, -_N_PAST:]
        slopes = np.linalg.solve(given, cross).mT
        scatter = np.linalg.cholesky(moments[:, -_N_PAST:, -_N_PAST:] - slopes @ cross)
        return cls(np.concatenate([slopes, scatter], axis=2).astype(np.float32))

    def features(
        self,
        parents: Singles,
        kernel: Ints,
        lag: Floats,
        km2: Floats,
        excess: Floats,
        rng: np.random.Generator,
    ) -> Singles:
        """One column for each child, as in `parents`. `excess` is its magnitude above the floor."""
        terms = np.vstack([_terms(parents, lag, km2), rng.standard_normal((_N_PAST, lag.size), np.float32)])
        children = np.empty_like(parents)
        children[INHERITED] = parents[INHERITED]
        children[INHERITED.stop : PAST.start] = size_features(excess)
        past = (self.slopes @ terms)[kernel, :, np.arange(lag.size)].T
        children[PAST] = np.clip(past, -3, 3)
        return children


def lineage_moments(described: Described, pairs: Pairs, shares: Singles, rng: np.random.Generator) -> Floats:
    """Sums of products of the regression's terms and outcomes, for each kernel."""
    moments = []
    for share in shares.reshape(len(shares), -1):
        kept, weights = thin(share, _PAIRS_PER_KERNEL, rng)
        parents = described.features[:, pairs.sources.ravel()[kept]]
        children = described.features[PAST, pairs.targets[kept // pairs.sources.shape[1]]]
        columns = np.vstack([_terms(parents, pairs.lag.ravel()[kept], pairs.km2.ravel()[kept]), children])
        moments.append((columns * (weights * share[kept]).astype(np.float64)) @ columns.T)
    return np.array(moments)


def _terms(parents: Singles, lag: Floats | Singles, km2: Floats | Singles) -> Singles:
    late, far = np.log(lag + 1e-4) / 4, np.log(np.minimum(km2, 1e6) + 0.01) / 4
    return np.vstack([parents, late, far, np.maximum(late, 0), np.maximum(far - 1, 0)], dtype=np.float32)
