"""Makes data/space_time_prior.json: one space-time model fitted to several regions at once.

    python benchmarks/space_time_prior.py

California ends with 2005 and the others with 2014, before any period that scores the model there. Japan, Fiji
and Tonga, Greece and Chile are left out, to test it on.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

import quakerate as qr
from quakerate.findings.space_time import history_of
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import FEATURES, Described
from quakerate.seismicity.space_time.fitting import Effort, climb, sampled_likelihood
from quakerate.seismicity.space_time.likelihood import Evaluation
from quakerate.seismicity.space_time.lineage import lineage_moments
from quakerate.seismicity.space_time.parameters import PRIOR_FILE, SHAPE, Parameters, Prior

ROOT = Path(__file__).resolve().parents[1]
CATALOGS = ROOT.parent / "shared" / "catalogs"

CALIFORNIA = {"region": "california", "start": "1997-01-01", "end": "2006-01-01"}
ABROAD = {"min_magnitude": 4.5, "start": "2006-01-01", "end": "2015-01-01"}
# The catalog, the most targets, and the study, whose threshold is the floor.
STUDIES = {
    "California M2.5": ("california", 8000, {**CALIFORNIA, "min_magnitude": 2.5}),
    "California M3.3": ("california", 3000, {**CALIFORNIA, "min_magnitude": 3.3}),
    "Alaska and the Aleutians": ("world", 2000, {**ABROAD, "bbox": (170, 48, -140, 66)}),
    "Sumatra and Java": ("world", 2000, {**ABROAD, "bbox": (90, -12, 120, 10)}),
    "New Guinea and the Solomons": ("world", 2000, {**ABROAD, "bbox": (130, -13, 165, 0)}),
    "The Philippines": ("world", 1500, {**ABROAD, "bbox": (118, 2, 130, 19)}),
    "Central America": ("world", 1500, {**ABROAD, "bbox": (-106, 5, -75, 21)}),
    "Iran to western China": ("world", 2000, {**ABROAD, "bbox": (44, 24, 106, 45)}),
}
EFFORT = Effort(targets=0, pairs_per_target=48, sources=20_000, rounds=4, steps=30, tolerance=0.2)

# Where the search starts. Rows are QUANTITIES and columns KERNELS.
FIRST = [[0.3, 0.01, 0.03, 0.02], [1, 0.001, 0.02, 3], [1, 0.4, 0.2, 0.3], [30, 1, 2, 10], [0.8, 1, 1, 0.8]]
# How far one region's coefficients may lie from the generic ones: for the constant, and for a feature.
DEVIATIONS = np.array([[0.5, 0.2], [0.7, 0.25], [0.25, 0.08], [0.6, 0.2], [0.25, 0.08]])
# The generic ones may lie this many times as far from where the search starts.
WIDER = 3.0


def deviations() -> np.ndarray:
    deviation = np.empty(SHAPE)
    deviation[:, :, 0], deviation[:, :, 1:] = DEVIATIONS[:, :1], DEVIATIONS[:, 1:, None]
    deviation[1:3, 0] = 0  # the background's course in time is fixed
    return deviation


def first_guess() -> np.ndarray:
    guess = np.zeros(SHAPE)
    guess[:, :, 0] = np.log(FIRST)
    guess[0, 1:, FEATURES.index("magnitude")] = 1.5
    guess[3, 1:, FEATURES.index("magnitude")] = 0.8
    guess[3, :, FEATURES.index("floor")] = 1.5
    guess[0, 0, FEATURES.index("activity")] = -1.5
    return guess


def fit_prior() -> Prior:
    rng = np.random.default_rng(0)
    catalogs = {name: qr.read_catalog(CATALOGS / name) for name in ("california", "world")}
    regions = []
    for catalog, most, options in STUDIES.values():
        sample = qr.select(catalogs[catalog], qr.Study(**options))
        history = history_of(sample, sample.min_magnitude)
        events = np.flatnonzero(sample.nearby["selected"].to_numpy()[history.rows])
        targets = np.sort(rng.permutation(events)[:most])
        regions.append((Described.of(history), Area(sample.region), targets, sample.window_days, events.size))

    # Here the uniform rate is a share of each region's own rate.
    pooled = Parameters(first_guess(), 0.02)
    mean, deviation = pooled.vector, np.append(WIDER * deviations(), 1.0)

    def local(parameters: Parameters, days: float, n: int) -> Parameters:
        return replace(parameters, uniform_per_day=parameters.uniform_per_day * n / days)

    for _ in range(EFFORT.rounds):
        parts = [
            (sampled_likelihood(seen, area, pooled, own, 0, days, own.size / n, EFFORT, rng), days, n)
            for seen, area, own, days, n in regions
        ]

        def together(parameters: Parameters, parts=parts) -> Evaluation:
            each = [likelihood(local(parameters, days, n)) for likelihood, days, n in parts]
            value, gradient, scores, expected = zip(*each, strict=True)
            return Evaluation(sum(value), sum(gradient), np.vstack(scores), sum(expected))

        pooled, _ = climb(together, pooled, mean, deviation, EFFORT.steps, EFFORT.tolerance)
        print(f"log-likelihood {together(pooled).value:.0f}")

    moments = sum(
        lineage_moments(seen, likelihood.pairs, likelihood.shares(local(pooled, days, n)), rng)
        for (seen, *_), (likelihood, days, n) in zip(regions, parts, strict=True)
    )
    return Prior(pooled.coefficients, deviations(), moments / moments[:, :1, :1])


if __name__ == "__main__":
    rounded = {name: np.round(values, 5).tolist() for name, values in vars(fit_prior()).items()}
    (ROOT / "data" / PRIOR_FILE).write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
