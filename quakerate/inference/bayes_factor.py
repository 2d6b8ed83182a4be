"""The Bayes factor of "any rate, drawn from the prior" over one claimed rate."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from quakerate.core import Floats, Gamma, Interval
from quakerate.errors import NotEnoughData
from quakerate.inference.checks import check_level, check_positive, check_prior, count_and_total
from quakerate.inference.distributions import ratios_at_excess
from quakerate.inference.intervals import likelihood_ratio_rule
from quakerate.inference.likelihood_ratio import likelihood_ratio_statistic

# Kass and Raftery (1995): the factors at which each grade of evidence gives way to the next.
_GRADES = ("slight", "positive", "strong", "very strong")
GRADE_LIMITS = (3, 20, 150)


@dataclass(frozen=True)
class BayesFactor:
    log10: float  # above 0 is evidence against the claim
    favours: Literal["claim", "alternative"]
    evidence: str
    log10_posterior_odds: float  # of the alternative
    log10_claim_probability: float


@dataclass(frozen=True)
class Lindley:
    """The claims on which the Bayes factor and Wilks' likelihood-ratio test disagree."""

    favoured: Interval  # the claims with a Bayes factor below 1
    not_rejected: Interval
    # Rejected and yet favoured: one range on each side of the estimate, or none.
    paradox: tuple[Interval, ...]
    holds_claim: bool | None  # None: no claim was given


def log10_bayes_factors(gaps: ArrayLike, *, null_rates: ArrayLike, prior: Gamma) -> Floats:
    n, total_days = count_and_total(gaps)
    # The statistic depends on the claim and the total only through their product.
    misfit = likelihood_ratio_statistic(null_rates, n=n, null_rate=total_days) / 2
    return (misfit - _occam_penalty(n, total_days, prior)) / math.log(10)


def bayes_factor(
    gaps: ArrayLike, *, null_rate: float, prior: Gamma, claim_probability: float = 0.5
) -> BayesFactor:
    """`claim_probability` is the claim's prior probability. It moves the odds, and not the factor."""
    check_positive(null_rate=null_rate)
    check_level(claim_probability, name="claim_probability")
    log10 = float(log10_bayes_factors(gaps, null_rates=null_rate, prior=prior))
    log_factor = log10 * math.log(10)
    log_odds = log_factor - float(special.logit(claim_probability))
    return BayesFactor(
        log10=log10,
        favours="alternative" if log10 > 0 else "claim",
        evidence=_GRADES[bisect_right(GRADE_LIMITS, abs(log_factor), key=math.log)],
        log10_posterior_odds=log_odds / math.log(10),
        log10_claim_probability=-float(np.logaddexp(0, log_odds)) / math.log(10),
    )


def lindley_paradox(
    gaps: ArrayLike, *, prior: Gamma, level: float = 0.95, null_rate: float | None = None
) -> Lindley:
    """The prior stays fixed while the claim varies."""
    n, total_days = count_and_total(gaps)
    ratios = ratios_at_excess(_occam_penalty(n, total_days, prior) / n)
    favoured = Interval(ratios.low * n / total_days, ratios.high * n / total_days)
    kept = likelihood_ratio_rule(n, level).at(total_days)
    both_sides = (Interval(favoured.low, kept.low), Interval(kept.high, favoured.high))
    paradox = both_sides if favoured.high > kept.high else ()
    holds_claim = None if null_rate is None else any(null_rate in side for side in paradox)
    return Lindley(favoured, kept, paradox, holds_claim)


def _occam_penalty(n: int, total_days: float, prior: Gamma) -> float:
    """The log of the highest likelihood over the likelihood averaged over the prior."""
    check_prior(prior)
    if not prior.is_proper:
        raise NotEnoughData("a proper prior: under an improper one the Bayes factor does not exist")
    # Through betaln and log1p, which keep their digits under a prior of very large shape.
    log_average = (
        math.lgamma(n)
        - float(special.betaln(prior.shape, n))
        - prior.shape * math.log1p(total_days / prior.rate)
        - n * math.log(prior.rate + total_days)
    )
    return max(n * (math.log(n / total_days) - 1) - log_average, 0.0)
