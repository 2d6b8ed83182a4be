"""The chance of an event within some distance of a point, for every point of a grid.

Events cluster, so that chance is not 1 - exp(-mean). It is the share of weeks, simulated or past, that have
such an event. Where those are few, the share leans on a smooth map of the mean.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import optimize

from quakerate.catalog.places.geometry import Box
from quakerate.core import EARTH_RADIUS_KM, Floats, Ints
from quakerate.seismicity.space_time.history import on_globe

# The smooth map counts as this many weeks with an event.
PRIOR_HITS = 15
_STEPS = (0.05, 0.1, 0.2, 0.25, 0.5, 1.0, 2.0)
_MOST_CELLS = 17_000
# Events of one week that lie this close count once, which bounds the work in a sequence.
_SAME_DEGREES = 0.03
_MOST_EVENTS = 25_000


@dataclass(frozen=True)
class Grid:
    """Square cells of `step` degrees, by row from the south and then by column. Longitudes may pass 180."""

    west: float
    south: float
    step: float
    rows: int
    columns: int

    @classmethod
    def over(cls, box: Box) -> Self:
        area = (box.east - box.west) * (box.north - box.south)
        step = next(each for each in _STEPS if area / each**2 <= _MOST_CELLS)
        west, south = (int(np.floor(edge / step + 1e-9)) for edge in (box.west, box.south))
        east, north = (int(np.ceil(edge / step - 1e-9)) for edge in (box.east, box.north))
        columns = min(east - west, round(360 / step))
        return cls(round(west * step, 2), round(south * step, 2), step, north - south, columns)

    @cached_property
    def edges(self) -> tuple[Floats, Floats]:
        across, up = (self.step * np.arange(count + 1.0) for count in (self.columns, self.rows))
        return self.west + across, self.south + up

    @cached_property
    def centres(self) -> tuple[Floats, Floats]:
        east, north = np.meshgrid(*(each[:-1] + self.step / 2 for each in self.edges))
        return east.ravel(), north.ravel()

    def cell_of(self, longitude: Floats, latitude: Floats) -> Ints:
        column = np.minimum((longitude - self.west) % 360 // self.step, self.columns - 1)
        row = np.clip((latitude - self.south) // self.step, 0, self.rows - 1)
        return np.asarray(row * self.columns + column, dtype=np.int64)

    def runs_near(self, longitude: Floats, latitude: Floats, km: float) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Points, each with the first and the one past the last of a run of cells whose centres are near."""
        reach, middle = km / EARTH_RADIUS_KM, self.west + self.columns * self.step / 2
        east = middle + (longitude - middle + 180) % 360 - 180 - self.west
        own_row, n_rows = (latitude - self.south) // self.step, int(np.degrees(reach) / self.step + 0.5)
        here = np.radians(latitude)
        for row in own_row + np.arange(-n_rows, n_rows + 1)[:, None]:
            there = np.radians(self.south + (row + 0.5) * self.step)
            room = (np.cos(reach) - np.cos(here - there)) / np.maximum(np.cos(here) * np.cos(there), 1e-12)
            points = np.flatnonzero((room <= 0) & (row >= 0) & (row < self.rows))
            half = np.degrees(np.arccos(np.maximum(1 + room[points], -1)))
            for turn in (-360, 0, 360) if self.columns * self.step > 350 else (0,):
                ends = ((east[points] + turn + side * half) / self.step - 0.5 for side in (-1, 1))
                first, last = (
                    np.clip(np.ceil(end), 0, self.columns) + row[points] * self.columns for end in ends
                )
                yield points, first.astype(np.int64), last.astype(np.int64)

    def total(self, first: Ints, last: Ints, weights: Floats | None = None) -> Floats:
        """For each cell, the weight of the runs that hold it."""
        begun, ended = (np.bincount(each, weights, self.rows * self.columns + 1) for each in (first, last))
        return np.asarray(np.cumsum(begun - ended)[:-1], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Weeks:
    """The events of `count` weeks, which may be simulated or past."""

    count: int
    week: Ints
    longitude: Floats
    latitude: Floats

    def distinct(self) -> "Weeks":
        """Where there are too many events, weeks taken evenly from the quietest up stand for all."""
        east, north = (each // _SAME_DEGREES for each in (self.longitude % 360, self.latitude + 90))
        kept = np.unique((self.week * 1e5 + east) * 1e5 + north, return_index=True)[1]
        count = max(self.count * _MOST_EVENTS // max(kept.size, _MOST_EVENTS), 1)
        by_size = np.argsort(np.bincount(self.week[kept], minlength=self.count), kind="stable")
        number = np.full(self.count, -1)
        number[by_size[(2 * np.arange(count) + 1) * self.count // (2 * count)]] = np.arange(count)
        kept = kept[number[self.week[kept]] >= 0]
        return Weeks(count, number[self.week[kept]], self.longitude[kept], self.latitude[kept])


def chances_nearby(
    weeks: Weeks, expected: Floats, grid: Grid, *, radii_km: Floats, longitude: Floats, latitude: Floats
) -> Floats:
    """One row for each rising radius: at each cell's centre, and then at each of the given points.

    `expected` is the mean count of a week in each cell, of which only the shape matters where weeks are many.
    """
    weeks, (east, north) = weeks.distinct(), grid.centres
    per_km2 = expected.ravel() / (np.radians(grid.step) * EARTH_RADIUS_KM) ** 2 / np.cos(np.radians(north))
    places = np.append(np.arange(east.size), grid.cell_of(longitude, latitude))
    towns, events = on_globe(longitude, latitude), on_globe(weeks.longitude, weeks.latitude)
    km2 = 2 * (EARTH_RADIUS_KM**2 - towns.T @ events)
    chances = []
    for km in radii_km:
        cell, first, last = map(np.concatenate, zip(*grid.runs_near(east, north, km), strict=True))
        mean = np.pi * km**2 * grid.total(first, last, per_km2[cell]) / np.maximum(grid.total(first, last), 1)
        hits = np.append(
            _weeks_near(weeks, grid, km), [np.unique(weeks.week[row <= km**2]).size for row in km2]
        )
        smooth = _smooth_chances(np.maximum(mean[places], 1e-15), hits.sum(), weeks.count)
        chances.append((hits + PRIOR_HITS) / (weeks.count + PRIOR_HITS / smooth))
    return np.asarray(np.maximum.accumulate(chances))


def _weeks_near(weeks: Weeks, grid: Grid, km: float) -> Floats:
    event, first, last = map(
        np.concatenate, zip(*grid.runs_near(weeks.longitude, weeks.latitude, km), strict=True)
    )
    # With each week on a stretch of its own, one sort lets every run start where the earlier ones ended.
    offset = weeks.week[event] * (grid.rows * grid.columns + 1)
    order = np.argsort(first + offset)
    offset, first, last = offset[order], (first + offset)[order], (last + offset)[order]
    reached = np.maximum.accumulate(np.append(0, last))[:-1]
    return grid.total(np.maximum(first, reached) - offset, np.maximum(last, reached) - offset)


def _smooth_chances(mean: Floats, hits: float, n_weeks: int) -> Floats:
    """1 - exp(-factor × mean), with the factor that gives the weeks' total, or 1 where they had no event."""

    def surplus(log_factor: float) -> float:
        return float(n_weeks * -np.expm1(-np.exp(log_factor) * mean).sum() - hits)

    log_factor = optimize.brentq(surplus, -20, 20, xtol=1e-3) if surplus(-20) < 0 < surplus(20) else 0.0
    return np.asarray(-np.expm1(-np.exp(log_factor) * mean))
