"""Three ways to weigh a claimed rate, and why n and S are all that any of them uses."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from quakerate.core import Floats, Gamma
from quakerate.inference.bayes_factor import (
    BayesFactor,
    Lindley,
    bayes_factor,
    lindley_paradox,
    log10_bayes_factors,
)
from quakerate.inference.estimators import estimate_rate
from quakerate.inference.likelihood_ratio import (
    CriticalValue,
    critical_values,
    exact_critical_value,
    likelihood_ratio_test,
    simulated_power,
    two_sided_power,
)
from quakerate.inference.most_powerful import (
    Alternative,
    detectable_ratio,
    most_powerful_test,
    one_sided_power,
)
from quakerate.inference.simulation import DRAWS, too_few_draws
from quakerate.inference.sufficiency import Lookalike, lookalikes
from quakerate.report.charts.exponential import POINTS, section_or_needs
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, rule
from quakerate.sample.model import Sample
from quakerate.tasks.section import Section, Unavailable, attempt, step

SMALL_N = 50
POWER = 0.8
ALTERNATIVES: tuple[Alternative, ...] = ("greater", "less")
# The last is the customary vague prior, which shows how far vagueness alone can move a Bayes factor.
OTHER_PRIORS = (Gamma(1, 1), Gamma(1, 8), Gamma(0.001, 0.001))
NO_CLAIM = Unavailable("a claimed rate, which --null-rate gives")

RATIO = Axis("True rate over the claimed rate")
REJECTS = Axis("Chance of rejecting the claim", percent=True, domain=(0, 1))


@step
def hypotheses_section(sample: Sample) -> Section:
    return section_or_needs("hypotheses", lambda: _build(sample))


def _build(sample: Sample) -> Section:
    gaps, n, level, rng = sample.gaps, sample.gaps.size, sample.level, sample.rng("hypotheses")
    priors = [prior for prior in dict.fromkeys((sample.prior, *OTHER_PRIORS)) if prior.is_proper]
    paradoxes = [
        lindley_paradox(gaps, prior=prior, level=level, null_rate=sample.null_rate) for prior in priors
    ]
    at_small_n = critical_values(n=SMALL_N, rng=rng, level=level)
    alike = attempt(lookalikes, gaps, rng=rng)
    results = {
        "size": round(1 - level, 15),
        "draws": DRAWS,
        "too_few_draws": too_few_draws(level),
        "power": POWER,
        "detectable_ratio": {
            side: detectable_ratio(n=n, alternative=side, level=level, power=POWER) for side in ALTERNATIVES
        },
        "critical_values": critical_values(n=n, rng=rng, level=level),
        "small_n": SMALL_N,
        "critical_values_at_small_n": at_small_n,
        "priors": [
            {
                "prior": prior,
                "is_the_studys": prior == sample.prior,
                "bayes_factor": _bayes_factor(sample, prior),
                "lindley": paradox,
            }
            for prior, paradox in zip(priors, paradoxes, strict=True)
        ],
        "sufficiency": alike,
    }
    charts = {
        "one_sided": _one_sided_power(n, level),
        "two_sided": _two_sided_power(at_small_n, level, rng),
        "lindley": _lindley(gaps, priors[0], paradoxes[0], sample.null_rate),
    }
    if not isinstance(alike, Unavailable):
        charts["sufficiency"] = _running_counts(alike)
    return Section("hypotheses", {"tests": _tests(sample), "hypotheses": results}, charts)


def _tests(sample: Sample) -> dict[str, object]:
    if sample.null_rate is None:
        return dict.fromkeys(("ump", "ump_less", "likelihood_ratio", "bayes_factor"), NO_CLAIM)
    gaps, claim, level = sample.gaps, sample.null_rate, sample.level
    return {
        "ump": most_powerful_test(gaps, null_rate=claim, alternative="greater", level=level),
        "ump_less": most_powerful_test(gaps, null_rate=claim, alternative="less", level=level),
        "likelihood_ratio": likelihood_ratio_test(gaps, null_rate=claim, level=level),
        "bayes_factor": _bayes_factor(sample, sample.prior),
    }


def _bayes_factor(sample: Sample, prior: Gamma) -> BayesFactor | Unavailable:
    if sample.null_rate is None:
        return NO_CLAIM
    return attempt(bayes_factor, sample.gaps, null_rate=sample.null_rate, prior=prior)


def _telling_ratios(n: int, level: float) -> tuple[float, float]:
    """The range over which both one-sided tests go from an even chance of rejecting to near certainty."""
    ratios = [
        detectable_ratio(n=n, alternative=side, level=level, power=power)
        for side in ALTERNATIVES
        for power in (0.5, 0.999)
    ]
    return min(ratios), max(ratios)


def _one_sided_power(n: int, level: float) -> Chart:
    low, high = _telling_ratios(n, level)
    ratios = np.geomspace(min(low, 1 - n**-0.5 / 2), max(high, 1 + n**-0.5), POINTS)
    greater, less = (one_sided_power(ratios, n=n, alternative=side, level=level) for side in ALTERNATIVES)
    both = two_sided_power(ratios, n=n, critical_value=exact_critical_value(n=n, level=level))
    return chart(
        line(ratios, greater, colour=Colour.EXPONENTIAL, label="Test for a higher rate"),
        line(ratios, less, colour=Colour.EXPONENTIAL, label="Test for a lower rate", dashed=True),
        line(ratios, both, colour=Colour.LIKELIHOOD_RATIO, label="Two-sided likelihood ratio"),
        rule(y=1 - level, label="Size"),
        x=replace(RATIO, log=high > 10 * low),
        y=REJECTS,
    )


def _two_sided_power(values: Mapping[str, CriticalValue], level: float, rng: np.random.Generator) -> Chart:
    low, high = _telling_ratios(SMALL_N, level)
    ratios = np.linspace(min(low, 0.4), max(high, 2), 81)
    power = {
        key: two_sided_power(ratios, n=SMALL_N, critical_value=each.value) for key, each in values.items()
    }
    tried = ratios[::5]
    found = [
        simulated_power(ratio, n=SMALL_N, critical_value=values["wilks"].value, rng=rng) for ratio in tried
    ]
    return chart(
        line(ratios, power["wilks"], colour=Colour.LIKELIHOOD_RATIO, label="Wilks’ critical value"),
        line(ratios, power["exact"], colour=Colour.EXPONENTIAL, label="Exact", dashed=True),
        line(ratios, power["simulated"], colour=Colour.BOOTSTRAP, label="Simulated", thin=True),
        points(tried, found, colour=Colour.DATA, label="Wilks’ test run on simulated samples"),
        x=RATIO,
        y=REJECTS,
    )


def _lindley(gaps: Floats, prior: Gamma, paradox: Lindley, claim: float | None) -> Chart:
    rate, kept = estimate_rate(gaps).mle, paradox.not_rejected
    low, high = min(paradox.favoured.low, kept.low), max(paradox.favoured.high, kept.high)
    # A prior far from the data can favour claims down to almost 0.
    claims = np.geomspace(max(low * (low / rate) ** 0.4, rate / 1e4), high * (high / rate) ** 0.3, POINTS)
    log10 = log10_bayes_factors(gaps, null_rates=claims, prior=prior)
    shading = [
        band(
            [max(side.low, claims[0]), side.high],
            log10.min(),
            log10.max(),
            colour=Colour.WALD,
            label="Paradox",
        )
        for side in paradox.paradox
    ]
    in_view = claim is not None and claims[0] <= claim <= claims[-1]
    return chart(
        *shading,
        rule(y=0, colour=Colour.DATA, dashed=False),
        line(claims, log10, colour=Colour.BAYES, label="Bayes factor"),
        rule(
            x=[kept.low, kept.high], colour=Colour.LIKELIHOOD_RATIO, label="Wilks’ test rejects beyond these"
        ),
        *([rule(x=claim, label="The claim")] if in_view else []),
        x=Axis("Claimed rate (per day)", log=bool(claims[-1] > 10 * claims[0])),
        y=Axis("Bayes factor (log₁₀)"),
    )


def _running_counts(sets: Mapping[str, Lookalike]) -> Chart:
    styles = {
        "even": ("Evenly spaced", Colour.UNBIASED),
        "model": ("Drawn from the model", Colour.EXPONENTIAL),
        "observed": ("Observed", Colour.DATA),
    }
    n = sets["observed"].gaps.size
    counts = np.unique(np.linspace(0, n, 150).astype(int))
    layers = [
        line(np.append(0, sets[key].gaps.cumsum())[counts], counts, colour=colour, label=name, step=n < 150)
        for key, (name, colour) in styles.items()
    ]
    return chart(*layers, x=Axis("Time since the first event (days)"), y=Axis("Gaps completed", whole=True))
