"""How the headline has moved over past refreshes."""

import numpy as np
import pandas as pd

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings.model import Findings
from quakerate.report.charts.layers import Axis, Chart, Colour, chart, line, points

MOST_DOTS = 60


def charts(findings: Findings) -> dict[str, Chart]:
    if not findings.history or len(estimates := findings.history.refreshes) < 2:
        return {}
    times = pd.DatetimeIndex([estimate.retrieved_at for estimate in estimates])
    yearly = DAYS_PER_YEAR * np.array([estimate.window_rate for estimate in estimates])
    dots = [points(times, yearly, colour=Colour.ROBUST)] if len(estimates) <= MOST_DOTS else []
    # At least a hundredth of the rate each way, or a day's drift would fill the chart.
    margin = max(0.01 * yearly.max(), 0.1 * np.ptp(yearly))
    domain = (max(yearly.min() - margin, 0), yearly.max() + margin)
    beside = max((times.max() - times.min()) / 60, pd.Timedelta(seconds=1))
    drawing = chart(
        line(times, yearly, colour=Colour.ROBUST),
        *dots,
        x=Axis("Date of the refresh (UTC)", time=True, domain=(times.min() - beside, times.max() + beside)),
        y=Axis("Rate (earthquakes a year)", domain=domain),
        height=200,
    )
    return {"rate": drawing}
