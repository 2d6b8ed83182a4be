"""The ETAS model: its fit, and what it leaves unexplained."""

import math
from dataclasses import asdict

import numpy as np

from quakerate.core import Floats
from quakerate.report.charts.layers import Axis, Chart, Colour, Layer, chart, line, rule
from quakerate.report.charts.running_count import dates
from quakerate.sample.model import Sample
from quakerate.seismicity.etas import fitting as etas_fit
from quakerate.seismicity.etas.fitting import EtasFit
from quakerate.seismicity.gaps.exponential_check import check_exponential
from quakerate.seismicity.times import spread_times
from quakerate.tasks.section import Section, Unavailable, attempt, step

_POINTS = 500


def triggers(sample: Sample) -> tuple[Floats, Floats]:
    """Days and magnitudes of the region's events, with those before the start."""
    rows = sample.surroundings[sample.surroundings["in_region"]]
    # Times that were cut to the minute or the day would pass for instant aftershocks.
    resolution, rng = sample.catalog.time_resolution_days, sample.rng("etas times")
    days = spread_times(rows["days"].to_numpy(), resolution_days=resolution, rng=rng)
    return np.minimum(days, sample.window_days), rows["mag"].to_numpy()


@step
def fit_etas(sample: Sample) -> EtasFit | Unavailable:
    return attempt(
        etas_fit.fit_etas, *triggers(sample), min_magnitude=sample.min_magnitude, end=sample.window_days
    )


@step
def etas_section(sample: Sample, fit: EtasFit | Unavailable) -> Section:
    if isinstance(fit, Unavailable):
        return Section("etas", {"etas": fit})
    rescaled, total = fit.expected_counts[:-1], float(fit.expected_counts[-1])
    results = asdict(fit.model) | {
        "standard_errors": fit.standard_errors,
        "log_likelihood": fit.log_likelihood,
        "poisson_log_likelihood": fit.poisson_log_likelihood,
        "n_before_start": fit.n_before_start,
        "triggered_share": fit.triggered_share,
        "growth_per_magnitude": math.exp(fit.model.alpha),
        "branching_ratio": fit.branching_ratio,
        "explosive": fit.explosive,
        "magnitude_law": fit.magnitudes,
        "residuals": attempt(
            check_exponential, rescaled, window_days=total, rng=sample.rng("etas residuals")
        ),
    }
    days = fit.history.days[fit.n_before_start :]
    charts = {"surplus": _surplus(sample, days, rescaled), "gaps": _gaps(days, rescaled)}
    return Section("etas", {"etas": results}, charts)


def _surplus(sample: Sample, days: Floats, rescaled: Floats) -> Chart:
    shown = np.unique(np.linspace(0, days.size - 1, _POINTS).astype(int))
    when, seen = dates(sample, days[shown]), shown + 1
    steady = days[shown] * days.size / sample.window_days
    return chart(
        rule(y=0),
        line(when, seen - steady, colour=Colour.EXPONENTIAL, label="A steady rate"),
        line(when, seen - rescaled[shown], colour=Colour.ETAS, label="ETAS"),
        x=Axis("Date (UTC)", time=True),
        y=Axis("Surplus so far (events)"),
    )


def _gaps(days: Floats, rescaled: Floats) -> Chart:
    n = days.size - 1
    ranks = np.unique(np.linspace(1, n, 200).astype(int))

    def shorter(gaps: Floats, colour: Colour, label: str) -> Layer:
        return line(
            np.maximum(np.sort(gaps)[ranks - 1] / gaps.mean(), 1e-12), ranks / n, colour=colour, label=label
        )

    ideal = np.geomspace(1e-4, 10, 60)
    return chart(
        shorter(np.diff(days), Colour.EXPONENTIAL, "On the ordinary clock"),
        shorter(np.diff(rescaled), Colour.ETAS, "On ETAS’s clock"),
        line(ideal, -np.expm1(-ideal), colour=Colour.GUIDE, label="A perfect fit", dashed=True, thin=True),
        x=Axis("Gap (multiples of the mean gap)", log=True, domain=(1e-4, 10)),
        y=Axis("Share of gaps that are shorter", percent=True, domain=(0, 1)),
    )
