"""The map and the timeline: charts of single events, to hover over, zoom into and follow to USGS."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.catalog.named_events import EVENT_PAGE, has_usgs_page
from quakerate.catalog.places.geometry import Box
from quakerate.core import Floats
from quakerate.findings.wording import magnitude, zone_name
from quakerate.report.charts.axes import Axis, Spec, numbers
from quakerate.report.charts.basemap import land, outlines
from quakerate.report.charts.layers import Chart, Colour, Layer, LegendEntry, chart, line, points
from quakerate.report.charts.local_time import wall_clock
from quakerate.sample.model import Sample

# More points than this make a page slow and a chart no clearer.
MAX_DRAWN = 3000
_THINNED = (
    f"To keep the page light, {MAX_DRAWN:,} events are drawn: the largest, and an ever smaller share of the "
    "rest. All are analysed."
)

_DEGREES = "format(abs({0}), '.6~r') + '°' + ({0} == 0 || abs({0}) == 180 ? '' : {0} < 0 ? '{1}' : '{2}')"


def thinned(events: pd.DataFrame, limit: int = MAX_DRAWN) -> pd.DataFrame:
    """The largest events and a spread of the rest, the smallest first so that large ones lie on top."""
    # Equal magnitudes are shuffled. Left in order of time, those kept would seem to come like clockwork.
    order = np.lexsort((np.random.default_rng(0).random(len(events)), events["mag"].to_numpy()))
    if len(order) > limit:
        # Ever more are skipped on the way down. A sudden cut would show as a gap in the magnitudes.
        skipped = ((len(order) - limit) * np.linspace(0, 1, limit) ** 5).astype(int)
        order = order[::-1][np.arange(limit) + skipped][::-1]
    return events.iloc[order]


def timeline(sample: Sample) -> Chart:
    drawn = thinned(sample.events)
    dots = _events(points(drawn["time"], drawn["mag"], colour=Colour.DATA, opacity=0.65), drawn, sample)
    lowest, highest = sample.magnitudes.min(), sample.magnitudes.max()
    beside = (sample.window.end - sample.window.start) / 80  # room for a whole dot at either end
    x = Axis("Date (UTC)", time=True, domain=(sample.window.start - beside, sample.window.end + beside))
    return _zoomable(
        chart(dots, x=x, y=Axis("Magnitude", domain=(lowest - 0.15, highest + 0.4)), height=280), sample, "x"
    )


def epicentres(sample: Sample, outside: pd.DataFrame) -> Chart:
    view = _view(sample)

    def dots(events: pd.DataFrame, colour: Colour, label: str, limit: int) -> Layer:
        drawn = thinned(events[view.contains(events["longitude"], events["latitude"])], limit)
        layer = points(
            view.unwrap(drawn["longitude"]), drawn["latitude"], colour=colour, label=label, opacity=0.5
        )
        return _events(layer, drawn, sample)

    layers = [_path(outlines(land(view), view), Colour.DATA, fill="var(--land)", strokeWidth=0.5)]
    if sample.region.kind != "all":
        boundary = outlines([sample.region.outline], view, holes=True)
        layers.append(_path(boundary, Colour.GUIDE, "Boundary of the region"))
    layers.append(dots(outside, Colour.OUTSIDE, "Just outside, not counted", MAX_DRAWN // 3))
    layers.append(dots(sample.events, Colour.SELECTED, "In the study", MAX_DRAWN))

    x, y = Axis("Longitude", domain=(view.west, view.east)), Axis("Latitude", domain=(view.south, view.north))
    drawing = chart(*layers, x=x, y=y, height=560)
    shared = drawing.spec["layer"][0]["encoding"]
    wrapped = "((datum.value + 540) % 360 - 180)"
    shared["x"]["axis"] |= {"labelExpr": _DEGREES.format(wrapped, "W", "E"), "grid": False}
    shared["y"]["axis"] |= {"labelExpr": _DEGREES.format("datum.value", "S", "N"), "grid": False}
    squeeze = max(np.cos(np.radians((view.south + view.north) / 2)), 0.3)
    aspect = (view.north - view.south) / (view.east - view.west) / squeeze
    drawing.spec.update(usermeta={"aspect": round(float(aspect), 4)}, view={"stroke": "var(--faint)"})
    # One colour of dot needs no key.
    legend = drawing.legend if len(drawing.legend) > 1 else ()
    return _zoomable(replace(drawing, legend=legend + _size_key(sample)), sample, "x", "y")


def _view(sample: Sample) -> Box:
    box = sample.region.box
    if sample.region.kind == "all" and len(located := sample.events.dropna(subset=["longitude", "latitude"])):
        box = Box.around(located["longitude"].to_numpy(), located["latitude"].to_numpy())
    if box.east - box.west > 300:
        box = Box(-180.0, box.south, 180.0, box.north)
    size = max(box.east - box.west, box.north - box.south, 0.1)
    return box.padded(min(0.15 * size, 1.5))


def _dot_areas(magnitudes: ArrayLike, sample: Sample) -> Floats:
    """In square pixels. Each step in magnitude multiplies the area alike."""
    reach = max(sample.magnitudes.max() - sample.min_magnitude, 2)
    smallest = np.clip(620 / np.sqrt(len(sample.events)), 7, 45)  # a few events get larger dots than a crowd
    return np.asarray(
        smallest
        * min(24, 400 / smallest) ** np.minimum((numbers(magnitudes) - sample.min_magnitude) / reach, 1.2)
    )


def _size_key(sample: Sample) -> tuple[LegendEntry, ...]:
    lowest = np.ceil(sample.min_magnitude)
    whole = np.arange(lowest, max(sample.magnitudes.max(), lowest + 1) + 0.01)
    whole = whole[:: 1 + (len(whole) - 1) // 5]
    return tuple(
        LegendEntry(magnitude(size).removesuffix(".0"), Colour.DATA, "ring", round(area**0.5, 1))
        for size, area in zip(whole.tolist(), _dot_areas(whole, sample).tolist(), strict=True)
    )


def _events(layer: Layer, events: pd.DataFrame, sample: Sample) -> Layer:
    columns = {
        "when": (wall_clock(numbers(events["time"]), sample.timezone) // 1000).astype(int).tolist(),
        "mag": events["mag"].round(2).tolist(),
        "area": _dot_areas(events["mag"], sample).round().astype(int).tolist(),
        "place": events["place"].str.slice(0, 120).tolist(),
        "page": events["id"].where(has_usgs_page(events), "").tolist(),
    }
    encoding = {
        "size": {"field": "area", "type": "quantitative", "scale": None},
        "href": {"field": "url"},
        "tooltip": [
            {"field": "mag", "title": "Magnitude"},
            {"field": "date", "title": f"Time ({zone_name(sample.timezone)})"},
            {"field": "place", "title": "Place"},
        ],
    }
    transform = (
        {"calculate": "utcFormat(datum.when * 1000, '%Y-%m-%d %H:%M')", "as": "date"},
        {"calculate": f"datum.page ? '{EVENT_PAGE}' + datum.page : ''", "as": "url"},
    )
    return replace(layer, columns=columns, encoding=encoding, transform=transform)


def _path(rings: tuple[Floats, Floats], colour: Colour, label: str = "", **style: object) -> Layer:
    """Join points in the order given, with a break at each missing one."""
    layer = line(*rings, colour=colour, label=label, thin=True)
    mark: Spec = {"invalid": "break-paths-show-domains", "strokeJoin": "round", **style}
    return replace(layer, mark=layer.mark | mark, encoding={"order": {"value": None}})


def _zoomable(drawing: Chart, sample: Sample, *channels: str) -> Chart:
    """zoom.js reads each channel's `whole` range, and sets the part of it that is `seen`."""
    layers, params = drawing.spec["layer"], []
    for channel in channels:
        scale = layers[0]["encoding"][channel]["scale"]  # one object, which all the layers share
        scale["domainRaw"] = {"expr": f"seen_{channel}"}
        params += [{"name": f"{name}_{channel}", "value": scale["domain"]} for name in ("whole", "seen")]
    for layer in layers:
        layer["mark"]["clip"] = True
    drawing.spec["params"] = params
    return replace(drawing, zoom=channels, remark=_THINNED if len(sample.events) > MAX_DRAWN else "")
