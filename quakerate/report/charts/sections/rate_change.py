"""Has the underlying rate changed: in the last year, or at any time?"""

import numpy as np

from quakerate.core import Floats
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.inference.periods import counts_per_period
from quakerate.report.charts.layers import DATE, Axis, Chart, Colour, bars, chart, line, ranges, rule
from quakerate.report.charts.running_count import dates, running_counts
from quakerate.sample.model import Sample
from quakerate.seismicity.rate.change_point import ChangePoint
from quakerate.seismicity.rate.recent import RECENT_DAYS
from quakerate.seismicity.rate.verdict import RateChange


def charts(findings: Findings) -> dict[str, Chart]:
    sample, result, found = findings.analysed, findings.rate_change, findings.declustering
    if result.needs:
        return {}
    days = sample.days if isinstance(found, Unavailable) else sample.days[found.mainshocks.is_mainshock]
    drawn = {"years": _years(sample, days, result)}
    if point := result.change_point:
        drawn["running"] = _running(sample, days, result)
        if point.change:
            drawn["when"] = _when(sample, point)
    return drawn


def _running(sample: Sample, days: Floats, result: RateChange) -> Chart:
    edges, noun = [0, *(period.end_days for period in result.periods)], f"{result.counted.capitalize()}s"
    counts = np.searchsorted(days, edges, side="right")
    return running_counts(
        sample,
        [(days, Colour.MAINSHOCKS, noun)],
        line(dates(sample, edges), counts, colour=Colour.EXPONENTIAL, label="A steady rate", dashed=True),
        rule(x=dates(sample, edges[1:-1]), label="Change"),
        noun=noun,
    )


def _years(sample: Sample, days: Floats, result: RateChange) -> Chart:
    """Years of 365 days, counted back from the window's end."""
    span = sample.window_days // RECENT_DAYS * RECENT_DAYS
    first = sample.window_days - span
    counts = counts_per_period(days[days >= first] - first, window_days=span, period_days=RECENT_DAYS)
    edges = first + RECENT_DAYS * np.arange(counts.size + 1)
    layers = [
        bars(dates(sample, edges[:-1]), counts[:-1], label="Earlier years"),
        bars(dates(sample, edges[-2:]), counts[-1:], colour=Colour.MAINSHOCKS, label="The last 365 days"),
        rule(y=result.expected_count, label="Earlier average"),
    ]
    if result.recent:
        passing = result.recent.passing_counts
        middle = dates(sample, [edges[-1] - RECENT_DAYS / 2])
        layers.append(ranges(middle, passing.low, passing.high, colour=Colour.GUIDE, label="Within chance"))
    return chart(
        *layers, x=DATE, y=Axis(f"{result.counted.capitalize()}s in 365 days", whole=True, zero=True)
    )


def _when(sample: Sample, point: ChangePoint) -> Chart:
    edges = dates(sample, np.linspace(0, sample.window_days, point.bin_chances.size + 1))
    return chart(
        bars(edges, point.bin_chances, colour=Colour.BAYES, label="Posterior of the date", opacity=0.9),
        x=DATE,
        y=Axis("Chance that the change falls here", percent=True, zero=True),
    )
