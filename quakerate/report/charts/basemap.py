"""What every map is drawn on: land, a boundary, towns and a scale, with zoom and pan.

A layer's x is `view.unwrap(longitude)`, and its y is latitude. `events.Epicentres` draws events.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from quakerate.catalog.places.geometry import Box
from quakerate.catalog.places.regions import Region
from quakerate.catalog.places.towns import CREDIT, Town, towns_in, whereabouts
from quakerate.core import EARTH_RADIUS_KM, Floats
from quakerate.report.charts.axes import Axis, Spec
from quakerate.report.charts.land import land, outlines
from quakerate.report.charts.layers import Chart, Colour, Layer, chart, line, points
from quakerate.report.charts.zoom import zoomable
from quakerate.sample.model import Sample

# Zooming in uncovers those that have no room at first.
TOWNS = 50
_LETTER_PIXELS = 6.4
# Between two labels, across and up. Towns keep further apart than they must, to leave the map to the data.
_CLEAR_PIXELS = (6, 16)
_TOWNS_APART_PIXELS = (26, 42)
# On a wider map, no one scale holds.
_WIDEST_WITH_SCALE_DEGREES = 45

_DEGREES = "format(abs({0}), '.6~r') + '°' + ({0} == 0 || abs({0}) == 180 ? '' : {0} < 0 ? '{1}' : '{2}')"


@dataclass(frozen=True)
class Pin:
    """A label in bold beside a point, clear of a dot of this radius in pixels."""

    longitude: float
    latitude: float
    text: str
    radius: float = 0


def base_map(
    view: Box,
    *layers: Layer,
    boundary: Region | None = None,
    pins: Sequence[Pin] = (),
    height: int = 560,
    title: str | None = None,
    remark: str = "",
) -> Chart:
    """`layers` lie on the land and under the names. Where `pins` collide, the earlier is shown."""
    ground = [outline(land(view), view, colour=Colour.DATA, fill="var(--land)", strokeWidth=0.5)]
    if boundary and boundary.kind != "all":
        label = "Boundary of the region"
        ground.append(outline([boundary.outline], view, colour=Colour.GUIDE, label=label, holes=True))
    pins = [pin for pin in pins if view.contains(pin.longitude, pin.latitude)]
    towns = _towns(view, pins)
    x, y = Axis("", domain=(view.west, view.east)), Axis("", domain=(view.south, view.north))
    remark = f"{remark} Towns: {CREDIT}.".strip() if towns else remark
    names = _names(view, pins, towns)
    # At sea there may be nothing else to draw, and only a layer brings the axes.
    frame = line([view.west, view.east], np.nan, colour=Colour.DATA)
    drawing = chart(frame, *ground, *layers, *names, x=x, y=y, height=height, title=title, remark=remark)
    shared = drawing.spec["layer"][0]["encoding"]
    wrapped = "((datum.value + 540) % 360 - 180)"
    shared["x"]["axis"] |= {"labelExpr": _DEGREES.format(wrapped, "W", "E"), "domain": False, "labelBound": 8}
    shared["y"]["axis"] |= {"labelExpr": _DEGREES.format("datum.value", "S", "N"), "grid": False}
    if view.east - view.west <= _WIDEST_WITH_SCALE_DEGREES:
        drawing.spec["layer"] += _scale_bar()
    aspect = (view.north - view.south) / (view.east - view.west) / _narrowing(view)
    drawing.spec.update(
        usermeta={"aspect": round(aspect, 4)}, view={"stroke": "var(--faint)", "fill": "var(--sea)"}
    )
    return zoomable(drawing, "x", "y")


def study_view(sample: Sample) -> Box:
    """The study's region, with a margin."""
    box = sample.region.box
    if sample.region.kind == "all" and len(located := sample.events.dropna(subset=["longitude", "latitude"])):
        box = Box.around(located["longitude"].to_numpy(), located["latitude"].to_numpy())
    if box.east - box.west > 300:
        box = Box(-180.0, box.south, 180.0, box.north)
    size = max(box.east - box.west, box.north - box.south, 0.1)
    return box.padded(min(0.15 * size, 1.5))


def outline(
    shapes: Sequence[shapely.Geometry],
    view: Box,
    *,
    colour: Colour,
    label: str = "",
    holes: bool = False,
    **style: object,
) -> Layer:
    """The edges of polygons. `style` holds further properties of a Vega-Lite mark."""
    layer = line(*outlines(shapes, view, holes=holes), colour=colour, label=label, thin=True)
    mark: Spec = {"invalid": "break-paths-show-domains", "strokeJoin": "round", **style}
    return replace(layer, mark=layer.mark | mark, encoding={"order": {"value": None}})


def least_scales(x: Floats, y: Floats, left: Floats, right: Floats, up: Floats) -> Floats:
    """For each label, the pixels per unit from which on it is clear of every earlier one that is shown.

    A label reaches from `left` to `right` pixels of its point, and `up` pixels above and below.
    """
    least = np.zeros(len(x))
    with np.errstate(divide="ignore"):
        for index in range(1, len(x)):
            east, north = x[index] - x[:index], y[index] - y[:index]
            overlap = np.where(east > 0, right[:index] - left[index], right[index] - left[:index])
            parted = np.minimum(overlap / np.abs(east), (up[index] + up[:index]) / np.abs(north))
            least[index] = parted[parted > least[:index]].max(initial=0)
    return least


def _narrowing(view: Box) -> float:
    return max(float(np.cos(np.radians((view.south + view.north) / 2))), 0.3)


def _towns(view: Box, pins: Sequence[Pin]) -> list[Town]:
    """The largest, after the one by which a reader of a regional map would place the first pin."""
    margin = 0.025 * (view.north - view.south)  # else the edge would cut a name in half
    inner = replace(view, south=view.south + margin, north=view.north - margin)
    towns = towns_in(inner, count=TOWNS, spacing=0.035)
    if pins and view.east - view.west <= _WIDEST_WITH_SCALE_DEGREES:
        towns.insert(0, whereabouts(longitude=pins[0].longitude, latitude=pins[0].latitude).town)
    return [town for town in dict.fromkeys(towns) if inner.contains(town.longitude, town.latitude)]


def _names(view: Box, pins: Sequence[Pin], towns: Sequence[Town]) -> list[Layer]:
    places: list[Pin | Town] = [*pins, *towns]
    if not places:
        return []
    x, y = view.unwrap([each.longitude for each in places]), np.array([each.latitude for each in places])
    texts = np.array([*(pin.text for pin in pins), *(town.name for town in towns)])
    is_pin = np.arange(len(places)) < len(pins)
    gap = 4 + np.array([*(pin.radius for pin in pins), *(0 for _ in towns)])
    # Pins read to the right and towns to the left, unless the map's edge or a pin is in the way.
    across = (x - view.west) / (view.east - view.west)
    side = np.where(is_pin, np.where(across < 0.72, 1, -1), np.where(across > 0.28, -1, 1))
    if pins:
        nearest = np.argmin(np.hypot(x[:, None] - x[is_pin], y[:, None] - y[is_pin]), axis=1)
        beside = ~is_pin & (np.hypot(x - x[nearest], y - y[nearest]) < 0.06 * (view.east - view.west))
        side = np.where(beside, -side[nearest], side)
        gap = np.where(beside, np.maximum(gap[nearest] - 4, gap), gap)
    reach = side * (gap + _LETTER_PIXELS * np.char.str_len(texts) * np.where(is_pin, 1.1, 1))
    ends = np.sort([side * gap * 1.0, reach], axis=0)

    def scales(rows: slice, clear: tuple[int, int]) -> Floats:
        left, right, up = ends[0] - clear[0] / 2, ends[1] + clear[0] / 2, np.full(len(x), clear[1] / 2)
        return least_scales(*(each[rows] for each in (x, y / _narrowing(view), left, right, up)))

    least, of_towns = scales(slice(None), _CLEAR_PIXELS), slice(len(pins), None)
    # The town that places a pin may be small, and must not keep a city off the map.
    spread = slice(len(pins) + bool(pins), None)
    least[spread] = np.maximum(least[spread], scales(spread, _TOWNS_APART_PIXELS))
    least = np.minimum(least, 1e9).round(2)
    with_room = ({"filter": "datum.least <= width / span(seen_x)"},)

    def layer(rows: slice, mark: Spec, **columns: np.ndarray) -> Layer:
        return replace(
            points(x[rows], y[rows], colour=Colour.GUIDE),
            mark=mark,
            columns={name: values[rows].tolist() for name, values in (columns | {"least": least}).items()},
            encoding={"text": {"field": "text"}} if columns else {},
            transform=with_room,
        )

    label = {
        "type": "text",
        "align": {"expr": "datum.dx > 0 ? 'left' : 'right'"},
        "dx": {"expr": "datum.dx"},
        "baseline": "middle",
    }
    words = {"text": texts, "dx": (side * gap).round()}
    return [
        layer(of_towns, {"type": "square", "size": 14, "opacity": 0.9}),
        layer(of_towns, label | {"fontSize": 11}, **words),
        layer(slice(len(pins)), label | {"fontSize": 12, "fontWeight": 700}, **words),
    ]


def _scale_bar() -> list[Spec]:
    """In the lower left corner: a round length of up to a quarter of the width in sight."""
    km_per_degree = round(np.radians(EARTH_RADIUS_KM), 2)
    steps = {
        "across": f"span(seen_x) * {km_per_degree} * cos((seen_y[0] + seen_y[1]) / 360 * PI)",
        "ten": "pow(10, floor(log(datum.across / 4) / LN10))",
        "km": "datum.ten * (datum.across >= 20 * datum.ten ? 5 : datum.across >= 8 * datum.ten ? 2 : 1)",
        "text": "format(datum.km, ',~r') + ' km'",
    }
    transform = [{"calculate": formula, "as": name} for name, formula in steps.items()]
    shared = {"data": {"values": [{}]}, "transform": transform}
    style = {"color": "var(--soft)", "aria": False}
    corner = {"x": {"value": 10}, "y": {"value": {"expr": "height - 10"}}}
    end = {"x2": {"value": {"expr": "10 + width * datum.km / datum.across"}}}
    words = {"type": "text", "align": "left", "baseline": "bottom", "dy": -3, "fontSize": 11}
    return [
        shared | {"mark": style | {"type": "rule", "strokeWidth": 2}, "encoding": corner | end},
        shared | {"mark": style | words, "encoding": corner | {"text": {"field": "text"}}},
    ]
