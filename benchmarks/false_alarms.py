"""False alarms and power on simulated catalogs: rate change and nearest-neighbour groups."""

import argparse
from dataclasses import replace

import harness  # noqa: F401 - puts the tests' simulators on the path
import numpy as np

from quakerate.errors import NotEnoughData
from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbour_clusters
from support.clustered import YEAR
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


def alarms(catalog, rng):
    """A change named at any time, and a verdict on the last year: with coordinates, and without."""
    found = (catalog.rate_change(rng, located=located) for located in (True, False))
    return [alarm for each in found for alarm in (len(each.periods) > 1, each.verdict in ("higher", "lower"))]


def stationary(rng, catalogs):
    print("| Catalog | Change named | Verdict | The same without coordinates | | Two groups of links |")
    for name, setting in STATIONARY.items():
        drawn = (setting.locate(rng) for _ in range(catalogs))
        row(name, [[*alarms(catalog, rng), has_two_groups(catalog)] for catalog in drawn])


def held_out(rng, catalogs):
    print("| Catalog | Change named | Verdict | The same without coordinates | |")
    for name, (setting, years) in HELD_OUT.items():
        row(name, [alarms(setting.locate(rng, years=years), rng) for _ in range(catalogs)])


def power(rng, catalogs):
    def judged(setting, factor, start, end):
        def share(years):
            return np.where((start <= years) & (years < end), 1, 1 / factor)

        return replace(setting, mu=setting.mu * factor).locate(rng, background=share).rate_change(rng)

    def finds(setting, factor, start, end=25):
        """Each true change, the right way and within two years."""
        periods = judged(setting, factor, start, end).periods
        return all(
            any(each.change == way and abs(each.start_days / YEAR - year) < 2 for each in periods)
            for year, way in ((start, "rose"), (end, "fell"))
            if year < 25
        )

    print("| Catalog | × 1.5 from year 15 | × 2 from year 15 | × 3 in years 10 to 13 | × 2 in the last |")
    for name in ("Poisson, sparse, 800 km", "Branching 0.5, α 1.5, 800 km", "Branching 0.6, α 2.1, 800 km"):
        setting = STATIONARY[name]
        changes = (1.5, 15), (2, 15), (3, 10, 13)
        outcomes = [
            [*(finds(setting, *each) for each in changes), judged(setting, 2, 24, 25).verdict == "higher"]
            for _ in range(catalogs)
        ]
        row(name, outcomes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    studies = {"stationary": stationary, "held-out": held_out, "power": power}
    parser.add_argument("study", choices=studies)
    parser.add_argument("--catalogs", type=int, default=200)
    options = parser.parse_args()
    studies[options.study](np.random.default_rng(1), options.catalogs)
