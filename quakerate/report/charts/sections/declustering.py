"""Mainshocks: the catalog without its foreshocks and aftershocks, by three methods."""

import numpy as np

from quakerate.findings.declustering import ModelMainshocks, NeighbourMainshocks
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.layers import Axis, Chart, Colour, chart, histogram, line, rule
from quakerate.report.charts.running_count import running_counts


def charts(findings: Findings) -> dict[str, Chart]:
    if isinstance(found := findings.declustering, Unavailable):
        return {}
    sample, neighbours, drawn = findings.analysed, found.nearest_neighbour, {}
    curves = [
        (sample.days, Colour.DATA, "All events"),
        (sample.days[found.gardner_knopoff.is_mainshock], Colour.MAINSHOCKS, "Gardner-Knopoff mainshocks"),
    ]
    if isinstance(found.space_time, ModelMainshocks):
        curves.append(
            (sample.days[found.space_time.is_mainshock], Colour.SPACE_TIME, "The model’s mainshocks")
        )
    if isinstance(neighbours, NeighbourMainshocks):
        drawn["proximity"] = _proximity(neighbours)
        if neighbours.bimodal:
            days = sample.days[neighbours.is_mainshock]
            curves.append((days, Colour.NEAREST_NEIGHBOUR, "Nearest-neighbour mainshocks"))
    return drawn | {"counts": running_counts(sample, curves, noun="Events")}


def _proximity(clusters: NeighbourMainshocks) -> Chart:
    values, mixture = clusters.log10_eta, clusters.mixture
    x = np.linspace(values.min(), values.max(), 150)
    lower, upper = mixture.lower.density(x), mixture.upper.density(x)
    layers = [histogram(values, bins=min(50, round(values.size**0.5) + 5), label="Links")]
    if clusters.log10_threshold is None:
        layers.append(line(x, lower + upper, colour=Colour.NEAREST_NEIGHBOUR, label="Fitted mixture"))
    else:
        layers += [
            line(x, lower, colour=Colour.NEAREST_NEIGHBOUR, label="Clustered", dashed=True),
            line(x, upper, colour=Colour.NEAREST_NEIGHBOUR, label="Background"),
            rule(x=clusters.log10_threshold, label="Cut"),
        ]
    x_axis = Axis("Distance to the parent, log₁₀ η")
    return chart(*layers, x=x_axis, y=Axis("Density (per unit of log₁₀ η)"))
