"""A small vocabulary for the report's charts: `chart(line(...), points(...), x=Axis(...), y=Axis(...))`.

It writes Vega-Lite as plain dictionaries, which the tests compile. A layer with a `label` is in the legend.
Values that are not finite, or not positive on a log axis, are not drawn.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.report.charts.axes import Axis as Axis
from quakerate.report.charts.axes import Spec, numbers


class Colour(StrEnum):
    """One colour per method; the style sheet has the hues. Methods that share a hue never share a chart."""

    DATA = "var(--grey)"
    GUIDE = "var(--ink)"  # the truth, a bound, a claim, a nominal level
    SELECTED = "var(--red)"
    OUTSIDE = "var(--blue)"
    LAST_DAY = "var(--purple)"
    LAST_WEEK = "var(--red)"
    LAST_MONTH = "var(--orange)"

    EXPONENTIAL = "var(--blue)"  # the exponential or Poisson model, with its MLE and exact methods
    UNBIASED = "var(--green)"
    BAYES = "var(--purple)"
    WALD = "var(--orange)"
    SCORE = "var(--sky)"
    LIKELIHOOD_RATIO = "var(--green)"
    BOOTSTRAP = "var(--brown)"
    ROBUST = "var(--red)"

    GAMMA = "var(--orange)"
    WEIBULL = "var(--sky)"
    LOGNORMAL = "var(--brown)"
    MIXTURE = "var(--red)"

    MAINSHOCKS = "var(--green)"
    NEAREST_NEIGHBOUR = "var(--orange)"
    MAGNITUDE_LAW = "var(--brown)"
    ETAS = "var(--red)"
    SPACE_TIME = "var(--purple)"


DATE = Axis("Date (UTC)", time=True)

Align = Literal["left", "center", "right"]
Swatch = Literal["line", "dashed", "dot", "ring", "bar", "band"]


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: Colour
    swatch: Swatch
    diameter: float | None = None  # of a dot or a ring, in pixels
    opacity: float | None = None  # of a bar


@dataclass(frozen=True)
class Layer:
    mark: Spec
    # By position channel: x, x2, y, y2.
    positions: Mapping[str, Floats]
    key: LegendEntry
    # Further columns, and the encodings that use them.
    columns: Mapping[str, Sequence[object]] = field(default_factory=dict)
    encoding: Spec = field(default_factory=dict)
    transform: tuple[Spec, ...] = ()


@dataclass(frozen=True)
class Chart:
    spec: Spec
    legend: tuple[LegendEntry, ...] = ()
    title: str | None = None
    # The channels along which the reader can zoom.
    zoom: tuple[str, ...] = ()
    # Ends the caption, where the drawing leaves something out.
    remark: str = ""


def line(
    x: ArrayLike,
    y: ArrayLike,
    *,
    colour: Colour,
    label: str = "",
    dashed: bool = False,
    step: bool = False,
    thin: bool = False,
) -> Layer:
    """With `step`, each y holds until the next x."""
    mark: Spec = {"type": "line", "strokeWidth": 1 if thin else 2}
    if dashed:
        mark["strokeDash"] = [6, 4]
    if step:
        mark["interpolate"] = "step-after"
    return Layer(mark, _positions(x=x, y=y), LegendEntry(label, colour, "dashed" if dashed else "line"))


def points(
    x: ArrayLike,
    y: ArrayLike,
    *,
    colour: Colour,
    label: str = "",
    size: float = 28,
    hollow: bool = False,
    opacity: float = 0.9,
) -> Layer:
    mark = {"type": "point", "filled": not hollow, "size": size, "opacity": opacity, "strokeWidth": 1.3}
    return Layer(mark, _positions(x=x, y=y), LegendEntry(label, colour, "ring" if hollow else "dot"))


def band(
    x: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    *,
    colour: Colour,
    label: str = "",
    step: bool = False,
) -> Layer:
    """Shading between two curves; `low` may be a single number, such as 0."""
    mark = {"type": "area", "opacity": 0.22, "interpolate": "step-after" if step else "linear"}
    return Layer(mark, _positions(x=x, y=high, y2=low), LegendEntry(label, colour, "band"))


def bars(
    edges: ArrayLike,
    heights: ArrayLike,
    *,
    colour: Colour = Colour.DATA,
    label: str = "",
    opacity: float = 0.6,
) -> Layer:
    """One bar between each two edges, from the foot of the axis."""
    sides = numbers(edges)
    mark = {"type": "rect", "opacity": opacity, "stroke": "var(--paper)", "strokeWidth": 0.6}
    key = LegendEntry(label, colour, "bar", opacity=opacity)
    return Layer(mark, _positions(x=sides[:-1], x2=sides[1:], y=heights), key)


def histogram(values: ArrayLike, *, bins: int | ArrayLike, label: str) -> Layer:
    """A density. Values beyond the given edges count in the total, so that a curve laid over it fits."""
    data = numbers(values)
    counts, edges = np.histogram(data, bins=bins)
    return bars(edges, counts / len(data) / np.diff(edges), label=label)


def ranges(x: ArrayLike, low: ArrayLike, high: ArrayLike, *, colour: Colour, label: str = "") -> Layer:
    """Vertical error bars."""
    mark = {"type": "rule", "strokeWidth": 1.5}
    return Layer(mark, _positions(x=x, y=high, y2=low), LegendEntry(label, colour, "line"))


def rule(
    *,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    colour: Colour = Colour.GUIDE,
    label: str = "",
    dashed: bool = True,
) -> Layer:
    """Lines across the whole chart, at one or more `x`, or at one or more `y`."""
    mark = {"type": "rule", "strokeWidth": 1.3, "strokeDash": [5, 4] if dashed else []}
    at = {channel: value for channel, value in (("x", x), ("y", y)) if value is not None}
    return Layer(mark, _positions(**at), LegendEntry(label, colour, "dashed" if dashed else "line"))


def note(x: ArrayLike, y: ArrayLike, text: str, *, align: Align = "center") -> Layer:
    """A few words just above a point."""
    mark = {"type": "text", "align": align, "baseline": "bottom", "dy": -6, "clip": False}
    encoding = {"text": {"field": "text"}}
    return Layer(mark, _positions(x=x, y=y), LegendEntry("", Colour.GUIDE, "dot"), {"text": [text]}, encoding)


def chart(
    *layers: Layer, x: Axis, y: Axis, height: int = 240, title: str | None = None, remark: str = ""
) -> Chart:
    """Layers are drawn in order, unless empty. `title` heads one panel of a figure that has several."""
    axes = {"x": x, "y": y}
    layers = tuple(each for each in layers if all(map(len, each.positions.values())))
    encoding = {
        name: axis.encoding(
            name,
            np.concatenate([[], *(v for each in layers for c, v in each.positions.items() if c[0] == name)]),
        )
        for name, axis in axes.items()
    }
    specs = [_layer_spec(layer, axes, encoding) for layer in layers]
    legend = dict.fromkeys(each.key for each in layers if each.key.label)
    return Chart({"height": height, "layer": specs}, tuple(legend), title, remark=remark)


def forest(rows: Sequence[tuple[str, float, float, float, Colour]], *, x: Axis, remark: str = "") -> Chart:
    """One labelled interval per (name, estimate, low, high, colour). An unbounded end runs off the edge."""
    ends = np.array([row[1:4] for row in rows])
    edge = ends[np.isfinite(ends)].max() * 1.1
    layers = []
    for place, (_, estimate, low, high, colour) in enumerate(rows):
        style = {"type": "rule", "strokeWidth": 3, "strokeDash": [] if np.isfinite(high) else [6, 3]}
        stretch = Layer(
            style, _positions(x=low, x2=min(high, edge), y=-place), LegendEntry("", colour, "line")
        )
        layers += [stretch, points(estimate, -place, colour=colour, size=55)]
    names = {-place: row[0] for place, row in enumerate(rows)}
    y = Axis("", domain=(0.4 - len(rows), 0.6), names=names)
    return chart(*layers, x=replace(x, padding=10), y=y, height=26 * len(rows) + 50, remark=remark)


def _positions(**channels: ArrayLike) -> dict[str, Floats]:
    return dict(zip(channels, np.broadcast_arrays(*map(numbers, channels.values())), strict=True))


def _layer_spec(layer: Layer, axes: Mapping[str, Axis], shared: Mapping[str, Spec]) -> Spec:
    columns: dict[str, Any] = {name: axes[name[0]].drawn(values) for name, values in layer.positions.items()}
    encoding: Spec = {name: shared.get(name, {"field": name}) for name in layer.positions}
    # Clipping halves a dot or a line at the very edge, so it is kept for what runs past it.
    clip = layer.mark["type"] == "rect" or any(
        axes[name[0]].cuts(values) for name, values in layer.positions.items()
    )
    mark = {"clip": clip, "aria": False, "color": layer.key.colour.value} | layer.mark
    if mark["type"] == "rect":
        encoding["y2"] = {"value": "height"} if axes["y"].log else {"datum": 0}
    if mark["type"] in ("rect", "point"):
        encoding["tooltip"] = [axis.tooltip(name) for name, axis in axes.items() if axis.title]
    columns |= layer.columns
    return {
        "mark": mark,
        "encoding": encoding | layer.encoding,
        # By column, which is a third the size of data by row.
        "data": {"values": [columns]},
        "transform": [{"flatten": list(columns)}, *layer.transform],
    }
