"""Other laws for the gaps, and the wait still to come."""

import math

import numpy as np

from quakerate.core import Floats
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, line, points, rule
from quakerate.sample.model import Sample
from quakerate.seismicity.gaps.laws import GapLaws, compare_gap_laws, median_wait, observed_median_wait
from quakerate.seismicity.times import spread_times
from quakerate.tasks.section import Section, Unavailable, attempt, step


@step
def gap_laws_section(sample: Sample) -> Section:
    gaps, resolution = sample.gaps, sample.catalog.time_resolution_days
    if resolution:
        gaps = np.diff(spread_times(sample.days, resolution_days=resolution, rng=sample.rng("gap laws")))
    comparison = attempt(compare_gap_laws, gaps)
    if isinstance(comparison, Unavailable):
        return Section("gap_laws", {"gap_laws": comparison})

    gaps = gaps[gaps > 0]
    elapsed = sample.window_days - sample.days[-1]
    laws = {name: fitted.parameters for name, fitted in comparison.laws.items()}
    wait = {
        "elapsed_days": elapsed,
        "beyond_record": elapsed > gaps.max(),
        # As when the window closes on a file's last row.
        "ends_on_event": elapsed < max(resolution, 1 / 1440),
        "median_days": {name: median_wait(elapsed, law=law)[0] for name, law in laws.items()},
        "observed_median_days": observed_median_wait(elapsed, gaps=gaps)[0],
    }
    results = {"gap_laws": comparison, "remaining_wait": wait | {"resolution_days": resolution}}
    charts = {"densities": _densities(gaps, comparison), "wait": _waits(gaps, comparison, elapsed)}
    return Section("gap_laws", results, charts)


def _densities(gaps: Floats, comparison: GapLaws) -> Chart:
    logs = np.log10(gaps)
    heights, edges = np.histogram(logs, bins=min(math.isqrt(gaps.size) + 3, 40), density=True)
    days = np.geomspace(gaps.min(), gaps.max(), 120)
    curves = (
        line(
            days,
            math.log(10) * days * np.exp(fitted.parameters.log_density(days)),
            colour=Colour[name.upper()],
            label=name.capitalize(),
            # Their hues are near those of the gamma and the exponential.
            dashed=name in ("weibull", "mixture"),
        )
        for name, fitted in comparison.laws.items()
    )
    return chart(
        bars(10**edges, heights, label="Observed", opacity=0.4),
        *curves,
        x=Axis("Gap (days)", log=True),
        y=Axis("Share of gaps per factor of ten", zero=True),
        height=280,
    )


def _waits(gaps: Floats, comparison: GapLaws, elapsed: float) -> Chart:
    days = np.geomspace(np.quantile(gaps, 0.05), max(gaps.max(), elapsed), 30)
    layers = [points(days, observed_median_wait(days, gaps=gaps), colour=Colour.DATA, label="Observed")]
    for name in dict.fromkeys([comparison.best, "exponential"]):
        waits = median_wait(days, law=comparison.laws[name].parameters)
        layers.append(line(days, waits, colour=Colour[name.upper()], label=name.capitalize()))
    if elapsed >= days[0]:
        layers.append(rule(x=elapsed, label="The end of the data"))
    return chart(
        *layers,
        x=Axis("Time since the last event (days)", log=True),
        y=Axis("Median wait still to come (days)", zero=True),
    )
