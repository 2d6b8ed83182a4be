"""The verdicts on the latest year, on simulated catalogs whose rate is steady."""

import numpy as np

from quakerate.errors import NotEnoughData
from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff
from quakerate.seismicity.years.busy_places import scan_latest
from quakerate.seismicity.years.rank import judge_latest
from support.clustered import YEAR
from support.space_time import KM_PER_DEGREE, SpaceTime

SETTINGS = {
    "Poisson, 800 km": SpaceTime(0, 0),
    "Poisson, 100 km": SpaceTime(0, 0, mu=0.03, side_km=100),
    "Branching 0.5, α 1.5, 800 km": SpaceTime(0.5, 1.5),
    "Branching 0.8, α 2, 800 km": SpaceTime(0.8, 2.0, mu=0.05),
    "Branching 0.8, α 0.8 (swarms), 800 km": SpaceTime(0.8, 0.8, mu=0.05),
    "Branching 0.8, α 1.5, 200 km, widely spread": SpaceTime(
        0.8, 1.5, mu=0.02, side_km=200, spread_km=2, magnitude_range=3
    ),
}
PLANTED = 8


def alarms(setting, rng, *, years):
    """Whether a place is named, the year is put beyond chance, and a planted place is found."""
    catalog = setting.locate(rng, years=years)
    kept = (catalog.declustered(gardner_knopoff) == np.arange(catalog.days.size)) & (catalog.days >= 0)
    rows = np.stack([catalog.days // YEAR, catalog.longitude, catalog.latitude])[:, kept]

    def busy(rows):
        try:
            place = {"longitude": rows[1], "latitude": rows[2]}
            return scan_latest(rows[0].astype(int), **place, n_periods=years, rng=rng).busy
        except NotEnoughData:
            return ()

    middle = setting.side_km / 2 / KM_PER_DEGREE
    planted = [np.full(PLANTED, years - 1), *(middle + rng.uniform(-17, 17, (2, PLANTED)) / KM_PER_DEGREE)]
    found = any(
        np.hypot(each.longitude - middle, each.latitude - middle) * KM_PER_DEGREE < each.radius_km + 25
        for each in busy(np.hstack([rows, planted]))
    )
    return (
        bool(busy(rows)),
        judge_latest(np.bincount(rows[0].astype(int), minlength=years)).beyond_chance,
        found,
    )
