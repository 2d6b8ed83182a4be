"""Other laws for the gaps, and the wait still to come."""

import math

import numpy as np

from quakerate.core import Floats
from quakerate.findings.fit import spread_gaps
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, line, points, rule
from quakerate.seismicity.gaps.laws import GapLaws, median_wait, observed_median_wait


def charts(findings: Findings) -> dict[str, Chart]:
    comparison, wait, gaps = findings.gap_laws, findings.remaining_wait, spread_gaps(findings.analysed)
    if isinstance(comparison, Unavailable) or isinstance(wait, Unavailable):
        return {}
    gaps = gaps[gaps > 0]
    return {"densities": _densities(gaps, comparison), "wait": _waits(gaps, comparison, wait.elapsed_days)}


def _densities(gaps: Floats, comparison: GapLaws) -> Chart:
    logs = np.log10(gaps)
    heights, edges = np.histogram(logs, bins=min(math.isqrt(gaps.size) + 3, 40), density=True)
    days = np.geomspace(gaps.min(), gaps.max(), 120)
    curves = (
        line(
            days,
            math.log(10) * days * np.exp(fitted.parameters.log_density(days)),
            colour=Colour[name.upper()],
            label=name.capitalize(),
            # Their hues are near those of the gamma and the exponential.
            dashed=name in ("weibull", "mixture"),
        )
        for name, fitted in comparison.laws.items()
    )
    return chart(
        bars(10**edges, heights, label="Observed", opacity=0.4),
        *curves,
        x=Axis("Gap (days)", log=True),
        y=Axis("Share of gaps per factor of ten", zero=True),
        height=280,
    )


def _waits(gaps: Floats, comparison: GapLaws, elapsed: float) -> Chart:
    days = np.geomspace(np.quantile(gaps, 0.05), max(gaps.max(), elapsed), 30)
    layers = [points(days, observed_median_wait(days, gaps=gaps), colour=Colour.DATA, label="Observed")]
    for name in dict.fromkeys([comparison.best, "exponential"]):
        waits = median_wait(days, law=comparison.laws[name].parameters)
        layers.append(line(days, waits, colour=Colour[name.upper()], label=name.capitalize()))
    if elapsed >= days[0]:
        layers.append(rule(x=elapsed, label="The end of the data"))
    return chart(
        *layers,
        x=Axis("Time since the last event (days)", log=True),
        y=Axis("Median wait still to come (days)", zero=True),
    )
