"""Has the rate of mainshocks changed: in the last year, or at any time?"""

import numpy as np

from quakerate.core import Floats
from quakerate.inference.periods import counts_per_period
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, ranges, rule
from quakerate.report.charts.running_count import dates, running_count, steady_count
from quakerate.report.charts.sections.declustering import Mainshocks
from quakerate.report.results import plain
from quakerate.sample.model import Sample
from quakerate.seismicity.magnitudes.completeness import CompletenessCheck
from quakerate.seismicity.rate.change_point import ChangePoint
from quakerate.seismicity.rate.recent import RECENT_DAYS
from quakerate.seismicity.rate.verdict import RateChange, judge_rate_change
from quakerate.tasks.section import Section, Unavailable, attempt, step


@step
def rate_change_section(
    sample: Sample, mainshocks: Mainshocks | Unavailable, completeness: CompletenessCheck | Unavailable
) -> Section:
    if isinstance(mainshocks, Unavailable):
        return _cannot_tell(f"mainshocks, and finding them needs {mainshocks.needs}")
    result = attempt(
        judge_rate_change,
        mainshocks.days,
        sample.days,
        window_days=sample.window_days,
        rng=sample.rng("rate change"),
        incomplete=isinstance(completeness, CompletenessCheck) and completeness.incomplete,
        level=sample.level,
        resolution_days=sample.catalog.time_resolution_days,
    )
    if isinstance(result, Unavailable):
        return _cannot_tell(result.needs)

    results = plain(result) | {"recent_start": sample.time_at(sample.window_days - RECENT_DAYS)}
    charts = {"years": _years(sample, mainshocks.days, result)}
    if point := result.change_point:
        charts["running"] = _running(sample, mainshocks.days, point)
        if change := point.change:
            charts["when"] = _when(sample, point)
            days = {"mode": change.days, "low": change.days_interval.low, "high": change.days_interval.high}
            results["change_dates"] = {name: sample.time_at(day) for name, day in days.items()}
    return Section("rate_change", {"rate_change": results}, charts)


def _cannot_tell(needs: str) -> Section:
    return Section(
        "rate_change", {"rate_change": plain(RateChange("cannot_tell", "data")) | {"needs": needs}}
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
        *layers, x=Axis("Date (UTC)", time=True), y=Axis("Mainshocks in 365 days", whole=True, zero=True)
    )


def _running(sample: Sample, days: Floats, point: ChangePoint) -> Chart:
    layers = [
        steady_count(sample, days.size),
        running_count(sample, days, colour=Colour.MAINSHOCKS, label="Mainshocks"),
    ]
    if point.change:
        layers.append(rule(x=dates(sample, [point.change.days]), label="Likeliest date"))
    return chart(*layers, x=Axis("Date (UTC)", time=True), y=Axis("Mainshocks so far", whole=True))


def _when(sample: Sample, point: ChangePoint) -> Chart:
    edges = dates(sample, np.linspace(0, sample.window_days, point.bin_chances.size + 1))
    return chart(
        bars(edges, point.bin_chances, colour=Colour.BAYES, label="Posterior of the date", opacity=0.9),
        x=Axis("Date (UTC)", time=True),
        y=Axis("Chance that the change falls here", percent=True, zero=True),
    )
