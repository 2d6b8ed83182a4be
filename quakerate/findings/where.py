"""Where the coming week's earthquakes are likely, and how that compares with the usual."""

from dataclasses import dataclass, field, replace

import numpy as np

from quakerate.catalog.places.geometry import Box
from quakerate.catalog.places.towns import towns_in, whereabouts
from quakerate.core import DAYS_PER_YEAR, Bools, Floats
from quakerate.errors import NotEnoughData
from quakerate.findings.unavailable import optional
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.sample.model import Sample
from quakerate.seismicity.forecast.space_time.futures import Futures
from quakerate.seismicity.forecast.space_time.nearby import Grid, Weeks, chances_nearby
from quakerate.seismicity.sequences.running import DAMAGING
from quakerate.seismicity.space_time.history import KM_PER_DEGREE
from quakerate.seismicity.space_time.kernels import BACKGROUND, KERNELS

RADII_KM = (25, 50, 100)
FEWEST_USUAL_WEEKS = 26
_TOWNS = 150
_MOST_THINNINGS = 40


@dataclass(frozen=True)
class Spot:
    """Each list is by magnitude and then radius. `times_usual` is None without enough past weeks."""

    name: str
    longitude: float
    latitude: float
    chance: list[list[float]]
    times_usual: list[list[float]] | None


@dataclass(frozen=True)
class Where:
    magnitudes: tuple[float, ...]
    radii_km: tuple[int, ...]
    # The radius that the maps show: the least that is as wide as a cell.
    mapped: int
    likeliest: Spot
    # From the likeliest down.
    towns: tuple[Spot, ...]
    grid: Grid
    # The cells that the region touches, and for those the figures, by magnitude, radius and cell.
    in_region: Bools = field(repr=False)
    chance: Floats = field(repr=False)
    times_usual: Floats | None = field(repr=False)


@optional
def map_the_week(sample: Sample, futures: Futures | None, present_from: float) -> Where:
    if futures is None:
        raise NotEnoughData("latitudes and longitudes")
    region, threshold = sample.region, sample.min_magnitude
    box = region.box
    if region.kind == "all":
        box = Box.around(*sample.events[["longitude", "latitude"]].dropna().to_numpy().T).padded(0.1)
    grid = Grid.over(box.padded(RADII_KM[-1] / KM_PER_DEGREE))
    east, north = grid.centres
    inside = box.contains(east, north) & region.contains(east, north)
    inside[grid.cell_of(*sample.events[["longitude", "latitude"]].dropna().to_numpy().T)] = True
    towns = towns_in(box, count=2 * _TOWNS, spacing=0.012)
    longitude, latitude = np.reshape([(town.longitude, town.latitude) for town in towns], (-1, 2)).T
    kept = np.flatnonzero(region.contains(longitude, latitude))[:_TOWNS]

    def nearby(weeks: list[Weeks], expected: Floats) -> Floats:
        at = {"radii_km": np.array(RADII_KM, float), "longitude": longitude[kept], "latitude": latitude[kept]}
        found = [
            chances_nearby(each, expected * share, grid, **at)
            for each, share in zip(weeks, shares, strict=True)
        ]
        return np.asarray(np.minimum.accumulate(found))[..., np.append(inside, np.ones(kept.size, bool))]

    magnitudes = (threshold, DAMAGING) if threshold < DAMAGING else (threshold,)
    shares = futures.sizes.share(np.array(magnitudes)[:, None], futures.b).mean(axis=1)
    chance = nearby(
        [_simulated(futures, each) for each in magnitudes],
        futures.sources.on_grid(*grid.edges, DAYS_PER_WEEK),
    )
    # As in the forecast's tables, where only a share of a great sequence's events was simulated.
    chance = 1 - (1 - chance) ** (1 / futures.sampled[np.searchsorted(futures.horizons, DAYS_PER_WEEK)])
    times = None
    if (n_weeks := int((sample.window_days - present_from) // DAYS_PER_WEEK)) >= FEWEST_USUAL_WEEKS:
        past = [_past(sample, n_weeks, share / shares[0]) for share in shares]
        times = chance / nearby(past, _usual_map(futures, past[0].distinct(), shares[0], grid))

    def spot(index: int, name: str, longitude: float, latitude: float) -> Spot:
        ratios = None if times is None else times[..., index].tolist()
        return Spot(name, longitude, latitude, chance[..., index].tolist(), ratios)

    n_cells = int(inside.sum())
    mapped = next(
        (i for i, km in enumerate(RADII_KM) if 2 * km >= grid.step * KM_PER_DEGREE), len(RADII_KM) - 1
    )
    # In a sequence many cells are near certain, so the rarer magnitude helps to find its middle.
    top = int(np.argmax(chance[:, mapped, :n_cells].sum(axis=0)))
    there = {"longitude": (float(east[inside][top]) + 180) % 360 - 180, "latitude": float(north[inside][top])}
    named = (spot(n_cells + i, towns[row].name, longitude[row], latitude[row]) for i, row in enumerate(kept))
    return Where(
        magnitudes=magnitudes,
        radii_km=RADII_KM,
        mapped=mapped,
        likeliest=spot(top, whereabouts(**there).text, **there),
        towns=tuple(sorted(named, key=lambda town: -town.chance[0][mapped])),
        grid=grid,
        in_region=inside,
        chance=chance[..., :n_cells],
        times_usual=None if times is None else times[..., :n_cells],
    )


def _simulated(futures: Futures, magnitude: float) -> Weeks:
    count = futures.n_paths(DAYS_PER_WEEK)
    rows = (futures.days <= DAYS_PER_WEEK) & (futures.path < count) & (futures.magnitudes >= magnitude)
    return Weeks(
        count, futures.path[rows], *np.array([futures.longitude[rows], futures.latitude[rows]], float)
    )


def _past(sample: Sample, n_weeks: int, share: float) -> Weeks:
    """The latest weeks. Larger events are too few to count, so each event gets its chance of being one."""
    events, rng = sample.surroundings.dropna(subset=["longitude", "latitude"]), sample.rng("usual map")
    week = ((sample.window_days - events["days"].to_numpy()) // DAYS_PER_WEEK).astype(np.int64)
    repeats = min(round(1 / share), _MOST_THINNINGS)
    repeat, row = np.nonzero((week < n_weeks) & (rng.random((repeats, week.size)) <= share))
    longitude, latitude = events[["longitude", "latitude"]].to_numpy()[row].T
    return Weeks(repeats * n_weeks, repeat * n_weeks + week[row], longitude, latitude)


def _usual_map(futures: Futures, past: Weeks, share: float, grid: Grid) -> Floats:
    """The model's slow part, and what past weeks had beyond it, where they had it. From the floor up.

    The slow part is the background and what events over a year old still trigger. Without those, the quiet
    places around a past sequence would stand above the usual every week.
    """
    sources = futures.sources
    old = sources.model.history.days[: sources.kernels.width.shape[1]] < sources.day - DAYS_PER_YEAR
    slow = np.append((np.arange(len(KERNELS)) == BACKGROUND)[:, None] | old, True)
    background = replace(sources, factors=sources.factors * slow).on_grid(*grid.edges, DAYS_PER_WEEK)
    east = grid.west + (past.longitude - grid.west) % 360
    seen = np.histogram2d(past.latitude, east, grid.edges[::-1])[0] / past.count / share
    return np.asarray(background + seen * max(1 - background.sum() / max(seen.sum(), 1e-12), 0))
