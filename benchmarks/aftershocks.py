"""The replay: forecasts of the week after large earthquakes, by the code of the page's table.

    python benchmarks/aftershocks.py training    # California before 2006, on which settings are chosen
    python benchmarks/aftershocks.py california  # the 165 cases from 2006 on
    python benchmarks/aftershocks.py world       # M7 or more, from 2015 on

The score is the mean pinball loss of log(1 + count); lower is better. Each year's cases use a model fitted
before that year began, and the generic prior has seen neither California since 2006 nor the world since 2015.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from harness import CATALOGS

import quakerate as qr
from quakerate.catalog.places.geometry import distance_km
from quakerate.findings.space_time import fit_sample, history_of
from quakerate.sample.model import DAY
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.sequences.outlook import Zone, zone_table
from quakerate.seismicity.space_time.area import Area
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.fitting import QUICK, fit_model

LEVELS = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
HOURS = (1, 24, 168)
WEEK = 7.0

CALIFORNIA = {"bbox": (-125, 32, -114, 42), "min_magnitude": 3.0}
WORLD = {"region": "all", "min_magnitude": 4.5}


def pinball(quantiles, observed):
    """For each case."""
    error = np.log1p(np.asarray(observed))[:, None] - np.log1p(quantiles)
    return np.maximum(LEVELS * error, (LEVELS - 1) * error).mean(axis=1)


def build_cases(sample, *, least, first, last):
    """By the rules of the 165: no event as large within 100 km in the 30 days before; a rupture's length."""
    events, cases = sample.events, []
    for main in events[(events["mag"] >= least) & events["time"].between(first, last)].itertuples():
        near = events[events["days"].between(main.days - 30, main.days + 2 * WEEK)]
        km = distance_km(main.longitude, main.latitude, near["longitude"], near["latitude"])
        rivals = (km <= 100) & (near["days"] < main.days) & (near["mag"] >= main.mag)
        if rivals.any() or main.days + 2 * WEEK > sample.window_days:
            continue
        radius_km = round(max(10 ** (0.69 * main.mag - 3.22), 10), 1)
        for hours in HOURS:
            issued = main.time + pd.Timedelta(hours=hours)
            counted = (km <= radius_km) & near["time"].between(issued, issued + WEEK * DAY, inclusive="left")
            cases.append((main.id, main.mag, hours, issued, radius_km, counted.sum()))
    columns = ["mainshock_id", "mainshock_mag", "hours_after", "issued_at", "radius_km", "observed"]
    return pd.DataFrame(cases, columns=columns)


def yearly_forecasters(sample, years):
    """The history goes on past each fit, but a forecast reads only the events before its day."""
    opening = qr.select(sample.catalog, sample.study.model_copy(update={"end": new_year(years[0])}))
    floor = fit_sample(opening, replace(QUICK, steps=0)).history.floor
    described, area = Described.of(history_of(sample, floor)), Area(sample.region)
    for year in years:
        end, rng = (new_year(year) - sample.window.start) / DAY, np.random.default_rng(year)
        model = fit_model(described, area, min_magnitude=sample.min_magnitude, start=0, end=end, rng=rng)
        yield Forecaster(model)


def new_year(year):
    return pd.Timestamp(year=year, month=1, day=1, tz="UTC")


def replay(sample, cases):
    """Each case's quantiles, its chance of a larger earthquake, and the CPU seconds that it took."""
    places = sample.events.set_index("id").loc[cases["mainshock_id"], ["latitude", "longitude"]].to_numpy()
    years = cases["issued_at"].dt.year.to_numpy()
    quantiles, (larger, seconds) = np.empty((len(cases), LEVELS.size)), np.empty((2, len(cases)))
    distinct = np.unique(years).tolist()
    for year, forecaster in zip(distinct, yearly_forecasters(sample, distinct), strict=True):
        _ = forecaster.ledger, forecaster.sizes  # worked out once for a fitted model
        for row in np.flatnonzero(years == year):
            case, began = cases.iloc[row], time.process_time()
            day = (case["issued_at"] - sample.window.start) / DAY
            futures = forecaster.simulate(day, np.random.default_rng(row), horizons=[WEEK])
            zone, size = Zone(*places[row], case["radius_km"]), np.array([sample.min_magnitude])
            for tail in range(3):
                level, week = 1 - 2 * LEVELS[tail], {"week": WEEK}
                table = zone_table(
                    futures, zone, size, mainshock=case["mainshock_mag"], level=level, horizons=week
                )
                count = table.outlook["week"][0].count
                quantiles[row, [tail, 3, -1 - tail]] = count.low, count.median, count.high
                if tail == 0:  # the page's table; the narrower ranges are only for the score
                    larger[row], seconds[row] = table.larger["week"], time.process_time() - began
    return quantiles, larger, seconds


def had_larger(sample, cases):
    events, by_id = sample.events, sample.events.set_index("id")
    for case in cases.itertuples():
        main = by_id.loc[case.mainshock_id]
        week = events[events["time"].between(case.issued_at, case.issued_at + WEEK * DAY, inclusive="left")]
        km = distance_km(main["longitude"], main["latitude"], week["longitude"], week["latitude"])
        yield ((km <= case.radius_km) & (week["mag"] > main["mag"])).any()


def report(name, cases, quantiles):
    observed, large = cases["observed"].to_numpy(), cases["mainshock_mag"].min() // 1 + 1
    scores = pinball(quantiles, observed)
    below, above = observed < quantiles[:, 0], observed > quantiles[:, -1]
    parts = {"all": np.ones(len(cases), bool), f"M{large:g}+": (cases["mainshock_mag"] >= large).to_numpy()}
    parts |= {f"after {hours} h": (cases["hours_after"] == hours).to_numpy() for hours in HOURS}
    for part, rows in parts.items():
        print(
            f"{name}, {part}: {rows.sum()} cases, score {scores[rows].mean():.4f}, the 95% range holds "
            f"{1 - (below | above)[rows].mean():.1%} ({below[rows].sum()} below, {above[rows].sum()} above)"
        )
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", choices=["training", "california", "world"])
    which = parser.parse_args().cases
    catalog = qr.read_catalog(CATALOGS / ("world" if which == "world" else "california"))
    sample = qr.select(catalog, qr.Study(**(WORLD if which == "world" else CALIFORNIA)))
    if which == "california":
        cases = pd.read_csv(CATALOGS.parent / "benchmarks" / "aftershock_replay.csv")
        cases["issued_at"] = pd.to_datetime(cases["issued_at"], format="ISO8601")
    elif which == "training":
        cases = build_cases(sample, least=4.3, first=new_year(1997), last=new_year(2006) - 2 * WEEK * DAY)
    else:
        cases = build_cases(sample, least=7, first=new_year(2015), last=sample.window.end)

    quantiles, larger, seconds = replay(sample, cases)
    scores = report("quakerate", cases, quantiles)
    print(f"Cases with a larger one: {sum(had_larger(sample, cases))}, with {larger.sum():.1f} expected")
    print(f"CPU seconds a case: median {np.median(seconds):.3f}, most {seconds.max():.3f}")
    print(f"Cases that took over 0.2 s: {(seconds > 0.2).sum()}")
    if which == "california":
        baseline = report("Reasenberg-Jones", cases, cases.filter(like="baseline_").to_numpy())
        gains = pd.Series(baseline - scores).groupby(cases["mainshock_id"]).mean()
        print(f"Gain {gains.mean():.4f}, with a standard error of {gains.sem():.4f} over the mainshocks")


if __name__ == "__main__":
    main()
