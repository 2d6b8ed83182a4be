"""The ETAS model: its fit, and what it leaves unexplained."""

import numpy as np

from quakerate.core import Floats
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.layers import DATE, Axis, Chart, Colour, Layer, chart, line, rule
from quakerate.report.charts.running_count import dates
from quakerate.sample.model import Sample

_POINTS = 500


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(findings.etas, Unavailable):
        return {}
    sample, rescaled = findings.analysed, findings.etas.fit.expected_counts[:-1]
    return {"surplus": _surplus(sample, sample.days, rescaled), "gaps": _gaps(sample.days, rescaled)}


def _surplus(sample: Sample, days: Floats, rescaled: Floats) -> Chart:
    shown = np.unique(np.linspace(0, days.size - 1, _POINTS).astype(int))
    when, seen = dates(sample, days[shown]), shown + 1
    steady = days[shown] * days.size / sample.window_days
    return chart(
        rule(y=0),
        line(when, seen - steady, colour=Colour.EXPONENTIAL, label="A steady rate"),
        line(when, seen - rescaled[shown], colour=Colour.ETAS, label="ETAS"),
        x=DATE,
        y=Axis("Surplus so far (events)"),
    )


def _gaps(days: Floats, rescaled: Floats) -> Chart:
    n = days.size - 1
    ranks = np.unique(np.linspace(1, n, 200).astype(int))

    def shorter(gaps: Floats, colour: Colour, label: str) -> Layer:
        return line(
            np.maximum(np.sort(gaps)[ranks - 1] / gaps.mean(), 1e-12), ranks / n, colour=colour, label=label
        )

    ideal = np.geomspace(1e-4, 10, 60)
    return chart(
        shorter(np.diff(days), Colour.EXPONENTIAL, "On the ordinary clock"),
        shorter(np.diff(rescaled), Colour.ETAS, "On ETAS’s clock"),
        line(ideal, -np.expm1(-ideal), colour=Colour.GUIDE, label="A perfect fit", dashed=True, thin=True),
        x=Axis("Gap (multiples of the mean gap)", log=True, domain=(1e-4, 10)),
        y=Axis("Share of gaps that are shorter", percent=True, domain=(0, 1)),
    )
