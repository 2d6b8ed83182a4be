"""Magnitudes: whether the catalog is complete, the b-value, and how often larger events come."""

import numpy as np
import pandas as pd

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings.magnitudes import Law, Magnitudes
from quakerate.findings.model import Findings
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, ranges, rule
from quakerate.sample.model import Sample
from quakerate.seismicity.magnitudes.b_value import share_at_or_above
from quakerate.seismicity.magnitudes.completeness import Completeness
from quakerate.seismicity.magnitudes.threshold import CompletenessCheck

# Of the events behind the line of completeness, at most this many are drawn from each stretch of time.
_STRETCHES = 40
_DOTS_PER_STRETCH = 15


def charts(findings: Findings) -> dict[str, Chart]:
    found, sample, drawn = findings.magnitudes, findings.analysed, {}
    asked = sample.asked or sample
    dates = Axis("Date (UTC)", time=True, domain=(asked.window.start, asked.window.end))
    if isinstance(found.check, CompletenessCheck):
        drawn["steps"] = _steps(found, found.check, sample, dates)
        if found.check.overall:
            drawn["bins"] = _bins(found.check.overall, sample.min_magnitude)
    if len(found.b_over_time) > 1:
        drawn["b_over_time"] = _b_over_time(found, dates)
    if isinstance(found.law, Law):
        drawn["law"] = _law(found.law)
    return drawn


def _steps(found: Magnitudes, check: CompletenessCheck, sample: Sample, dates: Axis) -> Chart:
    asked = sample.asked or sample
    events, levels = asked.all_magnitudes, [period.complete_from for period in check.periods]
    firsts = np.searchsorted(events["days"], np.linspace(0, asked.window_days, _STRETCHES + 1))
    spaced = np.linspace(firsts[:-1], firsts[1:], _DOTS_PER_STRETCH, endpoint=False).astype(int)
    shown = events.iloc[np.unique(spaced[:, np.diff(firsts) > 0])]
    edges = pd.DatetimeIndex([*(period.start for period in found.period_dates), asked.window.end])
    counted = pd.DatetimeIndex([sample.window.start, sample.window.end])
    top = max(shown["mag"].max(), sample.min_magnitude + 0.5)
    return chart(
        band(counted, sample.min_magnitude, top, colour=Colour.EXPONENTIAL, label="Counted in this report"),
        points(shown["time"], shown["mag"], colour=Colour.DATA, label="Recorded", size=12, opacity=0.7),
        line(edges, [*levels, levels[-1]], colour=Colour.MAGNITUDE_LAW, label="Complete from", step=True),
        x=dates,
        y=Axis("Magnitude", padding=6),
        title="Completeness",
        remark="Busy times are thinned to a few of their events." if len(shown) < len(events) else "",
    )


def _b_over_time(found: Magnitudes, dates: Axis) -> Chart:
    middles = pd.DatetimeIndex([run.start + (run.end - run.start) / 2 for run in found.b_over_time])
    b, error = np.array([(run.b.value, run.b.standard_error) for run in found.b_over_time]).T
    return chart(
        rule(y=found.b_value or [], label="The study’s b"),
        ranges(middles, b - 2 * error, b + 2 * error, colour=Colour.MAGNITUDE_LAW),
        points(middles, b, colour=Colour.MAGNITUDE_LAW, label="b ± 2 standard errors"),
        x=dates,
        y=Axis("b-value"),
        height=180,
        title="The b-value",
    )


def _bins(found: Completeness, threshold: float) -> Chart:
    marked = [threshold, *found.bin_magnitudes]
    return chart(
        points(found.bin_magnitudes, found.bin_counts, colour=Colour.DATA, label="Recorded"),
        rule(x=threshold, label="The study’s threshold"),
        x=Axis("Magnitude", domain=(min(marked) - 0.2, max(marked) + 0.2)),
        y=Axis("Events in the bin", log=True),
    )


def _law(law: Law) -> Chart:
    values, rows = law.observed_magnitudes, law.return_periods
    # Evenly spaced on the log axis, which keeps every one of the largest events.
    shown = np.unique(values.size - np.geomspace(1, values.size, 150).round().astype(int))
    ends = np.array([law.min_magnitude, values[-1]])
    shares = share_at_or_above(
        ends, min_magnitude=law.min_magnitude, b=law.b.value, bin_width=law.b.bin_width
    )
    low, high = (
        DAYS_PER_YEAR * np.reshape([(row.rate_range.low, row.rate_range.high) for row in rows], (-1, 2)).T
    )
    observed = DAYS_PER_YEAR * law.observed_rates[shown]
    return chart(
        band(
            [row.magnitude for row in rows], low, high, colour=Colour.MAGNITUDE_LAW, label="Range of the law"
        ),
        points(values[shown], observed, colour=Colour.DATA, label="Observed", size=20),
        line(
            ends,
            DAYS_PER_YEAR * law.rate * shares,
            colour=Colour.MAGNITUDE_LAW,
            label="Gutenberg-Richter law",
        ),
        x=Axis("Magnitude"),
        y=Axis("Events this large or larger (per year)", log=True),
        height=280,
    )
