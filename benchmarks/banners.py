"""On how many days a study leads with a sequence, and with which.

    python benchmarks/banners.py

One fit serves all days. Each day is judged at its midnight in UTC, from earlier events.
"""

from collections import Counter

import numpy as np
from harness import CATALOGS, reference_sample

import quakerate as qr
from quakerate.findings.space_time import fit_space_time
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.sequences.running import running_sequences


def count(name, sample, *, every):
    forecaster = Forecaster(fit_space_time(sample))
    history, days = forecaster.model.history, np.arange(1, sample.window_days, every)
    found = [running_sequences(forecaster, day) for day in days]
    leads = Counter(each[0].group.mainshock for each in found if each)
    print(f"{name}: {leads.total():,} of {days.size:,} days, led by {len(leads)} mainshocks")
    print(f"  days by the number of sequences: {sorted(Counter(map(len, found)).items())}")
    for event, n_days in leads.most_common(12):
        print(f"  M{history.magnitudes[event]:.1f} of {sample.time_at(history.days[event]).date()}: {n_days}")


if __name__ == "__main__":
    count("The reference study", reference_sample(), every=1)
    count("100 km around Los Angeles", reference_sample(circle=(34.05, -118.25, 100)), every=1)
    world = qr.select(qr.read_catalog(CATALOGS / "world"), qr.Study(region="all", min_magnitude=5))
    count("The world at M5, every 30th day", world, every=30)
