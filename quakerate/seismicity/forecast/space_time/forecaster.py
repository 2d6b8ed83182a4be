"""From a fitted model to simulated futures.

    futures = Forecaster(model).simulate(day, rng)
    futures.predict(magnitudes, horizons, where=futures.within(longitude, latitude, km))
    futures.expected_map(longitude_edges, latitude_edges)

Keep the forecaster to issue many forecasts: it works out the real events' kernels once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quakerate.core import Bools, Floats, Ints
from quakerate.seismicity.forecast.interface import HORIZONS, MOST_PATHS
from quakerate.seismicity.forecast.space_time.cascades import UNIFORM, Paths, Roots, grow, single_kernels
from quakerate.seismicity.forecast.space_time.futures import Futures
from quakerate.seismicity.forecast.space_time.ledger import Ledger
from quakerate.seismicity.forecast.space_time.sizes import Sizes
from quakerate.seismicity.forecast.space_time.sources import Sources
from quakerate.seismicity.space_time.history import Singles
from quakerate.seismicity.space_time.kernels import BACKGROUND, Kernels
from quakerate.seismicity.space_time.model import SpaceTimeModel
from quakerate.seismicity.space_time.pairs import thin
from quakerate.seismicity.space_time.productivity import RUNNING_DAYS, Productivity, sequence_productivity

PARAMETER_DRAWS = 32
# For a horizon of up to a week, and for longer ones.
FEWEST_PATHS = 400, 100
# A future is cut short at this many times the usual number of roots, plus the allowance.
RUNAWAY_FACTOR = 20
_RUNAWAY_ALLOWANCE = 2000
# The roots to simulate for each horizon.
ROOTS = 28_000
_MOST_ROOTS = 800_000
_SOURCES_PER_DRAW = 400
# Groups of kernels that share a factor on their productivity. The running sequences follow.
_OLD, _RECENT, _SEQUENCES = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Forecaster:
    model: SpaceTimeModel
    # The last day to forecast from, where that is after the fit's end and the last event.
    until: float = 0.0

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes.of(self.model)

    @cached_property
    def kernels(self) -> Kernels:
        history = self.model.history
        return single_kernels(self.model, self.model.described.features, history.days, history.blur_km2)

    @cached_property
    def in_region(self) -> Bools:
        return self.model.area.region.contains(self.model.history.longitude, self.model.history.latitude)

    @cached_property
    def inside(self) -> Singles:
        """The share of each kernel that falls in the region."""
        history = self.model.history
        return self.model.area.rings(history, np.arange(len(history))).inside(self.kernels).astype(np.float32)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.of(
            self.model, self.kernels, self.inside, self.in_region, max(self.model.end, self.until)
        )

    def productivity(self, day: float) -> Productivity:
        return sequence_productivity(self.model, day, float(self.ledger.share[self.ledger.rows(day)]))

    def simulate(
        self,
        day: float,
        rng: np.random.Generator,
        *,
        horizons: Sequence[float] = tuple(HORIZONS.values()),
        roots: int = ROOTS,
        n_paths: int | None = None,
    ) -> Futures:
        """From the events before `day`. Fewer futures reach the longer of the rising `horizons`.

        `roots` sets the work for each horizon. `n_paths` instead fixes the number of futures for all.
        """
        model, edges = self.model, np.append(0.0, horizons)
        n, sizes = (
            model.history.count_before(day),
            self.sizes.with_share(self.ledger.share[self.ledger.rows(day)]),
        )
        kernels, age = self.kernels.take(slice(n)), (day - model.history.days[:n]).astype(np.float32)
        group, shape, mean = self._groups(day, age)
        # The uniform rate is one more cell, after those of the kernels.
        group = np.append(group, _OLD)
        order = np.argsort(group.astype(np.int16), kind="stable")
        last = np.cumsum(np.bincount(group, minlength=shape.size))

        spans = list(zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True))
        uniform = model.parameters.uniform_per_day
        cells = [np.append(kernels.expected(age + a, age + b), uniform * (b - a)) for a, b in spans]
        expected = np.array([np.bincount(group, each, shape.size) for each in cells])
        usual = np.cumsum(expected @ mean)
        fewest = np.where(edges[1:] <= HORIZONS["week"], *FEWEST_PATHS)
        reach = np.full(usual.size, n_paths) if n_paths else np.clip(roots / usual, fewest, MOST_PATHS)
        reach = reach.astype(np.int64)

        most = np.inf if n_paths else min(_MOST_ROOTS, 2 * roots + 200 * n)
        shares = np.minimum(most / (reach * (expected @ mean)), 1)
        sampled = np.cumsum(shares * (expected @ mean)) / usual

        factors = mean * rng.gamma(shape, 1 / shape, (reach[0], shape.size))
        errors = self._errors(age, group[:-1], cells, spans, shape.size, rng)
        parts, strength = [], np.zeros((usual.size, reach[0]))
        for stage, (first, end) in enumerate(spans):
            path = np.arange(reach[stage])
            rates = expected[stage] * factors[path] * errors[stage, path % PARAMETER_DRAWS]
            strength[stage, path] = rates.sum(axis=1)
            # A week's own scatter averages out over longer spans.
            weeks = self.ledger.weekly_shape * max((end - first) / HORIZONS["week"], 1)
            rates[:, _OLD] *= rng.gamma(weeks, 1 / weeks, path.size)
            path, chosen = np.divmod(
                np.repeat(np.arange(rates.size), rng.poisson(shares[stage] * rates).ravel()), shape.size
            )
            running = np.append(0, np.cumsum(cells[stage][order]))
            low, high = running[np.append(0, last)[chosen]], running[last[chosen]]
            cell = order[
                np.minimum(np.searchsorted(running, rng.uniform(low, high), "right"), last[chosen]) - 1
            ]
            kernel, parent = np.divmod(cell, max(n, 1)) if n else (cell + UNIFORM, cell)
            parts.append(
                (path, kernel, parent, np.full(path.size, day + first), np.full(path.size, day + end))
            )
        born = Roots(*map(np.concatenate, zip(*parts, strict=True)))

        stage_of = (np.arange(reach[0])[:, None] < reach).sum(axis=1) - 1
        room = RUNAWAY_FACTOR * (sampled * usual)[stage_of] + _RUNAWAY_ALLOWANCE
        settling = np.where(group[born.kernel * n + born.parent] == _OLD, np.inf, day + HORIZONS["week"])
        paths = Paths(day + edges[1:][stage_of], sizes.draw_b(reach[0], rng), room, settling)
        events = grow(model, kernels, sizes, born, paths, rng)
        return Futures(
            day=day,
            path=born.path[events.root],
            days=events.days - day,
            longitude=events.longitude,
            latitude=events.latitude,
            depth_km=events.depth_km,
            magnitudes=events.magnitudes,
            in_region=model.area.holds(events.longitude, events.latitude),
            horizon=edges[1:][stage_of],
            b=paths.b,
            cut_short=paths.room < 0,
            sizes=sizes,
            horizons=edges[1:],
            strength=np.cumsum(strength, axis=0),
            sampled=sampled,
            sources=Sources.of(model, kernels, day, mean[group], born, events),
        )

    def _groups(self, day: float, age: Singles) -> tuple[Ints, Floats, Floats]:
        """The group of each kernel of each event, and the shape and mean of each group's Gamma factor."""
        learned, row = self.productivity(day), self.ledger.rows(day)
        group = np.tile(np.where(age < RUNNING_DAYS, _RECENT, _OLD), (UNIFORM, 1))
        group[:, learned.members] = _SEQUENCES + learned.sequence
        group[BACKGROUND] = _OLD
        shape = np.append([self.ledger.shape[row], self.ledger.weekly_shape], learned.shape)
        return group, shape, np.append([self.ledger.level[row], 1], learned.shape / learned.rate)

    def _errors(
        self,
        age: Singles,
        group: Ints,
        cells: list[Floats],
        spans: list[tuple[float, float]],
        n_groups: int,
        rng: np.random.Generator,
    ) -> Floats:
        """What each draw of the parameters multiplies each group's count by: (span, draw, group).

        They average 1, since the normal approximation's long tails would inflate every mean. The level
        already holds the error of the old events' present rate, so for them the draws give how it changes.
        """
        worth = sum(each[:-1].reshape(UNIFORM, -1).sum(axis=0) / each.sum() for each in cells)
        events, weights = thin(np.asarray(worth), _SOURCES_PER_DRAW, rng)
        own, lag = group.reshape(UNIFORM, -1)[:, events].ravel(), age[events]
        counts = np.empty((len(spans), PARAMETER_DRAWS, n_groups))
        for draw, parameters in enumerate(self.model.draw(PARAMETER_DRAWS, rng)):
            kernels = self.model.kernels(parameters, events)
            for stage, (first, last) in enumerate(spans):
                expected = kernels.expected(lag + first, lag + last) * weights
                counts[stage, draw] = np.bincount(own, expected.ravel(), n_groups) + 1e-30
        counts[:, :, _OLD] /= counts[0, :, _OLD]
        return np.asarray(counts / counts.mean(axis=1, keepdims=True))
