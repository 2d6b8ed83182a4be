"""Intervals by formula and by simulation, how often they hold the rate, and all of them side by side."""

from dataclasses import dataclass
from typing import Literal

from numpy.random import Generator

from quakerate.core import Gamma, Interval
from quakerate.findings.unavailable import Unavailable, attempt, needed, optional
from quakerate.inference.bootstrap import Bootstrap, nonparametric_bootstrap, parametric_bootstrap
from quakerate.inference.coverage import Coverage, coverages
from quakerate.inference.estimators import Estimates
from quakerate.inference.intervals import closed_form_intervals, credible_rule, interval_rules
from quakerate.inference.mcmc import (
    ProposalFit,
    Sampling,
    independence_sampler,
    proposal_fit,
    random_walk_sampler,
)
from quakerate.inference.simulation import DRAWS, too_few_draws
from quakerate.sample.model import Sample
from quakerate.seismicity.rate.window_rate import WindowRate

SMALL_N = 30
FLAT_PRIOR = Gamma(1, 0)
# With fewer gaps than this, resampling them gives intervals that are clearly too narrow.
FEW_GAPS = 50
NAMES = {
    "exact": "Exact",
    "wald": "Wald",
    "score": "Score",
    "likelihood_ratio": "Likelihood ratio",
    "credible": "Credible",
    "hpd": "Highest density",
    "parametric_bootstrap": "Parametric bootstrap",
    "parametric_bca": "Parametric BCa",
    "nonparametric_bootstrap": "Nonparametric bootstrap",
    "nonparametric_bca": "Nonparametric BCa",
    "independence_sampler": "Independence sampler",
    "mcmc": "Random-walk sampler",
}


@dataclass(frozen=True)
class CoverageStudy:
    draws: int
    small_n: int
    at_small_n: dict[str, Coverage]
    at_n: dict[str, Coverage]
    confidence_intervals_agree: bool
    credible_intervals_agree: bool


@dataclass(frozen=True)
class NamedInterval:
    name: str
    low: float
    high: float
    width: float
    width_over_exact: float


@dataclass(frozen=True)
class Resampling:
    parametric: Bootstrap
    nonparametric: Bootstrap | Unavailable
    # Than the parametric interval. None where too few gaps or draws leave that open.
    nonparametric_is: Literal["wider", "narrower", "similar"] | None
    few_gaps: bool
    fewer_resamples: bool
    too_few_draws: bool
    independence_sampler: Sampling
    mcmc: Sampling
    proposal: ProposalFit
    comparison: dict[str, NamedInterval]


@optional
def solve_intervals(sample: Sample) -> dict[str, Interval]:
    return closed_form_intervals(sample.gaps, prior=sample.prior, level=sample.level)


@optional
def study_coverage(
    sample: Sample, estimates: Estimates | Unavailable, solved: dict[str, Interval] | Unavailable
) -> CoverageStudy:
    rate, intervals, rng = needed(estimates).mle, needed(solved), sample.rng("coverage")
    exact = intervals["exact"]
    near_exact = {
        key
        for key, each in intervals.items()
        if max(abs(each.low - exact.low), abs(each.high - exact.high)) < exact.width / 10
    }
    return CoverageStudy(
        draws=DRAWS,
        small_n=SMALL_N,
        at_small_n=coverage_at(sample, SMALL_N, rate, rng),
        at_n=coverage_at(sample, sample.gaps.size, rate, rng),
        confidence_intervals_agree={"wald", "score", "likelihood_ratio"} <= near_exact,
        credible_intervals_agree={"credible", "hpd"} <= near_exact,
    )


def coverage_at(sample: Sample, n: int, rate: float, rng: Generator) -> dict[str, Coverage]:
    rules = interval_rules(n, level=sample.level, prior=sample.prior)
    return coverages(rules | {"flat": credible_rule(n, sample.level, FLAT_PRIOR)}, n=n, rate=rate, rng=rng)


@optional
def resample(sample: Sample, solved: dict[str, Interval] | Unavailable, rate: WindowRate) -> Resampling:
    gaps, prior, level, every = sample.gaps, sample.prior, sample.level, dict(needed(solved))
    parametric = parametric_bootstrap(gaps, rng=sample.rng("parametric bootstrap"), level=level)
    nonparametric = attempt(nonparametric_bootstrap, gaps, rng=sample.rng("bootstrap"), level=level)
    blind = independence_sampler(gaps, rng=sample.rng("independence"), prior=prior, level=level)
    walk = random_walk_sampler(gaps, rng=sample.rng("random walk"), prior=prior, level=level)

    every |= {"parametric_bootstrap": parametric.percentile, "parametric_bca": parametric.bca}
    n_resamples, ratio = DRAWS, None
    if isinstance(nonparametric, Bootstrap):
        every |= {"nonparametric_bootstrap": nonparametric.percentile, "nonparametric_bca": nonparametric.bca}
        n_resamples = nonparametric.n_resamples
        if gaps.size >= FEW_GAPS and not too_few_draws(level, draws=n_resamples):
            ratio = nonparametric.percentile.width / parametric.percentile.width
    every |= {"independence_sampler": blind.interval, "mcmc": walk.interval, "cluster_robust": rate.interval}
    names = NAMES | {"cluster_robust": "Allowing for clustering" if rate.widened else "Poisson, whole window"}
    return Resampling(
        parametric=parametric,
        nonparametric=nonparametric,
        nonparametric_is=None if ratio is None else _compared(ratio),
        few_gaps=gaps.size < FEW_GAPS,
        fewer_resamples=n_resamples < DRAWS,
        too_few_draws=too_few_draws(level, draws=n_resamples),
        independence_sampler=blind,
        mcmc=walk,
        proposal=proposal_fit(gaps, prior=prior),
        comparison={
            key: NamedInterval(names[key], each.low, each.high, each.width, each.width / every["exact"].width)
            for key, each in every.items()
        },
    )


def _compared(ratio: float) -> Literal["wider", "narrower", "similar"]:
    return "wider" if ratio > 1.15 else "narrower" if ratio < 1 / 1.15 else "similar"


def every_interval(resampling: Resampling | Unavailable, rate: WindowRate) -> dict[str, Interval]:
    if isinstance(resampling, Unavailable):
        return {"cluster_robust": rate.interval}
    return {key: Interval(each.low, each.high) for key, each in resampling.comparison.items()}
