"""Three ways to weigh a claimed rate, and why n and S are all that any of them uses."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from quakerate.core import Floats
from quakerate.findings.exponential.hypotheses import ALTERNATIVES, SMALL_N, UnderPrior
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.bayes_factor import log10_bayes_factors
from quakerate.inference.estimators import Lookalike
from quakerate.inference.likelihood_ratio import CriticalValue, simulated_power, two_sided_power
from quakerate.inference.most_powerful import detectable_ratio, one_sided_power
from quakerate.report.charts.exponential import POINTS
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, rule

RATIO = Axis("True rate over the claimed rate")
REJECTS = Axis("Chance of rejecting the claim", percent=True, domain=(0, 1))


def charts(findings: Findings) -> dict[str, Chart]:
    sample, found, estimates = findings.analysed, findings.hypotheses, findings.estimates
    if isinstance(found, Unavailable) or isinstance(estimates, Unavailable):
        return {}
    drawn = {
        "one_sided": _one_sided_power(sample.gaps.size, sample.level, found.critical_values["exact"].value),
        "two_sided": _two_sided_power(found.critical_values_at_small_n, sample.level, sample.rng("power")),
        "lindley": _lindley(sample.gaps, estimates.mle, found.priors[0], sample.null_rate),
    }
    if not isinstance(found.sufficiency, Unavailable):
        drawn["sufficiency"] = _running_counts(found.sufficiency)
    return drawn


def _telling_ratios(n: int, level: float) -> tuple[float, float]:
    """The range over which both one-sided tests go from an even chance of rejecting to near certainty."""
    cases = product(ALTERNATIVES, (0.5, 0.999))
    ratios = [detectable_ratio(n=n, alternative=side, level=level, power=power) for side, power in cases]
    return min(ratios), max(ratios)


def _one_sided_power(n: int, level: float, critical_value: float) -> Chart:
    low, high = _telling_ratios(n, level)
    ratios = np.geomspace(min(low, 1 - n**-0.5 / 2), max(high, 1 + n**-0.5), POINTS)
    greater, less = (one_sided_power(ratios, n=n, alternative=side, level=level) for side in ALTERNATIVES)
    both = two_sided_power(ratios, n=n, critical_value=critical_value)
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


def _lindley(gaps: Floats, rate: float, under: UnderPrior, claim: float | None) -> Chart:
    prior, paradox, kept = under.prior, under.lindley, under.lindley.not_rejected
    low, high = min(paradox.favoured.low, kept.low), max(paradox.favoured.high, kept.high)
    # A prior far from the data can favour claims down to almost 0.
    claims = np.geomspace(max(low * (low / rate) ** 0.4, rate / 1e4), high * (high / rate) ** 0.3, POINTS)
    log10 = log10_bayes_factors(gaps, null_rates=claims, prior=prior)
    sides = ([max(side.low, claims[0]), side.high] for side in paradox.paradox)
    shading = (band(side, log10.min(), log10.max(), colour=Colour.WALD, label="Paradox") for side in sides)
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
