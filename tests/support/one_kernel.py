"""Catalogs from the space-time model with one kernel and known parameters. The simulator is independent."""

from dataclasses import replace

import numpy as np

from quakerate.catalog.places.regions import bounding_box
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import FEATURES, Described
from quakerate.seismicity.space_time.fitting import QUICK, fit_model
from quakerate.seismicity.space_time.history import History
from quakerate.seismicity.space_time.parameters import SHAPE, generic_prior

KM_PER_DEGREE = 111.195
SIDE_DEGREES, FLOOR = 3.0, 3.0
# The logs of the five quantities at magnitude 3.5, their growth with magnitude for two, and the uniform rate.
NAMES = ("amplitude", "delay", "decay", "width", "tail", "amplitude slope", "width slope", "uniform")
TRUTH = np.array([*np.log([0.15, 0.01, 0.3, 4.0, 0.8]), 1.2, 0.9, np.log(0.3)])
_SIZE = FEATURES.index("magnitude")
_CELLS = np.ravel_multi_index(([0, 1, 2, 3, 4, 0, 3], [1] * 7, [0] * 5 + [_SIZE] * 2), SHAPE)
PLACES = np.append(_CELLS, np.prod(SHAPE))


def simulate(rng, days=2000.0):
    """Days, magnitudes, longitudes and latitudes. Offspring may fall outside the square."""
    amplitude, delay, decay, width, tail = np.exp(TRUTH[:5])
    n = rng.poisson(np.exp(TRUTH[-1]) * days)
    times, places, rows = rng.uniform(0, days, n), rng.uniform(-0.5, 0.5, (n, 2)) @ [1, 1j] * SIDE_DEGREES, []
    while times.size:
        size = np.minimum(rng.exponential(1 / np.log(10), times.size), 4) - 0.5
        rows.append([times, FLOOR + 0.5 + size, places.real, places.imag])
        parent = np.repeat(np.arange(times.size), rng.poisson(amplitude / decay * np.exp(TRUTH[5] * size)))
        km = np.sqrt(width * np.exp(TRUTH[6] * size[parent]) * rng.pareto(tail, parent.size))
        times = times[parent] + delay * rng.pareto(decay, parent.size)
        places = places[parent] + km / KM_PER_DEGREE * np.exp(2j * np.pi * rng.random(parent.size))
        kept = (times < days) & (km < 2000)
        times, places = times[kept], places[kept]
    return np.hstack(rows)


def one_kernel_prior():
    """Wide, and centred well away from the truth. The other kernels are switched off."""
    mean, deviation = np.zeros(SHAPE), np.zeros(SHAPE)
    mean[0, :, 0] = -25
    mean.flat[_CELLS], deviation.flat[_CELLS] = TRUTH[:-1] + np.array([-1, 1, 0.5, 1, 0.5, -0.5, -0.5]), 2
    return replace(generic_prior(), mean=mean, deviation=deviation)


def fit(events, end, *, prior=None, effort=QUICK, east=0.0, seed=0):
    """`east` moves the whole catalog and its square."""
    days, magnitudes, longitude, latitude = events
    longitude, half = (longitude + east + 180) % 360 - 180, SIDE_DEGREES / 2
    history = History.of(days, magnitudes, longitude=longitude, latitude=latitude, floor=FLOOR, origin=0)
    area, rng = Area(bounding_box(east - half, -half, east + half, half)), np.random.default_rng(seed)
    options = {"min_magnitude": FLOOR, "start": 0, "end": end, "effort": effort, "prior": prior}
    return fit_model(Described.of(history), area, rng=rng, **options)


def standard_misses(seed):
    """Each estimate less the truth, in its own standard errors."""
    effort = replace(QUICK, rounds=2, steps=30, tolerance=0)
    model = fit(simulate(np.random.default_rng(seed)), 2000, prior=one_kernel_prior(), effort=effort)
    return (model.parameters.vector[PLACES] - TRUTH) / np.linalg.norm(model.error_factor[PLACES], axis=1)
