"""events.csv and chart.csv."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from quakerate.findings.declustering import Declustering
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.charts.sections.answer import headline
from quakerate.report.outputs import CHART_HEADER, HEADER
from quakerate.sample.model import Sample


def chart_csv(findings: Findings) -> bytes:
    """The numbers of the first screen's chart."""
    periods, (mainshocks, averages) = findings.data.calendar, headline(findings)
    edges = [edge.isoformat().replace("+00:00", "Z") for edge in periods.edges]
    whole = np.logical_not(periods.partial)
    columns = periods.labels, edges[:-1], edges[1:], whole, findings.data.counts, mainshocks, *averages
    table = pd.DataFrame(dict(zip(CHART_HEADER.decode().strip().split(","), columns, strict=True)))
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()


def events_csv(sample: Sample, found: Declustering | Unavailable | None = None) -> bytes:
    events = sample.events
    gap_days = np.concatenate([[np.nan], sample.gaps])
    columns = [
        _iso(events["time"]),
        events["mag"],
        gap_days * 24,
        gap_days,
        *(_as_text(events[name]) for name in ("id", "place")),
        *(events[name] for name in ("latitude", "longitude", "depth_km")),
        *(_sequences(sample, found) if isinstance(found, Declustering) else [pa.nulls(len(events))] * 3),
    ]
    table = pa.table([pa.array(each, from_pandas=True) for each in columns], names=HEADER.decode().split(","))
    sink = pa.BufferOutputStream()
    sink.write(HEADER)
    csv.write_csv(table, sink, csv.WriteOptions(include_header=False))
    return bytes(sink.getvalue().to_pybytes())


def _sequences(sample: Sample, found: Declustering) -> list[object]:
    """A sequence goes by its mainshock's id, or by its time where it has none."""
    heads = sample.surroundings[["id", "time"]].iloc[found.mainshocks.mainshock_row].reset_index(drop=True)
    names, unnamed = _as_text(heads["id"]), heads["id"] == ""
    names[unnamed] = _iso(heads["time"][unnamed])
    chance = (
        pa.nulls(len(heads))
        if isinstance(found.space_time, Unavailable)
        else found.space_time.chance.round(2)
    )
    return [found.mainshocks.is_mainshock, names, chance]


def _iso(column: pd.Series) -> NDArray[np.str_]:
    times = column.dt.tz_localize(None).to_numpy()
    whole_milliseconds = bool(np.all(times == times.astype("datetime64[ms]")))
    return np.asarray(np.datetime_as_string(times, unit="ms" if whole_milliseconds else "us", timezone="UTC"))


def _as_text(column: pd.Series) -> pd.Series:
    """A spreadsheet would run text that starts like a formula."""
    return column.str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
