"""The last twelve months among the others, and the places that were busy."""

import numpy as np

from quakerate.catalog.places.regions import circle
from quakerate.findings.model import Findings
from quakerate.findings.this_year import Places
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.basemap import Pin, base_map, outline, study_view
from quakerate.report.charts.layers import Axis, Chart, Colour, bars, chart, rule
from quakerate.seismicity.years.rank import Rank


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(found := findings.this_year, Unavailable):
        return {}
    twelve = found.twelve_months
    x_title = "Twelve months ending in" if found.so_far else "Year"

    def ranked(counts: list[int], rank: Rank, title: str) -> Chart:
        edges, years = np.append(twelve.years, found.year + 1) - 0.5, twelve.years[::-1]
        x = Axis(x_title, names={year: str(year) for year in years[:: len(years) // 5 + 1]})
        return chart(
            bars(edges[:-1], counts[:-1], label="Earlier"),
            bars(edges[-2:], counts[-1:], colour=Colour.SELECTED, label="The latest", opacity=1),
            rule(y=rank.median, label="Typical (median)", dashed=False),
            rule(y=rank.mean, label="Mean"),
            x=x,
            y=Axis(title, whole=True, zero=True),
            height=210,
        )

    drawn = {"events": ranked(twelve.event_counts, twelve.events, "Earthquakes")}
    if twelve.sequences and twelve.sequence_counts:
        drawn["sequences"] = ranked(twelve.sequence_counts, twelve.sequences, "Separate sequences")
    if isinstance(found.places, Places) and (busy := found.places.busy):
        view = study_view(findings.analysed)
        shapes = [circle(each.latitude, each.longitude, each.radius_km).outline for each in busy]
        circles = outline(shapes, view, colour=Colour.SELECTED, label="Unusually busy", strokeWidth=2.5)
        pins = [
            Pin(shape.bounds[2], each.latitude, f"{each.count} sequences")
            for each, shape in zip(busy, shapes, strict=True)
        ]
        drawn["map"] = base_map(view, circles, boundary=findings.analysed.region, pins=pins, height=420)
    return drawn
