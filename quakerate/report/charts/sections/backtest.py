"""The test of the forecasts on weeks that its fit never saw."""

import numpy as np

from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, ranges
from quakerate.report.charts.running_count import dates
from quakerate.sample.model import Sample
from quakerate.seismicity.forecast.backtest import Backtest

_WEEKS_DRAWN = 600


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(test := findings.backtest, Unavailable):
        return {}
    return {"weeks": _weeks(findings.analysed, test), "reliability": _reliability(test)}


def _weeks(sample: Sample, test: Backtest) -> Chart:
    weeks = test.weeks
    columns = np.array([weeks.start_days, weeks.low, weeks.high, weeks.observed], dtype=np.float64)
    when, low, high, observed = columns[:, -_WEEKS_DRAWN:]
    # One great sequence would flatten every other week, so such weeks are pinned to the top.
    top = min(2 * float(np.quantile(observed, 0.97)), float(observed.max()))
    top = max(top, float(np.median(np.minimum(high, 2 * observed.max() + 5)))) + 2
    inside = (low <= observed) & (observed <= high)
    middle, (low, high, drawn) = dates(sample, when + 3.5), np.minimum([low, high, observed], top)
    return chart(
        band(dates(sample, when), low, high, colour=Colour.ETAS, label="Forecast range", step=True),
        points(middle[inside], drawn[inside], colour=Colour.DATA, label="Inside it", size=10),
        points(middle[~inside], drawn[~inside], colour=Colour.GUIDE, label="Outside it", hollow=True),
        x=Axis("Week (UTC)", time=True),
        y=Axis("Events in the week", whole=True, domain=(-0.03 * top, 1.03 * top)),
        remark=f"The last {_WEEKS_DRAWN} weeks are drawn." if test.n_weeks > _WEEKS_DRAWN else "",
    )


def _reliability(test: Backtest) -> Chart:
    forecast, observed, low, high = np.array(
        [(each.forecast, each.observed, each.low, each.high) for each in test.reliability]
    ).T
    return chart(
        line([0, 1], [0, 1], colour=Colour.GUIDE, label="Perfect reliability", dashed=True, thin=True),
        ranges(forecast, low, high, colour=Colour.ETAS),
        points(forecast, observed, colour=Colour.ETAS, label="A group of weeks", size=55),
        x=Axis("Forecast chance of an event", percent=True, domain=(0, 1.01)),
        y=Axis("Weeks that had one", percent=True, domain=(0, 1.02)),
    )
