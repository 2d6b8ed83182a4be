"""The latest earthquakes, coloured by age."""

from quakerate.findings.latest import RECENT_DAYS
from quakerate.findings.model import Findings
from quakerate.report.charts.basemap import base_map, study_view
from quakerate.report.charts.events import DotSizes, Epicentres, thinned, thinning_remark
from quakerate.report.charts.layers import Chart, Colour
from quakerate.sample.overview import NEAR_DEGREES

_MOST_DRAWN = 600
# Oldest first, so that the newest lie on top.
_AGES = {
    "earlier": (Colour.DATA, "Earlier"),
    "month": (Colour.LAST_MONTH, f"Last {RECENT_DAYS} days"),
    "week": (Colour.LAST_WEEK, "Last 7 days"),
    "day": (Colour.LAST_DAY, "Last 24 hours"),
}


def charts(findings: Findings) -> dict[str, Chart]:
    sample, shown = findings.analysed, findings.latest.shown
    if not sample.has_locations:
        return {}
    view, beside = study_view(sample), shown[~shown["in_region"]]
    if not view.contains(beside["longitude"], beside["latitude"]).all():
        view = sample.region.box.padded(1.2 * NEAR_DEGREES)
    draw, drawn = Epicentres(view, DotSizes.of(shown, sample), sample.timezone), thinned(shown, _MOST_DRAWN)
    layers = [
        draw.dots(drawn[drawn["age"] == age], colour=colour, label=label, opacity=0.75)
        for age, (colour, label) in _AGES.items()
    ]
    recent = shown[shown["age"] != "earlier"]
    notable = recent[recent["mag"] >= recent["mag"].max() - 1]
    rings, pins = draw.largest(notable, count=2, year=False) if len(recent) else draw.largest(shown, count=1)
    remark = thinning_remark(shown, _MOST_DRAWN)
    return {
        "map": draw.keyed(
            base_map(view, *layers, rings, boundary=sample.region, pins=pins, height=500, remark=remark)
        )
    }
