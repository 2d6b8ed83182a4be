"""How far the estimators stray: bias, variance, mean squared error, information and the limit of large n."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import Gamma
from quakerate.findings.exponential.estimation import SMALL_N, under_both_priors
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.estimators import Estimator, estimators
from quakerate.inference.moments import Accuracy, Convergence, accuracy, cramer_rao_bound
from quakerate.inference.simulation import simulate_totals
from quakerate.report.charts.exponential import DENSITY, ESTIMATORS, POINTS, bulk, simulated
from quakerate.report.charts.layers import Axis, Chart, Colour, chart, line, points, rule

CONSISTENCY_SIZES = (20, 100, 500, 1_000, 2_000, 10_000)
NORMAL_LIMIT_SIZES = (5, 20, 50, 100, 300, 1_000)

STYLES = ESTIMATORS | {
    "posterior_mean": ("Posterior mean, fixed prior", Colour.BAYES),
    "centred": ("Posterior mean, prior centred on the truth", Colour.BAYES),
}
ESTIMATE = Axis("Estimate (per day)")
TRUE_RATE = Axis("True rate (per day)", zero=True)
GAPS = Axis("Gaps, n", whole=True, padding=6)


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(found := findings.precision, Unavailable):
        return {}
    sample, rate, at_n, prior = findings.analysed, found.rate, found.at_n, found.small_sample.prior
    limits, rng = {limit.n: limit for limit in found.convergence}, sample.rng("precision curves")
    ends, posterior_ends = _ranges(at_n)
    drawn = {
        key: _sampling(
            key, each, at_n[key], rate=rate, ends=posterior_ends if key == "posterior_mean" else ends
        )
        for key, each in estimators(sample.gaps.size, prior=sample.prior).items()
    }
    if posterior_ends != ends:
        remark = "The prior sways the posterior mean so much that it needs an axis of its own."
        drawn["posterior_mean"] = replace(drawn["posterior_mean"], remark=remark)
    rates, sizes = (rate * np.linspace(0.1, 4, 14)).tolist(), [5, 6, 7, 8, 9, 10, 12, 14, 17, 20, 25, 30]
    by_rate = _mse([(SMALL_N, each) for each in rates], prior, rng, at=rates, x=TRUE_RATE)
    by_n = _mse([(n, rate) for n in sizes], prior, rng, at=sizes, x=GAPS)
    return drawn | {
        "densities": _densities(rate, prior, found.small_sample.estimators),
        "mse_by_rate": replace(by_rate, title=f"Against the rate, at n = {SMALL_N}"),
        "mse_by_n": replace(by_n, title="Against n, at the estimated rate"),
        "bias": _bias(rate, rng),
        **{f"consistency_{i}": _consistency(limits[size], rate) for i, size in enumerate(CONSISTENCY_SIZES)},
        **{f"normal_{i}": _normal_limit(limits[size]) for i, size in enumerate(NORMAL_LIMIT_SIZES)},
    }


def _ranges(found: Mapping[str, Accuracy]) -> tuple[tuple[float, float], tuple[float, float]]:
    """Where to draw the frequentist estimates and the posterior mean: together, unless that makes a spike."""
    own = bulk(found["posterior_mean"].estimates)
    rest = bulk(np.concatenate([found[key].estimates for key in ("mle", "unbiased") if key in found]))
    both = min(own[0], rest[0]), max(own[1], rest[1])
    narrowest = min(own[1] - own[0], rest[1] - rest[0])
    return (both, both) if 8 * narrowest > both[1] - both[0] else (rest, own)


def _sampling(
    key: str, estimator: Estimator, found: Accuracy, *, rate: float, ends: tuple[float, float]
) -> Chart:
    name, colour = ESTIMATORS[key]
    x = np.linspace(*ends, POINTS)
    return chart(
        simulated(found.estimates, ends),
        line(x, estimator.density(x, rate=rate), colour=colour),
        *([rule(x=rate, label="True rate")] if ends[0] <= rate <= ends[1] else []),
        x=ESTIMATE,
        y=DENSITY,
        height=180,
        title=name,
    )


def _densities(rate: float, prior: Gamma, found: Mapping[str, Accuracy]) -> Chart:
    posterior_mean = found["posterior_mean"] if len(set(_ranges(found))) == 1 else None
    reach = float(np.quantile(posterior_mean.estimates, 0.99)) if posterior_mean else 0.0
    x = np.linspace(0.02 * rate, max(2.8 * rate, reach), POINTS)
    layers = []
    for key, estimator in estimators(SMALL_N, prior=prior).items():
        if posterior_mean or key != "posterior_mean":
            name, colour = STYLES[key]
            layers.append(line(x, estimator.density(x, rate=rate), colour=colour, label=name))
    remark = "" if posterior_mean else "The posterior mean lies beyond this axis."
    return chart(*layers, rule(x=rate, label="True rate"), x=ESTIMATE, y=DENSITY, height=220, remark=remark)


def _mse(cases: list[tuple[int, float]], prior: Gamma, rng: Generator, *, at: ArrayLike, x: Axis) -> Chart:
    """Each case is an n and a true rate."""
    found = [under_both_priors(n, rate, prior, rng) for n, rate in cases]
    bounds = [cramer_rao_bound(n=n, rate=rate) for n, rate in cases]
    layers = [line(at, bounds, colour=Colour.GUIDE, label="Cramér-Rao bound", thin=True)]
    exact = {key: [each[key].exact.mse for each in found] for key in STYLES}
    for key, (name, colour) in STYLES.items():
        layers.append(line(at, exact[key], colour=colour, label=name, dashed=key == "centred"))
        layers.append(points(at, [each[key].simulated.mse for each in found], colour=colour, size=18))
    # A strong prior in the wrong place would flatten the other lines onto a linear axis.
    log = max(exact["posterior_mean"]) > 4 * max(exact["mle"])
    return chart(*layers, x=x, y=Axis("Mean squared error (per day²)", zero=True, log=log), height=260)


def _bias(rate: float, rng: Generator) -> Chart:
    sizes = [5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50]
    found = [
        accuracy(estimators(n)["mle"], rate=rate, total_days=simulate_totals(n=n, rate=rate, rng=rng))
        for n in sizes
    ]
    return chart(
        line(
            sizes,
            np.sqrt([each.exact.variance for each in found]),
            colour=Colour.GUIDE,
            label="Standard error",
            dashed=True,
        ),
        line(sizes, [each.exact.bias for each in found], colour=Colour.EXPONENTIAL, label="Bias, exact"),
        points(sizes, [each.simulated.bias for each in found], colour=Colour.DATA, label="Bias, simulated"),
        x=GAPS,
        y=Axis("Error (per day)", zero=True),
        height=210,
    )


def _consistency(limit: Convergence, rate: float) -> Chart:
    estimates = rate * limit.ratios
    # The bins narrow with the spread, or the largest n would fill just one of them.
    bins = min(round(160 / math.sqrt(limit.n)) + 3, 30)
    return chart(
        simulated(estimates, bulk(estimates), bins=bins),
        rule(x=rate, label="True rate"),
        x=replace(ESTIMATE, domain=(0.5 * rate, 1.8 * rate)),
        y=DENSITY,
        height=135,
        title=f"n = {limit.n:,}",
    )


def _normal_limit(limit: Convergence) -> Chart:
    z = np.linspace(-4, 5, 61)
    return chart(
        simulated(limit.standardized, (-4, 5), bins=30),
        line(z, stats.norm.pdf(z), colour=Colour.EXPONENTIAL, label="Standard normal"),
        x=Axis("Error (standard errors)"),
        y=replace(DENSITY, domain=(0, 0.5)),
        height=135,
        title=f"n = {limit.n:,}",
    )
