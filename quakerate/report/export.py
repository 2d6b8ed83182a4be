"""events.csv."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from quakerate.report.outputs import HEADER
from quakerate.sample.model import Sample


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
