"""events.csv and chart.csv."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from quakerate.findings.model import Findings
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


def events_csv(sample: Sample) -> bytes:
    events = sample.events
    times = events["time"].dt.tz_localize(None).to_numpy()
    whole_milliseconds = bool(np.all(times == times.astype("datetime64[ms]")))
    gap_days = np.concatenate([[np.nan], sample.gaps])
    columns = [
        np.datetime_as_string(times, unit="ms" if whole_milliseconds else "us", timezone="UTC"),
        events["mag"],
        gap_days * 24,
        gap_days,
        # A spreadsheet would run text that starts like a formula.
        *(events[name].str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name in ("id", "place")),
        *(events[name] for name in ("latitude", "longitude", "depth_km")),
    ]
    table = pa.table([pa.array(each, from_pandas=True) for each in columns], names=HEADER.decode().split(","))
    sink = pa.BufferOutputStream()
    sink.write(HEADER)
    csv.write_csv(table, sink, csv.WriteOptions(include_header=False))
    return bytes(sink.getvalue().to_pybytes())
