"""What the sections on the exponential model share: the estimators' styles, and a few chart parts."""

import numpy as np
from scipy import stats

from quakerate.core import Floats, Gamma, Interval
from quakerate.inference.distributions import equal_tailed
from quakerate.report.charts.layers import Axis, Colour, Layer, band, histogram, line

RATE = Axis("Rate (per day)")
DENSITY = Axis("Density", zero=True)
POINTS = 120

ESTIMATORS = {
    "mle": ("Maximum likelihood", Colour.EXPONENTIAL),
    "unbiased": ("Unbiased", Colour.UNBIASED),
    "posterior_mean": ("Posterior mean", Colour.BAYES),
}


def across(law: Gamma, level: float = 0.999) -> Floats:
    """Where to draw a Gamma density."""
    ends = equal_tailed(law, level)
    return np.linspace(ends.low, ends.high, POINTS)


def density_line(law: Gamma, x: Floats, *, colour: Colour, label: str) -> Layer:
    return line(x, stats.gamma.pdf(x, law.shape, scale=1 / law.rate), colour=colour, label=label)


def density_band(law: Gamma, stretch: Interval, *, colour: Colour, label: str) -> Layer:
    x = np.linspace(stretch.low, stretch.high, POINTS // 2)
    return band(x, 0, stats.gamma.pdf(x, law.shape, scale=1 / law.rate), colour=colour, label=label)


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
