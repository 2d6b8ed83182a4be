"""Coverage of the 95% intervals for an exponential rate, as a table for docs/validation.md."""

import numpy as np

from quakerate.core import JEFFREYS
from quakerate.inference.bootstrap import nonparametric_bootstrap, parametric_bootstrap
from quakerate.inference.coverage import exact_coverage
from quakerate.inference.intervals import interval_rules

SIZES = (3, 10, 30, 300)
SAMPLES = 4_000
RESAMPLES = 2_000


def coverage_at(n, rng):
    rules = interval_rules(n, level=0.95, prior=JEFFREYS)
    found = {name: exact_coverage(rule, n=n, rate=1) for name, rule in rules.items()}
    samples = rng.exponential(size=(SAMPLES, n))
    for bootstrap in (parametric_bootstrap, nonparametric_bootstrap):
        results = [bootstrap(gaps, rng=rng, n_resamples=RESAMPLES) for gaps in samples]
        found[f"{bootstrap.__name__}, percentile"] = np.mean([1 in each.percentile for each in results])
        found[f"{bootstrap.__name__}, BCa"] = np.mean([1 in each.bca for each in results])
    return found


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    columns = [coverage_at(n, rng) for n in SIZES]
    print("| Interval |", " | ".join(f"n = {n}" for n in SIZES), "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.3f}" for column in columns), "|")
