"""Depths and magnitude scales over time."""

from dataclasses import replace

import numpy as np

from quakerate.findings.makeup import SCALE_NAMES, Depths, Makeup
from quakerate.report.charts.layers import DATE, Axis, Chart, Colour, band, chart, line

_HUES = (
    Colour.EXPONENTIAL,
    Colour.GAMMA,
    Colour.UNBIASED,
    Colour.BAYES,
    Colour.WEIBULL,
    Colour.LOGNORMAL,
    Colour.DATA,
)
_OPACITY = 0.75


def makeup_charts(makeup: Makeup) -> dict[str, Chart]:
    drawn = {"depths": _depths(makeup, makeup.depths)} if makeup.depths else {}
    return drawn | ({"scales": _scales(makeup)} if len(makeup.scales) > 1 else {})


def _depths(makeup: Makeup, depths: Depths) -> Chart:
    times, (low, median, high) = makeup.edges.repeat(2)[1:-1], depths.by_stretch_km.repeat(2, axis=0).T
    ends = min(np.nanmin(low), 0), 1.05 * max(np.nanmax(high), 1)
    shown = chart(
        band(times, low, high, colour=Colour.DATA, label="The middle 80%"),
        line(times, median, colour=Colour.GUIDE, label="Median"),
        x=DATE,
        y=Axis("Depth (km)", domain=ends),
        height=200,
    )
    for layer in shown.spec["layer"]:
        layer["encoding"]["y"]["scale"]["reverse"] = True  # depth runs downwards
    return shown


def _scales(makeup: Makeup) -> Chart:
    shares = np.array([scale.by_stretch for scale in makeup.scales]).repeat(2, axis=1)
    times, layers = makeup.edges.repeat(2)[1:-1], []
    for scale, share, top in zip(makeup.scales, shares, shares.cumsum(axis=0), strict=True):
        layer = band(times, top - share, top, colour=_HUES[SCALE_NAMES.index(scale.name)], label=scale.name)
        key = replace(layer.key, swatch="bar", opacity=_OPACITY)
        layers.append(replace(layer, mark=layer.mark | {"opacity": _OPACITY, "clip": False}, key=key))
    return chart(*layers, x=DATE, y=Axis("Share of events", percent=True, domain=(0, 1)), height=200)
