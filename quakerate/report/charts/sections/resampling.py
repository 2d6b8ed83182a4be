"""Intervals by simulation, and all the intervals side by side."""

from dataclasses import astuple, replace

import numpy as np

from quakerate.core import Gamma, Interval
from quakerate.inference.bootstrap import Bootstrap, nonparametric_bootstrap, parametric_bootstrap
from quakerate.inference.estimators import estimate_rate
from quakerate.inference.intervals import closed_form_intervals
from quakerate.inference.mcmc import Sampling, independence_sampler, proposal_fit, random_walk_sampler
from quakerate.inference.periods import poisson_interval
from quakerate.inference.simulation import DRAWS, too_few_draws
from quakerate.report.charts.exponential import (
    DENSITY,
    INTERVALS,
    POINTS,
    RATE,
    across,
    bulk,
    density_line,
    section_or_needs,
    simulated,
)
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, forest, line, rule
from quakerate.sample.model import Sample
from quakerate.tasks.section import Section, Unavailable, attempt, step

# With fewer gaps than this, resampling them gives intervals that are clearly too narrow.
FEW_GAPS = 50
TRACED_STEPS = 300


@step
def resampling_section(sample: Sample, cluster_robust: Interval | Unavailable) -> Section:
    return section_or_needs("resampling", lambda: _build(sample, cluster_robust))


def _build(sample: Sample, cluster_robust: Interval | Unavailable) -> Section:
    gaps, prior, level = sample.gaps, sample.prior, sample.level
    estimates = estimate_rate(gaps, prior=prior)
    parametric = parametric_bootstrap(gaps, rng=sample.rng("parametric bootstrap"), level=level)
    nonparametric = attempt(nonparametric_bootstrap, gaps, rng=sample.rng("bootstrap"), level=level)
    samplers = {
        "independence_sampler": independence_sampler(
            gaps, rng=sample.rng("independence"), prior=prior, level=level
        ),
        "mcmc": random_walk_sampler(gaps, rng=sample.rng("random walk"), prior=prior, level=level),
    }

    bootstraps = {"parametric": parametric}
    if isinstance(nonparametric, Bootstrap):
        bootstraps["nonparametric"] = nonparametric
    intervals = {key: sampling.interval for key, sampling in samplers.items()}
    for kind, bootstrap in bootstraps.items():
        intervals |= {f"{kind}_bootstrap": bootstrap.percentile, f"{kind}_bca": bootstrap.bca}
    every = closed_form_intervals(gaps, prior=prior, level=level) | intervals
    if isinstance(cluster_robust, Interval):
        every["cluster_robust"] = cluster_robust
    n_events, window_days = len(sample.events), sample.window_days
    is_poisson = cluster_robust == poisson_interval(n_events, exposure_days=window_days, level=level)
    styles = {key: style for key, style in INTERVALS.items() if key in every}
    if is_poisson:
        styles["cluster_robust"] = ("Poisson, whole window", Colour.ROBUST)
    centres = {Colour.BAYES: estimates.posterior_mean, Colour.ROBUST: n_events / window_days}
    rows = [
        (name, centres.get(colour, estimates.mle), every[key], colour)
        for key, (name, colour) in styles.items()
    ]
    # At small n one interval can be a hundred times as wide as the rest.
    cut = 4 * max(every["exact"].high, *centres.values())
    is_cut = any(cut < each.high < np.inf for each in every.values())
    n_resamples = min(each.n_resamples for each in bootstraps.values())

    results = {
        "parametric": parametric,
        "nonparametric": nonparametric,
        "nonparametric_is": _beside(nonparametric, parametric),
        "few_gaps": gaps.size < FEW_GAPS,
        "fewer_resamples": n_resamples < DRAWS,
        "too_few_draws": too_few_draws(level, draws=n_resamples),
        "window_interval_is_poisson": is_poisson,
        "forest_is_cut": is_cut,
        **samplers,
        "proposal": proposal_fit(gaps, prior=prior),
        "comparison": {
            key: {
                "name": name,
                "low": every[key].low,
                "high": every[key].high,
                "width": every[key].width,
                "width_over_exact": every[key].width / every["exact"].width,
            }
            for key, (name, _) in styles.items()
        },
    }
    marks = np.array([astuple(end) for each in bootstraps.values() for end in (each.percentile, each.bca)])
    drawn = [*bulk(np.concatenate([each.rates for each in bootstraps.values()])), *marks[np.isfinite(marks)]]
    ends = min(drawn), max(drawn)
    charts = {
        **{kind: _resamples(kind, bootstrap, ends) for kind, bootstrap in bootstraps.items()},
        **{f"{key}_trace": _trace(key, sampling) for key, sampling in samplers.items()},
        **{key: _draws(key, sampling, estimates.posterior) for key, sampling in samplers.items()},
        "forest": forest(rows, x=replace(RATE, domain=(-cut / 50, cut)) if is_cut else RATE),
    }
    return Section("resampling", {"intervals": intervals, "resampling": results}, charts)


def _beside(nonparametric: Bootstrap | Unavailable, parametric: Bootstrap) -> str | None:
    if isinstance(nonparametric, Unavailable):
        return None
    width, expected = nonparametric.percentile.width, parametric.percentile.width
    return "wider" if width > 1.15 * expected else "narrower" if 1.15 * width < expected else "similar"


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
        title=f"{INTERVALS[key][0]}: trace",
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
        title=f"{INTERVALS[key][0]}: draws",
    )
