"""Maps of the coming week, and the words that the page looks up for each of their cells."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import numpy as np

from quakerate.catalog.places.geometry import Box
from quakerate.core import Floats
from quakerate.findings import wording as say
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.where import Where
from quakerate.report.charts.basemap import base_map, study_view
from quakerate.report.charts.layers import Chart, Colour, Layer, LegendEntry

# From each value up to the next: the label, the colour and its opacity. Other values are left blank.
Classes = Sequence[tuple[float, str, Colour, float]]
_CHANCES: Classes = [
    (low, say.percent(low) + " or more" * (step == 7), Colour.ETAS, round(0.09 + 0.13 * step, 2))
    for step, low in enumerate((0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.8))
]
_MULTIPLES: Classes = [
    (0, "Under half the usual", Colour.OUTSIDE, 0.22),
    (0.5, "", Colour.DATA, 0),
    (2, "2 times the usual", Colour.ETAS, 0.2),
    (5, "5 times", Colour.ETAS, 0.42),
    (20, "20 times", Colour.ETAS, 0.66),
    (100, "100 times or more", Colour.ETAS, 0.92),
]
# A ring that places.js moves to the reader's choice.
_PICKED = {
    "data": {"values": [{}]},
    "transform": [{"filter": "picked"}],
    "mark": {
        "type": "point",
        "size": 150,
        "color": Colour.GUIDE.value,
        "opacity": 1,
        "clip": True,
        "aria": False,
    },
    "encoding": {axis: {"value": {"expr": f"scale('{axis}', picked[{i}])"}} for i, axis in enumerate("xy")},
}


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(where := findings.where, Unavailable):
        return {}
    view, drawn = study_view(findings.analysed), {}
    for kind, values, classes in (
        ("chance", where.chance, _CHANCES),
        ("usual", where.times_usual, _MULTIPLES),
    ):
        for index, magnitude in enumerate(() if values is None else where.magnitudes):
            assert values is not None
            layers = _cells(where, values[index, where.mapped], classes, view)
            title = say.or_more(magnitude)
            drawing = base_map(view, *layers, boundary=findings.analysed.region, height=420, title=title)
            drawing.spec["params"].append({"name": "picked", "value": None})
            drawing.spec["layer"].append(_PICKED)
            # The whole scale, in order, whichever of its classes this map has.
            legend = dict.fromkeys((*(layer.key for layer in layers), *drawing.legend))
            drawn[f"{kind}_{index}"] = replace(drawing, legend=tuple(legend))
    drawn["chance_0"].spec["usermeta"]["lookup"] = _lookup(where)
    return drawn


def _cells(where: Where, values: Floats, classes: Classes, view: Box) -> list[Layer]:
    """One rectangle for each run of cells of a class."""
    grid = where.grid
    kinds = np.full(where.in_region.size, -1)
    kinds[where.in_region] = np.searchsorted([each[0] for each in classes], values, side="right") - 1
    padded = np.pad(kinds.reshape(grid.rows, grid.columns), ((0, 0), (1, 1)), constant_values=-1)
    layers = []
    for kind, (_, label, colour, opacity) in enumerate(classes):
        if label:
            row, column = np.nonzero(np.diff(padded == kind))
            west = view.unwrap(grid.west + (column[::2] + 0.5) * grid.step) - grid.step / 2
            south = grid.south + row[::2] * grid.step
            east = west + (column[1::2] - column[::2]) * grid.step
            mark = {"type": "bar", "opacity": opacity, "minBandSize": 0}
            sides = {"x": west, "x2": east, "y": south, "y2": south + grid.step}
            layers.append(Layer(mark, sides, LegendEntry(label, colour, "bar", opacity=opacity)))
    return layers


def _lookup(where: Where) -> dict[str, object]:
    """Each figure is one letter, which stands for the words at that place in a list."""

    def coded(values: Floats | None, words: Callable[[float], str], of_spots: list[object]) -> object:
        if values is None:
            return None
        # Fine enough for the two digits that are shown, and a few hundred to put in words.
        steps, index = np.unique(np.round(np.log(values) * 200), return_inverse=True)
        said, code = np.unique([words(each) for each in np.exp(steps / 200).tolist()], return_inverse=True)
        letters = code[index].reshape(-1, values.shape[-1]) + ord("]")
        spots = [[words(each) for each in np.ravel(np.array(spot)).tolist()] for spot in of_spots]
        return {
            "words": said.tolist(),
            "cells": ["".join(map(chr, row)) for row in letters.tolist()],
            "spots": spots,
        }

    spots = (where.likeliest, *where.towns)
    return asdict(where.grid) | {
        "edges": np.flatnonzero(np.diff(where.in_region, prepend=False, append=False)).tolist(),
        "chance": coded(where.chance, say.small_chance, [spot.chance for spot in spots]),
        "usual": coded(where.times_usual, say.times_usual, [spot.times_usual for spot in spots]),
    }
