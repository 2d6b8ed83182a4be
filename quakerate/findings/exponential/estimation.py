"""Three estimates of the gaps' rate, and how far each would stray over repeated samples."""

from dataclasses import dataclass

from numpy.random import Generator

from quakerate.core import Gamma
from quakerate.findings.unavailable import Unavailable, attempt, needed, optional
from quakerate.inference import moments
from quakerate.inference.estimators import Estimates, GapSummary, estimate_rate, estimators, summarize_gaps
from quakerate.inference.moments import Convergence, convergence
from quakerate.inference.simulation import DRAWS, simulate_totals
from quakerate.sample.model import Sample

# Gaps that span less of the window than this say little about the rest of it.
MOST_OF_WINDOW = 0.9
# Times cut more coarsely than this share of the mean gap show in the histograms.
COARSE_SHARE_OF_GAP = 0.01
SMALL_N = 10
TOLERANCE = 0.1
SIZES = (5, 20, 50, 100, 300, 500, 1_000, 2_000, 10_000)
# Stands in for an improper prior, to show what a misplaced one costs: its mean over the estimate.
MISPLACED_BY = 4


@dataclass(frozen=True)
class RateEstimates(Estimates):
    window_rate: float


@dataclass(frozen=True)
class WindowRateOnly(Unavailable):
    window_rate: float


@dataclass(frozen=True)
class Gaps:
    gaps: GapSummary
    share_of_window: float
    spans_window: bool
    coarse_times: bool


@dataclass(frozen=True)
class SmallSample:
    n: int
    prior: Gamma
    prior_is_the_studys: bool
    prior_mean: float
    estimators: dict[str, moments.Accuracy]
    fixed_prior_beats_mle: bool
    cramer_rao_bound: float
    bayes_risk: dict[str, float] | Unavailable


@dataclass(frozen=True)
class Precision:
    draws: int
    rate: float
    at_n: dict[str, moments.Accuracy]
    relative_bias: float
    # The MLE's fourth moment does not exist, so simulated variances do not settle.
    simulation_is_rough: bool
    small_sample: SmallSample
    bayes_risk: dict[str, float] | Unavailable
    information: moments.Information
    convergence: tuple[Convergence, ...]
    convergence_at_n: Convergence


def estimate_rates(sample: Sample, window_rate: float) -> RateEstimates | WindowRateOnly:
    found = attempt(estimate_rate, sample.gaps, prior=sample.prior)
    kind = WindowRateOnly if isinstance(found, Unavailable) else RateEstimates
    return kind(**vars(found), window_rate=window_rate)


@optional
def describe_gaps(sample: Sample) -> Gaps:
    summary = summarize_gaps(sample.gaps)
    share = summary.total_days / sample.window_days
    coarse = sample.catalog.time_resolution_days > COARSE_SHARE_OF_GAP * summary.mean_days
    return Gaps(summary, share, share >= MOST_OF_WINDOW, coarse)


@optional
def judge_estimators(sample: Sample, estimates: Estimates | Unavailable) -> Precision:
    n, rate, rng = sample.gaps.size, needed(estimates).mle, sample.rng("precision")
    prior = sample.prior if sample.prior.is_proper else Gamma(1, 1 / (MISPLACED_BY * rate))
    at_n = moments.compare_estimators(n=n, rate=rate, prior=sample.prior, rng=rng)
    small = under_both_priors(SMALL_N, rate, prior, rng)
    return Precision(
        draws=DRAWS,
        rate=rate,
        at_n=at_n,
        relative_bias=at_n["mle"].exact.bias / rate,
        simulation_is_rough=n <= 4,
        small_sample=SmallSample(
            n=SMALL_N,
            prior=prior,
            prior_is_the_studys=sample.prior.is_proper,
            prior_mean=prior.shape / prior.rate,
            estimators=small,
            fixed_prior_beats_mle=small["posterior_mean"].exact.mse < small["mle"].exact.mse,
            cramer_rao_bound=moments.cramer_rao_bound(n=SMALL_N, rate=rate),
            bayes_risk=attempt(moments.bayes_risks, n=SMALL_N, prior=sample.prior),
        ),
        bayes_risk=attempt(moments.bayes_risks, n=n, prior=sample.prior),
        information=moments.information(n=n, rate=rate, rng=rng),
        convergence=tuple(convergence(size, rng=rng, tolerance=TOLERANCE) for size in SIZES),
        convergence_at_n=convergence(n, rng=rng, tolerance=TOLERANCE),
    )


def under_both_priors(n: int, rate: float, prior: Gamma, rng: Generator) -> dict[str, moments.Accuracy]:
    """The three estimators, and the posterior mean under a prior that is centred on the truth."""
    every = estimators(n, prior=prior) | {
        "centred": estimators(n, prior=Gamma(1, 1 / rate))["posterior_mean"]
    }
    total_days = simulate_totals(n=n, rate=rate, rng=rng)
    return {key: moments.accuracy(each, rate=rate, total_days=total_days) for key, each in every.items()}
