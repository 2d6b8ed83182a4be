"""The sample that ships with the package: a real ComCat export of 2020."""

from dataclasses import replace
from importlib.resources import as_file, files

import pandas as pd

from quakerate.catalog.files.reading import read_catalog
from quakerate.catalog.model import Catalog, Footprint, Period
from quakerate.catalog.places.geometry import Box

# The query that made the export.
SAMPLE_COVERAGE = Footprint(
    period=Period(pd.Timestamp("2020-01-01", tz="UTC"), pd.Timestamp("2021-01-01", tz="UTC")),
    box=Box(-125.0, 32.0, -114.0, 42.0),
    magnitude_floor=3.0,
)


def sample_catalog() -> Catalog:
    """The 924 M3+ earthquakes of 2020 in and around California."""
    with as_file(files("quakerate.data") / "usgs_california_2020_m3.csv") as path:
        return replace(read_catalog(path), kind="sample", coverage=SAMPLE_COVERAGE, files=())
