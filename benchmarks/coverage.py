"""Coverage and width of the interval for the rate, and false alarms of the test of fit, by simulation."""

import argparse
import zlib
from dataclasses import replace
from functools import partial

import harness  # noqa: F401  (puts the tests' simulators on the path)
import numpy as np

from quakerate.seismicity.gaps.exponential_check import check_exponential
from quakerate.seismicity.rate.window_rate import window_rate
from support.clustered import MILD, POISSON, SEVERE, STRONG, YEAR, Clustered

# Further catalogs for the ideal width, whose tails need more than the coverage does.
IDEAL_DRAWS = 500


def etas(model, years=25):
    def draw(rng):
        catalog = model.simulate(rng, years=years)
        return catalog.days, catalog.magnitudes, years * YEAR, model.true_rate

    return draw


def unrelated_magnitudes(rng, size):
    return 3.5 + rng.exponential(1 / np.log(10), size)


def swarms(rng, *, yearly=2, size=20, fading_days=60, years=25):
    """Swarms of geometric size, each fading exponentially."""
    starts = rng.uniform(-5 * YEAR, years * YEAR, rng.poisson(yearly * (years + 5)))
    days = np.repeat(starts, rng.geometric(1 / size, starts.size))
    days += rng.exponential(fading_days, days.size)
    days = days[(days >= 0) & (days < years * YEAR)]
    return days, unrelated_magnitudes(rng, days.size), years * YEAR, yearly * size / YEAR


def wandering(rng, *, spread, memory, yearly=100, years=25):
    """Poisson within each year; the log of the yearly rate is a stationary AR(1)."""
    logs = [rng.normal()]
    for _ in range(years - 1):
        logs.append(memory * logs[-1] + np.sqrt(1 - memory**2) * rng.normal())
    year = np.repeat(np.arange(years), rng.poisson(yearly * np.exp(spread * np.array(logs) - spread**2 / 2)))
    return (
        (year + rng.random(year.size)) * YEAR,
        unrelated_magnitudes(rng, year.size),
        years * YEAR,
        yearly / YEAR,
    )


# Each row is a simulator and a confidence level. The method was chosen on all but the "held-out" settings,
# with other seeds. Those were written down first, and played no part in choosing it.
STUDIES = {
    "main": {
        "Poisson": (etas(POISSON), 0.95),
        "n 0.5, α 1.5": (etas(MILD), 0.95),
        "n 0.6, α 1.8": (etas(STRONG), 0.95),
        "n 0.6, α 2.1": (etas(SEVERE), 0.95),
    },
    "design": {
        "n 0.3, α 1.0": (etas(Clustered(0.3, 1.0)), 0.95),
        "n 0.6, α 2.1, μ 0.5": (etas(replace(SEVERE, mu=0.5)), 0.95),
        "n 0.6, α 2.1, μ 0.02": (etas(replace(SEVERE, mu=0.02)), 0.95),
        "n 0.6, α 2.1, μ 0.002": (etas(replace(SEVERE, mu=0.002)), 0.95),
        "n 0.6, α 2.1, 5 years": (etas(SEVERE, 5), 0.95),
        "n 0.6, α 2.1, 1 year": (etas(SEVERE, 1), 0.95),
        "n 0.5, α 1.5, 8 years": (etas(MILD, 8), 0.95),
        "n 0.3, α 1.0, μ 0.02": (etas(Clustered(0.3, 1.0, mu=0.02)), 0.95),
        "n 0.6, α 2.1, range 5, μ 0.3": (etas(replace(SEVERE, magnitude_range=5, mu=0.3)), 0.95),
        "n 0.6, α 2.1, range 5, 10 years": (etas(replace(SEVERE, magnitude_range=5), 10), 0.95),
    },
    "hard-etas": {
        "n 0.55, α 2.0, b 1.1, c 0.0015, p 1.08": (
            etas(Clustered(0.55, 2.0, b_value=1.1, c=0.0015, p=1.08, magnitude_range=4.5)),
            0.95,
        ),
        "n 0.7, α 1.9, p 1.3, 12 years": (etas(Clustered(0.7, 1.9, p=1.3), 12), 0.95),
        "n 0.5, α 2.0, μ 0.05, 60 years": (etas(Clustered(0.5, 2.0, mu=0.05), 60), 0.95),
        "n 0.4, α 2.3, range 3, μ 0.01": (etas(Clustered(0.4, 2.3, mu=0.01, magnitude_range=3)), 0.95),
        "n 0.8, α 1.6, p 0.95": (etas(Clustered(0.8, 1.6, p=0.95)), 0.95),
        "n 0.6, α 2.1, range 5": (etas(replace(SEVERE, magnitude_range=5)), 0.95),
    },
    "hard-other": {
        "Poisson, 18 events": (etas(replace(POISSON, mu=0.002)), 0.95),
        "Poisson, μ 5, 3 years": (etas(replace(POISSON, mu=5), 3), 0.95),
        "Swarms": (swarms, 0.95),
        "Rate varies 8% by year": (partial(wandering, spread=0.08, memory=0), 0.95),
        "Rate varies 30%, correlation 0.7": (partial(wandering, spread=0.3, memory=0.7), 0.95),
        "n 0.6, α 2.0, level 0.80": (etas(Clustered(0.6, 2.0)), 0.8),
        "n 0.6, α 2.0, level 0.99": (etas(Clustered(0.6, 2.0)), 0.99),
    },
    "held-out": {
        "n 0.25, α 1.2, μ 0.2, 20 years": (etas(Clustered(0.25, 1.2, mu=0.2), 20), 0.95),
        "n 0.4, α 0.8, p 1.2, μ 0.05, 35 years": (etas(Clustered(0.4, 0.8, mu=0.05, p=1.2), 35), 0.95),
        "n 0.45, α 1.4, c 0.02, 15 years": (etas(Clustered(0.45, 1.4, c=0.02), 15), 0.95),
        "n 0.75, α 1.7, p 1.0, 30 years": (etas(Clustered(0.75, 1.7, p=1.0), 30), 0.95),
        "n 0.85, α 1.2, p 1.05, μ 0.04": (etas(Clustered(0.85, 1.2, mu=0.04, p=1.05)), 0.95),
        "n 0.5, α 2.2, range 4.5, 18 years": (etas(Clustered(0.5, 2.2, magnitude_range=4.5), 18), 0.95),
        "n 0.65, α 1.9, b 0.9, μ 0.03, 40 years": (
            etas(Clustered(0.65, 1.9, mu=0.03, b_value=0.9), 40),
            0.95,
        ),
        "n 0.55, α 1.9, μ 0.3, 3 years": (etas(Clustered(0.55, 1.9, mu=0.3), 3), 0.95),
        "n 0.5, α 1.8, range 3, μ 0.004": (etas(Clustered(0.5, 1.8, mu=0.004, magnitude_range=3)), 0.95),
        "Poisson, μ 0.02, 8 years": (etas(replace(POISSON, mu=0.02), 8), 0.95),
        "Rare swarms of 60, 20 years": (
            partial(swarms, yearly=0.5, size=60, fading_days=150, years=20),
            0.95,
        ),
        "Rate varies 20%, correlation 0.5, 15 years": (
            partial(wandering, spread=0.2, memory=0.5, yearly=60, years=15),
            0.95,
        ),
        "Rate varies 40%, correlation 0.8, 40 years": (
            partial(wandering, spread=0.4, memory=0.8, yearly=30, years=40),
            0.95,
        ),
    },
}


def coverage_row(name, draw, level, n_catalogs):
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    rows = []
    while len(rows) < n_catalogs:
        days, magnitudes, window_days, truth = draw(rng)
        if days.size < 2:
            continue
        report, alone = (
            window_rate(days, window_days=window_days, rng=rng, magnitudes=each, level=level)
            for each in (magnitudes, None)
        )
        ends = [(each.low, each.high) for each in (report.interval, alone.interval, report.poisson)]
        rows.append([days.size, *(np.append(ends, truth) / report.rate)])
    size, *limits, truth = np.array(rows).T
    low, high = np.array(limits[::2]), np.array(limits[1::2])
    covered = ((low <= truth) & (truth <= high)).mean(axis=1)
    # The interval of one who knew the model: quantiles of the truth over the estimate.
    more = (draw(rng) for _ in range(IDEAL_DRAWS))
    ratios = [rate * window_days / days.size for days, _, window_days, rate in more if days.size > 1]
    ideal = np.diff(np.quantile([*truth, *ratios], [(1 - level) / 2, (1 + level) / 2]))[0]
    width = np.median(high - low, axis=1) / ideal
    cells = (
        f"{np.median(size):,.0f} | {ideal:.2f} | {covered[0]:.3f} | {width[0]:.2f}"
        f" | {covered[1]:.3f} | {width[1]:.2f} | {covered[2]:.2f}"
    )
    return f"| {name} | {cells} |"


def false_alarms(n_events, resolution_days, n_catalogs):
    rng = np.random.default_rng([n_events, round(resolution_days)])
    rejected = 0
    for _ in range(n_catalogs):
        days = rng.uniform(0, 1000, n_events)
        days = np.floor(days / resolution_days) * resolution_days if resolution_days else days
        check = check_exponential(days, window_days=1000, rng=rng, resolution_days=resolution_days)
        rejected += check.exponential_rejected
    return rejected / n_catalogs


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("study", choices=[*STUDIES, "verdict-exact", "verdict-days"])
    options.add_argument("--catalogs", type=int, default=1000)
    chosen = options.parse_args()
    if chosen.study not in STUDIES:
        for n_events in (5, 10, 30, 100, 1000, 20_000):
            share = false_alarms(n_events, float(chosen.study == "verdict-days"), chosen.catalogs)
            print(f"{n_events:,} events: rejected {share:.3f}", flush=True)
        return
    print("| Catalogs | Events | Ideal width | Coverage | × ideal | Times alone | × ideal | Exact |")
    for name, (draw, level) in STUDIES[chosen.study].items():
        print(coverage_row(name, draw, level, chosen.catalogs), flush=True)


if __name__ == "__main__":
    main()
