"""False alarms and power of "this year among the others", on simulated catalogs of 25 and of 8 years.

PYTHONPATH=tests python benchmarks/busy_places.py [CATALOGS] [SEED]
"""

import sys

import numpy as np

from support.years import SETTINGS, alarms


def main(catalogs: int = 300, seed: int = 2) -> None:
    print("| Catalog | Years | A place named | The year beyond chance | 8 more sequences in 25 km found |")
    for name, setting in SETTINGS.items():
        for years in (25, 8):
            found = [
                alarms(setting, np.random.default_rng([seed, run]), years=years) for run in range(catalogs)
            ]
            print(
                f"| {name} | {years} |", *(f"{share:.1%} |" for share in np.mean(found, axis=0)), flush=True
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
