"""The first screen's figure."""

import numpy as np
import pandas as pd

from quakerate.core import Floats, Ints
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wording import level, magnitude
from quakerate.report.charts.layers import DATE, Align, Axis, Chart, Colour, band, bars, chart, note, rule


def headline(findings: Findings) -> tuple[Ints | None, Floats]:
    """The mainshocks of each period, and a whole period's average count with the ends of its range."""
    periods, rate, found = findings.data.calendar, findings.rate, findings.declustering
    averages = periods.unit_days * np.array([rate.rate, rate.interval.low, rate.interval.high])
    if isinstance(found, Unavailable):
        return None, averages
    return periods.count(findings.analysed.days[found.gardner_knopoff.is_mainshock]), averages


def charts(findings: Findings) -> dict[str, Chart]:
    sample, periods = findings.analysed, findings.data.calendar
    counts, edges = np.array(findings.data.counts), periods.edges
    mainshocks, (average, low, high) = headline(findings)
    layers = [
        band(edges[[0, -1]], low, high, colour=Colour.ROBUST, label=f"Its {level(sample.level)} range"),
        bars(edges, counts, label="All earthquakes", opacity=0.75),
    ]
    if mainshocks is not None:
        layers.append(bars(edges, mainshocks, colour=Colour.MAINSHOCKS, label="Mainshocks", opacity=1))
    layers.append(rule(y=average, colour=Colour.ROBUST, label="Average", dashed=False))

    largest = sample.events.iloc[int(np.argmax(sample.magnitudes))]
    period = int(edges.searchsorted(largest["time"], side="right")) - 1
    middle = edges[period] + (edges[period + 1] - edges[period]) / 2
    across = (period + 0.5) / len(counts)
    text = f"Largest: {magnitude(largest['mag'])}"
    align: Align = "left" if across < 0.1 else "right" if across > 0.9 else "center"
    layers.append(note(pd.DatetimeIndex([middle]), counts[period], text, align=align))

    top = 1.12 * max(counts.max(), min(high, 2 * counts.max()))
    y = Axis(f"Earthquakes in the {periods.unit}", whole=True, domain=(0, top))
    drawing = chart(*layers, x=DATE, y=y, height=340)
    # The band is drawn first, to lie behind the bars, but is named after the line that it belongs to.
    return {"counts": Chart(drawing.spec, (*drawing.legend[1:], drawing.legend[0]))}
