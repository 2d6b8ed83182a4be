"""Magnitudes: whether the catalog is complete, the b-value, and how often larger events come."""

import numpy as np

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, rule
from quakerate.sample.model import Sample
from quakerate.seismicity.magnitudes.b_value import BValue, share_at_or_above
from quakerate.seismicity.magnitudes.completeness import CompletenessCheck
from quakerate.seismicity.magnitudes.return_periods import ReturnPeriod


def charts(findings: Findings) -> dict[str, Chart]:
    found, drawn = findings.magnitudes, {}
    if isinstance(found.check, CompletenessCheck):
        drawn["bins"] = _bins(found.check, findings.study.min_magnitude)
    if not isinstance(law := found.law, Unavailable):
        drawn["law"] = _law(findings.analysed, law.min_magnitude, law.b, law.return_periods)
    return drawn


def _bins(check: CompletenessCheck, threshold: float) -> Chart:
    found = check.overall
    layers = [
        points(found.bin_magnitudes, found.bin_counts, colour=Colour.DATA, label="Recorded"),
        rule(x=threshold, label="The study’s threshold"),
    ]
    complete_from = check.suggested_min_magnitude if check.incomplete else found.complete_from
    if complete_from is not None:
        layers.append(rule(x=complete_from, colour=Colour.MAGNITUDE_LAW, label="Complete from", dashed=False))
    marked = [threshold, *found.bin_magnitudes, *([] if complete_from is None else [complete_from])]
    ends = min(marked) - 0.2, max(marked) + 0.2
    return chart(*layers, x=Axis("Magnitude", domain=ends), y=Axis("Events in the bin", log=True))


def _law(sample: Sample, anchor: float, law: BValue, rows: tuple[ReturnPeriod, ...]) -> Chart:
    years = sample.window_days / DAYS_PER_YEAR
    values, counts = np.unique(sample.magnitudes, return_counts=True)
    reaching = np.cumsum(counts[::-1])[::-1]
    # Evenly spaced on the log axis, which keeps every one of the largest events.
    shown = np.unique(values.size - np.geomspace(1, values.size, 150).round().astype(int))
    ends = np.array([anchor, values[-1]])
    fitted = (
        law.n / years * share_at_or_above(ends, min_magnitude=anchor, b=law.value, bin_width=law.bin_width)
    )
    low, high = (
        DAYS_PER_YEAR * np.reshape([(row.rate_range.low, row.rate_range.high) for row in rows], (-1, 2)).T
    )
    return chart(
        band(
            [row.magnitude for row in rows], low, high, colour=Colour.MAGNITUDE_LAW, label="Range of the law"
        ),
        points(values[shown], reaching[shown] / years, colour=Colour.DATA, label="Observed", size=20),
        line(ends, fitted, colour=Colour.MAGNITUDE_LAW, label="Gutenberg-Richter law"),
        x=Axis("Magnitude"),
        y=Axis("Events this large or larger (per year)", log=True),
        height=280,
    )
