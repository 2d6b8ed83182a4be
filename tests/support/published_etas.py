"""The space-time ETAS of the EarthquakeNPP benchmark, pair by pair. It shares no code with the product."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gamma, gammaincc


class Etas(NamedTuple):
    """λ = μ + Σ k e^(a m) e^(-Δt/τ) (Δt + c)^(-1-ω) (r² + d e^(γ m))^(-1-ρ), with m above the floor."""

    mu: float
    k: float
    a: float
    c: float
    omega: float
    tau: float
    d: float
    gamma: float
    rho: float
    floor: float
    area_km2: float


COMCAT = Etas(
    10**-6.895805218,
    10**-2.612988961,
    1.654751137,
    10**-2.972318433,
    -0.057548016,
    10**3.837401263,
    10**-0.552901397,
    1.170468202,
    0.499919457,
    floor=3.2,
    area_km2=959_823,
)
# From the benchmark's repository, ss15859/EarthquakeNPP.
SAN_JACINTO = Etas(
    10**-4.126677948,
    10**-3.478640311,
    1.256128487,
    10**-4.388619446,
    -0.181337806,
    10**3.009627776,
    10**-2.493899377,
    0.833516775,
    0.470074655,
    floor=1.0,
    area_km2=10_306.06,
)
RADIUS_KM = 6378.1


def published_scores(table, start, end, model=COMCAT):
    """Each event's temporal and spatial score, with kernels integrated over the whole plane."""
    times = pd.to_datetime(table["time"], utc=True, format="ISO8601")
    days = ((times - pd.Timestamp(start, tz="UTC")) / pd.Timedelta(days=1)).to_numpy()
    east, north = np.radians(table[["longitude", "latitude"]].to_numpy().T)
    points = RADIUS_KM * np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    excess = table["mag"].to_numpy() - model.floor
    size, width = model.k * np.exp(model.a * excess), model.d * np.exp(model.gamma * excess)
    on_plane = np.pi / model.rho * width**-model.rho

    # What is left of the kernel's integral after a lag, interpolated: the Gamma function is slow.
    grid = np.linspace(np.log(model.c), np.log(np.ptp(days) + 1), 20_000)
    x, shape = np.exp(grid) / model.tau, -model.omega
    upper = (gamma(shape + 1) * gammaincc(shape + 1, x) - x**shape * np.exp(-x)) / shape
    left = np.exp(model.c / model.tau) * model.tau**shape * upper

    def expected_until(day, n):
        spent = left[0] - np.interp(np.log(day - days[:n] + model.c), grid, left)
        return model.mu * model.area_km2 * day + (size * on_plane)[:n] @ spent

    first, last = np.searchsorted(days, [0, (pd.Timestamp(end) - pd.Timestamp(start)).days])
    temporal, spatial, before = [], [], expected_until(0, first)
    for i in range(first, last):
        lag = days[i] - days[:i]
        chord = np.sqrt(((points[:, :i] - points[:, i, None]) ** 2).sum(axis=0))
        km2 = (2 * RADIUS_KM * np.arcsin(chord / (2 * RADIUS_KM))) ** 2
        rates = size[:i] * np.exp(-lag / model.tau) * (lag + model.c) ** (-1 - model.omega)
        per_day = model.mu * model.area_km2 + rates @ on_plane[:i]
        until = expected_until(days[i], i)
        temporal.append(np.log(per_day) - (until - before))
        spatial.append(np.log((model.mu + rates @ (km2 + width[:i]) ** (-1 - model.rho)) / per_day))
        before = until
    return np.array(temporal), np.array(spatial)
