"""Declustering all 45,304 California events, beside bruces and SeismoStats."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import CATALOGS, compare, parser, run_peer, seconds


def main():
    from quakerate.catalog.files.reading import read_catalog
    from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff
    from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbours

    options = parser(__doc__).parse_args()
    events = read_catalog(CATALOGS / "california").events
    times = events["time"].dt.tz_localize(None).to_numpy()
    days, magnitudes = (times - times[0]) / np.timedelta64(1, "D"), events["mag"].to_numpy()
    where = {name: events[name].to_numpy() for name in ("longitude", "latitude")}

    windows = seconds(lambda: gardner_knopoff(days, magnitudes, **where), options.repeats)
    neighbours = seconds(lambda: nearest_neighbours(days, magnitudes, **where), options.repeats)
    print(f"{len(events):,} events: Gardner-Knopoff {windows:.3g} s, nearest neighbours {neighbours:.3g} s")
    if not options.peers:
        return

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "events.npz"
        np.savez(path, time=times, magnitude=magnitudes, **where)
        peer = run_peer(options.peers, __file__, "--as-peer", path)
    compare("Gardner-Knopoff", windows, "SeismoStats", peer["seismostats_windows"])
    compare("Gardner-Knopoff", windows, "bruces", peer["bruces_windows"])
    compare("Nearest neighbours", neighbours, "bruces", peer["bruces_neighbours"])

    mainshock = gardner_knopoff(days, magnitudes, **where) == np.arange(days.size)
    print(f"Labels that differ from SeismoStats': {np.count_nonzero(mainshock != peer['mainshock'])}")
    # bruces skips a parent at the very same time or place.
    eta = nearest_neighbours(days, magnitudes, **where).eta
    shared = (eta > 0) & np.isfinite(eta)
    errors = np.abs(np.log10(eta[shared]) - np.array(peer["log10_eta"])[shared])
    print(f"log10 η against bruces' on a flat map: median {np.median(errors):.1g}, most {errors.max():.1g}")


def as_peer(path):
    import bruces
    import pandas as pd
    from pyproj import Proj
    from seismostats.analysis import GardnerKnopoffType1, GardnerKnopoffWindow

    table = pd.DataFrame(dict(np.load(path)))
    to_km = Proj(proj="aeqd", lon_0=-119.5, lat_0=37, R=6_371_000, units="km")

    def for_bruces(rows):
        east, north = to_km(rows["longitude"].to_numpy(), rows["latitude"].to_numpy())
        return bruces.Catalog(
            origin_times=rows["time"].to_numpy(),
            eastings=east,
            northings=north,
            depths=np.zeros(len(rows)),
            magnitudes=rows["magnitude"].to_numpy(copy=True),
        )

    found = {}

    def timed(name, work, prepare):
        """After a small run, so that compilation is not counted."""
        work(prepare(table.head(200)))
        events = prepare(table)
        start = time.perf_counter()
        result = work(events)
        found[name] = time.perf_counter() - start
        return result

    labels = timed("seismostats_windows", GardnerKnopoffType1(GardnerKnopoffWindow()), pd.DataFrame)
    timed(
        "bruces_windows", lambda events: events.decluster("gardner-knopoff", return_indices=True), for_bruces
    )
    parts = timed("bruces_neighbours", lambda events: events.time_space_distances(1.6, 1.0), for_bruces)
    print(json.dumps(found | {"mainshock": labels.tolist(), "log10_eta": np.add(*parts).tolist()}))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        as_peer(sys.argv[2])
    else:
        main()
