"""False alarms and power on simulated catalogs: rate change and nearest-neighbour groups."""

import argparse

import harness  # noqa: F401 - puts the tests' simulators on the path
import numpy as np

from quakerate.errors import NotEnoughData
from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbour_clusters
from quakerate.seismicity.rate.verdict import judge_rate_change
from support.samples import poisson_days
from support.space_time import SpaceTime

STATIONARY = {
    "Poisson, 800 km": SpaceTime(0, 0),
    "Poisson, sparse, 800 km": SpaceTime(0, 0, mu=0.007),
    "Poisson, 100 km": SpaceTime(0, 0, side_km=100),
    "Branching 0.5, α 1.5, 800 km": SpaceTime(0.5, 1.5),
    "Branching 0.6, α 1.8, 800 km": SpaceTime(0.6, 1.8),
    "Branching 0.6, α 2.1, 800 km": SpaceTime(0.6, 2.1),
    "Branching 0.6, α 2.1, 100 km": SpaceTime(0.6, 2.1, side_km=100),
}
# Written down before the method was chosen, in which they played no part. Each has its length in years.
HELD_OUT = {
    "Branching 0.7, α 1.9, p 1.2, 300 km, 15 years": (SpaceTime(0.7, 1.9, p=1.2, side_km=300), 15),
    "Branching 0.75, α 1.6, p 1.0, 500 km": (SpaceTime(0.75, 1.6, mu=0.06, p=1.0, side_km=500), 25),
    "Branching 0.5, α 2.3, 50 km, 40 years": (SpaceTime(0.5, 2.3, mu=0.02, side_km=50), 40),
    "Branching 0.55, α 2.0, wide, 6 years": (SpaceTime(0.55, 2.0, mu=0.3, side_km=1500, spread_km=2), 6),
    "Branching 0.4, α 1.0, sparse, 200 km": (SpaceTime(0.4, 1.0, mu=0.01, c=0.05, side_km=200), 25),
}


def row(name, outcomes):
    print(
        f"| {name} | " + " | ".join(f"{share:.1%}" for share in np.mean(outcomes, axis=0)) + " |", flush=True
    )


def has_two_groups(catalog):
    try:
        return catalog.declustered(nearest_neighbour_clusters).log10_threshold is not None
    except NotEnoughData:
        return False


def stationary(rng, catalogs):
    print("| Catalog | Verdict | Mainshock test alone | Date named | Earlier shift | Two groups of links |")
    for name, setting in STATIONARY.items():
        outcomes = []
        for _ in range(catalogs):
            catalog = setting.locate(rng)
            result = catalog.rate_change(rng)
            alarms = [verdict in ("higher", "lower") for verdict in (result.verdict, result.recent.verdict)]
            named = result.change_point.change is not None
            outcomes.append([*alarms, named, result.earlier_shift, has_two_groups(catalog)])
        row(name, outcomes)


def power(rng, catalogs):
    def found(rate, factor):
        earlier = poisson_days(rng, rate=rate, window_days=24 * 365)
        days = np.append(earlier, 24 * 365 + poisson_days(rng, rate=rate * factor, window_days=365))
        verdict = judge_rate_change(days, days, window_days=25 * 365, rng=rng).verdict
        return verdict == ("higher" if factor > 1 else "lower")

    print("| Mainshocks a year | Last year × 0.5 | × 1.5 | × 2 |")
    for yearly in (5, 36):
        row(yearly, [[found(yearly / 365, factor) for factor in (0.5, 1.5, 2)] for _ in range(catalogs)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalogs", type=int, default=600)
    options = parser.parse_args()
    for study in (stationary, power):
        study(np.random.default_rng(1), options.catalogs)
        print()
