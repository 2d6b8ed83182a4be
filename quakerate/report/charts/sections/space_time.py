"""The space-time model: the counts that it expects, beside those that came."""

import numpy as np

from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.layers import DATE, Axis, Chart, Colour, chart, line
from quakerate.report.charts.running_count import dates


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(fit := findings.space_time, Unavailable):
        return {}
    when = dates(findings.analysed, fit.edges)
    seen, expected, background = (
        np.r_[0, np.cumsum(counts)] for counts in (fit.seen, fit.expected, fit.background)
    )
    counts = chart(
        line(when, seen, colour=Colour.DATA, label="Observed"),
        line(when, expected, colour=Colour.SPACE_TIME, label="Expected", dashed=True),
        line(when, background, colour=Colour.MAINSHOCKS, label="Expected from the background"),
        x=DATE,
        y=Axis("Events so far"),
    )
    return {"counts": counts}
