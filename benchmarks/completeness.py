"""Completeness over time, on simulated catalogs: what is cut, and how right the rate is afterwards."""

import argparse

import harness  # noqa: F401 - puts the tests' simulators on the path
import numpy as np

from quakerate.findings.complete_part import keep_complete_part
from quakerate.findings.fit import check_fit, measure_rate
from quakerate.findings.magnitudes import Law, study_magnitudes
from quakerate.findings.unavailable import Unavailable
from support.clustered import MILD, SEVERE, STRONG
from support.stepped import Stepped

# The method's costs and limits were chosen with these at hand.
TUNING = {
    "Sharp, 1.5 for 140 of 220 years": Stepped(((140, 1.5), (80, None)), 5),
    "Sharp, 0.5 for 10 of 25 years": Stepped(((10.4, 0.5), (14.6, None)), 30),
    "Blurred, 0.3 for 20 of 40 years": Stepped(((20, 0.3), (20, None)), 25, blur=0.2),
    "Blurred, 0.1 for 20 of 40 years": Stepped(((20, 0.1), (20, None)), 25, blur=0.2),
    "Three steps, 400 years": Stepped(((250, 2.5), (70, 1.5), (30, 0.7), (50, None)), 8, blur=0.15),
    "Clustered, 0.8 for 15 of 40 years": Stepped(((15, 0.8), (25, None)), 60, MILD, blur=0.15),
    "Worse by 0.6 for the last 10 of 30 years": Stepped(((20, None), (10, 0.6)), 150, blur=0.2),
    "Never complete, 0.8": Stepped(((20, 0.8),), 400, blur=0.25),
    "Complete, 60 events": Stepped(((20, None),), 3),
    "Complete, b = 0.75": Stepped(((30, None),), 20, b=0.75),
    "Complete, clustered, aftershocks hidden": Stepped(((25, None),), 60, SEVERE, hides_aftershocks=True),
    "Complete, a rise × 30 with b = 1.3": Stepped(((20, None),), 2, surge=(6, 30, 1.3)),
}
# These were written down before any of them was run.
HELD_OUT = {
    "Sharp, 1.0 for 60 of 120 years": Stepped(((60.5, 1.0), (59.5, None)), 7, rounding=0.01),
    "Sharp, 0.3 for 12 of 30 years": Stepped(((12.3, 0.3), (17.7, None)), 40, b=1.1),
    "Sharp, 2.0 for 300 of 360 years": Stepped(((300, 2.0), (60, None)), 6, b=0.9),
    "Blurred, 0.5 for 35 of 50 years": Stepped(((35, 0.5), (15, None)), 30, b=0.85, blur=0.25),
    "Blurred, 0.2 for 10 of 30 years, source a unit lower": Stepped(
        ((10, 0.2), (20, -0.7)), 25, blur=0.15, below=1
    ),
    "Four steps, 600 years": Stepped(((400, 2.6), (90, 1.8), (40, 1.0), (25, 0.4), (45, None)), 10, blur=0.1),
    "Clustered, 0.6 for 20 of 50 years, aftershocks hidden": Stepped(
        ((20, 0.6), (30, None)), 50, MILD, blur=0.2, hides_aftershocks=True
    ),
    "Strongly clustered, 1.2 for 50 of 100 years": Stepped(((50, 1.2), (50, None)), 30, STRONG, blur=0.1),
    "An outage, 1.0 for 6 of 50 years": Stepped(((14, None), (6, 1.0), (30, None)), 20, blur=0.1),
    "Worse by 0.5 for the last 8 of 25 years": Stepped(((17, None), (8, 0.5)), 120, b=1.1, blur=0.1),
    "Never complete, 1.5 and then 0.5": Stepped(((40, 1.5), (30, 0.5)), 100, blur=0.2),
    "Complete, 35 events": Stepped(((50, None),), 0.7),
    "Complete, 300 years": Stepped(((300, None),), 2, b=0.9),
    "Complete, b = 0.7": Stepped(((15, None),), 15, b=0.7, rounding=0.01),
    "Complete, b = 1.4": Stepped(((25, None),), 200, b=1.4),
    "Complete, clustered, aftershocks hidden, source a unit lower": Stepped(
        ((20, None),), 30, STRONG, below=1, hides_aftershocks=True
    ),
    "Complete, severely clustered, aftershocks hidden, 3 years": Stepped(
        ((3, None),), 300, SEVERE, hides_aftershocks=True
    ),
    "Complete, a rise × 3": Stepped(((40, None),), 10, surge=(15, 3, 1.0)),
    "Complete, a rise × 100 with b = 1.5": Stepped(((35, None),), 1.5, surge=(5, 100, 1.5)),
}


def outcome(setting, seed, with_interval):
    sample, check = keep_complete_part(setting.sample(seed))
    if not with_interval:
        return [sample.asked is not None]
    rate, truth = measure_rate(sample, check_fit(sample)), setting.true_rate(sample.min_magnitude)
    law = study_magnitudes(sample, check, rate, Unavailable("mainshocks")).law
    rows = law.return_periods if isinstance(law, Law) else ()
    large = [row for row in rows if row.magnitude >= sample.min_magnitude + 2][:1]
    holds_large = any(setting.true_rate(row.magnitude) in row.rate_range for row in large)
    return [sample.asked is not None, rate.rate / truth - 1, truth in rate.interval, holds_large]


def table(settings, catalogs, first_seed):
    print("| Catalog | Cut | Mean error | Within 10% | Interval covers | Two units up, range covers |")
    for index, (name, setting) in enumerate(settings.items()):
        stepped = any(offset is not None for _, offset in setting.eras)
        found = np.array([outcome(setting, [first_seed, index, each], stepped) for each in range(catalogs)])
        cells = [f"{found[:, 0].mean():.1%}"]
        if stepped:
            shares = [np.abs(found[:, 1]) <= 0.1, found[:, 2], found[:, 3]]
            cells += [f"{found[:, 1].mean():+.1%}", *(f"{each.mean():.0%}" for each in shares)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalogs", type=int, default=100)
    parser.add_argument("--tuning", action="store_true", help="the settings that the method was tuned on")
    options = parser.parse_args()
    table(TUNING if options.tuning else HELD_OUT, options.catalogs, int(options.tuning))
