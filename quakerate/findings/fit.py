"""Whether the exponential model fits, the rate without it, and other laws for the gaps."""

from dataclasses import dataclass, replace

import numpy as np

from quakerate.core import Floats
from quakerate.findings.unavailable import Unavailable, if_available, needed, optional
from quakerate.inference.checks import as_gaps
from quakerate.sample.model import Sample
from quakerate.seismicity.gaps import laws
from quakerate.seismicity.gaps.exponential_check import FitCheck, check_exponential
from quakerate.seismicity.rate.window_rate import WindowRate, window_rate


@dataclass(frozen=True)
class RemainingWait:
    elapsed_days: float
    beyond_record: bool
    # As when the window closes on a file's last row.
    ends_on_event: bool
    median_days: dict[str, float]
    observed_median_days: float


@optional
def check_fit(sample: Sample) -> FitCheck:
    check = check_exponential(sample.days, window_days=sample.window_days, rng=sample.rng("fit"))
    as_gaps(sample.gaps)  # events of one recorded time would pass, once spread
    return replace(check, resolution_days=sample.catalog.time_resolution_days)


def measure_rate(sample: Sample, fit: FitCheck | Unavailable) -> WindowRate:
    return rate_of(sample.days, sample, fit, "rate", magnitudes=triggering_magnitudes(sample))


def triggering_magnitudes(sample: Sample) -> Floats | None:
    """None where the order of events is unknown, which hides that large ones trigger more."""
    return sample.magnitudes if sample.order_known else None


def rate_of(
    days: Floats,
    sample: Sample,
    fit: FitCheck | Unavailable,
    stream: str,
    *,
    magnitudes: Floats | None = None,
) -> WindowRate:
    """Of some of the sample's events, given their check. Unchecked events are taken to cluster."""
    return window_rate(
        days,
        window_days=sample.window_days,
        magnitudes=magnitudes,
        level=sample.level,
        rng=sample.rng(stream),
        check=if_available(fit),
        assume_clustered=isinstance(fit, Unavailable),
    )


def spread_gaps(sample: Sample) -> Floats:
    """For judging their shape: as recorded, coarse times make even a Poisson catalog's gaps a comb."""
    return np.diff(sample.days) if sample.catalog.time_resolution_days else sample.gaps


@optional
def compare_laws(sample: Sample) -> laws.GapLaws:
    return laws.compare_gap_laws(spread_gaps(sample))


@optional
def time_the_wait(sample: Sample, comparison: laws.GapLaws | Unavailable) -> RemainingWait:
    fitted, gaps, elapsed = needed(comparison).laws, spread_gaps(sample), sample.window_days - sample.days[-1]
    return RemainingWait(
        elapsed_days=elapsed,
        beyond_record=elapsed > gaps.max(),
        ends_on_event=elapsed < max(sample.catalog.time_resolution_days, 1 / 1440),
        median_days={name: laws.median_wait(elapsed, law=law.parameters)[0] for name, law in fitted.items()},
        observed_median_days=laws.observed_median_wait(elapsed, gaps=gaps[gaps > 0])[0],
    )
