"""Simulated futures under ETAS, a generation of aftershocks at a time, across many futures at once."""

import numpy as np

from quakerate.core import Floats, Ints
from quakerate.seismicity.etas.cascades import Onset
from quakerate.seismicity.etas.model import omori_integral

# Bounds the memory, even if every future in a batch runs away.
_EVENTS_AT_ONCE = 2_000_000
_ENOUGH_EVENTS = 1_500_000
_FEWEST_PATHS = 200


def simulate_counts(
    onset: Onset, magnitudes: Floats, horizon: float, n_paths: int, most_events: int, rng: np.random.Generator
) -> Floats:
    """Events at or above each rising magnitude, one row per future. The futures take the models in turn.

    A future that passes `most_events` is stopped, and counts as infinite. Where futures are rich in events,
    there are fewer than `n_paths` of them.
    """
    amplitudes, models, b, law, grid = onset
    expected = np.cumsum(amplitudes * grid.integral(horizon), axis=1)
    # Each model's shares of the decay rates fill one unit of a line, so one search serves them all.
    shares = (expected / expected[:, -1:] + np.arange(b.size)[:, None]).ravel()
    rarities = law.rarity(magnitudes, b[:, None])
    below_cap = -np.expm1(-law.rarity(law.cap, b))

    def batch(model_of: Ints) -> Floats:
        counts, totals = np.zeros((model_of.size, magnitudes.size)), np.zeros(model_of.size)

        def births(mean: Floats, path: Ints) -> Ints:
            """The parent of each new event, leaving out the futures that have run away."""
            born = rng.poisson(np.minimum(mean, 10.0 * most_events))
            totals[:] += np.bincount(path, born, model_of.size)
            return np.repeat(np.arange(path.size), born * (totals <= most_events)[path])

        path = births(expected[model_of, -1], np.arange(model_of.size))
        model = model_of[path]
        place = np.searchsorted(shares, model + rng.random(path.size)) - model * grid.rates.size
        rate = grid.rates[np.clip(place, 0, grid.rates.size - 1)]
        left = horizon + np.log1p(rng.random(path.size) * np.expm1(-rate * horizon)) / rate
        while path.size:
            model = model_of[path]
            rarity = -np.log1p(-rng.random(path.size) * below_cap[model])
            large = np.arange(path.size)
            for column in range(magnitudes.size):
                large = large[rarity[large] >= rarities[model[large], column]]
                counts[:, column] += np.bincount(path[large], minlength=model_of.size)
            c, p, left = models.c[model], models.p[model], np.maximum(left, 0)
            productivity = models.k[model] * np.exp(models.alpha[model] * law.excess(rarity, b[model]))
            parent = births(productivity * omori_integral(0, left, c, p), path)
            path, left = path[parent], left[parent] - _delays(left[parent], c[parent], p[parent], rng)
        counts[totals > most_events] = np.inf
        return counts

    size, parts, done, events = max(_EVENTS_AT_ONCE // most_events, 1), [], 0, 0.0
    while done < n_paths and (done < _FEWEST_PATHS or events < _ENOUGH_EVENTS):
        parts.append(batch(np.arange(done, min(done + size, n_paths)) % b.size))
        done += size
        events += float(np.minimum(parts[-1][:, 0], most_events).sum())
    return np.vstack(parts)


def _delays(within: Floats, c: Floats, p: Floats, rng: np.random.Generator) -> Floats:
    """From the density proportional to (t + c)^-p between 0 and `within`, by inversion."""
    power = np.where(p == 1, 1e-9, 1 - p)
    reached = rng.random(within.size) * np.expm1(power * np.log1p(within / c))
    return np.asarray(c * np.expm1(np.log1p(reached) / power))
