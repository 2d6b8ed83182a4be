"""Intervals by simulation, and all the intervals side by side."""

from dataclasses import astuple, replace

import numpy as np

from quakerate.core import Gamma
from quakerate.findings.exponential.estimation import RateEstimates
from quakerate.findings.exponential.intervals import NAMES, NamedInterval
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.bootstrap import Bootstrap
from quakerate.inference.mcmc import Sampling
from quakerate.report.charts.exponential import DENSITY, POINTS, RATE, across, bulk, density_line, simulated
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, forest, line, rule

TRACED_STEPS = 300
COLOURS = {
    "exact": Colour.EXPONENTIAL,
    "wald": Colour.WALD,
    "score": Colour.SCORE,
    "likelihood_ratio": Colour.LIKELIHOOD_RATIO,
    **dict.fromkeys(("credible", "hpd", "independence_sampler", "mcmc"), Colour.BAYES),
    "cluster_robust": Colour.ROBUST,
}


def charts(findings: Findings) -> dict[str, Chart]:
    found, estimates = findings.resampling, findings.estimates
    if isinstance(found, Unavailable) or isinstance(estimates, Unavailable):
        return {}
    samplers = {"independence_sampler": found.independence_sampler, "mcmc": found.mcmc}
    bootstraps = {kind: each for kind, each in vars(found).items() if isinstance(each, Bootstrap)}
    marks = np.array([astuple(end) for each in bootstraps.values() for end in (each.percentile, each.bca)])
    drawn = [*bulk(np.concatenate([each.rates for each in bootstraps.values()])), *marks[np.isfinite(marks)]]
    return {
        **{kind: _resamples(kind, each, (min(drawn), max(drawn))) for kind, each in bootstraps.items()},
        **{f"{key}_trace": _trace(key, sampling) for key, sampling in samplers.items()},
        **{key: _draws(key, sampling, estimates.posterior) for key, sampling in samplers.items()},
        "forest": _forest(found.comparison, estimates),
    }


def _forest(every: dict[str, NamedInterval], estimates: RateEstimates) -> Chart:
    centres = {Colour.BAYES: estimates.posterior_mean, Colour.ROBUST: estimates.window_rate}
    rows = []
    for key, each in every.items():
        colour = COLOURS.get(key, Colour.BOOTSTRAP)
        rows.append((each.name, centres.get(colour, estimates.mle), each.low, each.high, colour))
    # At small n one interval can be a hundred times as wide as the rest.
    cut = 4 * max(every["exact"].high, *centres.values())
    if not any(cut < each.high < np.inf for each in every.values()):
        return forest(rows, x=RATE)
    remark = "Very wide intervals are cut off at the right edge."
    return forest(rows, x=replace(RATE, domain=(-cut / 50, cut)), remark=remark)


def _resamples(kind: str, bootstrap: Bootstrap, ends: tuple[float, float]) -> Chart:
    percentile, bca = bootstrap.percentile, bootstrap.bca
    # A few short gaps can send an end so far out that a linear axis would show nothing else.
    log = bool(ends[1] > 30 * ends[0])
    if log:
        edges = np.geomspace(ends[0] / 1.01, ends[1] * 1.01, 45)
        shares = np.histogram(bootstrap.rates, edges)[0] / bootstrap.n_resamples
        histogram, y = bars(edges, shares, label="Resamples"), Axis("Share", percent=True, zero=True)
    else:
        histogram, y = simulated(bootstrap.rates, ends, label="Resamples", bins=44), DENSITY
    return chart(
        histogram,
        rule(x=[percentile.low, percentile.high], colour=Colour.BOOTSTRAP, label="Percentile", dashed=False),
        rule(x=[bca.low, bca.high], label="BCa"),
        x=Axis("Estimate (per day)", log=log, padding=4),
        y=y,
        height=200,
        title=kind.capitalize(),
    )


def _trace(key: str, sampling: Sampling) -> Chart:
    rates = sampling.rates[0, -TRACED_STEPS:]
    steps = np.arange(rates.size)
    # The line holds each value until the next, so only the moves are needed.
    moves = np.append(np.flatnonzero(np.diff(rates, prepend=0)), steps[-1])
    return chart(
        line(steps[moves], rates[moves], colour=Colour.DATA, step=True, thin=True),
        x=Axis(f"Step, of the last {TRACED_STEPS}"),
        y=RATE,
        height=170,
        title=f"{NAMES[key]}: trace",
    )


def _draws(key: str, sampling: Sampling, posterior: Gamma) -> Chart:
    # Both in view, even where the chain never reached the posterior.
    drawn = [*bulk(sampling.rates), *across(posterior, 0.99)]
    ends = min(drawn), max(drawn)
    return chart(
        simulated(sampling.rates, ends, label="Draws"),
        density_line(posterior, np.linspace(*ends, POINTS), colour=Colour.BAYES, label="Exact posterior"),
        x=RATE,
        y=DENSITY,
        height=190,
        title=f"{NAMES[key]}: draws",
    )
