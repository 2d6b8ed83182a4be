"""The first screen. Its numbers come from the other sections; this adds its figure and its units."""

from datetime import timedelta
from itertools import pairwise
from statistics import median

import numpy as np
import pandas as pd

from quakerate.catalog.overview import Calendar, calendar
from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.core import DAYS_PER_YEAR
from quakerate.sample import Sample
from quakerate.seismicity.forecast import SHORTEST_YEAR_DAYS
from quakerate.seismicity.robust import WindowRate
from quakerate.study import Study
from quakerate.tasks.charts import Align, Axis, Chart, Colour, band, bars, chart, note, rule
from quakerate.tasks.formatting import level, magnitude
from quakerate.tasks.section import Section, Unavailable, step
from quakerate.tasks.sections.declustering import Mainshocks

# Each with its length and the shortest window to speak of it, in days: a week's data give no yearly rate.
_UNITS = (("year", DAYS_PER_YEAR, SHORTEST_YEAR_DAYS), ("week", 7, 28), ("day", 1, 0))
_SHORTEST_WINDOW_DAYS = 1 / 24

# A page is stale when it has missed about two refreshes.
_STALE_AFTER_INTERVALS = 2.2
_STALE_LIMITS = (timedelta(days=2), timedelta(days=35))
_STALE_UNSCHEDULED = timedelta(days=7)


@step
def answer_section(
    sample: Sample,
    study: Study,
    history: CatalogVersions | None,
    rate: WindowRate,
    mainshocks: Mainshocks | Unavailable,
) -> Section:
    unit, unit_days, _ = next(each for each in _UNITS if sample.window_days >= each[2])
    periods = calendar(sample.window)
    has_mainshocks = isinstance(mainshocks, Mainshocks) and mainshocks.days.size > 0
    answer = {
        "unit": unit,
        "unit_days": unit_days,
        "too_short": sample.window_days < _SHORTEST_WINDOW_DAYS,
        "last_day": sample.window.end - pd.Timedelta(1, "us"),
        "mainshocks_lead": rate.dominated and has_mainshocks,
        "figure_unit": periods.unit,
        "figure_has_partial": any(periods.partial),
    }
    follows_the_present = study.end is None or study.end > sample.window.end
    run = {"stale_after": _stale_after(history) if history and follows_the_present else None}
    return Section(
        "answer", {"answer": answer, "run": run}, {"counts": _counts(sample, periods, rate, mainshocks)}
    )


def _stale_after(history: CatalogVersions) -> pd.Timestamp:
    times = [refresh.watermark for refresh in history.refreshes[-6:]]
    if len(times) < 3:
        return times[-1] + _STALE_UNSCHEDULED
    usual = median((later - earlier).total_seconds() for earlier, later in pairwise(times))
    shortest, longest = _STALE_LIMITS
    return times[-1] + min(max(timedelta(seconds=_STALE_AFTER_INTERVALS * usual), shortest), longest)


def _counts(
    sample: Sample, periods: Calendar, rate: WindowRate, mainshocks: Mainshocks | Unavailable
) -> Chart:
    counts, edges, days = periods.count(sample.days), periods.edges, periods.unit_days
    range_label = f"Its {level(sample.level)} range"
    layers = [
        band(
            edges[[0, -1]],
            rate.interval.low * days,
            rate.interval.high * days,
            colour=Colour.ROBUST,
            label=range_label,
        ),
        bars(edges, counts, label="All earthquakes", opacity=0.75),
    ]
    if isinstance(mainshocks, Mainshocks):
        layers.append(
            bars(
                edges, periods.count(mainshocks.days), colour=Colour.MAINSHOCKS, label="Mainshocks", opacity=1
            )
        )
    layers.append(rule(y=rate.rate * days, colour=Colour.ROBUST, label="Average", dashed=False))

    largest = sample.events.iloc[int(np.argmax(sample.magnitudes))]
    period = int(edges.searchsorted(largest["time"], side="right")) - 1
    middle = edges[period] + (edges[period + 1] - edges[period]) / 2
    across = (period + 0.5) / len(counts)
    text = f"Largest: {magnitude(largest['mag'])}"
    align: Align = "left" if across < 0.1 else "right" if across > 0.9 else "center"
    layers.append(note(pd.DatetimeIndex([middle]), counts[period], text, align=align))

    top = 1.12 * max(counts.max(), min(rate.interval.high * days, 2 * counts.max()))
    y = Axis(f"Earthquakes in the {periods.unit}", whole=True, domain=(0, top))
    drawing = chart(*layers, x=Axis("Date (UTC)", time=True), y=y, height=340)
    # The band is drawn first, to lie behind the bars, but is named after the line that it belongs to.
    return Chart(drawing.spec, (*drawing.legend[1:], drawing.legend[0]))
