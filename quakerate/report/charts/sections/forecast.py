"""The chance of what comes next."""

import numpy as np

from quakerate.core import Floats
from quakerate.findings.model import Findings
from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line
from quakerate.seismicity.forecast.outlook import Forecast


def charts(findings: Findings) -> dict[str, Chart]:
    result = findings.forecast
    if len(result.tables[result.method]["week"]) == 1:
        return {}
    return {horizon: _by_magnitude(result, horizon) for horizon in ("week", "year")}


def _by_magnitude(result: Forecast, horizon: str) -> Chart:
    def columns(method: str) -> Floats:
        rows = result.tables[method][horizon]
        return np.array([(r.magnitude, r.chance, *vars(r.chance_range).values()) for r in rows], np.float64).T

    magnitude, chance, low, high = columns(result.method)
    seen = np.isfinite(chance)
    layers = [
        band(magnitude, low, high, colour=Colour.ETAS, label="Range of the chance"),
        line(magnitude[seen], chance[seen], colour=Colour.ETAS, label="Now"),
    ]
    if result.ordinary_method:
        usual = columns(result.ordinary_method)[1, seen]
        layers.append(
            line(magnitude[seen], usual, colour=Colour.EXPONENTIAL, label="Ordinary times", dashed=True)
        )
    y = Axis("Chance of at least one", log=True, percent=True)
    return chart(*layers, x=Axis("Magnitude, or more"), y=y, title=f"Within a {horizon}")
