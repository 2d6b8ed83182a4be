"""Each task of the report alone, from the smallest study to the largest, to show where the time goes."""

import pandas as pd
from harness import CATALOGS, parser, seconds

from quakerate import Study
from quakerate.findings.model import analyse
from quakerate.report.files import render
from quakerate.sample.selection import select
from quakerate.sample.source import find_catalog

CALIFORNIA, WORLD = CATALOGS / "california", CATALOGS / "world"
STUDIES = {
    "Paso Robles": Study(input=CALIFORNIA, circle="35.63,-120.69,50", min_magnitude=4.5),
    "reference": Study(input=CALIFORNIA, start="2000-01-01", end="2025-02-16"),
    "Fiji": Study(input=WORLD, bbox="170,-25,-170,-10", min_magnitude=4.5),
    "world": Study(input=WORLD, region="all"),
}


def measure(study, repeats):
    times = {}

    def timed(step, *arguments):
        results = []
        times[step.__name__] = seconds(lambda: results.append(step(*arguments)), repeats)
        return lambda: results[-1]

    catalog, _ = timed(find_catalog, study)()
    sample = timed(select, catalog, study)()
    timed(render, analyse(sample, start=timed))
    return times | {"all": sum(times.values()), "events": len(sample.events)}


if __name__ == "__main__":
    repeats = parser(__doc__).parse_args().repeats
    table = pd.DataFrame({name: measure(study, repeats) for name, study in STUDIES.items()})
    print(table.round(3).to_string())
