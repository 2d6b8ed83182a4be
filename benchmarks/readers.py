"""Reading real catalogs, against pandas.read_csv with time parsing, which neither checks nor merges them."""

import gzip
import statistics
import time
from functools import partial

import pandas as pd
from harness import CATALOGS, compare, parser, seconds

from quakerate.catalog.files.reading import read_catalog


def measure(name, repeats):
    files = sorted((CATALOGS / name).iterdir())
    contenders = {
        "quakerate": lambda: read_catalog(*files),
        "pandas.read_csv": lambda: pd.concat(pd.read_csv(file, parse_dates=["time"]) for file in files),
        "unpacking alone": lambda: [len(gzip.decompress(file.read_bytes())) for file in files],
    }
    runs = {contender: [] for contender in contenders}
    # Taking turns spreads a busy machine's noise evenly. The first round only warms up.
    for _ in range(repeats + 1):
        for contender, work in contenders.items():
            wall, cpu = time.perf_counter(), time.process_time()
            work()
            runs[contender].append({"wall": time.perf_counter() - wall, "CPU": time.process_time() - cpu})
    for clock in ("wall", "CPU"):
        medians = {each: statistics.median(run[clock] for run in runs[each][1:]) for each in runs}
        ours = medians.pop("quakerate")
        for peer, theirs in medians.items():
            compare(f"{name}, {len(files)} files, {clock} time", ours, peer, theirs)


def each_format(repeats):
    for file in sorted((CATALOGS.parent / "formats").iterdir()):
        rows, taken = len(read_catalog(file).events), seconds(partial(read_catalog, file), repeats)
        print(f"{file.name}: {rows:,} rows, {1000 * taken:.0f} ms")


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    for catalog in ("california", "world"):
        measure(catalog, options.repeats)
    each_format(options.repeats)
