"""The space-time model on the EarthquakeNPP benchmark (Stockman, Lawson and Werner, arXiv 2410.08226).

python benchmarks/space_time.py --validate    scores the last training years, to choose settings on
python benchmarks/space_time.py               scores the test periods
"""

import argparse
import time
import tracemalloc

import numpy as np
import pandas as pd
from harness import CATALOGS

import quakerate as qr
from support import published_etas

DATA = CATALOGS.parent / "benchmarks"
COMCAT = {"region": str(DATA / "comcat_region.geojson"), "min_magnitude": 3.2, "start": "1981-01-01"}
SAN_JACINTO = {"bbox": (-117, 33, -116, 34), "min_magnitude": 1.0, "start": "2009-01-01"}
# The file, the study, where validation starts, the test period, and the published ETAS's scores on it.
BENCHMARKS = {
    "ComCat": ("comcat_m3.2.csv.gz", COMCAT, "1998-01-01", "2007-01-01", "2020-01-17", (0.49507, -8.72875)),
    "San Jacinto": (
        "san_jacinto_m1.csv.gz",
        SAN_JACINTO,
        "2014-01-01",
        "2016-01-01",
        "2018-01-01",
        (1.13253, -5.39812),
    ),
}
PUBLISHED = {"ComCat": published_etas.COMCAT, "San Jacinto": published_etas.SAN_JACINTO}
BLOCK_DAYS = 30


def block_interval(days, values):
    """95% for the mean, from resampled blocks of time: events of one sequence are far from independent."""
    block = ((days - days[0]) // BLOCK_DAYS).astype(int)
    sums, counts = np.bincount(block, values), np.bincount(block)
    chosen = np.random.default_rng(0).integers(sums.size, size=(10_000, sums.size))
    low, high = np.quantile(sums[chosen].sum(axis=1) / counts[chosen].sum(axis=1), [0.025, 0.975])
    return f"{low:+.3f} to {high:+.3f}"


def run(name, validate):
    file, options, validation, start, end, published = BENCHMARKS[name]
    if validate:
        start, end = validation, start
    catalog, study = qr.read_catalog(DATA / file), qr.Study(**options, end=start)
    began = time.process_time()
    model = qr.fit_space_time(catalog, study)
    seconds = time.process_time() - began
    tracemalloc.start()
    qr.fit_space_time(catalog, study)
    print(f"{name}: the fit takes {seconds:.1f} CPU s and {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()

    table = pd.read_csv(DATA / file)
    temporal, spatial = published_etas.published_scores(table, start, end, PUBLISHED[name])
    print(f"  published ETAS, recomputed: temporal {temporal.mean():.5f}, spatial {spatial.mean():.5f}")
    if not validate:
        print("  as published: temporal {}, spatial {}".format(*published))
    # San Jacinto's file has a few events just outside its box.
    table = table[(table["time"] >= start) & (table["time"] < end)]
    theirs = (temporal + spatial)[study.area().contains(*table[["longitude", "latitude"]].to_numpy().T)]

    for whole_plane in (True, False):
        score = model.score(catalog, start=start, end=end, whole_plane=whole_plane)
        ours = score.temporal_by_event + score.spatial_by_event
        line = (
            f"  {'plane' if whole_plane else 'region'}: temporal {score.temporal:.3f}, spatial "
            f"{score.spatial:.3f}, sum {score.total:.3f}; expected {score.expected:.0f} of {score.n_events}"
        )
        gains = ours - theirs
        line += f"; gain {gains.mean():+.3f} ({block_interval(score.days, gains)})"
        print(line, flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--validate", action="store_true")
    validate = options.parse_args().validate
    for name in BENCHMARKS:
        run(name, validate)
