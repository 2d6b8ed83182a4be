"""Three ways to weigh a claimed rate, what they could detect, and why n and S are all that they use."""

from dataclasses import dataclass

from quakerate.core import Gamma
from quakerate.findings.unavailable import Unavailable, attempt, optional
from quakerate.inference.bayes_factor import BayesFactor, Lindley, bayes_factor, lindley_paradox
from quakerate.inference.estimators import Lookalike, lookalikes
from quakerate.inference.likelihood_ratio import (
    CriticalValue,
    LikelihoodRatioTest,
    critical_values,
    likelihood_ratio_test,
)
from quakerate.inference.most_powerful import Alternative, OneSidedTest, detectable_ratio, most_powerful_test
from quakerate.inference.simulation import DRAWS, too_few_draws
from quakerate.sample.model import Sample

SMALL_N = 50
POWER = 0.8
ALTERNATIVES: tuple[Alternative, ...] = ("greater", "less")
# The last is the customary vague prior, which shows how far vagueness alone can move a Bayes factor.
OTHER_PRIORS = (Gamma(1, 1), Gamma(1, 8), Gamma(0.001, 0.001))
NO_CLAIM = Unavailable("a claimed rate, which --null-rate gives")


@dataclass(frozen=True)
class ClaimTests:
    ump: OneSidedTest | Unavailable = NO_CLAIM
    ump_less: OneSidedTest | Unavailable = NO_CLAIM
    likelihood_ratio: LikelihoodRatioTest | Unavailable = NO_CLAIM
    bayes_factor: BayesFactor | Unavailable = NO_CLAIM
    # The side on which a one-sided test rejects the claim.
    points_to: Alternative | None = None


@dataclass(frozen=True)
class UnderPrior:
    prior: Gamma
    is_the_studys: bool
    bayes_factor: BayesFactor | Unavailable
    lindley: Lindley


@dataclass(frozen=True)
class Hypotheses:
    size: float
    draws: int
    too_few_draws: bool
    power: float
    # None where the size is no less than that power.
    detectable_ratio: dict[Alternative, float] | None
    critical_values: dict[str, CriticalValue]
    small_n: int
    critical_values_at_small_n: dict[str, CriticalValue]
    priors: tuple[UnderPrior, ...]
    sufficiency: dict[str, Lookalike] | Unavailable


@optional
def weigh_claim(sample: Sample) -> ClaimTests:
    gaps, claim, level = sample.gaps, sample.null_rate, sample.level
    if claim is None:
        return ClaimTests()
    sides = {
        side: most_powerful_test(gaps, null_rate=claim, alternative=side, level=level)
        for side in ALTERNATIVES
    }
    nearer = min(sides, key=lambda side: sides[side].log10_pvalue)
    return ClaimTests(
        ump=sides["greater"],
        ump_less=sides["less"],
        likelihood_ratio=likelihood_ratio_test(gaps, null_rate=claim, level=level),
        bayes_factor=attempt(bayes_factor, gaps, null_rate=claim, prior=sample.prior),
        points_to=nearer if sides[nearer].rejected else None,
    )


@optional
def study_tests(sample: Sample) -> Hypotheses:
    gaps, n, level, claim = sample.gaps, sample.gaps.size, sample.level, sample.null_rate
    rng = sample.rng("hypotheses")
    priors = tuple(
        UnderPrior(
            prior,
            prior == sample.prior,
            NO_CLAIM if claim is None else bayes_factor(gaps, null_rate=claim, prior=prior),
            lindley_paradox(gaps, prior=prior, level=level, null_rate=claim),
        )
        for prior in dict.fromkeys((sample.prior, *OTHER_PRIORS))
        if prior.is_proper
    )
    ratios = {
        side: detectable_ratio(n=n, alternative=side, level=level, power=POWER) for side in ALTERNATIVES
    }
    return Hypotheses(
        size=round(1 - level, 15),
        draws=DRAWS,
        too_few_draws=too_few_draws(level),
        power=POWER,
        detectable_ratio=ratios if round(1 - level, 15) < POWER else None,
        small_n=SMALL_N,
        critical_values_at_small_n=critical_values(n=SMALL_N, rng=rng, level=level),
        sufficiency=attempt(lookalikes, gaps, rng=rng),
        critical_values=critical_values(n=n, rng=rng, level=level),
        priors=priors,
    )
