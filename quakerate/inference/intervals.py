"""Confidence and credible intervals for the rate of exponential gaps."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike
from scipy import stats

from quakerate.core import JEFFREYS, Gamma, Interval
from quakerate.inference.checks import check_level, check_prior, check_whole, count_and_total
from quakerate.inference.distributions import equal_tailed, level_set, normal_critical, ratios_at_excess


@dataclass(frozen=True)
class ExactBounds:
    """Each one-sided bound holds at the full level by itself."""

    two_sided: Interval
    at_least: float
    at_most: float

    def reciprocal(self) -> "ExactBounds":
        """From bounds on the rate to bounds on the mean gap, or back."""
        both = Interval(1 / self.two_sided.high, 1 / self.two_sided.low)
        return ExactBounds(both, 1 / self.at_most, 1 / self.at_least)


@dataclass(frozen=True)
class Rule:
    """Each interval here runs from low / (S + prior_days) to high / (S + prior_days).

    The three constants do not depend on the gaps, so coverage has a closed form.
    """

    low: float
    high: float
    prior_days: float = 0.0

    def at(self, total_days: float) -> Interval:
        days = total_days + self.prior_days
        return Interval(self.low / days, self.high / days)


def wald_rule(n: int, level: float) -> Rule:
    margin = normal_critical(level) * math.sqrt(n)
    return Rule(max(n - margin, 0.0), n + margin)


def score_rule(n: int, level: float) -> Rule:
    margin = normal_critical(level) / math.sqrt(n)
    return Rule(n / (1 + margin), n / (1 - margin) if margin < 1 else math.inf)


def likelihood_ratio_rule(n: int, level: float) -> Rule:
    ratios = ratios_at_excess(normal_critical(level) ** 2 / (2 * n))
    return Rule(n * ratios.low, n * ratios.high)


def credible_rule(n: int, level: float, prior: Gamma) -> Rule:
    check_prior(prior)
    ends = equal_tailed(Gamma(prior.shape + n, 1.0), level)
    return Rule(ends.low, ends.high, prior.rate)


def hpd_rule(n: int, level: float, prior: Gamma) -> Rule:
    check_prior(prior)
    check_level(level)
    shape = prior.shape + n
    if shape <= 1:  # the density falls from 0 on
        return Rule(0.0, float(stats.gamma.ppf(level, shape)), prior.rate)
    ends = level_set(shape, peak=shape - 1, level=level)
    return Rule(ends.low, ends.high, prior.rate)


def interval_rules(n: int, *, level: float, prior: Gamma) -> dict[str, Rule]:
    check_whole(n=n)
    return {
        # λS is Gamma(n, 1) both over repeated samples and under the posterior from Jeffreys' prior.
        "exact": credible_rule(n, level, JEFFREYS),
        "wald": wald_rule(n, level),
        "score": score_rule(n, level),
        "likelihood_ratio": likelihood_ratio_rule(n, level),
        "credible": credible_rule(n, level, prior),
        "hpd": hpd_rule(n, level, prior),
    }


def closed_form_intervals(
    gaps: ArrayLike, *, prior: Gamma = JEFFREYS, level: float = 0.95
) -> dict[str, Interval]:
    """All six intervals of this module, by name."""
    n, total_days = count_and_total(gaps)
    return {name: rule.at(total_days) for name, rule in interval_rules(n, level=level, prior=prior).items()}


def _apply(rule: Callable[..., Rule], gaps: ArrayLike, *options: float | Gamma) -> Interval:
    n, total_days = count_and_total(gaps)
    return rule(n, *options).at(total_days)


def exact_interval(gaps: ArrayLike, *, level: float = 0.95) -> Interval:
    """From the pivot 2λS ~ χ²(2n). It covers at exactly `level` for every n."""
    return _apply(credible_rule, gaps, level, JEFFREYS)


def exact_bounds(gaps: ArrayLike, *, level: float = 0.95) -> ExactBounds:
    """Two-sided and one-sided bounds on the rate. `.reciprocal()` gives those on the mean gap."""
    law = Gamma(*count_and_total(gaps))
    at_least, at_most = (float(stats.gamma.ppf(each, law.shape)) / law.rate for each in (1 - level, level))
    return ExactBounds(equal_tailed(law, level), at_least, at_most)


def wald_interval(gaps: ArrayLike, *, level: float = 0.95) -> Interval:
    """The estimate ± z standard errors, cut at 0."""
    return _apply(wald_rule, gaps, level)


def score_interval(gaps: ArrayLike, *, level: float = 0.95) -> Interval:
    """The rates within z of their own standard errors of the estimate. Unbounded above when n ≤ z²."""
    return _apply(score_rule, gaps, level)


def likelihood_ratio_interval(gaps: ArrayLike, *, level: float = 0.95) -> Interval:
    """The rates that the likelihood-ratio test, with Wilks' critical value, does not reject."""
    return _apply(likelihood_ratio_rule, gaps, level)


def credible_interval(gaps: ArrayLike, *, prior: Gamma = JEFFREYS, level: float = 0.95) -> Interval:
    """Leaves equal posterior probability in each tail."""
    return _apply(credible_rule, gaps, level, prior)


def hpd_interval(gaps: ArrayLike, *, prior: Gamma = JEFFREYS, level: float = 0.95) -> Interval:
    """The highest posterior density: the shortest interval that holds `level` of the posterior."""
    return _apply(hpd_rule, gaps, level, prior)
