"""Weekly forecasts from a frozen fit: their chances, count ranges and maps.

python benchmarks/forecast.py --validate     earlier years and other regions, to choose settings on
python benchmarks/forecast.py                2015 to 2025, as the page's backtest works it out
python benchmarks/forecast.py --simulate     the same weeks from the simulated futures and the gridded map
"""

import argparse
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from harness import CATALOGS

import quakerate as qr
from quakerate.findings.space_time import history_of
from quakerate.sample.model import DAY
from quakerate.seismicity.forecast.backtest import paired_gain
from quakerate.seismicity.forecast.space_time.hindcasts import Hindcasts
from quakerate.seismicity.forecast.space_time.places import smoothed_densities, smoothed_map, weekly_densities
from quakerate.seismicity.forecast.space_time.sources import spread_on_grid
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import FEATURES, Described
from quakerate.seismicity.space_time.fitting import fit_model
from quakerate.seismicity.space_time.floor import lowest_complete
from quakerate.seismicity.space_time.kernels import BACKGROUND, KERNELS
from quakerate.seismicity.space_time.parameters import generic_prior
from quakerate.seismicity.space_time.scoring import counted

CALIFORNIA, ABROAD = {"start": "2000-01-01"}, {"start": "2005-01-01", "min_magnitude": 4.5}
# The catalog, the study and the side of a map's cells in degrees.
TESTS = {
    "California M3.5+": ("california", CALIFORNIA, 0.1),
    "California M2.5+": ("california", CALIFORNIA | {"min_magnitude": 2.5}, 0.1),
    "Japan M4.5+": ("world", ABROAD | {"bbox": (128, 30, 147, 46)}, 0.25),
    "Chile M4.5+": ("world", ABROAD | {"bbox": (-77, -45, -66, -17)}, 0.25),
    "Greece M4.5+": ("world", ABROAD | {"bbox": (19, 34, 29, 41)}, 0.25),
}
VALIDATION = dict(list(TESTS.items())[:2]) | {
    "New Zealand M4.5+": ("world", ABROAD | {"bbox": (165, -48, 179, -36)}, 0.25),
    "Sumatra M4.5+": ("world", ABROAD | {"bbox": (94, -6, 106, 8)}, 0.25),
    "Fiji M4.8+": ("world", ABROAD | {"bbox": (170, -25, -170, -10), "min_magnitude": 4.8}, 0.25),
    "Mexico M4.5+": ("world", ABROAD | {"bbox": (-106, 13, -91, 20)}, 0.25),
}


@cache
def catalog(name):
    return qr.read_catalog(CATALOGS / name)


def one_kernel_prior():
    """Plain ETAS: one aftershock kernel that knows only the magnitude, over a smoothed background."""
    prior, near, size = generic_prior(), KERNELS.index("near"), FEATURES.index("magnitude")
    mean, deviation = np.zeros((2, *prior.mean.shape))
    mean[0, :, 0] = -30
    for kernel in (BACKGROUND, near):
        mean[:, kernel, 0], deviation[:, kernel, 0] = [-3, -5, -2, 2, -0.3], 2
    mean[[0, 3], near, size], deviation[[0, 3], near, size] = 1.3, 1
    mean[3, BACKGROUND, 0] = 4
    return replace(prior, mean=mean, deviation=deviation)


def fits(name, options, split, end):
    """Our model and plain ETAS, fitted before the split. Their floor is chosen there too."""
    sample = qr.select(catalog(name), qr.Study(**options, end=end))
    first = 7 * np.ceil((pd.Timestamp(split, tz="UTC") - sample.window.start) / DAY / 7)
    rows, threshold = sample.nearby[sample.nearby["days"] < first], sample.min_magnitude
    days, sizes = rows.loc[rows["in_region"], ["days", "mag"]].to_numpy().T
    floor = lowest_complete(days, sizes, min_magnitude=threshold, n_events=len(rows))
    described, area = Described.of(history_of(sample, floor)), Area(sample.region)

    def fitted(prior):
        rng = np.random.default_rng(0)
        model = fit_model(described, area, min_magnitude=threshold, start=0, end=first, rng=rng, prior=prior)
        return Hindcasts(model, sample.days, sample.window_days, rng)

    return fitted(None), fitted(one_kernel_prior()), np.arange(first, sample.window_days - 7, 7)


def worked_out(weeks, starts, events, observed):
    """For each week the chance, the range and its probability; for each event the map's density."""
    rows = []
    for probabilities in weeks.weekly_probabilities(starts, 2 * observed.max() + 128):
        running = np.append(0, probabilities.cumsum())
        low, high = np.minimum(np.searchsorted(running, [0.025, 0.975]), running.size - 1) - 1
        rows.append((1 - probabilities[0], low, high, running[high + 1] - running[low]))
    return np.transpose(rows), weekly_densities(weeks, events, np.random.default_rng(0))


class Grid:
    def __init__(self, model, degrees, events):
        box, history = model.area.region.box, model.history
        self.edges = [
            degrees * np.arange(np.floor(low / degrees), np.ceil(high / degrees) + 1)
            for low, high in ((box.west, box.east), (box.south, box.north))
        ]
        places = box.unwrap(history.longitude[events]), history.latitude[events]
        self.columns, self.rows = (
            np.digitize(each, edges[1:-1]) for each, edges in zip(places, self.edges, strict=True)
        )
        # A cell on the border counts for its part inside.
        fine = [edges[0] + degrees * (np.arange(4 * (edges.size - 1)) + 0.5) / 4 for edges in self.edges]
        self.inside = model.area.holds(*np.meshgrid(*fine)).reshape(fine[1].size // 4, 4, -1, 4).mean((1, 3))

    def shares(self, counts, which=slice(None)):
        return counts[self.rows[which], self.columns[which]] / (counts * self.inside).sum()


def simulated(weeks, starts, events, grid):
    """As `worked_out`, by the code of the report's forecast."""
    threshold, rng = weeks.model.min_magnitude, np.random.default_rng(0)
    rows, shares, days = [], np.empty(events.size), weeks.model.history.days[events]
    for start in starts:
        futures = weeks.forecaster.simulate(start, rng, horizons=[7], roots=8000)
        found, counts = futures.predict([threshold], [7]), futures.counts(threshold, 7)
        low, high = found.counts[0][0].low, found.counts[0][0].high
        rows.append((found.chance[0, 0], low, high, np.mean((low <= counts) & (counts <= high))))
        if (now := (start <= days) & (days < start + 7)).any():
            shares[now] = grid.shares(futures.expected_map(*grid.edges, magnitude=threshold), now)
    return np.transpose(rows), shares


def smoothed_shares(weeks, grid):
    history, (earlier, kernels) = weeks.model.history, smoothed_map(weeks, np.random.default_rng(0))
    places = history.longitude[earlier], history.latitude[earlier]
    counts = spread_on_grid(*places, np.ones_like(kernels.width), kernels.width, kernels.tail, *grid.edges)
    return grid.shares(counts)


def run(title, name, options, degrees, split, end, simulate):
    ours, plain, starts = fits(name, options, split, end)
    events = counted(ours.model, starts[0], starts[-1] + 7)
    observed = np.histogram(ours.model.history.days[events], np.append(starts, starts[-1] + 7))[0]
    if simulate:
        grid = Grid(ours.model, degrees, events)
        (weekly, own), (plain_weekly, theirs) = (
            simulated(each, starts, events, grid) for each in (ours, plain)
        )
        smoothed = smoothed_shares(ours, grid)
    else:
        events = events[:: events.size // 1500 + 1]
        (weekly, own), (plain_weekly, theirs) = (
            worked_out(each, starts, events, observed) for each in (ours, plain)
        )
        smoothed = smoothed_densities(ours, events, np.random.default_rng(0))

    chance, low, high, claimed = weekly
    brier, plain_brier = (np.mean((each[0] - (observed > 0)) ** 2) for each in (weekly, plain_weekly))
    print(
        f"{title}, {starts.size} weeks: Brier {brier:.4f} (one kernel {plain_brier:.4f}); chance "
        f"{chance.mean():.3f} for {np.mean(observed > 0):.3f}; ranges claim {claimed.mean():.1%} and hold "
        f"{np.mean((low <= observed) & (observed <= high)):.1%}, with {np.mean(observed > high):.1%} above"
    )
    for label, other in (("a smoothed map", smoothed), ("one kernel", theirs)):
        days, gains = ours.model.history.days[events], np.log(own / other)
        # By event, one great sequence is much of the score. By week, every week with an event counts alike.
        weeks, week = np.unique(days // 7, return_inverse=True)
        by_week = paired_gain(7 * weeks, np.bincount(week, gains) / np.bincount(week))
        by_event = paired_gain(days, gains)
        print(f"  places, over {label}: by event {shown(by_event)}, by week {shown(by_week)}", flush=True)


def shown(gain):
    return f"{gain.value:+.2f} ({gain.interval.low:+.2f} to {gain.interval.high:+.2f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--only", default="", help="part of a study's title")
    asked = parser.parse_args()
    for title, (name, options, degrees) in (VALIDATION if asked.validate else TESTS).items():
        period = ("2015-01-01", "2025-02-16")
        if asked.validate:
            period = ("2006-01-01" if name == "california" else "2009-01-01", "2015-01-01")
        if asked.only in title:
            run(title, name, options, degrees, *period, asked.simulate)
