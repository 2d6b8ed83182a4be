"""Charts that the reader can zoom into and move."""

from dataclasses import replace

from quakerate.report.charts.layers import Chart


def zoomable(drawing: Chart, *channels: str) -> Chart:
    """zoom.js reads each channel's `whole` range, and sets the part of it that is `seen`."""
    layers, params = drawing.spec["layer"], []
    for channel in channels:
        scale = layers[0]["encoding"][channel]["scale"]  # one object, which all the layers share
        scale["domainRaw"] = {"expr": f"seen_{channel}"}
        params += [{"name": f"{name}_{channel}", "value": scale["domain"]} for name in ("whole", "seen")]
    for layer in layers:
        layer["mark"]["clip"] = True
    drawing.spec["params"] = params
    return replace(drawing, zoom=channels)
