"""The tree of results.json, which is also all that the templates see."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from quakerate import __version__
from quakerate.sample.model import Sample
from quakerate.tasks.section import Section

FORMAT_VERSION = 1

Tree = dict[str, Any]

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


def gather(sample: Sample, sections: Iterable[Section]) -> Tree:
    tree: Tree = plain(_about(sample))
    for section in sections:
        _merge(tree, plain(section.results), section.name)
    for key in FIXED_KEYS:
        *parents, leaf = key.split(".")
        branch = tree
        for parent in parents:
            branch[parent] = branch.get(parent) or {}
            branch = branch[parent]
        branch.setdefault(leaf, None)
    return tree


def plain(value: object) -> Any:
    """As strict JSON holds it. Arrays in a result are for drawing, and are left out."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    match value:
        case Mapping():
            return {str(key): plain(item) for key, item in value.items() if not isinstance(item, np.ndarray)}
        case tuple() | list():
            return [plain(item) for item in value]
        case np.generic():
            return plain(value.item())
        case float():
            return value if math.isfinite(value) else None
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case None | int() | str():
            return value
    raise TypeError(f"A result cannot hold a {type(value).__name__}")


def _about(sample: Sample) -> Tree:
    catalog = sample.catalog
    return {
        "format_version": FORMAT_VERSION,
        "run": {
            "generated_at": datetime.now(UTC).replace(microsecond=0),
            "version": __version__,
            "retrieved_at": catalog.retrieved_at,
        },
        "source": {"kind": catalog.kind, "sha256": catalog.sha256},
        "study": {
            "start": sample.window.start,
            "end": sample.window.end,
            "window_days": sample.window_days,
            "min_magnitude": sample.min_magnitude,
            "region": sample.region.kind,
            "area": sample.area,
            "null_rate": sample.null_rate,
            "null_rate_origin": sample.null_rate_origin,
            "prior": sample.prior,
            "prior_origin": sample.prior_origin,
            "level": sample.level,
            "seed": sample.seed,
        },
        "sample": {
            "n_events": len(sample.events),
            "n_gaps": len(sample.gaps),
            "total_days": sample.gaps.sum(),
        },
    }


def _merge(tree: Tree, addition: Tree, section: str) -> None:
    for key, value in addition.items():
        if isinstance(value, dict) and isinstance(tree.get(key), dict):
            _merge(tree[key], value, section)
        elif tree.setdefault(key, value) != value:
            raise ValueError(f"The section {section} gives a second value for {key}")
