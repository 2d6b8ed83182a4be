"""What the sections on the exponential model share: each method's name and colour, and a few chart parts."""

from collections.abc import Callable

import numpy as np

from quakerate.core import Floats, Gamma, Interval
from quakerate.inference.distributions import equal_tailed, gamma_density
from quakerate.report.charts.layers import Axis, Colour, Layer, band, histogram, line
from quakerate.tasks.section import Section, Unavailable, attempt

RATE = Axis("Rate (per day)")
DENSITY = Axis("Density", zero=True)
POINTS = 120

ESTIMATORS = {
    "mle": ("Maximum likelihood", Colour.EXPONENTIAL),
    "unbiased": ("Unbiased", Colour.UNBIASED),
    "posterior_mean": ("Posterior mean", Colour.BAYES),
}
INTERVALS = {
    "exact": ("Exact", Colour.EXPONENTIAL),
    "wald": ("Wald", Colour.WALD),
    "score": ("Score", Colour.SCORE),
    "likelihood_ratio": ("Likelihood ratio", Colour.LIKELIHOOD_RATIO),
    "credible": ("Credible", Colour.BAYES),
    "hpd": ("Highest density", Colour.BAYES),
    "parametric_bootstrap": ("Parametric bootstrap", Colour.BOOTSTRAP),
    "parametric_bca": ("Parametric BCa", Colour.BOOTSTRAP),
    "nonparametric_bootstrap": ("Nonparametric bootstrap", Colour.BOOTSTRAP),
    "nonparametric_bca": ("Nonparametric BCa", Colour.BOOTSTRAP),
    "independence_sampler": ("Independence sampler", Colour.BAYES),
    "mcmc": ("Random-walk sampler", Colour.BAYES),
    "cluster_robust": ("Allowing for clustering", Colour.ROBUST),
}


def section_or_needs(name: str, build: Callable[[], Section], *, key: str | None = None) -> Section:
    """Where no time passed between the events there is no rate, and the section says that under `key`."""
    section = attempt(build)
    return Section(name, {key or name: section}) if isinstance(section, Unavailable) else section


def across(law: Gamma, level: float = 0.999) -> Floats:
    """Where to draw a Gamma density."""
    ends = equal_tailed(law, level)
    return np.linspace(ends.low, ends.high, POINTS)


def density_line(law: Gamma, x: Floats, *, colour: Colour, label: str, dashed: bool = False) -> Layer:
    return line(x, gamma_density(x, law), colour=colour, label=label, dashed=dashed)


def density_band(law: Gamma, stretch: Interval, *, colour: Colour, label: str) -> Layer:
    x = np.linspace(stretch.low, stretch.high, POINTS // 2)
    return band(x, 0, gamma_density(x, law), colour=colour, label=label)


def bulk(values: Floats) -> tuple[float, float]:
    """The range to draw simulated values over. At small n the last of them lie too far out to show."""
    low, lower, upper, high = np.quantile(values[np.isfinite(values)], [0.0005, 0.25, 0.75, 0.9995]).tolist()
    return low, min(high, upper + 5 * (upper - lower)) if upper > lower else high


def simulated(
    values: Floats, ends: tuple[float, float], *, label: str = "Simulated", bins: int = 36
) -> Layer:
    # A stuck chain, or a prior that outweighs any data, has no spread to divide into bins.
    margin = 1e-6 * abs(ends[1])
    return histogram(
        values.ravel(), bins=np.linspace(ends[0] - margin, ends[1] + margin, bins + 1), label=label
    )
