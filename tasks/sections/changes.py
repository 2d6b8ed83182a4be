"""What changed since the study's last report, and how the headline has moved over past refreshes."""

import numpy as np
import pandas as pd

from quakerate.catalog.usgs.changes import PastEstimate, since_last_report
from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.core import DAYS_PER_YEAR
from quakerate.sample import Sample
from quakerate.tasks.charts import Axis, Chart, Colour, chart, line, points
from quakerate.tasks.section import Section, step

MOST_DOTS = 60


@step
def changes_section(sample: Sample, history: CatalogVersions | None) -> Section:
    """Files and the bundled sample have no history, and their report has no such section."""
    if history is None:
        return Section("changes", {"history": None})
    past = since_last_report(sample, history)
    rates = [estimate.window_rate for estimate in past.refreshes]
    results = {
        **vars(past),
        "any_change": past.added.count + past.revised.count + past.removed.count > 0,
        "rate_range": {"low": min(rates), "high": max(rates)},
    }
    return Section("changes", {"history": results}, {"rate": _rate(past.refreshes)} if len(rates) > 1 else {})


def _rate(estimates: tuple[PastEstimate, ...]) -> Chart:
    times = pd.DatetimeIndex([estimate.retrieved_at for estimate in estimates])
    yearly = DAYS_PER_YEAR * np.array([estimate.window_rate for estimate in estimates])
    dots = [points(times, yearly, colour=Colour.ROBUST)] if len(estimates) <= MOST_DOTS else []
    # At least a hundredth of the rate each way, or a day's drift would fill the chart.
    margin = max(0.01 * yearly.max(), 0.1 * np.ptp(yearly))
    domain = (max(yearly.min() - margin, 0), yearly.max() + margin)
    beside = max((times.max() - times.min()) / 60, pd.Timedelta(seconds=1))
    return chart(
        line(times, yearly, colour=Colour.ROBUST),
        *dots,
        x=Axis("Date of the refresh (UTC)", time=True, domain=(times.min() - beside, times.max() + beside)),
        y=Axis("Rate (earthquakes a year)", domain=domain),
        height=200,
    )
