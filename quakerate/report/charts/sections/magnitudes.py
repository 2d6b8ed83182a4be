"""Magnitudes: whether the catalog is complete, the b-value, and how often larger events come."""

import numpy as np
import pandas as pd

from quakerate.core import DAYS_PER_YEAR
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, rule
from quakerate.report.charts.sections.declustering import Mainshocks
from quakerate.sample.model import Sample
from quakerate.seismicity.magnitudes.b_value import (
    BValue,
    at_or_above,
    b_positive,
    b_value,
    share_at_or_above,
)
from quakerate.seismicity.magnitudes.completeness import CompletenessCheck, check_threshold
from quakerate.seismicity.magnitudes.return_periods import ReturnPeriod, return_periods
from quakerate.seismicity.rate.window_rate import window_rate
from quakerate.tasks.section import Section, Unavailable, attempt, step

# A period is named by its last moment, as the window is on the first screen.
_TICK = pd.Timedelta(1, "us")


@step
def check_completeness(sample: Sample) -> CompletenessCheck | Unavailable:
    return attempt(
        check_threshold,
        sample.all_magnitudes["days"],
        sample.all_magnitudes["mag"],
        window_days=sample.window_days,
        min_magnitude=sample.min_magnitude,
        floor=sample.catalog.coverage.magnitude_floor,
    )


@step
def magnitudes_section(
    sample: Sample, completeness: CompletenessCheck | Unavailable, mainshocks: Mainshocks | Unavailable
) -> Section:
    threshold, magnitudes = sample.min_magnitude, sample.magnitudes
    fit = attempt(b_value, magnitudes, min_magnitude=threshold)
    results: dict[str, object] = {
        "completeness": None,
        "incomplete": False,
        "suggested_min_magnitude": None,
        "check": completeness,
        "b_value": fit.value if isinstance(fit, BValue) else None,
        "b_fit": fit,
        "b_positive": attempt(b_positive, magnitudes, min_magnitude=threshold),
        "b_mainshocks": (
            attempt(b_value, mainshocks.magnitudes, min_magnitude=threshold)
            if isinstance(mainshocks, Mainshocks)
            else mainshocks
        ),
        "largest": magnitudes.max(),
    }
    charts = {}
    # A law that is fitted through a roll-off is far too shallow.
    anchor = threshold
    if isinstance(completeness, CompletenessCheck):
        if completeness.suggested_min_magnitude is not None:
            anchor = completeness.suggested_min_magnitude
        results |= {
            "completeness": completeness.overall.maximum_curvature,
            "incomplete": completeness.incomplete,
            "suggested_min_magnitude": completeness.suggested_min_magnitude,
            "period_dates": [
                {"start": sample.time_at(period.start_days), "end": sample.time_at(period.end_days) - _TICK}
                for period in completeness.periods
            ],
        }
        charts["bins"] = _bins(completeness, threshold)

    law = fit if anchor == threshold else attempt(b_value, magnitudes, min_magnitude=anchor)
    if isinstance(law, Unavailable):
        results["law"] = law
    elif isinstance(completeness, Unavailable):
        results["law"] = Unavailable(f"a check of completeness, which needs {completeness.needs}")
    else:
        rows = _return_periods(sample, anchor)
        results["law"] = {"min_magnitude": anchor, "b": law, "return_periods": rows}
        charts["law"] = _law(sample, anchor, law, rows)
    return Section("magnitudes", {"magnitudes": results}, charts)


def _return_periods(sample: Sample, anchor: float) -> tuple[ReturnPeriod, ...]:
    days = sample.days[sample.magnitudes >= at_or_above(sample.magnitudes, anchor).min()]
    rate = window_rate(
        days,
        window_days=sample.window_days,
        level=sample.level,
        rng=sample.rng("return periods"),
        resolution_days=sample.catalog.time_resolution_days,
    )
    return return_periods(
        sample.magnitudes,
        min_magnitude=anchor,
        window_days=sample.window_days,
        rate_interval=rate.interval,
        level=sample.level,
    )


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
