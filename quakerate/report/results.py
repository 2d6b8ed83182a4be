"""results.json, which is also all that the templates see."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from quakerate.findings.model import Findings

Tree = dict[str, Any]

# Fields of these types, and those that `repr` leaves out, are for drawing.
NOT_WRITTEN = (np.ndarray, pd.Index)
_INTERVALS = (
    "exact wald score likelihood_ratio credible hpd parametric_bootstrap nonparametric_bootstrap mcmc "
    "cluster_robust"
)
# Programs rely on these keys, so they are there, as null, even where an analysis could not run.
FIXED_KEYS = (
    *(f"estimates.{name}" for name in ("window_rate", "mle", "unbiased", "posterior_mean")),
    *(f"intervals.{name}.{end}" for name in _INTERVALS.split() for end in ("low", "high")),
    *("tests.ump.critical_value", "tests.likelihood_ratio.statistic", "tests.bayes_factor.log10"),
    *("fit.ks.statistic", "fit.exponential_rejected"),
    *(f"declustering.{method}.n_mainshocks" for method in ("gardner_knopoff", "nearest_neighbour")),
    *("magnitudes.completeness", "magnitudes.b_value"),
    *(f"etas.{name}" for name in ("mu", "k", "c", "alpha", "p", "log_likelihood")),
    "backtest.information_gain",
)


def results_tree(findings: Findings) -> Tree:
    tree: Tree = as_json(findings)
    for key in FIXED_KEYS:
        *parents, leaf = key.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {"needs": branch["needs"]} if "needs" in branch else {})
        branch.setdefault(leaf, None)
    return tree


def as_json(value: object) -> Any:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    match value:
        case Mapping():
            return {
                str(key): as_json(item) for key, item in value.items() if not isinstance(item, NOT_WRITTEN)
            }
        case tuple() | list():
            return [as_json(item) for item in value]
        case np.generic():
            return as_json(value.item())
        case float():
            return value if math.isfinite(value) else None
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case None | int() | str():
            return value
    raise TypeError(f"A result cannot hold a {type(value).__name__}")
