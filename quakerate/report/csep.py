"""The coming week in pyCSEP's two formats: expected counts on a grid, and simulated catalogs."""

import numpy as np
import pandas as pd

from quakerate.errors import InputError
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.where import Where
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.sample.model import Sample
from quakerate.seismicity.forecast.space_time.futures import Futures
from quakerate.study import CSEP_FILES

_BIN = 0.1
# As in CSEP's experiments, the last bin starts here and has no end.
_LAST_BIN = 9.0


def csep_files(findings: Findings) -> dict[str, bytes]:
    """Named by the week's start, as pyCSEP reads it, so that each forecast is kept for testing."""
    sample, where, futures = findings.analysed, findings.where, findings.forecast.futures
    if futures is None or isinstance(where, Unavailable):
        raise InputError("--csep needs a catalog with latitudes and longitudes. Leave it out.")
    name = CSEP_FILES.replace("*.*", f"{sample.window.end:%Y-%m-%dT%H-%M-%S-%f}")
    return {f"{name}.dat": _gridded(sample, where, futures), f"{name}.csv": _catalogs(sample, futures)}


def _gridded(sample: Sample, where: Where, futures: Futures) -> bytes:
    grid, inside, threshold = where.grid, where.in_region, sample.min_magnitude
    lows = np.arange(threshold, max(_LAST_BIN, threshold) + _BIN / 2, _BIN)
    reaching = futures.sizes.share(lows[:, None], futures.b).mean(axis=1)
    shares = -np.diff(reaching, append=0) / reaching[0]
    counts = futures.expected_map(*grid.edges, magnitude=threshold).ravel()[inside]
    west, south = (each[inside] - grid.step / 2 for each in grid.centres)
    west = (west + 180 + 1e-9) % 360 - 180
    depths = f"{sample.study.min_depth or 0:g}\t{sample.study.max_depth or 800:g}"
    bins = [f"{low:.2f}\t{low + _BIN:.2f}" for low in lows]
    cells = (
        f"{x:.2f}\t{x + grid.step:.2f}\t{y:.2f}\t{y + grid.step:.2f}\t{depths}"
        for x, y in zip(west, south, strict=True)
    )
    return "".join(
        f"{cell}\t{sizes}\t{rate:.5e}\t1\n"
        for cell, count in zip(cells, counts, strict=True)
        for sizes, rate in zip(bins, (count * shares).tolist(), strict=True)
    ).encode()


def _catalogs(sample: Sample, futures: Futures) -> bytes:
    n_paths = futures.n_paths(DAYS_PER_WEEK)
    kept = futures.in_region & (futures.days <= DAYS_PER_WEEK) & (futures.path < n_paths)
    kept &= futures.magnitudes >= sample.min_magnitude
    events = pd.DataFrame(
        {
            "LON": (futures.longitude[kept].astype(float) + 180) % 360 - 180,
            "LAT": futures.latitude[kept],
            "MAG": futures.magnitudes[kept],
            "ORIGIN_TIME": sample.window.end + pd.to_timedelta(futures.days[kept], unit="D"),
            "DEPTH": np.nan_to_num(futures.depth_km[kept]),
            "CATALOG_ID": futures.path[kept],
        }
    ).sort_values(["CATALOG_ID", "ORIGIN_TIME"])
    events["EVENT_ID"] = np.arange(len(events)).astype(str)
    empty = pd.DataFrame({"CATALOG_ID": np.setdiff1d(np.arange(n_paths), events["CATALOG_ID"])})
    rows = pd.concat([events, empty]).sort_values("CATALOG_ID", kind="stable")
    return rows.to_csv(
        index=False, float_format="%.4f", date_format="%Y-%m-%dT%H:%M:%S.%f", lineterminator="\n"
    ).encode()
