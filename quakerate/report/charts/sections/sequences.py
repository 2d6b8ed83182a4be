"""Each running sequence on a map of its zone, and over time."""

from collections.abc import Iterator

import pandas as pd

from quakerate.catalog.places.regions import circle
from quakerate.findings.model import Findings
from quakerate.findings.sequences import Sequence
from quakerate.report.charts.axes import Axis
from quakerate.report.charts.basemap import base_map, outline
from quakerate.report.charts.events import DotSizes, Epicentres, thinned
from quakerate.report.charts.layers import Chart, Colour, chart, points
from quakerate.sample.model import Sample
from quakerate.seismicity.sequences.outlook import Zone

# On the maps of all sequences together. A dot in time has no details, so there can be more of those.
_MOST_DRAWN, _TIMES_AS_MANY = 240, 4


def charts(findings: Findings) -> dict[str, Chart]:
    drawn: dict[str, Chart] = {}
    for number, sequence in enumerate(findings.sequences, 1):
        if sequence.zone:
            limit = _MOST_DRAWN // len(findings.sequences)
            panels = _panels(findings.analysed, sequence, sequence.zone, limit)
            drawn[f"map_{number}"], drawn[f"times_{number}"] = panels
    return drawn


def _panels(sample: Sample, sequence: Sequence, zone: Zone, limit: int) -> tuple[Chart, Chart]:
    area, events = circle(zone.latitude, zone.longitude, zone.radius_km), sequence.events
    view = area.box.padded(0.15 * (area.box.north - area.box.south))
    sizes = DotSizes(sequence.counted_from, events["mag"].max(), 14.0)
    draw = Epicentres(view, sizes, sample.timezone)

    def by_age(rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, Colour, str]]:
        is_new = sample.window_days - rows["days"] <= 1
        yield rows[~is_new], Colour.LAST_MONTH, "Earlier"
        yield rows[is_new], Colour.LAST_DAY, "Last 24 hours"

    dots = [
        draw.dots(rows, colour=colour, label=label, opacity=0.7)
        for rows, colour, label in by_age(thinned(events, limit))
    ]
    edge = outline([area.outline], view, colour=Colour.GUIDE, label="The zone")
    rings, pins = draw.largest(events, count=1, year=False)
    remark = "To keep the page light, some smaller events are not drawn." * (len(events) > limit)
    where = draw.keyed(base_map(view, edge, *dots, rings, pins=pins, height=400, remark=remark))

    marks = [
        points(rows["time"], rows["mag"], colour=colour, opacity=0.6)
        for rows, colour, _ in by_age(thinned(events, _TIMES_AS_MANY * limit))
    ]
    beside = (sample.window.end - sequence.start) / 30
    x = Axis("Date (UTC)", time=True, domain=(sequence.start - beside, sample.window.end + beside))
    y = Axis("Magnitude", domain=(sizes.lowest - 0.15, sizes.highest + 0.4))
    return where, chart(*marks, x=x, y=y, height=320)
