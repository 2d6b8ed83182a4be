"""The chance of what comes next."""

import numpy as np

from quakerate.findings.model import Findings
from quakerate.report.charts.layers import Axis, Chart, Colour, Layer, band, chart, line, points, ranges
from quakerate.seismicity.forecast.interface import HORIZONS
from quakerate.seismicity.forecast.outlook import Forecast

_STYLES = {
    "etas": (Colour.ETAS, "ETAS"),
    "share": (Colour.BAYES, "Share of past periods"),
    "poisson": (Colour.EXPONENTIAL, "Poisson"),
}


def charts(findings: Findings) -> dict[str, Chart]:
    result = findings.forecast
    larger = result.tables[result.method_for_larger]
    if len(larger["week"]) > 1:
        return {each: _by_magnitude(result, each) for each in ("week", "year") if each in larger}
    return {"horizons": _by_horizon(result)}


def _by_magnitude(result: Forecast, horizon: str) -> Chart:
    layers: list[Layer] = []
    shown = result.method_for_larger
    for method in dict.fromkeys([shown, "poisson"]):
        colour, label = _STYLES[method]
        rows = [
            (each.magnitude, each.chance, *vars(each.chance_range).values())
            for each in result.tables[method][horizon]
        ]
        magnitude, chance, low, high = np.array(rows, dtype=np.float64).T
        if method == shown:
            layers.append(band(magnitude, low, high, colour=colour, label="Range of the chance"))
        seen = np.isfinite(chance)
        layers.append(line(magnitude[seen], chance[seen], colour=colour, label=label, dashed=method != shown))
    y = Axis("Chance of at least one", log=True, percent=True)
    return chart(*layers, x=Axis("Magnitude, or more"), y=y, title=f"Within a {horizon}")


def _by_horizon(result: Forecast) -> Chart:
    colour, label = _STYLES[result.method]
    rows = [
        (each.chance, *vars(each.chance_range).values()) for each, *_ in result.tables[result.method].values()
    ]
    chance, low, high = np.array(rows).T
    places = np.arange(len(HORIZONS))
    return chart(
        ranges(places, low, high, colour=colour),
        points(places, chance, colour=colour, label=label, size=55),
        x=Axis(
            "Within",
            domain=(-0.5, len(HORIZONS) - 0.5),
            names=dict(enumerate(f"a {name}" for name in HORIZONS)),
        ),
        y=Axis("Chance of at least one", percent=True, domain=(0, 1.02 * high.max())),
    )
