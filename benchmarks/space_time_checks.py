"""The space-time model's counts in regions that its prior has not seen, its errors, and its mainshocks."""

import time
import tracemalloc

import numpy as np
import pandas as pd
from harness import CATALOGS, reference_sample

import quakerate as qr
from quakerate.findings import declustering, space_time
from quakerate.sample.model import DAY
from quakerate.seismicity.space_time.fitting import fit_model
from quakerate.seismicity.space_time.summary import summarize
from support import one_kernel
from support.samples import make_sample
from support.space_time import SpaceTime

SPLIT = pd.Timestamp("2015-01-01", tz="UTC")
ABROAD = {
    "Japan M5": {"bbox": (128, 30, 148, 46), "min_magnitude": 5.0},
    "Fiji M4.8": {"bbox": (170, -25, -170, -10), "min_magnitude": 4.8},
    "Chile M4.8": {"bbox": (-77, -45, -66, -17), "min_magnitude": 4.8},
    "Greece M4.5": {"bbox": (19, 34, 30, 42), "min_magnitude": 4.5},
}


def both_methods(sample, model):
    windows = declustering.decluster_by_windows(sample)
    return windows, declustering.decluster_by_model(sample, model, windows)


def real_catalog(name, sample):
    began = time.process_time()
    model = space_time.fit_space_time(sample)
    seconds = time.process_time() - began
    windows, by_model = both_methods(sample, model)
    earlier = qr.fit_space_time(sample.catalog, sample.study.model_copy(update={"end": SPLIT}))
    later = earlier.score(sample.catalog, start=SPLIT, end=sample.window.end)
    # The report's backtest keeps the floor that the whole record allows.
    rng, split = np.random.default_rng(0), (SPLIT - sample.window.start) / DAY
    frozen = fit_model(
        model.described, model.area, min_magnitude=model.min_magnitude, start=0, end=split, rng=rng
    )
    backtest = summarize(frozen, np.array([split, model.end]), rng)
    depths = sample.surroundings["depth_km"].to_numpy()
    deep = [
        (abs(sample.events["depth_km"] - depths[m.mainshock_row]) > 100).sum() for m in (windows, by_model)
    ]
    print(
        f"{name}: {len(sample.events)} events, fit in {seconds:.2f} CPU s. From 2015, expected over seen "
        f"{later.expected / later.n_events:.2f} with the floor {earlier.trigger_magnitude} chosen then, "
        f"{backtest.expected[0] / later.n_events:.2f} with {model.history.floor} chosen now. "
        f"Windows, then model: mainshocks {windows.n_mainshocks}, "
        f"{by_model.n_mainshocks}; at another depth {deep[0]}, {deep[1]}; largest sequence "
        f"{windows.sequences[0].n_removed}, {by_model.sequences[0].n_removed}. Leads: {by_model.leads}",
        flush=True,
    )


def simulated_mainshocks(side_km, repeats=8):
    ratios = []
    for seed in range(repeats):
        truth = SpaceTime(side_km=side_km).locate(seed, years=15)
        sample = make_sample(
            truth.days,
            window_days=truth.window_days,
            study={"region": None, "bbox": (-1, -1, side_km / 111 + 1, side_km / 111 + 1)},
            **{name: getattr(truth, name) for name in ("magnitudes", "longitude", "latitude")},
        )
        methods = both_methods(sample, space_time.fit_space_time(sample))
        ratios.append([each.n_mainshocks / truth.is_background[truth.days >= 0].sum() for each in methods])
    print(
        f"A square of {side_km} km, mainshocks over sequences, windows and model:",
        np.mean(ratios, 0).round(2),
    )


if __name__ == "__main__":
    reference, world = reference_sample(), qr.read_catalog(CATALOGS / "world")
    real_catalog("California M3.5", reference)
    tracemalloc.start()
    space_time.fit_space_time(reference)
    print(f"Its fit takes {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()
    for name, options in ABROAD.items():
        real_catalog(name, qr.select(world, qr.Study(**options)))
    for side_km in (800, 200):
        simulated_mainshocks(side_km)
    misses = np.array([one_kernel.standard_misses(seed) for seed in range(100, 200)])
    for name, own in zip(one_kernel.NAMES, misses.T, strict=True):
        print(f"{name}: bias {own.mean():+.2f} standard errors, coverage {np.mean(abs(own) < 1.96):.0%}")
