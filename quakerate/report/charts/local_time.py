"""Charts in the reader's time zone. Vega knows only UTC and the browser's, so it gets clock readings."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.findings.wording import zone_name
from quakerate.report.charts.layers import Chart


def wall_clock(milliseconds: ArrayLike, zone: str) -> Floats:
    """The times at which a clock in UTC reads what one in `zone` read at these."""
    times = pd.to_datetime(np.asarray(milliseconds, dtype=float), unit="ms", utc=True)
    readings = times.tz_convert(zone).tz_localize(None)
    return np.asarray((readings - pd.Timestamp(0)) / pd.Timedelta(1, "ms"))


def in_zone(chart: Chart, zone: str) -> Chart:
    """Moves what lies along a time axis, and renames the "(UTC)" in its title."""
    if zone == "UTC":
        return chart

    def moved(values: list[float | None]) -> list[int | None]:
        readings = wall_clock(np.array(values, dtype=float), zone)
        return [None if np.isnan(each) else round(each) for each in readings]

    def renamed(title: str | None) -> str | None:
        return title and title.replace("(UTC)", f"({zone_name(zone)})")

    spec = deepcopy(chart.spec)
    # Layers share their axis, and a zoom shares its domain, so each domain is moved in place, and once.
    domains = {}
    for layer in spec["layer"]:
        if (x := layer["encoding"].get("x", {})).get("type") != "temporal":
            continue
        columns = layer["data"]["values"][0]
        columns |= {name: moved(columns[name]) for name in columns.keys() & {"x", "x2"}}
        for titled in (x["axis"], *layer["encoding"].get("tooltip", ())):
            titled["title"] = renamed(titled["title"])
        if domain := x["scale"].get("domain"):
            domains[id(domain)] = domain
    for domain in domains.values():
        domain[:] = moved(domain)
    return replace(chart, spec=spec)
