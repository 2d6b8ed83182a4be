"""The first screen's figure."""

import numpy as np
import pandas as pd

from quakerate.core import Floats, Ints
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wording import level, size
from quakerate.report.charts.layers import DATE, Align, Axis, Chart, Colour, band, bars, chart, line, note


def headline(findings: Findings) -> tuple[Ints | None, Floats]:
    """For each bar: its mainshocks, and a whole bar's average count with the ends of its range.

    Where the rate has changed, the average is that at the bar's middle, and only the present one has a range.
    """
    periods, steps, found = findings.data.calendar, findings.rate_change.periods, findings.declustering
    middles = periods.edges[:-1] + (periods.edges[1:] - periods.edges[:-1]) / 2
    step = pd.DatetimeIndex([each.end for each in steps]).searchsorted(middles)
    ends = (findings.rate_change.present or findings.rate).interval
    rates = [(each.rate, np.nan, np.nan) for each in steps[:-1]] + [(steps[-1].rate, ends.low, ends.high)]
    averages = periods.unit_days * np.array(rates)[step].T
    if isinstance(found, Unavailable):
        return None, averages
    return periods.count(findings.analysed.days[found.mainshocks.is_mainshock]), averages


def charts(findings: Findings) -> dict[str, Chart]:
    sample, periods = findings.analysed, findings.data.calendar
    counts, edges = np.array(findings.data.counts), periods.edges
    mainshocks, ranges = headline(findings)
    steps, (low, high) = findings.rate_change.periods, ranges[1:, -1]
    bounds = pd.DatetimeIndex([*(step.start for step in steps), steps[-1].end])
    averages = [periods.unit_days * step.rate for step in (*steps, steps[-1])]
    layers = [
        band(bounds[-2:], low, high, colour=Colour.ROBUST, label=f"Its {level(sample.level)} range"),
        bars(edges, counts, label="All earthquakes", opacity=0.75),
    ]
    if mainshocks is not None:
        layers.append(bars(edges, mainshocks, colour=Colour.MAINSHOCKS, label="Mainshocks", opacity=1))
    layers.append(line(bounds, averages, colour=Colour.ROBUST, label="Average", step=True))

    largest = sample.events.iloc[int(np.argmax(sample.magnitudes))]
    period = int(edges.searchsorted(largest["time"], side="right")) - 1
    middle = edges[period] + (edges[period + 1] - edges[period]) / 2
    across = (period + 0.5) / len(counts)
    text = f"Largest: {size(largest['mag'])}"
    align: Align = "left" if across < 0.1 else "right" if across > 0.9 else "center"
    layers.append(note(pd.DatetimeIndex([middle]), counts[period], text, align=align))

    top = 1.12 * max(counts.max(), min(high, 2 * counts.max()))
    y = Axis(f"Earthquakes in the {periods.unit}", whole=True, domain=(0, top))
    drawing = chart(*layers, x=DATE, y=y, height=340)
    # The band is drawn first, to lie behind the bars, but is named after the line that it belongs to.
    return {"counts": Chart(drawing.spec, (*drawing.legend[1:], drawing.legend[0]))}
